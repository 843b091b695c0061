//! The built-in settings, and the values that each takes. `parameters.txt` lists them.

use std::sync::{Arc, LazyLock};

use emulator_types::datetime::Zone;
use emulator_types::{BareEnv, Error, Result, Style, Type, bail, error, parse};
use foldhash::HashMap;

use crate::catalog::recorded::SETTINGS;
use crate::catalog::units::{MEMORY, TIME, Units};

#[derive(Clone, Copy)]
enum Kind {
    Text,
    Bool,
    Integer(Units),
    /// Milliseconds, with a fraction.
    Duration,
    /// Any number, with or without a unit.
    Quantity,
    Zone,
    DateStyle,
    /// The values, with commas between them.
    OneOf(&'static str),
    Fixed,
    OnlyDefault,
}

/// A built-in setting.
pub(super) struct Parameter {
    /// As Postgres spells it, such as `TimeZone`.
    pub name: &'static str,
    pub default: Arc<str>,
    /// Only a superuser may change it.
    pub is_restricted: bool,
    kind: Kind,
    /// The least and the greatest value, where they are known.
    range: Option<[f64; 2]>,
}

/// By name in lower case.
static PARAMETERS: LazyLock<HashMap<String, Parameter>> = LazyLock::new(|| {
    let lines = include_str!("parameters.txt")
        .lines()
        .filter(|line| !line.starts_with('#'));
    let parameters = lines.filter_map(|line| {
        let mut fields = line.split('|').map(str::trim);
        let (name, kind, default) = (fields.next()?, fields.next()?, fields.next()?.into());
        let kind = match kind {
            "bool" => Kind::Bool,
            "integer" => Kind::Integer(&[]),
            "ms" => Kind::Integer(TIME),
            "kB" => Kind::Integer(MEMORY),
            "quantity" => Kind::Quantity,
            "zone" => Kind::Zone,
            "date style" => Kind::DateStyle,
            "fixed" => Kind::Fixed,
            "only" => Kind::OnlyDefault,
            other => other
                .strip_prefix("one of ")
                .map_or(Kind::Text, Kind::OneOf),
        };
        Some((
            name.to_ascii_lowercase(),
            Parameter {
                name,
                default,
                is_restricted: fields.next().is_some(),
                kind,
                range: (name == "extra_float_digits").then_some([-15.0, 3.0]),
            },
        ))
    });
    parameters.collect()
});

/// Postgres's other settings, but for those that are text. None changes what the emulator does.
static INERT: LazyLock<HashMap<&str, Parameter>> = LazyLock::new(|| {
    let parameters = SETTINGS.records().filter_map(|it| {
        let (name, context) = (it.text("name"), it.text("context"));
        let kind = match (it.text("vartype"), it.get("unit")) {
            _ if !matches!(context, "user" | "superuser") => Kind::Fixed,
            ("bool", _) => Kind::Bool,
            ("enum", _) => Kind::OneOf(it.text("enumvals").trim_matches(['{', '}'])),
            ("integer", None) => Kind::Integer(&[]),
            ("integer", Some("ms")) => Kind::Integer(TIME),
            ("integer", Some("kB")) => Kind::Integer(MEMORY),
            ("real", Some("ms")) => Kind::Duration,
            _ => Kind::Quantity,
        };
        let limit = |column| it.get(column)?.parse::<f64>().ok();
        let parameter = Parameter {
            name,
            default: it.get("default")?.into(),
            is_restricted: context == "superuser",
            kind,
            range: limit("min_val").zip(limit("max_val")).map(Into::into),
        };
        (!PARAMETERS.contains_key(&name.to_ascii_lowercase())).then_some((name, parameter))
    });
    parameters.collect()
});

/// The built-in setting with this name, which is in lower case.
pub(super) fn find(name: &str) -> Option<&'static Parameter> {
    (PARAMETERS.get(name)).or_else(|| (!name.contains('.')).then(|| INERT.get(name))?)
}

/// Refuses to store a value that is no number or truth, with a setting that takes one.
pub(super) fn check_stored(name: &str, value: &str) -> Result<()> {
    match find(&name.to_ascii_lowercase()) {
        Some(it) if matches!(it.kind, Kind::Bool | Kind::Integer(_) | Kind::Duration) => {
            it.normalize(value.into()).map(drop)
        }
        _ => Ok(()),
    }
}

pub(super) fn all() -> impl Iterator<Item = &'static Parameter> {
    PARAMETERS.values().chain(INERT.values())
}

pub(super) fn unrecognized(name: &str) -> Error {
    error!(
        UNDEFINED_OBJECT,
        "unrecognized configuration parameter \"{name}\""
    )
}

/// Refuses a name that is not built in and is not two or more identifiers with dots between.
pub(super) fn check_custom_name(name: &str) -> Result<()> {
    let is_identifier = |part: &str| {
        part.starts_with(|first: char| !first.is_ascii_digit() && first != '$')
            && part.bytes().all(|byte| {
                byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"_$".contains(&byte)
            })
    };
    if !name.contains('.') {
        return Err(unrecognized(name));
    }
    if !name.split('.').all(is_identifier) {
        return Err(error!(
            INVALID_NAME,
            "invalid configuration parameter name \"{name}\""
        )
        .with_detail(
            "Custom parameter names must be two or more simple identifiers separated by dots.",
        ));
    }
    Ok(())
}

fn parse_number(text: &str, units: Units) -> Option<f64> {
    let text = text.trim();
    let (number, unit) =
        text.split_at(text.find(|c: char| c.is_alphabetic()).unwrap_or(text.len()));
    let size = if unit.is_empty() {
        1.0
    } else {
        units.iter().find(|(name, _)| *name == unit)?.1
    };
    Some(number.trim().parse::<f64>().ok()? * size)
}

fn parse_integer(text: &str, units: Units) -> Option<i64> {
    let value = parse_number(text, units)?.round();
    (value.abs() <= f64::from(i32::MAX)).then_some(value as i64)
}

/// The milliseconds in a time setting's value.
pub(super) fn milliseconds(text: &str) -> i64 {
    parse_integer(text, TIME).unwrap_or(0)
}

fn parse_bool(text: &str) -> Option<&'static str> {
    let value = parse(text, Type::BOOL, &BareEnv).ok()?;
    Some(if value.is_true() { "on" } else { "off" })
}

impl Parameter {
    /// The number in a value, in milliseconds or kilobytes where the setting has units.
    pub fn integer(&self, text: &str) -> Option<i64> {
        match self.kind {
            Kind::Integer(units) => parse_integer(text, units),
            _ => None,
        }
    }

    /// Checks a value, and gives it as SHOW will.
    pub fn normalize(&self, text: Arc<str>) -> Result<Arc<str>> {
        let name = self.name;
        let invalid = || {
            error!(
                INVALID_PARAMETER_VALUE,
                "invalid value for parameter \"{name}\": \"{text}\""
            )
        };
        Ok(match self.kind {
            Kind::Text => text,
            Kind::Bool => match parse_bool(&text) {
                Some(value) => value.into(),
                None => bail!(
                    INVALID_PARAMETER_VALUE,
                    "parameter \"{name}\" requires a Boolean value"
                ),
            },
            Kind::Integer(units) => {
                let value = parse_integer(&text, units)
                    .filter(|value| self.range.is_some() || *value >= -1);
                self.shown(value.ok_or_else(invalid)? as f64, units)?
            }
            Kind::Duration => self.shown(parse_number(&text, TIME).ok_or_else(invalid)?, TIME)?,
            Kind::Zone => Zone::from_setting(&text)?.name().into(),
            Kind::DateStyle => Style::USUAL.date_style_after(&text)?.into(),
            Kind::OneOf(values) => {
                let is_named = |value: &&str| {
                    value.eq_ignore_ascii_case(&text) || parse_bool(&text) == Some(value)
                };
                let hint = || format!("Available values: {}.", values.replace(',', ", "));
                values
                    .split(',')
                    .find(is_named)
                    .ok_or_else(|| invalid().with_hint(hint()))?
                    .into()
            }
            Kind::Quantity => {
                let number = text.trim_end_matches(char::is_alphabetic).trim();
                number.parse::<f64>().map_err(|_| invalid())?;
                text
            }
            Kind::Fixed => bail!(
                CANT_CHANGE_RUNTIME_PARAM,
                "parameter \"{name}\" cannot be changed"
            ),
            Kind::OnlyDefault if self.means_default(&text) => self.default.clone(),
            Kind::OnlyDefault => {
                return Err(Error::unsupported(format!("setting {name} to \"{text}\"")));
            }
        })
    }

    /// A number that is in range, in the largest unit that leaves no fraction.
    fn shown(&self, value: f64, units: Units) -> Result<Arc<str>> {
        if let Some([least, most]) = self.range.filter(|it| !(it[0]..=it[1]).contains(&value)) {
            let own = units.iter().find(|it| it.1 == 1.0);
            let unit = own.map(|it| format!(" {}", it.0)).unwrap_or_default();
            bail!(
                INVALID_PARAMETER_VALUE,
                "{value}{unit} is outside the valid range for parameter \"{}\" ({least}{unit} .. {most}{unit})",
                self.name
            );
        }
        let fits = |size: f64| value > 0.0 && ((value / size).round() * size - value).abs() < 1e-6;
        Ok(match units.iter().find(|it| fits(it.1)) {
            Some((unit, size)) => format!("{}{unit}", (value / size).round()).into(),
            None => value.to_string().into(),
        })
    }

    /// Whether each word of `text` is one of the default's, as `english` is of `pg_catalog.english`.
    fn means_default(&self, text: &str) -> bool {
        let text = text.to_ascii_lowercase().replace(['-', '\''], "");
        let mut words = text.split([',', '.']).map(|word| match word.trim() {
            "unicode" | "sql_ascii" => "utf8",
            word => parse_bool(word).unwrap_or(word),
        });
        words.all(|word| {
            self.default
                .split([',', '.'])
                .any(|part| part.trim().eq_ignore_ascii_case(word))
        })
    }
}
