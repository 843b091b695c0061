//! Who is told of each change.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use emulator_engine::RowVisibility;
use emulator_engine::catalog::{Oid, Relation};
use emulator_engine::{Access, Change, ChangeKind, Commit, Row};
use emulator_platform::Sandbox;
use emulator_types::{Result, SqlState, Value};
use parking_lot::Mutex;

use super::binding::{Binding, PUBLICATION};
use super::{Queued, Subscriber, record};
use crate::access;
use crate::broadcast::Broadcast;
use crate::hub::{Hub, Room};
use crate::token::Token;

/// Each table's compiled SELECT policies.
#[derive(Default)]
pub struct Visibility(Mutex<HashMap<Oid, Arc<RowVisibility>>>);

impl Visibility {
    fn of(&self, table: Oid) -> Arc<RowVisibility> {
        let mut tables = self.0.lock();
        tables
            .entry(table)
            .or_insert_with(|| Arc::new(RowVisibility::new(table)))
            .clone()
    }
}

/// A change, with what every subscriber's share of the work needs.
struct Event<'a> {
    queued: &'a Queued,
    table: &'a Relation,
    change: &'a Change,
    /// The row as the transaction left it. Upstream looks a changed row up after the commit, so
    /// this is what row security judges, and if the row is gone nobody sees it.
    settled: Option<&'a Row>,
}

/// An event that a subscriber's bindings ask for.
struct Offer<'a> {
    event: usize,
    subscriber: &'a Subscriber,
    role: Oid,
    allowed: bool,
}

pub fn deliver(sandbox: &Sandbox, visibility: &Visibility, batch: &[Queued]) {
    let events: Vec<Event> = batch.iter().flat_map(events_of).collect();
    let mut offers: Vec<Offer> = events
        .iter()
        .enumerate()
        .flat_map(|(index, event)| event.offers(index))
        .collect();
    let mut by_token = HashMap::<&str, Vec<&mut Offer>>::new();
    for offer in offers.iter_mut().filter(|offer| !offer.allowed) {
        by_token
            .entry(&offer.subscriber.token.text)
            .or_default()
            .push(offer);
    }
    for mut guarded in by_token.into_values() {
        let token = &guarded[0].subscriber.token;
        // A lock on a table that a policy reads delays changes; it must not lose them.
        while let Err(error) = apply_row_security(sandbox, visibility, token, &events, &mut guarded)
        {
            if error.code != SqlState::LOCK_NOT_AVAILABLE {
                sandbox
                    .log
                    .event("CHANGE", "realtime", vec![error.message.clone()]);
                break;
            }
        }
    }
    for offers in offers.chunk_by(|a, b| a.event == b.event) {
        events[offers[0].event].send(offers);
    }
    log(sandbox, &events, &offers);
    for queued in batch {
        send_stored_messages(sandbox, &queued.commit);
    }
}

fn events_of(queued: &Queued) -> Vec<Event<'_>> {
    let Commit {
        catalog, changes, ..
    } = &*queued.commit;
    let Some(publication) = catalog
        .publication_named(PUBLICATION)
        .filter(|_| !queued.subscribers.is_empty())
    else {
        return Vec::new();
    };
    let mut settled = HashMap::new();
    let mut events = Vec::new();
    for change in changes.iter().rev() {
        let Some(table) = catalog.relation(change.table) else {
            continue;
        };
        let key = |row: &Row| {
            (
                table.oid,
                Vec::from_iter(
                    record::primary_key(table)
                        .iter()
                        .map(|column| row.get(*column).cloned()),
                ),
            )
        };
        let last = change
            .new
            .as_ref()
            .and_then(|row| *settled.entry(key(row)).or_insert(Some(row)));
        if let Some(row) = &change.old {
            settled.entry(key(row)).or_insert(None);
        }
        let published = match change.kind {
            ChangeKind::Insert => publication.insert,
            ChangeKind::Update => publication.update,
            ChangeKind::Delete => publication.delete,
        };
        if published && publication.includes(table) {
            events.push(Event {
                queued,
                table,
                change,
                settled: last,
            });
        }
    }
    events.reverse();
    events
}

impl<'a> Event<'a> {
    fn matches(&self, binding: &Binding) -> bool {
        let (change, table) = (self.change, self.table);
        binding.table == table.name
            && binding.schema == self.queued.commit.catalog.schema_name(table.schema)
            && binding.kind.is_none_or(|kind| kind == change.kind)
            && binding.filters.iter().all(|filter| {
                let Some(column) = table.column_position(&filter.column) else {
                    return false;
                };
                let row = change.new.as_ref().or(change
                    .old
                    .as_ref()
                    .filter(|_| record::in_replica_identity(table, column)));
                row.is_some_and(|row| filter.accepts(row.get(column).unwrap_or(&Value::Null)))
            })
    }

    fn offers(&self, index: usize) -> impl Iterator<Item = Offer<'a>> {
        let catalog = &self.queued.commit.catalog;
        let interested = self.queued.subscribers.iter().filter(|subscriber| {
            subscriber
                .bindings
                .iter()
                .any(|binding| self.matches(binding))
        });
        interested.filter_map(move |subscriber| {
            let role = catalog.role_named(&subscriber.token.role)?.oid;
            let allowed = self.change.kind == ChangeKind::Delete
                || !self.table.row_security
                || record::obstacle(catalog, self.table, role).is_some();
            Some(Offer {
                event: index,
                subscriber,
                role,
                allowed,
            })
        })
    }

    /// One frame for each channel, and for each list of columns that its bindings select.
    fn send(&self, offers: &[Offer]) {
        let mut written = HashMap::new();
        for offer in offers.iter().filter(|offer| offer.allowed) {
            let mut ids = BTreeMap::<Option<&[String]>, Vec<u32>>::new();
            for binding in offer
                .subscriber
                .bindings
                .iter()
                .filter(|binding| self.matches(binding))
            {
                ids.entry(binding.selected.as_deref())
                    .or_default()
                    .push(binding.id);
            }
            for (selected, ids) in ids {
                let data = written.entry((offer.role, selected)).or_insert_with(|| {
                    record::data(
                        &self.queued.commit,
                        self.table,
                        self.change,
                        offer.role,
                        selected,
                    )
                });
                offer.subscriber.line.push(
                    "postgres_changes",
                    format_args!(r#"{{"ids":{ids:?},"data":{data}}}"#),
                );
            }
        }
    }
}

fn apply_row_security(
    sandbox: &Sandbox,
    visibility: &Visibility,
    token: &Token,
    events: &[Event],
    offers: &mut [&mut Offer],
) -> Result<()> {
    let identity = access::service()
        .acting_as(token.role.clone())
        .with("request.jwt.claims", token.claims.json.clone());
    let mut failure = None;
    offers.sort_by_key(|offer| events[offer.event].table.oid);
    sandbox
        .database
        .transaction(Access::Read, &identity, |session| -> Result<()> {
            for offers in
                offers.chunk_by_mut(|a, b| events[a.event].table.oid == events[b.event].table.oid)
            {
                let policies = visibility.of(events[offers[0].event].table.oid);
                let judged = offers
                    .iter_mut()
                    .filter_map(|offer| Some((events[offer.event].settled?.as_slice(), offer)));
                let (rows, judged): (Vec<_>, Vec<_>) = judged.unzip();
                // A policy that fails hides the rows that it fails on, and no others.
                let verdicts = session
                    .savepoint(|session| session.sees(&policies, &rows))
                    .unwrap_or_else(|error| vec![Err(error)]);
                for (offer, verdict) in judged.into_iter().zip(verdicts) {
                    offer.allowed = verdict == Ok(true);
                    failure = verdict.err().or(failure.take());
                }
            }
            Ok(())
        })?;
    failure.map_or(Ok(()), Err)
}

/// One line for each table and kind of change, however many rows.
fn log(sandbox: &Sandbox, events: &[Event], offers: &[Offer]) {
    let mut counts = BTreeMap::<(Oid, &str), (&Event, usize, usize)>::new();
    for offer in offers {
        let event = &events[offer.event];
        let (_, sent, hidden) = counts
            .entry((event.table.oid, record::keyword(event.change.kind)))
            .or_insert((event, 0, 0));
        *(if offer.allowed { sent } else { hidden }) += 1;
    }
    for ((_, kind), (event, sent, hidden)) in counts {
        let schema = event.queued.commit.catalog.schema_name(event.table.schema);
        let hidden = if hidden > 0 {
            format!(", {hidden} hidden by row security")
        } else {
            String::new()
        };
        sandbox.log.event(
            "CHANGE",
            format!("{kind} {schema}.{}: {sent} sent{hidden}", event.table.name),
            Vec::new(),
        );
    }
}

/// Broadcasts what `realtime.send` has put in `realtime.messages`.
fn send_stored_messages(sandbox: &Sandbox, commit: &Commit) {
    let Some(table) = commit.catalog.relation_named("realtime", "messages") else {
        return;
    };
    let inserted = commit
        .changes
        .iter()
        .filter(|change| change.table == table.oid && change.kind == ChangeKind::Insert);
    for row in inserted.filter_map(|change| change.new.as_ref()) {
        let field = |name: &str| {
            table
                .column_position(name)
                .and_then(|position| row.get(position))
                .unwrap_or(&Value::Null)
        };
        if let Some(topic) = field("topic").as_text()
            && let Some(message) = Broadcast::stored(
                ["id", "event", "payload", "binary_payload"].map(field),
                false,
            )
        {
            Hub::of(sandbox).broadcast(
                &Room {
                    name: topic.into(),
                    private: field("private").is_true(),
                },
                &message,
                None,
            );
        }
    }
}
