//! Subqueries in expressions.

use std::sync::Arc;

use emulator_syntax::ast;
use emulator_types::{RecordShape, Result, Type, bail};

use super::operator::{is_constructor, quantify};
use crate::bind::Binder;
use crate::bind::query::BoundQuery;
use crate::bind::scope::{Clause, ItemColumn};
use crate::plan::{Comparison, Derived, Expr, Op, Plan, Subquery, SubqueryKind};

/// An anonymous row of named values.
pub fn row_of(columns: Vec<ItemColumn>) -> Expr {
    let (names, fields): (Vec<_>, Vec<_>) =
        columns.into_iter().map(|it| (it.name, it.expr)).unzip();
    let known = |field: &Expr| {
        if field.ty == Type::UNKNOWN {
            Type::TEXT
        } else {
            field.ty
        }
    };
    let shape = Arc::new(RecordShape {
        ty: Type::RECORD,
        names,
        types: fields.iter().map(known).collect(),
        typmods: fields.iter().map(|field| field.typmod).collect(),
    });
    Expr {
        shape: Some(shape.clone()),
        ..Expr::new(Op::Row(shape), fields, Type::RECORD)
    }
}

/// An anonymous row whose fields are `f1`, `f2`, ...
pub fn numbered_row(fields: Vec<Expr>) -> Expr {
    row_of(
        (1..)
            .zip(fields)
            .map(|(at, field)| ItemColumn::new(format!("f{at}"), field))
            .collect(),
    )
}

impl Binder<'_> {
    fn inner_query(&mut self, query: &ast::Query) -> Result<BoundQuery> {
        if let Clause::Stored(clause) = self.level().clause {
            bail!(
                FEATURE_NOT_SUPPORTED,
                "cannot use subquery in {}",
                clause.trim_end_matches('s')
            );
        }
        let bound = self.typed_query(query)?;
        if let Some(written) = &mut self.written {
            written
                .subqueries
                .insert(self.program.subquery_count + 1, query.clone());
        }
        Ok(bound)
    }

    pub fn subquery_op(&mut self, kind: SubqueryKind, mut plan: Plan, output: Expr) -> Op {
        self.program.subquery_count += 1;
        Op::Subquery(Box::new(Subquery {
            kind,
            free: plan.free_slots(std::slice::from_ref(&output)),
            volatile: plan.is_volatile() || output.is_volatile(),
            plan,
            output,
            name: String::new(),
            id: self.program.subquery_count,
        }))
    }

    fn single_column(&mut self, query: &ast::Query) -> Result<(Plan, ItemColumn)> {
        let BoundQuery { plan, mut columns } = self.inner_query(query)?;
        match columns.pop() {
            Some(column) if columns.is_empty() => Ok((plan, column)),
            _ => bail!(SYNTAX_ERROR, "subquery must return only one column"),
        }
    }

    pub fn exists(&mut self, query: &ast::Query) -> Result<Expr> {
        let mut plan = self.inner_query(query)?.plan;
        // The select list is never evaluated, whatever it calls.
        if let Plan::Project { input, .. } = plan {
            plan = *input;
        }
        let op = self.subquery_op(SubqueryKind::Exists, plan, Expr::null(Type::BOOL));
        Ok(Expr::predicate(op, Vec::new()))
    }

    pub fn scalar_subquery(&mut self, query: &ast::Query) -> Result<Expr> {
        let (plan, ItemColumn { name, expr, .. }) = self.single_column(query)?;
        let mut op = self.subquery_op(SubqueryKind::Scalar, plan, expr.clone());
        if let Op::Subquery(subquery) = &mut op {
            subquery.name = name;
        }
        Ok(Expr {
            collation: expr.collation.passed_on(),
            ..expr.like(op, Vec::new())
        })
    }

    /// A subquery whose one row is taken whole.
    pub fn row_subquery(&mut self, query: &ast::Query) -> Result<Expr> {
        let BoundQuery { plan, columns } = self.inner_query(query)?;
        let row = row_of(columns);
        Ok(row.clone().like(
            self.subquery_op(SubqueryKind::Scalar, plan, row),
            Vec::new(),
        ))
    }

    pub fn array_subquery(&mut self, query: &ast::Query) -> Result<Expr> {
        let (plan, ItemColumn { expr: output, .. }) = self.single_column(query)?;
        let (kind, ty) = match self
            .catalog
            .element_of(output.ty)
            .filter(|_| self.catalog.is_array(output.ty))
        {
            Some(element) => (SubqueryKind::Stack(element), output.ty),
            None => (SubqueryKind::List, self.array_type(output.ty)?),
        };
        let shape = output.shape.clone();
        Ok(Expr {
            shape,
            collation: output.collation.passed_on(),
            ..Expr::new(self.subquery_op(kind, plan, output), Vec::new(), ty)
        })
    }

    pub fn quantified_query(
        &mut self,
        left: Expr,
        symbol: &str,
        all: bool,
        query: &ast::Query,
    ) -> Result<Expr> {
        let BoundQuery { plan, columns } = self.inner_query(query)?;
        let lefts = if is_constructor(&left) {
            left.args
        } else {
            vec![left]
        };
        if lefts.len() != columns.len() {
            let amount = if lefts.len() < columns.len() {
                "many"
            } else {
                "few"
            };
            bail!(SYNTAX_ERROR, "subquery has too {amount} columns");
        }
        let mut tests = Vec::new();
        for (left, column) in lefts.into_iter().zip(columns) {
            tests.push(self.test_operator(symbol, left, column.expr)?);
        }
        if let [test] = &mut tests[..] {
            let operand = test.args[1].like(Op::Operand(0), Vec::new());
            let list = self.list(plan, std::mem::replace(&mut test.args[1], operand));
            return Ok(quantify(tests.remove(0), list, all));
        }
        let is_special = |test: &Expr| {
            matches!(&test.op, Op::Call(call) if call.spelling.operator.is_some())
                || !Derived::among(&test.args).is_plain()
        };
        if tests.iter().any(is_special) {
            return Err(emulator_types::Error::unsupported(
                "comparing a row with a subquery by a user-defined operator or collation",
            ));
        }
        let symbol = symbol.rsplit('.').next().unwrap_or(symbol);
        let sides = tests
            .into_iter()
            .map(|mut test| (test.args.remove(0), test.args.remove(0)));
        let (left, right): (Vec<_>, Vec<_>) = sides.unzip();
        let (left, right) = (numbered_row(left), numbered_row(right));
        let pairs = self.field_pairs(
            left.like(Op::Operand(1), Vec::new()),
            right.like(Op::Operand(0), Vec::new()),
        )?;
        let list = self.list(plan, right);
        Ok(match (Comparison::from_symbol(symbol), all) {
            (Some(Comparison::Equal), false) => {
                Expr::predicate(Op::Member { rows: true }, vec![left, list])
            }
            (Some(comparison), _) => {
                let test = self.compare_rows(comparison, pairs)?;
                Expr::predicate(Op::Quantified { all }, vec![left, list, test])
            }
            (None, _) => bail!(
                FEATURE_NOT_SUPPORTED,
                "could not determine interpretation of row comparison operator {symbol}"
            ),
        })
    }

    fn list(&mut self, plan: Plan, output: Expr) -> Expr {
        Expr {
            collation: output.collation.passed_on(),
            ..Expr::new(
                self.subquery_op(SubqueryKind::List, plan, output),
                Vec::new(),
                Type::ANYARRAY,
            )
        }
    }
}
