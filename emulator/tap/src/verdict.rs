//! Reading TAP, version 12, by the rules of Perl's harness.

/// One `ok` or `not ok` line.
pub struct Assertion {
    pub number: usize,
    pub description: String,
    /// As it was printed, whatever its directive.
    pub is_ok: bool,
    pub directive: Option<Directive>,
    /// The comments after it.
    pub diagnostics: String,
}

/// What follows `#` on an assertion's line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Directive {
    Skip,
    Todo,
}

/// What a file's output says.
#[derive(Default)]
pub struct Verdict {
    pub planned: Option<usize>,
    pub assertions: Vec<Assertion>,
    /// Breaches of the protocol.
    pub errors: Vec<String>,
    /// The comments, which `pg_prove` shows unasked.
    pub comments: Vec<String>,
}

impl Verdict {
    pub fn read(output: &str) -> Self {
        let mut verdict = Self::default();
        // A plan that follows an assertion must follow them all.
        let mut closed = false;
        for line in output.lines() {
            if let Some(count) = plan(line) {
                if verdict.planned.is_some() {
                    verdict
                        .errors
                        .push("More than one plan found in TAP output".into());
                }
                verdict.planned = Some(count);
                closed = !verdict.assertions.is_empty();
            } else if let Some(assertion) = Assertion::read(line, verdict.assertions.len() + 1) {
                verdict.add(assertion, std::mem::take(&mut closed));
            } else if let Some(comment) = line.strip_prefix('#') {
                verdict.comments.push(line.to_owned());
                if let Some(last) = verdict.assertions.last_mut() {
                    last.diagnostics +=
                        &format!("{}\n", comment.strip_prefix(' ').unwrap_or(comment));
                }
            } else if line.trim_start().starts_with("Bail out!") {
                verdict.errors.push(line.trim().to_owned());
            }
        }
        let ran = verdict.assertions.len();
        match verdict.planned {
            None => verdict.errors.push("No plan found in TAP output".into()),
            Some(planned) if planned != ran => verdict.errors.push(format!(
                "Bad plan.  You planned {planned} tests but ran {ran}."
            )),
            Some(_) => {}
        }
        verdict
    }

    fn add(&mut self, assertion: Assertion, is_after_plan: bool) {
        let (found, expected) = (assertion.number, self.assertions.len() + 1);
        if let Some(planned) = self.planned.filter(|_| is_after_plan) {
            self.errors.push(format!(
                "Plan (1..{planned}) must be at the beginning or end of the TAP output"
            ));
        }
        if found != expected {
            self.errors.push(format!(
                "Tests out of sequence.  Found ({found}) but expected ({expected})"
            ));
        }
        self.assertions.push(assertion);
    }

    /// An assertion beyond the plan fails, whatever it says.
    pub fn is_failure(&self, assertion: &Assertion) -> bool {
        self.planned
            .is_some_and(|planned| assertion.number > planned)
            || !assertion.is_ok && assertion.directive != Some(Directive::Todo)
    }

    /// The numbers of the assertions that are `such`.
    pub fn numbers(&self, such: impl Fn(&Assertion) -> bool) -> Vec<usize> {
        let found = self.assertions.iter().filter(|it| such(it));
        found.map(|it| it.number).collect()
    }

    pub fn failures(&self) -> Vec<usize> {
        self.numbers(|it| self.is_failure(it))
    }

    pub fn passed(&self) -> bool {
        self.errors.is_empty() && self.failures().is_empty()
    }
}

fn plan(line: &str) -> Option<usize> {
    let rest = line.strip_prefix("1..")?;
    let count = match rest.split_once('#') {
        Some((count, _)) if count.trim_end() == "0" => count,
        _ => rest,
    };
    count.trim_end().parse().ok()
}

impl Assertion {
    fn read(line: &str, next_number: usize) -> Option<Self> {
        let failed = line.strip_prefix("not ");
        let rest = after_word(failed.unwrap_or(line).strip_prefix("ok")?)?.trim_start();
        let text = rest.trim_start_matches(|it: char| it.is_ascii_digit());
        // Only the first `#` that is not escaped can start a directive.
        let hash = (text.match_indices('#')).find(|(at, _)| !text[..*at].ends_with('\\'));
        let directive = hash.and_then(|(at, _)| {
            let (word, rest) = text[at + 1..].trim_start().split_at_checked(4)?;
            after_word(rest)?;
            match word.to_ascii_uppercase().as_str() {
                "SKIP" => Some(Directive::Skip),
                "TODO" => Some(Directive::Todo),
                _ => None,
            }
        });
        Some(Self {
            number: rest[..rest.len() - text.len()]
                .parse()
                .unwrap_or(next_number),
            description: text.trim_start_matches([' ', '-']).to_owned(),
            is_ok: failed.is_none(),
            directive,
            diagnostics: String::new(),
        })
    }
}

/// The rest of a line, unless it carries on the word before it.
fn after_word(rest: &str) -> Option<&str> {
    (!rest.starts_with(|it: char| it.is_alphanumeric() || it == '_')).then_some(rest)
}

#[cfg(test)]
mod tests {
    use super::Verdict;

    #[test]
    fn passes_only_what_the_harness_passes() {
        for (output, passes) in [
            ("1..2\nok 1\nnoise\nok 2 - a", true),
            ("ok 1\n    not ok 1 - a subtest's line\n1..1", true),
            ("1..1\nnot ok 1 - a # TODO later", true),
            ("1..0 # SKIP nothing to do", true),
            ("1..1\nnot ok 1 - issue #4 # TODO later", false),
            ("1..1\nnot ok 1 # TODOS", false),
            ("1..1\nnot ok 1 # SKIP", false),
            ("1..1\nokay", false),
            ("1..2\nok 1", false),
            ("1..1\nok 1\nok 2", false),
            ("1..2\nok 1\nok 3", false),
            ("ok 1\n1..2\nok 2", false),
            ("1..1\nok 1\n1..1", false),
            ("1..1\nok 1\nBail out! no more", false),
            ("", false),
        ] {
            assert_eq!(Verdict::read(output).passed(), passes, "{output}");
        }
    }
}
