//! Declaring columns, adding them to tables, and changing all but their types.

use emulator_syntax::ast::{self, ColumnChange, ColumnDef, ConstraintKind};
use emulator_syntax::quote_literal;
use emulator_types::{Category, Result, Type, bail, error};

use super::{column_type, sequence};
use crate::bind::{self, type_name};
use crate::catalog::{
    Catalog, Column, DefinitionKind, Identity, Oid, Relation, RelationKind, ReplicaIdentity,
};
use crate::ddl::expression::{columns_read, define_default, define_text};
use crate::ddl::object::address::Address;
use crate::ddl::object::{drop, permission, resolve};
use crate::ddl::{Editor, current, edit, skip_if};
use crate::execute::sequences::default_value;
use crate::execute::{self, all_rows, write};

/// The integer type that `serial` or one of its kin stands for.
fn serial_type(name: &ast::TypeName) -> Option<Type> {
    if name
        .name
        .schema
        .as_deref()
        .is_some_and(|schema| schema != "pg_catalog")
    {
        return None;
    }
    match name.name.name.as_str() {
        "smallserial" | "serial2" => Some(Type::INT2),
        "serial" | "serial4" => Some(Type::INT4),
        "bigserial" | "serial8" => Some(Type::INT8),
        _ => None,
    }
}

/// A column with its name and type. [`complete`] adds the rest once its table exists.
pub fn declare(session: &mut dyn Editor, definition: &ColumnDef) -> Result<Column> {
    let (ty, typmod) = match serial_type(&definition.ty) {
        Some(_) if definition.ty.array => {
            bail!(FEATURE_NOT_SUPPORTED, "array of serial is not implemented")
        }
        Some(ty) => (ty, -1),
        None => bind::resolve_type(session, &definition.ty)?,
    };
    let mut tuning = None;
    for change in &definition.tuning {
        super::tuning::change(session, &mut tuning, ty, change)?;
    }
    Ok(Column {
        tuning,
        collation: bind::find_collation(session, definition.collation.as_ref(), ty)?,
        ..Column::new(&definition.name, ty, typmod)
    })
}

/// Fails for a column that no relation may have.
pub fn require_storable(session: &dyn Editor, relation: &Relation, column: &Column) -> Result<()> {
    let name = &column.name;
    if relation.has_rows()
        && ["tableoid", "cmax", "xmax", "cmin", "xmin", "ctid"].contains(&name.as_str())
    {
        bail!(
            DUPLICATE_COLUMN,
            "column name \"{name}\" conflicts with a system column name"
        );
    }
    permission::require_on_type(session, column.ty)?;
    if column.ty == Type::UNKNOWN
        || column
            .ty
            .info()
            .is_some_and(|info| info.category == Category::Pseudo)
    {
        bail!(
            INVALID_TABLE_DEFINITION,
            "column \"{name}\" has pseudo-type {}",
            column.ty
        );
    }
    if relation.row_type_oid != 0
        && contains_type(session.catalog(), column.ty, relation.row_type())
    {
        bail!(
            INVALID_TABLE_DEFINITION,
            "composite type {} cannot be made a member of itself",
            relation.name
        );
    }
    Ok(())
}

/// Whether values of `outer` are, or hold, values of `inner`.
pub fn contains_type(catalog: &Catalog, outer: Type, inner: Type) -> bool {
    let domain = catalog.user_type(outer).and_then(|ty| ty.domain());
    let fields = catalog
        .type_relation(outer)
        .into_iter()
        .flat_map(|relation| relation.live_columns());
    let mut parts = fields
        .map(|(_, field)| field.ty)
        .chain(catalog.element_type(outer))
        .chain(domain.map(|domain| domain.base));
    outer == inner || parts.any(|part| contains_type(catalog, part, inner))
}

/// Gives a declared column its sequence, default, generation expression and `NOT NULL`.
pub fn complete(session: &mut dyn Editor, table: Oid, definition: &ColumnDef) -> Result<()> {
    let at = resolve::column(&*current(session, table)?, &definition.name)?;
    if let Some(ty) = serial_type(&definition.ty) {
        let sequence = sequence::create_for_column(session, table, at, &[])?;
        let sequence = current(session, sequence)?;
        let name = session.catalog().qualified(sequence.schema, &sequence.name);
        let text = format!("nextval({}::regclass)", quote_literal(&name));
        let default = define_text(session, text, None, DefinitionKind::Default, Some((ty, -1)))?;
        edit(session, table, |table| {
            table.columns[at].default = Some(default);
            table.columns[at].not_null = true;
        });
    }
    require_consistent(&current(session, table)?.name, definition)?;
    apply_properties(session, table, at, &definition.constraints)
}

fn require_consistent(table: &str, definition: &ColumnDef) -> Result<()> {
    let count = |wanted: fn(&ConstraintKind) -> bool| {
        definition
            .constraints
            .iter()
            .filter(|own| wanted(&own.kind))
            .count()
    };
    let serials = usize::from(serial_type(&definition.ty).is_some());
    let defaults = serials + count(|kind| matches!(kind, ConstraintKind::Default(_)));
    let identities = count(|kind| matches!(kind, ConstraintKind::Identity(_)));
    let generated = count(|kind| matches!(kind, ConstraintKind::Generated(_)));
    let not_null = serials + identities + count(|kind| matches!(kind, ConstraintKind::NotNull));
    let fault = match (defaults, identities, generated) {
        (2.., _, _) => "multiple default values specified",
        (_, 2.., _) => "multiple identity specifications",
        (_, _, 2..) => "multiple generation clauses specified",
        (1, 1, _) => "both default and identity specified",
        (1, _, 1..) => "both default and generation expression specified",
        (_, 1, 1..) => "both identity and generation expression specified",
        _ if not_null > 0 && count(|kind| matches!(kind, ConstraintKind::Null)) > 0 => {
            "conflicting NULL/NOT NULL declarations"
        }
        _ => return Ok(()),
    };
    Err(error!(
        SYNTAX_ERROR,
        "{fault} for column \"{}\" of table \"{table}\"", definition.name
    )
    .at(definition.position))
}

/// Applies those of a column's constraints that the catalog keeps on the column itself.
pub fn apply_properties(
    session: &mut dyn Editor,
    table: Oid,
    at: usize,
    constraints: &[ast::Constraint],
) -> Result<()> {
    for constraint in constraints {
        match &constraint.kind {
            ConstraintKind::NotNull => {
                edit(session, table, |table| table.columns[at].not_null = true)
            }
            ConstraintKind::Default(source) => set_default(session, table, at, Some(source))?,
            ConstraintKind::Generated(source) => set_generated(session, table, at, source)?,
            ConstraintKind::Identity(identity) => add_identity(session, table, at, identity)?,
            _ => {}
        }
    }
    Ok(())
}

fn set_default(
    session: &mut dyn Editor,
    table: Oid,
    at: usize,
    source: Option<&ast::Sourced<ast::Expr>>,
) -> Result<()> {
    let column = &current(session, table)?.columns[at];
    let default = source
        .map(|source| define_default(session, source, (column.ty, column.typmod)))
        .transpose();
    let default = default.map_err(|mut error| {
        // The binder does not know which column it is casting for.
        if let Some((_, rest)) = error
            .message
            .split_once(" but default expression is of type ")
        {
            let ty = type_name(session, column.ty);
            error.message = format!(
                "column \"{}\" is of type {ty} but default expression is of type {rest}",
                column.name
            );
        }
        error
    })?;
    edit(session, table, |table| {
        table.columns[at].default = default.flatten()
    });
    Ok(())
}

fn set_generated(
    session: &mut dyn Editor,
    table: Oid,
    at: usize,
    source: &ast::Sourced<ast::Expr>,
) -> Result<()> {
    let relation = current(session, table)?;
    let target = Some((relation.columns[at].ty, relation.columns[at].typmod));
    let expression = bind::define_expression(
        session,
        source,
        Some(table),
        DefinitionKind::Generated,
        target,
    )?;
    let reads_this = |other: &Column| {
        other
            .generated
            .as_ref()
            .is_some_and(|other| columns_read(other, table).contains(&at))
    };
    let is_generated = |read: &usize| *read == at || relation.columns[*read].generated.is_some();
    let nested = columns_read(&expression, table)
        .into_iter()
        .find(is_generated);
    if nested.is_none() && expression.positions_read(session)?.concat().contains(&at) {
        bail!(
            INVALID_OBJECT_DEFINITION,
            "cannot use whole-row variable in column generation expression"
        );
    }
    if let Some(nested) = nested.or(relation.columns.iter().any(reads_this).then_some(at)) {
        let name = relation.column_name(nested);
        return Err(error!(
            INVALID_OBJECT_DEFINITION,
            "cannot use generated column \"{name}\" in column generation expression"
        )
        .with_detail("A generated column cannot reference another generated column."));
    }
    edit(session, table, |table| {
        table.columns[at].generated = Some(expression)
    });
    Ok(())
}

/// Makes a column an identity column, with a new sequence.
pub fn add_identity(
    session: &mut dyn Editor,
    table: Oid,
    at: usize,
    identity: &ast::Identity,
) -> Result<()> {
    require_identity_type(current(session, table)?.columns[at].ty)?;
    let sequence = sequence::create_for_column(session, table, at, &identity.options)?;
    edit(session, table, |table| {
        table.columns[at].identity = Some(Identity {
            always: identity.always,
            sequence,
        });
        table.columns[at].not_null = true;
    });
    Ok(())
}

/// Fails for a type that an identity column cannot have.
pub fn require_identity_type(ty: Type) -> Result<()> {
    if ![Type::INT2, Type::INT4, Type::INT8].contains(&ty) {
        bail!(
            INVALID_PARAMETER_VALUE,
            "identity column type must be smallint, integer, or bigint"
        );
    }
    Ok(())
}

/// Runs `ADD COLUMN`, but for the column's table constraints. Says whether it was added.
pub fn add(
    session: &mut dyn Editor,
    table: &Relation,
    definition: &ColumnDef,
    if_not_exists: bool,
) -> Result<bool> {
    if table.column_position(&definition.name).is_some() {
        let error = error!(
            DUPLICATE_COLUMN,
            "column \"{}\" of relation \"{}\" already exists", definition.name, table.name
        );
        return skip_if(session, if_not_exists, error).map(|()| false);
    }
    let column = declare(session, definition)?;
    require_storable(session, table, &column)?;
    let at = table.columns.len();
    edit(session, table.oid, |table| table.columns.push(column));
    complete(session, table.oid, definition)?;
    if table.has_rows() {
        let added = &current(session, table.oid)?.columns[at];
        let default = added.default.as_ref().map(|it| it.sql());
        if default.is_some_and(|it| !it.eq_ignore_ascii_case("null"))
            || added.generated.is_some()
            || added.identity.is_some()
        {
            column_type::require_row_type_unstored(session, table)?;
        }
        super::partition::share_columns(session, table.oid)?;
        fill(session, table.oid, at)?;
    }
    Ok(true)
}

/// Gives the rows that a table already has their value of a new column.
pub fn fill(session: &mut dyn Editor, table: Oid, at: usize) -> Result<()> {
    let column = &current(session, table)?.columns[at];
    let is_domain = session.catalog().base_type(column.ty, -1).0 != column.ty;
    let is_computed = column.identity.is_some() || column.generated.is_some() || is_domain;
    if let Some(default) = column.default.as_ref().filter(|_| !is_computed)
        && !default.is_volatile(session)?
    {
        // Postgres keeps such a value in its catalog, and leaves the rows alone.
        let value = default.evaluate(session, &[])?;
        let mut rows = all_rows(session, table)?;
        rows.iter_mut().for_each(|(_, row)| row[at] = value.clone());
        write::rewrite_in_place(session, table, rows, Some((at, value)))?;
    } else if is_computed || column.default.is_some() {
        let mut rows = Vec::new();
        for (_, mut row) in all_rows(session, table)? {
            row[at] = match &column.generated {
                Some(generated) => generated.evaluate(session, &[&row])?,
                None => default_value(session, column)?,
            };
            if is_domain {
                let base = session.catalog().base_type(column.ty, -1).0;
                row[at] =
                    execute::assign(session, row[at].clone(), base, column.ty, column.typmod)?;
            }
            rows.push(row);
        }
        write::replace_rows(session, table, rows)?;
        let filled = current(session, table)?;
        super::maintenance::note_rewrite(session, &filled);
    }
    if column.not_null {
        write::validate_not_null(session, table, at)?;
    }
    Ok(())
}

/// Runs `DROP COLUMN`.
pub fn remove(
    session: &mut dyn Editor,
    table: &Relation,
    name: &str,
    if_exists: bool,
    cascade: bool,
) -> Result<()> {
    match resolve::column(table, name) {
        Ok(at) => {
            super::partition::require_not_key(session, table, at, "drop")?;
            if table.kind == RelationKind::Composite {
                column_type::require_row_type_unstored(session, table)?;
            }
            let partitions = session
                .catalog()
                .partitions_under(table)
                .into_iter()
                .map(|it| it.oid);
            let columns = [table.oid]
                .into_iter()
                .chain(partitions)
                .map(|it| Address::Column(it, at));
            let columns: Vec<_> = columns.collect();
            drop::objects(session, &columns, cascade)
        }
        Err(error) => skip_if(session, if_exists, error),
    }
}

/// Runs `ALTER COLUMN`, but for a change of type.
pub fn alter(
    session: &mut dyn Editor,
    table: &Relation,
    name: &str,
    change: &ColumnChange,
) -> Result<()> {
    let (oid, at) = (table.oid, resolve::column(table, name)?);
    let column = &table.columns[at];
    let this = format!("column \"{name}\" of relation \"{}\"", table.name);
    let not_identity = || {
        error!(
            OBJECT_NOT_IN_PREREQUISITE_STATE,
            "{this} is not an identity column"
        )
    };
    let not_generated = || {
        error!(
            OBJECT_NOT_IN_PREREQUISITE_STATE,
            "{this} is not a stored generated column"
        )
    };
    match change {
        ColumnChange::SetDefault(_) | ColumnChange::SetNotNull(false)
            if column.identity.is_some() =>
        {
            bail!(SYNTAX_ERROR, "{this} is an identity column")
        }
        ColumnChange::SetDefault(_) if column.generated.is_some() => {
            bail!(SYNTAX_ERROR, "{this} is a generated column")
        }
        ColumnChange::SetDefault(source) => set_default(session, oid, at, source.as_ref())?,
        ColumnChange::SetNotNull(true) => set_not_null(session, oid, at)?,
        ColumnChange::SetNotNull(false) => drop_not_null(session, table, at)?,
        ColumnChange::SetExpression(source) => {
            set_expression(session, table, name, source)?;
            fill(session, oid, at)?;
            column_type::validate(session, oid, at)?;
        }
        ColumnChange::DropExpression { if_exists } if column.generated.is_none() => {
            skip_if(session, *if_exists, not_generated())?
        }
        ColumnChange::DropExpression { .. } => {
            edit(session, oid, |table| table.columns[at].generated = None)
        }
        ColumnChange::AddIdentity(identity) => {
            let obstacle = match column {
                Column {
                    not_null: false, ..
                } => "must be declared NOT NULL before identity can be added",
                Column {
                    identity: Some(_), ..
                } => "is already an identity column",
                Column {
                    default: Some(_), ..
                }
                | Column {
                    generated: Some(_), ..
                } => "already has a default value",
                _ => return add_identity(session, oid, at, identity),
            };
            bail!(OBJECT_NOT_IN_PREREQUISITE_STATE, "{this} {obstacle}")
        }
        ColumnChange::AlterIdentity { always, options } => {
            let mut identity = column.identity.ok_or_else(not_identity)?;
            identity.always = always.unwrap_or(identity.always);
            sequence::change(session, identity.sequence, options)?;
            edit(session, oid, |table| {
                table.columns[at].identity = Some(identity)
            });
        }
        ColumnChange::DropIdentity { if_exists } => {
            let Some(identity) = column.identity else {
                return skip_if(session, *if_exists, not_identity());
            };
            edit(session, oid, |table| table.columns[at].identity = None);
            drop::objects(session, &[Address::Object(identity.sequence)], false)?;
        }
        ColumnChange::SetType { .. } | ColumnChange::Tune(_) => {}
    }
    Ok(())
}

/// Gives a generated column another expression, and leaves the rows as they are.
pub fn set_expression(
    session: &mut dyn Editor,
    table: &Relation,
    name: &str,
    source: &ast::Sourced<ast::Expr>,
) -> Result<()> {
    let at = resolve::column(table, name)?;
    if table.columns[at].generated.is_none() {
        bail!(
            OBJECT_NOT_IN_PREREQUISITE_STATE,
            "column \"{name}\" of relation \"{}\" is not a generated column",
            table.name
        );
    }
    set_generated(session, table.oid, at, source)
}

/// Makes a column `NOT NULL`, which its rows must allow.
pub fn set_not_null(session: &mut dyn Editor, table: Oid, at: usize) -> Result<()> {
    if current(session, table)?.columns[at].not_null {
        return Ok(());
    }
    edit(session, table, |table| table.columns[at].not_null = true);
    write::validate_not_null(session, table, at)
}

fn drop_not_null(session: &mut dyn Editor, table: &Relation, at: usize) -> Result<()> {
    let name = table.column_name(at);
    if table
        .primary_key()
        .is_some_and(|key| key.columns.contains(&at))
    {
        bail!(
            INVALID_TABLE_DEFINITION,
            "column \"{name}\" is in a primary key"
        );
    }
    if let ReplicaIdentity::Index(index) = table.replica_identity
        && table
            .index(index)
            .and_then(|index| index.columns())
            .is_some_and(|key| key.contains(&at))
    {
        bail!(
            INVALID_TABLE_DEFINITION,
            "column \"{name}\" is in index used as replica identity"
        );
    }
    edit(session, table.oid, |table| {
        table.columns[at].not_null = false
    });
    Ok(())
}
