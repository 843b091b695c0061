//! The bodies of functions that are written as `RETURN` or `BEGIN ATOMIC`. Postgres keeps them
//! bound, so it knows what they depend on, and prints them with names that hold on any search path.

use super::Inspector;
use crate::bind::{self, Body};
use crate::catalog::Function;
use crate::execute::in_function;

/// `None` for another kind of body, and for one that can no longer be bound.
pub(super) fn bound(session: &mut dyn Inspector, function: &Function) -> Option<Body> {
    let bind = |session: &mut (dyn Inspector + 'static)| bind::define_body(session, function);
    (function.standard_body).then(|| in_function(session, None, &function.settings, bind).ok())?
}

/// `pg_get_function_sqlbody`.
pub(super) fn text(session: &mut dyn Inspector, function: &Function) -> Option<String> {
    let written = || {
        format!(
            "BEGIN ATOMIC\n {};\nEND",
            function.body.trim_end_matches(';')
        )
    };
    match bound(session, function) {
        Some(body) => Some(body.text(session, function)),
        None => function.standard_body.then(written),
    }
}
