//! Reading the command line, under our own name or as `supabase`.

use std::path::Path;
use std::process::ExitCode;

use clap::Parser;
use clap::error::{ContextKind, ErrorKind};

use super::Cli;
use crate::failure::Failure;
use crate::terminal;

/// The Supabase CLI's npm launcher runs what this variable names.
pub const OVERRIDE: &str = "SUPABASE_CLI_BINARY_OVERRIDE";
/// The version of the Supabase CLI whose commands we take.
const CLI_VERSION: &str = "3.5.0";

/// The Supabase CLI's commands and subcommands that work on a hosted project.
const HOSTED: &str = "backups bootstrap branches config delete deploy domains download encryption link \
    login logout logs network-bans network-restrictions orgs postgres-config projects pull remote \
    secrets snippets ssl-enforcement sso unlink vanity-subdomains whoami";
/// Its local ones that we lack.
const LACKING: &str =
    "bearer-jwt fetch inspect issues keys schema services signing-key storage telemetry";

/// Whether a script ran us in place of the Supabase CLI.
pub fn is_supabase() -> bool {
    let program = std::env::args_os().next().unwrap_or_default();
    Path::new(&program)
        .file_stem()
        .is_some_and(|name| name == "supabase")
        || std::env::var_os(OVERRIDE).is_some_and(|path| path == program)
}

/// Says that only the real CLI can do something.
pub fn needs_real_cli(what: &str, why: &str) -> Failure {
    Failure::new(format!("{what} {why}.")).explained(format!(
        "Use the real Supabase CLI for it, outside `emulator exec` and with {OVERRIDE} unset."
    ))
}

/// Says that something needs the hosted platform.
pub fn hosted(what: &str) -> Failure {
    needs_real_cli(
        what,
        "needs the hosted platform, and the emulator is only local",
    )
}

/// The command line, or else the exit code of having answered it.
pub fn parse() -> Result<Cli, ExitCode> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    if is_supabase() && matches!(&arguments[..], [only] if only == "--version" || only == "-v") {
        terminal::info(concat!(
            "This is the Supabase emulator ",
            env!("CARGO_PKG_VERSION"),
            "."
        ));
        let _ = terminal::print(&format!("{CLI_VERSION}\n"));
        return Err(ExitCode::SUCCESS);
    }
    let parsed = match is_supabase() && arguments.is_empty() {
        true => Cli::try_parse_from(["supabase", "--help"]),
        false => Cli::try_parse(),
    };
    parsed.map_err(|error| match refusal(&error, &arguments) {
        Some(failure) => {
            terminal::error(failure);
            ExitCode::FAILURE
        }
        None => {
            let _ = error.print();
            match error.use_stderr() {
                false => ExitCode::SUCCESS,
                true if is_supabase() => ExitCode::FAILURE,
                true => ExitCode::from(2),
            }
        }
    })
}

fn refusal(error: &clap::Error, arguments: &[std::ffi::OsString]) -> Option<Failure> {
    let word = error.get(ContextKind::InvalidSubcommand)?.to_string();
    let place = arguments.iter().position(|it| *it == *word)?;
    let group = arguments[..place].last().and_then(|it| it.to_str());
    let group = group.filter(|it| ["db", "migration", "functions", "gen"].contains(it));
    let command = format!(
        "`supabase {}{word}`",
        group.map(|it| format!("{it} ")).unwrap_or_default()
    );
    let is_in = |list: &str| list.split(' ').any(|it| it == word);
    match error.kind() {
        ErrorKind::InvalidSubcommand
            if is_in(HOSTED) || (group, &*word) == (Some("functions"), "list") =>
        {
            Some(hosted(&command))
        }
        ErrorKind::InvalidSubcommand if is_in(LACKING) => {
            Some(needs_real_cli(&command, "is not in the emulator"))
        }
        _ => None,
    }
}
