//! One way to point at any object, for the statements that apply to many kinds.

use emulator_syntax::ast::{ObjectKind, ObjectName, QualifiedName};
use emulator_syntax::quote_identifier;
use emulator_types::{Result, Type, bail, error};

use super::{part, permission, resolve};
use crate::bind::type_name;
use crate::catalog::{
    Catalog, DATABASE, FunctionKind, Object, Oid, Policy, RelationKind, Rule, SearchPath, Trigger,
    TypeKind,
};
use crate::ddl::Editor;

/// An object, or a part of one that can be dropped alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Address {
    /// Anything that the catalog stores whole.
    Object(Oid),
    Column(Oid, usize),
    Default(Oid, usize),
    Index(Oid),
    Constraint(Oid),
    Trigger(Oid),
    Policy(Oid),
    Rule(Oid),
    DomainCheck {
        domain: Oid,
        check: Oid,
    },
    Published {
        publication: Oid,
        table: Oid,
    },
}

impl Address {
    /// A relation or index.
    pub(crate) fn of_class(catalog: &Catalog, oid: Oid) -> Address {
        if catalog.index(oid).is_some() {
            Address::Index(oid)
        } else {
            Address::Object(oid)
        }
    }

    /// The object that a type comes and goes with. A core built-in has none.
    pub(crate) fn of_type(catalog: &Catalog, ty: Type) -> Option<Address> {
        if let Some(extension) = ty.extension() {
            return Some(Address::Object(catalog.extension_named(extension)?.oid));
        }
        match catalog.user_type(ty)?.kind {
            TypeKind::Array { element } => Address::of_type(catalog, element),
            TypeKind::Composite { relation } => Some(Address::Object(relation)),
            TypeKind::Enum(_) | TypeKind::Domain(_) => Some(Address::Object(ty.0)),
        }
    }

    /// The stored object that it is, or is a part of.
    pub(crate) fn whole(self, catalog: &Catalog) -> Option<&Object> {
        catalog.object(match self {
            Address::Object(oid) | Address::Column(oid, _) | Address::Default(oid, _) => oid,
            Address::DomainCheck { domain, .. } => domain,
            Address::Published { publication, .. } => publication,
            Address::Index(part)
            | Address::Constraint(part)
            | Address::Trigger(part)
            | Address::Policy(part)
            | Address::Rule(part) => catalog.parent(part)?.oid,
        })
    }

    /// As messages name it: `column a of table t`.
    pub(crate) fn describe(self, session: &dyn Editor) -> String {
        self.describe_in(session.catalog(), &session.search_path())
            .unwrap_or_default()
    }

    fn describe_in(self, catalog: &Catalog, path: &SearchPath) -> Option<String> {
        let object = self.whole(catalog)?;
        let name = match object {
            Object::Relation(relation) => catalog.class_name(path, relation.oid)?,
            Object::Function(function) => catalog.function_signature(path, function),
            Object::Type(ty) => catalog.type_name(path, ty.ty(), -1),
            Object::Auxiliary(it) => crate::ddl::auxiliary::describe(catalog, path, it),
            other => other.name().to_owned(),
        };
        let whole = format!("{} {name}", noun(object));
        let table = catalog.relation(object.oid());
        Some(match self {
            Address::Object(_) => whole,
            Address::Column(_, at) if table?.kind == RelationKind::Composite => {
                format!("column {} of composite {whole}", table?.column_name(at))
            }
            Address::Column(_, at) => format!("column {} of {whole}", table?.column_name(at)),
            Address::Default(_, at) => format!(
                "default value for column {} of {whole}",
                table?.column_name(at)
            ),
            Address::Index(oid) => format!("index {}", catalog.class_name(path, oid)?),
            Address::Constraint(oid) => {
                format!("constraint {} on {whole}", catalog.constraint(oid)?.1.name)
            }
            Address::Trigger(oid) => format!(
                "trigger {} on {whole}",
                part::numbered::<Trigger>(table?, oid)?.name
            ),
            Address::Policy(oid) => format!(
                "policy {} on {whole}",
                part::numbered::<Policy>(table?, oid)?.name
            ),
            Address::Rule(oid) => format!(
                "rule {} on {whole}",
                part::numbered::<Rule>(table?, oid)?.name
            ),
            Address::DomainCheck { domain, check } => {
                let checks = &catalog.user_type(Type(domain))?.domain()?.checks;
                format!(
                    "constraint {}",
                    checks.iter().find(|found| found.oid == check)?.name
                )
            }
            Address::Published { table, .. } => {
                format!(
                    "publication of table {} in {whole}",
                    catalog.class_name(path, table)?
                )
            }
        })
    }

    /// Fails unless the current role owns it.
    pub fn require_owner(self, session: &dyn Editor) -> Result<()> {
        match self.whole(session.catalog()) {
            None => bail!(
                INSUFFICIENT_PRIVILEGE,
                "permission denied: it is part of the system catalogs"
            ),
            Some(Object::Role(role)) => {
                crate::ddl::access::role::require_admin(session, role, "alter")
            }
            Some(Object::Extension(_)) if permission::is_administrator(session) => Ok(()),
            Some(Object::Auxiliary(it)) if it.owner == 0 => {
                crate::ddl::auxiliary::require_type_owner(session, &it.types())
            }
            Some(Object::Function(it)) if it.aggregate.is_some() => {
                permission::require_owner(session, it.owner, "aggregate", &it.name)
            }
            Some(object) => {
                permission::require_owner(session, owner(object), noun(object), object.name())
            }
        }
    }
}

/// The kind of a stored object, as messages name it.
pub fn noun(object: &Object) -> &'static str {
    match object {
        Object::Database(_) => "database",
        Object::Schema(_) => "schema",
        Object::Role(_) => "role",
        Object::Relation(relation) if relation.kind == RelationKind::Composite => "type",
        Object::Relation(relation) => relation.kind.noun(),
        Object::Function(function) if function.kind == FunctionKind::Procedure => "procedure",
        Object::Function(_) => "function",
        Object::Type(_) => "type",
        Object::Publication(_) => "publication",
        Object::Extension(_) => "extension",
        Object::EventTrigger(_) => "event trigger",
        Object::Auxiliary(it) => it.class().noun(),
    }
}

/// The owner of a stored object. A role counts as its own.
pub fn owner(object: &Object) -> Oid {
    match object {
        Object::Database(database) => database.owner,
        Object::Schema(schema) => schema.owner,
        Object::Role(role) => role.oid,
        Object::Relation(relation) => relation.owner,
        Object::Function(function) => function.owner,
        Object::Type(ty) => ty.owner,
        Object::Publication(publication) => publication.owner,
        Object::Extension(extension) => extension.owner,
        Object::EventTrigger(trigger) => trigger.owner,
        Object::Auxiliary(it) => it.owner,
    }
}

/// The schema that a stored object is in, and the extension that it is a member of.
pub fn placement(object: &Object) -> (Option<Oid>, Option<Oid>) {
    let extension = match object {
        Object::Schema(schema) => schema.extension,
        Object::Relation(relation) => relation.extension,
        Object::Function(function) => function.extension,
        Object::Type(ty) => ty.extension,
        Object::Auxiliary(it) => it.extension,
        _ => None,
    };
    (object.schema(), extension)
}

/// The object that a statement names, which must be of the kind that it says.
pub fn find(session: &mut dyn Editor, kind: ObjectKind, name: &ObjectName) -> Result<Address> {
    match name {
        ObjectName::Global(name) => find_global(session, kind, name).map(Address::Object),
        ObjectName::Relation(name) => find_class(session, kind, name),
        ObjectName::Function(signature) => Ok(Address::Object(
            resolve::function(session, kind, signature)?.oid,
        )),
        ObjectName::Auxiliary(name) => {
            crate::ddl::auxiliary::find(session, kind, name).map(Address::Object)
        }
        ObjectName::Member { parent, name } => find_member(session, kind, parent, name),
        ObjectName::Type(name) => {
            let ty = resolve::plain_type(session, name)?;
            let (catalog, printed) = (session.catalog(), type_name(session, ty));
            let Some(found) = catalog.user_type(ty) else {
                bail!(INSUFFICIENT_PRIVILEGE, "must be owner of type {printed}");
            };
            if kind == ObjectKind::Domain && found.domain().is_none() {
                bail!(WRONG_OBJECT_TYPE, "\"{printed}\" is not a domain");
            }
            match (&found.kind, catalog.type_relation(ty)) {
                (TypeKind::Array { .. }, _) => {
                    bail!(WRONG_OBJECT_TYPE, "cannot alter array type {printed}")
                }
                (_, Some(relation)) if relation.kind == RelationKind::Composite => {
                    Ok(Address::Object(relation.oid))
                }
                (_, Some(_)) => bail!(WRONG_OBJECT_TYPE, "{printed} is a table's row type"),
                (_, None) => Ok(Address::Object(ty.0)),
            }
        }
    }
}

fn find_global(session: &dyn Editor, kind: ObjectKind, name: &str) -> Result<Oid> {
    let catalog = session.catalog();
    let found = match kind {
        ObjectKind::Schema => return Ok(resolve::schema(session, name)?.oid),
        ObjectKind::Database if name == catalog.database().name => Some(DATABASE),
        ObjectKind::Database => bail!(INVALID_CATALOG_NAME, "database \"{name}\" does not exist"),
        ObjectKind::Role => catalog.role_named(name).map(|found| found.oid),
        ObjectKind::Extension => catalog.extension_named(name).map(|found| found.oid),
        ObjectKind::Publication => catalog.publication_named(name).map(|found| found.oid),
        ObjectKind::EventTrigger => catalog.event_trigger_named(name).map(|found| found.oid),
        ObjectKind::Language if matches!(name, "sql" | "plpgsql") => {
            bail!(INSUFFICIENT_PRIVILEGE, "must be owner of language {name}")
        }
        _ => None,
    };
    found.ok_or_else(|| {
        error!(
            UNDEFINED_OBJECT,
            "{} \"{name}\" does not exist",
            kind.keyword().to_lowercase()
        )
    })
}

fn find_class(session: &dyn Editor, kind: ObjectKind, name: &QualifiedName) -> Result<Address> {
    let oid = resolve::class(session, name)?;
    let actual = match session
        .catalog()
        .relation(oid)
        .map(|relation| relation.kind)
    {
        None => ObjectKind::Index,
        Some(RelationKind::Table | RelationKind::System) => ObjectKind::Table,
        Some(RelationKind::View) => ObjectKind::View,
        Some(RelationKind::MaterializedView) => ObjectKind::MaterializedView,
        Some(RelationKind::Sequence) => ObjectKind::Sequence,
        Some(RelationKind::Composite) => ObjectKind::Type,
    };
    if actual != kind {
        let article = if kind == ObjectKind::Index { "an" } else { "a" };
        bail!(
            WRONG_OBJECT_TYPE,
            "\"{}\" is not {article} {}",
            name.name,
            kind.keyword().to_lowercase()
        );
    }
    Ok(Address::of_class(session.catalog(), oid))
}

fn find_member(
    session: &dyn Editor,
    kind: ObjectKind,
    parent: &QualifiedName,
    name: &str,
) -> Result<Address> {
    if kind == ObjectKind::DomainConstraint {
        let domain = resolve::plain_type(session, &parent.clone().into())?;
        let checks = session
            .catalog()
            .user_type(domain)
            .and_then(|ty| ty.domain())
            .map(|domain| &domain.checks);
        let Some(check) = checks
            .into_iter()
            .flatten()
            .find(|check| check.name == name)
        else {
            let domain = quote_identifier(&parent.name);
            bail!(
                UNDEFINED_OBJECT,
                "constraint \"{name}\" for domain {domain} does not exist"
            );
        };
        return Ok(Address::DomainCheck {
            domain: domain.0,
            check: check.oid,
        });
    }
    let table = resolve::relation(session, parent)?;
    let found = match kind {
        ObjectKind::Column => Some(Address::Column(table.oid, resolve::column(&table, name)?)),
        ObjectKind::Constraint => table
            .constraint_named(name)
            .map(|found| Address::Constraint(found.oid)),
        ObjectKind::Trigger => {
            part::named::<Trigger>(&table, name).map(|found| Address::Trigger(found.oid))
        }
        ObjectKind::Rule => part::named::<Rule>(&table, name).map(|found| Address::Rule(found.oid)),
        ObjectKind::Policy => {
            part::named::<Policy>(&table, name).map(|found| Address::Policy(found.oid))
        }
        _ => None,
    };
    let noun = kind.keyword().to_lowercase();
    found.ok_or_else(|| {
        error!(
            UNDEFINED_OBJECT,
            "{noun} \"{name}\" for table \"{}\" does not exist", table.name
        )
    })
}
