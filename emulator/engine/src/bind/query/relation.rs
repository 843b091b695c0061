//! Reading a named relation: a table under its policies, a view's query, a system catalog.

use std::sync::Arc;

use emulator_syntax::ast::{self, LockMode};
use emulator_types::{Result, Type, bail, error};

use super::BoundQuery;
use super::locking::locked;

use crate::bind::scope::{Item, ItemColumn, Origin, Scope};
use crate::bind::{Binder, Purpose};
use crate::catalog::{
    Definition, KeySource, Oid, PolicyCommand, Privileges, Relation, RelationKind,
};
use crate::plan::{Access, Computed, ComputedKey, Expr, Op, Plan, RowMark, Scan, Slot};

impl Binder<'_> {
    pub fn table(&mut self, table: &ast::TableRef) -> Result<(Plan, Item)> {
        let name = &table.name;
        let named = match name.schema {
            None => self
                .cte_source(&name.name)?
                .or_else(|| self.transition_source(&name.name)),
            Some(_) => None,
        };
        let (plan, item) = match named {
            Some(source) => source,
            None => {
                let relation = self.find_relation(name)?;
                let alias = table.alias.as_ref().map_or(&name.name, |alias| &alias.name);
                let lock = self.level().lock_on(Some(alias));
                let (plan, mut item) = self
                    .relation_source(&relation, lock.as_ref(), table.only)
                    .map_err(|error| error.at(name.position))?;
                item.name = Some(name.name.clone());
                let is_empty = table.only && relation.partition_key.is_some();
                (
                    plan.filter(
                        is_empty
                            .then(|| Expr::constant(false, Type::BOOL))
                            .into_iter()
                            .collect(),
                    ),
                    item,
                )
            }
        };
        Ok((plan, item.aliased(table.alias.as_ref())?))
    }

    /// A scan that puts each column in its slot, by position.
    pub fn scan(&mut self, table: &Arc<Relation>, slots: &[Slot], row_id: Slot) -> Plan {
        let columns = table
            .live_columns()
            .map(|(position, _)| (position, slots[position]))
            .collect();
        let (mut computed_keys, mut predicates) = (Vec::new(), Vec::new());
        for index in &table.indexes {
            if let Some(predicate) = &index.predicate
                && let Ok(predicate) = self.stored_expr(predicate, table.owner, &[slots])
            {
                predicates.push((index.oid, predicate));
            }
            for (position, key) in index.keys.iter().enumerate() {
                // A key that cannot be bound is only an index that goes unused.
                if let KeySource::Expression(definition) = &key.source
                    && let Ok(expr) = self.stored_expr(definition, table.owner, &[slots])
                {
                    let index = index.oid;
                    computed_keys.push(ComputedKey {
                        index,
                        position,
                        expr,
                    });
                }
            }
        }
        Plan::Scan(Box::new(Scan {
            table: table.clone(),
            columns,
            stages: [0; 2],
            members: Vec::new(),
            row_id: Some(row_id),
            computed_keys,
            predicates,
            access: Access::Whole,
            cutoff: None,
        }))
    }

    fn transition_source(&mut self, name: &str) -> Option<(Plan, Item)> {
        let transition = self
            .session
            .transition_relation(name)
            .filter(|_| self.scope.is_statement)?;
        let table = self.catalog.relation(transition)?;
        self.program.reusable = false;
        let slots = self.new_slots(table.columns.len());
        let item = Item {
            name: Some(name.to_owned()),
            ..self.relation_item(table, &slots, None)
        };
        Some((
            Plan::Computed {
                source: Computed::Transition(name.to_owned()),
                slots,
            },
            item,
        ))
    }

    /// The relation's columns, read from `slots` by position.
    pub fn relation_item(
        &mut self,
        relation: &Arc<Relation>,
        slots: &[Slot],
        access: Option<usize>,
    ) -> Item {
        let mut columns = Vec::with_capacity(slots.len());
        for (position, name) in self.column_names(relation) {
            let (column, slot) = (&relation.columns[position], &slots[position]);
            if column.dropped {
                continue;
            }
            let mut expr = Expr::slot(*slot, column.ty).with_typmod(column.typmod);
            self.inherit_collation(&mut expr, Some(column));
            columns.push(ItemColumn {
                hidden: name.is_none(),
                name: name.unwrap_or_else(|| column.name.clone()),
                expr,
                origin: Some(Origin {
                    relation: relation.oid,
                    position,
                    access,
                }),
            });
        }
        let item = Item::new(Some(relation.name.clone()), columns);
        Item {
            relation: Some(relation.clone()),
            row_type: relation.row_type(),
            ..item
        }
    }

    fn relation_source(
        &mut self,
        relation: &Arc<Relation>,
        lock: Option<&ast::Locking>,
        only: bool,
    ) -> Result<(Plan, Item)> {
        let access = self.new_access(relation);
        self.accesses[access].require(Privileges::SELECT, []);
        if lock.is_some() {
            self.accesses[access].require(Privileges::UPDATE, []);
            self.program.writes.get_or_insert("SELECT FOR UPDATE");
        }
        let mode = lock.map_or(LockMode::AccessShare, |_| LockMode::RowShare);
        self.lock_relation(relation.oid, mode);
        let mut slots = self.new_slots(relation.columns.len());
        let (name, row_id) = (&relation.name, self.new_slot());
        let heirs = self.heirs_of(relation, only);
        let table_oid = (!heirs.is_empty()).then(|| self.new_slot());
        let plan = match relation.kind {
            _ if table_oid.is_some() && lock.is_some() => {
                return Err(crate::bind::inheritance::unsupported("locking the rows of"));
            }
            _ if let Some(table_oid) = table_oid => {
                self.family_scan(relation, &heirs, &slots, [row_id, table_oid])?
            }
            RelationKind::Composite => bail!(WRONG_OBJECT_TYPE, "cannot open relation \"{name}\""),
            RelationKind::MaterializedView | RelationKind::Sequence
                if lock.is_some() && self.purpose != Purpose::Define =>
            {
                bail!(
                    WRONG_OBJECT_TYPE,
                    "cannot lock rows in {} \"{name}\"",
                    relation.kind.noun()
                )
            }
            _ if self.purpose == Purpose::Define => Plan::Values {
                rows: Vec::new(),
                slots: [&slots[..], &[row_id]].concat(),
            },
            RelationKind::System => Plan::Computed {
                source: Computed::System(relation.oid, Vec::new()),
                slots: slots.clone(),
            },
            RelationKind::Sequence => Plan::Computed {
                source: Computed::Sequence(relation.oid),
                slots: slots.clone(),
            },
            RelationKind::View => {
                let bound = self.view_query(relation, lock)?;
                slots = bound
                    .columns
                    .iter()
                    .filter_map(|column| column.expr.as_slot())
                    .collect();
                bound.plan
            }
            _ if relation.unpopulated => {
                let error = error!(
                    OBJECT_NOT_IN_PREREQUISITE_STATE,
                    "materialized view \"{name}\" has not been populated"
                );
                return Err(error.with_hint("Use the REFRESH MATERIALIZED VIEW command."));
            }
            _ => {
                let commands = [PolicyCommand::Update, PolicyCommand::Select];
                let policies = self.row_filters(
                    relation,
                    &slots,
                    self.scope.role,
                    &commands[usize::from(lock.is_none())..],
                )?;
                self.row_marks.extend(lock.map(|lock| RowMark {
                    table: relation.clone(),
                    slots: slots.clone(),
                    row_id,
                    strength: lock.strength,
                    wait: lock.wait,
                }));
                self.scan(relation, &slots, row_id).filter(policies)
            }
        };
        let mut system = self.system_columns(relation, &slots, Some(row_id), None)?;
        if let Some((slot, column)) =
            table_oid.zip(system.iter_mut().find(|it| it.name == "tableoid"))
        {
            column.expr = Expr::slot(slot, Type::OID);
        }
        Ok((
            plan,
            Item {
                system,
                ..self.relation_item(relation, &slots, Some(access))
            },
        ))
    }

    /// The system columns of the row in `slots`. `ctid` is a number that grows as rows are written,
    /// and `xmax` is 0 unless its slot says that ON CONFLICT updated the row.
    pub fn system_columns(
        &mut self,
        table: &Relation,
        slots: &[Slot],
        row_id: Option<Slot>,
        xmax: Option<Slot>,
    ) -> Result<Vec<ItemColumn>> {
        let oid = match table.partition_key {
            Some(_) => self.partition_of_row(table, slots)?,
            None => Expr::constant(table.oid, Type::OID),
        };
        let oid = ItemColumn::new("tableoid", oid);
        if table.kind == RelationKind::System {
            return Ok(vec![oid]);
        }
        if !table.has_rows() {
            return Ok(Vec::new());
        }
        let xmax = xmax.map_or(Expr::constant(0, Type::XID), |slot| {
            Expr::slot(slot, Type::XID)
        });
        let ctid = row_id.map(|slot| ItemColumn::new("ctid", Expr::slot(slot, Type::INT8)));
        let others = [ItemColumn::new("xmax", xmax), oid];
        Ok(ctid.into_iter().chain(others).collect())
    }

    /// The identifier of the partition that holds the row in `slots`.
    fn partition_of_row(&mut self, table: &Relation, slots: &[Slot]) -> Result<Expr> {
        let mut branches = Vec::new();
        for child in self.catalog.partitions(table.oid) {
            if let Some(partition) = &child.partition {
                branches.push(self.stored_expr(&partition.condition, self.scope.role, &[slots])?);
                branches.push(self.partition_of_row(child, slots)?);
            }
        }
        branches.push(Expr::constant(table.oid, Type::OID));
        Ok(Expr::new(Op::Case, branches, Type::OID))
    }

    pub fn view_query(
        &mut self,
        view: &Relation,
        lock: Option<&ast::Locking>,
    ) -> Result<BoundQuery> {
        let mut bound = self.in_view(view, |binder, query| {
            binder.typed_query(&locked(query, lock))
        })?;
        if view.security_barrier() {
            bound.plan = Plan::Barrier(Box::new(bound.plan));
        }
        Ok(bound)
    }

    /// Binds a view's query, with the rights of its owner unless it says otherwise.
    pub fn in_view<T>(
        &mut self,
        view: &Relation,
        work: impl FnOnce(&mut Self, &ast::Query) -> Result<T>,
    ) -> Result<T> {
        let Some(definition) = &view.query else {
            bail!(WRONG_OBJECT_TYPE, "\"{}\" is not a view", view.name);
        };
        let restricted = self
            .session
            .setting_text("restrict_nonsystem_relation_kind");
        if self.purpose != Purpose::Define && restricted.is_some_and(|kinds| kinds.contains("view"))
        {
            bail!(
                OBJECT_NOT_IN_PREREQUISITE_STATE,
                "access to non-system view \"{}\" is restricted",
                view.name
            );
        }
        if self.expanding.contains(&view.oid) {
            bail!(
                INVALID_OBJECT_DEFINITION,
                "infinite recursion detected in rules for relation \"{}\"",
                view.name
            );
        }
        let role = if view.security_invoker() {
            self.session.current_role()
        } else {
            view.owner
        };
        self.expanding.push(view.oid);
        let result =
            self.in_definition(definition, role, |binder| work(binder, definition.query()?));
        self.expanding.pop();
        result
    }

    pub fn in_definition<T>(
        &mut self,
        definition: &Definition,
        role: Oid,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.in_scope(Scope::of_definition(definition.pins(), role), work)
    }
}
