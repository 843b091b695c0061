//! Aggregates, operators, casts, collations and text search: what extends SQL's expressions.

use super::{FunctionSignature, ObjectKind, Parameter, QualifiedName, TypeName};

/// A statement that makes or changes one of them, other than by `RENAME` and its kin.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AuxiliaryStatement {
    pub kind: ObjectKind,
    pub name: AuxiliaryName,
    pub action: AuxiliaryAction,
}

/// An operator has two types, of which a prefix one lacks the first. A cast has only its types.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AuxiliaryName {
    pub name: QualifiedName,
    pub types: [Option<TypeName>; 2],
}

/// What an [`AuxiliaryStatement`] does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AuxiliaryAction {
    Create(Vec<Attribute>),
    CreateAggregate {
        or_replace: bool,
        /// `None` in the old form, which has the attribute `basetype` instead.
        parameters: Option<Vec<Parameter>>,
        attributes: Vec<Attribute>,
    },
    /// `FROM name` arrives as the attribute `from`.
    CreateCollation {
        if_not_exists: bool,
        attributes: Vec<Attribute>,
    },
    CreateCast {
        method: CastMethod,
        /// As `pg_cast.castcontext`: `e`xplicit, `a`ssignment or `i`mplicit.
        context: char,
    },
    Set(Vec<Attribute>),
    RefreshVersion,
    /// No token types means all.
    Map {
        tokens: Vec<String>,
        change: MappingChange,
    },
}

/// How a cast converts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum CastMethod {
    Function(FunctionSignature),
    InOut,
    Binary,
}

/// What happens to the dictionaries of a token type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum MappingChange {
    Add(Vec<QualifiedName>),
    Set(Vec<QualifiedName>),
    Replace(QualifiedName, QualifiedName),
    Drop { if_exists: bool },
}

/// `name [= value]`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Attribute {
    pub name: String,
    pub value: Option<AttributeValue>,
    pub position: u32,
}

/// The attribute decides whether a name is that of a type, a function or something else.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AttributeValue {
    Name(TypeName),
    /// A string or a keyword.
    Text(String),
    Number(String),
}
