//! Roles: their attributes, and what they own.

use emulator_syntax::ast::{RoleOption, RoleSpec};
use emulator_types::{Result, bail, error};

use super::{grant, membership};
use crate::catalog::{DATABASE, DatabaseProperties, Object, Oid, Policy, Role, SUPERUSER};
use crate::ddl::object::address::{self, Address};
use crate::ddl::object::{alter_object, drop, permission, resolve};
use crate::ddl::{Editor, edit, edit_parts};

/// Runs `CREATE ROLE`.
pub fn create(session: &mut dyn Editor, name: &str, options: &[RoleOption]) -> Result<()> {
    let creator = current(session);
    if !creator.superuser && !creator.create_role {
        return Err(
            error!(INSUFFICIENT_PRIVILEGE, "permission denied to create role")
                .with_detail("Only roles with the CREATEROLE attribute may create roles."),
        );
    }
    require_free_name(session, name)?;
    let oid = session.catalog_mut().allocate_oid();
    session.catalog_mut().put(Role {
        oid,
        name: name.into(),
        inherit: true,
        ..Role::default()
    });
    if !creator.superuser {
        membership::grant_to_creator(session, oid);
    }
    apply_options(session, oid, options, "create")
}

/// Fails for a name that a role has, or that none may.
pub fn require_free_name(session: &dyn Editor, name: &str) -> Result<()> {
    if name.starts_with("pg_") || matches!(name, "public" | "none") {
        bail!(RESERVED_NAME, "role name \"{name}\" is reserved");
    }
    if session.catalog().role_named(name).is_some() {
        bail!(DUPLICATE_OBJECT, "role \"{name}\" already exists");
    }
    Ok(())
}

pub(super) fn get(session: &dyn Editor, oid: Oid) -> Role {
    session
        .catalog()
        .role(oid)
        .map(|role| Role::clone(role))
        .unwrap_or_default()
}

fn current(session: &dyn Editor) -> Role {
    get(session, session.current_role())
}

/// Fails unless the current role may `verb` this one.
pub fn require_admin(session: &dyn Editor, role: &Role, verb: &str) -> Result<()> {
    let (actor, name) = (current(session), &role.name);
    let denied = |detail| {
        error!(INSUFFICIENT_PRIVILEGE, "permission denied to {verb} role").with_detail(detail)
    };
    let has_option = session.catalog().administers(actor.oid, role.oid);
    if actor.superuser || (actor.create_role && has_option && !role.superuser) {
        return Ok(());
    }
    if role.superuser {
        return Err(denied(format!(
            "Only roles with the SUPERUSER attribute may {verb} roles with the SUPERUSER attribute."
        )));
    }
    let error = denied(format!(
        "Only roles with the CREATEROLE attribute and the ADMIN option on role \"{name}\" may {verb} this role."
    ));
    if actor.create_role {
        session.refuse(error, membership::ONLY_OWN_ROLES)
    } else {
        Err(error)
    }
}

/// Runs `ALTER ROLE` with attributes.
pub fn alter(session: &mut dyn Editor, role: &RoleSpec, options: &[RoleOption]) -> Result<()> {
    let oid = resolve::role(session, role)?;
    if oid != session.current_role() || !matches!(options, [RoleOption::Password(_)]) {
        require_admin(session, &get(session, oid), "alter")?;
    }
    apply_options(session, oid, options, "alter")
}

fn apply_options(
    session: &mut dyn Editor,
    oid: Oid,
    options: &[RoleOption],
    verb: &str,
) -> Result<()> {
    let (actor, mut role) = (current(session), get(session, oid));
    let require = |held: bool, on: &bool, attribute: &str| {
        if held || actor.superuser || (!*on && verb == "create") {
            return Ok(*on);
        }
        let detail = match verb {
            "create" => format!("create roles with the {attribute} attribute"),
            _ => format!("change the {attribute} attribute"),
        };
        let error = error!(INSUFFICIENT_PRIVILEGE, "permission denied to {verb} role").with_detail(
            format!("Only roles with the {attribute} attribute may {detail}."),
        );
        match on {
            true => Err(error),
            false => session
                .refuse(error, "Leave out the attribute.")
                .map(|()| false),
        }
    };
    let mut grants = Vec::new();
    for option in options {
        match option {
            RoleOption::Superuser(on) => role.superuser = require(false, on, "SUPERUSER")?,
            RoleOption::CreateDb(on) => {
                role.create_database = require(actor.create_database, on, "CREATEDB")?
            }
            RoleOption::Replication(on) => {
                role.replication = require(actor.replication, on, "REPLICATION")?
            }
            RoleOption::BypassRls(on) => {
                role.bypass_row_security = require(actor.bypass_row_security, on, "BYPASSRLS")?
            }
            RoleOption::CreateRole(on) => role.create_role = *on,
            RoleOption::Inherit(on) => role.inherit = *on,
            RoleOption::Login(on) => role.login = *on,
            RoleOption::ConnectionLimit(limit @ ..-1) => {
                bail!(INVALID_PARAMETER_VALUE, "invalid connection limit: {limit}")
            }
            RoleOption::ConnectionLimit(limit) => {
                role.connection_limit = i32::try_from(*limit).ok()
            }
            RoleOption::Password(None) => role.password = None,
            RoleOption::Password(Some(text)) => {
                role.password = emulator_types::password_verifier(text, &role.name, session)?
            }
            RoleOption::ValidUntil(time) => {
                emulator_types::parse(time, emulator_types::Type::TIMESTAMPTZ, session)?;
                role.valid_until = Some(time.clone())
            }
            RoleOption::InRoles(groups) => grants.extend(
                resolve::roles(session, groups)?
                    .into_iter()
                    .map(|group| (group, oid, false)),
            ),
            RoleOption::Members(members) | RoleOption::Admins(members) => {
                let admin = matches!(option, RoleOption::Admins(_));
                grants.extend(
                    resolve::roles(session, members)?
                        .into_iter()
                        .map(|member| (oid, member, admin)),
                );
            }
        }
    }
    session.catalog_mut().put(role);
    grants.into_iter().try_for_each(|(group, member, admin)| {
        membership::add(session, group, member, None, |grant| grant.admin |= admin)
    })
}

fn owns(role: Oid, object: &Object) -> bool {
    !matches!(object, Object::Role(_)) && address::owner(object) == role
}

fn has_grants(role: Oid, object: &Object) -> bool {
    grant::acl_of(object).is_some_and(|(_, acl)| acl.mentions(role))
        || matches!(object, Object::Relation(relation) if relation.columns.iter().any(|column| column.acl.mentions(role)))
}

/// Fails unless nothing but the `doomed` mentions the role, and the current one may drop it.
pub fn require_may_drop(session: &dyn Editor, role: &Role, doomed: &[Address]) -> Result<()> {
    require_admin(session, role, "drop")?;
    if [session.current_role(), session.session_role()].contains(&role.oid) {
        bail!(OBJECT_IN_USE, "current user cannot be dropped");
    }
    if role.oid < crate::catalog::FIRST_USER_OID {
        bail!(
            DEPENDENT_OBJECTS_STILL_EXIST,
            "cannot drop role {} because it is required by the database system",
            role.name
        );
    }
    let (catalog, mut reasons) = (session.catalog(), Vec::new());
    for object in catalog.objects() {
        if owns(role.oid, object) || has_grants(role.oid, object) {
            let relation = if owns(role.oid, object) {
                "owner of"
            } else {
                "privileges for"
            };
            reasons.push(format!(
                "{relation} {}",
                Address::Object(object.oid()).describe(session)
            ));
        }
    }
    for policy in catalog
        .relations()
        .flat_map(|table| &table.policies)
        .filter(|policy| policy.roles.contains(&role.oid))
    {
        reasons.push(format!(
            "target of {}",
            Address::Policy(policy.oid).describe(session)
        ));
    }
    if catalog
        .database()
        .default_privileges
        .iter()
        .any(|entry| entry.role == role.oid || entry.acl.mentions(role.oid))
    {
        reasons.push("privileges for default privileges".into());
    }
    for (member, group) in membership::granted_by(catalog, role.oid) {
        if !doomed.contains(&Address::Object(member)) && !doomed.contains(&Address::Object(group)) {
            let (member, group) = (catalog.role_name(member), catalog.role_name(group));
            reasons.push(format!(
                "privileges for membership of role {member} in role {group}"
            ));
        }
    }
    if reasons.is_empty() {
        return Ok(());
    }
    Err(error!(
        DEPENDENT_OBJECTS_STILL_EXIST,
        "role \"{}\" cannot be dropped because some objects depend on it", role.name
    )
    .with_detail(reasons.join("\n")))
}

fn controlled_roles(session: &dyn Editor, roles: &[RoleSpec], verb: &str) -> Result<Vec<Oid>> {
    let roles = resolve::roles(session, roles)?;
    for role in &roles {
        permission::require_privileges_of(session, *role, &format!("{verb} objects"))?;
    }
    Ok(roles)
}

/// Runs `DROP OWNED`, which also revokes what the roles have been granted.
pub fn drop_owned(session: &mut dyn Editor, roles: &[RoleSpec], cascade: bool) -> Result<()> {
    for role in controlled_roles(session, roles, "drop")? {
        let catalog = session.catalog().clone();
        let revoke = |acl: &mut crate::catalog::Acl| {
            acl.0.iter_mut().for_each(|items| {
                items.retain(|item| item.grantee != role && item.grantor != Some(role))
            })
        };
        for object in catalog.objects().filter(|object| has_grants(role, object)) {
            grant::edit_acl(session.catalog_mut(), object.oid(), revoke);
            edit(session, object.oid(), |relation| {
                for column in &mut relation.columns {
                    revoke(&mut column.acl);
                }
            });
        }
        session
            .catalog_mut()
            .update(DATABASE, |database: &mut DatabaseProperties| {
                database
                    .default_privileges
                    .retain(|entry| entry.role != role);
                database
                    .default_privileges
                    .iter_mut()
                    .for_each(|entry| revoke(&mut entry.acl));
            });
        for (member, _) in membership::granted_by(&catalog, role)
            .into_iter()
            .filter(|_| role != SUPERUSER)
        {
            session.catalog_mut().update(member, |member: &mut Role| {
                member.member_of.retain(|it| it.grantor != role)
            });
        }
        let names_role = |policy: &Policy| policy.roles.contains(&role);
        for table in catalog
            .relations()
            .filter(|table| table.policies.iter().any(|policy| names_role(policy)))
        {
            edit(session, table.oid, |table| {
                edit_parts(&mut table.policies, names_role, |policy| {
                    policy.roles.retain(|other| *other != role)
                });
                table.policies.retain(|policy| !policy.roles.is_empty());
            });
        }
        let owned = catalog
            .objects()
            .filter(|object| owns(role, object) && object.oid() != DATABASE);
        drop::objects(
            session,
            &owned
                .map(|object| Address::Object(object.oid()))
                .collect::<Vec<_>>(),
            cascade,
        )?;
    }
    Ok(())
}

/// Runs `REASSIGN OWNED`.
pub fn reassign_owned(session: &mut dyn Editor, roles: &[RoleSpec], to: &RoleSpec) -> Result<()> {
    let new_owner = controlled_roles(session, std::slice::from_ref(to), "reassign")?[0];
    for role in controlled_roles(session, roles, "reassign")? {
        let owned = session
            .catalog()
            .objects()
            .filter(|object| owns(role, object));
        for oid in owned.map(Object::oid).collect::<Vec<_>>() {
            alter_object::set_owner(session, oid, new_owner);
        }
    }
    Ok(())
}
