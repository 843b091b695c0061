//! The text part and the links of an HTML mail.

/// What a reader sees of a mail. Each link's target follows its text in parentheses, as in Mailpit.
pub(super) struct PlainText {
    pub text: String,
    pub links: Vec<String>,
}

impl PlainText {
    pub(super) fn of(html: &str) -> PlainText {
        let (mut text, mut links) = (String::new(), Vec::new());
        let (mut rest, mut in_link) = (html, false);
        while let Some((before, after)) = rest.split_once('<') {
            text.push_str(&unescape(before).replace(['\n', '\r'], " "));
            let end = if after.starts_with("!--") { "-->" } else { ">" };
            let (tag, after) = after.split_once(end).unwrap_or((after, ""));
            rest = after;
            let name = tag
                .split_whitespace()
                .next()
                .unwrap_or_default()
                .to_ascii_lowercase();
            match name.as_str() {
                "head" | "style" | "script" => {
                    let close = rest.to_ascii_lowercase().find(&format!("</{name}"));
                    rest = &rest[close.unwrap_or(rest.len())..];
                }
                "a" => in_link = target(tag).map(|target| links.push(target)).is_some(),
                "/a" if in_link => text.extend(links.last().map(|link| format!(" ( {link} )"))),
                "br" | "br/" | "/p" | "/div" | "/li" | "/tr" | "/h1" | "/h2" | "/h3" => {
                    text.push('\n')
                }
                _ => {}
            }
        }
        text.push_str(&unescape(rest));
        let lines = text
            .lines()
            .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
        let text = lines
            .filter(|line| !line.is_empty())
            .collect::<Vec<_>>()
            .join("\n\n");
        PlainText { text, links }
    }
}

fn target(tag: &str) -> Option<String> {
    let value = tag
        .split_once("href")?
        .1
        .trim_start()
        .strip_prefix('=')?
        .trim_start();
    let quote = value.chars().next().filter(|c| matches!(c, '"' | '\''))?;
    value[1..].split(quote).next().map(unescape)
}

fn unescape(html: &str) -> String {
    const ENTITIES: [(&str, &str); 7] = [
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&#34;", "\""),
        ("&quot;", "\""),
        ("&#39;", "'"),
        ("&nbsp;", " "),
        ("&amp;", "&"),
    ];
    ENTITIES
        .iter()
        .fold(html.to_owned(), |text, (entity, plain)| {
            text.replace(entity, plain)
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_what_a_reader_sees() {
        let mail = PlainText::of(
            "<head><style>p{}</style></head><!-- <p> --><h2>Hi &lt;A&gt;</h2>
             <p><a class='b' href=\"http://a.test/?b=1&amp;c=2\">Go</a> now</p>",
        );
        assert_eq!(mail.text, "Hi <A>\n\nGo ( http://a.test/?b=1&c=2 ) now");
        assert_eq!(mail.links, ["http://a.test/?b=1&c=2"]);
    }
}
