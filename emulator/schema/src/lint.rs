//! Faults in PL/pgSQL functions, as plpgsql_check reports them to the Supabase CLI.
//!
//! Errors come from binding each statement, as `emulator check` does, and from following the paths
//! through the body. The warnings are those of variables and parameters that nothing reads.

use emulator_engine::catalog::{Function, Language, Oid, Schema};
use emulator_engine::{Database, Native, Session, check};
use emulator_syntax::ast::plpgsql::{
    Block, DeclarationKind, LoopKind, RaiseLevel, Step, StepKind, Target,
};
use emulator_types::{Error, Result, Type, bail, error};
use serde_json::{Value, json};

/// A line of a body, and what plpgsql_check calls the statement there.
type Place = Option<(u32, &'static str)>;

/// One fault in a function.
pub struct Issue {
    /// `error`, `warning` or `warning extra`.
    level: &'static str,
    report: Error,
    statement: Place,
}

impl Issue {
    pub fn is_error(&self) -> bool {
        self.level == "error"
    }

    /// In the form that the Supabase CLI prints.
    pub fn to_json(&self) -> Value {
        let mut issue = json!({"level": self.level, "message": self.report.message});
        if let Some((line, text)) = self.statement {
            issue["statement"] = json!({"lineNumber": line.to_string(), "text": text});
        }
        for (key, text) in [("hint", &self.report.hint), ("detail", &self.report.detail)] {
            if let Some(text) = text {
                issue[key] = json!(text);
            }
        }
        issue["sqlState"] = json!(if self.is_error() {
            self.report.code.code()
        } else {
            "00000"
        });
        issue
    }
}

/// The functions that have issues, by name, in these schemas or else in the project's own.
/// Trigger functions are passed over, as the Supabase CLI passes them over.
pub fn issues(database: &Database, schemas: &[String]) -> Result<Vec<(String, Vec<Issue>)>> {
    let mut session = Database::from_image(&database.image()?).session("postgres")?;
    session.begin()?;
    let catalog = session.catalog().clone();
    let is_chosen = |schema: &Schema| match schemas {
        [] => check::is_own_schema(&catalog, schema.oid),
        _ => schemas.contains(&schema.name),
    };
    let mut found = Vec::new();
    for function in catalog.functions() {
        let is_checked = function.language == Language::Plpgsql
            && function.returns != Type::TRIGGER
            && function.extension.is_none();
        if let Some(schema) = catalog
            .schema(function.schema)
            .filter(|it| is_checked && is_chosen(it))
        {
            found.push((
                format!("{}.{}", schema.name, function.name),
                examine(&mut session, function, None),
            ));
        }
    }
    found.retain(|(_, issues)| !issues.is_empty());
    Ok(found)
}

/// What the script of plpgsql_check declares as `_plpgsql_issues(function, table)`.
pub const ISSUES: Native = Native {
    symbol: "plpgsql_issues",
    body: |session, args| {
        let (oid, table) = (args[0].int()? as Oid, args[1].int()? as Oid);
        let function = session.catalog().function(oid).cloned();
        let Some(function) = function.filter(|it| it.language == Language::Plpgsql) else {
            bail!(
                INVALID_PARAMETER_VALUE,
                "function {oid} is not a plpgsql function"
            );
        };
        match (function.returns == Type::TRIGGER, table != 0) {
            (true, false) => bail!(INVALID_PARAMETER_VALUE, "missing trigger relation"),
            (false, true) => bail!(INVALID_PARAMETER_VALUE, "function is not trigger"),
            _ => {}
        }
        let table = Some(table).filter(|it| *it != 0);
        let issues = examine(session, &function, table);
        Ok(Value::from_iter(issues.iter().map(Issue::to_json))
            .to_string()
            .into())
    },
};

/// Like plpgsql_check, it stops at a function's first error. `table` is that of a trigger function.
fn examine(session: &mut Session, function: &Function, table: Option<Oid>) -> Vec<Issue> {
    let body = emulator_syntax::parse_plpgsql(&function.body).ok();
    let mut steps = Vec::new();
    body.iter().for_each(|body| gather(&body.block, &mut steps));
    // What only the emulator lacks is no fault of the function. `check` reports that.
    let mut faults = check::faults(session, function, table).into_iter();
    if let Some((line, report)) = faults.find(|(_, error)| !error.is_unsupported()) {
        let step = steps.iter().rfind(|step| step.line == line);
        let statement = Some((line, step.map_or("DECLARE", |step| called(&step.kind))));
        return vec![Issue {
            level: "error",
            report,
            statement,
        }];
    }
    let Some(body) = &body else {
        return Vec::new();
    };
    let mut issues = Vec::new();
    let mut add = |level, message: String, statement| {
        let report = error!(FUNCTION_EXECUTED_NO_RETURN_STATEMENT, "{message}");
        issues.push(Issue {
            level,
            report,
            statement,
        });
    };
    let gives_value = !function.returns_set
        && function.outputs().next().is_none()
        && ![Type::VOID, Type::EVENT_TRIGGER].contains(&function.returns);
    if gives_value && block_ending(&body.block) != Ending::Always {
        let level = if block_ending(&body.block) == Ending::Never {
            "error"
        } else {
            "warning extra"
        };
        add(
            level,
            "control reached end of function without RETURN".into(),
            None,
        );
    }
    for (level, message, statement) in idle_names(function, &body.block, &steps) {
        add(level, message, statement);
    }
    issues
}

/// The variables and parameters that nothing reads. Any other word of the same spelling counts as
/// a use, so this misses some and invents none.
fn idle_names(
    function: &Function,
    block: &Block,
    steps: &[&Step],
) -> Vec<(&'static str, String, Place)> {
    let words = words(&function.body);
    let count = |name: &str| {
        words
            .iter()
            .filter(|word| word.eq_ignore_ascii_case(name))
            .count()
    };
    let inner = steps.iter().filter_map(|step| match &step.kind {
        StepKind::Block(block) => Some(&**block),
        _ => None,
    });
    let mut found = Vec::new();
    for declared in [block]
        .into_iter()
        .chain(inner)
        .flat_map(|block| &block.declarations)
    {
        let (DeclarationKind::Variable { default, .. }, name) = (&declared.kind, &declared.name)
        else {
            continue;
        };
        let targets = steps.iter().flat_map(|step| targets(&step.kind));
        let writes = targets.filter(|target| target.name == *name).count();
        let (level, state) = match writes == 0 && default.is_none() {
            true => ("warning", "unused"),
            false => ("warning extra", "never read"),
        };
        if count(name) == 1 + writes {
            found.push((
                level,
                format!("{state} variable \"{name}\""),
                Some((declared.line, "DECLARE")),
            ));
        }
    }
    for (place, parameter) in function.parameters.iter().enumerate() {
        let number = format!("${}", place + 1);
        let name = parameter.name.as_ref().unwrap_or(&number);
        if !parameter.mode.is_output() && count(name) + count(&number) == 0 {
            found.push((
                "warning extra",
                format!("unused parameter \"{name}\""),
                None,
            ));
        }
    }
    found
}

/// What a statement assigns to.
fn targets(kind: &StepKind) -> Vec<&Target> {
    match kind {
        StepKind::Assign { target, .. } => vec![target],
        StepKind::Run {
            into: Some(into), ..
        } => into.targets.iter().collect(),
        StepKind::Fetch { targets, .. } => targets.iter().collect(),
        StepKind::Diagnostics { items, .. } => items.iter().map(|item| &item.0).collect(),
        _ => Vec::new(),
    }
}

/// The words of a body, outside its line comments.
fn words(body: &str) -> Vec<&str> {
    let code = body
        .lines()
        .filter(|line| !line.trim_start().starts_with("--"));
    let is_gap = |it: char| !it.is_alphanumeric() && it != '_' && it != '$';
    code.flat_map(|line| line.split(is_gap)).collect()
}

/// The lists of statements directly within a block.
fn block_bodies(block: &Block) -> impl Iterator<Item = &[Step]> {
    let handlers = block.handlers.iter().map(|handler| &handler.steps[..]);
    [&block.steps[..]].into_iter().chain(handlers)
}

/// The lists of statements directly within a statement, one for each way through it.
fn bodies(kind: &StepKind) -> Vec<&[Step]> {
    match kind {
        StepKind::Block(block) => block_bodies(block).collect(),
        StepKind::If {
            branches,
            otherwise,
        } => branches
            .iter()
            .map(|it| &it.1[..])
            .chain([&otherwise[..]])
            .collect(),
        StepKind::Case {
            branches,
            otherwise,
            ..
        } => branches
            .iter()
            .map(|it| &it.1[..])
            .chain(otherwise.as_deref())
            .collect(),
        StepKind::Loop { steps, .. } => vec![steps],
        _ => Vec::new(),
    }
}

fn gather<'a>(block: &'a Block, all: &mut Vec<&'a Step>) {
    let mut pending: Vec<_> = block_bodies(block).collect();
    while let Some(steps) = pending.pop() {
        all.extend(steps);
        pending.extend(steps.iter().flat_map(|step| bodies(&step.kind)));
    }
}

/// How often statements end the function, by `RETURN` or by raising an error.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Ending {
    Never,
    Sometimes,
    Always,
}

fn block_ending(block: &Block) -> Ending {
    either(block_bodies(block))
}

fn either<'a>(ways: impl IntoIterator<Item = &'a [Step]>) -> Ending {
    let endings = ways
        .into_iter()
        .map(|steps| steps.iter().map(ending).max().unwrap_or(Ending::Never));
    endings
        .reduce(|a, b| if a == b { a } else { Ending::Sometimes })
        .unwrap_or(Ending::Never)
}

fn ending(step: &Step) -> Ending {
    match &step.kind {
        StepKind::Return(_) => Ending::Always,
        StepKind::Raise(raise) if raise.level == RaiseLevel::Exception => Ending::Always,
        StepKind::Loop { kind, steps, .. } => match (&**kind, either([&steps[..]])) {
            (LoopKind::Forever, Ending::Sometimes | Ending::Always) => Ending::Always,
            (_, inside) => inside.min(Ending::Sometimes),
        },
        kind => either(bodies(kind)),
    }
}

fn called(kind: &StepKind) -> &'static str {
    use emulator_syntax::ast::plpgsql::RowSource::Dynamic;
    match kind {
        StepKind::Block(_) => "statement block",
        StepKind::Assign { .. } => "assignment",
        StepKind::If { .. } => "IF",
        StepKind::Case { .. } => "CASE",
        StepKind::Loop { kind, .. } => match **kind {
            LoopKind::Forever => "LOOP",
            LoopKind::While(_) => "WHILE",
            LoopKind::Integers { .. } => "FOR with integer loop variable",
            LoopKind::Rows { .. } => "FOR over SELECT rows",
            LoopKind::Cursor { .. } => "FOR over cursor",
            LoopKind::Elements { .. } => "FOREACH over array",
        },
        StepKind::Exit { .. } => "EXIT",
        StepKind::Return(_) => "RETURN",
        StepKind::ReturnNext(_) => "RETURN NEXT",
        StepKind::ReturnQuery(_) => "RETURN QUERY",
        StepKind::Raise(_) => "RAISE",
        StepKind::Assert { .. } => "ASSERT",
        StepKind::Perform(_) => "PERFORM",
        StepKind::Open { .. } => "OPEN",
        StepKind::Fetch { .. } => "FETCH",
        StepKind::Run {
            source: Dynamic { .. },
            ..
        } => "EXECUTE",
        _ => "SQL statement",
    }
}
