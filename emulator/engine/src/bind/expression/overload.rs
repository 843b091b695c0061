//! Choosing among the functions or operators of one name, by the rules of Postgres's chapter 10.

use emulator_types::{Category, Result, Type, bail};

use super::coerce::wider_type;
use crate::bind::Binder;
use crate::plan::Callee;

/// How the arguments of a call were written.
pub struct Arguments<'a> {
    pub types: Vec<Type>,
    /// Of the trailing arguments that have names.
    pub names: Vec<&'a str>,
    /// The last one is marked VARIADIC.
    pub variadic: bool,
}

/// A function that takes as many arguments as the call has.
pub struct Candidate {
    pub callee: Callee,
    /// For each argument, the parameter that it goes to, and the type that it must become.
    pub places: Vec<usize>,
    pub declared: Vec<Type>,
    /// The trailing arguments are the elements of a variadic parameter.
    pub expanded: bool,
    rank: usize,
}

/// Why no one candidate was chosen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mismatch {
    None,
    Ambiguous,
}

/// What the polymorphic types of one call stand for.
#[derive(Default)]
pub struct Bindings {
    element: Option<Type>,
    range: Option<Type>,
    compatible: Option<Type>,
}

/// A function's input parameters.
struct Inputs<'a> {
    types: Vec<Type>,
    names: Vec<&'a str>,
    required: usize,
    /// The type of each variadic argument.
    variadic: Option<Type>,
}

impl Binder<'_> {
    fn inputs<'c>(&self, callee: &'c Callee) -> Inputs<'c> {
        match callee {
            Callee::Builtin(builtin) => Inputs {
                types: builtin.args.clone(),
                names: builtin.arg_names.clone(),
                required: builtin.args.len() - builtin.defaults.len(),
                variadic: builtin.args.last().copied().filter(|_| builtin.variadic),
            },
            Callee::Session(function) => Inputs {
                types: function.args.to_vec(),
                names: Vec::new(),
                required: function.args.len(),
                variadic: None,
            },
            Callee::User(function) => {
                let parameters: Vec<_> = super::call::passed(function).collect();
                let last = parameters.last().filter(|_| function.is_variadic());
                Inputs {
                    types: parameters.iter().map(|it| it.ty).collect(),
                    names: parameters
                        .iter()
                        .map(|it| it.name.as_deref().unwrap_or_default())
                        .collect(),
                    required: parameters
                        .iter()
                        .take_while(|it| it.default.is_none())
                        .count(),
                    variadic: last.map(|last| match last.ty {
                        Type::ANYARRAY => Type::ANYELEMENT,
                        Type::ANYCOMPATIBLEARRAY => Type::ANYCOMPATIBLE,
                        array => self.catalog.element_of(array).unwrap_or(array),
                    }),
                }
            }
        }
    }

    fn candidate(&self, rank: usize, callee: Callee, call: &Arguments) -> Option<Candidate> {
        let inputs = self.inputs(&callee);
        let (count, arity) = (call.types.len(), inputs.types.len());
        let expanded =
            inputs.variadic.is_some() && !call.variadic && call.names.is_empty() && count >= arity;
        if count > arity && !expanded {
            return None;
        }
        let positional = count - call.names.len();
        let mut places: Vec<usize> = (0..positional).map(|at| at.min(arity - 1)).collect();
        for name in &call.names {
            let place = inputs.names.iter().position(|known| known == name)?;
            places.push(Some(place).filter(|place| *place >= positional)?);
        }
        if !(0..inputs.required).all(|place| places.contains(&place)) {
            return None;
        }
        let declared =
            places.iter().map(
                |place| match inputs.variadic.filter(|_| place + 1 == arity) {
                    Some(element) if expanded => element,
                    // A built-in declares the element type, and here it is given the array.
                    Some(element) if matches!(callee, Callee::Builtin(_)) => {
                        element.array().unwrap_or(element)
                    }
                    _ => inputs.types[*place],
                },
            );
        let declared = declared.collect();
        Some(Candidate {
            callee,
            places,
            declared,
            expanded,
            rank,
        })
    }

    pub fn choose(
        &self,
        mut found: Vec<(usize, Callee)>,
        call: &Arguments,
    ) -> Result<Candidate, Mismatch> {
        // Among built-ins an exact match wins, and an operator may have a hundred others to try.
        let is_exact = |callee: &Callee| matches!(callee, Callee::Builtin(it) if it.args == call.types && !it.variadic && it.defaults.is_empty());
        if call.names.is_empty()
            && !call.types.iter().any(|ty| ty.is_polymorphic())
            && found.iter().all(|it| matches!(it.1, Callee::Builtin(_)))
            && found.iter().any(|it| is_exact(&it.1))
        {
            found.retain(|it| is_exact(&it.1));
        }
        let all = found
            .into_iter()
            .filter_map(|(rank, callee)| self.candidate(rank, callee, call));
        let mut all: Vec<Candidate> = all
            .filter(|it| self.accepts(&it.declared, &call.types))
            .collect();
        // Of two with the same types, the one earlier on the search path, or not variadic, wins.
        let standing = |it: &Candidate| (it.rank, it.expanded);
        let standings: Vec<_> = all
            .iter()
            .map(|it| (it.declared.clone(), standing(it)))
            .collect();
        all.retain(|it| {
            !standings
                .iter()
                .any(|(types, other)| *types == it.declared && *other < standing(it))
        });
        if all.iter().any(|it| it.declared == call.types) {
            all.retain(|it| it.declared == call.types);
        }
        if all.len() > 1 {
            let types: Vec<Type> = call
                .types
                .iter()
                .map(|ty| self.catalog.base_of(*ty))
                .collect();
            self.narrow(&mut all, &types);
        }
        match all.len() {
            0 => Err(Mismatch::None),
            1 => Ok(all.remove(0)),
            _ => Err(Mismatch::Ambiguous),
        }
    }

    fn narrow(&self, all: &mut Vec<Candidate>, types: &[Type]) {
        let category = |ty| self.catalog.category_of(ty);
        keep_best(all, types, |given, declared| given == declared);
        keep_best(all, types, |given, declared| {
            given == declared || (declared.is_preferred() && category(declared) == category(given))
        });
        let unknown: Vec<usize> = (0..types.len())
            .filter(|at| types[*at] == Type::UNKNOWN)
            .collect();
        let choices: Option<Vec<_>> = unknown
            .iter()
            .map(|at| self.category_for_literal(all, *at))
            .collect();
        if let Some(choices) = choices {
            let fits = |it: &Candidate| {
                unknown
                    .iter()
                    .zip(&choices)
                    .all(|(at, (chosen, preferred))| {
                        category(it.declared[*at]) == *chosen
                            && (!preferred || it.declared[*at].is_preferred())
                    })
            };
            if all.iter().any(fits) {
                all.retain(fits);
            }
        }
        let mut known = types.iter().filter(|ty| **ty != Type::UNKNOWN);
        if let Some(first) = known.next()
            && all.len() > 1
            && known.all(|ty| ty == first)
        {
            let assumed = vec![*first; types.len()];
            if all
                .iter()
                .filter(|it| self.accepts(&it.declared, &assumed))
                .count()
                == 1
            {
                all.retain(|it| self.accepts(&it.declared, &assumed));
            }
        }
    }

    /// The category that a literal at one position takes, and whether a preferred type is on offer.
    fn category_for_literal(&self, all: &[Candidate], at: usize) -> Option<(Category, bool)> {
        let category = |it: &Candidate| self.catalog.category_of(it.declared[at]);
        let first = category(all.first()?);
        let chosen = if all.iter().any(|it| category(it) == Category::String) {
            Category::String
        } else {
            all.iter()
                .all(|it| category(it) == first)
                .then_some(first)?
        };
        Some((
            chosen,
            all.iter()
                .any(|it| category(it) == chosen && it.declared[at].is_preferred()),
        ))
    }

    fn accepts(&self, declared: &[Type], given: &[Type]) -> bool {
        let passes = |(declared, given): (&Type, &Type)| {
            matches!(*given, Type::UNKNOWN)
                || *declared == Type::ANY
                || declared.is_polymorphic()
                || self.converts(*given, *declared)
        };
        declared.iter().zip(given).all(passes) && self.bindings(declared, given).is_some()
    }

    /// `None` when the arguments disagree about a polymorphic type.
    pub fn bindings(&self, declared: &[Type], given: &[Type]) -> Option<Bindings> {
        let mut bound = Bindings::default();
        let mut compatible = Vec::new();
        let agree =
            |known: &mut Option<Type>, ty: Type| (*known.get_or_insert(ty) == ty).then_some(());
        for (declared, given) in declared
            .iter()
            .zip(given)
            .filter(|(_, given)| **given != Type::UNKNOWN)
        {
            let base = self.catalog.base_of(*given);
            match *declared {
                Type::ANYELEMENT | Type::ANYNONARRAY | Type::ANYENUM => {
                    agree(&mut bound.element, *given)?
                }
                Type::ANYARRAY => agree(&mut bound.element, self.catalog.element_of(base)?)?,
                Type::ANYRANGE | Type::ANYMULTIRANGE => {
                    let range = if *declared == Type::ANYRANGE {
                        base
                    } else {
                        base.multirange_member()?
                    };
                    agree(&mut bound.element, range.range_subtype()?)?;
                    agree(&mut bound.range, range)?;
                }
                Type::ANYCOMPATIBLE | Type::ANYCOMPATIBLENONARRAY => compatible.push(*given),
                Type::ANYCOMPATIBLEARRAY => compatible.push(self.catalog.element_of(base)?),
                Type::ANYCOMPATIBLERANGE | Type::ANYCOMPATIBLEMULTIRANGE => {
                    let range = base.multirange_member().unwrap_or(base);
                    compatible.push(range.range_subtype()?);
                    agree(&mut bound.range, range)?;
                }
                _ => {}
            }
        }
        if let Some((first, rest)) = compatible.split_first() {
            let widen = |so_far, next: &Type| {
                if so_far == *next {
                    Some(so_far)
                } else {
                    wider_type(self.session, so_far, *next)
                }
            };
            let common = rest.iter().try_fold(*first, widen)?;
            bound.compatible = Some(
                compatible
                    .iter()
                    .all(|ty| self.converts(*ty, common))
                    .then_some(common)?,
            );
        }
        let is_array =
            |ty: Option<Type>| ty.is_some_and(|ty| self.catalog.element_of(ty).is_some());
        let is_enum = bound
            .element
            .is_some_and(|ty| self.catalog.category_of(ty) == Category::Enum);
        let is_refused = |ty: &Type| match *ty {
            Type::ANYNONARRAY => is_array(bound.element),
            Type::ANYCOMPATIBLENONARRAY => is_array(bound.compatible),
            Type::ANYARRAY => bound.element.is_some_and(|ty| self.catalog.is_array(ty)),
            Type::ANYCOMPATIBLEARRAY => {
                bound.compatible.is_some_and(|ty| self.catalog.is_array(ty))
            }
            Type::ANYCOMPATIBLERANGE | Type::ANYCOMPATIBLEMULTIRANGE => bound
                .range
                .is_some_and(|range| range.range_subtype() != bound.compatible),
            Type::ANYENUM => !is_enum,
            _ => false,
        };
        (!declared.iter().any(is_refused)).then_some(bound)
    }

    /// The actual type that a declared one stands for.
    pub fn resolve_polymorphic(&self, declared: Type, bound: &Bindings) -> Result<Type> {
        let compatible = bound.compatible.unwrap_or(Type::TEXT);
        let element = match declared {
            Type::ANYCOMPATIBLEARRAY => Some(compatible),
            Type::ANYARRAY => bound.element,
            _ => None,
        };
        let resolved = match declared {
            Type::ANYELEMENT | Type::ANYNONARRAY | Type::ANYENUM => bound.element,
            Type::ANYCOMPATIBLE | Type::ANYCOMPATIBLENONARRAY => Some(compatible),
            Type::ANYARRAY | Type::ANYCOMPATIBLEARRAY => {
                element.map(|it| self.array_type(it)).transpose()?
            }
            Type::ANYRANGE | Type::ANYCOMPATIBLERANGE => bound.range,
            Type::ANYMULTIRANGE | Type::ANYCOMPATIBLEMULTIRANGE => {
                bound.range.and_then(Type::multirange)
            }
            _ => Some(declared),
        };
        match resolved {
            Some(ty) => Ok(ty),
            None => bail!(
                DATATYPE_MISMATCH,
                "could not determine polymorphic type because input has type unknown"
            ),
        }
    }

    pub fn array_type(&self, element: Type) -> Result<Type> {
        match self.catalog.array_of(element) {
            Some(array) => Ok(array),
            None => bail!(
                UNDEFINED_OBJECT,
                "could not find array type for data type {}",
                self.type_name(element)
            ),
        }
    }
}

/// Keeps the candidates with the most typed arguments that pass the test.
fn keep_best(all: &mut Vec<Candidate>, types: &[Type], test: impl Fn(Type, Type) -> bool) {
    let score = |it: &Candidate| {
        let pairs = types.iter().zip(&it.declared);
        pairs
            .filter(|(given, declared)| **given != Type::UNKNOWN && test(**given, **declared))
            .count()
    };
    let best = all.iter().map(score).max();
    all.retain(|it| Some(score(it)) == best);
}
