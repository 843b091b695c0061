//! Statistics targets, storage, compression and clustering: checked and kept, so that dumps have them.

use emulator_syntax::ast::{self, NamedOption};
use emulator_types::{Result, Type, bail, error};

use crate::bind::type_name;
use crate::catalog::{Index, Oid, Relation, RelationKind, Tuning};
use crate::ddl::{Editor, current, edit, edit_parts};
use crate::outcome::Severity;

const MOST_STATISTICS: i16 = 10_000;

/// Makes one change to the tuning of a column of this type.
pub fn change(
    session: &mut dyn Editor,
    tuning: &mut Option<Box<Tuning>>,
    ty: Type,
    change: &ast::Tuning,
) -> Result<()> {
    let mut new = tuning.take().unwrap_or_default();
    let is_plain = session.catalog().layout(ty).1 == "p";
    match change {
        ast::Tuning::Statistics(target) => new.statistics = statistics(session, *target)?,
        ast::Tuning::Storage(name) => {
            new.storage = match name.to_lowercase().as_str() {
                "default" => None,
                "plain" => Some('p'),
                "external" => Some('e'),
                "extended" => Some('x'),
                "main" => Some('m'),
                _ => bail!(INVALID_PARAMETER_VALUE, "invalid storage type \"{name}\""),
            };
            if is_plain && new.storage.is_some_and(|it| it != 'p') {
                let ty = type_name(session, ty);
                bail!(
                    FEATURE_NOT_SUPPORTED,
                    "column data type {ty} can only have storage PLAIN"
                );
            }
        }
        ast::Tuning::Compression(name) => {
            new.compression = match name.as_str() {
                "default" => None,
                _ if is_plain => {
                    let ty = type_name(session, ty);
                    bail!(
                        FEATURE_NOT_SUPPORTED,
                        "column data type {ty} does not support compression"
                    )
                }
                "pglz" => Some('p'),
                "lz4" => Some('l'),
                _ => bail!(
                    INVALID_PARAMETER_VALUE,
                    "invalid compression method \"{name}\""
                ),
            }
        }
        ast::Tuning::SetOptions(options) => {
            options.iter().try_for_each(require_estimate)?;
            super::merge_options(&mut new.options, options);
        }
        ast::Tuning::ResetOptions(options) => {
            (new.options).retain(|(name, _)| options.iter().all(|it| it.name != *name))
        }
    }
    *tuning = (*new != Tuning::default()).then_some(new);
    Ok(())
}

fn statistics(session: &mut dyn Editor, target: i64) -> Result<Option<i16>> {
    if target < -1 {
        bail!(
            INVALID_PARAMETER_VALUE,
            "statistics target {target} is too low"
        );
    }
    if target > MOST_STATISTICS.into() {
        let warning = error!(
            INVALID_PARAMETER_VALUE,
            "lowering statistics target to {MOST_STATISTICS}"
        );
        session.notice(Severity::Warning, warning);
    }
    Ok((target >= 0).then(|| target.min(MOST_STATISTICS.into()) as i16))
}

fn require_estimate(NamedOption { name, value }: &NamedOption) -> Result<()> {
    if !matches!(name.as_str(), "n_distinct" | "n_distinct_inherited") {
        bail!(INVALID_PARAMETER_VALUE, "unrecognized parameter \"{name}\"");
    }
    let value = value.as_deref().unwrap_or("true");
    match value.parse::<f64>() {
        Ok(number) if number >= -1.0 => Ok(()),
        Ok(_) => bail!(
            INVALID_PARAMETER_VALUE,
            "value {value} out of bounds for option \"{name}\""
        ),
        Err(_) => bail!(
            INVALID_PARAMETER_VALUE,
            "invalid value for floating point option \"{name}\": {value}"
        ),
    }
}

/// What a new partition's column, or one made by `LIKE`, takes from another.
pub fn passed_on(tuning: Option<&Tuning>, storage: bool, compression: bool) -> Option<Box<Tuning>> {
    let new = Tuning {
        storage: tuning?.storage.filter(|_| storage),
        compression: tuning?.compression.filter(|_| compression),
        ..Tuning::default()
    };
    (new != Tuning::default()).then(|| Box::new(new))
}

/// Runs `ALTER COLUMN`. Statistics and storage pass to the partitions, unless it is `only`.
pub fn alter_column(
    session: &mut dyn Editor,
    table: Oid,
    name: &str,
    written: &ast::Tuning,
    only: bool,
) -> Result<()> {
    let relation = current(session, table)?;
    let at = crate::ddl::object::resolve::column(&relation, name)?;
    let mut tuning = relation.columns[at].tuning.clone();
    change(session, &mut tuning, relation.columns[at].ty, written)?;
    edit(session, table, |table| table.columns[at].tuning = tuning);
    if !only
        && matches!(
            written,
            ast::Tuning::Statistics(_) | ast::Tuning::Storage(_)
        )
    {
        for child in Vec::from_iter(session.catalog().partitions(table).map(|it| it.oid)) {
            alter_column(session, child, name, written, false)?;
        }
    }
    Ok(())
}

/// Runs `ALTER INDEX ... ALTER COLUMN number`.
pub fn alter_key(
    session: &mut dyn Editor,
    index: &mut Index,
    number: usize,
    written: &ast::Tuning,
) -> Result<()> {
    let name = &index.name;
    if !(1..=index.keys.len() + index.include.len()).contains(&number) {
        bail!(
            UNDEFINED_COLUMN,
            "column number {number} of relation \"{name}\" does not exist"
        );
    }
    match index.keys.get_mut(number - 1) {
        Some(key) if key.source.column().is_none() => {
            change(session, &mut key.tuning, key.ty, written)
        }
        _ => Err(error!(
            FEATURE_NOT_SUPPORTED,
            "cannot alter statistics on non-expression column {number} of index \"{name}\""
        )
        .with_hint("Alter statistics on table column instead.")),
    }
}

/// Marks the index that a table is clustered on, or none.
pub fn cluster(session: &mut dyn Editor, table: &Relation, name: Option<&str>) -> Result<()> {
    if table.partition_key.is_some() {
        bail!(
            FEATURE_NOT_SUPPORTED,
            "cannot mark index clustered in partitioned table"
        );
    }
    if !matches!(
        table.kind,
        RelationKind::Table | RelationKind::MaterializedView
    ) {
        bail!(
            WRONG_OBJECT_TYPE,
            "\"{}\" is not a table or materialized view",
            table.name
        );
    }
    if let Some(name) = name {
        let Some(index) = table.indexes.iter().find(|it| it.name == name) else {
            bail!(
                UNDEFINED_OBJECT,
                "index \"{name}\" for table \"{}\" does not exist",
                table.name
            );
        };
        if !matches!(index.method.as_str(), "btree" | "gist") {
            bail!(
                FEATURE_NOT_SUPPORTED,
                "cannot cluster on index \"{name}\" because access method does not support clustering"
            );
        }
        if index.predicate.is_some() {
            bail!(
                FEATURE_NOT_SUPPORTED,
                "cannot cluster on partial index \"{name}\""
            );
        }
    }
    edit(session, table.oid, |table| {
        let is_wrong = |it: &Index| it.is_clustered != (Some(it.name.as_str()) == name);
        edit_parts(&mut table.indexes, is_wrong, |it| it.is_clustered ^= true)
    });
    Ok(())
}
