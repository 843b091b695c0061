//! A client's conversation: simple queries, COPY, errors and notifications.

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use emulator_engine::{Notification, Outcome, Parameters, Prepared, Session, TransactionStatus};
use emulator_platform::RequestLog;
use emulator_syntax::ast::{CopyStatement, ExprKind, QueryBody, SelectItem, Statement};
use emulator_types::{Error, error};
use pgwire::messages::PgWireFrontendMessage as Request;
use pgwire::messages::copy::{CopyData, CopyDone, CopyInResponse, CopyOutResponse};
use pgwire::messages::response::{
    self, CommandComplete, EmptyQueryResponse, ErrorResponse, NoticeResponse, NotificationResponse,
    ReadyForQuery,
};
use pgwire::messages::startup::ParameterStatus;

use super::extended::{ParsedStatement, Portal};
use super::results::{self, Formats};
use super::socket::{MAX_MESSAGE, Socket, report_fields};

/// How often a connection that has run LISTEN looks for notifications.
const LISTEN_POLL: Duration = Duration::from_millis(10);

/// The settings that a client is told of, at the start and when they change.
const REPORTED: [&str; 13] = [
    "application_name",
    "client_encoding",
    "DateStyle",
    "default_transaction_read_only",
    "in_hot_standby",
    "integer_datetimes",
    "IntervalStyle",
    "is_superuser",
    "server_encoding",
    "server_version",
    "session_authorization",
    "standard_conforming_strings",
    "TimeZone",
];

/// Why a request ended early.
pub enum Stop {
    /// The client is told, and goes on.
    Sql(Error),
    /// The connection is over.
    Io(io::Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Sql(error)
    }
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

/// A client that has logged in.
pub struct Connection {
    pub socket: Socket,
    pub session: Session,
    /// What a cancel request must name.
    pub key: (i32, i32),
    pub statements: HashMap<String, Arc<ParsedStatement>>,
    pub portals: HashMap<String, Portal>,
    /// The text that the position of an error is in.
    pub sql: Arc<str>,
    notifications: mpsc::Receiver<Notification>,
    /// Its sandbox's. A created database has none.
    log: Option<Arc<RequestLog>>,
    reported: [Option<Arc<str>>; REPORTED.len()],
}

impl Connection {
    pub fn new(
        mut socket: Socket,
        mut session: Session,
        key: (i32, i32),
        log: Option<Arc<RequestLog>>,
    ) -> Self {
        socket.attach(session.backend());
        let (sender, notifications) = mpsc::channel();
        session.on_notification(move |notification| drop(sender.send(notification.clone())));
        Self {
            socket,
            session,
            key,
            statements: HashMap::new(),
            portals: HashMap::new(),
            sql: Arc::default(),
            notifications,
            log,
            reported: Default::default(),
        }
    }

    /// Answers the client until it leaves, or the session is terminated.
    pub fn run(&mut self) -> io::Result<()> {
        let ended = self.converse();
        self.session.rollback();
        match self.session.backend().check_alive() {
            Ok(()) => ended,
            Err(error) => self.socket.fatal(&error),
        }
    }

    fn converse(&mut self) -> io::Result<()> {
        self.ready()?;
        // After an error in the extended protocol, all up to the next Sync is skipped.
        let mut skipping = false;
        loop {
            let request = self.receive()?;
            let ends_exchange = matches!(request, Request::Query(_) | Request::Sync(_));
            let outcome = match request {
                Request::Terminate(_) => return Ok(()),
                Request::Sync(_) => self.session.end_batch().map_err(Stop::Sql),
                _ if skipping => continue,
                Request::Query(query) => self.simple_query(query.query.into()),
                Request::Parse(parse) => self.parse(parse),
                Request::Bind(bind) => self.bind(bind),
                Request::Describe(describe) => self.describe(describe),
                Request::Execute(execute) => self.execute(execute),
                Request::Close(close) => self.close(close),
                // Output is flushed before every wait, and a failed COPY may leave data behind.
                Request::Flush(_)
                | Request::CopyData(_)
                | Request::CopyDone(_)
                | Request::CopyFail(_) => Ok(()),
                _ => return self.socket.violation("unexpected message"),
            };
            self.send_notices()?;
            if self.session.backend().check_alive().is_err() {
                return Ok(());
            }
            skipping = outcome.is_err() && !ends_exchange;
            match outcome {
                Ok(()) => {}
                Err(Stop::Io(cause)) => return Err(cause),
                Err(Stop::Sql(error)) => {
                    self.log.iter().for_each(|log| log.statement(&self.sql));
                    self.session.fail();
                    self.socket.send(ErrorResponse::new(report_fields(
                        "ERROR", &error, &self.sql,
                    )))?;
                }
            }
            if ends_exchange {
                self.ready()?;
            }
        }
    }

    /// Waits for a message, for as long as the settings allow.
    fn receive(&mut self) -> io::Result<Request> {
        let in_transaction = self.session.status() != TransactionStatus::Idle;
        let setting = if in_transaction {
            "idle_in_transaction_session_timeout"
        } else {
            "idle_session_timeout"
        };
        let (limit, since) = (self.session.timeout_setting(setting), Instant::now());
        let polls = !in_transaction && self.session.is_listening();
        loop {
            if let Some(request) =
                self.socket
                    .receive(if polls { Some(LISTEN_POLL) } else { limit })?
            {
                return Ok(request);
            }
            if polls {
                self.send_notifications()?;
            }
            if limit.is_some_and(|limit| !polls || since.elapsed() >= limit) {
                self.session.rollback();
                let error = match in_transaction {
                    true => error!(
                        IDLE_IN_TRANSACTION_SESSION_TIMEOUT,
                        "terminating connection due to idle-in-transaction timeout"
                    ),
                    false => error!(
                        IDLE_SESSION_TIMEOUT,
                        "terminating connection due to idle-session timeout"
                    ),
                };
                return self
                    .socket
                    .fatal(&error.with_hint(format!("Set {setting} to wait longer.")));
            }
        }
    }

    /// Takes note of the text that the client has sent to be run.
    pub fn begin_query(&mut self, sql: Arc<str>) {
        self.session.report_query(sql.clone());
        self.sql = sql;
    }

    fn ready(&mut self) -> io::Result<()> {
        self.session.report_idle();
        let may_differ = self.session.take_settings_change();
        for (name, reported) in REPORTED
            .iter()
            .zip(&mut self.reported)
            .filter(|_| may_differ)
        {
            let value = self.session.setting(name);
            if *reported != value {
                self.socket.send(ParameterStatus::new(
                    name.to_string(),
                    value.as_deref().unwrap_or_default().to_owned(),
                ))?;
                *reported = value;
            }
        }
        let status = match self.session.status() {
            TransactionStatus::Open => response::TransactionStatus::Transaction,
            TransactionStatus::Failed => response::TransactionStatus::Error,
            TransactionStatus::Idle => {
                self.portals.clear();
                self.send_notifications()?;
                response::TransactionStatus::Idle
            }
        };
        self.socket.send(ReadyForQuery::new(status))
    }

    fn send_notifications(&mut self) -> io::Result<()> {
        self.notifications.try_iter().try_for_each(
            |Notification {
                 channel,
                 payload,
                 sender,
             }| {
                self.socket
                    .send(NotificationResponse::new(sender, channel, payload))
            },
        )
    }

    fn send_notices(&mut self) -> io::Result<()> {
        self.session.take_notices().iter().try_for_each(|notice| {
            self.socket.send(NoticeResponse::new(report_fields(
                notice.severity.keyword(),
                &notice.report,
                "",
            )))
        })
    }

    fn simple_query(&mut self, sql: Arc<str>) -> Result<(), Stop> {
        self.begin_query(sql.clone());
        let outline = self.session.outline_of(&sql);
        if let Some(outline) = &outline
            && let Some(outcome) = self.session.run_template(outline)?
        {
            self.send_notices()?;
            return self.send_outcome(&outcome, true);
        }
        let statements = self.session.parse_message(&sql)?;
        if statements.is_empty() {
            self.socket.send(EmptyQueryResponse::new())?;
        }
        for (index, statement) in statements.iter().enumerate() {
            if statements.len() > 1 {
                statement.require_may_share_transaction()?;
            }
            // Rows are printed before the commit, which may drop what they name.
            if statements.len() > 1 || statement.is_bindable() {
                self.session.begin_batch();
            }
            let outcome = self.run_statement(statement, Parameters::default())?;
            if let (Some(outline), 1, true) = (&outline, statements.len(), statement.is_bindable())
            {
                self.session.learn_template(outline, statement);
            }
            self.send_outcome(&outcome, index + 1 == statements.len())?;
        }
        Ok(())
    }

    /// Of one statement of a simple query.
    fn send_outcome(&mut self, outcome: &Outcome, is_last: bool) -> Result<(), Stop> {
        if results::has_rows(outcome) {
            self.socket.send(results::description(
                &self.session,
                &outcome.columns,
                &Formats::default(),
            ))?;
            self.send_rows(outcome, 0..outcome.rows.len(), &Formats::default())?;
        }
        // The client must not hear of the last statement's success before the commit's.
        if is_last {
            self.session.end_batch()?;
        }
        Ok(self
            .socket
            .send(CommandComplete::new(outcome.command_tag()))?)
    }

    pub fn send_rows(
        &mut self,
        outcome: &Outcome,
        range: std::ops::Range<usize>,
        formats: &Formats,
    ) -> Result<(), Stop> {
        for row in &outcome.rows[range] {
            self.socket.send(results::data_row(
                &self.session,
                &outcome.columns,
                row,
                formats,
            )?)?;
        }
        Ok(())
    }

    /// Runs a statement, with the exchange that it needs if it is a COPY.
    pub fn run_statement(
        &mut self,
        statement: &Prepared,
        parameters: Parameters,
    ) -> Result<Outcome, Stop> {
        if let Some(log) = &self.log
            && !is_housekeeping(statement.statement())
        {
            log.statement(&self.sql);
        }
        // SQL can drop the statements that Parse made.
        match statement.statement() {
            Statement::Deallocate(None) => self.statements.clear(),
            Statement::Discard(what) if what == "all" => self.statements.clear(),
            _ => {}
        }
        let outcome = match statement.statement() {
            Statement::Deallocate(Some(name)) if self.statements.remove(name).is_some() => {
                Outcome::command("DEALLOCATE")
            }
            Statement::Copy(copy) if copy.from => self.copy_in(copy)?,
            Statement::Copy(copy) => self.copy_out(copy)?,
            _ => self.session.run_with(statement, parameters)?,
        };

        self.send_notices()?;
        Ok(outcome)
    }

    fn copy_in(&mut self, copy: &CopyStatement) -> Result<Outcome, Stop> {
        let as_text = super::binary_copy::as_text(copy)?;
        let (copy, format) = (
            as_text.as_ref().unwrap_or(copy),
            i8::from(as_text.is_some()),
        );
        let width = self.session.copy_width(copy)?;
        self.socket.send(CopyInResponse::new(
            format,
            width as i16,
            vec![format.into(); width],
        ))?;
        let mut data = Vec::new();
        loop {
            match self.receive()? {
                Request::CopyData(chunk) if data.len() + chunk.data.len() > MAX_MESSAGE => {
                    return Err(error!(
                        PROGRAM_LIMIT_EXCEEDED,
                        "one COPY may hold at most {} MB",
                        MAX_MESSAGE >> 20
                    )
                    .into());
                }
                Request::CopyData(chunk) => data.extend_from_slice(&chunk.data),
                Request::CopyDone(_) => break,
                Request::CopyFail(fail) => {
                    return Err(
                        error!(QUERY_CANCELED, "COPY from stdin failed: {}", fail.message).into(),
                    );
                }
                Request::Flush(_) | Request::Sync(_) => {}
                _ => {
                    return Ok(self
                        .socket
                        .violation("unexpected message during COPY from stdin")?);
                }
            }
        }
        if as_text.is_some() {
            let types = self.session.copy_types(copy)?;
            data = self
                .session
                .allowance()
                .during(|| super::binary_copy::read(&data, &types, &self.session))
                .flatten()?
                .into();
        }
        Ok(self.session.copy_from(copy, results::utf8(&data)?)?)
    }

    fn copy_out(&mut self, copy: &CopyStatement) -> Result<Outcome, Stop> {
        let as_text = super::binary_copy::as_text(copy)?;
        let format = i8::from(as_text.is_some());
        let (outcome, lines) = match as_text {
            Some(copy) => {
                let outcome = self.session.copy_rows(&copy)?;
                let messages = super::binary_copy::write(&outcome, &self.session)?;
                (outcome, messages)
            }
            None => self
                .session
                .copy_to(copy)
                .map(|(outcome, lines)| (outcome, lines.into_iter().map(Into::into).collect()))?,
        };
        let width = outcome.columns.len();
        self.socket.send(CopyOutResponse::new(
            format,
            width as i16,
            vec![format.into(); width],
        ))?;
        lines
            .into_iter()
            .try_for_each(|line| self.socket.send(CopyData::new(line)))?;
        self.socket.send(CopyDone::new())?;
        Ok(Outcome::command("COPY").with_count(outcome.count))
    }
}

/// Whether it only marks a transaction or changes a setting. In the request log, it would hide the
/// statement that did the work.
fn is_housekeeping(statement: &Statement) -> bool {
    let sets = |it: &SelectItem| matches!(&it.expr.kind, ExprKind::Call(call) if call.name.name == "set_config");
    match statement {
        Statement::Query(query) => {
            matches!(&query.body, QueryBody::Select(it) if it.from.is_empty() && it.items.iter().all(sets))
        }
        _ => matches!(
            statement,
            Statement::Transaction(_)
                | Statement::Set(_)
                | Statement::ResetAll
                | Statement::Discard(_)
        ),
    }
}
