//! `gen types`.
//!
//! Teams compare the output with a file in git, byte for byte. Our `Database` type is the Supabase
//! CLI's, but the helper types after it are our own, so those are taken from the team's file. That
//! file also tells which version's `Database` they expect.

pub mod unformatted;

use std::path::Path;
use std::process::{Command, ExitCode};

use super::Task;
use crate::cli::needs_real_cli;
use crate::commands::Location;
use crate::failure::Result;

const DATABASE: &str = "export type Database = {";
const CONSTANTS: &str = "export const Constants = ";

pub fn run(location: Location, language: Option<String>, schemas: Vec<String>) -> Result<ExitCode> {
    if let Some(language) = language.filter(|it| it != "typescript") {
        return Err(needs_real_cli(
            &format!("Writing types in {language}"),
            "is not in the emulator",
        ));
    }
    let tracked = location
        .folder
        .directory()
        .map(tracked_types)
        .unwrap_or_default();
    let of_version_3 = tracked.iter().any(|it| {
        it.contains("ComputedFields: ") || it.starts_with("\nexport type Json = string |")
    });
    let mut report = Task::GenerateTypes {
        schemas,
        of_version_3,
    }
    .perform(location)?;
    let ours = &report.output;
    let likeness = |theirs: &&String| {
        ours.lines()
            .zip(theirs.lines())
            .take_while(|(a, b)| a == b)
            .count()
    };
    let closest = tracked.iter().max_by_key(likeness);
    if let Some(merged) = closest.and_then(|theirs| with_helpers_of(theirs, ours)) {
        report.output = merged;
    }
    report.show()
}

/// The generated files in git's index, which a shell's `>` does not empty.
fn tracked_types(directory: &Path) -> Vec<String> {
    let git = |arguments: &[&str]| {
        let output = Command::new("git")
            .current_dir(directory)
            .args(arguments)
            .output()
            .ok()?;
        String::from_utf8(output.stdout).ok()
    };
    let search = ["grep", "--cached", "-lzF", "--full-name", "--all-match"];
    let wanted = [
        "-e",
        DATABASE,
        "-e",
        "export type TablesInsert<",
        "--",
        ":/*.ts",
    ];
    let names = git(&[&search[..], &wanted].concat()).unwrap_or_default();
    let files = names
        .split_terminator('\0')
        .filter_map(|name| git(&["cat-file", "blob", &format!(":{name}")]));
    files.collect()
}

/// Our types and constants, around their helpers and with their file's ending.
fn with_helpers_of(theirs: &str, ours: &str) -> Option<String> {
    let ([types, _, constants], [_, helpers, their_constants]) = (parts(ours)?, parts(theirs)?);
    if their_constants.is_empty() {
        // Their file is from an older CLI, which writes no `Constants`.
        return Some([types, helpers].concat());
    }
    Some(
        [
            types,
            helpers,
            constants.trim_end(),
            &theirs[theirs.trim_end().len()..],
        ]
        .concat(),
    )
}

/// A file up to the end of its `Database` type, then its helpers, then its constants.
fn parts(file: &str) -> Option<[&str; 3]> {
    let start = file.find(DATABASE)?;
    let brace = start + file[start..].find("\n}")? + 1;
    let (types, rest) = file.split_at(brace + file[brace..].find('\n')?);
    let (helpers, constants) = rest.split_at(rest.find(CONSTANTS).unwrap_or(rest.len()));
    Some([types, helpers, constants])
}
