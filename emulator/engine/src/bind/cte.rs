//! WITH.

use emulator_syntax::ast::{self, QueryBody, SetOperator, Statement};
use emulator_types::{Result, bail, error};

use super::Binder;
use super::query::BoundQuery;
use super::scope::{CteName, Item, ItemColumn};
use crate::plan::{Cte, Op, Plan, Recursion};

impl Binder<'_> {
    /// Binds `body` with the names of a WITH clause in scope.
    pub(super) fn with_ctes(
        &mut self,
        with: Option<&ast::With>,
        body: impl FnOnce(&mut Self) -> Result<BoundQuery>,
    ) -> Result<BoundQuery> {
        let Some(with) = with else { return body(self) };
        let outer = self.scope.ctes.len();
        for cte in &with.ctes {
            if self.scope.ctes[outer..]
                .iter()
                .any(|known| known.name == cte.name)
            {
                let error = error!(
                    DUPLICATE_ALIAS,
                    "WITH query name \"{}\" specified more than once", cte.name
                );
                return Err(error.at(cte.position));
            }
            let name = self
                .cte(cte, with.recursive)
                .map_err(|error| error.at(cte.position))?;
            self.scope.ctes.push(name);
        }
        let mut bound = body(self)?;
        let correlated = self
            .scope
            .ctes
            .drain(outer..)
            .filter(|name| !name.depends.is_empty());
        let forget: Vec<usize> = correlated.map(|name| name.index).collect();
        if !forget.is_empty() {
            bound.plan = Plan::With {
                forget,
                input: Box::new(bound.plan),
            };
        }
        Ok(bound)
    }

    fn cte(&mut self, written: &ast::Cte, recursive: bool) -> Result<CteName> {
        let index = self.program.ctes.len();
        self.program.ctes.push(Cte::default());
        let mut name = CteName {
            name: written.name.clone(),
            index,
            columns: None,
            depends: Vec::new(),
            working: false,
            references: 0,
        };
        let (bound, recursion) = match &written.statement {
            Statement::Query(query) if recursive => {
                self.recursive_query(written, query, name.clone())?
            }
            Statement::Query(query) => (self.typed_query(query)?, None),
            _ if !self.scope.levels.is_empty() || !self.scope.is_statement => bail!(
                FEATURE_NOT_SUPPORTED,
                "WITH clause containing a data-modifying statement must be at the top level"
            ),
            statement => (self.statement(statement, false)?, None),
        };
        let modifies = !matches!(written.statement, Statement::Query(_));
        let slots = bound
            .columns
            .iter()
            .filter_map(|column| column.expr.as_slot())
            .collect();
        let mut cte = Cte {
            plan: bound.plan,
            slots,
            recursion,
            modifies,
        };
        name.depends = cte.plan.free_slots(&[]);
        if let Some(recursion) = &mut cte.recursion {
            let free = recursion.step.free_slots(&[]).into_iter();
            name.depends
                .extend(free.filter(|slot| *slot != recursion.token));
        }
        if !modifies || !bound.columns.is_empty() {
            name.columns = Some(renamed(written, bound.columns)?);
        }
        self.program.ctes[index] = cte;
        Ok(name)
    }

    fn recursive_query(
        &mut self,
        written: &ast::Cte,
        query: &ast::Query,
        mut name: CteName,
    ) -> Result<(BoundQuery, Option<Recursion>)> {
        let QueryBody::SetOperation {
            operator: SetOperator::Union,
            all,
            left,
            right,
        } = &query.body
        else {
            return Ok((self.typed_query(query)?, None));
        };
        let mut recursion = None;
        let bound = self.with_ctes(query.with.as_ref(), |binder| {
            let first = binder.typed_query(left)?;
            let token = binder.new_slot();
            name.columns = Some(renamed(written, first.columns.clone())?);
            (name.depends, name.working) = (vec![token], true);
            binder.scope.ctes.push(name);
            let step = binder.query(right)?;
            match binder.scope.ctes.pop().map_or(0, |name| name.references) {
                0 => return binder.query(&ast::Query { with: None, ..query.clone() }),
                1 if query.order_by.is_empty() && query.limit.is_none() && query.offset.is_none() => {}
                1 => bail!(FEATURE_NOT_SUPPORTED, "ORDER BY or LIMIT in a recursive query is not implemented"),
                _ => bail!(
                    INVALID_RECURSION,
                    "recursive reference to query \"{}\" must not appear more than once",
                    written.name
                ),
            }
            let types: Vec<_> = first.columns.iter().map(|column| column.expr.ty).collect();
            let aligned = binder.align("UNION", first, step)?;
            let overall = aligned.columns.iter().map(|column| column.expr.ty);
            if let Some((number, (own, overall))) = (1..).zip(types.into_iter().zip(overall)).find(|(_, it)| it.0 != it.1) {
                let (name, own, overall) = (&written.name, binder.type_name(own), binder.type_name(overall));
                let error = error!(
                    DATATYPE_MISMATCH,
                    "recursive query \"{name}\" column {number} has type {own} in non-recursive term but type {overall} overall"
                );
                return Err(error.with_hint("Cast the output of the non-recursive term to the correct type."));
            }
            recursion = Some(Recursion { step: aligned.right, distinct: !all, token });
            Ok(BoundQuery { plan: aligned.left, columns: aligned.columns })
        })?;
        Ok((bound, recursion))
    }

    /// Reads the WITH query of that name, if there is one.
    pub(super) fn cte_source(&mut self, name: &str) -> Result<Option<(Plan, Item)>> {
        let Some(found) = self.scope.ctes.iter_mut().rfind(|cte| cte.name == name) else {
            return Ok(None);
        };
        found.references += 1;
        let CteName {
            index,
            columns,
            depends,
            working,
            ..
        } = found.clone();
        let Some(mut columns) = columns else {
            bail!(
                FEATURE_NOT_SUPPORTED,
                "WITH query \"{name}\" does not have a RETURNING clause"
            );
        };
        let slots = self.new_slots(columns.len());
        columns
            .iter_mut()
            .zip(&slots)
            .for_each(|(column, slot)| column.expr.op = Op::Slot(*slot));
        Ok(Some((
            Plan::Cte {
                index,
                working,
                slots,
                depends,
            },
            Item::new(Some(name.to_owned()), columns),
        )))
    }
}

fn renamed(cte: &ast::Cte, mut columns: Vec<ItemColumn>) -> Result<Vec<ItemColumn>> {
    let (name, available, given) = (&cte.name, columns.len(), cte.columns.len());
    if given > available {
        bail!(
            INVALID_COLUMN_REFERENCE,
            "WITH query \"{name}\" has {available} columns available but {given} columns specified"
        );
    }
    columns
        .iter_mut()
        .zip(&cte.columns)
        .for_each(|(column, name)| column.name.clone_from(name));
    Ok(columns)
}
