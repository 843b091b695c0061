//! Calls of functions.

use std::sync::Arc;

use emulator_syntax::ast::{self, QualifiedName};
use emulator_types::{CastContext, Category, Error, RecordShape, Result, Type, bail, error};

use super::overload::{Arguments, Bindings, Candidate, Mismatch};
use crate::bind::scope::Clause;
use crate::bind::{Binder, shape_of};
use crate::catalog::{Function, FunctionKind, Parameter};
use crate::plan::{Call, Callee, Expr, FunctionSource, Op, Signature, Spelling};

/// The parameters that a call writes arguments for. CALL has a placeholder for each output too.
pub fn passed(function: &Function) -> impl Iterator<Item = &Parameter> {
    let is_procedure = function.kind == FunctionKind::Procedure;
    function
        .parameters
        .iter()
        .filter(move |it| is_procedure || it.mode.is_input())
}

impl Binder<'_> {
    pub fn call(&mut self, call: &ast::FunctionCall) -> Result<Expr> {
        if call.over.is_some() {
            return self.window_call(call);
        }
        if let Some(function) = super::hypothetical::function_of(call) {
            return self.hypothetical_call(call, function);
        }
        let found = self.find_functions(&call.name, FunctionKind::Function)?;
        let may_aggregate = found.iter().any(|(_, callee)| callee.is_aggregate());
        let references = may_aggregate.then(|| self.reference_counts());
        let args = self.arguments(call)?;
        if found.is_empty()
            && let Some(special) = self.special_call(call, &args)?
        {
            return Ok(special);
        }
        const MOST_ARGUMENTS: usize = 100;
        if call.args.len() > MOST_ARGUMENTS {
            bail!(
                TOO_MANY_ARGUMENTS,
                "cannot pass more than {MOST_ARGUMENTS} arguments to a function"
            );
        }
        if let Some(references) = references {
            return self.maybe_aggregate(call, found, args, references);
        }
        let expr = self.apply_function(call, found, args)?;
        self.plain_call(call, expr)
    }

    /// Finishes a call that turned out to be of no aggregate.
    pub fn plain_call(&mut self, call: &ast::FunctionCall, expr: Expr) -> Result<Expr> {
        let name = &call.name;
        let clauses = [
            (call.star, format!("{name}(*)")),
            (call.distinct, "DISTINCT".to_owned()),
            (call.within_group, "WITHIN GROUP".to_owned()),
            (!call.order_by.is_empty(), "ORDER BY".to_owned()),
            (call.filter.is_some(), "FILTER".to_owned()),
        ];
        if let Some((_, clause)) = clauses.iter().find(|(written, _)| *written) {
            bail!(
                WRONG_OBJECT_TYPE,
                "{clause} specified, but {name} is not an aggregate function"
            );
        }
        match &expr.op {
            Op::Call(bound) if bound.callee.returns_set() => self.set_call(expr),
            _ => Ok(expr),
        }
    }

    /// The arguments, and after them the sort keys of WITHIN GROUP.
    pub fn arguments(&mut self, call: &ast::FunctionCall) -> Result<Vec<Expr>> {
        let ordered = call
            .order_by
            .iter()
            .filter(|_| call.within_group)
            .map(|key| &key.expr);
        call.args
            .iter()
            .map(|arg| &arg.value)
            .chain(ordered)
            .map(|arg| self.expr(arg))
            .collect()
    }

    /// The functions that only the binder can answer.
    fn special_call(&mut self, call: &ast::FunctionCall, args: &[Expr]) -> Result<Option<Expr>> {
        Ok(match (call.name.name.as_str(), args) {
            ("merge_action", []) => {
                let slot = self
                    .scope
                    .levels
                    .iter()
                    .find_map(|level| level.merge_action);
                slot.map(|slot| Expr::slot(slot, Type::TEXT))
            }
            (name, _) if super::window::is_window_function(name) && !call.within_group => {
                bail!(
                    WRONG_OBJECT_TYPE,
                    "window function {name} requires an OVER clause"
                )
            }
            _ => None,
        })
    }

    /// Calls a function of `pg_catalog`.
    pub fn builtin(&mut self, name: &str, args: Vec<Expr>) -> Result<Expr> {
        let call = ast::FunctionCall {
            name: QualifiedName::new("pg_catalog", name),
            ..Default::default()
        };
        let found = self.find_functions(&call.name, FunctionKind::Function)?;
        self.apply_function(&call, found, args)
    }

    /// Chooses among the functions that were found, and gives the call of that one.
    pub fn apply_function(
        &mut self,
        call: &ast::FunctionCall,
        found: Vec<(usize, Callee)>,
        mut args: Vec<Expr>,
    ) -> Result<Expr> {
        let names: Vec<&str> = call
            .args
            .iter()
            .filter_map(|arg| arg.name.as_deref())
            .collect();
        if call
            .args
            .iter()
            .skip_while(|arg| arg.name.is_none())
            .any(|arg| arg.name.is_none())
        {
            bail!(
                SYNTAX_ERROR,
                "positional argument cannot follow named argument"
            );
        }
        if let Some(name) = names
            .iter()
            .find(|name| names.iter().filter(|it| it == name).count() > 1)
        {
            bail!(SYNTAX_ERROR, "argument name \"{name}\" used more than once");
        }
        // The name of a type around an untyped literal is a cast, whatever functions have that name.
        let is_cast = names.is_empty()
            && matches!(&args[..], [only] if only.ty == Type::UNKNOWN && only.as_constant().is_some())
            && Type::by_name(&call.name.name).is_some()
            && !found
                .iter()
                .any(|(_, callee)| matches!(callee, Callee::User(_)));
        let found = if is_cast { Vec::new() } else { found };
        let types = args.iter().map(|arg| arg.ty).collect();
        let written = Arguments {
            types,
            names,
            variadic: call.variadic,
        };
        let mismatch = match self.choose(found, &written) {
            Ok(candidate) => {
                self.note_call(&call.name, &candidate.callee);
                let positional = args.len() - written.names.len();
                let names = written.names.iter().map(|name| (*name).to_owned());
                let named = names
                    .zip(candidate.places[positional..].iter().copied())
                    .collect();
                let spelling = Spelling {
                    keywords: call.sql_syntax,
                    positional,
                    named,
                    operator: None,
                };
                return self.apply(candidate, args, call.variadic, spelling);
            }
            Err(mismatch) => mismatch,
        };
        if args.len() == 1 && written.names.is_empty() {
            let arg = args.remove(0);
            if self
                .shape(&arg)
                .is_some_and(|shape| shape.position(&call.name.name).is_some())
            {
                return self.field(arg, &call.name.name);
            }
            if let Some(ty) = self
                .find_type(&call.name)?
                .filter(|ty| !self.catalog.is_row_type(*ty) && !self.catalog.is_row_type(arg.ty))
                && let Ok(cast) = self.try_coerce(arg.clone(), (ty, -1), CastContext::Explicit)?
            {
                return Ok(cast);
            }
        }
        Err(self.no_function(&call.name, &written, mismatch))
    }

    fn no_function(&self, name: &QualifiedName, written: &Arguments, mismatch: Mismatch) -> Error {
        let unnamed = written.types.len() - written.names.len();
        let described =
            written
                .types
                .iter()
                .enumerate()
                .map(|(at, ty)| match at.checked_sub(unnamed) {
                    Some(at) => format!("{} => {}", written.names[at], self.type_name(*ty)),
                    None => self.type_name(*ty),
                });
        let call = format!("{name}({})", described.collect::<Vec<_>>().join(", "));
        if mismatch == Mismatch::Ambiguous {
            return error!(AMBIGUOUS_FUNCTION, "function {call} is not unique").with_hint(
                "Could not choose a best candidate function. You might need to add explicit type casts.",
            );
        }
        let procedures = self
            .find_functions(name, FunctionKind::Procedure)
            .unwrap_or_default();
        if self.choose(procedures, written).is_ok() {
            return error!(WRONG_OBJECT_TYPE, "{call} is a procedure")
                .with_hint("To call a procedure, use CALL.");
        }
        let is_known = !self
            .find_functions(name, FunctionKind::Function)
            .unwrap_or_default()
            .is_empty();
        if !is_known && crate::extensions::is_lacking(self.catalog, &name.name) {
            return Error::unsupported(format!("function {call}"));
        }
        error!(UNDEFINED_FUNCTION, "function {call} does not exist").with_hint(
            "No function matches the given name and argument types. You might need to add explicit type casts.",
        )
    }

    /// Converts the arguments, puts them in the parameters' order and fills in defaults.
    pub fn apply(
        &mut self,
        candidate: Candidate,
        args: Vec<Expr>,
        variadic: bool,
        spelling: Spelling,
    ) -> Result<Expr> {
        let Candidate {
            callee,
            places,
            declared,
            expanded,
            ..
        } = candidate;
        if let Callee::Builtin(builtin) = &callee
            && builtin.is_lacking
        {
            return Err(Error::unsupported(builtin.describe()));
        }
        let given: Vec<Type> = args.iter().map(|arg| arg.ty).collect();
        let bound = self.bindings(&declared, &given).unwrap_or_default();
        let mut placed: Vec<(usize, Expr)> = Vec::with_capacity(args.len());
        for ((arg, declared), place) in args.into_iter().zip(declared).zip(places) {
            let ty = self.resolve_polymorphic(declared, &bound)?;
            let stays = ty == Type::ANY || (ty == Type::RECORD && self.catalog.is_row_type(arg.ty));
            placed.push((place, if stays { arg } else { self.implicit(arg, ty)? }));
        }
        if expanded && matches!(callee, Callee::User(_)) {
            let last = placed.last().map_or(0, |last| last.0);
            let elements: Vec<Expr> = placed.split_off(last).into_iter().map(|it| it.1).collect();
            let element = elements[0].ty;
            let array = Expr::new(
                Op::Array {
                    element,
                    nested: false,
                },
                elements,
                self.array_type(element)?,
            );
            placed.push((last, array));
        }
        self.fill_defaults(&callee, &bound, &mut placed)?;
        placed.sort_by_key(|(place, _)| *place);
        let args: Vec<Expr> = placed.into_iter().map(|(_, arg)| arg).collect();
        let spread = variadic && matches!(callee, Callee::Builtin(builtin) if builtin.variadic);
        if spread
            && args
                .last()
                .is_some_and(|last| self.catalog.category_of(last.ty) != Category::Array)
        {
            bail!(DATATYPE_MISMATCH, "VARIADIC argument must be an array");
        }

        let (returns, shape) = self.result_of(&callee, &bound, &args)?;
        let types = args.iter().map(|arg| arg.ty).collect();
        let signature = Signature {
            args: types,
            returns,
            shape: shape.clone(),
        };
        let (folding, callee) = match callee {
            Callee::User(function) => {
                let collation = crate::plan::Derived::among(&args);
                (
                    self.folding(&function, &bound, &signature, collation)?,
                    Callee::User(super::collation::collated_function(&function, collation)),
                )
            }
            other => (None, other),
        };
        let call = Op::Call(Box::new(Call {
            folding,
            callee,
            signature,
            spread,
            spelling,
        }));
        Ok(Expr {
            shape,
            ..Expr::new(call, args, returns)
        })
    }

    fn fill_defaults(
        &mut self,
        callee: &Callee,
        bound: &Bindings,
        placed: &mut Vec<(usize, Expr)>,
    ) -> Result<()> {
        let given: Vec<usize> = placed.iter().map(|(place, _)| *place).collect();
        match callee {
            Callee::Builtin(builtin) => {
                let first = builtin.args.len() - builtin.defaults.len();
                let defaults = (first..).zip(&builtin.defaults);
                for (place, text) in defaults.filter(|(place, _)| !given.contains(place)) {
                    let parsed =
                        emulator_syntax::parse_expression(text).map_err(Error::internal)?;
                    let (value, ty) = (
                        self.expr(&parsed)?,
                        self.resolve_polymorphic(builtin.args[place], bound)?,
                    );
                    placed.push((place, self.coerce(value, (ty, -1), CastContext::Explicit)?));
                }
            }
            Callee::User(function) => {
                for (place, parameter) in passed(function).enumerate() {
                    if let Some(default) = parameter
                        .default
                        .as_ref()
                        .filter(|_| !given.contains(&place))
                    {
                        let value = self.stored_expr(default, self.scope.role, &[])?;
                        let ty = self
                            .resolve_polymorphic(parameter.ty, bound)
                            .unwrap_or(value.ty);
                        placed.push((
                            place,
                            self.coerce(value, (ty, -1), CastContext::Assignment)?,
                        ));
                    }
                }
            }
            Callee::Session(_) => {}
        }
        Ok(())
    }

    /// The result's type, and its fields if it is a row.
    fn result_of(
        &self,
        callee: &Callee,
        bound: &Bindings,
        args: &[Expr],
    ) -> Result<(Type, Option<Arc<RecordShape>>)> {
        let returns = match callee {
            Callee::Builtin(builtin) => builtin.returns,
            Callee::Session(function) => function.returns,
            Callee::User(function) => function.returns,
        };
        let ty = self.resolve_polymorphic(returns, bound)?;
        let columns = output_columns(callee);
        if columns.len() < 2 {
            // A polymorphic result is made of the anonymous rows that went in.
            let passed_on = args.iter().find_map(|arg| arg.shape.clone());
            let is_anonymous =
                returns.is_polymorphic() && matches!(ty, Type::RECORD | Type::RECORD_ARRAY);
            return Ok((
                ty,
                passed_on
                    .filter(|_| is_anonymous)
                    .or_else(|| shape_of(self.session, ty)),
            ));
        }
        let types = columns
            .iter()
            .map(|(_, ty)| self.resolve_polymorphic(*ty, bound));
        let types = types.collect::<Result<_>>()?;
        let names = (1..).zip(&columns).map(|(number, (name, _))| match name {
            Some(name) => (*name).to_owned(),
            None => format!("column{number}"),
        });
        Ok((
            ty,
            Some(Arc::new(RecordShape::new(
                Type::RECORD,
                names.collect(),
                types,
            ))),
        ))
    }

    /// Moves a set-returning call out of its expression, which then reads one result at a time.
    fn set_call(&mut self, mut call: Expr) -> Result<Expr> {
        self.inherit_collation(&mut call, None);
        let clause = self.level().clause;
        if !matches!(clause, Clause::Output | Clause::GroupBy | Clause::Source(_)) {
            bail!(
                FEATURE_NOT_SUPPORTED,
                "set-returning functions are not allowed in {}",
                clause.name()
            );
        }
        let steps = &self.level().set_calls;
        let slot = match steps.iter().flatten().find(|known| known.expr == call) {
            Some(known) => known.slots[0],
            None => {
                let feeds =
                    |step: &Vec<FunctionSource>| step.iter().any(|it| call.reads_any(&it.slots));
                let step = steps
                    .iter()
                    .rposition(feeds)
                    .map_or(0, |feeding| feeding + 1);
                let slot = self.new_slot();
                let steps = &mut self.level().set_calls;
                steps.resize_with(steps.len().max(step + 1), Vec::new);
                steps[step].push(FunctionSource {
                    is_kept: false,
                    expr: call.clone(),
                    slots: vec![slot],
                    expand: false,
                });
                slot
            }
        };
        Ok(call.like(Op::Slot(slot), Vec::new()))
    }
}

/// The names and declared types of a function's OUT parameters.
pub fn output_columns(callee: &Callee) -> Vec<(Option<&str>, Type)> {
    let named = |(name, ty): &(&'static str, Type)| (Some(*name), *ty);
    match callee {
        Callee::Builtin(builtin) => builtin.columns.iter().map(named).collect(),
        Callee::Session(function) => function.columns.iter().map(named).collect(),
        Callee::User(function) => function
            .outputs()
            .map(|it| (it.name.as_deref(), it.ty))
            .collect(),
    }
}
