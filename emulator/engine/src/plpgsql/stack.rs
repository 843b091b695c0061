//! The PL/pgSQL calls that are running, for the context of errors and for `GET DIAGNOSTICS`.

use std::sync::Arc;

use emulator_types::Type;

use super::Host;
use super::program::Location;
use crate::catalog::Oid;

/// Outermost first.
#[derive(Default)]
pub(crate) struct CallStack(Vec<Call>);

struct Call {
    function: Option<Oid>,
    /// Where it last handed over to SQL, which is the only way to a deeper call.
    location: Location,
    statement: Option<Arc<str>>,
}

impl CallStack {
    pub(super) fn push(&mut self, function: Option<Oid>, location: Location) {
        self.0.push(Call {
            function,
            location,
            statement: None,
        });
    }

    pub(super) fn pop(&mut self) {
        self.0.pop();
    }

    pub(super) fn mark(&mut self, location: Location, statement: Option<&Arc<str>>) {
        if let Some(call) = self.0.last_mut() {
            (call.location, call.statement) = (location, statement.cloned());
        }
    }
}

/// One call's line of a context. `function` is `None` for a `DO` block.
pub(super) fn call_line(session: &dyn Host, function: Option<Oid>, location: Location) -> String {
    let name = function.and_then(|oid| session.reg_name(Type::REGPROCEDURE, oid));
    let name = name.as_deref().unwrap_or("inline_code_block");
    match location.line {
        0 => format!("PL/pgSQL function {name}"),
        line => format!("PL/pgSQL function {name} line {line} {}", location.activity),
    }
}

pub(super) fn statement_line(text: &str) -> String {
    format!("SQL statement \"{text}\"")
}

/// The innermost call's context, followed by the lines of those that led to it.
pub(super) fn with_callers(session: &dyn Host, context: String) -> String {
    let mut lines = vec![context];
    for call in session.call_stack().0.iter().rev().skip(1) {
        lines.extend(call.statement.as_deref().map(statement_line));
        lines.push(call_line(session, call.function, call.location));
    }
    lines.join("\n")
}
