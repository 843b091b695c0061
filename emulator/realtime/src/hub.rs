//! Where the channels of one sandbox meet: rooms, with their broadcasts and presence.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use emulator_platform::Sandbox;
use parking_lot::Mutex;
use serde_json::{Map, Value, json};
use uuid::Uuid;

use crate::access::Rights;
use crate::broadcast::Broadcast;
use crate::peer::Line;

/// A private channel and a public one of the same name are different rooms.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Room {
    pub name: String,
    pub private: bool,
}

pub struct Member {
    pub line: Arc<Line>,
    pub may_read: Rights,
    pub presence_key: String,
    /// What it tracks, with its `phx_ref`.
    pub presence: Option<Value>,
}

#[derive(Default)]
pub struct Hub {
    rooms: Mutex<HashMap<Room, Vec<Member>>>,
    pub sockets: AtomicUsize,
}

impl Hub {
    pub fn of(sandbox: &Sandbox) -> Arc<Self> {
        sandbox.state(Self::default)
    }

    /// Adds a member. `welcome` gets the room's presence, and what it sends comes before all else.
    pub fn enter(&self, room: &Room, member: Member, welcome: impl FnOnce(Value)) {
        let mut rooms = self.rooms.lock();
        let members = rooms.entry(room.clone()).or_default();
        welcome(presences(members.iter().filter_map(|other| {
            Some((&other.presence_key, other.presence.as_ref()?))
        })));
        members.push(member);
    }

    pub fn leave(&self, room: &Room, line: &Arc<Line>) {
        let mut rooms = self.rooms.lock();
        let Some(members) = rooms.get_mut(room) else {
            return;
        };
        let Some(index) = position(members, line) else {
            return;
        };
        let gone = members.remove(index);
        announce(members, &gone.presence_key, None, gone.presence.as_ref());
        if members.is_empty() {
            rooms.remove(room);
        }
    }

    pub fn set_rights(&self, room: &Room, line: &Arc<Line>, may_read: Rights) {
        if let Some(members) = self.rooms.lock().get_mut(room)
            && let Some(index) = position(members, line)
        {
            members[index].may_read = may_read;
        }
    }

    pub fn broadcast(&self, room: &Room, message: &Broadcast, except: Option<&Arc<Line>>) {
        for member in self.rooms.lock().get(room).into_iter().flatten() {
            if member.may_read.broadcast
                && except.is_none_or(|sender| !Arc::ptr_eq(sender, &member.line))
            {
                message.send(&member.line);
            }
        }
    }

    /// Sets or, with `None`, ends a member's presence.
    pub fn track(&self, room: &Room, line: &Arc<Line>, state: Option<Map<String, Value>>) {
        let mut rooms = self.rooms.lock();
        let Some(members) = rooms.get_mut(room) else {
            return;
        };
        let Some(index) = position(members, line) else {
            return;
        };
        let before = members[index].presence.take();
        members[index].presence = state.map(|mut state| {
            state.insert("phx_ref".into(), Uuid::new_v4().simple().to_string().into());
            state.extend(
                before
                    .as_ref()
                    .map(|before| ("phx_ref_prev".into(), before["phx_ref"].clone())),
            );
            state.into()
        });
        let member = &members[index];
        announce(
            members,
            &member.presence_key,
            member.presence.as_ref(),
            before.as_ref(),
        );
    }
}

fn position(members: &[Member], line: &Arc<Line>) -> Option<usize> {
    members
        .iter()
        .position(|member| Arc::ptr_eq(&member.line, line))
}

fn announce(members: &[Member], key: &String, joined: Option<&Value>, left: Option<&Value>) {
    if joined.is_none() && left.is_none() {
        return;
    }
    let [joins, leaves] = [joined, left].map(|state| presences(state.map(|state| (key, state))));
    let diff = json!({"joins": joins, "leaves": leaves}).to_string();
    for member in members.iter().filter(|member| member.may_read.presence) {
        member.line.push("presence_diff", &diff);
    }
}

/// `{key: {metas: [state, ...]}}`
fn presences<'a>(states: impl IntoIterator<Item = (&'a String, &'a Value)>) -> Value {
    let mut grouped = Map::new();
    for (key, state) in states {
        if let Value::Array(metas) =
            &mut grouped.entry(key).or_insert_with(|| json!({"metas": []}))["metas"]
        {
            metas.push(state.clone());
        }
    }
    grouped.into()
}
