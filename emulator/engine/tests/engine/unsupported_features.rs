//! Where the emulator lacks what Postgres has, and so no answer can be recorded from Postgres.

use emulator_engine::{Database, Session};

use crate::{rows, superuser};

fn with_counter() -> Session {
    let mut session = superuser(&Database::memory().unwrap());
    rows(
        &mut session,
        "create table t (id int primary key, n int); insert into t values (1, 0)",
    );
    session
}

#[track_caller]
fn assert_unsupported(session: &mut Session, sql: &str) {
    let error = session.run_batch(sql).unwrap_err();
    assert!(error.is_unsupported(), "{sql}: {error}");
}

#[test]
fn explain_changes_rows_only_with_analyze() {
    let mut session = with_counter();
    let script = "explain update t set n = n + 1;
        explain analyze update t set n = n + 10;
        explain (analyze false, buffers) update t set n = n + 100;";
    session.run_script("seed.sql", script).unwrap();
    assert!(
        session
            .run_script("seed.sql", "explain select nope from t")
            .is_err()
    );
    assert_unsupported(&mut session, "explain (format yaml) table t");
    assert_eq!(rows(&mut session, "select n from t"), ["10"]);
}

#[test]
fn a_handler_for_others_hides_no_lack_outside_scripts() {
    let mut session = with_counter();
    let catching = |condition: &str| {
        format!(
            "do $$ begin load 'x'; exception when {condition} then update t set n = n + 1; end $$"
        )
    };
    assert_unsupported(&mut session, &catching("others"));
    rows(&mut session, &catching("feature_not_supported"));
    session
        .run_script("migration.sql", &catching("others"))
        .unwrap();
    assert_eq!(rows(&mut session, "select n from t"), ["2"]);
}

#[test]
fn a_cursor_that_has_lost_its_row_says_so() {
    assert_unsupported(
        &mut with_counter(),
        "begin; declare c cursor for table t for update; fetch c;
         update t set id = 2; delete from t where current of c",
    );
}
