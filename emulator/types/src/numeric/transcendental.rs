//! Roots, logarithms and powers of decimals, computed in fixed point with guard digits.

use std::f64::consts::{LN_10, LOG10_E};

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::Zero;

use super::arithmetic::{MAX_CHOSEN_SCALE, SIGNIFICANT_DIGITS, chosen_scale};
use super::{MAX_WHOLE_DIGITS, Numeric, Rounding, overflow, power_of_ten};
use crate::float::{check_logarithm, check_power, negative_root};
use crate::{Error, Result};

const GUARD_DIGITS: u32 = 30;
/// `exp` of anything larger overflows.
const MAX_EXP_ARGUMENT: f64 = 6000.0;
/// How often an argument is halved, or its root taken, before a series is summed.
const REDUCTIONS: u32 = 10;

/// Arithmetic on integers that stand for `n / 10^digits`.
struct Fixed {
    digits: u32,
    one: BigInt,
}

impl Fixed {
    fn new(needed: u32) -> Fixed {
        let digits = needed + GUARD_DIGITS;
        Fixed {
            digits,
            one: power_of_ten(digits),
        }
    }

    /// `number * 10^shift`.
    fn load(&self, number: &Numeric, shift: i64) -> BigInt {
        let own = i64::from(number.scale()) - shift - i64::from(self.digits);
        Numeric::from_fixed(&number.coefficient(), own, 0, Rounding::Nearest)
            .coefficient()
            .into_owned()
    }

    /// The logarithm of a value from 1 to 10, by the series of artanh.
    fn ln_reduced(&self, value: BigInt) -> BigInt {
        let root = (0..REDUCTIONS).fold(value, |value, _| (value * &self.one).sqrt());
        let mut power = (&root - &self.one) * &self.one / (&root + &self.one);
        let square = &power * &power / &self.one;
        let mut sum = BigInt::ZERO;
        let mut odd = 1_u32;
        while !power.is_zero() {
            sum += &power / odd;
            power = power * &square / &self.one;
            odd += 2;
        }
        sum << (REDUCTIONS + 1)
    }

    fn ln(&self, number: &Numeric) -> BigInt {
        let exponent = number.exponent();
        self.ln_reduced(self.load(number, -exponent)) + self.ln_reduced(&self.one * 10) * exponent
    }

    /// `e^value`, at `scale`.
    fn exp(&self, value: &BigInt, scale: u32) -> Numeric {
        let (tens, rest) = value.div_mod_floor(&self.ln_reduced(&self.one * 10));
        let small = rest >> REDUCTIONS;
        let (mut sum, mut term) = (BigInt::ZERO, self.one.clone());
        let mut n = 1_u32;
        while !term.is_zero() {
            sum += &term;
            term = term * &small / &self.one / n;
            n += 1;
        }
        let mantissa = (0..REDUCTIONS).fold(sum, |sum, _| &sum * &sum / &self.one);
        let own = i64::from(self.digits) - i64::try_from(tens).unwrap_or(0);
        Numeric::from_fixed(&mantissa, own, scale as i32, Rounding::Nearest)
    }
}

impl Numeric {
    /// About `log10(abs(self))`, for any size of value.
    fn rough_log10(&self) -> f64 {
        let digits = self.digits();
        let leading = format!("0.{}", &digits[..digits.len().min(17)]);
        (leading.parse().unwrap_or(1.0_f64) * 10.0).log10() + self.exponent() as f64
    }

    /// About the power of ten of `ln(self)`.
    fn ln_weight(&self) -> Result<i64> {
        let offset = self.sub(&Numeric::ONE)?;
        if offset.abs() <= Numeric::from_scaled(1, 1) {
            return Ok(offset.exponent());
        }
        Ok((self.rough_log10() * LN_10).abs().log10() as i64)
    }

    pub(crate) fn sqrt(&self) -> Result<Numeric> {
        self.sqrt_to(chosen_scale(self.exponent().div_euclid(4) * 2 + 1, &[self]))
    }

    pub(crate) fn sqrt_to(&self, scale: u32) -> Result<Numeric> {
        if self.signum() < 0 {
            return Err(negative_root());
        }
        if !self.is_finite() {
            return Ok(self.clone());
        }
        let working = scale.max(self.scale()) + 1;
        let root = self.coefficient_at(working * 2).sqrt();
        Ok(Numeric::from_big(root, working).round(scale as i32))
    }

    pub(super) fn exp(&self) -> Result<Numeric> {
        let rough = self.to_f64();
        if !self.is_finite() {
            return Ok(Numeric::from_f64(rough.exp()));
        }
        if rough >= MAX_EXP_ARGUMENT {
            return Err(overflow());
        }
        let weight = (rough * LOG10_E).max(-2000.0) as i64;
        let scale = chosen_scale(weight, &[self]);
        if rough <= -MAX_EXP_ARGUMENT {
            return Ok(Numeric::from_scaled(0, scale));
        }
        let fixed = Fixed::new(scale + weight.max(0) as u32);
        Ok(fixed.exp(&fixed.load(self, 0), scale))
    }

    fn check_logarithm(&self) -> Result<()> {
        if self.is_nan() {
            Ok(())
        } else {
            check_logarithm(self.signum() as f64)
        }
    }

    pub(super) fn ln(&self) -> Result<Numeric> {
        self.check_logarithm()?;
        if !self.is_finite() {
            return Ok(self.clone());
        }
        let scale = chosen_scale(self.ln_weight()?, &[self]);
        let fixed = Fixed::new(scale);
        Ok(Numeric::from_big(fixed.ln(self), fixed.digits).round(scale as i32))
    }

    pub(super) fn log(&self, base: &Numeric) -> Result<Numeric> {
        if self.is_nan() || base.is_nan() {
            return Ok(Numeric::NAN);
        }
        base.check_logarithm()?;
        self.check_logarithm()?;
        match (base.is_finite(), self.is_finite()) {
            (false, false) => return Ok(Numeric::NAN),
            (false, true) => return Ok(Numeric::ZERO),
            (true, false) => return Ok(Numeric::INFINITY),
            (true, true) => {}
        }
        let base_weight = base.ln_weight()?;
        let scale = chosen_scale(self.ln_weight()? - base_weight, &[self, base]);
        let fixed =
            Fixed::new(scale + 2 * base_weight.unsigned_abs().min(MAX_CHOSEN_SCALE as u64) as u32);
        let divisor = fixed.ln(base);
        if divisor.is_zero() {
            return Err(Error::division_by_zero());
        }
        Numeric::from_big(fixed.ln(self), 0).div_to(
            &Numeric::from_big(divisor, 0),
            scale,
            Rounding::Nearest,
        )
    }

    pub(super) fn pow(&self, exponent: &Numeric) -> Result<Numeric> {
        let whole = exponent.trim_scale();
        if !self.is_nan() && !exponent.is_nan() {
            check_power(
                self.signum() as f64,
                exponent.signum() < 0,
                whole.scale() == 0,
            )?;
        }
        if !self.is_finite() || !exponent.is_finite() {
            return Ok(Numeric::from_f64(self.to_f64().powf(exponent.to_f64())));
        }
        let integer = whole
            .to_i64()
            .filter(|n| whole.scale() == 0 && i32::try_from(*n).is_ok());
        if self.is_zero() && integer.is_none() {
            return Ok(Numeric::from_scaled(0, SIGNIFICANT_DIGITS as u32));
        }
        let log = if self.is_zero() {
            0.0
        } else {
            self.rough_log10()
        };
        let weight = if log == 0.0 {
            0.0
        } else {
            log * exponent.to_f64()
        };
        let limit = if integer.is_some() {
            MAX_WHOLE_DIGITS as f64
        } else {
            MAX_EXP_ARGUMENT * LOG10_E
        };
        if weight > limit {
            return Err(overflow());
        }
        if weight + 1.0 < -MAX_CHOSEN_SCALE as f64 {
            return Ok(Numeric::from_scaled(0, MAX_CHOSEN_SCALE as u32));
        }
        let scale = chosen_scale(weight as i64, &[self, exponent]);
        match integer.and_then(|n| self.exact_power(n, scale)) {
            Some(exact) => exact,
            None => self.power_by_logarithm(&whole, weight, scale),
        }
    }

    /// An integer power by multiplication, unless that would take too many digits.
    fn exact_power(&self, n: i64, scale: u32) -> Option<Result<Numeric>> {
        let base = self.trim_scale();
        let size = base.digits().len() as u64 + u64::from(base.scale());
        if !base.is_zero() && size * n.unsigned_abs() > 4 * MAX_WHOLE_DIGITS as u64 {
            return None;
        }
        let count = n.unsigned_abs() as u32;
        let power = Numeric::from_big(base.coefficient().pow(count), base.scale() * count);
        Some(match n {
            0.. => power.round(scale as i32).checked(),
            _ => Numeric::ONE.div_to(&power, scale, Rounding::Nearest),
        })
    }

    fn power_by_logarithm(&self, exponent: &Numeric, weight: f64, scale: u32) -> Result<Numeric> {
        let digits = weight.max(0.0) as i64 + exponent.exponent().max(0);
        if digits > 4 * MAX_CHOSEN_SCALE {
            return Err(overflow());
        }
        let fixed = Fixed::new(scale + digits as u32);
        let magnitude = fixed.exp(
            &(fixed.ln(&self.abs()) * fixed.load(exponent, 0) / &fixed.one),
            scale,
        );
        let negative = self.signum() < 0 && exponent.coefficient().is_odd();
        Ok(if negative { magnitude.neg() } else { magnitude })
    }
}
