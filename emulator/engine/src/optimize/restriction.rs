//! What conditions say of a table's row, and which part of a B-tree that leaves.

use std::borrow::Cow;
use std::sync::Arc;

use emulator_types::{Type, Value, key_is_ordered};

use super::Planner;
use super::estimate::conjuncts;
use super::pushdown::see_through;
use crate::catalog::Index;
use crate::plan::{Callee, Comparison, Expr, IndexPath, KeyBound, NextKey, Op, Scan};

pub(super) enum Test<'a> {
    Compare(Comparison),
    /// A comparison of rows. It has the further fields, and is strict only once all are compared.
    Row(Comparison, Vec<(&'a Expr, &'a Expr)>),
    Member,
    NotNull,
    /// A built-in operator, and whether the subject is on its right.
    Operator(&'static str, bool),
}

/// What a condition says of one column, or of an expression over the row.
pub(super) struct Restriction<'a> {
    pub condition: &'a Expr,
    pub subject: &'a Expr,
    pub test: Test<'a>,
    pub value: Cow<'a, Expr>,
}

/// Two operands with the subject first, and whether they were swapped.
fn sides<'a>(scan: &Scan, operands: &'a [Expr]) -> Option<(&'a Expr, &'a Expr, bool)> {
    let [left, right] = operands else { return None };
    let orders = [(left, right, false), (right, left, true)];
    orders.into_iter().find(|(subject, value, _)| {
        scan.is_read_by(subject) && !scan.is_read_by(value) && !value.is_volatile()
    })
}

fn comparison<'a>(scan: &Scan, condition: &'a Expr) -> Option<(&'a Expr, Comparison, &'a Expr)> {
    let Op::Compare(comparison) = condition.op else {
        return None;
    };
    let (subject, value, is_swapped) = sides(scan, &condition.args)?;
    let comparison = if is_swapped {
        comparison.mirrored()
    } else {
        comparison
    };
    Some((subject, comparison, value))
}

/// The binder writes `(a, b) < (x, y)` as `CASE WHEN a = x THEN b < y ELSE a < x END`.
fn row_comparison<'a>(
    scan: &Scan,
    condition: &'a Expr,
) -> Option<(Comparison, Vec<(&'a Expr, &'a Expr)>)> {
    use Comparison::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual};
    let (Op::Case, [when, then, otherwise]) = (&condition.op, &condition.args[..]) else {
        let (subject, comparison, value) = comparison(scan, condition)?;
        return Some((comparison, vec![(subject, value)]));
    };
    let (subject, strict, value) = comparison(scan, otherwise)?;
    let (last, mut fields) = row_comparison(scan, then)?;
    fields.insert(0, (subject, value));
    let is_one_way = matches!(
        (strict, last),
        (Less, Less | LessOrEqual) | (Greater, Greater | GreaterOrEqual)
    );
    (is_one_way && comparison(scan, when)? == (subject, Equal, value)).then_some((last, fields))
}

/// Comparisons and lists are all that the rules for small tables go by.
pub(super) fn plain_restriction<'a>(scan: &Scan, condition: &'a Expr) -> Option<Restriction<'a>> {
    let (subject, test, value) = match condition.op {
        Op::Member { rows: false } => {
            let (subject, list, _) = sides(scan, &condition.args).filter(|it| !it.2)?;
            (subject, Test::Member, list)
        }
        _ => comparison(scan, condition).map(|it| (it.0, Test::Compare(it.1), it.2))?,
    };
    Some(Restriction {
        condition,
        subject,
        test,
        value: Cow::Borrowed(value),
    })
}

pub(super) fn restriction<'a>(scan: &Scan, condition: &'a Expr) -> Option<Restriction<'a>> {
    let equal = Test::Compare(Comparison::Equal);
    let truth = |value: bool| Cow::Owned(Expr::constant(value, Type::BOOL));
    let (subject, test, value) = match (&condition.op, &condition.args[..]) {
        (Op::Slot(_), _) => (condition, equal, truth(true)),
        (Op::Not, [subject]) => (subject, equal, truth(false)),
        (
            Op::IsBool {
                value: Some(value),
                negated: false,
            },
            [subject],
        ) => (subject, equal, truth(*value)),
        // A row whose fields are all null is null too, and any type of the catalog may be a row.
        (Op::IsNull { negated }, [subject]) if *negated || subject.ty.info().is_some() => {
            let test = if *negated { Test::NotNull } else { equal };
            (subject, test, Cow::Owned(Expr::null(subject.ty)))
        }
        (Op::Case, _) => {
            let (comparison, mut fields) = row_comparison(scan, condition)?;
            let (subject, value) = fields.remove(0);
            (subject, Test::Row(comparison, fields), Cow::Borrowed(value))
        }
        (Op::Call(call), operands) => {
            let Callee::Builtin(builtin) = call.callee else {
                return None;
            };
            let (subject, value, is_swapped) = sides(scan, operands)?;
            let test = Test::Operator(builtin.name, is_swapped);
            (subject, test, Cow::Borrowed(value))
        }
        _ => return plain_restriction(scan, condition),
    };
    Some(Restriction {
        condition,
        subject,
        test,
        value,
    })
}

/// The narrowest path through an index, and the conditions that it goes by.
pub(super) fn path_through<'a>(
    scan: &Scan,
    index: &Arc<Index>,
    restrictions: &[Restriction<'a>],
) -> (IndexPath, Vec<&'a Expr>) {
    use Comparison::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual};
    let (mut path, mut used) = (IndexPath::whole(index), Vec::new());
    for (position, key) in index.keys.iter().enumerate() {
        let mut find = |test: fn(&Test) -> bool| {
            let on_key =
                |it: &&Restriction| test(&it.test) && scan.is_key(index, position, it.subject);
            let matching = restrictions.iter().filter(on_key);
            let found = matching.max_by_key(|it| it.value.is_correlated())?;
            used.push(found.condition);
            Some(found)
        };
        if let Some(equal) = find(|test| matches!(test, Test::Compare(Equal))) {
            path.prefix.push(equal.value.clone().into_owned());
            continue;
        }
        if let Some(member) = find(|test| matches!(test, Test::Member)) {
            path.next = NextKey::Among(member.value.clone().into_owned());
            break;
        }
        if matches!(key.ty, Type::TEXT | Type::VARCHAR)
            && let Some(like) = find(|test| matches!(test, Test::Operator("~~", false)))
        {
            path.next = NextKey::Like(like.value.clone().into_owned());
            break;
        }
        let mut bounds = [None, None];
        if key_is_ordered(key.ty) {
            bounds = [
                find(|it| {
                    matches!(
                        it,
                        Test::Compare(Greater | GreaterOrEqual)
                            | Test::Row(Greater | GreaterOrEqual, _)
                    )
                }),
                find(|it| {
                    matches!(
                        it,
                        Test::Compare(Less | LessOrEqual) | Test::Row(Less | LessOrEqual, _)
                    )
                }),
            ];
        }
        if bounds.iter().any(Option::is_some) || find(|it| matches!(it, Test::NotNull)).is_some() {
            let bound = |it: Option<_>| it.map(|it| key_bound(scan, index, position, it));
            path.next = NextKey::Between(bounds.map(bound));
        }
        break;
    }
    (path, used)
}

fn key_bound(scan: &Scan, index: &Index, position: usize, restriction: &Restriction) -> KeyBound {
    let (comparison, fields) = match &restriction.test {
        Test::Row(comparison, fields) => (Some(*comparison), &fields[..]),
        Test::Compare(comparison) => (Some(*comparison), &[][..]),
        _ => (None, &[][..]),
    };
    let further = (position + 1..index.keys.len()).zip(fields);
    let further = further.take_while(|(at, (subject, _))| {
        key_is_ordered(index.keys[*at].ty) && scan.is_key(index, *at, subject)
    });
    let mut values = vec![restriction.value.clone().into_owned()];
    values.extend(further.map(|(_, (_, value))| (*value).clone()));
    KeyBound {
        strict: values.len() > fields.len()
            && matches!(comparison, Some(Comparison::Less | Comparison::Greater)),
        values,
    }
}

impl Planner<'_> {
    /// For a partial index, the conditions that show that it has every row that they keep.
    pub(super) fn proof<'a>(
        &mut self,
        scan: &Scan,
        index: &Index,
        conditions: &[&'a Expr],
        restrictions: &[Restriction<'a>],
    ) -> Option<Vec<&'a Expr>> {
        if index.predicate.is_none() {
            return Some(Vec::new());
        }
        let (_, predicate) = scan.predicates.iter().find(|it| it.0 == index.oid)?;
        let proofs = conjuncts([predicate]).into_iter().map(|part| {
            let same = conditions.iter().find(|it| **it == part).copied();
            same.or_else(|| {
                Some(
                    restrictions
                        .iter()
                        .find(|it| self.implies(it, part))?
                        .condition,
                )
            })
        });
        proofs.collect()
    }

    fn implies(&mut self, restriction: &Restriction, predicate: &Expr) -> bool {
        let Restriction { subject, value, .. } = restriction;
        let is_comparison = matches!(restriction.condition.op, Op::Compare(_));
        if is_comparison && predicate.op == (Op::IsNull { negated: true }) {
            return predicate.args[0] == **subject && subject.ty.info().is_some();
        }
        let (Test::Compare(Comparison::Equal), Some(slot)) = (&restriction.test, subject.as_slot())
        else {
            return false;
        };
        if !predicate.reads_any(&[slot]) || predicate.reads(&mut |other| other != slot) {
            return false;
        }
        let Some(known) = self.present_value(value) else {
            return false;
        };
        // Equal values of other kinds can differ: 1.0 and 1.00, or two cases of a `citext`.
        if !matches!(
            known,
            Value::Bool(_) | Value::Int(_) | Value::Text(_) | Value::Uuid(_) | Value::Enum(_)
        ) {
            return false;
        }
        // The proof holds only for this value, so a plan that rests on a parameter's is not cached.
        self.is_reusable &= value.as_constant().is_some();
        let mut predicate = predicate.clone();
        see_through(&mut predicate, &[(slot, Expr::constant(known, subject.ty))]);
        (self.present_value(&predicate)).is_some_and(|holds| holds.is_true())
    }
}
