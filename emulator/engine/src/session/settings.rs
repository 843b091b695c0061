//! A session's settings and roles: SET, SET LOCAL, RESET and SHOW.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use emulator_syntax::ast::{SetValue, SetVariable};
use emulator_types::{Result, Type, Value, bail, error};

use super::parameters::{self, milliseconds, unrecognized};
use super::transaction::Block;
use super::{Session, Severity};
use crate::catalog::{Oid, SearchPath};
use crate::{Column, Identity, Outcome};

/// A setting's name, in lower case.
type Name = Cow<'static, str>;

/// The settings that have been set. Those that every statement reads also have fields.
#[derive(Clone)]
pub(super) struct Values {
    entries: Vec<(Name, Arc<str>)>,
    login: Oid,
    role: Option<Oid>,
    search_path: Arc<str>,
    pub time_zone: Arc<str>,
    pub statement_timeout: Option<Duration>,
    pub lock_timeout: Option<Duration>,
    pub read_only: bool,
    /// The isolation level is REPEATABLE READ or SERIALIZABLE.
    pub repeatable: bool,
    replica: bool,
}

/// A checked change of one setting.
#[derive(Clone)]
enum Assignment {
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

fn lower_case(name: &str) -> Cow<'_, str> {
    match name.bytes().any(|byte| byte.is_ascii_uppercase()) {
        true => name.to_ascii_lowercase().into(),
        false => name.into(),
    }
}

impl Values {
    fn get(&self, name: &str) -> Option<&Arc<str>> {
        self.entries
            .iter()
            .find(|(entry, _)| entry == name)
            .map(|(_, value)| value)
    }

    /// The assignment that would give a setting the value that it has here.
    fn assignment_of(&self, name: &str) -> Assignment {
        match name {
            "role" => Assignment::Role(self.role),
            "session_authorization" => Assignment::Login(self.login),
            _ => Assignment::Text(name.to_owned().into(), self.get(name).cloned()),
        }
    }

    fn apply(&mut self, assignment: Assignment) {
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
            "transaction_read_only" => self.read_only = &*text() == "on",
            "transaction_isolation" => self.repeatable = !text().starts_with("read "),
            "session_replication_role" => self.replica = &*text() == "replica",
            _ => {}
        }
        self.entries.retain(|(entry, _)| *entry != name);
        self.entries.extend(value.map(|value| (name, value)));
    }
}

/// A session's settings at each of their lifetimes.
pub(super) struct Settings {
    pub current: Arc<Values>,
    /// Without what SET LOCAL did.
    lasting: Arc<Values>,
    /// What RESET goes back to.
    initial: Arc<Values>,
    /// Once a custom setting has been set, it reads as empty rather than missing.
    known: Vec<String>,
}

/// What a rollback puts back.
pub(super) struct SavedSettings(Arc<Values>, Arc<Values>);

impl Settings {
    pub fn new(login: Oid) -> Self {
        let values = Arc::new(Values {
            entries: Vec::new(),
            login,
            role: None,
            search_path: default_of("search_path"),
            time_zone: default_of("timezone"),
            statement_timeout: Some(Duration::from_millis(milliseconds(&default_of(
                "statement_timeout",
            )) as u64)),
            lock_timeout: None,
            read_only: false,
            repeatable: false,
            replica: false,
        });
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

    fn apply(&mut self, assignment: Assignment, local: bool) {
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

/// A search path as resolved for a catalog version and a role.
type ResolvedPath = (u64, Oid, Arc<str>, Arc<SearchPath>);

const MAX_CACHED_PATHS: usize = 16;

thread_local! {
    static PATHS: RefCell<Vec<ResolvedPath>> = RefCell::default();
}

impl Session {
    /// Takes the settings of the database, of the roles and of the identity, in that order.
    pub(super) fn apply_initial_settings(&mut self, identity: &Identity) -> Result<()> {
        let mut values = Values::clone(&self.settings.current);
        if identity.role != identity.login {
            values.apply(self.check_role(&identity.role)?);
        }
        let roles = [Some(values.login), values.role].into_iter().flatten();
        let roles = roles
            .filter_map(|role| self.catalog.role(role))
            .flat_map(|role| &role.settings);
        for (name, value) in self.catalog.database().settings.iter().chain(roles) {
            // As in Postgres, a stored setting that is not valid does not stop the login.
            if let Ok(assignment) =
                self.check_assignment(lower_case(name).into_owned().into(), value.as_str().into())
            {
                values.apply(assignment);
            }
        }
        for (name, value) in &identity.settings {
            values.apply(self.check_assignment((*name).into(), value.clone())?);
        }
        self.settings.initial = Arc::new(values);
        self.settings.discard();
        Ok(())
    }

    /// Makes RESET go back to the present settings, as for those that a client connects with.
    pub fn keep_settings_as_defaults(&mut self) {
        self.settings.initial = self.settings.lasting.clone();
    }

    fn role_named(&self, name: &str) -> Result<Oid> {
        let role = self.catalog.role_named(name).map(|role| role.oid);
        role.ok_or_else(|| error!(INVALID_PARAMETER_VALUE, "role \"{name}\" does not exist"))
    }

    fn check_role(&self, name: &str) -> Result<Assignment> {
        if name == "none" {
            return Ok(Assignment::Role(None));
        }
        let role = self.role_named(name)?;
        if !self.catalog.can_set_role(self.session_role(), role) {
            bail!(
                INSUFFICIENT_PRIVILEGE,
                "permission denied to set role \"{name}\""
            );
        }
        Ok(Assignment::Role(Some(role)))
    }

    fn check_assignment(&self, name: Name, value: Arc<str>) -> Result<Assignment> {
        let value = match (&*name, parameters::find(&name)) {
            ("role", _) => return self.check_role(&value),
            ("session_authorization", _) => {
                let (login, original) = (self.role_named(&value)?, self.settings.initial.login);
                if login != original && !self.catalog.is_superuser(original) {
                    bail!(
                        INSUFFICIENT_PRIVILEGE,
                        "permission denied to set session authorization \"{value}\""
                    );
                }
                return Ok(Assignment::Login(login));
            }
            (_, Some(parameter)) => parameter.normalize(value)?,
            (_, None) => parameters::check_custom_name(&name).map(|()| value)?,
        };
        Ok(Assignment::Text(name, Some(value)))
    }

    /// Refuses a change that the role, or the state of the transaction, does not allow.
    fn check_may_set(&self, name: &str, value: Option<&str>) -> Result<()> {
        let is_administrator = || {
            self.catalog
                .role(self.current_role())
                .is_some_and(|role| role.superuser || role.replication)
        };
        let to_off = || {
            value.is_none_or(|value| {
                value.starts_with(['f', 'F', 'n', 'N', '0']) || value.eq_ignore_ascii_case("off")
            })
        };
        match name {
            "role" | "session_authorization" if self.definer.is_some() => {
                bail!(
                    INSUFFICIENT_PRIVILEGE,
                    "cannot set parameter \"{name}\" within security-definer function"
                )
            }
            "session_replication_role" if !is_administrator() => {
                bail!(
                    INSUFFICIENT_PRIVILEGE,
                    "permission denied to set parameter \"{name}\""
                )
            }
            "transaction_read_only"
                if self.settings.current.read_only
                    && self.transaction.lease.is_some()
                    && to_off() =>
            {
                bail!(
                    ACTIVE_SQL_TRANSACTION,
                    "transaction read-write mode must be set before any query"
                )
            }
            _ => Ok(()),
        }
    }

    /// Sets a setting, or with `None` resets it.
    pub(super) fn assign_setting(
        &mut self,
        name: &str,
        value: Option<Arc<str>>,
        local: bool,
    ) -> Result<()> {
        let name = lower_case(name);
        self.check_may_set(&name, value.as_deref())?;
        let is_custom = parameters::find(&name).is_none();
        if is_custom {
            parameters::check_custom_name(&name)?;
        }
        let assignment = match value {
            Some(value) => self.check_assignment(name.to_string().into(), value)?,
            None => self.settings.initial.assignment_of(&name),
        };
        if is_custom && !self.settings.known.iter().any(|known| *known == name) {
            self.settings.known.push(name.to_string());
        }
        let is_mode = matches!(&*name, "transaction_read_only" | "transaction_isolation");
        // Outside a transaction, a local value is over as soon as it is set.
        if !(local || is_mode) || self.transaction.block != Block::None {
            self.settings.apply(assignment, local || is_mode);
        }
        Ok(())
    }

    /// `set_config`. A local value lasts to the end of the transaction.
    pub fn set_config(&mut self, name: &str, value: &str, local: bool) -> Result<()> {
        self.assign_setting(name, Some(value.into()), local)
    }

    /// `SET [LOCAL] ROLE`.
    pub fn set_role(&mut self, role: &str, local: bool) -> Result<()> {
        self.set_config("role", role, local)
    }

    pub(super) fn set_variable(&mut self, set: &SetVariable) -> Result<()> {
        if set.local && self.depth == 0 && self.transaction.block == Block::Statement {
            let report = error!(
                NO_ACTIVE_SQL_TRANSACTION,
                "SET LOCAL can only be used in transaction blocks"
            );
            self.notice(Severity::Warning, report);
        }
        let value = match &set.value {
            SetValue::Default => None,
            SetValue::Current => self.setting(&set.name),
            SetValue::Text(text) => Some(text.as_str().into()),
        };
        self.assign_setting(&set.name, value, set.local)
    }

    /// Runs `work` under a function's SET clauses. Whatever else it sets stays set.
    pub(super) fn with_settings<T>(
        &mut self,
        clauses: &[(String, String)],
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if clauses.is_empty() {
            return work(self);
        }
        let outer = self.settings.current.clone();
        let mut inner = Values::clone(&outer);
        for (name, value) in clauses {
            let name = lower_case(name);
            self.check_may_set(&name, Some(value))?;
            inner.apply(self.check_assignment(name.into_owned().into(), value.as_str().into())?);
        }
        let inner = Arc::new(inner);
        self.settings.current = inner.clone();
        let result = work(self);
        if Arc::ptr_eq(&self.settings.current, &inner) {
            self.settings.current = outer;
        } else {
            for (name, _) in clauses {
                self.settings
                    .apply(outer.assignment_of(&lower_case(name)), true);
            }
        }
        result
    }

    /// `current_setting`.
    pub fn setting(&self, name: &str) -> Option<Arc<str>> {
        let values = &self.settings.current;
        let on_off = |on| Some(if on { "on" } else { "off" }.into());
        match &*lower_case(name) {
            "role" => Some(
                values
                    .role
                    .map_or("none", |role| self.catalog.role_name(role))
                    .into(),
            ),
            "session_authorization" => Some(self.catalog.role_name(values.login).into()),
            "is_superuser" => on_off(
                self.catalog
                    .is_superuser(values.role.unwrap_or(values.login)),
            ),
            "transaction_read_only" => on_off(values.read_only),
            name => (values.get(name).cloned())
                .or_else(|| parameters::find(name).map(|parameter| parameter.default.clone()))
                .or_else(|| {
                    self.settings
                        .known
                        .iter()
                        .any(|known| known == name)
                        .then(Arc::default)
                }),
        }
    }

    pub(super) fn integer_setting(&self, name: &str) -> i64 {
        let value = parameters::find(name).zip(self.setting(name));
        value
            .and_then(|(parameter, text)| parameter.integer(&text))
            .unwrap_or(0)
    }

    /// Every built-in setting with its value, in order of name.
    pub fn all_settings(&self) -> Vec<(String, String)> {
        let entry = |name: &str| {
            Some((
                name.to_ascii_lowercase(),
                (name.to_owned(), self.setting(name)?.to_string()),
            ))
        };
        let sorted: BTreeMap<_, _> = parameters::all()
            .filter_map(|parameter| entry(parameter.name))
            .collect();
        sorted.into_values().collect()
    }

    pub(super) fn show(&self, name: &str) -> Result<Outcome> {
        let text = |name: &str| Column::new(name, Type::TEXT);
        if name == "all" {
            let rows = self
                .all_settings()
                .into_iter()
                .map(|(name, value)| vec![name.into(), value.into(), Value::Null]);
            return Ok(Outcome::rows(
                "SHOW",
                ["name", "setting", "description"].map(text).into(),
                rows.collect(),
            ));
        }
        let value = self.setting(name).ok_or_else(|| unrecognized(name))?;
        let heading = parameters::find(&lower_case(name)).map_or(name, |parameter| parameter.name);
        Ok(Outcome::rows(
            "SHOW",
            [text(heading)].into(),
            vec![vec![value.into()]],
        ))
    }

    /// `current_user`.
    pub fn current_role(&self) -> Oid {
        self.definer
            .or(self.settings.current.role)
            .unwrap_or(self.session_role())
    }

    /// `session_user`.
    pub fn session_role(&self) -> Oid {
        self.settings.current.login
    }

    /// Whether `session_replication_role` is `replica`, which turns off triggers and foreign keys.
    pub(crate) fn is_replica(&self) -> bool {
        self.settings.current.replica
    }

    /// Where unqualified names are looked for.
    pub fn search_path(&self) -> Arc<SearchPath> {
        let (version, role, setting) = (
            self.catalog.version(),
            self.current_role(),
            &self.settings.current.search_path,
        );
        if self.has_run_ddl && self.catalog.has_temporary_schemas() {
            return Arc::new(
                self.catalog
                    .search_path(setting, role, &self.temp_schema_name()),
            );
        }
        PATHS.with_borrow_mut(|paths| {
            if let Some((.., path)) = paths
                .iter()
                .find(|known| (known.0, known.1, &known.2) == (version, role, setting))
            {
                return path.clone();
            }
            let path = Arc::new(self.catalog.search_path(setting, role, ""));
            paths.truncate(MAX_CACHED_PATHS - 1);
            paths.insert(0, (version, role, setting.clone(), path.clone()));
            path
        })
    }
}
