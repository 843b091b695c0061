//! `CREATE SEQUENCE` and `ALTER SEQUENCE`, and the sequences of serial and identity columns.

use emulator_syntax::ast::{self, CreateSequence, QualifiedName, SequenceOption};
use emulator_types::{Error, Result, Type, bail};

use crate::catalog::{Column, Oid, OnCommit, Persistence, Relation, RelationKind, Sequence};
use crate::ddl::object::{naming, resolve};
use crate::ddl::{Editor, current, edit, skip_if, table};
use crate::execute::sequences::sequence_state;

/// Runs `CREATE SEQUENCE`.
pub fn create(session: &mut dyn Editor, statement: &CreateSequence) -> Result<()> {
    let kind = RelationKind::Sequence;
    let draft = table::draft(
        session,
        &statement.name,
        kind,
        statement.persistence,
        ast::OnCommit::PreserveRows,
    )?;
    if let Some(conflict) = naming::class_conflict(session.catalog(), draft.schema, &draft.name) {
        return skip_if(session, statement.if_not_exists, conflict);
    }
    add(session, draft, Type::INT8, None, &statement.options).map(|_| ())
}

/// Makes the sequence that a serial or identity column owns.
pub fn create_for_column(
    session: &mut dyn Editor,
    table: Oid,
    at: usize,
    options: &[SequenceOption],
) -> Result<Oid> {
    let table = current(session, table)?;
    let written = options.iter().find_map(|option| match option {
        SequenceOption::SequenceName(name) => Some(name.name.clone()),
        _ => None,
    });
    let is_taken = |name: &str| session.catalog().class_in(table.schema, name).is_some();
    let draft = Relation {
        schema: table.schema,
        name: written.unwrap_or_else(|| {
            naming::choose(&table.name, &[table.column_name(at)], "seq", is_taken)
        }),
        kind: RelationKind::Sequence,
        owner: table.owner,
        persistence: match table.persistence {
            Persistence::Temporary(_) => Persistence::Temporary(OnCommit::PreserveRows),
            lasting => lasting,
        },
        ..Relation::default()
    };
    add(
        session,
        draft,
        table.columns[at].ty,
        Some((table.oid, at)),
        options,
    )
}

fn add(
    session: &mut dyn Editor,
    mut draft: Relation,
    ty: Type,
    owned_by: Option<(Oid, usize)>,
    options: &[SequenceOption],
) -> Result<Oid> {
    let mut sequence = Sequence {
        ty,
        start: 1,
        increment: 1,
        min: 1,
        max: i64::MAX,
        cache: 1,
        cycle: false,
        owned_by,
    };
    let restart =
        configure(session, &draft, &mut sequence, options, true)?.unwrap_or(sequence.start);
    let columns = [
        ("last_value", Type::INT8),
        ("log_cnt", Type::INT8),
        ("is_called", Type::BOOL),
    ];
    draft.columns = columns
        .map(|(name, ty)| Column {
            not_null: true,
            ..Column::new(name, ty, -1)
        })
        .into();
    draft.sequence = Some(sequence);
    draft.persistence = persistence(&draft, options)?;
    let oid = table::add(session, draft)?;
    session.transaction_mut().restart_sequence(oid, restart)?;
    Ok(oid)
}

/// Runs `ALTER SEQUENCE`.
pub fn alter(
    session: &mut dyn Editor,
    name: &QualifiedName,
    if_exists: bool,
    options: &[SequenceOption],
) -> Result<()> {
    let relation = match resolve::owned_relation(session, name) {
        Err(error) if resolve::is_missing(&error) => return skip_if(session, if_exists, error),
        found => found?,
    };
    resolve::require_kind(&relation, RelationKind::Sequence)?;
    let column = (relation.sequence.as_ref()).and_then(|it| it.owned_by);
    if let Some((table, at)) = column
        && options
            .iter()
            .any(|it| matches!(it, SequenceOption::OwnedBy(_)))
        && (current(session, table)?.columns[at].identity)
            .is_some_and(|it| it.sequence == relation.oid)
    {
        bail!(
            FEATURE_NOT_SUPPORTED,
            "cannot change ownership of identity sequence"
        );
    }
    change(session, relation.oid, options)
}

/// Applies options to a sequence that exists.
pub fn change(session: &mut dyn Editor, oid: Oid, options: &[SequenceOption]) -> Result<()> {
    let relation = current(session, oid)?;
    let mut sequence = relation
        .sequence
        .clone()
        .ok_or_else(|| Error::internal("not a sequence"))?;
    let restart = configure(session, &relation, &mut sequence, options, false)?;
    let value = match restart {
        Some(value) => value,
        None => sequence_state(session, oid)?.0,
    };
    require_within("RESTART", value, &sequence)?;
    let persistence = persistence(&relation, options)?;
    edit(session, oid, |it| {
        (it.sequence, it.persistence) = (Some(sequence), persistence)
    });
    restart.map_or(Ok(()), |value| {
        session.transaction_mut().restart_sequence(oid, value)
    })
}

fn persistence(sequence: &Relation, options: &[SequenceOption]) -> Result<Persistence> {
    let logged = options.iter().find_map(|option| match option {
        SequenceOption::Logged(logged) => Some(*logged),
        _ => None,
    });
    logged.map_or(Ok(sequence.persistence), |it| {
        super::options::logging(sequence, it)
    })
}

/// The options that make a sequence like this one.
pub fn options_of(relation: &Relation) -> Vec<SequenceOption> {
    let options = |sequence: &Sequence| {
        [
            SequenceOption::Increment(sequence.increment),
            SequenceOption::MinValue(Some(sequence.min)),
            SequenceOption::MaxValue(Some(sequence.max)),
            SequenceOption::Start(sequence.start),
            SequenceOption::Cache(sequence.cache),
            SequenceOption::Cycle(sequence.cycle),
        ]
    };
    relation.sequence.iter().flat_map(options).collect()
}

fn limits(ty: Type) -> Result<(i64, i64)> {
    match ty {
        Type::INT2 => Ok((i16::MIN.into(), i16::MAX.into())),
        Type::INT4 => Ok((i32::MIN.into(), i32::MAX.into())),
        Type::INT8 => Ok((i64::MIN, i64::MAX)),
        _ => bail!(
            INVALID_PARAMETER_VALUE,
            "sequence type must be smallint, integer, or bigint"
        ),
    }
}

/// Applies options, fills in what they leave out, and gives the value to restart at.
fn configure(
    session: &dyn Editor,
    relation: &Relation,
    sequence: &mut Sequence,
    options: &[SequenceOption],
    is_new: bool,
) -> Result<Option<i64>> {
    let old_limits = limits(sequence.ty)?;
    for option in options {
        if let SequenceOption::As(ty) = option {
            sequence.ty = resolve::plain_type(session, ty)?;
        }
    }
    let (lowest, highest) = limits(sequence.ty)?;
    // A bound at the limit of the old type follows the type.
    let kept = |bound, old, new| (!is_new).then_some(if bound == old { new } else { bound });
    let mut min = kept(sequence.min, old_limits.0, lowest);
    let mut max = kept(sequence.max, old_limits.1, highest);
    let mut start = Some(sequence.start).filter(|_| !is_new);
    let mut restart = None;
    for option in options {
        match option {
            SequenceOption::Increment(0) => {
                bail!(INVALID_PARAMETER_VALUE, "INCREMENT must not be zero")
            }
            SequenceOption::Increment(increment) => sequence.increment = *increment,
            SequenceOption::MinValue(value) => min = *value,
            SequenceOption::MaxValue(value) => max = *value,
            SequenceOption::Start(value) => start = Some(*value),
            SequenceOption::Restart(value) => restart = Some(*value),
            SequenceOption::Cache(cache) if *cache < 1 => bail!(
                INVALID_PARAMETER_VALUE,
                "CACHE ({cache}) must be greater than zero"
            ),
            SequenceOption::Cache(cache) => sequence.cache = *cache,
            SequenceOption::Cycle(cycle) => sequence.cycle = *cycle,
            SequenceOption::OwnedBy(None) => sequence.owned_by = None,
            SequenceOption::OwnedBy(Some((table, column))) => {
                sequence.owned_by = Some(owning_column(session, relation, table, column)?)
            }
            SequenceOption::As(_) | SequenceOption::SequenceName(_) | SequenceOption::Logged(_) => {
            }
        }
    }
    let ascends = sequence.increment > 0;
    let (min, max) = (
        min.unwrap_or(if ascends { 1 } else { lowest }),
        max.unwrap_or(if ascends { highest } else { -1 }),
    );
    for (word, value) in [("MAXVALUE", max), ("MINVALUE", min)] {
        if !(lowest..=highest).contains(&value) {
            bail!(
                INVALID_PARAMETER_VALUE,
                "{word} ({value}) is out of range for sequence data type {}",
                sequence.ty
            );
        }
    }
    if min >= max {
        bail!(
            INVALID_PARAMETER_VALUE,
            "MINVALUE ({min}) must be less than MAXVALUE ({max})"
        );
    }
    (sequence.min, sequence.max) = (min, max);
    sequence.start = start.unwrap_or(if ascends { min } else { max });
    require_within("START", sequence.start, sequence)?;
    Ok(restart.map(|value| value.unwrap_or(sequence.start)))
}

fn require_within(word: &str, value: i64, sequence: &Sequence) -> Result<()> {
    if value < sequence.min {
        bail!(
            INVALID_PARAMETER_VALUE,
            "{word} value ({value}) cannot be less than MINVALUE ({})",
            sequence.min
        );
    }
    if value > sequence.max {
        bail!(
            INVALID_PARAMETER_VALUE,
            "{word} value ({value}) cannot be greater than MAXVALUE ({})",
            sequence.max
        );
    }
    Ok(())
}

fn owning_column(
    session: &dyn Editor,
    sequence: &Relation,
    table: &QualifiedName,
    column: &str,
) -> Result<(Oid, usize)> {
    let table = resolve::relation(session, table)?;
    if !matches!(table.kind, RelationKind::Table | RelationKind::View) {
        bail!(
            WRONG_OBJECT_TYPE,
            "sequence cannot be owned by relation \"{}\"",
            table.name
        );
    }
    if table.owner != sequence.owner {
        bail!(
            OBJECT_NOT_IN_PREREQUISITE_STATE,
            "sequence must have same owner as table it is linked to"
        );
    }
    if table.schema != sequence.schema {
        bail!(
            OBJECT_NOT_IN_PREREQUISITE_STATE,
            "sequence must be in same schema as table it is linked to"
        );
    }
    Ok((table.oid, resolve::column(&table, column)?))
}

/// The sequences that a table's columns own.
pub fn owned_by(session: &dyn Editor, table: Oid) -> Vec<std::sync::Arc<Relation>> {
    let owner = |relation: &Relation| Some(relation.sequence.as_ref()?.owned_by?.0);
    session
        .catalog()
        .relations()
        .filter(|relation| owner(relation) == Some(table))
        .cloned()
        .collect()
}
