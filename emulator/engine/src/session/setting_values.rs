//! The values of a session's settings, and how long each lasts.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use emulator_types::{Style, memory};

use super::LazySettings;
use super::parameters::{self, milliseconds};
use crate::catalog::Oid;
use crate::transaction::{Isolation, Modes};

/// The settings that last for one transaction.
pub(super) const TRANSACTION_MODES: [&str; 3] = [
    "transaction_isolation",
    "transaction_read_only",
    "transaction_deferrable",
];

/// A setting's name, in lower case.
pub(super) type Name = Cow<'static, str>;

/// The settings that have been set. Those that every statement reads also have fields.
#[derive(Clone)]
pub(super) struct Values {
    entries: Arc<Vec<(Name, Arc<str>)>>,
    pub login: Oid,
    pub role: Option<Oid>,
    pub search_path: Arc<str>,
    pub time_zone: Arc<str>,
    pub style: Style,
    pub modes: Modes,
    pub replica: bool,
    pub row_security: bool,
}

/// A checked change of one setting.
#[derive(Clone)]
pub(super) enum Assignment {
    /// `None` leaves it unset.
    Text(Name, Option<Arc<str>>),
    Role(Option<Oid>),
    Login(Oid),
}

fn default_of(name: &str) -> Arc<str> {
    parameters::find(name)
        .map(|parameter| parameter.default.clone())
        .unwrap_or_default()
}

pub(super) fn lower_case(name: &str) -> Cow<'_, str> {
    match name.bytes().any(|byte| byte.is_ascii_uppercase()) {
        true => name.to_ascii_lowercase().into(),
        false => name.into(),
    }
}

impl Values {
    /// With nothing set.
    pub fn new(login: Oid) -> Self {
        let mut values = Self {
            entries: Arc::default(),
            login,
            role: None,
            search_path: default_of("search_path"),
            time_zone: default_of("timezone"),
            style: Style::USUAL,
            modes: Modes::default(),
            replica: false,
            row_security: true,
        };
        for name in [
            "statement_timeout",
            "deadlock_timeout",
            "max_statement_memory",
            "max_transaction_memory",
        ] {
            values.apply(Assignment::Text(name.into(), None));
        }
        values
    }

    pub fn get(&self, name: &str) -> Option<&Arc<str>> {
        self.entries
            .iter()
            .find(|(entry, _)| entry == name)
            .map(|(_, value)| value)
    }

    /// The names of those that are set.
    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.entries.iter().map(|it| &it.0)
    }

    /// The assignment that would give a setting the value that it has here.
    pub fn assignment_of(&self, name: &str) -> Assignment {
        match name {
            "role" => Assignment::Role(self.role),
            "session_authorization" => Assignment::Login(self.login),
            _ => Assignment::Text(name.to_owned().into(), self.get(name).cloned()),
        }
    }

    pub fn apply(&mut self, assignment: Assignment) {
        let (name, value) = match assignment {
            Assignment::Text(name, value) => (name, value),
            Assignment::Role(role) => return self.role = role,
            Assignment::Login(login) => return (self.login, self.role) = (login, None),
        };
        let text = || value.clone().unwrap_or_else(|| default_of(&name));
        let timeout = || {
            Some(Duration::from_millis(milliseconds(&text()).max(0) as u64))
                .filter(|time| !time.is_zero())
        };
        let bytes = |parts_of_cap| {
            let kilobytes = parameters::find(&name).and_then(|it| it.integer(&text()));
            let bytes = (kilobytes.unwrap_or(0).max(0) as usize).saturating_mul(1024);
            let part = memory::part_of_cap(parts_of_cap).filter(|_| value.is_none());
            bytes.min(part.unwrap_or(bytes))
        };
        match &*name {
            "search_path" => self.search_path = text(),
            "timezone" => self.time_zone = text(),
            "statement_timeout" => self.modes.statement_timeout = timeout(),
            "lock_timeout" => self.modes.lock_timeout = timeout(),
            "deadlock_timeout" => self.modes.deadlock_timeout = timeout().unwrap_or_default(),
            "max_statement_memory" => self.modes.statement_memory = bytes(4),
            "max_transaction_memory" => self.modes.transaction_memory = bytes(3),
            "row_security" => self.row_security = &*text() == "on",
            "transaction_read_only" => self.modes.read_only = &*text() == "on",
            "transaction_deferrable" => self.modes.deferrable = &*text() == "on",
            "transaction_isolation" => {
                self.modes.isolation = match &*text() {
                    "serializable" => Isolation::Serializable,
                    "repeatable read" => Isolation::RepeatableRead,
                    _ => Isolation::ReadCommitted,
                }
            }
            "session_replication_role" => self.replica = &*text() == "replica",
            other => match self.modes.avoided.named(other) {
                Some(is_avoided) => *is_avoided = &*text() == "off",
                None => self.style.set(other, text),
            },
        }
        let entries = Arc::make_mut(&mut self.entries);
        entries.retain(|(entry, _)| *entry != name);
        entries.extend(value.map(|value| (name, value)));
    }
}

/// A session's settings at each of their lifetimes.
pub(super) struct Settings {
    pub current: Arc<Values>,
    /// Without what SET LOCAL did.
    pub lasting: Arc<Values>,
    /// What RESET goes back to.
    pub initial: Arc<Values>,
    /// What lies under all of those.
    pub lazy: Option<Arc<dyn LazySettings>>,
    /// Once a custom setting has been set, it reads as empty rather than missing.
    pub known: Vec<String>,
    /// `current` as the client was last told of it.
    pub reported: Option<Arc<Values>>,
}

/// What a rollback puts back.
#[derive(Clone)]
pub(super) struct SavedSettings(Arc<Values>, Arc<Values>);

impl Settings {
    pub fn new(values: Arc<Values>, lazy: Option<Arc<dyn LazySettings>>) -> Self {
        Self {
            current: values.clone(),
            lasting: values.clone(),
            initial: values,
            lazy,
            known: Vec::new(),
            reported: None,
        }
    }

    pub fn save(&self) -> SavedSettings {
        SavedSettings(self.current.clone(), self.lasting.clone())
    }

    pub fn restore(&mut self, saved: SavedSettings) {
        (self.current, self.lasting) = (saved.0, saved.1);
    }

    /// `READ ONLY` ends with the savepoint that it was set under, even one that is released.
    pub fn restore_access(&mut self, saved: &SavedSettings) {
        if self.current.modes.read_only && !saved.0.modes.read_only {
            self.apply(saved.0.assignment_of("transaction_read_only"), true);
        }
    }

    pub fn apply(&mut self, assignment: Assignment, local: bool) {
        if !local {
            Arc::make_mut(&mut self.lasting).apply(assignment.clone());
        }
        Arc::make_mut(&mut self.current).apply(assignment);
    }

    pub fn begin_transaction(&mut self) {
        for default in [
            "default_transaction_read_only",
            "default_transaction_isolation",
            "default_transaction_deferrable",
        ] {
            if let Some(value) = self.current.get(default).cloned() {
                self.apply(
                    Assignment::Text(default["default_".len()..].into(), Some(value)),
                    true,
                );
            }
        }
    }

    pub fn make_read_only(&mut self) {
        Arc::make_mut(&mut self.current).modes.read_only = true;
    }

    pub fn end_transaction(&mut self) {
        self.current = self.lasting.clone();
    }

    /// RESET ALL, which leaves the roles and the transaction's modes.
    pub fn reset_all(&mut self) {
        for values in [&mut self.current, &mut self.lasting] {
            let mut reset = Values::clone(&self.initial);
            (reset.login, reset.role) = (values.login, values.role);
            for mode in TRANSACTION_MODES {
                reset.apply(values.assignment_of(mode));
            }
            *values = Arc::new(reset);
        }
    }

    pub fn discard(&mut self) {
        self.restore(SavedSettings(self.initial.clone(), self.initial.clone()));
    }
}
