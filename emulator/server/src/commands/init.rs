//! `emulator init`.

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use super::write_file;
use crate::cli::is_supabase;
use crate::failure::{Failure, Result};
use crate::{built_in, terminal};

/// Writes `supabase/` in the given directory or the current one. It overwrites nothing.
pub fn run(project: Option<&Path>, demo: bool) -> Result<ExitCode> {
    let target = match project {
        Some(given) if given.ends_with("supabase") => given.to_owned(),
        Some(given) => given.join("supabase"),
        None => "supabase".into(),
    };
    if fs::read_dir(&target).is_ok_and(|mut entries| entries.next().is_some()) {
        let target = target.display();
        return Err(Failure::new(format!(
            "{target} already holds files. Run `emulator serve` to use them, or `init` somewhere else."
        )));
    }
    let source = if demo {
        built_in::demo()
    } else {
        built_in::starter()
    };
    let mut names = source.list("")?;
    // The Supabase CLI writes no sample table.
    names.retain(|name| {
        demo || !is_supabase() || ["config.toml", "emulator.toml"].contains(&name.as_str())
    });
    for name in &names {
        write_file(&target.join(name), source.read(name)?.unwrap_or_default())?;
    }
    let flag = project
        .map(|given| format!(" --project {}", given.display()))
        .unwrap_or_default();
    terminal::print(&format!(
        "Wrote {} files to {}\nNext: emulator serve{flag}\n",
        names.len(),
        target.display()
    ))?;
    Ok(ExitCode::SUCCESS)
}
