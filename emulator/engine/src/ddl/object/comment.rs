//! `COMMENT ON`.

use emulator_syntax::ast::{ObjectKind, ObjectName};
use emulator_types::{Error, Result};

use super::address::{self, Address};
use crate::catalog::{
    Auxiliary, DatabaseProperties, EventTrigger, Extension, Function, Publication, Relation, Role,
    Schema, UserType,
};
use crate::ddl::{Editor, edit, edit_parts};

/// Sets or removes the comment of any object.
pub fn set(
    session: &mut dyn Editor,
    kind: ObjectKind,
    name: &ObjectName,
    text: Option<&str>,
) -> Result<()> {
    let target = address::find(session, kind, name)?;
    target.require_owner(session)?;
    let Some(whole) = target.whole(session.catalog()).map(|object| object.oid()) else {
        return Ok(());
    };
    let comment = || text.filter(|text| !text.is_empty()).map(String::from);
    match target {
        Address::Object(_) => {
            macro_rules! set_comment {
                ($($kind:ty),*) => { $(session.catalog_mut().update(whole, |found: &mut $kind| found.comment = comment());)* };
            }
            set_comment!(
                DatabaseProperties,
                Schema,
                Role,
                Relation,
                Function,
                UserType,
                Publication,
                Extension,
                EventTrigger,
                Auxiliary
            );
        }
        Address::Column(_, at) => edit(session, whole, |table| {
            table.columns[at].comment = comment()
        }),
        Address::Index(oid)
        | Address::Constraint(oid)
        | Address::Trigger(oid)
        | Address::Policy(oid)
        | Address::Rule(oid) => {
            edit(session, whole, |table| {
                edit_parts(
                    &mut table.rules,
                    |part| part.oid == oid,
                    |part| part.comment = comment(),
                );
                edit_parts(
                    &mut table.indexes,
                    |part| part.oid == oid,
                    |part| part.comment = comment(),
                );
                edit_parts(
                    &mut table.constraints,
                    |part| part.oid == oid,
                    |part| part.comment = comment(),
                );
                edit_parts(
                    &mut table.triggers,
                    |part| part.oid == oid,
                    |part| part.comment = comment(),
                );
                edit_parts(
                    &mut table.policies,
                    |part| part.oid == oid,
                    |part| part.comment = comment(),
                );
            });
        }
        Address::DomainCheck { check, .. } => {
            session.catalog_mut().update(whole, |ty: &mut UserType| {
                if let crate::catalog::TypeKind::Domain(domain) = &mut ty.kind {
                    let checks = domain.checks.iter_mut().filter(|it| it.oid == check);
                    checks.for_each(|it| it.comment = comment());
                }
            });
        }
        Address::Default(..) | Address::Published { .. } => {
            return Err(Error::internal("no name finds this for a comment"));
        }
    }
    Ok(())
}
