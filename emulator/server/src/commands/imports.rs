//! The imports of edge functions: `functions cache`, and their part of `check`.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use actix_web::rt::System;
use emulator_functions::{Imports, Reach, Unsurveyed, cache_folder, names, survey};
use emulator_platform::{Config, FileProblem};
use futures_util::StreamExt;

use crate::commands::{Location, write_file};
use crate::failure::{Failure, Result};
use crate::terminal;

/// For one function's imports.
const FETCH_LIMIT: Duration = Duration::from_secs(600);

/// Fetches the imports of the named functions, or of all.
pub fn cache(location: Location, wanted: Vec<String>) -> Result<ExitCode> {
    let config = Config::load(location.folder)?;
    let all = names(&config);
    if let Some(name) = wanted.iter().find(|name| !all.contains(name)) {
        return Err(Failure::new(format!(
            "There is no functions/{name}/index.ts, or {} turns the function off.",
            config.file
        )));
    }
    let Some(project) = config.folder.directory().filter(|_| !all.is_empty()) else {
        terminal::info("The project has no edge functions.");
        return Ok(ExitCode::SUCCESS);
    };
    let folder = cache_folder(project);
    let is_new = !folder.exists();
    if is_new {
        write_file(&folder.join(".gitignore"), "*\n")?;
    }
    let wanted = if wanted.is_empty() { all } else { wanted };
    let (total, mut complete, mut said) = (wanted.len(), 0, BTreeSet::new());
    let outcome = System::new().block_on(async {
        let mut surveyed = std::pin::pin!(survey(&config, wanted, Reach::Network(FETCH_LIMIT)));
        while let Some((name, imports)) = surveyed.next().await {
            if let Err(Unsurveyed::NoDeno(message)) = imports {
                return Err(Failure::new(message));
            }
            let notices = imports.iter().flat_map(|it| &it.notices);
            (notices.filter(|it| said.insert(it.to_string()))).for_each(terminal::warning);
            let problems = problems(project, &name, imports, "is out of reach");
            complete += usize::from(problems.is_empty());
            let problems = problems.iter().map(Failure::to_string);
            (problems.filter(|it| said.insert(it.clone()))).for_each(terminal::error);
        }
        Ok(())
    });
    // Once it is there, this folder hides Deno's own cache, which may hold more.
    if is_new && complete == 0 {
        fs::remove_dir_all(&folder).map_err(|error| Failure::io("delete", &folder, error))?;
    }
    outcome?;
    terminal::print(&format!(
        "{complete} of {total} functions have all their imports in {}\n",
        folder.display()
    ))?;
    Ok(ExitCode::from(u8::from(complete < total)))
}

/// The imports that would not load offline. Nothing is fetched, and without Deno nothing is known.
pub fn uncached(config: &Config) -> Vec<Failure> {
    let (all, Some(project)) = (names(config), config.folder.directory()) else {
        return Vec::new();
    };
    let surveyed: Vec<_> = System::new().block_on(survey(config, all, Reach::Cache).collect());
    let absent = "is not cached, so it needs the network. Run `emulator functions cache`";
    let mut said = BTreeSet::new();
    (surveyed.into_iter())
        .flat_map(|(name, imports)| problems(project, &name, imports, absent))
        .filter(|problem| said.insert(problem.to_string()))
        .collect()
}

fn problems(
    project: &Path,
    name: &str,
    imports: std::result::Result<Imports, Unsurveyed>,
    absent: &str,
) -> Vec<Failure> {
    let missing = match imports {
        Ok(imports) => imports.missing,
        Err(Unsurveyed::NoDeno(_)) => Vec::new(),
        Err(Unsurveyed::Failed(cause)) => {
            return vec![FileProblem::new(&format!("functions/{name}"), cause).into()];
        }
    };
    let problems = missing.into_iter().map(|import| {
        let file = import.file.strip_prefix(project).unwrap_or(&import.file);
        let message = match import.error {
            Some(error) => format!("the import {} does not load: {error}", import.specifier),
            None => format!("the import {} {absent}.", import.specifier),
        };
        let file = file.to_string_lossy().replace('\\', "/");
        FileProblem::new(&file, message).on_line(import.line).into()
    });
    problems.collect()
}
