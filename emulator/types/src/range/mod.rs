//! Ranges, and multiranges, which are sets of them.

mod functions;
mod set;
mod text;

use std::cmp::Ordering;

pub(crate) use functions::{find_cast, register};
pub use set::Multirange;

use crate::datetime::Date;
use crate::{Result, Type, Value, bail, integer};

/// One end of a range. Bounds compare by where they cut the line of values, whichever end they are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bound {
    /// NULL where there is no bound.
    pub value: Value,
    is_lower: bool,
    inclusive: bool,
}

impl Bound {
    /// The start of a range.
    pub fn lower(value: Value, inclusive: bool) -> Bound {
        Bound {
            inclusive: inclusive && !value.is_null(),
            value,
            is_lower: true,
        }
    }

    /// The end of a range.
    pub fn upper(value: Value, inclusive: bool) -> Bound {
        Bound {
            is_lower: false,
            ..Bound::lower(value, inclusive)
        }
    }

    /// Whether the range has the bound's own value.
    pub fn is_inclusive(&self) -> bool {
        self.inclusive
    }

    /// The bound of the other kind at the same cut.
    fn flipped(&self) -> Bound {
        Bound {
            value: self.value.clone(),
            is_lower: !self.is_lower,
            inclusive: !self.inclusive,
        }
    }

    /// A key for the cut: the infinity that it is at, or its value and whether it is just above it.
    fn cut(&self) -> (i8, &Value, bool) {
        let infinity = i8::from(self.value.is_null()) * if self.is_lower { -1 } else { 1 };
        (infinity, &self.value, self.is_lower != self.inclusive)
    }

    /// Makes a bound of a discrete type the cut just below a value, as in `[1,4)`.
    fn canonical(self, ty: Type) -> Result<Bound> {
        let value = match self.value {
            _ if !self.cut().2 => return Ok(self),
            Value::Int(n) => {
                integer::fit(n.checked_add(1), ty.range_subtype().unwrap_or(Type::INT8))?
            }
            Value::Date(days) if days != i32::MIN && days != i32::MAX => {
                Date(days).add_days(1)?.into()
            }
            _ => return Ok(self),
        };
        Ok(Bound {
            value,
            inclusive: self.is_lower,
            is_lower: self.is_lower,
        })
    }
}

/// A range of one of the built-in range types.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Range {
    pub ty: Type,
    /// The lower and upper bounds. `None` for the empty range.
    pub bounds: Option<(Bound, Bound)>,
}

impl Range {
    /// A range in its canonical form.
    pub fn new(ty: Type, lower: Bound, upper: Bound) -> Result<Range> {
        if !lower.value.is_null() && lower.value > upper.value {
            bail!(
                DATA_EXCEPTION,
                "range lower bound must be less than or equal to range upper bound"
            );
        }
        if lower.cut() >= upper.cut() {
            return Ok(Range { ty, bounds: None });
        }
        Ok(Range::between(
            ty,
            &lower.canonical(ty)?,
            &upper.canonical(ty)?,
        ))
    }

    /// The range between two canonical bounds, which is empty if they are out of order.
    fn between(ty: Type, lower: &Bound, upper: &Bound) -> Range {
        Range {
            ty,
            bounds: (lower.cut() < upper.cut()).then(|| (lower.clone(), upper.clone())),
        }
    }

    fn cuts(&self) -> Option<[(i8, &Value, bool); 2]> {
        self.bounds
            .as_ref()
            .map(|(lower, upper)| [lower.cut(), upper.cut()])
    }

    /// Whether `value` is in the range.
    pub fn has(&self, value: &Value) -> bool {
        self.cuts()
            .is_some_and(|[lower, upper]| lower <= (0, value, false) && (0, value, true) <= upper)
    }
}

impl Ord for Range {
    fn cmp(&self, other: &Range) -> Ordering {
        self.cuts().cmp(&other.cuts())
    }
}

impl PartialOrd for Range {
    fn partial_cmp(&self, other: &Range) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
