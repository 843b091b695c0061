//! One module for each command. Those that work on stored data are a [`Task`], which runs in this
//! process or, when a server has the data open, in that server.

mod check;
mod export;
mod init;
mod listen;
mod remote;
mod serve;
mod sql;
mod status;
mod task;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::CommandFactory;

pub use task::Task;

use crate::cli::{Cli, Command, Gen, Place, Snapshot};
use crate::failure::{Failure, Result};
use crate::project::Location;
use crate::terminal;

/// Does what the command line asks.
pub fn run((command, place): (Command, Place)) -> Result<ExitCode> {
    let find = || Location::find(&place);
    let task = match command {
        Command::Serve(flags) => return serve::run(find()?, flags),
        Command::Check { json } => return check::run(find()?, json),
        Command::Init { demo } => return init::run(place.project.as_deref(), demo),
        Command::Status { output } => return status::run(find()?, output),
        Command::Completions { shell } => return completions(shell),
        Command::Sql(flags) => Task::Sql(sql::Job::read(flags)?),
        Command::Reset { keep_going } => Task::Reset { keep_going },
        Command::Snapshot(Snapshot::Save { file }) => Task::SaveSnapshot {
            file: absolute(&file)?,
        },
        Command::Export { files } => Task::Export {
            files: files.as_deref().map(absolute).transpose()?,
        },
        Command::Gen(Gen::Types { schema }) => Task::GenerateTypes { schemas: schema },
    };
    task.perform(find()?)?.show()
}

fn completions(shell: clap_complete::Shell) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "emulator", &mut script);
    terminal::print(&String::from_utf8_lossy(&script))?;
    Ok(ExitCode::SUCCESS)
}

/// A path that means the same in a server with another current directory.
fn absolute(path: &Path) -> Result<PathBuf> {
    std::path::absolute(path).map_err(|error| Failure::io("use", path, error))
}
