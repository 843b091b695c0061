//! A SQL-standard function body, kept so that it runs and prints with the names that it meant.

use std::sync::Arc;

use emulator_syntax::ast::StandardBody;

use super::deparse::Printer;
use super::names::Names;
use super::{Binder, Context, Purpose};
use crate::catalog::{Definition, DefinitionKind, Function, Pins};
use crate::plan::Parameters;
use emulator_types::Type;

fn binder<'a>(
    session: &'a dyn Context,
    function: &'a Function,
    types: &'a [Type],
    names: Names,
) -> Binder<'a> {
    let parameters = Parameters {
        values: &[],
        types,
        variables: Some(function),
    };
    let mut binder = Binder::new(session, Purpose::Define, parameters);
    binder.scope.names = names;
    binder
}

/// Records which object each name means. The function's own check reports any error.
pub(crate) fn define_body(
    session: &dyn Context,
    function: &Function,
    body: &StandardBody,
) -> Definition {
    let types = function.input_types();
    let mut binder = binder(session, function, &types, Names::Record(Pins::default()));
    for (_, statement) in &body.statements {
        let _ = binder.statement(statement, true);
        binder.scope.levels.clear();
    }
    let mut definition = Definition::new(&body.written, DefinitionKind::Default);
    if let Names::Record(pins) = binder.scope.names {
        definition.pins = Arc::new(pins);
    }
    definition.uses = binder.uses;
    definition
}

/// `pg_get_function_sqlbody`.
pub(crate) fn body_text(session: &dyn Context, function: &Function) -> Option<String> {
    let Some(definition) = &function.written_body else {
        // Data of format version 1 has only the statements.
        let statements = function.body.trim().trim_end_matches(';');
        return (function.standard_body).then(|| format!("BEGIN ATOMIC\n {statements};\nEND"));
    };
    let (types, body) = (
        function.input_types(),
        emulator_syntax::parse_standard_body(definition.sql()).ok()??,
    );
    let binder = binder(
        session,
        function,
        &types,
        Names::Replay(definition.pins.clone()),
    );
    let printed = Printer::new(binder, false).body(function, &body);
    Some(printed.unwrap_or_else(|| definition.sql().to_owned()))
}
