//! The system relations that are a query over others. `derived.sql` has the queries.

use std::sync::{LazyLock, OnceLock};

use emulator_types::{Error, Result, Value};

use super::Inspector;
use crate::catalog::Relation;
use crate::execute::Prepared;
use crate::outcome::{Row, syntax_error};

/// A query that names its results as the relation names its columns. The other columns are NULL.
pub(super) struct Derived {
    /// With spaces between them.
    names: &'static str,
    sql: &'static str,
    prepared: OnceLock<Result<Prepared>>,
}

static QUERIES: LazyLock<Vec<Derived>> = LazyLock::new(|| {
    let sections = include_str!("derived.sql").split("\n--: ").skip(1);
    let query = |(names, sql)| Derived {
        names,
        sql,
        prepared: OnceLock::new(),
    };
    (sections.filter_map(|section| section.split_once('\n')))
        .map(query)
        .collect()
});

impl Derived {
    pub fn named(name: &str) -> Option<&'static Self> {
        (QUERIES.iter()).find(|query| query.names.split_ascii_whitespace().any(|it| it == name))
    }

    pub fn rows(&self, session: &mut dyn Inspector, relation: &Relation) -> Result<Vec<Row>> {
        let prepare = || {
            let mut parsed = emulator_syntax::parse_statements(self.sql).map_err(syntax_error)?;
            let query = parsed.pop().ok_or_else(|| Error::internal("no query"))?;
            Ok(Prepared::new(query.statement))
        };
        let prepared = self.prepared.get_or_init(prepare).as_ref();
        let outcome = (prepared.map_err(Error::clone)?).execute(session, Default::default())?;
        let places: Vec<_> = (relation.columns.iter())
            .map(|column| {
                outcome
                    .columns
                    .iter()
                    .position(|it| *it.name == *column.name)
            })
            .collect();
        let arrange = |row: &Row| {
            let value = |place: &Option<usize>| place.map_or(Value::Null, |at| row[at].clone());
            places.iter().map(value).collect()
        };
        Ok(outcome.rows.iter().map(arrange).collect())
    }
}
