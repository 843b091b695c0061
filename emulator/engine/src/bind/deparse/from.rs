//! Printing FROM. Each item gets a name that no enclosing query has, and slots of its own.

use std::vec::IntoIter;

use emulator_syntax::ast::{self, FromItem, JoinCondition, JoinKind};
use emulator_types::Type;

use super::query::Columns;
use super::{ColumnName, Printer, quoted};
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
        let entries = items.iter().map(|item| self.source(item, &mut names));
        let entries = entries.collect::<Option<Vec<_>>>()?;
        Some(self.clause("   FROM ") + &self.lines(&entries))
    }

    pub(super) fn source(&mut self, item: &FromItem, names: &mut Names) -> Option<String> {
        if let FromItem::Join(join) = item {
            return self.join(join, names);
        }
        let name = names.next()?;
        let plan = self.binder.source_item(item).ok()?;
        let mut bound = self.binder.level().items.pop()?;
        let lateral = |is_lateral: bool| if is_lateral { "LATERAL " } else { "" };
        let text = match item {
            FromItem::Table(table) => {
                let (own, text) = self.table_name(table)?;
                let alias = self.adopt(&mut bound, &name, table.alias.as_ref(), false)?;
                let only = if table.only { "ONLY " } else { "" };
                let is_aliased = table.alias.is_some() || own != name;
                format!("{only}{text}{}", if is_aliased { &alias } else { "" })
            }
            FromItem::Subquery {
                query,
                lateral: is_lateral,
                alias,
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
                    self.adopt(&mut bound, &name, alias.as_ref(), false)?
                )
            }
            FromItem::Function(source) => {
                let calls = self.source_calls(source, &plan)?;
                let mut alias = self.adopt(&mut bound, &name, source.alias.as_ref(), true)?;
                if source.functions.iter().any(|it| !it.columns.is_empty()) {
                    let columns = self.each(&bound.columns, |it, column| {
                        Some(format!(
                            "{} {}",
                            quoted(&column.name),
                            it.type_name(column.expr.ty, column.expr.typmod)
                        ))
                    });
                    alias = format!(
                        " {}({})",
                        quoted(&name),
                        columns.filter(|_| source.functions.len() == 1)?
                    );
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
                self.each(sources, |it, each| it.print(&each.expr))?
            ),
        })
    }

    /// Gives an item's columns new slots, under their names of today, and gives its alias. That has
    /// the names of the columns if any were written, and for a function.
    fn adopt(
        &mut self,
        item: &mut Item,
        name: &str,
        alias: Option<&ast::Alias>,
        is_function: bool,
    ) -> Option<String> {
        let renamed = alias.map_or(0, |alias| alias.columns.len());
        let follows_origin = item.relation.is_some() || is_function;
        let (width, mut names) = (item.columns.len(), Vec::new());
        for (at, column) in item.columns.iter_mut().chain(&mut item.system).enumerate() {
            let known = column
                .expr
                .as_slot()
                .and_then(|slot| self.columns.get(&slot));
            let today = match (column.origin, known) {
                _ if at < renamed => quoted(&column.name),
                (Some(origin), _) if follows_origin => quoted(
                    self.binder
                        .catalog
                        .relation(origin.relation)?
                        .column_name(origin.position),
                ),
                (_, Some(known)) => known.name.clone(),
                _ => quoted(&column.name),
            };
            let slot = self.binder.new_slot();
            column.expr = column.expr.like(Op::Slot(slot), Vec::new());
            names.extend((at < width).then(|| today.clone()));
            let (qualifier, bytewise) = (Some(quoted(name)), column.expr.bytewise);
            self.columns.insert(
                slot,
                ColumnName {
                    qualifier,
                    name: today,
                    bytewise,
                },
            );
        }
        Some(match renamed > 0 || is_function {
            true => format!(" {}({})", quoted(name), names.join(", ")),
            false => format!(" {}", quoted(name)),
        })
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

    fn join(&mut self, join: &ast::Join, names: &mut Names) -> Option<String> {
        let start = self.binder.level().items.len();
        let left = self.source(&join.left, names)?;
        let middle = self.binder.level().items.len();
        let mut right = self.source(&join.right, names)?;
        if self.pretty && matches!(&join.right, FromItem::Join(inner) if inner.alias.is_none()) {
            right = format!("({right})");
        }
        let keyword = match (join.kind, &join.condition) {
            (_, JoinCondition::Cross) => "CROSS JOIN",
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
            JoinCondition::Using {
                columns,
                alias: None,
            } => self.using(join.kind, Some(columns), start, middle)?,
            JoinCondition::Natural => self.using(join.kind, None, start, middle)?,
            JoinCondition::Using { .. } => return None,
        };
        let text = format!("{left}{}{keyword} {right}{condition}", self.clause("     "));
        let name = names.next()?;
        let Some(alias) = &join.alias else {
            return Some(self.operation(text));
        };
        self.binder.alias_join(start, alias).ok()?;
        let mut item = self.binder.level().items.pop()?;
        let alias = self.adopt(&mut item, &name, Some(alias), false)?;
        self.binder.level().items.push(item);
        Some(format!("({text}){alias}"))
    }

    /// `None` if a rename has left the two sides of a column with different names.
    fn using(
        &mut self,
        kind: JoinKind,
        columns: Option<&Vec<String>>,
        start: usize,
        middle: usize,
    ) -> Option<String> {
        let conditions = self.binder.using(kind, columns, None, start, middle).ok()?;
        let mut merged = self.binder.level().items.pop()?;
        let names = self.each(
            conditions.iter().zip(&mut merged.columns),
            |it, (condition, column)| {
                let mut slots = Vec::new();
                condition.collect_slots(&mut slots);
                let (left, right) = (
                    it.columns.get(slots.first()?)?,
                    it.columns.get(slots.last()?)?,
                );
                let name = Some(left.name.clone()).filter(|name| *name == right.name)?;
                if column.expr.as_slot().is_none() {
                    let (slot, bytewise) = (it.binder.new_slot(), column.expr.bytewise);
                    column.expr = column.expr.like(Op::Slot(slot), Vec::new());
                    it.columns.insert(
                        slot,
                        ColumnName {
                            qualifier: None,
                            name: name.clone(),
                            bytewise,
                        },
                    );
                }
                Some(name)
            },
        )?;
        self.binder.level().items.push(merged);
        Some(if names.is_empty() {
            " ON TRUE".to_owned()
        } else {
            format!(" USING ({names})")
        })
    }
}
