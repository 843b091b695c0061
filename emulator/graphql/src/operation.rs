//! Answers each root field of an operation, in order.

use emulator_engine::Session;
use emulator_types::{Env, Jsonb, Numeric};

use crate::failure::{Failure, Result, raised, refuse};
use crate::introspection::Introspection;
use crate::query::Builder;
use crate::request::{Request, Selected};
use crate::schema::{NamedType, Schema, Source};

pub struct Answer {
    /// `None` leaves the member out.
    pub data: Option<Jsonb>,
    pub errors: Vec<String>,
}

impl Answer {
    pub fn into_json(self) -> Jsonb {
        let error = |it: String| Jsonb::object(vec![("message".into(), Jsonb::String(it.into()))]);
        let mut members = Vec::from_iter(self.data.map(|data| ("data".into(), data)));
        if !self.errors.is_empty() {
            let errors = self.errors.into_iter().map(error).collect();
            members.push(("errors".into(), Jsonb::Array(errors)));
        }
        Jsonb::object(members)
    }
}

pub fn run(session: &mut Session, schema: &Schema, request: &Request) -> Result<Answer> {
    let root = match request.is_mutation {
        true => &schema[schema.mutation],
        false => &schema[schema.query],
    };
    if root.fields.is_empty() {
        return Err(raised("Unknown type Mutation"));
    }
    let selections = request.root_fields(&root.name)?;
    if selections.is_empty() {
        let message = "Selection set must not be empty";
        match request.is_mutation {
            true => return Err(raised(message)),
            false => refuse!("{message}"),
        }
    }
    let (mut members, mut errors) = (Vec::new(), Vec::new());
    for selected in &selections {
        match answer_field(session, schema, request, root, selected) {
            Ok(value) => members.push((selected.key.into(), value)),
            // The fields before it must be undone.
            Err(Failure::Refused(message)) if request.is_mutation => return Err(raised(&message)),
            Err(Failure::Refused(message)) => {
                request.budget.count_text(&message)?;
                errors.push(message);
            }
            Err(error) => return Err(error),
        }
    }
    let data = Some(match members.is_empty() {
        true => Jsonb::Null,
        false => Jsonb::object(members),
    });
    Ok(Answer { data, errors })
}

fn answer_field<'d, 'q>(
    session: &mut Session,
    schema: &Schema,
    request: &Request<'d, 'q>,
    root: &NamedType,
    selected: &Selected<'d, 'q>,
) -> Result<Jsonb> {
    if selected.is_typename() {
        return Ok(Jsonb::String(root.name.as_str().into()));
    }
    let Some(field) = root.field(selected.name) else {
        refuse!("Unknown field {:?} on type {}", selected.name, root.name);
    };
    if let Source::Introspection = field.source {
        let introspection = Introspection {
            schema,
            request,
            env: session,
        };
        return introspection.answer(field, selected);
    }
    let statement = Builder::new(schema, request).statement(field, selected)?;
    let outcome = statement.run(session)?;
    session.check_interrupt()?;
    let value = outcome.value().and_then(|it| it.as_jsonb());
    value.map_or(Ok(Jsonb::Null), |it| with_floats(it, session))
}

/// pg_graphql passes each number of a result through a 64-bit integer or float: 2.50 becomes 2.5.
fn with_floats(value: &Jsonb, env: &dyn Env) -> Result<Jsonb> {
    Ok(match value {
        Jsonb::Number(number) if !is_integer(number) => Jsonb::from(&value.to_serde()),
        Jsonb::Array(items) => {
            env.check_interrupt()?;
            let items = items.iter().map(|it| with_floats(it, env));
            Jsonb::Array(items.collect::<Result<_>>()?)
        }
        Jsonb::Object(members) => {
            let members = members.iter();
            let members = members.map(|(key, it)| Ok((key.clone(), with_floats(it, env)?)));
            Jsonb::Object(members.collect::<Result<_>>()?)
        }
        _ => value.clone(),
    })
}

fn is_integer(number: &Numeric) -> bool {
    number.scale() == 0 && number.to_i64().is_some()
}
