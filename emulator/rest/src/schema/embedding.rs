//! Chooses the relationship that `name!hint(...)` means, or explains why none can be chosen.

use emulator_engine::catalog::Relation;
use serde_json::{Value as Json, json};

use super::{Cardinality, KeyJoin, Link, Relationship, SchemaCache, suggestion};
use crate::error::{Miss, RestError, Result};
use crate::request::tree::Embed;

impl SchemaCache {
    /// `origin` names the parent in messages; a function's result may be no relation.
    pub fn embedding(
        &self,
        schema: &str,
        origin: &str,
        parent: Option<&Relation>,
        embed: &Embed,
    ) -> Result<&Relationship> {
        let known: Vec<_> = parent
            .into_iter()
            .flat_map(|parent| self.reachable(schema, parent))
            .collect();
        let (name, hint) = (embed.name.as_str(), embed.hint.as_deref());
        let found: Vec<_> = known
            .iter()
            .copied()
            .filter(|known| known.answers_to(name, hint))
            .collect();
        match found[..] {
            [only] => Ok(only),
            [] => {
                let using = hint
                    .map(|hint| format!(" using the hint '{hint}'"))
                    .unwrap_or_default();
                Err(RestError::NoRelationship(Box::new(Miss {
                    message: format!(
                        "Could not find a relationship between '{origin}' and '{name}' in the \
                         schema cache"
                    ),
                    details: format!(
                        "Searched for a foreign key relationship between '{origin}' and \
                         '{name}'{using} in the schema '{schema}', but no matches were found."
                    )
                    .into(),
                    hint: match parent {
                        Some(parent) if !self.relationships(parent).is_empty() => {
                            suggest(name, known.iter().map(|known| &*known.target))
                        }
                        _ => suggest(
                            origin,
                            self.tables(schema)
                                .map(|table| &**table)
                                .filter(|table| !self.relationships(table).is_empty()),
                        ),
                    },
                })))
            }
            _ => {
                let choices: Vec<_> = found.iter().map(|found| found.spelling()).collect();
                Err(RestError::AmbiguousRelationship(Box::new(Miss {
                    message: format!(
                        "Could not embed because more than one relationship was found for \
                         '{origin}' and '{name}'"
                    ),
                    details: found.iter().map(|found| found.description()).collect(),
                    hint: Some(format!(
                        "Try changing '{name}' to one of the following: {}. Find the desired \
                         relationship in the 'details' key.",
                        choices.join(", ")
                    )),
                })))
            }
        }
    }

    /// A request embeds only within its own schema, and through junctions that are exposed.
    fn reachable<'a>(&'a self, schema: &str, parent: &Relation) -> Vec<&'a Relationship> {
        let schema_of = |oid| self.catalog.schema_name(oid);
        let within = |relationship: &&Relationship| match &relationship.link {
            Link::Computed(function) => schema_of(function.schema) == schema,
            Link::Junction { table, .. } if !self.settings.exposes(schema_of(table.schema)) => {
                false
            }
            _ => schema_of(relationship.target.schema) == schema,
        };
        self.relationships(parent).iter().filter(within).collect()
    }
}

fn suggest<'a>(wrong: &str, tables: impl Iterator<Item = &'a Relation>) -> Option<String> {
    let near = suggestion::closest(
        wrong,
        tables.map(|table| table.name.as_str()),
        suggestion::LOOSE,
    )?;
    (near != wrong).then(|| format!("Perhaps you meant '{near}' instead of '{wrong}'."))
}

impl Relationship {
    fn answers_to(&self, name: &str, hint: Option<&str>) -> bool {
        let names_target = name == self.target.name;
        let is_self = self.source.oid == self.target.oid;
        let (cardinality, join) = match &self.link {
            Link::Computed(function) => return name == function.name,
            Link::Junction { table, .. } => {
                return names_target && !is_self && hint.is_none_or(|hint| hint == table.name);
            }
            Link::Key(cardinality, join) => (*cardinality, join),
        };
        let is_near = |word: &str| matches!(&join.columns[..], [(near, _)] if near == word);
        let is_far = |word: &str| matches!(&join.columns[..], [(_, far)] if far == word);
        let to_children = names_target && cardinality == Cardinality::OneToMany;
        match (is_self, hint) {
            // The table's name means the children, and the key column's name the parent.
            (true, None) => to_children || (cardinality == Cardinality::ManyToOne && is_near(name)),
            (true, Some(hint)) => to_children && is_far(hint),
            (false, None) => {
                names_target
                    || (self.target.query.is_none() && (name == join.constraint || is_near(name)))
            }
            (false, Some(hint)) => {
                names_target && (hint == join.constraint || is_near(hint) || is_far(hint))
            }
        }
    }

    /// How to ask for this one alone.
    fn spelling(&self) -> String {
        match &self.link {
            Link::Key(_, join) => format!("'{}!{}'", self.target.name, join.constraint),
            Link::Junction { table, .. } => format!("'{}!{}'", self.target.name, table.name),
            Link::Computed(_) => String::new(),
        }
    }

    fn description(&self) -> Json {
        let list = |join: &KeyJoin, side: fn(&(String, String)) -> &str| {
            join.columns.iter().map(side).collect::<Vec<_>>().join(", ")
        };
        let (near, far) = (
            |join| list(join, |pair| &pair.0),
            |join| list(join, |pair| &pair.1),
        );
        let (from, to) = (&self.source.name, &self.target.name);
        let (cardinality, relationship) = match &self.link {
            Link::Computed(_) => return json!({}),
            Link::Junction {
                table,
                source,
                target,
            } => {
                let (first, second) = (&source.constraint, &target.constraint);
                let keys = format!("{first}({}) and {second}({})", far(source), far(target));
                ("many-to-many", format!("{} using {keys}", table.name))
            }
            Link::Key(cardinality, join) => (
                match cardinality {
                    Cardinality::OneToMany => "one-to-many",
                    Cardinality::ManyToOne => "many-to-one",
                    Cardinality::OneToOne | Cardinality::OneFromOne => "one-to-one",
                },
                format!(
                    "{} using {from}({}) and {to}({})",
                    join.constraint,
                    near(join),
                    far(join)
                ),
            ),
        };
        json!({
            "cardinality": cardinality,
            "embedding": format!("{from} with {to}"),
            "relationship": relationship,
        })
    }
}
