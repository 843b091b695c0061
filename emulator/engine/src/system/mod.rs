//! `pg_catalog` and `information_schema`.

use std::sync::Arc;

use emulator_types::{Result, Type};

use crate::Session;
use crate::bind::SessionFunction;
use crate::catalog::{Oid, Relation};

pub(crate) static FUNCTIONS: &[SessionFunction] = &[];

pub(crate) fn relation(oid: Oid) -> Option<&'static Arc<Relation>> { None }
pub(crate) fn relation_named(schema: Oid, name: &str) -> Option<&'static Arc<Relation>> { None }
pub(crate) fn reg_name(session: &Session, ty: Type, oid: Oid) -> Option<String> { todo!() }
pub(crate) fn reg_oid(session: &Session, ty: Type, name: &str) -> Result<Oid> { todo!() }
