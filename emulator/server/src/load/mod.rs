//! Putting a project into a database.
//!
//! [`Loader::build`] makes the freshly seeded state in memory. [`Loader::update`] brings stored
//! data up to the project's migrations, after trying them on a copy. Either way, a file that
//! fails leaves stored data as it was.

pub mod history;
mod record;
mod rows;

use std::sync::Arc;

use emulator_engine::{Access, Database, Identity, Session};
use emulator_platform::config::Bucket;
use emulator_platform::{Config, FileProblem, FileStore, Sandbox, schema};

pub use record::Record;

use crate::failure::{Failure, Result};
use crate::project::{Project, Script, all_migrations, digest, seed_files};
use crate::terminal::Progress;

/// What `api.auto_expose_new_tables = false` runs.
const WITHDRAW_DEFAULT_GRANTS: &str = "
    alter default privileges for role postgres in schema public
      revoke select, insert, update, delete on tables from anon, authenticated, service_role;
    alter default privileges for role postgres in schema public
      revoke usage, select on sequences from anon, authenticated, service_role;
    alter default privileges for role postgres in schema public
      revoke execute on functions from anon, authenticated, service_role;";

/// How much of a project `db reset` loads. The default is all of it.
#[derive(Default, PartialEq, Eq)]
pub struct Extent {
    /// The files of the migrations to leave for `migration up`.
    pub left_out: Vec<String>,
    pub without_seeds: bool,
    /// Used in place of `db.seed.sql_paths`.
    pub seed_paths: Vec<String>,
}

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
        self.build_to(&Extent::default())
    }

    /// Loads some of it.
    pub fn build_to(&mut self, extent: &Extent) -> Result<Arc<Sandbox>> {
        let mut config = Config::clone(&self.project.config);
        if !extent.seed_paths.is_empty() {
            (config.db.seed_enabled, config.db.seed_paths) = (true, extent.seed_paths.clone());
        }
        let seeds = seed_files(&config)?;
        let sandbox = self.build_schema(&extent.left_out)?;
        self.tolerate(as_postgres(&sandbox.database, |session| {
            // The Supabase CLI lists an empty migration as applied.
            let empty = all_migrations(&config)?
                .into_iter()
                .filter(Script::is_blank);
            for migration in empty.filter(|it| !extent.left_out.contains(&it.file)) {
                history::record(session, &migration)?;
            }
            Ok(Record::change(session, |record| {
                record.is_behind = !extent.left_out.is_empty()
            })?)
        }))?;
        if !extent.without_seeds {
            self.seed(&sandbox.database, &seeds)?;
        }
        self.tolerate(seed_all_buckets(&sandbox, &config))?;
        Ok(sandbox)
    }

    /// Loads only the migrations, without those of these files.
    pub fn build_schema(&mut self, left_out: &[String]) -> Result<Arc<Sandbox>> {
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

        let migrations = self.project.migrations.iter();
        let migrations: Vec<_> = migrations
            .filter(|it| !left_out.contains(&it.file))
            .collect();
        self.migrate_all(database, &migrations)?;
        Ok(sandbox)
    }

    fn seed(&mut self, database: &Database, seeds: &[String]) -> Result<()> {
        let config = &self.project.config;
        let mut progress = Progress::new(seeds.len());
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
        for file in seeds {
            progress.step(file);
            if let Some(seed) = Script::read(&config.folder, file)? {
                self.run(database, &seed, |_| Ok(()))?;
            }
        }
        self.tolerate(as_postgres(database, |session| {
            rows::load(session, &config.folder)
        }))
    }

    /// Applies the migrations and buckets that a sandbox lacks, and keeps its data.
    /// Migrations are left out if it `waits_for_up`, or has been taken back to an earlier one.
    pub fn update(&mut self, sandbox: &Sandbox, waits_for_up: bool) -> Result<()> {
        let database = &sandbox.database;
        schema::install(database)?;
        let known = Record::of(database)?.unwrap_or_default();
        as_postgres(database, |session| {
            Ok(history::reconcile(
                session,
                &self.project.migrations,
                &known,
            )?)
        })?;
        let record = Record::of(database)?.unwrap_or_default();
        let pending = self.compare(&record);
        if !waits_for_up && !record.is_behind {
            self.apply(database, &pending)?;
        }
        self.tolerate(seed_buckets(sandbox, &self.project.config, &record))
    }

    /// Applies migrations to a database that is in use, if all of them work on a copy.
    pub fn apply(&mut self, database: &Database, migrations: &[&Script]) -> Result<()> {
        if !migrations.is_empty() && !self.keep_going {
            self.migrate_all(&Database::from_image(&database.image()?), migrations)?;
        }
        for migration in migrations {
            self.migrate(database, migration)?;
            self.applied.push(migration.file.clone());
        }
        Ok(())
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

    fn migrate_all(&mut self, database: &Database, migrations: &[&Script]) -> Result<()> {
        let mut progress = Progress::new(migrations.len());
        migrations.iter().try_for_each(|migration| {
            progress.step(&migration.file);
            self.migrate(database, migration)
        })
    }

    fn migrate(&mut self, database: &Database, migration: &Script) -> Result<()> {
        self.run(database, migration, |session| {
            history::record(session, migration)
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

/// Makes every bucket of `config.toml`, and uploads its files again.
pub fn seed_all_buckets(sandbox: &Sandbox, config: &Config) -> Result<()> {
    seed_buckets(sandbox, config, &Record::default())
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
