//! Noticing that a project's files have changed.

use std::hash::{DefaultHasher, Hash, Hasher};

use emulator_platform::Config;

use super::scripts::{expand, seed_files};

const FILES: [&str; 4] = ["config.toml", "emulator.toml", "roles.sql", "users.toml"];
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
            for file in source_files(config) {
                if let Ok(metadata) = directory.join(&file).metadata() {
                    (file, metadata.len(), metadata.modified().ok()).hash(&mut hasher);
                }
            }
        }
        Self(hasher.finish())
    }
}

/// The files that a project is made from. Some may not exist.
pub fn source_files(config: &Config) -> Vec<String> {
    let mut files = seed_files(config).unwrap_or_default();
    files.extend(FILES.map(str::to_owned));
    files.extend(config.watched_files.iter().cloned());
    files.extend(config.auth.signing_keys_path.clone());
    files.extend(expand(&config.folder, &config.db.schema_paths).unwrap_or_default());
    let objects = config
        .storage
        .buckets
        .values()
        .filter_map(|bucket| bucket.objects_path.as_deref());
    for folder in FOLDERS.into_iter().chain(objects) {
        let names = config.folder.list(folder).unwrap_or_default();
        files.extend(names.iter().map(|name| format!("{folder}/{name}")));
    }
    files
}
