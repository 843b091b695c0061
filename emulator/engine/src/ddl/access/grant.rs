//! `GRANT` and `REVOKE` on objects, and `ALTER DEFAULT PRIVILEGES`.

use emulator_syntax::ast::{Grant, GrantTarget, ObjectKind, ObjectName, RoleSpec};
use emulator_types::{Result, SqlState, bail, error};

use crate::catalog::{
    Acl, AclItem, AclKind, Catalog, DATABASE, DatabaseProperties, DefaultPrivileges, Function,
    FunctionKind, Object, Oid, PUBLIC, Privileges, Relation, RelationKind, Schema, UserType,
};
use crate::ddl::object::address::{self, Address};
use crate::ddl::object::{permission, resolve};
use crate::ddl::{Editor, current, edit, extension};
use crate::outcome::Severity;

/// Runs a `GRANT` or `REVOKE`.
pub fn apply(session: &mut dyn Editor, statement: &Grant) -> Result<()> {
    let grantees = resolve::grantees(session, &statement.grantees)?;
    if statement.grant_option && !statement.revoke && grantees.contains(&PUBLIC) {
        bail!(
            INVALID_GRANT_OPERATION,
            "grant options can only be granted to roles"
        );
    }
    if let Some(grantor) = &statement.granted_by
        && resolve::role(session, grantor)? != session.current_role()
    {
        bail!(FEATURE_NOT_SUPPORTED, "grantor must be current user");
    }
    let change = Change {
        statement,
        grantees,
    };
    let mut objects = Vec::new();
    match &statement.target {
        GrantTarget::Future { roles, schemas } => {
            return change.apply_to_future(session, roles, schemas);
        }
        GrantTarget::Objects(names) => {
            for name in names {
                objects.extend(find(session, statement, name)?);
            }
        }
        GrantTarget::AllInSchemas(schemas) => {
            for name in schemas {
                let schema = Some(resolve::schema(session, name)?.oid);
                let members = session
                    .catalog()
                    .objects()
                    .filter(|object| address::placement(object).0 == schema);
                objects.extend(
                    members
                        .filter(|object| is_of_kind(object, statement.kind))
                        .map(Object::oid),
                );
            }
        }
    }
    objects
        .into_iter()
        .try_for_each(|oid| change.apply_to(session, oid))
}

fn is_of_kind(object: &Object, kind: ObjectKind) -> bool {
    match (object, kind) {
        (Object::Relation(relation), ObjectKind::Table) => relation.acl_kind() == AclKind::Table,
        (Object::Relation(relation), ObjectKind::Sequence) => {
            relation.kind == RelationKind::Sequence
        }
        (Object::Function(function), ObjectKind::Function) => {
            function.kind != FunctionKind::Procedure
        }
        (Object::Function(function), ObjectKind::Procedure) => {
            function.kind == FunctionKind::Procedure
        }
        (Object::Function(_), ObjectKind::Routine) => true,
        _ => false,
    }
}

/// A named object. One that is built in gives nothing, with the warning that its owner is another.
fn find(session: &mut dyn Editor, statement: &Grant, name: &ObjectName) -> Result<Option<Oid>> {
    let found = match (statement.kind, name) {
        (ObjectKind::Language, _)
            if statement.revoke && session.catalog().is_superuser(session.current_role()) =>
        {
            return Err(emulator_types::Error::unsupported("REVOKE ON LANGUAGE"));
        }
        (ObjectKind::Language, ObjectName::Global(name)) => {
            return Ok(warn_unchanged(session, statement, name));
        }
        (ObjectKind::Table, ObjectName::Relation(name)) => {
            resolve::relation(session, name).map(|found| Address::Object(found.oid))
        }
        (kind, name) => address::find(session, kind, name),
    };
    match (found, name) {
        (Ok(found), ObjectName::Relation(name)) if found.whole(session.catalog()).is_none() => {
            Ok(warn_unchanged(session, statement, &name.name))
        }
        (Ok(found), _) => Ok(found.whole(session.catalog()).map(Object::oid)),
        (Err(error), ObjectName::Function(function))
            // The type of an argument may be the extension's too.
            if [SqlState::UNDEFINED_FUNCTION, SqlState::UNDEFINED_OBJECT].contains(&error.code)
                && extension::may_provide(session, &function.name) =>
        {
            Ok(warn_unchanged(session, statement, &function.name.name))
        }
        (Err(error), _) => Err(error),
    }
}

fn warn_unchanged(session: &mut dyn Editor, statement: &Grant, name: &str) -> Option<Oid> {
    let warning = match statement.revoke {
        true => error!(
            PRIVILEGE_NOT_REVOKED,
            "no privileges could be revoked for \"{name}\""
        ),
        false => error!(
            PRIVILEGE_NOT_GRANTED,
            "no privileges were granted for \"{name}\""
        ),
    };
    session.notice(Severity::Warning, warning);
    None
}

/// The list of an object that has privileges, and which kind they are.
pub fn acl_of(object: &Object) -> Option<(AclKind, &Acl)> {
    match object {
        Object::Database(database) => Some((AclKind::Database, &database.acl)),
        Object::Schema(schema) => Some((AclKind::Schema, &schema.acl)),
        Object::Relation(relation) => Some((relation.acl_kind(), &relation.acl)),
        Object::Function(function) => Some((AclKind::Function, &function.acl)),
        Object::Type(ty) => Some((AclKind::Type, &ty.acl)),
        _ => None,
    }
}

/// Changes the list of whichever kind of object has this identifier.
pub fn edit_acl(catalog: &mut Catalog, oid: Oid, change: impl Fn(&mut Acl)) {
    catalog.update(oid, |database: &mut DatabaseProperties| {
        change(&mut database.acl)
    });
    catalog.update(oid, |schema: &mut Schema| change(&mut schema.acl));
    catalog.update(oid, |relation: &mut Relation| change(&mut relation.acl));
    catalog.update(oid, |function: &mut Function| change(&mut function.acl));
    catalog.update(oid, |ty: &mut UserType| change(&mut ty.acl));
}

/// The error for a `REVOKE` that would leave others' grants with nothing to rest on.
pub(super) fn dependent_privileges() -> emulator_types::Error {
    error!(DEPENDENT_OBJECTS_STILL_EXIST, "dependent privileges exist")
        .with_hint("Use CASCADE to revoke them too.")
}

struct Change<'a> {
    statement: &'a Grant,
    grantees: Vec<Oid>,
}

impl Change<'_> {
    /// The privileges that a keyword stands for on a kind of object.
    fn privileges(&self, keyword: &str, kind: AclKind) -> Result<Privileges> {
        if keyword == "all" {
            return Ok(kind.all());
        }
        let Some(privilege) = Privileges::named(keyword) else {
            bail!(SYNTAX_ERROR, "unrecognized privilege type \"{keyword}\"");
        };
        // `ON TABLE` takes a sequence too, and passes over what a sequence lacks.
        let is_lenient = kind == AclKind::Sequence && self.statement.kind == ObjectKind::Table;
        if !kind.all().contains(privilege) && !is_lenient {
            let (keyword, noun) = (keyword.to_uppercase(), format!("{kind:?}").to_lowercase());
            bail!(
                INVALID_GRANT_OPERATION,
                "invalid privilege type {keyword} for {noun}"
            );
        }
        Ok(privilege & kind.all())
    }

    /// The privileges that were named without columns.
    fn on_whole(&self, kind: AclKind) -> Result<Privileges> {
        let mut whole = self
            .statement
            .privileges
            .iter()
            .filter(|privilege| privilege.columns.is_empty());
        whole.try_fold(Privileges::NONE, |all, privilege| {
            Ok(all | self.privileges(&privilege.name, kind)?)
        })
    }

    fn edit(
        &self,
        acl: &mut Acl,
        kind: AclKind,
        owner: Oid,
        grantor: Option<Oid>,
        privileges: Privileges,
    ) {
        let (revoke, with_option) = (self.statement.revoke, self.statement.grant_option);
        for &grantee in &self.grantees {
            let item = |privileges, grantable| AclItem {
                grantee,
                grantor,
                privileges,
                grantable,
            };
            match (revoke, with_option) {
                (false, false) => acl.merge(kind, owner, item(privileges, Privileges::NONE)),
                (false, true) => acl.merge(kind, owner, item(privileges, privileges)),
                (true, false) => acl.revoke(kind, owner, item(privileges, privileges)),
                (true, true) => acl.revoke(kind, owner, item(Privileges::NONE, privileges)),
            }
        }
    }

    /// A list after the change, which may have ended the grant options that other items rest on.
    fn changed(
        &self,
        catalog: &Catalog,
        (kind, owner, old): (AclKind, Oid, &Acl),
        grantor: Option<Oid>,
        privileges: Privileges,
    ) -> Result<Acl> {
        let mut acl = old.clone();
        self.edit(&mut acl, kind, owner, grantor, privileges);
        for &grantee in self.grantees.iter().filter(|_| self.statement.revoke) {
            let had = catalog.grantable(grantee, kind, owner, old) & privileges;
            if catalog.revoke_passed_on(kind, owner, &mut acl, grantee, had)
                && !self.statement.cascade
            {
                return Err(dependent_privileges());
            }
        }
        Ok(acl)
    }

    fn apply_to(&self, session: &mut dyn Editor, oid: Oid) -> Result<()> {
        let (catalog, role) = (session.catalog(), session.current_role());
        let found = catalog.object(oid).cloned();
        let Some((object, (kind, acl))) = found.as_ref().and_then(|it| Some((it, acl_of(it)?)))
        else {
            return Ok(());
        };
        let owner = address::owner(object);
        let grantor = catalog.best_grantor(role, owner, acl, self.on_whole(kind)?);
        let grantable = catalog.grantable(role, kind, owner, acl);
        if grantable.is_empty() {
            let held = match object {
                Object::Relation(table) if kind != AclKind::Type => {
                    catalog.table_privileges(role, table)
                }
                _ => catalog.privileges(role, kind, owner, acl),
            };
            if held.is_empty() {
                let (noun, name) = (address::noun(object), object.name());
                let error = error!(
                    INSUFFICIENT_PRIVILEGE,
                    "permission denied for {noun} {name}"
                );
                if !catalog.once_acted_as(role, owner) {
                    return Err(error);
                }
                session.refuse(error, "Leave it out: it has no effect here either.")?;
            }
            warn_unchanged(session, self.statement, object.name());
            return Ok(());
        }
        let privileges = self.on_whole(kind)? & grantable;
        if !privileges.is_empty() {
            let new = self.changed(catalog, (kind, owner, acl), grantor, privileges)?;
            edit_acl(session.catalog_mut(), oid, |acl| acl.clone_from(&new));
        }
        let mut on_columns = Vec::new();
        for privilege in self
            .statement
            .privileges
            .iter()
            .filter(|privilege| !privilege.columns.is_empty())
        {
            let Object::Relation(relation) = object else {
                bail!(
                    INVALID_GRANT_OPERATION,
                    "column privileges are only valid for relations"
                );
            };
            for name in &privilege.columns {
                on_columns.push((
                    resolve::column(relation, name)?,
                    self.privileges(&privilege.name, AclKind::Column)? & grantable,
                ));
            }
        }
        // Revoking on a table also revokes on each of its columns.
        if let (Object::Relation(relation), true) = (object, self.statement.revoke) {
            let granted = relation
                .live_columns()
                .filter(|(_, column)| column.acl.0.is_some());
            on_columns.extend(granted.map(|(at, _)| (at, privileges)));
        }
        for (at, privileges) in on_columns {
            let list = (
                AclKind::Column,
                owner,
                &current(session, oid)?.columns[at].acl,
            );
            let new = self.changed(session.catalog(), list, grantor, privileges)?;
            edit(session, oid, |relation| relation.columns[at].acl = new);
        }
        Ok(())
    }

    fn apply_to_future(
        &self,
        session: &mut dyn Editor,
        roles: &[RoleSpec],
        schemas: &[String],
    ) -> Result<()> {
        let kind = match self.statement.kind {
            ObjectKind::Table => AclKind::Table,
            ObjectKind::Sequence => AclKind::Sequence,
            ObjectKind::Type => AclKind::Type,
            ObjectKind::Schema if schemas.is_empty() => AclKind::Schema,
            ObjectKind::Schema => bail!(
                INVALID_GRANT_OPERATION,
                "cannot use IN SCHEMA clause when using GRANT/REVOKE ON SCHEMAS"
            ),
            _ => AclKind::Function,
        };
        if (self.statement.privileges.iter()).any(|it| !it.columns.is_empty()) {
            bail!(
                INVALID_GRANT_OPERATION,
                "default privileges cannot be set for columns"
            );
        }
        let privileges = self.on_whole(kind)?;
        let roles = resolve::roles(
            session,
            if roles.is_empty() {
                &[RoleSpec::CurrentUser]
            } else {
                roles
            },
        )?;
        for role in &roles {
            permission::require_privileges_of(session, *role, "change default privileges")?;
        }
        let mut scopes = schemas
            .iter()
            .map(|name| Ok(Some(resolve::schema(session, name)?.oid)))
            .collect::<Result<Vec<_>>>()?;
        if scopes.is_empty() {
            scopes.push(None);
        }
        session
            .catalog_mut()
            .update(DATABASE, |database: &mut DatabaseProperties| {
                let entries = &mut database.default_privileges;
                for (role, schema) in roles
                    .iter()
                    .flat_map(|role| scopes.iter().map(|schema| (*role, *schema)))
                {
                    let initial = if schema.is_some() {
                        Vec::new()
                    } else {
                        kind.initial_items(role)
                    };
                    let initial = Acl(Some(initial));
                    let old = entries.iter().position(|entry| {
                        (entry.role, entry.schema, entry.kind) == (role, schema, kind)
                    });
                    let mut acl = old.map_or_else(|| initial.clone(), |at| entries.remove(at).acl);
                    self.edit(&mut acl, kind, role, None, privileges);
                    if acl != initial {
                        entries.push(DefaultPrivileges {
                            role,
                            schema,
                            kind,
                            acl,
                        });
                    }
                }
            });
        Ok(())
    }
}
