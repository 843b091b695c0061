//! Work on stored data, wherever that data is open.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use emulator_platform::config::FunctionFlags;
use serde::{Deserialize, Serialize};

use super::db::{advice, diff, history, query, test};
use super::{export, remote, sql, types};
use crate::backend::{Backend, DataFolder, Options, Stored, fixture};
use crate::cli::supabase::{Advisors, Diff, Dump, History, Lint, Reset};
use crate::commands::Location;
use crate::failure::{Failure, Result};
use crate::load::seed_all_buckets;
use crate::project::Project;
use crate::status::Status;
use crate::terminal;

/// How long to wait for another command to finish, or for a server to finish starting.
const PATIENCE: Duration = Duration::from_secs(30);
const RETRY: Duration = Duration::from_millis(50);

/// A command's work, in a form that can be sent to a server.
#[derive(Serialize, Deserialize)]
pub enum Task {
    Sql(sql::Job),
    Reset {
        keep_going: bool,
    },
    SaveSnapshot {
        file: PathBuf,
    },
    Export {
        files: Option<PathBuf>,
    },
    GenerateTypes {
        schemas: Vec<String>,
        /// As Supabase CLI 3 writes them.
        #[serde(default)]
        of_version_3: bool,
    },
    /// Gives a server's [`Status`] as JSON.
    Status,
    Stop,
    ServeFunctions(FunctionFlags),
    ResetTo(Reset),
    History(History),
    SeedBuckets,
    Query(query::Job),
    Test(test::Job),
    Diff(Diff),
    Dump(Dump),
    Lint(Lint),
    Advisors(Advisors),
}

/// What a task has to print.
#[derive(Default, Serialize, Deserialize)]
pub struct Report {
    /// For standard output.
    pub output: String,
    /// For standard error.
    pub remarks: Vec<String>,
    /// Why it stopped, after giving that output.
    pub error: Option<String>,
}

impl Report {
    pub(super) fn output(output: String) -> Self {
        Self {
            output,
            ..Self::default()
        }
    }

    pub(super) fn remark(remark: String) -> Self {
        Self {
            remarks: vec![remark],
            ..Self::default()
        }
    }

    /// Prints it.
    pub fn show(self) -> Result<ExitCode> {
        terminal::print(&self.output)?;
        self.remarks.iter().for_each(terminal::info);
        self.error
            .map_or(Ok(ExitCode::SUCCESS), |error| Err(Failure::new(error)))
    }
}

impl Task {
    /// Runs it on a project's data: here, or in the server that has the data open.
    pub fn perform(self, location: Location) -> Result<Report> {
        if let Some(server) = &location.enclosing {
            let ended = || Failure::new("The server of `emulator exec` has ended.");
            return remote::send(server, &self)?.ok_or_else(ended);
        }
        let data = DataFolder(location.data.clone());
        let writes = self.is_reset()
            || matches!(self, Self::Sql(_) | Self::Query(_) | Self::SeedBuckets)
            || matches!(&self, Self::History(it) if !matches!(it, History::List(_) | History::Squash { .. }));
        if !writes && !data.exists() {
            return self.run_here(&location, None);
        }
        let started = Instant::now();
        while started.elapsed() < PATIENCE {
            if let Some(stored) = data.open()? {
                return self.run_here(&location, Some(stored));
            }
            if let Some(server) = data.announcement()
                && let Some(report) = remote::send(&server, &self)?
            {
                return Ok(report);
            }
            std::thread::sleep(RETRY);
        }
        Err(data.in_use())
    }

    fn is_reset(&self) -> bool {
        matches!(self, Self::Reset { .. } | Self::ResetTo(_))
    }

    fn run_here(self, location: &Location, stored: Option<Stored>) -> Result<Report> {
        let options = Options {
            fixture: location.bundled_state()?,
            ..Options::default()
        };
        let backend = Backend::new(Project::read(location.folder.clone())?, stored, options)?;
        // A reset must work on data that the newest migrations fail on.
        if matches!(self, Self::History(_)) {
            backend.start_as_stored()?;
        } else if !self.is_reset() {
            backend.start()?;
        }
        self.run(&backend, None)
    }

    /// Runs it on an open backend. `status` is that of the server, if this is one.
    pub fn run(self, backend: &Backend, status: Option<Status>) -> Result<Report> {
        if status.is_some()
            && !self.is_reset()
            && !matches!(self, Self::Status | Self::Stop | Self::History(_))
        {
            // A script may write a migration and run a command before the watcher next looks.
            backend.reload();
        }
        let main = &backend.main;
        Ok(match self {
            Self::Sql(job) => job.run(main)?,
            Self::Reset { keep_going } => {
                backend.reset(main, keep_going)?;
                Report::remark(format!(
                    "Reset {} to its migrations and seeds.",
                    backend.project().name()
                ))
            }
            Self::SaveSnapshot { file } => {
                fixture::save(main, &file)?;
                Report::remark(format!("Saved {}", file.display()))
            }
            Self::Export { files } => export::run(main, files.as_deref())?,
            Self::GenerateTypes {
                schemas,
                of_version_3,
            } => {
                let api = &backend.project().config.api;
                let write = match of_version_3 {
                    true => types::unformatted::write,
                    false => emulator_rest::typescript,
                };
                Report::output(write(&main.database, api, &schemas)?)
            }
            Self::Status => Report::output(serde_json::json!(status).to_string()),
            Self::Stop => {
                backend.stop_requested.notify_one();
                Report::default()
            }
            Self::ServeFunctions(flags) => {
                backend.set_function_flags(flags);
                Report::default()
            }
            Self::ResetTo(flags) => history::reset(backend, flags)?,
            Self::History(command) => history::run(backend, command)?,
            Self::SeedBuckets => {
                let config = &backend.project().config;
                seed_all_buckets(main, config)?;
                Report::remark(format!("Buckets seeded: {}", config.storage.buckets.len()))
            }
            Self::Query(job) => job.run(&main.database)?,
            Self::Test(job) => job.run(&main.database)?,
            Self::Diff(flags) => diff::diff(backend, &flags)?,
            Self::Dump(flags) => diff::dump(backend, &flags)?,
            Self::Lint(flags) => advice::lint(&main.database, &flags)?,
            Self::Advisors(flags) => advice::advisors(&main.database, &flags)?,
        })
    }
}
