//! The calendar agrees with itself, and no date text or template panics.

use emulator_types::{BareEnv, Type, Value, parse, print};
use fastrand::Rng;

use crate::samples::{call, words};

#[test]
fn every_way_to_name_a_day_leads_back_to_it() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..500 {
        let day = rng.i32(-700_000..2_900_000);
        let midnight = Value::Timestamp(i64::from(day) * 86_400_000_000);
        for template in ["YYYY-MM-DD", "YYYY DDD", "IYYY IW ID", "IYYY IDDD", "J"] {
            let text = call(
                "to_char",
                &[Type::TIMESTAMP, Type::TEXT],
                &[midnight.clone(), template.into()],
            )
            .unwrap();
            let read = call(
                "to_date",
                &[Type::TEXT, Type::TEXT],
                &[text.clone(), template.into()],
            );
            assert_eq!(read, Ok(Value::Date(day)), "{text:?} as {template}");
        }
    }
}

const PIECES: &str = "2024|1|03|31|99999999999|2147483647|-|+|:|.|/| | |T|J|P|Y|mar|pm|bc|dst|utc|\
                      MSK|Asia/Kolkata|days|years|ago|é|,";

#[test]
fn whatever_parses_prints_as_itself() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..5000 {
        let text = words(&mut rng, PIECES, '|');
        for ty in [Type::DATE, Type::TIME, Type::TIMESTAMPTZ, Type::INTERVAL] {
            if let Ok(value) = parse(&text, ty, &BareEnv) {
                assert_eq!(
                    parse(&print(&value, &BareEnv), ty, &BareEnv),
                    Ok(value),
                    "{text}"
                );
            }
        }
    }
}

#[test]
fn a_template_gives_a_value_or_a_date_error() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..5000 {
        let template = words(
            &mut rng,
            "YYYY|Y,YYY|CC|MM|DDD|WW|IW|J|HH|SSSS|US|Mon|RM|TZ|OF|FM|FX|th| |\"|é",
            '|',
        );
        let args = [words(&mut rng, PIECES, '|').into(), template.into()];
        if let Err(error) = call("to_timestamp", &[Type::TEXT, Type::TEXT], &args) {
            assert_eq!(error.code.class(), "22", "{args:?}");
        }
    }
}
