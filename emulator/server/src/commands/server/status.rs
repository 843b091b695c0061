//! `emulator status`.

use std::process::ExitCode;

use serde_json::json;

use crate::backend::DataFolder;
use crate::cli::is_supabase;
use crate::cli::supabase::{self, StatusFormat};
use crate::commands::Location;
use crate::commands::{Task, remote};
use crate::failure::{Failure, Result};
use crate::project::Project;
use crate::status::{Ports, Status};
use crate::terminal;

/// Prints the running server's URLs and keys, or else those that a server would have.
pub fn run(location: Location, flags: &supabase::Status) -> Result<ExitCode> {
    let project = Project::read(location.folder.clone())?;
    let running = of_running(&location)?;
    let state = match running {
        Some(_) => "running",
        // Scripts say `supabase status || supabase start`.
        None if is_supabase() => return Err(Failure::new("supabase start is not running.")),
        None => "not running; start it with `emulator serve`",
    };
    let status = running.unwrap_or_else(|| configured(&project));
    let renames = flags.override_name.iter().map(|pair| {
        let malformed =
            || Failure::new(format!("--override-name {pair} must be written KEY=NAME."));
        pair.split_once('=').ok_or_else(malformed)
    });
    let renames: Vec<_> = renames.collect::<Result<_>>()?;
    let variables = status
        .variables(&project.config)
        .into_iter()
        .map(|variable| {
            let renamed = renames.iter().rfind(|(key, _)| *key == variable.key);
            (
                renamed.map_or(variable.name, |(_, name)| name),
                variable.value,
            )
        });
    let lines = |line: fn(&str, &str) -> String| {
        variables
            .clone()
            .map(|(name, value)| line(name, &value) + "\n")
            .collect()
    };
    terminal::print(&match flags.output.unwrap_or(StatusFormat::Pretty) {
        StatusFormat::Pretty => {
            let data = match location.enclosing {
                Some(_) => "in memory only".to_owned(),
                None => location.data.display().to_string(),
            };
            let about = [
                ("Project", project.name()),
                ("Data", data),
                ("Server", state.to_owned()),
            ];
            let rows = [status.rows(), status.tool_rows(&project.config)].concat();
            terminal::columns(&about) + &terminal::columns(&rows)
        }
        StatusFormat::Env => lines(|name, value| format!("{name}=\"{}\"", escape(value))),
        StatusFormat::Toml => lines(|name, value| format!("{name} = {}", json!(value))),
        StatusFormat::Yaml => lines(|name, value| format!("{name}: {}", json!(value))),
        StatusFormat::Json => format!("{:#}\n", variables.collect::<serde_json::Value>()),
    })?;
    Ok(ExitCode::SUCCESS)
}

/// The status of the server that commands would reach, if one is running.
pub fn of_running(location: &Location) -> Result<Option<Status>> {
    // A killed server leaves its announcement behind, and another program may have its port.
    let is_alive = location.enclosing.is_some() || DataFolder(location.data.clone()).is_in_use();
    let Some(server) = location.server().filter(|_| is_alive) else {
        return Ok(None);
    };
    let report = remote::send(&server, &Task::Status)?;
    Ok(report.and_then(|report| serde_json::from_str(&report.output).ok()))
}

/// The status that a server would have.
pub fn configured(project: &Project) -> Status {
    Status::new(project, Ports::configured(&project.config))
}

/// Keeps a value as it is between double quotes, in a shell and in a `.env` file.
fn escape(value: &str) -> String {
    ['\\', '"', '$', '`']
        .iter()
        .fold(value.to_owned(), |value, &special| {
            value.replace(special, &format!("\\{special}"))
        })
}
