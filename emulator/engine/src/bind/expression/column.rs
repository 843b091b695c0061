//! Names in expressions: columns, whole rows, parameters and a function's variables.

use std::sync::Arc;

use emulator_syntax::ast::{self, ExprKind};
use emulator_types::{Error, RecordShape, Result, Type, bail, error};

use super::subquery::row_of;
use crate::bind::scope::{Clause, Item, ItemColumn};
use crate::bind::{Binder, Purpose, Use, shape_of};
use crate::catalog::Privileges;
use crate::plan::{Assumption, Expr, NameConflict, Op};

/// Where an item is: its query, counted from the outermost, and its place in that one's FROM.
type Place = (usize, usize);

/// The function that gives a row's `xmin`, and the column for its argument where `ctid` is none.
pub(crate) const XMIN: &str = "\0xmin";

impl Binder<'_> {
    /// How many column references each enclosing query has had.
    pub fn reference_counts(&self) -> Vec<usize> {
        self.scope
            .levels
            .iter()
            .map(|level| level.references)
            .collect()
    }

    /// Records that a column is read, for privileges and dependencies. The copy that it returns
    /// will not ask for the SELECT privilege again.
    pub fn read(&mut self, mut column: ItemColumn) -> ItemColumn {
        column.expr.collation = column.expr.collation.passed_on();
        if let Some(origin) = &mut column.origin {
            self.note_use(Use::Column(origin.relation, origin.position));
            if let Some(access) = origin.access.take() {
                self.accesses[access].require(Privileges::SELECT, [origin.position]);
            }
        }
        column
    }

    pub fn column(&mut self, parts: &[String]) -> Result<ItemColumn> {
        let variables = self
            .parameters
            .variables
            .filter(|_| self.scope.is_statement);
        // Only a row has fields, so `t.id` does not mean a scalar variable `t`.
        let is_meant = |(index, used): &(usize, usize)| {
            *used == parts.len() || self.catalog.is_row_type(self.parameters.type_of(*index).0)
        };
        let variable =
            variables.and_then(|it| Some((it.resolve(parts).filter(is_meant)?, it.on_conflict())));
        let column = match variable {
            Some((_, NameConflict::UseVariable)) => None,
            _ => self.table_column(parts)?,
        };
        match (column, variable) {
            (Some(_), Some(((index, used), NameConflict::Error))) => {
                self.variable(index, &parts[used - 1], &parts[used..])?;
                let error = error!(
                    AMBIGUOUS_COLUMN,
                    "column reference \"{}\" is ambiguous",
                    parts.join(".")
                );
                Err(error
                    .with_detail("It could refer to either a PL/pgSQL variable or a table column."))
            }
            (Some(column), _) => Ok(column),
            (None, Some(((index, used), _))) => {
                let expr = self.variable(index, &parts[used - 1], &parts[used..])?;
                Ok(ItemColumn::new(String::new(), expr))
            }
            (None, None) => Err(self.no_column(parts)),
        }
    }

    fn table_column(&mut self, parts: &[String]) -> Result<Option<ItemColumn>> {
        let Some((name, qualifier)) = parts.split_last() else {
            return Ok(None);
        };
        let named = |item: &'_ Item| -> Vec<ItemColumn> {
            let columns = item.visible().chain(&item.system);
            let is_source =
                |it: &&ItemColumn| name == "xmin" && matches!(it.name.as_str(), "ctid" | XMIN);
            let source = item.system.iter().find(is_source).map(|it| ItemColumn {
                name: XMIN.into(),
                ..it.clone()
            });
            columns
                .filter(|column| column.name == *name)
                .cloned()
                .chain(source)
                .collect()
        };
        let found = if qualifier.is_empty() {
            self.scope
                .levels
                .iter()
                .enumerate()
                .rev()
                .find_map(|(depth, level)| {
                    let columns: Vec<_> = level
                        .items
                        .iter()
                        .filter(|it| it.unqualified)
                        .flat_map(named)
                        .collect();
                    (!columns.is_empty()).then_some((depth, columns))
                })
        } else {
            let place = self.find_item(qualifier)?;
            place.map(|(depth, at)| (depth, named(&self.scope.levels[depth].items[at])))
        };
        match found {
            Some((_, columns)) if columns.len() > 1 => {
                bail!(AMBIGUOUS_COLUMN, "column reference \"{name}\" is ambiguous")
            }
            Some((depth, mut columns)) if !columns.is_empty() => {
                self.scope.levels[depth].references += 1;
                let column = self.read(columns.remove(0));
                if column.name == XMIN {
                    if matches!(self.level().clause, Clause::Plain("MERGE WHEN conditions")) {
                        bail!(
                            INVALID_COLUMN_REFERENCE,
                            "cannot use system column \"xmin\" in MERGE WHEN condition"
                        );
                    }
                    self.note_lowered_form();
                    return Ok(Some(ItemColumn::new(
                        "xmin",
                        self.builtin(XMIN, vec![column.expr])?,
                    )));
                }
                Ok(Some(column))
            }
            _ => self.row_or_computed(qualifier, name),
        }
    }

    /// A bare name as a whole row, or a qualified one as a function of the row.
    fn row_or_computed(
        &mut self,
        qualifier: &[String],
        name: &String,
    ) -> Result<Option<ItemColumn>> {
        let item_name = if qualifier.is_empty() {
            std::slice::from_ref(name)
        } else {
            qualifier
        };
        let Some(place) = self.find_item(item_name)? else {
            return Ok(None);
        };
        let expr = if qualifier.is_empty() {
            Some(self.whole_row(place))
        } else if self
            .find_functions(
                &ast::QualifiedName::bare(name),
                crate::catalog::FunctionKind::Function,
            )?
            .is_empty()
        {
            None
        } else {
            let row = self.whole_row(place);
            self.computed_field(row, name)?
        };
        Ok(expr.map(|expr| ItemColumn::new(name, expr)))
    }

    /// The item that `table` or `schema.table` names.
    fn find_item(&self, qualifier: &[String]) -> Result<Option<Place>> {
        let Some((name, schema)) = qualifier.split_last() else {
            return Ok(None);
        };
        let matches = |item: &Item| {
            let in_schema = |schema: &String| {
                let relation = item.relation.as_ref().filter(|_| item.replaces.is_none());
                !self.scope.is_statement
                    || relation.is_some_and(|it| self.catalog.schema_name(it.schema) == schema)
            };
            item.name.as_ref() == Some(name) && schema.last().is_none_or(in_schema)
        };
        for (depth, level) in self.scope.levels.iter().enumerate().rev() {
            let mut found = (0..level.items.len()).filter(|at| matches(&level.items[*at]));
            match (found.next(), found.next()) {
                (Some(at), None) => return Ok(Some((depth, at))),
                (Some(_), Some(_)) => {
                    bail!(AMBIGUOUS_ALIAS, "table reference \"{name}\" is ambiguous")
                }
                _ => {}
            }
        }
        Ok(None)
    }

    fn no_column(&self, parts: &[String]) -> Error {
        let qualifier = &parts[..parts.len().saturating_sub(1)];
        let name = parts.join(".");
        let levels = &self.scope.levels;
        if levels
            .last()
            .is_some_and(|level| level.clause == Clause::Stored("DEFAULT expressions"))
        {
            return error!(
                FEATURE_NOT_SUPPORTED,
                "cannot use column reference in DEFAULT expression"
            );
        }
        if let Some(system @ ("ctid" | "tableoid" | "xmin" | "cmin" | "cmax")) =
            parts.last().map(String::as_str)
            && levels
                .iter()
                .flat_map(|level| &level.items)
                .any(|item| !item.system.is_empty())
        {
            return Error::unsupported(format!("the system column {system} here"));
        }
        let (error, items): (_, Vec<&Item>) = match self.find_item(qualifier) {
            _ if qualifier.is_empty() => (
                error!(UNDEFINED_COLUMN, "column \"{name}\" does not exist"),
                levels.iter().rev().flat_map(|level| &level.items).collect(),
            ),
            Ok(Some((depth, at))) => (
                error!(UNDEFINED_COLUMN, "column {name} does not exist"),
                vec![&levels[depth].items[at]],
            ),
            _ => return self.no_item(qualifier),
        };
        match parts.last().and_then(|name| nearest_column(name, &items)) {
            Some(near) => error.with_hint(format!(
                "Perhaps you meant to reference the column \"{near}\"."
            )),
            None => error,
        }
    }

    fn no_item(&self, qualifier: &[String]) -> Error {
        let name = qualifier.last().map_or("", String::as_str);
        let invalid = || {
            error!(
                UNDEFINED_TABLE,
                "invalid reference to FROM-clause entry for table \"{name}\""
            )
        };
        for level in &self.scope.levels {
            if let Some(item) = level
                .items
                .iter()
                .find(|it| it.relation.is_some() && it.replaces.as_deref() == Some(name))
            {
                let alias = item.name.as_deref().unwrap_or_default();
                return invalid().with_hint(format!(
                    "Perhaps you meant to reference the table alias \"{alias}\"."
                ));
            }
            if level
                .hidden
                .iter()
                .any(|item| item.name.as_deref() == Some(name))
            {
                return invalid().with_detail(format!(
                    "There is an entry for table \"{name}\", but it cannot be referenced from this part of the query."
                ));
            }
        }
        error!(
            UNDEFINED_TABLE,
            "missing FROM-clause entry for table \"{name}\""
        )
    }

    fn whole_row(&mut self, (depth, at): Place) -> Expr {
        self.scope.levels[depth].references += 1;
        let item = self.scope.levels[depth].items[at].clone();
        for origin in item.columns.iter().filter_map(|column| column.origin) {
            if let Some(access) = origin.access {
                self.accesses[access].require(Privileges::SELECT, [origin.position]);
            }
        }
        let mut row = row_of(item.columns);
        if item.is_scalar {
            return row.args.remove(0);
        }
        if let Some(shape) = shape_of(self.session, item.row_type) {
            row = Expr::new(Op::Row(shape), row.args, item.row_type);
        }
        // Always under a CASE, which tells a whole row from one that was written out.
        let present = item.present.map_or(Expr::constant(true, Type::BOOL), |it| {
            Expr::slot(it, Type::BOOL)
        });
        let absent = Expr::null(row.ty);
        let mut case = row.wrap(Op::Case);
        case.args.insert(0, present);
        case.args.push(absent);
        case
    }

    /// `t.*` where one value is wanted.
    pub fn star_as_row(&mut self, qualifier: &[String]) -> Result<Expr> {
        match self.find_item(qualifier)? {
            Some(place) => Ok(self.whole_row(place)),
            None if qualifier.is_empty() => bail!(SYNTAX_ERROR, "syntax error at or near \"*\""),
            None => self
                .column(qualifier)
                .map(|it| it.expr)
                .map_err(|_| self.no_item(qualifier)),
        }
    }

    /// The columns of `*`, `t.*` or `(row).*`. `None` for any other expression.
    pub fn star(&mut self, expr: &ast::Expr) -> Result<Option<Vec<ItemColumn>>> {
        let (depth, items): (_, Vec<&Item>) = match &expr.kind {
            ExprKind::AllFields(base) => {
                return self.expr(base).and_then(|it| self.all_fields(it)).map(Some);
            }
            ExprKind::Star(qualifier) if qualifier.is_empty() => {
                if self.level().items.is_empty() {
                    let error = error!(
                        SYNTAX_ERROR,
                        "SELECT * with no tables specified is not valid"
                    );
                    return Err(error.at(expr.position));
                }
                let depth = self.scope.levels.len() - 1;
                (
                    depth,
                    self.scope.levels[depth]
                        .items
                        .iter()
                        .filter(|it| it.unqualified)
                        .collect(),
                )
            }
            ExprKind::Star(qualifier) => match self.find_item(qualifier)? {
                Some((depth, at)) => (depth, vec![&self.scope.levels[depth].items[at]]),
                None => return self.expr(expr).and_then(|it| self.all_fields(it)).map(Some),
            },
            _ => return Ok(None),
        };
        let columns: Vec<ItemColumn> = items.into_iter().flat_map(Item::visible).cloned().collect();
        self.scope.levels[depth].references += 1;
        let mut read: Vec<_> = columns
            .into_iter()
            .map(|column| self.read(column))
            .collect();
        read.iter_mut()
            .for_each(|column| column.expr.position = expr.position);
        Ok(Some(read))
    }

    /// A list in which a star stands for its columns.
    pub fn expanded(&mut self, exprs: &[ast::Expr]) -> Result<Vec<Expr>> {
        let mut bound = Vec::with_capacity(exprs.len());
        for expr in exprs {
            match self.star(expr)? {
                Some(columns) => bound.extend(columns.into_iter().map(|column| column.expr)),
                None => bound.push(self.expr(expr)?),
            }
            emulator_types::memory::require(0)?;
        }
        Ok(bound)
    }

    pub fn numbered_parameter(&mut self, number: u32) -> Result<Expr> {
        let given = self
            .parameters
            .values
            .len()
            .max(self.parameters.types.len());
        let is_open = self.purpose == Purpose::Describe && self.parameters.variables.is_none();
        let limit = if is_open {
            usize::from(u16::MAX)
        } else {
            given
        };
        match (number as usize).checked_sub(1) {
            Some(index) if index < limit && self.scope.is_statement => Ok(self.parameter(index)),
            _ => bail!(UNDEFINED_PARAMETER, "there is no parameter ${number}"),
        }
    }

    fn parameter(&mut self, index: usize) -> Expr {
        if let Some(argument) = self.arguments.get(index) {
            return argument.clone().with_typmod(-1);
        }
        let (ty, shape) = self.parameters.type_of(index);
        let shape: Option<Arc<RecordShape>> = shape.cloned();
        // Kept sorted for a binary search, since a bulk insert has a parameter for each of its
        // values.
        let assumptions = &mut self.program.assumptions;
        if let Err(place) = assumptions.binary_search_by_key(&index, |known| known.parameter) {
            let assumption = Assumption {
                parameter: index,
                ty,
                shape: shape.clone(),
            };
            assumptions.insert(place, assumption);
        }
        let ty = shape.as_ref().map_or(ty, |shape| shape.ty);
        let mut expr = Expr {
            shape,
            ..Expr::new(Op::Parameter(index), Vec::new(), ty)
        };
        self.inherit_from_call(&mut expr);
        expr
    }

    fn variable(&mut self, index: usize, name: &str, fields: &[String]) -> Result<Expr> {
        let mut expr = self.parameter(index);
        if let Some(declared) = self
            .parameters
            .variables
            .and_then(|it| it.declared_type(index))
        {
            expr.typmod = self.resolve_type(declared).map_or(-1, |(_, typmod)| typmod);
        }
        let Some(first) = fields.first() else {
            return Ok(expr);
        };
        match self.shape(&expr) {
            Some(shape) if shape.position(first).is_none() => {
                bail!(
                    UNDEFINED_COLUMN,
                    "record \"{name}\" has no field \"{first}\""
                )
            }
            Some(_) => {}
            None => return Err(unassigned_record(name)),
        }
        for field in fields {
            expr = self.field(expr, field)?;
        }
        Ok(expr)
    }
}

/// The error for a field of a record variable that has held no row.
pub(crate) fn unassigned_record(name: &str) -> Error {
    error!(
        OBJECT_NOT_IN_PREREQUISITE_STATE,
        "record \"{name}\" is not assigned yet"
    )
    .with_detail("The tuple structure of a not-yet-assigned record is indeterminate.")
}

/// The one column whose name is a slip of the finger away, as `table.column`.
fn nearest_column(name: &str, items: &[&Item]) -> Option<String> {
    let columns = items
        .iter()
        .flat_map(|item| item.visible().map(move |column| (item, column)));
    let scored = columns.filter_map(|(item, column)| {
        let distance = strsim::levenshtein(name, &column.name);
        let is_near = distance <= 3 && distance <= name.chars().count() / 2;
        Some((
            distance,
            format!(
                "{}.{}",
                item.name.as_ref().filter(|_| is_near)?,
                column.name
            ),
        ))
    });
    scored
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, name)| name)
}
