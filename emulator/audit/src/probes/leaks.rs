//! Finds the owner's values in what a view or function gave, and weighs them.
//!
//! Each text, sum of money and id in the owner's rows is unique in the database, so one that turns
//! up in an answer says which column it came from, whatever the query did in between.

use std::collections::BTreeSet;

use emulator_engine::catalog::Column;
use emulator_types::Type;

use super::Audit;
use super::intent::{is_kept, is_personal, is_secret};
use super::states::{Gate, Now};
use crate::Action;
use crate::model::{Source, Table, TableId};
use crate::stage::{Actor, Answer};
use crate::words::{BUSINESSES, FACES, MONEY, PUBLISHING, RECORDS, SHOWN};
use crate::world::{MARK, MARKED_SUMS, Side, has_fractions};

/// A value of the owner's that can be recognised in an answer.
pub struct Trace<'a> {
    /// None for their email in `auth.users`.
    place: Option<(&'a Table, &'a Column)>,
    /// They must all be in one row. A membership is known by two ids.
    texts: Vec<String>,
    is_id: bool,
}

/// Someone who should not get at the owner's rows, with the values that they cannot read directly.
pub struct Outsider<'a> {
    pub actor: Actor,
    /// It is the owner, before the second factor, and these tables are closed until then.
    pub guarded: Option<BTreeSet<TableId>>,
    /// Each with whether a hole in its table shows it already.
    traces: Vec<(Trace<'a>, bool)>,
}

/// The view or function that gave an answer.
pub struct Outlet<'s> {
    pub name: &'s str,
    pub source: &'s Source,
    /// It runs with its owner's rights, and does not only use something that does.
    pub is_definer: bool,
    /// What the caller passed in, and so knew already.
    pub given: String,
    /// It was asked by a slug or a username, which are made to be passed around.
    pub is_lookup: bool,
    /// It lists every row unasked, as a view does.
    pub is_list: bool,
    /// It gives one id for another, as the helpers of policies do.
    pub is_helper: bool,
}

/// Whether the text has this one, and not as a part of a longer number.
fn holds(text: &str, part: &str) -> bool {
    let is_number = part.bytes().all(|it| it.is_ascii_digit() || it == b'.');
    text.match_indices(part).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + part.len()..]);
        // An average has more decimals.
        let after = after.trim_start_matches(|it| it == '0' && part.contains('.'));
        !is_number
            || !before.ends_with(|it: char| it.is_alphanumeric() || it == '.')
                && !after.starts_with(char::is_alphanumeric)
    })
}

impl Trace<'_> {
    /// Whether it is something that the table's row says, and not only its id.
    pub fn is_content_of(&self, table: TableId) -> bool {
        !self.is_id && self.place.is_some_and(|it| it.0.id == table)
    }

    pub fn name(&self) -> String {
        match self.place {
            Some((table, _)) if self.is_id => format!("row in {}", table.object),
            Some((table, column)) => format!("{}.{}", table.object, column.name),
            None => "auth.users.email".into(),
        }
    }
}

impl<'a> Audit<'a> {
    fn traces(&self) -> Vec<Trace<'a>> {
        let email = self.owner.email.clone();
        let mut traces = vec![Trace {
            place: None,
            texts: vec![email.clone()],
            is_id: false,
        }];
        for &table in &self.world.order {
            let Some(row) = self.world.row(Side::Owner, table.id) else {
                continue;
            };
            let is_made = !self.world.failures.borrow().contains_key(&table.id);
            for (at, column) in table.relation.live_columns() {
                let Some(cell) = row[at].as_deref().filter(|_| is_made) else {
                    continue;
                };
                let is_link = table.link_of(at).is_some();
                let mark = cell
                    .find(MARK)
                    .and_then(|start| cell[start..].split_inclusive('x').next());
                let mark =
                    mark.filter(|it| it[MARK.len()..].starts_with(|it: char| it.is_ascii_digit()));
                let whole = cell
                    .split('.')
                    .next()
                    .filter(|it| it.parse().is_ok_and(|it| MARKED_SUMS.contains(&it)));
                let measure = Some(cell.trim_end_matches('0')).filter(|it| {
                    has_fractions(column.ty) && it.len() == 5 && it.find('.') == Some(2)
                });
                let is_id = column.ty == Type::UUID && !is_secret(table, column);
                let text = match () {
                    () if cell == email => Some(cell),
                    () if is_link => None,
                    () if is_id || is_secret(table, column) && cell.len() >= 8 => Some(cell),
                    () => mark
                        .or(whole.filter(|_| MONEY.any_in(&column.name)))
                        .or(measure),
                };
                let place = Some((table, column));
                traces.extend(text.map(|it| Trace {
                    place,
                    texts: vec![it.to_owned()],
                    is_id,
                }));
            }
            let mut ends = table
                .user_links()
                .take(1)
                .chain(self.model.parent_links(table).take(1));
            let texts: Vec<_> = ends
                .by_ref()
                .filter_map(|it| row[it.columns[0]].clone())
                .collect();
            if self.world.is_membership(table)
                && texts.len() == 2
                && texts.iter().all(|it| it.len() > 30)
            {
                traces.push(Trace {
                    place: Some((table, table.column(0))),
                    texts,
                    is_id: true,
                });
            }
        }
        traces
    }

    /// The owner's values that the actor reads in the tables that `is_counted` takes.
    fn known_to(&self, actor: &Actor, is_counted: impl Fn(&Table) -> bool) -> Vec<String> {
        let answers = self.tables().filter(|it| is_counted(it.0));
        let answers = answers
            .filter_map(|(table, row)| self.read(table, &row, actor).send(self.stage, actor).ok());
        answers.flat_map(|it| lines(&it)).collect()
    }

    pub(super) fn outsider(&self, actor: &Actor) -> Outsider<'a> {
        self.outsider_to(actor, |_| true)
    }

    /// What the actor reads in the tables that `is_known` takes is no news.
    fn outsider_to(&self, actor: &Actor, is_known: impl Fn(&Table) -> bool) -> Outsider<'a> {
        let public = self.known_to(actor, |it| self.reading(it.id).shown_to.is_some());
        let seen = self.known_to(actor, is_known);
        let is_in = |lines: &[String], it: &Trace| {
            lines
                .iter()
                .any(|line| it.texts.iter().all(|text| holds(line, text)))
        };
        let hidden = self.traces().into_iter().filter(|it| !is_in(&public, it));
        let traces = hidden
            .map(|it| (is_in(&seen, &it), it))
            .map(|(is_seen, it)| (it, is_seen));
        Outsider {
            actor: actor.clone(),
            guarded: None,
            traces: traces.collect(),
        }
    }

    /// The owner before the second factor, who may know all but what is in these tables.
    pub(super) fn half_signed_in(&self, actor: &Actor, guarded: BTreeSet<TableId>) -> Outsider<'a> {
        let is_copy = |copy: &Table| {
            let mut tables = guarded.iter().map(|it| &self.model.tables[*it]);
            tables.any(|it| it.triggers.names(copy.name()))
        };
        let mut outsider = self.outsider_to(actor, |it| !is_copy(it));
        outsider.traces.retain(|(trace, is_seen)| {
            let is_guarded = trace.place.is_some_and(|it| guarded.contains(&it.0.id));
            is_guarded && !is_seen && !trace.is_id && trace.texts[0] != actor.email
        });
        Outsider {
            guarded: Some(guarded),
            ..outsider
        }
    }

    /// The owner's values in an answer.
    pub(super) fn leaked<'o>(
        &self,
        outsider: &'o Outsider<'a>,
        outlet: &Outlet,
        answer: &Answer,
    ) -> Vec<&'o Trace<'a>> {
        let lines = lines(answer);
        let is_found = |(trace, is_seen): &&(Trace, bool)| {
            let table = trace.place.map_or("users", |it| it.0.name());
            let is_linked = |(of, _): (&Table, _)| {
                let mut links = self.model.named_in(outlet.source).flat_map(|it| &it.links);
                trace.is_id && outlet.is_list && links.any(|it| it.parent() == Some(of.id))
            };
            let is_read = outlet.source.names(table)
                || outlet.source.names("execute")
                || trace.place.is_some_and(is_linked);
            let is_own_email = trace.place.is_none()
                && (!outlet.source.names("auth")
                    || self.model.named_in(outlet.source).any(|it| {
                        it.name() == "users" && it.relation.column_position("email").is_some()
                    }));
            let new: Vec<_> = trace
                .texts
                .iter()
                .filter(|it| !holds(&outlet.given, it))
                .collect();
            is_read
                && !is_own_email
                && (outlet.is_definer || !is_seen)
                && !new.is_empty()
                && lines
                    .iter()
                    .any(|line| new.iter().all(|it| holds(line, it)))
        };
        outsider
            .traces
            .iter()
            .filter(is_found)
            .map(|it| &it.0)
            .collect()
    }

    /// The first of the values that was not meant to be given out. `hides` tells whether a new
    /// answer lacks them.
    pub(super) fn worst<'o>(
        &self,
        outsider: &Outsider,
        outlet: &Outlet,
        leaked: &[&'o Trace<'a>],
        hides: impl Fn() -> bool,
    ) -> Option<&'o Trace<'a>> {
        if outsider.guarded.is_some() {
            let is_face = |it: &&&Trace| {
                it.place.is_some_and(|(table, column)| {
                    (table.is_person || table.is_tenant) && FACES.end(&column.name)
                })
            };
            return leaked.iter().find(|it| !is_face(it)).copied();
        }
        if self.is_shared && !outsider.actor.is_visitor() {
            return leaked
                .iter()
                .find(|it| {
                    it.place
                        .is_some_and(|(table, column)| is_secret(table, column))
                })
                .copied();
        }
        let flips = self.flips(self.model.named_in(outlet.source), outlet.source);
        let gate = self.gate(&flips, Now::Shown, |gate| {
            let is_telling =
                gate.is_for_publishing() || gate.is_for_offering() && SHOWN.end(outlet.name);
            (is_telling && hides()).then_some(())
        });
        let mut holes: Vec<_> = leaked
            .iter()
            .filter_map(|it| Some((self.harm(outlet, it, gate.as_ref().map(|it| &it.0))?, *it)))
            .collect();
        holes.sort_by_key(|it| std::cmp::Reverse(it.0));
        holes.first().map(|it| it.1)
    }

    /// How bad it is to give out this value, if it is bad at all.
    fn harm(&self, outlet: &Outlet, trace: &Trace<'a>, gate: Option<&Gate>) -> Option<u8> {
        let is_advertisement = BUSINESSES.end(outlet.name.trim_end_matches("_directory"));
        let Some((table, column)) = trace.place else {
            return (!is_advertisement).then_some(2);
        };
        let name = table.name();
        if !trace.is_id && is_secret(table, column) {
            return Some(3);
        }
        if !trace.is_id
            && is_personal(table, column)
            && !is_advertisement
            && !gate.is_some_and(Gate::is_for_publishing)
        {
            return Some(2);
        }
        let is_face = (table.is_person || table.is_tenant && crate::words::TENANTS.end(name))
            && !is_kept(name)
            || table.is_tenant && name.ends_with("accounts");
        if gate.is_some()
            || is_face
                && FACES.end(&column.name)
                && (table.is_person || outlet.is_lookup || PUBLISHING.any_in(outlet.name))
        {
            return None;
        }
        // A directory of a team's people is for that team.
        let is_inward =
            outlet.name.ends_with("directory") && !is_advertisement && self.is_in_team(table);
        let is_declared = outlet.is_lookup || PUBLISHING.any_in(outlet.name) && !is_inward;
        if trace.is_id {
            let is_helper = outlet.is_helper || self.model.policies.names(outlet.name);
            let is_listed =
                outlet.is_list && outlet.is_definer && !table.is_person && !SHOWN.end(name);
            let is_telling =
                (is_kept(name) && !table.is_tenant || is_listed || trace.texts.len() > 1)
                    && !self.reading(table.id).is_public();
            return (is_telling && table.is_owned && !is_helper && !is_declared).then_some(0);
        }
        if !table.is_owned {
            return (RECORDS.end(name) && !is_declared).then_some(1);
        }
        let row = self.world.row(Side::Owner, table.id)?;
        let is_unpublished = !table.is_person
            && (self.reading(table.id).gate.is_some() || self.privacy_flag(table, &row).is_some());
        let is_guarded = table.rules.iter().any(|it| {
            it.may_admit(self.stage, &self.owner, Action::Select) && it.source.asks_who()
        });
        let is_harmless = match table.is_person && !is_kept(name) {
            true => !MONEY.any_in(&column.name) && !is_kept(&column.name) || is_declared,
            false => {
                is_declared && !(MONEY.any_in(&column.name) && is_kept(name))
                    || SHOWN.end(name) && !is_kept(name) && !is_guarded
            }
        };
        (is_unpublished || !is_harmless).then_some(1)
    }
}

/// Each row as one text.
fn lines(answer: &Answer) -> Vec<String> {
    let line =
        |row: &Vec<Option<String>>| crate::request::joined(row.iter().flatten().cloned(), "\t");
    answer.rows.iter().map(line).collect()
}
