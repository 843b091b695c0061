//! The text form of decimals.

use std::fmt;

use num_bigint::BigInt;

use super::{MAX_SCALE, MAX_WHOLE_DIGITS, Numeric, Repr, overflow, power_of_ten};
use crate::integer::{split_radix, split_sign, without_underscores};
use crate::io::trim_space;
use crate::{Error, Result};

impl Numeric {
    /// Reads a decimal, with an exponent or a radix prefix if it has one.
    pub fn parse(text: &str) -> Result<Numeric> {
        let invalid = || Error::invalid_input("numeric", text);
        let trimmed = trim_space(text);
        let (negative, body) = split_sign(trimmed);
        let (radix, digits) = split_radix(body);
        let magnitude = if trimmed.eq_ignore_ascii_case("nan") {
            Numeric::NAN
        } else if body.eq_ignore_ascii_case("infinity") || body.eq_ignore_ascii_case("inf") {
            Numeric::INFINITY
        } else if radix == 10 {
            decimal(body).ok_or_else(invalid)??
        } else {
            let digits = without_underscores(digits, radix).ok_or_else(invalid)?;
            Numeric::from_big(
                BigInt::parse_bytes(digits.as_bytes(), radix).ok_or_else(invalid)?,
                0,
            )
            .checked()?
        };
        Ok(if negative { magnitude.neg() } else { magnitude })
    }
}

/// Reads an unsigned decimal. `None` is bad syntax.
fn decimal(text: &str) -> Option<Result<Numeric>> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let (whole, fraction) = (
        without_underscores(whole, 10)?,
        without_underscores(fraction, 10)?,
    );
    let (exponent_negative, exponent) = split_sign(exponent);
    let exponent = without_underscores(exponent, 10)?;
    let length = whole.len() + fraction.len();
    if length == 0 || exponent.is_empty() {
        return None;
    }
    let exponent = exponent
        .parse::<i32>()
        .map_or(i64::from(i32::MAX), i64::from);
    let scale = fraction.len() as i64
        + if exponent_negative {
            exponent
        } else {
            -exponent
        };
    let digits = whole
        .bytes()
        .chain(fraction.bytes())
        .skip_while(|digit| *digit == b'0');
    let significant = digits.clone().count() as i64;
    if scale > i64::from(MAX_SCALE) || (significant > 0 && significant - scale > MAX_WHOLE_DIGITS) {
        return Some(Err(overflow()));
    }
    if significant == 0 || (significant <= 38 && scale >= 0) {
        let coefficient = digits.fold(0, |sum, digit| sum * 10 + i128::from(digit - b'0'));
        return Some(Ok(Numeric::from_scaled(coefficient, scale.max(0) as u32)));
    }
    let coefficient = BigInt::parse_bytes(&digits.collect::<Vec<_>>(), 10)?
        * power_of_ten((-scale).max(0) as u32);
    Some(Ok(Numeric::from_big(coefficient, scale.max(0) as u32)))
}

impl Numeric {
    /// Appends what `Display` gives.
    pub(crate) fn print(&self, out: &mut String) {
        match self.0 {
            Repr::Small(whole, 0) => out.push_str(itoa::Buffer::new().format(whole)),
            _ => crate::io::append(out, self),
        }
    }
}

impl fmt::Display for Numeric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Repr::NaN => f.write_str("NaN"),
            Repr::Infinity => f.write_str("Infinity"),
            Repr::NegInfinity => f.write_str("-Infinity"),
            Repr::Small(whole, 0) => write!(f, "{whole}"),
            Repr::Small(_, scale) | Repr::Big(_, scale) => {
                let sign = if self.signum() < 0 { "-" } else { "" };
                let (digits, scale) = (self.digits(), scale as usize);
                if scale == 0 {
                    write!(f, "{sign}{digits}")
                } else if digits.len() <= scale {
                    write!(f, "{sign}0.{digits:0>scale$}")
                } else {
                    let (whole, fraction) = digits.split_at(digits.len() - scale);
                    write!(f, "{sign}{whole}.{fraction}")
                }
            }
        }
    }
}
