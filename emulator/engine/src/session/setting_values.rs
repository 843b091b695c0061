//! The values of a session's settings, and how long each lasts.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use emulator_types::Style;

use super::parameters::{self, milliseconds};
use crate::catalog::Oid;

/// A setting's name, in lower case.
pub(super) type Name = Cow<'static, str>;

/// The settings that have been set. Those that every statement reads also have fields.
#[derive(Clone)]
pub(super) struct Values {
    entries: Vec<(Name, Arc<str>)>,
    pub login: Oid,
    pub role: Option<Oid>,
    pub search_path: Arc<str>,
    pub time_zone: Arc<str>,
    pub style: Style,
    pub statement_timeout: Option<Duration>,
    pub lock_timeout: Option<Duration>,
    pub read_only: bool,
    /// The isolation level is REPEATABLE READ or SERIALIZABLE.
    pub repeatable: bool,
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
        let timeout = milliseconds(&default_of("statement_timeout"));
        Self {
            entries: Vec::new(),
            login,
            role: None,
            search_path: default_of("search_path"),
            time_zone: default_of("timezone"),
            style: Style::USUAL,
            statement_timeout: Some(Duration::from_millis(timeout as u64)),
            lock_timeout: None,
            read_only: false,
            repeatable: false,
            replica: false,
            row_security: true,
        }
    }

    pub fn get(&self, name: &str) -> Option<&Arc<str>> {
        self.entries
            .iter()
            .find(|(entry, _)| entry == name)
            .map(|(_, value)| value)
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
        match &*name {
            "search_path" => self.search_path = text(),
            "timezone" => self.time_zone = text(),
            "statement_timeout" => self.statement_timeout = timeout(),
            "lock_timeout" => self.lock_timeout = timeout(),
            "row_security" => self.row_security = &*text() == "on",
            "transaction_read_only" => self.read_only = &*text() == "on",
            "transaction_isolation" => self.repeatable = !text().starts_with("read "),
            "session_replication_role" => self.replica = &*text() == "replica",
            other => self.style.set(other, text),
        }
        self.entries.retain(|(entry, _)| *entry != name);
        self.entries.extend(value.map(|value| (name, value)));
    }
}

impl super::Session {
    /// The setting `row_security`. When it is off, a query that policies would filter fails.
    pub(crate) fn allows_row_security(&self) -> bool {
        self.settings.current.row_security
    }
}

/// A session's settings at each of their lifetimes.
pub(super) struct Settings {
    pub current: Arc<Values>,
    /// Without what SET LOCAL did.
    pub lasting: Arc<Values>,
    /// What RESET goes back to.
    pub initial: Arc<Values>,
    /// Once a custom setting has been set, it reads as empty rather than missing.
    pub known: Vec<String>,
}

/// What a rollback puts back.
pub(super) struct SavedSettings(Arc<Values>, Arc<Values>);

impl Settings {
    pub fn new(values: Arc<Values>) -> Self {
        Self {
            current: values.clone(),
            lasting: values.clone(),
            initial: values,
            known: Vec::new(),
        }
    }

    pub fn save(&self) -> SavedSettings {
        SavedSettings(self.current.clone(), self.lasting.clone())
    }

    pub fn restore(&mut self, saved: SavedSettings) {
        (self.current, self.lasting) = (saved.0, saved.1);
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
        Arc::make_mut(&mut self.current).read_only = true;
    }

    pub fn end_transaction(&mut self) {
        self.current = self.lasting.clone();
    }

    /// RESET ALL, which leaves the roles and the transaction's modes.
    pub fn reset_all(&mut self) {
        for values in [&mut self.current, &mut self.lasting] {
            let Values {
                login,
                role,
                read_only,
                repeatable,
                ..
            } = **values;
            *values = Arc::new(Values {
                login,
                role,
                read_only,
                repeatable,
                ..Values::clone(&self.initial)
            });
        }
    }

    pub fn discard(&mut self) {
        self.restore(SavedSettings(self.initial.clone(), self.initial.clone()));
    }
}
