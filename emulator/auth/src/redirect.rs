//! Where a browser may be sent back to, and how results are attached to that URL.

use std::net::IpAddr;

use regex_lite::Regex;
use url::{Url, form_urlencoded};

/// A URL's host and port as they are written, which is how upstream compares them. [`Url`] would
/// lower the case, drop a default port, and read `127.1` as `127.0.0.1`.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Authority<'a>(pub &'a str);

impl<'a> Authority<'a> {
    /// It is empty if the URL has none.
    pub(crate) fn of(url: &'a str) -> Self {
        let rest = url.split_once(':').and_then(|it| it.1.strip_prefix("//"));
        let whole = rest.and_then(|it| it.split(['/', '?', '#']).next());
        Self(
            whole
                .and_then(|it| it.rsplit('@').next())
                .unwrap_or_default(),
        )
    }

    /// Without the port, or the brackets of an IPv6 address.
    pub(crate) fn host(self) -> &'a str {
        let split = self.0.rsplit_once(':').filter(|it| !it.1.ends_with(']'));
        split.map_or(self.0, |it| it.0).trim_matches(['[', ']'])
    }
}

/// Whether `target` is the site itself, a loopback address, or on the allow list.
pub(crate) fn is_allowed(target: &str, site_url: &str, allow_list: &[String]) -> bool {
    // Browsers drop or reinterpret these, so the URL that they follow would not be the one checked.
    if target.contains(|c: char| c.is_control() || c == '\\') || target.starts_with(' ') {
        return false;
    }
    let Ok(url) = Url::parse(target) else {
        return false;
    };
    let (own, given) = (Authority::of(site_url), Authority::of(target));
    let host = given.host();
    let is_site = Url::parse(site_url).is_ok_and(|site| site.scheme() == url.scheme())
        && (own == given || (host == "localhost" && own.host() == host));
    match host.parse::<IpAddr>() {
        _ if is_site => true,
        Ok(address) => address.to_canonical().is_loopback(),
        // An IP address as one number.
        _ if !host.is_empty() && host.bytes().all(|byte| byte.is_ascii_digit()) => false,
        _ => {
            let (address, _) = split_fragment(target);
            allow_list.iter().any(|glob| matches_glob(glob, address))
        }
    }
}

/// `*` and `?` stop at `.` and `/`; `**` stops at nothing; `[a-z]`, `[!a-z]` and `{a,b}` choose.
fn matches_glob(glob: &str, text: &str) -> bool {
    let mut pattern = String::from("^");
    let mut chars = glob.chars().peekable();
    let mut open_braces = 0;
    while let Some(c) = chars.next() {
        match c {
            '*' if chars.next_if_eq(&'*').is_some() => pattern.push_str(".*"),
            '*' => pattern.push_str("[^./]*"),
            '?' => pattern.push_str("[^./]"),
            '[' => {
                pattern.push_str(chars.next_if_eq(&'!').map_or("[", |_| "[^"));
                pattern.extend(chars.by_ref().take_while(|&c| c != ']'));
                pattern.push(']');
            }
            '{' => {
                open_braces += 1;
                pattern.push_str("(?:");
            }
            ',' if open_braces > 0 => pattern.push('|'),
            '}' if open_braces > 0 => {
                open_braces -= 1;
                pattern.push(')');
            }
            _ => {
                let literal = if c == '\\' { chars.next() } else { Some(c) };
                pattern.push_str(&regex_lite::escape(&String::from_iter(literal)));
            }
        }
    }
    pattern.push('$');
    Regex::new(&pattern).is_ok_and(|pattern| pattern.is_match(text))
}

fn split_fragment(url: &str) -> (&str, &str) {
    url.split_at(url.find('#').unwrap_or(url.len()))
}

/// Encodes pairs as a query string, ordered by name as upstream's are.
pub(crate) fn encode(pairs: &[(&str, &str)]) -> String {
    let mut pairs = pairs.to_vec();
    pairs.sort_by_key(|(name, _)| *name);
    form_urlencoded::Serializer::new(String::new())
        .extend_pairs(pairs)
        .finish()
}

/// Sets query parameters, keeping the URL's other ones and its fragment.
pub(crate) fn with_query(url: &str, pairs: &[(&str, &str)]) -> String {
    let (address, fragment) = split_fragment(url);
    let (path, query) = address.split_once('?').unwrap_or((address, ""));
    let existing: Vec<_> = form_urlencoded::parse(query.as_bytes()).collect();
    let kept = existing
        .iter()
        .map(|(name, value)| (name.as_ref(), value.as_ref()))
        .filter(|(name, _)| pairs.iter().all(|(set, _)| set != name));
    let all: Vec<_> = kept.chain(pairs.iter().copied()).collect();
    format!("{path}?{}{fragment}", encode(&all))
}

/// Replaces the fragment. The `sb` marker tells a client that Supabase Auth wrote it.
pub(crate) fn with_fragment(url: &str, pairs: &[(&str, &str)]) -> String {
    let pairs = [pairs, &[("sb", "")]].concat();
    format!("{}#{}", split_fragment(url).0, encode(&pairs))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_site_loopback_and_the_list_are_allowed() {
        let list = [
            "https://*.app.test/**",
            "myapp://login",
            "http://{a,b}.test/[0-9]",
        ];
        let list = list.map(String::from);
        for (target, expected) in [
            ("https://site.test/any?x=1", true),
            ("http://site.test/", false),
            ("https://site.test:8443/", false),
            ("https://site.test.other.test/", false),
            ("https://site.test@other.test/", false),
            ("http://127.0.0.1:5173/", true),
            ("http://[::1]/", true),
            ("http://[::1]:5173/", true),
            ("http://localhost:5173/", false),
            ("https://x.app.test/a/b.c#part", true),
            ("https://x.y.app.test/a", false),
            ("myapp://login", true),
            ("myapp://login/more", false),
            ("http://b.test/7", true),
            ("http://c.test/7", false),
            ("https://site.test/\r\nheader", false),
            ("/relative", false),
            ("", false),
        ] {
            let allowed = is_allowed(target, "https://site.test", &list);
            assert_eq!(allowed, expected, "{target}");
        }
    }

    #[test]
    fn results_join_what_the_url_already_has() {
        let url = "http://a.test/b?next=%2Fc&code=old#d";
        let with_code = with_query(url, &[("code", "1 2")]);
        assert_eq!(with_code, "http://a.test/b?code=1+2&next=%2Fc#d");
        let with_type = with_fragment("http://a.test#d", &[("type", "signup")]);
        assert_eq!(with_type, "http://a.test#sb=&type=signup");
    }
}
