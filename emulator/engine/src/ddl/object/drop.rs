//! `DROP`: finding all that goes with an object, and removing it.

use std::collections::{HashMap, HashSet};

use emulator_syntax::ast::{DropObjects, ObjectKind, ObjectName};
use emulator_types::{Error, Result, SqlState, Type, bail, error};

use super::address::{self, Address};
use super::dependency::{self, Dependency};
use super::{permission, resolve};
use crate::bind::type_name;
use crate::catalog::{
    Catalog, Column, DATABASE, DatabaseProperties, INFORMATION_SCHEMA, Object, Oid, PG_CATALOG,
    Publication, ReplicaIdentity, TypeKind, UserType,
};
use crate::ddl::access::{membership, role};
use crate::ddl::table::partition;
use crate::ddl::{Editor, edit, locks, skip_if};
use crate::outcome::Severity;

/// Runs `DROP kind names`.
pub fn named(session: &mut dyn Editor, statement: &DropObjects) -> Result<()> {
    let mut targets = Vec::new();
    for name in &statement.names {
        match address::find(session, statement.kind, name) {
            Ok(target) => targets.push(target),
            Err(error) if resolve::is_missing(&error) => {
                skip_if(
                    session,
                    statement.if_exists,
                    reword_missing(error, statement.kind, name),
                )?;
            }
            Err(error) => return Err(explain_wrong_kind(session, error, name)),
        }
    }
    for target in &targets {
        if let (ObjectKind::Function, Some(Object::Function(it))) =
            (statement.kind, target.whole(session.catalog()))
            && it.aggregate.is_some()
        {
            let error = error!(
                WRONG_OBJECT_TYPE,
                "\"{}\" is an aggregate function", it.name
            );
            return Err(error.with_hint("Use DROP AGGREGATE to drop aggregate functions."));
        }
        require_may_drop(session, *target, &targets)?;
    }
    if statement.concurrently {
        require_may_drop_concurrently(session, statement, &targets)?;
    }
    objects(session, &targets, statement.cascade)
}

fn require_may_drop_concurrently(
    session: &dyn Editor,
    statement: &DropObjects,
    targets: &[Address],
) -> Result<()> {
    if statement.names.len() > 1 {
        bail!(
            FEATURE_NOT_SUPPORTED,
            "DROP INDEX CONCURRENTLY does not support dropping multiple objects"
        );
    }
    if statement.cascade {
        bail!(
            FEATURE_NOT_SUPPORTED,
            "DROP INDEX CONCURRENTLY does not support CASCADE"
        );
    }
    if let [Address::Index(oid)] = targets
        && let Some((table, index)) = session.catalog().index(*oid)
        && table.partition_key.is_some()
        && table.is_publishable()
    {
        bail!(
            FEATURE_NOT_SUPPORTED,
            "cannot drop partitioned index \"{}\" concurrently",
            index.name
        );
    }
    Ok(())
}

/// Says which `DROP` would remove an object that was named as another kind.
fn explain_wrong_kind(session: &dyn Editor, error: Error, name: &ObjectName) -> Error {
    let catalog = session.catalog();
    match name {
        _ if error.code != SqlState::WRONG_OBJECT_TYPE => error,
        ObjectName::Relation(name) => {
            let relation = resolve::class(session, name)
                .ok()
                .and_then(|oid| catalog.object(oid));
            let (article, noun) =
                relation.map_or(("an", "index"), |found| ("a", address::noun(found)));
            error.with_hint(format!(
                "Use DROP {} to remove {article} {noun}.",
                noun.to_uppercase()
            ))
        }
        ObjectName::Type(name) => {
            let Ok(ty) = resolve::plain_type(session, name) else {
                return error;
            };
            match Address::of_type(catalog, ty).filter(|whole| *whole != Address::Object(ty.0)) {
                Some(whole) => required(
                    &format!("type {}", type_name(session, ty)),
                    &whole.describe(session),
                ),
                None => error,
            }
        }
        _ => error,
    }
}

fn required(part: &str, whole: &str) -> Error {
    error!(
        DEPENDENT_OBJECTS_STILL_EXIST,
        "cannot drop {part} because {whole} requires it"
    )
    .with_hint(format!("You can drop {whole} instead."))
}

/// `DROP` calls a missing relation by its kind.
fn reword_missing(error: Error, kind: ObjectKind, name: &ObjectName) -> Error {
    match name {
        ObjectName::Relation(name) if error.code == SqlState::UNDEFINED_TABLE => {
            let code = if kind == ObjectKind::Index {
                SqlState::UNDEFINED_OBJECT
            } else {
                error.code
            };
            Error::new(
                code,
                format!(
                    "{} \"{}\" does not exist",
                    kind.keyword().to_lowercase(),
                    name.name
                ),
            )
        }
        _ => error,
    }
}

fn require_may_drop(session: &dyn Editor, target: Address, all: &[Address]) -> Result<()> {
    let catalog = session.catalog();
    let object = target.whole(catalog);
    match object {
        Some(Object::Role(role)) => return role::require_may_drop(session, role, all),
        Some(Object::Database(_)) => {
            bail!(OBJECT_IN_USE, "cannot drop the currently open database")
        }
        _ => {}
    }
    // A schema's owner may drop what is in it.
    let schema = object.and_then(|object| catalog.schema(address::placement(object).0?));
    let owns_schema = schema.is_some_and(|schema| permission::owns(session, schema.owner));
    if !owns_schema || matches!(target, Address::Trigger(_) | Address::Policy(_)) {
        target.require_owner(session)?;
    }
    if matches!(target, Address::Object(PG_CATALOG | INFORMATION_SCHEMA)) {
        let name = target.describe(session);
        bail!(
            DEPENDENT_OBJECTS_STILL_EXIST,
            "cannot drop {name} because it is required by the database system"
        );
    }
    let Some(whole) = required_by(catalog, target) else {
        return Ok(());
    };
    Err(required(
        &target.describe(session),
        &whole.describe(session),
    ))
}

/// The object of which this one is an inseparable part.
fn required_by(catalog: &Catalog, target: Address) -> Option<Address> {
    match target {
        Address::Index(oid) => match catalog.index(oid)? {
            (_, index) if index.parent.is_some() => index.parent.map(Address::Index),
            (table, _) => Some(Address::Constraint(table.index_constraint(oid)?.oid)),
        },
        Address::Object(oid) => {
            if let (_, Some(extension)) = address::placement(catalog.object(oid)?) {
                return Some(Address::Object(extension));
            }
            let (table, at) = catalog.relation(oid)?.sequence.as_ref()?.owned_by?;
            let identity = catalog.relation(table)?.columns.get(at)?.identity?;
            (identity.sequence == oid).then_some(Address::Column(table, at))
        }
        _ => None,
    }
}

/// Drops objects and what depends on them, with no check of ownership.
pub fn objects(session: &mut dyn Editor, targets: &[Address], cascade: bool) -> Result<()> {
    // While we wait for a lock, its holder may add objects that depend on the targets. So the list
    // is worked out again after a wait.
    let (doomed, cascaded) = loop {
        let catalog = session.catalog().clone();
        let edges = match targets.iter().all(|it| is_leaf(&catalog, *it)) {
            true => Vec::new(),
            false => dependency::all(&catalog),
        };
        let (doomed, cascaded) = closure(&edges, targets);
        locks::lock_doomed(session, &doomed)?;
        if session.catalog().version() == catalog.version() {
            break (doomed, cascaded);
        }
    };
    if !cascaded.is_empty() {
        report(session, targets, &doomed, &cascaded, cascade)?;
    }
    for target in &doomed {
        if let Address::Object(oid) = target {
            partition::before_drop(session, *oid)?;
        }
    }
    let catalog = session.catalog();
    let parent = |target: &Address| match target {
        Address::Object(oid) => Some(catalog.relation(*oid)?.partition.as_ref()?.parent),
        _ => None,
    };
    let parents: Vec<_> = doomed.iter().filter_map(parent).collect();
    // A part of an object that goes whole needs no removing of its own.
    let (wholes, parts): (Vec<_>, Vec<_>) = doomed
        .into_iter()
        .partition(|it| matches!(it, Address::Object(_)));
    for target in wholes.into_iter().chain(parts) {
        remove(session, target);
    }
    parents
        .into_iter()
        .try_for_each(|parent| partition::refresh_default(session, parent))
}

/// Whether nothing can depend on it. Migrations drop these often, and the whole graph is costly.
fn is_leaf(catalog: &Catalog, target: Address) -> bool {
    match target {
        Address::Trigger(_) | Address::Policy(_) | Address::Rule(_) => true,
        Address::Constraint(oid) => catalog
            .constraint(oid)
            .is_some_and(|(_, it)| it.index().is_none()),
        Address::Index(oid) => catalog.index(oid).is_some_and(|(table, it)| {
            !it.unique && table.index_constraint(oid).is_none() && table.partition_key.is_none()
        }),
        _ => false,
    }
}

/// All that goes with the targets, and the dependencies among those that need `CASCADE`.
fn closure(edges: &[Dependency], targets: &[Address]) -> (Vec<Address>, Vec<Dependency>) {
    let mut dependents: HashMap<Address, Vec<&Dependency>> = HashMap::new();
    for edge in edges {
        dependents.entry(edge.on).or_default().push(edge);
    }
    let mut seen = HashSet::new();
    let mut doomed: Vec<Address> = targets
        .iter()
        .copied()
        .filter(|target| seen.insert(*target))
        .collect();
    let mut cascaded = Vec::new();
    // All automatic dependents are collected before the next one that needs CASCADE, so that an
    // object reachable both ways counts as automatic.
    let (mut automatic_done, mut normal_done) = (0, 0);
    while let Some(&next) = doomed.get(normal_done) {
        while let Some(target) = doomed.get(automatic_done) {
            let edges = dependents.get(target).into_iter().flatten();
            doomed.extend(
                edges
                    .filter(|edge| edge.automatic && seen.insert(edge.dependent))
                    .map(|edge| edge.dependent),
            );
            automatic_done += 1;
        }
        match dependents
            .get(&next)
            .into_iter()
            .flatten()
            .find(|edge| seen.insert(edge.dependent))
        {
            Some(edge) => {
                doomed.push(edge.dependent);
                cascaded.push(**edge);
            }
            None => normal_done += 1,
        }
    }
    (doomed, cascaded)
}

/// Refuses the drop, or under `CASCADE` says what else goes.
fn report(
    session: &mut dyn Editor,
    targets: &[Address],
    doomed: &[Address],
    cascaded: &[Dependency],
    cascade: bool,
) -> Result<()> {
    if cascade {
        let lines: Vec<_> = cascaded
            .iter()
            .map(|edge| format!("drop cascades to {}", edge.dependent.describe(session)))
            .collect();
        let notice = match lines.as_slice() {
            [line] => error!(SUCCESSFUL_COMPLETION, "{line}"),
            _ => error!(
                SUCCESSFUL_COMPLETION,
                "drop cascades to {} other objects",
                lines.len()
            )
            .with_detail(lines.join("\n")),
        };
        session.notice(Severity::Notice, notice);
        return Ok(());
    }
    let line = |edge: &Dependency| {
        let on = match edge.on {
            Address::Column(table, _) if doomed.contains(&Address::Object(table)) => {
                Address::Object(table)
            }
            on => on,
        };
        format!(
            "{} depends on {}",
            edge.dependent.describe(session),
            on.describe(session)
        )
    };
    let message = match targets {
        [target] => format!(
            "cannot drop {} because other objects depend on it",
            target.describe(session)
        ),
        _ => "cannot drop desired object(s) because other objects depend on them".into(),
    };
    Err(Error::new(SqlState::DEPENDENT_OBJECTS_STILL_EXIST, message)
        .with_detail(cascaded.iter().map(line).collect::<Vec<_>>().join("\n"))
        .with_hint("Use DROP ... CASCADE to drop the dependent objects too."))
}

fn remove(session: &mut dyn Editor, target: Address) {
    let Some(object) = target.whole(session.catalog()).cloned() else {
        return;
    };
    let oid = object.oid();
    match target {
        Address::Object(_) => {
            session.catalog_mut().remove(oid);
            match object {
                Object::Schema(_) => forget_schema(session.catalog_mut(), oid),
                Object::Role(_) => membership::forget(session.catalog_mut(), oid),
                Object::Auxiliary(it) => crate::ddl::auxiliary::forget(session.catalog_mut(), &it),
                _ => {}
            }
        }
        Address::Column(_, at) => edit(session, oid, |table| {
            let name = format!("........pg.dropped.{}........", at + 1);
            table.columns[at] = Column {
                dropped: true,
                ..Column::new(name, Type::TEXT, -1)
            };
        }),
        Address::Default(_, at) => edit(session, oid, |table| table.columns[at].default = None),
        Address::Index(part)
        | Address::Constraint(part)
        | Address::Trigger(part)
        | Address::Policy(part)
        | Address::Rule(part) => {
            edit(session, oid, |table| {
                table.indexes.retain(|index| index.oid != part);
                table
                    .constraints
                    .retain(|constraint| constraint.oid != part);
                table.triggers.retain(|trigger| trigger.oid != part);
                table.policies.retain(|policy| policy.oid != part);
                table.rules.retain(|rule| rule.oid != part);
                if table.replica_identity == ReplicaIdentity::Index(part) {
                    table.replica_identity = ReplicaIdentity::Nothing;
                }
            });
        }
        Address::DomainCheck { check, .. } => {
            session.catalog_mut().update(oid, |ty: &mut UserType| {
                if let TypeKind::Domain(domain) = &mut ty.kind {
                    domain.checks.retain(|other| other.oid != check);
                }
            });
        }
        Address::Published { table, .. } => {
            let unlist = |publication: &mut Publication| {
                publication.tables.retain(|entry| entry.table != table)
            };
            session.catalog_mut().update(oid, unlist);
        }
    }
}

fn forget_schema(catalog: &mut Catalog, schema: Oid) {
    if catalog
        .database()
        .default_privileges
        .iter()
        .any(|entry| entry.schema == Some(schema))
    {
        catalog.update(DATABASE, |database: &mut DatabaseProperties| {
            database
                .default_privileges
                .retain(|entry| entry.schema != Some(schema));
        });
    }
    let listing = catalog
        .publications()
        .filter(|publication| publication.schemas.contains(&schema));
    for oid in listing
        .map(|publication| publication.oid)
        .collect::<Vec<_>>()
    {
        catalog.update(oid, |publication: &mut Publication| {
            publication.schemas.retain(|other| *other != schema)
        });
    }
}
