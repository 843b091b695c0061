//! The built-in functions of settings, sequences, locks and the connection.

use std::time::Duration;

use emulator_syntax::ast::LockMode;
use emulator_types::{Array, Env, Result, Type, Value, bail, error};

use super::Session;
use super::parameters::unrecognized;
use crate::catalog::{Oid, Privileges};
use crate::execute::{Runtime, sequences};
use crate::outcome::Severity;
use crate::plan::FunctionOf;
use crate::transaction::{Lifetime, Patience, Tag};

type F = FunctionOf<Session>;

const ONE_KEY: &[Type] = &[Type::INT8];
const TWO_KEYS: &[Type] = &[Type::INT4, Type::INT4];

/// Adds both overloads of each advisory lock function to a list.
macro_rules! with_advisory {
    ([$($plain:expr),* $(,)?], $($name:literal $returns:ident $body:expr;)*) => {
        &[
            $($plain,)*
            $(
                F::new($name, ONE_KEY, Type::$returns, $body).volatile(),
                F::new($name, TWO_KEYS, Type::$returns, $body).volatile(),
            )*
        ]
    };
}

pub(super) static FUNCTIONS: &[F] = with_advisory!(
    [
        F::new("current_setting", &[Type::TEXT], Type::TEXT, current_setting),
        F::new("current_setting", &[Type::TEXT, Type::BOOL], Type::TEXT, current_setting),
        F::new("set_config", &[Type::TEXT, Type::TEXT, Type::BOOL], Type::TEXT, set_config).volatile().called_on_null(),
        F::new("nextval", &[Type::REGCLASS], Type::INT8, nextval).volatile(),
        F::new("currval", &[Type::REGCLASS], Type::INT8, currval).volatile(),
        F::new("lastval", &[], Type::INT8, lastval).volatile(),
        F::new("setval", &[Type::REGCLASS, Type::INT8], Type::INT8, setval).volatile(),
        F::new("setval", &[Type::REGCLASS, Type::INT8, Type::BOOL], Type::INT8, setval).volatile(),
        F::new("current_user", &[], Type::NAME, current_user),
        F::new("getpgusername", &[], Type::NAME, current_user),
        F::new("session_user", &[], Type::NAME, |s, _| Ok(s.catalog().role_name(s.session_role()).into())),
        F::new("current_database", &[], Type::NAME, |s, _| Ok((&s.catalog().database().name).into())),
        F::new("current_schema", &[], Type::NAME, current_schema),
        F::new("current_schemas", &[Type::BOOL], Type::NAME_ARRAY, current_schemas),
        super::input::IS_VALID,
        super::input::ERROR_INFO,
        F::new("version", &[], Type::TEXT, version),
        F::new("pg_backend_pid", &[], Type::INT4, |s, _| Ok(s.id().into())),
        F::new("pg_trigger_depth", &[], Type::INT4, |s, _| Ok(s.state.writes.triggered.len().into())),
        F::new("pg_is_in_recovery", &[], Type::BOOL, |_, _| Ok(false.into())),
        F::new("pg_client_encoding", &[], Type::NAME, |_, _| Ok("UTF8".into())),
        F::new("getdatabaseencoding", &[], Type::NAME, |_, _| Ok("UTF8".into())),
        // As over a Unix socket: no client's address reaches the engine.
        F::new("inet_client_addr", &[], Type::INET, |_, _| Ok(Value::Null)),
        F::new("inet_client_port", &[], Type::INT4, |_, _| Ok(Value::Null)),
        F::new("inet_server_addr", &[], Type::INET, |_, _| Ok(Value::Null)),
        F::new("inet_server_port", &[], Type::INT4, |_, _| Ok(Value::Null)),
        F::new("txid_current", &[], Type::INT8, transaction_id),
        // No SQL can spell this name. The binder calls it with a row's identifier.
        F::new(crate::bind::XMIN, &[Type::INT8], Type::XID, |s, a| Ok(s.transaction.author_of(a[0].int()?.into()).into())),
        F::new("pg_current_xact_id", &[], Type::XID8, transaction_id),
        F::new("txid_current_if_assigned", &[], Type::INT8, |s, _| Ok(s.backend().transaction_id().into())),
        F::new("pg_current_xact_id_if_assigned", &[], Type::XID8, |s, _| Ok(s.backend().transaction_id().into())),
        F::new("pg_notify", &[Type::TEXT, Type::TEXT], Type::VOID, pg_notify).volatile().called_on_null(),
        F::new("pg_sleep", &[Type::FLOAT8], Type::VOID, |s, a| sleep(s, a[0].float()?)).volatile(),
        F::new("pg_sleep_for", &[Type::INTERVAL], Type::VOID, |s, a| sleep(s, a[0].interval()?.span() as f64 / 1e6)).volatile(),
        F::new("pg_sleep_until", &[Type::TIMESTAMPTZ], Type::VOID, sleep_until).volatile(),
        F::new("pg_advisory_unlock_all", &[], Type::VOID, unlock_all).volatile(),
    ],
    "pg_advisory_lock" VOID lock::<false, false>;
    "pg_advisory_lock_shared" VOID lock::<true, false>;
    "pg_advisory_xact_lock" VOID lock::<false, true>;
    "pg_advisory_xact_lock_shared" VOID lock::<true, true>;
    "pg_try_advisory_lock" BOOL try_lock::<false, false>;
    "pg_try_advisory_lock_shared" BOOL try_lock::<true, false>;
    "pg_try_advisory_xact_lock" BOOL try_lock::<false, true>;
    "pg_try_advisory_xact_lock_shared" BOOL try_lock::<true, true>;
    "pg_advisory_unlock" BOOL unlock::<false>;
    "pg_advisory_unlock_shared" BOOL unlock::<true>;
);

fn current_setting(session: &mut Session, args: &[Value]) -> Result<Value> {
    let name = args[0].text()?;
    match session.setting(name) {
        None if !args.get(1).is_some_and(Value::is_true) => Err(unrecognized(name)),
        value => Ok(value.into()),
    }
}

fn set_config(session: &mut Session, args: &[Value]) -> Result<Value> {
    let Some(name) = args[0].as_text() else {
        bail!(NULL_VALUE_NOT_ALLOWED, "SET requires parameter name");
    };
    session.assign_setting(name, args[1].as_text().map(Into::into), args[2].is_true())?;
    Ok(session.setting(name).into())
}

/// The sequence that an argument names, if the role has one of some privileges on it.
fn permitted_sequence(session: &Session, argument: &Value, any_of: Privileges) -> Result<Oid> {
    let sequence = sequences::sequence(session, argument.int()? as Oid)?;
    if !session
        .catalog()
        .has_table_privilege(session.current_role(), sequence, any_of)
    {
        bail!(
            INSUFFICIENT_PRIVILEGE,
            "permission denied for sequence {}",
            sequence.name
        );
    }
    Ok(sequence.oid)
}

fn nextval(session: &mut Session, args: &[Value]) -> Result<Value> {
    let sequence = permitted_sequence(session, &args[0], Privileges::USAGE | Privileges::UPDATE)?;
    session.nextval(sequence).map(Value::Int)
}

fn currval(session: &mut Session, args: &[Value]) -> Result<Value> {
    let sequence = permitted_sequence(session, &args[0], Privileges::USAGE | Privileges::SELECT)?;
    sequences::currval(session, sequence).map(Value::Int)
}

fn lastval(session: &mut Session, _: &[Value]) -> Result<Value> {
    let last = session
        .state
        .drawn
        .last
        .filter(|sequence| session.catalog().relation(*sequence).is_some());
    let last = last.ok_or_else(|| {
        error!(
            OBJECT_NOT_IN_PREREQUISITE_STATE,
            "lastval is not yet defined in this session"
        )
    })?;
    currval(session, &[last.into()])
}

fn setval(session: &mut Session, args: &[Value]) -> Result<Value> {
    let sequence = permitted_sequence(session, &args[0], Privileges::UPDATE)?;
    session.setval(
        sequence,
        args[1].int()?,
        args.get(2).is_none_or(Value::is_true),
    )?;
    Ok(args[1].clone())
}

fn current_user(session: &mut Session, _: &[Value]) -> Result<Value> {
    Ok(session.catalog().role_name(session.current_role()).into())
}

fn current_schema(session: &mut Session, _: &[Value]) -> Result<Value> {
    if crate::ddl::creates_temporary(session) {
        return Ok(crate::ddl::Editor::temp_schema_name(session).into());
    }
    let first = session.search_path().explicit.first().copied();
    Ok(first
        .map(|schema| session.catalog().schema_name(schema))
        .into())
}

fn current_schemas(session: &mut Session, args: &[Value]) -> Result<Value> {
    let path = session.search_path();
    let schemas = if args[0].is_true() {
        &path.schemas
    } else {
        &path.explicit
    };
    Ok(Array::of(
        Type::NAME,
        schemas
            .iter()
            .map(|schema| session.catalog().schema_name(*schema)),
    )
    .into())
}

fn version(session: &mut Session, _: &[Value]) -> Result<Value> {
    let version = session.setting("server_version").unwrap_or_default();
    let (architecture, ours) = (std::env::consts::ARCH, env!("CARGO_PKG_VERSION"));
    Ok(format!(
        "PostgreSQL {version} on {architecture}, emulated by the Supabase emulator {ours}, 64-bit"
    )
    .into())
}

fn transaction_id(session: &mut Session, _: &[Value]) -> Result<Value> {
    Ok(session.transaction.show_id().into())
}

fn pg_notify(session: &mut Session, args: &[Value]) -> Result<Value> {
    let [channel, payload] = [0, 1].map(|index| args[index].as_text().unwrap_or_default());
    session.notify(channel, payload).map(|()| Value::void())
}

fn sleep(session: &mut Session, seconds: f64) -> Result<Value> {
    let duration = Duration::try_from_secs_f64(seconds.max(0.0)).unwrap_or(Duration::MAX);
    session
        .transaction
        .budget()
        .sleep(duration)
        .map(|()| Value::void())
}

fn sleep_until(session: &mut Session, args: &[Value]) -> Result<Value> {
    let microseconds = args[0].timestamp()?.saturating_sub(session.clock_time());
    sleep(session, microseconds as f64 / 1e6)
}

fn advisory_lock(args: &[Value], shared: bool) -> Result<(Tag, LockMode)> {
    let second = args.get(1).and_then(Value::as_int).map(|key| key as i32);
    let mode = if shared {
        LockMode::Share
    } else {
        LockMode::Exclusive
    };
    Ok((Tag::Advisory(args[0].int()?, second), mode))
}

fn lifetime(is_transactional: bool) -> Lifetime {
    if is_transactional {
        Lifetime::Transaction
    } else {
        Lifetime::Session
    }
}

fn lock<const SHARED: bool, const TRANSACTIONAL: bool>(
    session: &mut Session,
    args: &[Value],
) -> Result<Value> {
    let (tag, mode) = advisory_lock(args, SHARED)?;
    (session.transaction_mut()).lock(tag, mode, Patience::Wait, lifetime(TRANSACTIONAL))?;
    Ok(Value::void())
}

fn try_lock<const SHARED: bool, const TRANSACTIONAL: bool>(
    session: &mut Session,
    args: &[Value],
) -> Result<Value> {
    let (tag, mode) = advisory_lock(args, SHARED)?;
    let transaction = session.transaction_mut();
    Ok(transaction
        .lock(tag, mode, Patience::GiveUp, lifetime(TRANSACTIONAL))?
        .into())
}

fn unlock<const SHARED: bool>(session: &mut Session, args: &[Value]) -> Result<Value> {
    let (tag, mode) = advisory_lock(args, SHARED)?;
    let was_held = session.transaction.unlock(tag, mode);
    if !was_held {
        let report = error!(WARNING, "you don't own a lock of type {mode:?}Lock");
        session.notice(Severity::Warning, report);
    }
    Ok(was_held.into())
}

fn unlock_all(session: &mut Session, _: &[Value]) -> Result<Value> {
    session.transaction.unlock_all();
    Ok(Value::void())
}
