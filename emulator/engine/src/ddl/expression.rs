//! Making the expressions that the catalog keeps.

use emulator_syntax::ast::{Expr, ExprKind, Literal, Sourced};
use emulator_types::{Result, Type};

use super::Editor;
use crate::bind::define_expression;
use crate::catalog::{Definition, DefinitionKind, Oid, Use};
use crate::outcome::syntax_error;

/// Binds SQL text that the engine wrote, whose positions would mean nothing to the user.
pub(super) fn define_text(
    session: &mut dyn Editor,
    text: String,
    subject: Option<Oid>,
    kind: DefinitionKind,
    target: Option<(Type, i32)>,
) -> Result<Definition> {
    let node = emulator_syntax::parse_expression(&text).map_err(syntax_error);
    let defined = node.and_then(|node| {
        define_expression(session, &Sourced { node, text }, subject, kind, target)
    });
    defined.map_err(|mut error| {
        error.position = None;
        error
    })
}

/// A text that an expression shares with its copies. A copy is read from the printed text, and may
/// then print otherwise: the cast of an `IN` list moves to its elements.
pub(super) fn comparable_text(session: &mut dyn Editor, expression: &Definition) -> Result<String> {
    let text = expression.deparse(session)?;
    let subject = expression.subject.as_ref().map(|it| it.0);
    let copy = define_text(session, text, subject, expression.kind, expression.target)?;
    copy.deparse(session)
}

/// Binds an expression over a table's row, if one was written.
pub(super) fn define_optional(
    session: &mut dyn Editor,
    source: Option<&Sourced<Expr>>,
    table: Oid,
    kind: DefinitionKind,
) -> Result<Option<Definition>> {
    let Some(source) = source else {
        return Ok(None);
    };
    let bind = |it: &dyn Editor| Ok((define_expression(it, source, Some(table), kind, None)?, ()));
    Ok(Some(super::locks::define(session, bind)?.0))
}

/// Binds the default of a column or domain. Postgres keeps none for a bare NULL.
pub(super) fn define_default(
    session: &mut dyn Editor,
    source: &Sourced<Expr>,
    target: (Type, i32),
) -> Result<Option<Definition>> {
    let overrides_domain = session.catalog().base_type(target.0, target.1).0 != target.0;
    // Postgres keeps a NULL that a function must first fit to the column's length.
    let is_fitted = target.1 >= 0 && target.0 != Type::INTERVAL;
    if source.node.kind == ExprKind::Literal(Literal::Null) && !overrides_domain && !is_fitted {
        return Ok(None);
    }
    define_expression(session, source, None, DefinitionKind::Default, Some(target)).map(Some)
}

/// The positions of a table's columns that an expression reads.
pub(super) fn columns_read(definition: &Definition, table: Oid) -> Vec<usize> {
    let position = |used: &Use| match used {
        Use::Column(relation, position) if *relation == table => Some(*position),
        _ => None,
    };
    definition.uses().iter().filter_map(position).collect()
}
