//! The `emulator` binary.
//!
//! [`cli`] parses the command line and [`commands`] acts on it. A command finds the [`project`],
//! and opens a [`backend`] on its stored data, into which [`load`] applies whatever is new.
//! `serve` then listens: the [`gateway`] finds each request's sandbox and hands it to a service,
//! to the [`control`] API, to the [`mail`] routes or to a static page. [`wire`] serves the Postgres
//! port, and [`background`] runs cron jobs and pg_net's requests. A [`bundle`] is this program with
//! a project added to its file.

mod audit;
mod backend;
mod background;
mod built_in;
mod bundle;
mod cli;
mod commands;
mod control;
mod failure;
mod gateway;
mod load;
mod mail;
mod project;
mod query;
mod status;
mod terminal;
mod wire;

use std::process::ExitCode;

use emulator_types::memory::{self, Counting};

/// The C library's allocator would take a fifth of a request's time.
#[global_allocator]
static ALLOCATOR: Counting<mimalloc::MiMalloc> = Counting(mimalloc::MiMalloc);

/// A thread that runs no SQL, and so needs less stack than the default that [`main`] sets.
fn small_thread(name: &str) -> std::thread::Builder {
    let thread = std::thread::Builder::new().name(name.into());
    thread.stack_size(1 << 20)
}

/// What `prlimit --data` or `ulimit -d` allows.
fn memory_cap() -> Option<usize> {
    #[cfg(unix)]
    return (rlimit::Resource::DATA.get_soft().ok())
        .filter(|cap| *cap != rlimit::INFINITY)
        .and_then(|cap| cap.try_into().ok());
    #[cfg(not(unix))]
    None
}

fn main() -> ExitCode {
    // An idle allocator never gets round to giving memory back, so it must do so at once.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
    // Actix offers no other way to size the stacks of its threads, which parse and plan requests.
    let stack_size = (emulator_platform::STACK_SIZE / 2).to_string();
    // SAFETY: no other thread has started yet.
    unsafe { std::env::set_var("RUST_MIN_STACK", stack_size) };
    memory::start(memory_cap());
    emulator_engine::supply_natives(&[emulator_graphql::RESOLVE, emulator_schema::lint::ISSUES]);
    let command = match cli::parse() {
        Ok(command) => command,
        Err(code) => {
            terminal::flush();
            return code;
        }
    };
    // Each connection and snapshot is an open file, and a shell allows 1,024, or 256 on macOS.
    let _ = rlimit::increase_nofile_limit(u16::MAX.into());
    let worker = std::thread::Builder::new()
        .name("main".into())
        .stack_size(emulator_platform::STACK_SIZE);
    let outcome = match worker.spawn(move || commands::run(command)) {
        Ok(thread) => thread.join().unwrap_or(Ok(ExitCode::FAILURE)),
        Err(error) => Err(failure::Failure::new(format!(
            "Cannot start a thread: {error}."
        ))),
    };
    let code = outcome.unwrap_or_else(|failure| {
        terminal::error(&failure);
        ExitCode::FAILURE
    });
    terminal::flush();
    code
}
