//! GraphQL's type system, with what each field and input stands for in the database.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use emulator_syntax::ast::TypeName;

use super::reflect::{Column, Routine, Table};

/// Types refer to each other by this, since two tables may have one name in GraphQL.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct TypeId(usize);

#[derive(Default)]
pub struct Schema {
    types: Vec<NamedType>,
    /// The types that can be found by name. Of two with one name, the later.
    pub listed: BTreeMap<String, TypeId>,
    pub directives: Vec<Directive>,
    pub query: TypeId,
    /// It has no fields, and is not listed, if the role can change nothing.
    pub mutation: TypeId,
    /// The interface of rows.
    pub node: TypeId,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Scalar,
    Object,
    Interface,
    Enum,
    InputObject,
}

pub struct NamedType {
    pub kind: Kind,
    pub name: String,
    pub description: Option<String>,
    pub fields: Vec<Field>,
    pub inputs: Vec<Input>,
    pub values: Vec<EnumValue>,
    /// The table, if this is the type of its rows.
    pub row_of: Option<Arc<Table>>,
    /// The table, if this is the type of a page of its rows.
    pub connection_of: Option<Arc<Table>>,
    /// Whether it comes from a database schema that does not allow introspection.
    pub is_hidden: bool,
}

#[derive(Clone)]
pub enum TypeRef {
    Named(TypeId),
    List(Box<Self>),
    NonNull(Box<Self>),
}

pub struct Field {
    pub name: String,
    pub description: Option<String>,
    pub ty: TypeRef,
    pub args: Vec<Input>,
    pub source: Source,
}

/// Where a field's value comes from.
pub enum Source {
    /// Its name says, as for `edges` or `affectedCount`.
    Name,
    Introspection,
    Column(Arc<Column>),
    NodeId,
    /// The rows of the field's type that match the parent row. With no pairs, all of them.
    Rows(Link),
    /// A function of the parent row.
    Computed(Arc<Routine>),
    ByNodeId,
    ByKey(Arc<Table>),
    Call(Arc<Routine>),
    Insert(Arc<Table>),
    Update(Arc<Table>),
    Delete(Arc<Table>),
}

/// Pairs of a column of the field's table and the parent's column that it must equal.
pub type Link = Vec<(String, String)>;

/// An argument, or a field of an input object.
pub struct Input {
    pub name: String,
    pub description: Option<String>,
    pub ty: TypeRef,
    /// As GraphQL text. It is only shown.
    pub default: Option<String>,
    pub target: Target,
}

/// What an input's value is for.
pub enum Target {
    /// Its name says, as for `first`, `or` or `eq`.
    Name,
    Column(Arc<Column>),
    /// A function's parameter, by its name in SQL.
    Parameter(String, TypeName),
}

pub struct EnumValue {
    pub name: String,
    pub description: Option<String>,
    /// Its name in SQL.
    pub label: String,
}

pub struct Directive {
    pub name: String,
    pub description: Option<String>,
    pub args: Vec<Input>,
    pub locations: Vec<&'static str>,
}

impl Schema {
    /// Adds a type with no members, which cannot yet be found by name.
    pub(super) fn declare(&mut self, kind: Kind, name: impl Into<String>) -> TypeId {
        self.types.push(NamedType {
            kind,
            name: name.into(),
            description: None,
            fields: Vec::new(),
            inputs: Vec::new(),
            values: Vec::new(),
            row_of: None,
            connection_of: None,
            is_hidden: false,
        });
        TypeId(self.types.len() - 1)
    }

    pub(super) fn list(&mut self, id: TypeId) {
        self.listed.insert(self[id].name.clone(), id);
    }

    /// The types that implement `Node`, in order of name.
    pub fn row_types(&self) -> impl Iterator<Item = (TypeId, &Arc<Table>)> {
        (self.listed.values()).filter_map(|id| Some((*id, self[*id].row_of.as_ref()?)))
    }

    /// The type under any lists and non-null marks.
    pub fn named(&self, ty: &TypeRef) -> &NamedType {
        match ty {
            TypeRef::Named(id) => &self[*id],
            TypeRef::List(inner) | TypeRef::NonNull(inner) => self.named(inner),
        }
    }
}

impl Index<TypeId> for Schema {
    type Output = NamedType;

    fn index(&self, TypeId(at): TypeId) -> &NamedType {
        &self.types[at]
    }
}

impl IndexMut<TypeId> for Schema {
    fn index_mut(&mut self, TypeId(at): TypeId) -> &mut NamedType {
        &mut self.types[at]
    }
}

impl NamedType {
    /// Of two fields with one name, the later.
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().rfind(|field| field.name == name)
    }
}

impl TypeId {
    pub(super) fn nullable(self) -> TypeRef {
        TypeRef::Named(self)
    }

    /// `T!`
    pub(super) fn required(self) -> TypeRef {
        self.nullable().required()
    }

    /// `[T!]`
    pub(super) fn list(self) -> TypeRef {
        TypeRef::List(self.required().into())
    }
}

impl TypeRef {
    pub(super) fn required(self) -> Self {
        Self::NonNull(self.into())
    }

    pub(super) fn required_if(self, is_required: bool) -> Self {
        if is_required { self.required() } else { self }
    }

    pub fn is_list(&self) -> bool {
        matches!(self, Self::List(_))
    }
}

impl Field {
    pub(super) fn new(name: impl Into<String>, ty: TypeRef) -> Self {
        Self {
            name: name.into(),
            description: None,
            ty,
            args: Vec::new(),
            source: Source::Name,
        }
    }

    pub(super) fn about(mut self, description: impl Into<String>) -> Self {
        self.description = Some(description.into());
        self
    }

    pub(super) fn taking(mut self, args: Vec<Input>) -> Self {
        self.args = args;
        self
    }

    pub(super) fn given_by(mut self, source: Source) -> Self {
        self.source = source;
        self
    }
}

impl Input {
    pub(super) fn new(name: impl Into<String>, ty: TypeRef) -> Self {
        Self {
            name: name.into(),
            description: None,
            ty,
            default: None,
            target: Target::Name,
        }
    }

    pub(super) fn for_column(column: &Arc<Column>, ty: TypeRef) -> Self {
        Self {
            target: Target::Column(column.clone()),
            ..Self::new(&column.field_name, ty)
        }
    }

    pub(super) fn about(mut self, description: impl Into<String>) -> Self {
        self.description = Some(description.into());
        self
    }

    pub fn column(&self) -> Option<&Column> {
        match &self.target {
            Target::Column(column) => Some(column),
            _ => None,
        }
    }
}
