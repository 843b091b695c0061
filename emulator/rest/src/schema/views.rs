//! Which table columns each view shows, so that views inherit their tables' keys.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use emulator_engine::Session;

use emulator_engine::catalog::{Catalog, Oid, Relation, RelationKind, TriggerEvent};

/// A relation and a column position.
type Origin = (Oid, usize);

pub struct Views {
    /// For each column of each view, the table column that it shows unchanged.
    origins: BTreeMap<Oid, Vec<Option<Origin>>>,
    /// Those that can be written through with no trigger.
    writable: BTreeSet<Oid>,
}

impl Views {
    pub fn trace(session: &mut Session) -> Self {
        let catalog = session.catalog().clone();
        let mut direct = BTreeMap::<Oid, Vec<_>>::new();
        for view in catalog.relations() {
            // A view that no longer binds has no keys; reading it reports why.
            if let Some(Ok(columns)) = view.query.as_ref().map(|query| session.view_columns(query))
            {
                direct.insert(
                    view.oid,
                    columns.iter().map(|column| column.origin).collect(),
                );
            }
        }
        let base = |origin: &Option<Origin>| {
            let steps =
                std::iter::successors(*origin, |(view, column)| *direct.get(view)?.get(*column)?);
            steps
                .take(direct.len() + 1)
                .find(|(relation, _)| !direct.contains_key(relation))
        };
        let origins = direct
            .iter()
            .map(|(view, columns)| (*view, columns.iter().map(base).collect()));
        Self {
            origins: origins.collect(),
            writable: direct
                .keys()
                .copied()
                .filter(|view| session.writable_columns(*view).contains(&true))
                .collect(),
        }
    }

    /// Every way to name these columns of a table: in the table, and in each view that shows all.
    pub fn exposures(
        &self,
        catalog: &Catalog,
        table: &Arc<Relation>,
        columns: &[usize],
    ) -> Vec<(Arc<Relation>, Vec<String>)> {
        let own = columns
            .iter()
            .map(|column| table.column_name(*column).into())
            .collect();
        let mut found = vec![(table.clone(), own)];
        for view in self
            .origins
            .keys()
            .filter_map(|view| catalog.relation(*view))
        {
            let mut ways = vec![Vec::new()];
            for column in columns {
                let extend = |way: &Vec<String>| -> Vec<_> {
                    let names = self.names(view, (table.oid, *column));
                    names.map(|name| [&way[..], &[name]].concat()).collect()
                };
                ways = ways.iter().flat_map(extend).collect();
            }
            found.extend(ways.into_iter().map(|way| (view.clone(), way)));
        }
        found
    }

    fn names(&self, view: &Relation, origin: Origin) -> impl Iterator<Item = String> {
        let columns = self
            .origins
            .get(&view.oid)
            .into_iter()
            .flatten()
            .zip(&view.columns);
        columns
            .filter(move |(shown, _)| **shown == Some(origin))
            .map(|(_, column)| column.name.clone())
    }

    fn tables(&self, view: &Relation) -> Vec<Oid> {
        let origins = self.origins.get(&view.oid).into_iter().flatten().flatten();
        let mut tables: Vec<_> = origins.map(|(table, _)| *table).collect();
        tables.sort_unstable();
        tables.dedup();
        tables
    }

    pub fn primary_key(&self, catalog: &Catalog, relation: &Relation) -> Vec<String> {
        if let Some(key) = relation.primary_key() {
            return key
                .columns
                .iter()
                .map(|column| relation.column_name(*column).into())
                .collect();
        }
        let shown_key = |table: Oid| -> Option<Vec<_>> {
            let key = catalog.relation(table)?.primary_key()?;
            key.columns
                .iter()
                .map(|column| self.names(relation, (table, *column)).next())
                .collect()
        };
        self.tables(relation)
            .into_iter()
            .filter_map(shown_key)
            .flatten()
            .collect()
    }

    pub fn is_stored(&self, relation: &Relation, column: usize) -> bool {
        self.origins
            .get(&relation.oid)
            .is_none_or(|origins| matches!(origins.get(column), Some(Some(_))))
    }

    pub fn accepts(&self, relation: &Relation, event: TriggerEvent) -> bool {
        match relation.kind {
            RelationKind::Table => true,
            RelationKind::View => {
                let instead = relation
                    .triggers
                    .iter()
                    .any(|t| t.for_each_row && t.events.contains(&event));
                instead || self.writable.contains(&relation.oid)
            }
            _ => false,
        }
    }
}
