//! What the emulator prints. Results go to standard output and everything else to standard error.

mod log;
mod progress;
mod table;

use std::fmt::{Display, Write as _};
use std::io::{self, IsTerminal, Write};
use std::sync::LazyLock;

pub use log::{flush, request};
pub use progress::Progress;
pub use table::{boxed_table, table};

/// An ANSI style.
#[derive(Clone, Copy)]
pub enum Style {
    Bold = 1,
    Dim = 2,
    Red = 31,
    Green = 32,
    Yellow = 33,
}

/// Styles a text, if a person is reading and has not set `NO_COLOR`.
pub fn paint(style: Style, text: impl Display) -> String {
    let mut painted = String::new();
    append_painted(&mut painted, style, |out| out.push_str(&text.to_string()));
    painted
}

/// As [`paint`], for what `write` appends.
fn append_painted(out: &mut String, style: Style, write: impl FnOnce(&mut String)) {
    static COLOUR: LazyLock<bool> = LazyLock::new(|| {
        let declined = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        let dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
        !declined && !dumb && io::stdout().is_terminal() && io::stderr().is_terminal()
    });
    if !*COLOUR {
        return write(out);
    }
    let _ = write!(out, "\x1b[{}m", style as u8);
    write(out);
    out.push_str("\x1b[0m");
}

/// Spells out control characters, so that stored text cannot drive the terminal or forge a line.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    append_printable(&mut shown, text);
    shown
}

fn append_printable(out: &mut String, text: &str) {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return out.push_str(text);
    }
    for character in text.chars() {
        if character.is_control() && character != '\t' {
            out.extend(character.escape_default());
        } else {
            out.push(character);
        }
    }
}

/// Prints a result. A reader that has gone, as `head` does, is no error.
pub fn print(text: &str) -> crate::failure::Result<()> {
    let mut output = io::stdout().lock();
    match output
        .write_all(text.as_bytes())
        .and_then(|()| output.flush())
    {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(
            crate::failure::Failure::new(format!("Cannot write the output: {error}.")),
        ),
        _ => Ok(()),
    }
}

/// Labels and values in two columns.
pub fn columns(rows: &[(&str, String)]) -> String {
    let line = |(label, value): &(&str, String)| {
        format!(
            "  {} {}\n",
            paint(Style::Dim, format!("{label:<17}")),
            printable(value)
        )
    };
    rows.iter().map(line).collect()
}

/// Tells what has been done.
pub fn info(message: impl Display) {
    say("", message);
}

/// Tells of something that needs attention but stops nothing.
pub fn warning(message: impl Display) {
    say(&paint(Style::Yellow, "warning: "), message);
}

/// Tells why something stopped.
pub fn error(message: impl Display) {
    say(&paint(Style::Red, "error: "), message);
}

fn say(label: &str, message: impl Display) {
    let lines: Vec<String> = message.to_string().lines().map(printable).collect();
    log::write(&format!("{label}{}\n", lines.join("\n")));
}
