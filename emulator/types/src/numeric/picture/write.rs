//! Fills a picture in: `to_char`.

use super::{Anchored, Item, Picture};
use crate::cast::convert_number;
use crate::text::ordinal_suffix;
use crate::{Numeric, Result, Type, Value, bail, integer};

/// The text of a number, and where it lies among the places of a picture, which are its digits and
/// its point.
struct Figure {
    /// Without a sign. All `#` if the number does not fit.
    text: String,
    negative: bool,
    /// The places before the text.
    unused: usize,
    /// The digits of the picture. A float may have fewer to show after the point.
    digits: usize,
    /// A lone 0 before the fraction is left out, as in `.5`.
    is_bare: bool,
    /// In a compact picture, the index of the last character that counts.
    last: Option<usize>,
}

fn exact(value: &Value) -> Result<Numeric> {
    convert_number(value, Type::NUMERIC)?.numeric().cloned()
}

impl Picture {
    pub(super) fn write(&self, value: &Value, ty: Type) -> Result<String> {
        if self.scientific {
            return self.write_scientific(value, ty);
        }
        if self.is_roman() {
            return self.write_roman(value);
        }
        let figure = self.figure(value, ty)?;
        let mut writer = Writer::new(self, &figure);
        for item in &self.items {
            writer.item(*item)?;
        }
        // Postgres's output ends at the first place for which there is no digit left.
        let mut out = writer.out;
        out.truncate(out.find('\0').unwrap_or(out.len()));
        Ok(out)
    }

    /// The value, shifted and rounded, and the digits after the point that it was rounded to.
    fn rounded(&self, value: &Value, ty: Type) -> Result<(String, usize)> {
        let (shift, places) = (self.shift.unwrap_or(0), self.fraction_digits);
        let factor = 10_f64.powf(shift as f64);
        let (float, precision): (f64, usize) = match *value {
            Value::Float4(x) => ((x * factor as f32).into(), 6),
            Value::Float8(x) => (x * factor, 15),
            Value::Int(n) => {
                let shifted = match 10_i64.checked_pow(shift as u32) {
                    Some(factor) if ty == Type::INT4 => {
                        let factor = i32::try_from(factor).unwrap_or(i32::MIN);
                        Some((n as i32).wrapping_mul(factor).into())
                    }
                    factor => factor.and_then(|factor| n.checked_mul(factor)),
                };
                let shifted = exact(&integer::fit(shifted, Type::INT8)?)?;
                return Ok((shifted.round(places as i32).to_string(), places));
            }
            _ => {
                let shifted = value
                    .numeric()?
                    .mul(&Numeric::parse(&format!("1e{shift}"))?)?;
                return Ok((shifted.round(places as i32).to_string(), places));
            }
        };
        let text = |x: f64, places: usize| format!("{x:.places$}").replace("inf", "Infinity");
        let places = places.min(precision.saturating_sub(text(float.abs(), 0).len()));
        Ok((text(float, places), places))
    }

    fn figure(&self, value: &Value, ty: Type) -> Result<Figure> {
        let (signed, places) = self.rounded(value, ty)?;
        let mut text = signed.trim_start_matches('-').to_owned();
        let room = self.whole_digits + self.shift.unwrap_or(0);
        let needed = text.find('.').unwrap_or(text.len());
        if needed > room {
            text = format!("{}.{}", "#".repeat(room), "#".repeat(places));
        }
        let unused = room.saturating_sub(needed);
        let has_tail = self.compact && self.has_point && text.contains('.');
        let last = has_tail.then(|| {
            let forced = self.through_last_zero.saturating_sub(unused);
            (text.trim_end_matches('0').len() - 1).max(forced.min(text.len() - 1))
        });
        Ok(Figure {
            is_bare: self.first_zero.is_none() && text.starts_with('0') && places > 0,
            negative: signed.starts_with('-'),
            digits: room + places,
            text,
            unused,
            last,
        })
    }

    fn write_scientific(&self, value: &Value, ty: Type) -> Result<String> {
        let places = self.fraction_digits;
        let number = match value {
            Value::Int(n) if ty == Type::INT4 => Some(*n as f64),
            _ => value.as_float(),
        };
        let (negative, number) = match number {
            Some(float) => (
                float.is_sign_negative(),
                Numeric::parse(&format!("{float:.*e}", places.min(350)))?,
            ),
            None => exact(value).map(|number| (number.signum() < 0, number))?,
        };
        if !number.is_finite() {
            let (whole, fraction) = ("#".repeat(self.whole_digits), "#".repeat(places + 4));
            return Ok(format!(" {whole}.{fraction}"));
        }
        let exponent = number.exponent();
        let mantissa = Numeric::from_big(
            number.abs().coefficient().into_owned(),
            number.digits().len() as u32 - 1,
        );
        let (sign, mantissa) = (
            if negative { '-' } else { ' ' },
            mantissa.round(places as i32),
        );
        Ok(format!("{sign}{mantissa}e{exponent:+03}"))
    }

    /// Beside `RN`, digits show nothing and there is no sign.
    fn write_roman(&self, value: &Value) -> Result<String> {
        let number = match value.as_float() {
            Some(float) => float.round_ties_even() as i64,
            None => convert_number(value, Type::INT4)?.int()?,
        };
        let (mut out, width) = (String::new(), if self.compact { 0 } else { 15 });
        for item in &self.items {
            match *item {
                Item::Roman { upper } => {
                    out += &format!("{:>width$}", cased(&roman(number), upper))
                }
                Item::Sign('+', '-') => break,
                Item::Group | Item::Sign(..) if !self.compact => out.push(' '),
                Item::Currency(c) | Item::Literal(c) => out.push(c),
                _ => {}
            }
        }
        Ok(out)
    }
}

struct Writer<'a> {
    picture: &'a Picture,
    figure: &'a Figure,
    out: String,
    place: usize,
    /// What has yet to go before the first digit.
    opening: Option<char>,
    /// What goes after the last digit.
    closing: Option<char>,
    /// The place after which it goes, unless a compact figure ends sooner.
    closing_place: Option<usize>,
    /// The last place showed a digit, so that a comma may follow.
    after_digit: bool,
}

impl<'a> Writer<'a> {
    fn new(picture: &'a Picture, figure: &'a Figure) -> Self {
        let sign = if figure.negative { '-' } else { '+' };
        let shows_minus = picture.has(|item| matches!(item, Item::Sign(_, '-')));
        let whole_digits = picture.whole_digits + picture.shift.unwrap_or(0);
        let is_unsigned = picture.compact && !figure.negative;
        let (opening, closing) = match picture.anchored {
            Some(Anchored::InWhole(before)) if before != whole_digits => (Some(sign), None),
            Some(_) => (None, Some(sign)),
            None if picture.brackets && (!is_unsigned || picture.has_sign_place()) => {
                let [opening, closing] = if figure.negative {
                    ['<', '>']
                } else {
                    [' '; 2]
                };
                ((!shows_minus).then_some(opening), Some(closing))
            }
            None if shows_minus || is_unsigned => (None, None),
            None => (Some(if figure.negative { '-' } else { ' ' }), None),
        };
        let places = figure.digits + usize::from(picture.has_point);
        let is_early = shows_minus && figure.unused == 0;
        Writer {
            picture,
            figure,
            out: String::new(),
            place: 0,
            opening,
            closing,
            closing_place: places.checked_sub(1 + usize::from(is_early)),
            after_digit: false,
        }
    }

    fn pad(&mut self) {
        self.out.extend((!self.picture.compact).then_some(' '));
    }

    fn item(&mut self, item: Item) -> Result<()> {
        let Figure { text, negative, .. } = self.figure;
        match item {
            Item::Nine | Item::Zero | Item::Point => self.fill_place(item == Item::Zero),
            Item::Group if self.after_digit => self.out.push(','),
            Item::Group => self.pad(),
            Item::Sign(plus, minus) => match if *negative { minus } else { plus } {
                ' ' => self.pad(),
                sign => self.out.push(sign),
            },
            Item::Ordinal { .. } if *negative || self.picture.has_point => {}
            Item::Ordinal { .. } if text.starts_with('#') => {}
            Item::Ordinal { upper } if text.ends_with(|c: char| c.is_ascii_digit()) => {
                self.out += &cased(ordinal_suffix(text), upper)
            }
            Item::Ordinal { .. } => {
                bail!(INVALID_TEXT_REPRESENTATION, "\"{text}\" is not a number")
            }
            Item::Currency(c) | Item::Literal(c) => self.out.push(c),
            Item::Roman { .. } => {}
        }
        Ok(())
    }

    fn fill_place(&mut self, is_forced: bool) {
        let (figure, place) = (self.figure, self.place);
        let character = |at: usize| {
            figure
                .text
                .as_bytes()
                .get(at)
                .map_or('\0', |b| char::from(*b))
        };
        let index = place.checked_sub(figure.unused);
        let is_zero_filled = self.picture.first_zero.is_some_and(|first| first <= place);
        // A compact 0.0 shows as `0.`, and not as a point alone.
        let keeps_zero = figure.last.is_some_and(|last| character(last) == '.');
        let is_bare = figure.is_bare && index == Some(0);
        if (index.is_some() || is_zero_filled) && (!is_bare || keeps_zero) {
            self.out.extend(self.opening.take());
        }
        let shown = match index {
            None if is_zero_filled => Some('0'),
            Some(at) if figure.last.is_some_and(|last| at > last) && !is_forced => None,
            Some(at) if !is_bare || keeps_zero => Some(character(at)),
            _ => {
                self.pad();
                None
            }
        };
        self.out.extend(shown);
        self.after_digit = !is_bare && shown.is_some_and(|c| c != '.');
        let read = index.map_or(0, |at| (at + 1).min(figure.text.len()));
        let is_closed = self.closing_place == Some(place) && figure.last != Some(read);
        if is_closed && (self.opening.is_none() || self.picture.anchored.is_some()) {
            self.out.extend(self.closing);
        }
        self.place += 1;
    }
}

fn cased(text: &str, upper: bool) -> String {
    if upper {
        text.to_uppercase()
    } else {
        text.to_lowercase()
    }
}

fn roman(number: i64) -> String {
    const VALUES: [usize; 13] = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1];
    if !(1..4000).contains(&number) {
        return "#".repeat(15);
    }
    let (mut out, mut rest) = (String::new(), number as usize);
    for (numeral, value) in "M CM D CD C XC L XL X IX V IV I".split(' ').zip(VALUES) {
        out.push_str(&numeral.repeat(rest / value));
        rest %= value;
    }
    out
}
