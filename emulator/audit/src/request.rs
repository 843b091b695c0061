//! A call of the API, as the SQL that it comes to and as the supabase-js that sends it.

use std::collections::HashSet;

use emulator_engine::catalog::{Catalog, Function, Relation};
use emulator_syntax::quote_identifier;
use emulator_types::{Category, Result, SqlState, Type};
use serde_json::{Map, Value as Json};

use crate::Action;
use crate::stage::{Actor, Answer, Stage, Text, literal};

/// More rows of a view or function than this are not looked at.
const MOST_ROWS: usize = 5000;

/// Values by the position of a column, or of a function's input.
pub type Values = Vec<(usize, Text)>;

#[derive(Clone)]
pub enum Request<'a> {
    /// The rows that have these values.
    Select(&'a Relation, Values),
    Insert(&'a Relation, Values),
    /// The new values, and then those that the rows have.
    Update(&'a Relation, Values, Values),
    Delete(&'a Relation, Values),
    Call(&'a Function, Values),
}

/// The condition that a row has these values.
pub fn condition(relation: &Relation, values: &[(usize, Text)]) -> String {
    let test = |(column, value): &(usize, Text)| {
        let operator = if value.is_some() { "=" } else { "is" };
        let name = quote_identifier(relation.column_name(*column));
        format!("{name} {operator} {}", literal(value))
    };
    match values.is_empty() {
        true => "true".into(),
        false => joined(values.iter().map(test), " and "),
    }
}

pub fn joined(parts: impl Iterator<Item = String>, separator: &str) -> String {
    parts.collect::<Vec<_>>().join(separator)
}

impl Request<'_> {
    pub fn action(&self) -> Action {
        match self {
            Self::Select(..) => Action::Select,
            Self::Insert(..) => Action::Insert,
            Self::Update(..) => Action::Update,
            Self::Delete(..) => Action::Delete,
            Self::Call(..) => Action::Execute,
        }
    }

    fn target<'c>(&'c self, catalog: &'c Catalog) -> (&'c str, &'c str) {
        match self {
            Self::Select(it, _)
            | Self::Insert(it, _)
            | Self::Update(it, ..)
            | Self::Delete(it, _) => (catalog.schema_name(it.schema), &it.name),
            Self::Call(it, _) => (catalog.schema_name(it.schema), &it.name),
        }
    }

    /// `schema.name`, or `bucket:ID`.
    pub fn object(&self, catalog: &Catalog) -> String {
        match self.target(catalog) {
            ("storage", _) => format!("bucket:{}", self.given("bucket_id").last().unwrap_or("")),
            (schema, name) => format!("{schema}.{name}"),
        }
    }

    /// What it sets a column to, and then what it looks for there.
    fn given<'r>(&'r self, column: &'r str) -> impl Iterator<Item = &'r str> {
        let (of, lists) = match self {
            Self::Select(of, it) | Self::Insert(of, it) | Self::Delete(of, it) => {
                (Some(of), vec![it])
            }
            Self::Update(of, values, filter) => (Some(of), vec![values, filter]),
            Self::Call(..) => (None, Vec::new()),
        };
        let cells = lists.into_iter().flatten();
        let named = cells.filter(move |it| of.is_some_and(|of| of.column_name(it.0) == column));
        named.filter_map(|it| it.1.as_deref())
    }

    /// The call of the storage client that comes to this statement on `storage.objects`.
    fn storage_javascript(&self) -> String {
        let bucket = Json::from(self.given("bucket_id").last());
        let (new, old) = (self.given("name").next(), self.given("name").last());
        let (new, old) = (Json::from(new), Json::from(old));
        let call = match self.action() {
            Action::Insert => format!("upload({new}, file)"),
            Action::Update => format!("move({old}, {new})"),
            Action::Delete => format!("remove([{old}])"),
            Action::Select | Action::Execute => format!("download({old})"),
        };
        format!("await supabase.storage.from({bucket}).{call}")
    }

    pub fn send(&self, stage: &Stage, actor: &Actor) -> Result<Answer> {
        let sql = self.sql(stage, Some(actor));
        let (schema, name) = self.target(&stage.catalog);
        // A policy that calls itself, or a function that never ends, is waited for only once.
        let key = (actor.role, self.action(), format!("{schema}.{name}"));
        if let Some(error) = stage.endless.borrow().get(&key) {
            return Err(error.clone());
        }
        stage.attempt(actor, schema, &sql).inspect_err(|error| {
            if [SqlState::STATEMENT_TOO_COMPLEX, SqlState::QUERY_CANCELED].contains(&error.code) {
                stage.endless.borrow_mut().insert(key, error.clone());
            }
        })
    }

    /// Whether it returned or changed a row.
    pub fn succeeds(&self, stage: &Stage, actor: &Actor) -> bool {
        self.send(stage, actor).is_ok_and(|it| it.count > 0)
    }

    /// Runs it with no rule, trigger or foreign key in the way.
    pub fn arrange(&self, stage: &Stage) -> Result<Answer> {
        stage.arrange(&self.sql(stage, None))
    }

    /// With an actor, it selects only the columns that they may. With none, it gives whole rows by
    /// position, those that it inserts too.
    pub fn sql(&self, stage: &Stage, actor: Option<&Actor>) -> String {
        let (schema, name) = self.target(&stage.catalog);
        let target = format!("{}.{}", quote_identifier(schema), quote_identifier(name));
        let column = |of: &Relation, at: usize| quote_identifier(of.column_name(at)).into_owned();
        let shown = |of: &Relation| {
            let cell = |at| match stage.may(actor, of, at, Action::Select) {
                true => column(of, at),
                false => "null".into(),
            };
            joined((0..of.columns.len()).map(cell), ", ")
        };
        match self {
            Self::Select(of, filter) => {
                let (shown, filter) = (shown(of), condition(of, filter));
                format!("select {shown} from {target} where {filter} limit {MOST_ROWS}")
            }
            Self::Insert(of, values) => {
                let columns = joined(values.iter().map(|it| column(of, it.0)), ", ");
                let row = joined(values.iter().map(|it| literal(&it.1)), ", ");
                let source = match values.is_empty() {
                    true => "default values".into(),
                    false => format!("({columns}) values ({row})"),
                };
                match actor {
                    Some(_) => format!("insert into {target} {source}"),
                    None => format!("insert into {target} {source} returning {}", shown(of)),
                }
            }
            Self::Update(of, values, filter) => {
                let assign =
                    |it: &(usize, Text)| format!("{} = {}", column(of, it.0), literal(&it.1));
                // Two foreign keys may share a column.
                let mut seen = HashSet::new();
                let set = joined(
                    values.iter().filter(|it| seen.insert(it.0)).map(assign),
                    ", ",
                );
                let filter = condition(of, filter);
                match actor {
                    Some(_) => format!("update {target} set {set} where {filter}"),
                    None => format!(
                        "update {target} set {set} where {filter} returning {}",
                        shown(of)
                    ),
                }
            }
            Self::Delete(of, filter) => {
                format!("delete from {target} where {}", condition(of, filter))
            }
            Self::Call(function, values) => {
                let argument = |(at, value): &(usize, Text)| {
                    let input = function.inputs().nth(*at)?;
                    let name = quote_identifier(input.name.as_deref()?);
                    let ty = stage.type_name(input.ty);
                    Some(format!("{name} => {}::{ty}", literal(value)))
                };
                let arguments = joined(values.iter().filter_map(argument), ", ");
                format!("select {target}({arguments}) limit {MOST_ROWS}")
            }
        }
    }

    pub fn javascript(&self, stage: &Stage, actor: &Actor) -> String {
        let catalog = &stage.catalog;
        let (schema, name) = self.target(catalog);
        if schema == "storage" {
            return self.storage_javascript();
        }
        let is_default = stage
            .project
            .schemas
            .first()
            .is_some_and(|it| it.0 == schema);
        let client = match is_default {
            true => "await supabase".to_owned(),
            false => format!("await supabase.schema({})", Json::from(schema)),
        };
        let cell = |of: &Relation, (at, value): &(usize, Text)| {
            let column = &of.columns[*at];
            (column.name.clone(), json(catalog, column.ty, value))
        };
        let row = |of, values: &Values| Json::from_iter(values.iter().map(|it| cell(of, it)));
        let filters = |of, values: &Values| {
            let filter = |it| match cell(of, it) {
                (name, Json::Null) => format!(".is({}, null)", Json::from(name)),
                (name, value) => format!(".eq({}, {value})", Json::from(name)),
            };
            joined(values.iter().map(filter), "")
        };
        let name = Json::from(name);
        let rest = match self {
            Self::Select(of, filter) => {
                let may = |at: &usize| stage.may(Some(actor), of, *at, Action::Select);
                let all = || of.live_columns().map(|it| it.0);
                let listed = all().filter(may).map(|at| of.column_name(at).to_owned());
                let columns = match all().all(|at| may(&at)) {
                    true => String::new(),
                    false => Json::from(joined(listed, ",")).to_string(),
                };
                format!("select({columns}){}", filters(of, filter))
            }
            Self::Insert(of, values) => format!("insert({})", row(of, values)),
            Self::Update(of, values, filter) => {
                format!("update({}){}", row(of, values), filters(of, filter))
            }
            Self::Delete(of, filter) => format!("delete(){}", filters(of, filter)),
            Self::Call(function, values) => {
                let argument = |(at, value): &(usize, Text)| {
                    let input = function.inputs().nth(*at)?;
                    Some((input.name.clone()?, json(catalog, input.ty, value)))
                };
                let arguments: Map<_, _> = values.iter().filter_map(argument).collect();
                return format!("{client}.rpc({name}, {})", Json::from(arguments));
            }
        };
        let headers: Map<_, _> = serde_json::from_str(&actor.headers).unwrap_or_default();
        let header =
            |(name, value): (String, Json)| format!(".setHeader({}, {value})", Json::from(name));
        let headers = joined(headers.into_iter().map(header), "");
        format!("{client}.from({name}).{rest}{headers}")
    }
}

/// A value as a script would write it.
fn json(catalog: &Catalog, ty: Type, value: &Text) -> Json {
    let Some(text) = value else {
        return Json::Null;
    };
    let ty = catalog.base_type(ty, -1).0;
    let is_number = ty.info().is_some_and(|it| it.category == Category::Numeric);
    match ty {
        Type::BOOL => text.starts_with('t').into(),
        _ if is_number || ty == Type::JSON || ty == Type::JSONB => {
            serde_json::from_str(text).unwrap_or_else(|_| text.as_str().into())
        }
        _ => text.as_str().into(),
    }
}
