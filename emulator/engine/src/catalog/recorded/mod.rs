//! Tables of facts that `scripts/catalog/record.mjs` records from PostgreSQL 17.
//!
//! The first line names the columns. Values have tabs between them, and NULL is `\N` or is left out
//! at the end of a line. The text stays in the binary, and takes no memory until it is read.

use std::sync::OnceLock;

use super::{FIRST_USER_OID, Oid};

/// The system relations and their columns.
pub(crate) static RELATIONS: Recorded = Recorded::new(include_str!("relations.tsv"));
/// The units and ranges of the settings.
pub(crate) static SETTINGS: Recorded = Recorded::new(include_str!("settings.tsv"));
/// Those of Postgres, and of the extensions that have some.
pub(super) static OPERATOR_CLASSES: Recorded = Recorded::new(include_str!("operator_classes.tsv"));

macro_rules! recorded {
    ($($name:literal)*) => {
        [$(($name, Recorded::new(include_str!(concat!($name, ".tsv"))))),*]
    };
}

/// The rows that every database starts with.
static ROWS: [(&str, Recorded); 18] = recorded!(
    "pg_aggregate" "pg_am" "pg_amop" "pg_amproc" "pg_cast" "pg_collation" "pg_conversion"
    "pg_opclass" "pg_operator" "pg_opfamily" "pg_proc" "pg_range" "pg_ts_config" "pg_ts_config_map"
    "pg_ts_dict" "pg_ts_parser" "pg_ts_template" "pg_type"
);

/// The rows that a system relation starts with.
pub(crate) fn rows_of(relation: &str) -> impl Iterator<Item = Record> {
    let found = ROWS.iter().filter(move |(name, _)| *name == relation);
    found.flat_map(|(_, rows)| rows.records())
}

/// The one of them with this identifier.
pub(crate) fn row_of(relation: &str, oid: Oid) -> Option<Record> {
    let (_, rows) = ROWS.iter().find(|(name, _)| *name == relation)?;
    (oid < FIRST_USER_OID).then(|| rows.with_oid(oid))?
}

/// One recorded table.
pub(crate) struct Recorded {
    text: &'static str,
    lines: OnceLock<Vec<&'static str>>,
}

/// One of its rows.
#[derive(Clone, Copy)]
pub(crate) struct Record {
    header: &'static str,
    line: &'static str,
}

impl Recorded {
    pub const fn new(text: &'static str) -> Self {
        Self {
            text,
            lines: OnceLock::new(),
        }
    }

    fn lines(&self) -> (&'static str, &[&'static str]) {
        let lines = self.lines.get_or_init(|| self.text.lines().collect());
        (lines[0], &lines[1..])
    }

    pub fn records(&self) -> impl Iterator<Item = Record> {
        let (header, lines) = self.lines();
        lines.iter().map(move |line| Record { header, line })
    }

    /// The row with this identifier, in a table that is sorted by its first column.
    fn with_oid(&self, oid: Oid) -> Option<Record> {
        let (header, lines) = self.lines();
        let oid_of = |line: &&'static str| Record { header, line }.oid("oid");
        let line = lines[lines.binary_search_by_key(&oid, oid_of).ok()?];
        Some(Record { header, line })
    }
}

impl Record {
    /// The values in the order of the columns, without the NULLs at the end.
    pub fn values(self) -> impl Iterator<Item = Option<&'static str>> {
        (self.line.split('\t')).map(|value| (value != "\\N").then_some(value))
    }

    pub fn get(self, column: &str) -> Option<&'static str> {
        let mut named = self.header.split('\t').zip(self.values());
        named.find(|(name, _)| *name == column)?.1
    }

    /// Empty for NULL.
    pub fn text(self, column: &str) -> &'static str {
        self.get(column).unwrap_or_default()
    }

    /// Zero for NULL.
    pub fn oid(self, column: &str) -> Oid {
        self.text(column).parse().unwrap_or(0)
    }

    pub fn is(self, column: &str) -> bool {
        self.text(column) == "t"
    }
}
