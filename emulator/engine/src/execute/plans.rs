//! Making plans under their relations' locks, and keeping one for each catalog, role and search path.

use std::sync::Arc;

use emulator_syntax::ast::LockMode;
use emulator_types::{Result, Value};
use parking_lot::RwLock;

use super::Runtime;
use super::facts::SessionFacts;
use crate::bind::{Bound, Context};
use crate::catalog::{Oid, SearchPath};
use crate::optimize::{Facts, optimize};
use crate::plan::{Expr, Parameters, Program};
use crate::transaction::Avoided;

/// How many plans one statement keeps. The oldest makes way.
const PLANS_KEPT: usize = 8;

/// The plans of one statement or expression.
#[derive(Debug, Default)]
pub(super) struct PlanCache(RwLock<Vec<Cached>>);

#[derive(Debug)]
struct Cached {
    circumstances: Circumstances,
    avoided: Avoided,
    /// Coverage counts calls, so no function was inlined.
    is_counted: bool,
    statistics: [u64; 2],
    program: Arc<Program>,
}

/// All that binding goes by, beside the statement and its parameters' types.
#[derive(Debug, PartialEq)]
pub(super) struct Circumstances {
    catalog: u64,
    role: Oid,
    row_security: bool,
    path: Arc<SearchPath>,
}

impl Circumstances {
    pub(super) fn of(session: &dyn Context) -> Self {
        Self {
            catalog: session.catalog().version(),
            role: session.current_role(),
            row_security: session.allows_row_security(),
            path: session.search_path(),
        }
    }
}

/// Locks relations, and gives whether the catalog is as it was. If not, whatever was bound in it
/// must be bound again: the lock may have been held by DDL.
pub(super) fn lock_relations(
    session: &mut dyn Runtime,
    relations: &[(Oid, LockMode)],
) -> Result<bool> {
    if relations.is_empty() {
        return Ok(true);
    }
    let transaction = session.transaction_mut();
    let version = transaction.catalog().version();
    for (relation, mode) in relations {
        match mode {
            // The writer locks the partitions, if it may change their rows.
            LockMode::RowExclusive => transaction.lock_for_insert(*relation)?,
            _ => transaction.lock_table(*relation, *mode)?,
        }
    }
    Ok(transaction.catalog().version() == version)
}

/// Binds, and locks the relations that it found.
pub(super) fn bound<T>(
    session: &mut dyn Runtime,
    bind: impl Fn(&dyn Context) -> Bound<T>,
) -> Result<T> {
    loop {
        let Bound {
            result,
            relations,
            note,
        } = bind(session);
        if lock_relations(session, &relations)? {
            note.into_iter().for_each(|note| session.note(note));
            return result;
        }
    }
}

/// As [`bound`], and then optimizes.
pub(super) fn planned(
    session: &mut dyn Runtime,
    parameters: &[Value],
    compile: impl Fn(&dyn Context) -> Bound<Program>,
) -> Result<Program> {
    loop {
        let mut program = bound(session, &compile)?;
        let (locked, version) = (program.relations.len(), session.catalog().version());
        optimize(
            &mut program,
            &mut SessionFacts {
                session,
                parameters,
            },
        );
        // The bodies of functions have brought relations of their own.
        let more = &program.relations[locked..];
        if more.is_empty()
            || (lock_relations(session, more)? && session.catalog().version() == version)
        {
            return Ok(program);
        }
    }
}

impl PlanCache {
    /// The plan for the session as it is now, made by `compile` if there is none. Its relations
    /// are locked.
    pub(super) fn get(
        &self,
        session: &mut dyn Runtime,
        parameters: Parameters,
        compile: impl Fn(&dyn Context) -> Bound<Program>,
    ) -> Result<Arc<Program>> {
        if let Some(program) = self.kept(session, parameters)? {
            return Ok(program);
        }
        let statistics = session.transaction().statistics_epoch();
        let program = Arc::new(planned(session, parameters.values, compile)?);
        // If planning reached the memory limit, a constant may have been cut short. Such a plan
        // must not run or be cached.
        emulator_types::memory::require_whole()?;
        if program.reusable {
            let cached = Cached {
                circumstances: Circumstances::of(session),
                avoided: session.transaction().modes.avoided,
                is_counted: session.state().coverage.is_some(),
                statistics,
                program: program.clone(),
            };
            let mut plans = self.0.write();
            plans.truncate(PLANS_KEPT - 1);
            plans.insert(0, cached);
        }
        Ok(program)
    }

    /// As [`Self::get`], but makes no plan.
    pub(super) fn kept(
        &self,
        session: &mut dyn Runtime,
        parameters: Parameters,
    ) -> Result<Option<Arc<Program>>> {
        while let Some(program) = self.find(session, parameters) {
            if lock_relations(session, &program.relations)? {
                return Ok(Some(program));
            }
        }
        Ok(None)
    }

    /// The lock on the plans is not held while a premise is evaluated, as that may give way.
    fn find(&self, session: &mut dyn Runtime, parameters: Parameters) -> Option<Arc<Program>> {
        let mut skipped = 0;
        loop {
            let program = self.candidate(session, parameters, skipped)?;
            let mut facts = SessionFacts {
                session,
                parameters: parameters.values,
            };
            let holds = |(test, was_true): &(Expr, bool)| {
                facts.value(test).map(|it| it.is_true()) == Some(*was_true)
            };
            if program.premises.iter().all(holds) {
                return Some(program);
            }
            skipped += 1;
        }
    }

    /// A plan that fits all but the parameters' values.
    fn candidate(
        &self,
        session: &dyn Runtime,
        parameters: Parameters,
        skipped: usize,
    ) -> Option<Arc<Program>> {
        let (circumstances, transaction) = (Circumstances::of(session), session.transaction());
        let fits = |it: &&Cached| {
            let mut assumptions = it.program.assumptions.iter();
            it.circumstances == circumstances
                && it.avoided == transaction.modes.avoided
                && it.is_counted == session.state().coverage.is_some()
                && (!it.program.is_sized || it.statistics == transaction.statistics_epoch())
                && assumptions.all(|it| {
                    it.parameter < parameters.values.len()
                        && parameters.type_of(it.parameter) == (it.ty, it.shape.as_ref())
                })
        };
        let plans = self.0.read();
        Some(plans.iter().filter(fits).nth(skipped)?.program.clone())
    }
}
