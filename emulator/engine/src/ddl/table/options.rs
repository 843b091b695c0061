//! Storage parameters and logging. They have no effect here, but Postgres refuses a wrong one.

use emulator_syntax::ast::NamedOption;
use emulator_types::{Result, bail, error, parse_bool};

use crate::catalog::{Catalog, Persistence, Relation, RelationKind};

enum Values {
    Boolean,
    /// A boolean, or `auto`.
    Choice,
    Integer(f64, f64),
    Real(f64, f64),
}

use Values::{Boolean, Choice, Integer, Real};

const MOST: f64 = i32::MAX as f64;

/// Each parameter, with what takes it: `table`, `toast`, `view` or an index's method.
#[rustfmt::skip]
const PARAMETERS: &[(&str, &str, Values)] = &[
    ("fillfactor", "table btree hash gist spgist", Integer(10.0, 100.0)),
    ("toast_tuple_target", "table", Integer(128.0, 8160.0)),
    ("parallel_workers", "table", Integer(0.0, 1024.0)),
    ("user_catalog_table", "table", Boolean),
    ("vacuum_truncate", "table toast", Boolean),
    ("vacuum_index_cleanup", "table toast", Choice),
    ("log_autovacuum_min_duration", "table toast", Integer(-1.0, MOST)),
    ("autovacuum_enabled", "table toast", Boolean),
    ("autovacuum_analyze_threshold", "table", Integer(0.0, MOST)),
    ("autovacuum_analyze_scale_factor", "table", Real(0.0, 100.0)),
    ("autovacuum_vacuum_threshold", "table toast", Integer(0.0, MOST)),
    ("autovacuum_vacuum_scale_factor", "table toast", Real(0.0, 100.0)),
    ("autovacuum_vacuum_insert_threshold", "table toast", Integer(-1.0, MOST)),
    ("autovacuum_vacuum_insert_scale_factor", "table toast", Real(0.0, 100.0)),
    ("autovacuum_vacuum_cost_delay", "table toast", Real(0.0, 100.0)),
    ("autovacuum_vacuum_cost_limit", "table toast", Integer(1.0, 1e4)),
    ("autovacuum_freeze_min_age", "table toast", Integer(0.0, 1e9)),
    ("autovacuum_freeze_max_age", "table toast", Integer(1e5, 2e9)),
    ("autovacuum_freeze_table_age", "table toast", Integer(0.0, 2e9)),
    ("autovacuum_multixact_freeze_min_age", "table toast", Integer(0.0, 1e9)),
    ("autovacuum_multixact_freeze_max_age", "table toast", Integer(1e4, 2e9)),
    ("autovacuum_multixact_freeze_table_age", "table toast", Integer(0.0, 2e9)),
    ("security_barrier", "view", Boolean),
    ("security_invoker", "view", Boolean),
    ("deduplicate_items", "btree", Boolean),
    ("vacuum_cleanup_index_scale_factor", "btree", Real(0.0, 1e10)),
    ("buffering", "gist", Choice),
    ("fastupdate", "gin", Boolean),
    ("gin_pending_list_limit", "gin", Integer(64.0, MOST)),
    ("pages_per_range", "brin", Integer(1.0, 131_072.0)),
    ("autosummarize", "brin", Boolean),
    ("m", "hnsw", Integer(2.0, 100.0)),
    ("ef_construction", "hnsw", Integer(4.0, 1000.0)),
    ("lists", "ivfflat", Integer(1.0, 32_768.0)),
];

fn check(taker: &str, name: &str, value: &str) -> Result<()> {
    let mut known = PARAMETERS
        .iter()
        .filter(|(_, takers, _)| takers.split(' ').any(|it| it == taker));
    let Some((.., values)) = known.find(|it| it.0 == name) else {
        bail!(INVALID_PARAMETER_VALUE, "unrecognized parameter \"{name}\"");
    };
    let invalid = |kind: &str| {
        error!(
            INVALID_PARAMETER_VALUE,
            "invalid value for {kind} option \"{name}\": {value}"
        )
    };
    let number = |kind| value.trim().parse::<f64>().map_err(|_| invalid(kind));
    let (number, bounds) = match *values {
        Choice if value.eq_ignore_ascii_case("auto") => return Ok(()),
        Choice => return parse_bool(value).map(drop).ok_or_else(|| invalid("enum")),
        Boolean => {
            return parse_bool(value)
                .map(drop)
                .ok_or_else(|| invalid("boolean"));
        }
        Integer(least, most) => (number("integer")?.round(), least..=most),
        Real(least, most) => (number("floating point")?, least..=most),
    };
    if !bounds.contains(&number) {
        bail!(
            INVALID_PARAMETER_VALUE,
            "value {value} out of bounds for option \"{name}\""
        );
    }
    Ok(())
}

/// Checks the `WITH (...)` of a table or view. A misspelt `security_invoker` must not pass.
pub fn check_relation(relation: &Relation, options: &[NamedOption]) -> Result<()> {
    for (at, NamedOption { name, value }) in options.iter().enumerate() {
        let value = value.as_deref().unwrap_or("true");
        if options[..at].iter().any(|it| it.name == *name) {
            bail!(
                INVALID_PARAMETER_VALUE,
                "parameter \"{name}\" specified more than once"
            );
        }
        match (relation.kind, name.as_str(), name.split_once('.')) {
            (RelationKind::View, "check_option", _) => {
                if !["local", "cascaded"].contains(&&*value.to_ascii_lowercase()) {
                    bail!(
                        INVALID_PARAMETER_VALUE,
                        "invalid value for enum option \"{name}\": {value}"
                    );
                }
            }
            (RelationKind::View, ..) => check("view", name, value)?,
            (_, "oids", _) if parse_bool(value) == Some(false) => {}
            (_, "oids", _) => bail!(
                FEATURE_NOT_SUPPORTED,
                "tables declared WITH OIDS are not supported"
            ),
            (.., Some(("toast", name))) => check("toast", name, value)?,
            (.., Some((other, _))) => bail!(
                INVALID_PARAMETER_VALUE,
                "unrecognized parameter namespace \"{other}\""
            ),
            _ if relation.partition_key.is_some() => {
                return Err(error!(
                    WRONG_OBJECT_TYPE,
                    "cannot specify storage parameters for a partitioned table"
                )
                .with_hint("Specify storage parameters for its leaf partitions instead."));
            }
            _ => check("table", name, value)?,
        }
    }
    Ok(())
}

/// Checks those of an index, unless its method is one whose parameters are not known.
pub fn check_index(method: &str, options: &[(String, String)]) -> Result<()> {
    if !PARAMETERS
        .iter()
        .any(|(_, takers, _)| takers.split(' ').any(|it| it == method))
    {
        return Ok(());
    }
    (options.iter()).try_for_each(|(name, value)| check(method, name, value))?;
    let number = |wanted: &str, usual: f64| {
        let found = options.iter().find(|(name, _)| name == wanted);
        found
            .and_then(|(_, value)| value.parse().ok())
            .unwrap_or(usual)
    };
    if number("ef_construction", 64.0) < 2.0 * number("m", 16.0) {
        bail!(
            INVALID_PARAMETER_VALUE,
            "ef_construction must be greater than or equal to 2 * m"
        );
    }
    Ok(())
}

/// What `SET LOGGED` or `SET UNLOGGED` makes of a table or sequence.
pub fn logging(relation: &Relation, logged: bool) -> Result<Persistence> {
    match (relation.persistence, logged) {
        (Persistence::Temporary(_), _) => bail!(
            INVALID_TABLE_DEFINITION,
            "cannot change logged status of table \"{}\" because it is temporary",
            relation.name
        ),
        (_, true) => Ok(Persistence::Permanent),
        (_, false) => Ok(Persistence::Unlogged),
    }
}

/// Fails if a logged table would come to refer to an unlogged one, or a published one be unlogged.
pub fn require_may_log(catalog: &Catalog, table: &Relation, logged: bool) -> Result<()> {
    let name = &table.name;
    if !logged
        && catalog
            .publications()
            .any(|it| it.entry(table.oid).is_some())
    {
        bail!(
            OBJECT_NOT_IN_PREREQUISITE_STATE,
            "cannot change table \"{name}\" to unlogged because it is part of a publication"
        );
    }
    let (others, [to, from]): (Vec<_>, _) = match logged {
        true => (
            table
                .foreign_keys()
                .filter_map(|(_, key)| catalog.relation(key.referenced_table))
                .collect(),
            ["logged", "unlogged"],
        ),
        false => (
            catalog.referencing(table.oid).map(|it| it.0).collect(),
            ["unlogged", "logged"],
        ),
    };
    match others
        .iter()
        .find(|it| it.oid != table.oid && (it.persistence == Persistence::Permanent) != logged)
    {
        Some(other) => bail!(
            INVALID_TABLE_DEFINITION,
            "could not change table \"{name}\" to {to} because it references {from} table \"{}\"",
            other.name
        ),
        None => Ok(()),
    }
}
