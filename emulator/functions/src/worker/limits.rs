//! Holding a process to its limits. It is measured from outside, since one that is stuck in a loop
//! tells nothing.

use std::time::{Duration, Instant};

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use super::{End, Shared};
use crate::launcher::Launcher;

/// Long enough for Deno to compile a large function the first time.
const BOOT_LIMIT: Duration = Duration::from_secs(120);
/// A process is retired after this long without a call, even with no limit on its life.
const IDLE_LIMIT: Duration = Duration::from_secs(400);
const BUSY_INTERVAL: Duration = Duration::from_millis(100);
const IDLE_INTERVAL: Duration = Duration::from_secs(1);
/// A process that has computed through this many intervals in a row may be stuck.
const STUCK_INTERVALS: u32 = 5;
/// The prelude and V8 count a function's memory as upstream does. Only a loop that fills buffers
/// gets past both, and it is ended once the process has grown by this many times the limit.
const MEMORY_SLACK: u64 = 3;
/// Deno's own, which is more than a small limit.
const RUNTIME_MEMORY: u64 = 128 << 20;

#[derive(Clone, Copy, Default)]
struct Usage {
    cpu_time: Duration,
    memory: u64,
}

fn measure(system: Option<&mut System>, id: Pid) -> Option<Usage> {
    let system = system?;
    let kind = ProcessRefreshKind::nothing()
        .without_tasks()
        .with_cpu()
        .with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), true, kind);
    system.process(id).map(|process| Usage {
        cpu_time: main_thread_time(id)
            .unwrap_or(Duration::from_millis(process.accumulated_cpu_time())),
        memory: process.memory(),
    })
}

/// Upstream counts only the thread that runs the function, and not those that compile, collect
/// garbage or do WebCrypto's work. Linux tells it in hundredths of a second, as user and system time.
fn main_thread_time(id: Pid) -> Option<Duration> {
    let stat = std::fs::read_to_string(format!("/proc/{id}/task/{id}/stat")).ok()?;
    let times = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
    let ticks: Option<u64> = times.map(|it| it.parse::<u64>().ok()).sum();
    Some(Duration::from_millis(ticks? * 10))
}

fn past(what: &str, key: &str) -> End {
    End::Limit(format!(
        "The function reached its limit of {what}. limits.{key} in emulator.toml sets it, and 0 lifts it."
    ))
}

pub(super) fn out_of_memory() -> End {
    past("memory", "function_memory")
}

/// Resolves when the process must end.
pub(super) async fn watch(id: u32, launcher: &Launcher, state: &Shared) -> End {
    let (limits, id, mut system) = (launcher.limits, Pid::from_u32(id), System::new().ok());
    let (started, mut changes) = (Instant::now(), state.subscribe());
    let (mut used, mut last, mut busy_intervals) = (started, Usage::default(), 0);
    // Deno also compiles while it loads, so the limits count from when the function listens.
    let mut loaded: Option<(Instant, Usage)> = None;
    loop {
        let listening = changes.wait_for(|it| loaded.is_none() && it.port.is_some());
        let _ = tokio::time::timeout(BUSY_INTERVAL, listening).await;
        let now = measure(system.as_mut(), id).unwrap_or(last);
        let is_busy = now.cpu_time > last.cpu_time;
        (last, busy_intervals) = (now, if is_busy { busy_intervals + 1 } else { 0 });
        if is_busy
            && busy_intervals % STUCK_INTERVALS == 0
            && launcher.deno.source.fingerprint() != launcher.fingerprint
        {
            return End::Edited;
        }
        let (has_port, has_calls) = {
            let state = changes.borrow_and_update();
            // V8 aborts when its heap is full, and the system may keep the process for a debugger.
            if state.is_out_of_memory {
                return out_of_memory();
            }
            (state.port.is_some(), state.calls > 0)
        };
        if !has_port {
            if started.elapsed() > BOOT_LIMIT {
                return End::SlowBoot(BOOT_LIMIT);
            }
            continue;
        }
        let (since, before) = *loaded.get_or_insert((Instant::now(), now));
        let (age, cpu_time) = (
            since.elapsed(),
            now.cpu_time.saturating_sub(before.cpu_time),
        );
        let reaches =
            |spent: Duration, limit: Option<Duration>| limit.is_some_and(|it| spent >= it);
        let growth = now.memory.saturating_sub(before.memory + RUNTIME_MEMORY);
        if reaches(cpu_time, limits.cpu_time) {
            return past("CPU time", "function_cpu_time");
        } else if reaches(age, limits.wall_time) {
            return past("wall-clock time", "function_wall_time");
        } else if limits.memory.is_some_and(|it| growth / MEMORY_SLACK > it) {
            return out_of_memory();
        }
        if reaches(cpu_time * 2, limits.cpu_time)
            || reaches(age * 2, limits.wall_time)
            || !has_calls && used.elapsed() > IDLE_LIMIT
        {
            state.send_if_modified(|it| !std::mem::replace(&mut it.is_retired, true));
        }
        if has_calls
            || !is_busy
                && tokio::time::timeout(IDLE_INTERVAL, changes.changed())
                    .await
                    .is_ok()
        {
            used = Instant::now();
        }
    }
}
