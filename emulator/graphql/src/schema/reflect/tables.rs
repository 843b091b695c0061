//! Tables and views, with their columns and foreign keys.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use emulator_engine::catalog::{Oid, Privileges, Relation, RelationKind};
use emulator_syntax::ast::{QualifiedName, TypeName};
use emulator_types::Type;

use super::{Class, Reader, Settings};
use crate::failure::Result;
use crate::schema::directives::Directives;
use crate::schema::names;

/// What a type modifier of text holds beside the length.
const MODIFIER_HEADER: i32 = 4;

pub struct Table {
    pub relation: Arc<Relation>,
    pub schema: String,
    pub type_name: String,
    pub description: Option<String>,
    /// Its schema's, but for a `max_rows` of its own.
    pub settings: Settings,
    pub columns: Vec<Arc<Column>>,
    /// Its primary key, or the one that its comment declares.
    pub key: Vec<Arc<Column>>,
    pub has_total_count: bool,
    pub has_aggregate: bool,
    /// Whether the role may read whole rows.
    pub is_readable: bool,
    pub is_deletable: bool,
}

pub struct Column {
    pub name: String,
    pub field_name: String,
    pub description: Option<String>,
    pub ty: Type,
    pub class: Class,
    pub cast: TypeName,
    /// The `n` of `varchar(n)` or `char(n)`.
    pub longest: Option<usize>,
    /// Those labels of its enum that have another name in GraphQL.
    pub mappings: BTreeMap<String, String>,
    pub is_required: bool,
    /// Whether it is serial, an identity or generated.
    pub is_automatic: bool,
    pub is_readable: bool,
    pub is_insertable: bool,
    pub is_updatable: bool,
}

/// A foreign key whose columns the role may read, on both sides.
pub struct ForeignKey {
    pub referencing: End,
    pub referenced: End,
    /// Whether row security makes the referenced row optional.
    pub is_guarded: bool,
}

pub struct End {
    pub table: Arc<Table>,
    pub columns: Vec<String>,
    /// What a directive calls the field that leads to this end.
    pub field_name: Option<String>,
}

impl Table {
    pub fn name(&self) -> QualifiedName {
        QualifiedName::new(&self.schema, &self.relation.name)
    }

    pub fn column(&self, name: &str) -> Option<&Arc<Column>> {
        self.columns.iter().find(|column| column.name == name)
    }

    pub fn readable_columns(&self) -> impl Iterator<Item = &Arc<Column>> {
        self.columns.iter().filter(|column| column.is_readable)
    }

    /// Whether it has a collection.
    pub fn is_served(&self) -> bool {
        names::is_valid(&self.type_name)
            && !self.key.is_empty()
            && self.readable_columns().next().is_some()
    }
}

impl End {
    fn is_readable(&self) -> bool {
        let is_readable = |name: &String| self.table.column(name).is_some_and(|it| it.is_readable);
        self.columns.iter().all(is_readable)
    }

    /// Whether a unique index has no column but these. Its expressions are not looked at.
    pub fn is_unique(&self) -> bool {
        let relation = &self.table.relation;
        relation.indexes.iter().any(|index| {
            let keys = index.keys.iter().filter_map(|key| key.source.column());
            index.unique
                && index.predicate.is_none()
                && (keys.chain(index.include.iter().copied()))
                    .all(|at| self.columns.iter().any(|it| it == relation.column_name(at)))
        })
    }
}

impl Reader<'_> {
    /// pg_graphql leaves out a partitioned table, though not its partitions.
    pub(super) fn tables(&self) -> Result<BTreeMap<Oid, Arc<Table>>> {
        use RelationKind::{MaterializedView, Table, View};
        let sequences = self
            .catalog
            .relations()
            .filter_map(|it| it.sequence.as_ref());
        let serials = sequences.filter_map(|it| it.owned_by).collect();
        let mut tables = BTreeMap::new();
        for relation in self.catalog.relations() {
            if let Some(&settings) = self.schemas.get(&relation.schema)
                && matches!(relation.kind, Table | View | MaterializedView)
                && relation.partition_key.is_none()
            {
                tables.insert(
                    relation.oid,
                    self.table(relation, settings, &serials)?.into(),
                );
            }
        }
        Ok(tables)
    }

    /// `serials` has the table and position of each column that owns a sequence.
    fn table(
        &self,
        relation: &Arc<Relation>,
        mut settings: Settings,
        serials: &BTreeSet<(Oid, usize)>,
    ) -> Result<Table> {
        let directives = Directives::of(&relation.comment)?;
        settings.max_rows = directives.max_rows()?.unwrap_or(settings.max_rows);
        let columns = relation.live_columns().map(|(at, _)| {
            let is_serial = serials.contains(&(relation.oid, at));
            self.column(relation, at, is_serial, settings).map(Arc::new)
        });
        let may = |wanted| {
            self.catalog
                .has_table_privilege(self.role, relation, wanted)
        };
        let mut table = Table {
            relation: relation.clone(),
            schema: self.catalog.schema_name(relation.schema).into(),
            type_name: (directives.text("name"))
                .unwrap_or_else(|| names::of_type(&relation.name, settings.inflects)),
            description: directives.description()?,
            settings,
            columns: columns.collect::<Result<_>>()?,
            key: Vec::new(),
            has_total_count: directives.enables("totalCount"),
            has_aggregate: directives.enables("aggregate"),
            is_readable: may(Privileges::SELECT),
            is_deletable: may(Privileges::DELETE),
        };
        let declared = directives.primary_key()?;
        let key = relation.primary_key();
        let key = key.map_or(declared, |key| column_names(relation, &key.columns));
        let key: Option<_> = key.iter().map(|name| table.column(name).cloned()).collect();
        table.key = key.unwrap_or_default();
        Ok(table)
    }

    fn column(
        &self,
        relation: &Relation,
        at: usize,
        is_serial: bool,
        settings: Settings,
    ) -> Result<Column> {
        let column = &relation.columns[at];
        let directives = Directives::of(&column.comment)?;
        let may = |wanted| {
            self.catalog
                .has_column_privilege(self.role, relation, at, wanted)
        };
        let enumeration = self.catalog.user_type(column.ty);
        let has_length = matches!(column.ty, Type::VARCHAR | Type::BPCHAR);
        Ok(Column {
            name: column.name.clone(),
            field_name: directives
                .text("name")
                .unwrap_or_else(|| match settings.inflects {
                    true => names::of_field(&column.name, true),
                    false => column.name.clone(),
                }),
            description: directives.description()?,
            ty: column.ty,
            class: self.classify(column.ty),
            cast: self.type_name(column.ty, column.typmod)?,
            longest: (usize::try_from(column.typmod - MODIFIER_HEADER).ok()).filter(|_| has_length),
            mappings: match enumeration.filter(|it| it.labels().is_some()) {
                Some(ty) => Directives::of(&ty.comment)?.mappings()?,
                None => BTreeMap::new(),
            },
            is_required: column.not_null,
            is_automatic: is_serial || column.generated.is_some(),
            is_readable: may(Privileges::SELECT),
            is_insertable: may(Privileges::INSERT),
            is_updatable: may(Privileges::UPDATE),
        })
    }

    /// The real ones, oldest first, and then those that comments declare.
    pub(super) fn foreign_keys(
        &self,
        tables: &BTreeMap<Oid, Arc<Table>>,
    ) -> Result<Vec<ForeignKey>> {
        let end = |table: &Arc<Table>, columns, field_name| End {
            table: table.clone(),
            columns,
            field_name,
        };
        let (mut real, mut declared) = (BTreeMap::new(), Vec::new());
        for table in tables.values() {
            for (constraint, key) in table.relation.foreign_keys() {
                let Some(other) = tables.get(&key.referenced_table) else {
                    continue;
                };
                let directives = Directives::of(&constraint.comment)?;
                let own = column_names(&table.relation, &constraint.columns);
                let others = column_names(&other.relation, &key.referenced_columns);
                let key = ForeignKey {
                    referencing: end(table, own, directives.text("local_name")),
                    referenced: end(other, others, directives.text("foreign_name")),
                    is_guarded: other.relation.row_security,
                };
                real.insert(constraint.oid, key);
            }
            for key in Directives::of(&table.relation.comment)?.foreign_keys()? {
                let other = self
                    .catalog
                    .relation_named(&key.foreign_schema, &key.foreign_table);
                declared.extend(
                    other
                        .and_then(|it| tables.get(&it.oid))
                        .map(|other| ForeignKey {
                            referencing: end(table, key.local_columns, key.local_name),
                            referenced: end(other, key.foreign_columns, key.foreign_name),
                            // Here pg_graphql checks the referencing table.
                            is_guarded: table.relation.row_security,
                        }),
                );
            }
        }
        let keys = real.into_values().chain(declared);
        Ok(
            (keys.filter(|key| key.referencing.is_readable() && key.referenced.is_readable()))
                .collect(),
        )
    }
}

fn column_names(relation: &Relation, positions: &[usize]) -> Vec<String> {
    (positions.iter().map(|at| relation.column_name(*at).into())).collect()
}
