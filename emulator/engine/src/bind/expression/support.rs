//! The functions that aggregates and casts call: choosing them, and typing each call.

use std::sync::Arc;

use emulator_types::{Body, CastContext, Error, Result, Type, Value, find_cast, lookup, parse};

use super::overload::Bindings;
use crate::bind::{Binder, Context, Purpose, shape_of};
use crate::catalog::{AggregateMode, Cast, Function, Support, Use, recorded};
use crate::plan::{Comparison, Conversion, Derived, Folding, Parameters, Signature, Step, Steps};

/// Whether a value of one type can stand for the other with no work.
pub(crate) fn is_binary_coercible(session: &dyn Context, from: Type, to: Type) -> bool {
    let catalog = session.catalog();
    let base = catalog.base_of(from);
    let is_integer = |ty| matches!(ty, Type::INT2 | Type::INT4);
    let is_free = |cast: emulator_types::Cast| {
        cast.function.is_none() && cast.context == CastContext::Implicit
    };
    [from, base, Type::ANY].contains(&to)
        || (to == Type::RECORD && catalog.is_row_type(base))
        || (to.is_polymorphic()
            && Binder::new(session, Purpose::Define, Parameters::default())
                .bindings(&[to], &[from])
                .is_some())
        || (!is_integer(base) && find_cast(base, to).is_some_and(is_free))
}

/// The best of the functions for arguments that may themselves be polymorphic, and what it returns.
pub(crate) fn choose_support(
    session: &dyn Context,
    candidates: Vec<Arc<Function>>,
    given: &[Type],
) -> Option<(Arc<Function>, Type)> {
    let binder = Binder::new(session, Purpose::Define, Parameters::default());
    let fit = |function: Arc<Function>| {
        let inputs = Some(function.input_types()).filter(|it| it.len() == given.len())?;
        let pairs = inputs.into_iter().zip(given.iter().copied());
        // A polymorphic type that is given for itself says nothing of what it stands for.
        let is_open =
            |(declared, given): &(Type, Type)| declared == given && given.is_polymorphic();
        let is_all_open = pairs
            .clone()
            .all(|it| is_open(&it) || !it.0.is_polymorphic());
        let pairs = pairs.filter(|it| {
            !(is_open(it)
                && (is_all_open || matches!(it.0, Type::ANYARRAY | Type::ANYCOMPATIBLEARRAY)))
        });
        let (declared, given): (Vec<_>, Vec<_>) = pairs.unzip();
        let pairs = || declared.iter().zip(&given);
        if !pairs().all(|(to, from)| {
            *to == Type::ANY || to.is_polymorphic() || binder.converts(*from, *to)
        }) {
            return None;
        }
        let bound = binder.bindings(&declared, &given)?;
        // What a polymorphic type stands for must itself take each argument as it is.
        let is_direct = pairs().all(|(to, from)| {
            binder
                .resolve_polymorphic(*to, &bound)
                .is_ok_and(|to| is_binary_coercible(session, *from, to))
                || !to.is_polymorphic()
                || from.is_polymorphic()
        });
        if !is_direct {
            return None;
        }
        let returns = match declared.iter().any(|ty| ty.is_polymorphic()) {
            true => binder
                .resolve_polymorphic(function.returns, &bound)
                .unwrap_or(function.returns),
            false => function.returns,
        };
        let distance = pairs()
            .filter(|(to, from)| to != from)
            .map(|(to, _)| if to.is_preferred() { 2 } else { 3 });
        Some((distance.sum::<usize>(), function, returns))
    };
    let best = candidates
        .into_iter()
        .filter_map(fit)
        .min_by_key(|it| it.0)?;
    Some((best.1, best.2))
}

/// A built-in function, with the name or the symbol under which the engine has it as its body.
pub(crate) fn runnable(function: &Function) -> Result<Arc<Function>> {
    let (name, inputs) = (function.name.as_str(), function.input_types());
    let is_there = |name: &str| {
        lookup(name).iter().any(|it| {
            it.args == inputs
                && !it.is_lacking
                && !it.variadic
                && matches!(it.body, Body::Scalar(_))
        })
    };
    let compares = matches!(inputs[..], [a, b] if a.has_equality() && (a == b || [a, b].iter().all(|it| matches!(*it, Type::INT2 | Type::INT4 | Type::INT8))));
    let operator = recorded::rows_of("pg_operator").find(|it| it.oid("oprcode") == function.oid);
    let body = match operator.map(|it| it.text("oprname")) {
        _ if is_there(name) => name,
        Some(symbol)
            if is_there(symbol) || (compares && Comparison::from_symbol(symbol).is_some()) =>
        {
            symbol
        }
        _ if compares && name.ends_with("larger") => "greatest",
        _ if compares && name.ends_with("smaller") => "least",
        _ => return Err(Error::unsupported(format!("function {name}"))),
    };
    Ok(Arc::new(Function {
        body: body.into(),
        ..function.clone()
    }))
}

/// How a cast that SQL made converts, if the context allows it.
pub fn declared_cast(
    session: &dyn Context,
    cast: &Cast,
    typmod: i32,
    context: CastContext,
) -> Option<Conversion> {
    let needed = match cast.context {
        'i' => CastContext::Implicit,
        'a' => CastContext::Assignment,
        _ => CastContext::Explicit,
    };
    if needed > context {
        return None;
    }
    let Some(function) = &cast.function else {
        return Some(Conversion::Text(cast.target, -1));
    };
    let function = function.get(session.catalog()).ok()?.clone();
    let count = function.inputs().count();
    let others = [
        Value::from(typmod),
        Value::from(context == CastContext::Explicit),
    ];
    let signature = Signature {
        args: [cast.source, Type::INT4, Type::BOOL]
            .into_iter()
            .take(count)
            .collect(),
        returns: if function.returns.is_polymorphic() {
            cast.target
        } else {
            function.returns
        },
        shape: shape_of(session, cast.target),
    };
    Some(Conversion::Function(
        Box::new(Step {
            function,
            signature,
        }),
        others.into_iter().take(count - 1).collect(),
    ))
}

impl Binder<'_> {
    /// Notes that a conversion needs a cast that SQL made, if it does.
    pub fn note_cast(&mut self, from: Type, to: Type) {
        let catalog = self.catalog;
        let (from, to) = (catalog.base_of(from), catalog.base_of(to));
        let of_elements = || catalog.cast(catalog.element_of(from)?, catalog.element_of(to)?);
        if catalog.has_auxiliaries(crate::catalog::AuxiliaryClass::Cast)
            && let Some((oid, cast)) = catalog.cast(from, to).or_else(of_elements)
        {
            self.note_use(Use::Object(oid));
            if let Some(Support::Declared(function)) = cast.function {
                self.called.push(function);
            }
        }
    }

    /// How to compute a call of this function, if it is an aggregate.
    pub fn folding(
        &self,
        function: &Function,
        bound: &Bindings,
        call: &Signature,
        collation: Derived,
    ) -> Result<Option<Arc<Folding>>> {
        let Some(aggregate) = &function.aggregate else {
            return Ok(None);
        };
        let steps = |mode| self.steps(mode, bound, call, collation);
        Ok(Some(Arc::new(Folding {
            plain: steps(&aggregate.plain)?,
            moving: aggregate.moving.as_ref().map(steps).transpose()?,
        })))
    }

    fn steps(
        &self,
        mode: &AggregateMode,
        bound: &Bindings,
        call: &Signature,
        collation: Derived,
    ) -> Result<Steps> {
        let state = self.resolve_polymorphic(mode.state, bound)?;
        let types = [&[state], &call.args[..]].concat();
        let step = |function: &Support, args: &[Type], returns| -> Result<Step> {
            let shape = call
                .shape
                .clone()
                .filter(|_| returns == call.returns)
                .or_else(|| shape_of(self.session, returns));
            Ok(Step {
                function: super::collation::collated_function(
                    function.get(self.catalog)?,
                    collation,
                ),
                signature: Signature {
                    args: args.to_vec(),
                    returns,
                    shape,
                },
            })
        };
        let read = |text: &String| parse(text, self.catalog.base_of(state), self.session);
        let finish = |it| {
            step(
                it,
                if mode.has_extra { &types } else { &types[..1] },
                call.returns,
            )
        };
        Ok(Steps {
            initial: mode.initial.as_ref().map(read).transpose()?.into(),
            transition: step(&mode.transition, &types, state)?,
            inverse: mode
                .inverse
                .as_ref()
                .map(|it| step(it, &types, state))
                .transpose()?,
            finish: mode.finish.as_ref().map(finish).transpose()?,
            is_read_only: mode.modify == 'r',
        })
    }
}
