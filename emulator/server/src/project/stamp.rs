//! Noticing that a project's files have changed.

use std::hash::{DefaultHasher, Hash, Hasher};

use emulator_platform::Config;

use super::scripts::seed_files;

const FILES: [&str; 8] = [
    "config.toml",
    "emulator.toml",
    "roles.sql",
    "users.toml",
    ".env",
    ".env.local",
    "../.env",
    "../.env.local",
];
const FOLDERS: [&str; 4] = ["migrations", "schemas", "rows", "templates"];

/// A hash of the names, sizes and times of the files that a project is made from. Comparing two
/// works alike on every system and on network and container mounts, where file events do not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp(u64);

impl Stamp {
    /// Looks at the files as they are now.
    pub fn take(config: &Config) -> Self {
        let mut hasher = DefaultHasher::new();
        if let Some(directory) = config.folder.directory() {
            let mut files = seed_files(config).unwrap_or_default();
            files.extend(FILES.map(str::to_owned));
            let objects = config
                .storage
                .buckets
                .values()
                .filter_map(|bucket| bucket.objects_path.as_deref());
            for folder in FOLDERS.into_iter().chain(objects) {
                let names = config.folder.list(folder).unwrap_or_default();
                files.extend(names.iter().map(|name| format!("{folder}/{name}")));
            }
            for file in files {
                if let Ok(metadata) = directory.join(&file).metadata() {
                    (file, metadata.len(), metadata.modified().ok()).hash(&mut hasher);
                }
            }
        }
        Self(hasher.finish())
    }
}
