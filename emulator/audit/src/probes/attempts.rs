//! The three writes, each tried in the ways that could make it work, and checked in the table.

use emulator_types::{Error, Result, SqlState};

use super::Audit;
use crate::model::Table;
use crate::request::{Request, Values};
use crate::stage::Actor;
use crate::world::{Row, Side, Style};
use crate::{Access, Action};

/// How many tables' rows may stand in the way of a delete.
const MOST_CHILDREN: usize = 30;

pub enum Outcome<'a> {
    /// With what had to be arranged for it.
    Done(Request<'a>, String),
    Refused,
    /// It failed for a reason that says nothing of access.
    Failed(String),
}

impl Outcome<'_> {
    pub fn is_done(&self) -> bool {
        matches!(self, Self::Done(..))
    }

    pub fn access(&self) -> Access {
        match self {
            Self::Done(..) => Access::Allowed,
            Self::Refused => Access::Refused,
            Self::Failed(_) => Access::Untried,
        }
    }
}

/// Whether the project said no: by a grant, a policy, or an exception of its own.
pub fn is_refusal(error: &Error) -> bool {
    let is_raised = error
        .context
        .as_ref()
        .is_some_and(|it| it.lines().next().is_some_and(|it| it.ends_with("RAISE")));
    error.code == SqlState::INSUFFICIENT_PRIVILEGE || error.code.class() == "P0" || is_raised
}

impl From<Error> for Outcome<'_> {
    fn from(error: Error) -> Self {
        match is_refusal(&error) {
            true => Self::Refused,
            false => Self::Failed(error.message.clone()),
        }
    }
}

impl<'a> Audit<'a> {
    fn done(&self, request: Request<'a>) -> Outcome<'a> {
        Outcome::Done(request, self.stage.given())
    }

    /// Tries a read, insert, update or delete on the owner's row, and undoes it.
    pub(super) fn attempt(
        &self,
        table: &'a Table,
        row: &Row,
        actor: &Actor,
        action: Action,
    ) -> Outcome<'a> {
        match action {
            Action::Insert => self.stage.trial(|| self.insert_as_owner(table, row, actor)),
            Action::Update => self.try_update(table, row, actor),
            Action::Delete => self.stage.trial(|| self.delete(table, row, actor)),
            Action::Select | Action::Execute => {
                let request = self.read(table, row, actor);
                match request.send(self.stage, actor) {
                    Ok(answer) if answer.count > 0 => self.done(request),
                    Ok(_) => Outcome::Refused,
                    Err(error) => error.into(),
                }
            }
        }
    }

    /// Changes a column, or else makes the row the actor's own, which passes a stricter `with check`.
    pub(super) fn try_update(&self, table: &'a Table, row: &Row, actor: &Actor) -> Outcome<'a> {
        let mut edits = self.world.edits(table, row, actor);
        if actor.id == self.other.id {
            let links = table
                .user_links()
                .filter_map(|it| self.world.link_values(table, it, Side::Other));
            let parents = self
                .model
                .parent_links(table)
                .filter_map(|it| self.world.link_values(table, it, Side::Other));
            let (users, parents): (Values, Values) =
                (links.flatten().collect(), parents.flatten().collect());
            edits.extend([users, parents].into_iter().filter(|it| !it.is_empty()));
        }
        let mut outcome = Outcome::Refused;
        for (place, values) in edits.iter().enumerate() {
            match self.stage.trial(|| self.update(table, row, actor, values)) {
                Ok(Some(request)) => return self.done(request),
                Ok(None) => outcome = Outcome::Refused,
                Err(error) if place == 0 || is_refusal(&error) => outcome = error.into(),
                Err(_) => {}
            }
        }
        let may_set = |at| {
            self.stage
                .may(Some(actor), &table.relation, at, Action::Update)
        };
        match edits.is_empty() && (0..row.len()).any(may_set) {
            true => Outcome::Failed(String::new()),
            false => outcome,
        }
    }

    /// Gives the request if it changed the row, which a trigger may have put back.
    pub(super) fn update(
        &self,
        table: &'a Table,
        row: &Row,
        actor: &Actor,
        values: &Values,
    ) -> Result<Option<Request<'a>>> {
        let finder = self.world.finder(table, row, Some(actor));
        let request = Request::Update(&table.relation, values.clone(), finder);
        if request.send(self.stage, actor)?.count == 0 {
            return Ok(None);
        }
        let after = self.world.reread(table, row);
        let is_changed =
            after.is_none_or(|after| values.iter().any(|(at, _)| after[*at] != row[*at]));
        Ok(is_changed.then_some(request))
    }

    /// Deletes the row. Where the policy allows it and a foreign key does not, the children go first.
    fn delete(&self, table: &'a Table, row: &Row, actor: &Actor) -> Outcome<'a> {
        let request = Request::Delete(&table.relation, self.world.finder(table, row, Some(actor)));
        let mut sent = request.send(self.stage, actor);
        for _ in 0..MOST_CHILDREN {
            let blocker = sent
                .as_ref()
                .err()
                .filter(|it| it.code == SqlState::FOREIGN_KEY_VIOLATION);
            let is_blocker = |it: &&Table| {
                blocker.is_some_and(|error| error.table.as_deref() == Some(it.name()))
            };
            let Some(child) = self.model.tables.iter().find(is_blocker) else {
                break;
            };
            let links = child.links.iter().filter(|it| {
                it.parent()
                    .is_some_and(|it| self.model.descends(it, table.id))
            });
            let filters = links.filter_map(|it| self.world.link_values(child, it, Side::Owner));
            let removed = filters.filter_map(|it| {
                Request::Delete(&child.relation, it)
                    .arrange(self.stage)
                    .ok()
            });
            if removed.map(|it| it.count).sum::<u64>() == 0 {
                break;
            }
            sent = request.send(self.stage, actor);
        }
        match sent {
            Ok(answer) if answer.count > 0 => self.done(request),
            Ok(_) => Outcome::Refused,
            Err(error) => error.into(),
        }
    }

    /// Adds a row whose every link leads to the owner. If a unique key allows only one such row,
    /// and the policy has let ours through, the existing one is removed first.
    fn insert_as_owner(&self, table: &'a Table, row: &Row, actor: &Actor) -> Outcome<'a> {
        let links = table.user_links().take(1).chain(
            self.model
                .parent_links(table)
                .filter(|it| it.is_required || table.user_links().next().is_none())
                .take(1),
        );
        let owners: Values = links
            .filter_map(|it| self.world.link_values(table, it, Side::Owner))
            .flatten()
            .collect();
        let insert = || self.insert(table, actor, Side::Owner, &owners);
        let inserted = insert().or_else(|error| {
            if error.code.class() != "23" {
                return Err(error);
            }
            Request::Delete(&table.relation, self.world.finder(table, row, None))
                .arrange(self.stage)?;
            insert()
        });
        match inserted {
            Ok(request) => request.map_or(Outcome::Refused, |it| self.done(it)),
            Err(error) => error.into(),
        }
    }

    /// Adds a row of a side's with these values. Gives the request if they were stored, since a
    /// trigger may have put others.
    pub(super) fn insert(
        &self,
        table: &'a Table,
        actor: &Actor,
        side: Side,
        values: &Values,
    ) -> Result<Option<Request<'a>>> {
        let may_set = |at| {
            self.stage
                .may(Some(actor), &table.relation, at, Action::Insert)
        };
        let draft = self
            .world
            .draft(table, side, Style::Bare)
            .with(values)
            .only(may_set);
        let before = self.world.find(table, values).len();
        let request = |values: &Values| Request::Insert(&table.relation, values.clone());
        let (sent, _) = self
            .world
            .solve(table, &draft, |it| request(it).send(self.stage, actor))?;
        let is_stored = self.world.find(table, values).len() > before || values.is_empty();
        Ok(is_stored.then(|| request(&sent)))
    }
}
