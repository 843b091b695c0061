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
}

impl Exact {
    fn new(averages: bool) -> Exact {
        Exact {
            averages,
            count: 0,
            integers: 0,
            decimals: Numeric::ZERO,
        }
    }
}

impl Accumulator for Exact {
    fn add(&mut self, _: &Call, args: &[Value]) -> Result<()> {
        self.count += 1;
        match &args[0] {
            Value::Int(n) => self.integers += i128::from(*n),
            other => self.decimals = self.decimals.add(other.numeric()?)?,
        }
        Ok(())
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
