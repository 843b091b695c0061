//! The database file, and copies of it.

use std::fs;
use std::path::Path;
use std::sync::mpsc;

use emulator_engine::FORMAT_VERSION;
use emulator_engine::{ChangeKind, Database};
use emulator_types::SqlState;

use crate::{rows, superuser};

const NOTES: &str = "create table notes (id serial primary key, body text); insert into notes (body) values ('first')";

fn refusal(path: &Path) -> SqlState {
    Database::open(path).err().unwrap().code
}

fn count(path: &Path, table: &str) -> i64 {
    let file = rusqlite::Connection::open(path).unwrap();
    file.query_row(&format!("select count(*) from {table}"), [], |row| {
        row.get(0)
    })
    .unwrap()
}

#[test]
fn rows_order_and_sequences_outlive_the_process() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("odd ?#% name.sqlite");
    rows(&mut superuser(&Database::open(&path).unwrap()), NOTES);
    let mut session = superuser(&Database::open(&path).unwrap());
    rows(
        &mut session,
        "insert into notes (body) values ('second'); update notes set body = 'moved' where id = 1",
    );
    assert_eq!(rows(&mut session, "table notes"), ["2 second", "1 moved"]);
}

#[test]
fn a_file_in_use_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("data.sqlite");
    let _open = Database::open(&path).unwrap();
    assert_eq!(refusal(&path), SqlState::OBJECT_IN_USE);
}

#[test]
fn a_newer_or_foreign_file_is_refused_untouched() {
    let newer = format!("pragma user_version = {}", FORMAT_VERSION + 1);
    for (change, code) in [
        (newer.as_str(), SqlState::OBJECT_NOT_IN_PREREQUISITE_STATE),
        ("pragma application_id = 0", SqlState::DATA_CORRUPTED),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("data.sqlite");
        drop(Database::open(&path).unwrap());
        rusqlite::Connection::open(&path)
            .unwrap()
            .execute_batch(change)
            .unwrap();
        let before = fs::read(&path).unwrap();
        assert_eq!(refusal(&path), code);
        assert!(fs::read(&path).unwrap() == before);
    }
}

#[test]
fn dropped_tables_leave_nothing_stored() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("data.sqlite");
    let mut session = superuser(&Database::open(&path).unwrap());
    rows(&mut session, NOTES);
    rows(&mut session, "drop table notes");
    rows(&mut session, &format!("{NOTES}; drop table notes"));
    rows(&mut session, "create temp table scratch as select 1");
    drop(session);
    assert_eq!(
        ["rows", "entries", "sequences"].map(|table| count(&path, table)),
        [0; 3]
    );
}

#[test]
fn copies_of_an_image_share_no_change() {
    let folder = tempfile::tempdir().unwrap();
    let original = Database::open(&folder.path().join("data.sqlite")).unwrap();
    rows(&mut superuser(&original), NOTES);
    let image = original.image().unwrap();
    let databases = [
        Database::from_image(&image),
        Database::from_image(&image),
        original,
    ];
    for (number, database) in databases.iter().enumerate() {
        let change = format!(
            "alter table notes add n int default {number}; insert into notes values (default) returning id, n"
        );
        assert_eq!(
            rows(&mut superuser(database), &change),
            [format!("2 {number}")]
        );
    }
    for database in &databases {
        database.restore(&image).unwrap();
        let mut session = superuser(database);
        rows(&mut session, "insert into notes (body) values ('again')");
        assert_eq!(rows(&mut session, "table notes"), ["1 first", "2 again"]);
    }
}

#[test]
fn listeners_hear_only_what_was_committed() {
    let database = Database::memory().unwrap();
    let mut session = superuser(&database);
    rows(
        &mut session,
        &format!("{NOTES}; create publication feed for table notes"),
    );
    let (sender, heard) = mpsc::channel();
    database.on_commit(move |commit| {
        commit
            .changes
            .iter()
            .for_each(|change| sender.send(change.kind).unwrap())
    });
    rows(&mut session, "begin; delete from notes; rollback");
    rows(
        &mut session,
        "begin; update notes set body = ''; savepoint s; delete from notes; rollback to s",
    );
    assert!(heard.try_recv().is_err());
    rows(&mut session, "insert into notes default values; commit");
    assert_eq!(
        heard.try_iter().collect::<Vec<_>>(),
        [ChangeKind::Update, ChangeKind::Insert]
    );
}
