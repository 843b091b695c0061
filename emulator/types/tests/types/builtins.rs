//! Every built-in and cast, called with awkward arguments.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use emulator_types::{
    BareEnv, Body, Builtin, Call, Result, SqlState, Type, Value, all, find_cast, lookup, parse,
    print,
};
use fastrand::Rng;

use crate::samples;

/// A type that a polymorphic one can stand for, in agreement with the others.
fn concrete(ty: Type) -> Type {
    match ty.info().map_or("", |info| info.name) {
        "anyarray" | "anycompatiblearray" => Type::INT4_ARRAY,
        "anyrange" => Type::INT4RANGE,
        "anymultirange" => Type::INT4MULTIRANGE,
        "any" => Type::TEXT,
        "anyenum" => ty,
        _ if ty.is_polymorphic() => Type::INT4,
        _ => ty,
    }
}

fn run(builtin: &Builtin, call: &Call, args: &[Value]) -> Result<Vec<Value>> {
    match builtin.body {
        Body::Scalar(body) => Ok(vec![body(call, args)?]),
        Body::Set(body) => body(call, args)?.take(5).collect(),
        Body::OrderedSet(body) => Ok(vec![body(
            call,
            &args[..args.len() - 1],
            &args[args.len() - 1..],
        )?]),
        Body::Aggregate(start) => {
            let mut accumulator = start();
            accumulator.add(call, args)?;
            accumulator.add(call, args)?;
            Ok(vec![accumulator.finish(call)?])
        }
    }
}

#[test]
fn no_builtin_panics_or_takes_its_arguments_for_another_kind() {
    let (values, mut rng) = (samples::values(), Rng::with_seed(4));
    let mut faults = Vec::new();
    // pgcrypto is slow by design.
    for builtin in all()
        .iter()
        .filter(|builtin| builtin.extension != Some("pgcrypto"))
    {
        let arg_types: Vec<Type> = builtin.args.iter().copied().map(concrete).collect();
        let of_type = |ty: &Type| {
            values
                .iter()
                .filter(|(own, _)| own == ty)
                .map(|(_, value)| value)
                .collect()
        };
        let choices: Vec<Vec<&Value>> = arg_types.iter().map(of_type).collect();
        let call = Call {
            env: &BareEnv,
            arg_types: &arg_types,
            returns: concrete(builtin.returns),
            shape: None,
        };
        for _ in (0..25).filter(|_| !choices.iter().any(Vec::is_empty)) {
            let argument = |(choices, ty): (&Vec<&Value>, &Type)| match (
                *rng.choice(choices).unwrap(),
                rng.u8(..6),
            ) {
                (_, 0) if !builtin.strict && !builtin.name.starts_with("jsonb_item") => Value::Null,
                (Value::Text(text), 1 | 2) if *ty == Type::TEXT => {
                    samples::damaged(text, &mut rng).into()
                }
                (value, _) => value.clone(),
            };
            let args: Vec<Value> = choices.iter().zip(&arg_types).map(argument).collect();
            let printed = || {
                Ok(run(builtin, &call, &args)?
                    .iter()
                    .map(|value| print(value, &BareEnv))
                    .collect())
            };
            match catch_unwind(AssertUnwindSafe::<&dyn Fn() -> Result<String>>(&printed)) {
                Ok(Err(error)) if error.message.starts_with("expected a value of kind") => {}
                Ok(_) => continue,
                Err(_) => {}
            }
            faults.push(format!("{}{args:?}", builtin.name));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn no_signature_is_declared_twice() {
    let mut seen = HashSet::new();
    for Builtin {
        name,
        args,
        extension,
        ..
    } in all()
    {
        assert!(seen.insert((extension, name, args)), "{name}{args:?}");
    }
}

#[test]
fn casts_fail_only_for_their_data() {
    for (from, value) in samples::values() {
        // PostGIS itself reports bad input as XX000.
        for to in Type::ALL
            .iter()
            .filter(|to| to.extension() != Some("postgis"))
        {
            let cast = find_cast(from, *to).and_then(|cast| cast.function);
            let error = cast.and_then(|cast| cast(&value, *to, -1, &BareEnv).err());
            assert_ne!(
                error.map(|error| error.code),
                Some(SqlState::INTERNAL_ERROR),
                "{value:?} to {to}"
            );
        }
    }
}

#[test]
fn values_that_share_one_text_are_refused_by_their_whole_size() {
    let text = Value::from("x".repeat(1 << 20));
    let copies = parse("{1000}", Type::INT4_ARRAY, &BareEnv).unwrap();
    let call = Call {
        env: &BareEnv,
        arg_types: &[Type::TEXT],
        returns: Type::JSONB,
        shape: None,
    };
    for (name, args) in [
        ("array_fill", vec![text.clone(), copies]),
        ("jsonb_build_array", vec![text; 1000]),
    ] {
        let error = run(&lookup(name)[0], &call, &args).unwrap_err();
        assert_eq!(error.code, SqlState::PROGRAM_LIMIT_EXCEEDED, "{name}");
    }
}
