//! Decides which fields of a text are the year, month, day, time and zone.

use super::Present;
use super::fields::{self, Decoded, Field, Kind, fraction_micros, leading_integer};
use crate::datetime::calendar::{Civil, DAY, HOUR, JULIAN_EPOCH, MINUTE, SECOND};
use crate::datetime::error::Malformed;
use crate::datetime::{Time, TimeTz, Timestamp, Zone, abbreviation};
use crate::style::DateOrder;

pub enum Reading {
    /// `epoch` or an infinity, which no zone changes.
    Constant(Timestamp),
    Moment(Moment),
}

pub struct Moment {
    pub days: i64,
    pub time: Time,
    /// Seconds east: as written, or else of the session's zone at that time.
    pub offset: i32,
}

enum Offset {
    Seconds(i32),
    Zone(Zone),
}

/// What a marker says the next field is.
#[derive(Clone, Copy, PartialEq)]
enum Marker {
    Time,
    Julian,
}

/// Each part may be given only once.
#[derive(Default)]
struct Parts {
    year: Option<i64>,
    month: Option<i64>,
    day: Option<i64>,
    time: Option<(i64, i64, i64)>,
    offset: Option<Offset>,
    afternoon: Option<bool>,
    before_christ: Option<bool>,
    /// Read, and not checked against the date.
    weekday: Option<()>,
    constant: Option<Timestamp>,
    marker: Option<Marker>,
    day_of_year: Option<i64>,
    short_year: bool,
    named_month: bool,
    /// The zone is one that `DST` may not move.
    is_zone_final: bool,
    /// The year came from a day count, so zero and below are BC already.
    exact_year: bool,
}

fn set<T>(slot: &mut Option<T>, value: T) -> Decoded<()> {
    slot.replace(value)
        .map_or(Ok(()), |_| Err(Malformed::Syntax))
}

fn integer(text: &str) -> Decoded<i64> {
    match leading_integer(text)? {
        (number, "") if i32::try_from(number).is_ok() => Ok(number),
        (_, "") => Err(Malformed::Field),
        _ => Err(Malformed::Syntax),
    }
}

fn split_fraction(text: &str) -> (&str, &str) {
    text.split_at(text.find('.').unwrap_or(text.len()))
}

/// Reads `+5`, `-0800` or `+05:30:15` as seconds east.
pub fn numeric_offset(text: &str) -> Decoded<i32> {
    let digits = text.strip_prefix(['+', '-']).ok_or(Malformed::Syntax)?;
    let number = |text| leading_integer(text).map_err(|_| Malformed::Displacement);
    let (mut hours, mut rest) = number(digits)?;
    let (mut minutes, mut seconds) = (0, 0);
    if let Some(after) = rest.strip_prefix(':') {
        (minutes, rest) = number(after)?;
        if let Some(after) = rest.strip_prefix(':') {
            (seconds, rest) = number(after)?;
        }
    } else if rest.is_empty() && digits.len() > 2 {
        (hours, minutes) = (hours / 100, hours % 100);
    }
    if !(0..16).contains(&hours) || !(0..60).contains(&minutes) || !(0..60).contains(&seconds) {
        return Err(Malformed::Displacement);
    }
    let total = ((hours * 60 + minutes) * 60 + seconds) as i32;
    match rest {
        "" => Ok(if text.starts_with('-') { -total } else { total }),
        _ => Err(Malformed::Syntax),
    }
}

impl Parts {
    fn has_any_date(&self) -> bool {
        self.year.is_some() || self.month.is_some() || self.day.is_some()
    }

    fn has_date(&self) -> bool {
        self.year.is_some() && self.month.is_some() && self.day.is_some()
    }

    fn set_days(&mut self, days: i64) -> Decoded<()> {
        let civil = Civil::from_days(days);
        self.exact_year = true;
        set(&mut self.year, civil.year)?;
        set(&mut self.month, civil.month)?;
        set(&mut self.day, civil.day)
    }

    fn set_time(&mut self, micros: i64) -> Decoded<()> {
        set(
            &mut self.time,
            (micros / HOUR, micros % HOUR / MINUTE, micros % MINUTE),
        )
    }

    fn set_offset(&mut self, text: &str) -> Decoded<()> {
        set(&mut self.offset, Offset::Seconds(numeric_offset(text)?))
    }

    /// With `time_only`, digits are read as a time where they could be a date.
    fn field(&mut self, field: &Field, time_only: bool, present: Present) -> Decoded<()> {
        let text = field.text.as_str();
        let marker = self.marker.take();
        match (field.kind, marker) {
            (Kind::Number | Kind::Date, Some(Marker::Julian)) => self.julian(text),
            (Kind::Number, Some(Marker::Time)) => self.packed_time(text),
            (Kind::Date, Some(Marker::Time)) if !time_only => self.time_with_offset(text),
            (Kind::Time, None | Some(Marker::Time)) => {
                let (hour, minute, micros) = fields::clock(text, false)?;
                if !time_only && Time::from_parts(hour, minute, micros).is_none() {
                    return Err(Malformed::Field);
                }
                set(&mut self.time, (hour, minute, micros))
            }
            (_, Some(_)) => Err(Malformed::Syntax),
            (Kind::Signed, None) => self.set_offset(text),
            (Kind::Word, None) => self.word(text, present),
            (Kind::Date, None) if time_only || (self.month.is_some() && self.day.is_some()) => {
                if text.starts_with(|c: char| c.is_ascii_digit()) {
                    return self.time_with_offset(text);
                }
                self.is_zone_final = true;
                let zone = Zone::named(text).ok_or_else(|| Malformed::Zone(text.into()))?;
                set(&mut self.offset, Offset::Zone(zone))
            }
            (Kind::Date, None) => self.delimited_date(text, present.order),
            (Kind::Number, None) if time_only => self.packed_time(text),
            (Kind::Number, None) => match text.find('.') {
                Some(_) if !self.has_any_date() => self.delimited_date(text, present.order),
                Some(_) => self.packed_time(text),
                None if text.len() >= 6 && !(self.has_any_date() && self.time.is_some()) => {
                    if self.has_date() {
                        self.packed_time(text)
                    } else {
                        self.packed_date(text)
                    }
                }
                None => self.number(text, self.named_month, present.order),
            },
        }
    }

    fn julian(&mut self, text: &str) -> Decoded<()> {
        let (day, rest) = text.split_at(text.find(['.', '-']).unwrap_or(text.len()));
        self.set_days(integer(day)? - JULIAN_EPOCH)?;
        match rest.bytes().next() {
            Some(b'.') => self.set_time((fields::fraction(rest)? * DAY as f64) as i64),
            Some(_) => self.set_offset(rest),
            None => Ok(()),
        }
    }

    /// `040506-08`
    fn time_with_offset(&mut self, text: &str) -> Decoded<()> {
        let (time, offset) = text.split_at(text.find('-').ok_or(Malformed::Syntax)?);
        if self.time.is_some() {
            return Err(Malformed::Syntax);
        }
        self.set_offset(offset)?;
        self.packed_time(time)
    }

    /// `HHMM` or `HHMMSS`, perhaps with a fraction.
    fn packed_time(&mut self, text: &str) -> Decoded<()> {
        let (digits, fraction) = split_fraction(text);
        let packed = match digits.len() {
            4 => integer(digits)? * 100,
            6 => integer(digits)?,
            _ => return Err(Malformed::Syntax),
        };
        let micros = packed % 100 * SECOND + fraction_micros(fraction)?;
        set(
            &mut self.time,
            (packed / 10_000, packed / 100 % 100, micros),
        )
    }

    /// `YYYYMMDD` or `YYMMDD`.
    fn packed_date(&mut self, text: &str) -> Decoded<()> {
        let (year, rest) = text.split_at(text.len() - 4);
        let rest = integer(rest)?;
        self.short_year = year.len() == 2;
        set(&mut self.year, integer(year)?)?;
        set(&mut self.month, rest / 100)?;
        set(&mut self.day, rest % 100)
    }

    fn delimited_date(&mut self, text: &str, order: DateOrder) -> Decoded<()> {
        // Only a zone may come before a date in this form.
        if self.time.is_some()
            || self.weekday.is_some()
            || self.afternoon.is_some()
            || self.before_christ.is_some()
        {
            return Err(Malformed::Syntax);
        }
        // A piece is digits or letters, and takes the character after it as its delimiter.
        let (mut all, mut rest) = (Vec::new(), text);
        while !rest.is_empty() {
            rest = &rest[rest.find(char::is_alphanumeric).ok_or(Malformed::Syntax)?..];
            let is_number = rest.starts_with(char::is_numeric);
            let end = rest
                .find(|c: char| !c.is_alphanumeric() || c.is_numeric() != is_number)
                .unwrap_or(rest.len());
            all.push(&rest[..end]);
            rest = rest.get(end + 1..).unwrap_or("");
        }
        let pieces = || all.iter().copied();
        let is_word = |piece: &&str| piece.starts_with(|c: char| c.is_ascii_alphabetic());
        let mut named_month = false;
        for word in pieces().filter(is_word) {
            set(
                &mut self.month,
                fields::month(word).ok_or(Malformed::Syntax)?,
            )?;
            named_month = true;
        }
        for digits in pieces().filter(|piece| !is_word(piece)) {
            self.number(digits, named_month, order)?;
        }
        if self.has_date() && self.time.is_none() {
            Ok(())
        } else {
            Err(Malformed::Syntax)
        }
    }

    /// Gives a lone number to the next part of the date that is missing.
    fn number(&mut self, text: &str, named_month: bool, order: DateOrder) -> Decoded<()> {
        let number = integer(text)?;
        let long = text.len() >= 3;
        let takes_year = long || order == DateOrder::Ymd;
        match (self.year, self.month, self.day) {
            (Some(_), None, None) if text.len() == 3 && (1..=366).contains(&number) => {
                (self.day_of_year, self.month, self.day) = (Some(number), Some(1), Some(1));
            }
            (None, None, None) if takes_year => {
                (self.year, self.short_year) = (Some(number), !long)
            }
            (None, None, None) if order == DateOrder::Dmy => self.day = Some(number),
            (None, Some(_), day) if day.is_some() || (takes_year && named_month) => {
                (self.year, self.short_year) = (Some(number), !long)
            }
            // In "08 Jan 1999", the 08 was first taken for the year.
            (Some(day), Some(_), None) if long && named_month && self.short_year => {
                (self.year, self.day, self.short_year) = (Some(number), Some(day), false)
            }
            (_, None, None) | (None, None, Some(_)) => self.month = Some(number),
            (Some(_), Some(_), Some(_)) => return self.packed_time(text),
            (_, Some(_), _) => self.day = Some(number),
            (Some(_), None, Some(_)) => return Err(Malformed::Syntax),
        }
        Ok(())
    }

    fn word(&mut self, word: &str, present: Present) -> Decoded<()> {
        let wall = || (present.now)().to_wall(present.zone);
        match word {
            "t" => set(&mut self.marker, Marker::Time),
            "j" | "jd" | "julian" => set(&mut self.marker, Marker::Julian),
            "at" | "on" => Ok(()),
            "am" | "pm" => set(&mut self.afternoon, word == "pm"),
            "ad" | "bc" => set(&mut self.before_christ, word == "bc"),
            "epoch" => set(&mut self.constant, Timestamp::UNIX_EPOCH),
            "infinity" | "+infinity" => set(&mut self.constant, Timestamp::INFINITY),
            "-infinity" => set(&mut self.constant, Timestamp::NEG_INFINITY),
            "yesterday" => self.set_days(wall().days() - 1),
            "today" => self.set_days(wall().days()),
            "tomorrow" => self.set_days(wall().days() + 1),
            "now" => {
                self.set_days(wall().days())?;
                self.set_time(wall().time().0)?;
                set(
                    &mut self.offset,
                    Offset::Seconds(present.zone.offset_at((present.now)())),
                )
            }
            "allballs" => self
                .set_time(0)
                .and(set(&mut self.offset, Offset::Seconds(0))),
            "dst" if self.is_zone_final => Err(Malformed::Syntax),
            "dst" => {
                self.is_zone_final = true;
                let standard = self
                    .offset
                    .take()
                    .ok_or(Malformed::Syntax)?
                    .seconds((present.now)());
                set(&mut self.offset, Offset::Seconds(standard + 3600))
            }
            _ => self.name(word),
        }
    }

    /// A month, weekday or zone.
    fn name(&mut self, word: &str) -> Decoded<()> {
        if let Some(month) = fields::month(word) {
            // In "5 March", the 5 was first taken for the month.
            if !self.named_month && self.day.is_none() && matches!(self.month, Some(1..=31)) {
                self.day = self.month.take();
            }
            self.named_month = true;
            return set(&mut self.month, month);
        }
        if fields::is_weekday(word) {
            return set(&mut self.weekday, ());
        }
        self.is_zone_final = !abbreviation::is_standard(word);
        let zone = abbreviation::zone(word).or_else(|| Zone::named(word));
        set(
            &mut self.offset,
            Offset::Zone(zone.ok_or(Malformed::Syntax)?),
        )
    }

    fn days(&self) -> Decoded<i64> {
        let year = match (self.year, self.before_christ == Some(true)) {
            (year, _) if self.exact_year => year,
            (Some(year), false) if self.short_year => {
                Some(year + if year < 70 { 2000 } else { 1900 })
            }
            (Some(..=0), _) => return Err(Malformed::Field),
            (year, true) => year.map(|year| 1 - year),
            (year, false) => year,
        };
        if !matches!(
            (self.month, self.day),
            (None | Some(1..=12), None | Some(1..=31))
        ) {
            return Err(Malformed::MonthOrDay);
        }
        let (Some(year), Some(month), Some(day)) = (year, self.month, self.day) else {
            return Err(Malformed::Syntax);
        };
        let civil = Civil::new(year, month, day);
        if !civil.is_valid() {
            return Err(Malformed::Field);
        }
        Ok(civil.days() + self.day_of_year.map_or(0, |day| day - 1))
    }

    /// Digits that run together, as in `246000`, are not checked, and may pass the end of the day.
    fn time_of_day(&self) -> Decoded<Time> {
        let (hour, minute, micros) = self.time.unwrap_or_default();
        let hour = match self.afternoon {
            _ if hour > 99 => return Err(Malformed::Field),
            Some(_) if hour > 12 => return Err(Malformed::Field),
            Some(afternoon) => hour % 12 + 12 * i64::from(afternoon),
            None => hour,
        };
        Ok(Time(hour * HOUR + minute * MINUTE + micros))
    }

    fn moment(&self, days: i64, time: Time, present: Present) -> Decoded<Moment> {
        if self.marker.is_some() {
            return Err(Malformed::Syntax);
        }
        let wall = Timestamp(days.saturating_mul(DAY).saturating_add(time.0));
        let offset = match &self.offset {
            Some(offset) => offset.seconds(wall),
            None => present.zone.offset_for_wall(wall),
        };
        Ok(Moment { days, time, offset })
    }
}

impl Offset {
    fn seconds(&self, wall: Timestamp) -> i32 {
        match self {
            Self::Seconds(seconds) => *seconds,
            Self::Zone(zone) => zone.offset_for_wall(wall),
        }
    }
}

/// Reads a text that must hold a date.
pub fn read(text: &str, present: Present) -> Decoded<Reading> {
    let fields = fields::split(text)?;
    let mut parts = Parts::default();
    for field in &fields {
        if field.text == "t" && !parts.has_date() {
            return Err(Malformed::Syntax);
        }
        parts.field(field, false, present)?;
    }
    match parts.constant {
        Some(_) if parts.has_any_date() || parts.time.is_some() || parts.offset.is_some() => {
            Err(Malformed::Syntax)
        }
        Some(constant) => Ok(Reading::Constant(constant)),
        None => {
            let time = parts.time_of_day()?;
            parts
                .moment(parts.days()?, time, present)
                .map(Reading::Moment)
        }
    }
}

/// Reads a text that must hold a time. A date before it only chooses the zone's offset.
pub fn read_time(text: &str, present: Present) -> Decoded<TimeTz> {
    let fields = fields::split(text)?;
    let starts_with_date = matches!(&fields[..], [first, second, ..] if (first.kind == Kind::Date || (first.kind == Kind::Number && first.text.contains('.') && fields.last().is_some_and(|f| f.kind == Kind::Date))) && (second.kind == Kind::Time || fields.last().is_some_and(|f| f.kind == Kind::Date)));
    let mut parts = Parts::default();
    for (index, field) in fields.iter().enumerate() {
        parts.field(field, index > 0 || !starts_with_date, present)?;
    }
    if parts.time.is_none()
        || parts.constant.is_some()
        || parts.named_month
        || parts.weekday.is_some()
    {
        return Err(Malformed::Syntax);
    }
    let days = if parts.has_any_date() {
        parts.days()?
    } else if matches!(&parts.offset, Some(Offset::Zone(zone)) if !zone.is_constant()) {
        return Err(Malformed::Syntax);
    } else if parts.offset.is_some() || present.zone.is_constant() {
        // The day only decides the offset.
        0
    } else {
        (present.now)().to_wall(present.zone).days()
    };
    let (time, (_, minute, micros)) = (parts.time_of_day()?, parts.time.unwrap_or_default());
    if time.0 > DAY || minute >= 60 || micros > 61 * SECOND {
        return Err(Malformed::Field);
    }
    let Moment { offset, .. } = parts.moment(days, time, present)?;
    Ok(TimeTz { time, offset })
}
