//! What a process prints: the function's own lines, and the prelude's reports.

use std::sync::{Arc, Weak};

use emulator_platform::Sandbox;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};

use super::Shared;

const MAX_LINE_BYTES: u64 = 16 * 1024;
/// What `prelude/emulator.js` starts a report with.
const REPORT: char = '\u{1}';
/// What V8 prints when its heap is full.
const HEAP_FULL: &str = "# Fatal JavaScript out of memory";

pub(super) struct Log {
    sandbox: Weak<Sandbox>,
    name: String,
    state: Shared,
}

impl Log {
    pub fn new(sandbox: &Arc<Sandbox>, name: &str, state: Shared) -> Self {
        Self {
            sandbox: Arc::downgrade(sandbox),
            name: name.to_owned(),
            state,
        }
    }

    pub fn line(&self, line: &str) {
        if let Some(sandbox) = self.sandbox.upgrade() {
            (sandbox.log).event("LOG", format!("{}: {line}", self.name), Vec::new());
        }
    }

    /// Copies each line to the sandbox's log. Gives the first in which Deno reports an error.
    pub async fn follow(&self, stream: impl AsyncRead + Unpin) -> Option<String> {
        let (mut reader, mut bytes, mut first_error) = (BufReader::new(stream), Vec::new(), None);
        while (&mut reader)
            .take(MAX_LINE_BYTES)
            .read_until(b'\n', &mut bytes)
            .await
            .is_ok_and(|read| read > 0)
        {
            let text = String::from_utf8_lossy(&bytes);
            let line = match text.trim_end().rsplit_once(REPORT) {
                Some((before, report)) if self.take(report) => before,
                _ => text.trim_end(),
            };
            if line.starts_with(HEAP_FULL) {
                self.take("memory full");
            } else if !line.is_empty() && !self.state.borrow().is_out_of_memory {
                self.line(line);
                if first_error.is_none() && line.starts_with("error") {
                    first_error = Some(line.to_owned());
                }
            }
            bytes.clear();
        }
        first_error
    }

    /// Takes in a report, if this is one.
    fn take(&self, report: &str) -> bool {
        self.state
            .send_if_modified(|state| match report.split_once(' ') {
                Some(("listening", port)) => port.parse().map(|it| state.port = Some(it)).is_ok(),
                Some(("clock", offset)) => {
                    offset.parse().map(|it| state.offset_micros = it).is_ok()
                }
                Some(("memory", "full")) => {
                    state.is_out_of_memory = true;
                    true
                }
                _ => false,
            })
    }
}
