//! The signals that end a command.

use std::io;

/// Ctrl-C and SIGTERM, which on Windows is Ctrl-Break or the closing of the window. While this
/// lives, they do not end the process by themselves.
pub struct Signals {
    #[cfg(unix)]
    streams: (tokio::signal::unix::Signal, tokio::signal::unix::Signal),
    #[cfg(windows)]
    streams: (
        tokio::signal::windows::CtrlC,
        tokio::signal::windows::CtrlBreak,
        tokio::signal::windows::CtrlClose,
    ),
}

/// The numbers of the signals, which are the same on every system.
pub const INTERRUPT: i32 = 2;
pub const TERMINATE: i32 = 15;

impl Signals {
    #[cfg(unix)]
    pub fn listen() -> io::Result<Self> {
        use tokio::signal::unix::signal;
        // With a handler, a write past `ulimit -f` fails as on a full disk, and does not kill.
        drop(signal(libc::SIGXFSZ.into())?);
        let streams = (signal(INTERRUPT.into())?, signal(TERMINATE.into())?);
        Ok(Self { streams })
    }

    #[cfg(windows)]
    pub fn listen() -> io::Result<Self> {
        use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
        let streams = (ctrl_c()?, ctrl_break()?, ctrl_close()?);
        Ok(Self { streams })
    }

    /// Waits for one, and gives its number.
    pub async fn next(&mut self) -> i32 {
        #[cfg(unix)]
        let closed = std::future::pending::<()>();
        #[cfg(windows)]
        let closed = self.streams.2.recv();
        tokio::select! {
            _ = self.streams.0.recv() => INTERRUPT,
            _ = self.streams.1.recv() => TERMINATE,
            _ = closed => TERMINATE,
        }
    }
}
