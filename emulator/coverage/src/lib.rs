//! How well a suite tests a project's backend.
//!
//! The engine counts. A [`Report`] sets those counts against the project's definitions, and prints
//! as a summary or as LCOV. [`mutants`] lists the ways to weaken its policies.

mod lcov;
mod mutant;
mod report;
mod summary;

use emulator_engine::catalog::{Catalog, Oid, Origin, Relation};

pub use mutant::{Mutant, mutants};
pub use report::Report;

/// Whether a project's file made an object.
fn is_of_project(origin: Option<&Origin>) -> bool {
    origin.is_some_and(|it| !emulator_platform::schema::is_built_in(&it.file))
}

fn name_in(catalog: &Catalog, schema: Oid, name: &str) -> String {
    format!("{}.{name}", catalog.schema_name(schema))
}

/// The relations that a project may have put policies or triggers on, in order of name.
fn relations(catalog: &Catalog) -> Vec<(String, &Relation)> {
    let all = catalog.relations().filter(|it| it.extension.is_none());
    let mut named: Vec<_> = all
        .map(|it| (name_in(catalog, it.schema, &it.name), &**it))
        .collect();
    named.sort_by(|a, b| a.0.cmp(&b.0));
    named
}

/// Whether an expression is just this constant.
fn is_constant(sql: &str, value: bool) -> bool {
    let bare = sql.trim_matches(|it: char| it.is_whitespace() || "()".contains(it));
    bare.eq_ignore_ascii_case(if value { "true" } else { "false" })
}
