//! The four operations and rounding, with the result scales that Postgres chooses.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::Signed;

use super::{MAX_SCALE, MAX_WHOLE_DIGITS, Numeric, Repr, power_of_ten};
use crate::{Error, Result, error};

/// An inexact result has at least this many significant digits.
pub(super) const SIGNIFICANT_DIGITS: i64 = 16;
/// The largest scale that is chosen for an inexact result.
pub(super) const MAX_CHOSEN_SCALE: i64 = 1000;

/// Where a value goes when digits are dropped.
#[derive(Clone, Copy)]
pub(crate) enum Rounding {
    /// To the nearest, and away from zero on a tie.
    Nearest,
    TowardZero,
    Down,
    Up,
}

impl Rounding {
    pub(super) fn divide<T: Integer + Signed + Clone>(self, dividend: &T, divisor: &T) -> T {
        let (quotient, remainder) = dividend.div_rem(divisor);
        let away = remainder.signum() * divisor.signum();
        let moves = match self {
            Rounding::Nearest => remainder.abs() >= divisor.abs() - remainder.abs(),
            Rounding::TowardZero => false,
            Rounding::Down => away.is_negative(),
            Rounding::Up => away.is_positive(),
        };
        if moves { quotient + away } else { quotient }
    }
}

/// The scale of an inexact result whose first digit is near `10^weight`.
pub(super) fn chosen_scale(weight: i64, operands: &[&Numeric]) -> u32 {
    let scales = operands.iter().map(|operand| i64::from(operand.scale()));
    scales
        .fold(SIGNIFICANT_DIGITS - weight, i64::max)
        .clamp(0, MAX_CHOSEN_SCALE) as u32
}

impl Numeric {
    /// A float that stands in for the value where an operand is NaN or infinite.
    fn stand_in(&self) -> f64 {
        if self.is_finite() {
            self.signum() as f64
        } else {
            self.to_f64()
        }
    }

    /// The result when an operand is not finite, which follows the rules of floats.
    fn special(&self, other: &Numeric, operation: fn(f64, f64) -> f64) -> Option<Numeric> {
        let finite = self.is_finite() && other.is_finite();
        (!finite).then(|| Numeric::from_f64(operation(self.stand_in(), other.stand_in())))
    }

    /// `self + other`.
    pub fn add(&self, other: &Numeric) -> Result<Numeric> {
        if let Some((a, b, scale)) = self.aligned(other) {
            return Ok(Numeric::from_scaled(a + b, scale));
        }
        if let Some(special) = self.special(other, |a, b| a + b) {
            return Ok(special);
        }
        let scale = self.scale().max(other.scale());
        Numeric::from_big(
            self.coefficient_at(scale) + other.coefficient_at(scale),
            scale,
        )
        .checked()
    }

    /// `self - other`.
    pub fn sub(&self, other: &Numeric) -> Result<Numeric> {
        self.add(&other.neg())
    }

    /// `-self`.
    pub fn neg(&self) -> Numeric {
        match &self.0 {
            Repr::Small(small, scale) => Numeric::from_scaled(-i128::from(*small), *scale),
            Repr::Big(big, scale) => Numeric::from_big(-&**big, *scale),
            Repr::NegInfinity => Numeric::INFINITY,
            Repr::Infinity => Numeric::NEG_INFINITY,
            Repr::NaN => Numeric::NAN,
        }
    }

    /// The absolute value.
    pub fn abs(&self) -> Numeric {
        if self.signum() < 0 {
            self.neg()
        } else {
            self.clone()
        }
    }

    /// `self * other`, whose scale is the sum of theirs.
    pub fn mul(&self, other: &Numeric) -> Result<Numeric> {
        let product = self.exact_product(other);
        product
            .round(product.scale().min(MAX_SCALE) as i32)
            .checked()
    }

    /// `self * other`, with more decimals than a value may have if it takes them.
    pub(crate) fn exact_product(&self, other: &Numeric) -> Numeric {
        if let Some(special) = self.special(other, |a, b| a * b) {
            return special;
        }
        let scale = self.scale() + other.scale();
        match (self.small(), other.small()) {
            (Some((a, _)), Some((b, _))) => {
                Numeric::from_scaled(i128::from(a) * i128::from(b), scale)
            }
            _ => Numeric::from_big(&*self.coefficient() * &*other.coefficient(), scale),
        }
    }

    /// `self / other`, to at least 16 significant digits.
    pub fn div(&self, other: &Numeric) -> Result<Numeric> {
        let ((weight, first), (other_weight, other_first)) =
            (self.first_group(), other.first_group());
        let quotient_weight = weight - other_weight - i64::from(first <= other_first);
        self.div_to(
            other,
            chosen_scale(quotient_weight * 4, &[self, other]),
            Rounding::Nearest,
        )
    }

    /// Postgres keeps digits in groups of four, and estimates a quotient from the first group.
    /// This is that group's power of 10000, and its value.
    fn first_group(&self) -> (i64, u32) {
        let exponent = self.exponent();
        let digits = self.digits();
        let group = digits
            .bytes()
            .chain([b'0'; 3])
            .take(exponent.rem_euclid(4) as usize + 1);
        (
            exponent.div_euclid(4),
            group.fold(0, |sum, digit| sum * 10 + u32::from(digit - b'0')),
        )
    }

    /// `self / other`, at a given scale.
    pub(crate) fn div_to(
        &self,
        other: &Numeric,
        scale: u32,
        rounding: Rounding,
    ) -> Result<Numeric> {
        if other.is_zero() && !self.is_nan() {
            return Err(Error::division_by_zero());
        }
        if let Some(special) = self.special(other, |a, b| a / b) {
            return Ok(special);
        }
        if let Some((a, b, _)) = self.aligned(other)
            && let Some(dividend) = 10_i128
                .checked_pow(scale)
                .and_then(|factor| a.checked_mul(factor))
        {
            return Ok(Numeric::from_scaled(rounding.divide(&dividend, &b), scale));
        }
        let common = self.scale().max(other.scale());
        let quotient = rounding.divide(
            &self.coefficient_at(common + scale),
            &other.coefficient_at(common),
        );
        Numeric::from_big(quotient, scale).checked()
    }

    /// `self % other`, with the sign of `self`.
    pub fn rem(&self, other: &Numeric) -> Result<Numeric> {
        if other.is_zero() && !self.is_nan() {
            return Err(Error::division_by_zero());
        }
        if !self.is_finite() || other.is_nan() {
            return Ok(Numeric::NAN);
        }
        if !other.is_finite() {
            return Ok(self.clone());
        }
        let scale = self.scale().max(other.scale());
        Ok(Numeric::from_big(
            self.coefficient_at(scale) % other.coefficient_at(scale),
            scale,
        ))
    }

    /// Rounds to `scale` digits after the point, or before it if `scale` is negative.
    pub fn round(&self, scale: i32) -> Numeric {
        self.rescale(scale, Rounding::Nearest)
    }

    pub(crate) fn rescale(&self, scale: i32, rounding: Rounding) -> Numeric {
        let scale = scale.clamp(-1 - MAX_WHOLE_DIGITS as i32, MAX_SCALE as i32);
        let dropped = self.scale() as i32 - scale;
        if dropped == 0 || !self.is_finite() {
            return self.clone();
        }
        if let (Some((small, _)), Ok(scale), -18..=18) =
            (self.small(), u32::try_from(scale), dropped)
        {
            let (small, factor) = (i128::from(small), 10_i128.pow(dropped.unsigned_abs()));
            let coefficient = if dropped < 0 {
                small * factor
            } else {
                rounding.divide(&small, &factor)
            };
            return Numeric::from_scaled(coefficient, scale);
        }
        Numeric::from_fixed(
            &self.coefficient(),
            i64::from(self.scale()),
            scale,
            rounding,
        )
    }

    /// `coefficient / 10^own`, brought to `scale`.
    pub(super) fn from_fixed(
        coefficient: &BigInt,
        own: i64,
        scale: i32,
        rounding: Rounding,
    ) -> Numeric {
        let dropped = own - i64::from(scale);
        let factor = power_of_ten(dropped.unsigned_abs() as u32);
        let kept = if dropped < 0 {
            coefficient * factor
        } else {
            rounding.divide(coefficient, &factor)
        };
        Numeric::from_big(
            kept * power_of_ten((-scale).max(0) as u32),
            scale.max(0) as u32,
        )
    }

    /// Fits the value to `numeric(precision, scale)`.
    pub(crate) fn fit(&self, precision: i32, scale: i32) -> Result<Numeric> {
        let rounded = self.round(scale);
        let whole = precision - scale;
        let problem = if self.is_nan() || rounded.is_zero() {
            return Ok(rounded);
        } else if !self.is_finite() {
            "cannot hold an infinite value".to_owned()
        } else if rounded.exponent() < i64::from(whole) {
            return Ok(rounded);
        } else if whole == 0 {
            "must round to an absolute value less than 1".to_owned()
        } else {
            format!("must round to an absolute value less than 10^{whole}")
        };
        let detail = format!("A field with precision {precision}, scale {scale} {problem}.");
        Err(error!(NUMERIC_VALUE_OUT_OF_RANGE, "numeric field overflow").with_detail(detail))
    }
}
