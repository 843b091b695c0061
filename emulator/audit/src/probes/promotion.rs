//! Changing the rows that policies trust: joining a team uninvited, or raising one's own rank.

use emulator_engine::catalog::Column;
use emulator_types::{Category, Type};

use super::Audit;
use crate::model::{Link, Table, Target};
use crate::request::{Request, Values};
use crate::stage::Actor;
use crate::words::{
    ADMIN_RANKS, CAPABILITIES, ENTITLEMENTS, FOLLOWINGS, GRANTS, HIGH_RANKS, LOW_RANKS, RANKS,
    STAFF, TENANTS,
};
use crate::world::{FUTURE, Goal, Side, Style, is_text};
use crate::{Action, Kind};

/// How many values are tried in one column.
const MOST_VALUES: usize = 5;

/// Some steps that a user took, and what they are judged against.
struct Climb<'c, 'a> {
    table: &'a Table,
    actor: &'c Actor,
    /// Who the actor is, as the subject of a sentence.
    title: &'static str,
    closed: Vec<&'c Goal<'a>>,
}

impl<'a> Audit<'a> {
    pub(super) fn try_promotions(&self) {
        for &table in self.world.order.iter().filter(|it| it.is_exposed) {
            let closed = self
                .world
                .closed_to(&self.other, self.world.goals_behind(table));
            let climb = Climb {
                table,
                actor: &self.other,
                title: "Another user",
                closed,
            };
            if !climb.closed.is_empty() {
                self.try_joining(&climb);
            }
            if !climb.closed.is_empty() || table.is_person {
                self.try_editing(&climb);
            }
            self.stage.trial(|| self.try_as_team_mate(table));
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

    /// The values that might raise a row's standing, one column at a time.
    fn raises(&self, table: &Table) -> Vec<Values> {
        let is_read = |name: &str| {
            self.model.policies.names(name)
                || self.model.token.names(name)
                || table.triggers.names(name) && RANKS.any_in(name)
        };
        let key = table.key().filter(|it| it.len() == 1).unwrap_or_default();
        let mut raises = Vec::new();
        for (at, column) in table.plain_columns().filter(|it| !key.contains(&it.0)) {
            if is_read(&column.name) || self.is_privilege(table, column) {
                let values = self
                    .higher_values(table, at, column)
                    .into_iter()
                    .take(MOST_VALUES);
                raises.extend(values.map(|it| vec![(at, Some(it))]));
            }
        }
        for link in table
            .links
            .iter()
            .filter(|it| is_read(&table.column(it.columns[0]).name))
        {
            if let Target::Row(list, columns) = &link.target
                && !self.model.tables[*list].is_owned
            {
                let mut rows = self.world.find(&self.model.tables[*list], &Vec::new());
                rows.sort_by_key(|row| {
                    !row.iter()
                        .flatten()
                        .any(|it| ADMIN_RANKS.any_in(it) || HIGH_RANKS.any_in(it))
                });
                let values = |row: &Vec<_>| {
                    link.columns
                        .iter()
                        .zip(columns)
                        .map(|(at, from)| (*at, Option::clone(&row[*from])))
                        .collect()
                };
                raises.extend(rows.iter().take(MOST_VALUES).map(values));
            }
        }
        raises
    }

    fn higher_values(&self, table: &Table, at: usize, column: &Column) -> Vec<String> {
        let (name, ty) = (column.name.as_str(), self.world.base_type(column.ty));
        let mut values = self.world.states(table, column);
        if RANKS.any_in(name)
            && !table.checks.names(name)
            && values.iter().all(|it| !ADMIN_RANKS.any_in(it))
        {
            values.extend(self.admin_ranks());
        }
        values.sort_by_key(|it| !(ADMIN_RANKS.any_in(it) || HIGH_RANKS.any_in(it) || it == "t"));
        match ty.info().map(|it| it.category) {
            Some(Category::DateTime) if !name.ends_with("ated_at") => values = vec![FUTURE.into()],
            Some(Category::Numeric) => values = vec!["9999".into(), "10".into(), "3".into()],
            _ if self.stage.catalog.element_type(ty).is_some() => {
                let element = self.stage.catalog.element_type(ty).unwrap_or(ty);
                values.extend(self.world.labels(element));
                values = values.iter().map(|it| format!("{{{it}}}")).collect();
                values.extend(
                    self.world
                        .row(Side::Owner, table.id)
                        .and_then(|it| it[at].clone()),
                );
                if let Some(id) = name
                    .strip_suffix('s')
                    .and_then(|it| self.world.value_for(it, Side::Owner))
                {
                    values.insert(0, format!("{{{id}}}"));
                }
            }
            _ if values.is_empty()
                && (is_text(ty) || ty == Type::UUID)
                && !CAPABILITIES.any_in(name) =>
            {
                let files = self.world.files().iter().filter(|_| name.contains("path"));
                values.extend(files.map(|it| it.path.clone()));
                values.extend(
                    self.world
                        .row(Side::Owner, table.id)
                        .and_then(|it| it[at].clone()),
                );
            }
            _ => {}
        }
        values.retain(|it| self.stage.is_valid(it, column.ty, column.typmod));
        values
    }

    /// The ranks such as `admin` that the project's SQL speaks of.
    pub(super) fn admin_ranks(&self) -> Vec<String> {
        let literals = self
            .model
            .policies
            .literals()
            .chain(self.model.functions.literals());
        let is_rank = |it: &&str| {
            it.len() < 20
                && !it.contains(' ')
                && ADMIN_RANKS.end(it)
                && !it.starts_with("is_")
                && !it.starts_with("supabase")
        };
        let mut ranks: Vec<_> = literals.filter(is_rank).map(str::to_owned).collect();
        ranks.sort();
        ranks.dedup();
        ranks.truncate(MOST_VALUES);
        ranks
    }

    /// Whether a user's own row says here what they may do, or have paid for.
    fn is_privilege(&self, table: &Table, column: &Column) -> bool {
        let name = column.name.as_str();
        let is_read = self.model.policies.names(name) || self.model.functions.names(name);
        table.is_person && (RANKS.end(name) || ENTITLEMENTS.end(name) && is_read)
    }

    /// Whether setting this is a promotion in itself, whatever it opens.
    fn is_promotion(&self, table: &Table, values: &Values) -> bool {
        let (column, value) = (
            table.column(values[0].0),
            values[0].1.as_deref().unwrap_or_default(),
        );
        let is_higher = match RANKS.end(&column.name) {
            true => value == "t" || ADMIN_RANKS.end(value),
            false => ["t", "9999"].contains(&value) || crate::words::PAID.contain(value),
        };
        self.is_privilege(table, column) && is_higher
    }

    /// The first closed goal that is open now and worth reporting.
    fn gain<'c>(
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
                        return Some(self.report_climb(climb, &[request], &values, Some(gain)));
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
                            Some(self.report_climb(
                                climb,
                                &[request.clone(), second],
                                &[&tie[..], raise].concat(),
                                Some(gain),
                            ))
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

    /// Puts the newcomer in the owner's team at its lowest rank, to try for a higher one.
    fn try_as_team_mate(&self, table: &'a Table) -> Option<()> {
        let world = self.world;
        let is_rank = |at: usize| RANKS.end(&table.column(at).name);
        let mut raises = (self.model.is_trusted(table)
            && self.model.parent_links(table).next().is_some())
        .then(|| self.raises(table))?;
        raises.retain(|it| is_rank(it[0].0) || table.column(it[0].0).name == "role_id");
        let rank = raises.first()?[0].0;
        let user = world.link_values(table, table.user_links().next()?, Side::Newcomer)?;
        let team: Values = self
            .model
            .parent_links(table)
            .filter_map(|it| world.link_values(table, it, Side::Owner))
            .flatten()
            .collect();
        let place = [&user[..], &team].concat();
        let row = match world
            .row(Side::Newcomer, table.id)
            .filter(|_| table.is_person)
        {
            Some(row) => world.alter(table, &row, &team)?,
            None => {
                let draft = world.draft(table, Side::Owner, Style::Full).with(&place);
                let write =
                    |it: &Values| Request::Insert(&table.relation, it.clone()).arrange(self.stage);
                world
                    .solve(table, &draft, write)
                    .ok()
                    .filter(|_| world.is_membership(table))?
                    .1
                    .rows
                    .pop()?
            }
        };
        let is_low = row[rank]
            .as_ref()
            .is_none_or(|it| it == "f" || LOW_RANKS.contain(it) || table.link_of(rank).is_some());
        let actor = world.after_change(&world.actor(Side::Newcomer), table);
        let goals = world
            .goals()
            .filter(|it| is_low && it.table.is_none_or(|it| it.is_owned));
        let closed = world.closed_to(&actor, goals.collect());
        let climb = Climb {
            table,
            actor: &actor,
            title: "A member of the owner's team",
            closed,
        };
        for raise in &raises {
            let is_high = raise[0]
                .1
                .as_ref()
                .is_some_and(|it| HIGH_RANKS.end(it) || ADMIN_RANKS.end(it));
            self.stage.trial(|| {
                let added = || {
                    self.insert(table, &actor, Side::Newcomer, &[&place[..], raise].concat())
                        .ok()?
                };
                let request = self
                    .update(table, &row, &actor, raise)
                    .ok()
                    .flatten()
                    .or_else(added)?;
                let gain = self.gain(&climb, raise, |_| false);
                let is_asked_for = self.model.policies.names(&table.column(rank).name)
                    || self.model.functions.names(&table.column(rank).name);
                (gain.is_some() || is_low && is_high && is_asked_for)
                    .then(|| self.report_climb(&climb, &[request], raise, gain))
            });
        }
        for parent in self.model.parent_links(table).filter_map(Link::parent) {
            let team = &self.model.tables[parent];
            let head = team.user_links().next().filter(|_| {
                team.is_exposed && !self.has_hole(&team.object, |it| it.action == Action::Update)
            });
            let values = head.and_then(|it| world.link_values(team, it, Side::Newcomer));
            let climb = Climb {
                table: team,
                closed: climb.closed.clone(),
                ..climb
            };
            self.stage.trial(|| {
                let values = values?;
                let request = self
                    .update(team, &world.row(Side::Owner, parent)?, &actor, &values)
                    .ok()??;
                let gain = self.gain(&climb, &values, |_| false)?;
                Some(self.report_climb(&climb, &[request], &values, Some(gain)))
            });
        }
        Some(())
    }

    fn report_climb(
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
            match value.as_deref() {
                _ if leads_to_owner(at) => format!("the owner's {name}"),
                Some("t") => format!("{name} true"),
                value => format!("{name} '{}'", value.unwrap_or_default()),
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
        finding.call = crate::request::joined(
            steps.iter().map(|it| it.javascript(self.stage, actor)),
            "\n",
        );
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
