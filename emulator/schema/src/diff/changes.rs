//! The statements that turn one list of items into another.
//!
//! An item that cannot be altered is dropped and made again, and so is all that needs it. Rows are
//! the exception: a column is given its new type in place. If its old type has to go, that type is
//! renamed, and dropped once the column has been converted.

use std::collections::{HashMap, HashSet};

use emulator_engine::{Database, Session};
use emulator_types::Result;

use super::Statement;
use super::item::{Column, Item, Items, Rank, Shape};
use super::objects::describe;

pub fn between(from: &Database, new: &Items) -> Result<Vec<Statement>> {
    let old = describe(from)?;
    let mut plan = Plan {
        old: &old,
        new,
        gone: HashSet::new(),
        retyped: HashSet::new(),
        aside: HashSet::new(),
        session: crate::inspect(from)?,
        statements: Vec::new(),
    };
    plan.decide();
    plan.drop();
    plan.create();
    plan.drop_types_aside();
    Ok(plan.statements)
}

struct Plan<'a> {
    old: &'a Items,
    new: &'a Items,
    /// The old items that are dropped, for good or to be made again.
    gone: HashSet<&'a str>,
    /// The columns that get another type.
    retyped: HashSet<&'a str>,
    /// The types that are gone, and that a retyped column still holds.
    aside: HashSet<&'a str>,
    session: Session,
    statements: Vec<Statement>,
}

impl<'a> Plan<'a> {
    fn decide(&mut self) {
        for old in &self.old.list {
            let is_hit = |key: &String| self.gone.contains(&**key) || self.retyped.contains(&**key);
            let is_disturbed = old.needs.iter().any(is_hit);
            let Some(new) = self.new.get(&old.key).filter(|_| !self.is_orphan(old)) else {
                self.gone.insert(&old.key);
                continue;
            };
            let stays = match (&old.shape, &new.shape) {
                (Shape::Column(was), Shape::Column(is)) => {
                    let is_retyped =
                        is_disturbed || (&was.ty, &was.collation) != (&is.ty, &is.collation);
                    let stays =
                        is.generated.is_none() || was.generated == is.generated && !is_retyped;
                    if stays && is_retyped {
                        self.retyped.insert(&old.key);
                    }
                    stays
                }
                // Dropping an identity would lose its count, and a new type does it no harm.
                (
                    Shape::Filling {
                        sequence: was @ Some(_),
                        ..
                    },
                    Shape::Filling { sequence, .. },
                ) => was == sequence,
                _ => {
                    !is_disturbed
                        && (old.create == new.create || self.alteration(old, new).is_some())
                }
            };
            if !stays {
                self.gone.insert(&old.key);
            }
        }
        for old in self.old.list.iter().rev() {
            if self.retyped.contains(&*old.key) || self.aside.contains(&*old.key) {
                let types = old.needs.iter().filter_map(|key| self.old.get(key));
                let types = types.filter(|it| matches!(it.shape, Shape::Type { .. }));
                self.aside.extend(
                    types
                        .map(|it| &*it.key)
                        .filter(|key| self.gone.contains(key)),
                );
            }
        }
    }

    fn is_orphan(&self, item: &Item) -> bool {
        item.parent
            .as_ref()
            .is_some_and(|it| self.gone.contains(&**it))
    }

    /// The statements that change an item in place, if any can.
    fn alteration(&self, old: &Item, new: &Item) -> Option<Vec<String>> {
        match (&old.shape, &new.shape) {
            (Shape::Alterable { outline: was, .. }, Shape::Alterable { outline, alter }) => {
                outline.starts_with(was).then(|| vec![alter.clone()])
            }
            (
                Shape::Filling { sequence: was, .. },
                Shape::Filling {
                    sequence, alter, ..
                },
            ) => (was == sequence).then(|| vec![alter.clone()]),
            (
                Shape::Type {
                    labels: Some(was), ..
                },
                Shape::Type {
                    labels: Some(labels),
                    name,
                    ..
                },
            ) => self.added_labels(name, was, labels),
            _ => None,
        }
    }

    /// A label cannot be used in the transaction that adds it, so then the enum is made again.
    fn added_labels(&self, name: &str, was: &[String], labels: &[String]) -> Option<Vec<String>> {
        let (kept, added): (Vec<_>, Vec<_>) = labels.iter().partition(|it| was.contains(it));
        let mut uses: Vec<_> = added
            .iter()
            .map(|label| format!("{label}::{name}"))
            .collect();
        // An array's labels are printed inside one literal.
        uses.push(format!("}}'::{name}[]"));
        let is_changed = |item: &&Item| {
            self.old
                .get(&item.key)
                .is_none_or(|old| old.create != item.create)
        };
        let mut changed = self.new.list.iter().filter(is_changed);
        let is_used = changed.any(|item| uses.iter().any(|it| item.create.contains(it)));
        if is_used || !kept.into_iter().eq(was) {
            return None;
        }
        let add = |(place, label): (usize, &String)| {
            let next = labels[place..].iter().find(|it| was.contains(it));
            let before = next.map(|it| format!(" before {it}")).unwrap_or_default();
            format!("alter type {name} add value {label}{before}")
        };
        Some(
            labels
                .iter()
                .enumerate()
                .filter(|(_, it)| !was.contains(it))
                .map(add)
                .collect(),
        )
    }

    fn push(&mut self, item: &Item, sql: String, loses_data: bool) {
        let statement = Statement::new(item.schema.as_deref(), sql);
        self.statements.push(statement.losing_data(loses_data));
    }

    fn drop(&mut self) {
        for old in self.old.list.iter().rev() {
            if !self.gone.contains(&*old.key) || self.goes_unasked(old) {
                continue;
            }
            let (sql, holds_rows) = match &old.shape {
                Shape::Type { name, aside, .. } if self.aside.contains(&*old.key) => {
                    (format!("alter type {name} rename to {aside}"), false)
                }
                Shape::Table { .. } => (old.drop.clone(), true),
                Shape::Column(column) => (old.drop.clone(), column.generated.is_none()),
                _ => (old.drop.clone(), false),
            };
            self.push(old, sql, holds_rows);
        }
    }

    /// Whether it needs no `DROP` of its own: dropping its parent removes it, and until then it
    /// blocks no other drop.
    fn goes_unasked(&self, item: &Item) -> bool {
        let table = self.root(item);
        let is_elsewhere = |key: &String| {
            self.gone.contains(&**key) && self.old.get(key).is_some_and(|it| self.root(it) != table)
        };
        let is_made_with_it = matches!(item.shape, Shape::Column(_) | Shape::Filling { .. });
        let is_covered = match self.gone.contains(table) {
            true => is_made_with_it || !item.needs.iter().any(is_elsewhere),
            false => is_made_with_it,
        };
        self.is_orphan(item) && is_covered
    }

    fn root<'i>(&self, item: &'i Item) -> &'i str
    where
        'a: 'i,
    {
        let parent = item.parent.as_ref().and_then(|key| self.old.get(key));
        parent.map_or(&item.key, |parent| self.root(parent))
    }

    fn is_new(&self, key: &str) -> bool {
        self.old.get(key).is_none() || self.gone.contains(key)
    }

    fn create(&mut self) {
        let mut clauses: HashMap<&str, Vec<(&str, &str)>> = HashMap::new();
        for item in &self.new.list {
            let clause = match &item.shape {
                Shape::Column(column) => &column.definition,
                Shape::Filling { clause, .. } => clause,
                _ => continue,
            };
            let parent = item.parent.as_deref().unwrap_or_default();
            clauses.entry(parent).or_default().push((&item.key, clause));
        }
        let inside = |key: &str| clauses.get(key).into_iter().flatten();
        let filling = |column: &str| {
            inside(column)
                .map(|(_, it)| format!(" {it}"))
                .collect::<String>()
        };
        let mut checks_bodies = true;
        for new in &self.new.list {
            let has_new_parent = new.parent.as_ref().is_some_and(|it| self.is_new(it));
            let old = self.old.get(&new.key).filter(|_| !self.is_new(&new.key));
            let statements = match (old, &new.shape) {
                (None, Shape::Column(_) | Shape::Filling { .. }) if has_new_parent => continue,
                (None, Shape::Column(_)) => vec![new.create.clone() + &filling(&new.key)],
                (
                    None,
                    Shape::Table {
                        head,
                        tail,
                        columns: Some(columns),
                    },
                ) => {
                    let lines = columns
                        .iter()
                        .filter_map(|key| inside(&new.key).find(|it| it.0 == key));
                    let lines: Vec<_> = lines
                        .map(|(key, it)| format!("\n  {it}{}", filling(key)))
                        .collect();
                    vec![format!("{head} ({}\n){tail}", lines.join(","))]
                }
                (None, _) => vec![new.create.clone()],
                (
                    Some(Item {
                        shape: Shape::Column(was),
                        ..
                    }),
                    Shape::Column(is),
                ) => {
                    self.alter_column(new, was, is);
                    continue;
                }
                (Some(old), _) if old.create == new.create => continue,
                (Some(old), _) => self.alteration(old, new).unwrap_or_default(),
            };
            // A body may name what is made after it.
            if new.rank == Rank::Function && std::mem::take(&mut checks_bodies) {
                self.statements.push(Statement::new(
                    None,
                    "set check_function_bodies = off".into(),
                ));
            }
            statements
                .into_iter()
                .for_each(|sql| self.push(new, sql, false));
        }
    }

    fn alter_column(&mut self, item: &Item, was: &Column, is: &Column) {
        let Column {
            alter,
            name,
            ty,
            bare_type,
            collation,
            ..
        } = is;
        if was.generated.is_some() && is.generated.is_none() {
            self.push(item, format!("{alter} drop expression"), false);
        }
        if self.retyped.contains(&*item.key) {
            // The cast leaves the modifier out: text that is too long then fails, and is not cut.
            let probe = format!("select null::{}::{bare_type}", was.ty);
            let is_replaced = item.needs.iter().any(|key| self.gone.contains(&**key));
            let using = match !is_replaced && self.session.run_batch(&probe).is_ok() {
                true if was.bare_type == *bare_type => String::new(),
                true if bare_type.starts_with("character") || bare_type.starts_with("bit") => {
                    String::new()
                }
                true => format!(" using {name}::{bare_type}"),
                false => format!(" using {name}::text::{bare_type}"),
            };
            let may_lose = was.ty != *ty && ty != "text";
            self.push(
                item,
                format!("{alter} type {ty}{collation}{using}"),
                may_lose,
            );
        }
        if was.not_null != is.not_null {
            let verb = if is.not_null { "set" } else { "drop" };
            self.push(item, format!("{alter} {verb} not null"), false);
        }
    }

    fn drop_types_aside(&mut self) {
        for old in self.old.list.iter().rev() {
            if let (Shape::Type { aside, .. }, true) = (&old.shape, self.aside.contains(&*old.key))
            {
                let schema =
                    emulator_syntax::quote_identifier(old.schema.as_deref().unwrap_or_default());
                self.push(old, format!("drop type {schema}.{aside}"), false);
            }
        }
    }
}
