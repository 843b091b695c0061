//! A function's process in one sandbox.
//!
//! A task of its own looks after it: [`output`] reads what it says, [`limits`] measures it, and
//! [`instruct`] tells it the sandbox's time. Each call in progress holds a [`Lease`], which counts
//! it. As upstream, a worker that has used half of a limit is retired: it takes no more calls, and
//! ends with its background tasks.

mod limits;
mod output;

use std::sync::Arc;
use std::time::Duration;

use emulator_platform::config::Variables;
use emulator_platform::outbound::{SANDBOX_PATH, USER_AGENT_TAG};
use emulator_platform::{Call, Clock};
use parking_lot::Mutex;
use serde_json::{Value as Json, json};
use tokio::io::AsyncWriteExt;
use tokio::process::ChildStdin;
use tokio::sync::watch;

use crate::failure::Failure;
use crate::launcher::Launcher;
use crate::process::Process;
use output::Log;

/// Why a process ended.
#[derive(Clone)]
pub enum End {
    /// By itself, with Deno's first error if there was one.
    Exited(Option<String>),
    /// With a sentence that names the limit.
    Limit(String),
    SlowBoot(Duration),
    Edited,
    Reset,
}

#[derive(Default)]
struct State {
    port: Option<u16>,
    /// The clock's offset as the process has it.
    offset_micros: i64,
    calls: usize,
    is_retired: bool,
    /// The function has changed, so not even background tasks go on.
    is_outdated: bool,
    is_out_of_memory: bool,
    end: Option<End>,
}

type Shared = watch::Sender<State>;

pub struct Worker {
    state: Shared,
    clock: Clock,
    restores: watch::Receiver<()>,
}

/// A guard that counts one call as in progress on a worker, until it is dropped. A retired worker
/// ends only when no lease is left.
pub struct Lease {
    state: Shared,
    clock: Clock,
    /// Whether this call started the worker.
    pub is_first: bool,
}

impl Worker {
    /// Gives a process to the caller's sandbox, which has it load the function.
    pub fn start(
        process: Process,
        call: &Call,
        variables: &Variables,
        launcher: Arc<Launcher>,
    ) -> (Self, Lease) {
        let (sandbox, clock) = (&call.sandbox, call.sandbox.clock.clone());
        let offset_micros = clock.offset_micros();
        let state = Shared::new(State {
            offset_micros,
            calls: 1,
            ..State::default()
        });
        let Process {
            child,
            input,
            output,
            errors,
        } = process;
        let (id, child) = (child.id().unwrap_or_default(), Arc::new(Mutex::new(child)));
        let running = Arc::downgrade(&child);
        sandbox.on_close(move || drop(running.upgrade().map(|child| child.lock().start_kill())));
        let log = Log::new(sandbox, &launcher.deno.source.name, state.clone());
        let first = assignment(call, variables, offset_micros);
        let instructing = instruct(input, first, offset_micros, clock.clone(), state.clone());
        let (mut restores, shared) = (sandbox.restores(), state.clone());
        tokio::spawn(async move {
            let end = tokio::select! {
                (_, error) = async { tokio::join!(log.follow(output), log.follow(errors)) } => {
                    match shared.borrow().is_out_of_memory {
                        true => limits::out_of_memory(),
                        false => End::Exited(error),
                    }
                }
                end = limits::watch(id, &launcher, &shared) => end,
                _ = restores.changed() => End::Reset,
                end = instructing => end,
            };
            drop(child);
            if let End::Limit(limit) = &end {
                log.line(limit);
            }
            shared.send_modify(|state| state.end = Some(end));
        });
        let lease = Lease {
            state: state.clone(),
            clock: clock.clone(),
            is_first: true,
        };
        let restores = sandbox.restores();
        (
            Self {
                state,
                clock,
                restores,
            },
            lease,
        )
    }

    /// Registers a call, or gives `None` if the worker takes no more.
    pub fn lease(&self) -> Option<Lease> {
        let is_current = matches!(self.restores.has_changed(), Ok(false));
        let is_taken = self.state.send_if_modified(|state| {
            let takes = is_current && !state.is_retired && state.end.is_none();
            state.calls += usize::from(takes);
            takes
        });
        is_taken.then(|| Lease {
            state: self.state.clone(),
            clock: self.clock.clone(),
            is_first: false,
        })
    }

    /// Retires the worker, which ends with its last answer and waits for no background task.
    pub fn outdate(&self) {
        (self.state).send_modify(|state| (state.is_retired, state.is_outdated) = (true, true));
    }
}

impl Lease {
    /// The port, once the function has loaded.
    pub async fn listening(&self) -> Result<u16, End> {
        self.when(|state| state.port.map(Ok).or(state.end.clone().map(Err)))
            .await
    }

    /// Resolves once the function has the sandbox's time, or has ended.
    pub async fn on_time(&self) {
        let is_on_time = |state: &State| state.offset_micros == self.clock.offset_micros();
        self.when(|state| (is_on_time(state) || state.end.is_some()).then_some(()))
            .await;
    }

    /// Resolves once the process has ended.
    pub async fn ended(&self) -> End {
        self.when(|state| state.end.clone()).await
    }

    async fn when<T>(&self, look: impl Fn(&State) -> Option<T>) -> T {
        let mut changes = self.state.subscribe();
        loop {
            if let Some(found) = look(&changes.borrow_and_update()) {
                return found;
            }
            // This lease holds a sender, so the channel is open.
            let _ = changes.changed().await;
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.state.send_modify(|state| state.calls -= 1);
    }
}

impl End {
    pub fn while_booting(self) -> Failure {
        Failure::Boot(self.cause("The function ended before it listened."))
    }

    /// The failure of a call whose connection broke with this error.
    pub fn while_answering(self, error: &str) -> Failure {
        match self {
            Self::Limit(limit) => Failure::Limit(limit),
            other => Failure::Crashed(other.cause(error)),
        }
    }

    fn cause(self, otherwise: &str) -> String {
        match self {
            Self::Exited(None) => otherwise.into(),
            Self::Exited(Some(cause)) | Self::Limit(cause) => cause,
            Self::SlowBoot(limit) => {
                format!(
                    "The function did not listen within {} seconds.",
                    limit.as_secs()
                )
            }
            Self::Edited => "It was stuck when its files were edited.".into(),
            Self::Reset => "Its sandbox was reset.".into(),
        }
    }
}

/// What `prelude/emulator.js` waits for.
fn assignment(call: &Call, variables: &Variables, offset_micros: i64) -> Json {
    let id = call.sandbox.id.as_ref();
    let port = call
        .sandbox
        .outbound
        .get()
        .map_or(call.config.api.port, |it| it.port);
    let prefix = id
        .map(|id| format!("{SANDBOX_PATH}{id}"))
        .unwrap_or_default();
    json!({
        "variables": variables,
        "offsetMicros": offset_micros.to_string(),
        "configuredPort": call.config.api.port.to_string(),
        "control": format!("http://127.0.0.1:{port}{prefix}/_emulator/v1"),
        "tag": id.map(|id| format!("{USER_AGENT_TAG}{id}")),
    })
}

/// Writes the process its instructions, a line each. It resolves if the process is not needed.
async fn instruct(
    mut input: ChildStdin,
    first: Json,
    mut told: i64,
    clock: Clock,
    state: Shared,
) -> End {
    let (mut line, mut changes, mut is_draining) = (first.to_string(), state.subscribe(), false);
    loop {
        // If the process has ended, its output says why.
        let _ = input.write_all(format!("{line}\n").as_bytes()).await;
        let is_done =
            |it: &State| it.calls == 0 && (it.is_outdated || it.is_retired && !is_draining);
        let done = async { (changes.wait_for(is_done).await).map_or(true, |it| it.is_outdated) };
        line = tokio::select! {
            () = clock.moved_from(told) => {
                told = clock.offset_micros();
                format!("clock {told}")
            }
            is_outdated = done => {
                if is_outdated {
                    return End::Edited;
                }
                is_draining = true;
                "drain".into()
            }
        };
    }
}
