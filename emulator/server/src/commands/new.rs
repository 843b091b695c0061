//! `migration new`, `test new` and `functions new`.

use std::io::{self, IsTerminal};
use std::path::{Component, Path};
use std::process::ExitCode;

use emulator_platform::{Config, Folder};

use super::{sql, write_file};
use crate::commands::Location;
use crate::failure::{Failure, Result};
use crate::terminal;

pub fn migration(location: &Location, name: &str) -> Result<ExitCode> {
    let sql = match io::stdin().is_terminal() {
        true => String::new(),
        false => sql::read_source(None, None)?.1,
    };
    let file = write_migration(&location.folder, name, &sql)?;
    created("migration", &file)
}

/// Writes a migration with the time as its version, and gives its path within the folder.
pub fn write_migration(folder: &Folder, name: &str, sql: &str) -> Result<String> {
    if name.contains(['/', '\\']) {
        return Err(Failure::new(format!(
            "{name} cannot name a migration: leave out the slashes."
        )));
    }
    let existing = folder.list("migrations")?;
    // Two in one second must not share a version.
    let seconds =
        (0..).map(|later| jiff::Timestamp::now() + jiff::SignedDuration::from_secs(later));
    let mut versions = seconds.map(|time| time.strftime("%Y%m%d%H%M%S_").to_string());
    let version = versions.find(|version| !existing.iter().any(|it| it.starts_with(version)));
    let file = format!("migrations/{}{name}.sql", version.unwrap_or_default());
    create(folder, &file, sql).map(|()| file)
}

pub fn test(location: &Location, name: &str) -> Result<ExitCode> {
    let file = format!("tests/{name}_test.sql");
    create(&location.folder, &file, include_str!("templates/test.sql"))?;
    created("pgtap test", &file)
}

pub fn function(location: &Location, name: &str, auth: &str) -> Result<ExitCode> {
    let is_allowed = |it: char| it.is_ascii_alphanumeric() || it == '-' || it == '_';
    if !name.starts_with(|it: char| it.is_ascii_alphabetic()) || !name.chars().all(is_allowed) {
        return Err(Failure::new(format!(
            "{name} cannot name a function: start with a letter, and use only letters, digits, - and _."
        )));
    }
    let guard = match auth {
        "apikey" => include_str!("templates/key-guard.txt"),
        "user" => include_str!("templates/user-guard.txt"),
        _ => "",
    };
    let (folder, path) = (&location.folder, format!("functions/{name}"));
    let code = include_str!("templates/function.txt").replace("GUARD\n", guard);
    create(folder, &format!("{path}/index.ts"), &code)?;
    let (file, verifies) = (Config::load(folder.clone())?.file, auth == "user");
    let (config, table) = (
        folder.read_text(file)?.unwrap_or_default(),
        format!("[functions.{name}]"),
    );
    if !file.ends_with(".toml") {
        terminal::info(format!(
            "Set functions.{name}.verify_jwt to {verifies} in {file}."
        ));
    } else if !config.contains(&table) {
        let settings = format!("{config}\n{table}\nverify_jwt = {verifies}\n");
        write_file(&directory(folder)?.join(file), settings)?;
    }
    created("Function", &path)
}

/// Where a project's files can be written.
pub fn directory(folder: &Folder) -> Result<&Path> {
    let missing = || Failure::new("There is no supabase/ folder here. Run `emulator init` first.");
    folder.directory().ok_or_else(missing)
}

fn create(folder: &Folder, file: &str, contents: &str) -> Result<()> {
    let path = directory(folder)?.join(file);
    if !Path::new(file)
        .components()
        .all(|it| matches!(it, Component::Normal(_)))
    {
        return Err(Failure::new(format!(
            "{file} would be outside the supabase/ folder."
        )));
    }
    if path.exists() {
        return Err(Failure::new(format!("{} already exists.", path.display())));
    }
    write_file(&path, contents)
}

fn created(what: &str, file: &str) -> Result<ExitCode> {
    terminal::print(&format!("Created new {what} at supabase/{file}\n"))?;
    Ok(ExitCode::SUCCESS)
}
