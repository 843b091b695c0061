//! What a stranger might want to do to the owner's rows and files. To see what a change is worth,
//! the audit makes it and tries again the goals that were closed.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use super::values::Pick;
use super::{MARK, Row, Side, Style, World};
use crate::Action;
use crate::model::{Source, Table, TableId};
use crate::request::{Request, Values};
use crate::stage::Actor;
use crate::words::COUNTERS;

pub struct Goal<'a> {
    /// None for a file.
    pub table: Option<&'a Table>,
    pub request: Request<'a>,
    /// The policies that decide it, with those of the tables that they read.
    pub source: Source,
    trusts: BTreeSet<TableId>,
    /// Whether the other user reaches it with nothing changed.
    is_open: OnceCell<bool>,
}

impl Goal<'_> {
    pub fn is_open_to(&self, world: &World, actor: &Actor) -> bool {
        world
            .stage
            .trial(|| self.request.succeeds(world.stage, actor))
    }

    pub fn is_reading(&self) -> bool {
        self.request.action() == Action::Select
    }
}

impl<'a> World<'a> {
    pub(super) fn list_goals(&self) -> Vec<Goal<'a>> {
        let (model, other) = (self.model, self.actor(Side::Other));
        let mut requests = Vec::new();
        for &table in self
            .order
            .iter()
            .filter(|it| it.is_exposed && it.relation.row_security)
        {
            let Some(row) = self.row(Side::Owner, table.id) else {
                continue;
            };
            let (of, finder) = (&*table.relation, self.finder(table, &row, Some(&other)));
            let edit = self.edits(table, &row, &other).into_iter().next();
            let new =
                (!table.is_owned).then(|| self.draft(table, Side::Owner, Style::Bare).first());
            let all = [
                Some(Request::Select(of, finder.clone())),
                edit.map(|it| Request::Update(of, it, finder.clone())),
                Some(Request::Delete(of, finder)),
                new.map(|it| Request::Insert(of, it)),
            ];
            requests.extend(all.into_iter().flatten().map(|it| (Some(table), it)));
        }
        for file in self.files() {
            let finder = self.file_finder(&file.bucket, &file.path);
            let all =
                [Request::Select, Request::Delete].map(|it| it(&model.objects, finder.clone()));
            requests.extend(all.map(|it| (None, it)));
        }
        let goal = |(table, request): (Option<&'a Table>, Request<'a>)| {
            let rules = table.map_or(&model.file_rules, |it| &it.rules);
            let role = self.stage.role_of(&other);
            let command = request.action().command();
            let mut source = Source::default();
            for rule in rules
                .iter()
                .filter(|it| it.policy.applies(&self.stage.catalog, role, command))
            {
                source.add(&rule.source);
            }
            let trusts = model.trusted_by(&source);
            trusts
                .iter()
                .for_each(|it| source.add(&model.tables[*it].policies));
            Goal {
                table,
                request,
                source,
                trusts,
                is_open: OnceCell::new(),
            }
        };
        let mut goals: Vec<_> = requests.into_iter().map(goal).collect();
        // A finding shows the first that opens, so the most telling come first.
        goals.sort_by_key(|it| it.table.is_some_and(|it| !it.is_owned || it.is_person));
        goals
    }

    pub fn goals(&self) -> impl Iterator<Item = &Goal<'a>> {
        self.goals.get().into_iter().flatten()
    }

    /// The goals that a change to this table could open.
    pub fn goals_behind(&self, table: &Table) -> Vec<&Goal<'a>> {
        let written = self.model.named_in(&table.triggers).chain([table]);
        let written: BTreeSet<_> = written.map(|it| it.id).collect();
        let feeds_token = self.feeds_token(table);
        let reads_token = |it: &Goal| {
            it.source.names("jwt")
                || it.source.names("current_setting")
                || it.source.names("raw_app_meta_data")
        };
        let is_behind =
            |it: &&Goal| !it.trusts.is_disjoint(&written) || feeds_token && reads_token(it);
        self.goals().filter(is_behind).collect()
    }

    pub fn closed_to<'g>(&self, actor: &Actor, mut goals: Vec<&'g Goal<'a>>) -> Vec<&'g Goal<'a>> {
        goals.retain(|it| !it.is_open_to(self, actor));
        goals
    }

    /// The same for the other user, in the finished world. Each goal is tried once.
    pub fn closed_to_other<'g>(&self, mut goals: Vec<&'g Goal<'a>>) -> Vec<&'g Goal<'a>> {
        let other = self.actor(Side::Other);
        goals.retain(|it| !it.is_open.get_or_init(|| it.is_open_to(self, &other)));
        goals
    }

    pub fn feeds_token(&self, table: &Table) -> bool {
        self.model.token.names(table.name()) || table.triggers.names("raw_app_meta_data")
    }

    /// The actor with the token that they would get after a change to this table.
    pub fn after_change(&self, actor: &Actor, table: &Table) -> Actor {
        let renewed = self.feeds_token(table).then(|| self.stage.sign_in(actor));
        renewed
            .and_then(Result::ok)
            .unwrap_or_else(|| actor.clone())
    }

    /// Changes to one column of a row that the actor's grants allow, the plainest first.
    pub fn edits(&self, table: &Table, row: &Row, actor: &Actor) -> Vec<Values> {
        let key = table.key().unwrap_or_default();
        let may_set = |at| {
            self.stage
                .may(Some(actor), &table.relation, at, Action::Update)
        };
        let mut columns: Vec<_> = table.plain_columns().collect();
        columns.retain(|(at, it)| may_set(*at) && !COUNTERS.end(&it.name));
        columns.sort_by_key(|(at, column)| {
            let is_marked = row[*at].as_ref().is_some_and(|it| it.contains(MARK));
            (key.contains(at), column.name.ends_with("_at"), !is_marked)
        });
        let edit = |(at, column)| {
            let mut picks = self.picks(table, column, Style::Full).into_iter();
            picks.find_map(|pick| match pick {
                Pick::Value(value @ Some(_)) if value != row[at] => Some(vec![(at, value)]),
                _ => None,
            })
        };
        columns.into_iter().filter_map(edit).take(4).collect()
    }
}
