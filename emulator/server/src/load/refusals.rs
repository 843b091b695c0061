//! What a project's files do that today's Supabase refuses. The engine lets such a statement run
//! and reports it. This module words the report, and has the cases that no one statement shows.

use emulator_engine::ScriptError;
use emulator_engine::catalog::Catalog;
use emulator_platform::Config;
use emulator_types::{Error, SqlState};
use serde::{Deserialize, Serialize};

use crate::failure::{Details, Failure};
use crate::project::Script;

const PG_NET_FIX: &str = "Run `create extension pg_net with schema extensions` in a migration, or set experimental.webhooks.enabled in config.toml.";

/// A refusal as it is stored.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Refusal {
    file: String,
    /// Of the file when it ran.
    digest: String,
    line: Option<usize>,
    code: String,
    message: String,
}

/// The stored form of one file's refusals.
pub fn to_stored(script: &Script, refused: &[Failure]) -> Vec<Refusal> {
    let digest = (!refused.is_empty()).then(|| script.digest());
    let stored = refused.iter().map(|failure| Refusal {
        file: script.file.clone(),
        digest: digest.clone().unwrap_or_default(),
        line: failure.line,
        code: failure.code.iter().map(SqlState::code).collect(),
        message: failure.message.clone(),
    });
    stored.collect()
}

/// The stored refusals whose files have not changed since.
pub fn still_standing(config: &Config, stored: &[Refusal]) -> Vec<Failure> {
    let is_unchanged = |of_file: &&[Refusal]| {
        let script = Script::read(&config.folder, &of_file[0].file);
        script.is_ok_and(|it| it.is_some_and(|it| it.digest() == of_file[0].digest))
    };
    let by_file = stored.chunk_by(|one, next| one.digest == next.digest);
    let failures = by_file.filter(is_unchanged).flatten().map(|it| Details {
        file: Some(it.file.clone()),
        line: it.line,
        code: SqlState::from_code(&it.code),
        message: it.message.clone(),
        ..Details::default()
    });
    failures.map(Failure::from).collect()
}

/// What the engine reported of a statement, unless the project's version of Postgres allows it.
pub fn of_statement(config: &Config, file: &str, mut refused: ScriptError) -> Option<Failure> {
    let is_extension = refused.error.code == SqlState::FEATURE_NOT_SUPPORTED;
    let fix = refused.error.hint.take().unwrap_or_default();
    (!is_extension || config.db.major_version >= 17)
        .then(|| Failure::in_script(file, refused).refused(&fix))
}

/// Each migration with the version of the one before it, which the CLI cannot record.
pub fn repeated_versions(migrations: &[Script]) -> Vec<Failure> {
    let repeated = migrations.windows(2).filter_map(|pair| {
        let (version, _) = pair[1].version()?;
        let error = Error::new(
            SqlState::UNIQUE_VIOLATION,
            format!("{} has the version {version} too", pair[0].file),
        );
        let failure = Failure::from(error).in_file(&pair[1].file);
        (pair[0].version()?.0 == version)
            .then(|| failure.refused("Give one of them another number."))
    });
    repeated.collect()
}

/// Whether it failed because the project has not created pg_net.
pub fn lacks_pg_net(failure: &Failure) -> bool {
    let names = ["schema \"net\"", "\"net.", "extension \"pg_net\""];
    failure.message.contains("does not exist")
        && names.iter().any(|it| failure.message.contains(it))
}

/// Supabase loads a database webhook without pg_net, and then refuses each write that fires it.
pub fn webhook_without_pg_net(catalog: &Catalog) -> Option<Failure> {
    let schema = catalog.schema_named("supabase_functions")?.oid;
    let mut triggers = catalog.relations().flat_map(|it| &it.triggers);
    let webhook = triggers.find(|it| {
        catalog
            .function(it.function)
            .is_some_and(|it| it.schema == schema)
    })?;
    catalog.extension_named("pg_net").is_none().then(|| {
        Failure::from(Details {
            file: webhook.origin.as_ref().map(|it| it.file.clone()),
            line: webhook.origin.as_ref().map(|it| it.line as usize),
            code: Some(SqlState::INVALID_SCHEMA_NAME),
            message: format!("each write that fires the webhook {}", webhook.name),
            ..Details::default()
        })
        .refused(PG_NET_FIX)
    })
}

/// The refusal of a statement that [`lacks_pg_net`].
pub fn of_missing_pg_net(failure: &Failure) -> Failure {
    let mut details = Details::clone(failure);
    details.explanation.retain(|line| line != PG_NET_FIX);
    Failure::from(details).refused(PG_NET_FIX)
}

/// Adds the fix, if the cause is that the project has not created pg_net.
pub fn explain_missing_pg_net(failure: Failure) -> Failure {
    if lacks_pg_net(&failure) && !failure.explanation.iter().any(|it| it == PG_NET_FIX) {
        failure.explained(PG_NET_FIX)
    } else {
        failure
    }
}
