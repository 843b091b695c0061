//! What the columns of FROM are called in print.
//!
//! The text must mean the same when it is read again, though columns may have been added or renamed
//! since. So, as in Postgres, both sides of a `USING` column get one name, no item gets a name
//! twice, and an item lists its columns wherever one is not called by its own name.

use emulator_syntax::ast::{Alias, FromItem, Join, JoinCondition};

use super::Printer;
use crate::bind::scope::Item;
use crate::plan::Op;

/// The names in one item of FROM.
#[derive(Default)]
pub(super) struct Named {
    /// In the order of the bound item's.
    columns: Vec<Column>,
    /// The two sides of a join.
    pub sides: Vec<Named>,
    /// How many of a join's first columns are those of `USING`.
    pub merged: usize,
    has_alias: bool,
    /// Whether its columns are listed even if none is renamed.
    always_lists: bool,
    /// Whether a column of `USING` is computed, and so can only be named bare.
    computes: bool,
    /// The `USING` names of the joins around it.
    reserved: Vec<String>,
    /// Every column that it has today, in order, with whether it came after the definition.
    all: Vec<(String, bool)>,
    is_renamed: bool,
}

#[derive(Default)]
struct Column {
    /// As the definition calls it.
    written: String,
    /// As its table, function or subquery calls it today.
    own: String,
    /// Whether `written` is from a list of aliases.
    is_aliased: bool,
    is_new: bool,
    /// In a join, its place in each side.
    from: [Option<usize>; 2],
    chosen: Option<String>,
}

impl Named {
    /// The name of the column at a place.
    pub fn name(&self, at: usize) -> Option<&str> {
        self.columns.get(at)?.chosen.as_deref()
    }

    /// The list that follows its alias, if it needs one.
    pub fn listed(&self) -> Option<Vec<String>> {
        (self.always_lists || self.is_renamed)
            .then(|| self.all.iter().map(|it| it.0.clone()).collect())
    }

    fn needs_unique_keys(&self) -> bool {
        (self.computes && !self.has_alias) || self.sides.iter().any(Named::needs_unique_keys)
    }

    /// `wanted`, with a number if it is taken here or by one of the query's `keys`.
    fn free(&self, wanted: &str, keys: &[String]) -> String {
        let own = self.columns.iter().filter_map(|it| it.chosen.as_ref());
        let taken: Vec<_> = own
            .chain(self.all.iter().map(|it| &it.0))
            .chain(keys)
            .chain(&self.reserved)
            .collect();
        let mut choices = [wanted.to_owned()]
            .into_iter()
            .chain((1..).map(|number| format!("{wanted}_{number}")));
        choices.find(|it| !taken.contains(&it)).unwrap_or_default()
    }

    /// Names the columns of each `USING`, from the outermost join in. `keys` gathers those names,
    /// if they must be unique in the whole query.
    fn name_keys(&mut self, keys: &mut Option<Vec<String>>) {
        let mut reserved = self.reserved.clone();
        for at in 0..self.merged {
            if self.columns[at].chosen.is_none() {
                let name = self.free(
                    &self.columns[at].written,
                    keys.as_deref().unwrap_or_default(),
                );
                keys.iter_mut().for_each(|keys| keys.push(name.clone()));
                self.columns[at].chosen = Some(name);
            }
            reserved.extend(self.columns[at].chosen.clone());
        }
        let passed_down = if self.has_alias {
            self.merged
        } else {
            self.columns.len()
        };
        for (which, side) in self.sides.iter_mut().enumerate() {
            for column in self.columns[..passed_down]
                .iter()
                .filter(|it| it.chosen.is_some())
            {
                if let Some(at) = column.from[which] {
                    side.columns[at].chosen.clone_from(&column.chosen);
                }
            }
            side.reserved.clone_from(&reserved);
            side.name_keys(keys);
        }
    }

    /// Names the other columns, from the innermost item out.
    fn name_rest(&mut self, keys: &[String]) {
        self.sides.iter_mut().for_each(|side| side.name_rest(keys));
        let is_transparent = !self.sides.is_empty() && !self.has_alias;
        for at in 0..self.columns.len() {
            let column = &self.columns[at];
            let mut sources = self.sides.iter().zip(column.from);
            let own = sources
                .find_map(|(side, at)| side.name(at?))
                .unwrap_or(&column.own);
            let chosen = match &column.chosen {
                _ if is_transparent => own.to_owned(),
                Some(chosen) => chosen.clone(),
                None => self.free(
                    if column.is_aliased {
                        &column.written
                    } else {
                        own
                    },
                    keys,
                ),
            };
            self.is_renamed |= chosen != own;
            if self.sides.is_empty() || at < self.merged {
                self.all.push((chosen.clone(), column.is_new));
            }
            self.columns[at].chosen = Some(chosen);
        }
        for which in 0..self.sides.len() {
            let mut known = 0;
            for (name, is_new) in self.sides[which].all.clone() {
                let shown = match is_new {
                    true if is_transparent => Some(name.clone()),
                    true => Some(self.free(&name, keys)),
                    false => {
                        known += 1;
                        let mut unmerged = self.columns[self.merged..].iter();
                        unmerged
                            .find(|it| it.from[which] == Some(known - 1))
                            .and_then(|it| it.chosen.clone())
                    }
                };
                self.is_renamed |= is_new && shown.as_ref() != Some(&name);
                self.all.extend(shown.map(|it| (it, is_new)));
            }
        }
    }

    fn take_aliases(&mut self, alias: Option<&Alias>) {
        self.has_alias = alias.is_some();
        for (column, name) in self
            .columns
            .iter_mut()
            .zip(alias.iter().flat_map(|it| &it.columns))
        {
            (column.written, column.is_aliased) = (name.clone(), true);
        }
    }
}

impl Printer<'_> {
    /// Binds the items once, only to choose the names of their columns.
    pub(super) fn name_columns(&mut self, items: &[FromItem]) -> Option<Vec<Named>> {
        let first = self.binder.level().items.len();
        let mut named = items
            .iter()
            .map(|item| self.columns_of(item))
            .collect::<Option<Vec<_>>>()?;
        self.binder.level().items.truncate(first);
        let mut keys = named.iter().any(Named::needs_unique_keys).then(Vec::new);
        named.iter_mut().for_each(|it| it.name_keys(&mut keys));
        let keys = keys.unwrap_or_default();
        named.iter_mut().for_each(|it| it.name_rest(&keys));
        Some(named)
    }

    fn columns_of(&mut self, item: &FromItem) -> Option<Named> {
        let (alias, is_function) = match item {
            FromItem::Join(join) => return self.columns_of_join(join),
            FromItem::Table(table) => (&table.alias, false),
            FromItem::Subquery { alias, .. } => (alias, false),
            FromItem::Function(source) => (&source.alias, true),
            _ => return None,
        };
        self.binder.source_item(item).ok()?;
        let catalog = self.binder.catalog;
        let Item {
            columns, relation, ..
        } = self.binder.level().items.last()?;
        let columns = columns.iter().map(|it| {
            let origin = it.origin.filter(|_| is_function || relation.is_some());
            let own =
                origin.and_then(|it| Some(catalog.relation(it.relation)?.column_name(it.position)));
            Column {
                written: it.name.clone(),
                own: own.unwrap_or(&it.name).to_owned(),
                is_new: it.hidden,
                ..Column::default()
            }
        });
        let has_list = alias.as_ref().is_some_and(|it| !it.columns.is_empty());
        let mut named = Named {
            columns: columns.collect(),
            always_lists: is_function || (has_list && relation.is_none()),
            ..Named::default()
        };
        named.take_aliases(alias.as_ref());
        Some(named)
    }

    fn columns_of_join(&mut self, join: &Join) -> Option<Named> {
        let start = self.binder.level().items.len();
        let left = self.columns_of(&join.left)?;
        let middle = self.binder.level().items.len();
        let mut named = Named {
            sides: vec![left, self.columns_of(&join.right)?],
            ..Named::default()
        };
        let using = match &join.condition {
            JoinCondition::Using { columns, alias } => Some((Some(columns), alias.as_ref())),
            JoinCondition::Natural => Some((None, None)),
            JoinCondition::Cross | JoinCondition::On(_) => None,
        };
        if let Some((columns, alias)) = using {
            named.merged = self
                .binder
                .using(join.kind, columns, alias, start, middle)
                .ok()?
                .len();
            let slots = self.binder.new_slots(named.merged);
            for (key, slot) in self
                .binder
                .level()
                .items
                .last_mut()?
                .columns
                .iter_mut()
                .zip(slots)
            {
                named.computes |= key.expr.as_slot().is_none();
                key.expr = key.expr.like(Op::Slot(slot), Vec::new());
                let place = |side: &Named| {
                    side.columns
                        .iter()
                        .position(|it| !it.is_new && it.written == key.name)
                };
                let from = [place(&named.sides[0]), place(&named.sides[1])];
                named.columns.push(Column {
                    written: key.name.clone(),
                    from,
                    ..Column::default()
                });
            }
        }
        for (which, side) in named.sides.iter().enumerate() {
            for (at, column) in side.columns.iter().enumerate().filter(|(_, it)| !it.is_new) {
                if named.columns[..named.merged]
                    .iter()
                    .all(|key| key.from[which] != Some(at))
                {
                    let from = [0, 1].map(|it| (it == which).then_some(at));
                    named.columns.push(Column {
                        written: column.written.clone(),
                        from,
                        ..Column::default()
                    });
                }
            }
        }
        if let Some(alias) = &join.alias {
            self.binder.alias_join(start, alias).ok()?;
        }
        named.take_aliases(join.alias.as_ref());
        Some(named)
    }
}
