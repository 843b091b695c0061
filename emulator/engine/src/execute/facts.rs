//! Answers the planner's questions. It gets by with guesses, so nothing here is an error.

use std::sync::Arc;

use emulator_types::{Type, Value, key_is_ordered};

use super::Runtime;
use crate::catalog::{Function, Relation};
use crate::optimize::Facts;
use crate::plan::{Expr, Numbering, Program, Signature};
use crate::store::{ColumnStatistics, TableStatistics, decode_row};
use crate::transaction::Avoided;

pub(super) struct SessionFacts<'a> {
    pub session: &'a mut dyn Runtime,
    pub parameters: &'a [Value],
}

impl SessionFacts<'_> {
    fn statistics(&mut self, table: &Relation) -> Arc<TableStatistics> {
        let root = self.session.catalog().partition_root(table).oid;
        self.session
            .transaction_mut()
            .statistics(root)
            .unwrap_or_default()
    }

    fn sample(&mut self, table: &Relation, rows: usize) -> Vec<Option<Arc<ColumnStatistics>>> {
        let is_plain = |ty: Type| {
            key_is_ordered(ty)
                || matches!(ty, Type::TEXT | Type::VARCHAR | Type::BPCHAR | Type::CITEXT)
        };
        let columns = table.columns.iter();
        // Of the catalog's types, enums matter most.
        let wanted: Vec<_> = columns
            .map(|it| !it.dropped && (is_plain(it.ty) || it.ty.info().is_none()))
            .collect();
        let root = self.session.catalog().partition_root(table).oid;
        let mut sample = Vec::new();
        for data in self
            .session
            .transaction_mut()
            .sample(root)
            .unwrap_or_default()
        {
            sample.extend(decode_row(&data, wanted.len(), &wanted, self.session));
        }
        let of = |at| Arc::new(ColumnStatistics::of(&sample, at, rows.max(1)));
        (0..wanted.len())
            .map(|at| (wanted[at] && !sample.is_empty()).then(|| of(at)))
            .collect()
    }
}

impl Facts for SessionFacts<'_> {
    fn avoided(&mut self) -> Avoided {
        self.session.transaction_mut().modes.avoided
    }

    fn rows(&mut self, table: &Relation) -> usize {
        self.statistics(table).rows
    }

    fn column(&mut self, table: &Relation, position: usize) -> Option<Arc<ColumnStatistics>> {
        let statistics = self.statistics(table);
        if statistics.columns.get().is_none() {
            // Sampling is slow, and so must hold no lock. If another session was quicker, its result stays.
            let _ = statistics.columns.set(self.sample(table, statistics.rows));
        }
        statistics.columns.get()?.get(position)?.clone()
    }

    fn value(&mut self, expr: &Expr) -> Option<Value> {
        let program = Program::default();
        super::Run::as_of(self.session, &program, self.parameters, Default::default())
            .value(expr)
            .ok()
    }

    fn may_specialize(&mut self) -> bool {
        let state = self.session.state();
        state.coverage.is_none() && !state.is_aside
    }

    fn query(
        &mut self,
        function: &Function,
        signature: &Signature,
        args: &[Expr],
        first: Numbering,
    ) -> Option<Program> {
        super::sql_function::query(self.session, (function, signature), args, first)
    }

    fn body(&mut self, function: &Function, signature: &Signature) -> Option<Expr> {
        let is_counted = self.session.state().coverage.is_some();
        (!is_counted).then(|| super::sql_function::expression(self.session, function, signature))?
    }
}
