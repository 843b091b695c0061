//! The locks that Postgres takes for each DDL statement, and `LOCK` itself.
//!
//! They are taken before the statement reads the catalog, since it may have changed by the end of a
//! wait. A name that stands for nothing, or for what the role may not change, locks nothing: the
//! statement itself reports that.

use emulator_syntax::ast::{
    ColumnChange, Constraint, ConstraintKind, LockMode, ObjectKind, ObjectName, QualifiedName,
    Reindex, ReindexScope, Statement, TableAction, TableElement,
};
use emulator_types::{Result, bail};

use super::Editor;
use super::object::address::{self, Address};
use super::object::{permission, resolve};
use super::table::partition::default_partition;
use crate::catalog::{Catalog, Definition, Object, Oid, Privileges, Relation, RelationKind, Use};
use crate::transaction::Patience;
use LockMode::{
    AccessExclusive, Exclusive, RowShare, Share, ShareRowExclusive, ShareUpdateExclusive,
};

/// Locks what `find` gives, until it gives the same after the wait.
fn lock_found(
    session: &mut dyn Editor,
    mode: LockMode,
    patience: Patience,
    find: impl Fn(&mut dyn Editor) -> Option<Oid>,
) -> Result<()> {
    let mut locked = None;
    while let Some(oid) = find(session).filter(|oid| locked != Some(*oid)) {
        if session.catalog().relation(oid).is_none() {
            session.transaction_mut().lock_object(oid, mode)?;
        } else {
            session
                .transaction_mut()
                .lock_partitions(oid, mode, patience)?;
        }
        locked = Some(oid);
    }
    Ok(())
}

/// The relation with this name, or that of the index with this name.
fn relation_of(session: &dyn Editor, name: &QualifiedName) -> Option<Oid> {
    let (catalog, oid) = (session.catalog(), resolve::class(session, name).ok()?);
    Some(catalog.index(oid).map_or(oid, |(table, _)| table.oid))
}

/// Locks a relation, whoever owns it.
pub(crate) fn lock_named(
    session: &mut dyn Editor,
    name: &QualifiedName,
    mode: LockMode,
) -> Result<()> {
    lock_found(session, mode, Patience::Wait, |it| relation_of(it, name))
}

/// Locks a relation if the role owns it, or has one of some privileges on it.
fn lock_permitted(
    session: &mut dyn Editor,
    name: &QualifiedName,
    mode: LockMode,
    patience: Patience,
    any_of: Privileges,
) -> Result<()> {
    let find = |session: &mut dyn Editor| {
        let relation = session.catalog().relation(relation_of(session, name)?)?;
        let may = permission::may_own(session, relation.owner)
            || session
                .catalog()
                .has_table_privilege(session.current_role(), relation, any_of);
        may.then_some(relation.oid)
    };
    lock_found(session, mode, patience, find)
}

/// Locks a relation if the role owns it.
pub(super) fn lock_owned(
    session: &mut dyn Editor,
    name: &QualifiedName,
    mode: LockMode,
) -> Result<()> {
    lock_permitted(session, name, mode, Patience::Wait, Privileges::default())
}

/// Locks an object of any kind, or the relation that it is a part of.
fn lock_object(
    session: &mut dyn Editor,
    kind: ObjectKind,
    name: &ObjectName,
    mode: LockMode,
) -> Result<()> {
    match name {
        ObjectName::Relation(name) => lock_owned(session, name, mode),
        ObjectName::Member { parent, .. } if kind != ObjectKind::DomainConstraint => {
            lock_owned(session, parent, mode)
        }
        _ => {
            let find = |session: &mut dyn Editor| {
                let found = address::find(session, kind, name).ok()?;
                let whole = found.whole(session.catalog())?;
                let may = match whole {
                    Object::Role(_) | Object::Extension(_) => permission::is_administrator(session),
                    _ => permission::may_own(session, address::owner(whole)),
                };
                may.then(|| whole.oid())
            };
            lock_found(session, mode, Patience::Wait, find)
        }
    }
}

/// For a statement that adds or removes a partition: locks its parent, and the default partition.
fn lock_parent(session: &mut dyn Editor, parent: Option<Oid>, mode: LockMode) -> Result<()> {
    let parent = parent.and_then(|oid| session.catalog().relation(oid));
    let owned = parent.filter(|it| permission::may_own(session, it.owner));
    let Some(parent) = owned.map(|it| it.oid) else {
        return Ok(());
    };
    session
        .transaction_mut()
        .lock_relation(parent, mode, Patience::Wait)?;
    let default = default_partition(session.catalog(), parent);
    default.map_or(Ok(()), |it| {
        session.transaction_mut().lock_table(it, AccessExclusive)
    })
}

/// `CONCURRENTLY` waits for the writers that there are, and holds up no others meanwhile.
fn lock_concurrently(session: &mut dyn Editor, name: &QualifiedName, mode: LockMode) -> Result<()> {
    lock_owned(session, name, ShareUpdateExclusive)?;
    lock_permitted(
        session,
        name,
        mode,
        Patience::WaitAside,
        Privileges::default(),
    )
}

fn is_foreign_key(constraint: &Constraint) -> bool {
    matches!(constraint.kind, ConstraintKind::ForeignKey(_))
}

pub(super) fn mode_of(action: &TableAction) -> LockMode {
    use TableAction as A;
    match action {
        A::AddConstraint(constraint) if is_foreign_key(constraint) => ShareRowExclusive,
        A::SetTriggers { .. } => ShareRowExclusive,
        A::ValidateConstraint(_)
        | A::SetOptions(_)
        | A::ResetOptions(_)
        | A::Physical
        | A::Cluster(_)
        | A::AttachIndex(_)
        | A::TuneKey(..)
        | A::AlterColumn {
            change: ColumnChange::Tune(_),
            ..
        } => ShareUpdateExclusive,
        _ => AccessExclusive,
    }
}

/// Takes the locks of a statement. A new foreign key locks the table that it points at itself.
pub(super) fn take(session: &mut dyn Editor, statement: &Statement) -> Result<()> {
    use Statement as S;
    let permitted = |session: &mut dyn Editor, name, mode, any_of| {
        lock_permitted(session, name, mode, Patience::Wait, any_of)
    };
    match statement {
        S::CreateTable(create) => {
            for element in &create.elements {
                if let TableElement::Like { table, .. } = element {
                    lock_named(session, table, LockMode::AccessShare)?;
                }
            }
            let parent = create
                .partition_of
                .as_ref()
                .and_then(|it| relation_of(session, &it.0));
            lock_parent(session, parent, AccessExclusive)
        }
        S::CreateIndex(create) if create.concurrently => {
            lock_concurrently(session, &create.table, Share)
        }
        S::CreateIndex(create) => lock_owned(session, &create.table, Share),
        S::CreateView(create) if create.or_replace => {
            lock_owned(session, &create.name, AccessExclusive)
        }
        S::CreateTrigger(create) => permitted(
            session,
            &create.table,
            ShareRowExclusive,
            Privileges::TRIGGER,
        ),
        S::CreateRule(create) => lock_owned(session, &create.table, AccessExclusive),
        S::CreatePolicy(create) => lock_owned(session, &create.table, AccessExclusive),
        S::AlterPolicy(alter) => lock_owned(session, &alter.table, AccessExclusive),
        S::AlterObject(alter) if alter.kind == ObjectKind::Index => {
            match address::find(session, alter.kind, &alter.name) {
                Ok(Address::Index(index)) => session
                    .transaction_mut()
                    .lock_object(index, ShareUpdateExclusive),
                _ => Ok(()),
            }
        }
        S::AlterObject(alter) => lock_object(session, alter.kind, &alter.name, AccessExclusive),
        S::AlterTable(alter) => match &alter.actions[..] {
            [
                action @ (TableAction::AttachPartition { table, .. }
                | TableAction::DetachPartition(table, _)),
            ] => {
                let is_attach = matches!(action, TableAction::AttachPartition { .. });
                let parent = relation_of(session, &alter.name);
                lock_parent(
                    session,
                    parent,
                    if is_attach {
                        ShareUpdateExclusive
                    } else {
                        AccessExclusive
                    },
                )?;
                lock_owned(session, table, AccessExclusive)
            }
            actions => {
                let mode = actions.iter().map(mode_of).max();
                let mode = mode.filter(|_| alter.kind != ObjectKind::View);
                lock_owned(session, &alter.name, mode.unwrap_or(AccessExclusive))
            }
        },
        S::AlterPublication { name, .. } => {
            let name = ObjectName::Global(name.clone());
            lock_object(session, ObjectKind::Publication, &name, AccessExclusive)
        }
        S::Grant(grant) => {
            let roles = resolve::grantees(session, &grant.grantees).unwrap_or_default();
            (roles.into_iter()).try_for_each(|role| {
                session
                    .transaction_mut()
                    .lock_object(role, LockMode::AccessShare)
            })
        }
        S::AlterSequence { name, .. } => lock_owned(session, name, ShareRowExclusive),
        S::AlterEnum { name, .. } | S::AlterDomain { name, .. } => {
            let name = ObjectName::Type(name.clone().into());
            lock_object(session, ObjectKind::Type, &name, Exclusive)
        }
        S::Drop(objects) => objects.names.iter().try_for_each(|name| match name {
            ObjectName::Relation(name) if objects.concurrently => {
                lock_concurrently(session, name, AccessExclusive)
            }
            ObjectName::Relation(name) => {
                let table = resolve::relation(session, name).ok();
                let parent = table.and_then(|it| Some(it.partition.as_ref()?.parent));
                lock_parent(session, parent, AccessExclusive)?;
                lock_owned(session, name, AccessExclusive)
            }
            name => lock_object(session, objects.kind, name, AccessExclusive),
        }),
        S::Comment { kind, name, .. } => lock_object(session, *kind, name, ShareUpdateExclusive),
        S::Truncate { tables, .. } => (tables.iter())
            .try_for_each(|name| permitted(session, name, AccessExclusive, Privileges::TRUNCATE)),
        S::RefreshMaterializedView {
            name, concurrently, ..
        } => {
            let mode = if *concurrently {
                Exclusive
            } else {
                AccessExclusive
            };
            permitted(session, name, mode, Privileges::MAINTAIN)
        }
        S::Reindex(Reindex {
            scope: ReindexScope::Index(name) | ReindexScope::Table(name),
            concurrently,
        }) => {
            let mode = if *concurrently {
                ShareUpdateExclusive
            } else {
                Share
            };
            permitted(session, name, mode, Privileges::MAINTAIN)
        }
        S::Maintenance {
            relations, mode, ..
        } => (relations.iter())
            .try_for_each(|name| permitted(session, name, *mode, Privileges::MAINTAIN)),
        _ => Ok(()),
    }
}

/// Binds a definition, and keeps the relations that it reads as they are. If that meant waiting for
/// DDL, it binds again.
pub(super) fn define<T>(
    session: &mut dyn Editor,
    bind: impl Fn(&dyn Editor) -> Result<(Definition, T)>,
) -> Result<(Definition, T)> {
    loop {
        let (version, defined) = (session.catalog().version(), bind(session)?);
        for used in defined.0.uses() {
            if let Use::Relation(oid) = used {
                session.transaction_mut().lock_relation(
                    *oid,
                    LockMode::AccessShare,
                    Patience::Wait,
                )?;
            }
        }
        if session.catalog().version() == version {
            return Ok(defined);
        }
    }
}

/// Locks what a drop removes or changes, and the tables that lose a foreign key's checks.
pub(super) fn lock_doomed(session: &mut dyn Editor, doomed: &[Address]) -> Result<()> {
    let catalog = session.catalog().clone();
    for target in doomed {
        let (transaction, whole) = (session.transaction_mut(), target.whole(&catalog));
        match whole {
            Some(Object::Relation(relation)) => {
                transaction.lock_table(relation.oid, AccessExclusive)?
            }
            Some(other) => transaction.lock_object(other.oid(), AccessExclusive)?,
            None => {}
        }
        if let Address::Index(index) = target {
            transaction.lock_object(*index, AccessExclusive)?;
        }
        for table in referenced_by(&catalog, *target) {
            transaction.lock_table(table, AccessExclusive)?;
        }
    }
    Ok(())
}

fn referenced_by(catalog: &Catalog, target: Address) -> Vec<Oid> {
    let constraints = match target {
        Address::Object(oid) => catalog
            .relation(oid)
            .map_or(Vec::new(), |it| it.constraints.iter().collect()),
        Address::Constraint(oid) => Vec::from_iter(catalog.constraint(oid).map(|it| it.1)),
        _ => Vec::new(),
    };
    let keys = constraints.into_iter().filter_map(|it| it.foreign_key());
    keys.map(|key| key.referenced_table).collect()
}

/// Runs `LOCK`.
pub(super) fn lock_tables(
    session: &mut dyn Editor,
    names: &[(QualifiedName, bool)],
    mode: LockMode,
    nowait: bool,
) -> Result<()> {
    let patience = if nowait {
        Patience::GiveUp
    } else {
        Patience::Wait
    };
    for (name, only) in names {
        let mut locked = None;
        loop {
            let (named, role) = (resolve::relation(session, name)?, session.current_role());
            if locked.replace(named.oid) == Some(named.oid) {
                break;
            }
            if !is_lockable(&named) {
                bail!(WRONG_OBJECT_TYPE, "cannot lock relation \"{}\"", named.name);
            }
            // A view stands for the relations that it reads. Each comes with the role that needs the right.
            let (mut pending, mut seen) = (vec![(named, role)], Vec::new());
            while let Some((relation, as_role)) = pending.pop() {
                require_may_lock(session, &relation, as_role, mode)?;
                let transaction = session.transaction_mut();
                let is_locked = match only {
                    true => transaction.lock_relation(relation.oid, mode, patience)?,
                    false => transaction.lock_partitions(relation.oid, mode, patience)?,
                };
                if !is_locked {
                    bail!(
                        LOCK_NOT_AVAILABLE,
                        "could not obtain lock on relation \"{}\"",
                        relation.name
                    );
                }
                seen.push(relation.oid);
                let reader = if relation.security_invoker() {
                    role
                } else {
                    relation.owner
                };
                for used in relation.query.iter().flat_map(|it| it.uses()) {
                    if let Use::Relation(oid) = used
                        && !seen.contains(oid)
                    {
                        let read = session
                            .catalog()
                            .relation(*oid)
                            .filter(|it| is_lockable(it));
                        pending.extend(read.map(|it| (it.clone(), reader)));
                    }
                }
            }
        }
    }
    Ok(())
}

fn is_lockable(relation: &Relation) -> bool {
    matches!(
        relation.kind,
        RelationKind::Table | RelationKind::View | RelationKind::System
    )
}

fn require_may_lock(
    session: &dyn Editor,
    relation: &Relation,
    role: Oid,
    mode: LockMode,
) -> Result<()> {
    use Privileges as P;
    let strong = P::MAINTAIN | P::UPDATE | P::DELETE | P::TRUNCATE;
    let any_of = match mode {
        LockMode::AccessShare => strong | P::INSERT | P::SELECT,
        RowShare | LockMode::RowExclusive => strong | P::INSERT,
        _ => strong,
    };
    permission::require_of_role(session, role, relation, any_of)
}
