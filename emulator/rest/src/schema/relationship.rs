//! Finds every way in which one relation's rows lead to another's.

use std::collections::HashMap;
use std::sync::Arc;

use emulator_engine::catalog::{Catalog, ConstraintKind, Function, Oid, Relation};

use super::is_served;
use super::views::Views;

#[derive(Clone)]
pub struct Relationship {
    pub source: Arc<Relation>,
    pub target: Arc<Relation>,
    pub link: Link,
}

#[derive(Clone)]
pub enum Link {
    /// A foreign key, followed in either direction.
    Key(Cardinality, KeyJoin),
    /// Many to many. Each join pairs the outer relation's columns with the junction's.
    Junction {
        table: Arc<Relation>,
        source: KeyJoin,
        target: KeyJoin,
    },
    /// A function that takes the source's row.
    Computed(Arc<Function>),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cardinality {
    OneToMany,
    ManyToOne,
    /// The source holds the foreign key.
    OneToOne,
    /// The target holds it.
    OneFromOne,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct KeyJoin {
    pub constraint: String,
    /// Source and target columns.
    pub columns: Vec<(String, String)>,
}

impl KeyJoin {
    fn reversed(&self) -> Self {
        let columns = self
            .columns
            .iter()
            .map(|(near, far)| (far.clone(), near.clone()));
        Self {
            constraint: self.constraint.clone(),
            columns: columns.collect(),
        }
    }
}

impl Relationship {
    pub fn is_to_one(&self) -> bool {
        match &self.link {
            Link::Key(cardinality, _) => *cardinality != Cardinality::OneToMany,
            Link::Junction { .. } => false,
            Link::Computed(function) => !function.returns_set || function.rows == Some(1.0),
        }
    }

    /// The foreign key, if the source holds it.
    pub fn held_key(&self) -> Option<&KeyJoin> {
        match &self.link {
            Link::Key(Cardinality::ManyToOne | Cardinality::OneToOne, join) => Some(join),
            _ => None,
        }
    }

    /// The order in which PostgREST lists candidates.
    fn rank(&self) -> impl Ord + use<> {
        let link = match &self.link {
            Link::Key(cardinality, join) => {
                (0, Some(*cardinality), String::new(), Some(join.clone()))
            }
            Link::Junction { table, source, .. } => {
                (1, None, table.name.clone(), Some(source.clone()))
            }
            Link::Computed(function) => (2, None, function.name.clone(), None),
        };
        (self.target.name.clone(), link)
    }
}

/// The relationships of each relation.
pub fn find_all(catalog: &Catalog, views: &Views) -> HashMap<Oid, Vec<Relationship>> {
    let keys = foreign_keys(catalog, views);
    let mut all = junctions(catalog, views, &keys);
    all.extend(keys.iter().filter_map(reverse));
    all.extend(keys);
    for (function, source, target) in computed(catalog) {
        // A function takes the place of the keys to a table of its own name.
        all.retain(|other| {
            matches!(other.link, Link::Computed(_))
                || (other.source.oid, other.target.schema, &other.target.name)
                    != (source.oid, function.schema, &function.name)
        });
        all.push(Relationship {
            source,
            target,
            link: Link::Computed(function),
        });
    }
    all.sort_by_cached_key(Relationship::rank);
    let mut by_source = HashMap::<_, Vec<_>>::new();
    for relationship in all {
        by_source
            .entry(relationship.source.oid)
            .or_default()
            .push(relationship);
    }
    by_source
}

fn foreign_keys(catalog: &Catalog, views: &Views) -> Vec<Relationship> {
    let mut found = Vec::new();
    for table in catalog.relations().filter(|table| is_served(table)) {
        for (constraint, key) in table.foreign_keys() {
            let Some(referenced) = catalog.relation(key.referenced_table) else {
                continue;
            };
            let cardinality = if is_unique(table, &constraint.columns) {
                Cardinality::OneToOne
            } else {
                Cardinality::ManyToOne
            };
            let targets = views.exposures(catalog, referenced, &key.referenced_columns);
            for (source, near) in views.exposures(catalog, table, &constraint.columns) {
                found.extend(targets.iter().map(|(target, far)| {
                    let columns = near.iter().cloned().zip(far.iter().cloned()).collect();
                    let join = KeyJoin {
                        constraint: constraint.name.clone(),
                        columns,
                    };
                    Relationship {
                        source: source.clone(),
                        target: target.clone(),
                        link: Link::Key(cardinality, join),
                    }
                }));
            }
        }
    }
    found
}

fn is_unique(table: &Relation, columns: &[usize]) -> bool {
    table.constraints.iter().any(|constraint| {
        matches!(
            constraint.kind,
            ConstraintKind::PrimaryKey { .. } | ConstraintKind::Unique { .. }
        ) && constraint.columns.len() == columns.len()
            && constraint
                .columns
                .iter()
                .all(|column| columns.contains(column))
    })
}

fn reverse(key: &Relationship) -> Option<Relationship> {
    let cardinality = if matches!(key.link, Link::Key(Cardinality::OneToOne, _)) {
        Cardinality::OneFromOne
    } else {
        Cardinality::OneToMany
    };
    let link = Link::Key(cardinality, key.held_key()?.reversed());
    Some(Relationship {
        source: key.target.clone(),
        target: key.source.clone(),
        link,
    })
}

/// A relation is a junction for any two foreign keys that lie inside its primary key.
fn junctions(catalog: &Catalog, views: &Views, keys: &[Relationship]) -> Vec<Relationship> {
    let mut legs = HashMap::<Oid, Vec<_>>::new();
    for key in keys {
        if let Link::Key(Cardinality::ManyToOne, join) = &key.link {
            let primary = views.primary_key(catalog, &key.source);
            if join
                .columns
                .iter()
                .all(|(column, _)| primary.contains(column))
            {
                legs.entry(key.source.oid).or_default().push((key, join));
            }
        }
    }
    let mut found = Vec::new();
    for legs in legs.values() {
        for (near, near_join) in legs {
            let others = legs
                .iter()
                .filter(|(_, join)| join.constraint != near_join.constraint);
            found.extend(others.map(|(far, far_join)| Relationship {
                source: near.target.clone(),
                target: far.target.clone(),
                link: Link::Junction {
                    table: near.source.clone(),
                    source: near_join.reversed(),
                    target: far_join.reversed(),
                },
            }));
        }
    }
    found
}

fn computed(
    catalog: &Catalog,
) -> impl Iterator<Item = (Arc<Function>, Arc<Relation>, Arc<Relation>)> {
    let table = |ty| {
        catalog
            .type_relation(ty)
            .filter(|table| is_served(table))
            .cloned()
    };
    catalog
        .functions()
        .filter_map(move |function| match function.input_types()[..] {
            [row] => Some((function.clone(), table(row)?, table(function.returns)?)),
            _ => None,
        })
}
