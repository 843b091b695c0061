//! Standard error, written by a thread of its own so that a slow terminal or an unread pipe
//! cannot hold up a request.

use std::fmt::Write as _;
use std::io::{self, Write};
use std::sync::Once;
use std::time::Duration;

use emulator_platform::LogEntry;
use parking_lot::{Condvar, Mutex};

use super::{Style, paint, printable};
use crate::failure::shorten;

/// Request lines are dropped while this many bytes wait.
const BACKLOG: usize = 1024 * 1024;
/// The pause between writes, which gathers a busy server's lines into few of them.
const PAUSE: Duration = Duration::from_millis(10);
/// How long an ending process waits for its reader.
const LAST_WAIT: Duration = Duration::from_secs(2);
const LONGEST_TARGET: usize = 160;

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
    WRITER.call_once(|| drop(std::thread::Builder::new().name("log".into()).spawn(drain)));
    QUEUE.lock().text.push_str(text);
    CHANGED.notify_all();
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
    let status = match entry.status {
        None => "   ".to_owned(),
        Some(0) => paint(Style::Red, "cut"),
        Some(status @ ..400) => paint(Style::Green, status),
        Some(status @ ..500) => paint(Style::Yellow, status),
        Some(status) => paint(Style::Red, status),
    };
    let mark = if entry.query.is_empty() { "" } else { "?" };
    let query = percent_encoding::percent_decode_str(&entry.query).decode_utf8_lossy();
    let target = printable(&shorten(
        &format!("{}{mark}{query}", entry.path),
        LONGEST_TARGET,
    ));
    let mut aside = if entry.status.is_some() {
        format!("{:.1} ms", entry.ms)
    } else {
        String::new()
    };
    for part in [&entry.role, &entry.user_id].into_iter().flatten() {
        let _ = write!(aside, " {}", printable(part));
    }
    if let Some(id) = sandbox {
        let _ = write!(aside, " in {id}");
    }
    let mut text = format!(
        "{status} {:<6} {target}  {}\n",
        entry.method,
        paint(Style::Dim, aside)
    );
    for note in &entry.notes {
        let _ = writeln!(
            text,
            "    {} {}",
            paint(Style::Yellow, "why:"),
            printable(note)
        );
    }
    write(&text);
}
