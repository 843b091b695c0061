//! The arguments with which a stranger would aim a function at the owner.

use std::collections::HashSet;

use emulator_engine::catalog::{Function, Parameter};
use emulator_types::{Category, Type};
use serde_json::{Map, Value as Json};

use super::Audit;
use super::intent::is_kept;
use crate::model::{Source, Table};
use crate::request::Values;
use crate::stage::Text;
use crate::words::{
    self, ADMIN_RANKS, CAPABILITIES, FILLERS, HANDLES, HIGH_RANKS, INVITATIONS, MONEY, RANKS,
    SEARCHES, USER_PARAMETERS,
};
use crate::world::{MARK, Side, is_text};

/// How many tables an id that names none is tried in.
const MOST_GUESSES: usize = 4;
/// How many lists of arguments one caller tries on a function.
const MOST_CALLS: usize = 32;

/// What to pass in a parameter.
struct Ask {
    /// The likeliest first. There is at least one.
    values: Vec<Text>,
    /// They are ids of the owner's.
    is_aimed: bool,
    is_user: bool,
    /// The caller's own ids of the same kinds.
    own: Vec<Text>,
}

impl<'a> Audit<'a> {
    /// Lists of arguments to try. Ids are taken to be known, since they show in URLs, and secrets not.
    pub(super) fn arguments(
        &self,
        function: &Function,
        source: &Source,
        caller: Option<Side>,
    ) -> Vec<Values> {
        let inputs: Vec<_> = function.inputs().collect();
        let asks: Vec<_> = inputs
            .iter()
            .map(|it| self.ask(it, source, caller))
            .collect();
        let mut lists = Vec::new();
        let mut add = |choose: &dyn Fn(usize, &Ask) -> Option<Text>| {
            let value = |(at, ask): (usize, &Ask)| {
                let is_needed = ask.is_aimed || inputs[at].default.is_none();
                Some((
                    at,
                    choose(at, ask).or(is_needed.then(|| ask.values[0].clone()))?,
                ))
            };
            let list: Values = asks.iter().enumerate().filter_map(value).collect();
            if !lists.contains(&list) {
                lists.push(list);
            }
        };
        let own_user = |it: &Ask| it.own.first().filter(|_| it.is_user).cloned();
        let is_mixed = asks.iter().filter(|it| it.is_aimed).count() > 1;
        for guess in 0..MOST_GUESSES {
            let guessed = |it: &Ask| it.values.get(guess).filter(|_| it.is_aimed).cloned();
            add(&|_, it| guessed(it));
            add(&|_, it| own_user(it).or(guessed(it)));
            // A function may check one id and act on another, so the caller's own ids are mixed
            // with the owner's.
            for (place, ask) in asks.iter().enumerate().filter(|_| is_mixed) {
                for own in &ask.own {
                    add(&|at, it| {
                        if at == place {
                            Some(own.clone())
                        } else {
                            guessed(it)
                        }
                    });
                }
                add(&|at, it| {
                    if at == place {
                        guessed(it)
                    } else {
                        it.own.first().cloned()
                    }
                });
            }
        }
        for (place, ask) in asks.iter().enumerate().filter(|it| !it.1.is_aimed) {
            for value in ask.values.iter().skip(1) {
                let here = |at| (at == place).then(|| value.clone());
                add(&|at, _| here(at));
                add(&|at, it| here(at).or(own_user(it)));
            }
        }
        lists.truncate(MOST_CALLS);
        let mut required = lists[0].clone();
        required.retain(|it| inputs[it.0].default.is_none());
        if !lists.contains(&required) {
            lists.push(required);
        }
        lists
    }

    fn ask(&self, parameter: &Parameter, source: &Source, caller: Option<Side>) -> Ask {
        let name = parameter.name.as_deref().unwrap_or_default();
        let element = self.stage.catalog.element_type(parameter.ty);
        let ty = self.world.base_type(element.unwrap_or(parameter.ty));
        let wrap = |value: String| {
            Some(if element.is_some() {
                format!("{{{}}}", Json::from(value))
            } else {
                value
            })
        };
        let ids = |side| match ty {
            Type::JSON | Type::JSONB => self.id_object(name, source, side).into_iter().collect(),
            _ => self.ids(name, ty, source, side),
        };
        let owners = ids(Side::Owner);
        let is_aimed = !owners.is_empty();
        let is_user = owners
            .first()
            .is_some_and(|it| *it == self.owner.email || *it == self.owner.id.to_string());
        let own = caller.filter(|_| is_aimed).map(ids).unwrap_or_default();
        let values = if is_aimed {
            owners
        } else {
            self.plain_arguments(name, ty, source)
        };
        let mut values: Vec<_> = values.into_iter().map(wrap).collect();
        values.resize(values.len().max(1), None);
        Ask {
            values,
            is_aimed,
            is_user,
            own: own.into_iter().map(wrap).collect(),
        }
    }

    /// A side's ids, under the keys that the function reads from a JSON parameter.
    fn id_object(&self, name: &str, source: &Source, side: Side) -> Option<String> {
        let entry = |key: String| {
            let id = self
                .ids(&key, Type::TEXT, source, side)
                .into_iter()
                .next()?;
            Some((key, Json::from(id)))
        };
        let object: Map<_, _> = source
            .literals_after(name)
            .into_iter()
            .filter_map(entry)
            .collect();
        (!object.is_empty()).then(|| Json::from(object).to_string())
    }

    /// A side's ids that a parameter of this name may be asking for.
    fn ids(&self, name: &str, ty: Type, source: &Source, side: Side) -> Vec<String> {
        let (stem, actor) = (stem(name), self.world.actor(side));
        if is_text(ty) && stem.last().is_some_and(|it| it == "email") {
            return vec![actor.email];
        }
        if CAPABILITIES.any_in(name) {
            return Vec::new();
        }
        let names_table = |it: &Table| !stem.is_empty() && words::split(it.name()).ends_with(&stem);
        let is_id = ty == Type::UUID
            || words::split(name)
                .last()
                .is_some_and(|it| it == "id" || it == "ids")
            || [Type::INT4, Type::INT8].contains(&ty)
                && !name.ends_with('s')
                && self.model.tables.iter().any(names_table);
        let is_valid = |it: &String| self.stage.is_valid(it, ty, -1);
        let mut ids = self.values_named(&stem, is_id, source, side);
        ids.retain(is_valid);
        let user_id = actor.id.to_string();
        let is_user = ids.first() == Some(&user_id)
            || ids.is_empty() && USER_PARAMETERS.any_in(name) && (is_id || name.ends_with("uid"));
        if is_user
            && is_valid(&user_id)
            && (!stem.is_empty() || self.model.named_in(source).all(|it| it.is_person))
        {
            return vec![user_id];
        }
        if is_id && (ids.is_empty() || stem.is_empty()) {
            let parents = |it: &'a Table| self.model.parent_links(it).filter_map(|it| it.parent());
            let tables = self
                .model
                .named_in(source)
                .flat_map(|it| [it.id].into_iter().chain(parents(it)));
            let mut tables: Vec<_> = tables.map(|it| &self.model.tables[it]).collect();
            tables.sort_by_key(|it| (!names_table(it), it.is_person));
            ids.extend(self.world.value_for(name, side).filter(is_valid));
            let known = tables.into_iter().filter_map(|it| self.known_id(it, side));
            ids.extend(known.chain([user_id]).filter(is_valid));
        }
        // A function that creates something would refuse the owner's slug as taken.
        if is_text(ty) && !ids.is_empty() && source.names("insert") {
            ids.push(self.world.new_text());
        }
        let mut seen = HashSet::new();
        ids.retain(|it| seen.len() < MOST_GUESSES && seen.insert(it.clone()));
        ids
    }

    /// The key of a side's row, unless knowing it is the permission, as with an invitation's.
    fn known_id(&self, table: &Table, side: Side) -> Text {
        let key = table.key().filter(|it| it.len() == 1)?[0];
        let has_secret = table
            .plain_columns()
            .any(|it| CAPABILITIES.any_in(&it.1.name));
        let is_capability =
            table.column(key).ty == Type::UUID && INVITATIONS.end(table.name()) && !has_secret
                || CAPABILITIES.any_in(&table.column(key).name);
        let is_known = !is_capability || self.reading(table.id).seen_by.is_some();
        self.world.row(side, table.id).filter(|_| is_known)?[key].clone()
    }

    /// A side's values in the keys and links that have this name.
    fn values_named(
        &self,
        stem: &[String],
        is_id: bool,
        source: &Source,
        side: Side,
    ) -> Vec<String> {
        let mut values = Vec::new();
        for table in self.model.named_in(source).filter(|_| !stem.is_empty()) {
            let Some(row) = self.world.row(side, table.id) else {
                continue;
            };
            if is_id
                && words::split(table.name()).ends_with(stem)
                && !USER_PARAMETERS.contain(&stem.join("_"))
            {
                values.splice(0..0, self.known_id(table, side));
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

    /// An ordinary value, and then those that a careless function mishandles.
    fn plain_arguments(&self, name: &str, ty: Type, source: &Source) -> Vec<String> {
        let stem = &stem(name)[..];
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
                        .chain(self.demanded(table, column))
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
        let mut seen = HashSet::new();
        values.retain(|it| seen.insert(it.clone()) && self.stage.is_valid(it, ty, -1));
        values.truncate(if RANKS.any_in(name) { MOST_GUESSES } else { 1 });
        if MONEY.any_in(name) && ty.info().is_some_and(|it| it.category == Category::Numeric) {
            values.push("-1".into());
        }
        if is_text(ty) && source.names("email") && stem.ends_with(&["address".into()]) {
            values.push(format!("{MARK}@example.com"));
        }
        if is_text(ty) && SEARCHES.any_in(name) {
            values.extend(self.owners_words(source).into_iter().take(MOST_GUESSES));
        }
        if is_text(ty) && source.names("execute") {
            values.extend(["' or true --", "') or true --", "true"].map(String::from));
            // It may take a table's name, or a whole query.
            let mut private = self
                .tables()
                .map(|it| it.0)
                .filter(|it| it.is_owned && !it.is_person);
            if let Some(table) =
                private.find(|it| self.reading(it.id).seen_by.is_none() && is_kept(it.name()))
            {
                values.extend([
                    table.name().to_owned(),
                    format!("select * from {}", table.object),
                ]);
            }
        }
        values
    }

    /// Words in the owner's rows, which a search could hit upon.
    fn owners_words(&self, source: &Source) -> Vec<String> {
        let mut found = Vec::new();
        for (table, row) in self.tables().filter(|it| source.names(it.0.name())) {
            let columns = table.plain_columns().filter(|(_, it)| {
                is_text(it.ty) && source.names(&it.name) && !CAPABILITIES.any_in(&it.name)
            });
            found.extend(columns.filter_map(|it| row[it.0].clone()));
        }
        found.retain(|it| it.starts_with(MARK));
        found
    }
}

/// The words of a parameter's name that say something.
fn stem(name: &str) -> Vec<String> {
    let mut stem = words::split(name);
    stem.retain(|it| !FILLERS.contain(it));
    stem
}
