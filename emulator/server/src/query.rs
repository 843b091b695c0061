//! A developer's own SQL, from `emulator sql` and the control API.

use emulator_engine::syntax_error;
use emulator_engine::{Outcome, Parameters, Prepared, Session, TransactionStatus};
use emulator_platform::{Sandbox, check_result_size, write_result};
use emulator_syntax::parse_statements;
use emulator_types::{Error, Result, SqlState, Type, Value, from_json, print, write_json};
use serde_json::value::RawValue;

const CLAIMS_OF_USER: &str = "
    select coalesce(nullif(role, ''), 'authenticated'), jsonb_build_object(
      'sub', id, 'aud', aud, 'role', coalesce(nullif(role, ''), 'authenticated'),
      'email', coalesce(email, ''), 'phone', coalesce(phone, ''),
      'app_metadata', coalesce(raw_app_meta_data, '{}'), 'user_metadata', coalesce(raw_user_meta_data, '{}'),
      'aal', 'aal1', 'is_anonymous', is_anonymous)::text
    from auth.users where lower(email) = lower($1) or id::text = $1";

/// A session as `postgres`, or as REST would run a request of `actor`: a user's email or id, or
/// the name of a role.
pub fn open_session(sandbox: &Sandbox, actor: Option<&str>) -> Result<Session> {
    let database = &sandbox.database;
    let Some(actor) = actor.filter(|&actor| actor != "postgres") else {
        return database.session("postgres");
    };
    let (role, claims) = if database.catalog().role_named(actor).is_some() {
        (
            actor.to_owned(),
            serde_json::json!({"role": actor}).to_string(),
        )
    } else {
        let found = database
            .session("postgres")?
            .query(CLAIMS_OF_USER, &[actor.into()])?;
        let unknown = || {
            Error::new(
                SqlState::INVALID_AUTHORIZATION_SPECIFICATION,
                format!("there is no user or role \"{actor}\""),
            )
        };
        let user = found.rows.first().ok_or_else(unknown)?;
        (user[0].text()?.to_owned(), user[1].text()?.to_owned())
    };
    let mut session = database.session("authenticator")?;
    session.set_config("search_path", "public, extensions", false)?;
    session.set_config("request.jwt.claims", &claims, false)?;
    session.set_role(&role, false)?;
    Ok(session)
}

/// A result's column names.
pub fn column_names(outcome: &Outcome) -> Vec<String> {
    outcome
        .columns
        .iter()
        .map(|column| column.name.clone())
        .collect()
}

/// A result's rows, with each value as `write` gives it.
pub fn cells(outcome: &Outcome, write: impl Fn(&Value) -> String) -> Result<Vec<Vec<String>>> {
    let mut size = 0;
    let mut cell = |value| {
        let text = write_result(|| write(value))?;
        size += text.len();
        check_result_size(size).map(|()| text)
    };
    let rows = outcome.rows.iter();
    rows.map(|row| row.iter().map(&mut cell).collect())
        .collect()
}

/// A value as Postgres prints it, unless it is null.
pub fn as_text(value: &Value, session: &Session) -> Option<String> {
    (!value.is_null()).then(|| print(value, session))
}

/// A value as `to_json` gives it.
pub fn as_json(value: &Value, session: &Session) -> String {
    let mut json = String::new();
    write_json(value, session, &mut json);
    json
}

/// Runs one statement whose parameters are JSON. Each is converted to the type that the statement
/// wants there, so an array serves for `int[]` and for `jsonb` alike. A string is always read as
/// that type's text.
pub fn run_with_json(
    session: &mut Session,
    sql: &str,
    params: &[Box<RawValue>],
) -> Result<Outcome> {
    let mut values = Vec::new();
    for (index, param) in params.iter().map(|param| param.get()).enumerate() {
        values.push(match param.as_bytes().first() {
            Some(b'n') => Value::Null,
            Some(b'"') => serde_json::from_str::<String>(param)
                .map_err(|_| Error::invalid_input("text", param))?
                .into(),
            Some(b'[') => {
                let ty = parameter_type(session, sql, index)?;
                let as_text = || from_json(param, ty, -1, session).map(|it| print(&it, session));
                session.allowance().during(as_text)??.into()
            }
            _ => param.into(),
        });
    }
    session.query(sql, &values)
}

fn parameter_type(session: &mut Session, sql: &str, index: usize) -> Result<Type> {
    let statement = parse_statements(sql)
        .map_err(syntax_error)?
        .into_iter()
        .next();
    let described = statement
        .map(|parsed| session.describe(&Prepared::new(parsed.statement), Parameters::default()));
    let wanted = described
        .transpose()?
        .and_then(|description| description.parameters.get(index).copied());
    Ok(wanted.unwrap_or(Type::JSON))
}

/// Fails if the statements left a transaction open, as its work is about to be undone.
pub fn require_closed(session: &Session) -> Result<()> {
    match session.status() {
        TransactionStatus::Idle => Ok(()),
        _ => Err(Error::new(
            SqlState::ACTIVE_SQL_TRANSACTION,
            "the transaction was left open, and has been rolled back",
        )
        .with_hint("End it with COMMIT or ROLLBACK.")),
    }
}
