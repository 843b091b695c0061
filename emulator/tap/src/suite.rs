//! Running files, each in a copy of the database.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use emulator_engine::catalog::{Catalog, Object};
use emulator_engine::watch::Coverage;
use emulator_engine::{Database, Image};
use emulator_platform::STACK_SIZE;
use emulator_syntax::quote_identifier;
use emulator_types::{Error, Result};

use crate::psql::{self, Transcript};
use crate::verdict::Verdict;

/// A file that has been run.
pub struct Tested {
    pub file: PathBuf,
    pub(crate) transcript: Transcript,
    pub(crate) verdict: Verdict,
    pub(crate) time: Duration,
}

impl Tested {
    /// Whether `pg_prove` would pass it.
    pub fn passed(&self) -> bool {
        self.transcript.exit_code == 0 && self.verdict.passed()
    }

    /// What `psql` would have written to standard error.
    pub fn messages(&self) -> &str {
        &self.transcript.errors
    }
}

/// Runs files on copies of a database, with pgTAP installed. `\i` starts from `directory`.
///
/// Each file sees what the files before it committed, as under `pg_prove`. Most commit nothing, so
/// they run side by side on that guess. When one does commit, those after it start again.
pub fn run(database: &Database, files: &[PathBuf], directory: &Path) -> Result<Vec<Tested>> {
    let mut image = with_pgtap(database)?;
    let mut tested = Vec::new();
    let coverage = database.coverage();
    let run = |image: &Image, file: &Path| run_file(image, file, directory, coverage.is_some());
    // Set-up files come first and in a row, so the guess waits for a file that commits nothing.
    let mut is_setting_up = true;
    while let rest @ [next, ..] = &files[tested.len()..] {
        let round = match is_setting_up {
            true => vec![run(&image, next)],
            false => side_by_side(rest, |file| run(&image, file))?,
        };
        for (result, counted, changed) in round {
            match coverage {
                // Later files depend on one that commits, so its coverage counts for all files.
                Some(all) if changed.is_some() => all.absorb(&counted),
                Some(all) => (all.of_file(&result.file.to_string_lossy())).absorb(&counted),
                None => {}
            }
            tested.push(result);
            is_setting_up = changed.is_some();
            if let Some(database) = changed {
                image = database.image()?;
                break;
            }
        }
    }
    Ok(tested)
}

/// What came of a file, what it covered, and its database if it committed a change to it.
type Ran = (Tested, Coverage, Option<Database>);

/// Runs the first files, in order, at least as far as the first that commits.
fn side_by_side(files: &[PathBuf], run: impl Fn(&Path) -> Ran + Sync) -> Result<Vec<Ran>> {
    let next = AtomicUsize::new(0);
    let work = || {
        let mut results = Vec::new();
        loop {
            let place = next.fetch_add(1, Ordering::Relaxed);
            let Some(file) = files.get(place) else {
                return results;
            };
            let (result, counted, changed) = run(file);
            if changed.is_some() {
                next.store(files.len(), Ordering::Relaxed);
            }
            results.push((place, (result, counted, changed)));
        }
    };
    let cores = thread::available_parallelism().map_or(1, usize::from);
    thread::scope(|scope| {
        let start = |_| (thread::Builder::new().stack_size(STACK_SIZE)).spawn_scoped(scope, work);
        let workers: std::io::Result<Vec<_>> = (0..cores.min(files.len())).map(start).collect();
        let mut all = Vec::new();
        for worker in workers.map_err(Error::internal)? {
            let crashed = |_| Error::internal("a test file stopped the engine");
            all.extend(worker.join().map_err(crashed)?);
        }
        all.sort_by_key(|(place, _)| *place);
        Ok(all.into_iter().map(|(_, ran)| ran).collect())
    })
}

fn with_pgtap(database: &Database) -> Result<Image> {
    let copy = Database::from_image(&database.image()?);
    let catalog = copy.catalog();
    let schema = match catalog.extension_named("pgtap") {
        None => "extensions",
        Some(pgtap)
            if catalog
                .functions()
                .any(|it| it.extension == Some(pgtap.oid)) =>
        {
            return copy.image();
        }
        // Data stored by a release in which the extension was empty.
        Some(pgtap) => catalog.schema_name(pgtap.schema),
    };
    copy.session("supabase_admin")?.run_batch(&format!(
        "drop extension if exists pgtap; create extension pgtap with schema {}",
        quote_identifier(schema)
    ))?;
    copy.image()
}

fn run_file(image: &Image, file: &Path, directory: &Path, is_counted: bool) -> Ran {
    let started = Instant::now();
    let database = Database::from_image(image);
    let counted = Coverage::default();
    if is_counted {
        counted.start();
        database.set_coverage(counted.clone());
    }
    let before = database.catalog();
    let wrote_rows = Arc::new(AtomicBool::new(false));
    let noted = wrote_rows.clone();
    database.on_commit(move |commit| {
        let lasts =
            |table| (commit.catalog.object(table)).is_some_and(|it| lasts(&commit.catalog, it));
        noted.fetch_or(commit.tables.iter().copied().any(lasts), Ordering::Relaxed);
    });
    let transcript = psql::run(&database, file, directory);
    let after = database.catalog();
    let defined = after
        .changes_since(&before)
        .iter()
        .any(|(oid, object)| match object {
            Some(Object::Database(_)) => after.database().settings != before.database().settings,
            Some(object) => lasts(&after, object),
            None => before.object(*oid).is_some(),
        });
    let tested = Tested {
        file: file.to_owned(),
        verdict: Verdict::read(&transcript.output),
        transcript,
        time: started.elapsed(),
    };
    let changed = defined || wrote_rows.load(Ordering::Relaxed);
    (tested, counted, changed.then_some(database))
}

/// Whether an object outlives the session that made it.
fn lasts(catalog: &Catalog, object: &Object) -> bool {
    let schema = match object {
        Object::Relation(relation) => relation.schema,
        Object::Schema(schema) => schema.oid,
        _ => return true,
    };
    catalog.schema(schema).is_some_and(|it| !it.is_temporary())
}
