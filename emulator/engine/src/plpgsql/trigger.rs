//! Calls by triggers and event triggers, and the variables that they set.

use emulator_types::{Array, Error, Record, Result, Type, Value};

use super::frame::Frame;
use super::{Host, program_of, returning};
use crate::bind::shape_of;
use crate::catalog::Function;
use crate::execute::Returned;
use crate::execute::write::TriggerCall;
use crate::outcome::Row;
use crate::watch::Event;

/// `None` is the row type of the table.
pub(super) const TRIGGER_VARIABLES: [(&str, Option<Type>); 12] = [
    ("new", None),
    ("old", None),
    ("tg_name", Some(Type::NAME)),
    ("tg_when", Some(Type::TEXT)),
    ("tg_level", Some(Type::TEXT)),
    ("tg_op", Some(Type::TEXT)),
    ("tg_relid", Some(Type::OID)),
    ("tg_relname", Some(Type::NAME)),
    ("tg_table_name", Some(Type::NAME)),
    ("tg_table_schema", Some(Type::NAME)),
    ("tg_nargs", Some(Type::INT4)),
    ("tg_argv", Some(Type::TEXT_ARRAY)),
];

pub(super) const EVENT_VARIABLES: [(&str, Option<Type>); 2] =
    [("tg_event", Some(Type::TEXT)), ("tg_tag", Some(Type::TEXT))];

/// Runs a trigger function, and gives the row that it returns.
pub fn call_trigger(
    session: &mut dyn Host,
    function: &Function,
    call: &TriggerCall,
) -> Result<Option<Row>> {
    let catalog = session.catalog().clone();
    let table = catalog
        .relation(call.table)
        .ok_or_else(|| Error::internal("a trigger's table is gone"))?;
    let shape = shape_of(session, table.row_type())
        .ok_or_else(|| Error::internal("a trigger's table has no row type"))?;
    let record = |row: Option<&[Value]>| {
        let fields = |row: &[Value]| {
            table
                .live_columns()
                .map(|(position, _)| row.get(position).cloned().unwrap_or_default())
                .collect()
        };
        Value::from(row.map(|row| Record::new(shape.clone(), fields(row))))
    };
    let variables: [Value; TRIGGER_VARIABLES.len()] = [
        record(call.new),
        record(call.old),
        call.name.into(),
        call.timing.keyword().into(),
        if call.for_each_row {
            "ROW"
        } else {
            "STATEMENT"
        }
        .into(),
        call.event.keyword().into(),
        call.table.into(),
        (&table.name).into(),
        (&table.name).into(),
        catalog.schema_name(table.schema).into(),
        call.arguments.len().into(),
        arguments(call.arguments),
    ];
    let Returned::Value(Value::Record(returned)) =
        run_with(session, function, table.row_type(), variables)?
    else {
        return Ok(None);
    };
    let mut row = vec![Value::Null; table.columns.len()];
    for ((position, _), value) in table.live_columns().zip(&returned.values) {
        row[position] = value.clone();
    }
    Ok(Some(row))
}

/// Runs an event trigger's function for an event such as `ddl_command_end` and a command's tag.
pub fn call_event_trigger(
    session: &mut dyn Host,
    function: &Function,
    event: &str,
    tag: &str,
) -> Result<()> {
    crate::execute::count(session, Event::Called(function));
    run_with(session, function, Type::VOID, [event.into(), tag.into()]).map(drop)
}

fn run_with(
    session: &mut dyn Host,
    function: &Function,
    returns: Type,
    variables: impl IntoIterator<Item = Value>,
) -> Result<Returned> {
    let (program, signature) = (program_of(function)?, returning(returns));
    let mut frame = Frame::new(session, &program, Some(function), &signature)?;
    for (slot, value) in frame.values[program.found + 1..].iter_mut().zip(variables) {
        *slot = value;
    }
    frame.run(session)
}

/// `TG_ARGV` counts from 0, and is NULL if there are no arguments.
fn arguments(arguments: &[String]) -> Value {
    let mut array = Array::of(Type::TEXT, arguments);
    match array.dimensions.first_mut() {
        Some(dimension) => dimension.lower = 0,
        None => return Value::Null,
    }
    array.into()
}
