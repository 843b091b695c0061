//! A brief transaction either happens or leaves no trace.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use emulator_engine::{Access, Attempt, Database, Identity};
use emulator_types::{Error, SqlState};
use tempfile::TempDir;

use crate::{rows, superuser};

const SHORT: Duration = Duration::from_millis(30);
const AMPLE: Duration = Duration::from_secs(60);

/// On disk, where commits are shared.
fn with_table() -> (Database, TempDir) {
    let folder = TempDir::new().unwrap();
    let database = Database::open(&folder.path().join("data")).unwrap();
    let setup =
        "create table t (id serial unique, label text); insert into t (label) values ('first')";
    rows(&mut superuser(&database), setup);
    (database, folder)
}

fn start(database: &Database, patience: Duration, sql: &str) -> Attempt<(), Error> {
    let identity = Identity::new("supabase_admin");
    database.brief_transaction(Access::Write, &identity, patience, |session| {
        session.run_batch(sql).map(drop)
    })
}

fn attempt(database: &Database, patience: Duration, sql: &str) -> Option<Result<(), Error>> {
    start(database, patience, sql).finish()
}

/// The table after one more insert, which shows where the sequence stands.
fn contents(database: &Database) -> Vec<String> {
    let sql = "insert into t (label) values ('last'); select * from t order by id";
    rows(&mut superuser(database), sql)
}

#[test]
fn one_that_ends_in_time_commits() {
    let (database, _folder) = with_table();
    let sql = "insert into t (label) values ('brief')";
    attempt(&database, AMPLE, sql).unwrap().unwrap();
    assert_eq!(contents(&database), ["1 first", "2 brief", "3 last"]);
}

#[test]
fn one_that_fails_in_time_uses_up_its_sequence_value() {
    let (database, _folder) = with_table();
    let sql = "insert into t (label) values ('brief'); select 1 / 0";
    let error = attempt(&database, AMPLE, sql).unwrap().unwrap_err();
    assert_eq!(error.code, SqlState::DIVISION_BY_ZERO);
    assert_eq!(contents(&database), ["1 first", "3 last"]);
}

#[test]
fn one_that_overruns_leaves_neither_rows_nor_a_gap() {
    let insert = "insert into t (label) values ('brief')";
    let swallow = "begin perform pg_sleep(60); exception when query_canceled then null; end";
    let late = format!(
        "create function late() returns trigger language plpgsql as $$ begin {swallow}; return null; end $$;
        create constraint trigger late after insert on t initially deferred
          for each row when (new.label = 'late') execute function late()"
    );
    for sql in [
        format!("{insert}; select pg_sleep(60)"),
        format!("{insert}; select setval('t_id_seq', 50); do $$ begin loop end loop; end $$"),
        format!("{insert}; alter sequence t_id_seq restart; select pg_sleep(60)"),
        format!("{insert}; do $$ {swallow} $$"),
        "insert into t (label) values ('late')".to_owned(),
        format!("{insert}; create table needs_its_own_commit ()"),
    ] {
        let (database, _folder) = with_table();
        rows(&mut superuser(&database), &late);
        assert!(attempt(&database, SHORT, &sql).is_none(), "{sql}");
        assert_eq!(contents(&database), ["1 first", "2 last"], "{sql}");
    }
}

#[test]
fn it_does_not_wait_for_another_writer() {
    let (database, _folder) = with_table();
    let mut other = superuser(&database);
    rows(&mut other, "begin; insert into t (label) values ('other')");
    assert!(attempt(&database, SHORT, "delete from t").is_none());
    rows(&mut other, "commit");
    assert_eq!(contents(&database), ["1 first", "2 other", "3 last"]);
}

#[test]
fn a_shared_commit_is_unseen_until_stored_and_leaves_out_failures() {
    let (database, _folder) = with_table();
    rows(
        &mut superuser(&database),
        "create publication p for table t",
    );
    let heard = Arc::new(Mutex::new(Vec::new()));
    let listener = heard.clone();
    database.on_commit(move |commit| listener.lock().unwrap().push(commit.changes.len()));

    let first = start(&database, AMPLE, "insert into t values (10), (11)");
    let clashing = start(&database, AMPLE, "insert into t values (12), (10)");
    let slow = start(
        &database,
        SHORT,
        "insert into t values (13); select pg_sleep(60)",
    );
    let last = start(&database, AMPLE, "insert into t values (12)");
    let ids = || rows(&mut superuser(&database), "select id from t");
    assert_eq!(ids(), ["1"]);
    assert!(heard.lock().unwrap().is_empty());

    last.finish().unwrap().unwrap();
    assert_eq!(ids(), ["1", "10", "11", "12"]);
    assert_eq!(*heard.lock().unwrap(), [2, 1]);
    first.finish().unwrap().unwrap();
    let error = clashing.finish().unwrap().unwrap_err();
    assert_eq!(error.code, SqlState::UNIQUE_VIOLATION);
    assert!(slow.finish().is_none());
}

#[test]
fn whatever_else_needs_the_writer_stores_the_shared_commit_first() {
    let (database, folder) = with_table();
    let insert = || start(&database, AMPLE, "insert into t (label) values ('brief')");
    let count = |database: &Database| rows(&mut superuser(database), "select count(*) from t");

    let pending = insert();
    rows(&mut superuser(&database), "begin; delete from t; rollback");
    assert_eq!(count(&database), ["2"]);
    pending.finish().unwrap().unwrap();

    let pending = insert();
    let image = database.image().unwrap();
    assert_eq!(count(&Database::from_image(&image)), ["3"]);
    pending.finish().unwrap().unwrap();

    let pending = insert();
    database.restore(&image).unwrap();
    pending.finish().unwrap().unwrap();
    assert_eq!(count(&database), ["3"]);

    drop(insert());
    drop(database);
    let reopened = Database::open(&folder.path().join("data")).unwrap();
    let labels = ["1 first", "2 brief", "3 brief", "4 brief", "5 last"];
    assert_eq!(contents(&reopened), labels);
}

#[test]
fn threads_that_mix_brief_and_long_transactions_lose_no_update() {
    let (database, _folder) = with_table();
    let increment = "update t set id = id + 1";
    std::thread::scope(|scope| {
        for seed in 0..4 {
            let database = &database;
            scope.spawn(move || {
                let mut random = fastrand::Rng::with_seed(seed);
                for _ in 0..100 {
                    let patience = Duration::from_micros(random.u64(..2000));
                    let both = [(); 2].map(|()| start(database, patience, increment));
                    for outcome in both.map(Attempt::finish) {
                        match outcome {
                            Some(result) => result.unwrap(),
                            None => drop(rows(&mut superuser(database), increment)),
                        }
                    }
                }
            });
        }
    });
    assert_eq!(rows(&mut superuser(&database), "select id from t"), ["801"]);
}

#[test]
fn the_next_holder_of_an_advisory_lock_sees_what_the_last_wrote() {
    let (database, _folder) = with_table();
    let lock = "select pg_advisory_xact_lock(1)";
    let pending = start(&database, AMPLE, &format!("{lock}; update t set id = 2"));
    let seen = rows(
        &mut superuser(&database),
        &format!("begin; {lock}; select id from t"),
    );
    assert_eq!(seen, ["2"]);
    pending.finish().unwrap().unwrap();
}

#[test]
fn a_notification_waits_for_the_rows_that_its_sender_could_read() {
    let (database, _folder) = with_table();
    let heard = Arc::new(Mutex::new(Vec::new()));
    let listener = heard.clone();
    database.on_commit(move |commit| {
        let payloads = commit.notifications.iter().map(|it| it.payload.clone());
        listener.lock().unwrap().extend(payloads);
    });
    let writer = start(&database, AMPLE, "update t set id = 2; notify c, 'wrote'");
    let reader = start(&database, AMPLE, "select pg_notify('c', id::text) from t");
    assert!(heard.lock().unwrap().is_empty());
    reader.finish().unwrap().unwrap();
    writer.finish().unwrap().unwrap();
    assert_eq!(*heard.lock().unwrap(), ["wrote", "2"]);
}
