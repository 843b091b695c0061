//! Which variable a name means at one point of a body.

use std::sync::Arc;

use emulator_syntax::ast::TypeName;

use super::program::Slot;
use crate::catalog::Oid;
use crate::plan::{NameConflict, Variables};

/// The names in sight, innermost first. Cheap to clone, so each piece of SQL keeps its own.
#[derive(Clone, Debug)]
pub struct Scope {
    innermost: Option<Arc<Entry>>,
    pub collation: Option<Option<Oid>>,
    conflict: NameConflict,
}

#[derive(Debug)]
struct Entry {
    /// Of the block, loop or function that declares it.
    label: Option<String>,
    name: String,
    slot: Slot,
    /// Only if it may have a length or precision.
    ty: Option<TypeName>,
    outer: Option<Arc<Entry>>,
}

impl Scope {
    pub fn new(conflict: NameConflict) -> Self {
        Self {
            innermost: None,
            collation: None,
            conflict,
        }
    }

    pub fn add(&mut self, label: Option<&str>, name: &str, slot: Slot, ty: Option<TypeName>) {
        let outer = self.innermost.take();
        self.innermost = Some(Arc::new(Entry {
            label: label.map(String::from),
            name: name.to_owned(),
            slot,
            ty,
            outer,
        }));
    }

    fn entries(&self) -> impl Iterator<Item = &Entry> {
        std::iter::successors(self.innermost.as_deref(), |entry| entry.outer.as_deref())
    }

    /// Finds `first` or `first.second`, and says how many of the two parts it took.
    pub fn find(&self, first: &str, second: Option<&str>) -> Option<(Slot, usize)> {
        let labelled = self.entries().find(|entry| {
            Some(entry.name.as_str()) == second && entry.label.as_deref() == Some(first)
        });
        match labelled {
            Some(entry) => Some((entry.slot, 2)),
            None => self
                .entries()
                .find(|entry| entry.name == first)
                .map(|entry| (entry.slot, 1)),
        }
    }
}

impl Variables for Scope {
    fn resolve(&self, parts: &[String]) -> Option<(usize, usize)> {
        self.find(parts.first()?, parts.get(1).map(String::as_str))
    }

    fn collation(&self) -> Option<Option<Oid>> {
        self.collation
    }

    fn on_conflict(&self) -> NameConflict {
        self.conflict
    }

    fn declared_type(&self, index: usize) -> Option<&TypeName> {
        self.entries()
            .find(|entry| entry.slot == index)?
            .ty
            .as_ref()
    }
}
