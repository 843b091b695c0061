//! One module for each command. Those that work on stored data are a [`Task`], which runs in this
//! process or, when a server has the data open, in that server.

mod audit;
mod bundle;
mod check;
mod coverage;
mod db;
mod export;
mod imports;
mod init;
mod locate;
mod new;
mod remote;
mod server;
mod sql;
mod target;
mod task;
mod types;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::CommandFactory;

pub use task::Task;

use crate::cli::supabase::{Common, Db, Functions, Gen, History, Migration, Seed, Target, Test};
use crate::cli::{self, Cli, Command, Place, Snapshot};
use crate::failure::{Failure, Result};
use crate::terminal;
use locate::Location;
use server::{background, exec, functions, mutate, serve, show, status};

/// Does what the command line asks.
pub fn run(
    Cli {
        command,
        place,
        common,
    }: Cli,
) -> Result<ExitCode> {
    let find = || Location::find(&place);
    let local = |target: &Target| target::local(&place, target);
    let perform = |task: Task, location| task.perform(location)?.show();
    if command.is_none() && crate::bundle::is_running() {
        return show::run(&place);
    }
    match command.unwrap_or_else(|| Command::Serve(cli::Serve::default())) {
        Command::Serve(flags) => serve::run(find()?, flags),
        Command::Check { json, strict } => check::run(find()?, json, strict),
        Command::Audit { json } => audit::run(find()?, json),
        Command::Init { demo } => init::run(place.named(), demo),
        Command::Completions { shell } => completions(shell),
        Command::Sql(flags) => perform(Task::Sql(sql::Job::read(flags)?), find()?),
        Command::Reset { keep_going } => perform(Task::Reset { keep_going }, find()?),
        Command::Snapshot(Snapshot::Save { file }) => perform(
            Task::SaveSnapshot {
                file: absolute(&file)?,
            },
            find()?,
        ),
        Command::Bundle { file, site } => bundle::run(find()?, &file, site.as_deref()),
        Command::Export { files } => {
            let files = files.as_deref().map(absolute).transpose()?;
            perform(Task::Export { files }, find()?)
        }
        Command::Exec(flags) => exec::run(find()?, flags),
        Command::Mutate(flags) => mutate::run(find()?, flags),
        Command::Start(flags) => background::start(local(&Target::default())?, flags),
        Command::Stop(flags) => background::stop(local(&Target::default())?, flags),
        Command::Status(flags) => status::run(find()?, &flags),
        Command::Db(group) => db(group.command, &group.target, &place, &common),
        Command::Migration(group) => match group.command {
            Migration::New { name } => new::migration(&local(&group.target)?, &name),
            Migration::History(History::Repair { versions, .. })
                if versions.is_empty() && !common.yes =>
            {
                Err(Failure::new(
                    "Name the versions to repair, or pass --yes to repair the whole history.",
                ))
            }
            Migration::History(command) => perform(Task::History(command), local(&group.target)?),
        },
        Command::Test(group) => match group.command {
            Test::Db(flags) => db::test::run(local(&group.target)?, flags, common.debug),
            Test::New { name, .. } => new::test(&local(&group.target)?, &name),
        },
        Command::Seed(group) => match group.command {
            Seed::Buckets => perform(Task::SeedBuckets, local(&group.target)?),
        },
        Command::Gen(group) => {
            let Gen::Types {
                language,
                lang,
                schema,
                ..
            } = group.command;
            target::require_local(&place, &group.target)?;
            types::run(find()?, language.or(lang), schema)
        }
        Command::Functions(Functions::New { name, auth }) => {
            new::function(&local(&Target::default())?, &name, &auth)
        }
        Command::Functions(Functions::Cache { names }) => {
            imports::cache(local(&Target::default())?, names)
        }
        Command::Functions(Functions::Serve(flags)) => {
            functions::run(local(&Target::default())?, flags)
        }
    }
}

fn db(command: Db, target: &Target, place: &Place, common: &Common) -> Result<ExitCode> {
    let location = target::local(place, target)?;
    let (task, file) = match command {
        Db::Start(flags) => return background::start(location, flags),
        Db::Test(flags) => return db::test::run(location, flags, common.debug),
        Db::Push(flags) => (Task::History(History::Up(flags.up)), None),
        Db::Reset(flags) => (Task::ResetTo(flags), None),
        Db::Query(flags) => (Task::Query(db::query::Job::read(flags)?), None),
        Db::Lint(flags) => (Task::Lint(flags), None),
        Db::Advisors(flags) => (Task::Advisors(flags), None),
        Db::Diff(mut flags) => {
            let file = flags.output.take();
            (Task::Diff(flags), file)
        }
        Db::Dump(mut flags) => {
            let file = flags.file.take();
            (Task::Dump(flags), file)
        }
    };
    let mut report = task.perform(location)?;
    if let Some(file) = file {
        write_file(&file, std::mem::take(&mut report.output))?;
        report.remarks.push(format!("Wrote {}", file.display()));
    }
    report.show()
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

/// Writes a file, and makes its folder if needed.
fn write_file(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    let written = folder.and_then(|()| std::fs::write(path, contents));
    written.map_err(|error| Failure::io("write", path, error))
}
