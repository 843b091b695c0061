//! The ways of running a regular expression agree with each other.

use emulator_types::{SqlState, Type, Value};
use fastrand::Rng;

use crate::samples::{call, words};

const PIECES: &str =
    r"a b . é [ab] a* .*? b+ (a|ab) (a*)* (.)? (b*?) (?=a) (?<!b) | ^ $ \y {2} ( )";

fn run(name: &str, text: &str, pattern: &str) -> emulator_types::Result<Value> {
    call(name, &[Type::TEXT; 2], &[text.into(), pattern.into()])
}

#[test]
fn a_group_around_the_pattern_holds_the_whole_match() {
    let mut rng = Rng::with_seed(1);
    let mut matched = 0;
    for _ in 0..3000 {
        let (text, pattern) = (
            words(&mut rng, "a,b,ab,é, ", ','),
            words(&mut rng, PIECES, ' '),
        );
        let Ok(is_match) = run("~", &text, &pattern) else {
            continue;
        };
        let whole = run("regexp_substr", &text, &pattern).unwrap();
        assert_eq!(is_match.is_true(), !whole.is_null(), "{text:?} ~ {pattern}");
        assert_eq!(
            run("substring", &text, &format!("({pattern})")),
            Ok(whole),
            "{text:?} ~ {pattern}"
        );
        matched += usize::from(is_match.is_true());
    }
    assert!(matched > 500);
}

#[test]
fn a_pattern_that_would_fill_the_memory_is_refused() {
    for pattern in [
        "((a{255}){255}){255}".into(),
        "(a)".repeat(100_000),
        "(".repeat(100_000),
    ] {
        let reading = std::thread::Builder::new()
            .stack_size(16 << 20)
            .spawn(move || run("~", "a", &pattern));
        let error = reading.unwrap().join().unwrap().unwrap_err();
        assert_eq!(error.code, SqlState::INVALID_REGULAR_EXPRESSION);
    }
}
