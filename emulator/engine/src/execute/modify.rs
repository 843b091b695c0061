//! INSERT, UPDATE, DELETE and MERGE: computing each row, checking its policies, and writing it.

use emulator_types::{Error, Result, Value, bail, error};

use super::rows::{Changed, require_in_snapshot};
use super::write::Writer;
use super::{Flow, Run, Sink};
use crate::bind::explain_guard;
use crate::catalog::{RelationKind, TriggerEvent};
use crate::outcome::Row;
use crate::plan::{Action, Conflict, Insert, Modify, RowCheck, Rule, Update};
use crate::store::RowId;

/// Whether a row was written, or what another transaction made of it first.
type Attempt = Result<bool, Changed>;

/// One statement's writes to one relation.
struct Writing<'m> {
    node: &'m Modify,
    writer: Writer,
    /// Triggers do the writing.
    is_view: bool,
}

fn merged_twice() -> Error {
    error!(
        CARDINALITY_VIOLATION,
        "MERGE command cannot affect row a second time"
    )
    .with_hint("Ensure that not more than one source row matches any one target row.")
}

impl<'a> Run<'a> {
    pub(super) fn modify(&mut self, node: &Modify, sink: Sink<'_, 'a>) -> Result<Flow> {
        let assigned: Vec<usize> = node
            .updates()
            .flat_map(|it| &it.values)
            .map(|(position, _)| *position)
            .collect();
        let writer = Writer::begin_part(
            self.session,
            node.relation.oid,
            &node.events(),
            &assigned,
            &mut self.writes_begun,
        )?;
        let mut writing = Writing {
            node,
            writer,
            is_view: node.relation.kind == RelationKind::View,
        };
        // A write goes on to its end, however few of its rows are wanted.
        let mut flow = Flow::Continue;
        self.each(&node.source, |run| {
            let mut as_read = None;
            if run.write_row(&mut writing, &mut as_read)? {
                run.written += u64::from(node.counted);
                run.slots[node.written_id] = Value::Int(writing.writer.last_id.into());
                if flow == Flow::Continue {
                    flow = sink(run)?;
                }
            }
            if let Some(slots) = as_read {
                run.slots = slots;
            }
            Ok(())
        })?;
        self.writers.push(writing.writer);
        Ok(flow)
    }

    /// Writes one row, and gives whether it did. If so, the row is in the `new` slots. If a
    /// concurrent update made it start over from a newer version, `as_read` gets the slots as they
    /// were, for the source plan to continue from.
    fn write_row(&mut self, writing: &mut Writing, as_read: &mut Option<Row>) -> Result<bool> {
        let node = writing.node;
        loop {
            let changed = match self.apply_clauses(writing)? {
                Ok(is_written) => return Ok(is_written),
                Err(changed) => changed,
            };
            as_read.get_or_insert_with(|| self.slots.clone());
            let has_target = match changed {
                Changed::Newer(id, row) => {
                    self.load_version(&node.old, node.row_id, id, row);
                    self.recheck(&node.recheck)?
                }
                Changed::Taken if node.merge_action.is_some() => return Err(merged_twice()),
                Changed::Gone | Changed::Taken => false,
            };
            match node.merge_action {
                _ if has_target => {}
                Some(_) => self.load(&[&node.old[..], &[node.row_id]].concat(), []),
                None => return Ok(false),
            }
        }
    }

    fn apply_clauses(&mut self, writing: &mut Writing) -> Result<Attempt> {
        let node = writing.node;
        self.slots[node.conflicted] = Value::Int(0);
        for clause in &node.clauses {
            if !self.all_hold(clause.condition.as_slice())? {
                continue;
            }
            let (event, attempt) = match &clause.action {
                Action::Nothing => break,
                Action::Insert(insert) => (TriggerEvent::Insert, Ok(self.insert(writing, insert)?)),
                Action::Update(update) => {
                    let id = self.target_id(writing)?;
                    (TriggerEvent::Update, self.update(writing, update, id)?)
                }
                Action::Delete(guards) => (TriggerEvent::Delete, self.delete(writing, guards)?),
            };
            if let Some(slot) = node.merge_action {
                self.slots[slot] = event.keyword().into();
            }
            return Ok(attempt);
        }
        Ok(Ok(false))
    }

    fn target_id(&mut self, writing: &Writing) -> Result<RowId> {
        let id = RowId::from(self.slots[writing.node.row_id].int()?);
        if writing.node.merge_action.is_some()
            && !writing.is_view
            && self.session.transaction().deleted_at_depth(id).is_some()
        {
            return Err(merged_twice());
        }
        Ok(id)
    }

    fn insert(&mut self, writing: &mut Writing, insert: &Insert) -> Result<bool> {
        let row = self.values(&insert.values)?;
        let row = match writing.is_view {
            true => writing
                .writer
                .instead(self.session, TriggerEvent::Insert, None, Some(row))?,
            false => writing.writer.before_insert(self.session, row)?,
        };
        let Some(row) = row else { return Ok(false) };
        self.admit(writing, &row, &insert.checks)?;
        if writing.is_view {
            return Ok(true);
        }
        let Some(conflict) = &insert.conflict else {
            return writing.writer.insert(self.session, &row).map(|()| true);
        };
        // Each step may find that another transaction got in between, and then it starts over.
        loop {
            let (writer, arbiters) = (&mut writing.writer, &conflict.arbiters);
            if let Some(existing) = writer.find_conflict(self.session, &row, arbiters)? {
                if let Ok(is_written) = self.resolve_conflict(writing, conflict, &row, existing)? {
                    return Ok(is_written);
                }
            } else if writer.insert_unless_conflict(self.session, &row, arbiters)? {
                return Ok(true);
            }
            self.budget().check()?;
        }
    }

    fn resolve_conflict(
        &mut self,
        writing: &mut Writing,
        conflict: &Conflict,
        proposed: &[Value],
        (id, existing): (RowId, Row),
    ) -> Result<Attempt> {
        let Some(update) = &conflict.update else {
            return require_in_snapshot(self.session, id).map(|()| Ok(false));
        };
        if writing.writer.wrote(id) {
            let error = error!(
                CARDINALITY_VIOLATION,
                "ON CONFLICT DO UPDATE command cannot affect row a second time"
            );
            return Err(error.with_hint(
                "Ensure that no rows proposed for insertion within the same command have duplicate constrained values.",
            ));
        }
        if let Some(changed) = writing
            .writer
            .lock(self.session, id, TriggerEvent::Update)?
        {
            return Ok(Err(changed));
        }
        require_in_snapshot(self.session, id)?;
        self.slots[writing.node.conflicted] = Value::Int(1);
        self.slots[writing.node.row_id] = Value::Int(id.into());
        self.load_copy(&conflict.excluded, proposed);
        self.load(&writing.node.old, existing);
        match self.all_hold(conflict.condition.as_slice())? {
            true => self.update(writing, update, id),
            false => Ok(Ok(false)),
        }
    }

    /// As in Postgres, the row is locked before its triggers if it has any, and else only once the
    /// new version has passed its checks.
    fn update(&mut self, writing: &mut Writing, update: &Update, id: RowId) -> Result<Attempt> {
        self.count_checks(&update.guards, &writing.node.old, true)?;
        self.enforce(&update.guards, true)?;
        let old = self.save(&writing.node.old);
        let mut new = old.clone();
        self.compute(&update.shared)?;
        for (position, value) in &update.values {
            new[*position] = self.value(value)?;
        }
        let writer = &mut writing.writer;
        let new = if writing.is_view {
            writer.instead(self.session, TriggerEvent::Update, Some(&old), Some(new))?
        } else if let Some(changed) = writer.lock_for_triggers(self.session, id, &old)? {
            return Ok(Err(changed));
        } else {
            writer.before_update(self.session, id, &old, new)?
        };
        let Some(new) = new else { return Ok(Ok(false)) };
        self.admit(writing, &new, &update.checks)?;
        if writing.is_view {
            return Ok(Ok(true));
        }
        let changed = writing.writer.update(self.session, id, &old, &new)?;
        Ok(changed.map_or(Ok(true), Err))
    }

    fn delete(&mut self, writing: &mut Writing, guards: &[RowCheck]) -> Result<Attempt> {
        let id = self.target_id(writing)?;
        self.count_checks(guards, &writing.node.old, true)?;
        self.enforce(guards, true)?;
        let (old, writer) = (self.save(&writing.node.old), &mut writing.writer);
        let is_deleted = if writing.is_view {
            (writer.instead(self.session, TriggerEvent::Delete, Some(&old), None)?).is_some()
        } else if let Some(changed) = writer.lock(self.session, id, TriggerEvent::Delete)? {
            return Ok(Err(changed));
        } else {
            writer.delete(self.session, id, &old)?
        };
        self.load(&writing.node.new, old);
        Ok(Ok(is_deleted))
    }

    /// Checks a row that is about to be written: policies first, and then constraints.
    fn admit(&mut self, writing: &Writing, row: &[Value], checks: &[RowCheck]) -> Result<()> {
        self.load_copy(&writing.node.new, row);
        self.count_checks(checks, &writing.node.new, false)?;
        self.enforce(checks, false)?;
        if writing.is_view {
            Ok(())
        } else {
            writing.writer.check(self.session, row)
        }
    }

    fn enforce(&mut self, checks: &[RowCheck], is_existing: bool) -> Result<()> {
        for check in checks {
            if !self.holds(&check.condition)? {
                return self.refuse(&check.rule, is_existing);
            }
        }
        Ok(())
    }

    fn refuse(&mut self, rule: &Rule, is_existing: bool) -> Result<()> {
        let (guard, name) = match rule {
            Rule::Policy { guard, name } => (*guard, name),
            Rule::View(view) => bail!(
                WITH_CHECK_OPTION_VIOLATION,
                "new row violates check option for view \"{view}\""
            ),
        };
        let catalog = self.session.catalog().clone();
        self.session.note(format!(
            "row security refused {}",
            explain_guard(&catalog, guard)
        ));
        let table = catalog
            .relation(guard.table)
            .ok_or_else(|| Error::internal("a guarded table is gone"))?;
        let name = name
            .as_ref()
            .map_or(String::new(), |name| format!(" \"{name}\""));
        let part = if is_existing {
            " (USING expression)"
        } else {
            ""
        };
        bail!(
            INSUFFICIENT_PRIVILEGE,
            "new row violates row-level security policy{name}{part} for table \"{}\"",
            table.name
        )
    }
}
