//! What an audit gives. Its JSON is a public format.

use std::collections::{BTreeMap, HashSet};

use emulator_engine::catalog::{Origin, PolicyCommand};
use serde::Serialize;

#[derive(Default, Serialize)]
pub struct Report {
    /// Holes first.
    pub findings: Vec<Finding>,
    pub untried: Vec<Untried>,
    pub grid: Vec<GridRow>,
    /// What was assumed of the whole project, and accepted ids that match nothing.
    pub notes: Vec<String>,
}

/// Something that the audit did.
#[derive(Serialize)]
pub struct Finding {
    /// What `emulator.toml` accepts it by.
    pub id: String,
    pub kind: Kind,
    pub severity: Severity,
    /// `schema.name`, or `bucket:ID`.
    pub object: String,
    pub role: Role,
    /// The email of whoever did it, unless it was a visitor.
    pub user: Option<String>,
    pub action: Action,
    pub message: String,
    /// The supabase-js that repeats it, after a comment for each statement that set it up.
    pub call: String,
    pub policy: Option<String>,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub fix: Option<String>,
    pub accepted: bool,
}

#[derive(Serialize)]
pub struct Untried {
    pub object: String,
    pub reason: String,
}

/// What each role could do with the owner's row or file.
#[derive(Serialize)]
pub struct GridRow {
    pub object: String,
    pub visitor: BTreeMap<Action, Access>,
    pub other_user: BTreeMap<Action, Access>,
    pub owner: BTreeMap<Action, Access>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    Allowed,
    Refused,
    Untried,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Hole,
    /// Reading that looks intended.
    Public,
}

/// Declares an enum whose variants print as the given words.
macro_rules! named {
    ($(#[$doc:meta])* $name:ident { $($variant:ident $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
        pub enum $name {
            $(#[serde(rename = $text)] $variant,)*
        }

        impl $name {
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }
    };
}

named! {
    /// The database role of whoever did it.
    Role {
        Visitor "anon",
        User "authenticated",
    }
}

named! {
    Action {
        Select "select",
        Insert "insert",
        Update "update",
        Delete "delete",
        Execute "execute",
    }
}

named! {
    /// The mistake behind a finding.
    Kind {
        RowSecurityOff "row_security_off",
        OpenRead "open_read",
        OpenWrite "open_write",
        ForgedOwner "forged_owner",
        ForeignParent "foreign_parent",
        GivenAway "given_away",
        SelfJoin "self_join",
        SelfPromotion "self_promotion",
        ForeignRank "foreign_rank",
        LowRank "low_rank",
        FormerMember "former_member",
        UserMetadata "user_metadata",
        RequestHeader "request_header",
        DefinerView "definer_view",
        MaterializedView "materialized_view",
        DefinerFunction "definer_function",
        SecondFactor "second_factor",
        PublicBucket "public_bucket",
    }
}

impl Action {
    /// The columns of the grid.
    pub const ON_ROWS: [Self; 4] = [Self::Select, Self::Insert, Self::Update, Self::Delete];

    pub(crate) fn command(self) -> PolicyCommand {
        match self {
            Self::Select | Self::Execute => PolicyCommand::Select,
            Self::Insert => PolicyCommand::Insert,
            Self::Update => PolicyCommand::Update,
            Self::Delete => PolicyCommand::Delete,
        }
    }
}

impl Finding {
    /// Whether it fails the audit.
    pub fn fails(&self) -> bool {
        self.severity == Severity::Hole && !self.accepted
    }

    /// Points at a definition, if it is in the project's files.
    pub(crate) fn at(mut self, origin: Option<&Origin>) -> Self {
        if let Some(origin) = origin {
            (self.file, self.line) = (Some(origin.file.clone()), Some(origin.line));
        }
        self
    }

    pub(crate) fn rekind(mut self, kind: Kind) -> Self {
        self.kind = kind;
        self.id = format!("{} {} {}", self.object, self.action.name(), kind.name());
        self
    }

    /// Makes it a hole.
    pub(crate) fn mended_by(mut self, fix: impl Into<String>) -> Self {
        (self.severity, self.fix) = (Severity::Hole, Some(fix.into()));
        self
    }
}

impl Report {
    /// Sorts the findings, keeps the first of each id, and marks those that are accepted.
    pub(crate) fn finish(&mut self, accepted: &[String]) {
        let order = |it: &Finding| (it.severity, it.object.clone(), it.action);
        self.findings.sort_by_key(order);
        let mut seen = HashSet::new();
        self.findings.retain(|it| seen.insert(it.id.clone()));
        for id in accepted {
            let words = || id.split_whitespace().map(str::to_lowercase);
            let is_named = |it: &&mut Finding| words().eq(it.id.to_lowercase().split_whitespace());
            match self.findings.iter_mut().find(is_named) {
                Some(finding) => finding.accepted = true,
                None => (self.notes).push(format!(
                    "emulator.toml accepts \"{id}\", which was not found."
                )),
            }
        }
        self.grid.sort_by(|a, b| a.object.cmp(&b.object));
    }
}
