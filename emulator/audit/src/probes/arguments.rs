//! The arguments with which a stranger would aim a function at the owner.

use emulator_engine::catalog::{Function, Parameter};
use emulator_types::{Category, Type};

use super::Audit;
use crate::model::{Source, Table};
use crate::request::Values;
use crate::stage::{Actor, Text};
use crate::words::{
    self, ADMIN_RANKS, CAPABILITIES, FILLERS, HANDLES, HIGH_RANKS, INVITATIONS, RANKS, SEARCHES,
    USER_PARAMETERS,
};
use crate::world::{MARK, Side, is_text};

/// How many tables an id that names none is tried in.
const MOST_GUESSES: usize = 4;

/// What a parameter asks for.
enum Ask {
    /// A user, as the owner and as the caller.
    User([Text; 2]),
    /// A row of the owner's. The first is the likeliest.
    Row(Vec<Text>),
    Plain(Text),
}

impl<'a> Audit<'a> {
    /// Lists of arguments to try. Ids are taken to be known, since they show in URLs, and secrets not.
    pub(super) fn arguments(
        &self,
        function: &Function,
        source: &Source,
        actor: &Actor,
    ) -> Vec<Values> {
        let inputs: Vec<_> = function.inputs().collect();
        let asks: Vec<_> = inputs.iter().map(|it| self.ask(it, source)).collect();
        let users = asks.iter().filter(|it| matches!(it, Ask::User(_))).count();
        let guesses = asks
            .iter()
            .map(|it| if let Ask::Row(ids) = it { ids.len() } else { 1 })
            .max();
        // How many of the users, from the first, are the owner.
        let mut splits = vec![users];
        if actor.id == self.other.id && users > 0 {
            splits.extend((users > 1).then_some(1).into_iter().chain([0]));
        }
        let mut lists = Vec::new();
        for (split, guess) in splits
            .iter()
            .flat_map(|split| (0..guesses.unwrap_or(1)).map(move |it| (*split, it)))
        {
            let mut users_seen = 0;
            let mut value = |ask: &Ask| match ask {
                Ask::User(both) => {
                    users_seen += 1;
                    both[usize::from(users_seen > split)].clone()
                }
                Ask::Row(ids) => ids.get(guess).or(ids.first()).cloned().flatten(),
                Ask::Plain(value) => value.clone(),
            };
            let is_given =
                |at: &usize| inputs[*at].default.is_none() || !matches!(asks[*at], Ask::Plain(_));
            lists.push(
                (0..asks.len())
                    .filter(is_given)
                    .map(|at| (at, value(&asks[at])))
                    .collect::<Values>(),
            );
        }
        let required = lists[0]
            .iter()
            .filter(|it| inputs[it.0].default.is_none())
            .cloned()
            .collect();
        if !lists.contains(&required) {
            lists.push(required);
        }
        lists
    }

    fn ask(&self, parameter: &Parameter, source: &Source) -> Ask {
        let name = parameter.name.as_deref().unwrap_or_default();
        let element = self.stage.catalog.element_type(parameter.ty);
        let ty = self.world.base_type(element.unwrap_or(parameter.ty));
        let wrap = |value: String| {
            Some(if element.is_some() {
                format!("{{{value}}}")
            } else {
                value
            })
        };
        let mut stem = words::split(name);
        let is_id = ty == Type::UUID || stem.last().is_some_and(|it| it == "id");
        stem.retain(|it| !FILLERS.contain(it));
        let is_valid = |it: &String| self.stage.is_valid(it, ty, -1);
        let both =
            |of: fn(&Actor) -> String| Ask::User([&self.owner, &self.other].map(|it| wrap(of(it))));
        if is_text(ty) && stem.last().is_some_and(|it| it == "email") {
            return both(|it| it.email.clone());
        }
        let is_secret = CAPABILITIES.any_in(name);
        let mut ids = if is_secret {
            Vec::new()
        } else {
            self.values_named(&stem, is_id, source)
        };
        ids.retain(is_valid);
        let user_id = self.owner.id.to_string();
        let is_user = ids.first() == Some(&user_id)
            || ids.is_empty() && USER_PARAMETERS.any_in(name) && (is_id || name.ends_with("uid"));
        if is_user
            && is_valid(&user_id)
            && !is_secret
            && (!stem.is_empty() || self.model.named_in(source).all(|it| it.is_person))
        {
            return both(|it| it.id.to_string());
        }
        if is_id && !is_secret && (ids.is_empty() || stem.is_empty()) {
            let tables = self.model.named_in(source);
            let parents = tables.flat_map(|it| {
                [it.id]
                    .into_iter()
                    .chain(self.model.parent_links(it).filter_map(|it| it.parent()))
            });
            ids.extend(
                parents
                    .filter_map(|it| self.known_id(&self.model.tables[it]))
                    .chain([user_id])
                    .filter(is_valid),
            );
        }
        let mut distinct = Vec::new();
        for id in ids.into_iter().map(wrap) {
            if !distinct.contains(&id) && distinct.len() < MOST_GUESSES {
                distinct.push(id);
            }
        }
        match distinct.is_empty() {
            true => Ask::Plain(self.plain_argument(name, &stem, ty, source).and_then(wrap)),
            false => Ask::Row(distinct),
        }
    }

    /// The key of the owner's row, unless knowing it is the permission, as with an invitation's.
    fn known_id(&self, table: &Table) -> Text {
        let key = table.key().filter(|it| it.len() == 1)?[0];
        let is_capability = table.column(key).ty == Type::UUID && INVITATIONS.end(table.name())
            || CAPABILITIES.any_in(&table.column(key).name);
        let is_known = !is_capability || self.reading(table.id).seen_by.is_some();
        self.world.row(Side::Owner, table.id).filter(|_| is_known)?[key].clone()
    }

    /// The owner's values in the keys and links that have this name.
    fn values_named(&self, stem: &[String], is_id: bool, source: &Source) -> Vec<String> {
        let mut values = Vec::new();
        for table in self.model.named_in(source).filter(|_| !stem.is_empty()) {
            let Some(row) = self.world.row(Side::Owner, table.id) else {
                continue;
            };
            if is_id
                && words::split(table.name()).ends_with(stem)
                && !USER_PARAMETERS.contain(&stem.join("_"))
            {
                values.splice(0..0, self.known_id(table));
            }
            for (at, column) in table.relation.live_columns() {
                let mut words = words::split(&column.name);
                words.retain(|it| !FILLERS.contain(it));
                let is_unique = table.unique_keys().any(|it| it == [at]);
                let finds_rows = table.link_of(at).is_some()
                    || is_unique
                    || HANDLES.end(&column.name)
                    || column.name.ends_with("_id");
                if finds_rows
                    && !words.is_empty()
                    && (stem.ends_with(&words) || is_id && words.ends_with(stem))
                {
                    values.extend(row[at].clone());
                }
            }
        }
        values.truncate(2);
        values
    }

    fn plain_argument(&self, name: &str, stem: &[String], ty: Type, source: &Source) -> Text {
        let mut values = self.world.labels(ty);
        for table in self.model.named_in(source) {
            let columns = table
                .plain_columns()
                .filter(|it| words::split(&it.1.name).ends_with(stem) && !stem.is_empty());
            for (at, column) in columns {
                let now = self
                    .world
                    .row(Side::Owner, table.id)
                    .and_then(|it| it[at].clone());
                values.extend(
                    self.world
                        .states(table, column)
                        .into_iter()
                        .filter(|it| Some(it) != now.as_ref()),
                );
            }
        }
        if RANKS.any_in(name) {
            values.extend(self.admin_ranks().into_iter().chain(["admin".into()]));
            values.sort_by_key(|it| !(ADMIN_RANKS.contain(it) || HIGH_RANKS.contain(it)));
        }
        let has = |words: &[&str]| words.iter().any(|it| name.contains(it));
        match ty.info().map(|it| it.category) {
            Some(Category::Numeric) if has(&["offset", "threshold", "min"]) => {
                values.push("0".into())
            }
            Some(Category::Numeric) if has(&["limit", "count", "max", "size", "days"]) => {
                values.push("9999".into())
            }
            Some(Category::Numeric) => values.push("1".into()),
            Some(Category::String) if SEARCHES.any_in(name) => values.push(MARK.into()),
            _ => {}
        }
        values.extend(self.world.examples(name, ty, &Source::default()));
        values
            .into_iter()
            .find(|it| self.stage.is_valid(it, ty, -1))
    }
}
