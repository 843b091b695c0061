//! A schema as a list of things that can be created and dropped, each with what it depends on.

use std::collections::{HashMap, HashSet};

/// Names an item alike in every database, such as `column public.notes.body`.
pub type Key = String;

/// Where an item stands among those that it does not depend on.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Type,
    Sequence,
    Function,
    Table,
    Constraint,
    Index,
    ForeignKey,
    View,
    /// Postgres binds a function with a SQL-standard body as it is made.
    BoundFunction,
    /// Triggers, rules, policies and publications.
    #[default]
    Behaviour,
    EventTrigger,
}

/// One thing that a statement creates.
#[derive(Default)]
pub struct Item {
    pub key: Key,
    pub rank: Rank,
    pub schema: Option<String>,
    /// Two items with one key are the same if this is.
    pub create: String,
    pub drop: String,
    /// What it cannot outlive.
    pub needs: Vec<Key>,
    /// What must be made first, besides.
    pub follows: Vec<Key>,
    /// What it goes with, when that is dropped.
    pub parent: Option<Key>,
    pub shape: Shape,
}

/// What it takes to change an item in place, or to make it with its parent.
#[derive(Default)]
pub enum Shape {
    /// A change drops it and makes it again.
    #[default]
    Fixed,
    /// `alter` changes it, where the other has the same `outline` or only the start of it.
    Alterable {
        outline: Vec<String>,
        alter: String,
    },
    /// A type that columns may hold. `labels` are an enum's.
    Type {
        name: String,
        aside: String,
        labels: Option<Vec<String>>,
    },
    /// Its columns stand between `head` and `tail`. A partition lists none.
    Table {
        head: String,
        columns: Option<Vec<Key>>,
        tail: String,
    },
    Column(Column),
    /// A default or an identity. A new column takes it as `clause`.
    Filling {
        clause: String,
        sequence: Option<String>,
        alter: String,
    },
}

/// A column of a table.
pub struct Column {
    /// `alter table ... alter column ...`
    pub alter: String,
    /// As in `CREATE TABLE`.
    pub definition: String,
    pub name: String,
    pub ty: String,
    /// Without its modifier.
    pub bare_type: String,
    pub collation: String,
    pub not_null: bool,
    pub generated: Option<String>,
}

/// A schema's items, each after all that it depends on.
pub struct Items {
    pub list: Vec<Item>,
    places: HashMap<Key, usize>,
}

impl Items {
    pub fn sorted(mut list: Vec<Item>) -> Self {
        list.sort_by_key(|item| item.rank);
        let unsorted = Self::indexed(list);
        let (mut order, mut seen) = (Vec::new(), HashSet::new());
        for place in 0..unsorted.list.len() {
            unsorted.visit(place, &mut seen, &mut order);
        }
        let mut list = unsorted.list;
        Self::indexed(
            order
                .iter()
                .map(|place| std::mem::take(&mut list[*place]))
                .collect(),
        )
    }

    fn indexed(list: Vec<Item>) -> Self {
        let places = list.iter().map(|item| item.key.clone()).zip(0..).collect();
        Self { list, places }
    }

    fn visit(&self, place: usize, seen: &mut HashSet<usize>, order: &mut Vec<usize>) {
        if seen.insert(place) {
            let item = &self.list[place];
            for key in item.needs.iter().chain(&item.follows) {
                if let Some(earlier) = self.places.get(key) {
                    self.visit(*earlier, seen, order);
                }
            }
            order.push(place);
        }
    }

    pub fn get(&self, key: &str) -> Option<&Item> {
        self.places.get(key).map(|place| &self.list[*place])
    }
}
