//! Types made by SQL: enums, domains and composites, and the array type of each.

use emulator_types::Type;
use serde::{Deserialize, Serialize};

use super::{Acl, Definition, Oid, Relation};

/// A type that is not built in. Composite and array types are derived, and never stored.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct UserType {
    pub oid: Oid,
    pub schema: Oid,
    pub name: String,
    pub kind: TypeKind,
    /// The type of arrays of it. An array type gives itself.
    pub array: Type,
    /// The name of that, unless it is this one's after an underscore.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub array_name: Option<String>,
    pub owner: Oid,
    pub acl: Acl,
    pub comment: Option<String>,
    /// The extension whose script made it.
    pub extension: Option<Oid>,
}

/// What a type is made of.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TypeKind {
    /// The labels, in sort order.
    Enum(Vec<EnumValue>),
    Domain(Domain),
    /// The row type of a table or view, or a free-standing composite type.
    Composite {
        relation: Oid,
    },
    Array {
        element: Type,
    },
}

/// One label of an enum. Rows store its identifier, so it can be renamed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EnumValue {
    pub oid: Oid,
    pub label: String,
    /// As `pg_enum.enumsortorder`. It never changes, as index keys hold it.
    pub order: f64,
}

/// A base type with constraints.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Domain {
    pub base: Type,
    pub typmod: i32,
    pub not_null: bool,
    /// The name of that constraint, if it was given one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub not_null_name: Option<String>,
    pub default: Option<Definition>,
    /// In order of name, which is the order in which they are checked.
    pub checks: Vec<DomainCheck>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub collation: Option<super::Collation>,
}

/// A check of a domain.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DomainCheck {
    pub oid: Oid,
    pub name: String,
    /// An expression over a row whose one column is `value`.
    pub expression: Definition,
    pub validated: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
}

impl UserType {
    /// The type itself.
    pub fn ty(&self) -> Type {
        Type(self.oid)
    }

    /// Its labels, if it is an enum.
    pub fn labels(&self) -> Option<&[EnumValue]> {
        match &self.kind {
            TypeKind::Enum(labels) => Some(labels),
            _ => None,
        }
    }

    /// Its base and constraints, if it is a domain.
    pub fn domain(&self) -> Option<&Domain> {
        match &self.kind {
            TypeKind::Domain(domain) => Some(domain),
            _ => None,
        }
    }

    /// The name of a domain's `NOT NULL` constraint.
    pub fn not_null_name(&self) -> Option<String> {
        let domain = self.domain().filter(|it| it.not_null)?;
        Some((domain.not_null_name.clone()).unwrap_or_else(|| format!("{}_not_null", self.name)))
    }

    pub(super) fn row_type_of(relation: &Relation) -> Option<UserType> {
        (relation.row_type_oid != 0).then(|| UserType {
            oid: relation.row_type_oid,
            schema: relation.schema,
            name: relation.name.clone(),
            kind: TypeKind::Composite {
                relation: relation.oid,
            },
            array: Type(relation.array_type_oid),
            array_name: relation.array_name.clone(),
            owner: relation.owner,
            acl: Acl::default(),
            comment: None,
            extension: relation.extension,
        })
    }

    pub(super) fn array_type(&self) -> UserType {
        UserType {
            oid: self.array.0,
            schema: self.schema,
            name: (self.array_name.clone()).unwrap_or_else(|| format!("_{}", self.name)),
            array_name: None,
            kind: TypeKind::Array { element: self.ty() },
            array: self.array,
            owner: self.owner,
            acl: Acl::default(),
            comment: None,
            extension: self.extension,
        }
    }
}
