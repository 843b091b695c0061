//! ON CONFLICT, and the unique indexes that it means.

use emulator_syntax::ast::{self, ConflictAction, ConflictTarget};
use emulator_types::{Result, Type, Value, bail, error, parse};

use super::target::{Target, TargetRow};
use crate::bind::scope::Clause;
use crate::bind::{Binder, Context};
use crate::catalog::{Index, KeySource, Oid, Privileges, TriggerEvent};
use crate::plan::{Comparison, Conflict, Expr, Op};

impl Binder<'_> {
    pub fn conflict(
        &mut self,
        insert: &ast::Insert,
        written: &ast::OnConflict,
        target: &Target,
    ) -> Result<Conflict> {
        let old = &target.old;
        let arbiters = match &written.target {
            Some(chosen) => self.over(
                vec![old.item.clone()],
                Clause::Stored("index expressions"),
                |it| it.arbiters(old, chosen),
            )?,
            None => Vec::new(),
        };
        let mut conflict = Conflict {
            arbiters,
            excluded: Vec::new(),
            condition: None,
            update: None,
        };
        let ConflictAction::Update {
            assignments,
            filter,
        } = &written.action
        else {
            return Ok(conflict);
        };
        if written.target.is_none() {
            let error = error!(
                SYNTAX_ERROR,
                "ON CONFLICT DO UPDATE requires inference specification or constraint name"
            );
            return Err(error.with_hint("For example, ON CONFLICT (column_name)."));
        }
        let mut excluded = self.target_row(&insert.table, &[TriggerEvent::Insert], None)?;
        (excluded.item.name, excluded.item.replaces) = (Some("excluded".to_owned()), None);
        conflict.excluded = excluded.slots;
        self.over(
            vec![old.item.clone(), excluded.item],
            Clause::Plain("UPDATE"),
            |binder| {
                conflict.update = Some(binder.assignments(old, assignments)?);
                conflict.condition = binder.where_clause(filter.as_ref())?.pop();
                Ok(conflict)
            },
        )
    }

    fn arbiters(&mut self, row: &TargetRow, target: &ConflictTarget) -> Result<Vec<Oid>> {
        let table = &row.table;
        let mut indexes = match target {
            ConflictTarget::Constraint(name) => {
                let Some(constraint) = table.constraint_named(name) else {
                    bail!(
                        UNDEFINED_OBJECT,
                        "constraint \"{name}\" for table \"{}\" does not exist",
                        table.name
                    );
                };
                let places = constraint
                    .columns
                    .iter()
                    .filter_map(|it| row.stored.iter().position(|stored| *stored == Some(*it)));
                self.require_on_target(row, Privileges::SELECT, &places.collect::<Vec<_>>());
                let missing = || {
                    error!(
                        WRONG_OBJECT_TYPE,
                        "constraint in ON CONFLICT clause has no associated index"
                    )
                };
                vec![constraint.index().ok_or_else(missing)?]
            }
            ConflictTarget::Keys { keys, predicate } => {
                let classes: Vec<_> = keys
                    .iter()
                    .map(|key| key.operator_class.as_ref().map(|it| &*it.name))
                    .collect();
                let keys = keys
                    .iter()
                    .map(|key| self.expr(&key.expr.node))
                    .collect::<Result<Vec<_>>>()?;
                let known = Expr::junction(Op::And, self.where_clause(predicate.as_ref())?);
                let mut matching = Vec::new();
                for index in table
                    .indexes
                    .iter()
                    .filter(|it| it.unique && self.catalog.is_valid_index(table, it))
                {
                    matching.extend(
                        self.is_inferred(row, index, (&keys, &classes), &known)?
                            .then_some(index.oid),
                    );
                }
                matching
            }
        };
        // A collation that a key names rules out the indexes that tell values apart otherwise.
        if let ConflictTarget::Keys { keys, .. } = target {
            for name in keys.iter().filter_map(|key| key.collation.as_ref()) {
                let folding = crate::bind::find_collation(self.session, Some(name), Type::TEXT)?
                    .and_then(|it| it.declared())
                    .filter(|it| self.catalog.is_nondeterministic(*it));
                indexes.retain(|oid| {
                    let index = table.index(*oid);
                    index.is_some_and(|it| it.keys.iter().any(|key| key.folded_by == folding))
                });
            }
        }
        if indexes.is_empty() {
            bail!(
                INVALID_COLUMN_REFERENCE,
                "there is no unique or exclusion constraint matching the ON CONFLICT specification"
            );
        }
        if indexes.iter().any(|index| {
            table
                .index_constraint(*index)
                .is_some_and(|it| it.deferrable)
        }) {
            bail!(
                OBJECT_NOT_IN_PREREQUISITE_STATE,
                "ON CONFLICT does not support deferrable unique constraints/exclusion constraints as arbiters"
            );
        }
        let enforcing = |index| self.catalog.index_lineage(index).last();
        Ok(indexes.into_iter().filter_map(enforcing).collect())
    }

    /// Whether the index has just these keys, and a predicate that follows from what is `known`.
    fn is_inferred(
        &mut self,
        row: &TargetRow,
        index: &Index,
        (keys, classes): (&[Expr], &[Option<&str>]),
        known: &Expr,
    ) -> Result<bool> {
        let mut indexed = Vec::new();
        for key in &index.keys {
            indexed.push(match &key.source {
                KeySource::Column(position) => row.value(*position),
                KeySource::Expression(definition) => {
                    self.stored_expr(definition, row.role, &[&row.slots])?
                }
            });
        }
        let mut needed = Vec::new();
        if let Some(predicate) = &index.predicate {
            self.stored_expr(predicate, row.role, &[&row.slots])?
                .conjuncts(&mut needed);
        }
        let (mut keys, mut known) = (keys.to_vec(), known.clone());
        for expr in keys
            .iter_mut()
            .chain(&mut indexed)
            .chain(&mut needed)
            .chain([&mut known])
        {
            read_literals(self.session, expr)?;
        }
        let covers = |all: &[Expr], some: &[Expr]| some.iter().all(|each| all.contains(each));
        let has_class = |(key, class): (&Expr, &Option<&str>)| {
            let mut same = index.keys.iter().zip(&indexed).filter(|(_, it)| *it == key);
            class.is_none()
                || same.any(|(own, _)| {
                    self.catalog
                        .class_of_key(&index.method, own)
                        .is_some_and(|it| Some(it.name) == *class)
                })
        };
        Ok(keys.iter().zip(classes).all(has_class)
            && covers(&keys, &indexed)
            && covers(&indexed, &keys)
            && needed.iter().all(|it| implies(&known, it)))
    }
}

/// Reads the dates and times that a statement leaves until it runs, as an index has read its own.
fn read_literals(session: &dyn Context, expr: &mut Expr) -> Result<()> {
    if let (Op::Cast(_), [literal]) = (&expr.op, &expr.args[..])
        && let (Type::UNKNOWN, Some(text)) =
            (literal.ty, literal.as_constant().and_then(Value::as_text))
    {
        *expr = Expr::constant(parse(text, expr.ty, session)?, expr.ty);
    }
    expr.args
        .iter_mut()
        .try_for_each(|arg| read_literals(session, arg))
}

/// Whether `needed` holds of every row that `known` holds of, as far as a simple proof shows.
fn implies(known: &Expr, needed: &Expr) -> bool {
    match (&known.op, &needed.op) {
        _ if known == needed => true,
        (_, Op::And) => needed.args.iter().all(|it| implies(known, it)),
        (Op::Or, _) => known.args.iter().all(|it| implies(it, needed)),
        (Op::And, _) if known.args.iter().any(|it| implies(it, needed)) => true,
        (_, Op::Or) => needed.args.iter().any(|it| implies(known, it)),
        (Op::Compare(_), Op::IsNull { negated: true }) => known.args.contains(&needed.args[0]),
        (Op::Compare(Comparison::Equal), Op::Member { .. }) => {
            let is_listed = matches!(needed.args[1].op, Op::Array { .. })
                && needed.args[1].args.contains(&known.args[1]);
            known.args[0] == needed.args[0] && is_listed
        }
        _ => truth_test(known) == truth_test(needed),
    }
}

/// `x`, `NOT x`, `x = true` and `x = false`, as the operand and the value that it must have.
fn truth_test(condition: &Expr) -> (&Expr, bool) {
    match (&condition.op, &condition.args[..]) {
        (Op::Not, [operand]) => (operand, false),
        (Op::Compare(Comparison::Equal), [operand, value]) => match value.as_constant() {
            Some(Value::Bool(value)) => (operand, *value),
            _ => (condition, true),
        },
        _ => (condition, true),
    }
}
