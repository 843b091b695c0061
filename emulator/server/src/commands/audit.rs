//! `emulator audit`.

use std::process::ExitCode;

use emulator_audit::{Finding, Report, Severity};

use crate::backend::{Backend, Options};
use crate::commands::Location;
use crate::failure::Result;
use crate::project::Project;
use crate::terminal::{self, Style, paint, printable};

/// Audits the migrations and seeds, in memory.
pub fn run(location: Location, as_json: bool) -> Result<ExitCode> {
    let backend = Backend::new(Project::read(location.folder)?, None, Options::default())?;
    backend.start()?;
    let project = backend.project();
    let report = crate::audit::run(&backend.main, &project.config, &project.keys)?;
    terminal::print(&match as_json {
        true => format!("{:#}\n", serde_json::json!(report)),
        false => to_text(&report),
    })?;
    Ok(match report.findings.iter().any(Finding::fails) {
        true => ExitCode::FAILURE,
        false => ExitCode::SUCCESS,
    })
}

fn to_text(report: &Report) -> String {
    let those = |is_chosen: fn(&Finding) -> bool| -> Vec<_> {
        report.findings.iter().filter(|it| is_chosen(it)).collect()
    };
    let holes = those(Finding::fails);
    let public = those(|it| it.severity == Severity::Public);
    let accepted = those(|it| it.severity == Severity::Hole && it.accepted);
    let mut text: String = holes.iter().map(|it| describe(it)).collect();
    let brief = |it: &&Finding| format!("{}: {}", it.object, it.message);
    let untried = report.untried.iter();
    text += &section("Accepted", accepted.iter().map(brief));
    text += &section("Public, as seems meant", public.iter().map(brief));
    text += &section(
        "Not tried",
        untried.map(|it| format!("{}: {}", it.object, it.reason)),
    );
    text += &section("Notes", report.notes.iter().cloned());
    let count = report.grid.len();
    text + &match holes.len() {
        0 => format!(
            "{} in {count} tables and buckets.\n",
            paint(Style::Green, "No holes")
        ),
        found => format!(
            "{} in {count} tables and buckets. To accept one, add its id to `accept` under [audit] in emulator.toml.\n",
            paint(
                Style::Red,
                format!("{found} hole{}", if found == 1 { "" } else { "s" })
            )
        ),
    }
}

fn describe(hole: &Finding) -> String {
    let place = hole
        .file
        .as_ref()
        .zip(hole.line)
        .map(|(file, line)| format!("{file}:{line}"));
    let policy = hole.policy.as_ref().map(|it| format!("policy \"{it}\""));
    let place: Vec<_> = place.into_iter().chain(policy).collect();
    let calls = hole.call.lines().enumerate();
    let rows = (!place.is_empty())
        .then(|| ("at", place.join(", ")))
        .into_iter();
    let rows = rows
        .chain(calls.map(|(at, line)| (if at == 0 { "call" } else { "" }, line.to_owned())))
        .chain(hole.fix.clone().map(|it| ("fix", it)))
        .chain([("id", hole.id.clone())]);
    let line = |(label, value): (&str, String)| {
        format!(
            "  {} {}\n",
            paint(Style::Dim, format!("{label:<4}")),
            printable(&value)
        )
    };
    let (object, message) = (printable(&hole.object), printable(&hole.message));
    let rows: String = rows.map(line).collect();
    format!(
        "{} {}: {message}\n{rows}\n",
        paint(Style::Red, "hole"),
        paint(Style::Bold, object)
    )
}

fn section(title: &str, lines: impl Iterator<Item = String>) -> String {
    let lines: Vec<_> = lines.map(|it| format!("  {}\n", printable(&it))).collect();
    match lines.is_empty() {
        true => String::new(),
        false => format!("{}\n{}\n", paint(Style::Bold, title), lines.concat()),
    }
}
