//! Arrays of any element type, with up to six dimensions.

use crate::{Result, Type, Value};

/// The extent of an array along one dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Dimension {
    pub length: i32,
    pub lower: i32,
}

/// An array. An empty one has no dimensions.
#[derive(Clone, Debug)]
pub struct Array {
    pub element: Type,
    pub dimensions: Vec<Dimension>,
    /// The elements, with the last subscript running fastest.
    pub values: Vec<Value>,
    /// Prints with spaces and no braces, as `int2vector` and `oidvector` do.
    pub spaced: bool,
}

/// One `[lower:upper]` of a slice. `None` is a bound left out.
pub type SliceBounds = (Option<i64>, Option<i64>);

impl Array {
    /// An array of one dimension that starts at 1.
    pub fn new(element: Type, values: Vec<Value>) -> Self {
        let length = values.len() as i32;
        let dimensions = (length > 0).then_some(Dimension { length, lower: 1 });
        Self {
            element,
            dimensions: dimensions.into_iter().collect(),
            values,
            spaced: false,
        }
    }

    /// As [`Array::new`], from anything that converts to values.
    pub fn of<T: Into<Value>>(element: Type, items: impl IntoIterator<Item = T>) -> Self {
        Self::new(element, items.into_iter().map(Into::into).collect())
    }

    /// An `int2vector` or `oidvector`, which starts at 0.
    pub fn vector(element: Type, values: Vec<Value>) -> Self {
        let mut array = Self {
            spaced: true,
            ..Self::new(element, values)
        };
        array
            .dimensions
            .iter_mut()
            .for_each(|dimension| dimension.lower = 0);
        array
    }

    /// `ARRAY[a, b]` where the items are arrays themselves.
    pub fn stack(element: Type, items: &[Value]) -> Result<Self> {
        todo!()
    }

    /// The same shape with each element that is not NULL converted, for casts.
    pub fn map(
        &self,
        element: Type,
        mut convert: impl FnMut(&Value) -> Result<Value>,
    ) -> Result<Self> {
        todo!()
    }

    /// `array[i][j]`: NULL outside the bounds.
    pub fn get(&self, subscripts: &[i64]) -> Value {
        todo!()
    }

    /// `array[a:b][c:d]`. Among slices, the caller passes a plain `[n]` as `[1:n]`.
    pub fn slice(&self, bounds: &[SliceBounds]) -> Self {
        todo!()
    }

    /// `array[i][j] := value`. For a NULL array, the caller starts from an empty one.
    pub fn set(&mut self, subscripts: &[i64], value: Value) -> Result<()> {
        todo!()
    }

    /// `array[a:b] := source`.
    pub fn set_slice(&mut self, bounds: &[SliceBounds], source: &Array) -> Result<()> {
        todo!()
    }
}
