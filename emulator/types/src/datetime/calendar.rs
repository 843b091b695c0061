//! The proleptic Gregorian calendar. Days count from 1970-01-01, and year 0 is 1 BC.

pub const SECOND: i64 = 1_000_000;
pub const MINUTE: i64 = 60 * SECOND;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;

/// The Julian day number of 1970-01-01.
pub const JULIAN_EPOCH: i64 = 2_440_588;
/// 2000-03-01, where a cycle of leap years starts.
const ERA_START: i64 = 11_017;
/// The calendar repeats, weekdays included, every 400 years.
pub const DAYS_PER_ERA: i64 = 146_097;

pub const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
pub const WEEKDAYS: [&str; 7] = [
    "Sunday",
    "Monday",
    "Tuesday",
    "Wednesday",
    "Thursday",
    "Friday",
    "Saturday",
];

/// A calendar day.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Civil {
    pub year: i64,
    pub month: i64,
    pub day: i64,
}

impl Civil {
    pub fn new(year: i64, month: i64, day: i64) -> Self {
        Self { year, month, day }
    }

    pub fn from_days(days: i64) -> Self {
        // Counting from 1 March puts the leap day at the end of each year.
        let shifted = days - ERA_START;
        let era = shifted.div_euclid(DAYS_PER_ERA);
        let of_era = shifted.rem_euclid(DAYS_PER_ERA);
        let year = (of_era - of_era / 1460 + of_era / 36_524 - of_era / 146_096) / 365;
        let of_year = of_era - (365 * year + year / 4 - year / 100);
        let from_march = (5 * of_year + 2) / 153;
        let month = (from_march + 2) % 12 + 1;
        Self {
            year: 2000 + era * 400 + year + i64::from(month <= 2),
            month,
            day: of_year - (153 * from_march + 2) / 5 + 1,
        }
    }

    pub fn days(self) -> i64 {
        let from_2000 = self.year - 2000 - i64::from(self.month <= 2);
        let year = from_2000.rem_euclid(400);
        let of_year = (153 * ((self.month + 9) % 12) + 2) / 5 + self.day - 1;
        let of_era = year * 365 + year / 4 - year / 100 + of_year;
        from_2000.div_euclid(400) * DAYS_PER_ERA + of_era + ERA_START
    }

    pub fn is_valid(self) -> bool {
        (1..=12).contains(&self.month)
            && (1..=days_in_month(self.year, self.month)).contains(&self.day)
    }

    /// The same day of a later month, or that month's last day.
    pub fn add_months(self, months: i64) -> Self {
        let total = self.year * 12 + self.month - 1 + months;
        let (year, month) = (total.div_euclid(12), total.rem_euclid(12) + 1);
        Self::new(year, month, self.day.min(days_in_month(year, month)))
    }

    pub fn day_of_year(self) -> i64 {
        self.days() - Self::new(self.year, 1, 1).days() + 1
    }
}

pub fn days_in_month(year: i64, month: i64) -> i64 {
    match month {
        2 if year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

/// The year as people write it, without its era: year 0 is 1 (BC).
pub fn year_of_era(year: i64) -> i64 {
    if year > 0 { year } else { 1 - year }
}

/// Sunday is 0.
pub fn weekday(days: i64) -> i64 {
    (days + 4).rem_euclid(7)
}

/// Monday is 1 and Sunday is 7.
pub fn iso_weekday(days: i64) -> i64 {
    (days + 3).rem_euclid(7) + 1
}

/// The ISO 8601 year and week that hold a day.
pub fn iso_week(days: i64) -> (i64, i64) {
    iso_week_near(Civil::from_days(days).year, days)
}

/// The same, looking no further than the years on either side of `year`.
pub fn iso_week_near(year: i64, days: i64) -> (i64, i64) {
    let year = year - i64::from(days < iso_week_start(year, 1))
        + i64::from(days >= iso_week_start(year + 1, 1));
    (year, (days - iso_week_start(year, 1)) / 7 + 1)
}

/// The Monday that starts an ISO 8601 week.
pub fn iso_week_start(year: i64, week: i64) -> i64 {
    let fourth = Civil::new(year, 1, 4).days();
    fourth - iso_weekday(fourth) + 1 + (week - 1) * 7
}

/// Rounds microseconds, half away from zero, to `precision` fractional digits.
pub fn round_micros(micros: i64, precision: i32) -> Option<i64> {
    let Ok(dropped @ 1..=6) = u32::try_from(6 - precision) else {
        return Some(micros);
    };
    let unit = 10_i64.pow(dropped);
    Some(micros.checked_add(micros.signum() * (unit / 2))? / unit * unit)
}
