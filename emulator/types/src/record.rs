//! Rows as values: composite types and anonymous records.

use std::sync::Arc;

use crate::{Type, Value};

/// The fields of a composite type, without dropped ones. `ty` is `record` for an anonymous row.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RecordShape {
    pub ty: Type,
    pub names: Vec<String>,
    pub types: Vec<Type>,
    pub typmods: Vec<i32>,
}

impl RecordShape {
    /// A shape whose fields have no type modifiers.
    pub fn new(ty: Type, names: Vec<String>, types: Vec<Type>) -> Self {
        let typmods = vec![-1; types.len()];
        Self {
            ty,
            names,
            types,
            typmods,
        }
    }

    /// The index of the field called `name`.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|field| field == name)
    }
}

/// A value for each field of a shape.
#[derive(Clone, Debug)]
pub struct Record {
    pub shape: Arc<RecordShape>,
    pub values: Vec<Value>,
}

impl Record {
    /// A row of `shape`.
    pub fn new(shape: Arc<RecordShape>, values: Vec<Value>) -> Self {
        Self { shape, values }
    }

    /// The field called `name`.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.values.get(self.shape.position(name)?)
    }
}
