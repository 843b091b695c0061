//! Exact decimals.

use crate::Result;

/// An exact decimal that keeps its scale, or NaN or an infinity.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Numeric(i64);

impl Numeric {
    pub const NAN: Numeric = Numeric(0);
    pub const INFINITY: Numeric = Numeric(1);
    pub const NEG_INFINITY: Numeric = Numeric(2);
    /// `coefficient / 10^scale`.
    pub fn from_scaled(coefficient: i128, scale: u32) -> Numeric {
        todo!()
    }
    pub fn parse(text: &str) -> Result<Numeric> {
        todo!()
    }
    pub fn from_f64(value: f64) -> Numeric {
        todo!()
    }
    pub fn to_f64(&self) -> f64 {
        todo!()
    }
    /// Rounded, if it fits.
    pub fn to_i64(&self) -> Option<i64> {
        todo!()
    }
    pub fn add(&self, other: &Numeric) -> Result<Numeric> {
        todo!()
    }
    pub fn sub(&self, other: &Numeric) -> Result<Numeric> {
        todo!()
    }
    pub fn mul(&self, other: &Numeric) -> Result<Numeric> {
        todo!()
    }
    pub fn div(&self, other: &Numeric) -> Result<Numeric> {
        todo!()
    }
    pub fn round(&self, scale: i32) -> Numeric {
        todo!()
    }
}

impl From<i64> for Numeric {
    fn from(value: i64) -> Numeric {
        todo!()
    }
}

impl std::fmt::Display for Numeric {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        todo!()
    }
}
