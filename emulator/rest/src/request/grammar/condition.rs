//! Filters and the `and` and `or` trees that join them.

use emulator_types::Value;

use super::Scanner;
use crate::request::tree::{Condition, Quantifier, Slot, Test, Truth};

/// Operators that may take `(any)` or `(all)`. A name comes before its own prefix.
const QUANTIFIABLE: &[(&str, &str)] = &[
    ("eq", "="),
    ("gte", ">="),
    ("gt", ">"),
    ("lte", "<="),
    ("lt", "<"),
    ("like", "~~"),
    ("ilike", "~~*"),
    ("match", "~"),
    ("imatch", "~*"),
];
const PLAIN: &[(&str, &str)] = &[
    ("neq", "<>"),
    ("cs", "@>"),
    ("cd", "<@"),
    ("ov", "&&"),
    ("sl", "<<"),
    ("sr", ">>"),
    ("nxr", "&<"),
    ("nxl", "&>"),
    ("adj", "-|-"),
];
const SEARCHES: &[(&str, &str)] = &[
    ("fts", "to_tsquery"),
    ("plfts", "plainto_tsquery"),
    ("phfts", "phraseto_tsquery"),
    ("wfts", "websearch_to_tsquery"),
];
const TRUTHS: &[(&str, Truth)] = &[
    ("null", Truth::Null),
    ("not_null", Truth::NotNull),
    ("true", Truth::True),
    ("false", Truth::False),
    ("unknown", Truth::Unknown),
];

fn store(values: &mut Vec<Value>, text: String) -> Slot {
    values.push(text.into());
    Slot(values.len() - 1)
}

impl Scanner<'_> {
    pub fn condition(&mut self, values: &mut Vec<Value>) -> Option<Condition> {
        let filter = self.attempt(|scanner| {
            let field = scanner.field()?;
            scanner.dot()?;
            let (negated, test) = scanner.test(values, true)?;
            Some(Condition::Filter {
                field,
                negated,
                test,
            })
        });
        if filter.is_some() {
            return filter;
        }
        let negated = self
            .described("negation operator (not)", |scanner| scanner.keyword("not"))
            .is_some();
        let any = self.described("logic operator (and, or)", |scanner| {
            scanner.choice(&[("and", false), ("or", true)])
        })?;
        self.spaced("(")?;
        let members = self.nested(|scanner| {
            scanner.separated(
                |scanner| scanner.condition(values),
                |scanner| scanner.spaced(","),
            )
        })?;
        self.spaced(")").map(|()| Condition::Group {
            negated,
            any,
            members,
        })
    }

    /// A word and the dot after it.
    fn keyword(&mut self, word: &'static str) -> Option<()> {
        self.attempt(|scanner| scanner.token(word).and_then(|()| scanner.dot()))
    }

    /// An operator and its value. `in_tree`, the value ends at a comma or parenthesis.
    pub fn test(&mut self, values: &mut Vec<Value>, in_tree: bool) -> Option<(bool, Test)> {
        let negated = self.keyword("not").is_some();
        let test = self.described("operator (eq, gt, ...)", |scanner| {
            scanner.operation(values, in_tree)
        })?;
        Some((negated, test))
    }

    fn operation(&mut self, values: &mut Vec<Value>, in_tree: bool) -> Option<Test> {
        if self.keyword("in").is_some() {
            let value = store(values, self.list()?);
            return Some(Test::Compare {
                operator: "=",
                quantifier: Some(Quantifier::Any),
                value,
            });
        }
        if self.keyword("is").is_some() {
            return self.truth().map(Test::Is);
        }
        if self.keyword("isdistinct").is_some() {
            return Some(Test::IsDistinct(store(values, self.value(in_tree))));
        }
        if let Some((function, language)) = self.attempt(Self::search_operator) {
            return Some(Test::Search {
                function,
                language,
                value: store(values, self.value(in_tree)),
            });
        }
        let (operator, quantifier) = self.attempt(Self::comparison_operator)?;
        let text = self.value(in_tree);
        let text = if operator.starts_with("~~") {
            text.replace('*', "%")
        } else {
            text
        };
        Some(Test::Compare {
            operator,
            quantifier,
            value: store(values, text),
        })
    }

    fn parenthesized<T>(&mut self, grammar: fn(&mut Self) -> Option<T>) -> Option<T> {
        self.attempt(|scanner| {
            scanner.token("(")?;
            let inside = grammar(scanner)?;
            scanner.token(")").map(|()| inside)
        })
    }

    fn search_operator(&mut self) -> Option<(&'static str, Option<String>)> {
        let function = self.choice(SEARCHES)?;
        let language = self.parenthesized(Self::identifier).map(String::from);
        self.dot().map(|()| (function, language))
    }

    fn comparison_operator(&mut self) -> Option<(&'static str, Option<Quantifier>)> {
        let found = match self.choice(PLAIN) {
            Some(operator) => (operator, None),
            None => (
                self.choice(QUANTIFIABLE)?,
                self.parenthesized(|scanner| {
                    scanner.choice(&[("any", Quantifier::Any), ("all", Quantifier::All)])
                }),
            ),
        };
        self.dot().map(|()| found)
    }

    fn truth(&mut self) -> Option<Truth> {
        let comes_next = |word: &str| {
            self.rest()
                .get(..word.len())
                .is_some_and(|head| head.eq_ignore_ascii_case(word))
        };
        let Some((word, truth)) = TRUTHS.iter().find(|(word, _)| comes_next(word)) else {
            return self.expect("isVal: (null, not_null, true, false, unknown)");
        };
        self.advance(word.len());
        Some(*truth)
    }

    fn value(&mut self, in_tree: bool) -> String {
        if !in_tree {
            return self.take_while(|_| true).into();
        }
        let array = self.attempt(|scanner| {
            scanner.token("{")?;
            let inside = scanner.take_while(|c| c != '{' && c != '}');
            scanner.token("}").map(|()| format!("{{{inside}}}"))
        });
        array.unwrap_or_else(|| self.element())
    }

    fn element(&mut self) -> String {
        let quoted = self.attempt(|scanner| {
            scanner
                .quoted()
                .filter(|_| scanner.rest().is_empty() || scanner.rest().starts_with([',', ')']))
        });
        quoted.unwrap_or_else(|| self.take_while(|c| c != ',' && c != ')').into())
    }

    /// `(a,"b,c")`, as the text of a Postgres array.
    fn list(&mut self) -> Option<String> {
        self.spaced("(")?;
        let elements = self.separated(
            |scanner| Some(scanner.element()),
            |scanner| scanner.token(","),
        )?;
        self.spaced(")")?;
        if elements == [""] {
            return Some("{}".into());
        }
        let quote =
            |text: &String| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""));
        Some(format!(
            "{{{}}}",
            elements.iter().map(quote).collect::<Vec<_>>().join(",")
        ))
    }
}
