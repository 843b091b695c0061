//! The dblink extension. A link is another session of this server, in this process.
//!
//! Each batch of statements runs on a thread of its own. So the caller can go on meanwhile, and can
//! be cancelled while the batch waits for one of its locks.

mod address;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use emulator_types::{Array, Error, Result, Type, Value, bail, error, print};

use super::Session;
use crate::outcome::{Outcome, Severity};
use crate::transaction::Backend;

const STACK_SIZE: usize = 16 << 20;
/// Postgres's `max_connections`, which stops a link that opens links without end.
const MOST_SESSIONS: usize = 100;
/// The name under which the unnamed connection is kept.
const UNNAMED: &str = "\0";

/// What a statement gave, as it would come over the wire.
struct Answer {
    status: String,
    /// Each an array of texts. `None` for a statement that gives no rows.
    rows: Option<Vec<Value>>,
}

type Answers = VecDeque<Result<Answer>>;

/// A session's open links, by name.
pub(super) type Links = BTreeMap<String, Link>;

pub(super) struct Link {
    backend: Arc<Backend>,
    /// It is in one or the other.
    idle: Option<Box<Session>>,
    busy: Option<JoinHandle<(Box<Session>, Answers)>>,
    unread: Answers,
    /// Whether a batch was sent whose end `dblink_get_result` has not yet given.
    is_open: bool,
    message: Option<String>,
}

impl Drop for Link {
    fn drop(&mut self) {
        if self.busy.is_some() {
            self.backend.terminate();
        }
    }
}

fn answers(session: &mut Session, sql: &str) -> Answers {
    session.report_query(sql.into());
    let outcomes = session.run_batch(sql);
    session.report_idle();
    session.take_notices();
    let text = |value: &Value| (!value.is_null()).then(|| print(value, &*session));
    let answer = |outcome: Outcome| {
        let rows = outcome
            .rows
            .iter()
            .map(|row| Array::of(Type::TEXT, row.iter().map(text)).into());
        let status = match &*outcome.tag {
            "INSERT" => format!("INSERT 0 {}", outcome.count),
            tag @ ("UPDATE" | "DELETE" | "MERGE" | "SELECT" | "MOVE") => {
                format!("{tag} {}", outcome.count)
            }
            tag => tag.to_owned(),
        };
        Ok(Answer {
            status,
            rows: (!outcome.columns.is_empty()).then(|| rows.collect()),
        })
    };
    match outcomes {
        Ok(outcomes) => outcomes.into_iter().map(answer).collect(),
        Err(error) => [Err(error)].into(),
    }
}

impl Link {
    fn open(session: &Session, address: &str) -> Result<Self> {
        if session.database.shared.backends().len() >= MOST_SESSIONS {
            let error = error!(
                SQLCLIENT_UNABLE_TO_ESTABLISH_SQLCONNECTION,
                "could not establish connection"
            );
            return Err(error.with_detail("FATAL:  sorry, too many clients already"));
        }
        let remote = Box::new(session.dial(address)?);
        Ok(Self {
            backend: remote.backend().clone(),
            idle: Some(remote),
            busy: None,
            unread: Answers::new(),
            is_open: false,
            message: None,
        })
    }

    fn send(&mut self, sql: &str) -> Result<()> {
        let lost = || error!(CONNECTION_FAILURE, "no connection to the server");
        let (mut session, sql) = (self.idle.take().ok_or_else(lost)?, sql.to_owned());
        let thread = std::thread::Builder::new()
            .name("dblink".into())
            .stack_size(STACK_SIZE);
        let work = move || {
            let answers = answers(&mut session, &sql);
            (session, answers)
        };
        (self.busy, self.message) = (Some(thread.spawn(work).map_err(Error::internal)?), None);
        Ok(())
    }

    fn is_busy(&self) -> bool {
        self.busy.as_ref().is_some_and(|it| !it.is_finished())
    }

    /// Waits for the batch that was sent, if one was.
    fn finish(&mut self, caller: &Session) -> Result<()> {
        let mut pause = Duration::from_micros(50);
        while self.is_busy() {
            caller
                .transaction
                .budget()
                .sleep(pause)
                .inspect_err(|_| self.backend.cancel())?;
            pause = (pause * 2).min(Duration::from_millis(5));
        }
        if let Some(thread) = self.busy.take() {
            let (session, answers) = thread
                .join()
                .map_err(|_| Error::internal("a dblink connection failed"))?;
            (self.idle, self.unread) = (Some(session), answers);
        }
        Ok(())
    }

    /// Runs a batch, and gives the answer of its last statement.
    fn run(&mut self, caller: &Session, sql: &str) -> Result<Option<Result<Answer>>> {
        self.finish(caller)?;
        self.is_open = false;
        self.send(sql)?;
        self.finish(caller)?;
        Ok(std::mem::take(&mut self.unread).pop_back())
    }

    /// An answer, or under `fail_on_error = false` a notice in the place of its error.
    fn accept(
        &mut self,
        caller: &mut Session,
        answer: Option<Result<Answer>>,
        fails: bool,
    ) -> Result<Option<Answer>> {
        let mut error = match answer.transpose() {
            Ok(answer) => return Ok(answer),
            Err(error) => error,
        };
        (error.position, self.message) = (None, Some(format!("ERROR:  {}", error.message)));
        if fails || error.is_unsupported() {
            return Err(error);
        }
        caller.notice(Severity::Notice, error);
        Ok(None)
    }
}

fn unavailable(name: &str) -> Error {
    match name {
        UNNAMED => error!(CONNECTION_DOES_NOT_EXIST, "connection not available"),
        _ => error!(
            CONNECTION_DOES_NOT_EXIST,
            "connection \"{name}\" not available"
        ),
    }
}

/// The rows of an answer. A command gives its status as its one row.
fn rows(answer: Option<Answer>) -> Value {
    let rows = answer.map(|it| {
        it.rows
            .unwrap_or_else(|| vec![Array::of(Type::TEXT, [it.status]).into()])
    });
    Array::new(Type::TEXT_ARRAY, rows.unwrap_or_default()).into()
}

/// Runs one of the extension's functions. A set is an array of rows, each an array of texts.
pub(super) fn call(session: &mut Session, function: &str, args: &[Value]) -> Result<Value> {
    session.state.require_not_aside()?;
    let mut links = std::mem::take(&mut session.links);
    let result = dispatch(session, &mut links, function, args);
    session.links = links;
    result
}

fn dispatch(
    session: &mut Session,
    links: &mut Links,
    function: &str,
    args: &[Value],
) -> Result<Value> {
    let fails = args.last().and_then(Value::as_bool).unwrap_or(true);
    let texts: Vec<&str> = args.iter().filter_map(Value::as_text).collect();
    let takes_text = matches!(
        function,
        "dblink" | "dblink_exec" | "dblink_connect" | "dblink_send_query"
    );
    let (name, text) = match texts[..] {
        [] => (UNNAMED, ""),
        [text] if takes_text => (UNNAMED, text),
        [name] => (name, ""),
        [name, text, ..] => (name, text),
    };
    // A name that is no connection's is an address, to connect to for this one call.
    let mut passing;
    let link = match (function, links.get_mut(name)) {
        ("dblink_get_connections", _) => {
            let names: Vec<_> = links.keys().filter(|it| *it != UNNAMED).collect();
            return Ok((!names.is_empty())
                .then(|| Array::of(Type::TEXT, names))
                .into());
        }
        ("dblink_connect", Some(_)) if name != UNNAMED => {
            bail!(DUPLICATE_OBJECT, "duplicate connection name")
        }
        ("dblink_connect", _) => {
            links.insert(name.to_owned(), Link::open(session, text)?);
            return Ok("OK".into());
        }
        ("dblink_disconnect", _) => {
            return links
                .remove(name)
                .map(|_| "OK".into())
                .ok_or_else(|| unavailable(name));
        }
        (_, Some(link)) => link,
        ("dblink" | "dblink_exec", None) if name != UNNAMED => {
            passing = Link::open(session, name)?;
            &mut passing
        }
        (_, None) => return Err(unavailable(name)),
    };
    Ok(match function {
        "dblink" | "dblink_exec" => {
            let answer = link.run(session, text)?;
            match link.accept(session, answer, fails)? {
                answer if function == "dblink" => rows(answer),
                None => "ERROR".into(),
                Some(Answer { status, rows: None }) => status.into(),
                Some(_) => bail!(
                    S_R_E_PROHIBITED_SQL_STATEMENT_ATTEMPTED,
                    "statement returning results not allowed"
                ),
            }
        }
        "dblink_send_query" if link.is_open => {
            session.notice(
                Severity::Notice,
                error!(
                    SUCCESSFUL_COMPLETION,
                    "could not send query: another command is already in progress"
                ),
            );
            0.into()
        }
        "dblink_send_query" => {
            link.finish(session)?;
            link.send(text)?;
            link.is_open = true;
            1.into()
        }
        "dblink_get_result" => {
            link.finish(session)?;
            let answer = link.unread.pop_front();
            link.is_open = answer.is_some();
            rows(link.accept(session, answer, fails)?)
        }
        "dblink_is_busy" => i32::from(link.is_busy()).into(),
        "dblink_cancel_query" => {
            if link.is_busy() {
                link.backend.cancel();
            }
            "OK".into()
        }
        _ => link.message.as_deref().unwrap_or("OK").into(),
    })
}
