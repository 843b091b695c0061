//! The templates of `to_char`, `to_date` and `to_timestamp`, such as `DD Mon YYYY`.

mod read;
mod resolve;
mod standard;
mod write;

pub(crate) use self::standard::read_standard;
pub(super) use self::write::to_char;
use super::calendar::SECOND;
use super::error::overflow;
use super::{Date, Timestamp, Zone};
use crate::registry::Registry;

pub(super) fn register(r: &mut Registry) {
    r.scalar(
        "to_char(timestamp, text) -> text; to_char(timestamptz, text) -> text;
         to_char(interval, text) -> text",
        to_char,
    )
    .stable();
    r.scalar("to_date(text, text) -> date", |_, a| {
        let text = a[0].text()?;
        let found = read::scan(text, &parse(a[1].text()?), false)?;
        let (days, _) = found.resolve(text)?;
        found.offset(text)?;
        let date = Date::from_days(days);
        Ok(date
            .ok_or_else(|| overflow(format!("date out of range: \"{text}\"")))?
            .into())
    })
    .stable();
    r.scalar("to_timestamp(text, text) -> timestamptz", |call, a| {
        let text = a[0].text()?;
        let found = read::scan(text, &parse(a[1].text()?), false)?;
        let (days, micros) = found.resolve(text)?;
        let wall = Timestamp::in_range(Timestamp::from_parts(days, micros))?;
        let instant = match found.offset(text)? {
            Some(offset) => wall.add_micros(-offset * SECOND)?,
            None => wall.to_instant(&found.zone.unwrap_or_else(|| Zone::of(call.env)))?,
        };
        Ok(instant.instant())
    })
    .stable();
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Key {
    Era,
    Meridiem,
    Century,
    DayName,
    ShortDayName,
    DayOfYear,
    DayOfMonth,
    DayOfWeek,
    /// So many digits of a second.
    Fraction(u32),
    Exact,
    Hour24,
    Hour12,
    IsoDayOfYear,
    IsoDayOfWeek,
    IsoWeek,
    /// The last digits of the year; 4 means all.
    IsoYear(u32),
    Year(u32),
    YearWithComma,
    Julian,
    Minute,
    Month,
    MonthName,
    ShortMonthName,
    RomanMonth,
    Offset,
    Quarter,
    SecondOfDay,
    Second,
    ZoneHour,
    ZoneMinute,
    ZoneName,
    WeekOfYear,
    WeekOfMonth,
}

/// Longer names come before their prefixes. Each is also known in lower case.
const KEYS: &[(&str, Key)] = &[
    ("A.D.", Key::Era),
    ("A.M.", Key::Meridiem),
    ("AD", Key::Era),
    ("AM", Key::Meridiem),
    ("B.C.", Key::Era),
    ("BC", Key::Era),
    ("CC", Key::Century),
    ("DAY", Key::DayName),
    ("Day", Key::DayName),
    ("DDD", Key::DayOfYear),
    ("DD", Key::DayOfMonth),
    ("DY", Key::ShortDayName),
    ("Dy", Key::ShortDayName),
    ("D", Key::DayOfWeek),
    ("FF1", Key::Fraction(1)),
    ("FF2", Key::Fraction(2)),
    ("FF3", Key::Fraction(3)),
    ("FF4", Key::Fraction(4)),
    ("FF5", Key::Fraction(5)),
    ("FF6", Key::Fraction(6)),
    ("FX", Key::Exact),
    ("HH24", Key::Hour24),
    ("HH12", Key::Hour12),
    ("HH", Key::Hour12),
    ("IDDD", Key::IsoDayOfYear),
    ("ID", Key::IsoDayOfWeek),
    ("IW", Key::IsoWeek),
    ("IYYY", Key::IsoYear(4)),
    ("IYY", Key::IsoYear(3)),
    ("IY", Key::IsoYear(2)),
    ("I", Key::IsoYear(1)),
    ("J", Key::Julian),
    ("MI", Key::Minute),
    ("MM", Key::Month),
    ("MONTH", Key::MonthName),
    ("Month", Key::MonthName),
    ("MON", Key::ShortMonthName),
    ("Mon", Key::ShortMonthName),
    ("MS", Key::Fraction(3)),
    ("OF", Key::Offset),
    ("P.M.", Key::Meridiem),
    ("PM", Key::Meridiem),
    ("Q", Key::Quarter),
    ("RM", Key::RomanMonth),
    ("SSSSS", Key::SecondOfDay),
    ("SSSS", Key::SecondOfDay),
    ("SS", Key::Second),
    ("TZH", Key::ZoneHour),
    ("TZM", Key::ZoneMinute),
    ("TZ", Key::ZoneName),
    ("US", Key::Fraction(6)),
    ("WW", Key::WeekOfYear),
    ("W", Key::WeekOfMonth),
    ("Y,YYY", Key::YearWithComma),
    ("YYYY", Key::Year(4)),
    ("YYY", Key::Year(3)),
    ("YY", Key::Year(2)),
    ("Y", Key::Year(1)),
];

const ROMAN_MONTHS: [&str; 12] = [
    "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII",
];

#[derive(Clone, Copy)]
struct Pattern<'a> {
    key: Key,
    /// As written, which gives the case of a name.
    name: &'a str,
    /// `FM`: no padding.
    fill: bool,
    /// `TM`: a translated name, which has no padding either.
    translated: bool,
    /// `TH` or `th`, as written.
    ordinal: Option<&'a str>,
}

#[derive(Clone, Copy)]
enum Node<'a> {
    Pattern(Pattern<'a>),
    /// A space or a punctuation mark outside quotes.
    Separator(char),
    /// Any other character outside quotes.
    Letter(char),
    Literal(char),
}

fn parse(template: &str) -> Vec<Node<'_>> {
    let mut nodes = Vec::new();
    if !crate::memory::has_room(template.len() * 2 * size_of::<Node>()) {
        return nodes;
    }
    let mut rest = template;
    while !rest.is_empty() {
        let fill = take_word(&mut rest, "FM").is_some();
        let translated = !fill && take_word(&mut rest, "TM").is_some();
        let found = KEYS
            .iter()
            .find_map(|(name, key)| Some((take_word(&mut rest, name)?, *key)));
        if let Some((name, key)) = found {
            let ordinal = take_word(&mut rest, "TH");
            if ordinal.is_none() {
                rest = rest.strip_prefix("SP").unwrap_or(rest);
            }
            nodes.push(Node::Pattern(Pattern {
                key,
                name,
                fill,
                translated,
                ordinal,
            }));
            continue;
        }
        let mut chars = rest.chars();
        match chars.next() {
            Some('"') => {
                while let Some(next) = chars.next().filter(|next| *next != '"') {
                    let escaped = (next == '\\').then(|| chars.next()).flatten();
                    nodes.push(Node::Literal(escaped.unwrap_or(next)));
                }
            }
            Some('\\') if chars.as_str().starts_with('"') => {
                nodes.extend(chars.next().map(Node::Separator));
            }
            Some(next) if is_separator(next) => nodes.push(Node::Separator(next)),
            next => nodes.extend(next.map(Node::Letter)),
        }
        rest = chars.as_str();
    }
    nodes
}

fn is_separator(character: char) -> bool {
    character.is_ascii_punctuation() || character.is_ascii_whitespace()
}

/// Takes `word`, as given or in lower case, off the front.
fn take_word<'a>(rest: &mut &'a str, word: &str) -> Option<&'a str> {
    if !(rest.as_bytes().first()?).eq_ignore_ascii_case(word.as_bytes().first()?) {
        return None;
    }
    let (head, tail) = rest.split_at_checked(word.len())?;
    let lower = word.bytes().map(|byte| byte.to_ascii_lowercase());
    (head == word || head.bytes().eq(lower)).then(|| {
        *rest = tail;
        head
    })
}
