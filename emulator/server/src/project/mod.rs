//! A project folder, read into settings, keys and the SQL that makes its schema.

mod scripts;
mod stamp;

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use emulator_platform::{Config, Folder, Keys};
use sha2::{Digest, Sha256};

pub use scripts::{Script, all_migrations, declared_scripts, migration_files, seed_files};
pub use stamp::{Stamp, source_files};

use crate::failure::{Failure, Result};

/// A project as its files were at one moment. Seeds are read only when they are loaded.
#[derive(Clone)]
pub struct Project {
    pub config: Arc<Config>,
    pub keys: Arc<Keys>,
    /// `roles.sql` and the migrations, in order.
    pub migrations: Arc<[Script]>,
    /// Files and settings that were passed over.
    pub warnings: Vec<Failure>,
    pub stamp: Stamp,
}

impl Project {
    /// Reads a folder.
    pub fn read(folder: Folder) -> Result<Self> {
        let config = Config::load(folder)?;
        let stamp = Stamp::take(&config);
        let mut warnings = config.warnings.iter().cloned().map(Failure::from).collect();
        Ok(Self {
            keys: Arc::new(Keys::new(&config)?),
            migrations: scripts::schema_scripts(&config, &mut warnings)?.into(),
            config: Arc::new(config),
            warnings,
            stamp,
        })
    }

    /// Makes the app that the emulator serves the place that mail links and redirects lead to,
    /// and an origin for WebAuthn.
    pub fn serve_site_at(&mut self, url: String) {
        let auth = &mut Arc::make_mut(&mut self.config).auth;
        let configured = std::mem::replace(&mut auth.site_url, url.clone());
        let named = url.replace("127.0.0.1", "localhost");
        if !auth.webauthn.origins.is_empty() {
            auth.webauthn.origins.push(named.clone());
        }
        for allowed in [configured, named] {
            let allowed = allowed.trim_end_matches('/');
            auth.additional_redirect_urls
                .extend([allowed.to_owned(), format!("{allowed}/**")]);
        }
    }

    /// Takes the flag `--strict`, which can only turn the setting on.
    pub fn make_strict(&mut self, flag: bool) {
        if flag {
            Arc::make_mut(&mut self.config).emulator.strict = true;
        }
    }

    /// Whether it is the built-in demo.
    pub fn is_demo(&self) -> bool {
        matches!(self.config.folder, Folder::Embedded([_, ..]))
    }

    /// See [`shown_folder`].
    pub fn shown_folder(&self) -> PathBuf {
        shown_folder(&self.config.folder)
    }

    /// What to call it in the terminal.
    pub fn name(&self) -> String {
        match &self.config.folder {
            Folder::Disk(directory) => directory.display().to_string(),
            Folder::Embedded([]) => "a saved state".to_owned(),
            Folder::Embedded(_) => "the built-in demo".to_owned(),
        }
    }
}

/// The path to put before a project's files: from the current directory, if they are below that.
pub fn shown_folder(folder: &Folder) -> PathBuf {
    let here = dunce::canonicalize(".").unwrap_or_default();
    let directory = folder.directory().unwrap_or(Path::new(""));
    let shown = directory.strip_prefix(here).unwrap_or(directory);
    // The files' own names have `/`. With one at the end too, `join` adds no backslash.
    match cfg!(windows) {
        true => shown.join("").to_string_lossy().replace('\\', "/").into(),
        false => shown.to_owned(),
    }
}

const DIGEST_BYTES: usize = 12;

/// A short hash that is the same in every release.
pub fn digest(bytes: &[u8]) -> String {
    hex::encode(&Sha256::digest(bytes)[..DIGEST_BYTES])
}

/// The [`digest`] of a file's bytes, which need not fit in memory.
pub fn digest_of_file(path: &Path) -> io::Result<String> {
    let mut file = BufReader::with_capacity(1 << 16, File::open(path)?);
    let mut hash = Sha256::new();
    while let piece @ [_, ..] = file.fill_buf()? {
        hash.update(piece);
        let length = piece.len();
        file.consume(length);
    }
    Ok(hex::encode(&hash.finalize()[..DIGEST_BYTES]))
}
