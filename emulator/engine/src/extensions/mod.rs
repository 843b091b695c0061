//! Extensions whose objects are made by a SQL script.

use emulator_syntax::ast::QualifiedName;
use emulator_types::{Error, Result, Type, Value};

use crate::Session;
use crate::catalog::{Catalog, Function};

/// The script that `CREATE EXTENSION` runs, with the extension's schema first on the search path.
pub fn script(_name: &str) -> Option<&'static str> {
    None
}

pub(crate) fn call_native(_: &mut Session, function: &Function, _: &[Value]) -> Result<Value> {
    Err(Error::unsupported(format!(
        "native function {}",
        function.body
    )))
}

pub(crate) fn is_lacking(_: &Catalog, _: &QualifiedName) -> bool {
    false
}

pub(crate) fn is_inert_type(ty: Type) -> bool {
    matches!(ty, Type::GEOMETRY | Type::GEOGRAPHY)
}
