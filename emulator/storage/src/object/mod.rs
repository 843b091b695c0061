//! Objects that are already stored, and the rows that describe them.

pub(crate) mod content;
pub(crate) mod download;
mod image;
pub(crate) mod list;
pub(crate) mod remove;
pub(crate) mod signed;
pub(crate) mod transfer;

use emulator_engine::Session;
use emulator_platform::FileId;
use emulator_types::Value;
use serde_json::Value as Json;

use crate::access::Caller;
use crate::error::{Error, Result};
use crate::name::ObjectName;
use crate::request::Request;
use crate::{lock, rows};

/// The most paths that one request may name.
const MOST_PATHS: usize = 1000;

/// The row of an object that the session can see.
pub(crate) fn find(session: &mut Session, name: &ObjectName) -> Result<Json> {
    let sql = "select id, name, bucket_id, version, metadata, user_metadata, created_at, updated_at
               from storage.objects where bucket_id = $1 and name = $2";
    let row = rows::first(session, sql, &name.values())?;
    row.filter(|row| name.admits(row))
        .ok_or_else(Error::no_object)
}

/// Locks an object's row, and gives its version.
fn hold(session: &mut Session, name: &ObjectName) -> Result<Option<Json>> {
    let sql = "select version from storage.objects where bucket_id = $1 and name = $2 for update";
    Ok(rows::first(session, sql, &name.values())?.filter(|row| name.admits(row)))
}

/// The file that a row names.
pub(crate) fn file_of(row: &Json) -> Option<FileId> {
    FileId::parse(row["version"].as_str()?)
}

/// A row to be written.
#[derive(Clone)]
pub(crate) struct NewObject {
    pub name: ObjectName,
    pub owner: Option<String>,
    pub upsert: bool,
    pub metadata: Json,
    pub user_metadata: Option<Json>,
}

impl NewObject {
    /// Lets the session's policies judge the write, and undoes it. A plain upload reads nothing
    /// back, so it needs only an INSERT policy.
    pub(crate) fn try_write(&self, session: &mut Session) -> Result<()> {
        let returning = if self.upsert { "returning *" } else { "" };
        session
            .dry_run(|session| self.run(session, "1".into(), returning))
            .map(drop)
    }

    /// As [`Self::try_write`], in a transaction of its own.
    pub(crate) async fn try_as(self, request: &Request, caller: &Caller) -> Result<()> {
        let identity = caller.identity.clone();
        (request.call)
            .write(identity, move |session| self.try_write(session))
            .await
    }

    /// Writes the row, and gives it.
    pub(crate) fn write(&self, session: &mut Session, version: Value) -> Result<Json> {
        let row = self.run(session, version, "returning *")?;
        row.ok_or_else(|| Error::internal("a trigger on storage.objects skipped the row"))
    }

    fn run(&self, session: &mut Session, version: Value, returning: &str) -> Result<Option<Json>> {
        // A caller with no `sub`, such as the service key, leaves the owner as it was.
        let conflict = match (self.upsert, &self.owner) {
            (false, _) => "",
            (true, None) => {
                "on conflict (bucket_id, name) do update
                             set metadata = $5, user_metadata = $6, version = $7"
            }
            (true, Some(_)) => {
                "on conflict (bucket_id, name) do update
                                set owner = coalesce($3, objects.owner), owner_id = $4,
                                    metadata = $5, user_metadata = $6, version = $7"
            }
        };
        let sql = format!(
            "insert into storage.objects
               (bucket_id, name, owner, owner_id, metadata, user_metadata, version)
             values ($1, $2, $3, $4, $5, $6, $7) {conflict} {returning}"
        );
        let owner = rows::owner_values(self.owner.as_deref());
        let content = [
            (&self.metadata).into(),
            self.user_metadata.as_ref().into(),
            version,
        ];
        let values = [&self.name.values()[..], &owner, &content].concat();
        rows::first(session, &sql, &values).map_err(|error| error.duplicate_as("KeyAlreadyExists"))
    }

    /// Locks the name, and gives the row that writing this one would replace.
    pub(crate) fn reserve(&self, session: &mut Session, patience: &str) -> Result<Option<Json>> {
        lock::names(session, &[&self.name], patience)?;
        match self.upsert {
            true => hold(session, &self.name),
            false => Ok(None),
        }
    }
}
