//! The counts, set against a catalog.

use std::collections::BTreeSet;

use emulator_engine::catalog::{
    Catalog, Function, Language, Origin, PUBLIC, Policy, PolicyCommand, Privileges, Relation,
};
use emulator_engine::watch::{Coverage, Event};
use emulator_syntax::ast::plpgsql::{Block, Step, StepKind};
use serde::Serialize;

use crate::{is_constant, is_of_project, name_in, relations};

const COMMANDS: [(PolicyCommand, Privileges); 4] = [
    (PolicyCommand::Select, Privileges::SELECT),
    (PolicyCommand::Insert, Privileges::INSERT),
    (PolicyCommand::Update, Privileges::UPDATE),
    (PolicyCommand::Delete, Privileges::DELETE),
];

/// What `GET /coverage` answers.
#[derive(Default, Serialize)]
pub struct Report {
    pub(crate) policies: Vec<PolicyUse>,
    pub(crate) functions: Vec<FunctionUse>,
    pub(crate) triggers: Vec<TriggerUse>,
}

/// One policy under one command.
#[derive(Serialize)]
pub(crate) struct PolicyUse {
    pub table: String,
    pub name: String,
    pub command: &'static str,
    pub allowed: u64,
    pub refused: u64,
    /// Which of `allowed` and `refused` are zero, though the policy could give that answer.
    pub never: Vec<&'static str>,
    #[serde(flatten)]
    pub origin: Option<Origin>,
}

#[derive(Serialize)]
pub(crate) struct FunctionUse {
    pub name: String,
    pub calls: u64,
    /// Each line of the file on which a PL/pgSQL statement starts.
    pub lines: Vec<LineUse>,
    #[serde(flatten)]
    pub origin: Option<Origin>,
}

#[derive(Serialize)]
pub(crate) struct LineUse {
    pub line: u32,
    pub runs: u64,
}

#[derive(Serialize)]
pub(crate) struct TriggerUse {
    pub table: String,
    pub name: String,
    pub calls: u64,
    #[serde(flatten)]
    pub origin: Option<Origin>,
}

impl Report {
    /// For all that the catalog has beside Supabase's own objects and those of extensions.
    pub fn new(catalog: &Catalog, coverage: &Coverage) -> Self {
        let count = |event| coverage.count(catalog, event);
        let is_listed =
            |origin: &Option<Origin>| origin.is_none() || is_of_project(origin.as_ref());
        let mut report = Self::default();
        for (name, table) in relations(catalog) {
            for policy in table.policies.iter().filter(|it| is_listed(&it.origin)) {
                for command in commands(catalog, table, policy) {
                    let allowed = count(Event::Allowed(table, policy, command));
                    let refused = count(Event::Refused(table, policy, command));
                    let ways = [("allowed", allowed, false), ("refused", refused, true)];
                    let never = ways.into_iter().filter(|(_, times, unless)| {
                        *times == 0 && !is_always(policy, command, *unless)
                    });
                    report.policies.push(PolicyUse {
                        table: name.clone(),
                        name: policy.name.clone(),
                        command: command.keyword(),
                        allowed,
                        refused,
                        never: never.map(|(way, ..)| way).collect(),
                        origin: policy.origin.clone(),
                    });
                }
            }
            let triggers = table.triggers.iter().filter(|it| is_listed(&it.origin));
            report.triggers.extend(triggers.map(|trigger| TriggerUse {
                table: name.clone(),
                name: trigger.name.clone(),
                calls: count(Event::Fired(table, trigger)),
                origin: trigger.origin.clone(),
            }));
        }
        let functions = catalog.functions();
        for function in functions.filter(|it| it.extension.is_none() && is_listed(&it.origin)) {
            let used = |line| LineUse {
                line: function.body_origin(line).map_or(line, |it| it.line),
                runs: count(Event::Ran(function, line)),
            };
            report.functions.push(FunctionUse {
                name: name_in(catalog, function.schema, &function.name),
                calls: count(Event::Called(function)),
                lines: lines(function).into_iter().map(used).collect(),
                origin: function.origin.clone(),
            });
        }
        (report.functions)
            .sort_by_key(|it| (it.name.clone(), it.origin.as_ref().map(|it| it.line)));
        report
    }
}

/// The commands that a policy is for. Of `ALL`, those that a grant lets one of its roles try.
fn commands(catalog: &Catalog, table: &Relation, policy: &Policy) -> Vec<PolicyCommand> {
    if policy.command != PolicyCommand::All {
        return vec![policy.command];
    }
    let mut roles = policy.roles.clone();
    if roles.contains(&PUBLIC) {
        let of_api = ["anon", "authenticated"].map(|name| catalog.role_named(name));
        roles = of_api.into_iter().flatten().map(|role| role.oid).collect();
    }
    let is_granted = |privilege| {
        roles.iter().any(|role| {
            catalog.has_table_privilege(*role, table, privilege)
                || catalog.has_any_column_privilege(*role, table, privilege)
        })
    };
    let is_closed = !COMMANDS.iter().any(|(_, privilege)| is_granted(*privilege));
    let open = COMMANDS.iter().filter(|it| is_closed || is_granted(it.1));
    open.map(|(command, _)| *command).collect()
}

/// Whether a policy gives this answer to every row under a command.
fn is_always(policy: &Policy, command: PolicyCommand, answer: bool) -> bool {
    let using = policy.using.as_ref();
    let check = policy.with_check.as_ref().or(using);
    let expressions = match command {
        PolicyCommand::Insert => [check, None],
        PolicyCommand::Update => [using, check],
        _ => [using, None],
    };
    (expressions.into_iter().flatten()).all(|it| is_constant(it.sql(), answer))
}

/// The lines of a function's body on which a PL/pgSQL statement starts.
fn lines(function: &Function) -> BTreeSet<u32> {
    let mut lines = BTreeSet::new();
    if function.language == Language::Plpgsql
        && let Ok(body) = emulator_syntax::parse_plpgsql(&function.body)
    {
        add_block(&body.block, &mut lines);
    }
    lines
}

fn add_block(block: &Block, lines: &mut BTreeSet<u32>) {
    add_steps(&block.steps, lines);
    (block.handlers.iter()).for_each(|handler| add_steps(&handler.steps, lines));
}

fn add_steps(steps: &[Step], lines: &mut BTreeSet<u32>) {
    for step in steps {
        match &step.kind {
            StepKind::Null => continue,
            StepKind::Block(block) => add_block(block, lines),
            StepKind::If {
                branches,
                otherwise,
            } => {
                branches.iter().for_each(|it| add_steps(&it.1, lines));
                add_steps(otherwise, lines);
            }
            StepKind::Case {
                branches,
                otherwise,
                ..
            } => {
                branches.iter().for_each(|it| add_steps(&it.1, lines));
                add_steps(otherwise.as_deref().unwrap_or_default(), lines);
            }
            StepKind::Loop { steps, .. } => add_steps(steps, lines),
            _ => {}
        }
        lines.insert(step.line);
    }
}
