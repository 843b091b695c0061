//! The system catalogs that describe the database, its schemas, roles, policies and publications.

use emulator_types::{Array, Result, Type, Value};

use super::privileges::acl_array;
use super::{Scan, Source, array, emit, no_rows, numbers, settings};
use crate::catalog::{
    AclKind, DATABASE, DATABASE_OWNER, Oid, PolicyCommand, Publication, Role, Schema,
};

pub(super) const PG_AUTHID: Oid = 1260;
pub(super) const PG_DATABASE: Oid = 1262;
pub(super) const PG_NAMESPACE: Oid = 2615;
pub(super) const PG_POLICY: Oid = 3256;
pub(super) const PG_PUBLICATION: Oid = 6104;

const ROLE_COLUMNS: &str =
    "rolname name, rolsuper bool, rolinherit bool, rolcreaterole bool, rolcreatedb bool,
    rolcanlogin bool, rolreplication bool, rolconnlimit int4, rolpassword text = ********,
    rolvaliduntil timestamptz, rolbypassrls bool, rolconfig _text, oid oid";

pub(super) const SOURCES: &[Source] = &[
    Source::new(
        PG_NAMESPACE,
        "pg_namespace",
        "oid oid, nspname name, nspowner oid, nspacl _aclitem",
        schemas,
    ),
    Source::new(
        PG_DATABASE,
        "pg_database",
        "oid oid, datname name, datdba oid, encoding int4 = 6, datlocprovider char = i,
        datistemplate bool = f, datallowconn bool = t, dathasloginevt bool = f,
        datconnlimit int4 = -1, datfrozenxid xid = 0, datminmxid xid = 0, dattablespace oid = 1663,
        datcollate text = en_US.UTF-8, datctype text = en_US.UTF-8, datlocale text = en-US,
        daticurules text =, datcollversion text =, datacl _aclitem",
        database,
    ),
    Source::new(
        1213,
        "pg_tablespace",
        "oid oid, spcname name, spcowner oid = 10, spcacl _aclitem =, spcoptions _text =",
        tablespaces,
    ),
    Source::new(PG_AUTHID, "pg_authid", ROLE_COLUMNS, roles),
    Source::new(12000, "pg_roles", ROLE_COLUMNS, roles),
    Source::new(
        12014,
        "pg_user",
        "usename name, usesysid oid, usecreatedb bool, usesuper bool, userepl bool,
        usebypassrls bool, passwd text = ********, valuntil timestamptz, useconfig _text",
        users,
    ),
    Source::new(
        1261,
        "pg_auth_members",
        "roleid oid, member oid, grantor oid, admin_option bool, inherit_option bool, set_option bool",
        memberships,
    ),
    Source::new(
        2964,
        "pg_db_role_setting",
        "setdatabase oid, setrole oid, setconfig _text",
        stored_settings,
    ),
    Source::new(
        826,
        "pg_default_acl",
        "oid oid, defaclrole oid, defaclnamespace oid, defaclobjtype char, defaclacl _aclitem",
        default_privileges,
    ),
    Source::new(
        PG_POLICY,
        "pg_policy",
        "oid oid, polname name, polrelid oid, polcmd char, polpermissive bool, polroles _oid,
        polqual pg_node_tree*, polwithcheck pg_node_tree*",
        policies,
    ),
    Source::new(
        PG_PUBLICATION,
        "pg_publication",
        "oid oid, pubname name, pubowner oid, puballtables bool, pubinsert bool, pubupdate bool,
        pubdelete bool, pubtruncate bool, pubviaroot bool",
        publications,
    ),
    Source::new(
        6106,
        "pg_publication_rel",
        "oid oid, prpubid oid, prrelid oid, prqual pg_node_tree, prattrs int2vector",
        published_tables,
    ),
    Source::new(
        6237,
        "pg_publication_namespace",
        "oid oid, pnpubid oid, pnnspid oid",
        published_schemas,
    ),
    Source::new(
        6100,
        "pg_subscription",
        "oid oid, subdbid oid, subname name, subowner oid, subenabled bool",
        no_rows,
    ),
];

fn schemas(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    for schema in catalog.all::<Schema>() {
        emit! { scan, schema.oid, &schema.name, schema.owner, acl_array(&catalog, &schema.acl, schema.owner) }
    }
    Ok(())
}

fn database(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    let database = catalog.database();
    emit! { scan, database.oid, &database.name, database.owner, acl_array(&catalog, &database.acl, database.owner) }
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

fn roles(scan: &mut Scan) -> Result<()> {
    for role in scan.catalog().all::<Role>() {
        emit! { scan,
            &role.name, role.superuser, role.inherit, role.create_role, role.create_database, role.login,
            role.replication, role.connection_limit.unwrap_or(-1), valid_until(scan, role)?,
            role.bypass_row_security, settings(&role.settings), role.oid,
        }
    }
    Ok(())
}

fn users(scan: &mut Scan) -> Result<()> {
    for role in scan.catalog().all::<Role>().filter(|role| role.login) {
        emit! { scan,
            &role.name, role.oid, role.create_database, role.superuser, role.replication,
            role.bypass_row_security, valid_until(scan, role)?, settings(&role.settings),
        }
    }
    Ok(())
}

fn memberships(scan: &mut Scan) -> Result<()> {
    for role in scan.catalog().all::<Role>() {
        // Postgres works out who is in `pg_database_owner`, and lists no one.
        for grant in role.member_of.iter().filter(|it| it.role != DATABASE_OWNER) {
            emit! { scan, grant.role, role.oid, grant.grantor, grant.admin, grant.inherit, grant.set }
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
        emit! { scan, at + 1, entry.role, entry.schema.unwrap_or(0), letter, acl_array(&catalog, &entry.acl, entry.role) }
    }
    Ok(())
}

fn policies(scan: &mut Scan) -> Result<()> {
    for table in scan.catalog().relations() {
        for policy in &table.policies {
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
