//! Which rows a partition's bound takes, to see that it takes some and that no sibling does.

use emulator_syntax::ast::{PartitionBound, RangeBound, Statement, TableAction};
use emulator_types::{Result, Type, Value, bail};

use super::partition::evaluate;
use crate::catalog::{KeySource, Relation};
use crate::ddl::Editor;

#[derive(PartialEq, PartialOrd)]
enum Limit {
    Least,
    At(Value),
    Greatest,
}

enum Extent {
    Default,
    List(Vec<Value>),
    Range([Vec<Limit>; 2]),
    Hash { modulus: i64, remainder: i64 },
}

impl Extent {
    fn of(session: &mut dyn Editor, types: &[Type], bound: &PartitionBound) -> Result<Extent> {
        Ok(match bound {
            PartitionBound::Default => Extent::Default,
            PartitionBound::List(sources) => {
                let values = sources.iter().map(|it| evaluate(session, it, types[0]));
                Extent::List(values.collect::<Result<_>>()?)
            }
            PartitionBound::Range { from, to } => {
                Extent::Range([limits(session, types, from)?, limits(session, types, to)?])
            }
            &PartitionBound::Hash { modulus, remainder } => Extent::Hash { modulus, remainder },
        })
    }

    fn overlaps(&self, other: &Extent) -> Result<bool> {
        Ok(match (self, other) {
            (Extent::Default, Extent::Default) => true,
            (Extent::List(own), Extent::List(others)) => own.iter().any(|it| others.contains(it)),
            (Extent::Range([from, to]), Extent::Range([other_from, other_to])) => {
                from < other_to && other_from < to
            }
            (
                Extent::Hash {
                    modulus: a,
                    remainder: own,
                },
                Extent::Hash {
                    modulus: b,
                    remainder: others,
                },
            ) => {
                let least = a.min(b);
                if a.max(b) % least != 0 {
                    bail!(
                        INVALID_OBJECT_DEFINITION,
                        "every hash partition modulus must be a factor of the next larger modulus"
                    );
                }
                own % least == others % least
            }
            _ => false,
        })
    }
}

fn limits(session: &mut dyn Editor, types: &[Type], end: &[RangeBound]) -> Result<Vec<Limit>> {
    let mut limits = Vec::new();
    for (part, ty) in end.iter().zip(types) {
        let limit = match part {
            RangeBound::MinValue => Limit::Least,
            RangeBound::MaxValue => Limit::Greatest,
            RangeBound::Value(source) => Limit::At(evaluate(session, source, *ty)?),
        };
        let word = match (limits.last(), &limit) {
            (_, Limit::At(Value::Null)) => bail!(
                INVALID_OBJECT_DEFINITION,
                "cannot specify NULL in range bound"
            ),
            (Some(Limit::Least), it) if *it != Limit::Least => "MINVALUE",
            (Some(Limit::Greatest), it) if *it != Limit::Greatest => "MAXVALUE",
            _ => {
                limits.push(limit);
                continue;
            }
        };
        bail!(
            DATATYPE_MISMATCH,
            "every bound following {word} must also be {word}"
        );
    }
    Ok(limits)
}

/// A bound from the text that the catalog keeps.
fn parse(text: &str) -> Option<PartitionBound> {
    let mut parsed =
        emulator_syntax::parse_statements(&format!("alter table t attach partition p {text}"))
            .ok()?;
    let Statement::AlterTable(mut alter) = parsed.pop()?.statement else {
        return None;
    };
    match alter.actions.pop()? {
        TableAction::AttachPartition { bound, .. } => Some(bound),
        _ => None,
    }
}

/// Fails for a bound, of the right form for its parent, that is empty or meets another.
pub fn require_room(
    session: &mut dyn Editor,
    parent: &Relation,
    name: &str,
    bound: &PartitionBound,
) -> Result<()> {
    let keys = parent.partition_key.iter().flat_map(|it| &it.keys);
    let types: Vec<_> = keys
        .map(|key| match key {
            KeySource::Column(at) => parent.columns[*at].ty,
            KeySource::Expression(expression) => expression.result_type(),
        })
        .collect();
    let own = Extent::of(session, &types, bound)?;
    if matches!(&own, Extent::Range([from, to]) if from >= to) {
        bail!(
            INVALID_OBJECT_DEFINITION,
            "empty range bound specified for partition \"{name}\""
        );
    }
    for sibling in session.catalog().clone().partitions(parent.oid) {
        let written = sibling.partition.as_ref().and_then(|it| parse(&it.bound));
        // Its dates may have been printed in a style that this session cannot read.
        let Some(other) = written.and_then(|it| Extent::of(session, &types, &it).ok()) else {
            continue;
        };
        match (own.overlaps(&other)?, &own) {
            (false, _) => {}
            (true, Extent::Default) => bail!(
                INVALID_OBJECT_DEFINITION,
                "partition \"{name}\" conflicts with existing default partition \"{}\"",
                sibling.name
            ),
            (true, _) => bail!(
                INVALID_OBJECT_DEFINITION,
                "partition \"{name}\" would overlap partition \"{}\"",
                sibling.name
            ),
        }
    }
    Ok(())
}
