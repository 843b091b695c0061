//! `pg_settings`.

use emulator_types::{Result, Type};

use super::{Scan, Source, emit};
use crate::catalog::recorded::SETTINGS;
use crate::catalog::units::{MEMORY, TIME};

pub(super) const SOURCES: &[Source] = &[Source::new(
    "pg_settings",
    "name, setting, unit, context, vartype, min_val, max_val, enumvals, pending_restart = f",
    settings,
)];

/// A quantity such as `2min` or `8kB`, in milliseconds or kilobytes. A unit alone counts once.
fn measure(text: &str) -> Option<f64> {
    let (count, unit) = text.split_at(text.find(char::is_alphabetic)?);
    let (_, size) = TIME.iter().chain(MEMORY).find(|(name, _)| *name == unit)?;
    match count {
        "" => Some(*size),
        _ => Some(size * count.parse::<f64>().ok()?),
    }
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
            name, count.map_or(value, |count| count.trunc().to_string()), fact("unit"), fact("context"),
            fact("vartype"), fact("min_val"), fact("max_val"), choices,
        }
    }
    Ok(())
}
