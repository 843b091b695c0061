//! Open transactions see what their isolation level promises, by a scan and by every index.

use std::collections::BTreeMap;

use emulator_engine::{Database, Session};
use fastrand::Rng;
use tempfile::TempDir;

use crate::{rows, superuser};

const CLIENTS: usize = 4;
/// More than a scan fetches at once.
const ROWS: usize = 600;

/// Each row's `n` by its `id`.
type Table = BTreeMap<usize, i32>;

/// Client `k` writes only the rows whose `id % CLIENTS` is `k`, so none ever waits.
struct Client {
    session: Session,
    number: usize,
    /// At REPEATABLE READ, the table as its snapshot has it.
    snapshot: Option<Table>,
    own: Table,
    savepoints: Vec<Table>,
}

impl Client {
    fn owns(&self, id: usize) -> bool {
        id % CLIENTS == self.number
    }

    fn run(&mut self, sql: &str) -> Vec<String> {
        rows(&mut self.session, sql)
    }

    fn begin(&mut self, committed: &Table, random: &mut Rng) {
        self.snapshot = random.bool().then(|| committed.clone());
        self.run(match self.snapshot {
            Some(_) => "begin isolation level repeatable read; select 1",
            None => "begin",
        });
        let own = committed.iter().filter(|(id, _)| self.owns(**id));
        self.own = own.map(|(id, n)| (*id, *n)).collect();
        self.savepoints.clear();
    }

    /// `base` with this client's rows as it has them.
    fn over(&self, base: &Table) -> Table {
        let others = base.iter().filter(|(id, _)| !self.owns(**id));
        others.chain(&self.own).map(|(id, n)| (*id, *n)).collect()
    }

    fn write(&mut self, random: &mut Rng) {
        let (low, n, k) = (random.usize(..ROWS), random.i32(0..20), self.number);
        let high = low + random.usize(..120);
        let ids: Vec<_> = (low..=high).filter(|id| self.owns(*id)).collect();
        let chosen = format!("id between {low} and {high} and id % {CLIENTS} = {k}");
        let sql = match random.u8(..3) {
            0 => {
                self.own.retain(|id, _| !ids.contains(id));
                format!("delete from t where {chosen}")
            }
            1 => {
                self.own.range_mut(low..=high).for_each(|it| *it.1 += 1);
                format!("update t set n = n + 1 where {chosen}")
            }
            _ => {
                self.own.extend(ids.iter().map(|id| (*id, n)));
                format!(
                    "insert into t select id, {n} from generate_series({low}, {high}) id
                    where {chosen} on conflict (id) do update set n = excluded.n"
                )
            }
        };
        self.run(&sql);
    }

    fn check(&mut self, committed: &Table, random: &mut Rng, seed: u64) {
        let table = self.over(self.snapshot.as_ref().unwrap_or(committed));
        let (n, limit) = (random.i32(0..20), random.usize(1..400));
        let mut expected: Vec<_> = table.iter().collect();
        let clauses = match random.u8(..4) {
            0 => "order by id + 0".to_owned(),
            1 => "where id >= 0 order by id".to_owned(),
            2 => {
                expected = expected.into_iter().rev().take(limit).collect();
                format!("order by id desc limit {limit}")
            }
            _ => {
                expected.retain(|row| *row.1 == n);
                format!("where n = {n} order by id + 0")
            }
        };
        let expected: Vec<_> = expected.iter().map(|(id, n)| format!("{id} {n}")).collect();
        let found = self.run(&format!("select id, n from t {clauses}"));
        assert_eq!(found, expected, "seed {seed}: {clauses}");
    }
}

fn play(database: &Database, seed: u64) {
    let setup = format!(
        "create table t (id int primary key, n int); create index on t (n);
        insert into t select id, 0 from generate_series(0, {ROWS}) id"
    );
    rows(&mut superuser(database), &setup);
    let mut committed: Table = (0..=ROWS).map(|id| (id, 0)).collect();
    let random = &mut Rng::with_seed(seed);
    let mut clients = Vec::from_iter((0..CLIENTS).map(|number| Client {
        session: superuser(database),
        number,
        snapshot: None,
        own: Table::new(),
        savepoints: Vec::new(),
    }));
    clients
        .iter_mut()
        .for_each(|it| it.begin(&committed, random));
    for _ in 0..400 {
        let client = &mut clients[random.usize(..CLIENTS)];
        match random.u8(..16) {
            0..6 => client.write(random),
            6..11 => client.check(&committed, random, seed),
            11 => {
                client.run("savepoint s");
                client.savepoints.push(client.own.clone());
            }
            12 => {
                if let Some(own) = client.savepoints.pop() {
                    client.run("rollback to s; release s");
                    client.own = own;
                }
            }
            13 => {
                client.run("rollback");
                client.begin(&committed, random);
            }
            _ => {
                client.run("commit");
                committed = client.over(&committed);
                client.begin(&committed, random);
            }
        }
    }
}

#[test]
fn in_memory() {
    (0..3).for_each(|seed| play(&Database::memory().unwrap(), seed));
}

#[test]
fn on_disk() {
    for seed in 3..6 {
        let folder = TempDir::new().unwrap();
        play(&Database::open(&folder.path().join("data")).unwrap(), seed);
    }
}

#[test]
fn a_scan_that_pauses_keeps_its_snapshot() {
    let database = Database::memory().unwrap();
    let mut writer = superuser(&database);
    let setup = "create table t as select generate_series(1, 2000) id; select pg_advisory_lock(1)";
    rows(&mut writer, setup);
    let count = "select count(*), sum(id) from t
        where case when id = 700 then pg_advisory_xact_lock(1)::text = '' else true end";
    std::thread::scope(|scope| {
        let reader = scope.spawn(|| rows(&mut superuser(&database), count));
        while rows(&mut writer, "select 1 from pg_locks where not granted").is_empty() {
            assert!(!reader.is_finished());
        }
        rows(
            &mut writer,
            "update t set id = -id; delete from t where id < -1500",
        );
        rows(&mut writer, "select pg_advisory_unlock(1)");
        assert_eq!(reader.join().unwrap(), ["2000 2001000"]);
    });
}
