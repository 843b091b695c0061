//! `explain()`: the engine's plan of a request's statement. With `analyze`, the statement runs.

use emulator_engine::{Parameters, Prepared, Session};
use emulator_syntax::ast::{NamedOption, Statement};

use super::Done;
use crate::error::Result;
use crate::plan::Plan;
use crate::request::media::Explain;

pub fn run(
    session: &mut Session,
    plan: &Plan,
    parameters: Parameters,
    asked: &Explain,
) -> Result<Done> {
    let flags = asked.options.iter().map(|name| (*name, "on"));
    let options = (flags.chain([("format", asked.format)])).map(|(name, value)| NamedOption {
        name: name.into(),
        value: Some(value.into()),
    });
    let explain = Prepared::new(Statement::Explain {
        options: options.collect(),
        statement: Box::new(plan.statement.statement().clone()),
    });
    let rows = session.run_with(&explain, parameters)?.rows;
    let lines = rows
        .iter()
        .flatten()
        .map(|line| emulator_types::print(line, session) + "\n");
    Ok(Done {
        body: String::from_iter(lines).into(),
        ..Done::default()
    })
}
