//! What a function's call changes in the session while it runs: the role, settings and depth.

use std::sync::Arc;

use emulator_types::Result;

use super::Session;
use super::setting_values::{Values, lower_case};
use crate::catalog::Oid;

/// What holds in the innermost function that is running.
#[derive(Clone, Copy, Default)]
pub(super) struct Rights {
    /// The owner of the innermost SECURITY DEFINER function.
    pub definer: Option<Oid>,
    /// The depth at which a procedure may end the transaction.
    pub procedure_depth: Option<usize>,
}

/// The functions that are running.
#[derive(Default)]
pub(super) struct Calls {
    pub rights: Rights,
    outer: Vec<Rights>,
    /// For each that has SET clauses, the settings outside it, those that it began with, and the lasting ones.
    settings: Vec<[Arc<Values>; 3]>,
    /// What the last few search paths came to, as a function is often called for each row.
    entered: Vec<Entered>,
}

struct Entered {
    clauses: Vec<(String, String)>,
    outer: Arc<Values>,
    inner: Arc<Values>,
}

const ENTERED_KEPT: usize = 8;

impl Session {
    pub(super) fn push_call(
        &mut self,
        owner: Option<Oid>,
        clauses: &[(String, String)],
    ) -> Result<()> {
        self.transaction
            .budget_mut()
            .check_depth(self.state.depth)?;
        let outer = self.calls.rights;
        self.calls.rights = Rights {
            definer: owner.or(outer.definer),
            procedure_depth: outer
                .procedure_depth
                .filter(|_| owner.is_none() && clauses.is_empty()),
        };
        if !clauses.is_empty() {
            let inner = self
                .settings_within(clauses)
                .inspect_err(|_| self.calls.rights = outer)?;
            let outer = std::mem::replace(&mut self.settings.current, inner.clone());
            self.calls
                .settings
                .push([outer, inner, self.settings.lasting.clone()]);
        }
        self.calls.outer.push(outer);
        self.state.depth += 1;
        Ok(())
    }

    fn settings_within(&mut self, clauses: &[(String, String)]) -> Result<Arc<Values>> {
        // Whether any other may be set can depend on the role and on the transaction.
        if clauses.iter().any(|(name, _)| name != "search_path") {
            return self.settings_under(clauses);
        }
        let outer = &self.settings.current;
        let is_same = |it: &&Entered| Arc::ptr_eq(&it.outer, outer) && it.clauses == clauses;
        if let Some(known) = self.calls.entered.iter().find(is_same) {
            return Ok(known.inner.clone());
        }
        let entered = Entered {
            clauses: clauses.to_vec(),
            outer: outer.clone(),
            inner: self.settings_under(clauses)?,
        };
        self.calls.entered.truncate(ENTERED_KEPT - 1);
        self.calls.entered.insert(0, entered);
        Ok(self.calls.entered[0].inner.clone())
    }

    /// Undoes the SET clauses. Whatever else the function set stays set.
    pub(super) fn pop_call(&mut self, clauses: &[(String, String)]) {
        self.state.depth -= 1;
        self.calls.rights = self.calls.outer.pop().unwrap_or_default();
        let Some([outer, inner, lasting]) = self.calls.settings.pop_if(|_| !clauses.is_empty())
        else {
            return;
        };
        if Arc::ptr_eq(&self.settings.current, &inner) {
            self.settings.current = outer;
        } else {
            for (name, _) in clauses {
                let (name, now) = (lower_case(name), self.settings.lasting.clone());
                let source = if now.get(&name) == lasting.get(&name) {
                    &outer
                } else {
                    &now
                };
                self.settings.apply(source.assignment_of(&name), true);
            }
        }
    }
}
