//! `CREATE TYPE`, and changes to enums.

use std::sync::Arc;

use emulator_syntax::ast::{
    self, CreateType, EnumChange, ObjectKind, ObjectName, QualifiedName, TypeDefinition,
};
use emulator_types::{Error, Result, Type, bail, error};

use crate::bind::{self, type_name};
use crate::catalog::{AclKind, Column, EnumValue, Oid, RelationKind, TypeKind, UserType};
use crate::ddl::object::{address, naming, resolve};
use crate::ddl::{Editor, skip_if, table};

/// Runs `CREATE TYPE`.
pub fn create(session: &mut dyn Editor, statement: &CreateType) -> Result<()> {
    match &statement.definition {
        TypeDefinition::Enum(labels) => {
            let mut values: Vec<EnumValue> = Vec::new();
            for label in labels {
                require_short(label)?;
                if values.iter().any(|value| value.label == *label) {
                    bail!(
                        UNIQUE_VIOLATION,
                        "duplicate key value violates unique constraint \"pg_enum_typid_label_index\""
                    );
                }
                let (oid, order) = (
                    session.catalog_mut().allocate_oid(),
                    values.len() as f64 + 1.0,
                );
                values.push(EnumValue {
                    oid,
                    label: label.clone(),
                    order,
                });
            }
            add(session, &statement.name, TypeKind::Enum(values)).map(|_| ())
        }
        TypeDefinition::Composite(fields) => {
            let (lasting, on_commit) = (ast::Persistence::Permanent, ast::OnCommit::PreserveRows);
            let mut relation = table::draft(
                session,
                &statement.name,
                RelationKind::Composite,
                lasting,
                on_commit,
            )?;
            naming::require_free_type(session.catalog(), relation.schema, &relation.name)?;
            for (field, collation) in fields {
                let (ty, typmod) = bind::resolve_type(session, &field.ty)?;
                relation.columns.push(Column {
                    collation: bind::find_collation(session, collation.as_ref(), ty)?,
                    ..Column::new(&field.name, ty, typmod)
                });
            }
            table::add(session, relation).map(|_| ())
        }
        TypeDefinition::Range { .. } => Err(Error::unsupported("CREATE TYPE ... AS RANGE")),
    }
}

/// Adds an enum or a domain.
pub fn add(session: &mut dyn Editor, name: &QualifiedName, kind: TypeKind) -> Result<Oid> {
    let schema = naming::creation_schema(session, name)?;
    naming::require_free_type(session.catalog(), schema, &name.name)?;
    let owner = session.current_role();
    let catalog = session.catalog_mut();
    let (array, oid) = (Type(catalog.allocate_oid()), catalog.allocate_oid());
    let acl = catalog.default_acl(AclKind::Type, owner, Some(schema));
    catalog.put(UserType {
        array_name: None,
        oid,
        schema,
        name: name.name.clone(),
        kind,
        array,
        owner,
        acl,
        comment: None,
        extension: None,
    });
    Ok(oid)
}

/// A type or domain that the current role owns.
pub fn owned(
    session: &mut dyn Editor,
    kind: ObjectKind,
    name: &QualifiedName,
) -> Result<Arc<UserType>> {
    let written = ast::TypeName::from(name.clone());
    let ty = resolve::plain_type(session, &written)?;
    address::find(session, kind, &ObjectName::Type(written))?.require_owner(session)?;
    session
        .catalog()
        .user_type(ty)
        .cloned()
        .ok_or_else(|| Error::internal("the type is built in"))
}

fn require_short(label: &str) -> Result<()> {
    if label.len() > 63 {
        return Err(error!(INVALID_NAME, "invalid enum label \"{label}\"")
            .with_detail("Labels must be 63 bytes or less."));
    }
    Ok(())
}

/// Runs `ALTER TYPE ... ADD VALUE` or `RENAME VALUE`.
pub fn alter_enum(
    session: &mut dyn Editor,
    name: &QualifiedName,
    change: &EnumChange,
) -> Result<()> {
    let ty = owned(session, ObjectKind::Type, name)?;
    let Some(old) = ty.labels() else {
        bail!(
            WRONG_OBJECT_TYPE,
            "{} is not an enum",
            type_name(session, ty.ty())
        );
    };
    let position = |label: &String| {
        let found = old.iter().position(|value| value.label == *label);
        found.ok_or_else(|| {
            error!(
                INVALID_PARAMETER_VALUE,
                "\"{label}\" is not an existing enum label"
            )
        })
    };
    let (EnumChange::AddValue { label, .. } | EnumChange::RenameValue { to: label, .. }) = change;
    require_short(label)?;
    if position(label).is_ok() {
        let skip = matches!(
            change,
            EnumChange::AddValue {
                if_not_exists: true,
                ..
            }
        );
        return skip_if(
            session,
            skip,
            error!(DUPLICATE_OBJECT, "enum label \"{label}\" already exists"),
        );
    }
    let mut values = old.to_vec();
    match change {
        EnumChange::RenameValue { from, .. } => values[position(from)?].label = label.clone(),
        EnumChange::AddValue { before, after, .. } => {
            let at = match (before, after) {
                (Some(before), _) => position(before)?,
                (_, Some(after)) => position(after)? + 1,
                _ => old.len(),
            };
            let order = order_between(at.checked_sub(1).map(|at| &old[at]), old.get(at))?;
            values.insert(
                at,
                EnumValue {
                    oid: session.catalog_mut().allocate_oid(),
                    label: label.clone(),
                    order,
                },
            );
        }
    }
    session
        .catalog_mut()
        .update(ty.oid, |ty: &mut UserType| ty.kind = TypeKind::Enum(values));
    Ok(())
}

/// Values compare by their order as a `float4`, so the new one must differ from both at that width.
fn order_between(previous: Option<&EnumValue>, next: Option<&EnumValue>) -> Result<f64> {
    match (
        previous.map(|value| value.order),
        next.map(|value| value.order),
    ) {
        (None, None) => Ok(1.0),
        (Some(previous), None) => Ok(previous + 1.0),
        (None, Some(next)) => Ok(next - 1.0),
        (Some(previous), Some(next)) => match f64::from(previous.midpoint(next) as f32) {
            middle if previous < middle && middle < next => Ok(middle),
            _ => Err(Error::unsupported(
                "adding more than 20 enum labels at one place between two others",
            )),
        },
    }
}
