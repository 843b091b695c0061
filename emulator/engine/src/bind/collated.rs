//! Makes a bound plan follow its collations.
//!
//! The planner and the executor know only the database's order and that of bytes. So wherever a
//! value with another collation is compared, sorted or grouped, its sort key takes its place:
//! `email = $1` becomes `key(email) = key($1)`. What cannot be put that way is refused.

use std::cmp::Ordering;
use std::mem::take;
use std::sync::Arc;

use emulator_types::{Error, Result, Type, bail, error};

use super::Binder;
use super::query::BoundQuery;
use crate::catalog::{AuxiliaryClass, Definition, DefinitionKind, KeySource, Oid};
use crate::plan::{
    Aggregate, AggregateCall, C_COLLATION, Call, Callee, Collating, Comparison, ComputedKey,
    Derived, Direction, Expr, Op, Plan, Scan, Slot, Window, WindowFunction,
};

/// What Postgres refuses under a nondeterministic collation, and the built-ins that do it.
const NEED_DETERMINISM: [(&str, &str); 4] = [
    ("LIKE", "~~ !~~ like"),
    ("ILIKE", "~~* !~~*"),
    (
        "regular expressions",
        "~ !~ ~* !~* regexp_count regexp_instr regexp_like regexp_match regexp_matches regexp_replace \
        regexp_split_to_array regexp_split_to_table regexp_substr",
    ),
    (
        "substring searches",
        "position strpos replace split_part string_to_array string_to_table starts_with ^@",
    ),
];
/// The built-ins that compare the elements of an array.
const SEARCH_ARRAYS: &str = "@> <@ && array_position array_positions array_remove array_replace";
/// The built-ins that change case, and the languages that have rules of their own for it.
const CHANGE_CASE: (&str, [&str; 4]) = ("lower upper initcap ~~* !~~*", ["az", "el", "lt", "tr"]);

fn is_in(list: &str, name: &str) -> bool {
    list.split(' ').any(|it| it == name)
}

fn unsupported(what: impl std::fmt::Display) -> Error {
    Error::unsupported(format!("{what} under a user-defined collation"))
        .with_hint("Add COLLATE \"default\" to the operand.")
}

/// What a key must keep of its value.
#[derive(Clone, Copy, PartialEq)]
enum Need {
    Equality,
    Order,
}

impl Binder<'_> {
    pub(super) fn apply_collations(&mut self, mut bound: BoundQuery) -> Result<BoundQuery> {
        if !self.has_collations.get() && !self.catalog.has_auxiliaries(AuxiliaryClass::Collation) {
            return Ok(bound);
        }
        self.collate_plan(&mut bound.plan)?;
        bound
            .columns
            .iter_mut()
            .try_for_each(|it| self.collate_expr(&mut it.expr))?;
        let mut ctes = take(&mut self.program.ctes);
        for cte in &mut ctes {
            self.collate_plan(&mut cte.plan)?;
            if let Some(recursion) = &mut cte.recursion {
                if recursion.distinct {
                    self.require_plain_equality(&cte.slots, "a recursive UNION")?;
                }
                self.collate_plan(&mut recursion.step)?;
            }
        }
        self.program.ctes = ctes;
        Ok(bound)
    }

    /// Whether values under this collation need keys for the purpose.
    fn needs_key(&self, derived: Derived, need: Need) -> bool {
        match derived.declared() {
            Some(oid) => need == Need::Order || self.catalog.is_nondeterministic(oid),
            None => !derived.is_plain(),
        }
    }

    fn collating(&self, derived: Derived, extreme: Option<Ordering>) -> Result<Op> {
        if matches!(derived, Derived::Conflict(..) | Derived::Missing) {
            let error = error!(
                INDETERMINATE_COLLATION,
                "could not determine which collation to use for string comparison"
            );
            return Err(error.with_hint("Use the COLLATE clause to set the collation explicitly."));
        }
        let found = derived
            .declared()
            .and_then(|oid| Some((oid, self.catalog.collation_rules(oid)?)));
        let (oid, rules) = found.ok_or_else(|| unsupported("comparing whole rows in this way"))?;
        Ok(Op::Collated(Box::new(Collating {
            oid,
            collator: rules.collator()?,
            extreme,
        })))
    }

    /// Puts a key in the place of a value, if it needs one.
    fn make_key(&self, expr: &mut Expr, derived: Derived, need: Need) -> Result<()> {
        if !self.needs_key(derived, need) {
            return Ok(());
        }
        let is_row = matches!(expr.op, Op::Row(_)) && expr.collation == Derived::Within;
        let is_whole_row = expr.op == Op::Case
            && matches!(&expr.args[..], [_, row, absent] if matches!(row.op, Op::Row(_)) && absent.as_constant().is_some());
        match derived {
            Derived::Within if is_row => {
                return expr
                    .args
                    .iter_mut()
                    .try_for_each(|it| self.own_key(it, need));
            }
            Derived::Within if is_whole_row => {
                return self.make_key(&mut expr.args[1], derived, need);
            }
            _ => {}
        }
        let ty = if self.catalog.element_of(expr.ty).is_some() || expr.ty == Type::ANYARRAY {
            Type::BYTEA_ARRAY
        } else {
            Type::BYTEA
        };
        let value = std::mem::replace(expr, Expr::null(ty));
        *expr = Expr::new(self.collating(derived, None)?, vec![value], ty);
        Ok(())
    }

    fn own_key(&self, expr: &mut Expr, need: Need) -> Result<()> {
        self.make_key(expr, expr.collation, need)
    }

    fn collate_expr(&mut self, expr: &mut Expr) -> Result<()> {
        expr.args
            .iter_mut()
            .try_for_each(|arg| self.collate_expr(arg))?;
        if !matches!(expr.op, Op::Row(_)) {
            self.require_one_explicit(&expr.args)?;
        }
        let derived = Derived::among(&expr.args);
        let need = match &mut expr.op {
            Op::Compare(Comparison::Equal | Comparison::NotEqual)
            | Op::IsDistinct
            | Op::Member { .. } => Need::Equality,
            Op::Compare(_) => Need::Order,
            Op::Extreme(wanted) if self.needs_key(derived, Need::Order) => {
                expr.op = self.collating(derived, Some(*wanted))?;
                return Ok(());
            }
            Op::Subquery(subquery) => {
                self.collate_plan(&mut subquery.plan)?;
                return self.collate_expr(&mut subquery.output);
            }
            Op::Call(call)
                if matches!(derived.oid(), Some(C_COLLATION | 951 | 962))
                    && matches!(call.callee, Callee::Builtin(it) if matches!(it.name, "lower" | "upper") && it.args == [Type::TEXT]) =>
            {
                // Only the letters of ASCII have a case there.
                let mut letters = ['A'..='Z', 'a'..='z']
                    .map(|it| Expr::constant(String::from_iter(it), Type::TEXT));
                if call.callee.name() == "upper" {
                    letters.reverse();
                }
                let translated = self.builtin(
                    "translate",
                    take(&mut expr.args).into_iter().chain(letters).collect(),
                )?;
                (expr.op, expr.args) = (translated.op, translated.args);
                return Ok(());
            }
            Op::Call(call) => return self.check_call(call, &expr.args),
            _ => return Ok(()),
        };
        // The executor orders by bytes if either side does.
        if need == Need::Order && derived.is_bytewise() == Some(false) {
            expr.args.iter_mut().for_each(|arg| arg.bytewise = false);
        }
        expr.args
            .iter_mut()
            .try_for_each(|arg| self.make_key(arg, derived, need))
    }

    /// Fails for a call whose answer would depend on the collation.
    fn check_call(&self, call: &Call, args: &[Expr]) -> Result<()> {
        const PG_C_UTF8: Oid = 811;
        let has_own_classes =
            |name| is_in(CHANGE_CASE.0, name) || is_in(NEED_DETERMINISM[2].1, name);
        if Derived::among(args).oid() == Some(PG_C_UTF8) && has_own_classes(call.callee.name()) {
            return Err(Error::unsupported(format!(
                "{} under the collation pg_c_utf8",
                call.callee.name()
            )));
        }
        let Some(rules) = Derived::among(args)
            .declared()
            .and_then(|oid| self.catalog.collation_rules(oid))
        else {
            return Ok(());
        };
        let name = call.callee.name();
        match &call.callee {
            Callee::Builtin(_) => {}
            Callee::User(it) if it.is_built_in() => return Err(unsupported(name)),
            _ => return Ok(()),
        }
        let is_of_arrays = self.catalog.element_of(args[0].ty).is_some();
        if !rules.is_deterministic {
            let name = if name == "substring" && args[1].ty != Type::INT4 {
                "~"
            } else {
                name
            };
            if let Some((what, _)) = NEED_DETERMINISM.iter().find(|it| is_in(it.1, name)) {
                bail!(
                    FEATURE_NOT_SUPPORTED,
                    "nondeterministic collations are not supported for {what}"
                );
            }
        }
        let language = rules.locale.split('-').next().unwrap_or_default();
        let has_own_case = rules.provider != 'i' || CHANGE_CASE.1.contains(&language);
        if (is_of_arrays && is_in(SEARCH_ARRAYS, name) && !rules.is_deterministic)
            || (has_own_case && is_in(CHANGE_CASE.0, name))
        {
            return Err(unsupported(name));
        }
        Ok(())
    }

    fn slot_collation(&self, slot: Slot) -> Derived {
        self.collated
            .iter()
            .find(|it| it.0 == slot)
            .map_or(Derived::Usual, |it| it.1)
    }

    fn require_plain_equality(&self, slots: &[Slot], what: &str) -> Result<()> {
        match slots
            .iter()
            .any(|slot| self.needs_key(self.slot_collation(*slot), Need::Equality))
        {
            true => Err(unsupported(what)),
            false => Ok(()),
        }
    }

    /// Has `input` compute a key for each of the slots that needs one, and puts it in its place.
    fn key_slots<'s>(
        &mut self,
        input: &mut Plan,
        slots: impl Iterator<Item = &'s mut Slot>,
        need: Need,
    ) -> Result<()> {
        let mut outputs = Vec::new();
        for slot in slots {
            let derived = self.slot_collation(*slot);
            if self.needs_key(derived, need) {
                let mut key = Expr::slot(*slot, Type::TEXT);
                self.make_key(&mut key, derived, need)?;
                *slot = self.new_slot();
                outputs.push((*slot, key));
            }
        }
        *input = take(input).project(outputs);
        Ok(())
    }

    fn collate_plan(&mut self, plan: &mut Plan) -> Result<()> {
        plan.inputs()
            .into_iter()
            .try_for_each(|input| self.collate_plan(input))?;
        let mut result = Ok(());
        plan.for_each_expr(&mut |expr| {
            result = result.clone().and_then(|()| self.collate_expr(expr))
        });
        result?;
        match plan {
            Plan::Sort { input, keys, .. } => {
                self.key_slots(input, keys.iter_mut().map(|it| &mut it.slot), Need::Order)
            }
            Plan::Distinct { input, keys } => {
                self.key_slots(input, keys.iter_mut(), Need::Equality)
            }
            Plan::Limit(limit) => {
                self.key_slots(&mut limit.input, limit.ties.iter_mut(), Need::Equality)
            }
            Plan::Compare { slots, .. } => {
                self.require_plain_equality(slots, "INTERSECT or EXCEPT")
            }
            Plan::Aggregate(aggregate) => self.collate_groups(aggregate),
            Plan::Window(window) => self.collate_window(window),
            Plan::Scan(scan) => self.collate_indexes(scan),
            _ => Ok(()),
        }
    }

    /// A group shows the first of its values.
    fn collate_groups(&mut self, aggregate: &mut Aggregate) -> Result<()> {
        if aggregate.sets.len() > 1 {
            self.require_plain_equality(&aggregate.keys, "a grouping set")?;
        }
        let written = aggregate.keys.clone();
        self.key_slots(
            &mut aggregate.input,
            aggregate.keys.iter_mut(),
            Need::Equality,
        )?;
        aggregate.dependents.extend(
            written
                .into_iter()
                .filter(|it| !aggregate.keys.contains(it)),
        );
        aggregate
            .calls
            .iter_mut()
            .try_for_each(|(_, call)| self.collate_aggregate(call))
    }

    fn collate_aggregate(&mut self, it: &mut AggregateCall) -> Result<()> {
        // Each direct argument is compared with its own sort key.
        if it.hypothetical.is_some() {
            for (arg, (key, _)) in it.args.iter_mut().zip(it.order.iter_mut()) {
                let derived = Derived::among([&*arg, &*key]);
                self.make_key(arg, derived, Need::Order)?;
                self.make_key(key, derived, Need::Order)?;
            }
            return Ok(());
        }
        self.require_one_explicit(&it.args)?;
        self.check_call(&it.call, &it.args)?;
        let (name, derived) = (it.call.callee.name().to_owned(), Derived::among(&it.args));
        let is_folded = self.needs_key(derived, Need::Equality);
        match (name.as_str(), &mut it.args[..]) {
            // The first one in the order that is not null.
            ("min" | "max", [value]) if self.needs_key(derived, Need::Order) => {
                let direction = Direction {
                    descending: name == "max",
                    ..Direction::default()
                };
                (it.order, it.distinct) = (vec![(value.clone(), direction)], false);
                it.call.callee = Callee::Builtin(&emulator_types::lookup("any_value")[0]);
            }
            ("count", [value]) if it.distinct => self.own_key(value, Need::Equality)?,
            (name, _) if is_folded && (it.distinct || name == "mode") => {
                return Err(unsupported(format!("{name} of distinct values")));
            }
            (_, args) if it.distinct && self.needs_key(derived, Need::Order) => {
                it.order
                    .extend(args.iter().map(|arg| (arg.clone(), Direction::default())));
            }
            _ => {}
        }
        it.order
            .iter_mut()
            .try_for_each(|(key, _)| self.own_key(key, Need::Order))
    }

    fn collate_window(&mut self, window: &mut Window) -> Result<()> {
        for (_, it) in &window.calls {
            if let WindowFunction::Aggregate(call) = &it.function {
                self.check_call(call, &it.args)?;
                if matches!(call.callee.name(), "min" | "max")
                    && self.needs_key(Derived::among(&it.args), Need::Order)
                {
                    return Err(unsupported("min or max over a window"));
                }
            }
        }
        window
            .partition
            .iter_mut()
            .try_for_each(|key| self.own_key(key, Need::Equality))?;
        window
            .order
            .iter_mut()
            .try_for_each(|(key, _)| self.own_key(key, Need::Order))
    }

    /// Shows the planner an index that holds sort keys as one on the expression that makes them.
    fn collate_indexes(&mut self, scan: &mut Scan) -> Result<()> {
        let keys = scan.computed_keys.iter_mut().map(|it| &mut it.expr);
        keys.chain(scan.predicates.iter_mut().map(|it| &mut it.1))
            .try_for_each(|it| self.collate_expr(it))?;
        for (at, index) in scan.table.clone().indexes.iter().enumerate() {
            for (position, key) in index.keys.iter().enumerate() {
                let Some(oid) = key.folded_by else { continue };
                self.fold_key(scan, (index.oid, position), key.source.column(), oid)?;
                let shown = &mut Arc::make_mut(&mut Arc::make_mut(&mut scan.table).indexes[at])
                    .keys[position];
                (shown.source, shown.ty) = (
                    KeySource::Expression(Definition::new("null", DefinitionKind::IndexKey)),
                    Type::BYTEA,
                );
            }
        }
        Ok(())
    }

    fn fold_key(
        &self,
        scan: &mut Scan,
        (index, position): (Oid, usize),
        column: Option<usize>,
        collation: Oid,
    ) -> Result<()> {
        if let Some((column, slot)) =
            column.and_then(|it| Some((&scan.table.columns[it], scan.slot_of(it)?)))
        {
            let expr = Expr::slot(slot, column.ty).with_typmod(column.typmod);
            scan.computed_keys.push(ComputedKey {
                index,
                position,
                expr,
            });
        }
        let found = scan
            .computed_keys
            .iter_mut()
            .find(|it| (it.index, it.position) == (index, position));
        found.map_or(Ok(()), |it| {
            self.make_key(&mut it.expr, Derived::Implicit(collation), Need::Equality)
        })
    }
}
