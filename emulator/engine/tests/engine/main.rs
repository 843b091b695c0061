//! Tests of the engine through its public API.

mod large_tables;
mod saved_states;
mod scripts;
mod snapshots_against_a_model;
mod stored_data;
mod unsupported_features;
mod writes_against_a_model;

use emulator_engine::{Database, Session};
use emulator_types::print;

/// A session that may do anything.
fn superuser(database: &Database) -> Session {
    database.session("supabase_admin").unwrap()
}

/// Runs statements, and gives the last one's rows, each as its values with a space between them.
#[track_caller]
fn rows(session: &mut Session, sql: &str) -> Vec<String> {
    let outcomes = session
        .run_batch(sql)
        .unwrap_or_else(|error| panic!("{sql}: {error}"));
    let show = |row: &Vec<_>| {
        row.iter()
            .map(|value| print(value, session))
            .collect::<Vec<_>>()
            .join(" ")
    };
    outcomes.last().unwrap().rows.iter().map(show).collect()
}
