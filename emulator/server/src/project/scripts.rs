//! Which SQL files a project has, and in what order they run.

use emulator_platform::{Config, FileProblem, Folder};
use glob::{MatchOptions, Pattern};

use super::digest;
use crate::failure::{Failure, Result};

/// The CLI passes over a first migration named `init` from before this version: it is a dump of
/// Supabase's own schemas.
const OLDEST_INIT: &str = "20211209000000";
const ROLES: &str = "roles.sql";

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
        Ok(Self::read_any(folder, file)?.filter(|script| !script.is_blank()))
    }

    fn read_any(folder: &Folder, file: &str) -> Result<Option<Self>> {
        let file = file.to_owned();
        Ok(folder.read_text(&file)?.map(|sql| Self { file, sql }))
    }

    /// Whether it has only comments.
    pub fn is_blank(&self) -> bool {
        let mut lines = self.sql.lines().map(str::trim);
        lines.all(|line| line.is_empty() || line.starts_with("--"))
    }

    /// Whether it is the file that runs before the migrations.
    pub fn is_roles(&self) -> bool {
        self.file == ROLES
    }

    /// Whether it asks the Supabase CLI to commit each statement by itself.
    pub fn wants_no_transaction(&self) -> bool {
        self.sql.lines().next() == Some("-- pg-delta: transaction=false")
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

/// The same, read.
pub fn all_migrations(config: &Config) -> Result<Vec<Script>> {
    let files = migration_files(config, &mut Vec::new())?.into_iter();
    files
        .filter_map(|file| Script::read_any(&config.folder, &file).transpose())
        .collect()
}

/// The files that make the schema: `roles.sql`, then the migrations or else the declarative schemas.
pub fn schema_scripts(config: &Config, warnings: &mut Vec<Failure>) -> Result<Vec<Script>> {
    let mut files = migration_files(config, warnings)?;
    if files.is_empty() && config.db.migrations_enabled {
        files = declared_files(config)?;
    }
    files.insert(0, ROLES.to_owned());
    read_all(&config.folder, &files)
}

/// The declarative schemas.
pub fn declared_scripts(config: &Config) -> Result<Vec<Script>> {
    read_all(&config.folder, &declared_files(config)?)
}

fn declared_files(config: &Config) -> Result<Vec<String>> {
    match &config.db.schema_paths[..] {
        [] => expand(&config.folder, &["schemas/**/*.sql".to_owned()]),
        paths => expand(&config.folder, paths),
    }
}

fn read_all(folder: &Folder, files: &[String]) -> Result<Vec<Script>> {
    files
        .iter()
        .filter_map(|file| Script::read(folder, file).transpose())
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

/// The files that glob patterns name: pattern by pattern, each one's in name order, none twice. A
/// folder stands for the SQL files at any depth in it.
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
            let glob = Pattern::new(rest.trim_end_matches('/')).map_err(|error| {
                FileProblem::new(
                    "config.toml",
                    format!("{pattern} is not a valid pattern: {}.", error.msg),
                )
            })?;
            let is_match = |path: &str| glob.matches_with(path, options);
            let names = folder.list(base)?.into_iter().filter(|name| {
                let mut parents = name.match_indices('/').map(|(end, _)| &name[..end]);
                is_match(name) || name.ends_with(".sql") && parents.any(is_match)
            });
            found = names.map(|name| format!("{base}{name}")).collect();
        } else if let names @ [_, ..] = &folder.list(pattern)?[..] {
            let names = names.iter().filter(|name| name.ends_with(".sql"));
            let slash = if pattern.is_empty() || pattern.ends_with('/') {
                ""
            } else {
                "/"
            };
            found = names
                .map(|name| format!("{pattern}{slash}{name}"))
                .collect();
        }
        for file in found {
            if !files.contains(&file) {
                files.push(file);
            }
        }
    }
    Ok(files)
}
