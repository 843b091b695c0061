//! Printing a query, clause by clause.

use std::mem::take;

use emulator_syntax::ast::{self, Distinct, GroupItem, LockWait, QueryBody, SetOperator};
use emulator_types::Type;

use super::call::direction_text;
use super::{INDENT, Printer, name_list, quoted};
use crate::bind::query::Key;
use crate::bind::query::locking::keywords;
use crate::bind::scope::{CteState, ItemColumn, Level};
use crate::plan::Plan;

/// What the surroundings of a query, such as a view or a UNION, decide about its columns.
#[derive(Clone, Copy)]
pub(super) struct Columns<'c> {
    /// Whether anything reads their names.
    pub are_named: bool,
    /// Those that a view gives them.
    pub names: &'c [String],
    /// Those that a set operation gives to untyped literals.
    pub types: &'c [Type],
}

impl Columns<'_> {
    pub const NAMED: Self = Self {
        are_named: true,
        names: &[],
        types: &[],
    };
    pub const UNNAMED: Self = Self {
        are_named: false,
        ..Self::NAMED
    };
}

/// The operator of a set operation that has no clause of its own, and so is part of its parent.
fn plain_operation(query: &ast::Query) -> Option<(SetOperator, bool)> {
    match query.body {
        QueryBody::SetOperation { operator, all, .. } if !has_clauses(query) => {
            Some((operator, all))
        }
        _ => None,
    }
}

fn has_clauses(query: &ast::Query) -> bool {
    query.with.is_some()
        || query.limit.is_some()
        || query.offset.is_some()
        || !query.order_by.is_empty()
        || !query.locking.is_empty()
}

impl Printer<'_> {
    pub(super) fn query(&mut self, query: &ast::Query, columns: Columns) -> Option<String> {
        let (indent, qualifies, outputs) = (self.indent, self.qualifies, take(&mut self.outputs));
        let (ctes, taken) = (self.binder.scope.ctes.len(), self.taken.len());
        if let Some(with) = &query.with {
            self.binder.declare_ctes(with).ok()?;
        }
        let items = match &query.body {
            QueryBody::Select(select) => self.name_items(&select.from)?,
            _ => Vec::new(),
        };
        self.qualifies = self.depth > 0 || items.len() != 1;
        self.depth += 1;
        let mut text = match &query.with {
            Some(with) => self.with(with, ctes)?,
            None => String::new(),
        };
        text += &match &query.body {
            QueryBody::Select(select) => {
                self.binder.scope.levels.push(Level::default());
                let text = self.select(select, query, items, columns)?;
                self.binder.scope.levels.pop();
                text
            }
            QueryBody::Values(_) => self.values(query)?,
            QueryBody::SetOperation { .. } => self.combination(query, columns)?,
        };
        self.depth -= 1;
        (self.indent, self.qualifies, self.outputs) = (indent, qualifies, outputs);
        self.binder.scope.ctes.truncate(ctes);
        self.taken.truncate(taken);
        Some(text)
    }

    /// Its names are in the binder's scope, from `first` on.
    fn with(&mut self, with: &ast::With, first: usize) -> Option<String> {
        self.indent += INDENT;
        let ctes = self.each(with.ctes.iter().enumerate(), |it, (at, cte)| {
            let visible = first + if with.recursive { with.ctes.len() } else { at };
            let later = it.binder.scope.ctes.split_off(visible);
            let text = it.cte(cte, first + at);
            it.binder.scope.ctes.extend(later);
            text
        })?;
        self.indent -= INDENT;
        let recursive = if with.recursive { "RECURSIVE " } else { "" };
        Some(format!(
            " WITH {recursive}{ctes}{}",
            Self::line(self.indent)
        ))
    }

    fn cte(&mut self, cte: &ast::Cte, place: usize) -> Option<String> {
        let ast::Statement::Query(query) = &cte.statement else {
            return None;
        };
        // Inside the query, `*` leaves out the columns that SEARCH and CYCLE add.
        let added = usize::from(cte.search.is_some()) + 2 * usize::from(cte.cycle.is_some());
        let bound = self
            .binder
            .scope
            .ctes
            .get(place)
            .map(|it| it.state.clone())
            .filter(|_| added > 0);
        if let Some(CteState::Bound(columns)) = bound.clone() {
            let (width, tracked) = (columns.len() - added, Vec::new());
            self.binder.scope.ctes[place].state = CteState::Working {
                columns,
                width,
                tracked,
            };
        }
        let mut text = quoted(&cte.name);
        if !cte.columns.is_empty() {
            text += &format!("({})", name_list(&cte.columns));
        }
        text += match cte.materialized {
            Some(true) => " AS MATERIALIZED",
            Some(false) => " AS NOT MATERIALIZED",
            None => " AS",
        };
        let line = Self::line(self.indent);
        text += &format!(" ({line}{}{line})", self.query(query, Columns::NAMED)?);
        if let Some(bound) = bound {
            self.binder.scope.ctes[place].state = bound;
        }
        Some(text + &self.tracking(cte)?)
    }

    fn tracking(&mut self, cte: &ast::Cte) -> Option<String> {
        let mut text = String::new();
        if let Some(search) = &cte.search {
            let way = if search.breadth_first {
                "BREADTH"
            } else {
                "DEPTH"
            };
            text += &format!(
                " SEARCH {way} FIRST BY {} SET {}",
                name_list(&search.columns),
                quoted(&search.sequence)
            );
        }
        if let Some(cycle) = &cte.cycle {
            text += &format!(
                " CYCLE {} SET {}",
                name_list(&cycle.columns),
                quoted(&cycle.mark)
            );
            let marks = vec![
                self.binder.expr(&cycle.found).ok()?,
                self.binder.expr(&cycle.otherwise).ok()?,
            ];
            let (marks, _) = self.binder.unify("CYCLE", marks).ok()?;
            let (found, otherwise) = (self.bare(&marks[0])?, self.bare(&marks[1])?);
            if (&*found, &*otherwise) != ("true", "false") {
                text += &format!(" TO {found} DEFAULT {otherwise}");
            }
            text += &format!(" USING {}", quoted(&cycle.path));
        }
        Some(text)
    }

    fn values(&mut self, query: &ast::Query) -> Option<String> {
        let Plan::Values { rows, .. } = self.binder.query(query).ok()?.plan else {
            return None;
        };
        self.indent += INDENT;
        let rows = self.each(&rows, |it, row| {
            let cells = row
                .iter()
                .map(|cell| Some(it.bare(cell)? + &it.row_cast(cell)));
            Some(format!(
                "({})",
                cells.collect::<Option<Vec<_>>>()?.join(",")
            ))
        })?;
        Some(format!(" VALUES {rows}"))
    }

    /// A set operation with its ORDER BY and LIMIT.
    fn combination(&mut self, query: &ast::Query, columns: Columns) -> Option<String> {
        let bound = self.binder.typed_query(query).ok()?.columns;
        let types: Vec<Type> = bound.iter().map(|column| column.expr.ty).collect();
        let mut text = self.set_operation(
            query,
            Columns {
                types: &types,
                ..columns
            },
        )?;
        let order = self.binder.order_by(&query.order_by, &bound).ok()?;
        if !order.is_empty() {
            text += &self.clause("  ORDER BY ");
            text += &self.each(order, |_, (key, direction)| match key {
                Key::Output(at) => Some(format!("{}{}", at + 1, direction_text(direction))),
                Key::Expr(_) => None,
            })?;
        }
        Some(text + &self.limit(query)?)
    }

    fn set_operation(&mut self, query: &ast::Query, columns: Columns) -> Option<String> {
        let QueryBody::SetOperation {
            operator,
            all,
            left,
            right,
        } = &query.body
        else {
            return None;
        };
        let line = Self::line(self.indent);
        let left = match plain_operation(left) {
            Some(own) if own == (*operator, *all) => self.set_operation(left, columns)? + &line,
            Some(_) => format!("({}{line}) ", self.inner_operation(left, columns)?),
            None => self.term(left, columns)? + &line,
        };
        let columns = Columns {
            are_named: false,
            ..columns
        };
        let right = match plain_operation(right) {
            Some(_) => format!("({}{line})", self.inner_operation(right, columns)?),
            None => line + &self.term(right, columns)?,
        };
        let keyword = match operator {
            SetOperator::Union => "UNION",
            SetOperator::Intersect => "INTERSECT",
            SetOperator::Except => "EXCEPT",
        };
        Some(format!(
            "{left}{keyword} {}{right}",
            if *all { "ALL " } else { "" }
        ))
    }

    fn inner_operation(&mut self, query: &ast::Query, columns: Columns) -> Option<String> {
        self.indent += INDENT;
        let text = Self::line(self.indent) + &self.set_operation(query, columns)?;
        self.indent -= INDENT;
        Some(text)
    }

    fn term(&mut self, query: &ast::Query, columns: Columns) -> Option<String> {
        let text = self.query(query, columns)?;
        Some(if has_clauses(query) {
            format!("({text})")
        } else {
            text
        })
    }

    fn select(
        &mut self,
        select: &ast::Select,
        query: &ast::Query,
        items: Vec<String>,
        columns: Columns,
    ) -> Option<String> {
        self.indent += INDENT;
        let locks = self.locks(query, &items)?;
        let from = self.sources(&select.from, items)?;
        for (name, window) in &select.windows {
            let window = self.binder.complete_window(window).ok()?;
            self.binder
                .level()
                .named_windows
                .push((name.clone(), window));
        }
        let mut outputs = self.binder.outputs(&select.items).ok()?;
        let mut text = " SELECT".to_owned();
        let list = self.select_list(&mut outputs, columns)?;
        text += &match &select.distinct {
            Distinct::No => String::new(),
            Distinct::Rows => " DISTINCT".to_owned(),
            Distinct::On(keys) => {
                let keys = self.each(keys, |it, written| {
                    match it.binder.key("DISTINCT ON", written, &outputs).ok()? {
                        Key::Output(at) => it.key(&outputs[at].expr),
                        Key::Expr(key) => it.key(&key),
                    }
                })?;
                format!(" DISTINCT ON ({keys})")
            }
        };
        if !list.is_empty() {
            text += &format!(" {list}");
        }
        text += &from;
        text += &self.condition("  WHERE ", select.filter.as_ref())?;
        if !select.group_by.is_empty() {
            // Here the name of a column comes before that of an output.
            let hiding = take(&mut self.outputs);
            text += &self.clause("  GROUP BY ");
            text += if select.group_distinct {
                "DISTINCT "
            } else {
                ""
            };
            text += &self.each(&select.group_by, |it, item| {
                it.group_item(item, &mut outputs, false)
            })?;
            self.outputs = hiding;
        }
        text += &self.condition(" HAVING ", select.having.as_ref())?;
        if !select.windows.is_empty() {
            let windows = self.named_windows()?;
            text += &self.clause("  WINDOW ");
            text += &self.each(windows, |_, (name, window)| {
                Some(format!("{name} AS {window}"))
            })?;
        }
        Some(text + &self.order_by(&query.order_by, &outputs)? + &self.limit(query)? + &locks)
    }

    /// Gives each output its type and the name that is printed.
    pub(super) fn select_list(
        &mut self,
        outputs: &mut [ItemColumn],
        columns: Columns,
    ) -> Option<String> {
        for (at, output) in outputs.iter_mut().enumerate() {
            if output.expr.ty == Type::UNKNOWN {
                let ty = columns.types.get(at).copied().unwrap_or(Type::TEXT);
                output.expr = self.binder.implicit(output.expr.clone(), ty).ok()?;
            }
            if let Some(name) = columns.names.get(at) {
                output.name.clone_from(name);
            }
        }
        self.outputs = outputs.to_vec();
        let mut entries = Vec::new();
        for output in outputs {
            let entry = self.print(&output.expr)? + &self.row_cast(&output.expr);
            let name = quoted(&output.name);
            let is_implied = match output
                .expr
                .as_slot()
                .and_then(|slot| self.columns.get(&slot))
            {
                Some(column) => column.name == name && column.bytewise == output.expr.bytewise,
                None => !columns.are_named && output.name == "?column?",
            };
            entries.push(if is_implied {
                entry
            } else {
                format!("{entry} AS {name}")
            });
        }
        Some(self.lines(&entries))
    }

    pub(super) fn condition(
        &mut self,
        keyword: &str,
        written: Option<&ast::Expr>,
    ) -> Option<String> {
        let Some(written) = written else {
            return Some(String::new());
        };
        let bound = self.binder.condition(keyword, written).ok()?;
        Some(self.clause(keyword) + &self.bare(&bound)?)
    }

    /// A single key has parentheses only as one of several sets.
    fn group_item(
        &mut self,
        item: &GroupItem,
        outputs: &mut [ItemColumn],
        is_set: bool,
    ) -> Option<String> {
        let mut unit = |it: &mut Self, written: &ast::Expr, is_set: bool| {
            let mut keys = Vec::new();
            it.binder.group_unit(written, outputs, &mut keys).ok()?;
            let text = it.each(&keys, Self::key)?;
            Some(if is_set || keys.len() > 1 {
                format!("({text})")
            } else {
                text
            })
        };
        Some(match item {
            GroupItem::Expr(written) => unit(self, written, is_set)?,
            GroupItem::Empty => "()".to_owned(),
            GroupItem::Rollup(units) => format!(
                "ROLLUP({})",
                self.each(units, |it, written| unit(it, written, false))?
            ),
            GroupItem::Cube(units) => format!(
                "CUBE({})",
                self.each(units, |it, written| unit(it, written, false))?
            ),
            GroupItem::Sets(sets) => format!(
                "GROUPING SETS ({})",
                self.each(sets, |it, set| it.group_item(set, outputs, true))?
            ),
        })
    }

    fn order_by(&mut self, written: &[ast::OrderBy], outputs: &[ItemColumn]) -> Option<String> {
        if written.is_empty() {
            return Some(String::new());
        }
        let keys = self.binder.order_by(written, outputs).ok()?;
        let keys = self.each(keys, |it, (key, direction)| {
            let key = match &key {
                Key::Output(at) => &outputs[*at].expr,
                Key::Expr(key) => key,
            };
            Some(it.key(key)? + direction_text(direction))
        })?;
        Some(self.clause("  ORDER BY ") + &keys)
    }

    fn limit(&mut self, query: &ast::Query) -> Option<String> {
        let Plan::Limit(limit) = self.binder.limit(Plan::Unit, query, &[]).ok()? else {
            return Some(String::new());
        };
        let mut text = String::new();
        if let Some(offset) = &limit.offset {
            text += &(self.clause(" OFFSET ") + &self.bare(offset)?);
        }
        if let Some(count) = &limit.count {
            let is_all = count.as_constant().is_some_and(|it| it.is_null());
            let count = if is_all {
                "ALL".to_owned()
            } else {
                self.bare(count)?
            };
            text += &self.clause(&match query.with_ties {
                true => format!(" FETCH FIRST ({count}) ROWS WITH TIES"),
                false => format!(" LIMIT {count}"),
            });
        }
        Some(text)
    }

    /// The `FOR UPDATE` clause. It is printed only if FROM has one item, as the bound query no
    /// longer says which of several it names.
    fn locks(&self, query: &ast::Query, items: &[String]) -> Option<String> {
        let (lock, item) = match (&query.locking[..], items) {
            ([], _) => return Some(String::new()),
            ([lock], [item]) => (lock, quoted(item)),
            _ => return None,
        };
        let wait = match lock.wait {
            LockWait::Wait => "",
            LockWait::NoWait => " NOWAIT",
            LockWait::SkipLocked => " SKIP LOCKED",
        };
        Some(self.clause(&format!(" {} OF {item}{wait}", keywords(lock.strength))))
    }
}
