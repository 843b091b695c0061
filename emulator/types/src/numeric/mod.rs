//! Exact decimals. A value is an integer coefficient and a scale, so `1.50` keeps its zero.

mod arithmetic;
mod functions;
mod picture;
mod text;
mod transcendental;

use std::borrow::Cow;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};

pub(crate) use arithmetic::Rounding;
pub(crate) use functions::register;

use crate::{Error, Result, error};

/// The most digits before the decimal point.
const MAX_WHOLE_DIGITS: i64 = 131_072;
/// The most digits after the decimal point.
const MAX_SCALE: u32 = 16_383;

/// An exact decimal that keeps its scale, or NaN or an infinity.
#[derive(Clone, Debug)]
pub struct Numeric(Repr);

#[derive(Clone, Debug)]
enum Repr {
    /// `coefficient / 10^scale`.
    Small(i64, u32),
    /// The same, for a coefficient that does not fit `Small`.
    Big(Arc<BigInt>, u32),
    NegInfinity,
    Infinity,
    NaN,
}

fn power_of_ten(exponent: u32) -> BigInt {
    BigInt::from(10).pow(exponent)
}

fn overflow() -> Error {
    error!(NUMERIC_VALUE_OUT_OF_RANGE, "value overflows numeric format")
}

impl Numeric {
    /// Equal to itself and above all else.
    pub const NAN: Numeric = Numeric(Repr::NaN);
    /// Above every number.
    pub const INFINITY: Numeric = Numeric(Repr::Infinity);
    /// Below every number.
    pub const NEG_INFINITY: Numeric = Numeric(Repr::NegInfinity);
    /// 0.
    pub const ZERO: Numeric = Numeric(Repr::Small(0, 0));
    /// 1.
    pub const ONE: Numeric = Numeric(Repr::Small(1, 0));

    /// `coefficient / 10^scale`.
    #[inline(always)]
    pub fn from_scaled(coefficient: i128, scale: u32) -> Numeric {
        match i64::try_from(coefficient) {
            Ok(small) => Numeric(Repr::Small(small, scale)),
            Err(_) => Numeric(Repr::Big(Arc::new(coefficient.into()), scale)),
        }
    }

    /// About how many digits it has, unless it fits in a word.
    pub(crate) fn long_digits(&self) -> usize {
        match &self.0 {
            Repr::Big(coefficient, scale) => {
                (coefficient.bits() as usize * 3 / 10).max(*scale as usize)
            }
            _ => 0,
        }
    }

    pub(crate) fn from_big(coefficient: BigInt, scale: u32) -> Numeric {
        match coefficient.to_i64() {
            Some(small) => Numeric(Repr::Small(small, scale)),
            None => Numeric(Repr::Big(Arc::new(coefficient), scale)),
        }
    }

    /// The value, unless it has more digits than Postgres can store.
    fn checked(self) -> Result<Numeric> {
        match &self.0 {
            // A decimal digit takes more than three bits, so most values need no counting.
            Repr::Big(big, _)
                if big.bits() > 3 * MAX_WHOLE_DIGITS as u64
                    && self.exponent() >= MAX_WHOLE_DIGITS =>
            {
                Err(overflow())
            }
            _ => Ok(self),
        }
    }

    /// The coefficient and scale, when the coefficient fits an `i64`.
    #[inline]
    pub(crate) fn small(&self) -> Option<(i64, u32)> {
        match self.0 {
            Repr::Small(coefficient, scale) => Some((coefficient, scale)),
            _ => None,
        }
    }

    /// The coefficient. That of NaN or an infinity is 0.
    pub(crate) fn coefficient(&self) -> Cow<'_, BigInt> {
        match &self.0 {
            Repr::Small(small, _) => Cow::Owned((*small).into()),
            Repr::Big(big, _) => Cow::Borrowed(big),
            _ => Cow::Owned(BigInt::ZERO),
        }
    }

    /// The coefficient at a scale that is not below the value's own.
    fn coefficient_at(&self, scale: u32) -> BigInt {
        &*self.coefficient() * power_of_ten(scale - self.scale())
    }

    /// The number of digits after the decimal point.
    pub fn scale(&self) -> u32 {
        match self.0 {
            Repr::Small(_, scale) | Repr::Big(_, scale) => scale,
            _ => 0,
        }
    }

    /// The digits of the coefficient, without a sign.
    pub(crate) fn digits(&self) -> String {
        match &self.0 {
            Repr::Small(small, _) => small.unsigned_abs().to_string(),
            _ => self.coefficient().magnitude().to_string(),
        }
    }

    /// The power of ten of the first digit: 2 for 123.4, -2 for 0.05, and 0 for 0.
    pub(crate) fn exponent(&self) -> i64 {
        let first = match self.0 {
            Repr::Small(0, _) => return 0,
            Repr::Small(small, _) => i64::from(small.unsigned_abs().ilog10()),
            _ => self.digits().len() as i64 - 1,
        };
        first - i64::from(self.scale())
    }

    /// Whether this is neither NaN nor an infinity.
    pub fn is_finite(&self) -> bool {
        matches!(self.0, Repr::Small(..) | Repr::Big(..))
    }

    /// Whether this is NaN.
    pub fn is_nan(&self) -> bool {
        matches!(self.0, Repr::NaN)
    }

    /// Whether this is 0, at any scale.
    pub fn is_zero(&self) -> bool {
        matches!(self.0, Repr::Small(0, _))
    }

    /// -1, 0 or 1. NaN gives 0.
    pub fn signum(&self) -> i64 {
        match &self.0 {
            Repr::Small(small, _) => small.signum(),
            Repr::Big(big, _) if big.is_negative() => -1,
            Repr::NegInfinity => -1,
            Repr::Big(..) | Repr::Infinity => 1,
            Repr::NaN => 0,
        }
    }

    /// The same number without trailing zeros after the point.
    pub fn trim_scale(&self) -> Numeric {
        if let Some((mut coefficient, mut scale)) = self.small() {
            while scale > 0 && coefficient % 10 == 0 {
                coefficient /= 10;
                scale -= 1;
            }
            return Numeric(Repr::Small(coefficient, scale));
        }
        let zeros = self
            .digits()
            .bytes()
            .rev()
            .take_while(|digit| *digit == b'0')
            .count();
        self.round(self.scale().saturating_sub(zeros as u32) as i32)
    }

    /// Rounded to an integer, if that fits.
    pub fn to_i64(&self) -> Option<i64> {
        self.round(0).small().map(|(coefficient, _)| coefficient)
    }

    /// The nearest float.
    pub fn to_f64(&self) -> f64 {
        match self.0 {
            // Both operands are exact, so the quotient is rounded once.
            Repr::Small(small, scale) if small.unsigned_abs() < 1 << 53 && scale < 19 => {
                small as f64 / 10_i64.pow(scale) as f64
            }
            _ => self.to_string().parse().unwrap_or(f64::NAN),
        }
    }

    /// A float's first 15 digits, as the cast takes them.
    pub fn from_f64(value: f64) -> Numeric {
        Numeric::from_float_digits(value, 15)
    }

    pub(crate) fn from_float_digits(value: f64, digits: usize) -> Numeric {
        let parsed = Numeric::parse(&format!("{value:.*e}", digits - 1));
        parsed.map_or(Numeric::NAN, |number| number.trim_scale())
    }

    /// Where the value stands among the kinds: below, among or above the numbers.
    fn rank(&self) -> u8 {
        match self.0 {
            Repr::NegInfinity => 0,
            Repr::Small(..) | Repr::Big(..) => 1,
            Repr::Infinity => 2,
            Repr::NaN => 3,
        }
    }

    /// Both coefficients at their larger scale, when that needs no big integers.
    #[inline]
    fn aligned(&self, other: &Numeric) -> Option<(i128, i128, u32)> {
        let ((a, a_scale), (b, b_scale)) = (self.small()?, other.small()?);
        if a_scale == b_scale {
            return Some((a.into(), b.into(), a_scale));
        }
        let scale = a_scale.max(b_scale);
        let widen = |coefficient: i64, own: u32| {
            Some(i128::from(coefficient) * i128::from(10_i64.checked_pow(scale - own)?))
        };
        Some((widen(a, a_scale)?, widen(b, b_scale)?, scale))
    }
}

impl From<i64> for Numeric {
    fn from(value: i64) -> Numeric {
        Numeric(Repr::Small(value, 0))
    }
}

impl Ord for Numeric {
    fn cmp(&self, other: &Numeric) -> Ordering {
        if let Some((a, b, _)) = self.aligned(other) {
            return a.cmp(&b);
        }
        let scale = self.scale().max(other.scale());
        let by_rank = self.rank().cmp(&other.rank());
        by_rank.then_with(|| self.coefficient_at(scale).cmp(&other.coefficient_at(scale)))
    }
}

impl PartialOrd for Numeric {
    fn partial_cmp(&self, other: &Numeric) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Numeric {
    fn eq(&self, other: &Numeric) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Numeric {}

impl Hash for Numeric {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.trim_scale().0 {
            Repr::Small(coefficient, scale) => (coefficient, scale).hash(state),
            Repr::Big(coefficient, scale) => (coefficient, scale).hash(state),
            _ => self.rank().hash(state),
        }
    }
}
