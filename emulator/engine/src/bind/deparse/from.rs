//! Printing FROM. Each item gets a name that no enclosing query has, and slots of its own.

use std::vec::IntoIter;

use emulator_syntax::ast::{self, FromItem, JoinCondition, JoinKind};
use emulator_types::Type;

use super::names::Named;
use super::query::Columns;
use super::{ColumnName, Printer, name_list, quoted};
use crate::bind::query::output::column_name;
use crate::bind::scope::Item;
use crate::plan::{Op, Plan};

/// The names of a query's items, in the order in which they end.
type Names = IntoIter<String>;

impl Printer<'_> {
    /// Takes a name for each item. A join with no alias has an empty one.
    pub(super) fn name_items(&mut self, items: &[FromItem]) -> Option<Vec<String>> {
        let first = self.taken.len();
        items.iter().try_for_each(|item| self.name_item(item))?;
        Some(self.taken[first..].to_vec())
    }

    fn name_item(&mut self, item: &FromItem) -> Option<()> {
        let (alias, own) = match item {
            FromItem::Table(table) => (&table.alias, self.table_name(table)?.0),
            FromItem::Subquery { alias, .. } => (alias, "unnamed_subquery".to_owned()),
            FromItem::Function(source) => (
                &source.alias,
                column_name(&source.functions.first()?.call).to_owned(),
            ),
            FromItem::Join(join) => {
                self.name_item(&join.left)?;
                self.name_item(&join.right)?;
                (&join.alias, String::new())
            }
            FromItem::Sample(_) | FromItem::Unsupported { .. } => return None,
        };
        let wanted = alias.as_ref().map_or(own, |alias| alias.name.clone());
        let numbered = (1..).map(|number| format!("{wanted}_{number}"));
        let mut choices = [wanted.clone()].into_iter().chain(numbered);
        let name = choices.find(|name| name.is_empty() || !self.taken.contains(name))?;
        self.taken.push(name);
        Some(())
    }

    /// What a table or WITH query is called today, and the text that finds it.
    fn table_name(&mut self, table: &ast::TableRef) -> Option<(String, String)> {
        let ast::QualifiedName { schema, name, .. } = &table.name;
        if schema.is_none() && self.binder.scope.ctes.iter().any(|cte| cte.name == *name) {
            return Some((name.clone(), quoted(name)));
        }
        let relation = self.binder.find_relation(&table.name).ok()?;
        let text = self.binder.session.reg_name(Type::REGCLASS, relation.oid)?;
        Some((relation.name.clone(), text))
    }

    pub(super) fn sources(&mut self, items: &[FromItem], names: Vec<String>) -> Option<String> {
        if items.is_empty() {
            return Some(String::new());
        }
        let mut names = names.into_iter();
        let columns = self.name_columns(items)?;
        let entries =
            (items.iter().zip(&columns)).map(|(item, named)| self.source(item, named, &mut names));
        let entries = entries.collect::<Option<Vec<_>>>()?;
        Some(self.clause("   FROM ") + &self.lines(&entries))
    }

    fn source(&mut self, item: &FromItem, named: &Named, names: &mut Names) -> Option<String> {
        if let FromItem::Join(join) = item {
            return self.join(join, named, names);
        }
        let name = names.next()?;
        let plan = self.binder.source_item(item).ok()?;
        let mut bound = self.binder.level().items.pop()?;
        let lateral = |is_lateral: bool| if is_lateral { "LATERAL " } else { "" };
        let text = match item {
            FromItem::Table(table) => {
                let (own, text) = self.table_name(table)?;
                let alias = self.adopt(&mut bound, &name, named);
                let only = if table.only { "ONLY " } else { "" };
                let is_aliased = table.alias.is_some() || own != name || named.listed().is_some();
                format!("{only}{text}{}", if is_aliased { &alias } else { "" })
            }
            FromItem::Subquery {
                query,
                lateral: is_lateral,
                ..
            } => {
                let hidden = if *is_lateral {
                    0
                } else {
                    self.binder.level().items.len()
                };
                let query = self.hiding(hidden, |it| it.query(query, Columns::NAMED))?;
                format!(
                    "{}({query}){}",
                    lateral(*is_lateral),
                    self.adopt(&mut bound, &name, named)
                )
            }
            FromItem::Function(source) => {
                let calls = self.source_calls(source, &plan)?;
                let mut alias = self.adopt(&mut bound, &name, named);
                if matches!(&source.functions[..], [only] if !only.columns.is_empty()) {
                    let columns = self.each(&bound.columns, |it, column| {
                        Some(format!(
                            "{} {}",
                            quoted(&column.name),
                            it.type_name(column.expr.ty, column.expr.typmod)
                        ))
                    });
                    alias = format!(" {}({})", quoted(&name), columns?);
                }
                let ordinality = if source.ordinality {
                    " WITH ORDINALITY"
                } else {
                    ""
                };
                format!(
                    "{}{calls}{ordinality}{alias}",
                    lateral(
                        source.lateral
                            || plan
                                .clone()
                                .free_slots(&[])
                                .iter()
                                .any(|slot| self.is_sibling(*slot))
                    )
                )
            }
            _ => return None,
        };
        self.binder.level().items.push(bound);
        Some(text)
    }

    /// Whether a slot is of an earlier item of the same FROM.
    fn is_sibling(&self, slot: usize) -> bool {
        let items = self
            .binder
            .scope
            .levels
            .last()
            .into_iter()
            .flat_map(|level| &level.items);
        items
            .flat_map(|item| &item.columns)
            .any(|column| column.expr.as_slot() == Some(slot))
    }

    fn source_calls(&mut self, source: &ast::FunctionSource, plan: &Plan) -> Option<String> {
        let Plan::Functions { sources, .. } = plan else {
            return None;
        };
        let is_unnest = |function: &ast::SourceFunction| column_name(&function.call) == "unnest";
        Some(match &sources[..] {
            [only] if matches!(only.expr.op, Op::Cast(_) | Op::Const(_) | Op::Slot(_)) => {
                return None;
            }
            [only] => self.print(&only.expr)?,
            _ if source.functions.iter().all(is_unnest) => format!(
                "UNNEST({})",
                self.each(sources, |it, each| it.list(&each.expr.args))?
            ),
            _ => format!(
                "ROWS FROM({})",
                self.each(
                    sources.iter().zip(&source.functions),
                    |it, (each, written)| {
                        let call = it.print(&each.expr)?;
                        let Some(shape) = each
                            .expr
                            .shape
                            .as_ref()
                            .filter(|_| !written.columns.is_empty())
                        else {
                            return Some(call);
                        };
                        let columns = it.each(0..shape.names.len(), |it, at| {
                            Some(format!(
                                "{} {}",
                                quoted(&shape.names[at]),
                                it.type_name(shape.types[at], shape.typmods[at])
                            ))
                        })?;
                        Some(format!("{call} AS ({columns})"))
                    }
                )?
            ),
        })
    }

    /// Gives an item's columns new slots under the names that were chosen, and gives its alias.
    fn adopt(&mut self, item: &mut Item, name: &str, named: &Named) -> String {
        for (at, column) in item.columns.iter_mut().chain(&mut item.system).enumerate() {
            let slot = self.binder.new_slot();
            column.expr = column.expr.like(Op::Slot(slot), Vec::new());
            let printed = ColumnName {
                qualifier: Some(quoted(name)),
                name: quoted(named.name(at).unwrap_or(&column.name)),
                bytewise: column.expr.bytewise,
            };
            self.columns.insert(slot, printed);
        }
        match named.listed() {
            Some(columns) => format!(" {}({})", quoted(name), name_list(&columns)),
            None => format!(" {}", quoted(name)),
        }
    }

    /// Prints with the first items of the innermost query out of sight.
    fn hiding(
        &mut self,
        count: usize,
        print: impl FnOnce(&mut Self) -> Option<String>,
    ) -> Option<String> {
        let hidden: Vec<Item> = self.binder.level().items.drain(..count).collect();
        let text = print(self)?;
        self.binder.level().items.splice(0..0, hidden);
        Some(text)
    }

    fn join(&mut self, join: &ast::Join, named: &Named, names: &mut Names) -> Option<String> {
        let start = self.binder.level().items.len();
        let left = self.source(&join.left, &named.sides[0], names)?;
        let middle = self.binder.level().items.len();
        let mut right = self.source(&join.right, &named.sides[1], names)?;
        if self.pretty && matches!(&join.right, FromItem::Join(inner) if inner.alias.is_none()) {
            right = format!("({right})");
        }
        let keyword = match (join.kind, &join.condition) {
            (_, JoinCondition::Cross) => "CROSS JOIN",
            (JoinKind::Inner, JoinCondition::Natural) if named.merged == 0 => "CROSS JOIN",
            (JoinKind::Inner, _) => "JOIN",
            (JoinKind::Left, _) => "LEFT JOIN",
            (JoinKind::Right, _) => "RIGHT JOIN",
            (JoinKind::Full, _) => "FULL JOIN",
        };
        let condition = match &join.condition {
            JoinCondition::Cross => String::new(),
            JoinCondition::On(on) => self.hiding(start, |it| {
                let bound = it.binder.condition("JOIN/ON", on).ok()?;
                let text = it.bare(&bound)?;
                Some(format!(" ON {}", it.operation(text)))
            })?,
            JoinCondition::Using { columns, alias } => {
                self.binder
                    .using(join.kind, Some(columns), alias.as_ref(), start, middle)
                    .ok()?;
                let alias = alias.as_ref().map(|it| format!(" AS {}", quoted(it)));
                self.using(named)? + &alias.unwrap_or_default()
            }
            JoinCondition::Natural => {
                self.binder
                    .using(join.kind, None, None, start, middle)
                    .ok()?;
                match (named.merged, join.kind) {
                    (0, JoinKind::Inner) => String::new(),
                    (0, _) => " ON TRUE".to_owned(),
                    _ => self.using(named)?,
                }
            }
        };
        let text = format!("{left}{}{keyword} {right}{condition}", self.clause("     "));
        let name = names.next()?;
        let Some(alias) = &join.alias else {
            return Some(self.operation(text));
        };
        self.binder.alias_join(start, alias).ok()?;
        let mut item = self.binder.level().items.pop()?;
        let alias = self.adopt(&mut item, &name, named);
        self.binder.level().items.push(item);
        Some(format!("({text}){alias}"))
    }

    /// The `USING` of the join that was just bound. A column that it computes is named bare.
    fn using(&mut self, named: &Named) -> Option<String> {
        let mut names = Vec::new();
        for at in 0..named.merged {
            let (name, slot) = (quoted(named.name(at)?), self.binder.new_slot());
            let items = &mut self.binder.level().items;
            let key = items.last()?.columns.get(at)?.expr.clone();
            if key.as_slot().is_none() {
                let shown = items.iter_mut().flat_map(|item| &mut item.columns);
                for column in shown.filter(|it| it.expr == key) {
                    column.expr = key.like(Op::Slot(slot), Vec::new());
                }
                let printed = ColumnName {
                    qualifier: None,
                    name: name.clone(),
                    bytewise: key.bytewise,
                };
                self.columns.insert(slot, printed);
            }
            names.push(name);
        }
        Some(format!(" USING ({})", names.join(", ")))
    }
}
