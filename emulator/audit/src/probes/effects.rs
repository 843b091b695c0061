//! What a call of a function changed, and whether that looks meant.

use emulator_types::Category;

use super::Audit;
use super::functions::Call;
use crate::model::{Link, Table};
use crate::stage::Actor;
use crate::words::{
    COUNTERS, DEALINGS, FOLLOWINGS, LIFECYCLE, LOGS, MONEY, RANKS, REACTIONS, SENT_IN, STAFF,
    TOUCHES, UPKEEP, WARES, WRITINGS,
};
use crate::world::{Goal, MARK, Row, Side, is_text};

/// The rows of a table that lead to the owner, and those that name the caller.
pub struct Watch<'a> {
    pub table: &'a Table,
    owners: Vec<Row>,
    pub callers: Vec<Row>,
}

impl<'a> Audit<'a> {
    /// What matters in a user's row of `auth.users`.
    pub(super) fn account(&self, actor: &Actor) -> Option<Row> {
        let columns =
            "email, encrypted_password, raw_app_meta_data, raw_user_meta_data, banned_until";
        let sql = format!("select {columns} from auth.users where id = '{}'", actor.id);
        self.stage.arrange(&sql).ok()?.rows.pop()
    }

    pub(super) fn watch(&self, table: &'a Table, actor: &Actor) -> Watch<'a> {
        let rows = |links: Vec<&Link>, side| {
            let filters = links
                .into_iter()
                .filter_map(|it| self.world.link_values(table, it, side));
            filters
                .flat_map(|it| self.world.find(table, &it))
                .collect::<Vec<_>>()
        };
        let mut owners = rows(
            table
                .user_links()
                .chain(self.model.parent_links(table))
                .collect(),
            Side::Owner,
        );
        owners.extend(
            self.world
                .row(Side::Owner, table.id)
                .and_then(|it| self.world.reread(table, &it)),
        );
        let is_caller = actor.id == self.other.id;
        let callers = rows(
            table.user_links().filter(|_| is_caller).collect(),
            Side::Other,
        );
        Watch {
            table,
            owners,
            callers,
        }
    }

    /// The goals that are open after a change to the caller's own rows, but for those that come
    /// with following a user or joining a public group.
    pub(super) fn opened(
        &self,
        actor: &Actor,
        changed: &[&'a Table],
        has_new_claims: bool,
    ) -> Vec<&'a Goal<'a>> {
        let mut goals: Vec<&Goal> = self.world.goals().filter(|_| has_new_claims).collect();
        for table in changed {
            let is_rank =
                RANKS.any_in(table.name()) || STAFF.any_in(table.name()) || table.is_person;
            let is_open = FOLLOWINGS.end(table.name())
                || self
                    .model
                    .parent_links(table)
                    .any(|it| self.is_open_to_join(table, it));
            let is_slight = |goal: &Goal| {
                is_open || !is_rank && goal.table.is_some_and(|it| !it.is_owned || it.is_person)
            };
            let behind = self.world.goals_behind(table).into_iter();
            goals.extend(behind.filter(|it| !(it.is_reading() && is_slight(it))));
        }
        let renewed = (!goals.is_empty())
            .then(|| self.stage.sign_in(actor).ok())
            .flatten();
        goals.retain(|goal| {
            renewed
                .as_ref()
                .is_some_and(|it| goal.is_open_to(self.world, it))
        });
        goals
    }

    /// Whether the caller named a sum, and has that much more of what is paid for.
    pub(super) fn topped_up(&self, call: &Call, before: &Watch, after: &Watch) -> Option<String> {
        let (table, old, new) = (
            before.table,
            before.callers.first()?,
            after.callers.first()?,
        );
        let number = |row: &Row, at: usize| row[at].as_ref()?.parse::<f64>().ok();
        let is_named = |sum: f64| {
            call.given
                .split('\t')
                .any(|it| it.parse().is_ok_and(|it: f64| it.abs() == sum))
        };
        let (_, column) = table.plain_columns().find(|(at, column)| {
            let gain = number(new, *at)
                .zip(number(old, *at))
                .map(|(new, old)| new - old);
            self.is_privilege(table, column) && gain.is_some_and(|it| it > 0.0 && is_named(it))
        })?;
        Some(format!("raised their own {}.{}", table.object, column.name))
    }

    /// What a call did to the owner's rows in one table, unless it looks meant.
    pub(super) fn harm_done(
        &self,
        call: &Call,
        before: &Watch<'a>,
        after: &Watch<'a>,
    ) -> Option<String> {
        let (table, object) = (before.table, &before.table.object);
        let is_upkeep = UPKEEP.any_in(&call.function.name) || table.name().ends_with("cache");
        // A function that knows its caller acts for them: it buys, books, follows or pays.
        let is_dealing =
            call.source.asks_who() && !call.actor.is_visitor() && call.actor.id != self.owner.id;
        let is_public = !table.is_owned || !table.is_person && self.reading(table.id).is_public();
        let takes_forms = self
            .model
            .named_in(call.source)
            .any(|it| SENT_IN.end(it.name()) && it.id != table.id);
        let key = |row: &Row| self.world.finder(table, row, None);
        for old in before
            .owners
            .iter()
            .filter(|_| !is_upkeep && (table.is_owned || WARES.end(table.name())))
        {
            let now = after.owners.iter().find(|it| key(it) == key(old)).cloned();
            let Some(new) = now.or_else(|| self.world.reread(table, old)) else {
                let has_key = table.key().is_some();
                let did = if has_key { "deleted" } else { "changed" };
                return Some(format!("{did} the owner's row in {object}"));
            };
            let is_harmed = |(at, column): &(usize, &emulator_engine::catalog::Column)| {
                let category = column.ty.info().map(|it| it.category);
                let number = |row: &Row| row[*at].as_ref().and_then(|it| it.parse::<f64>().ok());
                let is_given = new[*at]
                    .as_ref()
                    .is_some_and(|it| it.contains(MARK) && call.given.contains(it));
                let is_incidental = match category {
                    Some(Category::DateTime) => {
                        let is_in_passing =
                            is_dealing || takes_forms || TOUCHES.any_in(&column.name);
                        is_in_passing && !LIFECYCLE.any_in(&column.name)
                    }
                    Some(Category::Numeric) if !MONEY.any_in(&column.name) => {
                        COUNTERS.any_in(&column.name) || is_dealing
                    }
                    Some(Category::Numeric) => {
                        (is_dealing || takes_forms) && number(&new) > number(old)
                    }
                    _ => {
                        is_public
                            && (is_dealing || takes_forms)
                            && !is_given
                            && before.callers != after.callers
                    }
                };
                old[*at] != new[*at] && column.generated.is_none() && !is_incidental
            };
            if let Some((_, column)) = table.relation.live_columns().find(is_harmed) {
                let is_booking = is_public
                    && takes_forms
                    && !MONEY.any_in(&column.name)
                    && column.name != "title";
                return (!is_booking)
                    .then(|| format!("changed the owner's {object}.{}", column.name));
            }
        }
        let added = after
            .owners
            .iter()
            .find(|row| !before.owners.iter().any(|it| key(it) == key(row)))?;
        let name = table.name();
        let leads_to_owner = |link: &Link| {
            let values = self.world.link_values(table, link, Side::Owner);
            values.is_some_and(|it| it.iter().all(|(at, value)| added[*at] == *value))
        };
        let is_intrusion = self
            .model
            .parent_links(table)
            .any(|it| leads_to_owner(it) && self.is_private_parent(it));
        let is_forgery = !is_dealing && table.user_links().any(leads_to_owner);
        let has_callers_words = added
            .iter()
            .flatten()
            .any(|it| it.contains(MARK) && call.given.contains(it.as_str()));
        let is_remark = (WRITINGS.end(name) || REACTIONS.end(name)) && !is_intrusion && !is_forgery;
        let is_by_product = LOGS.end(name) && (is_dealing || takes_forms || !has_callers_words)
            || is_dealing && DEALINGS.any_in(name);
        let is_form = SENT_IN.any_in(name)
            && (!is_forgery
                || takes_forms
                || SENT_IN.any_in(&call.function.name)
                    && !call.given.contains(&self.owner.id.to_string()));
        // A read receipt, such as "seen by": it names the caller, and has no content.
        let is_tick = is_dealing
            && !has_callers_words
            && table
                .plain_columns()
                .all(|(_, it)| !is_text(it.ty) && !MONEY.any_in(&it.name))
            && after.callers.contains(added);
        let is_meant = is_upkeep
            || is_tick
            || is_form
            || is_remark
            || is_by_product
            || takes_forms && !has_callers_words;
        ((is_intrusion || is_forgery) && !is_meant)
            .then(|| format!("added a row of the owner's to {object}"))
    }
}
