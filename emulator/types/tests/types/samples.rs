//! Values to try: those of the differential run, and extremes that would tie Postgres up.

use emulator_types::{BareEnv, Body, Call, Result, Type, Value, lookup, parse};
use fastrand::Rng;

const SAMPLES: &str = concat!(
    include_str!("../../../../scripts/differential/samples.txt"),
    "int4: 2147483647 ¦ -2147483648\n",
    "numeric: 1e400 ¦ -1e-400 ¦ 9223372036854775807 ¦ -9223372036854775808\n",
    "date: 5874897-12-31 ¦ 4713-01-01 BC\n",
    "interval: 178000000 years ¦ -2147483648 days ¦ infinity\n",
    "int4[]: [2147483646:2147483646]={1} ¦ [-2147483648:-2147483647]={1,2} ¦ {2147483647,2147483647}\n",
);

/// Each sample as text, with its type. Patterns and templates are text.
pub fn texts() -> Vec<(Type, &'static str)> {
    let lines = SAMPLES.lines().filter_map(|line| line.split_once(": "));
    let typed = lines.filter_map(|(name, samples)| {
        let ty = match name.strip_suffix("[]") {
            Some(element) => Type::by_name(element)?.array()?,
            None if name.starts_with(char::is_uppercase) => Type::TEXT,
            None => Type::by_name(name)?,
        };
        Some(samples.split(" ¦ ").map(move |text| (ty, text)))
    });
    typed.flatten().collect()
}

pub fn values() -> Vec<(Type, Value)> {
    let read = |(ty, text)| {
        (
            ty,
            parse(text, ty, &BareEnv).unwrap_or_else(|error| panic!("{ty} {text}: {error}")),
        )
    };
    texts().into_iter().map(read).collect()
}

/// The text with a few characters dropped, added or repeated.
pub fn damaged(text: &str, rng: &mut Rng) -> String {
    let mut chars: Vec<char> = text.chars().collect();
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(..=chars.len());
        match rng.u8(..3) {
            0 => drop(chars.drain(at..chars.len().min(at + 2))),
            1 => chars.insert(
                at,
                rng.choice(
                    "\\\"'(){}[]<>,:.-+*?$%/ 09eué😀"
                        .chars()
                        .collect::<Vec<_>>(),
                )
                .unwrap(),
            ),
            _ => chars.extend_from_within(at..),
        }
    }
    chars.into_iter().collect()
}

/// Calls the scalar built-in with exactly these argument types.
pub fn call(name: &str, types: &[Type], args: &[Value]) -> Result<Value> {
    let builtin = lookup(name)
        .iter()
        .find(|builtin| builtin.args == types)
        .unwrap();
    let Body::Scalar(body) = builtin.body else {
        panic!("{name} is not scalar")
    };
    body(
        &Call {
            env: &BareEnv,
            arg_types: types,
            returns: builtin.returns,
            shape: None,
        },
        args,
    )
}

/// One to six of the choices, which have `separator` between them, run together.
pub fn words(rng: &mut Rng, choices: &str, separator: char) -> String {
    let choices: Vec<_> = choices.split(separator).collect();
    (0..rng.usize(1..7))
        .map(|_| choices[rng.usize(..choices.len())])
        .collect()
}
