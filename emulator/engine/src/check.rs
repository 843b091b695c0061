//! Finds what would not work in a loaded project, without running any of it.
//!
//! Loading binds views, defaults and policies one at a time. This binds what loading leaves for
//! later: the bodies of functions, trigger functions against each table that they are on, and
//! policies together, as a request would meet them.

use std::collections::HashSet;
use std::sync::Arc;

use emulator_types::{Error, Result, SqlState, Type};

use crate::catalog::{
    AclKind, Catalog, FIRST_USER_OID, Function, Language, Oid, Origin, PolicyCommand, Privileges,
    Relation, RelationKind,
};
use crate::execute::{self, Prepared};
use crate::outcome::syntax_error;
use crate::plan::Parameters;
use crate::plpgsql;
use crate::session::Session;

/// The schemas that Supabase and its extensions make. All others are the project's.
const PLATFORM_SCHEMAS: &[&str] = &[
    "auth",
    "cron",
    "extensions",
    "graphql",
    "graphql_public",
    "net",
    "pgmq",
    "pgsodium",
    "pgtle",
    "realtime",
    "storage",
    "supabase_functions",
    "supabase_migrations",
    "vault",
];

const API_ROLES: [&str; 3] = ["anon", "authenticated", "service_role"];

/// Something that will fail when it runs, or that deserves advice.
#[derive(Clone, Debug)]
pub struct Problem {
    pub origin: Option<Origin>,
    /// Advice has no code.
    pub code: Option<SqlState>,
    /// Postgres runs it, and the emulator cannot.
    pub is_unsupported: bool,
    pub message: String,
    pub hint: Option<String>,
}

impl Problem {
    fn failure(origin: Option<Origin>, subject: &str, error: &Error) -> Self {
        Self {
            origin,
            code: Some(error.code),
            is_unsupported: error.is_unsupported(),
            message: format!("{subject}: {}", error.message),
            hint: error.hint.clone(),
        }
    }
}

/// Whether a schema is the project's, and not one of Supabase or Postgres.
pub fn is_own_schema(catalog: &Catalog, schema: Oid) -> bool {
    let name = catalog.schema_name(schema);
    name == "public" || (schema >= FIRST_USER_OID && !PLATFORM_SCHEMAS.contains(&name))
}

fn own_relations(catalog: &Catalog) -> impl Iterator<Item = &Arc<Relation>> {
    catalog
        .relations()
        .filter(|relation| relation.extension.is_none() && is_own_schema(catalog, relation.schema))
}

fn own_tables(catalog: &Catalog) -> impl Iterator<Item = &Arc<Relation>> {
    own_relations(catalog).filter(|relation| relation.kind == RelationKind::Table)
}

fn own_functions(catalog: &Catalog) -> impl Iterator<Item = &Arc<Function>> {
    catalog
        .functions()
        .filter(|function| function.extension.is_none() && is_own_schema(catalog, function.schema))
}

/// How much the project's own schemas hold, without the objects of extensions.
pub fn counts(session: &mut Session) -> Result<Vec<(&'static str, usize)>> {
    let catalog = session.catalog().clone();
    let public: Vec<_> = own_tables(&catalog)
        .filter(|table| catalog.schema_name(table.schema) == "public")
        .collect();
    let mut rows = 0;
    for table in public.iter().filter(|table| table.partition.is_none()) {
        rows += execute::all_rows(session, table.oid)?.len();
    }
    Ok(vec![
        ("tables", own_tables(&catalog).count()),
        ("public_tables", public.len()),
        (
            "views",
            own_relations(&catalog)
                .filter(|view| view.query.is_some())
                .count(),
        ),
        ("functions", own_functions(&catalog).count()),
        (
            "triggers",
            own_relations(&catalog)
                .map(|table| table.triggers.len())
                .sum(),
        ),
        (
            "policies",
            own_relations(&catalog)
                .map(|table| table.policies.len())
                .sum(),
        ),
        ("seeded_public_rows", rows),
    ])
}

/// Every fault in bodies and policies, then the tables of the `exposed` schemas that have no row
/// security. It needs a write transaction of a role that may become the API roles, and changes
/// nothing.
pub fn problems(session: &mut Session, exposed: &[String]) -> Vec<Problem> {
    let catalog = session.catalog().clone();
    let mut problems = Vec::new();
    let in_triggers: HashSet<Oid> = catalog
        .relations()
        .flat_map(|table| &table.triggers)
        .map(|trigger| trigger.function)
        .collect();
    let is_checked = |function: &&Arc<Function>| {
        function.extension.is_none()
            && (is_own_schema(&catalog, function.schema)
                || function.owner == crate::catalog::POSTGRES)
            && (function.returns != Type::TRIGGER || in_triggers.contains(&function.oid))
    };
    for function in catalog.functions().filter(is_checked) {
        problems.extend(body_problems(session, &catalog, function));
    }
    for table in catalog.relations().filter(|table| table.row_security) {
        problems.extend(policy_problem(session, &catalog, table));
    }
    let unguarded = own_tables(&catalog).filter(|table| {
        !table.row_security
            && exposed
                .iter()
                .any(|name| name == catalog.schema_name(table.schema))
            && is_granted(&catalog, table, &API_ROLES[..2])
    });
    problems.extend(unguarded.map(|table| {
        let name = catalog.qualified(table.schema, &table.name);
        Problem {
            origin: table.origin.clone(),
            code: None,
            is_unsupported: false,
            message: format!(
                "table {name} has no row level security, so its grants open every row to the API"
            ),
            hint: Some(format!(
                "Add: alter table {name} enable row level security;"
            )),
        }
    }));
    problems
}

fn body_problems(session: &mut Session, catalog: &Catalog, function: &Function) -> Vec<Problem> {
    let subject = format!(
        "function {}",
        catalog.function_signature(&session.search_path(), function)
    );
    let failed = |error: Error| Problem::failure(function.origin.clone(), &subject, &error);
    match &function.language {
        Language::Native => Vec::new(),
        Language::Other(language) => {
            vec![failed(Error::unsupported(format!("language {language}")))]
        }
        Language::Sql => {
            let validate = |session: &mut Session| execute::validate_function(session, function);
            let checked = session.dry_run(|session| {
                execute::in_function(session, None, &function.settings, validate)
            });
            checked.err().map(failed).into_iter().collect()
        }
        Language::Plpgsql => plpgsql_problems(session, catalog, function, &subject),
    }
}

/// What would fail in a PL/pgSQL function that is no trigger's, each with its line in the body.
pub fn faults(session: &mut Session, function: &Function, table: Option<Oid>) -> Vec<(u32, Error)> {
    let faults = plpgsql::check(session, function, table).into_iter();
    faults.map(|fault| (fault.line, fault.error)).collect()
}

/// A trigger function that serves several tables often has a branch for each, so a missing field
/// counts only where no table has it.
fn plpgsql_problems(
    session: &mut Session,
    catalog: &Catalog,
    function: &Function,
    subject: &str,
) -> Vec<Problem> {
    let runs_it = |table: &&Arc<Relation>| {
        table
            .triggers
            .iter()
            .any(|trigger| trigger.function == function.oid)
    };
    let mut tables: Vec<_> = catalog.relations().filter(runs_it).map(Some).collect();
    if tables.is_empty() {
        tables.push(None);
    }
    let found: Vec<_> = tables
        .iter()
        .map(|table| plpgsql::check(session, function, table.map(|table| table.oid)))
        .collect();
    let has_branches = function.body.to_ascii_lowercase().contains("tg_table_name");
    let (mut problems, mut seen) = (Vec::new(), HashSet::new());
    for (table, faults) in tables.iter().zip(&found) {
        for fault in faults {
            let is_everywhere = found
                .iter()
                .all(|others| others.iter().any(|other| other.line == fault.line));
            if (is_everywhere || !has_branches) && seen.insert((fault.line, &fault.error.message)) {
                let place = table
                    .map(|table| format!(" on {}", catalog.qualified(table.schema, &table.name)))
                    .unwrap_or_default();
                let origin = function.body_origin(fault.line);
                problems.push(Problem::failure(
                    origin,
                    &format!("{subject}{place}"),
                    &fault.error,
                ));
            }
        }
    }
    problems
}

/// Policies that read each other's tables can bind alone and still recurse together.
fn policy_problem(session: &mut Session, catalog: &Catalog, table: &Relation) -> Option<Problem> {
    let name = catalog.qualified(table.schema, &table.name);
    let column = table
        .live_columns()
        .map(|(_, column)| emulator_syntax::quote_identifier(&column.name))
        .next()?;
    let statements = [
        (PolicyCommand::Select, format!("select from {name}")),
        (
            PolicyCommand::Insert,
            format!("insert into {name} default values"),
        ),
        (
            PolicyCommand::Update,
            format!("update {name} set {column} = default where {column} is null"),
        ),
        (
            PolicyCommand::Delete,
            format!("delete from {name} where {column} is null"),
        ),
    ];
    for role in ["authenticated", "anon"]
        .into_iter()
        .filter_map(|role| catalog.role_named(role))
    {
        for (command, sql) in &statements {
            let mut policies = table
                .policies
                .iter()
                .filter(|policy| policy.applies(catalog, role.oid, *command));
            let Some(first) = policies.clone().next() else {
                continue;
            };
            let Err(error) = session.dry_run(|session| {
                execute::in_function(session, Some(role.oid), &[], |session| bind(session, sql))
            }) else {
                continue;
            };
            let reads_table = |policy: &&Arc<crate::catalog::Policy>| {
                policy.using.iter().chain(&policy.with_check).any(|clause| {
                    clause
                        .uses()
                        .iter()
                        .any(|used| matches!(used, crate::catalog::Use::Relation(_)))
                })
            };
            if error.code != SqlState::INSUFFICIENT_PRIVILEGE {
                let subject = format!("{} on {name} as {}", command.keyword(), role.name);
                return Some(Problem::failure(
                    policies.find(reads_table).unwrap_or(first).origin.clone(),
                    &subject,
                    &error,
                ));
            }
        }
    }
    None
}

fn bind(session: &mut Session, sql: &str) -> Result<()> {
    for parsed in emulator_syntax::parse_statements(sql).map_err(syntax_error)? {
        Prepared::new(parsed.statement).describe(session, Parameters::default())?;
    }
    Ok(())
}

fn is_granted(catalog: &Catalog, table: &Relation, roles: &[&str]) -> bool {
    let data = (AclKind::Column.all() - Privileges::REFERENCES) | Privileges::DELETE;
    let mut roles = roles.iter().filter_map(|role| catalog.role_named(role));
    roles.any(|role| catalog.has_any_column_privilege(role.oid, table, data))
}

/// The tables and views that the API reaches in `catalog`, but not in `withdrawn`: the same
/// project, loaded without Supabase's default grants.
pub fn relying_on_default_grants<'a>(
    catalog: &'a Catalog,
    withdrawn: &Catalog,
) -> Vec<&'a Arc<Relation>> {
    let is_lost = |table: &&Arc<Relation>| {
        let twin = withdrawn.relation_named(catalog.schema_name(table.schema), &table.name);
        table.acl_kind() == AclKind::Table
            && is_granted(catalog, table, &API_ROLES)
            && twin.is_some_and(|twin| !is_granted(withdrawn, twin, &API_ROLES))
    };
    own_relations(catalog).filter(is_lost).collect()
}
