//! The `pg_get_*def` texts of indexes, constraints, triggers and partition keys.

use emulator_syntax::ast::Sourced;
use emulator_syntax::{quote_identifier, quote_literal};
use emulator_types::{Result, Value};

use super::{Inspector, builtins, implied};
use crate::catalog::{
    Constraint, ConstraintKind, Definition, DefinitionKind, ForeignKey, Index, IndexKey, KeySource,
    Oid, ReferentialAction, Relation, Rule, Trigger, TriggerEvent,
};

fn column_list(table: &Relation, positions: &[usize]) -> String {
    let names: Vec<_> = positions
        .iter()
        .map(|at| quote_identifier(table.column_name(*at)))
        .collect();
    names.join(", ")
}

/// The index in `text` of the parenthesis that closes the one at `open`.
fn closing(text: &str, open: usize) -> Option<usize> {
    let (mut depth, mut quote) = (0, None);
    for (at, character) in text.char_indices().skip_while(|(at, _)| *at < open) {
        match (quote, character) {
            (Some(opened), _) if opened == character => quote = None,
            (None, '\'' | '"') => quote = Some(character),
            (None, '(') => depth += 1,
            (None, ')') if depth == 1 => return Some(at),
            (None, ')') => depth -= 1,
            _ => {}
        }
    }
    None
}

/// The text of an expression over a table, with only the parentheses that it needs.
pub(super) fn prettier(session: &dyn Inspector, text: &str, table: Oid) -> String {
    let table = Some(table).filter(|oid| session.catalog().relation(*oid).is_some());
    let again = |kind| {
        let node = emulator_syntax::parse_expression(text).ok()?;
        let source = Sourced {
            node,
            text: text.to_owned(),
        };
        let definition =
            crate::bind::define_expression(session, &source, table, kind, None).ok()?;
        definition.text(session, true).ok()
    };
    // Only a policy may hold a subquery. Text with no parenthesis is as short as it can be.
    let kinds = [DefinitionKind::Transform, DefinitionKind::Policy];
    let found = text
        .contains('(')
        .then(|| kinds.into_iter().find_map(again));
    found.flatten().unwrap_or_else(|| text.to_owned())
}

fn expression(
    session: &mut dyn Inspector,
    definition: &Definition,
    pretty: bool,
) -> Result<String> {
    definition.text(session, pretty)
}

/// A column or a call stands bare, and any other expression in parentheses.
fn key_source(
    session: &mut dyn Inspector,
    table: &Relation,
    source: &KeySource,
    pretty: bool,
) -> Result<String> {
    let text = match source {
        KeySource::Column(at) => return Ok(column_list(table, &[*at])),
        KeySource::Expression(definition) => expression(session, definition, pretty)?,
    };
    let name = text
        .find('(')
        .filter(|open| *open > 0 && !text[..*open].contains(' '));
    let is_call = name.is_some_and(|open| closing(&text, open) == Some(text.len() - 1));
    Ok(if is_call { text } else { format!("({text})") })
}

/// The name of a key's operator class, unless it is the default one.
fn operator_class(session: &dyn Inspector, method: &str, key: &IndexKey) -> Option<String> {
    let (catalog, name) = (session.catalog(), key.operator_class.as_ref()?);
    let Some(class) = catalog.class_of_key(method, key) else {
        return Some(name.clone());
    };
    let default = catalog.default_class(method, key.ty);
    let is_visible = session.search_path().schemas.contains(&class.schema);
    let has_options = key.tuning.as_ref().is_some_and(|it| !it.options.is_empty());
    (has_options || default.is_none_or(|it| it.oid != class.oid)).then(|| match is_visible {
        true => name.clone(),
        false => catalog.qualified(class.schema, name),
    })
}

fn index_key(
    session: &mut dyn Inspector,
    table: &Relation,
    (method, key): (&str, &IndexKey),
    pretty: bool,
) -> Result<String> {
    let mut text = key_source(session, table, &key.source, pretty)?;
    text.extend(key.collation.as_ref().map(|it| {
        format!(
            " COLLATE {}",
            session.catalog().collation_name(&session.search_path(), it)
        )
    }));
    text.extend(operator_class(session, method, key).map(|name| format!(" {name}")));
    if let Some(tuning) = key.tuning.as_ref().filter(|it| !it.options.is_empty()) {
        text += &format!(" ({})", option_list(&tuning.options));
    }
    text += match (key.descending, key.nulls_first) {
        (false, false) => "",
        (false, true) => " NULLS FIRST",
        (true, true) => " DESC",
        (true, false) => " DESC NULLS LAST",
    };
    Ok(text)
}

/// A value stands bare if it could be a name.
fn option_list(options: &[(String, String)]) -> String {
    let option = |(name, value): &(String, String)| match quote_identifier(value) == *value {
        true => format!("{name}={value}"),
        false => format!("{name}={}", quote_literal(value)),
    };
    Vec::from_iter(options.iter().map(option)).join(", ")
}

fn with_options(index: &Index) -> String {
    match index.options.is_empty() {
        true => String::new(),
        false => format!(" WITH ({})", option_list(&index.options)),
    }
}

fn included(table: &Relation, index: &Index) -> String {
    if index.include.is_empty() {
        String::new()
    } else {
        format!(" INCLUDE ({})", column_list(table, &index.include))
    }
}

fn table_name(session: &dyn Inspector, table: &Relation, pretty: bool) -> String {
    let catalog = session.catalog();
    let visible = catalog
        .class_name(&session.search_path(), table.oid)
        .filter(|_| pretty);
    visible.unwrap_or_else(|| catalog.qualified(table.schema, &table.name))
}

/// `CREATE INDEX ...`
pub(super) fn index(
    session: &mut dyn Inspector,
    table: &Relation,
    index: &Index,
    pretty: bool,
) -> Result<String> {
    let keys = index
        .keys
        .iter()
        .map(|key| index_key(session, table, (&index.method, key), pretty))
        .collect::<Result<Vec<_>>>()?;
    let mut text = format!(
        "CREATE {}INDEX {} ON {}{} USING {} ({}){}{}",
        if index.unique { "UNIQUE " } else { "" },
        quote_identifier(&index.name),
        if table.partition_key.is_some() {
            "ONLY "
        } else {
            ""
        },
        table_name(session, table, pretty),
        index.method,
        keys.join(", "),
        included(table, index),
        if index.nulls_not_distinct {
            " NULLS NOT DISTINCT"
        } else {
            ""
        },
    );
    text += &with_options(index);
    if let Some(predicate) = &index.predicate {
        text += &format!(" WHERE {}", expression(session, predicate, pretty)?);
    }
    Ok(text)
}

fn references(session: &dyn Inspector, table: &Relation, key: &ForeignKey) -> String {
    let Some(referenced) = session.catalog().relation(key.referenced_table) else {
        return String::new();
    };
    let mut text = format!(
        "{}({})",
        table_name(session, referenced, true),
        column_list(referenced, &key.referenced_columns)
    );
    if key.match_full {
        text += " MATCH FULL";
    }
    for (event, action) in [("UPDATE", key.on_update), ("DELETE", key.on_delete)] {
        if action != ReferentialAction::NoAction {
            text += &format!(" ON {event} {}", action.keyword());
        }
    }
    if !key.delete_set_columns.is_empty() {
        text += &format!(" ({})", column_list(table, &key.delete_set_columns));
    }
    text
}

fn constraint(
    session: &mut dyn Inspector,
    table: &Relation,
    constraint: &Constraint,
    pretty: bool,
) -> Result<String> {
    let columns = column_list(table, &constraint.columns);
    let index = constraint
        .index()
        .and_then(|oid| table.index(oid))
        .cloned()
        .unwrap_or_default();
    let mut text = match &constraint.kind {
        ConstraintKind::Check(check) => format!("CHECK ({})", expression(session, check, pretty)?),
        ConstraintKind::PrimaryKey { .. } => {
            format!("PRIMARY KEY ({columns}){}", included(table, &index))
        }
        ConstraintKind::Unique { .. } => {
            let nulls = if index.nulls_not_distinct {
                "NULLS NOT DISTINCT "
            } else {
                ""
            };
            format!("UNIQUE {nulls}({columns}){}", included(table, &index))
        }
        ConstraintKind::ForeignKey(key) => format!(
            "FOREIGN KEY ({columns}) REFERENCES {}",
            references(session, table, key)
        ),
        ConstraintKind::Exclusion { operators, .. } => {
            let element = |(key, operator)| {
                Ok(format!(
                    "{} WITH {operator}",
                    index_key(session, table, (&index.method, key), pretty)?
                ))
            };
            let elements = index
                .keys
                .iter()
                .zip(operators)
                .map(element)
                .collect::<Result<Vec<_>>>()?;
            let predicate = index
                .predicate
                .as_ref()
                .map(|predicate| expression(session, predicate, pretty))
                .transpose()?;
            let predicate = predicate
                .map(|text| format!(" WHERE ({text})"))
                .unwrap_or_default();
            format!(
                "EXCLUDE USING {} ({}){}{}{predicate}",
                index.method,
                elements.join(", "),
                included(table, &index),
                with_options(&index)
            )
        }
    };
    text += deferral(constraint.deferrable, constraint.initially_deferred);
    if table.inheritance().private_checks.contains(&constraint.oid) {
        text += " NO INHERIT";
    }
    Ok(text
        + if constraint.validated {
            ""
        } else {
            " NOT VALID"
        })
}

fn deferral(deferrable: bool, initially_deferred: bool) -> &'static str {
    match (deferrable, initially_deferred) {
        (_, true) => " DEFERRABLE INITIALLY DEFERRED",
        (true, false) => " DEFERRABLE",
        (false, false) => "",
    }
}

/// `CREATE RULE ...`
pub(super) fn rule(
    session: &mut dyn Inspector,
    table: &Relation,
    rule: &Rule,
    pretty: bool,
) -> Result<String> {
    let mut text = format!(
        "CREATE RULE {} AS\n    ON {} TO {}",
        quote_identifier(&rule.name),
        rule.event.keyword(),
        table_name(session, table, pretty),
    );
    if let Some(condition) = &rule.condition {
        text += &format!("\n   WHERE {}", expression(session, condition, pretty)?);
    }
    Ok(text + " DO INSTEAD NOTHING;")
}

/// `EXECUTE FUNCTION name(arguments)`
pub(super) fn trigger_action(session: &dyn Inspector, trigger: &Trigger) -> String {
    let catalog = session.catalog();
    let name = match catalog.function(trigger.function) {
        Some(function) => Some(catalog.function_name(&session.search_path(), function)),
        None => {
            builtins::find(catalog, trigger.function).map(|it| quote_identifier(&it.name).into())
        }
    };
    let arguments: Vec<_> = trigger
        .arguments
        .iter()
        .map(|argument| format!("'{}'", argument.replace('\'', "''")))
        .collect();
    format!(
        "EXECUTE FUNCTION {}({})",
        name.unwrap_or_default(),
        arguments.join(", ")
    )
}

fn trigger(
    session: &mut dyn Inspector,
    table: &Relation,
    trigger: &Trigger,
    pretty: bool,
) -> Result<String> {
    let event = |event: &TriggerEvent| match event {
        TriggerEvent::Update if !trigger.update_columns.is_empty() => {
            format!("UPDATE OF {}", column_list(table, &trigger.update_columns))
        }
        event => event.keyword().to_owned(),
    };
    let mut text = format!(
        "CREATE {}TRIGGER {} {} {} ON {} ",
        if trigger.is_constraint {
            "CONSTRAINT "
        } else {
            ""
        },
        quote_identifier(&trigger.name),
        trigger.timing.keyword(),
        trigger
            .events
            .iter()
            .map(event)
            .collect::<Vec<_>>()
            .join(" OR "),
        table_name(session, table, pretty),
    );
    if let Some(other) = trigger
        .other_table
        .and_then(|oid| session.catalog().relation(oid))
    {
        text += &format!("FROM {} ", table_name(session, other, true));
    }
    if trigger.is_constraint {
        text += if trigger.deferrable {
            "DEFERRABLE "
        } else {
            "NOT DEFERRABLE "
        };
        text += if trigger.initially_deferred {
            "INITIALLY DEFERRED "
        } else {
            "INITIALLY IMMEDIATE "
        };
    }
    if trigger.old_table.is_some() || trigger.new_table.is_some() {
        text += "REFERENCING ";
        text.extend(
            trigger
                .old_table
                .as_ref()
                .map(|name| format!("OLD TABLE AS {} ", quote_identifier(name))),
        );
        text.extend(
            trigger
                .new_table
                .as_ref()
                .map(|name| format!("NEW TABLE AS {} ", quote_identifier(name))),
        );
    }
    text += if trigger.for_each_row {
        "FOR EACH ROW "
    } else {
        "FOR EACH STATEMENT "
    };
    if let Some(condition) = &trigger.condition {
        text += &format!("WHEN ({}) ", expression(session, condition, pretty)?);
    }
    Ok(text + &trigger_action(session, trigger))
}

fn oid_and_pretty(args: &[Value]) -> Result<(Oid, bool)> {
    Ok((
        args[0].int()? as Oid,
        args.last().is_some_and(Value::is_true),
    ))
}

/// `pg_get_indexdef`, of the whole or of one key.
pub(super) fn of_index(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let (catalog, (oid, pretty)) = (session.catalog().clone(), oid_and_pretty(args)?);
    let Some((table, found)) = catalog.index(oid) else {
        return Ok(Value::Null);
    };
    let Some(at) = (args.get(1).and_then(Value::as_int).unwrap_or(0) as usize).checked_sub(1)
    else {
        return Ok(index(session, table, found, pretty)?.into());
    };
    let mut sources = found
        .keys
        .iter()
        .map(|key| key.source.clone())
        .chain(found.include.iter().map(|at| KeySource::Column(*at)));
    Ok(sources
        .nth(at)
        .map(|source| key_source(session, table, &source, pretty))
        .transpose()?
        .unwrap_or_default()
        .into())
}

/// `pg_get_constraintdef`.
pub(super) fn of_constraint(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let (catalog, (oid, pretty)) = (session.catalog().clone(), oid_and_pretty(args)?);
    if let Some(table) = implied::table_of(&catalog, oid) {
        if let Some(found) = table.constraints.iter().find(|it| it.oid == oid) {
            return Ok(constraint(session, &table, found, pretty)?.into());
        }
        let found = (table.triggers.iter()).find(|it| it.oid == oid && it.is_constraint);
        let text =
            found.map(|it| format!("TRIGGER{}", deferral(it.deferrable, it.initially_deferred)));
        return Ok(text.into());
    }
    let mut checks = catalog
        .user_types()
        .filter_map(|ty| ty.domain())
        .flat_map(|domain| &domain.checks);
    let Some(check) = checks.find(|check| check.oid == oid) else {
        let is_not_null =
            (catalog.user_types()).any(|it| it.array.0 == oid && it.not_null_name().is_some());
        return Ok(is_not_null.then_some("NOT NULL").into());
    };
    let text = expression(session, &check.expression, pretty)?;
    Ok(format!(
        "CHECK ({text}){}",
        if check.validated { "" } else { " NOT VALID" }
    )
    .into())
}

/// `pg_get_triggerdef`.
pub(super) fn of_trigger(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let (catalog, (oid, pretty)) = (session.catalog().clone(), oid_and_pretty(args)?);
    let found = match implied::table_of(&catalog, oid) {
        Some(table) => {
            let found = table.triggers.iter().find(|it| it.oid == oid);
            found.map(|it| (table.clone(), Trigger::clone(it)))
        }
        None => (implied::key_triggers(&catalog).into_iter())
            .find(|it| it.trigger.oid == oid)
            .and_then(|it| Some((catalog.relation(it.table)?.clone(), it.trigger))),
    };
    let text = found.map(|(table, found)| trigger(session, &table, &found, pretty));
    Ok(text.transpose()?.into())
}

/// `pg_get_ruledef`.
pub(super) fn of_rule(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let (catalog, (oid, pretty)) = (session.catalog().clone(), oid_and_pretty(args)?);
    if let Some(view) = catalog.relation(oid) {
        let name = table_name(session, view, pretty);
        let rule = |query| {
            format!("CREATE RULE \"_RETURN\" AS\n    ON SELECT TO {name} DO INSTEAD {query}")
        };
        return Ok(crate::bind::view_text(session, view, pretty)
            .map(rule)
            .into());
    }
    let found = catalog
        .parent(oid)
        .and_then(|table| Some((table, table.rules.iter().find(|it| it.oid == oid)?)));
    Ok(found
        .map(|(table, found)| rule(session, table, found, pretty))
        .transpose()?
        .into())
}

/// `pg_get_viewdef`.
pub(super) fn of_view(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let oid = super::names::oid_argument(session, emulator_types::Type::REGCLASS, &args[0])?;
    // The second argument is `pretty`, or a line's width, which implies it.
    let pretty = args.get(1).is_some_and(|it| it.as_bool() != Some(false));
    let view = session.catalog().relation(oid);
    Ok(view
        .and_then(|view| crate::bind::view_text(session, view, pretty))
        .into())
}

/// `pg_get_partkeydef`.
pub(super) fn of_partition_key(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let Some(table) = session.catalog().relation(args[0].int()? as Oid).cloned() else {
        return Ok(Value::Null);
    };
    let Some(key) = &table.partition_key else {
        return Ok(Value::Null);
    };
    let method = if key.strategy == "hash" {
        "hash"
    } else {
        "btree"
    };
    let keys = (key.keys.iter().enumerate())
        .map(|(at, source)| match key.in_full.get(at) {
            Some(full) => index_key(session, &table, (method, full), false),
            None => key_source(session, &table, source, false),
        })
        .collect::<Result<Vec<_>>>()?;
    Ok(format!("{} ({})", key.strategy.to_uppercase(), keys.join(", ")).into())
}
