//! Finds values that a table's constraints take, by trying some and reading the refusal.

use std::collections::BTreeSet;

use emulator_engine::catalog::{KeySource, Relation, Use};
use emulator_types::{Error, Result, SqlState};

use super::values::{Pick, Style};
use super::{Side, World};
use crate::model::{Link, Table, Target};
use crate::request::Values;

const MOST_ATTEMPTS: usize = 160;

/// For each column that can be set, what to try in it.
pub struct Draft(Vec<(usize, Vec<Pick>)>);

impl Draft {
    /// Leaves these columns no choice.
    pub fn with(mut self, values: &Values) -> Self {
        for (column, value) in values {
            self.0.retain(|it| it.0 != *column);
            self.0.push((*column, vec![Pick::Value(value.clone())]));
        }
        self.0.sort_by_key(|it| it.0);
        self
    }

    /// Leaves the other columns to their defaults.
    pub fn only(mut self, is_kept: impl Fn(usize) -> bool) -> Self {
        self.0.retain(|it| is_kept(it.0));
        self
    }

    /// The likeliest values.
    pub fn first(&self) -> Values {
        self.values(&vec![0; self.0.len()])
    }

    fn values(&self, choices: &[usize]) -> Values {
        let chosen = self.0.iter().zip(choices);
        let value = |((column, picks), at): (&(usize, Vec<Pick>), &usize)| match picks.get(*at)? {
            Pick::Default => None,
            Pick::Value(value) => Some((*column, value.clone())),
        };
        chosen.filter_map(value).collect()
    }

    /// Gives values to `write` until it takes some, or refuses for a reason that no value mends.
    /// It varies the columns that the refusal is about: one at a time, and then at random.
    fn solve<T>(
        &self,
        root: &Relation,
        table: &Relation,
        write: impl Fn(&Values) -> Result<T>,
    ) -> Result<(Values, T)> {
        let mut random = fastrand::Rng::with_seed(1);
        let mut best = vec![0; self.0.len()];
        let mut choices = best.clone();
        let mut met = BTreeSet::new();
        let (mut suspects, mut singles) = (Vec::new(), Vec::new());
        for attempts_left in (0..MOST_ATTEMPTS).rev() {
            let values = self.values(&choices);
            let error = match write(&values) {
                Ok(result) => return Ok((values, result)),
                Err(error) => error,
            };
            let columns = blamed(&error, root, table);
            let has_choice =
                |at: &usize| columns.contains(&self.0[*at].0) && self.0[*at].1.len() > 1;
            let blamed: Vec<_> = (0..self.0.len()).filter(has_choice).collect();
            let is_first = met.is_empty();
            if attempts_left == 0 || blamed.is_empty() && (is_first || error.code.class() != "23") {
                return Err(error);
            }
            if !blamed.is_empty() && met.insert(error.message.clone()) {
                best.clone_from(&choices);
                singles = (blamed.iter().rev())
                    .flat_map(|&at| (0..self.0[at].1.len()).map(move |pick| (pick, at)))
                    .filter(|&(pick, at)| pick != best[at])
                    .collect();
                singles.sort_by_key(|it| std::cmp::Reverse(it.0));
                suspects = blamed;
            } else if singles.is_empty() {
                let more: Vec<_> = blamed
                    .into_iter()
                    .filter(|it| !suspects.contains(it))
                    .collect();
                suspects.extend(more);
            }
            choices.clone_from(&best);
            match singles.pop() {
                Some((pick, at)) => choices[at] = pick,
                None if suspects.len() == 1 => return Err(error),
                None => {
                    for &at in &suspects {
                        let count = self.0[at].1.len();
                        let reach = if random.bool() { count.min(2) } else { count };
                        choices[at] = random.usize(..reach);
                    }
                }
            }
        }
        Err(Error::internal("no attempt was made"))
    }
}

/// The columns that a refusal is about.
fn blamed(error: &Error, root: &Relation, table: &Relation) -> Vec<usize> {
    let of_key = |key: &KeySource| match key {
        KeySource::Column(at) => vec![*at],
        KeySource::Expression(expression) => (expression.uses().iter())
            .filter_map(|it| match it {
                Use::Column(_, at) => Some(*at),
                _ => None,
            })
            .collect(),
    };
    if let Some(name) = &error.constraint {
        let tables = [table, root];
        let index = tables
            .iter()
            .flat_map(|it| &it.indexes)
            .find(|it| it.name == *name);
        let constraint = tables.iter().find_map(|it| it.constraint_named(name));
        return match (index, constraint) {
            (Some(index), _) => index
                .keys
                .iter()
                .flat_map(|it| of_key(&it.source))
                .collect(),
            (None, constraint) => constraint.map(|it| it.columns.clone()).unwrap_or_default(),
        };
    }
    match (error.code, &root.partition_key) {
        (SqlState::NOT_NULL_VIOLATION, _) if error.table.as_ref() == Some(&table.name) => {
            let column = error
                .column
                .as_ref()
                .and_then(|it| table.column_position(it));
            column.into_iter().collect()
        }
        (SqlState::CHECK_VIOLATION, Some(partitioning)) => {
            partitioning.keys.iter().flat_map(of_key).collect()
        }
        _ => Vec::new(),
    }
}

impl World<'_> {
    /// A new row of one side's, whose links lead to that side's rows.
    pub fn draft(&self, table: &Table, side: Side, style: Style) -> Draft {
        let plain = table.plain_columns();
        let mut columns: Vec<_> = plain
            .map(|(at, it)| (at, self.picks(table, it, style)))
            .collect();
        let first_user = table.user_links().next().map(|it| it.columns[0]);
        for link in &table.links {
            let name = &table.column(link.columns[0]).name;
            let is_idle = !link.is_required && link.is_clerical && !name.starts_with("created");
            let own = self.link_values(table, link, side).filter(|_| !is_idle);
            // Some rows need two people, as a friendship does.
            let is_second = link.is_user && first_user != Some(link.columns[0]);
            let second = self
                .link_values(table, link, Side::Founder)
                .filter(|_| is_second);
            for (place, &at) in link.columns.iter().enumerate() {
                if table.column(at).generated.is_some() || columns.iter().any(|it| it.0 == at) {
                    continue;
                }
                let known = [&own, &second].into_iter().flatten();
                let mut picks: Vec<_> = known.map(|it| Pick::Value(it[place].1.clone())).collect();
                if !table.column(at).not_null {
                    picks.insert(own.iter().count(), Pick::Value(None));
                } else if picks.is_empty() {
                    picks = self.picks(table, table.column(at), Style::Bare);
                }
                columns.push((at, picks));
            }
        }
        columns.sort_by_key(|it| it.0);
        Draft(columns)
    }

    /// What a link's columns hold when it leads to this side.
    pub fn link_values(&self, table: &Table, link: &Link, side: Side) -> Option<Values> {
        let (at, actor) = (link.columns[0], self.actor(side));
        let ty = table.column(at).ty;
        let value = match &link.target {
            Target::UserId if ty.element().is_some() => format!("{{{}}}", actor.id),
            Target::UserId => actor.id.to_string(),
            Target::UserEmail => actor.email.clone(),
            Target::Tenant(name) => self.tenant_id(name, ty, side),
            Target::Outside => return None,
            Target::Row(parent, _) if *parent == table.id => return None,
            Target::Row(parent, columns) => {
                let row = self.row(side, *parent)?;
                let cells = columns.iter().map(|at| row[*at].clone());
                return Some(link.columns.iter().copied().zip(cells).collect());
            }
        };
        Some(vec![(at, Some(value))])
    }

    /// Solves a draft for a table.
    pub fn solve<T>(
        &self,
        table: &Table,
        draft: &Draft,
        write: impl Fn(&Values) -> Result<T>,
    ) -> Result<(Values, T)> {
        let root = self.stage.catalog.partition_root(&table.relation);
        draft.solve(root, &table.relation, write)
    }
}
