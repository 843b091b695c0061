//! Finding the project folder and its data folder.

use std::path::{Path, PathBuf};

use emulator_platform::Folder;
use serde::{Deserialize, Serialize};

use crate::backend::fixture::Fixture;
use crate::backend::{Announcement, DataFolder};
use crate::built_in;
use crate::bundle::Unpacked;
use crate::cli::{Place, is_supabase};
use crate::failure::{Failure, Result};
use crate::project::digest;

/// Where a command works.
pub struct Location {
    pub folder: Folder,
    pub data: PathBuf,
    /// Whether `--data` chose it.
    pub is_data_given: bool,
    /// The server of the `emulator exec` that this command runs under, which stands for the data.
    pub enclosing: Option<Announcement>,
    /// The bundle that the project came from. Its saved state stands in for the seeds.
    pub bundle: Option<Unpacked>,
}

/// The variable in which `emulator exec` hands an [`Enclosing`] to its command.
pub const EXEC_VARIABLE: &str = "EMULATOR_EXEC";

/// The server of `emulator exec`, and the project that it serves unless that is the demo.
#[derive(Serialize, Deserialize)]
pub struct Enclosing {
    pub server: Announcement,
    pub project: Option<PathBuf>,
    /// The bundle that the project came from.
    pub bundle: Option<Unpacked>,
}

impl Enclosing {
    fn read() -> Option<Self> {
        serde_json::from_str(&std::env::var(EXEC_VARIABLE).ok()?).ok()
    }
}

impl Location {
    /// Resolves `--project`, `--workdir` and `--data` against the current directory.
    pub fn find(place: &Place) -> Result<Self> {
        Self::resolve(place, is_supabase())
    }

    /// As [`Self::find`], for a command of the Supabase CLI. Those reach one server and one
    /// database from every folder of the project, so new data is kept beside `supabase/`.
    pub fn find_as_supabase(place: &Place) -> Result<Self> {
        Self::resolve(place, true)
    }

    fn resolve(place: &Place, as_supabase: bool) -> Result<Self> {
        let here = canonical(Path::new("."))?;
        let workdir =
            std::env::var_os("SUPABASE_WORKDIR").filter(|it| as_supabase && !it.is_empty());
        let enclosing = Enclosing::read();
        // On Windows the `supabase` of `exec` is a copy of the bundle, in another folder.
        let bundle = match enclosing.as_ref().and_then(|it| it.bundle.clone()) {
            Some(bundle) if is_supabase() => Some(bundle),
            _ => Unpacked::find()?,
        };
        let bundled = bundle.as_ref().map(Unpacked::project);
        let named = place.named().or(workdir.as_deref().map(Path::new));
        let mut directory = find_project(named.or(bundled.as_deref()), &here)?;
        let enclosing = match enclosing.filter(|_| place.data.is_none()) {
            Some(it) if directory.is_none() || directory == it.project => {
                directory = it.project;
                Some(it.server)
            }
            Some(_) if as_supabase => {
                let wanted = directory.unwrap_or_default();
                return Err(Failure::new(format!(
                    "This command is for {0}, and `emulator exec` is serving another project. Run `emulator exec --project {0}`.",
                    wanted.display()
                )));
            }
            _ => None,
        };
        let bundle = bundle.filter(|_| directory == bundled);
        let near = default_data(&here, directory.as_deref());
        let found = directory
            .as_deref()
            .filter(|it| place.project.is_none() && it.ends_with("supabase"));
        let beside = found.and_then(|it| Some(default_data(it.parent()?, found)));
        let beside = beside.filter(|it| !near.exists() && (as_supabase || it.exists()));
        let given = (place.data.clone()).or(bundle.as_ref().map(Unpacked::data));
        Ok(Self {
            folder: directory.map_or_else(built_in::demo, Folder::Disk),
            data: given.or(beside).unwrap_or(near),
            is_data_given: place.data.is_some(),
            enclosing,
            bundle,
        })
    }

    /// The saved state that new data starts from, if this is a bundle.
    pub fn bundled_state(&self) -> Result<Option<Fixture>> {
        let state = self.bundle.as_ref().map(Unpacked::state);
        state.as_deref().map(Fixture::read).transpose()
    }

    /// The server that has the data, or that last had it.
    pub fn server(&self) -> Option<Announcement> {
        let announced = || DataFolder(self.data.clone()).announcement();
        self.enclosing.clone().or_else(announced)
    }
}

fn find_project(given: Option<&Path>, here: &Path) -> Result<Option<PathBuf>> {
    match given {
        Some(given) if !given.is_dir() => Err(Failure::new(format!(
            "{} is not a folder. Give --project a supabase/ folder or its parent.",
            given.display()
        ))),
        Some(given) if is_parent(given) => canonical(&given.join("supabase")).map(Some),
        Some(given) => canonical(given).map(Some),
        None => {
            let mut candidates = here.ancestors().map(|above| above.join("supabase"));
            Ok(candidates.find(|found| is_project(found, here)))
        }
    }
}

/// Whether a folder holds something that only a project has.
fn has_signs(folder: &Path) -> bool {
    const SIGNS: [&str; 9] = [
        "config.toml",
        "config.json",
        "config.jsonc",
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
