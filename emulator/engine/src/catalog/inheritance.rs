//! Table inheritance. Each table keeps its own rows, and has its parents' columns by name.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Catalog, Constraint, Oid, Relation};

/// A table's place among parents and children.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Inheritance {
    pub parents: Vec<Oid>,
    /// As `relhassubclass`, it stays set after the last child is gone.
    pub has_children: bool,
    /// The positions of the columns, and the checks, that it has only from its parents.
    pub foreign_columns: Vec<usize>,
    pub foreign_checks: Vec<Oid>,
    /// The checks that are marked `NO INHERIT`.
    pub private_checks: Vec<Oid>,
}

impl Relation {
    pub fn inheritance(&self) -> &Inheritance {
        static NONE: Inheritance = Inheritance {
            parents: Vec::new(),
            has_children: false,
            foreign_columns: Vec::new(),
            foreign_checks: Vec::new(),
            private_checks: Vec::new(),
        };
        self.inheritance.as_deref().unwrap_or(&NONE)
    }

    pub(crate) fn inheritance_mut(&mut self) -> &mut Inheritance {
        self.inheritance.get_or_insert_default()
    }

    /// The check of this name, if children get it too.
    pub fn inheritable_check(&self, name: &str) -> Option<&Arc<Constraint>> {
        let is_inheritable = |it: &&Arc<Constraint>| {
            it.check().is_some() && !self.inheritance().private_checks.contains(&it.oid)
        };
        self.constraint_named(name).filter(is_inheritable)
    }
}

impl Catalog {
    /// The tables that inherit directly from this one, oldest first.
    pub fn children(&self, table: &Relation) -> Vec<Arc<Relation>> {
        if !table.inheritance().has_children {
            return Vec::new();
        }
        self.relations()
            .filter(|it| it.inheritance().parents.contains(&table.oid))
            .cloned()
            .collect()
    }

    /// All that inherit from it at any remove, each once, the nearer ones first.
    pub fn heirs(&self, table: &Relation) -> Vec<Arc<Relation>> {
        let (mut heirs, mut done) = (self.children(table), 0);
        while let Some(heir) = heirs.get(done) {
            let mut next = self.children(heir);
            next.retain(|it| heirs.iter().all(|known| known.oid != it.oid));
            heirs.extend(next);
            done += 1;
        }
        heirs
    }

    fn parents_with(&self, table: &Relation, has: impl Fn(&Relation) -> bool) -> usize {
        let parents = table
            .inheritance()
            .parents
            .iter()
            .filter_map(|it| self.relation(*it));
        parents.filter(|it| has(it)).count()
    }

    /// From how many parents a table has a column.
    pub fn column_sources(&self, table: &Relation, name: &str) -> usize {
        self.parents_with(table, |it| it.column_position(name).is_some())
    }

    /// From how many parents a table has a check.
    pub fn check_sources(&self, table: &Relation, name: &str) -> usize {
        self.parents_with(table, |it| it.inheritable_check(name).is_some())
    }
}
