//! `emulator exec`.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::{ExitCode, ExitStatus};
use std::time::Duration;

use tokio::process::{Child, Command};

use super::processes::Processes;
use super::serve::{self, Running};
use super::signals::Signals;
use crate::bundle::Unpacked;
use crate::cli::{Exec, Listen, OVERRIDE, Serve};
use crate::commands::locate::{EXEC_VARIABLE, Enclosing, Location};
use crate::failure::{Failure, Result};
use crate::terminal;

/// How long an interrupted command has to end, before it is killed.
const GRACE: Duration = Duration::from_secs(5);

/// Serves in memory for as long as a command runs, and gives that command's exit code.
pub fn run(location: Location, flags: Exec) -> Result<ExitCode> {
    let launcher = Launcher::new(&location, "exec")?;
    let serving = Launcher::serving(flags.listen, flags.fixture, flags.coverage);
    serve::during(location, &serving, async |running, signals| {
        let command = launcher.command(running, &flags.command)?;
        // A group of its own lets us end all that it starts, but could not read from a terminal.
        // There, Ctrl-C reaches them all anyway.
        let has_group = cfg!(unix) && !io::stdin().is_terminal();
        let ended = launcher.run(command, has_group, Duration::MAX, signals);
        let code = ended.await.map(|it| it.code).unwrap_or_else(|error| {
            terminal::error(Failure::io("run", Path::new(&flags.command[0]), &error));
            // As a shell does.
            if error.kind() == io::ErrorKind::NotFound {
                127
            } else {
                126
            }
        });
        Ok(ExitCode::from(code))
    })
}

/// Runs commands for which `supabase` means this server.
pub(super) struct Launcher {
    supabase: PathBuf,
    bundle: Option<Unpacked>,
    _folder: tempfile::TempDir,
}

/// How a command ended.
pub(super) struct Ending {
    pub code: u8,
    /// Whether we were told to stop meanwhile.
    pub is_interrupted: bool,
}

impl Launcher {
    /// `name` is that of our own command.
    pub fn new(location: &Location, name: &str) -> Result<Self> {
        if location.is_data_given {
            let message = format!("{name} stores nothing: leave out --data.");
            return Err(Failure::new(message));
        }
        let cannot_link =
            |error| Failure::new(format!("Cannot put `supabase` on the PATH: {error}."));
        let folder = tempfile::tempdir().map_err(cannot_link)?;
        Ok(Self {
            supabase: link_supabase(folder.path()).map_err(cannot_link)?,
            bundle: location.bundle.clone(),
            _folder: folder,
        })
    }

    /// How the server for such commands is run.
    pub fn serving(listen: Listen, fixture: Option<PathBuf>, coverage: Option<PathBuf>) -> Serve {
        Serve {
            memory: true,
            quiet: true,
            as_supabase: true,
            fixture,
            listen,
            coverage,
            ..Serve::default()
        }
    }

    /// A command with the server's variables.
    pub fn command(&self, running: &Running, words: &[OsString]) -> Result<Command> {
        let [program, arguments @ ..] = words else {
            return Err(Failure::new("Name a command after --."));
        };
        let variables = variables(running, self)?;
        #[cfg(windows)]
        let program = {
            let path = variables.iter().find(|(name, _)| *name == "PATH");
            super::windows::find_program(program, path.map(|(_, it)| it.as_os_str()))
        };
        let mut command = Command::new(program);
        command
            .args(arguments)
            .envs(variables)
            .env_remove("RUST_MIN_STACK");
        Ok(command)
    }

    /// Runs it with `patience` as its timeout, and ends whatever it leaves running.
    pub async fn run(
        &self,
        mut command: Command,
        has_group: bool,
        patience: Duration,
        signals: &mut Signals,
    ) -> io::Result<Ending> {
        #[cfg(unix)]
        if has_group {
            command.process_group(0);
        }
        terminal::flush();
        let child = command.spawn()?;
        // It fails for a command that has ended already.
        #[cfg(windows)]
        let _job = super::windows::kill_on_close(&child);
        let ended = wait(child, has_group, patience, signals).await;
        #[cfg(target_os = "linux")]
        if !has_group {
            (Processes::beside_us_with(OVERRIDE, &self.supabase).end()).await;
        }
        ended
    }
}

fn link_supabase(folder: &Path) -> io::Result<PathBuf> {
    let link = folder.join(format!("supabase{}", std::env::consts::EXE_SUFFIX));
    #[cfg(unix)]
    std::os::unix::fs::symlink(std::env::current_exe()?, &link)?;
    #[cfg(windows)]
    std::fs::copy(std::env::current_exe()?, &link)?;
    Ok(link)
}

fn variables(running: &Running, launcher: &Launcher) -> Result<Vec<(&'static str, OsString)>> {
    let supabase = &launcher.supabase;
    let (status, project) = (running.server.status(), running.server.backend.project());
    let enclosing = Enclosing {
        server: running.announcement.clone(),
        project: project.config.folder.directory().map(Path::to_owned),
        bundle: launcher.bundle.clone(),
    };
    let listed = status.variables(&project.config).into_iter();
    let texts = listed.map(|it| (it.name, it.value)).chain([
        ("SUPABASE_URL", status.api_url.clone()),
        ("SUPABASE_ANON_KEY", status.anon_key),
        ("SUPABASE_SERVICE_ROLE_KEY", status.service_role_key),
        ("SUPABASE_DB_URL", status.db_url),
        ("EMULATOR_URL", status.api_url),
        (
            EXEC_VARIABLE,
            serde_json::to_string(&enclosing).unwrap_or_default(),
        ),
    ]);
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let folders = supabase.parent().map(Path::to_owned).into_iter();
    let path = std::env::join_paths(folders.chain(std::env::split_paths(&inherited)))
        .map_err(|error| Failure::new(format!("Cannot extend the PATH: {error}.")))?;
    let paths = [("PATH", path), (OVERRIDE, supabase.into())];
    Ok(texts
        .map(|(name, value)| (name, value.into()))
        .chain(paths)
        .collect())
}

/// Waits for the command, passing on signals, and then ends whatever it left running.
async fn wait(
    mut child: Child,
    has_group: bool,
    patience: Duration,
    signals: &mut Signals,
) -> io::Result<Ending> {
    let id = child.id().unwrap_or_default() as i32;
    let processes = Processes(vec![if has_group { -id } else { id }]);
    let mut is_interrupted = false;
    let status = tokio::select! {
        status = child.wait() => status?,
        () = tokio::time::sleep(patience) => {
            child.kill().await?;
            child.wait().await?
        }
        signal = either(signals) => {
            is_interrupted = true;
            if has_group || signal != super::signals::INTERRUPT {
                processes.signal(signal);
            }
            if tokio::time::timeout(GRACE, child.wait()).await.is_err() {
                child.kill().await?;
            }
            child.wait().await?
        }
    };
    if has_group {
        processes.end().await;
    }
    Ok(Ending {
        code: exit_code(status),
        is_interrupted,
    })
}

/// As [`Signals::next`], or the closing of the terminal.
async fn either(signals: &mut Signals) -> i32 {
    #[cfg(unix)]
    if let Ok(mut hangup) = tokio::signal::unix::signal(libc::SIGHUP.into()) {
        return tokio::select! {
            signal = signals.next() => signal,
            _ = hangup.recv() => libc::SIGHUP,
        };
    }
    signals.next().await
}

fn exit_code(status: ExitStatus) -> u8 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal as u8;
    }
    status
        .code()
        .and_then(|code| code.try_into().ok())
        .unwrap_or(1)
}
