//! The sending side of one socket: a bounded queue that any thread may add to without waiting.

use std::collections::VecDeque;
use std::fmt::Display;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::Notify;

use crate::frame::{Outgoing, Version};

/// A client that falls this far behind is disconnected.
pub const MAX_QUEUED_BYTES: usize = 32 * 1024 * 1024;

pub struct Peer {
    pub version: Version,
    queue: Mutex<Queue>,
    filled: Notify,
    overflow: Notify,
}

#[derive(Default)]
struct Queue {
    frames: VecDeque<Outgoing>,
    bytes: usize,
}

fn size(frame: &Outgoing) -> usize {
    match frame {
        Outgoing::Text(text) => text.len(),
        Outgoing::Binary(bytes) => bytes.len(),
    }
}

impl Peer {
    pub fn new(version: Version) -> Self {
        Self {
            version,
            queue: Mutex::default(),
            filled: Notify::new(),
            overflow: Notify::new(),
        }
    }

    pub fn send(&self, frame: Outgoing) {
        let mut queue = self.queue.lock();
        queue.bytes = queue.bytes.saturating_add(size(&frame));
        if queue.bytes > MAX_QUEUED_BYTES {
            // The count stays over the limit, so that nothing is sent after a gap.
            queue.frames = VecDeque::new();
            self.overflow.notify_one();
        } else {
            queue.frames.push_back(frame);
            self.filled.notify_one();
        }
    }

    pub fn reply(
        &self,
        join_ref: &Value,
        reference: &Value,
        topic: &str,
        result: Result<Value, Value>,
    ) {
        let (status, response) =
            result.map_or_else(|response| ("error", response), |response| ("ok", response));
        let payload = format_args!(r#"{{"status":"{status}","response":{response}}}"#);
        self.send(
            self.version
                .text(join_ref, reference, topic, "phx_reply", payload),
        );
    }

    /// Waits for the next frame to write.
    pub async fn next(&self) -> Outgoing {
        loop {
            if let Some(frame) = self.pop() {
                return frame;
            }
            self.filled.notified().await;
        }
    }

    fn pop(&self) -> Option<Outgoing> {
        let mut queue = self.queue.lock();
        let frame = queue.frames.pop_front()?;
        queue.bytes -= size(&frame);
        Some(frame)
    }

    pub async fn overflowed(&self) {
        self.overflow.notified().await;
    }
}

/// The sending side of one joined channel: its socket's queue, topic and `join_ref`.
pub struct Line {
    pub peer: Arc<Peer>,
    /// With its `realtime:` prefix.
    pub topic: String,
    pub join_ref: Value,
    open: AtomicBool,
}

impl Line {
    pub fn new(peer: Arc<Peer>, topic: String, join_ref: Value) -> Self {
        Self {
            peer,
            topic,
            join_ref,
            open: AtomicBool::new(true),
        }
    }

    pub fn push(&self, event: &str, payload: impl Display) {
        if self.open.load(Ordering::Relaxed) {
            self.peer.send(self.peer.version.text(
                &self.join_ref,
                &Value::Null,
                &self.topic,
                event,
                payload,
            ));
        }
    }

    pub fn reply(&self, reference: &Value, result: Result<Value, Value>) {
        self.peer
            .reply(&self.join_ref, reference, &self.topic, result);
    }

    /// Tells the client that the channel has ended. Changes still on their way to it are dropped.
    pub fn close(&self) {
        self.open.store(false, Ordering::Relaxed);
        self.peer.send(self.peer.version.text(
            &self.join_ref,
            &self.join_ref,
            &self.topic,
            "phx_close",
            "{}",
        ));
    }
}
