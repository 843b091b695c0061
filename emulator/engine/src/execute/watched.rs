//! What a statement does first when its database is [watched](crate::watch). In a race it waits for
//! its turn. Under coverage, each policy is evaluated on the rows that the statement asks for. That
//! is done [aside](Runtime::aside), so the statement's own plan and answer do not change.

use emulator_syntax::ast::LockMode;
use emulator_types::{Error, Result, Value, Volatility};

use super::facts::SessionFacts;
use super::plans::{PlanCache, planned};
use super::{Run, Runtime};
use crate::bind::{Context, Part, Source, applicable, compile_policy, compile_probes};
use crate::catalog::{Catalog, Definition, Oid, PolicyCommand, Relation, RelationKind};
use crate::optimize::optimize;
use crate::plan::{Guard, Parameters, Probe, Program, RowCheck, Rule, Slot};
use crate::watch::{Coverage, Event};

/// How many rows of one scan are judged.
const MOST_ROWS: usize = 1000;

/// Signing in, listening and reading the catalog are no part of a race.
const UNRACED_SCHEMAS: [&str; 3] = ["auth", "realtime", "pg_catalog"];

/// Call it once a program's relations are locked, and before it runs.
#[inline]
pub(super) fn before(
    session: &mut dyn Runtime,
    program: &Program,
    source: Source,
    parameters: Parameters,
) -> Result<()> {
    if program.relations.is_empty() && program.called.is_empty() {
        return Ok(());
    }
    let state = session.state();
    // A stable function reads its caller's snapshot, so the step is the caller's.
    if state.turns.is_some()
        && state.pinned_snapshot.is_none()
        && let Some(step) = race_step(session.catalog(), program)
    {
        session.await_turn(step)?;
    }
    match &session.state().coverage {
        Some(coverage) if !program.guards.is_empty() => {
            count_reads(&coverage.clone(), session, program, source, parameters)
        }
        _ => Ok(()),
    }
}

/// Counts an event, if coverage is on.
#[inline]
pub(crate) fn count(session: &dyn Runtime, event: Event) {
    if let Some(coverage) = &session.state().coverage {
        coverage.add(session.catalog(), event);
    }
}

/// What a race calls a program, if it matters when that runs.
#[cold]
fn race_step(catalog: &Catalog, program: &Program) -> Option<String> {
    let raced = |schema: Oid, name: &str| {
        let schema = catalog.schema_name(schema);
        (!UNRACED_SCHEMAS.contains(&schema)).then(|| format!("{schema}.{name}"))
    };
    let tables = program.relations.iter().filter_map(|(oid, mode)| {
        let table = catalog.relation(*oid)?;
        let name = raced(table.schema, &table.name)?;
        (table.kind == RelationKind::Table && table.extension.is_none()).then_some((name, *mode))
    });
    if let Some((name, mode)) = tables.rev().max_by_key(|(_, mode)| *mode) {
        let command = program.writes.filter(|_| mode > LockMode::AccessShare);
        return Some(format!("{} {name}", command.unwrap_or("SELECT")));
    }
    let called = program.called.iter().filter_map(|it| catalog.function(*it));
    called
        .filter(|it| it.volatility == Volatility::Stable && it.extension.is_none())
        .find_map(|it| raced(it.schema, &it.name))
        .map(|name| format!("SELECT {name}()"))
}

#[cold]
fn count_reads(
    coverage: &Coverage,
    session: &mut dyn Runtime,
    program: &Program,
    source: Source,
    parameters: Parameters,
) -> Result<()> {
    let counted = session.aside(&mut |session| {
        if program.probes.get().is_none() {
            let mut probes = compile_probes(session, source, parameters)?;
            for probe in &mut probes {
                let parameters = parameters.values;
                optimize(
                    &mut probe.asked,
                    &mut SessionFacts {
                        session,
                        parameters,
                    },
                );
                optimize(
                    &mut probe.admitted,
                    &mut SessionFacts {
                        session,
                        parameters,
                    },
                );
            }
            program.probes.get_or_init(|| probes);
        }
        let mut probes = program.probes.get().into_iter().flatten();
        probes.try_for_each(|probe| count_scan(coverage, session, probe, parameters.values))
    });
    let is_outermost = session.state().depth == 0;
    if let Err(error) = counted {
        (program.guards.iter()).for_each(|guard| doubt(coverage, session, *guard));
        if error.is_interruption() && !(is_outermost && error.message.ends_with("timeout")) {
            return Err(error);
        }
    }
    if is_outermost {
        // Restart the statement's timeout, so that the time spent counting is not charged to it.
        session.transaction_mut().begin_statement();
    }
    Ok(())
}

fn count_scan(
    coverage: &Coverage,
    session: &mut dyn Runtime,
    probe: &Probe,
    parameters: &[Value],
) -> Result<()> {
    let mut find = |program| passed_over(super::run(session, program, parameters, MOST_ROWS));
    let asked = find(&probe.asked)?;
    let is_whole =
        !probe.meets_other_policies && asked.as_ref().is_some_and(|it| it.rows.len() < MOST_ROWS);
    let found = match asked {
        // The statement's own conditions may fail on a row that they would never have met.
        None => find(&probe.admitted)?,
        asked => asked,
    };
    let rows = found.map_or(Vec::new(), |it| it.rows);
    let rows: Vec<&[Value]> = rows.iter().map(Vec::as_slice).collect();
    for guard in &probe.guards {
        if !is_whole {
            doubt(coverage, session, *guard);
        }
        judge(coverage, session, *guard, Part::Using, &rows)?;
    }
    Ok(())
}

/// Counts rows that are in hand, and gives whether the policies let all of them in.
pub(super) fn count_rows(
    session: &mut dyn Runtime,
    guard: Guard,
    part: Part,
    rows: &[&[Value]],
) -> Result<bool> {
    let Some(coverage) = session.state().coverage.clone() else {
        return Ok(true);
    };
    let mut are_admitted = true;
    let counted = session.aside(&mut |session| {
        are_admitted = judge(&coverage, session, guard, part, rows)?;
        Ok(())
    });
    if passed_over(counted)?.is_none() {
        doubt(&coverage, session, guard);
    }
    Ok(are_admitted)
}

impl Run<'_> {
    /// Counts the policies that the row in `slots` is about to be checked by.
    #[inline]
    pub(super) fn count_checks(
        &mut self,
        checks: &[RowCheck],
        slots: &[Slot],
        is_existing: bool,
    ) -> Result<()> {
        if checks.is_empty() || self.session.state().coverage.is_none() {
            return Ok(());
        }
        let row = self.save(slots);
        let outer = (self.session.state_mut().pinned_snapshot).replace(self.snapshot);
        let mut counted = Ok(true);
        for check in checks {
            if let (Rule::Policy { guard, name: None }, Ok(true)) = (&check.rule, &counted) {
                let part = match is_existing || guard.command == PolicyCommand::Select {
                    true => Part::Using,
                    false => Part::WithCheck,
                };
                counted = count_rows(self.session, *guard, part, &[&row]);
            }
        }
        self.session.state_mut().pinned_snapshot = outer;
        counted.map(drop)
    }
}

/// Counts what each policy says of each row, and gives whether together they let all of them in.
fn judge(
    coverage: &Coverage,
    session: &mut dyn Runtime,
    guard: Guard,
    part: Part,
    rows: &[&[Value]],
) -> Result<bool> {
    let catalog = session.catalog().clone();
    let Some(table) = catalog.relation(guard.table).filter(|_| !rows.is_empty()) else {
        return Ok(true);
    };
    let mut verdicts = Vec::new();
    for policy in applicable(&catalog, table, guard) {
        if let Some(definition) = part.of(policy) {
            verdicts.push((policy, test(session, table, definition, guard, rows)?));
        }
    }
    let mut are_admitted = true;
    for row in 0..rows.len() {
        let mut permissive = verdicts.iter().filter(|(policy, _)| !policy.restrictive);
        let is_permitted = permissive.any(|(_, said)| said[row] == Some(true));
        are_admitted &= is_permitted;
        for (policy, said) in &verdicts {
            if said[row] == Some(true) {
                coverage.add(&catalog, Event::Allowed(table, policy, guard.command));
            } else if policy.restrictive || !is_permitted || said[row].is_none() {
                are_admitted &= !policy.restrictive;
                coverage.depend_on(&catalog, table, Some(policy));
                coverage.depend_on(&catalog, table, None);
                if said[row].is_some() {
                    coverage.add(&catalog, Event::Refused(table, policy, guard.command));
                }
            }
        }
    }
    if !are_admitted {
        coverage.depend_on(&catalog, table, None);
    }
    Ok(are_admitted)
}

/// Whether a policy's expression is true of each row. `None` where it fails.
fn test(
    session: &mut dyn Runtime,
    table: &Relation,
    definition: &Definition,
    guard: Guard,
    rows: &[&[Value]],
) -> Result<Vec<Option<bool>>> {
    let compile = |it: &dyn Context| compile_policy(it, table, definition, guard.role);
    let program = if guard.role == session.current_role() {
        let plans = (definition.plans()).get_or_make(|| Ok::<_, Error>(PlanCache::default()))?;
        plans.get(session, Parameters::default(), compile)?
    } else {
        planned(session, &[], compile)?.into()
    };
    let said = super::test_each(session, &program, rows, table.columns.len());
    said.into_iter().map(passed_over).collect()
}

/// Notes that some rows were not evaluated, so any of the policies may have refused one.
fn doubt(coverage: &Coverage, session: &dyn Runtime, guard: Guard) {
    let catalog = session.catalog();
    if let Some(table) = catalog.relation(guard.table) {
        let policies = applicable(catalog, table, guard).map(|it| Some(&**it));
        (policies.chain([None])).for_each(|policy| coverage.depend_on(catalog, table, policy));
    }
}

/// Drops an error that only counting has met.
fn passed_over<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.is_interruption() => Err(error),
        result => Ok(result.ok()),
    }
}
