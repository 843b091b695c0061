//! What Supabase's extension supautils changes about who may run a statement.
//!
//! It keeps everyone but superusers away from the platform's roles, and runs a few statements of
//! `postgres` as the superuser. The lists are those of Supabase's Postgres image.

use emulator_syntax::ast::{
    ObjectKind, ObjectName, QualifiedName, RoleOption, RoleSpec, Statement,
};
use emulator_types::{Error, Result, error};

use super::Editor;
use super::object::{permission, resolve};
use crate::catalog::POSTGRES;

/// Reserved, and so are their memberships.
const PLATFORM_ROLES: &str = "supabase_admin supabase_auth_admin supabase_storage_admin \
    supabase_read_only_user supabase_realtime_admin supabase_replication_admin supabase_etl_admin \
    dashboard_user pgbouncer";
/// Reserved, except that `postgres` may give them settings and memberships.
const API_ROLES: &str = "anon authenticated authenticator service_role";
const OTHER_RESERVED_MEMBERSHIPS: &str =
    "authenticator pg_execute_server_program pg_read_server_files pg_write_server_files";

/// The tables on which `postgres` may manage policies and drop triggers.
const SHARED_TABLES: [(&str, &str); 3] = [
    (
        "auth",
        "audit_log_entries flow_state identities instances mfa_amr_claims mfa_challenges \
        mfa_factors oauth_clients one_time_tokens refresh_tokens saml_providers saml_relay_states \
        sessions sso_domains sso_providers users",
    ),
    ("realtime", "messages subscription"),
    (
        "storage",
        "buckets buckets_analytics objects s3_multipart_uploads s3_multipart_uploads_parts",
    ),
];

/// The superuser's settings that `postgres` may change. One that ends in a dot is a prefix.
const SHARED_SETTINGS: &str = "auto_explain. deadlock_timeout log_duration log_lock_waits \
    log_min_duration_statement log_min_error_statement log_min_messages log_parameter_max_length \
    log_replication_commands log_statement log_temp_files pg_net.batch_size pg_net.ttl \
    pg_stat_statements. pgaudit.log pgaudit.log_catalog pgaudit.log_client pgaudit.log_level \
    pgaudit.log_relation pgaudit.log_rows pgaudit.log_statement pgaudit.log_statement_once \
    pgaudit.role pgrst. plan_filter. safeupdate.enabled session_replication_role track_functions \
    track_io_timing wal_compression";

fn is_in(list: &str, name: &str) -> bool {
    list.split(' ').any(|it| it == name)
}

/// Whether `postgres` may change a setting by `SET` and `ALTER ROLE`, though it is no superuser.
pub(crate) fn is_shared_setting(name: &str) -> bool {
    (SHARED_SETTINGS.split(' ')).any(|it| it == name || (it.ends_with('.') && name.starts_with(it)))
}

/// Fails for what is reserved. Gives whether the statement is to run as the superuser.
pub(super) fn admit(session: &dyn Editor, statement: &Statement) -> Result<bool> {
    use Statement as S;
    if session.catalog().is_superuser(session.current_role()) {
        return Ok(false);
    }
    let is_privileged = permission::is_administrator(session);
    let is_shared = |name: &ObjectName| match name {
        ObjectName::Member { parent, .. } => is_shared_table(session, parent),
        _ => false,
    };
    match statement {
        S::CreatePolicy(policy) => return Ok(is_shared_table(session, &policy.table)),
        S::AlterPolicy(policy) => return Ok(is_shared_table(session, &policy.table)),
        S::Comment {
            kind: ObjectKind::Policy,
            name,
            ..
        } => return Ok(is_shared(name)),
        S::Drop(drop) if matches!(drop.kind, ObjectKind::Policy | ObjectKind::Trigger) => {
            return Ok(drop.names.iter().all(is_shared));
        }
        S::CreatePublication(_) | S::AlterPublication { .. } => return Ok(is_privileged),
        S::AlterRole { role, options } => {
            let is_free = check_role(session, name_of(session, role), false)?;
            return Ok(is_free && is_privileged && check_attributes(session, role, options)?);
        }
        S::AlterSettings {
            role: Some(role),
            setting,
            ..
        } => {
            let is_free = check_role(session, name_of(session, role), is_privileged)?;
            let is_shared = (setting.iter()).any(|it| is_shared_setting(&it.name.to_lowercase()));
            return Ok(is_free && is_privileged && is_shared);
        }
        S::CreateRole { options, .. } => {
            for option in options {
                if let RoleOption::InRoles(groups) = option {
                    (groups.iter())
                        .try_for_each(|it| check_membership(session, name_of(session, it)))?;
                }
            }
        }
        S::GrantRole(grant) => {
            for group in grant.roles.iter().filter(|_| !grant.revoke) {
                check_membership(session, group)?;
            }
            for member in &grant.members {
                check_role(session, name_of(session, member), is_privileged)?;
            }
        }
        S::Drop(drop) if drop.kind == ObjectKind::Role => {
            for name in &drop.names {
                if let ObjectName::Global(name) = name {
                    check_role(session, name, false)?;
                }
            }
        }
        S::AlterObject(alter) if alter.kind == ObjectKind::Role => {
            if let ObjectName::Global(name) = &alter.name {
                check_role(session, name, false)?;
            }
        }
        _ => {}
    }
    Ok(false)
}

fn name_of<'a>(session: &'a dyn Editor, role: &'a RoleSpec) -> &'a str {
    match role {
        RoleSpec::Named(name) => name,
        _ => resolve::role(session, role).map_or("", |oid| session.catalog().role_name(oid)),
    }
}

fn is_shared_table(session: &dyn Editor, name: &QualifiedName) -> bool {
    session.current_role() == POSTGRES
        && resolve::relation(session, name).is_ok_and(|table| {
            let schema = session.catalog().schema_name(table.schema);
            (SHARED_TABLES.iter()).any(|(it, tables)| *it == schema && is_in(tables, &table.name))
        })
}

/// Fails for a reserved role. Gives `false` in place of failing where a migration or seed is
/// tolerated.
fn check_role(session: &dyn Editor, name: &str, allows_api_roles: bool) -> Result<bool> {
    let is_reserved = is_in(PLATFORM_ROLES, name)
        || name == "supabase_privileged_role"
        || (is_in(API_ROLES, name) && !allows_api_roles);
    if is_reserved {
        session.refuse(
            error!(
                INSUFFICIENT_PRIVILEGE,
                "\"{name}\" is a reserved role, only superusers can modify it"
            ),
            "Leave it out, or use a role of your own. The API's roles take only settings and memberships.",
        )?;
    }
    Ok(!is_reserved)
}

fn check_membership(session: &dyn Editor, name: &str) -> Result<()> {
    if !is_in(PLATFORM_ROLES, name) && !is_in(OTHER_RESERVED_MEMBERSHIPS, name) {
        return Ok(());
    }
    session.refuse(
        error!(
            INSUFFICIENT_PRIVILEGE,
            "\"{name}\" role memberships are reserved, only superusers can grant them"
        ),
        "Grant the privileges that are needed, not the role.",
    )
}

/// Whether `postgres` may set these attributes in a superuser's place.
fn check_attributes(session: &dyn Editor, role: &RoleSpec, options: &[RoleOption]) -> Result<bool> {
    let denied = |detail: &str| -> Error {
        error!(INSUFFICIENT_PRIVILEGE, "permission denied to alter role").with_detail(detail)
    };
    let (error, fix) = if (session.catalog()).is_privileged(resolve::role(session, role)?) {
        (
            denied("Only superusers can alter privileged roles."),
            "Leave it out: postgres cannot alter itself.",
        )
    } else if (options.iter()).any(|it| matches!(it, RoleOption::Superuser(_))) {
        (
            denied(
                "Only roles with the SUPERUSER attribute may alter roles with the SUPERUSER attribute.",
            ),
            "Leave out NOSUPERUSER.",
        )
    } else {
        return Ok(true);
    };
    session.refuse(error, fix).map(|()| false)
}
