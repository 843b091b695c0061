//! `db reset`, and `migration list`, `up`, `down`, `squash` and `repair`.

use std::collections::BTreeSet;

use emulator_schema::diff;

use super::diff::{built_from, whole};
use crate::backend::Backend;
use crate::cli::supabase::{History, Reset, Up};
use crate::commands::task::Report;
use crate::commands::{new, write_file};
use crate::failure::{Failure, Result};
use crate::load::{Extent, Record, as_postgres, history};
use crate::project::{Project, Script, all_migrations};

/// The migration files, and the versions that the database says it has had.
struct State<'a> {
    backend: &'a Backend,
    project: Project,
    files: Vec<Script>,
    applied: Vec<String>,
}

fn version_of(file: &Script) -> &str {
    file.version().map_or("", |(version, _)| version)
}

fn place_of(files: &[Script], version: &str) -> Result<usize> {
    let missing = || {
        Failure::new(format!(
            "There is no migration supabase/migrations/{version}_*.sql."
        ))
    };
    files
        .iter()
        .rposition(|it| version_of(it) == version)
        .ok_or_else(missing)
}

pub fn reset(backend: &Backend, flags: Reset) -> Result<Report> {
    let files = all_migrations(&backend.read_project()?.config)?;
    let kept = match (&flags.version, flags.last) {
        (Some(version), _) => place_of(&files, version)? + 1,
        (_, Some(last)) => files.len().saturating_sub(last),
        _ => files.len(),
    };
    backend.reset_to(&Extent {
        left_out: files[kept..].iter().map(|it| it.file.clone()).collect(),
        without_seeds: flags.no_seed,
        seed_paths: flags.sql_paths,
    })?;
    Ok(Report::remark("Finished supabase db reset.".to_owned()))
}

pub fn run(backend: &Backend, command: History) -> Result<Report> {
    let project = backend.read_project()?;
    let state = State {
        files: all_migrations(&project.config)?,
        applied: as_postgres(&backend.main.database, |session| {
            Ok(history::versions(session)?)
        })?,
        backend,
        project,
    };
    match command {
        History::List(_) => Ok(Report::output(state.list())),
        History::Up(flags) => state.up(&flags),
        History::Down { last } => state.down(last),
        History::Squash { version } => {
            backend.without_reloading(|| state.squash(version.as_deref()))
        }
        History::Repair { versions, status } => state.repair(&versions, &status),
    }
}

impl State<'_> {
    fn is_applied(&self, file: &Script) -> bool {
        self.applied.iter().any(|it| it == version_of(file))
    }

    /// In the Supabase CLI's layout, which scripts parse.
    fn list(&self) -> String {
        let local: BTreeSet<_> = self.files.iter().map(version_of).collect();
        let applied: BTreeSet<_> = self.applied.iter().map(String::as_str).collect();
        let mut rows = vec![["Local", "Remote", "Time (UTC)"].map(str::to_owned)];
        for version in local.union(&applied) {
            let time = jiff::civil::DateTime::strptime("%Y%m%d%H%M%S", version);
            let time = time.map_or(version.to_string(), |it| it.strftime("%F %T").to_string());
            let [local, applied] =
                [&local, &applied].map(|all| all.get(version).map_or(" ", |it| it));
            rows.push([local, applied, &time].map(|cell| format!("`{cell}`")));
        }
        let widths = [0, 1, 2].map(|at| rows.iter().map(|row| row[at].len()).max().unwrap_or(0));
        let line = |row: &[String; 3]| {
            [0, 1, 2]
                .map(|at| format!(" {:1$} ", row[at], widths[at]))
                .join("|")
        };
        let mut lines: Vec<_> = rows.iter().map(line).collect();
        lines.insert(1, widths.map(|width| "-".repeat(width + 2)).join("|"));
        format!("\n  \n  {}\n\n", lines.join("\n  "))
    }

    fn up(&self, flags: &Up) -> Result<Report> {
        let lost = self
            .applied
            .iter()
            .filter(|it| place_of(&self.files, it).is_err());
        let lost = lost.map(String::as_str).collect::<Vec<_>>().join(" ");
        if !lost.is_empty() {
            return Err(Failure::new(
                "Remote migration versions not found in local migrations directory.",
            )
            .explained(format!(
                "Run `db reset`, or `migration repair --status reverted {lost}`."
            )));
        }
        let last = self
            .files
            .iter()
            .rposition(|it| self.is_applied(it))
            .unwrap_or(0);
        if let Some(early) = self.files[..last]
            .iter()
            .find(|it| !self.is_applied(it) && !flags.include_all)
        {
            return Err(Failure::new(
                "Found local migration files to be inserted before the last migration on remote database.",
            )
            .explained(format!("Pass --include-all to apply supabase/{}.", early.file)));
        }
        let pending: Vec<_> = self
            .files
            .iter()
            .filter(|it| !self.is_applied(it))
            .collect();
        if !flags.dry_run {
            self.backend.apply(&self.project, &pending)?;
        }
        let verb = if flags.dry_run {
            "Would apply"
        } else {
            "Applying"
        };
        let said = |it: &&Script| {
            format!(
                "{verb} migration {}...",
                it.file.trim_start_matches("migrations/")
            )
        };
        let is_current = !flags.dry_run || pending.is_empty();
        Ok(Report {
            remarks: pending.iter().map(said).collect(),
            ..Report::output(
                if is_current {
                    "Local database is up to date.\n"
                } else {
                    ""
                }
                .to_owned(),
            )
        })
    }

    fn down(&self, last: usize) -> Result<Report> {
        let total = self.applied.len();
        if last == 0 || last >= total {
            return Err(Failure::new(format!(
                "--last must be greater than 0, and smaller than total applied migrations: {total}"
            )));
        }
        let version = &self.applied[total - last - 1];
        let flags = Reset {
            version: Some(version.clone()),
            ..Reset::default()
        };
        reset(self.backend, flags)?;
        Ok(Report::remark(format!(
            "Resetting database to version: {version}"
        )))
    }

    fn repair(&self, versions: &[String], status: &str) -> Result<Report> {
        if let Some(wrong) = versions
            .iter()
            .find(|it| it.is_empty() || !it.bytes().all(|it| it.is_ascii_digit()))
        {
            return Err(Failure::new(format!(
                "failed to parse {wrong}: invalid version number"
            )));
        }
        let (forgotten, recorded) = match (versions, status == "applied") {
            ([], true) => (&self.applied[..], self.files.iter().collect()),
            ([], false) => (&self.applied[..], Vec::new()),
            (_, true) => {
                let files = versions
                    .iter()
                    .map(|it| Ok(&self.files[place_of(&self.files, it)?]));
                (versions, files.collect::<Result<_>>()?)
            }
            (_, false) => (versions, Vec::new()),
        };
        as_postgres(&self.backend.main.database, |session| {
            history::forget(session, forgotten)?;
            recorded
                .into_iter()
                .try_for_each(|file| history::record(session, file))?;
            Ok(())
        })?;
        Ok(Report {
            remarks: vec![format!(
                "Repaired migration history: [{}] => {status}",
                versions.join(" ")
            )],
            ..Report::output("Finished supabase migration repair.\n".to_owned())
        })
    }

    fn squash(&self, version: Option<&str>) -> Result<Report> {
        let count = version.map_or(Ok(self.files.len()), |it| {
            place_of(&self.files, it).map(|at| at + 1)
        })?;
        let merged = &self.files[..count];
        let Some((last, earlier)) = merged.split_last() else {
            return Err(Failure::new("There are no migrations to squash."));
        };
        if earlier.is_empty() {
            return Ok(Report::remark(format!(
                "supabase/{} is already the earliest migration.",
                last.file
            )));
        }
        let after = built_from(&self.project, merged.iter().cloned())?;
        let squashed = Script {
            file: last.file.clone(),
            sql: diff::script(&whole(&built_from(&self.project, [])?, &after)?),
        };
        let directory = new::directory(&self.project.config.folder)?;
        write_file(&directory.join(&last.file), &squashed.sql)?;
        for path in earlier.iter().map(|it| directory.join(&it.file)) {
            std::fs::remove_file(&path).map_err(|error| Failure::io("remove", &path, error))?;
        }
        if merged.iter().all(|it| self.is_applied(it)) {
            as_postgres(&self.backend.main.database, |session| {
                let versions: Vec<_> = merged.iter().map(|it| version_of(it).to_owned()).collect();
                history::forget(session, &versions)?;
                Record::change(session, |record| {
                    record
                        .migrations
                        .retain(|file, _| merged.iter().all(|it| it.file != *file));
                })?;
                Ok(history::record(session, &squashed)?)
            })?;
        }
        Ok(Report {
            remarks: vec![
                format!("Squashed local migrations to supabase/{}", last.file),
                "warning: as with the Supabase CLI, it holds no rows: add back any buckets, cron jobs and data that they inserted.".to_owned(),
            ],
            ..Report::output("Finished supabase migration squash.\n".to_owned())
        })
    }
}
