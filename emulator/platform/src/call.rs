//! What the gateway hands to a service with each request.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use actix_web::web::Payload;
use bytes::{Bytes, BytesMut};
use emulator_engine::{Access, Identity, Session};
use emulator_types::memory::Allowance;
use emulator_types::{Error, error};
use futures_util::StreamExt;
use parking_lot::Mutex;

use crate::{Config, Keys, LateNotes, Sandbox, blocking};

/// How many notes a request keeps.
const MOST_NOTES: usize = 20;

const LARGEST_RESULT: usize = 256 << 20;

/// Refuses a result whose text has grown to this many bytes. The statement's memory limit does not
/// catch that, since many rows can share one large value.
pub fn check_result_size(bytes: usize) -> Result<(), Error> {
    match bytes <= LARGEST_RESULT {
        true => Ok(()),
        false => Err(result_too_large()),
    }
}

/// Runs what prints values for a client, and stops it within one that is far too large.
pub fn write_result<T>(write: impl FnOnce() -> T) -> Result<T, Error> {
    // A growing `String` may allocate up to twice its length.
    let written = Allowance::of(2 * LARGEST_RESULT).during(write);
    written.map_err(|_| result_too_large())
}

fn result_too_large() -> Error {
    let megabytes = LARGEST_RESULT >> 20;
    error!(
        PROGRAM_LIMIT_EXCEEDED,
        "the result is larger than {megabytes} MB"
    )
    .with_hint("Ask for fewer rows or columns.")
}

/// One request's context: its sandbox, settings, keys and log entry. It is cheap to clone and
/// `Send`, so it can move into engine work.
#[derive(Clone)]
pub struct Call(Arc<CallParts>);

impl From<CallParts> for Call {
    fn from(parts: CallParts) -> Self {
        Self(Arc::new(parts))
    }
}

impl Deref for Call {
    type Target = CallParts;

    fn deref(&self) -> &CallParts {
        &self.0
    }
}

impl DerefMut for Call {
    /// A change is to this copy alone.
    fn deref_mut(&mut self) -> &mut CallParts {
        Arc::make_mut(&mut self.0)
    }
}

/// What a [`Call`] holds.
#[derive(Clone)]
pub struct CallParts {
    pub sandbox: Arc<Sandbox>,
    /// The settings as they were when the request came.
    pub config: Arc<Config>,
    pub keys: Arc<Keys>,
    /// The path below the service's prefix, still percent-encoded: `/token`, or `/`.
    pub path: Arc<str>,
    /// The sandbox's public URL, without a slash at the end. Links must start with it.
    pub api_url: Arc<str>,
    /// The Postgres port.
    pub db_port: u16,
    /// The `Authorization` header as Supabase's gateway would pass it on.
    pub authorization: Option<Arc<str>>,
    pub trace: Arc<Mutex<Trace>>,
}

/// What a service tells the request log.
#[derive(Default)]
pub struct Trace {
    pub role: Option<String>,
    pub user_id: Option<String>,
    pub notes: Vec<String>,
    pub late_notes: Option<LateNotes>,
}

/// Why a body could not be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BodyError {
    /// It is over the limit, in bytes. Answer 413.
    TooLarge(usize),
    /// The client stopped sending. Answer 400.
    Incomplete,
}

impl std::fmt::Display for BodyError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::TooLarge(limit) => write!(
                formatter,
                "The request body is larger than the limit of {limit} bytes"
            ),
            Self::Incomplete => formatter.write_str("The request body ended early"),
        }
    }
}

/// The URL of a sandbox on the Postgres port, or with `None` of the main database.
pub fn db_url(port: u16, sandbox: Option<&str>) -> String {
    let database = sandbox.unwrap_or("postgres");
    format!("postgresql://postgres:postgres@127.0.0.1:{port}/{database}")
}

impl Call {
    /// The parts of [`CallParts::path`], decoded, without empty ones.
    pub fn segments(&self) -> Vec<String> {
        let parts = self.path.split('/').filter(|part| !part.is_empty());
        parts
            .map(|part| {
                percent_encoding::percent_decode_str(part)
                    .decode_utf8_lossy()
                    .into_owned()
            })
            .collect()
    }

    /// The token after `Bearer`.
    pub fn bearer(&self) -> Option<&str> {
        const SCHEME: &str = "bearer ";
        let (scheme, token) = (self.authorization.as_deref()?).split_at_checked(SCHEME.len())?;
        scheme.eq_ignore_ascii_case(SCHEME).then(|| token.trim())
    }

    /// Tells the developer, in the log and the terminal, why the answer is what it is.
    pub fn note(&self, note: impl Into<String>) {
        let note = note.into();
        let notes = &mut self.trace.lock().notes;
        if notes.len() < MOST_NOTES && !notes.contains(&note) {
            notes.push(note);
        }
    }

    /// As [`Self::note`], for what would hold up the response.
    pub fn note_later(&self, notes: LateNotes) {
        self.trace.lock().late_notes = Some(notes);
    }

    /// Names the caller in the log, where the bearer token does not: after a sign-in, say.
    pub fn identify(&self, role: &str, user_id: Option<&str>) {
        let mut trace = self.trace.lock();
        trace.role = Some(role.to_owned());
        trace.user_id = user_id.map(str::to_owned);
    }

    /// Reads the whole body, up to `limits.body_size`.
    pub async fn body(&self, payload: Payload) -> Result<Bytes, BodyError> {
        self.body_up_to(usize::MAX, payload).await
    }

    /// As [`Self::body`], for a service that has a limit of its own as well.
    pub async fn body_up_to(&self, limit: usize, mut payload: Payload) -> Result<Bytes, BodyError> {
        let limit = limit.min(self.config.emulator.limits.body_size);
        let mut body = BytesMut::new();
        while let Some(chunk) = payload.next().await {
            let chunk = chunk.map_err(|_| BodyError::Incomplete)?;
            if body.len() + chunk.len() > limit {
                return Err(BodyError::TooLarge(limit));
            }
            body.extend_from_slice(&chunk);
        }
        Ok(body.freeze())
    }

    /// Runs `work` in a read-only transaction.
    pub async fn read<T, E>(
        &self,
        identity: Identity,
        work: impl FnOnce(&mut Session) -> Result<T, E> + Send + 'static,
    ) -> Result<T, E>
    where
        T: Send + 'static,
        E: From<Error> + Send + 'static,
    {
        self.transaction(Access::Read, identity, work).await
    }

    /// Runs `work` in a transaction that commits unless it fails.
    pub async fn write<T, E>(
        &self,
        identity: Identity,
        work: impl FnOnce(&mut Session) -> Result<T, E> + Send + 'static,
    ) -> Result<T, E>
    where
        T: Send + 'static,
        E: From<Error> + Send + 'static,
    {
        self.transaction(Access::Write, identity, work).await
    }

    /// Runs `work` in one transaction on an engine thread, and logs the session's notes.
    pub async fn transaction<T, E>(
        &self,
        access: Access,
        identity: Identity,
        work: impl FnOnce(&mut Session) -> Result<T, E> + Send + 'static,
    ) -> Result<T, E>
    where
        T: Send + 'static,
        E: From<Error> + Send + 'static,
    {
        let call = self.clone();
        blocking(move || call.transact(access, &identity, work)).await
    }

    pub(crate) fn transact<T, E: From<Error>>(
        &self,
        access: Access,
        identity: &Identity,
        work: impl FnOnce(&mut Session) -> Result<T, E>,
    ) -> Result<T, E> {
        self.sandbox
            .database
            .transaction(access, identity, |session| {
                let result = work(session);
                session.notes.drain(..).for_each(|note| self.note(note));
                result
            })
    }
}
