//! Standard error, written by a thread of its own so that a slow terminal or an unread pipe
//! cannot hold up a request.

use std::fmt::Write as _;
use std::io::{self, Write};
use std::sync::Once;
use std::time::Duration;

use actix_web::http::StatusCode;
use emulator_platform::LogEntry;
use parking_lot::{Condvar, Mutex};

use super::{Style, append_painted, append_printable, paint, printable};
use crate::failure::shorten;

/// Request lines are dropped while this many bytes wait.
const BACKLOG: usize = 1024 * 1024;
/// The pause between writes, which gathers a busy server's lines into few of them.
const PAUSE: Duration = Duration::from_millis(10);
/// How long an ending process waits for its reader.
const LAST_WAIT: Duration = Duration::from_secs(2);
const LONGEST_TARGET: usize = 160;
/// Room for most lines.
const USUAL_LENGTH: usize = 256;

struct Queue {
    text: String,
    writing: bool,
}

static QUEUE: Mutex<Queue> = Mutex::new(Queue {
    text: String::new(),
    writing: false,
});
static CHANGED: Condvar = Condvar::new();

pub(super) fn write(text: &str) {
    static WRITER: Once = Once::new();
    WRITER.call_once(|| drop(crate::small_thread("log").spawn(drain)));
    let mut queue = QUEUE.lock();
    if queue.text.is_empty() {
        CHANGED.notify_all();
    }
    queue.text.push_str(text);
}

fn drain() {
    loop {
        let mut queue = QUEUE.lock();
        CHANGED.wait_while(&mut queue, |queue| queue.text.is_empty());
        let text = std::mem::take(&mut queue.text);
        queue.writing = true;
        drop(queue);
        let _ = io::stderr().write_all(text.as_bytes());
        QUEUE.lock().writing = false;
        CHANGED.notify_all();
        std::thread::sleep(PAUSE);
    }
}

/// Waits until all that was logged has been written.
pub fn flush() {
    CHANGED.wait_while_for(
        &mut QUEUE.lock(),
        |queue| queue.writing || !queue.text.is_empty(),
        LAST_WAIT,
    );
}

/// Prints a request or an event on one line, with its notes below.
pub fn request(sandbox: Option<&str>, entry: &LogEntry) {
    if QUEUE.lock().text.len() > BACKLOG {
        return;
    }
    let mut text = String::with_capacity(USUAL_LENGTH);
    match entry.status.map(StatusCode::from_u16) {
        None => text.push_str("   "),
        Some(Err(_)) => append_painted(&mut text, Style::Red, |out| out.push_str("cut")),
        Some(Ok(status)) => {
            let style = match status.as_u16() {
                ..400 => Style::Green,
                400..500 => Style::Yellow,
                _ => Style::Red,
            };
            append_painted(&mut text, style, |out| out.push_str(status.as_str()));
        }
    }
    let padding = &"      "[entry.method.len().min(6)..];
    text.extend([" ", &entry.method, padding, " "]);
    append_target(&mut text, entry);
    text.push_str("  ");
    append_painted(&mut text, Style::Dim, |out| {
        if entry.status.is_some() {
            let tenths = (entry.ms * 10.0 + 0.5) as u64;
            let _ = write!(out, "{}.{} ms", tenths / 10, tenths % 10);
        }
        for part in [&entry.role, &entry.user_id].into_iter().flatten() {
            out.push(' ');
            append_printable(out, part);
        }
        if let Some(id) = sandbox {
            out.extend([" in ", id]);
        }
    });
    text.push('\n');
    for note in &entry.notes {
        let why = paint(Style::Yellow, "why:");
        let _ = writeln!(text, "    {why} {}", printable(note));
    }
    write(&text);
}

fn append_target(out: &mut String, entry: &LogEntry) {
    let mark = if entry.query.is_empty() { "" } else { "?" };
    let query = percent_encoding::percent_decode_str(&entry.query).decode_utf8_lossy();
    let target = [&entry.path, mark, &query].concat();
    match target.len() <= LONGEST_TARGET {
        true => append_printable(out, &target),
        false => append_printable(out, &shorten(&target, LONGEST_TARGET)),
    }
}
