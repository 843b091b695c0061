//! Row security policies.

use serde::{Deserialize, Serialize};

use super::{Catalog, Definition, Oid, Origin};

/// A policy of a table.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Policy {
    pub oid: Oid,
    pub name: String,
    pub command: PolicyCommand,
    pub restrictive: bool,
    /// Holds [`super::PUBLIC`] where the policy is for everyone.
    pub roles: Vec<Oid>,
    pub using: Option<Definition>,
    pub with_check: Option<Definition>,
    pub comment: Option<String>,
    pub origin: Option<Origin>,
}

/// The statements that a policy is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PolicyCommand {
    #[default]
    All,
    Select,
    Insert,
    Update,
    Delete,
}

impl PolicyCommand {
    /// As written after `FOR`.
    pub fn keyword(self) -> &'static str {
        match self {
            PolicyCommand::All => "ALL",
            PolicyCommand::Select => "SELECT",
            PolicyCommand::Insert => "INSERT",
            PolicyCommand::Update => "UPDATE",
            PolicyCommand::Delete => "DELETE",
        }
    }
}

impl Policy {
    /// Whether the policy governs this command when this role runs it.
    pub fn applies(&self, catalog: &Catalog, role: Oid, command: PolicyCommand) -> bool {
        (self.command == PolicyCommand::All || self.command == command)
            && self
                .roles
                .iter()
                .any(|named| catalog.has_privileges_of(role, *named))
    }
}
