//! `start` and `stop`.

use std::io::{self, BufRead, BufReader};
use std::process::{Child, Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use emulator_platform::Config;

use super::status;
use crate::backend::DataFolder;
use crate::cli::Listen;
use crate::cli::supabase::{Start, Status, Stop};
use crate::commands::Location;
use crate::commands::{Task, remote};
use crate::failure::{Failure, Result};
use crate::terminal;

/// How long a server may take to stop.
const PATIENCE: Duration = Duration::from_secs(30);

/// Starts a server that outlives this command, unless one is running, and prints its status.
pub fn start(location: Location, flags: Start) -> Result<ExitCode> {
    if status::of_running(&location)?.is_some() {
        terminal::info("supabase start is already running.");
    } else {
        launch(&location, &flags.listen)?;
        terminal::info("Started supabase local development setup.");
    }
    let flags = Status {
        output: flags.output,
        ..Status::default()
    };
    status::run(location, &flags)
}

fn launch(location: &Location, listen: &Listen) -> Result<()> {
    let data = DataFolder(location.data.clone());
    data.create()?;
    let log = data.log();
    let failed = |error| Failure::new(format!("Cannot start the server: {error}."));
    let mut child = spawn(
        location,
        listen,
        std::fs::File::create(&log).map_err(failed)?,
    )
    .map_err(failed)?;
    // It prints one line once it is ready, and nothing if it fails.
    let ready = child
        .stdout
        .take()
        .and_then(|output| BufReader::new(output).lines().next());
    if ready.is_none() {
        child.wait().map_err(failed)?;
    }
    let said = std::fs::read_to_string(&log).unwrap_or_default();
    let (before, error) = said
        .split_once("error: ")
        .unwrap_or((&said, "The server ended as it started."));
    before.lines().for_each(terminal::info);
    ready
        .map(drop)
        .ok_or_else(|| Failure::new(error.trim_end()))
}

fn spawn(location: &Location, listen: &Listen, log: std::fs::File) -> io::Result<Child> {
    let mut command = Command::new(std::env::current_exe()?);
    command
        .args(["serve", "--json", "--quiet", "--as-supabase", "--data"])
        .arg(&location.data);
    if let Some(project) = location.folder.directory() {
        command.arg("--project").arg(project);
    }
    for (flag, port) in [
        ("--port", listen.port),
        ("--db-port", listen.db_port),
        ("--mail-port", listen.mail_port),
    ] {
        command.args(port.map(|port| format!("{flag}={port}")));
    }
    command.args(listen.keep_going.then_some("--keep-going"));
    command.args(listen.strict.then_some("--strict"));
    // Out of reach of the Ctrl-C that ends whatever the terminal runs next.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    super::windows::detach(&mut command);
    command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(log)
        .spawn()
}

/// Stops the project's server, if it has one, and returns once its data and ports are free.
pub fn stop(location: Location, flags: Stop) -> Result<ExitCode> {
    if let Some(id) = flags.project_id
        && Config::load(location.folder.clone())?.project_id.as_ref() != Some(&id)
    {
        return Err(Failure::new(format!(
            "{id} is not this folder's project. Run `stop` in that project's folder."
        )));
    }
    if location.enclosing.is_some() {
        terminal::info("The server of `emulator exec` runs until its command ends.");
        return Ok(ExitCode::SUCCESS);
    }
    if flags.all {
        terminal::warning(
            "--all stops only this project's server: the emulator keeps no list of the others.",
        );
    }
    let data = DataFolder(location.data);
    let started = Instant::now();
    while data.is_in_use() {
        if started.elapsed() > PATIENCE {
            return Err(data.in_use());
        }
        // It may stop before it has answered.
        let _ = data
            .announcement()
            .map(|server| remote::send(&server, &Task::Stop));
        std::thread::sleep(Duration::from_millis(10));
    }
    if flags.no_backup {
        data.delete()?;
    }
    terminal::print("Stopped supabase local development setup.\n")?;
    Ok(ExitCode::SUCCESS)
}
