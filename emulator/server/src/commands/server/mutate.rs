//! `emulator mutate`: one server, on which a command runs once as it is and then once for each
//! mutant. The first run's coverage tells which mutants, and which test files, can be left out.

use std::ffi::OsString;
use std::io::{Read, Seek};
use std::path::Path;
use std::process::{ExitCode, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use emulator_coverage::{Mutant, mutants};
use emulator_engine::watch::Reach;
use serde::Serialize;

use super::exec::{Ending, Launcher};
use super::serve::{self, Running};
use super::signals::Signals;
use crate::cli::Mutate;
use crate::commands::Location;
use crate::failure::{Failure, Result};
use crate::terminal;

/// Set for the command, to a JSON list of the test files that it may skip.
const VARIABLE: &str = "EMULATOR_MUTATE";
/// Windows allows a variable 32,767 characters.
const LONGEST_LIST: usize = 30_000;
/// A mutant's run may take this long, plus ten times the first run.
const PATIENCE: Duration = Duration::from_secs(30);

/// The test files that the running mutant makes no difference to.
pub fn skipped_files() -> Vec<String> {
    let list = std::env::var(VARIABLE).unwrap_or_default();
    serde_json::from_str(&list).unwrap_or_default()
}

#[derive(Serialize)]
struct Tried {
    #[serde(flatten)]
    mutant: Mutant,
    killed: bool,
    /// False where coverage showed that no test could notice.
    ran: bool,
    /// Whether `emulator.toml` lists it.
    equivalent: bool,
}

/// Tries each mutant, and fails if one survives that is not listed as equivalent.
pub fn run(location: Location, flags: Mutate) -> Result<ExitCode> {
    let launcher = Launcher::new(&location, "mutate")?;
    let serving = Launcher::serving(flags.listen, flags.fixture, None);
    serve::during(location, &serving, async |running, signals| {
        let backend = &running.server.backend;
        let (project, catalog) = (backend.project(), backend.main.database.catalog());
        let listed = &project.config.emulator.equivalent_mutants;
        let all = mutants(&catalog);
        for label in (listed.iter()).filter(|label| !all.iter().any(|it| it.is_called(label))) {
            terminal::warning(format!("emulator.toml: there is no mutant \"{label}\"."));
        }
        let chosen = choose(all, &flags.table)?;
        let mut suite = Suite {
            launcher: &launcher,
            running,
            signals,
            command: &flags.command,
        };

        let seeded = backend.seeded()?;
        terminal::info("Running the command with no mutant.");
        backend.coverage.start();
        let started = Instant::now();
        if let Some(output) = suite.failure(&[], Duration::MAX).await? {
            terminal::info(output);
            return Err(Failure::new(
                "The command fails with no mutant, so it can tell nothing of one.",
            ));
        }
        let patience = PATIENCE + started.elapsed() * 10;
        backend.coverage.stop();

        let (count, mut tried) = (chosen.len(), Vec::new());
        for (number, mutant) in (1..).zip(chosen) {
            let skipped = match mutant.reach(&catalog, &backend.coverage) {
                _ if flags.all => Some(Vec::new()),
                Reach::AllBut(files) => Some(files),
                Reach::Nobody => None,
            };
            let mut killed = false;
            if let Some(files) = &skipped {
                backend.start_over(&seeded, Some(&mutant))?;
                killed = suite.failure(files, patience).await?.is_some();
            }
            let (label, verdict) = (mutant.label(), if killed { "killed" } else { "survived" });
            terminal::info(format!("{number} of {count} {verdict}: {label}"));
            tried.push(Tried {
                equivalent: listed.iter().any(|label| mutant.is_called(label)),
                mutant,
                killed,
                ran: skipped.is_some(),
            });
        }
        // A command that has broken for good would seem to kill every mutant since.
        if tried.iter().rfind(|it| it.ran).is_some_and(|it| it.killed) {
            backend.start_over(&seeded, None)?;
            if let Some(output) = suite.failure(&[], patience).await? {
                terminal::info(output);
                return Err(Failure::new(
                    "The command now fails with no mutant too, so its failures tell nothing. Does one run leave something behind that breaks the next?",
                ));
            }
        }
        if !tried.is_empty() && tried.iter().all(|it| !it.ran) {
            terminal::warning(
                "No rule kept a row from any test. Do the tests use this server, and not one of their own?",
            );
        }
        terminal::flush();
        terminal::print(&match flags.json {
            true => format!("{}\n", serde_json::json!({"mutants": tried})),
            false => summary(&tried, &project.shown_folder()),
        })?;
        let has_survivor = tried.iter().any(|it| !it.killed && !it.equivalent);
        Ok(ExitCode::from(u8::from(has_survivor)))
    })
}

/// Those of the named tables, or all if none is named.
fn choose(mut all: Vec<Mutant>, tables: &[String]) -> Result<Vec<Mutant>> {
    let is_of = |mutant: &Mutant, table: &String| {
        mutant.table == *table || mutant.table.strip_prefix("public.") == Some(table)
    };
    if let Some(table) = (tables.iter()).find(|table| !all.iter().any(|it| is_of(it, table))) {
        return Err(Failure::new(format!(
            "{table} is not a table with row security in this project."
        )));
    }
    all.retain(|it| tables.is_empty() || tables.iter().any(|table| is_of(it, table)));
    Ok(all)
}

struct Suite<'a> {
    launcher: &'a Launcher,
    running: &'a Running,
    signals: &'a mut Signals,
    command: &'a [OsString],
}

impl Suite<'_> {
    /// Runs the command, and gives its output if it fails or takes too long.
    async fn failure(
        &mut self,
        skipped: &[Arc<str>],
        patience: Duration,
    ) -> Result<Option<String>> {
        let mut list = serde_json::json!(skipped).to_string();
        if list.len() > LONGEST_LIST {
            list = "[]".to_owned();
        }
        let mut command = self.launcher.command(self.running, self.command)?;
        let cannot_run = |error| Failure::io("run", Path::new(&self.command[0]), error);
        let mut output = tempfile::tempfile().map_err(cannot_run)?;
        command
            .env(VARIABLE, list)
            .stdin(Stdio::null())
            .stdout(output.try_clone().map_err(cannot_run)?)
            .stderr(output.try_clone().map_err(cannot_run)?);
        let ending = (self.launcher).run(command, cfg!(unix), patience, self.signals);
        match ending.await.map_err(cannot_run)? {
            Ending {
                code: 0,
                is_interrupted: false,
            } => Ok(None),
            Ending {
                is_interrupted: true,
                ..
            } => Err(Failure::new("Interrupted.")),
            _ => {
                let mut bytes = Vec::new();
                let read = output
                    .rewind()
                    .and_then(|()| output.read_to_end(&mut bytes));
                read.map_err(cannot_run)?;
                Ok(Some(String::from_utf8_lossy(&bytes).into_owned()))
            }
        }
    }
}

fn summary(tried: &[Tried], folder: &Path) -> String {
    let mut lines = Vec::new();
    let survivors = || tried.iter().filter(|it| !it.killed && !it.equivalent);
    if survivors().next().is_some() {
        lines.push("No test noticed these changes:\n".to_owned());
    }
    for Tried { mutant, ran, .. } in survivors() {
        lines.push(format!("  {}", mutant.label()));
        let origin = mutant.origin.as_ref();
        let place = origin.map(|it| format!("{}:{}", folder.join(&it.file).display(), it.line));
        let why = if *ran {
            ""
        } else {
            " (it kept no row from any test)"
        };
        lines.push(format!("    {}{why}\n", place.unwrap_or_default()));
    }
    for it in tried.iter().filter(|it| it.killed && it.equivalent) {
        let label = it.mutant.label();
        lines.push(format!("Listed as equivalent, but killed: {label}"));
    }
    let (killed, survived) = (
        tried.iter().filter(|it| it.killed).count(),
        survivors().count(),
    );
    let (all, equivalent) = (tried.len(), tried.len() - killed - survived);
    lines.push(format!(
        "{all} mutants: {killed} killed, {survived} survived, {equivalent} listed as equivalent.\n"
    ));
    let text = lines.join("\n");
    Vec::from_iter(text.split('\n').map(terminal::printable)).join("\n")
}
