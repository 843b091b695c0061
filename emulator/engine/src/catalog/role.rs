//! Roles, and the questions that follow from their memberships.

use serde::{Deserialize, Serialize};

use super::{Catalog, DATABASE, DatabaseProperties, Oid, POSTGRES, PUBLIC, Relation, SUPERUSER};

/// `pg_database_owner`.
pub const DATABASE_OWNER: Oid = 6171;
pub(super) const READ_ALL_DATA: Oid = 6181;
pub(super) const WRITE_ALL_DATA: Oid = 6182;
pub(super) const MAINTAIN_ALL: Oid = 6337;
/// The roles that own the services' schemas.
const SERVICE_ROLES: [&str; 3] = [
    "supabase_auth_admin",
    "supabase_realtime_admin",
    "supabase_storage_admin",
];

/// A user or group.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Role {
    pub oid: Oid,
    pub name: String,
    pub superuser: bool,
    pub inherit: bool,
    pub create_role: bool,
    pub create_database: bool,
    pub login: bool,
    pub replication: bool,
    pub bypass_row_security: bool,
    pub connection_limit: Option<i32>,
    pub password: Option<String>,
    pub valid_until: Option<String>,
    /// The roles that this one has been granted.
    pub member_of: Vec<Membership>,
    /// From `ALTER ROLE ... SET`.
    pub settings: Vec<(String, String)>,
    pub comment: Option<String>,
}

/// The grant of one role to another.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Membership {
    pub role: Oid,
    pub grantor: Oid,
    /// The member may grant the role to others.
    pub admin: bool,
    /// The member has the role's privileges without `SET ROLE`.
    pub inherit: bool,
    /// The member may `SET ROLE` to it.
    pub set: bool,
}

const OF_DATABASE_OWNER: Membership = Membership {
    role: DATABASE_OWNER,
    grantor: SUPERUSER,
    admin: false,
    inherit: true,
    set: true,
};

pub(super) fn initial_roles() -> Vec<Role> {
    let group = |oid, name: &str| Role {
        oid,
        name: name.into(),
        inherit: true,
        ..Role::default()
    };
    let administrator = |oid, name| Role {
        superuser: oid == SUPERUSER,
        create_role: true,
        create_database: true,
        login: true,
        replication: true,
        bypass_row_security: true,
        ..group(oid, name)
    };
    let mut postgres = administrator(POSTGRES, "postgres");
    postgres.member_of.push(OF_DATABASE_OWNER);
    let predefined = [
        (DATABASE_OWNER, "pg_database_owner"),
        (READ_ALL_DATA, "pg_read_all_data"),
        (WRITE_ALL_DATA, "pg_write_all_data"),
        (3373, "pg_monitor"),
        (3374, "pg_read_all_settings"),
        (3375, "pg_read_all_stats"),
        (3377, "pg_stat_scan_tables"),
        (4200, "pg_signal_backend"),
        (4544, "pg_checkpoint"),
        (6304, "pg_create_subscription"),
        (MAINTAIN_ALL, "pg_maintain"),
    ];
    let mut roles = vec![administrator(SUPERUSER, "supabase_admin"), postgres];
    roles.extend(predefined.map(|(oid, name)| group(oid, name)));
    roles
}

impl Catalog {
    /// Makes a role the database's owner, and so the one member of `pg_database_owner`.
    pub(crate) fn change_database_owner(&mut self, owner: Oid) {
        self.update(self.database().owner, |role: &mut Role| {
            role.member_of.retain(|it| it.role != DATABASE_OWNER)
        });
        self.update(owner, |role: &mut Role| {
            role.member_of.retain(|it| it.role != DATABASE_OWNER);
            role.member_of.push(OF_DATABASE_OWNER)
        });
        self.update(DATABASE, |it: &mut DatabaseProperties| it.owner = owner);
    }

    /// Whether a role passes every permission check.
    pub fn is_superuser(&self, role: Oid) -> bool {
        self.role(role).is_some_and(|role| role.superuser)
    }

    /// Whether a chain of memberships that all satisfy `follows` leads from `member` to `role`.
    /// `GRANT` refuses cycles, so this ends.
    pub fn reaches(&self, member: Oid, role: Oid, follows: fn(&Membership) -> bool) -> bool {
        member == role
            || self.role(member).is_some_and(|member| {
                let mut grants = member.member_of.iter();
                grants.any(|grant| follows(grant) && self.reaches(grant.role, role, follows))
            })
    }

    /// Whether `member` has the privileges of `role`, which may be [`PUBLIC`]. This is the test
    /// for ownership, and for whether a policy applies.
    pub fn has_privileges_of(&self, member: Oid, role: Oid) -> bool {
        role == PUBLIC
            || self.is_superuser(member)
            || self.reaches(member, role, |grant| grant.inherit)
    }

    /// Whether `member` belongs to `role` in any way.
    pub fn is_member_of(&self, member: Oid, role: Oid) -> bool {
        self.reaches(member, role, |_| true) || self.is_superuser(member)
    }

    /// Whether `member` may `SET ROLE` to `role`.
    pub fn can_set_role(&self, member: Oid, role: Oid) -> bool {
        self.reaches(member, role, |grant| grant.set) || self.is_superuser(member)
    }

    /// The role through which `member` holds the admin option on `role`, if it does.
    pub fn administrator_of(&self, member: Oid, role: Oid) -> Option<Oid> {
        let grants = &self.role(member)?.member_of;
        if grants.iter().any(|it| it.role == role && it.admin) {
            return Some(member);
        }
        let mut inherited = grants.iter().filter(|it| it.inherit);
        inherited.find_map(|it| self.administrator_of(it.role, role))
    }

    /// Whether `member`, or any role that it belongs to, holds the admin option on `role`.
    pub fn administers(&self, member: Oid, role: Oid) -> bool {
        let mut grants = self.role(member).into_iter().flat_map(|it| &it.member_of);
        grants.any(|it| (it.role == role && it.admin) || self.administers(it.role, role))
    }

    /// Whether a role may do what Supabase lets `postgres` do in a superuser's place.
    pub fn is_privileged(&self, role: Oid) -> bool {
        self.has_privileges_of(role, POSTGRES)
    }

    /// Whether older versions of Supabase let `member` act as `role`, a service's. Projects'
    /// files still count on that.
    pub fn once_acted_as(&self, member: Oid, role: Oid) -> bool {
        self.is_privileged(member) && SERVICE_ROLES.contains(&self.role_name(role))
    }

    /// The hint for a refused `SET ROLE`, if it is one that we tolerate in migrations and seeds.
    pub fn set_role_fix(&self, member: Oid, role: Oid) -> Option<&'static str> {
        if self.once_acted_as(member, role) {
            Some("Leave it out: postgres cannot act as a service's role.")
        } else {
            (self.administrator_of(member, role))
                .map(|_| "Grant the role to postgres first: making it is not enough.")
        }
    }

    /// Whether `role` sees a table's rows without its policies being applied.
    pub fn bypasses_row_security(&self, role: Oid, table: &Relation) -> bool {
        !table.row_security
            || self
                .role(role)
                .is_some_and(|role| role.superuser || role.bypass_row_security)
            || (!table.force_row_security && self.has_privileges_of(role, table.owner))
    }
}
