//! What a role sees of the catalog along its search path, in GraphQL's terms.

mod routines;
mod tables;

use std::collections::BTreeMap;
use std::sync::Arc;

use emulator_engine::Session;
use emulator_engine::catalog::{
    AclKind, Catalog, Oid, Privileges, RelationKind, TypeKind, UserType,
};
use emulator_engine::syntax_error;
use emulator_syntax::ast::{QualifiedName, TypeName};
use emulator_types::Type;

pub use self::routines::Routine;
pub use self::tables::{Column, End, ForeignKey, Table};
use super::directives::Directives;
use super::names;
use crate::failure::Result;

/// The page size where no directive gives one.
const USUAL_MAX_ROWS: i64 = 30;

pub struct Reflection {
    /// Whether any schema allows introspection.
    pub is_introspectable: bool,
    pub enums: Vec<Enum>,
    pub tables: BTreeMap<Oid, Arc<Table>>,
    pub foreign_keys: Vec<ForeignKey>,
    pub routines: Vec<Arc<Routine>>,
}

/// What a schema's comment says of the objects in it.
#[derive(Clone, Copy)]
pub struct Settings {
    pub inflects: bool,
    pub is_introspectable: bool,
    pub max_rows: i64,
}

pub struct Enum {
    pub ty: Type,
    pub type_name: String,
    /// Each label with its name in GraphQL.
    pub labels: Vec<(String, String)>,
    pub is_usable: bool,
    pub settings: Settings,
}

/// What a SQL type is to GraphQL.
#[derive(Clone, PartialEq, Eq)]
pub enum Class {
    /// With the scalar's name.
    Scalar(&'static str),
    /// An enum, or a domain over one. It is opaque unless it is among [`Reflection::enums`].
    Enum(Type),
    /// A row of this relation.
    Row(Oid),
    List(Box<Class>),
    Unsupported,
}

struct Reader<'a> {
    session: &'a Session,
    catalog: &'a Catalog,
    role: Oid,
    schemas: BTreeMap<Oid, Settings>,
}

pub fn read(session: &Session) -> Result<Reflection> {
    let mut reader = Reader {
        session,
        catalog: session.catalog(),
        role: session.current_role(),
        schemas: BTreeMap::new(),
    };
    for oid in &session.search_path().explicit {
        if let Some(schema) = reader.catalog.schema(*oid) {
            let directives = Directives::of(&schema.comment)?;
            let settings = Settings {
                inflects: directives.is_true("inflect_names"),
                is_introspectable: directives.is_true("introspection"),
                max_rows: directives.max_rows()?.unwrap_or(USUAL_MAX_ROWS),
            };
            reader.schemas.insert(*oid, settings);
        }
    }
    let tables = reader.tables()?;
    Ok(Reflection {
        is_introspectable: reader.schemas.values().any(|it| it.is_introspectable),
        enums: reader.enums()?,
        foreign_keys: reader.foreign_keys(&tables)?,
        routines: reader.routines()?,
        tables,
    })
}

impl Reader<'_> {
    fn enums(&self) -> Result<Vec<Enum>> {
        let mut enums = Vec::new();
        for ty in self.catalog.all::<UserType>() {
            let (Some(values), Some(&settings)) = (ty.labels(), self.schemas.get(&ty.schema))
            else {
                continue;
            };
            if values.is_empty() {
                continue;
            }
            let directives = Directives::of(&ty.comment)?;
            let mappings = directives.mappings()?;
            let named = |label: &String| mappings.get(label).unwrap_or(label).clone();
            enums.push(Enum {
                ty: ty.ty(),
                type_name: (directives.text("name"))
                    .unwrap_or_else(|| names::of_type(&ty.name, settings.inflects)),
                labels: (values.iter().map(|it| (it.label.clone(), named(&it.label)))).collect(),
                is_usable: self.may_use(ty.ty()),
                settings,
            });
        }
        Ok(enums)
    }

    fn may_use(&self, ty: Type) -> bool {
        self.catalog.user_type(ty).is_none_or(|it| {
            let held = self
                .catalog
                .privileges(self.role, AclKind::Type, it.owner, &it.acl);
            held.contains(Privileges::USAGE)
        })
    }

    fn classify(&self, ty: Type) -> Class {
        let catalog = self.catalog;
        let home = catalog
            .type_location(ty)
            .and_then(|it| catalog.schema(it.0));
        if !home.is_some_and(|it| catalog.has_schema_privilege(self.role, it, Privileges::USAGE)) {
            return Class::Unsupported;
        }
        if let Some(element) = catalog.element_type(ty) {
            return match self.may_use(element) {
                true => Class::List(self.classify(element).into()),
                false => Class::Unsupported,
            };
        }
        if let Some(TypeKind::Composite { relation }) = catalog.user_type(ty).map(|it| &it.kind) {
            return match catalog.relation(*relation).map(|it| it.kind) {
                Some(RelationKind::Composite) => Class::Unsupported,
                _ => Class::Row(*relation),
            };
        }
        let (base, _) = catalog.base_type(ty, -1);
        if catalog.element_type(base).is_some() {
            Class::Unsupported
        } else if catalog
            .user_type(base)
            .is_some_and(|it| it.labels().is_some())
        {
            Class::Enum(ty)
        } else {
            Class::Scalar(scalar_name(ty))
        }
    }

    /// The type as a cast names it.
    fn type_name(&self, ty: Type, typmod: i32) -> Result<TypeName> {
        if typmod >= 0 {
            let text = self
                .catalog
                .type_name(&self.session.search_path(), ty, typmod);
            return Ok(emulator_syntax::parse_type_name(&text).map_err(syntax_error)?);
        }
        let element = self.catalog.element_type(ty);
        let location = self.catalog.type_location(element.unwrap_or(ty));
        let (schema, name) = location.unwrap_or_default();
        Ok(TypeName {
            array: element.is_some(),
            ..QualifiedName::new(self.catalog.schema_name(schema), name).into()
        })
    }
}

/// A domain is opaque, whatever it is over.
fn scalar_name(ty: Type) -> &'static str {
    match ty {
        Type::BOOL => "Boolean",
        Type::INT2 | Type::INT4 => "Int",
        Type::INT8 => "BigInt",
        Type::FLOAT4 | Type::FLOAT8 => "Float",
        Type::NUMERIC => "BigFloat",
        Type::TEXT | Type::VARCHAR | Type::BPCHAR | Type::CHAR | Type::CITEXT => "String",
        Type::DATE => "Date",
        Type::TIME => "Time",
        Type::TIMESTAMP | Type::TIMESTAMPTZ => "Datetime",
        Type::UUID => "UUID",
        Type::JSON | Type::JSONB => "JSON",
        _ => "Opaque",
    }
}
