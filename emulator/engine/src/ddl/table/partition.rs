//! Partitioned tables. The root holds every row; a partition is a condition on them.

use emulator_syntax::ast::{
    Expr, PartitionBound, PartitionBy, PartitionStrategy, RangeBound, Sourced,
};
use emulator_syntax::{quote_identifier, quote_literal};
use emulator_types::{Error, Result, Type, Value, bail, error};

use super::{index, partition_bound, partition_index, partition_rules, trigger_firing, tuning};
use crate::bind;
use crate::catalog::{
    Acl, Catalog, Column, Definition, DefinitionKind, Index, KeySource, Oid, Partition,
    PartitionKey, Relation,
};
use crate::ddl::expression::{columns_read, define_text};
use crate::ddl::{Editor, current, edit};
use crate::execute::{all_rows, peek_rows, write};
use crate::outcome::Row;

const DEFAULT_BOUND: &str = "DEFAULT";

/// Applies `PARTITION BY`.
pub fn set_key(session: &mut dyn Editor, table: Oid, written: &PartitionBy) -> Result<()> {
    let strategy = match written.strategy {
        PartitionStrategy::List if written.keys.len() > 1 => {
            bail!(
                INVALID_OBJECT_DEFINITION,
                "cannot use \"list\" partition strategy with more than one column"
            )
        }
        PartitionStrategy::List => "list",
        PartitionStrategy::Range => "range",
        PartitionStrategy::Hash => "hash",
    };
    let relation = current(session, table)?;
    let keys = index::define_keys(session, &relation, &written.keys)?;
    partition_rules::require_valid_keys(session, strategy, &keys)?;
    for key in &keys {
        let implied = match &key.source {
            crate::catalog::KeySource::Column(at) => session
                .catalog()
                .column_collation(&relation.columns[*at])
                .and_then(|it| it.declared()),
            crate::catalog::KeySource::Expression(expression) => expression.collation(session)?,
        };
        if key
            .collation
            .as_ref()
            .and_then(|it| it.declared())
            .or(implied)
            .is_some()
        {
            return Err(emulator_types::Error::unsupported(
                "a partition key under a user-defined collation",
            ));
        }
    }
    let key = PartitionKey {
        in_full: keys.clone(),
        strategy: strategy.into(),
        keys: keys.into_iter().map(|key| key.source).collect(),
    };
    edit(session, table, |table| table.partition_key = Some(key));
    Ok(())
}

/// The columns of a new partition.
pub fn inherited_columns(parent: &Relation) -> Vec<Column> {
    let inherit = |column: &Column| Column {
        acl: Acl::default(),
        comment: None,
        tuning: tuning::passed_on(column.tuning.as_deref(), true, true),
        ..column.clone()
    };
    parent.columns.iter().map(inherit).collect()
}

/// Gives a table's partitions its columns as they now are. Each keeps its own defaults, generation
/// expressions and `NOT NULL`.
pub fn share_columns(session: &mut dyn Editor, table: Oid) -> Result<()> {
    let parent = current(session, table)?;
    if parent.partition_key.is_none() {
        return Ok(());
    }
    let children: Vec<_> = session.catalog().partitions(table).cloned().collect();
    for child in children {
        let mut columns = inherited_columns(&parent);
        for (new, old) in columns
            .iter_mut()
            .zip(&child.columns)
            .filter(|(new, _)| !new.dropped)
        {
            (new.acl, new.comment) = (old.acl.clone(), old.comment.clone());
            new.tuning = old.tuning.clone();
            new.not_null |= old.not_null;
            if (new.ty, new.typmod) == (old.ty, old.typmod) {
                (new.default, new.generated) = (old.default.clone(), old.generated.clone());
            }
        }
        edit(session, child.oid, |child| child.columns = columns);
        share_columns(session, child.oid)?;
    }
    Ok(())
}

/// Fails if a column that is to be dropped or altered, as `verb` says, is in the partition key.
pub fn require_not_key(
    session: &dyn Editor,
    table: &Relation,
    at: usize,
    verb: &str,
) -> Result<()> {
    if table.partition_key.is_some() {
        (session.catalog().partitions(table.oid))
            .try_for_each(|it| require_not_key(session, it, at, verb))?;
    }
    let reads = |key: &KeySource| match key {
        KeySource::Column(column) => *column == at,
        KeySource::Expression(expression) => columns_read(expression, table.oid).contains(&at),
    };
    if table
        .partition_key
        .as_ref()
        .is_some_and(|key| key.keys.iter().any(reads))
    {
        let (column, table) = (table.column_name(at), &table.name);
        bail!(
            INVALID_TABLE_DEFINITION,
            "cannot {verb} column \"{column}\" because it is part of the partition key of relation \"{table}\""
        );
    }
    Ok(())
}

/// Fails for a unique index that leaves out part of the partition key.
pub fn require_key_covered(table: &Relation, index: &Index) -> Result<()> {
    let is_covered = |key: &KeySource| {
        key.column().is_some()
            && index
                .keys
                .iter()
                .any(|own| own.source.column() == key.column())
    };
    if table
        .partition_key
        .as_ref()
        .is_some_and(|key| !key.keys.iter().all(is_covered))
    {
        bail!(
            FEATURE_NOT_SUPPORTED,
            "unique constraint on partitioned table must include all partitioning columns"
        );
    }
    Ok(())
}

/// Fails for an exclusion constraint that could set rows of two partitions against each other.
pub fn require_key_equal(table: &Relation, index: &Index, operators: &[String]) -> Result<()> {
    require_key_covered(table, index)?;
    for at in table
        .partition_key
        .iter()
        .flat_map(|it| &it.keys)
        .filter_map(KeySource::column)
    {
        let mut own = index
            .keys
            .iter()
            .zip(operators)
            .filter(|(key, _)| key.source.column() == Some(at));
        if let Some((_, operator)) = own.next().filter(|(_, it)| *it != "=") {
            bail!(
                FEATURE_NOT_SUPPORTED,
                "cannot match partition key to index on column \"{}\" using non-equal operator \"{operator}\"",
                table.column_name(at)
            );
        }
    }
    Ok(())
}

/// Makes a table a partition, and moves its rows into the root.
pub fn attach(
    session: &mut dyn Editor,
    parent: Oid,
    child: Oid,
    bound: &PartitionBound,
) -> Result<()> {
    let (parent, table) = (current(session, parent)?, current(session, child)?);
    require_attachable(session, &parent, &table)?;
    let Bound { text, condition } = Bound::new(session, &parent, bound)?;
    partition_bound::require_room(session, &parent, &table.name, bound)?;
    let condition = define_text(
        session,
        condition,
        Some(parent.oid),
        DefinitionKind::Check,
        None,
    )?;

    let rows = take_rows(session, child)?;
    if text != DEFAULT_BOUND {
        for row in peek_rows(session, parent.oid)? {
            if condition.evaluate(session, &[&row])?.is_true() {
                bail!(
                    CHECK_VIOLATION,
                    "updated partition constraint for default partition would be violated by some row"
                );
            }
        }
    }
    edit(session, child, |child| {
        child.partition = Some(Partition {
            parent: parent.oid,
            bound: text,
            condition,
        })
    });
    trigger_firing::inherit(session, &parent, &table);
    share_columns(session, parent.oid)?;
    refresh_default(session, parent.oid)?;
    let Some(partition) = &current(session, child)?.partition else {
        return Ok(());
    };
    for row in &rows {
        if !partition.condition.evaluate(session, &[row])?.is_true() {
            bail!(
                CHECK_VIOLATION,
                "partition constraint of relation \"{}\" is violated by some row",
                table.name
            );
        }
    }
    write::replace_rows(session, child, rows)
}

fn require_attachable(session: &dyn Editor, parent: &Relation, table: &Relation) -> Result<()> {
    if parent.partition_key.is_none() {
        bail!(
            INVALID_OBJECT_DEFINITION,
            "\"{}\" is not partitioned",
            parent.name
        );
    }
    crate::ddl::object::resolve::require_kind(table, crate::catalog::RelationKind::Table)?;
    if table.partition.is_some() {
        bail!(
            WRONG_OBJECT_TYPE,
            "\"{}\" is already a partition",
            table.name
        );
    }
    if session
        .catalog()
        .partition_root(&*current(session, parent.oid)?)
        .oid
        == table.oid
    {
        bail!(DUPLICATE_TABLE, "circular inheritance not allowed");
    }
    let layout = |table: &Relation| -> Vec<_> {
        table
            .live_columns()
            .map(|(at, column)| (at, column.name.clone(), column.ty))
            .collect()
    };
    if layout(parent) != layout(table) {
        return Err(Error::unsupported(
            "attaching a partition whose columns are in another order than its parent's",
        ));
    }
    Ok(())
}

fn take_rows(session: &mut dyn Editor, table: Oid) -> Result<Vec<Row>> {
    let rows = all_rows(session, table)?
        .into_iter()
        .map(|(_, row)| row)
        .collect();
    write::replace_rows(session, table, Vec::new())?;
    Ok(rows)
}

/// Makes a partition a table of its own, with its rows.
pub fn detach(session: &mut dyn Editor, parent: &Relation, child: &Relation) -> Result<()> {
    if child
        .partition
        .as_ref()
        .is_none_or(|partition| partition.parent != parent.oid)
    {
        bail!(
            UNDEFINED_TABLE,
            "relation \"{}\" is not a partition of relation \"{}\"",
            child.name,
            parent.name
        );
    }
    let rows = take_rows(session, child.oid)?;
    if !rows.is_empty() {
        partition_rules::require_unreferenced(session, parent, child)?;
    }
    edit(session, child.oid, |child| {
        child.partition = None;
        child
            .columns
            .iter_mut()
            .for_each(|column| column.identity = None);
    });
    refresh_default(session, parent.oid)?;
    partition_index::release(session, child.oid);
    partition_rules::keep_constraints(session, parent, child.oid)?;
    write::replace_rows(session, child.oid, rows)
}

/// If an object that is about to be dropped is a partition, takes its rows out of the root.
pub fn before_drop(session: &mut dyn Editor, object: Oid) -> Result<()> {
    match session.catalog().relation(object) {
        Some(table) if table.partition.is_some() => {
            write::replace_rows(session, object, Vec::new())
        }
        _ => Ok(()),
    }
}

/// The partition that takes the rows that its siblings leave.
pub fn default_partition(catalog: &Catalog, parent: Oid) -> Option<Oid> {
    let is_default = |it: &Partition| it.bound == DEFAULT_BOUND;
    let default = catalog
        .partitions(parent)
        .find(|it| it.partition.as_ref().is_some_and(is_default));
    default.map(|it| it.oid)
}

/// Gives the default partition, if there is one, whatever its siblings now leave.
pub fn refresh_default(session: &mut dyn Editor, parent: Oid) -> Result<()> {
    let catalog = session.catalog().clone();
    let partitions = catalog
        .partitions(parent)
        .filter_map(|child| Some((child.oid, child.partition.as_ref()?)));
    let (default, others): (Vec<_>, Vec<_>) =
        partitions.partition(|(_, partition)| partition.bound == DEFAULT_BOUND);
    let (Some((default, _)), Some(_)) = (default.first(), catalog.relation(parent)) else {
        return Ok(());
    };
    let mut text = String::from("true");
    for (_, other) in others {
        text += &format!(" and not ({})", other.condition.deparse(session)?);
    }
    let condition = define_text(session, text, Some(parent), DefinitionKind::Check, None)?;
    edit(session, *default, |child| {
        child.partition = Some(Partition {
            parent,
            bound: DEFAULT_BOUND.into(),
            condition,
        })
    });
    Ok(())
}

/// A partition's bound, with its values computed.
struct Bound {
    /// As `pg_get_expr` prints it.
    text: String,
    /// SQL over the parent's columns.
    condition: String,
}

/// The SQL text and type of one part of a partition key.
type Key = (String, Type);

impl Bound {
    fn new(session: &mut dyn Editor, parent: &Relation, written: &PartitionBound) -> Result<Bound> {
        let Some(PartitionKey {
            strategy,
            keys: sources,
            ..
        }) = &parent.partition_key
        else {
            return Err(Error::internal("the table has no partition key"));
        };
        let mut keys = Vec::new();
        for source in sources {
            keys.push(match source {
                KeySource::Column(at) => (
                    quote_identifier(parent.column_name(*at)).into_owned(),
                    parent.columns[*at].ty,
                ),
                KeySource::Expression(expression) => (
                    format!("({})", Definition::deparse(expression, session)?),
                    expression.result_type(),
                ),
            });
        }
        match (strategy.as_str(), written) {
            ("list" | "range", PartitionBound::Default) => Ok(Bound {
                text: DEFAULT_BOUND.into(),
                condition: "true".into(),
            }),
            ("list", PartitionBound::List(values)) => Bound::list(session, &keys[0], values),
            ("range", PartitionBound::Range { from, to }) => Bound::range(session, &keys, from, to),
            ("hash", PartitionBound::Hash { modulus, remainder })
                if (0..*modulus).contains(remainder) =>
            {
                let keys: Vec<_> = keys.into_iter().map(|(text, _)| text).collect();
                // The first format hashed the keys' text. A table that has such partitions keeps to it.
                let mut siblings = session
                    .catalog()
                    .partitions(parent.oid)
                    .flat_map(|it| &it.partition);
                let condition = match siblings.any(|it| it.condition.sql().starts_with("abs(")) {
                    true => format!(
                        "abs(hashtext(coalesce({}::text, ''))::int8) % {modulus} = {remainder}",
                        keys.join("::text || ")
                    ),
                    false => format!(
                        "pg_catalog.satisfies_hash_partition('{}'::oid, {modulus}, {remainder}, {})",
                        parent.oid,
                        keys.join(", ")
                    ),
                };
                Ok(Bound {
                    text: format!("FOR VALUES WITH (modulus {modulus}, remainder {remainder})"),
                    condition,
                })
            }
            ("hash", PartitionBound::Default) => bail!(
                INVALID_TABLE_DEFINITION,
                "a hash-partitioned table may not have a default partition"
            ),
            ("hash", PartitionBound::Hash { modulus: ..=0, .. }) => bail!(
                INVALID_TABLE_DEFINITION,
                "modulus for hash partition must be an integer value greater than zero"
            ),
            ("hash", PartitionBound::Hash { .. }) => bail!(
                INVALID_TABLE_DEFINITION,
                "remainder for hash partition must be less than modulus"
            ),
            _ => Err(error!(
                INVALID_TABLE_DEFINITION,
                "invalid bound specification for a {strategy} partition"
            )),
        }
    }

    fn list(session: &mut dyn Editor, (key, ty): &Key, sources: &[Sourced<Expr>]) -> Result<Bound> {
        let values = sources
            .iter()
            .map(|source| evaluate(session, source, *ty))
            .collect::<Result<Vec<_>>>()?;
        let literals: Vec<_> = values
            .iter()
            .map(|value| literal(session, value, *ty))
            .collect();
        let (literals, takes_null) = (literals.join(", "), values.iter().any(Value::is_null));
        Ok(Bound {
            text: format!("FOR VALUES IN ({literals})"),
            condition: format!("coalesce({key} in ({literals}), {takes_null} and {key} is null)"),
        })
    }

    fn range(
        session: &mut dyn Editor,
        keys: &[Key],
        from: &[RangeBound],
        to: &[RangeBound],
    ) -> Result<Bound> {
        let mut conditions: Vec<_> = keys
            .iter()
            .map(|(key, _)| format!("{key} is not null"))
            .collect();
        let mut texts = Vec::new();
        for (word, end) in [("FROM", from), ("TO", to)] {
            if end.len() != keys.len() {
                bail!(
                    INVALID_TABLE_DEFINITION,
                    "{word} must specify exactly one value per partitioning column"
                );
            }
            let (mut values, mut printed) = (Vec::new(), Vec::new());
            for (part, (_, ty)) in end.iter().zip(keys) {
                printed.push(match part {
                    RangeBound::MinValue => "MINVALUE".into(),
                    RangeBound::MaxValue => "MAXVALUE".into(),
                    RangeBound::Value(source) => {
                        values.push(evaluate(session, source, *ty)?);
                        literal(session, &values[values.len() - 1], *ty)
                    }
                });
            }
            // After MAXVALUE, an end lies just past every row that has the values before it.
            let past = end.contains(&RangeBound::MaxValue);
            let operator =
                [["<", "<="], [">=", ">"]][usize::from(word == "FROM")][usize::from(past)];
            if !values.is_empty() {
                let names: Vec<_> = keys[..values.len()]
                    .iter()
                    .map(|(key, _)| key.as_str())
                    .collect();
                conditions.push(format!(
                    "({}) {operator} ({})",
                    names.join(", "),
                    printed[..values.len()].join(", ")
                ));
            }
            texts.push(format!("{word} ({})", printed.join(", ")));
        }
        Ok(Bound {
            text: format!("FOR VALUES {}", texts.join(" ")),
            condition: conditions.join(" and "),
        })
    }
}

/// The value of a part of a bound.
pub fn evaluate(session: &mut dyn Editor, source: &Sourced<Expr>, ty: Type) -> Result<Value> {
    bind::define_expression(
        session,
        source,
        None,
        DefinitionKind::Default,
        Some((ty, -1)),
    )?
    .evaluate(session, &[])
}

fn literal(session: &dyn Editor, value: &Value, ty: Type) -> String {
    match value {
        Value::Null => "NULL".into(),
        Value::Bool(value) => value.to_string(),
        Value::Int(value) if *value >= 0 && ty == Type::INT4 => value.to_string(),
        value => match emulator_types::print(value, session) {
            text if ty == Type::NUMERIC && text.contains('.') && !text.starts_with('-') => text,
            text => quote_literal(&text),
        },
    }
}
