//! Dates written with the day or the month first. Postgres would take every one as month first.

/// Which of the first two numbers is the day.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Order {
    DayFirst,
    MonthFirst,
}

/// A date of three numbers that does not start with its year, and the time after it.
struct Written<'a> {
    first: u8,
    second: u8,
    year: &'a str,
    time: &'a str,
}

impl<'a> Written<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (date, time) = text.split_at(text.find([' ', 'T', ',']).unwrap_or(text.len()));
        let [first, second, year] = date.split(['/', '-', '.']).collect::<Vec<_>>()[..] else {
            return None;
        };
        let small = |part: &str| part.parse().ok().filter(|_| part.len() <= 2);
        year.parse::<u16>().ok()?;
        Some(Self {
            first: small(first)?,
            second: small(second)?,
            year,
            time: time.trim_start_matches(','),
        })
    }

    fn order(&self) -> Option<Order> {
        match (self.first > 12, self.second > 12) {
            (true, false) => Some(Order::DayFirst),
            (false, true) => Some(Order::MonthFirst),
            _ => None,
        }
    }
}

/// The order that these texts prove, if some read only one way and none only the other.
pub(super) fn proven_order<'a>(texts: impl Iterator<Item = &'a str>) -> Option<Order> {
    let mut proofs = texts.filter_map(|text| Written::parse(text)?.order());
    proofs
        .next()
        .filter(|&first| proofs.all(|order| order == first))
}

/// The text with its date as year-month-day. Other spellings are left to Postgres.
pub(super) fn plain(text: &str, proven: Option<Order>) -> Result<String, String> {
    let Some(
        written @ Written {
            first,
            second,
            year,
            time,
        },
    ) = Written::parse(text)
    else {
        return Ok(text.to_owned());
    };
    let advice = "Write dates as year-month-day, such as 2024-01-31.";
    if year.len() != 4 {
        return Err(format!(
            "\"{text}\" does not say which number is the year. {advice}"
        ));
    }
    let (month, day) = match written.order().or(proven) {
        Some(Order::DayFirst) => (second, first),
        Some(Order::MonthFirst) => (first, second),
        None if first == second || first > 12 => (first, second),
        None => {
            return Err(format!(
                "\"{text}\" is ambiguous: it could be day/month or month/day. {advice}"
            ));
        }
    };
    Ok(format!("{year}-{month:02}-{day:02}{time}"))
}
