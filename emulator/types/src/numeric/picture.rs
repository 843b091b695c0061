//! `to_char` and `to_number` for numbers, which follow a picture such as `FM9,990.00`.

use super::Numeric;
use crate::cast::convert_number;
use crate::registry::Registry;
use crate::{Error, Result, Type, Value, bail};

pub(super) fn register(r: &mut Registry) {
    r.scalar(
        "to_char(int4, text) -> text; to_char(int8, text) -> text; to_char(numeric, text) -> text;
        to_char(float4, text) -> text; to_char(float8, text) -> text",
        |_, a| Ok(Picture::parse(a[1].text()?)?.format(&a[0])?.into()),
    )
    .stable();
    r.scalar("to_number(text, text) -> numeric", |_, a| {
        match a[1].text()? {
            "" => Ok(Value::Null),
            picture => Ok(Picture::parse(picture)?.read(a[0].text()?)?.into()),
        }
    })
    .stable();
}

#[derive(Clone, Copy, PartialEq)]
enum Item {
    /// `9`, or `0`, which shows leading and trailing zeros.
    Digit {
        zero: bool,
    },
    Point,
    Group,
    Currency,
    /// A sign in a place of its own: what it shows for a positive number, and for a negative one.
    Sign(char, char),
    Ordinal {
        upper: bool,
    },
    Roman {
        upper: bool,
    },
    Literal(char),
}

/// Where the sign goes, which sits against the digits.
#[derive(Clone, Copy, Default, PartialEq)]
enum Sign {
    #[default]
    MinusBefore,
    Before,
    After,
    Brackets,
    /// `MI` or `SG` shows it.
    Elsewhere,
}

#[derive(Default)]
struct Picture {
    items: Vec<Item>,
    sign: Sign,
    /// `FM`: no padding.
    compact: bool,
    scientific: bool,
    whole_digits: usize,
    fraction_digits: usize,
    /// The digits after `V`, by which the value is shifted.
    shift: Option<usize>,
}

const KEYWORDS: [&str; 19] = [
    "EEEE", "FM", "MI", "PL", "PR", "RN", "SG", "TH", "9", "0", ".", ",", "B", "C", "D", "G", "L",
    "S", "V",
];

impl Picture {
    fn parse(mut rest: &str) -> Result<Picture> {
        let mut picture = Picture::default();
        let mut quoted = false;
        while let Some(first) = rest.chars().next() {
            let starts = |word: &&str| {
                !quoted && (rest.starts_with(word) || rest.starts_with(&word.to_lowercase()))
            };
            if let Some(keyword) = KEYWORDS.into_iter().find(starts) {
                picture.add(keyword, first.is_uppercase())?;
                rest = &rest[keyword.len()..];
                continue;
            }
            rest = &rest[first.len_utf8()..];
            match (first, rest.chars().next()) {
                ('"', _) => quoted = !quoted,
                ('\\', Some(next)) if quoted || next == '"' => {
                    picture.items.push(Item::Literal(next));
                    rest = &rest[next.len_utf8()..];
                }
                _ => picture.items.push(Item::Literal(first)),
            }
        }
        Ok(picture)
    }

    fn has_point(&self) -> bool {
        self.items.contains(&Item::Point)
    }

    fn add(&mut self, keyword: &str, upper: bool) -> Result<()> {
        let has_own_sign = self.items.iter().any(|item| matches!(item, Item::Sign(..)));
        let anchored = matches!(self.sign, Sign::Before | Sign::After);
        match keyword {
            _ if self.scientific => bail!(SYNTAX_ERROR, "\"EEEE\" must be the last pattern used"),
            "9" | "0" if self.sign == Sign::Brackets => {
                bail!(SYNTAX_ERROR, "\"{keyword}\" must be ahead of \"PR\"")
            }
            "." | "D" if self.has_point() => bail!(SYNTAX_ERROR, "multiple decimal points"),
            "." | "D" | "V" if self.has_point() || (self.shift.is_some() && keyword != "V") => {
                bail!(SYNTAX_ERROR, "cannot use \"V\" and decimal point together")
            }
            "S" if anchored => bail!(SYNTAX_ERROR, "cannot use \"S\" twice"),
            "MI" | "PL" | "SG" if anchored => {
                bail!(SYNTAX_ERROR, "cannot use \"S\" and \"{keyword}\" together")
            }
            "S" | "PR" if has_own_sign || self.sign != Sign::MinusBefore => {
                bail!(
                    SYNTAX_ERROR,
                    "cannot use \"S\" and \"PL\"/\"MI\"/\"SG\"/\"PR\" together"
                )
            }
            "EEEE"
                if self.compact
                    || has_own_sign
                    || self.sign != Sign::MinusBefore
                    || self.shift.is_some() =>
            {
                bail!(SYNTAX_ERROR, "\"EEEE\" is incompatible with other formats")
            }
            "9" | "0" => {
                *if self.has_point() {
                    &mut self.fraction_digits
                } else {
                    &mut self.whole_digits
                } += 1;
                self.shift = self.shift.map(|shift| shift + 1);
                if self.sign == Sign::After && !self.has_point() {
                    self.sign = Sign::Before;
                }
                self.items.push(Item::Digit {
                    zero: keyword == "0",
                });
            }
            "." | "D" => {
                if self.sign == Sign::After && self.whole_digits == 0 {
                    self.sign = Sign::Before;
                }
                self.items.push(Item::Point);
            }
            "," | "G" => self.items.push(Item::Group),
            "L" => self.items.push(Item::Currency),
            "PL" => self.items.push(Item::Sign('+', ' ')),
            "MI" | "SG" => {
                self.sign = Sign::Elsewhere;
                self.items
                    .push(Item::Sign(if keyword == "SG" { '+' } else { ' ' }, '-'));
            }
            "TH" => self.items.push(Item::Ordinal { upper }),
            "RN" => self.items.push(Item::Roman { upper }),
            "S" => self.sign = Sign::After,
            "PR" => self.sign = Sign::Brackets,
            "FM" => self.compact = true,
            "EEEE" => self.scientific = true,
            "V" => self.shift = Some(0),
            _ => {}
        }
        Ok(())
    }

    /// The value, shifted and rounded to the picture. A float has only so many digits to show.
    fn rounded(&self, value: &Value) -> Result<Numeric> {
        let shift = self.shift.unwrap_or(0);
        let Some(float) = value.as_float() else {
            let shifted = convert_number(value, Type::NUMERIC)?
                .numeric()?
                .mul(&Numeric::parse(&format!("1e{shift}"))?)?;
            return Ok(shifted.round(self.fraction_digits as i32));
        };
        let float = float * 10_f64.powi(shift as i32);
        let precision: usize = if matches!(value, Value::Float4(_)) {
            6
        } else {
            15
        };
        let places = self
            .fraction_digits
            .min(precision.saturating_sub(format!("{:.0}", float.abs()).len()));
        Numeric::parse(&format!("{float:.places$}"))
    }

    fn format(&self, value: &Value) -> Result<String> {
        if self.scientific {
            return self.format_scientific(value);
        }
        let number = self.rounded(value)?;
        let negative = number.signum() < 0 || value.as_float().is_some_and(|float| float < 0.0);
        let text = number.abs().to_string();
        let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
        let overflows = whole.len() > self.whole_digits && !(whole == "0" && self.has_point());
        let mut cells = match overflows {
            true => self.cells(
                &"#".repeat(self.whole_digits),
                &"#".repeat(self.fraction_digits),
            ),
            false => self.cells(whole, fraction),
        };
        if overflows && number.is_finite() {
            // A large float has fewer places than the picture.
            cells[self.whole_digits..]
                .iter_mut()
                .skip(1 + fraction.len())
                .for_each(|cell| *cell = None);
        }
        let [before, after] = self.signs(negative);
        let (first, last) = (
            cells.iter().position(Option::is_some),
            cells.iter().rposition(Option::is_some),
        );
        let padding = if self.compact { "" } else { " " };
        let (mut out, mut at) = (String::new(), 0);
        for item in &self.items {
            match *item {
                Item::Digit { .. } | Item::Point => {
                    out.push_str(if first == Some(at) { before } else { "" });
                    match cells[at] {
                        Some(cell) => out.push(cell),
                        None if first.is_none_or(|first| at < first) => out.push_str(padding),
                        None => {}
                    }
                    out.push_str(if last == Some(at) { after } else { "" });
                    at += 1;
                }
                Item::Group => out.push_str(if first.is_some_and(|first| first < at) {
                    ","
                } else {
                    padding
                }),
                Item::Currency => out.push('$'),
                Item::Sign(plus, minus) => out.extend(
                    Some(if negative { minus } else { plus })
                        .filter(|sign| *sign != ' ' || !self.compact),
                ),
                Item::Ordinal { upper } if !negative && !overflows && !self.has_point() => {
                    out.push_str(&cased(ordinal_suffix(whole), upper))
                }
                Item::Ordinal { .. } => {}
                Item::Roman { upper } => {
                    // Postgres makes a bigint an integer first.
                    if let Value::Int(whole) = value {
                        crate::integer::fit(Some(*whole), crate::Type::INT4)?;
                    }
                    let width = if self.compact { 0 } else { 15 };
                    out.push_str(&format!(
                        "{:>width$}",
                        cased(&roman(number.to_i64()), upper)
                    ));
                }
                Item::Literal(c) => out.push(c),
            }
        }
        Ok(out)
    }

    /// What each digit and the point show. `None` is a place that stays empty.
    fn cells(&self, whole: &str, fraction: &str) -> Vec<Option<char>> {
        let zeros: Vec<bool> = self
            .items
            .iter()
            .filter_map(|item| {
                if let Item::Digit { zero } = item {
                    Some(*zero)
                } else {
                    None
                }
            })
            .collect();
        let (whole_zeros, fraction_zeros) = zeros.split_at(self.whole_digits);
        let forced = fraction_zeros
            .iter()
            .rposition(|zero| *zero)
            .map_or(0, |last| last + 1);
        let shown = if self.compact {
            fraction.trim_end_matches('0').len().max(forced)
        } else {
            fraction.len()
        };
        // 0.5 shows as `.5`, but a compact 0.0 as `0.`.
        let bare = whole == "0"
            && self.has_point()
            && (self.whole_digits == 0 || !self.compact || shown > 0);
        let digits = if bare { "" } else { whole };
        let unused = self.whole_digits.saturating_sub(digits.len());
        let leading = (0..unused).map(|at| whole_zeros[..=at].contains(&true).then_some('0'));
        let point = self
            .has_point()
            .then_some((!fraction.is_empty() || self.whole_digits == 0).then_some('.'));
        let trailing =
            (0..self.fraction_digits).map(|at| fraction.chars().nth(at).filter(|_| at < shown));
        leading
            .chain(digits.chars().map(Some))
            .chain(point)
            .chain(trailing)
            .collect()
    }

    /// What stands before the first digit and after the last.
    fn signs(&self, negative: bool) -> [&'static str; 2] {
        let (sign, padding) = (
            if negative { "-" } else { "+" },
            if self.compact { "" } else { " " },
        );
        match (self.sign, negative) {
            (Sign::MinusBefore, true) | (Sign::Before, _) => [sign, ""],
            (Sign::MinusBefore, false) => [padding, ""],
            (Sign::After, _) => ["", sign],
            (Sign::Brackets, true) => ["<", ">"],
            (Sign::Brackets, false) => [padding, padding],
            (Sign::Elsewhere, _) => ["", ""],
        }
    }

    fn format_scientific(&self, value: &Value) -> Result<String> {
        let number = match value.as_float() {
            Some(float) => Numeric::parse(&format!("{float:.*e}", self.fraction_digits.min(100)))?,
            None => convert_number(value, Type::NUMERIC)?.numeric()?.clone(),
        };
        if !number.is_finite() {
            return Ok(format!(
                " {}.{}",
                "#".repeat(self.whole_digits),
                "#".repeat(self.fraction_digits + 4)
            ));
        }
        let exponent = number.exponent();
        let mantissa = number
            .mul(&Numeric::parse(&format!("1e{}", -exponent))?)?
            .round(self.fraction_digits as i32);
        let negative = number.signum() < 0 || value.as_float().is_some_and(f64::is_sign_negative);
        Ok(format!(
            "{}{}e{exponent:+03}",
            if negative { '-' } else { ' ' },
            mantissa.abs()
        ))
    }

    fn read(&self, text: &str) -> Result<Numeric> {
        if self.scientific
            || self
                .items
                .iter()
                .any(|item| matches!(item, Item::Roman { .. }))
        {
            return Err(Error::unsupported("to_number with \"EEEE\" or \"RN\""));
        }
        let mut chars = text.chars().peekable();
        let (mut digits, mut negative) = (String::new(), false);
        let is_data = |c: &char| c.is_ascii_digit() || ".,+-".contains(*c);
        for item in &self.items {
            match item {
                Item::Digit { .. } | Item::Point => {
                    chars.next_if_eq(&' ');
                    let sign = chars.next_if(|c| {
                        digits.is_empty()
                            && (matches!(c, '-' | '+')
                                || (*c == '<' && self.sign == Sign::Brackets))
                    });
                    negative |= matches!(sign, Some('-' | '<'));
                    let places = digits.split_once('.').map(|(_, fraction)| fraction.len());
                    match chars.next() {
                        Some(digit @ '0'..='9') if places != Some(self.fraction_digits) => {
                            digits.push(digit)
                        }
                        Some('.') if places.is_none() && self.has_point() => digits.push('.'),
                        _ => continue,
                    }
                    let has_sign = matches!(self.sign, Sign::Before | Sign::After)
                        || self.items.iter().any(|item| matches!(item, Item::Sign(..)));
                    negative |= has_sign && chars.peek() == Some(&'-');
                }
                Item::Group => _ = chars.next_if_eq(&','),
                Item::Sign(..) => {
                    negative |=
                        chars.next_if(|c| !c.is_ascii_digit() && !".,".contains(*c)) == Some('-')
                }
                Item::Ordinal { .. } => (0..2).for_each(|_| _ = chars.next_if(|c| !is_data(c))),
                Item::Currency => _ = chars.next_if(|c| !is_data(c)),
                Item::Literal(_) | Item::Roman { .. } => _ = chars.next(),
            }
        }
        let number = Numeric::parse(&format!("{}{digits}", if negative { '-' } else { ' ' }))?;
        let places = number.scale() as i32;
        let number = number.fit(self.whole_digits as i32 + places, places)?;
        match self.shift {
            Some(shift) => number.mul(&Numeric::from(10).pow(&(-(shift as i64)).into())?),
            None => Ok(number),
        }
    }
}

fn cased(text: &str, upper: bool) -> String {
    if upper {
        text.to_uppercase()
    } else {
        text.to_lowercase()
    }
}

fn ordinal_suffix(digits: &str) -> &'static str {
    match digits.as_bytes() {
        [.., b'1', _] => "th",
        [.., b'1'] => "st",
        [.., b'2'] => "nd",
        [.., b'3'] => "rd",
        _ => "th",
    }
}

fn roman(number: Option<i64>) -> String {
    const VALUES: [usize; 13] = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1];
    let Some(number @ 1..4000) = number else {
        return "#".repeat(15);
    };
    let (mut out, mut rest) = (String::new(), number as usize);
    for (numeral, value) in "M CM D CD C XC L XL X IX V IV I".split(' ').zip(VALUES) {
        out.push_str(&numeral.repeat(rest / value));
        rest %= value;
    }
    out
}
