//! The settings that change the text form of values.

use crate::{Result, error};

/// The first half of `DateStyle`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DateFormat {
    Iso,
    Sql,
    Postgres,
    German,
}

/// The second half of `DateStyle`: which field comes first in a date such as `01/02/03`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DateOrder {
    Mdy,
    Dmy,
    Ymd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum IntervalFormat {
    Postgres,
    Verbose,
    SqlStandard,
    Iso8601,
}

/// `DateStyle`, `IntervalStyle`, `extra_float_digits` and `bytea_output`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    pub(crate) date: DateFormat,
    pub(crate) order: DateOrder,
    pub(crate) interval: IntervalFormat,
    pub(crate) extra_float_digits: i8,
    pub(crate) escapes_bytes: bool,
}

impl Style {
    /// Postgres's defaults.
    pub const USUAL: Style = Style {
        date: DateFormat::Iso,
        order: DateOrder::Mdy,
        interval: IntervalFormat::Postgres,
        extra_float_digits: 1,
        escapes_bytes: false,
    };

    /// Takes in a setting's checked value, if it is one of these. `name` is in lower case.
    pub fn set(&mut self, name: &str, value: impl FnOnce() -> std::sync::Arc<str>) {
        match name {
            "datestyle" => *self = self.with_date_style(&value()).unwrap_or(*self),
            "extra_float_digits" => self.extra_float_digits = value().parse().unwrap_or(1),
            "bytea_output" => self.escapes_bytes = &*value() == "escape",
            "intervalstyle" => {
                self.interval = match &*value() {
                    "postgres_verbose" => IntervalFormat::Verbose,
                    "sql_standard" => IntervalFormat::SqlStandard,
                    "iso_8601" => IntervalFormat::Iso8601,
                    _ => IntervalFormat::Postgres,
                }
            }
            _ => {}
        }
    }

    /// What `SHOW DateStyle` gives once it is set to `text`, which may name either half or both.
    pub fn date_style_after(self, text: &str) -> Result<String> {
        let Style { date, order, .. } = self.with_date_style(text)?;
        let date = match date {
            DateFormat::Iso => "ISO",
            DateFormat::Sql => "SQL",
            DateFormat::Postgres => "Postgres",
            DateFormat::German => "German",
        };
        Ok(format!("{date}, {}", format!("{order:?}").to_uppercase()))
    }

    fn with_date_style(mut self, text: &str) -> Result<Style> {
        fn agrees<T: Copy + PartialEq>(half: &mut Option<T>, value: T) -> bool {
            *half.get_or_insert(value) == value
        }
        let invalid = |detail: String| {
            error!(
                INVALID_PARAMETER_VALUE,
                "invalid value for parameter \"DateStyle\": \"{text}\""
            )
            .with_detail(detail)
        };
        let (mut date, mut order) = (None, None);
        for word in text.to_ascii_lowercase().split(',').map(str::trim) {
            let is_consistent = match word {
                "iso" => agrees(&mut date, DateFormat::Iso),
                "sql" => agrees(&mut date, DateFormat::Sql),
                "postgres" | "postgresql" => agrees(&mut date, DateFormat::Postgres),
                "german" => {
                    self.order = DateOrder::Dmy;
                    agrees(&mut date, DateFormat::German)
                }
                "ymd" => agrees(&mut order, DateOrder::Ymd),
                "dmy" | "euro" | "european" => agrees(&mut order, DateOrder::Dmy),
                "mdy" | "us" | "noneuro" | "noneuropean" => agrees(&mut order, DateOrder::Mdy),
                "default" => {
                    (self.date, self.order) = (Style::USUAL.date, Style::USUAL.order);
                    true
                }
                _ => return Err(invalid(format!("Unrecognized key word: \"{word}\"."))),
            };
            if !is_consistent {
                return Err(invalid("Conflicting \"datestyle\" specifications.".into()));
            }
        }
        (self.date, self.order) = (date.unwrap_or(self.date), order.unwrap_or(self.order));
        Ok(self)
    }
}
