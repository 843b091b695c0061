//! The PL/pgSQL calls that are running, for the context of errors and for `GET DIAGNOSTICS`.

use std::sync::Arc;

use emulator_types::{SqlState, Type};

use super::Host;
use super::program::Location;
use crate::catalog::Oid;

#[derive(Default)]
pub(crate) struct CallStack {
    /// Outermost first.
    calls: Vec<Call>,
    /// The SQLSTATEs of refusals from which an enclosing block, in a migration or seed, would
    /// recover.
    pub(super) expected: Vec<SqlState>,
}

struct Call {
    function: Option<Oid>,
    /// Where it last handed over to SQL, which is the only way to a deeper call.
    location: Location,
    statement: Option<Arc<str>>,
}

impl CallStack {
    /// Whether the running code is ready for Supabase to refuse it with this code.
    pub(crate) fn expects(&self, code: SqlState) -> bool {
        self.expected.contains(&code)
    }

    /// The function that is running, and the line of its body.
    pub(crate) fn innermost(&self) -> Option<(Oid, u32)> {
        let call = self.calls.last()?;
        Some((call.function?, call.location.line))
    }

    pub(super) fn push(&mut self, function: Option<Oid>, location: Location) {
        self.calls.push(Call {
            function,
            location,
            statement: None,
        });
    }

    pub(super) fn pop(&mut self) {
        self.calls.pop();
    }

    pub(super) fn mark(&mut self, location: Location, statement: Option<&Arc<str>>) {
        if let Some(call) = self.calls.last_mut() {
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
    for call in session.call_stack().calls.iter().rev().skip(1) {
        lines.extend(call.statement.as_deref().map(statement_line));
        lines.push(call_line(session, call.function, call.location));
    }
    lines.join("\n")
}
