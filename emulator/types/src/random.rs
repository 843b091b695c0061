//! Random numbers. The generator is Postgres's, xoroshiro128**, so that the values after
//! `setseed` are the same. Each session has its own.

use std::cell::Cell;

use num_bigint::BigInt;

use crate::registry::Registry;
use crate::{Env, Numeric, Result, Value, bail};

/// A session's generator. It has no state until it is first used.
#[derive(Debug, Default)]
pub struct RandomState(Cell<Option<[u64; 2]>>);

pub(crate) fn register(r: &mut Registry) {
    r.scalar("random() -> float8", |c, _| Ok(fraction(c.env).into()))
        .volatile();
    r.scalar(
        "random(min int4, max int4) -> int4; random(min int8, max int8) -> int8",
        |c, a| Ok(between(c.env, a[0].int()?, a[1].int()?)?.into()),
    )
    .volatile();
    r.scalar("random(min numeric, max numeric) -> numeric", |c, a| {
        Ok(decimal_between(c.env, a[0].numeric()?, a[1].numeric()?)?.into())
    })
    .volatile();
    r.scalar(
        "random_normal(mean float8 = 0, stddev float8 = 1) -> float8",
        |c, a| {
            let radius = (-2.0 * (1.0 - fraction(c.env)).ln()).sqrt();
            let standard = radius * (std::f64::consts::TAU * (1.0 - fraction(c.env))).sin();
            Ok((a[1].float()? * standard + a[0].float()?).into())
        },
    )
    .volatile();
    r.scalar("setseed(float8) -> void", |c, a| {
        let seed = a[0].float()?;
        if !(-1.0..=1.0).contains(&seed) {
            bail!(
                INVALID_PARAMETER_VALUE,
                "setseed parameter {seed} is out of allowed range [-1,1]"
            );
        }
        let state = seeded((((1_u64 << 52) - 1) as f64 * seed) as i64 as u64);
        c.env.random_state().inspect(|it| it.0.set(Some(state)));
        Ok(Value::void())
    })
    .volatile();
}

/// Spreads a seed over the state with SplitMix64.
fn seeded(seed: u64) -> [u64; 2] {
    [1_u64, 2].map(|step| {
        let mut value = seed.wrapping_add(step.wrapping_mul(0x9E37_79B9_7F4A_7C15));
        value = (value ^ value >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        value = (value ^ value >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        value ^ value >> 31
    })
}

fn next(env: &dyn Env) -> u64 {
    let Some(RandomState(state)) = env.random_state() else {
        return fastrand::u64(..);
    };
    let [first, second] = state.get().unwrap_or_else(|| seeded(fastrand::u64(..)));
    let mixed = first ^ second;
    state.set(Some([
        first.rotate_left(24) ^ mixed ^ mixed << 16,
        mixed.rotate_left(37),
    ]));
    first.wrapping_mul(5).rotate_left(7).wrapping_mul(9)
}

fn fraction(env: &dyn Env) -> f64 {
    (next(env) >> 12) as f64 / (1_u64 << 52) as f64
}

/// A number from 0 to `most`, each as likely as any other.
fn up_to(env: &dyn Env, most: u64) -> u64 {
    if most == 0 {
        return 0;
    }
    std::iter::repeat_with(|| next(env) >> most.leading_zeros())
        .find(|value| *value <= most)
        .unwrap_or(0)
}

fn between(env: &dyn Env, least: i64, most: i64) -> Result<i64> {
    if least > most {
        bail!(
            INVALID_PARAMETER_VALUE,
            "lower bound must be less than or equal to upper bound"
        );
    }
    Ok(least.wrapping_add_unsigned(up_to(env, most.abs_diff(least))))
}

/// Draws digits in groups of four, from the first, as Postgres does.
fn decimal_between(env: &dyn Env, least: &Numeric, most: &Numeric) -> Result<Numeric> {
    for (bound, name) in [(least, "lower"), (most, "upper")] {
        if !bound.is_finite() {
            let what = if bound.is_nan() { "NaN" } else { "infinity" };
            bail!(INVALID_PARAMETER_VALUE, "{name} bound cannot be {what}");
        }
    }
    let span = most.sub(least)?;
    if span.signum() < 0 {
        bail!(
            INVALID_PARAMETER_VALUE,
            "lower bound must be less than or equal to upper bound"
        );
    }
    let (limit, scale) = (span.coefficient(), span.scale());
    let digits = limit.to_string();
    // The last group may be short, and the first draw takes up to four.
    let padding = (4 - scale as usize % 4) % 4;
    let groups = (digits.len() + padding).div_ceil(4);
    let left = (groups.saturating_sub(4) * 4).saturating_sub(padding);
    let leading = digits[..digits.len() - left].parse().unwrap_or(0);
    loop {
        let (mut drawn, mut left) = (BigInt::from(up_to(env, leading)), left);
        while left > 0 {
            let count = if left >= 16 { 16 } else { left.min(4) };
            let base = 10_u64.pow(count as u32);
            let mut part = up_to(env, base - 1);
            // Four groups that are drawn together are written from the last.
            if count == 16 {
                part = (0..4).fold(0, |sum, at| {
                    sum * 10_000 + part / 10_000_u64.pow(at) % 10_000
                });
            }
            (drawn, left) = (drawn * base + part, left - count);
        }
        if drawn <= *limit {
            return least.add(&Numeric::from_big(drawn, scale));
        }
    }
}

pub(crate) fn shuffle<T>(env: &dyn Env, items: &mut [T]) {
    for at in 0..items.len() {
        items.swap(at, at + up_to(env, (items.len() - 1 - at) as u64) as usize);
    }
}
