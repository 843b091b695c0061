//! The system catalogs that describe the database, its schemas, roles, policies and publications.

use emulator_types::{Array, Result, Type, Value};

use super::privileges::acl_array;
use super::{Scan, Source, array, emit, numbers, settings};
use crate::catalog::{
    AclKind, DATABASE, DATABASE_OWNER, Oid, PolicyCommand, Publication, Role, SUPERUSER, Schema,
};

pub(super) const PG_AUTHID: Oid = 1260;
pub(super) const PG_DATABASE: Oid = 1262;
pub(super) const PG_NAMESPACE: Oid = 2615;
pub(super) const PG_POLICY: Oid = 3256;
pub(super) const PG_PUBLICATION: Oid = 6104;

pub(super) const SOURCES: &[Source] = &[
    Source::new("pg_namespace", "oid, nspname, nspowner, nspacl", schemas),
    Source::new(
        "pg_database",
        "oid, datname, datdba, encoding = 6, datlocprovider = i, datistemplate,
        datallowconn, dathasloginevt = f, datconnlimit = -1, datfrozenxid = 0, datminmxid = 0,
        dattablespace = 1663, datcollate = en_US.UTF-8, datctype = en_US.UTF-8, datlocale = en-US,
        datacl",
        databases,
    ),
    Source::new("pg_tablespace", "oid, spcname, spcowner = 10", tablespaces),
    Source::new(
        "pg_authid",
        "rolname, rolsuper, rolinherit, rolcreaterole, rolcreatedb, rolcanlogin, rolreplication,
        rolconnlimit, rolvaliduntil, rolbypassrls, oid, rolpassword",
        roles::<false>,
    ),
    Source::new(
        "pg_roles",
        "rolname, rolsuper, rolinherit, rolcreaterole, rolcreatedb, rolcanlogin, rolreplication,
        rolconnlimit, rolvaliduntil, rolbypassrls, oid, rolconfig, rolpassword = ********",
        roles::<true>,
    ),
    Source::new(
        "pg_auth_members",
        "oid, roleid, member, grantor, admin_option, inherit_option, set_option",
        memberships,
    ),
    Source::new(
        "pg_db_role_setting",
        "setdatabase, setrole, setconfig",
        stored_settings,
    ),
    Source::new(
        "pg_default_acl",
        "oid, defaclrole, defaclnamespace, defaclobjtype, defaclacl",
        default_privileges,
    ),
    Source::new(
        "pg_policy",
        "oid, polname, polrelid, polcmd, polpermissive, polroles, polqual*, polwithcheck*",
        policies,
    ),
    Source::new(
        "pg_publication",
        "oid, pubname, pubowner, puballtables, pubinsert, pubupdate, pubdelete, pubtruncate,
        pubviaroot",
        publications,
    ),
    Source::new(
        "pg_publication_rel",
        "oid, prpubid, prrelid, prqual, prattrs",
        published_tables,
    ),
    Source::new(
        "pg_publication_namespace",
        "oid, pnpubid, pnnspid",
        published_schemas,
    ),
];

fn schemas(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    for schema in catalog.all::<Schema>() {
        emit! { scan, schema.oid, &schema.name, schema.owner, acl_array(&catalog, &schema.acl, schema.owner) }
    }
    Ok(())
}

/// In each database, it has the identifier 5 itself, and the others are numbered after it.
fn databases(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    let own = catalog.database();
    let others = (scan.session.databases().into_iter()).filter(|it| it.name != own.name);
    for (oid, it) in (DATABASE..).zip([own.clone()].into_iter().chain(others)) {
        emit! { scan, oid, &it.name, it.owner, false, true, acl_array(&catalog, &it.acl, it.owner) }
    }
    emit! { scan, 1, "template1", SUPERUSER, true, true, Value::Null }
    emit! { scan, 4, "template0", SUPERUSER, true, false, Value::Null }
    Ok(())
}

fn tablespaces(scan: &mut Scan) -> Result<()> {
    emit! { scan, 1663, "pg_default" }
    emit! { scan, 1664, "pg_global" }
    Ok(())
}

fn valid_until(scan: &Scan, role: &Role) -> Result<Option<Value>> {
    role.valid_until
        .as_ref()
        .map(|text| emulator_types::parse(text, Type::TIMESTAMPTZ, scan.session))
        .transpose()
}

fn roles<const WITH_SETTINGS: bool>(scan: &mut Scan) -> Result<()> {
    for role in scan.catalog().all::<Role>() {
        let mut values = vec![
            (&role.name).into(),
            role.superuser.into(),
            role.inherit.into(),
            role.create_role.into(),
            role.create_database.into(),
            role.login.into(),
            role.replication.into(),
            role.connection_limit.unwrap_or(-1).into(),
            valid_until(scan, role)?.into(),
            role.bypass_row_security.into(),
            role.oid.into(),
        ];
        // An earlier release kept the password itself.
        let verifier = role
            .password
            .as_ref()
            .filter(|it| emulator_types::is_verifier(it));
        values.push(if WITH_SETTINGS {
            settings(&role.settings)
        } else {
            verifier.into()
        });
        scan.push(values);
    }
    Ok(())
}

fn memberships(scan: &mut Scan) -> Result<()> {
    for role in scan.catalog().all::<Role>() {
        // Postgres works out who is in `pg_database_owner`, and lists no one.
        for grant in role.member_of.iter().filter(|it| it.role != DATABASE_OWNER) {
            emit! { scan, scan.rows.len() + 1, grant.role, role.oid, grant.grantor, grant.admin, grant.inherit, grant.set }
        }
    }
    Ok(())
}

fn stored_settings(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    let of_roles = catalog
        .all::<Role>()
        .map(|role| (0, role.oid, &role.settings));
    for (database, role, list) in of_roles.chain([(DATABASE, 0, &catalog.database().settings)]) {
        if !list.is_empty() {
            emit! { scan, database, role, settings(list) }
        }
    }
    Ok(())
}

fn default_privileges(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    for (at, entry) in catalog.database().default_privileges.iter().enumerate() {
        let letter = match entry.kind {
            AclKind::Sequence => "S",
            AclKind::Function => "f",
            AclKind::Type => "T",
            AclKind::Schema => "n",
            AclKind::Table | AclKind::Column | AclKind::Database => "r",
        };
        emit! { scan, at + 1, entry.role, entry.schema.unwrap_or(0), letter, acl_array(&catalog, &entry.acl.clone().sorted(), entry.role) }
    }
    Ok(())
}

fn policies(scan: &mut Scan) -> Result<()> {
    for table in scan.catalog().relations() {
        let mut oldest_first = Vec::from_iter(&table.policies);
        oldest_first.sort_by_key(|it| it.oid);
        for policy in oldest_first {
            let letter = match policy.command {
                PolicyCommand::All => "*",
                PolicyCommand::Select => "r",
                PolicyCommand::Insert => "a",
                PolicyCommand::Update => "w",
                PolicyCommand::Delete => "d",
            };
            emit! { scan,
                policy.oid, &policy.name, table.oid, letter, !policy.restrictive,
                array(Type::OID, policy.roles.iter().copied()), scan.deparse(policy.using.as_ref())?,
                scan.deparse(policy.with_check.as_ref())?,
            }
        }
    }
    Ok(())
}

fn publications(scan: &mut Scan) -> Result<()> {
    for it in scan.catalog().all::<Publication>() {
        emit! { scan, it.oid, &it.name, it.owner, it.all_tables, it.insert, it.update, it.delete, it.truncate, it.via_partition_root }
    }
    Ok(())
}

fn published_tables(scan: &mut Scan) -> Result<()> {
    for publication in scan.catalog().all::<Publication>() {
        for entry in &publication.tables {
            let columns = entry
                .columns
                .as_ref()
                .map(|columns| Array::vector(Type::INT2, numbers(columns).collect()));
            emit! { scan, scan.rows.len() + 1, publication.oid, entry.table, entry.filter.as_ref(), columns }
        }
    }
    Ok(())
}

fn published_schemas(scan: &mut Scan) -> Result<()> {
    for publication in scan.catalog().all::<Publication>() {
        for schema in &publication.schemas {
            emit! { scan, scan.rows.len() + 1, publication.oid, *schema }
        }
    }
    Ok(())
}
