//! The items of a database's types, sequences, functions, views and publications.

use std::sync::Arc;

use emulator_engine::catalog::{
    Catalog, Definition, Function, Oid, Publication, Relation, RelationKind, Sequence, TypeKind,
    Use, UserType,
};
use emulator_engine::{Database, Session};
use emulator_syntax::{quote_identifier, quote_literal};
use emulator_types::{Result, Type};

use super::foundations::is_of_queue;
use super::item::{Item, Items, Key, Rank, Shape};
use super::names::{keyword_of, name_of, relations, routine_of, type_of};

/// Everything in a database but what its extensions made.
pub fn describe(database: &Database) -> Result<Items> {
    let mut session = crate::inspect(database)?;
    session.begin()?;
    let catalog = session.catalog().clone();
    let mut describer = Describer {
        session,
        catalog: catalog.clone(),
        items: Vec::new(),
    };
    for ty in catalog.user_types().filter(|it| it.extension.is_none()) {
        describer.user_type(ty)?;
    }
    for function in catalog.functions().filter(|it| it.extension.is_none()) {
        describer.function(function)?;
    }
    for it in catalog
        .all::<emulator_engine::catalog::Auxiliary>()
        .filter(|it| it.extension.is_none())
    {
        describer.auxiliary(it)?;
    }
    for relation in relations(&catalog) {
        if relation.extension.is_none() && !is_of_queue(&catalog, relation) {
            describer.relation(relation)?;
        }
        describer.behaviour(relation)?;
    }
    catalog
        .publications()
        .for_each(|it| describer.publication(it));
    describer.event_triggers();
    Ok(Items::sorted(describer.items))
}

/// Postgres prints `IN` over a `varchar` with a cast of the whole array. Read back, that becomes a
/// cast of each element, and so another definition. Without the cast, it reads back as it was.
fn stable(printed: &str) -> String {
    printed.replace("::character varying])::text[])", "::character varying]))")
}

pub struct Describer {
    pub session: Session,
    pub catalog: Arc<Catalog>,
    pub items: Vec<Item>,
}

impl Describer {
    pub fn printed(&mut self, function: &str, oid: Oid) -> Result<String> {
        let text = crate::printed(&mut self.session, function, oid)?;
        Ok(if function == "functiondef" {
            text
        } else {
            stable(&text)
        })
    }

    pub fn expression(&self, definition: &Definition) -> Result<String> {
        Ok(stable(&self.session.deparse(definition)?))
    }

    /// An item in a schema, to be filled in.
    pub fn item(&self, key: Key, rank: Rank, schema: Oid) -> Item {
        Item {
            key,
            rank,
            schema: Some(self.catalog.schema_name(schema).to_owned()),
            ..Item::default()
        }
    }

    /// Tables and types share their names, and so their keys.
    pub fn relation_key(&self, oid: Oid) -> Option<Key> {
        self.catalog
            .relation(oid)
            .map(|it| name_of(&self.catalog, it))
    }

    pub fn column_key(&self, table: &Relation, position: usize) -> Key {
        let column = quote_identifier(table.column_name(position));
        format!("column {}.{column}", name_of(&self.catalog, table))
    }

    pub fn type_key(&self, ty: Type) -> Option<Key> {
        let ty = self.catalog.user_type(ty)?;
        match ty.kind {
            TypeKind::Array { element } => self.type_key(element),
            _ => Some(self.catalog.qualified(ty.schema, &ty.name)),
        }
    }

    pub fn function_key(&self, oid: Oid) -> Option<Key> {
        self.catalog
            .function(oid)
            .map(|it| routine_of(&self.catalog, it))
    }

    pub fn needs_of<'a>(&self, definitions: impl IntoIterator<Item = &'a Definition>) -> Vec<Key> {
        let uses = definitions.into_iter().flat_map(Definition::uses);
        let keys = uses.flat_map(|used| match *used {
            Use::Relation(oid) => [self.relation_key(oid), None],
            Use::Column(oid, position) => [
                self.relation_key(oid),
                self.catalog
                    .relation(oid)
                    .map(|it| self.column_key(it, position)),
            ],
            Use::Function(oid) | Use::Object(oid) => [self.object_key(oid), None],
            Use::Type(oid) => [self.type_key(Type(oid)), None],
            Use::Constraint(_) => [None, None],
        });
        keys.flatten().collect()
    }

    fn user_type(&mut self, ty: &UserType) -> Result<()> {
        let name = self.catalog.qualified(ty.schema, &ty.name);
        let (mut labels, mut needs) = (None, Vec::new());
        let create = match &ty.kind {
            TypeKind::Enum(values) => {
                let values = values.iter().map(|it| quote_literal(&it.label));
                let list = labels.insert(values.collect::<Vec<_>>()).join(", ");
                format!("create type {name} as enum ({list})")
            }
            TypeKind::Domain(domain) => {
                needs.extend(self.type_key(domain.base));
                needs.extend(
                    domain
                        .collation
                        .as_ref()
                        .and_then(|it| self.object_key(it.declared()?)),
                );
                format!(
                    "create domain {name} as {}{}",
                    type_of(&self.catalog, domain.base, domain.typmod),
                    super::names::collate_clause(&self.catalog, domain.collation.as_ref())
                )
            }
            TypeKind::Composite { relation } => {
                let relation = self.catalog.relation(*relation);
                let Some(fields) = relation
                    .filter(|it| it.kind == RelationKind::Composite && it.extension.is_none())
                else {
                    return Ok(());
                };
                needs.extend(
                    fields
                        .live_columns()
                        .filter_map(|(_, it)| self.type_key(it.ty)),
                );
                format!(
                    "create type {name} as ({})",
                    self.typed_columns(fields).join(", ")
                )
            }
            TypeKind::Array { .. } => return Ok(()),
        };
        self.items.push(Item {
            create,
            drop: format!("drop type {name}"),
            needs,
            shape: Shape::Type {
                name: name.clone(),
                aside: format!("replaced_{}", ty.oid),
                labels,
            },
            ..self.item(name.clone(), Rank::Type, ty.schema)
        });
        self.domain_parts(ty, &name)
    }

    fn domain_parts(&mut self, ty: &UserType, name: &str) -> Result<()> {
        let Some(domain) = ty.domain() else {
            return Ok(());
        };
        let mut parts = Vec::new();
        if domain.not_null {
            parts.push(("set not null".to_owned(), "drop not null".to_owned(), None));
        }
        if let Some(default) = &domain.default {
            let set = format!("set default {}", self.expression(default)?);
            parts.push((set, "drop default".to_owned(), Some(default)));
        }
        for check in &domain.checks {
            let constraint = format!("constraint {}", quote_identifier(&check.name));
            let add = format!(
                "add {constraint} {}",
                self.printed("constraintdef", check.oid)?
            );
            parts.push((add, format!("drop {constraint}"), Some(&check.expression)));
        }
        for (create, drop, definition) in parts {
            self.items.push(Item {
                create: format!("alter domain {name} {create}"),
                drop: format!("alter domain {name} {drop}"),
                needs: [self.needs_of(definition), vec![name.to_owned()]].concat(),
                parent: Some(name.to_owned()),
                ..self.item(format!("domain {name} {drop}"), Rank::Type, ty.schema)
            });
        }
        Ok(())
    }

    fn typed_columns(&self, relation: &Relation) -> Vec<String> {
        let columns = relation.live_columns().map(|(_, column)| {
            let ty = type_of(&self.catalog, column.ty, column.typmod);
            format!("{} {ty}", quote_identifier(&column.name))
        });
        columns.collect()
    }

    fn function(&mut self, function: &Function) -> Result<()> {
        if self
            .catalog
            .schema(function.schema)
            .is_none_or(|it| it.is_temporary())
        {
            return Ok(());
        }
        if let Some(aggregate) = &function.aggregate {
            return self.aggregate(function, aggregate);
        }
        let key = routine_of(&self.catalog, function);
        let create = self.printed("functiondef", function.oid)?;
        // Replacing may add defaults, but changes no name and no result.
        let mut outline = vec![
            self.printed("function_identity_arguments", function.oid)?,
            self.printed("function_result", function.oid)?,
        ];
        let defaults = || {
            function
                .parameters
                .iter()
                .filter_map(|it| it.default.as_ref())
        };
        outline.extend(defaults().map(|_| "default".to_owned()));
        let types = function
            .parameters
            .iter()
            .map(|it| it.ty)
            .chain([function.returns]);
        let mut needs = self.needs_of(defaults().chain(&function.written_body));
        needs.extend(types.filter_map(|ty| self.type_key(ty)));
        let rank = if function.standard_body {
            Rank::BoundFunction
        } else {
            Rank::Function
        };
        self.items.push(Item {
            shape: Shape::Alterable {
                outline,
                alter: create.clone(),
            },
            create,
            drop: format!("drop {key}"),
            needs,
            ..self.item(key, rank, function.schema)
        });
        Ok(())
    }

    fn relation(&mut self, relation: &Relation) -> Result<()> {
        match (&relation.query, &relation.sequence) {
            (Some(query), _) => self.view(relation, query)?,
            (_, Some(sequence)) => self.sequence(relation, sequence),
            _ if relation.kind == RelationKind::Table => self.table(relation)?,
            _ => {}
        }
        if relation.kind == RelationKind::View || relation.partition.is_some() {
            self.own_defaults(relation)?;
        }
        self.constraints(relation)?;
        self.indexes(relation)
    }

    fn view(&mut self, view: &Relation, query: &Definition) -> Result<()> {
        let (name, keyword) = (name_of(&self.catalog, view), keyword_of(view));
        let options = view.options.iter().map(super::properties::option);
        let mut options: Vec<_> = options.collect();
        options.sort();
        let with = match options.is_empty() {
            true => String::new(),
            false => format!(" with ({})", options.join(", ")),
        };
        let definition = format!(
            "{keyword} {name}{with} as\n{}",
            self.printed("viewdef", view.oid)?
        );
        let shape = match view.kind {
            RelationKind::View => Shape::Alterable {
                outline: [vec![keyword.to_owned()], self.typed_columns(view)].concat(),
                alter: format!("create or replace {definition}"),
            },
            _ => Shape::Fixed,
        };
        self.items.push(Item {
            create: format!("create {definition}"),
            drop: format!("drop {keyword} {name}"),
            needs: self.needs_of([query]),
            // Grouping by a primary key lets a view name the table's other columns.
            follows: self.primary_keys(query),
            shape,
            ..self.item(name, Rank::View, view.schema)
        });
        Ok(())
    }

    fn primary_keys(&self, query: &Definition) -> Vec<Key> {
        let keys = query.uses().iter().filter_map(|used| {
            let (Use::Relation(table) | Use::Column(table, _)) = used else {
                return None;
            };
            let table = self.catalog.relation(*table)?;
            Some(self.part_key("constraint", &table.primary_key()?.name, table))
        });
        keys.collect()
    }

    pub fn sequence_options(sequence: &Sequence) -> String {
        let Sequence {
            start,
            increment,
            min,
            max,
            cache,
            ..
        } = sequence;
        let cycle = if sequence.cycle { "cycle" } else { "no cycle" };
        format!(
            "start with {start} increment by {increment} minvalue {min} maxvalue {max} cache {cache} {cycle}"
        )
    }

    fn sequence(&mut self, relation: &Relation, sequence: &Sequence) {
        let catalog = self.catalog.clone();
        let owner = sequence
            .owned_by
            .and_then(|(table, at)| Some((catalog.relation(table)?, at)));
        let identity = owner.and_then(|(table, at)| table.columns[at].identity);
        if identity.is_some_and(|it| it.sequence == relation.oid) {
            return;
        }
        let name = name_of(&catalog, relation);
        let ty = type_of(&catalog, sequence.ty, -1);
        let definition = format!(
            "sequence {name} as {ty} {}",
            Self::sequence_options(sequence)
        );
        self.items.push(Item {
            create: format!("create {definition}"),
            drop: format!("drop sequence {name}"),
            shape: Shape::Alterable {
                outline: vec!["sequence".to_owned()],
                alter: format!("alter {definition}"),
            },
            ..self.item(name.clone(), Rank::Sequence, relation.schema)
        });
        if let Some((table, position)) = owner {
            let column = quote_identifier(table.column_name(position));
            self.items.push(Item {
                create: format!(
                    "alter sequence {name} owned by {}.{column}",
                    name_of(&catalog, table)
                ),
                drop: format!("alter sequence {name} owned by none"),
                needs: vec![name.clone(), self.column_key(table, position)],
                ..self.item(
                    format!("owner of {name}"),
                    Rank::Constraint,
                    relation.schema,
                )
            });
        }
    }

    fn publication(&mut self, publication: &Publication) {
        let catalog = self.catalog.clone();
        let key = format!("publication {}", quote_identifier(&publication.name));
        let scope = if publication.all_tables {
            " for all tables"
        } else {
            ""
        };
        self.items.push(Item {
            create: format!("create {key}{scope}"),
            drop: format!("drop {key}"),
            key: key.clone(),
            ..Item::default()
        });
        let mut members = Vec::new();
        for schema in &publication.schemas {
            let member = format!(
                "tables in schema {}",
                quote_identifier(catalog.schema_name(*schema))
            );
            members.push((*schema, member, String::new(), Vec::new()));
        }
        for published in &publication.tables {
            let Some(table) = catalog.relation(published.table) else {
                continue;
            };
            let (mut detail, mut needs) = (String::new(), vec![name_of(&catalog, table)]);
            if let Some(positions) = &published.columns {
                let names: Vec<_> = positions
                    .iter()
                    .map(|at| quote_identifier(table.column_name(*at)))
                    .collect();
                detail += &format!(" ({})", names.join(", "));
                needs.extend(positions.iter().map(|at| self.column_key(table, *at)));
            }
            detail.extend(
                published
                    .filter
                    .iter()
                    .map(|filter| format!(" where ({filter})")),
            );
            members.push((table.schema, format!("table {}", needs[0]), detail, needs));
        }
        for (schema, member, detail, needs) in members {
            self.items.push(Item {
                create: format!("alter {key} add {member}{detail}"),
                drop: format!("alter {key} drop {member}"),
                needs: [needs, vec![key.clone()]].concat(),
                ..self.item(format!("{member} in {key}"), Rank::Behaviour, schema)
            });
        }
    }

    fn event_triggers(&mut self) {
        for trigger in self.catalog.clone().event_triggers() {
            let key = format!("event trigger {}", quote_identifier(&trigger.name));
            let function = self.function_key(trigger.function).unwrap_or_default();
            let tags: Vec<_> = trigger.tags.iter().map(|tag| quote_literal(tag)).collect();
            let filter = match tags.is_empty() {
                true => String::new(),
                false => format!(" when tag in ({})", tags.join(", ")),
            };
            self.items.push(Item {
                create: format!(
                    "create {key} on {}{filter} execute {function}",
                    trigger.event
                ),
                drop: format!("drop {key}"),
                needs: vec![function],
                rank: Rank::EventTrigger,
                key,
                ..Item::default()
            });
        }
    }
}
