//! Checks a field's arguments against their types.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use emulator_types::Jsonb;

use super::Builder;
use crate::failure::{Failure, Result, refuse};
use crate::request::{Given, Scalar, Selected, Unchecked};
use crate::schema::{Field, Input, Kind, NamedType, TypeRef};

/// The members of its objects are in the order of their type's fields.
pub type Checked<'s> = Given<&'s Input>;

/// How far a cursor or a node's ID could be read. pg_graphql's messages number these steps.
pub enum Unreadable {
    Base64 = 1,
    Utf8,
    Json,
    Array,
}

pub fn refuse_unknown(field: &Field, selected: &Selected) -> Result<()> {
    let unknown = selected.argument_names();
    let unknown: Vec<_> =
        (unknown.filter(|name| field.args.iter().all(|it| it.name != *name))).collect();
    if !unknown.is_empty() {
        refuse!("Input contains extra keys {unknown:?}");
    }
    Ok(())
}

impl<'s, 'd, 'q> Builder<'s, 'd, 'q> {
    pub(super) fn argument(
        &self,
        field: &'s Field,
        selected: &Selected<'d, 'q>,
        name: &str,
    ) -> Result<Checked<'s>> {
        match field.args.iter().find(|it| it.name == name) {
            Some(input) => self.check(&self.request.argument(selected, name)?, &input.ty, None),
            None => Ok(Given::Absent),
        }
    }

    /// The JSON array in a cursor or a node's ID.
    pub(super) fn decode(
        &self,
        token: &str,
        refusal: fn(Unreadable) -> Failure,
    ) -> Result<Unchecked> {
        self.request.budget.count_text(token)?;
        let bytes = BASE64_STANDARD
            .decode(token)
            .map_err(|_| refusal(Unreadable::Base64))?;
        let text = str::from_utf8(&bytes).map_err(|_| refusal(Unreadable::Utf8))?;
        match Jsonb::parse(text).map_err(|_| refusal(Unreadable::Json))? {
            array @ Jsonb::Array(_) => self.request.json(&array, 0),
            _ => Err(refusal(Unreadable::Array)),
        }
    }

    /// `longest` is the length limit of the column that the value is for.
    fn check(
        &self,
        given: &Unchecked,
        ty: &TypeRef,
        longest: Option<usize>,
    ) -> Result<Checked<'s>> {
        Ok(match (ty, given) {
            (TypeRef::NonNull(_), Given::Absent | Given::Null) => {
                refuse!("Invalid input for NonNull type")
            }
            (TypeRef::NonNull(inner), _) => self.check(given, inner, longest)?,
            (_, Given::Absent) => Given::Absent,
            (_, Given::Null) => Given::Null,
            (TypeRef::List(inner), Given::List(items)) => {
                let items = items.iter().map(|it| self.check(it, inner, longest));
                Given::List(items.collect::<Result<_>>()?)
            }
            (TypeRef::List(inner), _) => Given::List(vec![self.check(given, inner, longest)?]),
            (TypeRef::Named(id), _) => {
                let ty = &self.schema[*id];
                let value = || ty.values.iter().find(|it| given.text() == Some(&it.name));
                match (ty.kind, given) {
                    (Kind::Scalar, _) => check_scalar(given, &ty.name, longest)?,
                    (Kind::InputObject, Given::Object(_)) => {
                        self.check_object(given, ty, longest)?
                    }
                    (Kind::Object | Kind::Interface, _) => {
                        refuse!("Invalid Type used as input argument {}", ty.name)
                    }
                    _ => match value() {
                        Some(value) => Given::Scalar(Scalar::Text, value.label.as_str().into()),
                        None => refuse!("Invalid input for {} type", ty.name),
                    },
                }
            }
        })
    }

    fn check_object(
        &self,
        given: &Unchecked,
        ty: &'s NamedType,
        longest: Option<usize>,
    ) -> Result<Checked<'s>> {
        let (mut known, mut unknown) = (Vec::new(), Vec::new());
        for (name, value) in given.members() {
            match ty.inputs.iter().rposition(|it| it.name == **name) {
                Some(at) => known.push((at, value)),
                None => unknown.push(name),
            }
        }
        if !unknown.is_empty() {
            refuse!("Input for type {} contains extra keys {unknown:?}", ty.name);
        }
        known.sort_by_key(|(at, _)| *at);
        let members = known.into_iter().map(|(at, value)| {
            let input = &ty.inputs[at];
            let longest = input.column().map_or(longest, |it| it.longest);
            Ok((input, self.check(value, &input.ty, longest)?))
        });
        Ok(Given::Object(members.collect::<Result<_>>()?))
    }
}

/// Only the kind of JSON is checked. Postgres reads the text.
fn check_scalar<'s>(given: &Unchecked, name: &str, longest: Option<usize>) -> Result<Checked<'s>> {
    use Scalar::{Boolean, Float, Integer, Text};
    let taken: &[Scalar] = match name {
        "Opaque" => &[Boolean, Float, Integer, Text],
        "BigInt" => &[Float, Integer, Text],
        "Float" => &[Float, Integer],
        "Int" => &[Integer],
        "Boolean" => &[Boolean],
        _ => &[Text],
    };
    match (given, name) {
        (Given::Scalar(kind, text), _) if taken.contains(kind) => match longest {
            // pg_graphql counts bytes.
            Some(most) if text.len() > most => {
                refuse!("Invalid input for String type. Maximum character length {most}")
            }
            _ => Ok(Given::Scalar(*kind, text.clone())),
        },
        (Given::List(_), "Opaque") => refuse!("Unexpected array in input value"),
        (_, "Opaque") => refuse!("Unexpected object in input value"),
        (_, "String") => refuse!("Invalid input for String({longest:?}) type"),
        (_, "BigFloat") => refuse!("Invalid input for BigFloat type. String required"),
        _ => refuse!("Invalid input for {name} type"),
    }
}
