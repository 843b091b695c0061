//! What depends on what. It is computed from the catalog when needed, so it is never stale.

use emulator_types::Type;

use super::address::{self, Address};
use crate::catalog::{
    Catalog, Collation, ConstraintKind, Definition, KeySource, Object, Oid, Relation, TypeKind,
    Use, UserType,
};

/// `dependent` cannot outlive `on`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dependency {
    pub dependent: Address,
    pub on: Address,
    /// The dependent goes without `CASCADE`, as an index does with its table.
    pub automatic: bool,
}

/// Every dependency in a catalog.
pub(crate) fn all(catalog: &Catalog) -> Vec<Dependency> {
    let mut graph = Graph {
        catalog,
        edges: Vec::new(),
    };
    for object in catalog.objects() {
        graph.object(object);
    }
    graph.edges
}

struct Graph<'a> {
    catalog: &'a Catalog,
    edges: Vec<Dependency>,
}

impl Graph<'_> {
    fn normal(&mut self, dependent: Address, on: Address) {
        self.edges.push(Dependency {
            dependent,
            on,
            automatic: false,
        });
    }

    fn automatic(&mut self, dependent: Address, on: Address) {
        self.edges.push(Dependency {
            dependent,
            on,
            automatic: true,
        });
    }

    fn on_type(&mut self, dependent: Address, ty: Type) {
        if let Some(on) = Address::of_type(self.catalog, ty) {
            self.normal(dependent, on);
        }
    }

    /// The dependent goes automatically with the columns of `home` that it uses.
    fn on_uses<'d>(
        &mut self,
        dependent: Address,
        definitions: impl IntoIterator<Item = &'d Definition>,
        home: Option<Oid>,
    ) {
        let uses = definitions.into_iter().flat_map(Definition::uses);
        self.on_each(dependent, uses.copied(), home);
    }

    fn on_collation(&mut self, dependent: Address, collation: Option<&Collation>) {
        self.on_each(
            dependent,
            collation.and_then(Collation::declared).map(Use::Object),
            None,
        );
    }

    fn on_each(
        &mut self,
        dependent: Address,
        uses: impl IntoIterator<Item = Use>,
        home: Option<Oid>,
    ) {
        for used in uses {
            match used {
                Use::Column(table, at) if Some(table) == home => {
                    self.automatic(dependent, Address::Column(table, at))
                }
                Use::Column(table, at) => self.normal(dependent, Address::Column(table, at)),
                Use::Relation(oid) | Use::Function(oid) | Use::Object(oid) => {
                    self.normal(dependent, Address::Object(oid))
                }
                Use::Type(oid) => self.on_type(dependent, Type(oid)),
                Use::Constraint(oid) => self.normal(dependent, Address::Constraint(oid)),
            }
        }
    }

    fn object(&mut self, object: &Object) {
        let this = Address::Object(object.oid());
        let (schema, extension) = address::placement(object);
        if let Some(schema) = schema {
            self.normal(this, Address::Object(schema));
        }
        if let Some(extension) = extension {
            self.automatic(this, Address::Object(extension));
        }
        match object {
            Object::Relation(relation) => {
                self.relation(relation);
                self.indexes(relation);
                self.constraints(relation);
                self.behaviour(relation);
            }
            Object::Function(function) => {
                self.on_type(this, function.returns);
                self.on_uses(this, &function.written_body, None);
                if let Some(aggregate) = &function.aggregate {
                    self.on_each(this, aggregate.needs().map(Use::Object), None);
                }
                for parameter in &function.parameters {
                    self.on_type(this, parameter.ty);
                    self.on_uses(this, &parameter.default, None);
                }
            }
            Object::Type(ty) => self.domain(ty),
            Object::Auxiliary(it) => self.on_each(this, it.needs(self.catalog), None),
            Object::Publication(publication) => {
                for entry in &publication.tables {
                    let published = Address::Published {
                        publication: publication.oid,
                        table: entry.table,
                    };
                    self.automatic(published, Address::Object(entry.table));
                    for at in entry.columns.iter().flatten().chain(&entry.filter_columns) {
                        self.normal(published, Address::Column(entry.table, *at));
                    }
                }
            }
            Object::EventTrigger(trigger) => self.normal(this, Address::Object(trigger.function)),
            Object::Extension(it) => {
                self.on_each(this, it.needs.iter().copied().map(Use::Object), None)
            }
            Object::Database(_) | Object::Schema(_) | Object::Role(_) => {}
        }
    }

    fn domain(&mut self, ty: &UserType) {
        let TypeKind::Domain(domain) = &ty.kind else {
            return;
        };
        let this = Address::Object(ty.oid);
        self.on_type(this, domain.base);
        self.on_collation(this, domain.collation.as_ref());
        self.on_uses(this, &domain.default, None);
        for check in &domain.checks {
            let part = Address::DomainCheck {
                domain: ty.oid,
                check: check.oid,
            };
            self.automatic(part, this);
            self.on_uses(part, [&check.expression], None);
        }
    }

    fn relation(&mut self, relation: &Relation) {
        let this = Address::Object(relation.oid);
        self.on_uses(this, &relation.query, None);
        self.on_each(
            this,
            relation
                .inheritance()
                .parents
                .iter()
                .copied()
                .map(Use::Relation),
            None,
        );
        if let Some((table, at)) = relation
            .sequence
            .as_ref()
            .and_then(|sequence| sequence.owned_by)
        {
            self.automatic(this, Address::Column(table, at));
        }
        for key in relation.partition_key.iter().flat_map(|it| &it.keys) {
            match key {
                KeySource::Column(at) => self.normal(this, Address::Column(relation.oid, *at)),
                KeySource::Expression(expression) => self.on_uses(this, [expression], None),
            }
        }
        if let Some(partition) = &relation.partition {
            self.automatic(this, Address::Object(partition.parent));
        }
        for (at, column) in relation.live_columns() {
            let part = Address::Column(relation.oid, at);
            self.automatic(part, this);
            self.on_type(
                if relation.query.is_some() { this } else { part },
                column.ty,
            );
            self.on_uses(part, &column.generated, None);
            self.on_collation(
                if relation.query.is_some() { this } else { part },
                column.collation.as_ref(),
            );
            if let Some(default) = &column.default {
                self.automatic(Address::Default(relation.oid, at), part);
                self.on_uses(Address::Default(relation.oid, at), [default], None);
            }
        }
    }

    fn indexes(&mut self, table: &Relation) {
        for index in &table.indexes {
            let this = Address::Index(index.oid);
            self.automatic(this, Address::Object(table.oid));
            if let Some(parent) = index.parent {
                self.automatic(this, Address::Index(parent));
            }
            self.on_uses(this, &index.predicate, Some(table.oid));
            for key in &index.keys {
                self.on_collation(this, key.collation.as_ref());
                match &key.source {
                    KeySource::Column(at) => self.automatic(this, Address::Column(table.oid, *at)),
                    KeySource::Expression(expression) => {
                        self.on_uses(this, [expression], Some(table.oid))
                    }
                }
            }
            for at in &index.include {
                self.automatic(this, Address::Column(table.oid, *at));
            }
        }
    }

    fn constraints(&mut self, table: &Relation) {
        for constraint in &table.constraints {
            let this = Address::Constraint(constraint.oid);
            self.automatic(this, Address::Object(table.oid));
            for at in &constraint.columns {
                self.automatic(this, Address::Column(table.oid, *at));
            }
            if let Some(index) = constraint.index() {
                self.automatic(Address::Index(index), this);
                self.automatic(this, Address::Index(index));
            }
            match &constraint.kind {
                ConstraintKind::Check(expression) => {
                    self.on_uses(this, [expression], Some(table.oid))
                }
                ConstraintKind::ForeignKey(key) => {
                    for at in &key.referenced_columns {
                        self.normal(this, Address::Column(key.referenced_table, *at));
                    }
                    self.normal(this, Address::Index(key.referenced_index));
                    let referenced = self.catalog.relation(key.referenced_table);
                    for partition in
                        referenced.map_or(Vec::new(), |it| self.catalog.partitions_under(it))
                    {
                        self.normal(this, Address::Object(partition.oid));
                    }
                }
                _ => {}
            }
        }
    }

    fn behaviour(&mut self, table: &Relation) {
        for trigger in &table.triggers {
            let this = Address::Trigger(trigger.oid);
            self.automatic(this, Address::Object(table.oid));
            if let Some(other) = trigger.other_table {
                self.automatic(this, Address::Object(other));
            }
            self.normal(this, Address::Object(trigger.function));
            self.on_uses(this, &trigger.condition, None);
            for at in &trigger.update_columns {
                self.normal(this, Address::Column(table.oid, *at));
            }
        }
        for rule in &table.rules {
            self.automatic(Address::Rule(rule.oid), Address::Object(table.oid));
            self.on_uses(Address::Rule(rule.oid), &rule.condition, None);
        }
        for policy in &table.policies {
            let this = Address::Policy(policy.oid);
            self.automatic(this, Address::Object(table.oid));
            self.on_uses(this, policy.using.iter().chain(&policy.with_check), None);
        }
    }
}
