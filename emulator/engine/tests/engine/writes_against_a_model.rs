//! Random writes and savepoints, checked against a map. Tables are larger than a cursor's batch,
//! and statements read the table that they change.

use std::collections::BTreeMap;

use emulator_engine::{Database, Session};

use crate::{rows, superuser};

const KEYS: i32 = 700;
const GROUPS: i32 = 5;

/// Each row's group, by its key.
type Model = BTreeMap<i32, i32>;

/// Changes the model, and gives the statement that does the same.
fn random_write(random: &mut fastrand::Rng, model: &mut Model) -> String {
    let (low, group) = (random.i32(0..KEYS), random.i32(0..GROUPS));
    let high = random.i32(low..KEYS);
    match random.u8(0..4) {
        0 => {
            model.extend((low..=high).map(|key| (key, group)));
            format!(
                "insert into t select generate_series({low}, {high}), {group} on conflict (k) do update set g = excluded.g"
            )
        }
        1 => {
            model.retain(|key, old| *old != group || *key < low);
            format!("delete from t where g = {group} and k >= {low}")
        }
        2 => {
            model
                .values_mut()
                .filter(|old| **old >= group)
                .for_each(|old| *old += 1);
            format!("update t set g = g + 1 where g >= {group}")
        }
        _ => {
            let before = model.clone();
            model
                .range_mut(low..)
                .for_each(|(key, old)| *old = before.get(&(key - 1)).copied().unwrap_or(group));
            format!(
                "update t set g = coalesce((select g from t as p where p.k = t.k - 1), {group}) where k >= {low}"
            )
        }
    }
}

fn check(session: &mut Session, model: &Model, after: &str) {
    let mut expected: Vec<_> = model
        .iter()
        .map(|(key, group)| format!("{key} {group}"))
        .collect();
    for query in [
        "select * from t order by k + 0",
        "select * from t where g >= 0 order by k + 0",
    ] {
        assert_eq!(rows(session, query), expected, "{query}, after {after}");
    }
    expected.reverse();
    assert_eq!(
        rows(session, "select * from t order by k desc limit 10000"),
        expected,
        "after {after}"
    );
}

#[test]
fn scans_and_indexes_agree_with_the_model() {
    for seed in 0..3 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut session = superuser(&Database::memory().unwrap());
        rows(
            &mut session,
            "create table t (k int primary key, g int); create index on t (g); begin",
        );
        let (mut model, mut saved) = (Model::new(), Vec::new());
        for _ in 0..40 {
            let sql = match random.u8(0..8) {
                0 => {
                    saved.push(model.clone());
                    "savepoint s".to_owned()
                }
                1 if let Some(earlier) = saved.pop() => {
                    model = earlier;
                    "rollback to s; release s".to_owned()
                }
                // The write is undone inside one statement, so its rows are both alive and deleted.
                2 => {
                    let undone = random_write(&mut random, &mut model.clone());
                    let kept = random_write(&mut random, &mut model);
                    format!(
                        "do $$ begin begin {undone}; raise 'undo'; exception when raise_exception then end; {kept}; end $$"
                    )
                }
                _ => random_write(&mut random, &mut model),
            };
            rows(&mut session, &sql);
            check(&mut session, &model, &sql);
        }
        rows(&mut session, "commit");
        check(&mut session, &model, "commit");
    }
}
