//! `GRANT role TO role`. As in Postgres, each grantor's grant stands apart from the others'.

use emulator_syntax::ast::GrantRole;
use emulator_types::{Result, bail, error};

use super::role::get;
use crate::catalog::{Catalog, Membership, Oid, Role, SUPERUSER};
use crate::ddl::Editor;
use crate::ddl::object::resolve;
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

/// Makes `member` a member of `group`, with the options that `adjust` changes.
pub(super) fn add(
    session: &mut dyn Editor,
    group: Oid,
    member: Oid,
    adjust: impl Fn(&mut Membership),
) -> Result<()> {
    let grantor = grantor(session, group, "grant")?;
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
    if grant.admin && member.oid == grantor && grantor != SUPERUSER {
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
                add(session, group, member, adjust)?;
                continue;
            }
            let grantor = grantor(session, group, "revoke")?;
            let mut member = get(session, member);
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
        }
    }
    Ok(())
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
