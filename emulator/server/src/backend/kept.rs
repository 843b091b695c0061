//! A large seeded state, kept in the data folder so that a restart need not load it again.
//!
//! It is a cache and no stored format: the folder that holds it is named by a hash of all that it
//! was made from, this binary included. Beside `image.sqlite` are the files of its buckets.

use std::fs;
use std::io;
use std::path::PathBuf;

use emulator_engine::{Database, Image};
use emulator_platform::config::Config;
use emulator_platform::{FileStore, Snapshot};

use super::data::files_in_use;
use crate::failure::{Failure, Result};
use crate::load::Lifetime;
use crate::project::{Project, digest, digest_of_file, source_files};

const IMAGE: &str = "image.sqlite";
/// A smaller state loads about as quickly as it is checked.
const SMALLEST: u64 = 8 << 20;

/// The folder for it, which may not exist.
pub struct Kept(pub PathBuf);

/// A hash of all that a seeded state is made from.
#[derive(PartialEq, Eq)]
pub struct Recipe(String);

impl Recipe {
    /// `None` for the built-in demo, and where a file cannot be read.
    pub fn of(project: &Project) -> Option<Self> {
        let config = &project.config;
        let directory = config.folder.directory()?;
        let binary = std::env::current_exe().ok()?.metadata().ok()?;
        let mut parts = vec![
            format!("{:?}", (binary.len(), binary.modified().ok()?)),
            settings(config),
        ];
        // What runs is the migrations as they were read, whatever their files hold now.
        let migrations = project.migrations.iter();
        parts.extend(migrations.flat_map(|it| [it.file.clone(), it.digest()]));
        for file in source_files(config) {
            match digest_of_file(&directory.join(&file)) {
                Ok(digest) => parts.extend([file, digest]),
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(_) => return None,
            }
        }
        Some(Self(digest(parts.join("\0").as_bytes())))
    }

    fn folder(&self, lifetime: Lifetime) -> Option<String> {
        match lifetime {
            Lifetime::Unlimited => Some(self.0.clone()),
            Lifetime::Today => {
                let today = jiff::Timestamp::now().strftime("%F");
                Some(format!("{}-{today}", self.0))
            }
            Lifetime::ThisRun => None,
        }
    }
}

/// The settings that loading reads. Their values may have come from the environment.
fn settings(config: &Config) -> String {
    let mut auth = config.auth.clone();
    // These follow the port, where the emulator serves the app.
    auth.site_url.clear();
    auth.additional_redirect_urls.clear();
    let Config {
        api,
        db,
        storage,
        webhooks_enabled,
        emulator,
        ..
    } = config;
    format!("{api:?} {db:?} {auth:?} {storage:?} {webhooks_enabled} {emulator:?}")
}

impl Kept {
    /// Whether the state is large enough for caching it to save time.
    pub fn is_worthwhile(seeded: &Snapshot) -> bool {
        seeded.image.size().is_ok_and(|size| size >= SMALLEST)
    }

    /// The project's seeded state, if it is here and whole.
    pub fn find(&self, project: &Project) -> Option<Snapshot> {
        let recipe = self.0.exists().then(|| Recipe::of(project))??;
        let names = [Lifetime::Unlimited, Lifetime::Today].map(|it| recipe.folder(it));
        (names.into_iter().flatten()).find_map(|name| read(self.0.join(name)))
    }

    /// Keeps a state in place of any other.
    pub fn replace(&self, recipe: &Recipe, lifetime: Lifetime, seeded: &Snapshot) -> Result<()> {
        self.delete()?;
        let Some(name) = recipe.folder(lifetime) else {
            return Ok(());
        };
        let files = files_in_use(&Database::from_image(&seeded.image))?;
        let unfinished = self.0.join("unfinished");
        let write = || {
            fs::create_dir_all(&unfinished)?;
            seeded.image.store(&unfinished.join(IMAGE))?;
            for id in files {
                if let Some(mut file) = seeded.files.open(id)? {
                    let mut copy = fs::File::create_new(unfinished.join(id.to_string()))?;
                    io::copy(&mut file, &mut copy)?;
                    copy.sync_all()?;
                }
            }
            fs::rename(&unfinished, self.0.join(name))
        };
        write().or_else(|error| {
            self.delete()?;
            Err(Failure::io("keep the seeded state in", &self.0, error))
        })
    }

    pub fn delete(&self) -> Result<()> {
        match fs::remove_dir_all(&self.0) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                Err(Failure::io("delete", &self.0, error))
            }
            _ => Ok(()),
        }
    }
}

fn read(folder: PathBuf) -> Option<Snapshot> {
    let image = Image::load(&folder.join(IMAGE)).ok()?;
    let files = FileStore::default();
    for entry in fs::read_dir(&folder).ok()? {
        let path = entry.ok()?.path();
        if !path.ends_with(IMAGE) {
            let mut writer = files.writer();
            io::copy(&mut fs::File::open(path).ok()?, &mut writer).ok()?;
            writer.finish().ok()?;
        }
    }
    Some(Snapshot {
        image,
        files: files.set(),
        inbox: [].into(),
        clock_offset_micros: 0,
    })
}
