//! The system catalogs that point at objects of any kind: comments and dependencies.

use emulator_types::{Error, Result, SqlState, Type, Value};

use super::access::{PG_AUTHID, PG_DATABASE, PG_NAMESPACE, PG_POLICY, PG_PUBLICATION};
use super::indexing::{PG_OPCLASS, PG_OPFAMILY};
use super::relations::{PG_ATTRDEF, PG_CLASS, PG_CONSTRAINT, PG_REWRITE, PG_TRIGGER};
use super::routines::{PG_EVENT_TRIGGER, PG_EXTENSION, PG_PROC};
use super::types::PG_TYPE;
use super::{Inspector, Scan, Source, builtins, emit, indexing};
use crate::catalog::{Catalog, Object, Oid, RelationKind};
use crate::ddl::object::address::Address;

pub(super) const SOURCES: &[Source] = &[
    Source::new(
        "pg_shdescription",
        "objoid, classoid, description",
        shared_descriptions,
    ),
    Source::new(
        "pg_description",
        "objoid, classoid, objsubid, description",
        descriptions,
    ),
    Source::new(
        "pg_depend",
        "classid, objid, objsubid, refclassid, refobjid, refobjsubid, deptype",
        dependencies,
    ),
];

/// The catalogs that all databases of a server share.
const SHARED: [Oid; 2] = [PG_AUTHID, PG_DATABASE];

/// An object as Postgres points at it: its system catalog, its identifier, and a column number.
type Pointer = (Oid, Oid, usize);

/// The system catalog that lists an object, and its identifier there.
fn whole_pointer(object: &Object) -> Pointer {
    let class = match object {
        Object::Relation(relation) if relation.kind == RelationKind::Composite => {
            return (PG_TYPE, relation.row_type_oid, 0);
        }
        Object::Relation(_) => PG_CLASS,
        Object::Database(_) => PG_DATABASE,
        Object::Schema(_) => PG_NAMESPACE,
        Object::Role(_) => PG_AUTHID,
        Object::Function(_) => PG_PROC,
        Object::Type(_) => PG_TYPE,
        Object::Publication(_) => PG_PUBLICATION,
        Object::Extension(_) => PG_EXTENSION,
        Object::EventTrigger(_) => PG_EVENT_TRIGGER,
        Object::Auxiliary(it) => it.class().listing().1,
    };
    (class, object.oid(), 0)
}

pub(super) fn pointer(catalog: &Catalog, address: Address) -> Option<Pointer> {
    Some(match address {
        Address::Object(oid) => whole_pointer(catalog.object(oid)?),
        Address::Column(table, at) => (PG_CLASS, table, at + 1),
        Address::Default(table, at) => (PG_ATTRDEF, super::implied::made_up_oid(table, at), 0),
        Address::Index(oid) => (PG_CLASS, oid, 0),
        Address::Constraint(oid) | Address::DomainCheck { check: oid, .. } => {
            (PG_CONSTRAINT, oid, 0)
        }
        Address::Trigger(oid) => (PG_TRIGGER, oid, 0),
        Address::Policy(oid) => (PG_POLICY, oid, 0),
        Address::Rule(oid) => (PG_REWRITE, oid, 0),
        Address::Published { .. } => return None,
    })
}

/// The comments on an object and on its parts.
fn comments(object: &Object) -> Vec<(Pointer, &String)> {
    let own = match object {
        Object::Database(it) => &it.comment,
        Object::Schema(it) => &it.comment,
        Object::Role(it) => &it.comment,
        Object::Relation(it) => &it.comment,
        Object::Function(it) => &it.comment,
        Object::Type(it) => &it.comment,
        Object::Publication(it) => &it.comment,
        Object::Extension(it) => &it.comment,
        Object::EventTrigger(it) => &it.comment,
        Object::Auxiliary(it) => &it.comment,
    };
    let mut all = vec![(whole_pointer(object), own)];
    if let Object::Relation(table) = object {
        all.extend(
            table
                .live_columns()
                .map(|(at, column)| ((PG_CLASS, table.oid, at + 1), &column.comment)),
        );
        macro_rules! of_parts {
            ($($list:ident $class:ident),*) => { $(all.extend(table.$list.iter().map(|part| (($class, part.oid, 0), &part.comment)));)* };
        }
        of_parts!(indexes PG_CLASS, constraints PG_CONSTRAINT, triggers PG_TRIGGER, policies PG_POLICY, rules PG_REWRITE);
    }
    if let Object::Type(ty) = object {
        let checks = ty.domain().into_iter().flat_map(|domain| &domain.checks);
        all.extend(checks.map(|check| ((PG_CONSTRAINT, check.oid, 0), &check.comment)));
    }
    all.into_iter()
        .filter_map(|(pointer, comment)| Some((pointer, comment.as_ref()?)))
        .collect()
}

fn descriptions(scan: &mut Scan) -> Result<()> {
    for ((class, oid, column), text) in scan.catalog().objects().flat_map(comments) {
        if !SHARED.contains(&class) {
            emit! { scan, oid, class, column, text }
        }
    }
    Ok(())
}

fn shared_descriptions(scan: &mut Scan) -> Result<()> {
    for ((class, oid, _), text) in scan.catalog().objects().flat_map(comments) {
        if SHARED.contains(&class) {
            emit! { scan, oid, class, text }
        }
    }
    Ok(())
}

fn comment(catalog: &Catalog, oid: Oid, class: Option<Oid>, column: usize) -> Value {
    let relation = catalog
        .parent(oid)
        .or_else(|| catalog.type_relation(Type(oid)));
    let has_check = |ty: &&std::sync::Arc<crate::catalog::UserType>| {
        (ty.domain()).is_some_and(|it| it.checks.iter().any(|check| check.oid == oid))
    };
    let whole = match relation {
        Some(relation) => relation.oid,
        None if class == Some(PG_CONSTRAINT) => catalog
            .user_types()
            .find(has_check)
            .map_or(oid, |it| it.oid),
        None => oid,
    };
    let all = catalog.object(whole).map(comments).unwrap_or_default();
    let found = all
        .iter()
        .find(|(at, _)| (at.1, at.2) == (oid, column) && class.is_none_or(|class| class == at.0));
    found.map(|(_, text)| *text).into()
}

/// `obj_description` and `shobj_description`.
pub(super) fn of_object(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let catalog = session.catalog();
    let class = args.get(1).and_then(Value::as_text).map(|name| {
        catalog
            .class_in(crate::catalog::PG_CATALOG, name)
            .unwrap_or(0)
    });
    Ok(comment(catalog, args[0].int()? as Oid, class, 0))
}

/// `col_description`.
pub(super) fn of_column(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    Ok(comment(
        session.catalog(),
        args[0].int()? as Oid,
        Some(PG_CLASS),
        args[1].int()? as usize,
    ))
}

/// `pg_describe_object`.
pub(super) fn describe(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let (class, oid, column) = (args[0].int()? as Oid, args[1].int()? as Oid, args[2].int()?);
    let catalog = session.catalog();
    let by_name = |noun, ty| super::reg_name(session, ty, oid).map(|name| format!("{noun} {name}"));
    let address = match class {
        PG_PROC => return Ok(by_name("function", Type::REGPROCEDURE).into()),
        PG_TYPE => return Ok(by_name("type", Type::REGTYPE).into()),
        PG_OPCLASS | PG_OPFAMILY => return Ok(indexing::describe(catalog, class, oid).into()),
        PG_CLASS if column > 0 => Address::Column(oid, column as usize - 1),
        PG_CLASS => Address::of_class(catalog, oid),
        PG_CONSTRAINT if catalog.constraint(oid).is_some() => Address::Constraint(oid),
        PG_TRIGGER => Address::Trigger(oid),
        PG_POLICY => Address::Policy(oid),
        PG_REWRITE if catalog.parent(oid).is_some() => Address::Rule(oid),
        _ if catalog
            .object(oid)
            .is_some_and(|it| whole_pointer(it).0 == class) =>
        {
            Address::Object(oid)
        }
        _ => {
            return Err(Error::unsupported(
                "pg_describe_object of this kind of object",
            ));
        }
    };
    Ok(Some(address.describe(session))
        .filter(|text| !text.is_empty())
        .into())
}

fn dependencies(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    for edge in super::shown_dependencies::all(&catalog) {
        let (Some(mut from), Some(on)) = (
            pointer(&catalog, edge.dependent),
            pointer(&catalog, edge.on),
        ) else {
            continue;
        };
        let relation = catalog.relation(from.1).filter(|_| from.2 == 0);
        let is_identity = |table: Oid, at: usize| {
            catalog.relation(table).is_some_and(|table| {
                table.columns[at]
                    .identity
                    .is_some_and(|it| it.sequence == from.1)
            })
        };
        let letter = match (edge.dependent, edge.on) {
            (Address::Column(..), Address::Object(_))
            | (Address::Constraint(_), Address::Index(_))
                if edge.automatic =>
            {
                continue;
            }
            (Address::Index(_), Address::Constraint(_)) => "i",
            (Address::Index(index), Address::Index(_)) => {
                emit! { scan, PG_CLASS, index, 0, PG_CLASS, catalog.parent(index).map(|it| it.oid), 0, "S" }
                "P"
            }
            // The columns of a partition key are a part of their table.
            (Address::Object(own), Address::Column(table, _)) if own == table => {
                emit! { scan, on.0, on.1, on.2, from.0, from.1, from.2, "i" }
                continue;
            }
            (Address::Object(_), Address::Column(table, at))
                if edge.automatic && is_identity(table, at) =>
            {
                "i"
            }
            _ if edge.automatic && on.0 == PG_EXTENSION => "e",
            _ if edge.automatic => "a",
            _ => "n",
        };
        if letter == "n"
            && on.0 != PG_NAMESPACE
            && relation.is_some_and(|view| view.query.is_some())
        {
            from.0 = PG_REWRITE;
        }
        emit! { scan, from.0, from.1, from.2, on.0, on.1, on.2, letter }
    }
    for table in catalog.relations() {
        let parent = super::implied::parent(&catalog, table);
        for own in &table.constraints {
            let above = |parent| super::implied::constraint_above(parent, table, own);
            if let Some(above) = parent
                .as_deref()
                .and_then(above)
                .filter(|_| own.check().is_none())
            {
                emit! { scan, PG_CONSTRAINT, own.oid, 0, PG_CONSTRAINT, above, 0, "P" }
            }
        }
    }
    let functions = builtins::installed(&catalog).map(|(it, _)| (PG_PROC, it.oid, it.extension));
    let installed = |name: Option<&str>| Some(catalog.extension_named(name?)?.oid);
    let types = (Type::ALL.iter()).map(|ty| (PG_TYPE, ty.0, installed(ty.extension())));
    let classes = indexing::classes_of_extensions(&catalog).flat_map(|it| {
        [PG_OPCLASS, PG_OPFAMILY].map(|class| (class, it.oid, installed(it.extension)))
    });
    for (class, oid, extension) in functions
        .chain(types)
        .chain(classes)
        .chain(super::auxiliaries::extension_members(&catalog))
    {
        if extension.is_some() {
            emit! { scan, class, oid, 0, PG_EXTENSION, extension, 0, "e" }
        }
    }
    Ok(())
}

fn outside_trigger(function: &str) -> Error {
    let message = format!("{function}() can only be called in an event trigger function");
    Error::new(SqlState::EVENT_TRIGGER_PROTOCOL_VIOLATED, message)
}

/// `pg_event_trigger_ddl_commands`.
pub(super) fn ddl_commands(session: &mut dyn Inspector, _: &[Value]) -> Result<Vec<Vec<Value>>> {
    let event = session
        .ddl_event()
        .clone()
        .ok_or_else(|| outside_trigger("pg_event_trigger_ddl_commands"))?;
    let rows = event.touched().into_iter().map(|it| {
        let class = pointer(&event.after, it.address).map(|pointer| pointer.0);
        // A serial column's sequence is made by a command of its own.
        let tag = if it.kind == "sequence" && event.tag.contains("TABLE") {
            "CREATE SEQUENCE"
        } else {
            &event.tag
        };
        let texts = [
            Some(tag.to_owned()),
            Some(it.kind.to_owned()),
            it.schema,
            Some(it.identity),
        ]
        .map(Value::from);
        [class.into(), it.oid.into(), 0.into()]
            .into_iter()
            .chain(texts)
            .chain([false.into()])
            .collect()
    });
    Ok(rows.collect())
}

/// `pg_event_trigger_dropped_objects`.
pub(super) fn dropped_objects(session: &mut dyn Inspector, _: &[Value]) -> Result<Vec<Vec<Value>>> {
    let event = session
        .ddl_event()
        .clone()
        .filter(|event| event.event == "sql_drop");
    let event = event.ok_or_else(|| outside_trigger("pg_event_trigger_dropped_objects"))?;
    let rows = event.dropped().map(|it| {
        let (class, column) = match pointer(&event.before, it.address) {
            Some((class, _, column)) => (class, column),
            None => (PG_TYPE, 0),
        };
        let names = super::array(Type::TEXT, it.names());
        let original = event.tag.ends_with(&it.kind.to_uppercase());
        let temporary = it
            .schema
            .as_ref()
            .is_some_and(|schema| schema.starts_with("pg_temp"));
        let texts = [
            Some(it.kind.to_owned()),
            it.schema,
            Some(it.name),
            Some(it.identity),
        ]
        .map(Value::from);
        [
            class.into(),
            it.oid.into(),
            column.into(),
            original.into(),
            (!original).into(),
            temporary.into(),
        ]
        .into_iter()
        .chain(texts)
        .chain([names, super::array(Type::TEXT, it.arguments)])
        .collect()
    });
    Ok(rows.collect())
}
