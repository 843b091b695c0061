//! SQL against a fresh Supabase database, with no server and no Postgres.

mod cases;
mod mutation;
mod records;

use emulator_engine::{Database, Image};
use std::sync::LazyLock;

/// A database of its own, with the platform's roles and schemas.
fn fresh_database() -> Database {
    static PLATFORM: LazyLock<Image> = LazyLock::new(|| {
        let database = Database::memory().unwrap();
        emulator_platform::schema::install(&database).unwrap();
        database.image().unwrap()
    });
    Database::from_image(&PLATFORM)
}

/// Runs on a stack as large as the server gives the engine.
fn on_large_stack(work: impl FnOnce() + Send + 'static) {
    let thread = std::thread::Builder::new()
        .stack_size(256 << 20)
        .spawn(work);
    thread.unwrap().join().unwrap();
}
