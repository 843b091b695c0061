//! Someone inside the owner's team: at its lowest rank, or after they have left it.

use std::collections::BTreeSet;

use emulator_engine::catalog::PolicyCommand;
use emulator_types::{Category, Type};

use super::Audit;
use super::promotion::Climb;
use super::ranks::is_rank;
use super::states::spoken;
use crate::model::{Link, Table};
use crate::request::{Request, Values};
use crate::stage::Actor;
use crate::words::{ADMIN_RANKS, AWAITED, HIGH_RANKS, IN_FORCE, LAPSED};
use crate::world::{Goal, PAST, Row, Side, Style};
use crate::{Action, Kind};

const WHO: &str = "A member of the owner's team";

/// The newcomer's place in the owner's team.
struct Mate<'a> {
    table: &'a Table,
    row: Row,
    actor: Actor,
    /// The values that tie the row to the user and to the team.
    place: Values,
}

fn is_high(value: &Option<String>) -> bool {
    value
        .as_ref()
        .is_some_and(|it| HIGH_RANKS.end(it) || ADMIN_RANKS.end(it))
}

impl<'a> Audit<'a> {
    /// For a table that says who is in which team.
    pub(super) fn try_as_team_mate(&self, table: &'a Table) {
        self.stage.trial(|| {
            let mate = self.join(table)?;
            self.try_climbing(&mate);
            self.try_after_leaving(&mate);
            Some(())
        });
    }

    fn join(&self, table: &'a Table) -> Option<Mate<'a>> {
        let world = self.world;
        let user = world.link_values(table, table.user_links().next()?, Side::Newcomer)?;
        let teams = self.model.parent_links(table);
        let team: Values = teams
            .filter_map(|it| world.link_values(table, it, Side::Owner))
            .flatten()
            .collect();
        let place = (!team.is_empty()).then(|| [&user[..], &team].concat())?;
        let row = match world
            .row(Side::Newcomer, table.id)
            .filter(|_| table.is_person)
        {
            Some(row) => world.alter(table, &row, &team)?,
            None if world.is_membership(table) => {
                let draft = world.draft(table, Side::Owner, Style::Full).with(&place);
                let write =
                    |it: &Values| Request::Insert(&table.relation, it.clone()).arrange(self.stage);
                world.solve(table, &draft, write).ok()?.1.rows.pop()?
            }
            None => return None,
        };
        let actor = world.after_change(&world.actor(Side::Newcomer), table);
        Some(Mate {
            table,
            row,
            actor,
            place,
        })
    }

    fn try_climbing(&self, mate: &Mate<'a>) -> Option<()> {
        let Mate {
            table,
            row,
            actor,
            place,
        } = mate;
        let mut raises = self.raises(table);
        raises.retain(|it| is_rank(&table.column(it[0].0).name) && row[it[0].0] != it[0].1);
        let rank = raises.first()?[0].0;
        if is_high(&row[rank]) || row[rank].as_deref() == Some("t") {
            return None;
        }
        let goals = self
            .world
            .goals()
            .filter(|it| it.table.is_none_or(|it| it.is_owned));
        let closed = self.world.closed_to(actor, goals.collect());
        let climb = Climb {
            table,
            actor,
            title: WHO,
            closed,
        };
        let name = &table.column(rank).name;
        let is_asked_for = self.model.policies.names(name) || self.model.functions.names(name);
        for raise in raises.iter().filter(|_| table.is_exposed) {
            self.stage.trial(|| {
                let added = || {
                    self.insert(table, actor, Side::Newcomer, &[&place[..], raise].concat())
                        .ok()?
                };
                let updated = self.update(table, row, actor, raise).ok().flatten();
                let request = updated.or_else(added)?;
                let gain = self.gain(&climb, raise, |_| false);
                (gain.is_some() || is_high(&raise[0].1) && is_asked_for)
                    .then(|| self.report_climb(&climb, &[request], raise, gain))
            });
        }
        for parent in self.model.parent_links(table).filter_map(Link::parent) {
            self.stage
                .trial(|| self.try_taking_over(&climb, &self.model.tables[parent]));
        }
        if is_asked_for {
            self.try_ousting(mate, rank);
            self.try_functions_inside(mate, &climb, rank);
        }
        Some(())
    }

    /// Names the member as the team's owner.
    fn try_taking_over(&self, climb: &Climb<'_, 'a>, team: &'a Table) -> Option<()> {
        let is_news =
            team.is_exposed && !self.has_hole(&team.object, |it| it.action == Action::Update);
        let head = team.user_links().next().filter(|_| is_news)?;
        let values = self.world.link_values(team, head, Side::Newcomer)?;
        let climb = Climb {
            table: team,
            closed: climb.closed.clone(),
            ..*climb
        };
        let row = self.world.row(Side::Owner, team.id)?;
        let request = self.update(team, &row, climb.actor, &values).ok()??;
        let gain = self.gain(&climb, &values, |_| false);
        let mut rules = team.rules.iter();
        let gives_rights =
            rules.any(|it| it.policy.command == PolicyCommand::Delete && it.reads(team, head));
        (gain.is_some() || gives_rights)
            .then(|| self.report_climb(&climb, &[request], &values, gain))
    }

    /// The owner's own place in the team, if it is above the member's.
    fn head(&self, mate: &Mate, rank: usize) -> Option<Row> {
        let row = self.world.row(Side::Owner, mate.table.id);
        row.filter(|it| !mate.table.is_person && it[rank] != mate.row[rank])
    }

    /// Removes the owner from their own team.
    fn try_ousting(&self, mate: &Mate<'a>, rank: usize) -> Option<()> {
        let Mate { table, actor, .. } = mate;
        let head = self.head(mate, rank).filter(|_| table.is_exposed)?;
        let request = Request::Delete(
            &table.relation,
            self.world.finder(table, &head, Some(actor)),
        );
        let is_news = !self.has_hole(&table.object, |it| it.action == Action::Delete);
        if is_news && self.stage.trial(|| request.succeeds(self.stage, actor)) {
            let message = format!("{WHO}, at its lowest rank, removed the owner from it.");
            let finding = self.finding(Kind::LowRank, actor, &request, message);
            let fix = "Let members remove only themselves, and ask for a rank to remove others.";
            let rule = self.admitting(table, Some(&head), actor, Action::Delete);
            self.add(finding.mended_by(fix), Some(table), rule);
        }
        Some(())
    }

    /// Functions that check for a place in the team, and not for a rank.
    fn try_functions_inside(&self, mate: &Mate<'a>, climb: &Climb<'_, 'a>, rank: usize) {
        let Mate {
            table, row, actor, ..
        } = mate;
        let head = self.head(mate, rank);
        let rank_of = |row: &Row| {
            self.world
                .reread(table, row)
                .map(|mut it| it.swap_remove(rank))
        };
        for (function, source) in self.definers(actor) {
            let object = Request::Call(function, Values::new()).object(&self.stage.catalog);
            let writes = source.names("update") || source.names("delete");
            if !writes || !source.names(table.name()) || self.has_hole(&object, |_| true) {
                continue;
            }
            let lists = self.arguments(function, &source, Some(Side::Newcomer));
            let found = lists.into_iter().find_map(|arguments| {
                self.stage.trial(|| {
                    let request = Request::Call(function, arguments);
                    request.send(self.stage, actor).ok()?;
                    let own = rank_of(row).filter(|it| *it != row[rank]);
                    let gains = |it: &Option<String>| {
                        is_high(it)
                            || self
                                .gain(climb, &vec![(rank, it.clone())], |_| false)
                                .is_some()
                    };
                    let (kind, did) = match own.filter(gains) {
                        Some(own) => (
                            Kind::SelfPromotion,
                            format!("made themselves {}", spoken(&own)),
                        ),
                        None if rank_of(head.as_ref()?) != Some(head.as_ref()?[rank].clone()) => {
                            (Kind::LowRank, "took the owner's rank away".into())
                        }
                        None => return None,
                    };
                    let message = format!("{WHO}, at its lowest rank, {did} with it.");
                    Some(self.finding(kind, actor, &request, message))
                })
            });
            if let Some(finding) = found {
                let fix = "Have it check the caller's rank, and not only their membership.";
                self.add(
                    finding.at(function.origin.as_ref()).mended_by(fix),
                    None,
                    None,
                );
            }
        }
    }

    /// The states in which a membership does not count, each with whether it is over for good.
    pub(super) fn lapses(&self, table: &Table) -> Vec<(Values, bool)> {
        let mut lapses = Vec::new();
        for (at, column) in table.plain_columns() {
            let (name, ty) = (column.name.as_str(), self.world.base_type(column.ty));
            let mut add =
                |value: &str, is_over| lapses.push((vec![(at, Some(value.to_owned()))], is_over));
            let is_moment = ty
                .info()
                .is_some_and(|it| it.category == Category::DateTime);
            match ty {
                Type::BOOL if LAPSED.end(name) => add("t", true),
                Type::BOOL if IN_FORCE.end(name) => add("f", name.ends_with("active")),
                _ if is_moment && LAPSED.any_in(name) && name.ends_with("_at") => add(PAST, true),
                _ => {
                    let states = self.world.states(table, column);
                    for (words, is_over) in [(LAPSED, true), (AWAITED, false)] {
                        states
                            .iter()
                            .filter(|it| words.contain(it))
                            .take(1)
                            .for_each(|it| add(it, is_over));
                    }
                }
            }
        }
        lapses
    }

    /// Ends the membership, and looks at what stays open.
    fn try_after_leaving(&self, mate: &Mate<'a>) -> Option<()> {
        let (table, world) = (mate.table, self.world);
        let lapses = Some(self.lapses(table)).filter(|it| !it.is_empty() && !table.is_person)?;
        // Someone who was or may be in a team can still be shown its name and its people.
        let is_inside = |it: &&Goal| {
            it.table.is_some_and(|it| {
                it.is_owned && !it.is_person && !self.model.descends(table.id, it.id)
            })
        };
        let mut open = world.goals_behind(table);
        open.retain(|it| is_inside(it) && it.is_open_to(world, &mate.actor));
        let open = world.closed_to_other(open);
        let count = |goals: &[&Goal]| {
            let tables: BTreeSet<_> = goals.iter().filter_map(|it| Some(it.table?.id)).collect();
            tables.len()
        };
        lapses.iter().find_map(|(values, is_over)| {
            self.stage.trial(|| {
                world.alter(table, &mate.row, values)?;
                let actor = world.after_change(&mate.actor, table);
                let mut left = open.clone();
                left.retain(|it| it.is_open_to(world, &actor));
                let (name, value) = (&table.column(values[0].0).name, spoken(&values[0].1));
                let who = format!("A user whose membership had {name} {value}");
                let fix = format!("Wherever a policy looks for a membership, test its {name} too.");
                // If no policy looks at the membership's state, that is one mistake, and it is
                // reported on the first table only.
                let is_minded = 2 * count(&left) <= count(&open);
                let most = if is_minded {
                    left.len()
                } else {
                    usize::from(*is_over)
                };
                for goal in left.iter().take(most) {
                    self.add_opened(Kind::FormerMember, &who, &actor, goal, &fix);
                }
                (most > 0 && !left.is_empty()).then_some(())
            })
        })
    }
}
