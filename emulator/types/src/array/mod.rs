//! Arrays of any element type, with up to six dimensions.

mod functions;
mod subscript;
mod text;

pub(crate) use functions::register;

use crate::memory;
use crate::{Error, Result, Type, Value, bail, error};

const MAX_DIMENSIONS: usize = 6;
/// The most elements in an array. Postgres allows eight times as many, in less memory each.
const MAX_ELEMENTS: i64 = 1 << 24;

/// The extent of an array along one dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Dimension {
    pub length: i32,
    pub lower: i32,
}

impl Dimension {
    /// The dimension from `lower` to `upper`, if both are integers.
    fn between(lower: i64, upper: i64) -> Result<Dimension> {
        if upper < lower - 1 {
            bail!(
                ARRAY_SUBSCRIPT_ERROR,
                "upper bound cannot be less than lower bound"
            );
        }
        let length = i32::try_from(upper - lower + 1).map_err(|_| too_large())?;
        match i32::try_from(lower) {
            Ok(lower) if lower.checked_add(length).is_some() => Ok(Dimension { length, lower }),
            _ => bail!(
                PROGRAM_LIMIT_EXCEEDED,
                "array lower bound is too large: {lower}"
            ),
        }
    }

    /// The last subscript.
    pub fn upper(self) -> i64 {
        i64::from(self.lower) + i64::from(self.length) - 1
    }
}

fn too_large() -> Error {
    error!(
        PROGRAM_LIMIT_EXCEEDED,
        "array size exceeds the maximum allowed ({MAX_ELEMENTS})"
    )
}

/// The number of elements in an array with these dimensions, if it is allowed.
fn element_count(dimensions: &[Dimension]) -> Result<usize> {
    if dimensions.len() > MAX_DIMENSIONS {
        bail!(
            PROGRAM_LIMIT_EXCEEDED,
            "number of array dimensions ({}) exceeds the maximum allowed ({MAX_DIMENSIONS})",
            dimensions.len()
        );
    }
    let count = dimensions.iter().fold(1_i64, |count, dimension| {
        count.saturating_mul(dimension.length.into())
    });
    if count > MAX_ELEMENTS {
        Err(too_large())
    } else {
        Ok(count as usize)
    }
}

/// Fails unless the statement has room for an array of so many elements.
fn require_elements(count: usize) -> Result<()> {
    memory::require(count * size_of::<Value>())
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

    /// As [`Array::new`], for values that may be too many.
    pub(crate) fn checked(element: Type, values: impl Iterator<Item = Value>) -> Result<Self> {
        let allowed = |(value, count)| {
            if count > MAX_ELEMENTS {
                Err(too_large())
            } else {
                Ok(value)
            }
        };
        Ok(Self::new(
            element,
            memory::collect(values.zip(1..).map(allowed))?,
        ))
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

    /// An array with the given dimensions, which an empty one loses.
    pub(crate) fn shaped(
        element: Type,
        mut dimensions: Vec<Dimension>,
        values: Vec<Value>,
    ) -> Result<Self> {
        element_count(&dimensions)?;
        if values.is_empty() {
            dimensions.clear();
        }
        Ok(Self {
            element,
            dimensions,
            values,
            spaced: false,
        })
    }

    /// `ARRAY[a, b]` where the items are arrays themselves.
    pub fn stack(element: Type, items: &[Value]) -> Result<Self> {
        fn dimensions_of(item: &Value) -> &[Dimension] {
            item.as_array().map_or(&[], |array| &array.dimensions)
        }
        let inner = items.first().map_or(&[][..], dimensions_of);
        if items.iter().any(|item| dimensions_of(item) != inner) {
            bail!(
                ARRAY_SUBSCRIPT_ERROR,
                "multidimensional arrays must have array expressions with matching dimensions"
            );
        }
        let dimensions = [&[Dimension::between(1, items.len() as i64)?], inner].concat();
        require_elements(element_count(&dimensions)?)?;
        let values = items
            .iter()
            .filter_map(Value::as_array)
            .flat_map(|array| &array.values);
        Self::shaped(
            element,
            dimensions,
            memory::collect(values.cloned().map(Ok))?,
        )
    }

    /// The same shape with each element that is not NULL converted, for casts.
    pub fn map(
        &self,
        element: Type,
        mut convert: impl FnMut(&Value) -> Result<Value>,
    ) -> Result<Self> {
        let values = self.values.iter().map(|value| {
            if value.is_null() {
                Ok(Value::Null)
            } else {
                convert(value)
            }
        });
        Self::shaped(element, self.dimensions.clone(), memory::collect(values)?)
    }

    /// The keys and values of a list in which they alternate, or of a table with two columns.
    pub(crate) fn pairs(&self) -> Result<impl Iterator<Item = (&Value, &Value)>> {
        let problem = match self.dimensions[..] {
            [_] if !self.values.len().is_multiple_of(2) => {
                "array must have even number of elements"
            }
            [_, columns] if columns.length != 2 => "array must have two columns",
            [_, _, _, ..] => "wrong number of array subscripts",
            _ => return Ok(self.values.chunks(2).map(|pair| (&pair[0], &pair[1]))),
        };
        bail!(ARRAY_SUBSCRIPT_ERROR, "{problem}")
    }

    /// Appends the elements between brackets, nested by dimension.
    pub(crate) fn write_nested(
        &self,
        brackets: [char; 2],
        out: &mut String,
        write: &mut dyn FnMut(&Value, &mut String),
    ) {
        let inner = self.dimensions.get(1..).unwrap_or(&[]);
        out.extend(std::iter::repeat_n(brackets[0], inner.len() + 1));
        for (at, value) in self.values.iter().enumerate() {
            if !memory::reserve(out, 1) {
                return;
            }
            if at > 0 {
                let sizes = inner.iter().rev().scan(1, |size, dimension| {
                    *size *= dimension.length as usize;
                    Some(*size)
                });
                let ended = sizes.filter(|size| at % size == 0).count();
                out.extend(std::iter::repeat_n(brackets[1], ended));
                out.push(',');
                out.extend(std::iter::repeat_n(brackets[0], ended));
            }
            write(value, out);
        }
        out.extend(std::iter::repeat_n(brackets[1], inner.len() + 1));
    }
}
