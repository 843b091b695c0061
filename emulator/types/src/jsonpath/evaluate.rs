//! Runs a path over a document.

use super::methods::{self, regex_flags};
use super::tree::{Expression, Step};
use crate::numeric::Rounding;
use crate::pattern::Pattern;
use crate::{Env, Error, JsonKind, Jsonb, Numeric, Result, bail, error};

/// Whether an error comes from the document's contents, so that a filter or `silent` hides it.
pub(super) fn is_about_data(error: &Error) -> bool {
    error.code.class() == "22"
}

#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub env: &'a dyn Env,
    pub root: &'a Jsonb,
    /// `@`.
    pub current: &'a Jsonb,
    pub variables: Option<&'a Jsonb>,
    /// The last position of the array that is being subscripted.
    pub last: i64,
    /// Arrays stand for their elements, and anything else for an array of itself.
    pub lax: bool,
    /// What is not there is no error.
    pub forgiving: bool,
}

/// The elements of an array, or anything else as the only one.
fn as_list(item: &Jsonb) -> &[Jsonb] {
    match item {
        Jsonb::Array(items) => items,
        _ => std::slice::from_ref(item),
    }
}

impl Scope<'_> {
    /// Adds the items that an expression gives to `out`.
    pub fn evaluate(&self, expression: &Expression, out: &mut Vec<Jsonb>) -> Result<()> {
        let item = match expression {
            Expression::Literal(value) => value.clone(),
            Expression::Root => self.root.clone(),
            Expression::Current => self.current.clone(),
            Expression::Last => Jsonb::Number(self.last.into()),
            Expression::Variable(name) => {
                match self.variables.and_then(|variables| variables.get(name)) {
                    None => bail!(
                        UNDEFINED_OBJECT,
                        "could not find jsonpath variable \"{name}\""
                    ),
                    Some(value) => value.clone(),
                }
            }
            Expression::Chain(start, steps) => {
                return self
                    .items(start)?
                    .iter()
                    .try_for_each(|item| self.walk(item, steps, out));
            }
            Expression::Signed(sign, operand) => {
                return self
                    .unwrapped(operand)?
                    .into_iter()
                    .try_for_each(|item| match item {
                        Jsonb::Number(number) => {
                            out.push(Jsonb::Number(if *sign == '-' {
                                number.neg()
                            } else {
                                number
                            }));
                            Ok(())
                        }
                        _ => bail!(
                            SQL_JSON_NUMBER_NOT_FOUND,
                            "operand of unary jsonpath operator {sign} is not a numeric value"
                        ),
                    });
            }
            Expression::Binary(left, operator, right) if !expression.is_predicate() => {
                Jsonb::Number(self.arithmetic(left, operator, right)?)
            }
            _ => self.test(expression)?.map_or(Jsonb::Null, Jsonb::Bool),
        };
        out.push(item);
        Ok(())
    }

    fn items(&self, expression: &Expression) -> Result<Vec<Jsonb>> {
        let mut items = Vec::new();
        self.evaluate(expression, &mut items).map(|()| items)
    }

    fn unwrapped(&self, expression: &Expression) -> Result<Vec<Jsonb>> {
        let items = self.items(expression)?;
        Ok(if self.lax {
            items.iter().flat_map(as_list).cloned().collect()
        } else {
            items
        })
    }

    fn arithmetic(&self, left: &Expression, operator: &str, right: &Expression) -> Result<Numeric> {
        let operand = |expression, side| match &self.unwrapped(expression)?[..] {
            [Jsonb::Number(number)] => Ok(number.clone()),
            _ => bail!(
                SINGLETON_SQL_JSON_ITEM_REQUIRED,
                "{side} operand of jsonpath operator {operator} is not a single numeric value"
            ),
        };
        let (left, right) = (operand(left, "left")?, operand(right, "right")?);
        match operator {
            "+" => left.add(&right),
            "-" => left.sub(&right),
            "*" => left.mul(&right),
            "/" => left.div(&right),
            _ => left.rem(&right),
        }
    }

    /// The truth of a predicate. `None` is unknown.
    fn test(&self, predicate: &Expression) -> Result<Option<bool>> {
        let outcome = match predicate {
            Expression::Not(inner) => Ok(self.test(inner)?.map(|truth| !truth)),
            Expression::IsUnknown(inner) => Ok(Some(self.test(inner)?.is_none())),
            Expression::Exists(inner) => self.items(inner).map(|items| Some(!items.is_empty())),
            Expression::Binary(left, operator @ ("&&" | "||"), right) => {
                let decisive = Some(*operator == "||");
                let left = self.test(left)?;
                let right = if left == decisive {
                    left
                } else {
                    self.test(right)?
                };
                Ok(if right == decisive {
                    right
                } else {
                    left.and(right)
                })
            }
            Expression::Binary(left, operator, right) => self.unwrapped(left).and_then(|left| {
                let right = self.unwrapped(right)?;
                self.any(
                    left.iter()
                        .flat_map(|a| right.iter().map(move |b| Ok(compare(a, operator, b)))),
                )
            }),
            Expression::LikeRegex(text, pattern, flags) => self.unwrapped(text).and_then(|items| {
                let matches =
                    |text| Pattern::compile(pattern, regex_flags(flags)?, text)?.is_match(text);
                self.any(
                    items
                        .iter()
                        .map(|item| item.as_str().map(matches).transpose()),
                )
            }),
            _ => Ok(None),
        };
        outcome.or_else(|error| {
            if is_about_data(&error) {
                Ok(None)
            } else {
                Err(error)
            }
        })
    }

    /// Whether any is true. In strict mode, one that is unknown makes the whole unknown.
    fn any(&self, truths: impl Iterator<Item = Result<Option<bool>>>) -> Result<Option<bool>> {
        let truths = truths.collect::<Result<Vec<_>>>()?;
        let (found, unknown) = (truths.contains(&Some(true)), truths.contains(&None));
        Ok((!unknown || (found && self.lax)).then_some(found))
    }

    /// Applies `steps` to an item.
    fn walk(&self, item: &Jsonb, steps: &[Step], out: &mut Vec<Jsonb>) -> Result<()> {
        let Some((step, rest)) = steps.split_first() else {
            out.push(item.clone());
            return self.env.check_interrupt();
        };
        let takes_arrays = match step {
            Step::Method(name, _) => name == "type" || name == "size",
            _ => matches!(
                step,
                Step::AnyElement | Step::Elements(_) | Step::Descendants(..)
            ),
        };
        let inputs = if self.lax && !takes_arrays {
            as_list(item)
        } else {
            std::slice::from_ref(item)
        };
        let next = Scope {
            forgiving: self.forgiving || matches!(step, Step::Descendants(..)),
            ..*self
        };
        inputs.iter().try_for_each(|input| {
            self.apply(step, input)?
                .iter()
                .try_for_each(|found| next.walk(found, rest, out))
        })
    }

    fn missing(&self, error: Error) -> Result<Vec<Jsonb>> {
        if self.forgiving {
            Ok(Vec::new())
        } else {
            Err(error)
        }
    }

    fn apply(&self, step: &Step, item: &Jsonb) -> Result<Vec<Jsonb>> {
        let is_list = self.lax || item.kind() == JsonKind::Array;
        match (step, item) {
            (Step::Key(key), Jsonb::Object(_)) => match item.get(key) {
                Some(value) => Ok(vec![value.clone()]),
                None => self.missing(error!(
                    SQL_JSON_MEMBER_NOT_FOUND,
                    "JSON object does not contain key \"{key}\""
                )),
            },
            (Step::Key(_), _) => self.missing(error!(
                SQL_JSON_MEMBER_NOT_FOUND,
                "jsonpath member accessor can only be applied to an object"
            )),
            (Step::AnyKey, Jsonb::Object(members)) => {
                Ok(members.iter().map(|(_, value)| value.clone()).collect())
            }
            (Step::AnyKey, _) => self.missing(error!(
                SQL_JSON_OBJECT_NOT_FOUND,
                "jsonpath wildcard member accessor can only be applied to an object"
            )),
            (Step::AnyElement, _) if is_list => Ok(as_list(item).to_vec()),
            (Step::AnyElement, _) => self.missing(error!(
                SQL_JSON_ARRAY_NOT_FOUND,
                "jsonpath wildcard array accessor can only be applied to an array"
            )),
            (Step::Elements(spans), _) if is_list => self.elements(as_list(item), spans),
            (Step::Elements(_), _) => self.missing(error!(
                SQL_JSON_ARRAY_NOT_FOUND,
                "jsonpath array accessor can only be applied to an array"
            )),
            (Step::Descendants(from, to), _) => Ok(descendants(item, *from, *to)),
            (Step::Filter(predicate), _) => {
                let passes = Scope {
                    current: item,
                    ..*self
                }
                .test(predicate)?
                    == Some(true);
                Ok(passes.then(|| item.clone()).into_iter().collect())
            }
            (Step::Method(name, _), _) if name == "size" && is_list => {
                Ok(vec![Jsonb::Number((as_list(item).len() as i64).into())])
            }
            (Step::Method(name, _), _) if name == "size" => self.missing(error!(
                SQL_JSON_ARRAY_NOT_FOUND,
                "jsonpath item method .size() can only be applied to an array"
            )),
            (Step::Method(name, arguments), _) => methods::call(name, arguments, item),
        }
    }

    fn elements(
        &self,
        items: &[Jsonb],
        spans: &[(Expression, Option<Expression>)],
    ) -> Result<Vec<Jsonb>> {
        let last = items.len() as i64 - 1;
        let position = |expression| match &(Scope { last, ..*self }).items(expression)?[..] {
            [Jsonb::Number(number)] => match number
                .rescale(0, Rounding::TowardZero)
                .to_i64()
                .filter(|at| i32::try_from(*at).is_ok())
            {
                Some(at) => Ok(at),
                None => bail!(
                    INVALID_SQL_JSON_SUBSCRIPT,
                    "jsonpath array subscript is out of integer range"
                ),
            },
            _ => bail!(
                INVALID_SQL_JSON_SUBSCRIPT,
                "jsonpath array subscript is not a single numeric value"
            ),
        };
        let mut found = Vec::new();
        for (from, to) in spans {
            let (from, to) = (position(from)?, position(to.as_ref().unwrap_or(from))?);
            if from < 0 || from > to || to > last {
                self.missing(error!(
                    INVALID_SQL_JSON_SUBSCRIPT,
                    "jsonpath array subscript is out of bounds"
                ))?;
            }
            found.extend((from.max(0)..=to.min(last)).map(|at| items[at as usize].clone()));
        }
        Ok(found)
    }
}

/// The items from one depth to another, outer ones first. From `last` means the scalars.
fn descendants(item: &Jsonb, from: u32, to: u32) -> Vec<Jsonb> {
    let (mut found, mut pending) = (Vec::new(), vec![(item, 0)]);
    while let Some((item, depth)) = pending.pop() {
        if depth >= from || (from == u32::MAX && depth > 0 && item.kind() < JsonKind::Array) {
            found.push(item.clone());
        }
        match item {
            Jsonb::Array(items) if depth < to => {
                pending.extend(items.iter().rev().map(|item| (item, depth + 1)))
            }
            Jsonb::Object(members) if depth < to => {
                pending.extend(members.iter().rev().map(|(_, value)| (value, depth + 1)))
            }
            _ => {}
        }
    }
    found
}

/// Only scalars of one kind compare, but null differs from everything else.
fn compare(a: &Jsonb, operator: &str, b: &Jsonb) -> Option<bool> {
    if operator == "starts with" {
        return Some(a.as_str()?.starts_with(b.as_str()?));
    }
    if a.kind() != b.kind() || a.kind() >= JsonKind::Array {
        return (*a == Jsonb::Null || *b == Jsonb::Null).then_some(operator == "!=");
    }
    let order = a.compare(b, str::cmp);
    Some(match operator {
        "==" => order.is_eq(),
        "!=" => order.is_ne(),
        "<" => order.is_lt(),
        "<=" => order.is_le(),
        ">" => order.is_gt(),
        _ => order.is_ge(),
    })
}
