//! Putting a project into a database.
//!
//! [`Loader::build`] makes the freshly seeded state in memory. [`Loader::update`] brings stored
//! data up to the project's migrations, after trying them on a copy. Either way, a file that
//! fails leaves stored data as it was.

mod record;
mod rows;

use std::sync::Arc;

use emulator_engine::{Access, Database, Identity, Session};
use emulator_platform::config::Bucket;
use emulator_platform::{Config, FileProblem, FileStore, Sandbox, schema};
use emulator_types::Value;

pub use record::Record;

use crate::failure::{Failure, Result};
use crate::project::{Project, Script, digest, seed_files};
use crate::terminal::Progress;

/// What `api.auto_expose_new_tables = false` runs.
const WITHDRAW_DEFAULT_GRANTS: &str = "
    alter default privileges for role postgres in schema public
      revoke select, insert, update, delete on tables from anon, authenticated, service_role;
    alter default privileges for role postgres in schema public
      revoke usage, select on sequences from anon, authenticated, service_role;
    alter default privileges for role postgres in schema public
      revoke execute on functions from anon, authenticated, service_role;";

const RECORD_MIGRATION: &str = "
    insert into supabase_migrations.schema_migrations (version, name) values ($1, $2)
    on conflict (version) do nothing";

/// One run of loading, and what came of it.
pub struct Loader<'a> {
    project: &'a Project,
    keep_going: bool,
    /// What failed and was skipped, under `keep_going`.
    pub skipped: Vec<Failure>,
    /// The migrations that [`Loader::update`] applied.
    pub applied: Vec<String>,
    /// Migrations that were edited or removed after they were applied.
    pub outdated: Vec<Failure>,
}

impl<'a> Loader<'a> {
    /// With `keep_going`, a statement that fails is undone and listed, and the rest still run.
    pub fn new(project: &'a Project, keep_going: bool) -> Self {
        Self {
            project,
            keep_going,
            skipped: Vec::new(),
            applied: Vec::new(),
            outdated: Vec::new(),
        }
    }

    /// Loads the whole project into a new sandbox in memory.
    pub fn build(&mut self) -> Result<Arc<Sandbox>> {
        let config = &self.project.config;
        let sandbox = Arc::new(Sandbox::new(
            None,
            Database::memory()?,
            FileStore::default(),
            None,
        ));
        let database = &sandbox.database;
        schema::install(database)?;
        as_postgres(database, |session| {
            if !config.api.auto_expose_new_tables {
                session.run_batch(WITHDRAW_DEFAULT_GRANTS)?;
            }
            for (name, secret) in &config.db.vault {
                session.query(
                    "select vault.create_secret($1, $2)",
                    &[secret.as_str().into(), name.as_str().into()],
                )?;
            }
            Ok(Record::change(session, |_| {})?)
        })?;

        let seeds = seed_files(config)?;
        let mut progress = Progress::new(self.project.migrations.len() + seeds.len());
        for migration in self.project.migrations.iter() {
            progress.step(&migration.file);
            self.migrate(database, migration)?;
        }
        self.tolerate(database.transaction(
            Access::Write,
            &Identity::new("supabase_auth_admin"),
            |session| {
                Ok(emulator_auth::seed_users(
                    session,
                    config,
                    &self.project.keys,
                )?)
            },
        ))?;
        for file in &seeds {
            progress.step(file);
            if let Some(seed) = Script::read(&config.folder, file)? {
                self.run(database, &seed, |_| Ok(()))?;
            }
        }
        self.tolerate(as_postgres(database, |session| {
            rows::load(session, &config.folder)
        }))?;
        self.tolerate(seed_buckets(&sandbox, config, &Record::default()))?;
        Ok(sandbox)
    }

    /// Applies the migrations and buckets that a sandbox lacks, and keeps its data.
    pub fn update(&mut self, sandbox: &Sandbox) -> Result<()> {
        let database = &sandbox.database;
        schema::install(database)?;
        let record = Record::of(database)?.unwrap_or_default();
        let pending = self.compare(&record);
        if !pending.is_empty() && !self.keep_going {
            let rehearsal = Database::from_image(&database.image()?);
            let mut progress = Progress::new(pending.len());
            for migration in &pending {
                progress.step(&migration.file);
                self.migrate(&rehearsal, migration)?;
            }
        }
        for migration in pending {
            self.migrate(database, migration)?;
            self.applied.push(migration.file.clone());
        }
        self.tolerate(seed_buckets(sandbox, &self.project.config, &record))
    }

    /// The migrations that are not in the record. Those that differ from it go to `outdated`.
    fn compare(&mut self, record: &Record) -> Vec<&'a Script> {
        let mut applied = record.migrations.clone();
        let mut pending = Vec::new();
        let mut outdate = |file: &str, what: &str| {
            let advice = "The stored data keeps the old version. `emulator reset` drops the data and rebuilds it.";
            self.outdated.push(
                FileProblem::new(file, format!("was {what} after it was applied. {advice}")).into(),
            );
        };
        for migration in self.project.migrations.iter() {
            match applied.remove(&migration.file) {
                Some(digest) if digest != migration.digest() => outdate(&migration.file, "edited"),
                Some(_) => {}
                None => pending.push(migration),
            }
        }
        for (file, digest) in applied {
            // A file that was only renamed must not run again.
            match pending
                .iter()
                .position(|migration| migration.digest() == digest)
            {
                Some(renamed) => drop(pending.remove(renamed)),
                None if self.project.migrations.is_empty()
                    && self.project.config.folder.directory().is_none() => {}
                None => outdate(&file, "removed"),
            }
        }
        pending
    }

    fn migrate(&mut self, database: &Database, migration: &Script) -> Result<()> {
        self.run(database, migration, |session| {
            if let Some((version, name)) = migration.version() {
                session.query("reset role", &[])?;
                session.query(RECORD_MIGRATION, &[Value::from(version), Value::from(name)])?;
            }
            Record::change(session, |record| {
                record
                    .migrations
                    .insert(migration.file.clone(), migration.digest());
            })
        })
    }

    /// Runs a file and then `finish` in one transaction, on a session of their own.
    fn run(
        &mut self,
        database: &Database,
        script: &Script,
        finish: impl FnOnce(&mut Session) -> emulator_types::Result<()>,
    ) -> Result<()> {
        let located = |failed| Failure::in_script(&script.file, failed);
        let outcome = as_postgres(database, |session| {
            if self.keep_going {
                self.skipped.extend(
                    session
                        .run_script_skipping(&script.file, &script.sql)
                        .into_iter()
                        .map(located),
                );
            } else {
                session
                    .run_script(&script.file, &script.sql)
                    .map_err(located)?;
            }
            Ok(finish(session)?)
        });
        self.tolerate(outcome.map_err(|failure| failure.in_file(&script.file)))
    }

    fn tolerate(&mut self, outcome: Result<()>) -> Result<()> {
        match outcome {
            Err(failure) if self.keep_going => {
                self.skipped.push(failure);
                Ok(())
            }
            outcome => outcome,
        }
    }
}

/// Runs `work` in one transaction, as the role that migrations run as.
pub fn as_postgres<T>(
    database: &Database,
    work: impl FnOnce(&mut Session) -> Result<T>,
) -> Result<T> {
    database.transaction(Access::Write, &Identity::new("postgres"), work)
}

/// Makes the buckets of `config.toml` that are new or changed since the record.
fn seed_buckets(sandbox: &Sandbox, config: &Config, record: &Record) -> Result<()> {
    let digest_of = |bucket: &Bucket| {
        let settings = (
            bucket.public,
            bucket.file_size_limit,
            &bucket.allowed_mime_types,
            &bucket.objects_path,
        );
        digest(serde_json::json!(settings).to_string().as_bytes())
    };
    let mut changed = config.clone();
    changed
        .storage
        .buckets
        .retain(|id, bucket| record.buckets.get(id) != Some(&digest_of(bucket)));
    if changed.storage.buckets.is_empty() {
        return Ok(());
    }
    for (id, bucket) in &mut changed.storage.buckets {
        if record.buckets.contains_key(id) {
            // Its objects were uploaded once, and may have been replaced since.
            bucket.objects_path = None;
        }
    }
    let digests = config
        .storage
        .buckets
        .iter()
        .map(|(id, bucket)| (id.clone(), digest_of(bucket)));
    as_postgres(&sandbox.database, |session| {
        emulator_storage::seed_buckets(session, &sandbox.files, &changed)?;
        Ok(Record::change(session, |record| {
            record.buckets.extend(digests)
        })?)
    })
}
