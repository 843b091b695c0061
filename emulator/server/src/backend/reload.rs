//! Following the project's files while serving.

use std::sync::{Arc, Weak};
use std::time::Duration;

use emulator_platform::STACK_SIZE;

use super::Backend;
use crate::failure::{Failure, Result};
use crate::project::Stamp;
use crate::status::Ports;
use crate::terminal;

/// How often the files are looked at.
const INTERVAL: Duration = Duration::from_millis(250);
/// How long changed files must stay the same before they are read, so that a save can finish.
const SETTLE: Duration = Duration::from_millis(60);

impl Backend {
    /// Starts a thread that reloads changed files and expires abandoned sandboxes.
    pub fn watch(self: &Arc<Self>) -> Result<()> {
        let backend = Arc::downgrade(self);
        let thread = std::thread::Builder::new()
            .name("reload".into())
            .stack_size(STACK_SIZE);
        match thread.spawn(move || watch(&backend)) {
            Ok(_) => Ok(()),
            Err(error) => Err(Failure::new(format!("Cannot start a thread: {error}."))),
        }
    }

    /// Takes in whatever has changed. What fails is reported, and the last good state serves on.
    pub fn reload(&self) {
        let mut loading = self.loading.lock();
        let old = self.project();
        let stamp = Stamp::take(&old.config);
        if std::mem::replace(&mut loading.seen, stamp) == stamp {
            return;
        }
        let serving_on = |failure: Failure| {
            terminal::error(failure.explained("Still serving the last good state."))
        };
        let mut new = match self.read_project() {
            Ok(project) => project,
            Err(failure) => return serving_on(failure),
        };
        loading.seen = new.stamp;
        let is_news = |warning: &&Failure| {
            old.warnings
                .iter()
                .all(|known| known.to_string() != warning.to_string())
        };
        new.warnings
            .iter()
            .filter(is_news)
            .for_each(terminal::warning);
        if let Err(failure) = self.update_main(&new, self.options.waits_for_up) {
            serving_on(failure);
            // Keep the old files' hash, so that a reset reads them again and reports this failure.
            (new.migrations, new.stamp) = (old.migrations.clone(), old.stamp);
        }
        let settings_changed = format!("{:?}", new.config) != format!("{:?}", old.config);
        let ports_changed = Ports::configured(&new.config) != Ports::configured(&old.config);
        let file = new.config.file;
        loading.stale = true;
        *self.project.write() = Arc::new(new);
        if settings_changed {
            terminal::info(format!("Reloaded {file} and emulator.toml"));
        }
        if ports_changed {
            terminal::warning(format!(
                "{file}: a new port takes effect at the next start."
            ));
        }
    }
}

fn watch(backend: &Weak<Backend>) {
    loop {
        std::thread::sleep(INTERVAL);
        let Some(backend) = backend.upgrade() else {
            return;
        };
        let config = backend.project().config.clone();
        backend
            .sandboxes
            .expire(config.emulator.limits.sandbox_idle);
        let stamp = Stamp::take(&config);
        if stamp != backend.loading.lock().seen {
            std::thread::sleep(SETTLE);
            if stamp == Stamp::take(&config) {
                backend.reload();
            }
        }
    }
}
