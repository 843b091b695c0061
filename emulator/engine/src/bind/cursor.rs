//! The query of a cursor, and WHERE CURRENT OF.
//!
//! With each row, a cursor keeps the key of the row that each table gave: its primary key, or else
//! its number. WHERE CURRENT OF is a condition on that key.

use std::sync::Arc;

use emulator_syntax::ast::{self, QueryBody};
use emulator_types::{Error, Result, Type, Value, bail};

use super::expression::subquery::numbered_row;
use super::modify::target::Target;
use super::query::BoundQuery;
use super::scope::{Item, ItemColumn, Level};
use super::{Binder, Context, Purpose};
use crate::catalog::Relation;
use crate::plan::{Comparison, Expr, FunctionOf, Op, SessionFunction, Slot, SubqueryKind};

/// The name of the column that is added to a cursor's rows. For each table that the cursor can
/// update, it has a row of the table's OID and the key.
pub(crate) const ROW_KEYS: &str = "*row keys*";

static LOST_ROW: &SessionFunction =
    &FunctionOf::<dyn Context>::new("current_of", &[], Type::VOID, |_, _| {
        Err(Error::unsupported(
            "WHERE CURRENT OF on a row that was deleted or got a new key since the cursor opened",
        ))
    });

/// The key of a table's row, from each column's value by position.
fn key_of(
    table: &Relation,
    column: impl Fn(usize) -> Option<Expr>,
    row_id: Expr,
) -> Option<Vec<Expr>> {
    match table.primary_key() {
        Some(key) => key.columns.iter().map(|at| column(*at)).collect(),
        None => Some(vec![row_id]),
    }
}

fn item_key(item: &Item) -> Option<Expr> {
    let table = item.relation.as_ref()?;
    let column = |position| {
        let mut columns = item.columns.iter();
        let found = columns.find(|it| it.origin.is_some_and(|it| it.position == position))?;
        Some(found.expr.clone())
    };
    let mut fields = key_of(table, column, item.row_id()?)?;
    fields.insert(0, Expr::constant(table.oid, Type::OID));
    Some(numbered_row(fields))
}

/// Each part of the key of the row in `slots`, and the value that it must have.
fn key_parts(table: &Relation, slots: &[Slot], row_id: Slot, key: &[Value]) -> Vec<[Expr; 2]> {
    let column = |at: usize| Some(Expr::slot(slots[at], table.columns[at].ty));
    let parts = key_of(table, column, Expr::slot(row_id, Type::INT8)).unwrap_or_default();
    let pair = |(part, value): (Expr, &Value)| {
        let value = Expr::constant(value.clone(), part.ty);
        [part, value]
    };
    parts.into_iter().zip(key).map(pair).collect()
}

fn equalities(parts: Vec<[Expr; 2]>) -> Vec<Expr> {
    let equal = |sides: [Expr; 2]| Expr::predicate(Op::Compare(Comparison::Equal), sides.into());
    parts.into_iter().map(equal).collect()
}

impl Binder<'_> {
    /// The query's columns, and after them [`ROW_KEYS`] if it is a plain SELECT.
    pub(super) fn cursor_query(&mut self, query: &ast::Query) -> Result<BoundQuery> {
        let QueryBody::Select(select) = &query.body else {
            return self.typed_query(query);
        };
        self.with_ctes(query.with.as_ref(), |binder| {
            let (bound, items) = binder.select(select, query)?;
            let mut bound = binder.type_columns(bound)?;
            let level = Level {
                locking: query.locking.clone(),
                ..Level::default()
            };
            let is_updatable =
                |item: &&Item| items.len() == 1 || level.lock_on(item.name.as_deref()).is_some();
            let keys = items.iter().filter(is_updatable).filter_map(item_key);
            bound
                .columns
                .push(ItemColumn::new(ROW_KEYS, numbered_row(keys.collect())));
            Ok(bound)
        })
    }

    /// The conditions that choose the target's row on which a cursor stands.
    pub(super) fn current_of(&mut self, target: &Target, cursor: &String) -> Result<Vec<Expr>> {
        if self.purpose != Purpose::Run {
            return Ok(vec![Expr::constant(true, Type::BOOL)]);
        }
        self.program.reusable = false;
        let table = &target.old.table;
        let key = self.current_key(table, cursor)?;
        let (slots, row_id) = (self.new_slots(table.columns.len()), self.new_slot());
        let search = self
            .scan(table, &slots, row_id)
            .filter(equalities(key_parts(table, &slots, row_id, &key)));
        let exists = self.subquery_op(SubqueryKind::Exists, search, Expr::null(Type::BOOL));
        let mut parts = key_parts(table, &target.old.slots, target.row_id, &key);
        // Postgres would follow the row to its new key, so finding none must not pass in silence.
        if let Some([_, value]) = parts.first_mut() {
            let branches = vec![
                Expr::predicate(exists, Vec::new()),
                value.clone(),
                LOST_ROW.applied_to(Vec::new()),
            ];
            *value = value.like(Op::Case, branches);
        }
        Ok(equalities(parts))
    }

    fn current_key(&self, table: &Arc<Relation>, written: &String) -> Result<Vec<Value>> {
        let variables = self.parameters.variables;
        let variable = variables.and_then(|it| it.resolve(std::slice::from_ref(written)));
        let value = variable.and_then(|(index, _)| self.parameters.values.get(index));
        let name = value.and_then(Value::as_text).unwrap_or(written);
        let row = self.session.current_row_keys(name)?;
        let tables = row.as_record().into_iter().flat_map(|row| &row.values);
        let keys = tables.filter_map(|it| it.as_record()?.values.split_first());
        let oid = Value::from(table.oid);
        let keys: Vec<_> = keys.filter(|(of, _)| **of == oid).collect();
        match keys[..] {
            [(_, key)] => Ok(key.to_vec()),
            _ => bail!(
                INVALID_CURSOR_STATE,
                "cursor \"{name}\" is not a simply updatable scan of table \"{}\"",
                table.name
            ),
        }
    }
}
