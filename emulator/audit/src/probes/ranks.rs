//! The values that could raise a user's standing, and how far a rank reaches.

use std::collections::BTreeSet;

use emulator_engine::catalog::Column;
use emulator_types::{Category, Type};

use super::Audit;
use crate::Kind;
use crate::model::{Table, Target};
use crate::request::Values;
use crate::words::{self, ADMIN_RANKS, CAPABILITIES, ENTITLEMENTS, HIGH_RANKS, PURCHASES, RANKS};
use crate::world::{FUTURE, Goal, Side, is_text};

/// How many values are tried in one column.
const MOST_VALUES: usize = 5;

/// Whether a column says what its user may do.
pub fn is_rank(name: &str) -> bool {
    let is_named_so = ["role_id", "level", "rank", "is_owner"].contains(&name);
    is_named_so || RANKS.end(name) || name.starts_with("can_")
}

/// Whether its rows say what a payment provider has been paid for.
pub fn is_purchase(table: &Table) -> bool {
    let mut columns = table.relation.live_columns();
    PURCHASES.end(table.name()) && columns.any(|it| it.1.name.starts_with("stripe_"))
}

impl<'a> Audit<'a> {
    /// The values that might raise a row's standing, one column at a time.
    pub(super) fn raises(&self, table: &Table) -> Vec<Values> {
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
        for link in table.links.iter().filter(|it| {
            let column = table.column(it.columns[0]);
            is_read(&column.name) || is_purchase(table) && ENTITLEMENTS.any_in(&column.name)
        }) {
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
        if values.is_empty() {
            values = self.demanded(table, column);
        }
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
                values.extend(self.namesakes(table, name));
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

    /// The words in the policies that read a rank or a plan, as in `my_plan() = 'gold'`.
    pub(super) fn demanded(&self, table: &Table, column: &Column) -> Vec<String> {
        let name = column.name.as_str();
        let is_standing = is_text(column.ty)
            && (is_rank(name) || ENTITLEMENTS.end(name) || name.ends_with("type"));
        let rules = self
            .model
            .tables
            .iter()
            .filter(|_| is_standing)
            .flat_map(|it| &it.rules);
        let reading = rules.filter(|it| it.source.names(name) && it.source.names(table.name()));
        let literals = reading.flat_map(|it| it.source.literals());
        let is_word =
            |it: &&str| !it.is_empty() && it.chars().all(|it| it.is_alphabetic() || it == '_');
        let found: BTreeSet<_> = literals.filter(is_word).collect();
        found.into_iter().map(str::to_owned).collect()
    }

    /// The owner's values that policies may compare a column with: `invited_email` for `email`.
    fn namesakes(&self, table: &Table, name: &str) -> Vec<String> {
        let noun = words::split(name).pop();
        let mut values = Vec::new();
        for (other, row) in self
            .tables()
            .filter(|it| it.0.id != table.id && it.0.trusts.contains(&table.id))
        {
            let columns = other.relation.live_columns().filter(|(_, it)| {
                other.policies.names(&it.name) && words::split(&it.name).pop() == noun
            });
            values.extend(columns.filter_map(|it| row[it.0].clone()));
        }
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
    pub(super) fn is_privilege(&self, table: &Table, column: &Column) -> bool {
        let name = column.name.as_str();
        let is_read = self.model.policies.names(name) || self.model.functions.names(name);
        let is_plainly = RANKS.contain(name.trim_start_matches("is_").trim_start_matches("user_"));
        is_purchase(table) && ENTITLEMENTS.end(name)
            || table.is_person
                && (is_plainly || is_read && (RANKS.end(name) || ENTITLEMENTS.end(name)))
    }

    /// Whether setting this is a promotion in itself, whatever it opens.
    pub(super) fn is_promotion(&self, table: &Table, values: &Values) -> bool {
        let (column, value) = (
            table.column(values[0].0),
            values[0].1.as_deref().unwrap_or_default(),
        );
        let is_higher = match RANKS.end(&column.name) {
            true => value == "t" || ADMIN_RANKS.end(value),
            false => ["t", "9999"].contains(&value) || words::PAID.contain(value),
        };
        let is_other_plan = is_purchase(table)
            && ENTITLEMENTS.any_in(&column.name)
            && table.link_of(values[0].0).is_some();
        self.is_privilege(table, column) && is_higher || is_other_plan
    }

    /// Gives both users a higher rank. If most policies keep its powers within the user's own team,
    /// those that let it into the owner's have forgotten to.
    pub(super) fn try_rank_abroad(&self, table: &'a Table) -> Option<()> {
        let world = self.world;
        let is_in_workspace = |goal: &&Goal| {
            let mut workspaces = self
                .model
                .tables
                .iter()
                .filter(|it| it.is_tenant && self.model.is_workspace(it));
            goal.table
                .is_some_and(|table| workspaces.any(|it| self.model.descends(table.id, it.id)))
        };
        let goals: Vec<_> = world
            .goals_behind(table)
            .into_iter()
            .filter(is_in_workspace)
            .collect();
        let has_own_team = world.is_membership(table) && !table.is_person;
        let mut raises = (!has_own_team && !goals.is_empty()).then(|| self.raises(table))?;
        raises.retain(|it| is_rank(&table.column(it[0].0).name));
        let rows = [
            world.row(Side::Owner, table.id)?,
            world.row(Side::Other, table.id)?,
        ];
        let closed = (!raises.is_empty()).then(|| world.closed_to_other(goals))?;
        let closed_at_home = world.closed_to(&self.owner, closed.clone());
        let tables = |goals: &[&Goal]| -> BTreeSet<_> {
            goals.iter().filter_map(|it| Some(it.table?.id)).collect()
        };
        for raise in &raises {
            self.stage.trial(|| {
                world.alter(table, &rows[0], raise)?;
                world.alter(table, &rows[1], raise)?;
                let [owner, other] =
                    [&self.owner, &self.other].map(|it| world.after_change(it, table));
                let mut abroad = closed.clone();
                abroad.retain(|it| it.is_open_to(world, &other));
                let mut at_home = (!abroad.is_empty()).then(|| closed_at_home.clone())?;
                at_home.retain(|it| it.is_open_to(world, &owner) && !it.is_open_to(world, &other));
                let (name, value) = (
                    &table.column(raise[0].0).name,
                    super::states::spoken(&raise[0].1),
                );
                let who = format!("A user with {name} {value} in another team");
                let fix =
                    "Have the policy test the row's team too, as others that ask for this rank do.";
                for goal in abroad
                    .iter()
                    .filter(|_| tables(&at_home).len() > tables(&abroad).len())
                {
                    self.add_opened(Kind::ForeignRank, &who, &other, goal, fix);
                }
                Some(())
            });
        }
        Some(())
    }
}
