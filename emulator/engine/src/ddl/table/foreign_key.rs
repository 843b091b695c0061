//! Adding foreign keys.

use emulator_syntax::ast;
use emulator_types::{Category, Result, Type, bail, error};

use super::constraint;
use crate::bind::type_name;
use crate::catalog::{
    Constraint, ConstraintKind, ForeignKey, Oid, Persistence, Privileges, ReferentialAction,
    Relation, RelationKind,
};
use crate::ddl::object::{permission, resolve};
use crate::ddl::{Editor, current};

const USAGE: &str = "referenced in foreign key constraint ";

/// Adds a foreign key, and checks the rows unless it is `NOT VALID`.
pub fn add(
    session: &mut dyn Editor,
    table: &Relation,
    written: &ast::Constraint,
    key: &ast::ForeignKey,
) -> Result<()> {
    crate::ddl::lock_named(session, &key.table, ast::LockMode::ShareRowExclusive)?;
    let referenced = resolve::relation(session, &key.table)?;
    if referenced.kind != RelationKind::Table {
        bail!(
            WRONG_OBJECT_TYPE,
            "referenced relation \"{}\" is not a table",
            referenced.name
        );
    }
    require_as_lasting(table.persistence, referenced.persistence)?;
    let columns = resolve::columns(table, &key.columns, USAGE)?;
    let delete_set_columns = resolve::columns(table, &key.on_delete_columns, USAGE)?;
    if let Some(outside) = delete_set_columns.iter().find(|at| !columns.contains(at)) {
        let name = table.column_name(*outside);
        bail!(
            INVALID_COLUMN_REFERENCE,
            "column \"{name}\" referenced in ON DELETE SET action must be part of foreign key"
        );
    }
    let (referenced_columns, referenced_index) =
        referenced_key(&referenced, &key.referenced_columns)?;
    let (catalog, role) = (session.catalog(), session.current_role());
    if !referenced_columns
        .iter()
        .all(|at| catalog.has_column_privilege(role, &referenced, *at, Privileges::REFERENCES))
    {
        permission::require_on_relation(session, &referenced, Privileges::REFERENCES)?;
    }
    if columns.len() != referenced_columns.len() {
        bail!(
            INVALID_FOREIGN_KEY,
            "number of referencing and referenced columns for foreign key disagree"
        );
    }
    if (1..referenced_columns.len())
        .any(|at| referenced_columns[..at].contains(&referenced_columns[at]))
    {
        bail!(
            INVALID_FOREIGN_KEY,
            "foreign key referenced-columns list must not contain duplicates"
        );
    }
    if columns
        .iter()
        .any(|at| table.columns[*at].generated.is_some())
    {
        use ast::ReferentialAction::{Cascade, SetDefault, SetNull};
        let actions = [
            (
                "UPDATE",
                matches!(key.on_update, Cascade | SetNull | SetDefault),
            ),
            ("DELETE", matches!(key.on_delete, SetNull | SetDefault)),
        ];
        if let Some((event, _)) = actions.iter().find(|(_, writes)| *writes) {
            bail!(
                SYNTAX_ERROR,
                "invalid ON {event} action for foreign key constraint containing generated column"
            );
        }
    }
    let name = written
        .name
        .clone()
        .unwrap_or_else(|| constraint::choose_name(session, table, &columns, "fkey"));
    let kind = ConstraintKind::ForeignKey(ForeignKey {
        referenced_table: referenced.oid,
        referenced_columns,
        referenced_index,
        on_update: action(key.on_update),
        on_delete: action(key.on_delete),
        delete_set_columns,
        match_full: key.match_full,
    });
    let constraint = constraint::draft(name, kind, columns, written);
    require_comparable(session, table, &constraint)?;
    constraint::attach(session, table.oid, constraint)
}

fn action(written: ast::ReferentialAction) -> ReferentialAction {
    match written {
        ast::ReferentialAction::NoAction => ReferentialAction::NoAction,
        ast::ReferentialAction::Restrict => ReferentialAction::Restrict,
        ast::ReferentialAction::Cascade => ReferentialAction::Cascade,
        ast::ReferentialAction::SetNull => ReferentialAction::SetNull,
        ast::ReferentialAction::SetDefault => ReferentialAction::SetDefault,
    }
}

fn require_as_lasting(table: Persistence, referenced: Persistence) -> Result<()> {
    use Persistence::{Permanent, Temporary, Unlogged};
    let (own, allowed) = match (table, referenced) {
        (Permanent, Unlogged | Temporary(_)) => ("permanent", "permanent"),
        (Unlogged, Temporary(_)) => ("unlogged", "permanent or unlogged"),
        (Temporary(_), Permanent | Unlogged) => ("temporary", "temporary"),
        _ => return Ok(()),
    };
    bail!(
        INVALID_TABLE_DEFINITION,
        "constraints on {own} tables may reference only {allowed} tables"
    )
}

/// The referenced columns, and the unique index on them.
fn referenced_key(table: &Relation, names: &[String]) -> Result<(Vec<usize>, Oid)> {
    let name = &table.name;
    let columns = match table.primary_key() {
        _ if !names.is_empty() => resolve::columns(table, names, USAGE)?,
        Some(key) => key.columns.clone(),
        None => bail!(
            UNDEFINED_OBJECT,
            "there is no primary key for referenced table \"{name}\""
        ),
    };
    let covers = |keys: Vec<usize>| {
        keys.len() == columns.len() && keys.iter().all(|at| columns.contains(at))
    };
    let unique = table
        .indexes
        .iter()
        .filter(|index| index.unique && index.predicate.is_none());
    let mut candidates: Vec<Oid> = unique
        .filter(|index| index.columns().is_some_and(covers))
        .map(|index| index.oid)
        .collect();
    if names.is_empty() {
        candidates.retain(|index| {
            table
                .primary_key()
                .is_some_and(|key| key.index() == Some(*index))
        });
    }
    let is_immediate = |index: &&Oid| {
        table
            .index_constraint(**index)
            .is_none_or(|key| !key.deferrable)
    };
    match candidates.iter().find(is_immediate) {
        Some(index) => Ok((columns, *index)),
        None if candidates.is_empty() => {
            bail!(
                INVALID_FOREIGN_KEY,
                "there is no unique constraint matching given keys for referenced table \"{name}\""
            )
        }
        None => bail!(
            OBJECT_NOT_IN_PREREQUISITE_STATE,
            "cannot use a deferrable unique constraint for referenced table \"{name}\""
        ),
    }
}

/// Fails if the constraint is a foreign key whose two sides cannot be compared.
pub fn require_comparable(
    session: &dyn Editor,
    table: &Relation,
    constraint: &Constraint,
) -> Result<()> {
    let Some(key) = constraint.foreign_key() else {
        return Ok(());
    };
    let referenced = current(session, key.referenced_table)?;
    for (own, other) in constraint.columns.iter().zip(&key.referenced_columns) {
        let (own, other) = (&table.columns[*own], &referenced.columns[*other]);
        let catalog = session.catalog();
        let collations =
            [own, other].map(|it| catalog.column_collation(it).and_then(|it| it.declared()));
        let index = referenced
            .index(key.referenced_index)
            .into_iter()
            .flat_map(|it| &it.keys);
        if collations
            .into_iter()
            .chain(index.map(|it| it.folded_by))
            .flatten()
            .any(|it| catalog.is_nondeterministic(it))
        {
            return Err(emulator_types::Error::unsupported(
                "a foreign key under a nondeterministic collation",
            ));
        }
        let base = |ty| session.catalog().base_type(ty, -1).0;
        if !are_comparable(base(own.ty), base(other.ty)) {
            let types = (type_name(session, own.ty), type_name(session, other.ty));
            let detail = format!(
                "Key columns \"{}\" and \"{}\" are of incompatible types: {} and {}.",
                own.name, other.name, types.0, types.1
            );
            let name = &constraint.name;
            return Err(error!(
                DATATYPE_MISMATCH,
                "foreign key constraint \"{name}\" cannot be implemented"
            )
            .with_detail(detail));
        }
    }
    Ok(())
}

/// The types share an operator family, or the referencing one casts implicitly to the other.
fn are_comparable(own: Type, referenced: Type) -> bool {
    let families: [&[Type]; 3] = [
        &[Type::INT2, Type::INT4, Type::INT8],
        &[Type::FLOAT4, Type::FLOAT8],
        &[Type::DATE, Type::TIMESTAMP, Type::TIMESTAMPTZ],
    ];
    let is_text = |ty: Type| {
        ty.info()
            .is_some_and(|info| info.category == Category::String)
    };
    own == referenced
        || families
            .iter()
            .any(|family| family.contains(&own) && family.contains(&referenced))
        || (is_text(own) && is_text(referenced) && referenced != Type::CITEXT)
        || emulator_types::find_cast(own, referenced)
            .is_some_and(|cast| cast.context == emulator_types::CastContext::Implicit)
}
