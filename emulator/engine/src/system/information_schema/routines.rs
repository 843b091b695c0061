//! Functions, their parameters, and triggers.

use std::sync::Arc;

use emulator_types::Result;

use super::{describe_type, visible_tables, yes_or_no};
use crate::catalog::{Function, FunctionKind, Language, ParameterMode, TriggerEvent, Volatility};
use crate::system::routines::language_name;
use crate::system::{Scan, Source, definitions, emit};

pub(super) const SOURCES: &[Source] = &[
    Source::new(
        13040,
        "routines",
        "specific_catalog name = postgres, specific_schema name, specific_name name,
        routine_catalog name = postgres, routine_schema name, routine_name name,
        routine_type varchar, data_type varchar, type_udt_catalog name = postgres,
        type_udt_schema name, type_udt_name name, routine_body varchar, routine_definition varchar,
        external_name varchar =, external_language varchar, parameter_style varchar = GENERAL,
        is_deterministic varchar, sql_data_access varchar = MODIFIES, is_null_call varchar,
        security_type varchar, created timestamptz =, last_altered timestamptz =",
        routines,
    ),
    Source::new(
        13041,
        "parameters",
        "specific_catalog name = postgres, specific_schema name, specific_name name,
        ordinal_position int4, parameter_mode varchar, is_result varchar = NO,
        as_locator varchar = NO, parameter_name name, data_type varchar,
        udt_catalog name = postgres, udt_schema name, udt_name name, parameter_default varchar*",
        parameters,
    ),
    Source::new(
        13042,
        "triggers",
        "trigger_catalog name = postgres, trigger_schema name, trigger_name name,
        event_manipulation varchar, event_object_catalog name = postgres, event_object_schema name,
        event_object_table name, action_order int4, action_condition varchar*,
        action_statement varchar, action_orientation varchar, action_timing varchar,
        action_reference_old_table name, action_reference_new_table name,
        action_reference_old_row name =, action_reference_new_row name =, created timestamptz =",
        triggers,
    ),
];

/// The name that tells overloads apart.
pub(super) fn specific_name(function: &Function) -> String {
    format!("{}_{}", function.name, function.oid)
}

fn visible_functions(scan: &Scan) -> Vec<Arc<Function>> {
    let (catalog, role) = (scan.session.catalog(), scan.session.current_role());
    let is_visible = |function: &&Arc<Function>| {
        catalog.has_privileges_of(role, function.owner) || catalog.can_execute(role, function)
    };
    catalog.functions().filter(is_visible).cloned().collect()
}

fn routines(scan: &mut Scan) -> Result<()> {
    let (catalog, role) = (scan.catalog(), scan.session.current_role());
    for function in visible_functions(scan) {
        let (schema, is_function) = (
            catalog.schema_name(function.schema),
            function.kind == FunctionKind::Function,
        );
        let result = is_function.then(|| describe_type(&catalog, function.returns));
        emit! { scan,
            schema, specific_name(&function), schema, &function.name,
            if is_function { "FUNCTION" } else { "PROCEDURE" }, result.map(|ty| ty.0),
            result.map(|ty| ty.1), result.map(|ty| ty.2),
            if function.language == Language::Sql { "SQL" } else { "EXTERNAL" },
            catalog.has_privileges_of(role, function.owner).then_some(&function.body),
            language_name(&function.language).to_uppercase(),
            yes_or_no(function.volatility == Volatility::Immutable),
            is_function.then(|| yes_or_no(function.strict)),
            if function.security_definer { "DEFINER" } else { "INVOKER" },
        }
    }
    Ok(())
}

fn parameters(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    for function in visible_functions(scan) {
        for (at, parameter) in function.parameters.iter().enumerate() {
            let mode = match parameter.mode {
                ParameterMode::In | ParameterMode::Variadic => "IN",
                ParameterMode::Out | ParameterMode::Table => "OUT",
                ParameterMode::InOut => "INOUT",
            };
            let (data_type, udt_schema, udt_name) = describe_type(&catalog, parameter.ty);
            emit! { scan,
                catalog.schema_name(function.schema), specific_name(&function), at + 1, mode,
                parameter.name.as_ref(), data_type, udt_schema, udt_name,
                scan.deparse(parameter.default.as_ref())?,
            }
        }
    }
    Ok(())
}

fn triggers(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    for table in visible_tables(scan) {
        let schema = catalog.schema_name(table.schema);
        for (at, trigger) in table.triggers.iter().enumerate() {
            for event in trigger
                .events
                .iter()
                .filter(|event| **event != TriggerEvent::Truncate)
            {
                let so_far = table.triggers[..=at]
                    .iter()
                    .filter(|other| other.events.contains(event));
                let order = so_far
                    .filter(|other| {
                        (other.timing, other.for_each_row) == (trigger.timing, trigger.for_each_row)
                    })
                    .count();
                emit! { scan,
                    schema, &trigger.name, event.keyword(), schema, &table.name, order,
                    scan.deparse(trigger.condition.as_ref())?,
                    definitions::trigger_action(scan.session, trigger),
                    if trigger.for_each_row { "ROW" } else { "STATEMENT" }, trigger.timing.keyword(),
                    trigger.old_table.as_ref(), trigger.new_table.as_ref(),
                }
            }
        }
    }
    Ok(())
}
