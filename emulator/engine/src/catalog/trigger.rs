//! Triggers and rules.

use serde::{Deserialize, Serialize};

use super::{Definition, Oid, Origin};

/// A trigger.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Trigger {
    pub oid: Oid,
    pub name: String,
    pub timing: TriggerTiming,
    pub events: Vec<TriggerEvent>,
    /// The positions of the `UPDATE OF` columns. Empty means any.
    pub update_columns: Vec<usize>,
    pub for_each_row: bool,
    /// The `WHEN` condition, over OLD and NEW.
    pub condition: Option<Definition>,
    pub function: Oid,
    pub arguments: Vec<String>,
    /// The names from `REFERENCING`.
    pub old_table: Option<String>,
    pub new_table: Option<String>,
    /// Made by `CREATE CONSTRAINT TRIGGER`.
    pub is_constraint: bool,
    /// The table after its `FROM`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other_table: Option<Oid>,
    pub deferrable: bool,
    pub initially_deferred: bool,
    pub firing: Firing,
    /// The partitions on which a row trigger fires otherwise than on its own table.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub partition_firing: Vec<(Oid, Firing)>,
    pub comment: Option<String>,
    pub origin: Option<Origin>,
}

impl Trigger {
    /// When it fires for its own table, or for a partition under that.
    pub fn firing_on(&self, table: Oid) -> Firing {
        let own = self.partition_firing.iter().find(|it| it.0 == table);
        own.map_or(self.firing, |it| it.1)
    }
}

/// A rule that says `DO INSTEAD NOTHING`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rule {
    pub oid: Oid,
    pub name: String,
    pub event: TriggerEvent,
    /// The `WHERE` condition, over OLD and NEW.
    pub condition: Option<Definition>,
    pub firing: Firing,
    pub comment: Option<String>,
}

/// When a trigger runs, relative to the write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TriggerTiming {
    #[default]
    Before,
    After,
    InsteadOf,
}

impl TriggerTiming {
    /// As in `TG_WHEN`.
    pub fn keyword(self) -> &'static str {
        match self {
            TriggerTiming::Before => "BEFORE",
            TriggerTiming::After => "AFTER",
            TriggerTiming::InsteadOf => "INSTEAD OF",
        }
    }
}

/// A kind of write, in the order in which Postgres lists them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TriggerEvent {
    Insert,
    Delete,
    Update,
    Truncate,
}

impl TriggerEvent {
    /// As in `TG_OP`.
    pub fn keyword(self) -> &'static str {
        match self {
            TriggerEvent::Insert => "INSERT",
            TriggerEvent::Delete => "DELETE",
            TriggerEvent::Update => "UPDATE",
            TriggerEvent::Truncate => "TRUNCATE",
        }
    }
}

/// Under which `session_replication_role` a trigger fires.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Firing {
    #[default]
    Origin,
    Replica,
    Always,
    Disabled,
}

impl Firing {
    /// Whether the trigger fires, given whether `session_replication_role` is `replica`.
    pub fn fires(self, replica: bool) -> bool {
        match self {
            Firing::Origin => !replica,
            Firing::Replica => replica,
            Firing::Always => true,
            Firing::Disabled => false,
        }
    }
}
