//! Calls of aggregates.

use emulator_syntax::ast;
use emulator_types::{Body, Result, Type, bail, error};

use crate::bind::Binder;
use crate::bind::scope::Clause;
use crate::plan::{AggregateCall, Callee, Direction, Expr, Op, Slot};

impl Binder<'_> {
    /// Finishes a call of a name that some aggregate has. `references` are the counts of column
    /// references from before its arguments were bound.
    pub fn maybe_aggregate(
        &mut self,
        call: &ast::FunctionCall,
        found: Vec<(usize, Callee)>,
        args: Vec<Expr>,
        references: Vec<usize>,
    ) -> Result<Expr> {
        let applied = self.apply_function(call, found, args)?;
        let Op::Call(bound) = &applied.op else {
            return Ok(applied);
        };
        if !bound.callee.is_aggregate() {
            return self.plain_call(call, applied);
        }
        let name = &call.name;
        let is_ordered_set =
            matches!(bound.callee, Callee::Builtin(it) if matches!(it.body, Body::OrderedSet(_)));
        match (is_ordered_set, call.within_group) {
            (true, false) => bail!(
                WRONG_OBJECT_TYPE,
                "WITHIN GROUP is required for ordered-set aggregate {name}"
            ),
            (false, true) => bail!(
                WRONG_OBJECT_TYPE,
                "{name} is not an ordered-set aggregate, so it cannot have WITHIN GROUP"
            ),
            _ if applied.args.is_empty() && !call.star => {
                bail!(
                    WRONG_OBJECT_TYPE,
                    "{name}(*) must be used to call a parameterless aggregate function"
                )
            }
            _ => {}
        }
        let aggregate = AggregateCall {
            hypothetical: None,
            call: (**bound).clone(),
            direct: if is_ordered_set { call.args.len() } else { 0 },
            distinct: call.distinct,
            filter: self.aggregate_filter(call)?,
            order: self.aggregate_order(call, &applied.args)?,
            args: applied.args.clone(),
        };
        let depth = self.owning_level(&references);
        Ok(applied.like(Op::Slot(self.add_aggregate(depth, aggregate)?), Vec::new()))
    }

    /// An aggregate belongs to the innermost query whose columns it reads. `before` has the counts
    /// of column references from before its arguments were bound.
    pub(super) fn owning_level(&self, before: &[usize]) -> usize {
        let counts = self.reference_counts();
        (0..before.len())
            .rfind(|at| counts[*at] != before[*at])
            .unwrap_or(counts.len().saturating_sub(1))
    }

    /// The innermost query whose columns these read.
    pub(super) fn level_read(&self, exprs: &[Expr]) -> Option<usize> {
        self.scope.levels.iter().rposition(|level| {
            let columns = || level.items.iter().flat_map(|item| &item.columns);
            exprs.iter().any(|expr| {
                expr.reads(&mut |slot| columns().any(|it| it.expr.as_slot() == Some(slot)))
            })
        })
    }

    pub fn aggregate_filter(&mut self, call: &ast::FunctionCall) -> Result<Option<Expr>> {
        let bind =
            |filter| self.in_clause(Clause::Plain("FILTER"), |it| it.condition("FILTER", filter));
        call.filter.as_ref().map(bind).transpose()
    }

    fn aggregate_order(
        &mut self,
        call: &ast::FunctionCall,
        args: &[Expr],
    ) -> Result<Vec<(Expr, Direction)>> {
        if call.distinct {
            args.iter().try_for_each(|arg| self.require_equality(arg))?;
        }
        let mut order = Vec::new();
        for (at, key) in call.order_by.iter().enumerate() {
            let expr = match args.get(call.args.len() + at).filter(|_| call.within_group) {
                Some(converted) => converted.clone(),
                None => self.expr(&key.expr).and_then(|it| self.typed(it))?,
            };
            let is_written_cast = |it: &Expr| matches!(&it.op, Op::Cast(cast) if cast.explicit);
            let is_argument = |arg: &Expr| match &arg.op {
                Op::Cast(cast) if !cast.explicit && arg.args[0] == expr => true,
                _ => *arg == expr && (is_written_cast(arg) == is_written_cast(&expr)),
            };
            if call.distinct && !args.iter().any(is_argument) {
                bail!(
                    INVALID_COLUMN_REFERENCE,
                    "in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list"
                );
            }
            let direction = self.direction(key, &expr)?;
            order.push((expr, direction));
        }
        Ok(order)
    }

    pub(super) fn add_aggregate(&mut self, depth: usize, aggregate: AggregateCall) -> Result<Slot> {
        self.level();
        self.allow_aggregate(depth, "aggregate functions")?;
        let (direct, keys) = aggregate.args.split_at(aggregate.direct);
        if !direct.is_empty()
            && self
                .level_read(keys)
                .is_some_and(|own| self.level_read(direct) > Some(own))
        {
            bail!(
                GROUPING_ERROR,
                "outer-level aggregate cannot contain a lower-level variable in its direct arguments"
            );
        }
        let level = &self.scope.levels[depth];
        let reads = |slots: Vec<Slot>| aggregate.args.iter().any(|arg| arg.reads_any(&slots));
        if reads(level.aggregates.iter().map(|it| it.0).collect()) {
            bail!(GROUPING_ERROR, "aggregate function calls cannot be nested");
        }
        if reads(
            level
                .windows
                .iter()
                .flat_map(|it| &it.calls)
                .map(|it| it.0)
                .collect(),
        ) {
            bail!(
                GROUPING_ERROR,
                "aggregate function calls cannot contain window function calls"
            );
        }
        if reads(
            level
                .set_calls
                .iter()
                .flatten()
                .map(|it| it.slots[0])
                .collect(),
        ) {
            let error = error!(
                FEATURE_NOT_SUPPORTED,
                "aggregate function calls cannot contain set-returning function calls"
            );
            return Err(error.with_hint(
                "You might be able to move the set-returning function into a LATERAL FROM item.",
            ));
        }
        if let Some((slot, _)) = level
            .aggregates
            .iter()
            .find(|(_, known)| *known == aggregate)
        {
            return Ok(*slot);
        }
        let slot = self.new_slot();
        self.scope.levels[depth].aggregates.push((slot, aggregate));
        Ok(slot)
    }

    fn allow_aggregate(&self, depth: usize, what: &str) -> Result<()> {
        match self.scope.levels[depth].clause {
            Clause::Output
            | Clause::Having
            | Clause::WindowDefinition
            | Clause::WindowArguments => Ok(()),
            clause => bail!(
                GROUPING_ERROR,
                "{what} are not allowed in {}",
                clause.name()
            ),
        }
    }

    pub fn grouping_call(&mut self, args: &[ast::Expr]) -> Result<Expr> {
        self.level();
        let references = self.reference_counts();
        let args = self.exprs(args)?;
        let (slot, depth) = (self.new_slot(), self.owning_level(&references));
        self.allow_aggregate(depth, "grouping operations")?;
        self.scope.levels[depth].groupings.push((slot, args));
        Ok(Expr::slot(slot, Type::INT4))
    }

    /// Whether a type, and all that it is made of, can be grouped and sorted.
    pub(super) fn is_sortable(&self, ty: Type) -> bool {
        let base = self
            .catalog
            .base_of(self.catalog.element_of(ty).unwrap_or(ty));
        match crate::bind::shape_of(self.session, base) {
            Some(shape) => shape.types.iter().all(|field| self.is_sortable(*field)),
            None => base.has_equality(),
        }
    }

    fn require_operator(&self, expr: &Expr, kind: &str) -> Result<()> {
        if let crate::plan::Derived::Conflict(a, b) = expr.collation {
            let hint = "You can choose the collation by applying the COLLATE clause to one or both expressions.";
            return Err(self.collation_mismatch("implicit", a, b).with_hint(hint));
        }
        // Transaction identifiers wrap around, so Postgres can group them but not sort them.
        if self.is_sortable(expr.ty) && (kind, expr.ty) != ("ordering", Type::XID) {
            return Ok(());
        }
        let ty = self.type_name(expr.ty);
        Err(error!(
            UNDEFINED_FUNCTION,
            "could not identify an {kind} operator for type {ty}"
        )
        .at(expr.position))
    }

    pub fn require_equality(&self, expr: &Expr) -> Result<()> {
        self.require_operator(expr, "equality")
    }

    pub fn direction(&self, key: &ast::OrderBy, expr: &Expr) -> Result<Direction> {
        self.require_operator(expr, "ordering")?;

        Ok(Direction {
            descending: key.descending,
            nulls_first: key.nulls_first.unwrap_or(key.descending),
            bytewise: expr.bytewise,
        })
    }
}
