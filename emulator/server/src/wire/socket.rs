//! Messages to and from one client.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::Arc;
use std::time::Duration;

use bytes::{Buf, BytesMut};
use emulator_engine::Backend;
use emulator_types::Error;
use pgwire::messages::response::ErrorResponse;
use pgwire::messages::{DecodeContext, Message, PgWireFrontendMessage, ProtocolVersion};

/// The most that one message, or the data of one COPY, may hold.
pub const MAX_MESSAGE: usize = 256 << 20;
/// How often a write to a client that has stopped reading looks whether its session was terminated.
const WRITE_TIMEOUT: Duration = Duration::from_millis(200);
const CHUNK: usize = 1 << 14;

/// A client's socket, buffered both ways.
pub struct Socket {
    stream: Arc<TcpStream>,
    backend: Option<Arc<Backend>>,
    chunk: Box<[u8]>,
    input: BytesMut,
    output: BytesMut,
    timeout: Option<Duration>,
    pub context: DecodeContext,
}

/// Ends a read that another thread is waiting in, and each later one.
fn stop_reading(stream: &TcpStream) {
    let _ = stream.shutdown(Shutdown::Read);
    // On Windows a shutdown leaves a waiting read as it is. Cancelled, it reports a timeout.
    #[cfg(windows)]
    {
        let socket = std::os::windows::io::AsRawSocket::as_raw_socket(stream);
        // SAFETY: the socket is open, and null stands for all of its pending operations.
        unsafe { windows_sys::Win32::System::IO::CancelIoEx(socket as _, std::ptr::null()) };
    }
}

impl Socket {
    pub fn new(stream: Arc<TcpStream>) -> io::Result<Self> {
        stream.set_nonblocking(false)?;
        stream.set_nodelay(true)?;
        stream.set_write_timeout(Some(WRITE_TIMEOUT))?;
        let context = DecodeContext::new(ProtocolVersion::PROTOCOL3_0);
        Ok(Self {
            stream,
            backend: None,
            chunk: vec![0; CHUNK].into(),
            input: BytesMut::new(),
            output: BytesMut::new(),
            timeout: None,
            context,
        })
    }

    /// Has the termination of a session end any wait for the client.
    pub fn attach(&mut self, backend: &Arc<Backend>) {
        let stream = self.stream.clone();
        backend.on_terminate(move || stop_reading(&stream));
        self.backend = Some(backend.clone());
    }

    /// The next message, or `None` if the client is silent for `timeout`.
    pub fn receive(
        &mut self,
        timeout: Option<Duration>,
    ) -> io::Result<Option<PgWireFrontendMessage>> {
        loop {
            match PgWireFrontendMessage::decode(&mut self.input, &self.context) {
                Ok(Some(message)) => return Ok(Some(message)),
                Ok(None) if self.declared_length() <= MAX_MESSAGE => {}
                Ok(None) => return self.violation("the message is too long"),
                Err(cause) => return self.violation(&cause.to_string()),
            }
            self.flush()?;
            if std::mem::replace(&mut self.timeout, timeout) != timeout {
                self.stream.set_read_timeout(timeout)?;
            }

            match (&*self.stream)
                .read(&mut self.chunk)
                .map_err(|cause| cause.kind())
            {
                Ok(0) => return Err(io::ErrorKind::UnexpectedEof.into()),
                Ok(length) => self.input.extend_from_slice(&self.chunk[..length]),
                Err(io::ErrorKind::Interrupted) => {}
                Err(io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut)
                    if (self.backend.as_ref()).is_none_or(|it| it.check_alive().is_ok()) =>
                {
                    return Ok(None);
                }
                Err(kind) => return Err(kind.into()),
            }
        }
    }

    /// The length of the message that has begun to arrive. Those of the start-up have no kind
    /// before it, and count as they come.
    fn declared_length(&self) -> usize {
        match self.input.first_chunk() {
            Some(&[_kind, a, b, c, d]) if !self.context.awaiting_frontend_startup => {
                u32::from_be_bytes([a, b, c, d]) as usize
            }
            _ => self.input.len(),
        }
    }

    /// Queues a message. It goes out before the next wait for the client.
    pub fn send(&mut self, message: impl Message) -> io::Result<()> {
        message.encode(&mut self.output).map_err(io::Error::other)?;
        if self.output.len() >= CHUNK {
            self.flush()
        } else {
            Ok(())
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        use io::ErrorKind::{Interrupted, TimedOut, WouldBlock};
        let is_alive = || {
            self.backend
                .as_ref()
                .is_some_and(|it| it.check_alive().is_ok())
        };
        while !self.output.is_empty() {
            match (&*self.stream).write(&self.output) {
                Ok(length) => self.output.advance(length),
                Err(cause)
                    if matches!(cause.kind(), Interrupted | TimedOut | WouldBlock)
                        && is_alive() => {}
                Err(cause) => return Err(cause),
            }
        }
        Ok(())
    }

    /// Tells the client why the connection ends. Always gives an error, to end it with.
    pub fn fatal<T>(&mut self, error: &Error) -> io::Result<T> {
        self.send(ErrorResponse::new(report_fields("FATAL", error, "")))?;
        self.flush()?;
        Err(io::ErrorKind::ConnectionAborted.into())
    }

    /// Ends the connection of a client that does not follow the protocol.
    pub fn violation<T>(&mut self, what: &str) -> io::Result<T> {
        self.fatal(&emulator_types::error!(PROTOCOL_VIOLATION, "{what}"))
    }
}

/// The fields of an error or notice. `sql` is the text that its position is in.
pub fn report_fields(severity: &str, report: &Error, sql: &str) -> Vec<(u8, String)> {
    let before = report
        .position
        .and_then(|position| sql.get(..position as usize));
    let position = before
        .filter(|_| !sql.is_empty())
        .map(|before| (before.chars().count() + 1).to_string());
    let fields = [
        (b'S', Some(severity)),
        (b'V', Some(severity)),
        (b'C', Some(report.code.code())),
        (b'M', Some(&report.message)),
        (b'D', report.detail.as_deref()),
        (b'H', report.hint.as_deref()),
        (b'P', position.as_deref()),
        (b'W', report.context.as_deref()),
        (b's', report.schema.as_deref()),
        (b't', report.table.as_deref()),
        (b'c', report.column.as_deref()),
        (b'd', report.data_type.as_deref()),
        (b'n', report.constraint.as_deref()),
    ];
    fields
        .into_iter()
        .filter_map(|(tag, text)| Some((tag, text?.replace('\0', ""))))
        .collect()
}
