//! `postgres_changes`: from a commit to the frames of its subscribers.
//!
//! The commit listener only queues the commit, with the subscribers of that moment. One task works
//! through the queue in order: `delivery` matches each change with bindings, filters and row
//! security, and `record` writes what a role may see of it.

mod binding;
mod delivery;
mod filter;
mod record;

use std::sync::{Arc, Weak};

use emulator_engine::Commit;
use emulator_platform::{Sandbox, blocking};
use emulator_types::Error;
use parking_lot::Mutex;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

pub use binding::{Resolved, binding_id, resolve};
pub use filter::parse as parse_filter;

use crate::peer::Line;
use crate::token::Token;
use binding::Binding;

/// How many queued commits are delivered together.
const MAX_BATCH: usize = 64;

/// A channel with `postgres_changes` bindings.
pub struct Subscriber {
    pub line: Arc<Line>,
    pub token: Token,
    pub bindings: Vec<Binding>,
}

type Subscribers = Arc<Vec<Arc<Subscriber>>>;

struct Queued {
    commit: Arc<Commit>,
    subscribers: Subscribers,
}

/// The subscribers of one sandbox.
pub struct Feed(Arc<Mutex<Subscribers>>);

impl Feed {
    /// Starts listening to the database on first use.
    pub fn of(sandbox: &Arc<Sandbox>) -> Arc<Self> {
        sandbox.state(|| {
            let subscribers = Arc::<Mutex<Subscribers>>::default();
            let (queue, queued) = unbounded_channel();
            let current = subscribers.clone();
            sandbox.database.on_commit(move |commit| {
                if !commit.changes.is_empty() {
                    // Sending fails only once the sandbox is gone.
                    let _ = queue.send(Queued {
                        commit: commit.clone(),
                        subscribers: current.lock().clone(),
                    });
                }
            });
            tokio::spawn(deliver_queued(Arc::downgrade(sandbox), queued));
            Self(subscribers)
        })
    }

    /// Adds a subscriber, in place of any for the same channel. No commit is queued while `welcome`
    /// runs.
    pub fn subscribe(&self, subscriber: Subscriber, welcome: impl FnOnce()) {
        let mut subscribers = self.0.lock();
        let subscribers = Arc::make_mut(&mut subscribers);
        subscribers.retain(|other| !Arc::ptr_eq(&other.line, &subscriber.line));
        subscribers.push(Arc::new(subscriber));
        welcome();
    }

    pub fn unsubscribe(&self, line: &Arc<Line>) {
        Arc::make_mut(&mut self.0.lock()).retain(|other| !Arc::ptr_eq(&other.line, line));
    }
}

async fn deliver_queued(sandbox: Weak<Sandbox>, mut queued: UnboundedReceiver<Queued>) {
    let visibility = Arc::<delivery::Visibility>::default();
    loop {
        let mut batch = Vec::new();
        queued.recv_many(&mut batch, MAX_BATCH).await;
        let Some(sandbox) = sandbox.upgrade().filter(|_| !batch.is_empty()) else {
            return;
        };
        let (target, visibility) = (sandbox.clone(), visibility.clone());
        let delivered = blocking(move || {
            delivery::deliver(&target, &visibility, &batch);
            Ok::<(), Error>(())
        });
        if let Err(error) = delivered.await {
            sandbox
                .log
                .event("CHANGE", "realtime", vec![error.message.clone()]);
        }
    }
}
