//! Functions, their parameters, and triggers.

use std::sync::Arc;

use emulator_types::Result;

use super::{describe_type, visible_tables, yes_or_no};
use crate::catalog::{Function, FunctionKind, Language, ParameterMode, TriggerEvent, Volatility};
use crate::system::routines::language_name;
use crate::system::{Scan, Source, definitions, emit};

pub(super) const SOURCES: &[Source] = &[
    Source::new(
        "routines",
        "specific_catalog = $database, specific_schema, specific_name,
        routine_catalog = $database, routine_schema, routine_name, routine_type, data_type,
        type_udt_catalog = $database, type_udt_schema, type_udt_name, routine_body,
        routine_definition, external_language, parameter_style = GENERAL, is_deterministic,
        sql_data_access = MODIFIES, is_null_call, security_type, dtd_identifier,
        schema_level_routine = YES, max_dynamic_result_sets = 0, as_locator = NO,
        is_udt_dependent = NO",
        routines,
    ),
    Source::new(
        "parameters",
        "specific_catalog = $database, specific_schema, specific_name, ordinal_position,
        parameter_mode, is_result = NO, as_locator = NO, parameter_name, data_type,
        udt_catalog = $database, udt_schema, udt_name, parameter_default*, dtd_identifier",
        parameters,
    ),
    Source::new(
        "triggers",
        "trigger_catalog = $database, trigger_schema, trigger_name, event_manipulation,
        event_object_catalog = $database, event_object_schema, event_object_table, action_order,
        action_condition*, action_statement, action_orientation, action_timing,
        action_reference_old_table, action_reference_new_table",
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
            function.kind != FunctionKind::Procedure,
        );
        let result = is_function.then(|| describe_type(&catalog, function.returns));
        emit! { scan,
            schema, specific_name(&function), schema, &function.name,
            function.aggregate.is_none().then_some(if is_function { "FUNCTION" } else { "PROCEDURE" }), result.map(|ty| ty.0),
            result.map(|ty| ty.1), result.map(|ty| ty.2),
            if function.language == Language::Sql { "SQL" } else { "EXTERNAL" },
            catalog.has_privileges_of(role, function.owner).then_some(&function.body),
            language_name(&function.language).to_uppercase(),
            yes_or_no(function.volatility == Volatility::Immutable),
            is_function.then(|| yes_or_no(function.strict)),
            if function.security_definer { "DEFINER" } else { "INVOKER" }, is_function.then_some("0"),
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
                scan.deparse(parameter.default.as_ref())?, (at + 1).to_string(),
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
