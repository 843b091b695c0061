//! `--coverage FILE`.

use std::path::Path;

use emulator_coverage::Report;
use emulator_engine::Database;
use emulator_engine::watch::Coverage;

use super::write_file;
use crate::failure::Result;

/// Writes LCOV for a project whose files are in `folder`, and gives the summary.
pub fn write(
    file: &Path,
    folder: &Path,
    database: &Database,
    coverage: &Coverage,
) -> Result<String> {
    let report = Report::new(&database.catalog(), coverage);
    write_file(file, report.lcov(folder))?;
    Ok(format!(
        "{}Wrote {}",
        report.summary(folder),
        file.display()
    ))
}
