//! How often each policy, function, trigger and line of PL/pgSQL has been used.

use std::collections::{BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use crate::catalog::{Catalog, Function, Policy, PolicyCommand, Relation, Trigger};

/// Something that is counted.
#[derive(Clone, Copy)]
pub enum Event<'a> {
    /// A policy let in a row that a statement asked for.
    Allowed(&'a Relation, &'a Policy, PolicyCommand),
    /// It did not, and no other policy made up for that.
    Refused(&'a Relation, &'a Policy, PolicyCommand),
    Called(&'a Function),
    /// A statement on a line of a function's body, from 1.
    Ran(&'a Function, u32),
    Fired(&'a Relation, &'a Trigger),
}

/// Stands for an event by its names, as sandboxes need not agree on identifiers.
fn key(catalog: &Catalog, event: Event) -> u64 {
    let of_table = |it: &'_ Relation| hash((catalog.schema_name(it.schema), &it.name));
    let of_function = |it: &'_ Function| {
        let origin = it.origin.as_ref().map(|origin| (&origin.file, origin.line));
        hash((catalog.schema_name(it.schema), &it.name, origin))
    };
    let subject = match event {
        Event::Allowed(table, policy, command) | Event::Refused(table, policy, command) => {
            hash((of_table(table), &policy.name, command))
        }
        Event::Called(function) => of_function(function),
        Event::Ran(function, line) => hash((of_function(function), line)),
        Event::Fired(table, trigger) => hash((of_table(table), &trigger.name)),
    };
    hash((std::mem::discriminant(&event), subject))
}

/// Stands for a policy, or with `None` for its table's row security as a whole.
fn rule_key(catalog: &Catalog, table: &Relation, policy: Option<&Policy>) -> u64 {
    let schema = catalog.schema_name(table.schema);
    hash((schema, &table.name, policy.map(|it| &it.name)))
}

/// Stands for every rule at once.
const EVERY_RULE: u64 = 0;

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// A test file. `None` is all that belongs to none.
type File = Option<Arc<str>>;

#[derive(Default)]
struct Counts {
    events: HashMap<u64, u64>,
    /// For each rule, the files whose results may depend on it.
    dependents: HashMap<u64, BTreeSet<File>>,
    files: BTreeSet<Arc<str>>,
}

#[derive(Default)]
struct Tally {
    is_on: AtomicBool,
    counts: Mutex<Counts>,
}

/// A handle to counts that many databases add to. It counts nothing until it is started.
#[derive(Clone, Default)]
pub struct Coverage {
    tally: Arc<Tally>,
    file: File,
}

/// Which tests could tell if a rule let more rows in.
pub enum Reach {
    Nobody,
    /// Any but those of these files.
    AllBut(Vec<Arc<str>>),
}

impl Coverage {
    /// Counts from zero.
    pub fn start(&self) {
        *self.tally.counts.lock() = Counts::default();
        self.tally.is_on.store(true, Ordering::Relaxed);
    }

    /// Counts no more.
    pub fn stop(&self) {
        self.tally.is_on.store(false, Ordering::Relaxed);
    }

    /// Whether it is counting.
    pub fn is_on(&self) -> bool {
        self.tally.is_on.load(Ordering::Relaxed)
    }

    /// A handle to the same counts, for a database that only one test file uses.
    pub fn of_file(&self, file: &str) -> Self {
        let file = Arc::<str>::from(file);
        self.tally.counts.lock().files.insert(file.clone());
        Self {
            tally: self.tally.clone(),
            file: Some(file),
        }
    }

    /// Moves another's counts into these.
    pub fn absorb(&self, other: &Self) {
        let other = std::mem::take(&mut *other.tally.counts.lock());
        let mut counts = self.tally.counts.lock();
        for (event, times) in other.events {
            *counts.events.entry(event).or_default() += times;
        }
        for rule in other.dependents.into_keys() {
            (counts.dependents.entry(rule).or_default()).insert(self.file.clone());
        }
    }

    /// How often it has happened.
    pub fn count(&self, catalog: &Catalog, event: Event) -> u64 {
        let counts = self.tally.counts.lock();
        let times = counts.events.get(&key(catalog, event));
        times.copied().unwrap_or_default()
    }

    /// For a policy, or with `None` for its table's row security as a whole.
    pub fn reach(&self, catalog: &Catalog, table: &Relation, policy: Option<&Policy>) -> Reach {
        let counts = self.tally.counts.lock();
        let rules = [rule_key(catalog, table, policy), EVERY_RULE];
        let sets = rules.iter().filter_map(|rule| counts.dependents.get(rule));
        let dependents: BTreeSet<&File> = sets.flatten().collect();
        if dependents.is_empty() {
            return Reach::Nobody;
        }
        let is_apart = |file: &&Arc<str>| {
            !dependents.contains(&None) && !dependents.contains(&Some((*file).clone()))
        };
        Reach::AllBut(counts.files.iter().filter(is_apart).cloned().collect())
    }

    pub(crate) fn add(&self, catalog: &Catalog, event: Event) {
        let key = key(catalog, event);
        *self.tally.counts.lock().events.entry(key).or_default() += 1;
    }

    /// Notes that a rule kept a row out, or may have.
    pub(crate) fn depend_on(&self, catalog: &Catalog, table: &Relation, policy: Option<&Policy>) {
        self.add_dependent(rule_key(catalog, table, policy));
    }

    /// Notes that the rules themselves were read from the catalog.
    pub(crate) fn depend_on_every_rule(&self) {
        self.add_dependent(EVERY_RULE);
    }

    fn add_dependent(&self, rule: u64) {
        let mut counts = self.tally.counts.lock();
        (counts.dependents.entry(rule).or_default()).insert(self.file.clone());
    }
}
