//! The folder that stored data lives in.
//!
//! | Entry | Holds |
//! |---|---|
//! | `database.sqlite` | Catalog and rows |
//! | `database.sqlite.lock` | Nothing. Whoever has the database open holds a lock on it |
//! | `files/` | The bytes of stored objects, by content hash |
//! | `seeded.cache/` | A large [seeded state](super::kept). It may be deleted |
//! | `server.json` | How commands reach the server that is running on the folder |
//! | `server.log` | What the last server that `start` ran has said |

use std::collections::HashSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use emulator_engine::Database;
use emulator_platform::{FileId, FileStore};
use emulator_types::SqlState;
use serde::{Deserialize, Serialize};

use super::kept::Kept;
use crate::failure::{Failure, Result};

/// A data folder, which may not exist yet.
#[derive(Clone)]
pub struct DataFolder(pub PathBuf);

/// An open database with its files.
pub struct Stored {
    pub database: Database,
    pub files: FileStore,
    pub kept: Kept,
}

/// What `server.json` holds: how commands can reach the running server.
#[derive(Clone, Serialize, Deserialize)]
pub struct Announcement {
    pub pid: u32,
    pub port: u16,
    /// Proves that a command can read the data folder. The service key is too widely known.
    pub token: String,
}

impl DataFolder {
    /// Whether anything has been stored.
    pub fn exists(&self) -> bool {
        self.0.join("database.sqlite").exists()
    }

    /// Whether another process has the data open.
    pub fn is_in_use(&self) -> bool {
        let lock = fs::File::open(self.0.join("database.sqlite.lock"));
        lock.is_ok_and(|file| matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock)))
    }

    /// Where a server in the background writes its messages.
    pub fn log(&self) -> PathBuf {
        self.0.join("server.log")
    }

    fn kept(&self) -> Kept {
        Kept(self.0.join("seeded.cache"))
    }

    /// Deletes the database and its files, and nothing else that the folder may hold.
    pub fn delete(&self) -> Result<()> {
        if !self.exists() {
            return Ok(());
        }
        self.kept().delete()?;
        for name in [
            "files",
            "database.sqlite-wal",
            "database.sqlite-shm",
            "database.sqlite",
        ] {
            let path = self.0.join(name);
            let removed = match path.is_dir() {
                true => fs::remove_dir_all(&path),
                false if path.exists() => fs::remove_file(&path),
                false => Ok(()),
            };
            removed.map_err(|error| Failure::io("delete", &path, error))?;
        }
        Ok(())
    }

    /// Makes the folder, if needed.
    pub fn create(&self) -> Result<()> {
        let cannot = |error| {
            Failure::io("store data in", &self.0, error)
                .explained("Choose another folder with --data, or use --memory.")
        };
        if !self.exists() && self.0.join("files").exists() {
            // Files that no row names get deleted, so that folder must be ours alone.
            return Err(cannot(io::Error::other(
                "it has a files/ folder and no database",
            )));
        }
        fs::create_dir_all(&self.0).map_err(cannot)?;
        if let Some(parent) = self
            .0
            .parent()
            .filter(|parent| parent.ends_with(".emulator") && !parent.join(".gitignore").exists())
        {
            fs::write(parent.join(".gitignore"), "*\n").map_err(cannot)?;
        }
        Ok(())
    }

    /// Opens the data, making the folder if needed. Gives none if another process has it open.
    pub fn open(&self) -> Result<Option<Stored>> {
        self.create()?;
        let path = self.0.join("database.sqlite");
        match Database::open(&path) {
            Ok(database) => {
                // What a killed server left would send commands to whoever has its port now.
                self.withdraw();
                let files = FileStore::on_disk(self.0.join("files"));
                Ok(Some(Stored {
                    database,
                    files,
                    kept: self.kept(),
                }))
            }
            Err(error) if error.code == SqlState::OBJECT_IN_USE => Ok(None),
            Err(error) => Err(Failure::from(error).in_file(&path.to_string_lossy())),
        }
    }

    /// Says that another process has the data open.
    pub fn in_use(&self) -> Failure {
        let holder = self
            .announcement()
            .map_or("another process".to_owned(), |server| {
                format!("a server on port {} (process {})", server.port, server.pid)
            });
        Failure::new(format!(
            "The data in {} is in use by {holder}. Stop it, or pass --data or --memory.",
            self.0.display()
        ))
    }

    /// The server that last ran here, which may be gone.
    pub fn announcement(&self) -> Option<Announcement> {
        serde_json::from_slice(&fs::read(self.0.join("server.json")).ok()?).ok()
    }

    /// Tells commands where the server is.
    pub fn announce(&self, server: &Announcement) -> Result<()> {
        let path = self.0.join("server.json");
        write_private(&path, &serde_json::json!(server).to_string())
            .map_err(|error| Failure::io("write", &path, error))
    }

    /// Takes the announcement back.
    pub fn withdraw(&self) {
        let _ = fs::remove_file(self.0.join("server.json"));
    }
}

fn write_private(path: &Path, text: &str) -> io::Result<()> {
    let mut options = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
        .write(true)
        .create(true)
        .truncate(true)
        .open(path)?
        .write_all(text.as_bytes())
}

/// The files that a database's objects name, and the parts of its unfinished S3 uploads.
pub fn files_in_use(database: &Database) -> Result<HashSet<FileId>> {
    let sql = "select version from storage.objects
               union all select version from storage.s3_multipart_uploads_parts";
    let objects = database.session("supabase_admin")?.query(sql, &[])?;
    Ok(objects
        .rows
        .iter()
        .filter_map(|row| FileId::parse(row[0].as_text()?))
        .collect())
}
