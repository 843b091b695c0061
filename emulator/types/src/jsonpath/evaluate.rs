//! Runs a path over a document, depth first, so that errors come in Postgres's order.

use std::cell::Cell;

use super::methods;
use super::moment::{Clock, Moment};
use super::offset::offset_of;
use super::tree::{Expression, Step};
use crate::memory;
use crate::numeric::Rounding;
use crate::{Error, JsonKind, Jsonb, Numeric, Result, SqlState, bail, error};

/// Whether an error comes from the document's contents, so that a filter or `silent` hides it.
pub(super) fn is_about_data(error: &Error) -> bool {
    error.code.class() == "22" && error.code != SqlState::INVALID_PARAMETER_VALUE
}

/// What a path works on: JSON, or a date or time, which becomes a string only at the end.
#[derive(Clone)]
pub(super) enum Item {
    Json(Jsonb),
    Moment(Moment),
}

impl Item {
    pub fn number(number: impl Into<Numeric>) -> Item {
        Item::Json(Jsonb::Number(number.into()))
    }

    pub fn into_json(self) -> Jsonb {
        match self {
            Item::Json(json) => json,
            Item::Moment(moment) => moment.to_json(),
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Item::Json(json) => json.as_str(),
            Item::Moment(_) => None,
        }
    }

    /// The elements of an array, or anything else as the only one.
    fn as_list(&self) -> Vec<Item> {
        match self {
            Item::Json(Jsonb::Array(items)) => items.iter().cloned().map(Item::Json).collect(),
            _ => vec![self.clone()],
        }
    }
}

/// The items found so far.
#[derive(Default)]
pub(super) struct Found {
    pub items: Vec<Item>,
    /// Only asked whether there is any, a lax path stops at the first and meets no later error.
    pub first_only: bool,
}

impl Found {
    fn is_done(&self) -> bool {
        self.first_only && !self.items.is_empty()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub clock: Clock<'a>,
    pub root: &'a Jsonb,
    /// `@`.
    pub current: &'a Item,
    pub variables: Option<&'a Jsonb>,
    /// The variables that are dates or times.
    pub moments: &'a [(&'a str, Moment)],
    /// The last position of the array that is being subscripted.
    pub last: i64,
    /// Arrays stand for their elements, and anything else for an array of itself.
    pub lax: bool,
    /// What is not there is no error.
    pub forgiving: bool,
    /// An error in the data will not be raised.
    pub is_silent: bool,
    /// The document that the items come from, and its number: 0 for the root, 1 for the
    /// variables, and then one for each object that `.keyvalue()` makes.
    pub base: (&'a Jsonb, i64),
    pub documents: &'a Cell<i64>,
}

impl Scope<'_> {
    /// Adds the items that an expression gives to `out`.
    pub fn evaluate(&self, expression: &Expression, out: &mut Found) -> Result<()> {
        self.follow(expression, &[], out)
    }

    /// Applies `steps` to each item of an expression.
    fn follow(&self, start: &Expression, steps: &[Step], out: &mut Found) -> Result<()> {
        let mut scope = *self;
        let item = match start {
            Expression::Literal(value) => Item::Json(value.clone()),
            Expression::Current => self.current.clone(),
            Expression::Last => Item::number(self.last),
            Expression::Root => {
                scope.base = (self.root, 0);
                Item::Json(self.root.clone())
            }
            Expression::Variable(name)
                if let Some((_, moment)) = self.moments.iter().find(|it| *it.0 == **name) =>
            {
                Item::Moment(moment.clone())
            }
            Expression::Variable(name) => {
                let Some((all, value)) = self.variables.and_then(|all| Some((all, all.get(name)?)))
                else {
                    bail!(
                        UNDEFINED_OBJECT,
                        "could not find jsonpath variable \"{name}\""
                    );
                };
                scope.base = (all, 1);
                Item::Json(value.clone())
            }
            Expression::Chain(start, own) if steps.is_empty() => {
                return self.follow(start, own, out);
            }
            Expression::Chain(..) => return self.walk_each(self.items(start)?, steps, out),
            Expression::Signed(sign, operand) => return self.signed(*sign, operand, steps, out),
            Expression::Binary(left, operator, right) if !start.is_predicate() => {
                Item::number(self.arithmetic(left, operator, right)?)
            }
            _ => Item::Json(self.test(start)?.map_or(Jsonb::Null, Jsonb::Bool)),
        };
        scope.walk(item, steps, out)
    }

    fn items(&self, expression: &Expression) -> Result<Vec<Item>> {
        let mut found = Found::default();
        self.evaluate(expression, &mut found).map(|()| found.items)
    }

    pub fn operands(&self, expression: &Expression, unwraps: bool) -> Result<Vec<Item>> {
        let items = self.items(expression)?;
        Ok(match self.lax && unwraps {
            true => memory::collect(items.iter().flat_map(Item::as_list).map(Ok))?,
            false => items,
        })
    }

    fn signed(
        &self,
        sign: char,
        operand: &Expression,
        steps: &[Step],
        out: &mut Found,
    ) -> Result<()> {
        for item in self.operands(operand, true)? {
            match item {
                _ if out.is_done() => break,
                Item::Json(Jsonb::Number(number)) => {
                    let signed = if sign == '-' { number.neg() } else { number };
                    self.walk(Item::number(signed), steps, out)?
                }
                _ if out.first_only && steps.is_empty() => {}
                _ => bail!(
                    SQL_JSON_NUMBER_NOT_FOUND,
                    "operand of unary jsonpath operator {sign} is not a numeric value"
                ),
            }
        }
        Ok(())
    }

    fn arithmetic(&self, left: &Expression, operator: &str, right: &Expression) -> Result<Numeric> {
        let single = |items: &[Item], side| match items {
            [Item::Json(Jsonb::Number(number))] => Ok(number.clone()),
            _ => bail!(
                SINGLETON_SQL_JSON_ITEM_REQUIRED,
                "{side} operand of jsonpath operator {operator} is not a single numeric value"
            ),
        };
        let (left, right) = (self.operands(left, true)?, self.operands(right, true)?);
        let (left, right) = (single(&left, "left")?, single(&right, "right")?);
        match operator {
            "+" => left.add(&right),
            "-" => left.sub(&right),
            "*" => left.mul(&right),
            "/" => left.div(&right),
            _ => left.rem(&right),
        }
    }

    fn walk_each(
        &self,
        items: impl IntoIterator<Item = Item>,
        steps: &[Step],
        out: &mut Found,
    ) -> Result<()> {
        items
            .into_iter()
            .try_for_each(|item| self.walk(item, steps, out))
    }

    /// Applies `steps` to an item.
    fn walk(&self, item: Item, steps: &[Step], out: &mut Found) -> Result<()> {
        if out.is_done() {
            return Ok(());
        }
        let Some((step, rest)) = steps.split_first() else {
            memory::push(&mut out.items, item)?;
            return self.clock.env.check_interrupt();
        };
        // Each step may hold a list of the elements of an array.
        self.clock.env.check_interrupt()?;
        let takes_arrays = match step {
            Step::Method(name, _) => name == "type" || name == "size",
            _ => matches!(
                step,
                Step::AnyElement | Step::Elements(_) | Step::Descendants(..)
            ),
        };
        if !self.lax || takes_arrays {
            return self.apply(step, item, rest, out);
        }
        for element in item.as_list() {
            if !out.is_done() {
                self.apply(step, element, rest, out)?;
            }
        }
        Ok(())
    }

    fn missing(&self, error: Error) -> Result<()> {
        if self.forgiving { Ok(()) } else { Err(error) }
    }

    fn misapplied(&self, code: SqlState, step: &str, kind: &str) -> Result<()> {
        self.missing(Error::new(
            code,
            format!("jsonpath {step} can only be applied to an {kind}"),
        ))
    }

    fn apply(&self, step: &Step, item: Item, rest: &[Step], out: &mut Found) -> Result<()> {
        const NO_ARRAY: SqlState = SqlState::SQL_JSON_ARRAY_NOT_FOUND;
        let is_list = self.lax || matches!(item, Item::Json(Jsonb::Array(_)));
        match (step, &item) {
            (Step::Key(key), Item::Json(object @ Jsonb::Object(_))) => match object.get(key) {
                Some(value) => self.walk(Item::Json(value.clone()), rest, out),
                None => self.missing(error!(
                    SQL_JSON_MEMBER_NOT_FOUND,
                    "JSON object does not contain key \"{key}\""
                )),
            },
            (Step::Key(_), _) => self.misapplied(
                SqlState::SQL_JSON_MEMBER_NOT_FOUND,
                "member accessor",
                "object",
            ),
            (Step::AnyKey, Item::Json(Jsonb::Object(members))) => self.walk_each(
                members.iter().map(|member| Item::Json(member.1.clone())),
                rest,
                out,
            ),
            (Step::AnyKey, _) => self.misapplied(
                SqlState::SQL_JSON_OBJECT_NOT_FOUND,
                "wildcard member accessor",
                "object",
            ),
            (Step::AnyElement, _) if is_list => self.walk_each(item.as_list(), rest, out),
            (Step::AnyElement, _) => self.misapplied(NO_ARRAY, "wildcard array accessor", "array"),
            (Step::Elements(spans), _) if is_list => {
                self.elements(&item.as_list(), spans, rest, out)
            }
            (Step::Elements(_), _) => self.misapplied(NO_ARRAY, "array accessor", "array"),
            (Step::Descendants(from, to), _) => {
                let scope = Scope {
                    forgiving: true,
                    ..*self
                };
                let is_container =
                    matches!(&item, Item::Json(json) if json.kind() >= JsonKind::Array);
                let mut found = descendants(item, *from, *to)?.into_iter();
                if *from == 0 && is_container && self.is_silent {
                    // Postgres forgets a silent error at the container itself, and goes on inside.
                    scope
                        .walk_each(found.next(), rest, out)
                        .or_else(|error| is_about_data(&error).then_some(()).ok_or(error))?;
                }
                scope.walk_each(found, rest, out)
            }
            (Step::Filter(predicate), _) => match (Scope {
                current: &item,
                ..*self
            })
            .test(predicate)?
            {
                Some(true) => self.walk(item, rest, out),
                _ => Ok(()),
            },
            (Step::Method(name, arguments), _) => match name.as_str() {
                "size" if is_list => {
                    self.walk(Item::number(item.as_list().len() as i64), rest, out)
                }
                "size" => self.misapplied(NO_ARRAY, "item method .size()", "array"),
                "keyvalue" => self.pairs(&item, rest, out),
                _ => self.walk(
                    methods::call(name, arguments, &item, self.clock)?,
                    rest,
                    out,
                ),
            },
        }
    }

    fn pairs(&self, item: &Item, rest: &[Step], out: &mut Found) -> Result<()> {
        let Item::Json(object @ Jsonb::Object(members)) = item else {
            bail!(
                SQL_JSON_OBJECT_NOT_FOUND,
                "jsonpath item method .keyvalue() can only be applied to an object"
            );
        };
        let id = self.base.1 * 10_000_000_000 + offset_of(object, self.base.0) as i64;
        for (key, value) in members.iter() {
            let pair = Jsonb::object(vec![
                ("id".into(), Jsonb::Number(id.into())),
                ("key".into(), Jsonb::String(key.clone())),
                ("value".into(), value.clone()),
            ]);
            let base = (&pair, self.documents.replace(self.documents.get() + 1));
            Scope { base, ..*self }.walk(Item::Json(pair.clone()), rest, out)?;
        }
        Ok(())
    }

    fn elements(
        &self,
        items: &[Item],
        spans: &[(Expression, Option<Expression>)],
        rest: &[Step],
        out: &mut Found,
    ) -> Result<()> {
        let last = items.len() as i64 - 1;
        let invalid = |what| {
            error!(
                INVALID_SQL_JSON_SUBSCRIPT,
                "jsonpath array subscript is {what}"
            )
        };
        let position = |expression| match &(Scope { last, ..*self }).items(expression)?[..] {
            [Item::Json(Jsonb::Number(number))] => {
                (number.rescale(0, Rounding::TowardZero).to_i64())
                    .filter(|at| i32::try_from(*at).is_ok())
                    .ok_or_else(|| invalid("out of integer range"))
            }
            _ => Err(invalid("not a single numeric value")),
        };
        for (from, to) in spans {
            if out.is_done() {
                break;
            }
            let from = position(from)?;
            let to = to.as_ref().map_or(Ok(from), position)?;
            if from < 0 || from > to || to > last {
                self.missing(invalid("out of bounds"))?;
            }
            let chosen = (from.max(0)..=to.min(last)).map(|at| items[at as usize].clone());
            self.walk_each(chosen, rest, out)?;
        }
        Ok(())
    }
}

/// The items from one depth to another, outer ones first. From `last` to `last` means the scalars.
fn descendants(item: Item, from: u32, to: u32) -> Result<Vec<Item>> {
    let Item::Json(json) = &item else {
        return Ok((from == 0).then_some(item).into_iter().collect());
    };
    let wants_leaves = from == u32::MAX && to == u32::MAX;
    let (mut found, mut pending) = (Vec::new(), vec![(json, 0)]);
    while let Some((item, depth)) = pending.pop() {
        if depth >= from || (wants_leaves && depth > 0 && item.kind() < JsonKind::Array) {
            memory::push(&mut found, Item::Json(item.clone()))?;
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
    Ok(found)
}
