//! The conditions in paths, which are true, false or unknown (`None`).

use super::evaluate::{Found, Item, Scope, is_about_data};
use super::methods::regex_flags;
use super::tree::Expression;
use crate::pattern::Pattern;
use crate::{JsonKind, Jsonb, Result};

impl Scope<'_> {
    pub fn test(&self, predicate: &Expression) -> Result<Option<bool>> {
        match (Scope {
            is_silent: true,
            ..*self
        })
        .try_test(predicate)
        {
            Err(error) if is_about_data(&error) => Ok(None),
            outcome => outcome,
        }
    }

    /// Whether an expression gives any item.
    pub fn exists(&self, expression: &Expression) -> Result<bool> {
        let mut found = Found {
            items: Vec::new(),
            first_only: self.lax,
        };
        self.evaluate(expression, &mut found)?;
        Ok(!found.items.is_empty())
    }

    fn try_test(&self, predicate: &Expression) -> Result<Option<bool>> {
        match predicate {
            Expression::Not(inner) => Ok(self.test(inner)?.map(|truth| !truth)),
            Expression::IsUnknown(inner) => Ok(Some(self.test(inner)?.is_none())),
            Expression::Exists(inner) => self.exists(inner).map(Some),
            Expression::Binary(left, operator @ ("&&" | "||"), right) => {
                let (decisive, left) = (Some(*operator == "||"), self.test(left)?);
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
            Expression::Binary(left, operator, right) => {
                let left = self.operands(left, true)?;
                let right = self.operands(right, *operator != "starts with")?;
                let pairs = left.iter().flat_map(|a| right.iter().map(move |b| (a, b)));
                self.any(pairs.map(|(a, b)| self.compare(a, operator, b)))
            }
            Expression::LikeRegex(text, pattern, flags) => {
                let pattern = Pattern::compile(pattern, regex_flags(flags)?)?;
                let matches = |text| pattern.is_match(text, self.clock.env);
                let items = self.operands(text, true)?;
                self.any(
                    items
                        .iter()
                        .map(|item| item.as_str().map(matches).transpose()),
                )
            }
            _ => Ok(None),
        }
    }

    /// Whether any is true. In strict mode, one that is unknown makes the whole unknown.
    fn any(&self, truths: impl Iterator<Item = Result<Option<bool>>>) -> Result<Option<bool>> {
        let mut outcome = Some(false);
        for truth in truths {
            match truth? {
                Some(false) => {}
                truth if truth.is_some() == self.lax => return Ok(truth),
                truth => outcome = truth,
            }
        }
        Ok(outcome)
    }

    /// Only scalars of one kind compare, but null differs from everything else.
    fn compare(&self, a: &Item, operator: &str, b: &Item) -> Result<Option<bool>> {
        let order = match (a, b) {
            _ if operator == "starts with" => {
                return Ok(a.as_str().zip(b.as_str()).map(|(a, b)| a.starts_with(b)));
            }
            (Item::Moment(a), Item::Moment(b)) => a.compare(b, self.clock)?,
            (Item::Json(a), Item::Json(b)) if a.kind() == b.kind() => {
                (a.kind() < JsonKind::Array).then(|| a.compare(b, str::cmp))
            }
            (Item::Json(Jsonb::Null), _) | (_, Item::Json(Jsonb::Null)) => {
                return Ok(Some(operator == "!="));
            }
            _ => None,
        };
        Ok(order.map(|order| match operator {
            "==" => order.is_eq(),
            "!=" => order.is_ne(),
            "<" => order.is_lt(),
            "<=" => order.is_le(),
            ">" => order.is_gt(),
            _ => order.is_ge(),
        }))
    }
}
