//! A `supabase/` folder, on disk or built into the binary. It is only ever read.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::de::DeserializeOwned;

use crate::{FileProblem, line_at, text};

/// How deep [`Folder::list`] looks, so that a loop of links ends.
const DEEPEST: usize = 32;

/// Files by relative path, with `/` between the parts.
#[derive(Clone, Debug)]
pub enum Folder {
    Disk(PathBuf),
    Embedded(&'static [(&'static str, &'static [u8])]),
}

impl Folder {
    /// Where the folder is, unless it is built in.
    pub fn directory(&self) -> Option<&Path> {
        match self {
            Self::Disk(directory) => Some(directory),
            Self::Embedded(_) => None,
        }
    }

    /// A file's bytes, if it exists.
    pub fn read(&self, path: &str) -> Result<Option<Cow<'static, [u8]>>, FileProblem> {
        match self {
            Self::Disk(directory) => match fs::read(directory.join(path)) {
                Ok(bytes) => Ok(Some(bytes.into())),
                // Windows refuses to read a folder as it would a forbidden file.
                Err(error) if is_absent(&error) || directory.join(path).is_dir() => Ok(None),
                Err(error) => Err(FileProblem::new(path, format!("cannot be read: {error}"))),
            },
            Self::Embedded(files) => {
                let path = path.trim_start_matches("./");
                Ok(files
                    .iter()
                    .find(|(name, _)| *name == path)
                    .map(|&(_, bytes)| bytes.into()))
            }
        }
    }

    /// As [`Self::read`], for a file that is to be served. One that a link puts outside the folder
    /// does not exist.
    pub fn read_inside(&self, path: &str) -> Result<Option<Cow<'static, [u8]>>, FileProblem> {
        match self {
            Self::Disk(directory) if !is_inside(&directory.join(path), directory) => Ok(None),
            _ => self.read(path),
        }
    }

    /// A text file, if it exists, as [`text::decode`] reads it.
    pub fn read_text(&self, path: &str) -> Result<Option<String>, FileProblem> {
        self.read(path)?
            .map(|bytes| text::decode(path, &bytes))
            .transpose()
    }

    /// A TOML file, if it exists.
    pub fn read_toml<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>, FileProblem> {
        let Some(text) = self.read_text(path)? else {
            return Ok(None);
        };
        toml::from_str(&text)
            .map(Some)
            .map_err(|error| FileProblem {
                line: error.span().map(|span| line_at(&text, span.start)),
                ..FileProblem::new(
                    path,
                    format!("{}. Correct this line.", error.message().trim()),
                )
            })
    }

    /// The files at any depth below a folder, relative to it and sorted. An absent one has none.
    pub fn list(&self, below: &str) -> Result<Vec<String>, FileProblem> {
        self.list_files(below, false)
    }

    /// As [`Self::list`], for files that are to be served. A link out of `below` is refused.
    pub fn list_inside(&self, below: &str) -> Result<Vec<String>, FileProblem> {
        self.list_files(below, true)
    }

    fn list_files(&self, below: &str, is_fenced: bool) -> Result<Vec<String>, FileProblem> {
        let mut found = Vec::new();
        match self {
            Self::Disk(directory) => {
                let top = directory.join(below);
                walk(&top, "", is_fenced.then_some(&top), &mut found).map_err(|error| {
                    FileProblem::new(below, format!("cannot be listed: {error}"))
                })?
            }
            Self::Embedded(files) => {
                let below = below.trim_start_matches("./").trim_end_matches('/');
                let prefix = if matches!(below, "" | ".") {
                    String::new()
                } else {
                    format!("{below}/")
                };
                found.extend(
                    files
                        .iter()
                        .filter_map(|(name, _)| name.strip_prefix(&prefix))
                        .map(str::to_owned),
                );
            }
        }
        found.sort();
        Ok(found)
    }
}

fn is_absent(error: &io::Error) -> bool {
    use io::ErrorKind::{InvalidFilename, NotADirectory, NotFound};
    // Windows refuses a name with `*`, where other systems find no such file.
    matches!(error.kind(), NotFound | NotADirectory)
        || (cfg!(windows) && error.kind() == InvalidFilename)
}

/// Whether a path exists and, once its links are followed, lies below a directory.
fn is_inside(path: &Path, directory: &Path) -> bool {
    let real = path.canonicalize().ok().zip(directory.canonicalize().ok());
    real.is_some_and(|(path, directory)| path.starts_with(directory))
}

/// `fence` is the directory that links must stay in.
fn walk(
    directory: &Path,
    prefix: &str,
    fence: Option<&Path>,
    found: &mut Vec<String>,
) -> io::Result<()> {
    let entries = match fs::read_dir(directory) {
        Err(error) if is_absent(&error) => return Ok(()),
        entries => entries?,
    };
    for entry in entries {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        let kind = entry.file_type()?;
        if kind.is_symlink() && fence.is_some_and(|fence| !is_inside(&entry.path(), fence)) {
            return Err(io::Error::other(format!(
                "{name} is a link to something outside this folder. Put a copy in its place."
            )));
        }
        if !(kind.is_dir() || kind.is_symlink() && entry.path().is_dir()) {
            found.push(name);
        } else if prefix.matches('/').count() < DEEPEST {
            walk(&entry.path(), &format!("{name}/"), fence, found)?;
        }
    }
    Ok(())
}
