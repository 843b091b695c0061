//! `emulator status`.

use std::process::ExitCode;

use super::remote;
use super::task::Task;
use crate::backend::DataFolder;
use crate::cli::StatusFormat;
use crate::failure::Result;
use crate::project::{Location, Project};
use crate::status::{Ports, Status};
use crate::terminal;

/// Prints the running server's URLs and keys, or else those that a server would have.
pub fn run(location: Location, format: StatusFormat) -> Result<ExitCode> {
    let project = Project::read(location.folder)?;
    let data = DataFolder(location.data);
    // A killed server leaves its announcement behind, and another program may have its port.
    let is_open = data.exists() && matches!(data.open(), Ok(None));
    let report = if is_open {
        remote::send(&data, &Task::Status)?
    } else {
        None
    };
    let running: Option<Status> =
        report.and_then(|report| serde_json::from_str(&report.output).ok());
    let state = if running.is_some() {
        "running"
    } else {
        "not running; start it with `emulator serve`"
    };
    let status =
        running.unwrap_or_else(|| Status::new(&project, Ports::configured(&project.config)));
    let variables = status.variables(&project.config).into_iter();
    terminal::print(&match format {
        StatusFormat::Pretty => {
            let about = [
                ("Project", project.name()),
                ("Data", data.0.display().to_string()),
                ("Server", state.to_owned()),
            ];
            terminal::columns(&about) + &terminal::columns(&status.rows())
        }
        StatusFormat::Env => variables
            .map(|(name, value)| format!("{name}=\"{}\"\n", escape(&value)))
            .collect(),
        StatusFormat::Json => format!("{:#}\n", variables.collect::<serde_json::Value>()),
    })?;
    Ok(ExitCode::SUCCESS)
}

/// Keeps a value as it is between double quotes, in a shell and in a `.env` file.
fn escape(value: &str) -> String {
    ['\\', '"', '$', '`']
        .iter()
        .fold(value.to_owned(), |value, &special| {
            value.replace(special, &format!("\\{special}"))
        })
}
