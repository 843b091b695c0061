//! Variance, deviation, correlation and regression.

use crate::cast::convert_number;
use crate::registry::Registry;
use crate::{Accumulator, Call, Numeric, Result, Type, Value, float};

pub(super) fn register(r: &mut Registry) {
    macro_rules! spread {
        ($($name:literal $lost:literal $root:literal,)*) => {$(
            r.aggregate(
                concat!($name, "(int2) -> numeric;", $name, "(int4) -> numeric;", $name, "(int8) -> numeric;", $name, "(numeric) -> numeric"),
                || Box::new(ExactSpread { lost: $lost, root: $root, count: 0, sum: Numeric::ZERO, squares: Numeric::ZERO }),
            );
            r.aggregate(concat!($name, "(float4) -> float8;", $name, "(float8) -> float8"), || {
                moments(|m| m.per_row(m.xx, $lost).map(|variance| if $root { variance.sqrt() } else { variance }))
            });
        )*};
    }
    spread! {
        "var_pop" 0 false,
        "var_samp variance" 1 false,
        "stddev_pop" 0 true,
        "stddev_samp stddev" 1 true,
    }
    r.aggregate("avg(float4) -> float8; avg(float8) -> float8", || {
        moments(|m| m.per_row(m.x, 0))
    });

    macro_rules! regression {
        ($($name:literal $result:expr,)*) => {
            $(r.aggregate(concat!($name, "(float8, float8) -> float8"), || moments($result));)*
        };
    }
    regression! {
        "regr_avgx" |m| m.per_row(m.x, 0),
        "regr_avgy" |m| m.per_row(m.y, 0),
        "regr_sxx" |m| Some(m.xx),
        "regr_syy" |m| Some(m.yy),
        "regr_sxy" |m| Some(m.xy),
        "covar_pop" |m| m.per_row(m.xy, 0),
        "covar_samp" |m| m.per_row(m.xy, 1),
        "corr" |m| (m.xx != 0.0 && m.yy != 0.0).then(|| m.xy / (m.xx * m.yy).sqrt()),
        "regr_r2" |m| (m.xx != 0.0).then(|| if m.yy == 0.0 { 1.0 } else { m.xy * m.xy / (m.xx * m.yy) }),
        "regr_slope" |m| (m.xx != 0.0).then(|| m.xy / m.xx),
        "regr_intercept" |m| (m.xx != 0.0).then(|| (m.y - m.x * m.xy / m.xx) / m.count),
    }
    r.aggregate("regr_count(float8, float8) -> int8", || {
        Box::new(super::Count(0))
    });
}

/// Sums of values, and of the products of their distances from the mean, kept by the method of
/// Youngs and Cramer. The arguments are `x` alone, or `y` and then `x`.
#[derive(Default)]
struct Moments {
    count: f64,
    x: f64,
    y: f64,
    xx: f64,
    yy: f64,
    xy: f64,
}

impl Moments {
    /// `sum` over the number of rows less `lost`, if there are that many.
    fn per_row(&self, sum: f64, lost: u8) -> Option<f64> {
        let rows = self.count - f64::from(lost);
        (rows > 0.0).then(|| sum / rows)
    }
}

struct Statistic(Moments, fn(&Moments) -> Option<f64>);

fn moments(result: fn(&Moments) -> Option<f64>) -> Box<dyn Accumulator> {
    Box::new(Statistic(Moments::default(), result))
}

impl Accumulator for Statistic {
    fn add(&mut self, _: &Call, args: &[Value]) -> Result<()> {
        let (y, x) = (args[0].float()?, args[args.len() - 1].float()?);
        let m = &mut self.0;
        let before = m.count;
        m.count += 1.0;
        m.x = float::add(m.x, x, Type::FLOAT8)?.float()?;
        m.y = float::add(m.y, y, Type::FLOAT8)?.float()?;
        // For the first row these are 0, or NaN if the value is not finite.
        let (dx, dy) = (x * m.count - m.x, y * m.count - m.y);
        let divisor = (m.count * before).max(1.0);
        m.xx += if args.len() == 1 {
            dx * dx / divisor
        } else {
            dx * dx * divisor.recip()
        };
        m.yy += dy * dy * divisor.recip();
        m.xy += dx * dy * divisor.recip();
        for (product, of_finite) in [
            (m.xx, m.x.is_finite()),
            (m.yy, m.y.is_finite()),
            (m.xy, m.x.is_finite() && m.y.is_finite()),
        ] {
            float::checked(product, Type::FLOAT8, !of_finite, true)?;
        }
        Ok(())
    }

    fn finish(&self, _: &Call) -> Result<Value> {
        Ok(self.1(&self.0).filter(|_| self.0.count > 0.0).into())
    }
}

/// The variance of exact numbers, or its root.
struct ExactSpread {
    /// 1 for a sample, 0 for a population.
    lost: i64,
    root: bool,
    count: i64,
    sum: Numeric,
    squares: Numeric,
}

impl Accumulator for ExactSpread {
    fn add(&mut self, _: &Call, args: &[Value]) -> Result<()> {
        let value = convert_number(&args[0], Type::NUMERIC)?;
        let x = value.numeric()?;
        self.count += 1;
        self.sum = self.sum.add(x)?;
        self.squares = self.squares.add(&x.exact_product(x))?;
        Ok(())
    }

    fn finish(&self, _: &Call) -> Result<Value> {
        if self.count <= self.lost {
            return Ok(Value::Null);
        }
        let count = Numeric::from(self.count);
        let spread = count
            .exact_product(&self.squares)
            .sub(&self.sum.exact_product(&self.sum))?;
        if spread.is_zero() {
            return Ok(Numeric::ZERO.into());
        }
        let variance = spread.div(&count.mul(&(self.count - self.lost).into())?)?;
        Ok(if self.root {
            variance.sqrt_to(variance.scale())?
        } else {
            variance
        }
        .into())
    }
}
