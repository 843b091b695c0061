//! What only large tables have: scans that read whole pages, and indexes that are built in batches.

use emulator_engine::Database;

use crate::{rows, superuser};

#[test]
fn a_scan_finds_rows_of_any_length_in_pages_with_gaps() {
    let folder = tempfile::tempdir().unwrap();
    let database = Database::open(&folder.path().join("data.sqlite")).unwrap();
    let (mut session, mut random) = (superuser(&database), fastrand::Rng::with_seed(1));
    rows(&mut session, "create table notes (id int, body text)");
    let mut model = Vec::new();
    for round in 0..4 {
        // Around 4,050 bytes, a row stops fitting its page.
        let lengths = [0..20, 100..300, 4020..4080, 9000..9001];
        let mut length = || {
            let kind = random.usize(..lengths.len());
            random.usize(lengths[kind].clone())
        };
        let added = Vec::from_iter((round * 400..(round + 1) * 400).map(|id| (id, length())));
        let values = Vec::from_iter(
            added
                .iter()
                .map(|(id, n)| format!("({id}, repeat('x', {n}))")),
        );
        let (values, step) = (values.join(","), random.usize(2..6));
        let change = format!(
            "insert into notes values {values}; delete from notes where id / 30 % {step} = 1"
        );
        rows(&mut session, &change);
        model.extend(added);
        model.retain(|(id, _)| id / 30 % step != 1);
        let expected = Vec::from_iter(model.iter().map(|(id, n)| format!("{id} {n}")));
        assert_eq!(
            rows(&mut session, "select id, length(body) from notes"),
            expected
        );
    }
}

#[test]
fn a_gin_index_is_current_after_a_restart_and_in_each_copy() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("data.sqlite");
    let fill =
        "create table posts as select n, array[n % 500] as tags from generate_series(1, 1200) n;
        create index on posts using gin (tags)";
    rows(&mut superuser(&Database::open(&path).unwrap()), fill);
    let reopened = Database::open(&path).unwrap();
    let image = reopened.image().unwrap();
    let search = "select count(*), sum(n) from posts where tags @> '{7}'";
    for database in [Database::from_image(&image), reopened] {
        let mut session = superuser(&database);
        let plan = rows(&mut session, &format!("explain {search}")).join("\n");
        assert!(
            plan.contains("Bitmap Index Scan on posts_tags_idx"),
            "{plan}"
        );
        assert_eq!(rows(&mut session, search), ["3 1521"]);
        rows(&mut session, "update posts set tags = '{7}' where n > 1100");
        assert_eq!(rows(&mut session, search), ["103 116571"]);
        database.restore(&image).unwrap();
        assert_eq!(rows(&mut superuser(&database), search), ["3 1521"]);
    }
}
