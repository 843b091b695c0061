//! A report in JUnit's XML.

use crate::suite::Tested;

/// A suite for each file and a case for each assertion. A file that stops early, or breaks its
/// plan, gets one more case, with an error.
pub fn junit(files: &[Tested]) -> String {
    let suites: String = files.iter().map(suite).collect();
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n{suites}</testsuites>\n")
}

fn suite(tested: &Tested) -> String {
    let verdict = &tested.verdict;
    let file = escape(&tested.file.to_string_lossy());
    let case = |name: &str, inside: String| {
        let name = escape(name.trim_end());
        format!("    <testcase classname=\"{file}\" name=\"{name}\">{inside}</testcase>\n")
    };
    let (mut cases, mut skipped) = (String::new(), 0);
    for assertion in &verdict.assertions {
        let inside = if verdict.is_failure(assertion) {
            format!("<failure>{}</failure>", escape(&assertion.diagnostics))
        } else if assertion.directive.is_some() {
            skipped += 1;
            "<skipped/>".to_owned()
        } else {
            String::new()
        };
        cases += &case(
            &format!("{} {}", assertion.number, assertion.description),
            inside,
        );
    }
    let is_broken = tested.transcript.exit_code != 0 || !verdict.errors.is_empty();
    if is_broken {
        let why = escape(&(tested.messages().to_owned() + &verdict.errors.join("\n")));
        cases += &case(
            "runs to its end, as planned",
            format!("<error>{why}</error>"),
        );
    }
    let errors = usize::from(is_broken);
    format!(
        "  <testsuite name=\"{file}\" tests=\"{}\" failures=\"{}\" errors=\"{errors}\" skipped=\"{skipped}\" time=\"{:.3}\">\n{cases}  </testsuite>\n",
        verdict.assertions.len() + errors,
        verdict.failures().len(),
        tested.time.as_secs_f64(),
    )
}

/// XML has no way to write most control characters.
fn escape(text: &str) -> String {
    let is_banned =
        |it: char| it < ' ' && !"\t\n\r".contains(it) || "\u{fffe}\u{ffff}".contains(it);
    let text = text.replace('&', "&amp;").replace('<', "&lt;");
    let text = text.replace('>', "&gt;").replace('"', "&quot;");
    text.replace(is_banned, "\u{fffd}")
}
