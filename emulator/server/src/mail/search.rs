//! Mailpit's search language: words, `to:`, `from:`, `subject:`, `is:`, `after:` and `before:`,
//! each of which `-` or `!` negates.

use emulator_platform::Delivered;
use emulator_platform::config::Inbucket;
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

/// Terms that must all hold, in lower case.
pub(super) struct Search {
    terms: Vec<String>,
    sender: String,
}

impl Search {
    pub fn parse(query: &str, settings: &Inbucket) -> Self {
        let mut quoted = false;
        let words = query.split(|character: char| {
            quoted ^= character == '"';
            character.is_whitespace() && !quoted
        });
        Self {
            terms: words
                .map(|word| word.replace('"', "").to_lowercase())
                .filter(|word| !word.is_empty())
                .collect(),
            sender: format!("{} {}", settings.sender_name, settings.admin_email),
        }
    }

    pub fn matches(&self, delivered: &Delivered) -> bool {
        self.terms
            .iter()
            .all(|term| match term.strip_prefix(['-', '!']) {
                Some(negated) => !self.holds(negated, delivered),
                None => self.holds(term, delivered),
            })
    }

    fn holds(&self, term: &str, delivered: &Delivered) -> bool {
        let message = &delivered.message;
        let subject = message.subject.as_deref().unwrap_or_default();
        let has = |text: &str, part: &str| text.to_lowercase().contains(part);
        match term.split_once(':') {
            Some(("to", part)) => has(&message.to, part),
            Some(("from", part)) => has(&self.sender, part),
            Some(("addressed", part)) => has(&message.to, part) || has(&self.sender, part),
            Some(("subject", part)) => has(subject, part),
            Some(("is", "read")) => delivered.read,
            Some(("is", "unread")) => !delivered.read,
            Some(("after", time)) => {
                parse_time(time).is_none_or(|time| delivered.sent_at() >= time)
            }
            Some(("before", time)) => {
                parse_time(time).is_none_or(|time| delivered.sent_at() <= time)
            }
            _ => [&message.to, &self.sender, subject, &message.text]
                .iter()
                .any(|text| has(text, term)),
        }
    }
}

/// An instant, or a date with or without a time, taken as UTC.
fn parse_time(text: &str) -> Option<Timestamp> {
    let text = text.replace('/', "-");
    text.parse().ok().or_else(|| {
        TimeZone::UTC
            .to_timestamp(text.parse::<DateTime>().ok()?)
            .ok()
    })
}
