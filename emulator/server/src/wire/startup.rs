//! The start of a connection. The port is only on loopback, so no password is asked for.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use emulator_engine::Session;
use emulator_platform::{RequestLog, Sandbox};
use emulator_types::{Result, bail, error};
use pgwire::messages::response::{GssEncResponse, SslResponse};
use pgwire::messages::startup::{
    Authentication, BackendKeyData, NegotiateProtocolVersion, SecretKey, Startup,
};
use pgwire::messages::{
    PgWireFrontendMessage as Request, ProtocolVersion, SslNegotiationMetaMessage as Encryption,
};

use super::{Connection, Port, Socket};

const STARTUP_TIMEOUT: Duration = Duration::from_secs(60);

impl Connection {
    /// Logs a client in. Gives `None` for a cancel request, which is all that its connection says.
    pub fn accept(mut socket: Socket, port: &Port) -> io::Result<Option<(Self, Arc<Sandbox>)>> {
        let Some(startup) = read_startup(&mut socket, port)? else {
            return Ok(None);
        };
        let extensions: Vec<_> = startup
            .parameters
            .keys()
            .filter(|name| name.starts_with("_pq_."))
            .cloned()
            .collect();
        if startup.protocol_number_minor > 0 || !extensions.is_empty() {
            socket.send(NegotiateProtocolVersion::new(
                ProtocolVersion::PROTOCOL3_0.into(),
                extensions,
            ))?;
        }
        let (session, sandbox, log) =
            log_in(port, &startup.parameters).or_else(|error| socket.fatal(&error))?;
        let key = (session.id(), uuid::Uuid::new_v4().as_u128() as i32);
        socket.send(Authentication::Ok)?;
        socket.send(BackendKeyData::new(key.0, SecretKey::I32(key.1)))?;
        port.cancellers
            .lock()
            .insert(key, session.backend().clone());
        let connection = Self::new(socket, session, key, log);
        Ok(Some((connection, sandbox)))
    }
}

fn read_startup(socket: &mut Socket, port: &Port) -> io::Result<Option<Startup>> {
    loop {
        match socket.receive(Some(STARTUP_TIMEOUT))? {
            Some(Request::SslNegotiation(Encryption::PostgresSsl(_))) => {
                socket.send(SslResponse::Refuse)?
            }
            Some(Request::SslNegotiation(Encryption::PostgresGss(_))) => {
                socket.send(GssEncResponse::Refuse)?
            }
            Some(Request::SslNegotiation(Encryption::None)) => {
                socket.context.awaiting_frontend_ssl = false
            }
            Some(Request::Startup(startup)) => {
                socket.context.awaiting_frontend_startup = false;
                return Ok(Some(startup));
            }
            Some(Request::CancelRequest(request)) => {
                if let SecretKey::I32(secret) = request.secret_key
                    && let Some(canceller) = port.cancellers.lock().get(&(request.pid, secret))
                {
                    canceller.cancel();
                }
                return Ok(None);
            }
            _ => return Ok(None),
        }
    }
}

fn log_in(
    port: &Port,
    parameters: &BTreeMap<String, String>,
) -> Result<(Session, Arc<Sandbox>, Option<Arc<RequestLog>>)> {
    let Some(user) = parameters.get("user") else {
        bail!(
            INVALID_AUTHORIZATION_SPECIFICATION,
            "no PostgreSQL user name specified in startup packet"
        );
    };
    // Supabase's pooler takes `role.project`.
    let user = user.strip_suffix(".pooler-dev").unwrap_or(user);
    let name = parameters.get("database").map_or(user, String::as_str);
    let created = port.cluster.created(name);
    // A created database lasts as long as the main sandbox does.
    let sandbox = match name == "postgres" || created.is_some() {
        true => port.backend.main.clone(),
        false => port.backend.sandboxes.get(name).ok_or_else(|| {
            error!(INVALID_CATALOG_NAME, "database \"{name}\" does not exist").with_hint(
                "The databases are those of pg_database, and each living sandbox under its id.",
            )
        })?,
    };
    let mut session = created
        .as_ref()
        .unwrap_or(&sandbox.database)
        .session(user)?;
    session.join_cluster(port.cluster.clone());
    if !session
        .catalog()
        .role_named(user)
        .is_some_and(|role| role.login)
    {
        bail!(
            INVALID_AUTHORIZATION_SPECIFICATION,
            "role \"{user}\" is not permitted to log in"
        );
    }
    for (name, value) in parameters {
        match name.as_str() {
            "user" | "database" => {}
            "replication" => bail!(
                FEATURE_NOT_SUPPORTED,
                "replication is not supported by the emulator"
            ),
            "options" => settings_in(value)
                .iter()
                .try_for_each(|(name, value)| session.set_config(name, value, false))?,
            extension if extension.starts_with("_pq_.") => {}
            _ => session.set_config(name, value, false)?,
        }
    }
    session.keep_settings_as_defaults();
    let log = created.is_none().then(|| sandbox.log.clone());
    Ok((session, sandbox, log))
}

/// Reads `-c name=value` and `--name=value`. A backslash keeps a space in a value.
fn settings_in(options: &str) -> Vec<(String, String)> {
    let options = options.replace("\\ ", "\0");
    let assignments = options.split_whitespace().filter_map(|word| {
        let (name, value) = word
            .strip_prefix("--")
            .or(word.strip_prefix("-c"))
            .unwrap_or(word)
            .split_once('=')?;
        Some((name.replace('-', "_"), value.replace('\0', " ")))
    });
    assignments.collect()
}
