//! Finding the project folder and its data folder.

use std::path::{Path, PathBuf};

use emulator_platform::Folder;

use super::digest;
use crate::built_in;
use crate::cli::Place;
use crate::failure::{Failure, Result};

/// Where a command works.
pub struct Location {
    pub folder: Folder,
    pub data: PathBuf,
    /// Whether `--data` chose it.
    pub is_data_given: bool,
}

impl Location {
    /// Resolves `--project` and `--data` against the current directory.
    pub fn find(place: &Place) -> Result<Self> {
        let here = canonical(Path::new("."))?;
        let directory = match &place.project {
            Some(given) if !given.is_dir() => {
                let given = given.display();
                return Err(Failure::new(format!(
                    "{given} is not a folder. Give --project a supabase/ folder or its parent."
                )));
            }
            Some(given) if is_parent(given) => Some(canonical(&given.join("supabase"))?),
            Some(given) => Some(canonical(given)?),
            None => here
                .ancestors()
                .map(|above| above.join("supabase"))
                .find(|found| is_project(found, &here)),
        };
        let data = place
            .data
            .clone()
            .unwrap_or_else(|| default_data(&here, directory.as_deref()));
        Ok(Self {
            folder: directory.map_or_else(built_in::demo, Folder::Disk),
            data,
            is_data_given: place.data.is_some(),
        })
    }
}

/// Whether a folder holds something that only a project has.
fn has_signs(folder: &Path) -> bool {
    const SIGNS: [&str; 7] = [
        "config.toml",
        "migrations",
        "schemas",
        "seed.sql",
        "functions",
        "users.toml",
        "emulator.toml",
    ];
    SIGNS.iter().any(|sign| folder.join(sign).exists())
}

/// Whether `--project` names the project's parent. Running the Supabase CLI in the wrong place
/// leaves a stray `supabase/supabase/`, which is not the project.
fn is_parent(given: &Path) -> bool {
    let inner = given.join("supabase");
    let is_named = canonical(given).is_ok_and(|path| path.ends_with("supabase"));
    inner.is_dir() && !(is_named && has_signs(given) && !has_signs(&inner))
}

/// Whether a folder named `supabase` is the project. One that merely lies above the current
/// directory, such as a folder of checkouts, must also hold something of a project's.
fn is_project(candidate: &Path, here: &Path) -> bool {
    candidate.is_dir()
        && (has_signs(candidate) || candidate.parent() == Some(here) && is_parent(here))
}

/// On Windows it is not in the `\\?\` form, which Deno and other programs misread.
fn canonical(path: &Path) -> Result<PathBuf> {
    dunce::canonicalize(path).map_err(|error| Failure::io("open", path, error))
}

/// A folder in `.emulator/`. It is named after the project's relative path, so that moving the
/// whole directory keeps the data.
fn default_data(here: &Path, project: Option<&Path>) -> PathBuf {
    let Some(project) = project else {
        return here.join(".emulator/demo");
    };
    // A `supabase/` folder is never written to, even from inside it.
    let inside = here.starts_with(project) && project.ends_with("supabase");
    let base = project.parent().filter(|_| inside).unwrap_or(here);
    let path = project
        .strip_prefix(base)
        .unwrap_or(project)
        .to_string_lossy();
    let name = project.file_name().unwrap_or_default().to_string_lossy();
    base.join(".emulator")
        .join(format!("{name}-{}", &digest(path.as_bytes())[..8]))
}
