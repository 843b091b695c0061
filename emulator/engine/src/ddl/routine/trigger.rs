//! `CREATE TRIGGER`.

use emulator_syntax::ast::{self, CreateTrigger, FunctionSignature, ObjectKind, QualifiedName};
use emulator_types::{Result, Type, bail, error};

use crate::catalog::{
    DefinitionKind, Firing, Oid, Privileges, Relation, RelationKind, Trigger, TriggerEvent,
    TriggerTiming,
};
use crate::ddl::expression::define_optional;
use crate::ddl::object::{part, permission, resolve};
use crate::ddl::{Editor, edit};

/// Runs `CREATE [OR REPLACE] TRIGGER`.
pub fn create(session: &mut dyn Editor, statement: &CreateTrigger) -> Result<()> {
    let table = resolve::relation(session, &statement.table)?;
    if statement.or_replace && statement.constraint {
        bail!(
            FEATURE_NOT_SUPPORTED,
            "CREATE OR REPLACE CONSTRAINT TRIGGER is not supported"
        );
    }
    let listed = &statement.update_columns;
    if let Some(at) = (0..listed.len()).find(|at| listed[..*at].contains(&listed[*at])) {
        bail!(
            DUPLICATE_COLUMN,
            "column \"{}\" specified more than once",
            listed[at]
        );
    }
    let mut events: Vec<_> = statement.events.iter().map(event).collect();
    events.sort();
    let mut trigger = Trigger {
        name: statement.name.clone(),
        timing: match statement.timing {
            ast::TriggerTiming::Before => TriggerTiming::Before,
            ast::TriggerTiming::After => TriggerTiming::After,
            ast::TriggerTiming::InsteadOf => TriggerTiming::InsteadOf,
        },
        events,
        update_columns: statement
            .update_columns
            .iter()
            .map(|name| resolve::column(&table, name))
            .collect::<Result<_>>()?,
        for_each_row: statement.for_each_row,
        arguments: statement.args.clone(),
        old_table: statement.old_table.clone(),
        new_table: statement.new_table.clone(),
        is_constraint: statement.constraint,
        deferrable: statement.deferrable || statement.initially_deferred,
        initially_deferred: statement.initially_deferred,
        origin: session.origin().cloned(),
        ..Trigger::default()
    };
    if let Some(name) = &statement.from {
        trigger.other_table = Some(resolve::relation(session, name)?.oid);
    }
    require_fits_relation(&table, &trigger)?;
    permission::require_on_relation(session, &table, Privileges::TRIGGER)?;
    require_consistent(&trigger, statement.when.is_some())?;
    trigger.condition = define_optional(
        session,
        statement.when.as_ref(),
        table.oid,
        DefinitionKind::TriggerWhen,
    )?;
    require_rows_for_condition(session, &table, &trigger)?;
    trigger.function = function(session, &statement.function, Type::TRIGGER)?;
    match part::named::<Trigger>(&table, &trigger.name) {
        Some(old) if statement.or_replace && old.is_constraint => bail!(
            DUPLICATE_OBJECT,
            "trigger \"{}\" for relation \"{}\" is a constraint trigger",
            old.name,
            table.name
        ),
        Some(old) if statement.or_replace => {
            (trigger.oid, trigger.comment) = (old.oid, old.comment.clone())
        }
        Some(_) => return part::require_free_name::<Trigger>(&table, &trigger.name),
        None => trigger.oid = session.catalog_mut().allocate_oid(),
    }
    require_free_in_tree(session, &table, &trigger, statement.or_replace)?;
    part::put(session, table.oid, trigger);
    Ok(())
}

/// A row trigger is each partition's too, so its name must be free there. One that `replaces` takes
/// the place of the partitions' own.
pub fn require_free_in_tree(
    session: &mut dyn Editor,
    table: &Relation,
    trigger: &Trigger,
    replaces: bool,
) -> Result<()> {
    let (catalog, name) = (session.catalog().clone(), &trigger.name);
    let is_inherited =
        |above: &Relation| part::named::<Trigger>(above, name).is_some_and(|it| it.for_each_row);
    if catalog.lineage(table).skip(1).any(is_inherited) {
        let fault = if replaces {
            "is an internal or a child trigger"
        } else {
            "already exists"
        };
        bail!(
            DUPLICATE_OBJECT,
            "trigger \"{name}\" for relation \"{}\" {fault}",
            table.name
        );
    }
    for child in catalog
        .partitions_under(table)
        .into_iter()
        .filter(|_| trigger.for_each_row)
    {
        match replaces {
            true => edit(session, child.oid, |it| {
                it.triggers.retain(|it| it.name != *name)
            }),
            false => part::require_free_name::<Trigger>(child, name)?,
        }
    }
    Ok(())
}

fn event(written: &ast::TriggerEvent) -> TriggerEvent {
    match written {
        ast::TriggerEvent::Insert => TriggerEvent::Insert,
        ast::TriggerEvent::Update => TriggerEvent::Update,
        ast::TriggerEvent::Delete => TriggerEvent::Delete,
        ast::TriggerEvent::Truncate => TriggerEvent::Truncate,
    }
}

/// The catalog's form of `ENABLE` or `DISABLE`.
pub fn firing(mode: ast::FiringMode) -> Firing {
    match mode {
        ast::FiringMode::Origin => Firing::Origin,
        ast::FiringMode::Replica => Firing::Replica,
        ast::FiringMode::Always => Firing::Always,
        ast::FiringMode::Disabled => Firing::Disabled,
    }
}

/// The function that a trigger or event trigger runs, which must return `returns`.
pub fn function(session: &mut dyn Editor, name: &QualifiedName, returns: Type) -> Result<Oid> {
    let signature = FunctionSignature {
        has_modes: false,
        name: name.clone(),
        args: Some(Vec::new()),
    };
    let function = resolve::function(session, ObjectKind::Routine, &signature)?;
    permission::require_execute(session, &function, name)?;
    if function.returns != returns {
        bail!(
            INVALID_OBJECT_DEFINITION,
            "function {name} must return type {returns}"
        );
    }
    Ok(function.oid)
}

fn require_fits_relation(relation: &Relation, trigger: &Trigger) -> Result<()> {
    let instead = trigger.timing == TriggerTiming::InsteadOf;
    let has_transition = trigger.old_table.is_some() || trigger.new_table.is_some();
    if has_transition && trigger.for_each_row && relation.partition_key.is_some() {
        return Err(error!(
            FEATURE_NOT_SUPPORTED,
            "\"{}\" is a partitioned table", relation.name
        )
        .with_detail(
            "ROW triggers with transition tables are not supported on partitioned tables.",
        ));
    }
    if has_transition && trigger.for_each_row && relation.partition.is_some() {
        bail!(
            FEATURE_NOT_SUPPORTED,
            "ROW triggers with transition tables are not supported on partitions"
        );
    }
    if has_transition && trigger.for_each_row && !relation.inheritance().parents.is_empty() {
        bail!(
            FEATURE_NOT_SUPPORTED,
            "ROW triggers with transition tables are not supported on inheritance children"
        );
    }
    let detail = match relation.kind {
        RelationKind::Table if instead => "Tables cannot have INSTEAD OF triggers.",
        RelationKind::View if trigger.for_each_row && !instead => {
            "Views cannot have row-level BEFORE or AFTER triggers."
        }
        RelationKind::View if trigger.events.contains(&TriggerEvent::Truncate) => {
            "Views cannot have TRUNCATE triggers."
        }
        RelationKind::View if has_transition => "Triggers on views cannot have transition tables.",
        RelationKind::Table | RelationKind::View => return Ok(()),
        _ => bail!(
            WRONG_OBJECT_TYPE,
            "relation \"{}\" cannot have triggers",
            relation.name
        ),
    };
    Err(error!(
        WRONG_OBJECT_TYPE,
        "\"{}\" is a {}",
        relation.name,
        relation.kind.noun()
    )
    .with_detail(detail))
}

/// WHEN may read only the rows that each of the trigger's events has.
fn require_rows_for_condition(
    session: &mut dyn Editor,
    table: &Relation,
    trigger: &Trigger,
) -> Result<()> {
    let Some(condition) = &trigger.condition else {
        return Ok(());
    };
    let lacking = [
        (TriggerEvent::Insert, "INSERT", "OLD"),
        (TriggerEvent::Delete, "DELETE", "NEW"),
    ];
    for (read, (event, name, row)) in condition.positions_read(session)?.into_iter().zip(lacking) {
        let is_read = !read.is_empty();
        let is_too_early =
            row == "NEW" && trigger.timing == TriggerTiming::Before && trigger.for_each_row;
        if is_too_early && read.iter().any(|at| table.columns[*at].generated.is_some()) {
            bail!(
                INVALID_OBJECT_DEFINITION,
                "BEFORE trigger's WHEN condition cannot reference NEW generated columns"
            );
        }
        if is_read && !trigger.for_each_row {
            bail!(
                INVALID_OBJECT_DEFINITION,
                "statement trigger's WHEN condition cannot reference column values"
            );
        }
        if is_read && trigger.events.contains(&event) {
            bail!(
                INVALID_OBJECT_DEFINITION,
                "{name} trigger's WHEN condition cannot reference {row} values"
            );
        }
    }
    Ok(())
}

fn require_consistent(trigger: &Trigger, has_condition: bool) -> Result<()> {
    let on = |event| trigger.events.contains(&event);
    let instead = trigger.timing == TriggerTiming::InsteadOf;
    let has_transition = trigger.old_table.is_some() || trigger.new_table.is_some();
    let unsupported = [
        (
            on(TriggerEvent::Truncate) && trigger.for_each_row,
            "TRUNCATE FOR EACH ROW triggers are not supported",
        ),
        (
            has_transition && on(TriggerEvent::Truncate),
            "TRUNCATE triggers with transition tables are not supported",
        ),
        (
            instead && !trigger.for_each_row,
            "INSTEAD OF triggers must be FOR EACH ROW",
        ),
        (
            instead && has_condition,
            "INSTEAD OF triggers cannot have WHEN conditions",
        ),
        (
            instead && !trigger.update_columns.is_empty(),
            "INSTEAD OF triggers cannot have column lists",
        ),
        (
            has_transition && trigger.events.len() > 1,
            "transition tables cannot be specified for triggers with more than one event",
        ),
        (
            has_transition && !trigger.update_columns.is_empty(),
            "transition tables cannot be specified for triggers with column lists",
        ),
    ];
    let invalid = [
        (
            has_transition && trigger.timing != TriggerTiming::After,
            "transition table name can only be specified for an AFTER trigger",
        ),
        (
            trigger.new_table.is_some() && on(TriggerEvent::Delete),
            "NEW TABLE can only be specified for an INSERT or UPDATE trigger",
        ),
        (
            trigger.old_table.is_some() && on(TriggerEvent::Insert),
            "OLD TABLE can only be specified for a DELETE or UPDATE trigger",
        ),
        (
            has_transition && trigger.old_table == trigger.new_table,
            "OLD TABLE name and NEW TABLE name cannot be the same",
        ),
    ];
    if let Some((_, message)) = unsupported.iter().find(|(applies, _)| *applies) {
        bail!(FEATURE_NOT_SUPPORTED, "{message}");
    }
    if let Some((_, message)) = invalid.iter().find(|(applies, _)| *applies) {
        bail!(INVALID_OBJECT_DEFINITION, "{message}");
    }
    Ok(())
}
