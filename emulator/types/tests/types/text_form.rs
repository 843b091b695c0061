//! Reading and printing.

use emulator_types::{BareEnv, Jsonb, SqlState, Type, parse, print, write_json};
use fastrand::Rng;

use crate::samples;

#[test]
fn whatever_is_read_prints_as_text_that_reads_the_same() {
    let mut rng = Rng::with_seed(1);
    let mut accepted = 0;
    for (ty, sample) in samples::texts() {
        let damaged = (0..40).map(|_| samples::damaged(sample, &mut rng));
        for text in damaged.chain([sample.to_owned()]) {
            let Ok(value) = parse(&text, ty, &BareEnv) else {
                continue;
            };
            let printed = print(&value, &BareEnv);
            // An interval at the end of its range may print a field that is too large to read.
            let again = parse(&printed, ty, &BareEnv).map(|again| print(&again, &BareEnv));
            assert!(
                again.as_ref() == Ok(&printed) || (ty == Type::INTERVAL && again.is_err()),
                "{ty} {text:?}: {printed} {again:?}"
            );
            accepted += 1;
        }
    }
    assert!(accepted > 1000);
}

#[test]
fn json_text_and_jsonb_agree() {
    for (ty, value) in samples::values() {
        let mut text = String::new();
        write_json(&value, &BareEnv, &mut text);
        assert_eq!(
            Jsonb::parse(&text),
            Jsonb::from_value(&value, &BareEnv),
            "{ty} {text}"
        );
    }
}

#[test]
fn deep_nesting_is_an_error() {
    let cases = [
        (Type::JSON, "["),
        (Type::JSONB, "{\"a\":"),
        (Type::INT4_ARRAY, "{"),
        (Type::TSQUERY, "("),
        (Type::JSONPATH, "("),
    ];
    let reading = std::thread::Builder::new()
        .stack_size(16 << 20)
        .spawn(move || {
            for (ty, opening) in cases {
                let error = parse(&opening.repeat(100_000), ty, &BareEnv).unwrap_err();
                assert!(
                    SqlState::PROGRAM_LIMIT_EXCEEDED.catches(error.code),
                    "{ty}: {error}"
                );
            }
        });
    reading.unwrap().join().unwrap();
}

#[test]
fn json_strings_are_escaped_wherever_the_character_stands() {
    let mut random = fastrand::Rng::with_seed(1);
    let characters = [
        '"', '\\', '\n', '\u{1f}', ' ', '!', '#', ']', '\u{7f}', '¢', '₹', 'ܜ',
    ];
    for _ in 0..2000 {
        let mut text = String::new();
        for _ in 0..random.usize(..4) {
            text.push_str(&"a".repeat(random.usize(..20)));
            text.extend(random.choice(characters));
        }
        let mut json = String::new();
        emulator_types::write_json_string(&text, &mut json);
        assert_eq!(json, serde_json::to_string(&text).unwrap());
    }
}
