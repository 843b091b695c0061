//! The transaction's view of the catalog: the newest committed one, with its own changes on top.
//!
//! As in Postgres, definitions follow no snapshot. The view is brought up to date with each
//! statement and each new lock, so whoever has locked a table knows it as it now is.

use std::sync::Arc;

use emulator_syntax::ast::LockMode;
use emulator_types::{Result, bail};

use super::Transaction;
use super::locks::{Lifetime, Patience, Tag};
use crate::catalog::{Catalog, Object, Oid, concurrently};

impl Transaction {
    /// The catalog, with this transaction's changes.
    pub fn catalog(&self) -> &Arc<Catalog> {
        &self.catalog
    }

    /// The catalog without them.
    pub fn committed_catalog(&self) -> &Arc<Catalog> {
        &self.base
    }

    pub fn has_changed_catalog(&self) -> bool {
        !Arc::ptr_eq(&self.base, &self.catalog)
    }

    /// [`Self::claim_definitions`] should follow a statement's changes.
    pub fn catalog_mut(&mut self) -> &mut Catalog {
        self.backend.assign_transaction_id();
        let catalog = Arc::make_mut(&mut self.catalog);
        catalog.draw_oids_from(&self.shared.next_oid);
        catalog
    }

    /// Takes in what others have committed. Fails if that clashes with its own changes.
    pub fn refresh_catalog(&mut self) -> Result<()> {
        if self.shared.is_newest(&self.base) {
            return Ok(());
        }
        let newest = self.shared.catalog();
        self.catalog = match self.has_changed_catalog() {
            true => Arc::new(self.catalog.rebased(&self.base, &newest)?),
            false => newest.clone(),
        };
        self.base = newest;
        // A table that it has locked may have gained partitions.
        self.open.relations.clear();
        Ok(())
    }

    /// Takes the locks that keep others from undermining the definitions that it has just changed.
    /// Postgres gets the same waits and errors from the rows and indexes of its catalog.
    pub fn claim_definitions(&mut self) -> Result<()> {
        if !self.has_changed_catalog() {
            return Ok(());
        }
        for (oid, old) in self.catalog_mut().take_journal() {
            let Some(new) = self.catalog.object(oid).cloned() else {
                continue;
            };
            let known = old.as_ref().map_or(Vec::new(), Object::unique_names);
            for name in new.unique_names().iter().filter(|it| !known.contains(it)) {
                let tag = Tag::Name(*name);
                self.lock(
                    tag,
                    LockMode::Exclusive,
                    Patience::Wait,
                    Lifetime::Transaction,
                )?;
            }
            match &old {
                None => self.lock_schema_of(&new)?,
                Some(old) => self.lock_definition(old, &new)?,
            }
        }
        self.refresh_catalog()
    }

    /// Keeps the schema of a new object from being dropped.
    fn lock_schema_of(&mut self, new: &Object) -> Result<()> {
        if let Some(schema) = new.schema() {
            self.lock_object(schema, LockMode::AccessShare)?;
            if self.catalog.schema(schema).is_none() {
                bail!(INVALID_SCHEMA_NAME, "the schema was concurrently dropped");
            }
        }
        Ok(())
    }

    /// Where Postgres keeps a definition in one row, the second of two changes waits and then fails.
    fn lock_definition(&mut self, old: &Object, new: &Object) -> Result<()> {
        let is_one_row = match (old, new) {
            (Object::Relation(old), Object::Relation(new)) => old.acl != new.acl,
            _ => matches!(new, Object::Function(_) | Object::Schema(_)),
        };
        let oid: Oid = new.oid();
        let Some(before) = self.base.object(oid).filter(|_| is_one_row).cloned() else {
            return Ok(());
        };
        self.lock_object(oid, LockMode::ShareUpdateExclusive)?;
        match (&before, self.base.object(oid)) {
            (Object::Relation(old), Some(Object::Relation(new))) if old.acl == new.acl => Ok(()),
            (_, Some(after)) if after.is_same(&before) => Ok(()),
            _ => Err(concurrently("updated")),
        }
    }
}
