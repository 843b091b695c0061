//! Signals for the processes that `exec`'s command has started.

use std::time::Duration;

/// Each is a process or, by a negative number, a group.
pub struct Processes(pub Vec<i32>);

impl Processes {
    /// Those in our own group that have inherited this variable.
    #[cfg(target_os = "linux")]
    pub fn beside_us_with(name: &str, value: &std::path::Path) -> Self {
        let setting = [name.as_bytes(), value.as_os_str().as_encoded_bytes()].join(&b'=');
        // SAFETY: `getpgid` takes a number and touches no memory.
        let group_of = |id: i32| unsafe { libc::getpgid(id) };
        let has_setting = |id: &i32| {
            let all = environment_of(*id);
            all.split(|byte| *byte == 0).any(|it| it == setting)
        };
        let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
        let ids = entries.filter_map(|it| it.file_name().to_str()?.parse().ok());
        let beside_us = ids.filter(|id| group_of(*id) == group_of(0));
        Self(beside_us.filter(has_setting).collect())
    }

    /// Whether any was there to get it.
    pub fn signal(&self, signal: i32) -> bool {
        #[cfg(unix)]
        // SAFETY: `kill` takes two numbers and touches no memory.
        let send = |id: i32| id != 0 && unsafe { libc::kill(id, signal) } == 0;
        // There, Ctrl-C reaches the whole console, and a job object ends what is left.
        #[cfg(windows)]
        let send = |_: i32| signal < 0;
        self.0.iter().filter(|id| send(**id)).count() > 0
    }

    /// Asks them to end, and after half a second kills those that have not.
    pub async fn end(&self) {
        const KILL: i32 = 9;
        self.signal(super::signals::TERMINATE);
        for _ in 0..50 {
            if !self.signal(0) {
                return;
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        self.signal(KILL);
    }
}

/// A process shows none while it is loading a program, so an empty one is read again for a while.
#[cfg(target_os = "linux")]
fn environment_of(id: i32) -> Vec<u8> {
    for _ in 0..50 {
        match std::fs::read(format!("/proc/{id}/environ")) {
            Ok(all) if all.is_empty() => std::thread::sleep(Duration::from_millis(5)),
            read => return read.unwrap_or_default(),
        }
    }
    Vec::new()
}
