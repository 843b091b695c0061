//! Damaged SQL gets an error, and never a panic or an internal fault.

use emulator_types::{Error, SqlState};

use crate::records;

const SEED: u64 = 17;
const MUTANTS_OF_EACH: usize = 3;
/// For a number that names none, Postgres gives this as an internal error too.
const UNKNOWN_CONFIGURATION: &str = "cache lookup failed for text search configuration";

/// Drops, repeats or swaps a word, or puts in one from another statement.
fn mutate(sql: &str, words: &[&str], random: &mut fastrand::Rng) -> String {
    let mut parts: Vec<&str> = sql.split_inclusive([' ', '(', ')', ',']).collect();
    let (at, other) = (random.usize(..parts.len()), random.usize(..parts.len()));
    match random.u8(..5) {
        0 => drop(parts.remove(at)),
        1 => parts.insert(at, parts[other]),
        2 => parts.swap(at, other),
        _ => parts[at] = words[random.usize(..words.len())],
    }
    parts.concat()
}

#[test]
fn mutated_statements_fail_cleanly() {
    crate::on_large_stack(|| {
        let setting = |name: &str| {
            std::env::var(name)
                .ok()
                .map(|it| it.parse::<u64>().unwrap())
        };
        let mut random = fastrand::Rng::with_seed(setting("SQL_SEED").unwrap_or(SEED));
        let count = setting("SQL_MUTANTS").map_or(MUTANTS_OF_EACH, |count| count as usize);
        let mut faults = Vec::new();
        for path in records::files() {
            let records = records::read(&path);
            let words = records
                .iter()
                .flat_map(|it| it.sql.split_inclusive([' ', '(', ')', ',']));
            let words: Vec<&str> = words.collect();
            let mut session = crate::fresh_database().session("postgres").unwrap();
            // Postgres gives a few such errors too, and the file's own records show which.
            let (mut found, mut recorded) = (Vec::new(), Vec::new());
            for record in &records {
                // PostGIS itself reports bad input as XX000, so with it only a panic is a fault.
                let expects_internal = session.catalog().extension_named("postgis").is_some();
                for _ in 0..count {
                    let sql = mutate(&record.sql, &words, &mut random);
                    let attempt = std::panic::AssertUnwindSafe(|| {
                        session.dry_run(|session| {
                            session.set_config("statement_timeout", "50", true)?;
                            session.run_batch(&sql).map(drop)
                        })
                    });
                    let result: Result<(), Error> =
                        std::panic::catch_unwind(attempt).unwrap_or_else(|_| panic!("{sql}"));
                    let fault = result
                        .err()
                        .filter(|it| it.code == SqlState::INTERNAL_ERROR && !expects_internal)
                        .filter(|it| !it.message.starts_with(UNKNOWN_CONFIGURATION));
                    found.extend(fault.map(|error| (sql, error)));
                }
                recorded.extend(
                    session
                        .run_batch(&record.sql)
                        .err()
                        .map(|it| it.to_string()),
                );
            }
            found.retain(|(_, error)| !recorded.contains(&error.to_string()));
            faults.extend(found.iter().map(|(sql, error)| format!("{sql}\n  {error}")));
        }
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    });
}
