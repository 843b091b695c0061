//! The settings that are stored with a role, a function or the database.

use emulator_syntax::ast::{ObjectKind, ObjectName, RoleSpec, SetValue, SetVariable};
use emulator_types::Result;

use super::role;
use crate::catalog::{DATABASE, DatabaseProperties};
use crate::ddl::Editor;
use crate::ddl::object::address::{self, Address};
use crate::ddl::object::resolve;
use crate::execute::in_function;

/// Applies `SET`, `RESET` or, with no setting, `RESET ALL` to a stored list of settings.
pub fn apply(
    session: &dyn Editor,
    settings: &mut Vec<(String, String)>,
    setting: Option<&SetVariable>,
) -> Result<()> {
    let Some(SetVariable { name, value, .. }) = setting else {
        settings.clear();
        return Ok(());
    };
    let value = match value {
        SetValue::Default => None,
        SetValue::Current => session.setting_text(name).map(|value| value.to_string()),
        SetValue::Text(text) => Some(text.clone()),
    };
    let old = settings.iter().position(|(old, _)| old == name);
    if old.is_some() || value.is_some() {
        session.check_may_store(name, value.as_deref())?;
    }
    match (old, value) {
        (Some(at), Some(value)) => settings[at].1 = value,
        (None, Some(value)) => settings.push((name.clone(), value)),
        (_, None) => settings.retain(|(old, _)| old != name),
    }
    Ok(())
}

/// Runs `ALTER ROLE ... SET` or `ALTER DATABASE ... SET`.
pub fn alter(
    session: &mut dyn Editor,
    role: Option<&RoleSpec>,
    database: Option<&str>,
    setting: Option<&SetVariable>,
) -> Result<()> {
    if let Some(name) = database {
        address::find(
            session,
            ObjectKind::Database,
            &ObjectName::Global(name.into()),
        )?;
    }
    if let Some(SetVariable {
        name,
        value: SetValue::Text(value),
        ..
    }) = setting
    {
        // Trying the value finds a misspelt name or a bad value now, and not at each connection.
        in_function(session, None, &[(name.clone(), value.clone())], |_| Ok(()))?;
    }
    let Some(role) = role else {
        Address::Object(DATABASE).require_owner(session)?;
        let mut database = DatabaseProperties::clone(session.catalog().database());
        apply(session, &mut database.settings, setting)?;
        session.catalog_mut().put(database);
        return Ok(());
    };
    let mut role = role::get(session, resolve::role(session, role)?);
    if role.oid != session.current_role() {
        role::require_admin(session, &role, "alter")?;
    }
    apply(session, &mut role.settings, setting)?;
    session.catalog_mut().put(role);
    Ok(())
}
