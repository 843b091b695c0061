//! Putting a project into a database.
//!
//! [`Loader::build`] makes the freshly seeded state in memory. [`Loader::update`] brings stored
//! data up to the project's migrations, after trying them on a copy. Either way, a file that
//! fails leaves stored data as it was.

mod baseline;
mod buckets;
pub mod history;
mod record;
mod refusals;
mod rows;

use std::sync::Arc;

use emulator_engine::{Access, Database, FileKind, Identity, Session};
use emulator_platform::{Config, FileProblem, FileStore, Sandbox, schema};
use emulator_types::unrepeatable;

pub use buckets::seed_all_buckets;
pub use record::Record;
pub use refusals::explain_missing_pg_net;

use crate::failure::{Failure, Result};
use crate::project::{Project, Script, all_migrations, seed_files};
use crate::terminal::Progress;
use buckets::seed_buckets;

/// How much of a project `db reset` loads. The default is all of it.
#[derive(Default, PartialEq, Eq)]
pub struct Extent {
    /// The files of the migrations to leave for `migration up`.
    pub left_out: Vec<String>,
    pub without_seeds: bool,
    /// Used in place of `db.seed.sql_paths`.
    pub seed_paths: Vec<String>,
}

/// How long a cached seeded state stays valid.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lifetime {
    /// A seed has read the clock or a random number.
    ThisRun,
    /// Something other than a seed has read one, such as a migration that makes a bucket.
    Today,
    Unlimited,
}

/// One run of loading, and what came of it.
pub struct Loader<'a> {
    project: &'a Project,
    keep_going: bool,
    /// What failed and was skipped, under `keep_going`.
    pub skipped: Vec<Failure>,
    /// What ran although Supabase refuses it. Under `strict` it fails instead.
    pub refused: Vec<Failure>,
    /// An earlier try failed for want of pg_net.
    needs_pg_net: bool,
    /// The migrations that [`Loader::update`] applied.
    pub applied: Vec<String>,
    /// Migrations that were edited or removed after they were applied.
    pub outdated: Vec<Failure>,
    /// Of what [`Loader::build`] made.
    pub lifetime: Lifetime,
}

impl<'a> Loader<'a> {
    /// With `keep_going`, a statement that fails is undone and listed, and the rest still run.
    pub fn new(project: &'a Project, keep_going: bool) -> Self {
        Self {
            project,
            keep_going,
            skipped: Vec::new(),
            refused: Vec::new(),
            needs_pg_net: false,
            applied: Vec::new(),
            outdated: Vec::new(),
            lifetime: Lifetime::Unlimited,
        }
    }

    /// Loads the whole project into a new sandbox in memory.
    pub fn build(&mut self) -> Result<Arc<Sandbox>> {
        self.watching(Lifetime::Today, |loader| {
            loader.build_to(&Extent::default())
        })
    }

    /// Does `work`. If that is not repeatable, the state lasts no longer than `lifetime`.
    fn watching<T>(&mut self, lifetime: Lifetime, work: impl FnOnce(&mut Self) -> T) -> T {
        let (outcome, has_read) = unrepeatable::watch(|| work(self));
        if has_read {
            self.lifetime = self.lifetime.min(lifetime);
        }
        outcome
    }

    /// Loads some of it.
    pub fn build_to(&mut self, extent: &Extent) -> Result<Arc<Sandbox>> {
        self.minding_pg_net(|loader| loader.try_build(extent))
    }

    /// Loads only the migrations.
    pub fn build_schema(&mut self) -> Result<Arc<Sandbox>> {
        self.minding_pg_net(|loader| loader.try_build_schema(&[]))
    }

    /// Does `work`, which must start afresh each time, again if it failed for want of pg_net.
    /// Running only the file again would give its rows other serial numbers.
    fn minding_pg_net<T>(&mut self, work: impl Fn(&mut Self) -> Result<T>) -> Result<T> {
        let lengths = (self.skipped.len(), self.refused.len());
        let outcome = work(self);
        let mut failures = self.skipped.iter().chain(outcome.as_ref().err());
        let failure = failures.find(|it| refusals::lacks_pg_net(it));
        let Some(refusal) = failure.map(refusals::of_missing_pg_net) else {
            return outcome;
        };
        if self.project.config.emulator.strict {
            return outcome;
        }
        self.skipped.truncate(lengths.0);
        self.refused.truncate(lengths.1);
        self.refused.push(refusal);
        self.needs_pg_net = true;
        work(self)
    }

    fn try_build(&mut self, extent: &Extent) -> Result<Arc<Sandbox>> {
        let mut config = Config::clone(&self.project.config);
        if !extent.seed_paths.is_empty() {
            (config.db.seed_enabled, config.db.seed_paths) = (true, extent.seed_paths.clone());
        }
        let seeds = seed_files(&config)?;
        let sandbox = self.try_build_schema(&extent.left_out)?;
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
        (self.refused).extend(refusals::webhook_without_pg_net(
            &sandbox.database.catalog(),
        ));
        Ok(sandbox)
    }

    /// Loads the migrations, without those of these files.
    fn try_build_schema(&mut self, left_out: &[String]) -> Result<Arc<Sandbox>> {
        let config = &self.project.config;
        let sandbox = Arc::new(Sandbox::new(
            None,
            Database::memory()?,
            FileStore::default(),
            None,
        ));
        let database = &sandbox.database;
        schema::install(database)?;
        baseline::prepare(database, config, self.needs_pg_net)?;
        self.refuse(refusals::repeated_versions(&self.project.migrations))?;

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
        self.watching(Lifetime::ThisRun, |loader| {
            for file in seeds {
                progress.step(file);
                if let Some(seed) = Script::read(&config.folder, file)? {
                    loader.run(database, &seed, FileKind::Seed)?;
                }
            }
            loader.tolerate(as_postgres(database, |session| {
                rows::load(session, &config.folder)
            }))
        })
    }

    /// Applies the migrations and buckets that a sandbox lacks, and keeps its data.
    /// Migrations are left out if it `waits_for_up`, or has been taken back to an earlier one.
    pub fn update(&mut self, sandbox: &Sandbox, waits_for_up: bool) -> Result<()> {
        let database = &sandbox.database;
        let config = &self.project.config;
        schema::install(database)?;
        let known = Record::of(database)?.unwrap_or_default();
        baseline::set_jwt_settings(database, config, &known)?;
        self.refuse(refusals::repeated_versions(&self.project.migrations))?;
        self.refuse(refusals::still_standing(config, &known.refusals))?;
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
        (self.refused).extend(refusals::webhook_without_pg_net(&database.catalog()));
        self.tolerate(seed_buckets(sandbox, config, &record))
    }

    /// Applies migrations to a database that is in use, if all of them work on a copy.
    pub fn apply(&mut self, database: &Database, migrations: &[&Script]) -> Result<()> {
        if !migrations.is_empty() && !self.keep_going {
            let image = database.image()?;
            self.minding_pg_net(|loader| {
                let (copy, known) = (Database::from_image(&image), loader.refused.len());
                loader.add_pg_net(&copy)?;
                loader.migrate_all(&copy, migrations)?;
                loader.refused.truncate(known);
                Ok(())
            })?;
            self.add_pg_net(database)?;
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
        self.run(database, migration, FileKind::Migration)
    }

    /// Runs a file on a session of its own, in one transaction unless it asks for none.
    fn run(&mut self, database: &Database, script: &Script, kind: FileKind) -> Result<()> {
        let outcome = if kind == FileKind::Migration && script.wants_no_transaction() {
            let mut session = database.session("postgres")?;
            // It may have left a block open.
            (self.run_on(&mut session, script, kind)).and_then(|()| Ok(session.commit()?))
        } else {
            as_postgres(database, |session| self.run_on(session, script, kind))
        };
        self.tolerate(outcome.map_err(|failure| failure.in_file(&script.file)))
    }

    fn run_on(&mut self, session: &mut Session, script: &Script, kind: FileKind) -> Result<()> {
        let (file, config) = (&script.file, &self.project.config);
        let report = session.run_project_file(file, &script.sql, kind, self.keep_going);
        let found = report.refusals.into_iter();
        let found = found.filter_map(|it| refusals::of_statement(config, file, it));
        let refused: Vec<_> = found.collect();
        let stored = refusals::to_stored(script, &refused);
        self.refuse(refused)?;
        for failed in report.failures {
            self.tolerate(Err(Failure::in_script(file, failed)))?;
        }
        if !stored.is_empty() {
            Record::change(session, |record| record.refusals.extend(stored))?;
        }
        if kind == FileKind::Migration {
            history::record_run(session, script, &report.ends)?;
        }
        Ok(())
    }

    fn add_pg_net(&self, database: &Database) -> Result<()> {
        if self.needs_pg_net {
            let sql = "create extension if not exists pg_net with schema extensions";
            as_postgres(database, |session| Ok(session.run_batch(sql)?))?;
        }
        Ok(())
    }

    fn refuse(&mut self, refused: Vec<Failure>) -> Result<()> {
        if self.project.config.emulator.strict {
            return (refused.into_iter()).try_for_each(|it| self.tolerate(Err(it)));
        }
        self.refused.extend(refused);
        Ok(())
    }

    fn tolerate(&mut self, outcome: Result<()>) -> Result<()> {
        match outcome.map_err(refusals::explain_missing_pg_net) {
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
