//! Binding and printing the body of a function that is written as `RETURN` or `BEGIN ATOMIC`.

use std::collections::BTreeSet;
use std::sync::Arc;

use emulator_syntax::ast::{QueryBody, Statement};
use emulator_syntax::quote_identifier;
use emulator_types::{Result, Type};

use super::deparse::Printer;
use super::names::Names;
use super::scope::Scope;
use super::{Binder, Context, Purpose};
use crate::catalog::{Function, Pins, Use};
use crate::outcome::syntax_error;
use crate::plan::Parameters;

/// The statements, with what their names mean.
pub(crate) struct Body {
    statements: Vec<(Statement, String)>,
    pins: Arc<Pins>,
    pub uses: BTreeSet<Use>,
}

fn binder<'s>(session: &'s dyn Context, function: &'s Function, types: &'s [Type]) -> Binder<'s> {
    let parameters = Parameters {
        values: &[],
        types,
        variables: Some(function),
    };
    Binder::new(session, Purpose::Define, parameters)
}

/// The session must have the function's search path.
pub(crate) fn define_body(session: &dyn Context, function: &Function) -> Result<Body> {
    let types = function.input_types();
    let mut binder = binder(session, function, &types);
    binder.scope.names = Names::Record(Pins::default());
    let mut statements = Vec::new();
    for parsed in emulator_syntax::parse_statements(&function.body).map_err(syntax_error)? {
        binder.statement(&parsed.statement, true)?;
        statements.push((parsed.statement, function.body[parsed.span].to_owned()));
    }
    let pins = match binder.scope.names {
        Names::Record(pins) => Arc::new(pins),
        _ => Arc::default(),
    };
    Ok(Body {
        statements,
        pins,
        uses: binder.uses,
    })
}

impl Body {
    /// As Postgres prints it. A statement of a form that is not printed stays as it was written.
    pub fn text(&self, session: &dyn Context, function: &Function) -> String {
        let types = function.input_types();
        let printer = || {
            let mut binder = binder(session, function, &types);
            binder.scope = Scope {
                is_statement: true,
                ..Scope::of_definition(&self.pins, binder.scope.role)
            };
            let names = function
                .inputs()
                .map(|it| it.name.as_deref().map(|it| quote_identifier(it).into()));
            Printer::new(binder, false).in_function(&function.name, names.collect())
        };
        if let [(Statement::Query(query), _)] = &self.statements[..]
            && let QueryBody::Select(select) = &query.body
            && let ([item], []) = (&select.items[..], &select.from[..])
            && !function.body.ends_with(';')
            && let Some(text) = printer().returned(&item.expr)
        {
            return format!("RETURN {text}");
        }
        let each = self.statements.iter().map(|(statement, written)| {
            (printer().statement(statement)).unwrap_or_else(|| format!(" {written}")) + ";\n"
        });
        format!("BEGIN ATOMIC\n{}END", String::from_iter(each))
    }
}
