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
                Err(error) if is_absent(&error) => Ok(None),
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
        let mut found = Vec::new();
        match self {
            Self::Disk(directory) => walk(&directory.join(below), "", 0, &mut found)
                .map_err(|error| FileProblem::new(below, format!("cannot be listed: {error}")))?,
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
    use io::ErrorKind::{IsADirectory, NotADirectory, NotFound};
    matches!(error.kind(), NotFound | NotADirectory | IsADirectory)
}

fn walk(directory: &Path, prefix: &str, depth: usize, found: &mut Vec<String>) -> io::Result<()> {
    let entries = match fs::read_dir(directory) {
        Err(error) if is_absent(&error) => return Ok(()),
        entries => entries?,
    };
    for entry in entries {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        let kind = entry.file_type()?;
        if !(kind.is_dir() || kind.is_symlink() && entry.path().is_dir()) {
            found.push(name);
        } else if depth < DEEPEST {
            walk(&entry.path(), &format!("{name}/"), depth + 1, found)?;
        }
    }
    Ok(())
}
