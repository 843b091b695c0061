//! `db diff` and `db dump`.

use std::sync::Arc;

use emulator_engine::{Database, dump};
use emulator_schema::diff::{self, Options, Statement};

use crate::backend::Backend;
use crate::cli::supabase::{Diff, Dump, Side};
use crate::commands::new;
use crate::commands::task::Report;
use crate::failure::Result;
use crate::load::{Loader, as_postgres, history};
use crate::project::{Project, Script, declared_scripts};

/// The schema that some scripts give a new database, after `roles.sql`. It has no seeds.
pub fn built_from(
    project: &Project,
    scripts: impl IntoIterator<Item = Script>,
) -> Result<Database> {
    let roles = project
        .migrations
        .iter()
        .filter(|it| it.is_roles())
        .cloned();
    let project = Project {
        migrations: roles.chain(scripts).collect::<Arc<_>>(),
        ..project.clone()
    };
    Ok(Loader::new(&project, false)
        .build_schema()?
        .database
        .clone())
}

pub fn diff(backend: &Backend, flags: &Diff) -> Result<Report> {
    let project = backend.read_project()?;
    let migrations = project
        .migrations
        .iter()
        .filter(|it| it.version().is_some());
    let migrated = built_from(&project, migrations.cloned())?;
    let stored = Database::from_image(&backend.main.database.image()?);
    let declared = match flags.to {
        None => declared_scripts(&project.config)?,
        Some(_) => Vec::new(),
    };
    let is_declared = !declared.is_empty();
    let declared = is_declared
        .then(|| built_from(&project, declared))
        .transpose()?;
    let side = |side| match side {
        Side::Migrations => &migrated,
        Side::Local => declared.as_ref().unwrap_or(&stored),
    };
    let (from, to) = (
        flags.from.unwrap_or(Side::Migrations),
        flags.to.unwrap_or(Side::Local),
    );
    let options = Options {
        shares_history: !is_declared,
        ..Options::default()
    };
    let statements = within(diff::diff(side(from), side(to), options)?, &flags.schema);
    if statements.is_empty() {
        return Ok(Report::remark("No schema changes found".to_owned()));
    }
    let mut report = Report::output(diff::script(&statements));
    let losses = statements.iter().filter(|it| it.loses_data);
    report
        .remarks
        .extend(losses.map(|it| format!("warning: this can lose data: {}", it.sql)));
    if let Some(name) = &flags.file {
        let sql = std::mem::take(&mut report.output);
        // Changes that the database already has must not be applied to it.
        let file = backend.without_reloading(|| {
            let file = new::write_migration(&project.config.folder, name, &sql)?;
            let script = Script { file, sql };
            // With no migrations, the database was made from the declarative schemas.
            if !is_declared || project.migrations.iter().all(|it| it.version().is_none()) {
                as_postgres(&backend.main.database, |session| {
                    Ok(history::record(session, &script)?)
                })?;
            }
            Ok(script.file)
        })?;
        report.remarks.push(format!("Wrote supabase/{file}"));
    }
    Ok(report)
}

pub fn dump(backend: &Backend, flags: &Dump) -> Result<Report> {
    let stored = Database::from_image(&backend.main.database.image()?);
    if flags.data_only {
        let mut report = Report::output(dump::sql(&stored, |schema, table| {
            let is_excluded = |pattern: &String| {
                glob::Pattern::new(&pattern.replace('"', ""))
                    .is_ok_and(|it| it.matches(&format!("{schema}.{table}")))
            };
            (flags.schema.is_empty() || flags.schema.iter().any(|it| it == schema))
                && !flags.exclude.iter().any(is_excluded)
        })?);
        let form = "warning: --use-copy has no effect: the rows are written as INSERT statements.";
        report
            .remarks
            .extend(flags.use_copy.then(|| form.to_owned()));
        return Ok(report);
    }
    let project = backend.project();
    let bare = Project {
        migrations: Arc::new([]),
        ..Project::clone(&project)
    };
    let mut statements = whole(&built_from(&bare, [])?, &stored)?;
    statements.retain(|it| it.is_of_role == flags.role_only);
    Ok(Report::output(diff::script(&within(
        statements,
        &flags.schema,
    ))))
}

/// The statements that make a schema in a new Supabase database, whatever its default privileges.
pub fn whole(new: &Database, database: &Database) -> Result<Vec<Statement>> {
    let options = Options {
        spells_out_grants: true,
        ..Options::default()
    };
    Ok(diff::diff(new, database, options)?)
}

/// The statements that concern these schemas, or all if none is named.
fn within(statements: Vec<Statement>, schemas: &[String]) -> Vec<Statement> {
    let is_wanted = |it: &Statement| it.schema.as_ref().is_some_and(|it| schemas.contains(it));
    match schemas.is_empty() {
        true => statements,
        false if statements.iter().any(is_wanted) => statements
            .into_iter()
            .filter(|it| is_wanted(it) || it.sql.starts_with("set "))
            .collect(),
        false => Vec::new(),
    }
}
