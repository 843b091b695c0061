//! The tree of resources that a request reads: each with its relation, filters, order and window.

use emulator_engine::catalog::Relation;
use emulator_types::error;

use crate::error::{RestError, Result};
use crate::request::aliases::{self, embeds};
use crate::request::tree::{Column, Condition, Embed, Field, Item, OrderTerm, Test, Truth, Window};
use crate::request::{Action, Shape};
use crate::schema::{Link, Relationship, SchemaCache};

const MOST_SUBQUERIES: usize = 10_000;

pub struct Node<'a> {
    pub cache: &'a SchemaCache,
    /// The name of the table or function, for messages.
    pub name: &'a str,
    /// What SQL calls its rows.
    pub alias: String,
    /// `None` for a function that returns no table's rows.
    pub relation: Option<&'a Relation>,
    /// Whether its rows come from a write or a call, rather than from the relation itself.
    pub derived: bool,
    /// Whether its columns are those of the response.
    pub is_root: bool,
    pub items: &'a [Item],
    pub children: Vec<Child<'a>>,
    pub conditions: Vec<&'a Condition>,
    pub order: &'a [OrderTerm],
    pub window: Option<Window>,
    pub max_rows: Option<i64>,
}

/// An embedded resource.
pub struct Child<'a> {
    pub embed: &'a Embed,
    pub relationship: &'a Relationship,
    /// What the parent's SQL calls the embedded result.
    pub alias: String,
    pub node: Node<'a>,
}

impl<'a> Node<'a> {
    pub fn root(
        cache: &'a SchemaCache,
        shape: &'a Shape,
        name: &'a str,
        relation: Option<&'a Relation>,
    ) -> Result<Self> {
        let selection = &shape.selection;
        aliases::check(selection, &cache.settings)?;
        let mut root = Self::new(cache, shape, name, relation, &selection.items, 0)?;
        root.is_root = true;
        root.derived = shape.target.action != Action::Read;
        // A write's own filters choose the rows that it changes, not those that it returns.
        let is_write = shape.target.action.is_write();
        for (path, condition) in selection
            .conditions
            .iter()
            .filter(|(path, _)| !(is_write && path.is_empty()))
        {
            root.at(path)?.conditions.push(condition);
        }
        for (path, order) in selection.orders.iter().rev() {
            root.at(path)?.order = order;
        }
        for (path, window) in &selection.windows {
            root.at(path)?.window = Some(*window);
        }
        root.check()?;
        if root.subqueries() > MOST_SUBQUERIES {
            return Err(error!(
                STATEMENT_TOO_COMPLEX,
                "the request tests its embedded resources too many times"
            )
            .into());
        }
        Ok(root)
    }

    fn new(
        cache: &'a SchemaCache,
        shape: &Shape,
        name: &'a str,
        relation: Option<&'a Relation>,
        items: &'a [Item],
        depth: usize,
    ) -> Result<Self> {
        let mut children = Vec::new();
        for embed in embeds(items) {
            let relationship = cache.embedding(&shape.schema, name, relation, embed)?;
            let target = &*relationship.target;
            let node = Self::new(
                cache,
                shape,
                &target.name,
                Some(target),
                &embed.items,
                depth + 1,
            )?;
            let alias = format!("{name}_{}_{}", embed.label(), depth + 1);
            children.push(Child {
                embed,
                relationship,
                alias,
                node,
            });
        }
        Ok(Self {
            cache,
            name,
            alias: if depth == 0 {
                name.into()
            } else {
                format!("{name}_{depth}")
            },
            relation,
            derived: false,
            is_root: false,
            items: if items.is_empty() {
                &[Item::Star]
            } else {
                items
            },
            children,
            conditions: Vec::new(),
            order: &[],
            window: None,
            max_rows: cache
                .settings
                .max_rows
                .filter(|_| !shape.target.action.is_write()),
        })
    }

    /// The relation itself under a write's filters, which see nothing that the response embeds.
    pub fn written(&self, conditions: Vec<&'a Condition>) -> Self {
        Self {
            alias: self.alias.clone(),
            derived: false,
            is_root: false,
            children: Vec::new(),
            conditions,
            ..*self
        }
    }

    fn at(&mut self, path: &[String]) -> Result<&mut Self> {
        let Some((step, rest)) = path.split_first() else {
            return Ok(self);
        };
        let child = self
            .children
            .iter_mut()
            .find(|child| child.embed.answers_to(step, &self.cache.settings));
        child
            .ok_or_else(|| RestError::NotEmbedded(step.clone()))?
            .node
            .at(rest)
    }

    fn check(&self) -> Result<()> {
        for resource in self.order.iter().filter_map(|term| term.resource.as_ref()) {
            let child = self
                .child(resource)
                .ok_or_else(|| RestError::NotEmbedded(resource.clone()))?;
            if !child.relationship.is_to_one() {
                return Err(RestError::RelatedOrder {
                    origin: self.name.into(),
                    target: resource.clone(),
                });
            }
        }
        if !self.cache.settings.aggregates
            && self.columns().any(|column| column.aggregate.is_some())
        {
            return Err(RestError::AggregatesOff);
        }
        self.children
            .iter()
            .try_for_each(|child| child.node.check())
    }

    /// Each test for an embedded resource repeats that resource's own tests.
    fn subqueries(&self) -> usize {
        let filters = self.filters();
        let copies = |child: &Child| {
            1 + filters
                .iter()
                .filter(|(field, _)| field.name == child.embed.label())
                .count()
        };
        let each = self
            .children
            .iter()
            .map(|child| child.node.subqueries().saturating_mul(copies(child)));
        each.fold(1, usize::saturating_add)
    }

    pub fn columns(&self) -> impl Iterator<Item = &'a Column> {
        self.items.iter().filter_map(|item| match item {
            Item::Column(column) => Some(column),
            _ => None,
        })
    }

    pub fn child(&self, label: &str) -> Option<&Child<'a>> {
        self.children
            .iter()
            .find(|child| child.embed.label() == label)
    }

    /// The embedded resource that a filter tests for absence, as `leases=is.null` does.
    pub fn absent_child(&self, field: &Field, test: &Test) -> Option<&Child<'a>> {
        self.child(&field.name)
            .filter(|_| field.steps.is_empty() && *test == Test::Is(Truth::Null))
    }

    /// Every filter of its conditions, at any depth.
    pub fn filters(&self) -> Vec<(&'a Field, &'a Test)> {
        let (mut pending, mut filters) = (self.conditions.clone(), Vec::new());
        while let Some(condition) = pending.pop() {
            match condition {
                Condition::Filter { field, test, .. } => filters.push((field, test)),
                Condition::Group { members, .. } => pending.extend(members),
            }
        }
        filters
    }

    /// Whether a name is one that SQL computes from the whole row.
    pub fn is_computed(&self, name: &str) -> bool {
        self.relation.is_some_and(|table| {
            table.column_position(name).is_none()
                && (name == "count" || self.cache.computed_field(table, name).is_some())
        })
    }

    /// The columns that a write or call must hand on, or `None` for all. Asking for no more keeps
    /// column privileges as they are upstream.
    pub fn needed_columns(&self, always: &[String]) -> Option<Vec<String>> {
        let mut names = always.to_vec();
        for item in self.items {
            match item {
                Item::Star => return None,
                Item::Column(column) => names.push(column.field.as_ref()?.name.clone()),
                Item::Embed(_) => {}
            }
        }
        for child in &self.children {
            let (Link::Key(_, join) | Link::Junction { source: join, .. }) =
                &child.relationship.link
            else {
                return None;
            };
            names.extend(join.columns.iter().map(|(near, _)| near.clone()));
        }
        let filtered = self
            .filters()
            .into_iter()
            .filter(|(field, test)| self.absent_child(field, test).is_none());
        names.extend(filtered.map(|(field, _)| field.name.clone()));
        names.sort();
        names.dedup();
        (!names.iter().any(|name| self.is_computed(name))).then_some(names)
    }
}

impl Child<'_> {
    /// Whether it is there only to filter, as in `leases()`.
    pub fn is_empty(&self) -> bool {
        fn selects_nothing(items: &[Item]) -> bool {
            items
                .iter()
                .all(|item| matches!(item, Item::Embed(embed) if selects_nothing(&embed.items)))
        }
        selects_nothing(&self.embed.items)
    }
}
