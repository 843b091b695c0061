//! Answers `__schema` and `__type`.

use std::sync::Arc;

use emulator_types::{Env, Jsonb};

use crate::failure::{Result, refuse};
use crate::request::{Given, Request, Selected};
use crate::schema::{
    Directive, EnumValue, Field, Input, Kind, NamedType, Schema, Source, TypeId, TypeRef,
};

pub struct Introspection<'a, 'd, 'q> {
    pub schema: &'a Schema,
    pub request: &'a Request<'d, 'q>,
    pub env: &'a dyn Env,
}

/// A selected field, expanded once for all the objects that it will be asked of.
struct Question<'q> {
    key: Arc<str>,
    name: &'q str,
    inner: Vec<Self>,
}

/// What a question is asked of.
#[derive(Clone, Copy)]
enum Subject<'a> {
    Schema,
    Named(TypeId),
    /// A list or a non-null type: its kind, and the type in it.
    Wrapper(&'static str, &'a TypeRef),
    Field(&'a Field),
    Input(&'a Input),
    Value(&'a EnumValue),
    Directive(&'a Directive),
}

impl<'a> From<&'a TypeRef> for Subject<'a> {
    fn from(ty: &'a TypeRef) -> Self {
        match ty {
            TypeRef::Named(id) => Self::Named(*id),
            TypeRef::List(inner) => Self::Wrapper("LIST", inner),
            TypeRef::NonNull(inner) => Self::Wrapper("NON_NULL", inner),
        }
    }
}

impl<'a, 'd, 'q> Introspection<'a, 'd, 'q> {
    pub fn answer(&self, field: &Field, selected: &Selected<'d, 'q>) -> Result<Jsonb> {
        let subject = match selected.name {
            "__schema" => Some(Subject::Schema),
            _ => match self.request.argument(selected, "name")? {
                Given::Absent | Given::Null => {
                    refuse!("Internal Error: failed to parse validated name")
                }
                name => match name.text() {
                    Some(name) => self.find(name),
                    None => refuse!("no name found for __type"),
                },
            },
        };
        let questions = self.questions(selected, self.schema.named(&field.ty))?;
        self.one(subject, &questions)
    }

    fn find(&self, name: &str) -> Option<Subject<'a>> {
        let id = *self.schema.listed.get(name)?;
        (!self.schema[id].is_hidden).then_some(Subject::Named(id))
    }

    fn questions(&self, parent: &Selected<'d, 'q>, ty: &NamedType) -> Result<Vec<Question<'q>>> {
        if ty.kind != Kind::Object {
            return Ok(Vec::new());
        }
        let mut questions = Vec::new();
        for selected in self.request.fields(parent, &ty.name)? {
            let name = selected.name;
            let inner = match (ty.field(name), ty.name.as_str()) {
                _ if selected.is_typename() => Vec::new(),
                // pg_graphql lists this field, but does not answer it.
                (Some(_), _) if name == "specifiedByURL" => {
                    refuse!("unexpected field {name} type on __Type")
                }
                (Some(field), _) => self.questions(&selected, self.schema.named(&field.ty))?,
                (None, "__Type") => refuse!("unknown field on __Type: {name}"),
                (None, "__Field") => refuse!("unknown field in __Field {name}"),
                (None, "__Directive") => refuse!("unknown field {name} in __Directive"),
                (None, other) => refuse!("unknown field in {other}: {name}"),
            };
            let key = selected.key.into();
            questions.push(Question { key, name, inner });
        }
        Ok(questions)
    }

    fn one(&self, subject: Option<Subject<'a>>, questions: &[Question]) -> Result<Jsonb> {
        let Some(subject) = subject else {
            return Ok(Jsonb::Null);
        };
        self.request
            .budget
            .count_introspected(questions.len().max(1))?;
        self.env.check_interrupt()?;
        let members = questions.iter();
        let members = members.map(|it| Ok((it.key.clone(), self.member(subject, it)?)));
        Ok(Jsonb::object(members.collect::<Result<_>>()?))
    }

    fn many(
        &self,
        subjects: &mut dyn Iterator<Item = Subject<'a>>,
        questions: &[Question],
    ) -> Result<Jsonb> {
        let answers = subjects.map(|it| self.one(Some(it), questions));
        Ok(Jsonb::Array(answers.collect::<Result<_>>()?))
    }

    fn member(&self, subject: Subject<'a>, question: &Question) -> Result<Jsonb> {
        use Subject as S;
        let (schema, inner) = (self.schema, &question.inner[..]);
        let inputs = |inputs: &'a [Input]| self.many(&mut inputs.iter().map(S::Input), inner);
        Ok(match (subject, question.name) {
            (S::Schema, "__typename") => text("__schema"),
            (S::Directive(_), "__typename") => text("__Directive"),
            // For the others, pg_graphql's `__typename` is their own name.
            (_, "name" | "__typename") => self.title(subject).0.map_or(Jsonb::Null, text),
            (_, "description") => self.title(subject).1.map_or(Jsonb::Null, text),
            (_, "isDeprecated" | "isRepeatable") => Jsonb::Bool(false),
            (S::Schema, "types") => self.many(
                &mut schema.listed.keys().filter_map(|it| self.find(it)),
                inner,
            )?,
            (S::Schema, "queryType") => self.one(Some(S::Named(schema.query)), inner)?,
            (S::Schema, "mutationType") => self.one(self.find("Mutation"), inner)?,
            (S::Schema, "directives") => {
                self.many(&mut schema.directives.iter().map(S::Directive), inner)?
            }
            (S::Named(id), _) => self.member_of_type(&schema[id], question)?,
            (S::Wrapper(kind, _), "kind") => text(kind),
            (S::Wrapper(_, ty), "ofType") => self.one(Some(ty.into()), inner)?,
            (S::Wrapper(..), "interfaces" | "enumValues") => Jsonb::Array([].into()),
            (S::Field(Field { ty, .. }) | S::Input(Input { ty, .. }), "type") => {
                self.one(Some(ty.into()), inner)?
            }
            (S::Field(Field { args, .. }) | S::Directive(Directive { args, .. }), "args") => {
                inputs(args)?
            }
            (S::Input(it), "defaultValue") => it.default.as_deref().map_or(Jsonb::Null, text),
            (S::Directive(it), "locations") => {
                Jsonb::Array(it.locations.iter().copied().map(text).collect())
            }
            _ => Jsonb::Null,
        })
    }

    fn member_of_type(&self, ty: &'a NamedType, question: &Question) -> Result<Jsonb> {
        use Subject as S;
        let (schema, inner) = (self.schema, &question.inner[..]);
        match (question.name, ty.kind) {
            ("kind", kind) => Ok(text(match kind {
                Kind::Scalar => "SCALAR",
                Kind::Object => "OBJECT",
                Kind::Interface => "INTERFACE",
                Kind::Enum => "ENUM",
                Kind::InputObject => "INPUT_OBJECT",
            })),
            ("fields", Kind::Object | Kind::Interface) => {
                let shown = ty.fields.iter().filter(|it| self.shows(it));
                self.many(&mut shown.map(S::Field), inner)
            }
            ("inputFields", Kind::InputObject) => {
                self.many(&mut ty.inputs.iter().map(S::Input), inner)
            }
            ("enumValues", _) => self.many(&mut ty.values.iter().map(S::Value), inner),
            ("interfaces", _) => {
                let keyed = ty.row_of.iter().filter(|table| !table.key.is_empty());
                self.many(&mut keyed.map(|_| S::Named(schema.node)), inner)
            }
            ("possibleTypes", Kind::Interface) => {
                self.many(&mut schema.row_types().map(|(id, _)| S::Named(id)), inner)
            }
            _ => Ok(Jsonb::Null),
        }
    }

    fn shows(&self, field: &Field) -> bool {
        match &field.source {
            Source::Introspection => false,
            Source::Call(routine) => routine.settings.is_introspectable,
            _ => !self.schema.named(&field.ty).is_hidden,
        }
    }

    /// The name and the description.
    fn title(&self, subject: Subject<'a>) -> (Option<&'a str>, Option<&'a str>) {
        let (name, description) = match subject {
            Subject::Schema => {
                return (None, Some("Represents the GraphQL schema of the database"));
            }
            Subject::Wrapper(..) => return (None, None),
            Subject::Named(id) => (&self.schema[id].name, &self.schema[id].description),
            Subject::Field(it) => (&it.name, &it.description),
            Subject::Input(it) => (&it.name, &it.description),
            Subject::Value(it) => (&it.name, &it.description),
            Subject::Directive(it) => (&it.name, &it.description),
        };
        (Some(name), description.as_deref())
    }
}

fn text(text: &str) -> Jsonb {
    Jsonb::String(text.into())
}
