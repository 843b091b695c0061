//! A sandbox's whole state in one SQLite file: what `snapshot save` writes and `--fixture` reads.

use std::io::{self, Read};
use std::path::Path;

use emulator_engine::{Database, saved};
use emulator_platform::{Delivered, FileId, FileStore, Sandbox, Snapshot};
use serde::{Deserialize, Serialize};

use super::data::files_in_use;
use crate::failure::{Failure, Result};
use crate::load::{Record, as_postgres};
use crate::project::{Project, digest_of_file};

/// The attachment that holds [`Surroundings`]. Every other one is a file, named by its id.
const SURROUNDINGS: &str = "sandbox.json";

/// What a sandbox holds besides rows and files. It is a stored format: add fields with defaults.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Surroundings {
    inbox: Vec<Delivered>,
    clock_offset_micros: i64,
}

/// A saved state that has been read.
pub struct Fixture {
    /// Tells this file from any other.
    pub digest: String,
    snapshot: Snapshot,
}

impl Fixture {
    /// Reads a file, and leaves it as it is.
    pub fn read(path: &Path) -> Result<Self> {
        let digest = digest_of_file(path).map_err(|error| Failure::io("read", path, error))?;
        let files = FileStore::default();
        let mut surroundings = Surroundings::default();
        let image = saved::read(path, |name, contents| match name {
            SURROUNDINGS => {
                surroundings = serde_json::from_slice(contents)?;
                Ok(())
            }
            _ => files.put(contents).map(drop),
        });
        let snapshot = Snapshot {
            image: image.map_err(|error| Failure::from(error).in_file(&path.to_string_lossy()))?,
            files: files.set(),
            inbox: surroundings.inbox.into(),
            clock_offset_micros: surroundings.clock_offset_micros,
        };
        Ok(Self { digest, snapshot })
    }

    /// Whether it was saved from this project.
    pub fn is_of(&self, project: &Project) -> bool {
        let record = Record::of(&Database::from_image(&self.snapshot.image));
        record
            .ok()
            .flatten()
            .is_some_and(|record| record.is_of(project))
    }

    /// A sandbox in this state, which remembers where it came from.
    pub fn open(&self) -> Result<Sandbox> {
        let sandbox = Sandbox::from_snapshot(None, &self.snapshot, None);
        as_postgres(&sandbox.database, |session| {
            Ok(Record::change(session, |record| {
                record.fixture = Some(self.digest.clone())
            })?)
        })?;
        Ok(sandbox)
    }
}

/// Writes a sandbox's state to a file, whole or not at all.
pub fn save(sandbox: &Sandbox, path: &Path) -> Result<()> {
    let snapshot = sandbox.snapshot()?;
    let frozen = Database::from_image(&snapshot.image);
    let read = |id: FileId| -> io::Result<Option<(String, Vec<u8>)>> {
        let Some(mut file) = snapshot.files.open(id)? else {
            return Ok(None);
        };
        let mut contents = Vec::new();
        file.read_to_end(&mut contents)?;
        Ok(Some((id.to_string(), contents)))
    };
    let files = files_in_use(&frozen)?
        .into_iter()
        .filter_map(|id| read(id).transpose());
    let surroundings = Surroundings {
        inbox: snapshot.inbox.to_vec(),
        clock_offset_micros: snapshot.clock_offset_micros,
    };
    let surroundings = serde_json::to_vec(&surroundings)
        .map(|json| (SURROUNDINGS.to_owned(), json))
        .map_err(io::Error::from);
    saved::write(&frozen, files.chain([surroundings]), path)
        .map_err(|error| Failure::io("write", path, &error.message))
}
