//! `emulator bundle`.

use std::path::{Component, Path};
use std::process::ExitCode;

use emulator_platform::Folder;

use super::server::serve::site_folder;
use super::{Location, Task, absolute, write_file};
use crate::bundle::{self, Trailer};
use crate::failure::{Failure, Result};
use crate::project::{Project, source_files};
use crate::terminal;

/// What tools keep in a project's folder.
const LEFT_OUT: [&str; 4] = [".emulator", ".git", ".temp", ".branches"];

/// Writes one executable with the project, its data as it is now, and a site.
pub fn run(location: Location, file: &Path, site: Option<&Path>) -> Result<ExitCode> {
    let project = Project::read(location.folder.clone())?;
    let bundled_site = location.bundle.as_ref().and_then(|it| it.site());
    let site = site.or(bundled_site.as_deref());
    let site = site.map(site_folder).transpose()?;
    let mut file = absolute(file)?;
    if cfg!(windows) && !(file.extension()).is_some_and(|it| it.eq_ignore_ascii_case("exe")) {
        file.add_extension("exe");
    }
    check_target(&file, site.iter().chain([&location.folder]))?;

    let cannot_write = |error| Failure::io("write", &file, error);
    let contents = tempfile::tempdir().map_err(cannot_write)?;
    let copy_of_project = contents.path().join(bundle::PROJECT);
    let mut copied = location.folder.list("")?;
    copied.retain(|name| !name.split('/').any(|part| LEFT_OUT.contains(&part)));
    copy(&location.folder, &copied, &copy_of_project)?;
    if let Some(site) = &site {
        // Hidden files are never served.
        let is_hidden = |part: &str| part.starts_with('.') && part != ".well-known";
        let mut names = site.list_inside("")?;
        names.retain(|name| !name.split('/').any(is_hidden));
        copy(site, &names, &contents.path().join(bundle::SITE))?;
    }
    warn(&project, &copied);
    Project::read(Folder::Disk(copy_of_project)).map_err(|failure| {
        failure.explained("A bundle holds only the project's folder: move what it needs there.")
    })?;
    let state = contents.path().join(bundle::STATE);
    Task::SaveSnapshot { file: state }.perform(location)?;

    bundle::write(contents.path(), &file).map_err(cannot_write)?;
    terminal::info(format!("Wrote {}", file.display()));
    Ok(ExitCode::SUCCESS)
}

/// Refuses to replace anything but a bundle, or to write where the next bundle would take it in.
fn check_target<'a>(file: &Path, sources: impl Iterator<Item = &'a Folder>) -> Result<()> {
    if file.exists() && Trailer::of(file).is_none() {
        return Err(Failure::new(format!(
            "{} exists and is not a bundle. Choose another name.",
            file.display()
        )));
    }
    let parent = dunce::canonicalize(file.parent().unwrap_or(file))
        .map_err(|error| Failure::io("write", file, error))?;
    let mut directories = sources.filter_map(|it| dunce::canonicalize(it.directory()?).ok());
    match directories.find(|directory| parent.starts_with(directory)) {
        Some(directory) => Err(Failure::new(format!(
            "{} goes into the bundle. Write the bundle outside that folder.",
            directory.display()
        ))),
        None => Ok(()),
    }
}

fn copy(folder: &Folder, names: &[String], to: &Path) -> Result<()> {
    std::fs::create_dir_all(to).map_err(|error| Failure::io("write", to, error))?;
    for name in names {
        if let Some(contents) = folder.read(name)? {
            write_file(&to.join(name), contents)?;
        }
    }
    Ok(())
}

/// Says what the bundle will lack, and which secrets it gives away.
fn warn(project: &Project, copied: &[String]) {
    let is_outside = |name: &String| {
        let mut parts = Path::new(name).components();
        !parts.all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
    };
    if let Some(directory) = project.config.folder.directory() {
        let outside = source_files(&project.config).into_iter().filter(is_outside);
        for name in outside.filter(|name| directory.join(name).exists()) {
            terminal::warning(format!(
                "{name} is outside the project's folder, and is left out of the bundle."
            ));
        }
    }
    let keys = project.config.auth.signing_keys_path.as_deref();
    let is_secret = |name: &&String| {
        name.split('/').any(|part| part.starts_with(".env"))
            || keys.is_some_and(|keys| keys.trim_start_matches("./") == *name)
    };
    for name in copied.iter().filter(is_secret) {
        terminal::warning(format!(
            "{name} is in the bundle, and whoever has the bundle can read it."
        ));
    }
    if !emulator_functions::names(&project.config).is_empty() {
        terminal::warning(
            "The bundle holds the edge functions, but not Deno or their imports. Where it runs, install Deno and run it once with `functions cache`.",
        );
    }
}
