//! `emulator export`.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use emulator_engine::{Database, dump};
use emulator_platform::{FileId, FileSet, Sandbox};

use super::task::Report;
use crate::failure::Result;

const OBJECTS: &str = "select bucket_id || '/' || name, version from storage.objects order by 1";

/// Gives the data as SQL, and writes the stored files of the same moment below `directory`.
pub(super) fn run(sandbox: &Sandbox, directory: Option<&Path>) -> Result<Report> {
    let snapshot = sandbox.snapshot()?;
    let frozen = Database::from_image(&snapshot.image);
    let mut report = Report {
        output: dump::sql(&frozen, |_, _| true)?,
        ..Report::default()
    };
    let Some(directory) = directory else {
        return Ok(report);
    };
    let mut written = HashSet::new();
    for object in frozen.session("supabase_admin")?.query(OBJECTS, &[])?.rows {
        let name = object[0].as_text().unwrap_or_default();
        match write(
            &snapshot.files,
            object[1].as_text().and_then(FileId::parse),
            directory,
            name,
            &mut written,
        ) {
            Ok(true) => {}
            Ok(false) => report.remarks.push(format!(
                "{name} has a row and no file: it was never uploaded."
            )),
            Err(error) => {
                report
                    .remarks
                    .push(format!("Cannot write {name}: {error}."));
                report.error = Some(format!(
                    "Some files are missing from {}.",
                    directory.display()
                ));
            }
        }
    }
    Ok(report)
}

/// Writes one object, and tells whether it had bytes.
fn write(
    files: &FileSet,
    id: Option<FileId>,
    directory: &Path,
    name: &str,
    written: &mut HashSet<PathBuf>,
) -> io::Result<bool> {
    let Some(mut file) = id.map(|id| files.open(id)).transpose()?.flatten() else {
        return Ok(false);
    };
    let is_plain = |part: &str| {
        matches!(
            Path::new(part).components().collect::<Vec<_>>()[..],
            [Component::Normal(_)]
        )
    };
    if !name.split('/').all(is_plain) {
        return Err(io::Error::other("its name is not a plain path"));
    }
    let path = directory.join(name);
    fs::create_dir_all(path.parent().unwrap_or(directory))?;
    // macOS and Windows take `A.txt` and `a.txt` for one file.
    if path
        .canonicalize()
        .is_ok_and(|real| written.contains(&real))
    {
        return Err(io::Error::other("another object has the same path here"));
    }
    io::copy(&mut file, &mut fs::File::create(&path)?)?;
    written.insert(path.canonicalize()?);
    Ok(true)
}
