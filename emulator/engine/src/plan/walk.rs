//! Walking plans and expressions, and what they read and write.

use emulator_types::Volatility;

use super::{Expr, Op, Plan, Slot};

impl Expr {
    /// Whether it, or any operand at any depth, passes the test. Subqueries are not entered.
    pub fn any(&self, test: &mut dyn FnMut(&Expr) -> bool) -> bool {
        test(self) || self.args.iter().any(|arg| arg.any(test))
    }

    /// Whether it reads a slot that passes the test, in a subquery too.
    pub fn reads(&self, test: &mut dyn FnMut(Slot) -> bool) -> bool {
        self.any(&mut |expr| match &expr.op {
            Op::Slot(slot) => test(*slot),
            Op::Subquery(subquery) => subquery.free.iter().any(|slot| test(*slot)),
            _ => false,
        })
    }

    pub fn reads_any(&self, slots: &[Slot]) -> bool {
        self.reads(&mut |slot| slots.contains(&slot))
    }

    /// Whether its value depends on a row.
    pub fn is_correlated(&self) -> bool {
        self.reads(&mut |_| true)
    }

    pub fn collect_slots(&self, out: &mut Vec<Slot>) {
        self.reads(&mut |slot| {
            out.push(slot);
            false
        });
    }

    pub fn is_volatile(&self) -> bool {
        self.any(&mut |expr| expr.op.is_volatile())
    }

    pub fn has_subquery(&self) -> bool {
        self.any(&mut |expr| matches!(expr.op, Op::Subquery(_)))
    }
}

impl Op {
    pub fn is_volatile(&self) -> bool {
        match self {
            Op::Call(call) => call.callee.volatility() == Volatility::Volatile,
            // As in Postgres, a subquery that reads no outer row runs once, whatever it calls.
            Op::Subquery(subquery) => subquery.volatile && !subquery.free.is_empty(),
            Op::NextValue(_) => true,
            Op::Cast(cast) => cast.conversion.volatility() == Volatility::Volatile,
            _ => false,
        }
    }
}

impl Plan {
    /// Its direct inputs.
    pub fn inputs(&mut self) -> Vec<&mut Plan> {
        match self {
            Plan::With { input, .. }
            | Plan::Filter { input, .. }
            | Plan::Functions { input, .. }
            | Plan::Project { input, .. }
            | Plan::Sort { input, .. }
            | Plan::Distinct { input, .. }
            | Plan::Barrier(input) => vec![input],
            Plan::Join(join) => vec![&mut join.left, &mut join.right],
            Plan::Hashed(hashed) => vec![&mut hashed.input],
            Plan::Aggregate(aggregate) => vec![&mut aggregate.input],
            Plan::Window(window) => vec![&mut window.input],
            Plan::Limit(limit) => vec![&mut limit.input],
            Plan::Append(inputs) => inputs.iter_mut().collect(),
            Plan::Compare { left, right, .. } => vec![left, right],
            Plan::Modify(modify) => vec![&mut modify.source],
            Plan::LockRows(lock) => vec![&mut lock.input],
            Plan::Unit
            | Plan::Values { .. }
            | Plan::Scan(_)
            | Plan::Computed { .. }
            | Plan::Cte { .. } => Vec::new(),
        }
    }

    /// Visits this operator and every one below it.
    pub fn for_each_node(&mut self, visit: &mut dyn FnMut(&mut Plan)) {
        visit(self);
        self.inputs()
            .into_iter()
            .for_each(|input| input.for_each_node(visit));
    }

    /// Visits the expressions of this operator alone.
    pub fn for_each_expr(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        match self {
            Plan::Values { rows, .. } => rows.iter_mut().flatten().for_each(visit),
            Plan::Scan(scan) => scan.access.for_each_expr(visit),
            Plan::Functions { sources, .. } => {
                sources
                    .iter_mut()
                    .for_each(|source| visit(&mut source.expr));
            }
            Plan::Filter { conditions, .. } => conditions.iter_mut().for_each(visit),
            Plan::Project { outputs, .. } => outputs.iter_mut().for_each(|(_, expr)| visit(expr)),
            Plan::Join(join) => {
                let links = join.links.iter_mut().flat_map(|(key, probe)| [key, probe]);
                join.conditions.iter_mut().chain(links).for_each(visit);
            }
            Plan::Hashed(hashed) => {
                let band = hashed.band.iter_mut().flatten();
                let band = band.flat_map(|(key, probe)| [key, probe]);
                let links = hashed.keys.iter_mut().chain(&mut hashed.probes);
                links.chain(band).for_each(visit);
            }
            Plan::Aggregate(aggregate) => {
                for (_, call) in &mut aggregate.calls {
                    let keys = call.order.iter_mut().map(|(key, _)| key);
                    call.args
                        .iter_mut()
                        .chain(&mut call.filter)
                        .chain(keys)
                        .for_each(&mut *visit);
                }
            }
            Plan::Window(window) => window.for_each_expr(visit),
            Plan::Limit(limit) => limit
                .count
                .iter_mut()
                .chain(&mut limit.offset)
                .for_each(visit),
            Plan::Modify(modify) => modify.for_each_expr(visit),
            Plan::LockRows(lock) => lock.recheck.for_each_expr(visit),
            _ => {}
        }
    }

    /// The slots that it, or an operator below it, writes.
    pub fn written(&mut self) -> Vec<Slot> {
        let mut out = Vec::new();
        self.for_each_node(&mut |node| match node {
            Plan::Values { slots, .. } | Plan::Computed { slots, .. } | Plan::Cte { slots, .. } => {
                out.extend(&*slots);
            }
            Plan::Scan(scan) => {
                out.extend(scan.slots());
                out.extend(scan.access.bitmap().and_then(|it| it.is_proven));
            }
            Plan::Functions {
                sources,
                ordinality,
                ..
            } => {
                out.extend(
                    sources
                        .iter()
                        .flat_map(|source| &source.slots)
                        .chain(&*ordinality),
                );
            }
            Plan::Project { outputs, .. } => out.extend(outputs.iter().map(|it| it.0)),
            Plan::Aggregate(aggregate) => {
                out.extend(aggregate.calls.iter().map(|it| it.0));
                out.extend(aggregate.groupings.iter().map(|it| it.0));
            }
            Plan::Window(window) => out.extend(window.calls.iter().map(|it| it.0)),
            Plan::Modify(modify) => {
                out.extend(modify.new.iter().chain(&modify.merge_action).chain([
                    &modify.conflicted,
                    &modify.written_id,
                    &modify.row_id,
                ]))
            }
            _ => {}
        });
        out
    }

    /// The slots that it, or `outputs` over it, reads from outside.
    pub fn free_slots(&mut self, outputs: &[Expr]) -> Vec<Slot> {
        let mut read = Vec::new();
        outputs
            .iter()
            .for_each(|output| output.collect_slots(&mut read));
        self.for_each_node(&mut |node| match node {
            Plan::Cte { depends, .. } => read.extend(&*depends),
            _ => node.for_each_expr(&mut |expr| expr.collect_slots(&mut read)),
        });
        let mut written = self.written();
        written.sort_unstable();
        read.retain(|slot| written.binary_search(slot).is_err());
        read.sort_unstable();
        read.dedup();
        read
    }

    pub fn is_volatile(&mut self) -> bool {
        let mut volatile = false;
        self.for_each_node(&mut |node| {
            node.for_each_expr(&mut |expr| volatile = volatile || expr.is_volatile());
        });
        volatile
    }
}
