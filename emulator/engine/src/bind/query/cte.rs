//! WITH: the order in which its queries are bound, and how each is read.

use emulator_syntax::ast::{self, Statement};
use emulator_types::{Result, bail, error};

use super::BoundQuery;
use crate::bind::scope::{CteName, CteState, Item, ItemColumn};
use crate::bind::{Binder, Purpose};
use crate::catalog::TriggerEvent;
use crate::plan::{Cte, Op, Plan};

impl Binder<'_> {
    /// Binds `body` with the names of a WITH clause in scope.
    pub fn with_ctes(
        &mut self,
        with: Option<&ast::With>,
        body: impl FnOnce(&mut Self) -> Result<BoundQuery>,
    ) -> Result<BoundQuery> {
        let Some(with) = with else { return body(self) };
        let outer = self.scope.ctes.len();
        self.declare_ctes(with)?;
        let mut bound = body(self)?;
        let names = self.scope.ctes.split_off(outer);
        if self.purpose == Purpose::Run {
            self.inline_ctes(with, &names, &mut bound.plan);
        }
        let correlated = names.iter().filter(|name| !name.depends.is_empty());
        let forget: Vec<usize> = correlated.map(|name| name.index).collect();
        if !forget.is_empty() {
            bound.plan = Plan::With {
                forget,
                input: Box::new(bound.plan),
            };
        }
        Ok(bound)
    }

    /// Binds the queries, and adds their names to the scope in the order written.
    pub fn declare_ctes(&mut self, with: &ast::With) -> Result<()> {
        for (at, cte) in with.ctes.iter().enumerate() {
            if with.ctes[..at].iter().any(|known| known.name == cte.name) {
                let error = error!(
                    DUPLICATE_ALIAS,
                    "WITH query name \"{}\" specified more than once", cte.name
                );
                return Err(error.at(cte.position));
            }
        }
        if !with.recursive {
            for cte in &with.ctes {
                let name = self
                    .cte(cte, None)
                    .map_err(|error| error.at(cte.position))?;
                self.scope.ctes.push(name);
            }
            return Ok(());
        }
        let first = self.scope.ctes.len();
        let unbound = with.ctes.iter().map(|cte| CteName::unbound(&cte.name));
        self.scope.ctes.extend(unbound);
        (0..with.ctes.len()).try_for_each(|at| self.recursive_cte(with, first, at))
    }

    /// Under RECURSIVE a query may read a later one. Binding then stops, and starts over once that
    /// one is bound.
    fn recursive_cte(&mut self, with: &ast::With, first: usize, at: usize) -> Result<()> {
        let (written, place) = (&with.ctes[at], first + at);
        while matches!(self.scope.ctes[place].state, CteState::Unbound) {
            let before = self.scope.ctes.clone();
            self.scope.ctes[place].state = CteState::Unreadable(misplaced_recursion(written));
            let error = match self.cte(written, Some(place)) {
                Ok(name) => {
                    self.scope.ctes[place] = name;
                    break;
                }
                Err(error) => error.at(written.position),
            };
            let is_wanted =
                |name: &CteName| matches!(name.state, CteState::Unbound) && name.references > 0;
            let mut siblings = self.scope.ctes[first..].iter().take(with.ctes.len());
            let Some(wanted) = siblings.position(is_wanted) else {
                return Err(error);
            };
            self.scope.ctes = before;
            self.scope.ctes[place].state = CteState::Unreadable(error!(
                FEATURE_NOT_SUPPORTED,
                "mutual recursion between WITH items is not implemented"
            ));
            self.nested(|binder| binder.recursive_cte(with, first, wanted))?;
            self.scope.ctes[place].state = CteState::Unbound;
        }
        Ok(())
    }

    /// Under RECURSIVE, `place` is where the query's own name is in the scope.
    fn cte(&mut self, written: &ast::Cte, place: Option<usize>) -> Result<CteName> {
        let index = self.program.ctes.len();
        self.program.ctes.push(Cte::default());
        let (bound, recursion) = match (&written.statement, place) {
            (Statement::Query(query), Some(place)) => {
                self.recursive_query(written, query, place, index)?
            }
            (Statement::Query(query), None) => (self.typed_query(query)?, None),
            _ if !self.scope.levels.is_empty() || !self.scope.is_statement => bail!(
                FEATURE_NOT_SUPPORTED,
                "WITH clause containing a data-modifying statement must be at the top level"
            ),
            (statement, _) => {
                self.require_no_rule(statement)?;
                (self.statement(statement, false)?, None)
            }
        };
        if recursion.is_none() && (written.search.is_some() || written.cycle.is_some()) {
            bail!(SYNTAX_ERROR, "WITH query is not recursive");
        }
        let modifies = !matches!(written.statement, Statement::Query(_));
        let slots = bound.columns.iter().filter_map(|it| it.expr.as_slot());
        let mut cte = Cte {
            plan: bound.plan,
            slots: slots.collect(),
            recursion,
            modifies,
        };
        let mut depends = cte.plan.free_slots(&[]);
        if let Some(recursion) = &mut cte.recursion {
            let free = recursion.step.free_slots(&[]).into_iter();
            depends.extend(free.filter(|slot| *slot != recursion.token));
        }
        self.program.ctes[index] = cte;
        let state = if modifies && bound.columns.is_empty() {
            CteState::Unreadable(error!(
                FEATURE_NOT_SUPPORTED,
                "WITH query \"{}\" does not have a RETURNING clause", written.name
            ))
        } else {
            CteState::Bound(renamed(written, bound.columns)?)
        };
        Ok(CteName {
            index,
            depends,
            state,
            ..CteName::unbound(&written.name)
        })
    }

    fn require_no_rule(&mut self, statement: &Statement) -> Result<()> {
        let (table, event) = match statement {
            Statement::Insert(it) => (&it.table, TriggerEvent::Insert),
            Statement::Update(it) => (&it.table, TriggerEvent::Update),
            Statement::Delete(it) => (&it.table, TriggerEvent::Delete),
            _ => return Ok(()),
        };
        match self
            .find_relation(&table.name)?
            .rules
            .iter()
            .find(|rule| rule.event == event)
        {
            Some(rule) => {
                let kind = if rule.condition.is_some() {
                    "conditional DO INSTEAD"
                } else {
                    "DO INSTEAD NOTHING"
                };
                bail!(
                    FEATURE_NOT_SUPPORTED,
                    "{kind} rules are not supported for data-modifying statements in WITH"
                )
            }
            None => Ok(()),
        }
    }

    /// As in Postgres, a query with no effects that is read once becomes a subquery there. Its
    /// columns are then computed only for the rows that are kept, and cannot fail on the others.
    fn inline_ctes(&mut self, with: &ast::With, names: &[CteName], body: &mut Plan) {
        for (written, name) in with.ctes.iter().zip(names) {
            let cte = &mut self.program.ctes[name.index];
            let is_kept =
                written.materialized == Some(true) || cte.modifies || cte.recursion.is_some();
            if name.references != 1 || is_kept || cte.plan.is_volatile() {
                continue;
            }
            let mut unplaced = Some(std::mem::take(cte));
            let mut place = |node: &mut Plan| {
                if let Plan::Cte { index, slots, .. } = node
                    && let Some(cte) = unplaced.take_if(|_| *index == name.index)
                    && let CteState::Bound(columns) = &name.state
                {
                    let values = columns.iter().map(|column| column.expr.clone());
                    *node = cte
                        .plan
                        .project(slots.iter().copied().zip(values).collect());
                }
            };
            body.for_each_node(&mut place);
            for sibling in names {
                self.program.ctes[sibling.index]
                    .plan
                    .for_each_node(&mut place);
            }
            self.program.ctes[name.index] = unplaced.unwrap_or_default();
        }
    }

    /// Reads the WITH query of that name, if there is one.
    pub fn cte_source(&mut self, name: &str) -> Result<Option<(Plan, Item)>> {
        let Some(place) = self.scope.ctes.iter().rposition(|cte| cte.name == name) else {
            return Ok(None);
        };
        let found = &mut self.scope.ctes[place];
        found.references += 1;
        let (index, depends) = (found.index, found.depends.clone());
        let (mut columns, own_width) = match found.state.clone() {
            CteState::Unbound => bail!(UNDEFINED_TABLE, "relation \"{name}\" does not exist"),
            CteState::Unreadable(error) => return Err(error),
            CteState::Working { columns, width, .. } => (columns, Some(width)),
            CteState::Bound(columns) => (columns, None),
        };
        let slots = self.new_slots(columns.len());
        for (column, slot) in columns.iter_mut().zip(&slots) {
            column.expr.op = Op::Slot(*slot);
        }
        let system = columns.split_off(own_width.unwrap_or(columns.len()));
        if let CteState::Working { tracked, .. } = &mut self.scope.ctes[place].state {
            *tracked = system.iter().map(|it| it.expr.clone()).collect();
            self.level().reads_working_table = true;
        }
        let plan = Plan::Cte {
            index,
            working: own_width.is_some(),
            slots,
            depends,
        };
        Ok(Some((
            plan,
            Item {
                system,
                ..Item::new(Some(name.to_owned()), columns)
            },
        )))
    }
}

/// The error for a query that reads itself anywhere but in a recursive term.
fn misplaced_recursion(cte: &ast::Cte) -> emulator_types::Error {
    let name = &cte.name;
    match &cte.statement {
        Statement::Query(query) => match query.body {
            ast::QueryBody::SetOperation {
                operator: ast::SetOperator::Union,
                ..
            } => error!(
                INVALID_RECURSION,
                "recursive reference to query \"{name}\" must not appear within its non-recursive term"
            ),
            _ => error!(
                INVALID_RECURSION,
                "recursive query \"{name}\" does not have the form non-recursive-term UNION [ALL] recursive-term"
            ),
        },
        _ => error!(
            INVALID_RECURSION,
            "recursive query \"{name}\" must not contain data-modifying statements"
        ),
    }
}

pub fn renamed(cte: &ast::Cte, mut columns: Vec<ItemColumn>) -> Result<Vec<ItemColumn>> {
    let (name, available, given) = (&cte.name, columns.len(), cte.columns.len());
    if given > available {
        bail!(
            INVALID_COLUMN_REFERENCE,
            "WITH query \"{name}\" has {available} columns available but {given} columns specified"
        );
    }
    for (column, name) in columns.iter_mut().zip(&cte.columns) {
        column.name.clone_from(name);
    }
    Ok(columns)
}
