//! A session's settings and roles: SET, SET LOCAL, RESET and SHOW.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use emulator_syntax::ast::{SetValue, SetVariable};
use emulator_types::{Result, Type, Value, bail, error};

use super::parameters::{self, unrecognized};
use super::setting_values::{Assignment, Name, Settings, TRANSACTION_MODES, Values, lower_case};
use super::transaction::Block;
use super::{Identity, Session};
use crate::catalog::{Catalog, Oid, SearchPath};
use crate::ddl::{Editor, supautils};
use crate::outcome::{Column, Outcome, Severity};

/// A catalog version, a role and some texts.
type Key<const N: usize, Text = Arc<str>> = (u64, Oid, [Text; N]);
/// What was worked out for the last few keys.
type Recent<T, const N: usize> = RefCell<Vec<(Key<N>, Arc<T>)>>;

// Every request needs both, and few are different.
thread_local! {
    static PATHS: Recent<SearchPath, 1> = RefCell::default();
    static LOGINS: Recent<Values, 2> = RefCell::default();
}

fn recall<T, const N: usize>(recent: &Recent<T, N>, key: Key<N, &Arc<str>>) -> Option<Arc<T>> {
    let recent = recent.borrow();
    let found = recent
        .iter()
        .find(|((version, role, texts), _)| (*version, *role, texts.each_ref()) == key);
    found.map(|(_, value)| value.clone())
}

fn remember<T, const N: usize>(recent: &Recent<T, N>, key: Key<N, &Arc<str>>, value: T) -> Arc<T> {
    const MOST: usize = 16;
    let (mut recent, value) = (recent.borrow_mut(), Arc::new(value));
    recent.truncate(MOST - 1);
    recent.insert(0, ((key.0, key.1, key.2.map(Arc::clone)), value.clone()));
    value
}

fn role_named(catalog: &Catalog, name: &str) -> Result<Oid> {
    let role = catalog.role_named(name).map(|role| role.oid);
    role.ok_or_else(|| error!(INVALID_PARAMETER_VALUE, "role \"{name}\" does not exist"))
}

fn check_role(catalog: &Catalog, login: Oid, name: &str) -> Result<Assignment> {
    if name == "none" {
        return Ok(Assignment::Role(None));
    }
    let role = role_named(catalog, name)?;
    if !catalog.can_set_role(login, role) {
        bail!(
            INSUFFICIENT_PRIVILEGE,
            "permission denied to set role \"{name}\""
        );
    }
    Ok(Assignment::Role(Some(role)))
}

/// Checks a value for a session that logged in as `original`, and whose `session_user` is `login`.
fn check_value(
    catalog: &Catalog,
    [original, login]: [Oid; 2],
    name: Name,
    value: Arc<str>,
) -> Result<Assignment> {
    let value = match (&*name, parameters::find(&name)) {
        ("role", _) => return check_role(catalog, login, &value),
        ("session_authorization", _) => {
            let login = role_named(catalog, &value)?;
            if login != original && !catalog.is_superuser(original) {
                bail!(
                    INSUFFICIENT_PRIVILEGE,
                    "permission denied to set session authorization \"{value}\""
                );
            }
            return Ok(Assignment::Login(login));
        }
        (_, Some(parameter)) => parameter.normalize(value)?,
        (_, None) => value,
    };
    Ok(Assignment::Text(name, Some(value)))
}

/// The settings of the database, then of the login role, then of the role that it acts as.
fn stored_values(catalog: &Catalog, login: Oid, identity: &Identity) -> Result<Values> {
    let mut values = Values::new(login);
    if identity.role != identity.login {
        values.apply(check_role(catalog, login, &identity.role)?);
    }
    let roles = [Some(login), values.role].into_iter().flatten();
    let roles = roles
        .filter_map(|role| catalog.role(role))
        .flat_map(|role| &role.settings);
    for (name, value) in catalog.database().settings.iter().chain(roles) {
        let name = lower_case(name).into_owned().into();
        // As in Postgres, a stored setting that is not valid does not stop the login.
        if let Ok(assignment) = check_value(catalog, [login; 2], name, value.as_str().into()) {
            values.apply(assignment);
        }
    }
    Ok(values)
}

/// The settings that a session starts with.
pub(super) fn initial_settings(
    catalog: &Catalog,
    login: Oid,
    identity: &Identity,
) -> Result<Settings> {
    let apply = |values: &mut Values, (name, value): &(&'static str, Arc<str>)| {
        check_value(catalog, [login; 2], (*name).into(), value.clone()).map(|it| values.apply(it))
    };
    // A leading search path is the same for many requests, so it is remembered with the roles.
    let (path, others) = match &identity.settings[..] {
        [path @ ("search_path", text), others @ ..] if !text.is_empty() => (Some(path), others),
        all => (None, all),
    };
    let none = Arc::default();
    let texts = [&identity.role, path.map_or(&none, |it| &it.1)];
    let key = (catalog.version(), login, texts);
    let mut values = match LOGINS.with(|logins| recall(logins, key)) {
        Some(values) => values,
        None => {
            let mut values = stored_values(catalog, login, identity)?;
            path.map(|it| apply(&mut values, it)).transpose()?;
            LOGINS.with(|logins| remember(logins, key, values))
        }
    };
    if let Some(lazy) = &identity.lazy {
        let hidden = Vec::from_iter(values.names().filter(|it| lazy.has(it)).cloned());
        for name in hidden {
            Arc::make_mut(&mut values).apply(Assignment::Text(name, None));
        }
    }
    for setting in others {
        apply(Arc::make_mut(&mut values), setting)?;
    }
    Ok(Settings::new(values, identity.lazy.clone()))
}

impl Session {
    /// Makes RESET go back to the present settings, as for those that a client connects with.
    pub fn keep_settings_as_defaults(&mut self) {
        self.settings.initial = self.settings.lasting.clone();
    }

    /// Whether any setting may have changed since the last call.
    pub fn take_settings_change(&mut self) -> bool {
        let current = &self.settings.current;
        let earlier = self.settings.reported.replace(current.clone());
        earlier.is_none_or(|earlier| !Arc::ptr_eq(&earlier, current))
    }

    fn check_assignment(&self, name: Name, value: Arc<str>) -> Result<Assignment> {
        let logins = [self.settings.initial.login, self.session_role()];
        if let Some(role) = self.catalog().role_named(&value).filter(|_| name == "role")
            && let Err(error) = check_role(self.catalog(), logins[1], &value)
            && let Some(fix) = self.catalog().set_role_fix(logins[1], role.oid)
        {
            return (self.refuse(error, fix)).map(|()| Assignment::Role(Some(role.oid)));
        }
        let value = match &*name {
            // The half that is left out stays as it is.
            "datestyle" => self.settings.current.style.date_style_after(&value)?.into(),
            _ => value,
        };
        check_value(self.catalog(), logins, name, value)
    }

    /// Refuses a superuser's setting to other roles.
    fn check_restricted(&self, name: &str) -> Result<()> {
        if !parameters::find(name).is_some_and(|it| it.is_restricted) {
            return Ok(());
        }
        self.require_superuser_for(
            name,
            if supautils::is_shared_setting(name) {
                "Change it only by SET or ALTER ROLE, as postgres."
            } else {
                "Leave it out: only a superuser may change it."
            },
        )
    }

    /// Postgres cannot tell who may change a setting that it does not know, so it lets only a
    /// superuser store one.
    pub(super) fn check_storable(&self, name: &str) -> Result<()> {
        /// Postgres knows these once the session has used their extension.
        const LIBRARIES: [&str; 4] = ["hnsw.", "ivfflat.", "pg_trgm.", "plpgsql."];
        let name = lower_case(name);
        if parameters::find(&name).is_some() || LIBRARIES.iter().any(|it| name.starts_with(it)) {
            return self.check_restricted(&name);
        }
        let fix = if name.starts_with("pgrst.") {
            "Set it on the role authenticator."
        } else {
            "Keep the value in a table or in Vault, or call set_config where it is needed."
        };
        self.require_superuser_for(&name, fix)
    }

    fn require_superuser_for(&self, name: &str, fix: &'static str) -> Result<()> {
        if self.catalog().is_superuser(self.current_role()) {
            return Ok(());
        }
        let error = error!(
            INSUFFICIENT_PRIVILEGE,
            "permission denied to set parameter \"{name}\""
        );
        self.refuse(error, fix)
    }

    /// Refuses a change that the role, or the state of the transaction, does not allow.
    fn check_may_set(&self, name: &str, value: Option<&str>) -> Result<()> {
        let to_off = || {
            value.is_none_or(|value| {
                value.starts_with(['f', 'F', 'n', 'N', '0']) || value.eq_ignore_ascii_case("off")
            })
        };
        let keeps_value = || {
            value
                .zip(self.setting(name))
                .is_some_and(|(new, old)| new.eq_ignore_ascii_case(&old))
        };
        // The files of a project share a transaction here, and each has its own on Supabase.
        let is_own = self.origin.is_none();
        let has_queried = is_own && self.transaction.has_begun_query();
        let is_in_savepoint = is_own && !self.progress.savepoints.is_empty();
        match name {
            "role" | "session_authorization" if self.calls.rights.definer.is_some() => {
                bail!(
                    INSUFFICIENT_PRIVILEGE,
                    "cannot set parameter \"{name}\" within security-definer function"
                )
            }
            "transaction_read_only" if self.settings.current.modes.read_only && to_off() => {
                if is_in_savepoint {
                    bail!(
                        ACTIVE_SQL_TRANSACTION,
                        "cannot set transaction read-write mode inside a read-only transaction"
                    );
                }
                if has_queried {
                    bail!(
                        ACTIVE_SQL_TRANSACTION,
                        "transaction read-write mode must be set before any query"
                    );
                }
                Ok(())
            }
            "transaction_isolation" if keeps_value() => Ok(()),
            "transaction_isolation" | "transaction_deferrable"
                if has_queried || is_in_savepoint =>
            {
                let mode = if name.ends_with("isolation") {
                    "ISOLATION LEVEL"
                } else {
                    "[NOT] DEFERRABLE"
                };
                let rule = if has_queried {
                    "must be called before any query"
                } else {
                    "must not be called in a subtransaction"
                };
                bail!(ACTIVE_SQL_TRANSACTION, "SET TRANSACTION {mode} {rule}")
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
        self.check_restricted(&lower_case(name))?;
        self.assign_unrestricted(name, value, local)
    }

    fn assign_unrestricted(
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
        let is_mode = TRANSACTION_MODES.contains(&&*name);
        // Outside a transaction, a local value is over as soon as it is set.
        if !(local || is_mode) || self.progress.block != Block::None {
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
        if set.local && self.state.depth == 0 && self.progress.block == Block::Statement {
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
        if supautils::is_shared_setting(&lower_case(&set.name))
            && self.catalog().is_privileged(self.current_role())
        {
            return self.assign_unrestricted(&set.name, value, set.local);
        }
        self.assign_setting(&set.name, value, set.local)
    }

    /// The settings with a function's SET clauses on top.
    pub(super) fn settings_under(&self, clauses: &[(String, String)]) -> Result<Arc<Values>> {
        let mut inner = Values::clone(&self.settings.current);
        for (name, value) in clauses {
            let name = lower_case(name);
            self.check_restricted(&name)?;
            self.check_may_set(&name, Some(value))?;
            inner.apply(self.check_assignment(name.into_owned().into(), value.as_str().into())?);
        }
        Ok(Arc::new(inner))
    }

    /// `current_setting`.
    pub fn setting(&self, name: &str) -> Option<Arc<str>> {
        let values = &self.settings.current;
        let on_off = |on| Some(if on { "on" } else { "off" }.into());
        match &*lower_case(name) {
            "role" => Some(
                values
                    .role
                    .map_or("none", |role| self.catalog().role_name(role))
                    .into(),
            ),
            "session_authorization" => Some(self.catalog().role_name(values.login).into()),
            "is_superuser" => on_off(
                self.catalog()
                    .is_superuser(values.role.unwrap_or(values.login)),
            ),
            "transaction_read_only" => on_off(values.modes.read_only),
            name => (values.get(name).cloned())
                .or_else(|| self.settings.lazy.as_ref()?.get(name))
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

    /// What SQL or a role has set a custom setting to. Its name must be in lower case.
    pub fn assigned_setting(&self, name: &str) -> Option<&str> {
        self.settings.current.get(name).map(|it| &**it)
    }

    /// A setting in milliseconds, where zero means none.
    pub fn timeout_setting(&self, name: &str) -> Option<Duration> {
        let milliseconds = parameters::find(name)?.integer(&self.setting(name)?)?;
        (milliseconds > 0).then(|| Duration::from_millis(milliseconds as u64))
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
        self.calls
            .rights
            .definer
            .or(self.settings.current.role)
            .unwrap_or(self.session_role())
    }

    /// `session_user`.
    pub fn session_role(&self) -> Oid {
        self.settings.current.login
    }

    /// Where unqualified names are looked for.
    pub fn search_path(&self) -> Arc<SearchPath> {
        let (version, role, setting) = (
            self.catalog().version(),
            self.current_role(),
            &self.settings.current.search_path,
        );
        if self.temp_id.is_some() && self.catalog().has_temporary_schemas() {
            return Arc::new(
                self.catalog()
                    .search_path(setting, role, &self.temp_schema_name()),
            );
        }
        let key = (version, role, [setting]);
        PATHS.with(|paths| {
            recall(paths, key).unwrap_or_else(|| {
                remember(paths, key, self.catalog().search_path(setting, role, ""))
            })
        })
    }
}
