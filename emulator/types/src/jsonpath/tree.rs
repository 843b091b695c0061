//! The syntax tree of a path, and its normal text.

use std::fmt;

use crate::Jsonb;

pub(super) struct Path {
    pub strict: bool,
    pub expression: Expression,
}

pub(super) enum Expression {
    Literal(Jsonb),
    Root,
    Current,
    Last,
    Variable(String),
    /// An operand and the accessors after it.
    Chain(Box<Expression>, Vec<Step>),
    /// `+` or `-`.
    Signed(char, Box<Expression>),
    /// The operator is one of [`OPERATORS`].
    Binary(Box<Expression>, &'static str, Box<Expression>),
    Not(Box<Expression>),
    IsUnknown(Box<Expression>),
    Exists(Box<Expression>),
    /// A pattern and its flags.
    LikeRegex(Box<Expression>, String, String),
}

pub(super) enum Step {
    Key(String),
    AnyKey,
    AnyElement,
    /// `.**`, from one depth to another. `u32::MAX` is `last`.
    Descendants(u32, u32),
    /// Positions, or ranges of them.
    Elements(Vec<(Expression, Option<Expression>)>),
    Filter(Expression),
    Method(String, Vec<Jsonb>),
}

/// The priority of comparisons. Operators below it join predicates, and those above, numbers.
pub(super) const COMPARISON: u8 = 2;
pub(super) const SIGN: u8 = 5;
const OPERAND: u8 = 6;

/// Each binary operator and its priority. One that starts another comes after it.
pub(super) const OPERATORS: [(&str, u8); 15] = [
    ("||", 0),
    ("&&", 1),
    ("==", 2),
    ("!=", 2),
    ("<>", 2),
    ("<=", 2),
    (">=", 2),
    ("<", 2),
    (">", 2),
    ("starts with", 2),
    ("+", 3),
    ("-", 3),
    ("*", 4),
    ("/", 4),
    ("%", 4),
];

impl Expression {
    fn priority(&self) -> u8 {
        match self {
            Expression::Binary(_, operator, _) => OPERATORS
                .iter()
                .find(|own| own.0 == *operator)
                .map_or(0, |own| own.1),
            Expression::Signed(..) => SIGN,
            _ => OPERAND,
        }
    }

    /// Whether this is true, false or unknown, and not a sequence of items.
    pub fn is_predicate(&self) -> bool {
        use Expression as E;
        self.priority() <= COMPARISON
            || matches!(
                self,
                E::Not(_) | E::IsUnknown(_) | E::Exists(_) | E::LikeRegex(..)
            )
    }

    /// The expression in parentheses, if it is an operation that binds no tighter than `priority`.
    fn within(&self, priority: u8) -> String {
        let is_operation = self.priority() < OPERAND || matches!(self, Expression::LikeRegex(..));
        if is_operation && self.priority() <= priority {
            format!("({self})")
        } else {
            self.to_string()
        }
    }
}

fn quoted(text: &str) -> Jsonb {
    Jsonb::String(text.into())
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}",
            if self.strict { "strict " } else { "" },
            self.expression.within(OPERAND)
        )
    }
}

impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let priority = self.priority();
        match self {
            Expression::Literal(value) => write!(f, "{value}"),
            Expression::Root => f.write_str("$"),
            Expression::Current => f.write_str("@"),
            Expression::Last => f.write_str("last"),
            Expression::Variable(name) => write!(f, "${}", quoted(name)),
            Expression::Chain(start, steps) => {
                let bare = start.priority() == OPERAND
                    && !start.is_predicate()
                    && !matches!(**start, Expression::Literal(Jsonb::Number(_)));
                if bare {
                    write!(f, "{start}")
                } else {
                    write!(f, "({start})")
                }?;
                steps.iter().try_for_each(|step| write!(f, "{step}"))
            }
            Expression::Signed(sign, operand) => write!(f, "{sign}{}", operand.within(priority)),
            Expression::Binary(left, operator, right) => write!(
                f,
                "{} {operator} {}",
                left.within(priority),
                right.within(priority)
            ),
            Expression::Not(inner) => write!(f, "!({inner})"),
            Expression::IsUnknown(inner) => write!(f, "({inner}) is unknown"),
            Expression::Exists(inner) => write!(f, "exists ({inner})"),
            Expression::LikeRegex(text, pattern, flags) => {
                write!(
                    f,
                    "{} like_regex {}",
                    text.within(priority),
                    quoted(pattern)
                )?;
                if flags.is_empty() {
                    Ok(())
                } else {
                    write!(f, " flag {}", quoted(flags))
                }
            }
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = |depth: &u32| {
            if *depth == u32::MAX {
                "last".into()
            } else {
                depth.to_string()
            }
        };
        match self {
            Step::Key(key) => write!(f, ".{}", quoted(key)),
            Step::AnyKey => f.write_str(".*"),
            Step::AnyElement => f.write_str("[*]"),
            Step::Descendants(0, u32::MAX) => f.write_str(".**"),
            Step::Descendants(from, to) if from == to => write!(f, ".**{{{}}}", level(from)),
            Step::Descendants(from, to) => write!(f, ".**{{{} to {}}}", level(from), level(to)),
            Step::Elements(spans) => {
                let spans = spans.iter().map(|(from, to)| {
                    to.as_ref()
                        .map_or_else(|| from.to_string(), |to| format!("{from} to {to}"))
                });
                write!(f, "[{}]", spans.collect::<Vec<_>>().join(","))
            }
            Step::Filter(predicate) => write!(f, "?({predicate})"),
            Step::Method(name, arguments) => write!(
                f,
                ".{name}({})",
                arguments
                    .iter()
                    .map(Jsonb::to_string)
                    .collect::<Vec<_>>()
                    .join(",")
            ),
        }
    }
}
