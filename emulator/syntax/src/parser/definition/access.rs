//! Policies, privileges and roles.

use crate::ast::{
    AlterPolicy, Command, CreatePolicy, Expr, Grant, GrantRole, GrantTarget, NamedOption,
    ObjectKind, Privilege, QualifiedName, RoleOption, RoleSpec, SetVariable, Sourced, Statement,
};
use crate::error::Result;
use crate::parser::Parser;

pub(super) const COMMANDS: &[(&str, Command)] = &[
    ("select", Command::Select),
    ("insert", Command::Insert),
    ("update", Command::Update),
    ("delete", Command::Delete),
];

const PLURAL_KINDS: &[(&str, ObjectKind)] = &[
    ("tables", ObjectKind::Table),
    ("sequences", ObjectKind::Sequence),
    ("functions", ObjectKind::Function),
    ("procedures", ObjectKind::Procedure),
    ("routines", ObjectKind::Routine),
    ("types", ObjectKind::Type),
    ("schemas", ObjectKind::Schema),
];

impl Parser<'_> {
    pub(super) fn create_policy(&mut self) -> Result<Statement> {
        self.expect("policy")?;
        let name = self.name()?;
        self.expect("on")?;
        let table = self.qualified_name()?;
        let restrictive = self.after("as", |p| {
            p.expect_choice(&[("restrictive", true), ("permissive", false)])
        })? == Some(true);
        let command = self
            .after("for", |p| p.all_or(|p| p.expect_choice(COMMANDS)))?
            .flatten()
            .unwrap_or_default();
        Ok(Statement::CreatePolicy(Box::new(CreatePolicy {
            name,
            table,
            restrictive,
            command,
            roles: self
                .policy_roles()?
                .unwrap_or_else(|| vec![RoleSpec::Public]),
            using: self.after("using", Self::condition)?,
            with_check: self.policy_check()?,
        })))
    }

    pub(super) fn alter_policy(&mut self, table: QualifiedName, name: String) -> Result<Statement> {
        Ok(Statement::AlterPolicy(Box::new(AlterPolicy {
            name,
            table,
            roles: self.policy_roles()?,
            using: self.after("using", Self::condition)?,
            with_check: self.policy_check()?,
        })))
    }

    fn policy_roles(&mut self) -> Result<Option<Vec<RoleSpec>>> {
        self.after("to", |p| p.list(Self::role))
    }

    fn policy_check(&mut self) -> Result<Option<Sourced<Expr>>> {
        self.after("with", |p| p.expect("check").and_then(|()| p.condition()))
    }

    pub(in crate::parser) fn grant(&mut self) -> Result<Statement> {
        self.grant_on(None)
    }

    /// What follows `ALTER DEFAULT PRIVILEGES`.
    pub(super) fn default_privileges(&mut self) -> Result<Statement> {
        let (mut roles, mut schemas) = (Vec::new(), Vec::new());
        loop {
            if (self.at("for") && !roles.is_empty()) || (self.at("in") && !schemas.is_empty()) {
                return Err(super::redundant_option(self.position()));
            } else if self.eat_any(&["for role", "for user"]) {
                roles = self.list(Self::role)?;
            } else if self.eat("in schema") {
                schemas = self.list(Self::name)?;
            } else {
                return self.grant_on(Some(GrantTarget::Future { roles, schemas }));
            }
        }
    }

    fn grant_on(&mut self, future: Option<GrantTarget>) -> Result<Statement> {
        let revoke = self.expect_choice(&[("grant", false), ("revoke", true)])?;
        let revoked_option = (revoke && self.peek_at(1).is("option")).then(|| self.take());
        if revoked_option.is_some() {
            self.expect("option for")?;
        }
        let privileges = self.list(Self::privilege)?;
        if future.is_none() && !self.at("on") {
            let roles = privileges.into_iter().map(|role| role.name).collect();
            return self.grant_role(revoke, roles, revoked_option);
        }
        self.expect("on")?;
        let (kind, target) = if let Some(future) = future {
            (self.expect_choice(PLURAL_KINDS)?, future)
        } else if self.eat("all") {
            let kind = self.expect_choice(PLURAL_KINDS)?;
            self.expect("in schema")?;
            (kind, GrantTarget::AllInSchemas(self.list(Self::name)?))
        } else {
            let bare_table = matches!(self.peek_at(1).syntax(), "." | "," | "to" | "from");
            if !bare_table
                && let Some(unsupported) =
                    self.unsupported_kind(if revoke { "REVOKE ON" } else { "GRANT ON" })
            {
                return Ok(unsupported);
            }
            let kind = if bare_table {
                ObjectKind::Table
            } else {
                self.object_kind()?
            };
            (
                kind,
                GrantTarget::Objects(self.list(|p| p.object_name(kind))?),
            )
        };
        let grantees = self.grantees(revoke)?;
        let grant_option = revoked_option.is_some() || !revoke && self.eat("with grant option");
        let (granted_by, cascade) = self.grant_ending(revoke)?;
        Ok(Statement::Grant(Box::new(Grant {
            revoke,
            privileges,
            kind,
            target,
            grantees,
            grant_option,
            cascade,
            granted_by,
        })))
    }

    fn privilege(&mut self) -> Result<Privilege> {
        let name = if self.eat_any(&["all privileges", "all"]) {
            "all".into()
        } else if self.eat("alter system") {
            "alter system".into()
        } else {
            self.take_if(self.peek().is_name() || self.at_any(&["select", "references", "create"]))?
        };
        Ok(Privilege {
            name,
            columns: self.optional_tuple(Self::name)?,
        })
    }

    fn grantees(&mut self, revoke: bool) -> Result<Vec<RoleSpec>> {
        self.expect(if revoke { "from" } else { "to" })?;
        self.list(|p| {
            p.eat("group");
            p.role()
        })
    }

    /// `[GRANTED BY role] [CASCADE | RESTRICT]`
    fn grant_ending(&mut self, revoke: bool) -> Result<(Option<RoleSpec>, bool)> {
        let granted_by = self.after("granted by", Self::role)?;
        Ok((granted_by, revoke && self.cascade()))
    }

    fn grant_role(
        &mut self,
        revoke: bool,
        roles: Vec<String>,
        revoked_option: Option<String>,
    ) -> Result<Statement> {
        let members = self.grantees(revoke)?;
        let options = match revoked_option {
            Some(name) => vec![NamedOption {
                name,
                value: Some("false".into()),
            }],
            None => self.list_after("with", |p| {
                let name = p.label()?;
                let value =
                    p.expect_choice(&[("option", "true"), ("true", "true"), ("false", "false")])?;
                Ok(NamedOption {
                    name,
                    value: Some(value.into()),
                })
            })?,
        };
        let (granted_by, cascade) = self.grant_ending(revoke)?;
        Ok(Statement::GrantRole(Box::new(GrantRole {
            revoke,
            roles,
            members,
            options,
            granted_by,
            cascade,
            alters_group: false,
        })))
    }

    pub(super) fn create_role(&mut self) -> Result<Statement> {
        let mut options =
            Vec::from_iter((self.take() == "user").then_some(RoleOption::Login(true)));
        let name = self.unreserved_word()?;
        options.extend(self.role_options()?);
        Ok(Statement::CreateRole { name, options })
    }

    /// What follows `ALTER ROLE`, other than a renaming.
    pub(super) fn alter_role(&mut self) -> Result<Statement> {
        if self.peek_at(2).is("user") && matches!(self.peek_at(1).syntax(), "add" | "drop") {
            let roles = vec![self.unreserved_word()?];
            let revoke = self.expect_choice(&[("add user", false), ("drop user", true)])?;
            return Ok(Statement::GrantRole(Box::new(GrantRole {
                revoke,
                roles,
                members: self.list(Self::role)?,
                alters_group: true,
                ..GrantRole::default()
            })));
        }
        let role = self.all_or(Self::role)?;
        let database = self.after("in database", Self::name)?;
        match role {
            Some(role) if database.is_none() && !self.at_any(&["set", "reset"]) => {
                Ok(Statement::AlterRole {
                    role,
                    options: self.role_options()?,
                })
            }
            role => Ok(Statement::AlterSettings {
                role,
                database,
                setting: self.stored_setting()?,
            }),
        }
    }

    pub(super) fn stored_setting(&mut self) -> Result<Option<SetVariable>> {
        if self.eat("set") {
            self.set_clause().map(Some)
        } else {
            self.reset_clause()
        }
    }

    fn role_options(&mut self) -> Result<Vec<RoleOption>> {
        self.eat("with");
        let mut options = Vec::new();
        while self.peek().is_label() {
            if self.after("sysid", Self::unsigned)?.is_some() {
                continue;
            }
            let position = self.position();
            let option = if self.eat_any(&["password", "encrypted password"]) {
                RoleOption::Password(self.string_or_null()?)
            } else if self.eat("connection limit") {
                RoleOption::ConnectionLimit(self.integer()?)
            } else if self.eat("valid until") {
                RoleOption::ValidUntil(self.string()?)
            } else if self.eat_any(&["in role", "in group"]) {
                RoleOption::InRoles(self.list(Self::role)?)
            } else if self.eat_any(&["role", "user"]) {
                RoleOption::Members(self.list(Self::role)?)
            } else if self.eat("admin") {
                RoleOption::Admins(self.list(Self::role)?)
            } else {
                self.role_flag()?
            };
            super::add_once(&mut options, option, position)?;
        }
        Ok(options)
    }

    fn role_flag(&mut self) -> Result<RoleOption> {
        let word = self.peek().text.as_ref();
        let negated = word.strip_prefix("no");
        let flag = match negated.unwrap_or(word) {
            "superuser" => RoleOption::Superuser,
            "createdb" => RoleOption::CreateDb,
            "createrole" => RoleOption::CreateRole,
            "inherit" => RoleOption::Inherit,
            "login" => RoleOption::Login,
            "replication" => RoleOption::Replication,
            "bypassrls" => RoleOption::BypassRls,
            _ => return Err(self.error(format!("unrecognized role option \"{word}\""))),
        };
        let option = flag(negated.is_none());
        self.skip(1);
        Ok(option)
    }
}
