//! Roles, privileges and policies.

use super::{Expr, NamedOption, ObjectKind, ObjectName, QualifiedName, RoleSpec, Sourced};

/// `CREATE POLICY`
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CreatePolicy {
    pub name: String,
    pub table: QualifiedName,
    pub restrictive: bool,
    pub command: Command,
    /// `PUBLIC` when no role is written.
    pub roles: Vec<RoleSpec>,
    pub using: Option<Sourced<Expr>>,
    pub with_check: Option<Sourced<Expr>>,
}

/// The command that a policy or a rule is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Command {
    #[default]
    All,
    Select,
    Insert,
    Update,
    Delete,
}

/// `ALTER POLICY`; what is `None` stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AlterPolicy {
    pub name: String,
    pub table: QualifiedName,
    pub roles: Option<Vec<RoleSpec>>,
    pub using: Option<Sourced<Expr>>,
    pub with_check: Option<Sourced<Expr>>,
}

/// `GRANT` or `REVOKE` on objects.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Grant {
    pub revoke: bool,
    pub privileges: Vec<Privilege>,
    /// `Table` when no kind is written.
    pub kind: ObjectKind,
    pub target: GrantTarget,
    pub grantees: Vec<RoleSpec>,
    /// `WITH GRANT OPTION`, or `REVOKE GRANT OPTION FOR`.
    pub grant_option: bool,
    pub cascade: bool,
    pub granted_by: Option<RoleSpec>,
}

/// A privilege, on the whole object if `columns` is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Privilege {
    /// `"all"`, `"select"`, `"usage"` and so on; unchecked.
    pub name: String,
    pub columns: Vec<String>,
}

/// The objects of a grant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum GrantTarget {
    Objects(Vec<ObjectName>),
    AllInSchemas(Vec<String>),
    /// `ALTER DEFAULT PRIVILEGES [FOR ROLE roles] [IN SCHEMA schemas]`
    Future {
        roles: Vec<RoleSpec>,
        schemas: Vec<String>,
    },
}

/// `GRANT roles TO members`, or its `REVOKE`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct GrantRole {
    pub revoke: bool,
    pub roles: Vec<String>,
    pub members: Vec<RoleSpec>,
    /// `admin`, `inherit` or `set`, with `"true"` or `"false"`. A `REVOKE` with one of these takes
    /// back only that option.
    pub options: Vec<NamedOption>,
    pub granted_by: Option<RoleSpec>,
    pub cascade: bool,
    /// Written as `ALTER GROUP ... ADD USER` or `DROP USER`.
    pub alters_group: bool,
}

/// An option of `CREATE ROLE` or `ALTER ROLE`. `CREATE USER` starts with `Login(true)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum RoleOption {
    Superuser(bool),
    CreateDb(bool),
    CreateRole(bool),
    Inherit(bool),
    Login(bool),
    Replication(bool),
    BypassRls(bool),
    ConnectionLimit(i64),
    Password(Option<String>),
    ValidUntil(String),
    InRoles(Vec<RoleSpec>),
    Members(Vec<RoleSpec>),
    Admins(Vec<RoleSpec>),
}
