//! One Deno process, and its output.

use std::process::Stdio;
use std::sync::{Arc, Weak};
use std::time::Duration;

use emulator_platform::Sandbox;
use parking_lot::Mutex;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio::process::{Child, Command};
use tokio::sync::oneshot;

use crate::failure::Failure;

/// Long enough for Deno to fetch a function's imports the first time.
const BOOT_LIMIT: Duration = Duration::from_secs(120);
const MAX_LINE_BYTES: u64 = 16 * 1024;
/// What `prelude.js` prints before the port.
const LISTENING: &str = "\u{1}listening ";

/// Dropping it ends the process, and so does closing its sandbox.
pub struct Worker {
    pub port: u16,
    child: Arc<Mutex<Child>>,
}

impl Worker {
    /// Starts the process and waits until it listens.
    pub async fn start(
        mut command: Command,
        sandbox: &Arc<Sandbox>,
        name: &str,
    ) -> Result<Self, Failure> {
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true);
        let mut child = command
            .spawn()
            .map_err(|error| Failure::Boot(format!("Deno did not start: {error}")))?;
        let (announce, announced) = oneshot::channel();
        let log = || Log {
            sandbox: Arc::downgrade(sandbox),
            name: name.to_owned(),
        };
        let (Some(output), Some(errors)) = (child.stdout.take(), child.stderr.take()) else {
            return Err(Failure::Boot("Deno's output cannot be read.".into()));
        };
        let child = Arc::new(Mutex::new(child));
        let running = Arc::downgrade(&child);
        sandbox.on_close(move || drop(running.upgrade().map(|child| child.lock().start_kill())));
        tokio::spawn(log().follow(output, Some(announce)));
        let first_error = tokio::spawn(log().follow(errors, None));
        match tokio::time::timeout(BOOT_LIMIT, announced).await {
            Ok(Ok(port)) => Ok(Self { port, child }),
            Ok(Err(_)) => {
                let cause = tokio::time::timeout(Duration::from_secs(1), first_error).await;
                Err(Failure::Boot(
                    cause
                        .ok()
                        .and_then(Result::ok)
                        .flatten()
                        .unwrap_or_else(|| "The function ended before it listened.".into()),
                ))
            }
            Err(_) => Err(Failure::Boot(format!(
                "The function did not listen within {} seconds.",
                BOOT_LIMIT.as_secs()
            ))),
        }
    }

    pub fn is_running(&self) -> bool {
        matches!(self.child.lock().try_wait(), Ok(None))
    }
}

struct Log {
    sandbox: Weak<Sandbox>,
    name: String,
}

impl Log {
    /// Copies each line to the sandbox's log. Gives the first in which Deno reports an error.
    async fn follow(
        self,
        stream: impl AsyncRead + Unpin,
        mut announce: Option<oneshot::Sender<u16>>,
    ) -> Option<String> {
        let (mut reader, mut bytes, mut first_error) = (BufReader::new(stream), Vec::new(), None);
        while (&mut reader)
            .take(MAX_LINE_BYTES)
            .read_until(b'\n', &mut bytes)
            .await
            .is_ok_and(|read| read > 0)
        {
            let line = String::from_utf8_lossy(&bytes).trim_end().to_owned();
            bytes.clear();
            if let Some(port) = line
                .split_once(LISTENING)
                .and_then(|(_, port)| port.parse().ok())
                && let Some(announce) = announce.take()
            {
                // The call that started the process may have been given up.
                let _ = announce.send(port);
            } else if !line.is_empty()
                && let Some(sandbox) = self.sandbox.upgrade()
            {
                sandbox
                    .log
                    .event("LOG", format!("{}: {line}", self.name), Vec::new());
                first_error = first_error.or(line.starts_with("error").then_some(line));
            }
        }
        first_error
    }
}
