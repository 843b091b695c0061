//! The sessions of the database and their locks, and the functions that interrupt one.

use std::sync::Arc;
use std::time::{Duration, Instant};

use emulator_syntax::ast::LockMode;
use emulator_types::{Result, Type, Value, bail, error};

use super::{Inspector, Scan, Source, array, emit};
use crate::catalog::{Catalog, DATABASE, Oid};
use crate::outcome::Severity;
use crate::transaction::{Backend, LockStatus, Pid, Tag};

pub(super) const SOURCES: &[Source] = &[
    Source::new(
        "pg_stat_activity",
        "datid, datname, pid, usesysid, usename, application_name, backend_start, xact_start,
        query_start, state_change, wait_event_type, wait_event, state, backend_xid, query,
        backend_type",
        activity,
    ),
    Source::new(
        "pg_locks",
        "locktype, database, relation, virtualxid, transactionid, classid, objid, objsubid,
        virtualtransaction, pid, mode, granted, fastpath = false",
        locks,
    ),
];

fn has_role(catalog: &Catalog, role: Oid, name: &str) -> bool {
    catalog.is_superuser(role)
        || (catalog.role_named(name)).is_some_and(|it| catalog.has_privileges_of(role, it.oid))
}

/// As Postgres shows it. There, a wait for a row or a name is one for the transaction that has it.
fn lock_type(tag: Tag) -> &'static str {
    match tag {
        Tag::Relation(_) => "relation",
        Tag::Row(_) | Tag::Transaction(_) | Tag::Name(_) => "transactionid",
        Tag::Object(_) => "object",
        Tag::Advisory(..) => "advisory",
    }
}

fn mode_name(mode: LockMode) -> String {
    format!("{mode:?}Lock")
}

fn activity(scan: &mut Scan) -> Result<()> {
    let (catalog, role) = (scan.catalog(), scan.session.current_role());
    let shared = scan.session.transaction().shared();
    let (backends, statuses) = (shared.backends(), shared.lock_statuses());
    let sees_all =
        (["pg_read_all_stats", "pg_monitor"].iter()).any(|it| has_role(&catalog, role, it));
    for backend in backends {
        let now = backend.activity.lock().clone();
        let is_running = now.is_running || !backend.has_client() && now.transaction_start.is_some();
        let awaited = (statuses.iter()).find(|it| it.pid == backend.pid && !it.is_granted);
        let wait = match awaited {
            Some(status) => Some(("Lock", lock_type(status.tag))),
            None if now.is_sleeping => Some(("Timeout", "PgSleep")),
            None => (!is_running).then_some(("Client", "ClientRead")),
        };
        let state = match now.transaction_start {
            _ if is_running => "active",
            None => "idle",
            Some(_) if now.is_failed => "idle in transaction (aborted)",
            Some(_) => "idle in transaction",
        };
        let may_see = sees_all || catalog.has_privileges_of(role, backend.login);
        let time = |time: Option<i64>| time.filter(|_| may_see).map(Value::TimestampTz);
        let wait = wait.filter(|_| may_see);
        let query = match may_see {
            true => now.query.as_deref().unwrap_or_default(),
            false => "<insufficient privilege>",
        };
        emit! { scan,
            DATABASE, &catalog.database().name, backend.pid, backend.login,
            catalog.role_name(backend.login), now.application.as_deref().unwrap_or_default(),
            time(Some(backend.start)), time(now.transaction_start.filter(|_| !now.is_failed)),
            time(now.query_start.or(now.transaction_start)), time(Some(now.state_change)),
            wait.map(|it| it.0), wait.map(|it| it.1), may_see.then_some(state),
            backend.transaction_id(), query, may_see.then_some("client backend"),
        }
    }
    Ok(())
}

/// The columns of `pg_locks` that say what is locked.
#[derive(Default)]
struct Target {
    kind: &'static str,
    database: Option<Oid>,
    relation: Option<Oid>,
    virtual_id: Option<String>,
    transaction: Option<i64>,
    key: [Option<u32>; 3],
}

fn virtual_id(pid: Pid) -> String {
    format!("{pid}/1")
}

fn locks(scan: &mut Scan) -> Result<()> {
    let shared = scan.session.transaction().shared();
    let backends = shared.backends();
    let mut lines = Vec::new();
    for backend in &backends {
        let activity = backend.activity.lock().clone();
        let is_open = activity.transaction_start.is_some() && !activity.is_failed;
        let own = [
            is_open.then(|| Target {
                kind: "virtualxid",
                virtual_id: Some(virtual_id(backend.pid)),
                ..Target::default()
            }),
            backend.transaction_id().map(|id| Target {
                kind: "transactionid",
                transaction: Some(id),
                ..Target::default()
            }),
        ];
        let own = own.into_iter().flatten();
        lines.extend(own.map(|target| (target, backend.pid, LockMode::Exclusive, true)));
    }
    for LockStatus {
        tag,
        pid,
        mut mode,
        is_granted,
    } in shared.lock_statuses()
    {
        let mut target = Target {
            kind: lock_type(tag),
            database: Some(DATABASE),
            ..Target::default()
        };
        match tag {
            Tag::Relation(oid) => target.relation = Some(oid),
            Tag::Advisory(key, None) => target.key = [(key >> 32) as u32, key as u32, 1].map(Some),
            Tag::Advisory(key, Some(second)) => {
                target.key = [key as u32, second as u32, 2].map(Some)
            }
            _ if is_granted => continue,
            Tag::Object(oid) => target.key = [None, Some(oid), Some(0)],
            Tag::Row(_) | Tag::Transaction(_) | Tag::Name(_) => {
                let blockers = shared.blocking_pids(pid);
                let mut owners = backends.iter().filter(|it| blockers.contains(&it.pid));
                target.transaction = owners.find_map(|it| it.transaction_id());
                (target.database, mode) = (None, LockMode::Share);
            }
        }
        lines.push((target, pid, mode, is_granted));
    }
    lines.sort_by_key(|(it, pid, mode, _)| (*pid, it.kind, it.relation, it.key, *mode));
    for (it, pid, mode, is_granted) in lines {
        emit! { scan,
            it.kind, it.database, it.relation, it.virtual_id, it.transaction, it.key[0], it.key[1],
            it.key[2], virtual_id(pid), pid, mode_name(mode), is_granted,
        }
    }
    Ok(())
}

/// `pg_blocking_pids`.
pub(super) fn blocking_pids(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let pids = (session.transaction().shared()).blocking_pids(args[0].int()? as Pid);
    Ok(array(Type::INT4, pids))
}

fn backend(session: &dyn Inspector, pid: i64) -> Option<Arc<Backend>> {
    let backends = session.transaction().shared().backends();
    backends.into_iter().find(|it| i64::from(it.pid) == pid)
}

/// The backend that the role wants to interrupt, or `None` with a warning if there is none.
fn signalled(
    session: &mut dyn Inspector,
    pid: i64,
    [verb, noun, participle]: [&str; 3],
) -> Result<Option<Arc<Backend>>> {
    let Some(backend) = backend(session, pid) else {
        let report = error!(WARNING, "PID {pid} is not a PostgreSQL backend process");
        session.notice(Severity::Warning, report);
        return Ok(None);
    };
    let (catalog, role) = (session.catalog(), session.current_role());
    let objects = if noun == "query" {
        "queries"
    } else {
        "processes"
    };
    let detail = if catalog.is_superuser(backend.login) && !catalog.is_superuser(role) {
        format!(
            "Only roles with the SUPERUSER attribute may {verb} {objects} of roles with the SUPERUSER attribute."
        )
    } else if !catalog.has_privileges_of(role, backend.login)
        && !has_role(catalog, role, "pg_signal_backend")
    {
        format!(
            "Only roles with privileges of the role whose {noun} is being {participle} or with privileges of the \"pg_signal_backend\" role may {verb} this {noun}."
        )
    } else {
        return Ok(Some(backend));
    };
    Err(error!(INSUFFICIENT_PRIVILEGE, "permission denied to {verb} {noun}").with_detail(detail))
}

/// `pg_cancel_backend`.
pub(super) fn cancel(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let backend = signalled(session, args[0].int()?, ["cancel", "query", "canceled"])?;
    let is_sent = backend.inspect(|it| it.cancel()).is_some();
    session.transaction().budget().check_now()?;
    Ok(is_sent.into())
}

/// `pg_terminate_backend`. With a timeout in milliseconds, it waits for the session to end.
pub(super) fn terminate(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    const POLL: Duration = Duration::from_millis(2);
    let (pid, timeout) = (
        args[0].int()?,
        args.get(1).and_then(Value::as_int).unwrap_or(0),
    );
    if timeout < 0 {
        bail!(
            NUMERIC_VALUE_OUT_OF_RANGE,
            "\"timeout\" must not be negative"
        );
    }
    let Some(target) = signalled(session, pid, ["terminate", "process", "terminated"])? else {
        return Ok(false.into());
    };
    target.terminate();
    session.transaction().budget().check_now()?;
    let start = Instant::now();
    while timeout > 0 && backend(session, pid).is_some() {
        if start.elapsed() >= Duration::from_millis(timeout as u64) {
            let report = error!(
                WARNING,
                "backend with PID {pid} did not terminate within {timeout} milliseconds"
            );
            session.notice(Severity::Warning, report);
            return Ok(false.into());
        }
        session.transaction().budget().sleep(POLL)?;
    }
    Ok(true.into())
}
