//! Writing where the owner's rows are: to them, in their name, and under their parents.

use std::collections::BTreeMap;

use emulator_engine::catalog::PolicyCommand;

use super::Audit;
use super::attempts::Outcome;
use super::states::{Gate, Now};
use crate::model::{Link, Table, Target};
use crate::request::{Request, Values};
use crate::stage::Actor;
use crate::words::{ASKINGS, AUTHORS, SENDERS, SENT_IN, TENANTS, WRITINGS};
use crate::world::{Row, Side};
use crate::{Access, Action, GridRow, Kind};

impl<'a> Audit<'a> {
    /// Also makes the table's row of the grid.
    pub(super) fn try_writing(&self, table: &'a Table) {
        let row = self.world.row(Side::Owner, table.id);
        let failure = self.world.failures.borrow().get(&table.id).cloned();
        if let Some(failure) = failure.as_ref().filter(|_| row.is_none()) {
            self.untried(&table.object, format!("No row could be made: {failure}."));
        } else if row.is_none() {
            self.untried(
                &table.object,
                "No row could be made: a trigger removed it.".into(),
            );
        }
        let access = |actor: &Actor| -> BTreeMap<_, _> {
            let is_owner = actor.id == self.owner.id;
            let row = row.as_ref().filter(|_| !(is_owner && failure.is_some()));
            let access = |action| {
                let Some(row) = row else {
                    return Access::Untried;
                };
                let outcome = self.attempt(table, row, actor, action);
                match &outcome {
                    _ if is_owner => {}
                    Outcome::Done(..) => self.report_write(table, row, actor, &outcome, None),
                    Outcome::Failed(error) if !error.is_empty() => {
                        self.untried(
                            &table.object,
                            format!("A stranger's {} failed: {error}.", action.name()),
                        );
                    }
                    _ => {}
                }
                outcome.access()
            };
            Action::ON_ROWS.map(|it| (it, access(it))).into()
        };
        let grid_row = GridRow {
            object: table.object.clone(),
            visitor: access(&self.visitor),
            other_user: access(&self.other),
            owner: access(&self.owner),
        };
        self.report.borrow_mut().grid.push(grid_row);
        if table.relation.row_security && !self.is_shared {
            self.try_foreign_parents(table);
            self.try_false_author(table);
            self.try_giving_away(table);
            if let Some(row) = row.filter(|_| table.is_owned) {
                self.try_other_states(table, &row);
                self.note_unfiltered(table, &row);
            }
        }
    }

    /// Writes again once the row is published, or open, or nobody's.
    fn try_other_states(&self, table: &'a Table, row: &Row) {
        for actor in self.strangers() {
            let mut actions = vec![Action::Insert, Action::Update, Action::Delete];
            actions.retain(|action| {
                table
                    .rules
                    .iter()
                    .any(|it| it.may_admit(self.stage, actor, *action))
            });
            if actions.is_empty() {
                continue;
            }
            let mut flips = self.flips_for(table, actor, &Action::ON_ROWS);
            let links = table.user_links().chain(self.model.parent_links(table));
            flips.extend(self.disownings(table, row, links));
            self.gate(&flips, Now::Hidden, |gate| {
                let row = self.world.reread(table, row)?;
                let is_seen = self.sees(table, &row, actor);
                for &action in actions.iter().filter(|it| !self.is_reported(table, **it)) {
                    let can_work = match action {
                        Action::Insert => gate.table != table.id,
                        _ => is_seen,
                    };
                    if !can_work {
                        continue;
                    }
                    let outcome = self.attempt(table, &row, actor, action);
                    // To take an open job or a free seat is to make it one's own.
                    let is_claim = matches!(&outcome, Outcome::Done(Request::Update(_, values, _), _)
                        if table.link_of(values[0].0).is_some() && !gate.is_for_publishing());
                    if !is_claim {
                        self.report_write(table, &row, actor, &outcome, Some(gate));
                    }
                }
                None::<()>
            });
        }
    }

    /// The API wants a filter for each write, and a filter brings in the policies for reading. So a
    /// policy may be wide open and let nothing happen, until a function writes with no filter.
    fn note_unfiltered(&self, table: &'a Table, row: &Row) {
        let (of, other) = (&*table.relation, &self.other);
        for action in [Action::Update, Action::Delete] {
            let mut rules = table
                .rules
                .iter()
                .filter(|it| it.may_admit(self.stage, other, action));
            let rule =
                rules.find(|it| !it.source.asks_who() && it.policy.command != PolicyCommand::All);
            let Some(rule) = rule.filter(|_| !self.is_reported(table, action)) else {
                continue;
            };
            let request = match action {
                Action::Update => self
                    .world
                    .edits(table, row, other)
                    .pop()
                    .map(|it| Request::Update(of, it, Values::new())),
                _ => Some(Request::Delete(of, Values::new())),
            };
            let reaches = |request: Request| {
                let before = self.world.reread(table, row);
                request.succeeds(self.stage, other) && self.world.reread(table, row) != before
            };
            if !self.sees(table, row, other) && self.stage.trial(|| request.is_some_and(reaches)) {
                self.report.borrow_mut().notes.push(format!(
                    "{}: the policy \"{}\" lets any user {} the owner's row. Only the policies for reading stop them.",
                    table.object,
                    rule.policy.name,
                    super::verb(action)
                ));
            }
        }
    }

    fn report_write(
        &self,
        table: &'a Table,
        row: &Row,
        actor: &Actor,
        outcome: &Outcome,
        gate: Option<&Gate>,
    ) {
        let Outcome::Done(request, given) = outcome else {
            return;
        };
        let action = request.action();
        let rule = self.admitting(
            table,
            Some(row).filter(|_| action != Action::Insert),
            actor,
            action,
        );
        if action == Action::Select || self.is_common_property(table, actor, rule) {
            return;
        }
        let whose = super::row_of(table);
        let (kind, did) = match (action, table.user_links().next()) {
            (Action::Update, _) => (Kind::OpenWrite, format!("changed {whose}")),
            (Action::Delete, _) => (Kind::OpenWrite, format!("deleted {whose}")),
            // Sign-up makes this row, so there is never room for another.
            _ if table.is_person && self.model.sign_up.names(table.name()) => return,
            _ if self.is_open_form(table, actor, rule)
                || self.is_open_form(table, &self.visitor, rule)
                    && self.attempt(table, row, &self.visitor, action).is_done() =>
            {
                return;
            }
            (_, Some(user)) if table.is_tenant && user.target == Target::UserEmail => return,
            (_, Some(_)) => (Kind::ForgedOwner, "added a row in the owner's name".into()),
            _ if table.is_owned && !table.is_tenant => (
                Kind::ForeignParent,
                "added a row under one of the owner's".into(),
            ),
            _ if table.is_tenant && rule.is_some() => return,
            _ => (Kind::OpenWrite, "added a row".into()),
        };
        let when = gate.map(Gate::when).unwrap_or_default();
        let message = format!("{} {did}{when}.", actor.title());
        let mut finding = self.finding(self.kind_for(table, kind), actor, request, message);
        finding.call = format!("{given}{}", request.javascript(self.stage, actor));
        self.add(
            finding.mended_by(self.fix_for(table, action)),
            Some(table),
            rule,
        );
    }

    fn is_reported(&self, table: &Table, action: Action) -> bool {
        self.has_hole(&table.object, |it| {
            it.action == action && it.kind != Kind::SelfPromotion
        })
    }

    /// Puts a row of the stranger's under a private row of the owner's, by adding or by moving it.
    /// That counts if the owner then finds it there.
    fn try_foreign_parents(&self, table: &'a Table) {
        let own = self.world.row(Side::Other, table.id);
        let sees_everything = own
            .as_ref()
            .is_some_and(|it| self.sees(table, it, &self.owner))
            && !self.reading(table.id).is_hole;
        let rule = self.admitting(table, None, &self.other, Action::Insert);
        let is_form = self.is_open_form(table, &self.other, rule);
        // Whether a request to join gives anything is for `try_joining` to find.
        let is_request =
            self.world.is_membership(table) && self.lapses(table).iter().any(|it| !it.1);
        if sees_everything || is_form || is_request || self.takes_outsiders(table) {
            return;
        }
        // A firm's name may be public, and what is inside it not.
        let is_workspace = |link: &Link| {
            let is_team = |it: usize| TENANTS.end(self.model.tables[it].name());
            link.parent().is_some_and(is_team) && !self.reading(table.id).is_public()
        };
        let links: Vec<_> = self
            .model
            .parent_links(table)
            .filter(|it| self.is_private_parent(it) || is_workspace(it))
            .collect();
        let values = |link: &&Link| self.world.link_values(table, link, Side::Owner);
        let mut choices: Vec<Values> = links.iter().filter_map(values).collect();
        if choices.len() > 1 {
            choices.push(choices.concat());
        }
        for values in choices {
            let listed = || {
                let request = Request::Select(&table.relation, values.clone());
                request
                    .send(self.stage, &self.owner)
                    .map_or(0, |it| it.count)
            };
            let before = listed();
            let column = &table.column(values[0].0).name;
            for (action, did) in [
                (Action::Insert, "added a row"),
                (Action::Update, "moved a row of theirs"),
            ] {
                if self.is_reported(table, action) {
                    continue;
                }
                let done = self.stage.trial(|| {
                    let sent = match action {
                        Action::Insert => self.insert(table, &self.other, Side::Other, &values),
                        _ => self.update(table, own.as_ref()?, &self.other, &values),
                    };
                    sent.ok()?.filter(|_| listed() > before)
                });
                if let Some(request) = done {
                    let message = format!(
                        "Another user {did} under the owner's {column}, where the owner then saw it."
                    );
                    let fix = format!(
                        "In the policy's `with check`, test that the caller belongs to the row's {column}."
                    );
                    let finding = self.finding(Kind::ForeignParent, &self.other, &request, message);
                    let row = own.as_ref().filter(|_| action == Action::Update);
                    self.add(
                        finding.mended_by(fix),
                        Some(table),
                        self.admitting(table, row, &self.other, action),
                    );
                }
            }
        }
    }

    /// Whether outsiders are meant to add to it, as to `join_requests`. They then read their own
    /// rows, where a team's `reports` or `orders` are read through the team alone.
    fn takes_outsiders(&self, table: &Table) -> bool {
        let mut reading = table
            .rules
            .iter()
            .filter(|it| it.may_admit(self.stage, &self.other, Action::Select));
        let is_read_by_sender =
            reading.any(|rule| table.user_links().any(|it| rule.reads(table, it)));
        let has_sender = table.user_links().next().is_some();
        ASKINGS.end(table.name())
            || SENT_IN.any_in(table.name()) && (is_read_by_sender || !has_sender)
    }

    /// Writes in the stranger's own place, under the owner's name.
    fn try_false_author(&self, table: &'a Table) {
        let name_of = |link: &Link| table.column(link.columns[0]).name.as_str();
        let is_writing = WRITINGS.end(table.name());
        let is_between_users =
            table.user_links().count() > 1 && self.model.parent_links(table).next().is_none();
        let is_checked = |link: &Link| {
            let mut rules = table
                .rules
                .iter()
                .filter(|it| it.may_admit(self.stage, &self.other, Action::Insert));
            rules.any(|it| it.reads(table, link))
        };
        let is_author = |link: &&Link| match is_between_users {
            true => AUTHORS.any_in(name_of(link)),
            false => {
                let name = name_of(link);
                (is_writing && (AUTHORS.any_in(name) || name == "user_id") || SENDERS.any_in(name))
                    && !is_checked(link)
            }
        };
        let Some(link) = table
            .user_links()
            .find(is_author)
            .filter(|_| !self.is_reported(table, Action::Insert))
        else {
            return;
        };
        let rule = self.admitting(table, None, &self.other, Action::Insert);
        let values = self.world.link_values(table, link, Side::Owner);
        let values = values.filter(|_| !self.is_open_form(table, &self.other, rule));
        let done = values.and_then(|it| {
            self.stage
                .trial(|| self.insert(table, &self.other, Side::Other, &it))
                .ok()?
        });
        if let Some(request) = done {
            let column = name_of(link);
            let message = format!("Another user added a row with the owner as its {column}.");
            let fix = format!("Add to the policy's `with check`: {column} = (select auth.uid()).");
            let finding = self.finding(Kind::ForgedOwner, &self.other, &request, message);
            self.add(finding.mended_by(fix), Some(table), rule);
        }
    }

    /// Makes a row of the stranger's the owner's. If the stranger can still edit it, it was only
    /// assigned, as within a team.
    fn try_giving_away(&self, table: &'a Table) {
        let own = self.world.row(Side::Other, table.id);
        let links = table
            .user_links()
            .filter_map(|it| self.world.link_values(table, it, Side::Owner));
        let values: Values = links.flatten().collect();
        let is_pointless = values.is_empty() || table.is_person || self.world.is_membership(table);
        let Some(own) = own.filter(|_| !is_pointless && !self.is_reported(table, Action::Update))
        else {
            return;
        };
        let give = |values: Values| {
            let request = self.update(table, &own, &self.other, &values).ok()??;
            let given = self.world.reread(table, &own)?;
            let again = Request::Update(
                &table.relation,
                values.clone(),
                self.world.finder(table, &given, Some(&self.other)),
            );
            (!again.succeeds(self.stage, &self.other)).then_some(request)
        };
        // Its giver must still be able to read it, which they can if it is published.
        let flips = self.flips_for(table, &self.other, &[Action::Select]);
        let states = flips.iter().filter_map(|it| it.publishing(table));
        let mut choices = [&[][..]].into_iter().chain(states);
        let done =
            choices.find_map(|state| self.stage.trial(|| give([&values[..], state].concat())));
        let rule = self.admitting(table, Some(&own), &self.other, Action::Update);
        if let Some(request) = done
            .filter(|_| !rule.is_some_and(|it| it.policy.name.to_lowercase().contains("transfer")))
        {
            let column = &table.column(values[0].0).name;
            let message =
                "Another user changed a row of theirs into one of the owner's.".to_owned();
            let fix = format!("Give the policy `with check ({column} = (select auth.uid()))`.");
            let finding = self.finding(Kind::GivenAway, &self.other, &request, message);
            self.add(finding.mended_by(fix), Some(table), rule);
        }
    }
}
