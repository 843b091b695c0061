//! A project at work: its main sandbox, its freshly seeded state, and the copies of that state.

mod data;
pub mod fixture;
mod kept;
mod reload;
mod sandboxes;

use std::collections::HashSet;
use std::sync::Arc;

use emulator_coverage::Mutant;
use emulator_engine::Database;
use emulator_engine::watch::Coverage;
use emulator_platform::config::FunctionFlags;
use emulator_platform::{FileStore, LogEntry, LogSink, Sandbox, Snapshot};
use parking_lot::{Mutex, RwLock};

pub use data::{Announcement, DataFolder, Stored};
pub use sandboxes::{MOST_SNAPSHOTS, Sandboxes, Snapshots};

use crate::failure::{Failure, Result};
use crate::load::{Extent, Lifetime, Loader, Record, as_postgres, history};
use crate::project::{Project, Script, Stamp};
use crate::terminal;
use fixture::Fixture;
use kept::{Kept, Recipe};

/// How a backend loads and logs.
#[derive(Default)]
pub struct Options {
    /// Skips statements that fail.
    pub keep_going: bool,
    /// Stops at a file that Supabase refuses, whatever `emulator.toml` says.
    pub strict: bool,
    /// Leaves the migrations that appear after the start to `migration up`.
    pub waits_for_up: bool,
    /// Prints a line for each request.
    pub print_requests: bool,
    /// Stands in for the migrations that it holds, and for the seeds.
    pub fixture: Option<Fixture>,
    /// Where the emulator serves an app, if it does.
    pub site_url: Option<String>,
}

/// All that one process holds.
pub struct Backend {
    pub main: Arc<Sandbox>,
    pub sandboxes: Sandboxes,
    pub snapshots: Snapshots,
    /// Of the main database and of every sandbox.
    pub coverage: Coverage,
    /// Told when `stop` asks for the server to end.
    pub stop_requested: tokio::sync::Notify,
    project: RwLock<Arc<Project>>,
    /// Held through every load and reload, so that they happen one at a time.
    loading: Mutex<Loading>,
    /// The refusals that have been warned of.
    warned: Mutex<HashSet<String>>,
    /// Under `emulator mutate`, the change that every load gets.
    mutant: Mutex<Option<Mutant>>,
    /// The cache of the seeded state on disk. None without a data folder, and where a saved state
    /// stands in for the seeds.
    kept: Option<Kept>,
    options: Options,
}

struct Loading {
    /// The files as last read, whether or not they loaded.
    seen: Stamp,
    /// The freshly seeded state, made when first needed.
    seeded: Option<Snapshot>,
    /// Whether files have changed since `seeded` was made.
    stale: bool,
}

impl Backend {
    /// Takes stored data, or none to work in memory. Nothing is loaded until [`Backend::start`].
    pub fn new(mut project: Project, stored: Option<Stored>, options: Options) -> Result<Self> {
        options.adjust(&mut project);
        let (database, files, kept) = match stored {
            Some(stored) => (stored.database, stored.files, Some(stored.kept)),
            None => (Database::memory()?, FileStore::default(), None),
        };
        let coverage = Coverage::default();
        database.set_coverage(coverage.clone());
        Ok(Self {
            main: Arc::new(Sandbox::new(None, database, files, options.sink(None))),
            sandboxes: Sandboxes::default(),
            snapshots: Snapshots::default(),
            coverage,
            stop_requested: tokio::sync::Notify::new(),
            loading: Mutex::new(Loading {
                seen: project.stamp,
                seeded: None,
                stale: false,
            }),
            project: RwLock::new(Arc::new(project)),
            warned: Mutex::default(),
            mutant: Mutex::default(),
            kept: kept.filter(|_| options.fixture.is_none()),
            options,
        })
    }

    /// Loads the project into new data, or applies what is new to stored data.
    pub fn start(&self) -> Result<()> {
        self.open(false)
    }

    /// As [`Self::start`], but applies no new migrations to stored data.
    pub fn start_as_stored(&self) -> Result<()> {
        self.open(true)
    }

    fn open(&self, waits_for_up: bool) -> Result<()> {
        let project = self.project();
        project.warnings.iter().for_each(terminal::warning);
        let Some(record) = Record::of(&self.main.database)? else {
            return self.reset(&self.main, false);
        };
        if self
            .options
            .fixture
            .as_ref()
            .is_some_and(|fixture| record.fixture.as_ref() != Some(&fixture.digest))
        {
            return Err(Failure::new(
                "The data folder already holds other data. Give --data an empty folder, or leave it out.",
            ));
        }
        if project.is_demo() && !record.is_of(&project) {
            return Err(Failure::new(
                "The data folder holds another project's data. Name that project with --project.",
            ));
        }
        self.update_main(&project, waits_for_up)?;
        if self.main.files.has_durable_files() {
            let tidied = self
                .main
                .files
                .retain(&data::files_in_use(&self.main.database)?);
            tidied.unwrap_or_else(|error| {
                terminal::warning(format!("Cannot delete unused files: {error}."))
            });
        }
        Ok(())
    }

    /// The project as last read without fault.
    pub fn project(&self) -> Arc<Project> {
        self.project.read().clone()
    }

    /// The seeded state, if it can be had without loading or waiting.
    pub fn seeded_if_ready(&self) -> Option<Snapshot> {
        self.loading
            .try_lock()
            .filter(|loading| !loading.stale)?
            .seeded
            .clone()
    }

    /// The seeded state. While the files are broken, it is the last one that loaded.
    pub fn seeded(&self) -> Result<Snapshot> {
        let mut loading = self.loading.lock();
        if let Some(seeded) = loading.seeded.as_ref().filter(|_| !loading.stale) {
            return Ok(seeded.clone());
        }
        let project = self.project();
        let kept = self.kept().and_then(|kept| kept.find(&project));
        let built = kept.map_or_else(|| self.build(&project, false), Ok);
        let seeded = match (built, loading.seeded.take()) {
            (Err(failure), Some(last_good)) => {
                terminal::error(
                    failure.explained("Sandboxes start from the last state that loaded."),
                );
                last_good
            }
            (built, _) => built?,
        };
        loading.stale = false;
        Ok(loading.seeded.insert(seeded).clone())
    }

    /// Takes a sandbox back to the seeded state. The main one gets it from the files as they are
    /// now, and is left alone if they fail.
    pub fn reset(&self, sandbox: &Sandbox, keep_going: bool) -> Result<()> {
        if sandbox.id.is_some() {
            return Ok(sandbox.restore(&self.seeded()?)?);
        }
        let mut loading = self.loading.lock();
        let mut project = self.project();
        let changed = Stamp::take(&project.config) != project.stamp;
        if changed {
            project = Arc::new(self.read_project()?);
        }
        let seeded = match &loading.seeded {
            Some(seeded) if !changed && project.stamp == loading.seen && !loading.stale => {
                seeded.clone()
            }
            _ => self.build(&project, keep_going)?,
        };
        sandbox.restore(&seeded)?;
        *loading = Loading {
            seen: project.stamp,
            seeded: Some(seeded),
            stale: false,
        };
        *self.project.write() = project;
        Ok(())
    }

    /// Resets the main sandbox to some of the project. Sandboxes still start from all of it.
    pub fn reset_to(&self, extent: &Extent) -> Result<()> {
        if *extent == Extent::default() {
            return self.reset(&self.main, false);
        }
        if self.options.fixture.is_some() {
            return Err(Failure::new(
                "This server started from a saved state, and can only go back to all of it.",
            ));
        }
        self.without_reloading(|| {
            let project = self.read_project()?;
            let mut loader = Loader::new(&project, self.options.keep_going);
            let built = loader.build_to(extent)?;
            self.report(&loader);
            Ok(self.main.restore(&self.freeze(&built)?)?)
        })
    }

    /// Applies migrations to the main sandbox, which from then on is no longer held back.
    pub fn apply(&self, project: &Project, migrations: &[&Script]) -> Result<()> {
        self.without_reloading(|| {
            let database = &self.main.database;
            // A reload may have applied one since the caller looked.
            let applied = as_postgres(database, |session| Ok(history::versions(session)?))?;
            let is_new = |it: &&Script| {
                it.version()
                    .is_none_or(|(version, _)| !applied.iter().any(|it| it == version))
            };
            let migrations: Vec<_> = migrations.iter().copied().filter(is_new).collect();
            let mut loader = Loader::new(project, false);
            loader.apply(database, &migrations)?;
            self.warn_of_refusals(&loader);
            as_postgres(database, |session| {
                Ok(Record::change(session, |record| record.is_behind = false)?)
            })
        })
    }

    /// Runs `work` while no changed file is taken in.
    pub fn without_reloading<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let _loading = self.loading.lock();
        work()
    }

    /// Serves edge functions with the flags of `functions serve`.
    pub fn set_function_flags(&self, flags: FunctionFlags) {
        let _loading = self.loading.lock();
        let mut project = self.project.write();
        Arc::make_mut(&mut Arc::make_mut(&mut project).config)
            .edge_runtime
            .flags = flags;
    }

    /// Forgets all that tests have done, and takes `seeded` with any mutant as the seeded state.
    pub fn start_over(&self, seeded: &Snapshot, mutant: Option<&Mutant>) -> Result<()> {
        let mut loading = self.loading.lock();
        self.sandboxes.clear();
        self.snapshots.clear();
        *self.mutant.lock() = mutant.cloned();
        let mutated = self.freeze(&Sandbox::from_snapshot(None, seeded, None))?;
        self.main.restore(&mutated)?;
        (loading.seeded, loading.stale) = (Some(mutated), false);
        Ok(())
    }

    /// Makes a sandbox from a snapshot, unless too many are alive. `file` is its test's.
    pub fn create_sandbox(&self, from: &Snapshot, file: Option<&str>) -> Option<String> {
        let id = Sandboxes::new_id();
        let sandbox = Arc::new(Sandbox::from_snapshot(
            Some(id.clone()),
            from,
            self.options.sink(Some(id.clone())),
        ));
        sandbox.database.set_coverage(match file {
            Some(file) if self.coverage.is_on() => self.coverage.of_file(file),
            _ => self.coverage.clone(),
        });
        let limit = self.project().config.emulator.limits.sandboxes;
        self.sandboxes.add(id.clone(), sandbox, limit).then_some(id)
    }

    /// Ends all that runs in any sandbox.
    pub fn close(&self) {
        self.sandboxes.clear();
        self.main.close();
    }

    /// The project as its files are now.
    pub fn read_project(&self) -> Result<Project> {
        let config = self.project().config.clone();
        let mut project = Project::read(config.folder.clone())?;
        Arc::make_mut(&mut project.config).edge_runtime.flags = config.edge_runtime.flags.clone();
        self.options.adjust(&mut project);
        Ok(project)
    }

    fn build(&self, project: &Project, keep_going: bool) -> Result<Snapshot> {
        let mut loader = Loader::new(project, keep_going || self.options.keep_going);
        let recipe = self.kept().and_then(|_| Recipe::of(project));
        let sandbox = match &self.options.fixture {
            None => loader.build()?,
            Some(fixture) => {
                let sandbox = Arc::new(fixture.open()?);
                loader.update(&sandbox, false)?;
                sandbox
            }
        };
        self.report(&loader);
        let seeded = self.freeze(&sandbox)?;
        if let Some((kept, recipe)) = self.kept().zip(recipe) {
            let is_large = Kept::is_worthwhile(&seeded);
            if is_large && loader.lifetime == Lifetime::ThisRun {
                terminal::info(
                    "The seeds read the clock, so the first sandbox after each start loads them again.",
                );
            }
            // A file may have been saved while it was loading.
            let outcome = match is_large
                && loader.skipped.is_empty()
                && Recipe::of(project).as_ref() == Some(&recipe)
            {
                true => kept.replace(&recipe, loader.lifetime, &seeded),
                false => kept.delete(),
            };
            outcome.unwrap_or_else(terminal::warning);
        }
        Ok(seeded)
    }

    /// Where the seeded state is kept. One with a mutant in it is neither kept nor looked for.
    fn kept(&self) -> Option<&Kept> {
        self.kept.as_ref().filter(|_| self.mutant.lock().is_none())
    }

    /// The state of a sandbox that has just been loaded.
    fn freeze(&self, loaded: &Sandbox) -> Result<Snapshot> {
        if let Some(mutant) = &*self.mutant.lock() {
            mutant.apply(&loaded.database)?;
        }
        Ok(loaded.snapshot()?)
    }

    fn update_main(&self, project: &Project, waits_for_up: bool) -> Result<()> {
        let mut loader = Loader::new(project, self.options.keep_going);
        let outcome = loader.update(&self.main, waits_for_up);
        self.report(&loader);
        outcome
    }

    fn report(&self, loader: &Loader) {
        loader.outdated.iter().for_each(terminal::warning);
        for failure in &loader.skipped {
            terminal::warning(format!("skipped {failure}"));
        }
        self.warn_of_refusals(loader);
        for file in &loader.applied {
            terminal::info(format!("Applied {file}"));
        }
    }

    fn warn_of_refusals(&self, loader: &Loader) {
        const MOST_SHOWN: usize = 10;
        let mut warned = self.warned.lock();
        let is_new = |it: &&Failure| warned.insert(it.headline());
        let new: Vec<_> = loader.refused.iter().filter(is_new).collect();
        new.iter().take(MOST_SHOWN).for_each(terminal::warning);
        if let Some(more @ 1..) = new.len().checked_sub(MOST_SHOWN) {
            terminal::warning(format!(
                "Supabase refuses {more} more. `emulator check` lists them all."
            ));
        }
    }
}

impl Options {
    fn adjust(&self, project: &mut Project) {
        project.make_strict(self.strict);
        if let Some(url) = &self.site_url {
            project.serve_site_at(url.clone());
        }
    }

    fn sink(&self, id: Option<String>) -> Option<LogSink> {
        let print = move |entry: &LogEntry| terminal::request(id.as_deref(), entry);
        self.print_requests.then(|| Arc::new(print) as LogSink)
    }
}
