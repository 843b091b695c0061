//! Which SQL files a project has, and in what order they run.

use emulator_platform::{Config, FileProblem, Folder};
use glob::{MatchOptions, Pattern};

use super::digest;
use crate::failure::{Failure, Result};

/// The CLI passes over a first migration named `init` from before this version: it is a dump of
/// Supabase's own schemas.
const OLDEST_INIT: &str = "20211209000000";

/// A SQL file.
#[derive(Clone)]
pub struct Script {
    /// The path within the project folder.
    pub file: String,
    pub sql: String,
}

impl Script {
    /// Reads a file, if it exists and holds a statement. An empty migration is one not yet written.
    pub fn read(folder: &Folder, file: &str) -> Result<Option<Self>> {
        let is_blank = |sql: &String| {
            sql.lines()
                .map(str::trim)
                .all(|line| line.is_empty() || line.starts_with("--"))
        };
        let sql = folder.read_text(file)?.filter(|sql| !is_blank(sql));
        Ok(sql.map(|sql| Self {
            file: file.to_owned(),
            sql,
        }))
    }

    /// What tells whether the file was edited.
    pub fn digest(&self) -> String {
        digest(self.sql.trim().as_bytes())
    }

    /// The version and name of a migration.
    pub fn version(&self) -> Option<(&str, &str)> {
        version_and_name(self.file.strip_prefix("migrations/")?)
    }
}

fn version_and_name(file_name: &str) -> Option<(&str, &str)> {
    let (version, name) = file_name.strip_suffix(".sql")?.split_once('_')?;
    (!version.is_empty() && version.bytes().all(|byte| byte.is_ascii_digit()))
        .then_some((version, name))
}

/// The migrations that the Supabase CLI applies, empty ones too. Those that it skips are added to
/// `warnings`.
pub fn migration_files(config: &Config, warnings: &mut Vec<Failure>) -> Result<Vec<String>> {
    let folder = &config.folder;
    let mut files = Vec::new();
    for name in folder
        .list("migrations")?
        .iter()
        .filter(|name| !name.contains('/') && !name.starts_with('.'))
    {
        let file = format!("migrations/{name}");
        let mut skip = |why: &str| {
            warnings.push(
                FileProblem::new(
                    &file,
                    format!("skipped, as the Supabase CLI skips it: {why}."),
                )
                .into(),
            )
        };
        match version_and_name(name) {
            Some((version, "init"))
                if files.is_empty()
                    && version.len() == OLDEST_INIT.len()
                    && version < OLDEST_INIT =>
            {
                skip("give it another name than \"init\" to apply it");
            }
            Some(_) => files.push(file),
            None if name.to_ascii_lowercase().ends_with(".sql") => {
                skip("name it <number>_<name>.sql to apply it")
            }
            None => {}
        }
    }
    if !config.db.migrations_enabled {
        files.clear();
    }
    Ok(files)
}

/// The files that make the schema: `roles.sql`, then the migrations or else the declarative schemas.
pub fn schema_scripts(config: &Config, warnings: &mut Vec<Failure>) -> Result<Vec<Script>> {
    let folder = &config.folder;
    let mut files = migration_files(config, warnings)?;
    if files.is_empty() && config.db.migrations_enabled {
        files = match &config.db.schema_paths[..] {
            [] => expand(folder, &["schemas/**/*.sql".to_owned()])?,
            paths => expand(folder, paths)?,
        };
    }
    let files = std::iter::once("roles.sql".to_owned()).chain(files);
    files
        .filter_map(|file| Script::read(folder, &file).transpose())
        .collect()
}

/// The seed files, in order.
pub fn seed_files(config: &Config) -> Result<Vec<String>> {
    if config.db.seed_enabled {
        expand(&config.folder, &config.db.seed_paths)
    } else {
        Ok(Vec::new())
    }
}

/// The files that glob patterns name: pattern by pattern, each one's in name order, none twice.
pub(super) fn expand(folder: &Folder, patterns: &[String]) -> Result<Vec<String>> {
    let options = MatchOptions {
        require_literal_separator: true,
        require_literal_leading_dot: true,
        ..MatchOptions::new()
    };
    let mut files = Vec::new();
    for pattern in patterns {
        let pattern = pattern.replace('\\', "/");
        let pattern = pattern.trim_start_matches("./");
        let mut found = vec![pattern.to_owned()];
        if let Some(wildcard) = pattern.find(['*', '?', '[']) {
            let (base, rest) =
                pattern.split_at(pattern[..wildcard].rfind('/').map_or(0, |slash| slash + 1));
            let glob = Pattern::new(rest).map_err(|error| {
                FileProblem::new(
                    "config.toml",
                    format!("{pattern} is not a valid pattern: {}.", error.msg),
                )
            })?;
            let names = folder
                .list(base)?
                .into_iter()
                .filter(|name| glob.matches_with(name, options));
            found = names.map(|name| format!("{base}{name}")).collect();
        }
        for file in found {
            if !files.contains(&file) {
                files.push(file);
            }
        }
    }
    Ok(files)
}
