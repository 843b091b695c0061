//! A bundle: this program with a project, its saved state and its site added to the end of the file.
//!
//! | Part | Holds |
//! |---|---|
//! | The program | As it was built |
//! | A `.tar.gz` | [`PROJECT`], [`STATE`] and, if there is one, [`SITE`] |
//! | The trailer | The program's length (8 bytes, little-endian), an id (16 bytes), then [`MARK`] |
//!
//! A bundle unpacks itself once, beside its own file, and keeps its data there. Only the program
//! that wrote a bundle reads it, so the layout may change in any release, but for the mark.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::backend::DataFolder;
use crate::failure::{Failure, Result};

pub const PROJECT: &str = "supabase";
pub const STATE: &str = "state.sqlite";
pub const SITE: &str = "site";

const MARK: &[u8; 16] = b"\0emulator-bundle";
const TRAILER_LENGTH: usize = 8 + 16 + MARK.len();

/// What the end of a bundle says of it.
pub struct Trailer {
    program_length: u64,
    /// Names the folder, so that a new bundle in the same place starts from its own state.
    id: Uuid,
}

/// The folder that a bundle has unpacked itself to.
#[derive(Clone, Serialize, Deserialize)]
pub struct Unpacked(PathBuf);

impl Trailer {
    /// None unless the file is a bundle.
    pub fn of(path: &Path) -> Option<Self> {
        let mut file = File::open(path).ok()?;
        let mut bytes = [0; TRAILER_LENGTH];
        file.seek(SeekFrom::End(-(TRAILER_LENGTH as i64))).ok()?;
        file.read_exact(&mut bytes).ok()?;
        let (length, id) = bytes.strip_suffix(MARK)?.split_first_chunk()?;
        Some(Self {
            program_length: u64::from_le_bytes(*length),
            id: Uuid::from_slice(id).ok()?,
        })
    }
}

/// Whether the running program is a bundle.
pub fn is_running() -> bool {
    std::env::current_exe().is_ok_and(|path| Trailer::of(&path).is_some())
}

/// Writes the running program and the contents of a folder to a file, whole or not at all.
pub fn write(contents: &Path, path: &Path) -> io::Result<()> {
    let own_path = std::env::current_exe()?;
    let program = File::open(&own_path)?;
    let permissions = program.metadata()?.permissions();
    let length = Trailer::of(&own_path).map_or(u64::MAX, |it| it.program_length);
    let mut unfinished = tempfile::Builder::new()
        .permissions(permissions)
        .tempfile_in(path.parent().unwrap_or(path))?;

    let mut file = BufWriter::new(unfinished.as_file_mut());
    let program_length = io::copy(&mut program.take(length), &mut file)?;
    let mut archive = tar::Builder::new(GzEncoder::new(file, Compression::fast()));
    archive.append_dir_all("", contents)?;
    let mut file = archive.into_inner()?.finish()?;
    file.write_all(&program_length.to_le_bytes())?;
    file.write_all(Uuid::new_v4().as_bytes())?;
    file.write_all(MARK)?;
    // A stick may be pulled out as soon as the command ends.
    file.into_inner()?.sync_all()?;
    Ok(unfinished.persist(path).map(drop)?)
}

impl Unpacked {
    /// Unpacks the running program, if it is a bundle and has not been unpacked yet.
    pub fn find() -> Result<Option<Self>> {
        let path = std::env::current_exe().unwrap_or_default();
        let Some(trailer) = Trailer::of(&path) else {
            return Ok(None);
        };
        let path = dunce::canonicalize(&path).map_err(|error| Failure::io("open", &path, error))?;
        let name = format!("bundle-{}", &trailer.id.simple().to_string()[..8]);
        let unpacked = Self(path.with_file_name(".emulator").join(name));
        if !unpacked.contents().exists() {
            let cannot = |why: String| {
                Failure::io("unpack", &path, why)
                    .explained("Copy it again, to a folder that you can write to.")
            };
            (DataFolder(unpacked.0.clone()).create())
                .map_err(|_| cannot(format!("{} cannot be made", unpacked.0.display())))?;
            (unpacked.fill(&path, &trailer)).map_err(|error| cannot(error.to_string()))?;
        }
        Ok(Some(unpacked))
    }

    fn fill(&self, path: &Path, trailer: &Trailer) -> io::Result<()> {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(trailer.program_length))?;
        let unfinished = tempfile::tempdir_in(&self.0)?;
        let mut archive = tar::Archive::new(GzDecoder::new(file));
        for entry in archive.entries()? {
            let mut entry = entry?;
            // It is unpacked only once, and a stick may be pulled out at any time.
            if entry.unpack_in(&unfinished)? && entry.header().entry_type().is_file() {
                let unpacked = unfinished.path().join(entry.path()?);
                File::options().write(true).open(unpacked)?.sync_all()?;
            }
        }
        // The checksum is at the end, past what tar reads.
        io::copy(&mut archive.into_inner(), &mut io::sink())?;
        match fs::rename(&unfinished, self.contents()) {
            // Another run got there first.
            Err(_) if self.contents().exists() => Ok(()),
            renamed => renamed,
        }
    }

    fn contents(&self) -> PathBuf {
        self.0.join("contents")
    }

    pub fn project(&self) -> PathBuf {
        self.contents().join(PROJECT)
    }

    pub fn state(&self) -> PathBuf {
        self.contents().join(STATE)
    }

    pub fn site(&self) -> Option<PathBuf> {
        Some(self.contents().join(SITE)).filter(|site| site.exists())
    }

    pub fn data(&self) -> PathBuf {
        self.0.join("data")
    }
}
