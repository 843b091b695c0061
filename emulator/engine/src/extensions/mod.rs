//! Extensions whose objects are made by a SQL script, and those that we lack.
//!
//! The functions of pgcrypto, pg_trgm and their kin are built-ins instead, tagged with the name of
//! their extension.

mod json_schema;
mod native;
mod schedule;

use emulator_types::{Type, lookup};

pub(crate) use native::call_native;

use crate::catalog::{Catalog, recorded};

const PGTAP: &str = concat!(
    include_str!("sql/pgtap/plan.sql"),
    include_str!("sql/pgtap/define.sql"),
    include_str!("sql/pgtap/values.sql"),
    include_str!("sql/pgtap/results.sql"),
    include_str!("sql/pgtap/objects.sql"),
    include_str!("sql/pgtap/tables.sql"),
    include_str!("sql/pgtap/routines.sql"),
    include_str!("sql/pgtap/access.sql"),
    include_str!("sql/pgtap/runners.sql"),
    "drop function _tap_define;"
);

/// The script that `CREATE EXTENSION` runs, with the extension's schema first on the search path.
pub fn script(name: &str) -> Option<&'static str> {
    Some(match name {
        "dblink" => include_str!("sql/dblink.sql"),
        "http" => include_str!("sql/http.sql"),
        "moddatetime" => include_str!("sql/moddatetime.sql"),
        "pg_buffercache" => include_str!("sql/pg_buffercache.sql"),
        "pg_cron" => include_str!("sql/pg_cron.sql"),
        "pg_graphql" => include_str!("sql/pg_graphql.sql"),
        "pg_jsonschema" => include_str!("sql/pg_jsonschema.sql"),
        "pg_net" => include_str!("sql/pg_net.sql"),
        "pg_stat_statements" => include_str!("sql/pg_stat_statements.sql"),
        "pg_tle" => include_str!("sql/pg_tle.sql"),
        "pg_trgm" => include_str!("sql/pg_trgm.sql"),
        "pgjwt" => include_str!("sql/pgjwt.sql"),
        "pgmq" => include_str!("sql/pgmq.sql"),
        "pgsodium" => include_str!("sql/pgsodium.sql"),
        "pgtap" => PGTAP,
        "plpgsql_check" => include_str!("sql/plpgsql_check.sql"),
        "postgis" => include_str!("sql/postgis.sql"),
        "supabase_vault" => include_str!("sql/supabase_vault.sql"),
        _ => return None,
    })
}

/// Whether Postgres, or an extension that is installed, has a function of this name, and we do not.
pub(crate) fn is_lacking(catalog: &Catalog, name: &str) -> bool {
    let matches = |known: &str| {
        known
            .strip_suffix('*')
            .map_or(known == name, |prefix| name.starts_with(prefix))
    };
    let mut lines = include_str!("known_functions.txt")
        .lines()
        .filter_map(|line| line.split_once(' '));
    let is_of_extension = |(extension, names): (&str, &str)| {
        catalog.extension_named(extension).is_some() && names.split(' ').any(matches)
    };
    lookup(name).is_empty()
        && (recorded::rows_of("pg_proc").any(|it| it.text("proname") == name)
            || lines.any(is_of_extension))
}

/// Whether the type has operators in Postgres that it lacks here.
pub(crate) fn is_inert_type(ty: Type) -> bool {
    use Type as T;
    let geometric = [T::LSEG, T::PATH, T::BOX, T::POLYGON, T::LINE, T::CIRCLE];
    let others = [
        T::GEOMETRY,
        T::GEOGRAPHY,
        T::LTXTQUERY,
        T::CUBE,
        T::SPARSEVEC,
        T::XML,
    ];
    geometric.contains(&ty) || others.contains(&ty)
}
