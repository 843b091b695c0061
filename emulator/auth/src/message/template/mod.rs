//! The part of Go's template language that projects' mail and SMS templates use.
//!
//! Fields, variables, pipes, `if`, `with`, `range`, comments, trim markers, and the functions in
//! [`evaluate`]. Anything else is an error that names it.

mod escape;
mod evaluate;
mod parse;

use serde_json::Value as Json;

/// Whether values are written as they are, or escaped for where they stand in the HTML.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Output {
    Text,
    Html,
}

/// Fills `template` from `data`.
pub(crate) fn render(template: &str, data: &Json, output: Output) -> Result<String, String> {
    evaluate::run(&parse::parse(template)?, data, output)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn html(template: &str) -> Result<String, String> {
        let data = json!({
            "Next": "http://a.test/b?c=d&e",
            "Data": { "name": "<Asha>", "lang": "hi", "tags": ["x", "y"], "script": "javascript:1" },
        });
        render(template, &data, Output::Html)
    }

    #[test]
    fn renders_as_go_does() {
        for (template, expected) in [
            (
                "Hi {{ .Data.name }}{{ .Data.absent.deeper }}",
                "Hi &lt;Asha&gt;",
            ),
            (
                r#"<a href="{{.Next}}">"#,
                r#"<a href="http://a.test/b?c=d&amp;e">"#,
            ),
            (
                r#"<a href="/?n={{.Data.name}}">"#,
                r#"<a href="/?n=%3cAsha%3e">"#,
            ),
            (
                r#"<a href="{{.Data.script}}">"#,
                r##"<a href="#ZgotmplZ">"##,
            ),
            (
                r#"{{if eq .Data.lang "en"}}1{{else if eq .Data.lang "fr" "hi"}}2{{else}}3{{end}}"#,
                "2",
            ),
            ("{{if and .Data (not .Data.absent)}}yes{{end}}", "yes"),
            ("{{with .Data.absent}}{{.}}{{else}}none{{end}}", "none"),
            ("{{range .Data.tags}}{{.}}{{$.Data.lang}}{{end}}", "xhiyhi"),
            (
                r#"{{$l := index .Data "lang"}}{{if $l}}{{$l = "en"}}{{end}}{{$l}}"#,
                "en",
            ),
            (r#"{{or .Data.absent "a }} b"}}"#, "a }} b"),
            (r#"{{.Data.tags | len | printf "%v tags"}}"#, "2 tags"),
            (r#"{{lt "en" .Data.lang}} {{ge 9 10}}"#, "true false"),
            ("{{range .Data}}{{len .}} {{end}}", "2 6 12 2 "),
            ("a \n{{- /* note */ -}}\n b", "ab"),
        ] {
            assert_eq!(html(template).as_deref(), Ok(expected), "{template}");
        }
    }

    #[test]
    fn refuses_what_it_cannot_render() {
        for template in [
            "{{",
            "{{end}}",
            "{{if .A}}",
            "{{upper .A}}",
            "{{$x}}",
            "{{(.A}}",
            "{{}}",
            "{{lt .Data.lang 1}}",
        ] {
            assert!(html(template).is_err(), "{template}");
        }
        assert!(html(&"{{if .A}}".repeat(10_000)).is_err());
    }

    #[test]
    fn random_templates_never_panic_or_leak_markup() {
        let pieces = [
            "{{",
            "}}",
            "{{- ",
            " -}}",
            " ",
            "if ",
            "end",
            "else",
            "range ",
            "with ",
            "(",
            ")",
            "|",
            "\"",
            "$x",
            ":=",
            ".Data.name",
            ".Data.tags",
            "eq ",
            "index ",
            "slice ",
            "1",
            "é",
            "/*",
        ];
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..20_000 {
            let template: String = (0..random.usize(1..12))
                .map(|_| pieces[random.usize(..pieces.len())])
                .collect();
            assert!(
                !html(&template).unwrap_or_default().contains('<'),
                "{template}"
            );
        }
    }
}
