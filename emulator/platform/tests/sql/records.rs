//! Reading the `.slt` files, whose results were recorded from PostgreSQL.

use std::path::{Path, PathBuf};

pub struct Record {
    pub line: usize,
    pub header: String,
    pub sql: String,
    pub rows: Vec<String>,
}

/// Every case file, or with `SQL_CASES` set, those whose name contains it.
pub fn files() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../conformance/sql/cases");
    let wanted = std::env::var("SQL_CASES").unwrap_or_default();
    let entries = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = entries
        .filter(|path| {
            path.file_name()
                .unwrap()
                .to_string_lossy()
                .contains(&wanted)
        })
        .collect();
    files.sort();
    assert!(!files.is_empty(), "no case file matches {wanted:?}");
    files
}

/// A run of white space counts as one space.
pub fn normalize(text: &str) -> String {
    text.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn read(path: &Path) -> Vec<Record> {
    let text = std::fs::read_to_string(path).unwrap();
    let mut lines = (1..).zip(text.lines());
    let mut records = Vec::new();
    while let Some((line, header)) = lines.find(|(_, it)| !it.is_empty() && !it.starts_with('#')) {
        let body: Vec<&str> = lines
            .by_ref()
            .map(|it| it.1)
            .take_while(|it| !it.is_empty())
            .collect();
        let mut parts = body.splitn(2, |line| *line == "----");
        records.push(Record {
            line,
            header: header.to_owned(),
            sql: parts.next().unwrap().join("\n"),
            rows: parts.flatten().map(|row| normalize(row)).collect(),
        });
    }
    records
}
