//! What only large tables have: scans that read whole pages, and indexes that are built in batches.

use emulator_engine::{Database, Session};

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

/// How many rows the scans of a statement give, in all.
fn rows_read(session: &mut Session, sql: &str) -> f64 {
    let plan = rows(session, &format!("explain analyze {sql}"));
    let scans = plan.iter().filter(|it| it.contains(" Scan "));
    let counts = scans.filter_map(|line| {
        let (count, loops) = line.rsplit_once("rows=")?.1.split_once(" loops=")?;
        Some(count.parse::<f64>().ok()? * loops.trim_end_matches(')').parse::<f64>().ok()?)
    });
    counts.sum()
}

#[test]
fn a_query_that_wants_few_rows_reads_few() {
    let mut session = superuser(&Database::memory().unwrap());
    let fill = "
        create table tasks (id int primary key, owner int, title text, due date);
        insert into tasks select n, n % 1000, md5(n::text), current_date - n
            from generate_series(1, 5000) n;
        create index on tasks (due);
        create index on tasks (owner);
        create index on tasks (title);
        create function later(first int) returns setof tasks language sql stable
            as 'select * from tasks where id >= first';
        prepare optional(int, int) as
            select * from tasks where ($1 is null or owner = $1) and id = coalesce($2, id)";
    rows(&mut session, fill);
    let queries = [
        "execute optional(7, null)",
        "execute optional(null, 7)",
        "select * from tasks where due > now() - interval '9 days'",
        "select * from later(2) where owner = 7",
        "select id from tasks union all select owner from tasks order by 1 limit 3 offset 3",
        "select rank() over (order by owner) as place from tasks order by place limit 3",
        "select distinct on (owner) id from tasks order by owner, id desc limit 3",
        "select owner, count(*) from tasks group by 1 order by 1 limit 3",
        "select * from tasks where title between 'ab' and 'ac'",
        "select * from tasks t where id = 7
            or exists (select from tasks where owner = t.id and id = 1009)",
    ];
    let read = queries.map(|sql| (sql, rows_read(&mut session, sql)));
    let wrong = Vec::from_iter(read.iter().filter(|it| !(1.0..200.0).contains(&it.1)));
    assert!(wrong.is_empty(), "{wrong:#?}");
    let unread = "select count(*) from tasks t left join tasks u on u.id = t.owner";
    assert_eq!(rows_read(&mut session, unread), 5000.0);
    let linked = "select count(*) from tasks t where id < 9 and exists (
        select from tasks where due = t.due + 9000 and id > t.id)";
    rows(&mut session, "drop index tasks_due_idx");
    assert!(rows_read(&mut session, linked) < 5100.0);
}

#[test]
fn a_vector_search_is_exact_however_far_it_must_go() {
    let mut session = superuser(&Database::memory().unwrap());
    let fill = "
        create extension vector;
        create table points as select n, array(
            select sin(n * d * d * 0.37)::real from generate_series(1, 21) d)::vector(21) as at
        from generate_series(1, 2000) n;
        create index on points using hnsw (at vector_l2_ops)";
    rows(&mut session, fill);
    for operator in ["<->", "<=>", "<#>"] {
        for (one_in, limit) in [(1, 5), (1, 400), (150, 8), (900, 3)] {
            let search = format!(
                "select n from points where n % {one_in} = 0
                order by at {operator} (select at from points where n = 7), n limit {limit}"
            );
            rows(&mut session, "set enable_indexscan = off");
            let exact = rows(&mut session, &search);
            rows(&mut session, "reset enable_indexscan");
            assert_eq!(rows(&mut session, &search), exact, "{search}");
            assert!(limit != 5 || rows_read(&mut session, &search) < 2100.0);
        }
    }
}
