//! What a database has taken from its project. It is stored beside the rows, in the same
//! transactions, so it is a stored format: add fields with defaults, and never rename one.

use std::collections::BTreeMap;

use emulator_engine::{Access, Database, Identity, Session};
use emulator_types::{Error, Result};
use serde::{Deserialize, Serialize};

use super::refusals::Refusal;
use crate::project::Project;

const KEY: &str = "project";

/// Digests of the files and settings that were applied.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// By file.
    pub migrations: BTreeMap<String, String>,
    /// By bucket.
    pub buckets: BTreeMap<String, String>,
    /// Of the secret and the lifetime of tokens, which SQL can read.
    pub jwt_settings: Option<String>,
    /// What Supabase refuses in the files that were run, for each start to say again.
    pub refusals: Vec<Refusal>,
    /// The saved state that the data started from.
    pub fixture: Option<String>,
    /// It was taken back to an earlier migration, and stays there until `migration up` or a reset.
    pub is_behind: bool,
}

impl Record {
    /// A database's record. It has none until a project has been loaded whole.
    pub fn of(database: &Database) -> Result<Option<Self>> {
        database.transaction(Access::Read, &Identity::new("postgres"), Self::read)
    }

    /// Whether it was made from this project, as far as their migrations tell.
    pub fn is_of(&self, project: &Project) -> bool {
        project
            .migrations
            .iter()
            .any(|migration| self.migrations.contains_key(&migration.file))
    }

    /// Changes the record within a transaction.
    pub fn change(session: &mut Session, change: impl FnOnce(&mut Self)) -> Result<()> {
        let mut record = Self::read(session)?.unwrap_or_default();
        change(&mut record);
        session.set_meta(
            KEY,
            &serde_json::to_string(&record).map_err(Error::internal)?,
        )
    }

    fn read(session: &mut Session) -> Result<Option<Self>> {
        session
            .meta(KEY)?
            .map(|json| serde_json::from_str(&json).map_err(Error::internal))
            .transpose()
    }
}
