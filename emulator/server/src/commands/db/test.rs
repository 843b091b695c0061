//! `test db`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use emulator_engine::Database;
use emulator_tap::Tested;
use serde::{Deserialize, Serialize};

use crate::cli::supabase::TestDb;
use crate::commands::Location;
use crate::commands::task::{Report, Task};
use crate::commands::{absolute, new, write_file};
use crate::failure::{Failure, Result};

/// The files to run, and how to report on them.
#[derive(Serialize, Deserialize)]
pub struct Job {
    files: Vec<PathBuf>,
    /// Where `\i` starts from.
    directory: PathBuf,
    verbose: bool,
    junit: Option<PathBuf>,
}

pub fn run(location: Location, flags: TestDb, debug: bool) -> Result<ExitCode> {
    let mut paths = flags
        .paths
        .iter()
        .map(|it| absolute(it))
        .collect::<Result<Vec<_>>>()?;
    if paths.is_empty() {
        paths.push(new::directory(&location.folder)?.join("tests"));
    }
    let mut files = Vec::new();
    for path in &paths {
        let found = emulator_tap::find(path);
        files.extend(found.map_err(|error| Failure::io("find tests in", path, error))?);
    }
    if files.is_empty() {
        return Err(Failure::new(format!(
            "no pgTAP tests found in {}",
            paths[0].display()
        )));
    }
    let directory = paths[0].ancestors().find(|it| it.is_dir());
    let job = Job {
        files,
        directory: directory.map(Path::to_owned).unwrap_or_default(),
        verbose: flags.tap || debug,
        junit: flags.junit.as_deref().map(absolute).transpose()?,
    };
    Task::Test(job).perform(location)?.show()
}

impl Job {
    pub fn run(&self, database: &Database) -> Result<Report> {
        let started = Instant::now();
        let tested = emulator_tap::run(database, &self.files, &self.directory)?;
        if let Some(file) = &self.junit {
            write_file(file, emulator_tap::junit(&tested))?;
        }
        let messages = tested
            .iter()
            .flat_map(|it| it.messages().lines().map(str::to_owned));
        let failed = tested.iter().filter(|it| !Tested::passed(it)).count();
        Ok(Report {
            output: emulator_tap::summary(&tested, started.elapsed(), self.verbose),
            remarks: messages.collect(),
            error: (failed > 0).then(|| format!("{failed} of {} test files failed.", tested.len())),
        })
    }
}
