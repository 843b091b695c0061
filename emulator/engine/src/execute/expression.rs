//! Evaluating expressions.

use std::cmp::Ordering;

use emulator_syntax::ast::JsonKind;
use emulator_types::{Array, Error, Jsonb, Record, Result, Value, bail, check_parts};
use foldhash::HashSet;

use super::compare::order;
use super::{Flow, Run};
use crate::outcome::Row;
use crate::plan::{Comparison, Expr, Op, Subquery, SubqueryKind};

impl Run<'_> {
    /// The value of an expression that needs no work.
    #[inline(always)]
    pub(super) fn peek<'v>(&'v self, expr: &'v Expr) -> Option<&'v Value> {
        match &expr.op {
            Op::Slot(slot) => Some(&self.slots[*slot]),
            Op::Const(constant) => Some(&constant.0),
            Op::Parameter(index) => self.parameters.get(*index),
            Op::Once(index) => self.once[*index].value.as_ref(),
            Op::Field(at) => match expr.args[0].op {
                Op::Parameter(index) => self.parameters.get(index)?.as_record()?.values.get(*at),
                _ => None,
            },
            _ => None,
        }
    }

    pub(super) fn value(&mut self, expr: &Expr) -> Result<Value> {
        let args = &expr.args[..];
        match &expr.op {
            Op::Const(constant) => Ok(constant.0.clone()),
            Op::Slot(slot) => Ok(self.slots[*slot].clone()),
            Op::Parameter(index) => Ok(self.parameters.get(*index).cloned().unwrap_or_default()),
            Op::Operand(depth) => Ok(self
                .operands
                .iter()
                .nth_back(*depth)
                .cloned()
                .unwrap_or_default()),
            Op::Once(index) => self.once(*index, &args[0]),
            Op::Call(_) if let Some(number) = self.arithmetic(expr) => Ok(Value::Int(number)),
            Op::Call(call) => self.call(call, args),
            Op::Cast(cast) => self
                .value(&args[0])
                .and_then(|value| self.convert(&cast.conversion, value)),
            Op::Compare(comparison) => self
                .comparison(*comparison, &args[0], &args[1])
                .map(Value::from),
            Op::And => self.junction(args, false),
            Op::Or => self.junction(args, true),
            Op::Case => self.case(args),
            Op::Coalesce => self.coalesce(args),
            Op::Member { rows } => self.member(&args[0], &args[1], *rows),
            Op::Quantified { all } => self.quantified([&args[0], &args[1], &args[2]], *all),
            Op::Subquery(subquery) => self.subquery(subquery),
            Op::JsonQuery(query) => self.json_query(query, expr),
            Op::With | Op::NullIf => self.over_operand(expr),
            Op::Field(_) if let Some(field) = self.peek(expr) => Ok(field.clone()),
            Op::Not | Op::IsNull { .. } | Op::IsBool { .. } | Op::Field(_) | Op::Keyword(_) => {
                self.value(&args[0]).map(|value| unary(&expr.op, value))
            }
            _ => self
                .values(args)
                .and_then(|values| self.apply(expr, values)),
        }
    }

    pub(super) fn values(&mut self, exprs: &[Expr]) -> Result<Row> {
        let mut values = Row::with_capacity(exprs.len());
        for expr in exprs {
            values.push(match expr.op {
                Op::Slot(slot) => self.slots[slot].clone(),
                _ => self.value(expr)?,
            });
        }
        Ok(values)
    }

    /// As [`Self::values`], in the place of what `values` has.
    #[inline(always)]
    pub(super) fn values_into(&mut self, exprs: &[Expr], values: &mut Row) -> Result<()> {
        values.clear();
        for expr in exprs {
            values.push(self.value(expr)?);
        }
        Ok(())
    }

    pub(super) fn holds(&mut self, condition: &Expr) -> Result<bool> {
        match (&condition.op, &condition.args[..]) {
            (Op::Compare(comparison), [left, right]) => {
                Ok(self.comparison(*comparison, left, right)? == Some(true))
            }
            _ => Ok(self.value(condition)?.is_true()),
        }
    }

    #[inline(always)]
    pub(super) fn all_hold(&mut self, conditions: &[Expr]) -> Result<bool> {
        for condition in conditions {
            if !self.holds(condition)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(super) fn with_operand(
        &mut self,
        operand: Value,
        work: impl FnOnce(&mut Self) -> Result<Value>,
    ) -> Result<Value> {
        self.operands.push(operand);
        let result = work(self);
        self.operands.pop();
        result
    }

    /// The operations that need all their operands.
    fn apply(&mut self, expr: &Expr, values: Row) -> Result<Value> {
        Ok(match (&expr.op, &values[..]) {
            (Op::IsDistinct, [left, right]) => (left != right).into(),
            (Op::IsJson { kind, unique_keys }, [value]) => {
                is_json(value, *kind, *unique_keys)?.into()
            }
            (Op::Collate(_), [value]) => value.clone(),
            (Op::Collated(collating), _) => collating.apply(&values)?,
            (Op::Extreme(wanted), _) => extreme(values, *wanted, expr.bytewise),
            (
                Op::Array {
                    element,
                    nested: false,
                },
                _,
            ) => {
                check_parts(&values)?;
                Array::new(*element, values).into()
            }
            (Op::Array { element, .. }, _) => Array::stack(*element, &values)?.into(),
            (Op::Row(shape), _) => {
                Record::check_depth(&values)?;
                Record::new(shape.clone(), values).into()
            }
            (Op::SetField(shape, at), [record, value]) => {
                super::subscript::set_field(record, shape, *at, value.clone())
            }
            (Op::Subscript(kinds), [container, subscripts @ ..]) => {
                super::subscript::get(container, kinds, subscripts)
            }
            (Op::SetSubscript(element, kinds), [container, value, subscripts @ ..]) => {
                let is_jsonb = expr.ty == emulator_types::Type::JSONB;
                super::subscript::set(
                    container,
                    (!is_jsonb).then_some(*element),
                    kinds,
                    subscripts,
                    value,
                )?
            }
            (Op::NextValue(sequence), _) => {
                super::sequences::nextval(self.session, *sequence)?.into()
            }
            (Op::Role { session }, _) => {
                let role = if *session {
                    self.session.session_role()
                } else {
                    self.session.current_role()
                };
                self.session.catalog().role_name(role).into()
            }
            (op, _) => return Err(Error::internal(format!("{op:?} has the wrong operands"))),
        })
    }

    fn once(&mut self, index: usize, expr: &Expr) -> Result<Value> {
        if let Some(value) = &self.once[index].value {
            return Ok(value.clone());
        }
        let value = self.value(expr)?;
        Ok(self.once[index].value.insert(value).clone())
    }

    #[inline(always)]
    fn comparison(
        &mut self,
        comparison: Comparison,
        left: &Expr,
        right: &Expr,
    ) -> Result<Option<bool>> {
        let test = |a: &Value, b: &Value| match (a, b, comparison) {
            (Value::Int(a), Value::Int(b), _) => Some(comparison.holds(a.cmp(b))),
            (Value::Null, ..) | (_, Value::Null, _) => None,
            (.., Comparison::Equal) => Some(a == b),
            (.., Comparison::NotEqual) => Some(a != b),
            _ => Some(comparison.holds(order(a, b, left.bytewise || right.bytewise))),
        };
        Ok(match (self.peek(left), self.peek(right)) {
            (Some(a), Some(b)) => test(a, b),
            _ => test(&self.value(left)?, &self.value(right)?),
        })
    }

    /// AND or OR, which ends at the first operand that is `decisive`.
    fn junction(&mut self, operands: &[Expr], decisive: bool) -> Result<Value> {
        let mut result = Value::Bool(!decisive);
        for operand in operands {
            match self.value(operand)? {
                Value::Bool(value) if value == decisive => return Ok(Value::Bool(decisive)),
                Value::Null => result = Value::Null,
                _ => {}
            }
        }
        Ok(result)
    }

    fn case(&mut self, args: &[Expr]) -> Result<Value> {
        for branch in args.chunks_exact(2) {
            if self.holds(&branch[0])? {
                return self.value(&branch[1]);
            }
        }
        self.value(&args[args.len() - 1])
    }

    fn coalesce(&mut self, args: &[Expr]) -> Result<Value> {
        for arg in args {
            let value = self.value(arg)?;
            if !value.is_null() {
                return Ok(value);
            }
        }
        Ok(Value::Null)
    }

    fn over_operand(&mut self, expr: &Expr) -> Result<Value> {
        let operand = self.value(&expr.args[0])?;
        let result = self.with_operand(operand.clone(), |run| run.value(&expr.args[1]))?;
        Ok(match expr.op {
            Op::With => result,
            _ if result.is_true() => Value::Null,
            _ => operand,
        })
    }

    fn subquery(
        &mut self,
        Subquery {
            kind, plan, output, ..
        }: &Subquery,
    ) -> Result<Value> {
        if *kind == SubqueryKind::Exists {
            self.expected_rows = Some(1);
            return Ok((self.plan(plan, &mut |_| Ok(Flow::Stop))? == Flow::Stop).into());
        }
        if *kind == SubqueryKind::Scalar {
            let mut only = None;
            self.each(plan, |run| {
                if only.is_some() {
                    bail!(
                        CARDINALITY_VIOLATION,
                        "more than one row returned by a subquery used as an expression"
                    );
                }
                only = Some(run.value(output)?);
                run.budget().check()
            })?;
            return Ok(only.unwrap_or_default());
        }
        let mut values = Row::new();
        self.each(plan, |run| {
            values.push(run.value(output)?);
            run.budget().check()
        })?;
        check_parts(&values)?;
        Ok(match kind {
            SubqueryKind::Stack(element) => Array::stack(*element, &values)?.into(),
            _ => Array::new(output.ty, values).into(),
        })
    }
}

fn unary(op: &Op, value: Value) -> Value {
    match (op, &value) {
        (Op::Not, _) => value.as_bool().map(|value| !value).into(),
        (Op::IsNull { negated }, Value::Record(row)) => {
            row.values.iter().all(|it| it.is_null() != *negated).into()
        }
        (Op::IsNull { negated }, _) => (value.is_null() != *negated).into(),
        (
            Op::IsBool {
                value: wanted,
                negated,
            },
            _,
        ) => ((value.as_bool() == *wanted) != *negated).into(),
        (Op::Field(at), Value::Record(row)) => row.values.get(*at).cloned().unwrap_or_default(),
        _ => value,
    }
}

/// The first value that no other is beyond, leaving nulls aside.
pub(super) fn extreme(
    values: impl IntoIterator<Item = Value>,
    wanted: Ordering,
    bytewise: bool,
) -> Value {
    let known = values.into_iter().filter(|value| !value.is_null());
    known
        .reduce(|best, next| {
            if order(&next, &best, bytewise) == wanted {
                next
            } else {
                best
            }
        })
        .unwrap_or_default()
}

fn is_json(value: &Value, kind: JsonKind, unique_keys: bool) -> Result<Option<bool>> {
    let document = match value {
        Value::Jsonb(document) => Ok(document.clone()),
        Value::Null => return Ok(None),
        text => Jsonb::parse(text.text()?),
    };
    let is_kind = match (document, kind) {
        (Err(error), _) => error.unless_past_a_limit().map(|_| false)?,
        (Ok(Jsonb::Array(_)), _) => matches!(kind, JsonKind::Array | JsonKind::Value),
        (Ok(Jsonb::Object(_)), _) => matches!(kind, JsonKind::Object | JsonKind::Value),
        _ => matches!(kind, JsonKind::Scalar | JsonKind::Value),
    };
    Ok(Some(
        is_kind && !(unique_keys && value.as_text().is_some_and(repeats_a_key)),
    ))
}

/// Whether an object in valid JSON text has one key twice.
fn repeats_a_key(json: &str) -> bool {
    let (mut objects, mut last_string) = (Vec::<HashSet<String>>::new(), String::new());
    let mut rest = json;
    while let Some(at) = rest.find(['{', '}', ':', '"']) {
        let mut length = 1;
        match rest.as_bytes()[at] {
            b'{' => objects.push(HashSet::default()),
            b'}' => drop(objects.pop()),
            b':' if objects
                .last_mut()
                .is_some_and(|keys| !keys.insert(last_string.clone())) =>
            {
                return true;
            }
            b'"' => {
                let mut strings = serde_json::Deserializer::from_str(&rest[at..]).into_iter();
                last_string = strings.next().and_then(Result::ok).unwrap_or_default();
                length = strings.byte_offset().max(1);
            }
            _ => {}
        }
        rest = &rest[at + length..];
    }
    false
}
