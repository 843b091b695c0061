//! Gives each side its rows: those that triggers made for it, the seed's, or new ones.

use emulator_types::{Error, Result};

use super::values::Pick;
use super::{Goal, MARK, Row, Side, Style, World};
use crate::model::{Link, Model, Table, Target};
use crate::request::{Request, Values};
use crate::words::{LOW_RANKS, MEMBERSHIPS, RANKS, STAFF};

/// Every table after those that it leads to. A circle is cut at a link that may be null.
pub fn parents_first(model: &Model) -> Vec<&Table> {
    fn visit<'a>(
        model: &'a Model,
        table: &'a Table,
        seen: &mut [bool],
        order: &mut Vec<&'a Table>,
    ) {
        if std::mem::replace(&mut seen[table.id], true) {
            return;
        }
        for link in &table.links {
            let comes_first = |it: &usize| link.is_required || !model.descends(*it, table.id);
            if let Some(parent) = link.parent().filter(comes_first) {
                visit(model, &model.tables[parent], seen, order);
            }
        }
        order.push(table);
    }
    let (mut seen, mut order) = (vec![false; model.tables.len()], Vec::new());
    let (people, rest): (Vec<_>, Vec<_>) = model.tables.iter().partition(|it| it.is_person);
    for table in people.into_iter().chain(rest) {
        visit(model, table, &mut seen, &mut order);
    }
    order
}

impl World<'_> {
    pub(super) fn fill_tables(&self, side: Side) {
        let is_wanted = |table: &&&Table| {
            let is_needed_by = |it: &Table| it.is_person && self.model.descends(it.id, table.id);
            matches!(side, Side::Owner | Side::Other) || self.model.tables.iter().any(is_needed_by)
        };
        let tables: Vec<&Table> = self.order.iter().filter(is_wanted).copied().collect();
        for table in tables.iter().filter(|it| it.is_person) {
            self.keep(side, table, self.made_for(side, table));
        }
        for table in &tables {
            if let Err(error) = self.give(side, table, |style| self.obtain(side, table, style))
                && side == Side::Owner
            {
                self.failures
                    .borrow_mut()
                    .insert(table.id, error.message.clone());
                self.keep(side, table, self.seeded(table));
            }
        }
        for (place, table) in tables.iter().enumerate() {
            let is_later = |link: &Link| {
                tables[place + 1..]
                    .iter()
                    .any(|it| link.parent() == Some(it.id))
            };
            if let Some(row) = self
                .row(side, table.id)
                .filter(|_| table.links.iter().any(is_later))
            {
                let _ = self.give(side, table, |_| {
                    Ok(self.relink(side, table, row.clone(), is_later))
                });
            }
        }
        // Triggers may have changed the earlier rows.
        for table in tables {
            let row = self.row(side, table.id);
            self.keep(side, table, row.and_then(|it| self.reread(table, &it)));
        }
    }

    fn keep(&self, side: Side, table: &Table, row: Option<Row>) {
        let mut rows = self.rows.borrow_mut();
        match row {
            Some(row) => rows.insert((side, table.id), row),
            None => rows.remove(&(side, table.id)),
        };
    }

    /// Keeps the row that `make` gives, unless it would make a stranger one of the staff.
    fn give(&self, side: Side, table: &Table, make: impl Fn(Style) -> Result<Row>) -> Result<()> {
        let leads = self.is_membership(table) && !table.is_person;
        let styles = [Style::Leading, Style::Full];
        let mut closed = self.goals_behind(table);
        closed.retain(|_| table.links.iter().any(|it| it.is_user));
        let closed = self.closed_to(&self.actor(side), closed);
        let mut outcome = Ok(());
        for &style in &styles[usize::from(!leads)..] {
            let made = self.stage.atomically(|| {
                let row = make(style)?;
                let actor = self.after_change(&self.actor(side), table);
                let mut gained = closed.iter().filter(|it| it.is_open_to(self, &actor));
                match gained.all(|it| self.is_unearned(table, style, it)) {
                    true => Ok(row),
                    false => Err(Error::internal("the row is a privilege")),
                }
            });
            outcome = made.map(|row| self.keep(side, table, Some(row)));
            if outcome.is_ok() {
                break;
            }
        }
        if self.feeds_token(table) {
            self.renew_token(side)?;
        }
        outcome
    }

    /// Whether a row of the stranger's that opens this goal shows a fault, as a place in one team
    /// that opens another's rows does. A row in `admins` is meant to open them.
    fn is_unearned(&self, table: &Table, style: Style, goal: &Goal) -> bool {
        let model = self.model;
        // Anyone may found a team.
        table.is_tenant
            || model.parent_links(table).any(|link| {
                let column = &table.column(link.columns[0]).name;
                let is_tenant = link
                    .parent()
                    .is_none_or(|it| model.is_workspace(&model.tables[it]));
                let Some(target) = goal.table else {
                    return is_tenant || style != Style::Leading && MEMBERSHIPS.end(table.name());
                };
                let is_inside = match link.parent() {
                    Some(scope) => model.descends(target.id, scope),
                    None => target.relation.column_position(column).is_some(),
                };
                let is_scoped = target.policies.names(column) || MEMBERSHIPS.end(table.name());
                is_inside && (is_tenant || is_scoped && !STAFF.any_in(table.name()))
                    || is_tenant && goal.is_reading() && style != Style::Leading
            })
    }

    fn obtain(&self, side: Side, table: &Table, style: Style) -> Result<Row> {
        let is_referred_to = |it: &Table| it.links.iter().any(|it| it.parent() == Some(table.id));
        let is_list = !table.is_owned && self.model.tables.iter().any(is_referred_to);
        if let Some(row) = self
            .seeded(table)
            .filter(|_| is_list && self.was_seeded[table.id])
        {
            return Ok(row);
        }
        if let Some(row) = self
            .made_for(side, table)
            .or_else(|| self.joined_by(side, table))
        {
            let row = self.relink(side, table, row, |link| table.is_person && !link.is_user);
            return Ok(if side == Side::Owner {
                self.mark(table, row)
            } else {
                row
            });
        }
        let is_missing = |it: &&Link| {
            it.is_required && it.parent().is_some_and(|it| self.row(side, it).is_none())
        };
        // A made-up id could be that of the owner's team.
        let is_owned = |it: &Link| it.parent().is_some_and(|it| self.model.tables[it].is_owned);
        if side != Side::Owner && table.links.iter().filter(is_missing).any(is_owned) {
            return Err(Error::internal("the user has no row to refer to"));
        }
        let actor = self.actor(side);
        let insert = |style, has_triggers| {
            let write = |values: &Values| {
                let request = Request::Insert(&table.relation, values.clone());
                match has_triggers {
                    true => self.stage.on_behalf(&actor, &request.sql(self.stage, None)),
                    false => request.arrange(self.stage),
                }
            };
            let (_, mut answer) = self.solve(table, &self.draft(table, side, style), write)?;
            answer
                .rows
                .pop()
                .ok_or_else(|| Error::internal("a rule dropped the row"))
        };
        insert(style, true)
            .or_else(|_| insert(style, false))
            .or_else(|error| insert(Style::Bare, false).map_err(|_| error))
    }

    /// A row that was there already: of a list of roles or plans, the humblest.
    fn seeded(&self, table: &Table) -> Option<Row> {
        let rows = self.find(table, &Vec::new());
        let is_humble = |row: &&Row| {
            row.iter()
                .flatten()
                .any(|it| it == "free" || LOW_RANKS.contain(it))
        };
        rows.iter()
            .take(50)
            .find(is_humble)
            .or(rows.first())
            .cloned()
    }

    /// A row that a trigger made for this side.
    fn made_for(&self, side: Side, table: &Table) -> Option<Row> {
        let is_own_id = |it: &&Link| table.unique_keys().any(|key| key == it.columns);
        let user = table
            .user_links()
            .find(is_own_id)
            .or(table.user_links().next());
        let parents = self.model.parent_links(table).filter(|_| !table.is_person);
        let mut values = Values::new();
        for link in user
            .into_iter()
            .chain(parents.filter(|it| it.is_required || user.is_none()))
        {
            values.extend(self.link_values(table, link, side)?);
        }
        (!values.is_empty()).then(|| self.find(table, &values).pop())?
    }

    /// A team that a trigger made for this side alone.
    fn joined_by(&self, side: Side, table: &Table) -> Option<Row> {
        let mut memberships = self.model.tables.iter().filter(|_| table.is_tenant);
        memberships.find_map(|members| {
            let link = members
                .links
                .iter()
                .find(|it| it.parent() == Some(table.id))?;
            let Target::Row(_, key) = &link.target else {
                return None;
            };
            let user = self.link_values(members, members.user_links().next()?, side)?;
            let member = self.find(members, &user).pop()?;
            let cells = || link.columns.iter().map(|at| member[*at].clone());
            let all = self.find(
                members,
                &link.columns.iter().copied().zip(cells()).collect(),
            );
            let team = self
                .find(table, &key.iter().copied().zip(cells()).collect())
                .pop();
            // It may be inside something that all new users are put in.
            let is_apart = |team: &Row| {
                let above = self.model.parent_links(table).filter(|it| it.is_required);
                let wanted = above.filter_map(|it| self.link_values(table, it, side));
                wanted.flatten().all(|(at, value)| team[at] == value)
            };
            team.filter(|it| all.len() == 1 && is_apart(it))
        })
    }

    /// Points some of a row's links at what its side owns.
    fn relink(
        &self,
        side: Side,
        table: &Table,
        mut row: Row,
        is_chosen: impl Fn(&Link) -> bool,
    ) -> Row {
        let is_owned = |it: &&Link| {
            !it.is_clerical && it.parent().is_none_or(|it| self.model.tables[it].is_owned)
        };
        for link in table
            .links
            .iter()
            .filter(is_owned)
            .filter(|it| is_chosen(it))
        {
            let values = self.link_values(table, link, side);
            row = values
                .and_then(|it| self.alter(table, &row, &it))
                .unwrap_or(row);
        }
        row
    }

    /// Fills in a row that a trigger made, as a new one would have been.
    fn mark(&self, table: &Table, mut row: Row) -> Row {
        let email = self.actor(Side::Owner).email;
        for (at, column) in table.plain_columns() {
            let is_key = table.key().is_some_and(|key| key.contains(&at));
            let is_marked = row[at]
                .as_ref()
                .is_some_and(|it| *it == email || it.contains(MARK));
            if is_key || is_marked || RANKS.any_in(&column.name) {
                continue;
            }
            if let Some(Pick::Value(value @ Some(_))) =
                self.picks(table, column, Style::Full).first()
            {
                row = self
                    .alter(table, &row, &vec![(at, value.clone())])
                    .unwrap_or(row);
            }
        }
        row
    }
}
