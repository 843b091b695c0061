//! What a bundle does when it is run with no command, as by a double click.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use super::{serve, status};
use crate::cli::{Place, Serve};
use crate::commands::Location;
use crate::failure::Result;
use crate::terminal;

/// Serves, unless an earlier double click still does, and opens the browser.
pub fn run(place: &Place) -> Result<ExitCode> {
    show(place).or_else(|failure| {
        terminal::error(failure);
        // The window that a double click opens on Windows would close with the message in it.
        if cfg!(windows) && io::stdin().is_terminal() {
            terminal::info("Press Enter to close.");
            terminal::flush();
            let _ = io::stdin().read_line(&mut String::new());
        }
        Ok(ExitCode::FAILURE)
    })
}

fn show(place: &Place) -> Result<ExitCode> {
    let location = Location::find(place)?;
    if let Some(running) = status::of_running(&location)? {
        serve::open_browser(&running);
        return Ok(ExitCode::SUCCESS);
    }
    let flags = Serve {
        open: true,
        quiet: true,
        ..Serve::default()
    };
    serve::run(location, flags)
}
