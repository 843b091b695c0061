//! Email addresses and phone numbers, checked and put in the form that is stored.

use crate::context::Transaction;
use crate::error::{Error, Result};
use crate::model::User;

/// What a user is known by.
#[derive(Clone, Debug)]
pub(crate) enum Address {
    Email(String),
    Phone(String),
}

impl Address {
    /// The name of the identity provider, and of the field, for this kind of address.
    pub(crate) fn provider(&self) -> &'static str {
        match self {
            Self::Email(_) => "email",
            Self::Phone(_) => "phone",
        }
    }

    pub(crate) fn as_str(&self) -> &str {
        let (Self::Email(text) | Self::Phone(text)) = self;
        text
    }

    pub(crate) fn find_user(&self, tx: &mut Transaction) -> Result<Option<User>> {
        match self {
            Self::Email(email) => User::by_email(tx, email),
            Self::Phone(phone) => User::by_phone(tx, phone),
        }
    }

    pub(crate) fn is_confirmed_for(&self, user: &User) -> bool {
        match self {
            Self::Email(_) => user.email_confirmed_at.is_some(),
            Self::Phone(_) => user.phone_confirmed_at.is_some(),
        }
    }
}

/// Checks an email address and lowers its case.
pub(crate) fn email(text: &str) -> Result<String> {
    if text.is_empty() {
        Err(Error::invalid("An email address is required"))
    } else if text.len() > 255 {
        Err(Error::invalid("An email address is too long"))
    } else if !is_email(text) {
        Err(Error::invalid(
            "Unable to validate email address: invalid format",
        ))
    } else {
        Ok(text.to_lowercase())
    }
}

/// The HTML standard's rule for `<input type="email">`, which upstream uses too.
fn is_email(text: &str) -> bool {
    let is_local = |c: char| c.is_ascii_alphanumeric() || ".!#$%&'*+/=?^_`{|}~-".contains(c);
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && label.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
            && !label.starts_with('-')
            && !label.ends_with('-')
    };
    text.split_once('@').is_some_and(|(local, domain)| {
        !local.is_empty() && local.chars().all(is_local) && domain.split('.').all(is_label)
    })
}

/// Drops a phone number's `+` and spaces.
pub(crate) fn bare_phone(text: &str) -> String {
    text.strip_prefix('+').unwrap_or(text).replace(' ', "")
}

/// Checks that a phone number is E.164, and gives its digits.
pub(crate) fn phone(text: &str) -> Result<String> {
    let digits = bare_phone(text);
    let valid = (2..=15).contains(&digits.len())
        && digits.bytes().all(|byte| byte.is_ascii_digit())
        && !digits.starts_with('0');
    if valid {
        Ok(digits)
    } else {
        Err(Error::invalid(
            "Invalid phone number format (E.164 required)",
        ))
    }
}

/// Applies `check` to a field that may have been left out.
pub(crate) fn optional(text: &str, check: fn(&str) -> Result<String>) -> Result<Option<String>> {
    (!text.is_empty()).then(|| check(text)).transpose()
}

/// Checks the channel over which a code is to reach a phone.
pub(crate) fn check_channel(channel: &str) -> Result<()> {
    match channel {
        "" | "sms" | "whatsapp" => Ok(()),
        _ => Err(Error::invalid(
            "Invalid channel, supported values are 'sms' or 'whatsapp'. 'whatsapp' is only \
             supported if Twilio or Twilio Verify is used as the provider.",
        )),
    }
}

/// Whether Go would take it as the target of a request: an absolute URL, or a path.
pub(crate) fn is_request_uri(text: &str) -> bool {
    !text.contains(char::is_control) && (text.starts_with('/') || url::Url::parse(text).is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn emails_are_checked_and_lowered() {
        assert_eq!(email("A.b+C@Example.com").unwrap(), "a.b+c@example.com");
        assert!(email("root@localhost").is_ok());
        for bad in [
            "", "a", "a@", "@b", "a b@c.d", "a@b..c", "a@-b.c", "a@b@c", "é@b.c",
        ] {
            assert!(email(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn phones_become_digits() {
        assert_eq!(phone("+91 98765 43210").unwrap(), "919876543210");
        for bad in ["", "1", "0123456", "12-34", "++1234", "1234567890123456"] {
            assert!(phone(bad).is_err(), "{bad}");
        }
    }
}
