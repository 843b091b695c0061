//! The functions that read the catalog: their signatures, and the bodies that are short.

use emulator_types::{Error, Result, Type, Value, Volatility};

use super::{
    Inspector, activity, builtins, definitions, descriptions, indexing, names, partitions,
    privileges, replication, routines, statistics,
};
use crate::bind::writable_columns;
use crate::catalog::{Function, Oid};
use crate::plan::{FunctionOf, SessionBody};

type Overload = FunctionOf<dyn Inspector>;

/// Lists `name (overload) (overload) -> result = body;`, and then any other functions.
macro_rules! functions {
    ($($name:literal $(($($argument:ident)*))+ -> $returns:ident = $body:expr;)* and $($other:expr,)*) => {
        &[$($(Overload::new($name, &[$(Type::$argument),*], Type::$returns, $body),)+)* $($other,)*]
    };
}

/// Every function of this module, for the binder.
pub(crate) static FUNCTIONS: &[Overload] = functions! {
    "to_regclass" (TEXT) -> REGCLASS = names::to_reg::<{ Type::REGCLASS.0 }>;
    "to_regtype" (TEXT) -> REGTYPE = names::to_reg::<{ Type::REGTYPE.0 }>;
    "to_regtypemod" (TEXT) -> INT4 = names::to_regtypemod;
    "to_regproc" (TEXT) -> REGPROC = names::to_reg::<{ Type::REGPROC.0 }>;
    "to_regprocedure" (TEXT) -> REGPROCEDURE = names::to_reg::<{ Type::REGPROCEDURE.0 }>;
    "to_regnamespace" (TEXT) -> REGNAMESPACE = names::to_reg::<{ Type::REGNAMESPACE.0 }>;
    "to_regoper" (TEXT) -> REGOPER = names::to_reg::<{ Type::REGOPER.0 }>;
    "to_regoperator" (TEXT) -> REGOPERATOR = names::to_reg::<{ Type::REGOPERATOR.0 }>;
    "to_regcollation" (TEXT) -> REGCOLLATION = names::to_reg::<{ Type::REGCOLLATION.0 }>;
    "to_regrole" (TEXT) -> REGROLE = names::to_reg::<{ Type::REGROLE.0 }>;
    "pg_get_serial_sequence" (TEXT TEXT) -> TEXT = names::serial_sequence;
    "pg_get_userbyid" (OID) -> NAME = user_by_id;
    "pg_encoding_to_char" (INT4) -> NAME = |_, args| Ok(if args[0].int()? == 6 { "UTF8" } else { "" }.into());
    "pg_char_to_encoding" (NAME) -> INT4 = encoding_number;
    "oidvectortypes" (OIDVECTOR) -> TEXT = type_list;

    "pg_get_expr" (PG_NODE_TREE OID) (PG_NODE_TREE OID BOOL) -> TEXT = expression;
    "pg_get_indexdef" (OID) (OID INT4 BOOL) -> TEXT = definitions::of_index;
    "pg_get_constraintdef" (OID) (OID BOOL) -> TEXT = definitions::of_constraint;
    "pg_get_triggerdef" (OID) (OID BOOL) -> TEXT = definitions::of_trigger;
    "pg_get_viewdef" (OID) (OID BOOL) (OID INT4) (TEXT) (TEXT BOOL) -> TEXT = definitions::of_view;
    "pg_get_partkeydef" (OID) -> TEXT = definitions::of_partition_key;
    "pg_get_partition_constraintdef" (OID) -> TEXT = partitions::condition;
    "pg_partition_root" (REGCLASS) -> REGCLASS = partitions::root;
    "pg_get_ruledef" (OID) (OID BOOL) -> TEXT = definitions::of_rule;
    // No extended statistics exist to be described.
    "pg_get_statisticsobjdef_columns" (OID) -> TEXT = |_, _| Ok(Value::Null);
    // The collations are built in, and have no version that could drift.
    "pg_collation_actual_version" (OID) -> TEXT = |_, _| Ok(Value::Null);
    "pg_database_collation_actual_version" (OID) -> TEXT = |_, _| Ok(Value::Null);
    "pg_tablespace_location" (OID) -> TEXT = |_, _| Ok("".into());
    "pg_get_functiondef" (OID) -> TEXT = |session, args| of_function(session, args, routines::definition);
    "pg_get_function_arguments" (OID) -> TEXT = arguments::<true>;
    "pg_get_function_identity_arguments" (OID) -> TEXT = arguments::<false>;
    "pg_get_function_result" (OID) -> TEXT = function_result;
    "pg_get_function_sqlbody" (OID) -> TEXT = |session, args| of_function(session, args, |session, it| Ok(crate::bind::body_text(session, it).into()));
    "pg_get_function_arg_default" (OID INT4) -> TEXT = argument_default;

    "obj_description" (OID) (OID NAME) -> TEXT = descriptions::of_object;
    "shobj_description" (OID NAME) -> TEXT = descriptions::of_object;
    "pg_describe_object" (OID OID INT4) -> TEXT = descriptions::describe;
    "col_description" (OID INT4) -> TEXT = descriptions::of_column;

    "pg_table_is_visible" (OID) -> BOOL = is_table_visible;
    "pg_type_is_visible" (OID) -> BOOL = is_type_visible;
    "pg_function_is_visible" (OID) -> BOOL = is_function_visible;
    "pg_my_temp_schema" () -> OID = |session, _| Ok(session.search_path().temporary.unwrap_or(0).into());
    "pg_is_other_temp_schema" (OID) -> BOOL = is_other_temporary_schema;
    "pg_statistics_obj_is_visible" (OID) -> BOOL = |_, _| Ok(Value::Null);
    "pg_collation_is_visible" (OID) -> BOOL = super::auxiliaries::is_visible;
    "pg_opclass_is_visible" (OID) -> BOOL = is_class_visible;
    "pg_opfamily_is_visible" (OID) -> BOOL = is_class_visible;
    // All of these are in `pg_catalog`, and none can be made that would hide one.
    "pg_conversion_is_visible" (OID) -> BOOL = |_, _| Ok(true.into());
    "pg_operator_is_visible" (OID) -> BOOL = super::auxiliaries::is_visible;
    "pg_ts_config_is_visible" (OID) -> BOOL = super::auxiliaries::is_visible;
    "pg_ts_dict_is_visible" (OID) -> BOOL = super::auxiliaries::is_visible;
    "pg_ts_parser_is_visible" (OID) -> BOOL = |_, _| Ok(true.into());
    "pg_ts_template_is_visible" (OID) -> BOOL = |_, _| Ok(true.into());
    "pg_relation_is_publishable" (REGCLASS) -> BOOL = is_publishable;
    "pg_relation_is_updatable" (REGCLASS BOOL) -> INT4 = updatable_events;
    "pg_column_is_updatable" (REGCLASS INT2 BOOL) -> BOOL = is_column_updatable;

    "has_table_privilege" (TEXT TEXT) (OID TEXT) (NAME TEXT TEXT) (NAME OID TEXT) (OID TEXT TEXT)
        (OID OID TEXT) -> BOOL = privileges::on_table;
    "has_sequence_privilege" (TEXT TEXT) (OID TEXT) (NAME TEXT TEXT) (NAME OID TEXT) (OID TEXT TEXT)
        (OID OID TEXT) -> BOOL = privileges::on_sequence;
    "has_any_column_privilege" (TEXT TEXT) (OID TEXT) (NAME TEXT TEXT) (NAME OID TEXT)
        (OID TEXT TEXT) (OID OID TEXT) -> BOOL = privileges::on_any_column;
    "has_function_privilege" (TEXT TEXT) (OID TEXT) (NAME TEXT TEXT) (NAME OID TEXT) (OID TEXT TEXT)
        (OID OID TEXT) -> BOOL = privileges::on_function;
    "has_type_privilege" (TEXT TEXT) (OID TEXT) (NAME TEXT TEXT) (NAME OID TEXT) (OID TEXT TEXT)
        (OID OID TEXT) -> BOOL = privileges::on_type;
    "has_schema_privilege" (TEXT TEXT) (OID TEXT) (NAME TEXT TEXT) (NAME OID TEXT) (OID TEXT TEXT)
        (OID OID TEXT) -> BOOL = privileges::on_schema;
    "has_database_privilege" (TEXT TEXT) (OID TEXT) (NAME TEXT TEXT) (NAME OID TEXT) (OID TEXT TEXT)
        (OID OID TEXT) -> BOOL = privileges::on_database;
    "has_column_privilege" (TEXT TEXT TEXT) (TEXT INT2 TEXT) (OID TEXT TEXT) (OID INT2 TEXT)
        (NAME TEXT TEXT TEXT) (NAME TEXT INT2 TEXT) (NAME OID TEXT TEXT) (NAME OID INT2 TEXT)
        (OID TEXT TEXT TEXT) (OID TEXT INT2 TEXT) (OID OID TEXT TEXT) (OID OID INT2 TEXT)
        -> BOOL = privileges::on_column;
    "pg_has_role" (NAME TEXT) (OID TEXT) (NAME NAME TEXT) (NAME OID TEXT) (OID NAME TEXT)
        (OID OID TEXT) -> BOOL = privileges::on_role;
    "has_parameter_privilege" (TEXT TEXT) (NAME TEXT TEXT) (OID TEXT TEXT) -> BOOL = privileges::on_parameter;
    "row_security_active" (OID) (TEXT) -> BOOL = privileges::row_security_active;
    "acldefault" (CHAR OID) -> ACLITEM_ARRAY = privileges::default_acl;

    "pg_relation_size" (REGCLASS) (REGCLASS TEXT) -> INT8 = statistics::relation_size;
    "pg_table_size" (REGCLASS) -> INT8 = statistics::relation_size;
    "pg_indexes_size" (REGCLASS) -> INT8 = statistics::indexes_size;
    "pg_total_relation_size" (REGCLASS) -> INT8 = statistics::total_relation_size;
    "pg_database_size" (NAME) (OID) -> INT8 = statistics::database_size;
    "pg_tablespace_size" (NAME) (OID) -> INT8 = statistics::database_size;
    "pg_stat_get_live_tuples" (OID) -> INT8 = statistics::live_tuples;
    "age" (XID) -> INT4 = |_, _| Ok(0.into());
    "mxid_age" (XID) -> INT4 = |_, _| Ok(0.into());
    "pg_stat_get_dead_tuples" (OID) -> INT8 = |_, _| Ok(0.into());
    and
    Overload::new("pg_blocking_pids", &[Type::INT4], Type::INT4_ARRAY, activity::blocking_pids).volatile(),
    Overload::new("pg_cancel_backend", &[Type::INT4], Type::BOOL, activity::cancel).volatile(),
    Overload::new("pg_terminate_backend", &[Type::INT4], Type::BOOL, activity::terminate).volatile(),
    Overload::new("pg_terminate_backend", &[Type::INT4, Type::INT8], Type::BOOL, activity::terminate).volatile(),
    // Each read of `pg_stat_activity` is fresh.
    Overload::new("pg_stat_clear_snapshot", &[], Type::VOID, |_, _| Ok(Value::void())).volatile(),
    Overload::new("format_type", &[Type::OID, Type::INT4], Type::TEXT, format_type).called_on_null(),
    rows("pg_create_logical_replication_slot", &[Type::NAME, Type::NAME], SLOT_COLUMNS, replication::create_slot).volatile(),
    Overload::new("pg_drop_replication_slot", &[Type::NAME], Type::VOID, replication::drop_slot).volatile(),
    Overload {
        returns: Type::REGCLASS,
        ..rows("pg_partition_ancestors", &[Type::REGCLASS], &[("relid", Type::REGCLASS)], partitions::ancestors)
    },
    rows("pg_partition_tree", &[Type::REGCLASS], partitions::TREE_COLUMNS, partitions::tree),
    rows("pg_options_to_table", &[Type::TEXT_ARRAY], OPTION_COLUMNS, options),
    rows("pg_available_extensions", &[], EXTENSION_COLUMNS, routines::available),
    // There is no such log, and so no file of it and no checkpoint in it.
    rows("pg_ls_waldir", &[], FILE_COLUMNS, |_, _| Ok(Vec::new())),
    rows("pg_control_checkpoint", &[], CHECKPOINT_COLUMNS, |_, _| Ok(vec![vec![Value::Null; 2]])),
    rows("aclexplode", &[Type::ACLITEM_ARRAY], ACL_COLUMNS, privileges::explode),
    rows("pg_event_trigger_ddl_commands", &[], COMMAND_COLUMNS, descriptions::ddl_commands),
    rows("pg_event_trigger_dropped_objects", &[], DROPPED_COLUMNS, descriptions::dropped_objects),
};

type Columns = &'static [(&'static str, Type)];
type RowsBody = fn(&mut dyn Inspector, &[Value]) -> Result<Vec<Vec<Value>>>;

const SLOT_COLUMNS: Columns = &[("slot_name", Type::NAME), ("lsn", Type::PG_LSN)];
const OPTION_COLUMNS: Columns = &[("option_name", Type::TEXT), ("option_value", Type::TEXT)];
const EXTENSION_COLUMNS: Columns = &[
    ("name", Type::NAME),
    ("default_version", Type::TEXT),
    ("comment", Type::TEXT),
];
const FILE_COLUMNS: Columns = &[
    ("name", Type::TEXT),
    ("size", Type::INT8),
    ("modification", Type::TIMESTAMPTZ),
];
const CHECKPOINT_COLUMNS: Columns = &[("checkpoint_lsn", Type::PG_LSN), ("redo_lsn", Type::PG_LSN)];
const ACL_COLUMNS: Columns = &[
    ("grantor", Type::OID),
    ("grantee", Type::OID),
    ("privilege_type", Type::TEXT),
    ("is_grantable", Type::BOOL),
];
const COMMAND_COLUMNS: Columns = &[
    ("classid", Type::OID),
    ("objid", Type::OID),
    ("objsubid", Type::INT4),
    ("command_tag", Type::TEXT),
    ("object_type", Type::TEXT),
    ("schema_name", Type::TEXT),
    ("object_identity", Type::TEXT),
    ("in_extension", Type::BOOL),
];
const DROPPED_COLUMNS: Columns = &[
    ("classid", Type::OID),
    ("objid", Type::OID),
    ("objsubid", Type::INT4),
    ("original", Type::BOOL),
    ("normal", Type::BOOL),
    ("is_temporary", Type::BOOL),
    ("object_type", Type::TEXT),
    ("schema_name", Type::TEXT),
    ("object_name", Type::TEXT),
    ("object_identity", Type::TEXT),
    ("address_names", Type::TEXT_ARRAY),
    ("address_args", Type::TEXT_ARRAY),
];

const fn rows(
    name: &'static str,
    args: &'static [Type],
    columns: Columns,
    body: RowsBody,
) -> Overload {
    Overload {
        name,
        args,
        returns: Type::RECORD,
        columns,
        returns_set: true,
        strict: true,
        volatility: Volatility::Stable,
        body: SessionBody::Set(body),
    }
}

fn oid(args: &[Value]) -> Result<Oid> {
    Ok(args[0].int()? as Oid)
}

fn format_type(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let typmod = args[1].as_int().unwrap_or(-1) as i32;
    let name = |oid| match Type(oid as Oid) {
        Type(0) => "-".into(),
        Type::BPCHAR if args[1] == Value::Int(-1) => "bpchar".into(),
        Type::BIT if args[1] == Value::Int(-1) => "\"bit\"".into(),
        ty => session
            .catalog()
            .type_name(&session.search_path(), ty, typmod),
    };
    Ok(args[0].as_int().map(name).into())
}

fn type_list(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let name = |oid: &Value| Ok(crate::bind::type_name(session, Type(oid.int()? as Oid)));
    Ok(args[0]
        .array()?
        .values
        .iter()
        .map(name)
        .collect::<Result<Vec<_>>>()?
        .join(", ")
        .into())
}

fn user_by_id(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let oid = oid(args)?;
    Ok(session
        .catalog()
        .role(oid)
        .map_or_else(|| format!("unknown (OID={oid})"), |role| role.name.clone())
        .into())
}

/// A `pg_node_tree` holds the expression's text already.
fn expression(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let (text, table) = (args[0].text()?, args[1].int()? as Oid);
    match args.get(2).is_some_and(Value::is_true) {
        true => Ok(definitions::prettier(session, text, table).into()),
        false => Ok(text.into()),
    }
}

fn of_function(
    session: &mut dyn Inspector,
    args: &[Value],
    describe: impl FnOnce(&mut dyn Inspector, &Function) -> Result<Value>,
) -> Result<Value> {
    builtins::find(session.catalog(), oid(args)?)
        .map_or(Ok(Value::Null), |function| describe(session, &function))
}

fn arguments<const WITH_DEFAULTS: bool>(
    session: &mut dyn Inspector,
    args: &[Value],
) -> Result<Value> {
    of_function(session, args, |session, function| {
        Ok(routines::arguments(session, function, WITH_DEFAULTS)?.into())
    })
}

fn function_result(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    of_function(session, args, |session, function| {
        Ok(routines::result(session, function).into())
    })
}

fn argument_default(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let at = (args[1].int()? as usize).wrapping_sub(1);
    of_function(session, args, |session, function| {
        let default = function
            .parameters
            .get(at)
            .and_then(|parameter| parameter.default.as_ref());
        Ok(default
            .map(|default| default.deparse(session))
            .transpose()?
            .into())
    })
}

fn is_table_visible(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let (catalog, oid) = (session.catalog(), oid(args)?);
    Ok(catalog
        .class_location(oid)
        .map(|(_, name)| catalog.find_class(&session.search_path(), name) == Some(oid))
        .into())
}

fn is_type_visible(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let (catalog, ty) = (session.catalog(), Type(oid(args)?));
    Ok(catalog
        .type_location(ty)
        .map(|(_, name)| catalog.find_type(&session.search_path(), name) == Some(ty))
        .into())
}

fn is_function_visible(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    of_function(session, args, |session, function| {
        let (catalog, path) = (session.catalog(), session.search_path());
        Ok(match catalog.function(function.oid) {
            Some(function) => catalog.is_function_visible(&path, function),
            None => path.schemas.contains(&function.schema),
        }
        .into())
    })
}

fn is_class_visible(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let (oid, path) = (oid(args)?, session.search_path());
    let class = indexing::classes_of_extensions(session.catalog()).find(|it| it.oid == oid);
    Ok(class
        .is_none_or(|it| path.schemas.contains(&it.schema))
        .into())
}

fn options(_: &mut dyn Inspector, args: &[Value]) -> Result<Vec<Vec<Value>>> {
    let row = |option: &Value| {
        let mut parts = option.text()?.splitn(2, '=');
        Ok(vec![parts.next().into(), parts.next().into()])
    };
    args[0].array()?.values.iter().map(row).collect()
}

fn is_other_temporary_schema(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let schema = session.catalog().schema(oid(args)?);
    Ok(schema
        .is_some_and(|schema| schema.is_temporary() && schema.name != session.temp_schema_name())
        .into())
}

fn is_publishable(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let table = session.catalog().relation(oid(args)?);
    Ok(table.map(|table| table.is_publishable()).into())
}

fn encoding_number(_: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    match args[0].text()? {
        name if name.replace('-', "").eq_ignore_ascii_case("utf8") => Ok(6.into()),
        name => Err(Error::unsupported(format!("the encoding {name}"))),
    }
}

fn updatable_events(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    use crate::catalog::{TriggerEvent, TriggerTiming};
    let Some(relation) = session.catalog().relation(oid(args)?) else {
        return Ok(0.into());
    };
    let is_writable = writable_columns(session, relation.oid).contains(&true);
    let bits = [
        (TriggerEvent::Update, 4, is_writable),
        (TriggerEvent::Insert, 8, is_writable),
        (
            TriggerEvent::Delete,
            16,
            crate::bind::is_deletable(session, relation),
        ),
    ];
    let has_trigger = |event| {
        args[1].is_true()
            && (relation.triggers.iter())
                .any(|it| it.timing == TriggerTiming::InsteadOf && it.events.contains(&event))
    };
    let held = bits
        .into_iter()
        .filter(|(event, _, is_plain)| *is_plain || has_trigger(*event));
    Ok(held.map(|(_, bit, _)| bit).sum::<i32>().into())
}

fn is_column_updatable(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let at = (args[1].int()? as usize).wrapping_sub(1);
    Ok((writable_columns(session, oid(args)?).get(at) == Some(&true)).into())
}
