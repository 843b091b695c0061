//! Reading and assigning elements and slices.

use super::{Array, Dimension, SliceBounds, element_count, require_elements};
use crate::{Error, Result, Value, bail, error};

fn wrong_count() -> Error {
    error!(ARRAY_SUBSCRIPT_ERROR, "wrong number of array subscripts")
}

impl Array {
    /// `array[i][j]`: NULL outside the bounds.
    pub fn get(&self, subscripts: &[i64]) -> Value {
        if subscripts.len() != self.dimensions.len() {
            return Value::Null;
        }
        let offset =
            self.dimensions
                .iter()
                .zip(subscripts)
                .try_fold(0, |offset, (dimension, subscript)| {
                    let index = subscript.checked_sub(dimension.lower.into())?;
                    let length = i64::from(dimension.length);
                    (0..length)
                        .contains(&index)
                        .then(|| offset * length + index)
                });
        offset
            .and_then(|offset| self.values.get(offset as usize))
            .cloned()
            .unwrap_or_default()
    }

    /// `array[a:b][c:d]`. Among slices, the caller passes a plain `[n]` as `[1:n]`.
    pub fn slice(&self, bounds: &[SliceBounds]) -> Self {
        let mut slice = Array::new(self.element, Vec::new());
        let mut region = Vec::new();
        for (dimension, (lower, upper)) in self.dimensions.iter().zip(self.resolve(bounds)) {
            let (lower, upper) = (
                lower.max(dimension.lower.into()),
                upper.min(dimension.upper()),
            );
            if lower > upper {
                return slice;
            }
            region.push(Dimension {
                length: (upper - lower + 1) as i32,
                lower: lower as i32,
            });
        }
        if bounds.len() <= self.dimensions.len() && !region.is_empty() {
            slice.values = self
                .offsets(&region)
                .into_iter()
                .map(|at| self.values[at].clone())
                .collect();
            slice.dimensions = region
                .iter()
                .map(|part| Dimension { lower: 1, ..*part })
                .collect();
        }
        slice
    }

    /// `array[i][j] := value`. For a NULL array, the caller starts from an empty one.
    pub fn set(&mut self, subscripts: &[i64], value: Value) -> Result<()> {
        if !self.dimensions.is_empty() && subscripts.len() != self.dimensions.len() {
            return Err(wrong_count());
        }
        self.assign(subscripts.iter().map(|at| (*at, *at)).collect(), &[value])
    }

    /// `array[a:b] := source`.
    pub fn set_slice(&mut self, bounds: &[SliceBounds], source: &Array) -> Result<()> {
        if !self.dimensions.is_empty() {
            if bounds.len() > self.dimensions.len() {
                return Err(wrong_count());
            }
            return self.assign(self.resolve(bounds), &source.values);
        }
        let Some(bounds) = bounds
            .iter()
            .map(|(lower, upper)| lower.zip(*upper))
            .collect()
        else {
            let detail = "When assigning to a slice of an empty array value, slice boundaries must be fully specified.";
            return Err(error!(
                ARRAY_SUBSCRIPT_ERROR,
                "array slice subscript must provide both boundaries"
            )
            .with_detail(detail));
        };
        self.assign(bounds, &source.values)
    }

    /// Bounds for every dimension, with the array's own where they are left out.
    fn resolve(&self, bounds: &[SliceBounds]) -> Vec<(i64, i64)> {
        let given = bounds.iter().chain(std::iter::repeat(&(None, None)));
        let pairs = self.dimensions.iter().zip(given);
        pairs
            .map(|(own, (lower, upper))| {
                (
                    lower.unwrap_or(own.lower.into()),
                    upper.unwrap_or(own.upper()),
                )
            })
            .collect()
    }

    /// The indexes in `values` of a region that lies within the array.
    fn offsets(&self, region: &[Dimension]) -> Vec<usize> {
        self.dimensions
            .iter()
            .zip(region)
            .fold(vec![0], |outer, (own, part)| {
                let start = (part.lower - own.lower) as usize;
                let row = |base: usize| {
                    (start..start + part.length as usize)
                        .map(move |at| base * own.length as usize + at)
                };
                outer.into_iter().flat_map(row).collect()
            })
    }

    fn assign(&mut self, bounds: Vec<(i64, i64)>, source: &[Value]) -> Result<()> {
        if bounds.iter().any(|(lower, upper)| lower > upper) {
            bail!(
                ARRAY_SUBSCRIPT_ERROR,
                "upper bound cannot be less than lower bound"
            );
        }
        let region = bounds
            .into_iter()
            .map(|(lower, upper)| Dimension::between(lower, upper));
        let region = region.collect::<Result<Vec<_>>>()?;
        if source.len() < element_count(&region)? {
            bail!(ARRAY_SUBSCRIPT_ERROR, "source array too small");
        }
        self.grow_to(&region)?;
        for (at, value) in self.offsets(&region).into_iter().zip(source) {
            self.values[at] = value.clone();
        }
        Ok(())
    }

    /// Pads the array with NULLs to take in `region`. Only one of a single dimension can grow.
    fn grow_to(&mut self, region: &[Dimension]) -> Result<()> {
        match (&mut self.dimensions[..], region) {
            ([], _) => {
                let count = element_count(region)?;
                require_elements(count)?;
                self.values = vec![Value::Null; count];
                self.dimensions = region.to_vec();
            }
            ([own], [part]) => {
                let grown = Dimension::between(
                    own.lower.min(part.lower).into(),
                    own.upper().max(part.upper()),
                )?;
                let count = element_count(&[grown])?;
                require_elements(count - self.values.len())?;
                self.values
                    .splice(..0, vec![Value::Null; (own.lower - grown.lower) as usize]);
                self.values.resize(count, Value::Null);
                *own = grown;
            }
            (own, _) => {
                if own
                    .iter()
                    .zip(region)
                    .any(|(own, part)| part.lower < own.lower || part.upper() > own.upper())
                {
                    bail!(ARRAY_SUBSCRIPT_ERROR, "array subscript out of range");
                }
            }
        }
        Ok(())
    }
}
