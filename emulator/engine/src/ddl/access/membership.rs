//! `GRANT role TO role`. As in Postgres, each grantor's grant stands apart from the others'.

use emulator_syntax::ast::GrantRole;
use emulator_types::{Error, Result, bail, error};

use super::role::get;
use crate::catalog::{Catalog, DATABASE_OWNER, Membership, Oid, Role, SUPERUSER};
use crate::ddl::Editor;
use crate::ddl::object::{permission, resolve};
use crate::outcome::Severity;

/// The fix for acting on a role without the admin option.
pub(super) const ONLY_OWN_ROLES: &str =
    "Leave it out: a role manages only those that it made or has the ADMIN option on.";

/// Gives a new role's creator the admin option, and what `createrole_self_grant` asks for.
pub(super) fn grant_to_creator(session: &mut dyn Editor, role: Oid) {
    let creator = session.current_role();
    let wanted = session.setting_text("createrole_self_grant");
    let wanted = wanted.as_deref().unwrap_or_default().to_ascii_lowercase();
    let (inherit, set) = (wanted.contains("inherit"), wanted.contains("set"));
    session.catalog_mut().update(creator, |member: &mut Role| {
        member.member_of.push(Membership {
            role,
            grantor: SUPERUSER,
            admin: true,
            ..Membership::default()
        });
        member
            .member_of
            .extend((inherit || set).then_some(Membership {
                role,
                grantor: creator,
                admin: false,
                inherit,
                set,
            }));
    });
}

/// The role in whose name the current one grants or revokes `group`.
fn grantor(session: &dyn Editor, group: Oid, verb: &str) -> Result<Oid> {
    let (actor, group) = (get(session, session.current_role()), get(session, group));
    if actor.superuser {
        return Ok(SUPERUSER);
    }
    if let Some(holder) = session.catalog().administrator_of(actor.oid, group.oid) {
        return Ok(holder);
    }
    let name = group.name;
    let error = error!(
        INSUFFICIENT_PRIVILEGE,
        "permission denied to {verb} role \"{name}\""
    )
    .with_detail(format!(
        "Only roles with the ADMIN option on role \"{name}\" may {verb} this role."
    ));
    if !actor.create_role || group.superuser {
        return Err(error);
    }
    session.refuse(error, ONLY_OWN_ROLES).map(|()| actor.oid)
}

/// As [`grantor`], where `GRANTED BY` may name it.
fn chosen_grantor(session: &dyn Editor, group: Oid, verb: &str, named: Option<Oid>) -> Result<Oid> {
    let implied = grantor(session, group, verb)?;
    let Some(named) = named else {
        return Ok(implied);
    };
    let (catalog, is_grant) = (session.catalog(), verb == "grant");
    let may_grant = named == SUPERUSER || catalog.administrator_of(named, group) == Some(named);
    if permission::owns(session, named) && (may_grant || !is_grant) {
        return Ok(named);
    }
    let (name, by) = (
        catalog.role_name(named),
        if is_grant { "as" } else { "granted by" },
    );
    let error = error!(
        INSUFFICIENT_PRIVILEGE,
        "permission denied to {verb} privileges {by} role \"{name}\""
    );
    let fix = "Leave out GRANTED BY.";
    session.refuse(error, fix).map(|()| implied)
}

/// The grants of one role, each with its member.
type Grants = Vec<(Oid, Membership)>;

fn grants_of(catalog: &Catalog, group: Oid) -> Grants {
    let mut grants = Grants::new();
    for role in catalog.all::<Role>() {
        let own = role.member_of.iter().filter(|it| it.role == group);
        grants.extend(own.map(|it| (role.oid, it.clone())));
    }
    grants
}

fn is_admin(grants: &Grants, role: Oid) -> bool {
    grants
        .iter()
        .any(|(member, it)| *member == role && it.admin)
}

/// Takes out the grants that rested on an admin option that `member` no longer has, and gives them.
fn orphans(grants: &mut Grants, member: Oid) -> Grants {
    if member == SUPERUSER || is_admin(grants, member) {
        return Grants::new();
    }
    let mut gone: Grants = grants
        .extract_if(.., |(_, it)| it.grantor == member)
        .collect();
    let admins: Vec<_> = gone.iter().filter(|it| it.1.admin).map(|it| it.0).collect();
    for admin in admins {
        gone.extend(orphans(grants, admin));
    }
    gone
}

/// Whether the grantor's own admin option comes from `member`.
fn comes_from(catalog: &Catalog, group: Oid, grantor: Oid, member: Oid) -> bool {
    let mut grants = grants_of(catalog, group);
    let was_admin = is_admin(&grants, grantor);
    grants.retain(|it| it.0 != member);
    orphans(&mut grants, member);
    grantor == member || (was_admin && !is_admin(&grants, grantor))
}

/// Deals with what `member` granted, now that it may have lost the admin option.
fn revoke_passed_on(catalog: &mut Catalog, group: Oid, member: Oid, cascade: bool) -> Result<()> {
    for (member, grant) in orphans(&mut grants_of(catalog, group), member) {
        if !cascade {
            return Err(super::grant::dependent_privileges());
        }
        catalog.update(member, |member: &mut Role| {
            (member.member_of).retain(|it| (it.role, it.grantor) != (group, grant.grantor))
        });
    }
    Ok(())
}

/// Makes `member` a member of `group`, with the options that `adjust` changes.
pub(super) fn add(
    session: &mut dyn Editor,
    group: Oid,
    member: Oid,
    granted_by: Option<Oid>,
    adjust: impl Fn(&mut Membership),
) -> Result<()> {
    if group == DATABASE_OWNER {
        return Err(Error::internal(
            "role \"pg_database_owner\" cannot have explicit members",
        ));
    }
    let grantor = chosen_grantor(session, group, "grant", granted_by)?;
    if member == DATABASE_OWNER {
        return Err(Error::internal(
            "role \"pg_database_owner\" cannot be a member of any role",
        ));
    }
    let catalog = session.catalog();
    let is_circular = catalog.reaches(group, member, |_| true);
    // Only a migration or seed reaches this, as its refusal was tolerated. Storing the grant would
    // give `postgres` the service's rights for good, so it is skipped.
    let actor = session.current_role();
    if catalog.once_acted_as(actor, group)
        && !catalog.is_superuser(actor)
        && (is_circular || catalog.is_privileged(member))
    {
        return Ok(());
    }
    if is_circular {
        let (group, member) = (catalog.role_name(group), catalog.role_name(member));
        bail!(
            INVALID_GRANT_OPERATION,
            "role \"{group}\" is a member of role \"{member}\""
        );
    }
    let mut member = get(session, member);
    let is_same = |it: &Membership| (it.role, it.grantor) == (group, grantor);
    let old = member.member_of.iter().position(is_same);
    let new = Membership {
        role: group,
        grantor,
        admin: false,
        inherit: member.inherit,
        set: true,
    };
    let mut grant = old.map_or(new, |at| member.member_of.remove(at));
    adjust(&mut grant);
    let mut asked = Membership::default();
    adjust(&mut asked);
    if asked.admin && grantor != SUPERUSER && comes_from(catalog, group, grantor, member.oid) {
        session.refuse(
            error!(
                INVALID_GRANT_OPERATION,
                "ADMIN option cannot be granted back to your own grantor"
            ),
            "Leave out WITH ADMIN OPTION: the maker of a role has it already.",
        )?;
    }
    member.member_of.push(grant);
    session.catalog_mut().put(member);
    Ok(())
}

/// Runs `GRANT role TO role`, or its `REVOKE`.
pub fn grant(session: &mut dyn Editor, statement: &GrantRole) -> Result<()> {
    let granted_by = statement
        .granted_by
        .as_ref()
        .map(|it| resolve::role(session, it))
        .transpose()?;
    for option in &statement.options {
        if !["admin", "inherit", "set"].contains(&option.name.as_str()) {
            bail!(SYNTAX_ERROR, "unrecognized role option \"{}\"", option.name);
        }
    }
    let adjust = |grant: &mut Membership| {
        for option in &statement.options {
            let on = !statement.revoke && option.value.as_deref() != Some("false");
            match option.name.as_str() {
                "admin" => grant.admin = on,
                "inherit" => grant.inherit = on,
                _ => grant.set = on,
            }
        }
    };
    for name in &statement.roles {
        let group = resolve::role_named(session, name)?;
        for member in resolve::roles(session, &statement.members)? {
            if !statement.revoke {
                add(session, group, member, granted_by, adjust)?;
                continue;
            }
            let grantor = chosen_grantor(session, group, "revoke", granted_by)?;
            let was_admin = is_admin(&grants_of(session.catalog(), group), member);
            let (oid, mut member) = (member, get(session, member));
            let is_revoked = |it: &Membership| (it.role, it.grantor) == (group, grantor);
            match member.member_of.iter().position(is_revoked) {
                Some(at) if statement.options.is_empty() => drop(member.member_of.remove(at)),
                Some(at) => adjust(&mut member.member_of[at]),
                None => {
                    let (member, by) = (&member.name, session.catalog().role_name(grantor));
                    let warning = error!(
                        WARNING,
                        "role \"{member}\" has not been granted membership in role \"{name}\" by role \"{by}\""
                    );
                    session.notice(Severity::Warning, warning);
                }
            }
            session.catalog_mut().put(member);
            if was_admin {
                revoke_passed_on(session.catalog_mut(), group, oid, statement.cascade)?;
            }
        }
    }
    Ok(())
}

/// The memberships that a role granted, as the member and the group.
pub(super) fn granted_by(catalog: &Catalog, grantor: Oid) -> Vec<(Oid, Oid)> {
    let mut found = Vec::new();
    for role in catalog.all::<Role>() {
        let granted = role.member_of.iter().filter(|it| it.grantor == grantor);
        found.extend(granted.map(|it| (role.oid, it.role)));
    }
    found
}

/// Ends the memberships in a role that has been dropped.
pub fn forget(catalog: &mut Catalog, group: Oid) {
    let members = catalog
        .all::<Role>()
        .filter(|role| role.member_of.iter().any(|grant| grant.role == group));
    for member in members.map(|role| role.oid).collect::<Vec<_>>() {
        catalog.update(member, |member: &mut Role| {
            member.member_of.retain(|grant| grant.role != group)
        });
    }
}
