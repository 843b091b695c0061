//! Files of SQL, run inside a transaction as migrations are.

use emulator_engine::{Database, Session};
use emulator_engine::{FileKind, ScriptError};
use emulator_types::SqlState;

use crate::{rows, superuser};

fn in_transaction() -> Session {
    let mut session = superuser(&Database::memory().unwrap());
    rows(
        &mut session,
        "create table t (n int primary key, note text default 'none')",
    );
    session.begin().unwrap();
    session
}

#[test]
fn a_scripts_own_transactions_nest() {
    let mut session = in_transaction();
    let script =
        "begin; insert into t values (1); commit; begin; insert into t values (2); rollback;";
    session.run_script("seed.sql", script).unwrap();
    assert_eq!(rows(&mut session, "select n from t"), ["1"]);
    session.rollback();
    assert_eq!(rows(&mut session, "select count(*) from t"), ["0"]);
}

#[test]
fn a_new_enum_label_is_usable_in_the_next_script() {
    let mut session = in_transaction();
    for script in [
        "create type size as enum ('s')",
        "alter type size add value 'm'",
        "select 'm'::size",
    ] {
        session.run_script("migration.sql", script).unwrap();
    }
    assert_eq!(
        rows(&mut session, "select enum_range(null::size)"),
        ["{s,m}"]
    );
}

#[test]
fn skipping_lists_each_failure_with_its_line() {
    let mut session = in_transaction();
    let script = "insert into t values (1), (1);\nselect 1,\n  nope;\ninsert into t values (2);\nselect from from;";
    let failures = skipping(&mut session, script);
    let found: Vec<_> = failures
        .iter()
        .map(|failure| (failure.line, failure.error.code))
        .collect();
    assert_eq!(
        found,
        [
            (1, SqlState::UNIQUE_VIOLATION),
            (3, SqlState::UNDEFINED_COLUMN),
            (5, SqlState::SYNTAX_ERROR)
        ]
    );
    assert_eq!(rows(&mut session, "select n from t"), ["2"]);
}

#[test]
fn copy_reads_escapes_nulls_and_defaults() {
    let mut session = in_transaction();
    let script = "copy t from stdin;\n1\ta\\tb\\\\\\x41\\101\r\n2\t\\N\n\\.\ncopy t (n) from stdin;\n3\n\\.\n";
    session.run_script("dump.sql", script).unwrap();
    assert_eq!(
        rows(&mut session, "select coalesce(note, 'null') from t"),
        ["a\tb\\AA", "null", "none"]
    );
    for (data, code) in [
        ("4", SqlState::BAD_COPY_FILE_FORMAT),
        ("x\ty", SqlState::INVALID_TEXT_REPRESENTATION),
    ] {
        let failures = skipping(&mut session, &format!("copy t from stdin;\n{data}\n\\.\n"));
        assert_eq!(failures[0].error.code, code);
    }
}

fn skipping(session: &mut Session, script: &str) -> Vec<ScriptError> {
    session
        .run_project_file("seed.sql", script, FileKind::Seed, true)
        .failures
}
