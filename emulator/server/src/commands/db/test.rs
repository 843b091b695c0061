//! `test db`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use emulator_engine::Database;
use emulator_engine::watch::Coverage;
use emulator_tap::Tested;
use serde::{Deserialize, Serialize};

use crate::cli::supabase::TestDb;
use crate::commands::Location;
use crate::commands::server::mutate;
use crate::commands::task::{Report, Task};
use crate::commands::{absolute, coverage, new, write_file};
use crate::failure::{Failure, Result};
use crate::project::shown_folder;

/// The files to run, and how to report on them.
#[derive(Serialize, Deserialize)]
pub struct Job {
    files: Vec<PathBuf>,
    /// Where `\i` starts from.
    directory: PathBuf,
    verbose: bool,
    junit: Option<PathBuf>,
    /// Where to write LCOV, and what to call the project's folder in it.
    #[serde(default)]
    coverage: Option<(PathBuf, PathBuf)>,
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
    let skipped = mutate::skipped_files();
    files.retain(|file| skipped.iter().all(|it| file != Path::new(it)));
    let lcov = flags.coverage.as_deref().map(absolute).transpose()?;
    let directory = paths[0].ancestors().find(|it| it.is_dir());
    let job = Job {
        files,
        directory: directory.map(Path::to_owned).unwrap_or_default(),
        verbose: flags.tap || debug,
        coverage: lcov.map(|file| (file, shown_folder(&location.folder))),
        junit: flags.junit.as_deref().map(absolute).transpose()?,
    };
    Task::Test(job).perform(location)?.show()
}

impl Job {
    pub fn run(&self, database: &Database) -> Result<Report> {
        let started = Instant::now();
        let (tested, covered) = match &self.coverage {
            None => (
                emulator_tap::run(database, &self.files, &self.directory)?,
                None,
            ),
            Some((file, folder)) => {
                // The server may be counting coverage too, which must stay out of this LCOV file.
                let (copy, counted) = (
                    Database::from_image(&database.image()?),
                    Coverage::default(),
                );
                counted.start();
                copy.set_coverage(counted.clone());
                let tested = emulator_tap::run(&copy, &self.files, &self.directory)?;
                let summary = coverage::write(file, folder, &copy, &counted)?;
                database.coverage().inspect(|all| all.absorb(&counted));
                (tested, Some(summary))
            }
        };
        if let Some(file) = &self.junit {
            write_file(file, emulator_tap::junit(&tested))?;
        }
        let messages = tested
            .iter()
            .flat_map(|it| it.messages().lines().map(str::to_owned));
        let failed = tested.iter().filter(|it| !Tested::passed(it)).count();
        Ok(Report {
            output: emulator_tap::summary(&tested, started.elapsed(), self.verbose),
            remarks: messages.chain(covered).collect(),
            error: (failed > 0).then(|| format!("{failed} of {} test files failed.", tested.len())),
        })
    }
}
