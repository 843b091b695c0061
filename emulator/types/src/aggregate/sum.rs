//! `sum` and `avg` of numbers.

use super::fold;
use crate::registry::Registry;
use crate::{Accumulator, Call, Numeric, Result, Type, Value, float, integer};

pub(super) fn register(r: &mut Registry) {
    r.aggregate(
        "sum(int2) -> int8; sum(int4) -> int8; sum(int8) -> numeric; sum(numeric) -> numeric",
        || Box::new(Exact::new(false)),
    );
    r.aggregate(
        "avg(int2) -> numeric; avg(int4) -> numeric; avg(int8) -> numeric; avg(numeric) -> numeric",
        || Box::new(Exact::new(true)),
    );
    r.aggregate("sum(float4) -> float4; sum(float8) -> float8", || {
        fold(|c, sum, x| float::add(sum.float()?, x.float()?, c.returns))
    });
}

/// An exact sum. Integers have their own, which is quicker.
struct Exact {
    averages: bool,
    count: i64,
    integers: i128,
    decimals: Numeric,
    /// The sum has the greatest scale of its terms, so one that is taken out might change it.
    has_mixed_scales: bool,
}

impl Exact {
    fn new(averages: bool) -> Exact {
        Exact {
            averages,
            count: 0,
            integers: 0,
            decimals: Numeric::ZERO,
            has_mixed_scales: false,
        }
    }
}

impl Accumulator for Exact {
    fn add(&mut self, _: &Call, args: &[Value]) -> Result<()> {
        self.count += 1;
        match &args[0] {
            Value::Int(n) => self.integers += i128::from(*n),
            other => {
                let term = other.numeric()?;
                self.has_mixed_scales |= self.count > 1 && term.scale() != self.decimals.scale();
                self.decimals = self.decimals.add(term)?;
            }
        }
        Ok(())
    }

    fn remove(&mut self, args: &[Value]) -> Result<bool> {
        self.count -= 1;
        match &args[0] {
            _ if self.count == 0 => *self = Self::new(self.averages),
            Value::Int(n) => self.integers -= i128::from(*n),
            _ if self.has_mixed_scales || !self.decimals.is_finite() => return Ok(false),
            other => self.decimals = self.decimals.sub(other.numeric()?)?,
        }
        Ok(true)
    }

    fn finish(&self, call: &Call) -> Result<Value> {
        if self.count == 0 {
            return Ok(Value::Null);
        }
        if call.returns == Type::INT8 {
            return integer::fit(self.integers.try_into().ok(), Type::INT8);
        }
        let sum = self.decimals.add(&Numeric::from_scaled(self.integers, 0))?;
        Ok(if self.averages {
            sum.div(&self.count.into())?
        } else {
            sum
        }
        .into())
    }
}
