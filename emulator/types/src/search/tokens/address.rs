//! Hosts, email addresses and file paths. Each function gives the length of one at the start.

use super::{digits, run};

/// Runs of ASCII letters and digits with single separators between them.
fn labels(text: &str) -> usize {
    /// Names are followed no further than this, so that the time stays linear.
    const LONGEST: usize = 4096;
    let label = |text| run(text, |c| c.is_ascii_alphanumeric());
    let mut end = label(text);
    while (1..LONGEST).contains(&end)
        && let Some(length @ 1..) = text[end..].strip_prefix(['.', '-', '_']).map(label)
    {
        end += 1 + length;
    }
    end
}

/// A host ends with a dot and two or more letters, and perhaps a port.
pub(super) fn host(text: &str) -> Option<usize> {
    let name = &text[..labels(text)];
    let end = name.rmatch_indices('.').find_map(|(dot, _)| {
        let domain = name[dot + 1..].split(['.', '-', '_']).next()?;
        let is_domain = domain.len() >= 2 && domain.bytes().all(|b| b.is_ascii_alphabetic());
        is_domain.then_some(dot + 1 + domain.len())
    })?;
    Some(match text[end..].strip_prefix(':').map(digits) {
        Some(port @ 1..) => end + 1 + port,
        _ => end,
    })
}

/// An address whose part before the `@` is `user` bytes long.
pub(super) fn email_after(text: &str, user: usize) -> Option<usize> {
    Some(user + 1 + host(text[user..].strip_prefix('@')?)?)
}

pub(super) fn email(text: &str) -> Option<usize> {
    email_after(text, Some(labels(text)).filter(|user| *user > 0)?)
}

/// What follows a host in a URL.
pub(super) fn url_path(text: &str) -> Option<usize> {
    let in_url = |c: char| c.is_ascii_graphic() && !"\"<>\\^`{|}".contains(c);
    Some(run(text, in_url)).filter(|length| *length > 1 && text.starts_with('/'))
}

/// What a file path has just had.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum After {
    Nothing,
    Name,
    /// A dot after a name.
    Stem,
    Slash,
    Tilde,
    LeadingDot,
    SlashDot,
    TwoDots,
}

/// The longest stretch of `text` that ends a path.
pub(super) fn file_path(text: &str, mut after: After) -> Option<usize> {
    let mut end = None;
    for (at, c) in text.char_indices().chain([(text.len(), ' ')]) {
        if after == After::TwoDots && (c == '/' || c.is_whitespace()) {
            end = Some(at);
        }
        after = match (after, c) {
            (After::Nothing, '.') => After::LeadingDot,
            (After::Nothing | After::Slash, '~') => After::Tilde,
            (After::Stem, '/') => break,
            (_, '/') if after != After::Slash => After::Slash,
            (After::Name, '.') => After::Stem,
            (After::Slash, '.') => After::SlashDot,
            (After::LeadingDot | After::SlashDot, '.') => After::TwoDots,
            (After::Nothing | After::LeadingDot | After::TwoDots, _) => break,
            (After::Name, '-') if at > 0 => After::Name,
            _ if (c.is_ascii_alphanumeric() || c == '_') && at > 0 => After::Name,
            _ => break,
        };
        if after == After::Name {
            end = Some(at + 1);
        }
    }
    end
}
