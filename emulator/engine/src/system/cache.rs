//! The rows that a session last read from the system catalogs. Tools such as `pg_dump` ask for one
//! object at a time, and would else have a whole catalog computed for each.

use std::sync::Arc;

use super::access::PG_DATABASE;
use super::entry::Entry;
use crate::catalog::Oid;
use crate::outcome::Row;

const MOST_KEPT: usize = 16;

/// The settings that change how a definition prints.
const PRINTING: [&str; 8] = [
    "search_path",
    "timezone",
    "datestyle",
    "intervalstyle",
    "extra_float_digits",
    "bytea_output",
    "quote_all_identifiers",
    "lc_monetary",
];

/// All that the rows depend on: the catalog's version, the role and those settings.
type Basis = (u64, Oid, [Option<Arc<str>>; PRINTING.len()]);

/// Each by its relation and its wanted columns, oldest first.
#[derive(Default)]
pub(crate) struct RowCache {
    basis: Basis,
    kept: Vec<(Oid, Vec<bool>, Arc<[Row]>)>,
}

impl RowCache {
    pub fn basis(version: u64, role: Oid, setting: impl Fn(&str) -> Option<Arc<str>>) -> Basis {
        (version, role, PRINTING.map(setting))
    }

    pub fn get(&self, basis: &Basis, relation: Oid, wanted: &[bool]) -> Option<Arc<[Row]>> {
        let found = self
            .kept
            .iter()
            .find(|it| it.0 == relation && it.1 == wanted);
        found
            .filter(|_| self.basis == *basis)
            .map(|it| it.2.clone())
    }

    /// Leaves out the views and the list of databases, which show more than the catalog.
    pub fn put(&mut self, basis: Basis, relation: Oid, wanted: &[bool], rows: &Arc<[Row]>) {
        if relation == PG_DATABASE || Entry::with_oid(relation).is_none_or(|it| it.kind() != "r") {
            return;
        }
        if self.basis != basis {
            (self.basis, self.kept) = (basis, Vec::new());
        } else if self.kept.len() == MOST_KEPT {
            self.kept.remove(0);
        }
        self.kept.push((relation, wanted.to_vec(), rows.clone()));
    }
}
