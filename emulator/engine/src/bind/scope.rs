//! What names can refer to at one point of a statement.

use std::mem::replace;
use std::sync::Arc;

use emulator_syntax::ast;
use emulator_types::{Error, Result, Type, bail};

use super::Binder;
use super::names::Names;
use crate::catalog::{Oid, Pins, Relation};
use crate::plan::{AggregateCall, Expr, FunctionSource, Slot, Window};

/// A statement's own text, or the text of a view, policy or default that it brings in.
pub(super) struct Scope {
    /// The enclosing queries, outermost first.
    pub levels: Vec<Level>,
    pub ctes: Vec<CteName>,
    pub names: Names,
    /// Whose grants and policies apply to the tables named here.
    pub role: Oid,
    /// Whether parameters, variables and transition tables are visible.
    pub is_statement: bool,
}

impl Scope {
    pub fn of_statement(role: Oid) -> Self {
        Self {
            levels: Vec::new(),
            ctes: Vec::new(),
            names: Names::Live,
            role,
            is_statement: true,
        }
    }

    pub fn of_definition(pins: &Arc<Pins>, role: Oid) -> Self {
        Self {
            names: Names::Replay(pins.clone()),
            is_statement: false,
            ..Self::of_statement(role)
        }
    }
}

/// One query, with what its expressions have gathered.
#[derive(Default)]
pub(super) struct Level {
    pub items: Vec<Item>,
    /// Items that exist but cannot be named from here, for a better error.
    pub hidden: Vec<Item>,
    pub clause: Clause,
    /// How many column references have resolved here.
    pub references: usize,
    pub aggregates: Vec<(Slot, AggregateCall)>,
    /// The arguments of each `GROUPING(...)`.
    pub groupings: Vec<(Slot, Vec<Expr>)>,
    pub windows: Vec<Window>,
    pub named_windows: Vec<(String, ast::Window)>,
    /// Set-returning calls. Those of a later step take the results of an earlier one.
    pub set_calls: Vec<Vec<FunctionSource>>,
    pub locking: Vec<ast::Locking>,
    /// Whether its FROM has the working table of a recursive query.
    pub reads_working_table: bool,
    /// The slot of `merge_action()`.
    pub merge_action: Option<Slot>,
}

/// The part of a query that is being bound, which decides what may stand in it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Clause {
    /// The select list and ORDER BY.
    #[default]
    Output,
    Having,
    GroupBy,
    WindowDefinition,
    /// The arguments of a window function.
    WindowArguments,
    /// Takes set-returning calls, but no aggregates.
    Source(&'static str),
    /// Takes neither. Named as Postgres's messages name it.
    Plain(&'static str),
    /// Takes no subqueries either.
    Stored(&'static str),
}

impl Clause {
    pub fn name(self) -> &'static str {
        match self {
            Self::Output => "the select list",
            Self::Having => "HAVING",
            Self::GroupBy => "GROUP BY",
            Self::WindowDefinition => "window definitions",
            Self::WindowArguments => "window function arguments",
            Self::Source(name) | Self::Plain(name) | Self::Stored(name) => name,
        }
    }
}

/// A table, subquery, function or join in FROM.
#[derive(Clone)]
pub(super) struct Item {
    /// What qualifies its columns. A join has none unless it is given one.
    pub name: Option<String>,
    /// The relation that it reads.
    pub relation: Option<Arc<Relation>>,
    /// The relation's name as written, when an alias hides it.
    pub replaces: Option<String>,
    pub columns: Vec<ItemColumn>,
    /// Whether its columns can be named bare. Not under a join that has its own.
    pub unqualified: bool,
    pub row_type: Type,
    /// A function of a scalar type, whose whole row is its one value.
    pub is_scalar: bool,
    /// Null when an outer join found no row of it.
    pub present: Option<Slot>,
    /// `ctid` and its kin, which `*` leaves out.
    pub system: Vec<ItemColumn>,
}

#[derive(Clone)]
pub(super) struct ItemColumn {
    pub name: String,
    pub expr: Expr,
    pub origin: Option<Origin>,
    /// Added after the definition that is being bound was made.
    pub hidden: bool,
}

/// The column of a relation that a value is read from.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub relation: Oid,
    pub position: usize,
    /// Where to note that it was read.
    pub access: Option<usize>,
}

impl ItemColumn {
    pub fn new(name: impl Into<String>, expr: Expr) -> Self {
        Self {
            name: name.into(),
            expr,
            origin: None,
            hidden: false,
        }
    }
}

impl Item {
    pub fn new(name: Option<String>, columns: Vec<ItemColumn>) -> Self {
        Self {
            name,
            relation: None,
            replaces: None,
            columns,
            unqualified: true,
            row_type: Type::RECORD,
            is_scalar: false,
            present: None,
            system: Vec::new(),
        }
    }

    pub fn visible(&self) -> impl Iterator<Item = &ItemColumn> {
        self.columns.iter().filter(|column| !column.hidden)
    }

    /// The number of a table's row.
    pub fn row_id(&self) -> Option<Expr> {
        let column = self.system.iter().find(|column| column.name == "ctid")?;
        Some(column.expr.clone())
    }

    pub fn aliased(mut self, alias: Option<&ast::Alias>) -> Result<Self> {
        let Some(alias) = alias else { return Ok(self) };
        self.replaces = self.name.replace(alias.name.clone());
        let (available, given) = (self.visible().count(), alias.columns.len());
        if alias.name == ast::Alias::ONE_COLUMN && available != 1 {
            bail!(SYNTAX_ERROR, "subquery must return only one column");
        }
        if given > available {
            let name = &alias.name;
            bail!(
                INVALID_COLUMN_REFERENCE,
                "table \"{name}\" has {available} columns available but {given} columns specified"
            );
        }
        for (column, name) in self.columns.iter_mut().zip(&alias.columns) {
            column.name.clone_from(name);
        }
        Ok(self)
    }

    /// The same row under another name, by which alone its columns are reached.
    pub fn qualified_as(mut self, name: &str) -> Self {
        self.name = Some(name.to_owned());
        self.unqualified = false;
        self
    }
}

/// A common table expression that can be named.
#[derive(Clone)]
pub(super) struct CteName {
    pub name: String,
    pub index: usize,
    pub state: CteState,
    pub depends: Vec<Slot>,
    pub references: usize,
}

/// What reading a [`CteName`] gives.
#[derive(Clone)]
pub(super) enum CteState {
    /// A later query of WITH RECURSIVE.
    Unbound,
    Unreadable(Error),
    /// The working table, inside its own recursive term.
    Working {
        /// After the first `width` come those of SEARCH and CYCLE, which `*` leaves out here.
        columns: Vec<ItemColumn>,
        width: usize,
        /// Where the term reads those.
        tracked: Vec<Expr>,
    },
    Bound(Vec<ItemColumn>),
}

impl CteName {
    pub fn unbound(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            index: 0,
            state: CteState::Unbound,
            depends: Vec::new(),
            references: 0,
        }
    }
}

impl Binder<'_> {
    /// The innermost query.
    pub(super) fn level(&mut self) -> &mut Level {
        if self.scope.levels.is_empty() {
            self.scope.levels.push(Level::default());
        }
        let last = self.scope.levels.len() - 1;
        &mut self.scope.levels[last]
    }

    /// Binds inside a new query, which it gives back with what it gathered.
    pub(super) fn in_level<T>(
        &mut self,
        level: Level,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, Level)> {
        self.scope.levels.push(level);
        let result = work(self);
        let level = self.scope.levels.pop().unwrap_or_default();
        Ok((result?, level))
    }

    /// Binds one clause over the given items alone.
    pub(super) fn over<T>(
        &mut self,
        items: Vec<Item>,
        clause: Clause,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        Ok(self
            .in_level(
                Level {
                    items,
                    clause,
                    ..Level::default()
                },
                work,
            )?
            .0)
    }

    pub(super) fn in_clause<T>(
        &mut self,
        clause: Clause,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = replace(&mut self.level().clause, clause);
        let result = work(self);
        self.level().clause = outer;
        result
    }

    /// Binds another text, which sees nothing of the present one. Its positions mean nothing here.
    pub(super) fn in_scope<T>(
        &mut self,
        scope: Scope,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = replace(&mut self.scope, scope);
        let result = self.nested(work);
        self.scope = outer;
        result.map_err(|mut error: Error| {
            error.position = None;
            error
        })
    }
}
