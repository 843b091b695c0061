//! Binding a stored [`Definition`]. The first binding records which object each name means (its
//! "pins"), and later ones replay that record.

use std::sync::Arc;

use emulator_syntax::ast;
use emulator_types::{CastContext, Result, Type, Volatility, bail, error};

use super::compile::{Bound, compile};
use super::deparse::Printer;
use super::names::Names;
use super::query::BoundQuery;
use super::scope::{Clause, Item, ItemColumn, Scope};
use super::{Binder, Context, Purpose};
use crate::catalog::{Catalog, Definition, DefinitionKind, Oid, Pins, Relation};
use crate::plan::{Callee, Conversion, Expr, Op, Parameters, Plan, Program, Slot};

impl DefinitionKind {
    fn clause(self) -> Clause {
        match self {
            Self::Default => Clause::Stored("DEFAULT expressions"),
            Self::Check | Self::DomainCheck => Clause::Stored("check constraints"),
            Self::Generated => Clause::Stored("column generation expressions"),
            Self::IndexKey => Clause::Stored("index expressions"),
            Self::IndexPredicate => Clause::Stored("index predicates"),
            Self::TriggerWhen => Clause::Stored("trigger WHEN conditions"),
            Self::Transform => Clause::Stored("transform expressions"),
            Self::Policy | Self::View => Clause::Plain("policy expressions"),
        }
    }

    /// For a condition, its name in a message.
    fn construct(self) -> Option<&'static str> {
        match self {
            Self::Check | Self::DomainCheck => Some("CHECK"),
            Self::IndexPredicate => Some("WHERE"),
            Self::Policy => Some("POLICY"),
            Self::TriggerWhen => Some("WHEN"),
            _ => None,
        }
    }
}

/// A column of a view.
#[derive(Clone, Debug)]
pub struct ViewColumn {
    pub name: String,
    pub ty: Type,
    pub typmod: i32,
    /// The relation and column position that it shows unchanged, if it does.
    pub origin: Option<(Oid, usize)>,
    /// Fails where two met.
    pub collation: Result<Option<crate::catalog::Collation>>,
}

impl Definition {
    /// Whether an expression may give another value each time.
    pub(crate) fn is_volatile(&self, session: &dyn Context) -> Result<bool> {
        let mut binder = Binder::new(session, Purpose::Define, Parameters::default());
        Ok(binder.over_new_rows(self)?.0.is_volatile())
    }

    /// The collation of an expression, if that is one that SQL made.
    pub(crate) fn collation(&self, session: &dyn Context) -> Result<Option<Oid>> {
        let mut binder = Binder::new(session, Purpose::Define, Parameters::default());
        Ok(binder.over_new_rows(self)?.0.collation.declared())
    }

    /// Whether an expression reads more than its row.
    pub(crate) fn is_mutable(&self, session: &dyn Context) -> Result<bool> {
        let mut binder = Binder::new(session, Purpose::Define, Parameters::default());
        let expr = binder.over_new_rows(self)?.0;
        Ok(expr.any(&mut |it| is_mutable(session.catalog(), it)))
    }

    /// For each row of its subject, the positions that an expression reads, singly or as a whole row.
    pub(crate) fn positions_read(&self, session: &dyn Context) -> Result<Vec<Vec<usize>>> {
        let mut binder = Binder::new(session, Purpose::Define, Parameters::default());
        let (expr, rows) = binder.over_new_rows(self)?;
        let read = |row: &Vec<Slot>| {
            (0..row.len())
                .filter(|at| expr.reads_any(&[row[*at]]))
                .collect()
        };
        Ok(rows.iter().map(read).collect())
    }

    /// An expression over rows that fill the program's first slots.
    pub(crate) fn compile(&self, session: &dyn Context) -> Bound<Program> {
        compile(session, Parameters::default(), |binder| {
            let (expr, _) = binder.over_new_rows(self)?;
            Ok(BoundQuery {
                plan: Plan::Unit,
                columns: vec![ItemColumn::new(String::new(), expr)],
            })
        })
    }

    /// The text that `pg_get_expr` gives.
    pub(crate) fn deparse(&self, session: &dyn Context) -> Result<String> {
        self.text(session, false)
    }

    /// As [`Self::deparse`]. If `pretty`, it has only the parentheses that it needs.
    pub(crate) fn text(&self, session: &dyn Context, pretty: bool) -> Result<String> {
        let (written, mut binder) = (self.expr()?, self.binder(session));
        let rows = binder.subject_slots(self);
        let rows: Vec<&[Slot]> = rows.iter().map(Vec::as_slice).collect();
        let items = binder.subject_items(self, &rows);
        let bind = |binder: &mut Binder| binder.definition_body(self, written, &rows).ok();
        let mut printed = Printer::new(binder, pretty).stored(items, bind);
        if let (ast::ExprKind::Row(_), Some(text)) = (&written.kind, &mut printed) {
            // Its cast to the column's type was not written.
            text.truncate(
                text.rfind(")::")
                    .filter(|_| !text.ends_with(')'))
                    .map_or(text.len(), |at| at + 1),
            );
        }
        Ok(printed.unwrap_or_else(|| format!("({})", self.sql())))
    }

    /// A binder that reads names as the definition meant them.
    fn binder<'s>(&self, session: &'s dyn Context) -> Binder<'s> {
        let mut binder = Binder::new(session, Purpose::Define, Parameters::default());
        binder.scope = Scope::of_definition(&self.pins, binder.scope.role);
        binder
    }

    /// The columns of a view's query.
    pub(crate) fn view_columns(&self, session: &dyn Context) -> Result<Vec<ViewColumn>> {
        Ok(view_columns(
            self.binder(session).typed_query(self.query()?)?,
        ))
    }

    /// A view's query.
    pub(crate) fn compile_query(&self, session: &dyn Context) -> Bound<Program> {
        compile(session, Parameters::default(), |binder| {
            binder.in_definition(self, binder.scope.role, |it| it.typed_query(self.query()?))
        })
    }
}

/// The text that `pg_get_viewdef` gives. `None` if the relation has no query.
pub(crate) fn view_text(session: &dyn Context, view: &Relation, pretty: bool) -> Option<String> {
    let definition = view.query.as_ref()?;
    let names: Vec<String> = view.columns.iter().map(|it| it.name.clone()).collect();
    let printed =
        Printer::new(definition.binder(session), pretty).view(definition.query().ok()?, &names);
    Some(printed.unwrap_or_else(|| format!(" {};", definition.sql())))
}

fn view_columns(query: BoundQuery) -> Vec<ViewColumn> {
    let column = |column: ItemColumn| ViewColumn {
        collation: super::expression::collation::column_collation(&column.name, &column.expr),
        name: column.name,
        ty: column.expr.ty,
        typmod: column.expr.typmod,

        origin: column
            .origin
            .map(|origin| (origin.relation, origin.position)),
    };
    query.columns.into_iter().map(column).collect()
}

/// Binds a definition's text for the first time, and records in it which object each name means.
fn record<T>(
    session: &dyn Context,
    definition: &mut Definition,
    bind: impl FnOnce(&mut Binder, &Definition) -> Result<T>,
) -> Result<T> {
    let mut binder = Binder::new(session, Purpose::Define, Parameters::default());
    binder.scope = Scope {
        names: Names::Record(Pins::default()),
        is_statement: false,
        ..binder.scope
    };
    let bound = bind(&mut binder, definition)?;
    if let Names::Record(pins) = binder.scope.names {
        definition.pins = Arc::new(pins);
    }
    definition.uses = binder.uses;
    definition.has_subquery = binder.program.subquery_count > 0;
    Ok(bound)
}

/// Binds an expression for storing. `subject` must be in the catalog already. With a `target`,
/// the value is cast to it as in an assignment; conditions are boolean by their kind.
pub fn define_expression(
    session: &dyn Context,
    source: &ast::Sourced<ast::Expr>,
    subject: Option<Oid>,
    kind: DefinitionKind,
    target: Option<(Type, i32)>,
) -> Result<Definition> {
    let subject = subject
        .filter(|_| kind != DefinitionKind::Default)
        .and_then(|oid| session.catalog().relation(oid));
    let subject = subject.map(|subject| (subject.oid, subject.name.clone()));
    let mut definition = Definition::new(&source.text, kind);
    (definition.subject, definition.target) = (subject, target);
    let expr = record(session, &mut definition, |binder, definition| {
        let rows = binder.subject_slots(definition);
        binder.definition_body(
            definition,
            &source.node,
            &rows.iter().map(Vec::as_slice).collect::<Vec<_>>(),
        )
    })?;
    definition.result = expr.ty;
    let refusal = match kind {
        DefinitionKind::Generated => "generation expression is not immutable",
        DefinitionKind::IndexKey => "functions in index expression must be marked IMMUTABLE",
        DefinitionKind::IndexPredicate => "functions in index predicate must be marked IMMUTABLE",
        _ => return Ok(definition),
    };
    if expr.any(&mut |it| is_mutable(session.catalog(), it)) {
        bail!(INVALID_OBJECT_DEFINITION, "{refusal}");
    }
    Ok(definition)
}

/// Whether a type's text depends on settings or on the catalog.
fn has_mutable_text(catalog: &Catalog, ty: Type) -> bool {
    use emulator_types::Category::{Array, Composite, Enum, Range};
    let ty = catalog.base_of(ty);
    let is_styled = [
        Type::DATE,
        Type::TIMESTAMP,
        Type::TIMESTAMPTZ,
        Type::INTERVAL,
        Type::MONEY,
    ]
    .contains(&ty);
    is_styled || ty.is_reg() || matches!(catalog.category_of(ty), Array | Composite | Enum | Range)
}

fn is_mutable(catalog: &Catalog, expr: &Expr) -> bool {
    match &expr.op {
        // Postgres sees through `text || other` to the cast of the other.
        Op::Call(call)
            if expr.ty == Type::TEXT
                && call.callee.name() == "||"
                && matches!(call.callee, Callee::Builtin(_)) =>
        {
            expr.args.iter().any(|it| has_mutable_text(catalog, it.ty))
        }
        Op::Cast(cast)
            if expr.args[0].ty != Type::UNKNOWN
                && matches!(cast.conversion, Conversion::Text(..)) =>
        {
            has_mutable_text(catalog, expr.args[0].ty) || has_mutable_text(catalog, expr.ty)
        }
        Op::Call(call) => call.callee.volatility() != Volatility::Immutable,
        Op::Cast(cast) if cast.conversion.volatility() != Volatility::Immutable => true,
        // These casts read the time zone.
        Op::Cast(_) => {
            let types = [expr.args[0].ty, expr.ty];
            types[0] != Type::UNKNOWN && types[0] != types[1] && types.contains(&Type::TIMESTAMPTZ)
        }
        // Dates and times in a path may be read in the session's time zone.
        Op::JsonQuery(_) => {
            let path = expr.args[1].as_constant().and_then(|it| it.as_text());
            path.is_none_or(|path| path.contains(".date") || path.contains(".time"))
                || expr.args[4..]
                    .iter()
                    .any(|it| matches!(it.ty, Type::TIMESTAMPTZ | Type::TIMETZ))
        }
        Op::Role { .. } => true,
        _ => false,
    }
}

/// Binds the query of a view or materialized view for storing.
pub fn define_view(
    session: &dyn Context,
    source: &ast::Sourced<ast::Query>,
) -> Result<(Definition, Vec<ViewColumn>)> {
    let mut definition = Definition::new(&source.text, DefinitionKind::View);
    let bound = record(session, &mut definition, |binder, _| {
        binder.typed_query(&source.node)
    })?;
    Ok((definition, view_columns(bound)))
}

impl Binder<'_> {
    /// Slots for each row that a definition reads. In a new binder they start at 0.
    fn subject_slots(&mut self, definition: &Definition) -> Vec<Vec<Slot>> {
        let count = if definition.kind == DefinitionKind::TriggerWhen {
            2
        } else {
            1
        };
        (0..count)
            .map(|_| self.new_slots(definition.row_width(self.catalog)))
            .collect()
    }

    /// A stored expression, and the slots of each row that it reads.
    fn over_new_rows(&mut self, definition: &Definition) -> Result<(Expr, Vec<Vec<Slot>>)> {
        let rows = self.subject_slots(definition);
        let slices: Vec<&[Slot]> = rows.iter().map(Vec::as_slice).collect();
        Ok((
            self.stored_expr(definition, self.scope.role, &slices)?,
            rows,
        ))
    }

    /// A stored expression over the rows in the given slots, reading other tables as `role`.
    pub(super) fn stored_expr(
        &mut self,
        definition: &Definition,
        role: Oid,
        rows: &[&[Slot]],
    ) -> Result<Expr> {
        self.in_definition(definition, role, |binder| {
            binder.definition_body(definition, definition.expr()?, rows)
        })
    }

    fn definition_body(
        &mut self,
        definition: &Definition,
        expr: &ast::Expr,
        rows: &[&[Slot]],
    ) -> Result<Expr> {
        let Definition { kind, target, .. } = *definition;
        let items = self.subject_items(definition, rows);
        let bound = self.over(items, kind.clause(), |binder| binder.expr(expr))?;
        match (kind.construct(), target) {
            (Some(construct), _) => self.argument_of(construct, bound, Type::BOOL),
            (None, Some(target)) if !target.0.is_polymorphic() => self
                .try_coerce(bound, target, CastContext::Assignment)?
                .map_err(|bound| {
                    let (to, from) = (self.type_name(target.0), self.type_name(bound.ty));
                    let what = if kind == DefinitionKind::Default {
                        "default expression"
                    } else {
                        "expression"
                    };
                    error!(
                        DATATYPE_MISMATCH,
                        "column is of type {to} but {what} is of type {from}"
                    )
                    .with_hint("You will need to rewrite or cast the expression.")
                }),
            _ => self.typed(bound),
        }
    }

    fn subject_items(&mut self, definition: &Definition, rows: &[&[Slot]]) -> Vec<Item> {
        if let (DefinitionKind::DomainCheck, Some((ty, typmod)), [[slot]]) =
            (definition.kind, definition.target, rows)
        {
            let (ty, typmod) = self.catalog.base_type(ty, typmod);
            return vec![Item::new(
                None,
                vec![ItemColumn::new(
                    "value",
                    Expr::slot(*slot, ty).with_typmod(typmod),
                )],
            )];
        }
        let Some((oid, name)) = &definition.subject else {
            return Vec::new();
        };
        let Some(subject) = self.catalog.relation(*oid) else {
            return Vec::new();
        };
        let names = if definition.kind == DefinitionKind::TriggerWhen {
            vec!["old", "new"]
        } else {
            vec![&**name]
        };
        let item = |(name, slots): (&str, &&[Slot])| Item {
            name: Some(name.to_owned()),
            ..self.relation_item(subject, slots, None)
        };
        names.into_iter().zip(rows).map(item).collect()
    }
}
