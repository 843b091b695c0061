//! A database as one file to hand on.

use std::path::Path;

use emulator_engine::FORMAT_VERSION;
use emulator_engine::{Database, saved};
use emulator_types::SqlState;

use crate::{rows, superuser};

fn save(path: &Path) {
    let database = Database::memory().unwrap();
    let sql = "create schema other; create table other.notes (id int); insert into other.notes values (7);
        create table rows (price numeric); insert into rows values (1.50);
        create table notes (id serial, body text); insert into notes (body) values ('it''s');";
    rows(&mut superuser(&database), sql);
    saved::write(
        &database,
        [Ok(("logo".to_owned(), vec![0, 1]))].into_iter(),
        path,
    )
    .unwrap();
}

#[test]
fn rows_sequences_and_files_come_back() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("state.sqlite");
    save(&path);
    let mut files = Vec::new();
    let image = saved::read(&path, |name, contents| {
        files.push((name.to_owned(), contents.to_vec()));
        Ok(())
    });
    assert_eq!(files, [("logo".to_owned(), vec![0, 1])]);
    let mut session = superuser(&Database::from_image(&image.unwrap()));
    assert_eq!(
        rows(
            &mut session,
            "insert into notes (body) values ('new'); table notes"
        ),
        ["1 it's", "2 new"]
    );
}

#[test]
fn plain_sqlite_reads_the_tables() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("state.sqlite");
    save(&path);
    let sql = r#"select body || (select id from "other.notes") || ' ' || (select price from "public.rows") from notes"#;
    let text: String = rusqlite::Connection::open(&path)
        .unwrap()
        .query_row(sql, [], |row| row.get(0))
        .unwrap();
    assert_eq!(text, "it's7 1.50");
}

#[test]
fn a_newer_or_damaged_file_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("state.sqlite");
    let refusal = || saved::read(&path, |_, _| Ok(())).err().unwrap().code;
    save(&path);
    rusqlite::Connection::open(&path)
        .unwrap()
        .pragma_update(None, "user_version", FORMAT_VERSION + 1)
        .unwrap();
    assert_eq!(refusal(), SqlState::OBJECT_NOT_IN_PREREQUISITE_STATE);
    save(&path);
    let whole = std::fs::read(&path).unwrap();
    for damaged in [&whole[..whole.len() / 2], b"", b"some text"] {
        std::fs::write(&path, damaged).unwrap();
        assert_eq!(refusal(), SqlState::DATA_CORRUPTED);
    }
}
