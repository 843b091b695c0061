//! `emulator check`.

use std::collections::BTreeMap;
use std::process::ExitCode;
use std::sync::Arc;

use emulator_engine::Database;
use emulator_engine::catalog::Catalog;
use emulator_engine::check::{self, Problem};
use emulator_platform::{Config, FileProblem, line_at};
use emulator_syntax::split_script;
use emulator_types::{SqlState, Value};
use serde::Serialize;
use serde_json::json;

use crate::commands::{Location, imports};
use crate::failure::{Failure, Result};
use crate::load::{Loader, as_postgres, explain_missing_pg_net};
use crate::project::{Project, migration_files};
use crate::terminal::{self, Style};

/// How much a problem matters.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Severity {
    /// Postgres too would refuse to load it.
    Error,
    /// Postgres runs it and the emulator cannot.
    Unsupported,
    /// Advice, and faults that Postgres only meets when they run.
    Warning,
}

/// What a check found.
#[derive(Default)]
struct Findings {
    counts: Vec<(&'static str, usize)>,
    problems: Vec<(Severity, Failure)>,
}

/// Loads the project in memory, past every failure, and reports on it.
pub fn run(location: Location, as_json: bool, strict: bool) -> Result<ExitCode> {
    let mut findings = Findings::default();
    if let Err(failure) = examine(location, strict, &mut findings) {
        findings.problems.push((Severity::Error, failure));
    }
    terminal::print(&if as_json {
        findings.to_json()
    } else {
        findings.to_text()
    })?;
    Ok(if findings.count(Severity::Error) > 0 {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    })
}

fn examine(location: Location, strict: bool, findings: &mut Findings) -> Result<()> {
    let mut project = Project::read(location.folder)?;
    project.make_strict(strict);
    findings.problems.extend(
        project
            .warnings
            .iter()
            .map(|warning| (Severity::Warning, warning.clone())),
    );
    let mut loader = Loader::new(&project, true);
    let sandbox = loader.build()?;
    findings.problems.extend(loader.skipped.into_iter().map(
        |failure| match failure.is_unsupported {
            true => (Severity::Unsupported, failure),
            false => (Severity::Error, failure),
        },
    ));
    let refused = loader.refused.into_iter();
    (findings.problems).extend(refused.map(|it| (Severity::Warning, it)));
    let migrations = migration_files(&project.config, &mut Vec::new())?;
    findings.counts.push(("migrations", migrations.len()));
    let (counts, problems) = as_postgres(&sandbox.database, |session| {
        Ok((
            check::counts(session)?,
            check::problems(session, &project.config.api.schemas),
        ))
    })?;
    findings.counts.extend(counts);
    let versioned = versioned_buckets(&sandbox.database)?;
    (findings.problems).extend(versioned.map(|it| (Severity::Unsupported, it)));
    let packages = packages_of_tests(&project.config)?.into_iter();
    let packages = packages.chain(imports::uncached(&project.config));
    findings
        .problems
        .extend(packages.map(|it| (Severity::Warning, it)));
    let default_grants = default_grants_problem(&project, &sandbox.database.catalog())?;
    for problem in problems.into_iter().chain(default_grants) {
        let severity = match problem.is_unsupported {
            true => Severity::Unsupported,
            false => Severity::Warning,
        };
        findings
            .problems
            .push((severity, explain_missing_pg_net(problem.into())));
    }
    Ok(())
}

/// Names the buckets that SQL has given versions or a lifecycle.
fn versioned_buckets(database: &Database) -> Result<Option<Failure>> {
    let sql = "select string_agg(id, ', ' order by id) from storage.buckets
               where versioning_status <> 'DISABLED' or lifecycle_configuration is not null";
    let found = database.session("supabase_admin")?.query(sql, &[])?;
    Ok(found.value().and_then(Value::as_text).map(|buckets| {
        Failure::new(format!(
            "These buckets ask for object versioning or a lifecycle, and the emulator keeps only each object's newest version: {buckets}."
        ))
    }))
}

/// What the pgTAP tests install from database.dev, or expect to have been installed from there.
fn packages_of_tests(config: &Config) -> Result<Vec<Failure>> {
    let mut found = BTreeMap::new();
    let names = config.folder.list("tests")?.into_iter();
    for name in names.filter(|it| it.ends_with(".sql") || it.ends_with(".pg")) {
        let file = format!("tests/{name}");
        let script = config.folder.read_text(&file)?.unwrap_or_default();
        for statement in split_script(&script) {
            let Some(package) = package_of(statement.text) else {
                continue;
            };
            let mut problem = FileProblem::new(
                &file,
                format!(
                    "the tests need {package} from database.dev, which is out of reach offline. Save its SQL as a test file that sorts first, in place of installing it."
                ),
            );
            problem.line = Some(line_at(&script, statement.offset));
            found.entry(package).or_insert(problem.into());
        }
    }
    Ok(found.into_values().collect())
}

/// A package's name has its author's before it, with `-` or `@` between. Of the extensions that
/// Supabase has, only one has either.
fn package_of(statement: &str) -> Option<String> {
    let words = statement
        .to_lowercase()
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    let rest = match words.split_once("dbdev.install") {
        Some((_, rest)) => rest.split('\'').nth(1),
        None => words.strip_prefix("create extension ")?.split('"').nth(1),
    };
    rest.filter(|name| name.contains(['-', '@']) && !["uuid-ossp", "supabase-dbdev"].contains(name))
        .map(str::to_owned)
}

/// Loads the migrations again without the default grants, to see which tables the API would lose.
fn default_grants_problem(project: &Project, catalog: &Catalog) -> Result<Option<Problem>> {
    if !project.config.api.auto_expose_new_tables {
        return Ok(None);
    }
    let mut config = Config::clone(&project.config);
    config.api.auto_expose_new_tables = false;
    config.db.seed_enabled = false;
    let project = Project {
        config: Arc::new(config),
        ..project.clone()
    };
    let withdrawn = Loader::new(&project, true).build()?.database.catalog();
    let tables = check::relying_on_default_grants(catalog, &withdrawn);
    let names: Vec<_> = tables
        .iter()
        .map(|table| catalog.qualified(table.schema, &table.name))
        .collect();
    Ok(tables.first().map(|first| Problem {
        origin: first.origin.clone(),
        code: None,
        is_unsupported: false,
        message: format!("these rely on the default grants that Supabase is withdrawing: {}", names.join(", ")),
        hint: Some("GRANT what anon, authenticated and service_role need, then set api.auto_expose_new_tables = false.".into()),
    }))
}

impl Findings {
    fn count(&self, wanted: Severity) -> usize {
        self.problems
            .iter()
            .filter(|(severity, _)| *severity == wanted)
            .count()
    }

    fn to_json(&self) -> String {
        let problems = self.problems.iter().map(|(severity, problem)| {
            let code = problem.code.as_ref().map(SqlState::code);
            json!({"severity": severity, "file": problem.file, "line": problem.line, "code": code, "message": problem.message})
        });
        let counts: serde_json::Value = self.counts.iter().copied().collect();
        format!(
            "{}\n",
            json!({"counts": counts, "problems": problems.collect::<Vec<_>>()})
        )
    }

    fn to_text(&self) -> String {
        let mut text = String::new();
        for (severity, problem) in &self.problems {
            let label = match severity {
                Severity::Error => terminal::paint(Style::Red, "error"),
                Severity::Unsupported => terminal::paint(Style::Red, "unsupported"),
                Severity::Warning => terminal::paint(Style::Yellow, "warning"),
            };
            let lines: Vec<String> = problem
                .to_string()
                .lines()
                .map(terminal::printable)
                .collect();
            text += &format!("{label}: {}\n\n", lines.join("\n"));
        }
        let counts = self
            .counts
            .iter()
            .map(|(name, count)| format!("{}: {count}", name.replace('_', " ")));
        let [errors, unsupported, warnings] =
            [Severity::Error, Severity::Unsupported, Severity::Warning]
                .map(|severity| self.count(severity));
        let verdict = format!("errors: {errors}, unsupported: {unsupported}, warnings: {warnings}");
        format!(
            "{text}{}\n{verdict}\n",
            counts.collect::<Vec<_>>().join(", ")
        )
    }
}
