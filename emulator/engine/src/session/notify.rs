//! LISTEN and NOTIFY.

use std::collections::BTreeSet;
use std::sync::{Arc, Weak};

use emulator_types::{Result, bail};
use parking_lot::Mutex;

use super::Session;
use crate::transaction::Notification;

const MAX_CHANNEL_NAME: usize = 63;
const MAX_PAYLOAD: usize = 7999;

/// A LISTEN or UNLISTEN.
pub(super) enum Listening {
    Join(String),
    /// `None` is every channel.
    Leave(Option<String>),
}

/// Where one session's notifications go.
pub(super) struct Mailbox {
    channels: Mutex<BTreeSet<String>>,
    deliver: Box<dyn Fn(&Notification) + Send + Sync>,
}

/// The sessions of a database that can be notified.
#[derive(Default)]
pub(super) struct Channels(Mutex<Vec<Weak<Mailbox>>>);

impl Channels {
    pub fn deliver(&self, notifications: &[Notification]) {
        for notification in notifications {
            for mailbox in self.0.lock().iter().filter_map(Weak::upgrade) {
                if mailbox.channels.lock().contains(&notification.channel) {
                    (mailbox.deliver)(notification);
                }
            }
        }
    }
}

impl Session {
    /// Says where to send what arrives on the channels that this session listens to. It is
    /// called on the sender's thread.
    pub fn on_notification(&mut self, deliver: impl Fn(&Notification) + Send + Sync + 'static) {
        let mailbox = Arc::new(Mailbox {
            channels: Mutex::default(),
            deliver: Box::new(deliver),
        });
        let mut mailboxes = self.database.channels.0.lock();
        mailboxes.retain(|mailbox| mailbox.strong_count() > 0);
        mailboxes.push(Arc::downgrade(&mailbox));
        self.mailbox = Some(mailbox);
    }

    /// Whether it listens to any channel.
    pub fn is_listening(&self) -> bool {
        self.mailbox
            .as_ref()
            .is_some_and(|mailbox| !mailbox.channels.lock().is_empty())
    }

    /// Carries out the transaction's LISTEN and UNLISTEN. If it had any, gives the earlier channels.
    pub(super) fn apply_listens(&mut self) -> Option<BTreeSet<String>> {
        let mailbox = self
            .mailbox
            .as_ref()
            .filter(|_| !self.progress.listens.is_empty())?;
        let mut channels = mailbox.channels.lock();
        let before = channels.clone();
        for change in self.progress.listens.drain(..) {
            match change {
                Listening::Join(channel) => drop(channels.insert(channel)),
                Listening::Leave(Some(channel)) => drop(channels.remove(&channel)),
                Listening::Leave(None) => channels.clear(),
            }
        }
        Some(before)
    }

    /// Undoes [`Self::apply_listens`].
    pub(super) fn restore_listens(&self, channels: Option<BTreeSet<String>>) {
        if let Some((mailbox, channels)) = self.mailbox.as_ref().zip(channels) {
            *mailbox.channels.lock() = channels;
        }
    }

    /// Sends a notification when the transaction commits.
    pub(super) fn notify(&mut self, channel: &str, payload: &str) -> Result<()> {
        if channel.is_empty() {
            bail!(INVALID_PARAMETER_VALUE, "channel name cannot be empty");
        }
        if channel.len() > MAX_CHANNEL_NAME {
            bail!(INVALID_PARAMETER_VALUE, "channel name too long");
        }
        if payload.len() > MAX_PAYLOAD {
            bail!(INVALID_PARAMETER_VALUE, "payload string too long");
        }
        let notification = Notification {
            channel: channel.into(),
            payload: payload.into(),
            sender: self.id(),
        };
        self.transaction.notify(notification);
        Ok(())
    }
}
