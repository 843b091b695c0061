//! `ENABLE` and `DISABLE TRIGGER`. A partition has its parent's row triggers, each with a switch of
//! its own.

use emulator_syntax::ast::TriggerSelection;
use emulator_types::{Error, Result, bail};

use crate::catalog::{Catalog, Firing, Oid, Relation, Trigger};
use crate::ddl::{Editor, edit, edit_parts};

/// The triggers that hold for a table, each with the table that it was made on.
fn held<'a>(catalog: &'a Catalog, table: &'a Relation) -> Vec<(&'a Relation, &'a Trigger)> {
    (catalog.lineage(table))
        .flat_map(|home| home.triggers.iter().map(move |it| (home, &**it)))
        .filter(|(home, it)| it.for_each_row || home.oid == table.oid)
        .collect()
}

/// A table and all the partitions under it.
fn tree(catalog: &Catalog, table: &Relation) -> Vec<Oid> {
    let under = catalog.partitions_under(table).into_iter();
    under.map(|it| it.oid).chain([table.oid]).collect()
}

/// Runs the action on a table and, without `only`, on its partitions.
pub fn set(
    session: &mut dyn Editor,
    table: &Relation,
    which: &TriggerSelection,
    firing: Firing,
    only: bool,
) -> Result<()> {
    let catalog = session.catalog().clone();
    let has_foreign_key = catalog.lineage(table).any(|it| {
        it.foreign_keys().next().is_some() || catalog.referencing(it.oid).next().is_some()
    });
    let mut triggers = held(&catalog, table);
    match which {
        TriggerSelection::Named(name) => {
            triggers.retain(|it| it.1.name == *name);
            if triggers.is_empty() {
                bail!(
                    UNDEFINED_OBJECT,
                    "trigger \"{name}\" for table \"{}\" does not exist",
                    table.name
                );
            }
        }
        // Postgres enforces foreign keys with triggers, which only a superuser may switch.
        TriggerSelection::All
            if has_foreign_key && catalog.is_superuser(session.current_role()) =>
        {
            return Err(Error::unsupported(
                "switching the triggers of a foreign key",
            ));
        }
        TriggerSelection::All if has_foreign_key => bail!(
            INSUFFICIENT_PRIVILEGE,
            "permission denied: \"RI_ConstraintTrigger\" is a system trigger"
        ),
        TriggerSelection::All | TriggerSelection::User => {}
    }
    let tables = if only {
        vec![table.oid]
    } else {
        tree(&catalog, table)
    };
    for (home, trigger) in triggers {
        switch(session, home, trigger, &tables, firing);
    }
    Ok(())
}

/// A table that has just become a partition starts with its parent's switches.
pub fn inherit(session: &mut dyn Editor, parent: &Relation, child: &Relation) {
    let catalog = session.catalog().clone();
    for (home, trigger) in held(&catalog, parent) {
        if !trigger.partition_firing.is_empty() {
            let firing = trigger.firing_on(parent.oid);
            switch(session, home, trigger, &tree(&catalog, child), firing);
        }
    }
}

fn switch(
    session: &mut dyn Editor,
    home: &Relation,
    trigger: &Trigger,
    tables: &[Oid],
    firing: Firing,
) {
    let firing_on = |table: Oid| match tables.contains(&table) {
        true => firing,
        false => trigger.firing_on(table),
    };
    let own = firing_on(home.oid);
    let others: Vec<_> = (tree(session.catalog(), home).into_iter())
        .map(|table| (table, firing_on(table)))
        .filter(|it| trigger.for_each_row && it.1 != own)
        .collect();
    edit(session, home.oid, |home| {
        edit_parts(
            &mut home.triggers,
            |it| it.oid == trigger.oid,
            |it| (it.firing, it.partition_firing) = (own, others.clone()),
        )
    });
}
