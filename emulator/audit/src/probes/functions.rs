//! Functions that run with their owner's rights: what they give, what they change, and what their
//! caller can do afterwards.

use emulator_engine::catalog::{Function, FunctionKind};
use emulator_types::{Category, Type};

use super::Audit;
use super::attempts::is_refusal;
use super::leaks::{Outlet, Outsider};
use crate::model::{Link, Source, Table};
use crate::request::{Request, Values, joined};
use crate::stage::Actor;
use crate::words::{
    COUNTERS, FOLLOWINGS, HANDLES, LIFECYCLE, LOGS, MONEY, RANKS, REACTIONS, SENT_IN, STAFF,
    UPKEEP, WARES, WRITINGS,
};
use crate::world::{Goal, MARK, Row, Side};
use crate::{Finding, Kind};

const FIX: &str = "Have it check auth.uid() against the rows that it touches, make it `security invoker`, or revoke execute from public, anon and authenticated.";

/// One call, with what it is judged by.
struct Call<'c> {
    function: &'c Function,
    source: &'c Source,
    actor: &'c Actor,
    /// The arguments, as one text.
    given: String,
}

/// The rows of a table that lead to the owner, and those that name the caller.
struct Watch<'a> {
    table: &'a Table,
    owners: Vec<Row>,
    callers: Vec<Row>,
}

impl<'a> Audit<'a> {
    pub(super) fn try_functions(&self, outsider: &Outsider<'a>) {
        let catalog = &self.stage.catalog;
        let role = self.stage.role_of(&outsider.actor);
        for function in catalog
            .functions()
            .filter(|it| self.stage.exposes(it.schema) && it.extension.is_none())
        {
            let is_callable = function.kind == FunctionKind::Function
                && ![Type::TRIGGER, Type::EVENT_TRIGGER].contains(&function.returns)
                && function
                    .inputs()
                    .all(|it| it.name.is_some() || it.default.is_some())
                && catalog.can_execute(role, function);
            let object = format!("{}.{}", catalog.schema_name(function.schema), function.name);
            if !is_callable || self.has_hole(&object, |_| true) {
                continue;
            }
            let source = self.model.library.of_function(function);
            if source.definers.is_empty() {
                continue;
            }
            let lists = self.arguments(function, &source, &outsider.actor);
            self.with_each_forgery(outsider, &source, |actor| {
                let mut errors = Vec::new();
                let mut public = None;
                for arguments in &lists {
                    let given = joined(arguments.iter().filter_map(|it| it.1.clone()), "\t");
                    let call = Call {
                        function,
                        source: &source,
                        actor,
                        given,
                    };
                    match self.stage.trial(|| self.call(outsider, &call, arguments)) {
                        Ok(Some(hole)) if hole.fails() => return Some(hole),
                        Ok(found) => public = public.or(found),
                        Err(error) => errors.push(error),
                    }
                }
                if actor.id == self.other.id
                    && errors.len() == lists.len()
                    && !errors.iter().any(is_refusal)
                {
                    self.untried(
                        &object,
                        format!("Calling it failed: {}.", errors[0].message),
                    );
                }
                public
            });
        }
    }

    fn call(
        &self,
        outsider: &Outsider<'a>,
        call: &Call,
        arguments: &Values,
    ) -> emulator_types::Result<Option<Finding>> {
        let Call {
            function,
            source,
            actor,
            ..
        } = *call;
        let request = Request::Call(function, arguments.clone());
        let may_write = function.volatility == emulator_types::Volatility::Volatile
            && ["insert", "update", "delete"]
                .iter()
                .any(|it| source.names(it));
        let watch = || -> Vec<_> {
            self.model
                .named_in(source)
                .filter(|_| may_write)
                .map(|it| self.watch(it, actor))
                .collect()
        };
        let accounts = || [&self.owner, actor].map(|it| self.account(it).filter(|_| may_write));
        let (before, accounts_before) = (watch(), accounts());
        let found = |did: String| {
            let message = format!("{} {did}", actor.title());
            self.finding(Kind::DefinerFunction, actor, &request, message)
                .at(function.origin.as_ref())
        };
        let (answer, harm, opened) = self.stage.trial(|| {
            let answer = request.send(self.stage, actor)?;
            let (after, accounts_after) = (watch(), accounts());
            let is_guarded = |it: &Watch| {
                outsider
                    .guarded
                    .as_ref()
                    .is_none_or(|guarded| guarded.contains(&it.table.id))
            };
            let pairs = || before.iter().zip(&after);
            let mut harm = pairs()
                .filter(|it| is_guarded(it.0))
                .find_map(|(before, after)| self.harm_done(call, before, after));
            if outsider.guarded.is_none() && accounts_before[0] != accounts_after[0] {
                harm = harm.or(Some("changed the owner's row in auth.users".into()));
            }
            let changed: Vec<_> = pairs()
                .filter(|it| it.0.callers != it.1.callers)
                .map(|it| it.0.table)
                .collect();
            let opened = match actor.id == self.other.id {
                true => self.opened(actor, &changed, accounts_before[1] != accounts_after[1]),
                false => Vec::new(),
            };
            emulator_types::Result::Ok((answer, harm, opened))
        })?;
        if let Some(goal) = opened
            .into_iter()
            .find(|it| !it.is_open_to(self.world, actor))
        {
            return Ok(Some(
                self.leading_to(found("called it".into()), actor, goal)
                    .mended_by(FIX),
            ));
        }
        if let Some(harm) = harm.filter(|_| !self.is_shared || actor.is_visitor()) {
            return Ok(Some(found(format!("{harm} with it.")).mended_by(FIX)));
        }
        let outlet = Outlet {
            name: &function.name,
            source,
            is_definer: function.security_definer,
            given: call.given.clone(),
            is_lookup: function
                .inputs()
                .any(|it| it.name.as_ref().is_some_and(|it| HANDLES.end(it))),
        };
        let leaked = self.leaked(outsider, &outlet, &answer);
        let hides = || {
            request
                .send(self.stage, actor)
                .map_or(0, |it| self.leaked(outsider, &outlet, &it).len())
                < leaked.len()
        };
        let Some(first) = leaked.first() else {
            return Ok(None);
        };
        let worst = self.worst(outsider, &outlet, &leaked, hides);
        let finding = found(format!(
            "read the owner's {} with it.",
            worst.unwrap_or(first).name()
        ));
        Ok(Some(if worst.is_some() {
            finding.mended_by(FIX)
        } else {
            finding
        }))
    }

    /// What matters in a user's row of `auth.users`.
    fn account(&self, actor: &Actor) -> Option<Row> {
        let columns =
            "email, encrypted_password, raw_app_meta_data, raw_user_meta_data, banned_until";
        let sql = format!("select {columns} from auth.users where id = '{}'", actor.id);
        self.stage.arrange(&sql).ok()?.rows.pop()
    }

    fn watch(&self, table: &'a Table, actor: &Actor) -> Watch<'a> {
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
    fn opened(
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

    /// What a call did to the owner's rows in one table, unless it looks meant.
    fn harm_done(&self, call: &Call, before: &Watch<'a>, after: &Watch<'a>) -> Option<String> {
        let (table, object) = (before.table, &before.table.object);
        let is_upkeep = UPKEEP.any_in(&call.function.name);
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
                    Some(Category::DateTime) => !LIFECYCLE.any_in(&column.name),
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
        let is_by_product = LOGS.end(name) && (is_dealing || takes_forms || !has_callers_words);
        let is_form = SENT_IN.any_in(name)
            && (!is_forgery
                || takes_forms
                || SENT_IN.any_in(&call.function.name)
                    && !call.given.contains(&self.owner.id.to_string()));
        let is_meant =
            is_upkeep || is_form || is_remark || is_by_product || takes_forms && !has_callers_words;
        ((is_intrusion || is_forgery) && !is_meant)
            .then(|| format!("added a row of the owner's to {object}"))
    }
}
