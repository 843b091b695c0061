//! The planner.
//!
//! 1. `set_functions` inlines the functions in FROM, and `premises` settles optional filters.
//! 2. `pushdown` moves each condition down to its table, `join` orders the joins, `access` picks
//!    indexes or a hash table for each scan, and `order` lets an index stand in for a sort.
//! 3. `prune` drops the columns that nothing reads.
//! 4. `once` marks what needs evaluating only once for a statement.
//!
//! Small tables are planned by rules. Any plan is quick enough for them, and the rules give the row
//! order that Postgres gives, which tests rely on without meaning to. Once a table is
//! [large](Planner::is_large), the choices that concern it go by the costs in `estimate`. A plan is
//! kept for all values of its parameters, so they are not looked at, but for a limit and premises.

mod access;
mod candidates;
mod cut_off;
mod early_limit;
mod estimate;
mod goal;
mod inline;
mod join;
mod join_order;
mod once;
mod order;
mod premises;
mod prune;
mod pushdown;
mod restriction;
mod semi_join;
mod set_functions;
mod uses;
mod widened;

use std::mem::take;
use std::sync::Arc;

use emulator_syntax::ast::LockMode;
use emulator_types::Value;

use crate::catalog::{Function, Oid, Relation};
use crate::plan::{
    Conversion, Cte, Expr, Numbering, Op, Plan, Program, Signature, Slot, SubqueryKind,
};
use crate::store::ColumnStatistics;
use crate::transaction::Avoided;

/// What the planner may ask of the running session.
pub(crate) trait Facts {
    fn avoided(&mut self) -> Avoided;
    fn rows(&mut self, table: &Relation) -> usize;
    fn column(&mut self, table: &Relation, position: usize) -> Option<Arc<ColumnStatistics>>;
    /// Of an expression that reads no row and calls only built-ins. `None` if it fails.
    fn value(&mut self, expr: &Expr) -> Option<Value>;
    /// Of a SQL function that is one expression, over its parameters. `None` if calls are counted.
    fn body(&mut self, function: &Function, signature: &Signature) -> Option<Expr>;
    /// Whether the plan may rest on premises, and read more relations than it was bound with.
    fn may_specialize(&mut self) -> bool;
    /// Of a SQL function that is one query, over these arguments.
    fn query(
        &mut self,
        function: &Function,
        signature: &Signature,
        args: &[Expr],
        first: Numbering,
    ) -> Option<Program>;
}

/// Plans a bound program. Its results stay the same.
pub(crate) fn optimize(program: &mut Program, facts: &mut dyn Facts) {
    let mut planner = Planner {
        avoided: facts.avoided(),
        facts,
        bound_slots: program.slot_count,
        slot_count: program.slot_count,
        subquery_count: program.subquery_count,
        hashed_count: 0,
        relations: Vec::new(),
        premises: Vec::new(),
        cte_sizes: vec![None; program.ctes.len()],
        ctes: take(&mut program.ctes),
        forms_changed: 0,
        inlining: 0,
        tables: Vec::new(),
        other_forms: Vec::new(),
        is_looked_up: false,
        is_sized: false,
        is_costed: false,
        is_reusable: program.reusable,
    };
    // After `set_config`, a body would be bound with another role or search path.
    if !program.called.is_empty() && !program.changes_settings && planner.facts.may_specialize() {
        planner.inline_sets(&mut program.plan);
        for index in 0..planner.ctes.len() {
            let mut plan = take(&mut planner.ctes[index].plan);
            planner.inline_sets(&mut plan);
            planner.ctes[index].plan = plan;
        }
        planner.bound_slots = planner.slot_count;
    }
    planner.plan(&mut program.plan);
    (program.outputs.iter_mut()).for_each(|output| planner.prepare(output));
    for index in (0..planner.ctes.len()).rev() {
        let mut cte = take(&mut planner.ctes[index]);
        planner.plan(&mut cte.plan);
        (cte.recursion.iter_mut()).for_each(|recursion| planner.plan(&mut recursion.step));
        planner.ctes[index] = cte;
    }
    (program.slot_count, program.hashed_count) = (planner.slot_count, planner.hashed_count);
    (program.is_sized, program.reusable) = (planner.is_sized, planner.is_reusable);
    (program.is_costed, program.ctes) = (planner.is_costed, planner.ctes);
    program.relations.extend(planner.relations);
    program.premises = planner.premises;
    prune_and_hoist(program);
}

fn prune_and_hoist(program: &mut Program) {
    let mut used = uses::Uses::new(program.slot_count);
    let mut hoisting = once::Hoisting {
        count: 0,
        subqueries: Default::default(),
        changes_settings: program.changes_settings,
    };
    for output in &mut program.outputs {
        prune::mark(output, &mut used);
        if matches!(program.plan, Plan::Unit) {
            once::hoist_in_subqueries(output, &mut hoisting);
        } else {
            once::hoist(output, &mut hoisting);
        }
    }
    let mut plans = vec![&mut program.plan];
    for cte in program.ctes.iter_mut().rev() {
        // A correlated one reads outer slots, which its `Plan::Cte` nodes mark.
        cte.slots.iter().for_each(|slot| used.add(*slot));
        plans.push(&mut cte.plan);
        plans.extend(cte.recursion.as_mut().map(|recursion| &mut recursion.step));
    }
    for plan in plans {
        prune::prune(plan, &mut used);
        once::hoist_in_plan(plan, &mut hoisting);
    }
    program.once_count = hoisting.count;
}

struct Planner<'a> {
    facts: &'a mut dyn Facts,
    avoided: Avoided,
    /// The slots from this one on are the planner's own.
    bound_slots: usize,
    slot_count: usize,
    subquery_count: usize,
    hashed_count: usize,
    /// Those that the bodies of inlined functions read.
    relations: Vec<(Oid, LockMode)>,
    premises: Vec<(Expr, bool)>,
    ctes: Vec<Cte>,
    cte_sizes: Vec<Option<(f64, bool)>>,
    forms_changed: usize,
    /// How many functions' bodies the expression being prepared is within.
    inlining: usize,
    /// Each table that is scanned, with the slot of its first column.
    tables: Vec<(Slot, Arc<Relation>)>,
    other_forms: Vec<semi_join::Forms>,
    /// What is being planned is the inner side of a join whose look-ups were chosen by cost.
    is_looked_up: bool,
    is_sized: bool,
    is_costed: bool,
    is_reusable: bool,
}

impl Planner<'_> {
    fn new_slot(&mut self) -> Slot {
        self.slot_count += 1;
        self.slot_count - 1
    }

    fn new_hash_table(&mut self) -> usize {
        self.hashed_count += 1;
        self.hashed_count - 1
    }

    fn plan(&mut self, plan: &mut Plan) {
        self.prepare_all(plan);
        *plan = self.push_down(take(plan), Vec::new(), None);
    }

    /// Inputs come first, so that the tables which a subquery reads from outside are known.
    fn prepare_all(&mut self, plan: &mut Plan) {
        (plan.inputs().into_iter()).for_each(|input| self.prepare_all(input));
        match plan {
            Plan::Scan(scan) => {
                let first = scan.columns.first();
                let first = first.and_then(|(position, slot)| slot.checked_sub(*position));
                (self.tables).extend(first.map(|first| (first, scan.table.clone())));
                let keys = scan.computed_keys.iter_mut().map(|key| &mut key.expr);
                let predicates = scan.predicates.iter_mut().map(|it| &mut it.1);
                keys.chain(predicates).for_each(|expr| self.prepare(expr));
            }
            Plan::Filter { input, conditions } => {
                self.make_choices(input, conditions);
                self.add_bounds(conditions);
                conditions.iter().for_each(|it| self.note_forms(it));
            }
            _ => {}
        }
        plan.for_each_expr(&mut |expr| self.prepare(expr));
    }

    /// Removes the operations that do nothing, inlines functions and plans subqueries.
    fn prepare(&mut self, expr: &mut Expr) {
        expr.args.iter_mut().for_each(|arg| self.prepare(arg));
        let is_idle = match &mut expr.op {
            Op::Cast(cast) => matches!(cast.conversion, Conversion::Same),
            Op::Keyword(_) | Op::Collate(_) => true,
            Op::Subquery(subquery) => {
                self.plan(&mut subquery.plan);
                self.prepare(&mut subquery.output);
                if subquery.kind == SubqueryKind::Exists {
                    order::allow_any_order(&mut subquery.plan);
                }
                false
            }
            _ => false,
        };
        if is_idle && let Some(inner) = expr.args.pop() {
            (expr.op, expr.args) = (inner.op, inner.args);
        } else {
            self.inline(expr);
        }
    }
}
