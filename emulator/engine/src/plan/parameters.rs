//! What a statement takes from its caller, and what it gives.

use std::sync::Arc;

use emulator_syntax::ast;
use emulator_types::{RecordShape, Type, Value};

use crate::outcome::Column;

/// What a name means when both a column and a variable have it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameConflict {
    Error,
    UseColumn,
    UseVariable,
}

/// The names of a function's variables, as one statement of its body sees them.
pub trait Variables {
    /// The parameter that a name's leading parts stand for, and how many parts that took: 1 for
    /// `name`, 2 for `label.name`. The binder reads further parts as fields.
    fn resolve(&self, parts: &[String]) -> Option<(usize, usize)>;

    fn on_conflict(&self) -> NameConflict;

    /// As [`crate::catalog::Function::collation`].
    fn collation(&self) -> Option<Option<crate::catalog::Oid>> {
        None
    }

    /// What the body's names meant when it was written, if it keeps to that.
    fn pins(&self) -> Option<&Arc<crate::catalog::Pins>> {
        None
    }

    /// The type of a parameter as it was written, where that may give it a length or precision.
    fn declared_type(&self, _index: usize) -> Option<&ast::TypeName> {
        None
    }
}

/// The values of `$1`, `$2`, ... and of a function's variables, which are further parameters.
#[derive(Clone, Copy, Default)]
pub struct Parameters<'a> {
    pub values: &'a [Value],
    /// Declared types. Where there is none, or `UNKNOWN`, the value decides, and text is an
    /// untyped literal. A `RECORD` has the fields of the value that it holds.
    pub types: &'a [Type],
    pub variables: Option<&'a dyn Variables>,
}

impl<'a> From<&'a [Value]> for Parameters<'a> {
    fn from(values: &'a [Value]) -> Self {
        Self {
            values,
            ..Self::default()
        }
    }
}

impl<'a> Parameters<'a> {
    /// A parameter's type, with its fields if only its value knows them.
    pub(crate) fn type_of(&self, index: usize) -> (Type, Option<&'a Arc<RecordShape>>) {
        match (
            self.types.get(index).copied().unwrap_or(Type::UNKNOWN),
            self.values.get(index),
        ) {
            (Type::UNKNOWN | Type::RECORD, Some(Value::Record(record))) => {
                (Type::RECORD, Some(&record.shape))
            }
            (Type::UNKNOWN, Some(value)) => (natural_type(value), None),
            (declared, _) => (declared, None),
        }
    }
}

/// The type that a literal with this value would have.
fn natural_type(value: &Value) -> Type {
    match value {
        Value::Bool(_) => Type::BOOL,
        Value::Int(number) if i32::try_from(*number).is_ok() => Type::INT4,
        Value::Int(_) => Type::INT8,
        Value::Float4(_) => Type::FLOAT4,
        Value::Float8(_) => Type::FLOAT8,
        Value::Numeric(_) => Type::NUMERIC,
        Value::Bytea(_) => Type::BYTEA,
        Value::Uuid(_) => Type::UUID,
        Value::Date(_) => Type::DATE,
        Value::Time(_) => Type::TIME,
        Value::Timestamp(_) => Type::TIMESTAMP,
        Value::TimestampTz(_) => Type::TIMESTAMPTZ,
        Value::Interval(_) => Type::INTERVAL,
        Value::Json(_) => Type::JSON,
        Value::Jsonb(_) => Type::JSONB,
        Value::Enum(label) => label.ty,
        Value::Array(array) => array.element.array().unwrap_or(Type::UNKNOWN),
        // The rest reach the type that their place asks for through their text.
        _ => Type::UNKNOWN,
    }
}

/// What a statement takes and gives.
#[derive(Clone, Debug)]
pub struct Description {
    pub parameters: Vec<Type>,
    /// Empty unless it returns rows.
    pub columns: Arc<[Column]>,
}
