//! `functions serve`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use emulator_platform::config::FunctionFlags;

use super::signals::Signals;
use super::{serve, status};
use crate::cli::Serve;
use crate::cli::supabase::ServeFunctions;
use crate::commands::Location;
use crate::commands::{Task, absolute, remote};
use crate::failure::{Failure, Result};
use crate::terminal;

/// How often to look whether the server is still there.
const INTERVAL: Duration = Duration::from_millis(250);

/// A server always serves functions. This gives it the flags for as long as the command runs, or
/// else is the server.
pub fn run(location: Location, flags: ServeFunctions) -> Result<ExitCode> {
    let functions = FunctionFlags {
        env_file: flags.env_file.map(existing).transpose()?,
        import_map: flags.import_map.map(existing).transpose()?,
        no_verify_jwt: flags.no_verify_jwt,
    };
    let (Some(status), Some(server)) = (status::of_running(&location)?, location.server()) else {
        return serve::run(
            location,
            Serve {
                functions,
                ..Serve::default()
            },
        );
    };
    let watched = actix_web::rt::System::new().block_on(async {
        let mut signals = Signals::listen().map_err(serve::cannot_serve)?;
        remote::send(&server, &Task::ServeFunctions(functions))?;
        terminal::info(format!(
            "Serving functions on {}/functions/v1/<function-name>",
            status.api_url
        ));
        while tokio::time::timeout(INTERVAL, signals.next())
            .await
            .is_err()
        {
            if !matches!(remote::send(&server, &Task::Status), Ok(Some(_))) {
                break;
            }
        }
        Ok(ExitCode::SUCCESS)
    });
    let _ = remote::send(&server, &Task::ServeFunctions(FunctionFlags::default()));
    watched
}

fn existing(file: PathBuf) -> Result<String> {
    std::fs::File::open(&file).map_err(|error| Failure::io("read", &file, error))?;
    Ok(absolute(&file)?.to_string_lossy().into_owned())
}
