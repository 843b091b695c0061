//! Changing the rows that policies trust: joining a team uninvited, or raising one's own rank.

use super::Audit;
use super::states::spoken;
use crate::model::{Link, Table, Target};
use crate::request::{Request, Values};
use crate::stage::Actor;
use crate::words::{ENTITLEMENTS, FOLLOWINGS, GRANTS, RANKS, STAFF, TENANTS};
use crate::world::{Goal, Side};
use crate::{Action, Kind};

/// An attempt to gain rights: the steps that a user took, and the goals to try afterwards.
pub struct Climb<'c, 'a> {
    pub table: &'a Table,
    pub actor: &'c Actor,
    /// Who the actor is, as the subject of a sentence.
    pub title: &'static str,
    pub closed: Vec<&'c Goal<'a>>,
}

impl<'a> Audit<'a> {
    pub(super) fn try_promotions(&self) {
        for &table in self.world.order.iter().filter(|it| it.is_exposed) {
            let closed = self.world.closed_to_other(self.world.goals_behind(table));
            let climb = Climb {
                table,
                actor: &self.other,
                title: "Another user",
                closed,
            };
            if !climb.closed.is_empty() {
                self.try_joining(&climb);
            }
            if !climb.closed.is_empty() || table.is_person || super::ranks::is_purchase(table) {
                self.try_editing(&climb);
            }
        }
    }

    /// The ways to point a row at the owner: through a parent, or as the second of two users.
    fn ties(&self, table: &'a Table) -> Vec<(&'a Link, Values)> {
        let has_two_users = table.user_links().count() > 1;
        let users = table
            .user_links()
            .filter(|it| has_two_users || it.target == Target::UserEmail && table.is_person);
        let links = self.model.parent_links(table).chain(users);
        links
            .filter_map(|it| Some((it, self.world.link_values(table, it, Side::Owner)?)))
            .collect()
    }

    /// The first closed goal that is open now and worth reporting.
    pub(super) fn gain<'c>(
        &self,
        climb: &Climb<'c, 'a>,
        changed: &Values,
        is_meant: impl Fn(&Goal) -> bool,
    ) -> Option<(Actor, &'c Goal<'a>)> {
        let table = climb.table;
        let actor = self.world.after_change(climb.actor, table);
        let names: Vec<_> = changed
            .iter()
            .map(|it| table.column(it.0).name.as_str())
            .collect();
        let is_about_rank = names
            .iter()
            .any(|it| RANKS.any_in(it) || ENTITLEMENTS.any_in(it))
            || GRANTS.any_in(table.name())
            || STAFF.any_in(table.name());
        let is_indirect = names.is_empty()
            || !table.relation.triggers.is_empty() && is_about_rank
            || self.world.feeds_token(table);
        let is_worthwhile = |goal: &&&Goal| {
            // Whoever deals with a user sees their profile, and any member sees the app's lists.
            let is_slight =
                goal.is_reading() && goal.table.is_some_and(|it| !it.is_owned || it.is_person);
            (is_indirect || names.iter().any(|it| goal.source.names(it)))
                && (is_about_rank || !is_slight)
                && !is_meant(goal)
        };
        let goal = climb
            .closed
            .iter()
            .filter(is_worthwhile)
            .find(|it| it.is_open_to(self.world, &actor))?;
        Some((actor, goal))
    }

    /// Whether anyone may tie themselves to what the link leads to, and read what comes with that.
    pub(super) fn is_open_to_join(&self, table: &Table, link: &Link) -> bool {
        let Some(parent) = link.parent().filter(|_| !link.is_user) else {
            return link.is_user && FOLLOWINGS.end(table.name());
        };
        let reading = self.reading(parent);
        let is_public =
            reading.shown_to.is_some() || reading.gate.is_some_and(|it| !it.is_for_privacy());
        is_public && !GRANTS.any_in(table.name()) && !TENANTS.end(self.model.tables[parent].name())
    }

    /// Adds a row of the user's own, tied to the owner or not, at each rank.
    fn try_joining(&self, climb: &Climb<'_, 'a>) {
        let table = climb.table;
        let own = self.world.row(Side::Other, table.id);
        let raises = self.raises(table);
        let ties = self
            .ties(table)
            .into_iter()
            .map(|(link, values)| (Some(link), values));
        for (link, tie) in ties.chain([(None, Values::new())]) {
            let is_registering =
                link.is_none() && !GRANTS.any_in(table.name()) && !STAFF.any_in(table.name());
            let is_open = is_registering || link.is_some_and(|it| self.is_open_to_join(table, it));
            let mut meant = Vec::new();
            for raise in [Values::new()].iter().chain(&raises) {
                let values = [&tie[..], raise].concat();
                let is_found = self.stage.trial(|| {
                    let request = self
                        .insert(table, climb.actor, Side::Other, &values)
                        .ok()??;
                    if raise.is_empty() && is_open {
                        meant.clone_from(&climb.closed);
                        meant
                            .retain(|it| it.is_reading() && it.is_open_to(self.world, climb.actor));
                    }
                    let is_meant = |goal: &Goal| meant.iter().any(|it| std::ptr::eq(*it, goal));
                    if raise.is_empty() && link.is_none() && own.is_some() {
                        return None;
                    }
                    let changed = if link.is_none() && own.is_some() || !raise.is_empty() {
                        raise
                    } else {
                        &tie
                    };
                    if let Some(gain) = self.gain(climb, changed, is_meant) {
                        self.report_climb(climb, &[request], &values, Some(gain));
                        return Some(());
                    }
                    // A request to join that its sender can approve.
                    let user = table.user_links().find_map(|it| {
                        self.world
                            .link_values(table, it, Side::Other)
                            .filter(|it| !tie.iter().any(|cell| cell.0 == it[0].0))
                    })?;
                    let added = self
                        .world
                        .find(table, &[&tie[..], &user].concat())
                        .pop()
                        .filter(|_| raise.is_empty())?;
                    raises.iter().find_map(|raise| {
                        self.stage.trial(|| {
                            let second = self.update(table, &added, climb.actor, raise).ok()??;
                            let gain = self.gain(climb, raise, is_meant)?;
                            let values = [&tie[..], raise].concat();
                            self.report_climb(
                                climb,
                                &[request.clone(), second],
                                &values,
                                Some(gain),
                            );
                            Some(())
                        })
                    })
                });
                if is_found.is_some() {
                    return;
                }
            }
        }
    }

    /// Changes one thing in a row that the user already has.
    fn try_editing(&self, climb: &Climb<'_, 'a>) {
        let table = climb.table;
        let Some(own) = self.world.row(Side::Other, table.id) else {
            return;
        };
        let ties = self
            .ties(table)
            .into_iter()
            .map(|(link, values)| (self.is_open_to_join(table, link), values));
        let raises = self.raises(table).into_iter().map(|it| (false, it));
        let mut reported = Vec::new();
        for (is_open, values) in ties.chain(raises) {
            if reported.contains(&values[0].0) {
                continue;
            }
            self.stage.trial(|| {
                let request = self.update(table, &own, climb.actor, &values).ok()??;
                let gain = self.gain(climb, &values, |it| is_open && it.is_reading());
                (gain.is_some() || self.is_promotion(table, &values)).then(|| {
                    self.report_climb(climb, &[request], &values, gain);
                    reported.push(values[0].0);
                })
            });
        }
    }

    pub(super) fn report_climb(
        &self,
        climb: &Climb<'_, 'a>,
        steps: &[Request],
        values: &Values,
        gain: Option<(Actor, &Goal)>,
    ) {
        let (table, actor) = (climb.table, climb.actor);
        let Some(last) = steps.last() else {
            return;
        };
        let leads_to_owner = |at: &usize| {
            actor.id == self.other.id && self.ties(table).iter().any(|it| it.0.columns.contains(at))
        };
        let described = values.iter().map(|(at, value)| {
            let name = &table.column(*at).name;
            match leads_to_owner(at) {
                true => format!("the owner's {name}"),
                false => format!("{name} {}", spoken(value)),
            }
        });
        let described = crate::request::joined(described, " and ");
        let did = match last.action() {
            Action::Insert if values.is_empty() => "added a row for themselves".to_owned(),
            Action::Insert => format!("added a row for themselves with {described}"),
            _ => format!("changed a row to have {described}"),
        };
        let is_joining = values.iter().any(|it| leads_to_owner(&it.0));
        let kind = if is_joining {
            Kind::SelfJoin
        } else {
            Kind::SelfPromotion
        };
        let mut finding = self.finding(kind, actor, last, format!("{} {did}", climb.title));
        let calls = steps.iter().map(|it| it.javascript(self.stage, actor));
        finding.call = self.stage.given() + &crate::request::joined(calls, "\n");
        if self.world.feeds_token(table) {
            finding.call += "\nawait supabase.auth.refreshSession()";
        }
        match gain {
            Some((actor, goal)) => finding = self.leading_to(finding, &actor, goal),
            None => finding.message += ".",
        }
        let column = values.last().map(|it| table.column(it.0).name.as_str());
        if last.action() == Action::Update {
            finding.id += &format!(" {}", column.unwrap_or_default());
        }
        let fix = match (last.action(), column) {
            _ if !table.relation.row_security => self.fix_for(table, last.action()),
            (Action::Update, Some(column)) => format!("Revoke update on the table, and grant it only on the columns that users may change, without {column}."),
            _ => "Let only those who already have the right add such rows, or add them in a function that checks an invitation.".to_owned(),
        };
        let own = self
            .world
            .row(Side::Other, table.id)
            .filter(|_| last.action() == Action::Update);
        let rule = self.admitting(table, own.as_ref(), &self.other, last.action());
        self.add(finding.mended_by(fix), Some(table), rule);
    }
}
