//! `pg_settings`.

use emulator_types::{Result, Type};

use super::{Scan, Source, emit};
use crate::catalog::recorded::SETTINGS;

pub(super) const SOURCES: &[Source] = &[Source::new(
    "pg_settings",
    "name, setting, unit, context, vartype, min_val, max_val, enumvals, pending_restart = f",
    settings,
)];

/// A quantity such as `2min` or `8kB`, in bytes or microseconds. A unit alone counts once.
fn measure(text: &str) -> Option<i64> {
    let (count, unit) = text.split_at(text.find(char::is_alphabetic)?);
    let size: i64 = match unit {
        "B" | "us" => 1,
        "kB" => 1 << 10,
        "MB" => 1 << 20,
        "GB" => 1 << 30,
        "TB" => 1 << 40,
        "ms" => 1_000,
        "s" => 1_000_000,
        "min" => 60_000_000,
        "h" => 3_600_000_000,
        "d" => 86_400_000_000,
        _ => return None,
    };
    size.checked_mul(if count.is_empty() {
        1
    } else {
        count.parse().ok()?
    })
}

fn settings(scan: &mut Scan) -> Result<()> {
    for (name, value) in scan.session.all_settings() {
        let facts = SETTINGS.records().find(|it| it.text("name") == name);
        let fact = |column| facts?.get(column);
        // SHOW gives `2min`, and this view `120000` with the unit beside it.
        let count = fact("unit").and_then(|unit| Some(measure(&value)? / measure(unit)?));
        let choices = fact("enumvals")
            .map(|text| emulator_types::parse(text, Type::TEXT_ARRAY, scan.session))
            .transpose()?;
        emit! { scan,
            name, count.map_or(value, |count| count.to_string()), fact("unit"), fact("context"),
            fact("vartype"), fact("min_val"), fact("max_val"), choices,
        }
    }
    Ok(())
}
