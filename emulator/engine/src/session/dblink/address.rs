//! Reading a connection string, and deciding as Supabase's Postgres would whether it gets in.

use std::collections::HashMap;

use emulator_types::{Error, Result, error, password_matches};
use percent_encoding::percent_decode_str;

use crate::session::{Database, Identity, Session};

/// Those of Supabase's roles that have not been given another.
const USUAL_PASSWORD: &str = "postgres";
/// The keywords that change nothing about a connection within one process.
const IDLE_KEYWORDS: [&str; 6] = [
    "connect_timeout",
    "keepalives",
    "keepalives_idle",
    "client_encoding",
    "gssencmode",
    "sslmode",
];

type Keywords = HashMap<String, String>;

fn unreachable(detail: String) -> Error {
    error!(
        SQLCLIENT_UNABLE_TO_ESTABLISH_SQLCONNECTION,
        "could not establish connection"
    )
    .with_detail(detail)
}

fn needs_password(detail: &str) -> Error {
    error!(
        S_R_E_PROHIBITED_SQL_STATEMENT_ATTEMPTED,
        "password or GSSAPI delegated credentials required"
    )
    .with_detail(detail)
}

/// `user:password@host:port/database?name=value`
fn from_uri(uri: &str) -> Keywords {
    let (uri, query) = uri.split_once('?').unwrap_or((uri, ""));
    let (authority, database) = uri.split_once('/').unwrap_or((uri, ""));
    let (credentials, place) = authority.rsplit_once('@').unwrap_or(("", authority));
    let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
    let (host, port) = place
        .rsplit_once(':')
        .filter(|it| !it.1.ends_with(']'))
        .unwrap_or((place, ""));
    let parts = [
        ("user", user),
        ("password", password),
        ("host", host.trim_matches(['[', ']'])),
        ("port", port),
        ("dbname", database),
    ];
    let all = parts
        .into_iter()
        .chain(query.split('&').filter_map(|it| it.split_once('=')));
    all.map(|(name, value)| {
        (
            name.to_owned(),
            percent_decode_str(value).decode_utf8_lossy().into_owned(),
        )
    })
    .collect()
}

/// `name=value name='a value'`
fn from_pairs(mut rest: &str) -> Result<Keywords> {
    let mut keywords = Keywords::new();
    while !rest.trim().is_empty() {
        let Some((name, after)) = rest.split_once('=') else {
            return Err(unreachable(format!(
                "missing \"=\" after \"{}\" in connection info string",
                rest.trim()
            )));
        };
        let is_quoted = after.trim_start().starts_with('\'');
        let (mut characters, mut value) = (
            after.trim_start()[usize::from(is_quoted)..].chars(),
            String::new(),
        );
        while let Some(next) = characters.next().filter(|it| {
            if is_quoted {
                *it != '\''
            } else {
                !it.is_whitespace()
            }
        }) {
            value.extend(if next == '\\' {
                characters.next()
            } else {
                Some(next)
            });
        }
        keywords.insert(name.trim().to_owned(), value);
        rest = characters.as_str();
    }
    Ok(keywords)
}

/// Whether the server asks for a password at this address. `None` for another server.
fn asks_password(host: &str, port: &str) -> Option<bool> {
    match (host, port) {
        // Supabase's pg_hba.conf trusts the container's own socket and loopback.
        ("" | "localhost" | "127.0.0.1" | "::1", "5432") => Some(false),
        ("db" | "db.supabase.internal", "5432")
        | ("host.docker.internal" | "172.17.0.1", "54322") => Some(true),
        (container, "5432")
            if container.starts_with("supabase_db_") && !container.contains('.') =>
        {
            Some(true)
        }
        _ => None,
    }
}

impl Session {
    /// A session of this server, as a connection string asks for it. No socket is ever opened.
    pub(super) fn dial(&self, text: &str) -> Result<Session> {
        let uri = text
            .strip_prefix("postgresql://")
            .or(text.strip_prefix("postgres://"));
        let parsed = uri.map_or_else(|| from_pairs(text), |uri| Ok(from_uri(uri)));
        let is_superuser = self
            .catalog()
            .is_superuser(crate::bind::Context::current_role(self));
        if !is_superuser
            && !parsed
                .as_ref()
                .is_ok_and(|it| it.get("password").is_some_and(|it| !it.is_empty()))
        {
            return Err(needs_password(
                "Non-superusers must provide a password in the connection string or send delegated GSSAPI credentials.",
            ));
        }
        let mut keywords = parsed?;
        let mut take = |name: &str| keywords.remove(name).filter(|it| !it.is_empty());
        let (host, port) = (
            take("hostaddr").or(take("host")).unwrap_or_default(),
            take("port").unwrap_or("5432".into()),
        );
        let (user, password) = (take("user").unwrap_or("postgres".into()), take("password"));
        let (name, application) = (
            take("dbname").unwrap_or(user.clone()),
            take("application_name"),
        );
        let Some(asks) = asks_password(&host, &port) else {
            let hint = "The emulator connects only to itself, as host=db.";
            return Err(
                Error::unsupported(format!("dblink to the server {host}:{port}")).with_hint(hint),
            );
        };
        keywords.retain(|name, value| {
            !IDLE_KEYWORDS.contains(&&**name)
                || value.starts_with("require")
                || value.starts_with("verify")
        });
        if let Some(keyword) = keywords.keys().min() {
            return Err(Error::unsupported(format!(
                "the dblink connection option {keyword}"
            )));
        }
        let refused = |why: String| {
            unreachable(format!(
                "connection to server at \"{host}\", port {port} failed: FATAL:  {why}"
            ))
        };
        let database = self
            .database_named(&name)
            .ok_or_else(|| refused(format!("database \"{name}\" does not exist")))?;
        let catalog = database.catalog();
        let role = catalog.role_named(&user);
        let is_of_platform =
            matches!(&*user, "postgres" | "authenticator") || user.starts_with("supabase_");
        let known = role.and_then(|it| {
            it.password
                .as_deref()
                .or(is_of_platform.then_some(USUAL_PASSWORD))
        });
        let is_right = |(known, given): (&str, String)| password_matches(&given, &user, known);
        if asks && !known.zip(password).is_some_and(is_right) {
            return Err(refused(format!(
                "password authentication failed for user \"{user}\""
            )));
        }
        if !role.is_some_and(|it| it.login) {
            return Err(refused(format!(
                "role \"{user}\" is not permitted to log in"
            )));
        }
        if !asks && !is_superuser {
            let detail = "Non-superusers may only connect using credentials they provide, eg: password in connection string or delegated GSSAPI credentials";
            return Err(needs_password(detail).with_hint(
                "Ensure provided credentials match target server's authentication method.",
            ));
        }
        let mut identity = Identity::new(user);
        identity
            .settings
            .extend(application.map(|it| ("application_name", it.into())));
        let mut session = database.session_as(&identity)?;
        session.cluster = self.cluster.clone();
        Ok(session)
    }

    fn database_named(&self, name: &str) -> Option<Database> {
        match name == self.catalog().database().name {
            true => Some(self.database.clone()),
            false => self.cluster.as_ref()?.find(name),
        }
    }
}
