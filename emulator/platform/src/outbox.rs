//! Mail and SMS that a sandbox has "sent". Nothing leaves the process.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::Notify;

use crate::Clock;

/// The oldest messages are dropped past this count, as Mailpit's are.
const CAPACITY: usize = 500;

/// How a message would have travelled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Channel {
    #[default]
    Email,
    Sms,
}

/// What a service sends.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Message {
    pub channel: Channel,
    /// An address, or a phone number without `+`.
    pub to: String,
    pub subject: Option<String>,
    pub text: String,
    pub html: Option<String>,
    /// The one-time code that the message stands for.
    pub code: Option<String>,
    /// The link that the reader is meant to follow.
    pub link: Option<String>,
}

/// A message in the inbox.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Delivered {
    pub id: String,
    pub sent_at_micros: i64,
    pub read: bool,
    #[serde(flatten)]
    pub message: Arc<Message>,
}

impl Delivered {
    /// When it was sent, by the sandbox's clock.
    pub fn sent_at(&self) -> Timestamp {
        Timestamp::from_microsecond(self.sent_at_micros).unwrap_or_default()
    }

    /// Whether it went to this address (in any case) or number (with or without `+`).
    pub fn is_for(&self, recipient: &str) -> bool {
        let recipient = match self.message.channel {
            Channel::Email => recipient,
            Channel::Sms => recipient.trim_start_matches('+'),
        };
        self.message.to.eq_ignore_ascii_case(recipient)
    }
}

/// The messages of one sandbox.
pub struct Outbox {
    clock: Clock,
    newest_first: Mutex<VecDeque<Delivered>>,
    arrived: Notify,
}

impl Outbox {
    pub(crate) fn new(clock: Clock) -> Self {
        Self {
            clock,
            newest_first: Mutex::default(),
            arrived: Notify::new(),
        }
    }

    /// Delivers a message. Call it once the transaction that caused it has committed.
    pub fn send(&self, mut message: Message) {
        if message.channel == Channel::Sms {
            message.to = message.to.trim_start_matches('+').to_owned();
        }
        let mut messages = self.newest_first.lock();
        messages.truncate(CAPACITY - 1);
        messages.push_front(Delivered {
            id: uuid::Uuid::new_v4().simple().to_string(),
            sent_at_micros: self.clock.unix_micros(),
            read: false,
            message: Arc::new(message),
        });
        self.arrived.notify_waiters();
    }

    /// The messages that pass a test, newest first.
    pub fn list(&self, wanted: impl Fn(&Delivered) -> bool) -> Vec<Delivered> {
        let messages = self.newest_first.lock();
        messages
            .iter()
            .filter(|message| wanted(message))
            .cloned()
            .collect()
    }

    /// Calls `look` now and after each delivery, until it finds something or the wait times out.
    pub async fn wait(
        &self,
        patience: Duration,
        look: impl Fn() -> Vec<Delivered>,
    ) -> Vec<Delivered> {
        let first_match = async {
            loop {
                let arrived = self.arrived.notified();
                let found = look();
                if !found.is_empty() {
                    return found;
                }
                arrived.await;
            }
        };
        tokio::time::timeout(patience, first_match)
            .await
            .unwrap_or_default()
    }

    /// Marks a message as read.
    pub fn mark_read(&self, id: &str) {
        if let Some(message) = self
            .newest_first
            .lock()
            .iter_mut()
            .find(|message| message.id == id)
        {
            message.read = true;
        }
    }

    /// Deletes the messages that pass a test.
    pub fn delete(&self, unwanted: impl Fn(&Delivered) -> bool) {
        self.newest_first
            .lock()
            .retain(|message| !unwanted(message));
    }

    pub(crate) fn restore(&self, newest_first: &[Delivered]) {
        *self.newest_first.lock() = newest_first.iter().cloned().collect();
        self.arrived.notify_waiters();
    }
}
