//! The report that `pg_prove` prints.

use std::fmt::Write;
use std::time::Duration;

use crate::suite::Tested;
use crate::verdict::Directive;

/// A file's errors past this many are only counted.
const MOST_ERRORS: usize = 5;

/// A few lines for each file, then the failures and totals. With `verbose`, all that each printed.
pub fn summary(files: &[Tested], time: Duration, verbose: bool) -> String {
    let names = files.iter().map(|it| it.file.display().to_string());
    let names: Vec<_> = names.collect();
    let width = names.iter().map(|it| it.chars().count()).max().unwrap_or(0);
    let (mut text, mut problems) = (String::new(), String::new());
    for (tested, name) in files.iter().zip(&names) {
        let gap = width - name.chars().count();
        let dots = ".".repeat(gap + 2);
        let _ = write!(text, "{name} {dots} ");
        let lines = match verbose {
            true => {
                let printed = tested.transcript.output.lines();
                printed
                    .filter(|it| !it.is_empty())
                    .collect::<Vec<_>>()
                    .join("\n")
            }
            false => tested.verdict.comments.join("\n"),
        };
        if !lines.is_empty() {
            let _ = writeln!(text, "\n{lines}");
        } else if !tested.passed() {
            text.push('\n');
        }
        text += &ending(tested);
        problems += &problem(tested, &format!("{name}{}", " ".repeat(gap.max(1))));
    }
    let count: usize = files.iter().map(|it| it.verdict.assertions.len()).sum();
    let result = match files.iter().all(Tested::passed) {
        false => "FAIL",
        true if count == 0 => "NOTESTS",
        true => "PASS",
    };
    if result == "PASS" {
        text += "All tests successful.\n";
    }
    if !problems.is_empty() {
        let _ = write!(
            text,
            "\nTest Summary Report\n-------------------\n{problems}"
        );
    }
    let (files, seconds) = (files.len(), time.as_secs());
    text + &format!("Files={files}, Tests={count}, {seconds:2} wallclock secs\nResult: {result}\n")
}

/// What follows a file's own lines.
fn ending(tested: &Tested) -> String {
    let verdict = &tested.verdict;
    if tested.passed() {
        return match verdict.planned {
            Some(0) => "skipped: (no reason given)\n".into(),
            _ => "ok\n".into(),
        };
    }
    let mut text = String::new();
    let code = tested.transcript.exit_code;
    if code != 0 {
        let status = u32::from(code) << 8;
        let _ = writeln!(
            text,
            "Dubious, test returned {code} (wstat {status}, {status:#x})"
        );
    }
    let ran = verdict.assertions.len();
    let total = verdict.planned.unwrap_or(ran);
    let failed = verdict.failures().len() + total.saturating_sub(ran);
    text += &match (failed, total) {
        (0, 0) => "No subtests run \n".into(),
        (0, _) => format!("All {total} subtests passed \n"),
        _ => format!("Failed {failed}/{total} subtests \n"),
    };
    let skipped = verdict
        .numbers(|it| it.directive == Some(Directive::Skip))
        .len();
    if skipped > 0 {
        let okay = (ran - verdict.failures().len()).saturating_sub(skipped);
        let plural = if skipped == 1 { "" } else { "s" };
        let _ = writeln!(
            text,
            "\t(less {skipped} skipped subtest{plural}: {okay} okay)"
        );
    }
    text
}

/// A file's entry in the list of failures, if it has one.
fn problem(tested: &Tested, name: &str) -> String {
    let verdict = &tested.verdict;
    let surprises = verdict.numbers(|it| it.is_ok && it.directive == Some(Directive::Todo));
    if tested.passed() && surprises.is_empty() {
        return String::new();
    }
    let (failures, code) = (verdict.failures(), tested.transcript.exit_code);
    let status = match code {
        0 => "0".to_owned(),
        code => format!("{} (exited {code})", u32::from(code) << 8),
    };
    let (ran, failed) = (verdict.assertions.len(), failures.len());
    let mut text = format!("{name}(Wstat: {status} Tests: {ran} Failed: {failed})\n");
    let label = if failed == 1 {
        "Failed test:"
    } else {
        "Failed tests:"
    };
    for (label, numbers) in [(label, failures), ("TODO passed: ", surprises)] {
        if !numbers.is_empty() {
            let _ = writeln!(text, "  {label}  {}", ranges(&numbers));
        }
    }
    if code != 0 {
        let _ = writeln!(text, "  Non-zero exit status: {code}");
    }
    for (place, error) in verdict.errors.iter().take(MOST_ERRORS).enumerate() {
        let label = if place == 0 { "Parse errors:" } else { "" };
        let _ = writeln!(text, "  {label:<13} {error}");
    }
    if verdict.errors.len() > MOST_ERRORS {
        let all = verdict.errors.len();
        let _ = writeln!(
            text,
            "Displayed the first {MOST_ERRORS} of {all} TAP syntax errors."
        );
    }
    text
}

/// Such as `1-3, 7`.
fn ranges(numbers: &[usize]) -> String {
    let runs = numbers.chunk_by(|a, b| b.checked_sub(*a) == Some(1));
    let shown = runs.map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    shown.collect::<Vec<_>>().join(", ")
}
