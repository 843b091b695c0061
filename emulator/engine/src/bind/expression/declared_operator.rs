//! Operators that SQL made, which compete with Postgres's own for a symbol.

use std::sync::Arc;

use emulator_syntax::ast::QualifiedName;
use emulator_types::{Result, Type, bail};

use super::overload::{Arguments, Candidate, Mismatch};
use crate::bind::Binder;
use crate::catalog::{
    Auxiliary, AuxiliaryClass, Function, Oid, PG_CATALOG, Parameter, ParameterMode, Use, recorded,
};
use crate::plan::{Callee, Comparison, Expr, Spelling};

/// An operator that won, and how its function is called.
pub struct Chosen {
    operator: Oid,
    candidate: Candidate,
}

/// The same function, for resolution to see with just these operands.
fn taking(function: &Function, operands: &[Type]) -> Callee {
    let parameter = |ty: &Type| Parameter {
        name: None,
        ty: *ty,
        mode: ParameterMode::In,
        default: None,
    };
    Callee::User(Arc::new(Function {
        oid: 0,
        parameters: operands.iter().map(parameter).collect(),
        ..function.clone()
    }))
}

impl Binder<'_> {
    /// The operators that a symbol may mean, each with its place on the search path, and the place
    /// of Postgres's own.
    #[expect(clippy::type_complexity)]
    fn visible_operators(
        &self,
        written: &str,
    ) -> Result<(Vec<(usize, &Arc<Auxiliary>)>, Option<usize>)> {
        if let Some(pins) = self.pins() {
            let pinned = pins.functions.get(written).into_iter().flatten();
            return Ok((
                pinned
                    .filter_map(|oid| Some((0, self.catalog.get(*oid)?)))
                    .collect(),
                Some(1),
            ));
        }
        let name = written.rsplit_once('.').map_or_else(
            || QualifiedName::bare(written),
            |(schema, symbol)| QualifiedName::new(schema, symbol),
        );
        let mut all = self
            .catalog
            .auxiliaries(AuxiliaryClass::Operator, &name.name)
            .peekable();
        if all.peek().is_none() {
            return Ok((Vec::new(), None));
        }
        let schemas = self.existing_schemas_for(&name)?;
        let place = |schema: Oid| schemas.iter().position(|it| *it == schema);
        Ok((
            all.filter_map(|it| Some((place(it.schema)?, it))).collect(),
            place(PG_CATALOG),
        ))
    }

    /// The operands of each built-in operator with this symbol.
    fn built_in_operands(&self, symbol: &str) -> Vec<Vec<Type>> {
        let rows = recorded::rows_of("pg_operator").filter(|it| it.text("oprname") == symbol);
        let operands = |row: recorded::Record| {
            ["oprleft", "oprright"]
                .iter()
                .map(|it| Type(row.oid(it)))
                .filter(|ty| ty.0 != 0)
                .collect()
        };
        let is_installed = |extension: Option<&str>| {
            extension.is_some() && self.catalog.builtin_schema(extension).is_some()
        };
        let of_extensions = emulator_types::lookup(symbol)
            .iter()
            .filter(|it| is_installed(it.extension))
            .map(|it| it.args.clone());
        let compared = Type::ALL.iter().filter(|ty| {
            Comparison::from_symbol(symbol).is_some()
                && ty.element().is_none()
                && is_installed(ty.extension())
        });
        rows.map(operands)
            .chain(of_extensions)
            .chain(compared.map(|ty| vec![*ty; 2]))
            .collect()
    }

    /// The operator that SQL made which these operands choose, unless they choose a built-in one.
    pub fn declared_operator(&self, written: &str, args: &[Expr]) -> Result<Option<Chosen>> {
        if !self.catalog.has_auxiliaries(AuxiliaryClass::Operator) {
            return Ok(None);
        }
        let (mut visible, built_in_place) = self.visible_operators(written)?;
        visible.retain(|(_, it)| it.types().len() == args.len());
        let mut found = Vec::new();
        for (place, it) in &visible {
            if let Some(function) = it.operator().and_then(|it| it.function.as_ref()) {
                found.push((*place, Callee::User(function.get(self.catalog)?.clone())));
            }
        }
        let given: Vec<Type> = args.iter().map(|it| it.ty).collect();
        let symbol = written.rsplit('.').next().unwrap_or(written);
        if visible.iter().any(|(_, it)| {
            it.types() == given && it.operator().is_some_and(|it| it.function.is_none())
        }) {
            let mut words: Vec<_> = given.iter().map(|ty| self.type_name(*ty)).collect();
            words.insert(words.len() - 1, symbol.into());
            bail!(
                UNDEFINED_FUNCTION,
                "operator is only a shell: {}",
                words.join(" ")
            );
        }
        let Some((_, Callee::User(model))) = found.first().cloned() else {
            return Ok(None);
        };
        let mut all: Vec<_> = visible.iter().map(|(_, it)| it.types()).collect();
        if let Some(place) = built_in_place {
            let operands = self.built_in_operands(symbol);
            found.extend(
                operands
                    .iter()
                    .filter(|it| it.len() == args.len())
                    .map(|it| (place, taking(&model, it))),
            );
            all.extend(operands);
        }
        // A literal beside a typed operand is first taken to have that type.
        let mut types = given.clone();
        if let [Type::UNKNOWN, known] | [known, Type::UNKNOWN] = given[..] {
            let mut assumed = [known, self.catalog.base_of(known)]
                .map(|ty| vec![ty; 2])
                .into_iter();
            types = assumed.find(|it| all.contains(it)).unwrap_or(types);
        }
        match self.choose(
            found,
            &Arguments {
                types,
                names: Vec::new(),
                variadic: true,
            },
        ) {
            Ok(candidate) => {
                let Callee::User(function) = &candidate.callee else {
                    return Ok(None);
                };
                let calls_it = |it: &Auxiliary| {
                    it.operator()
                        .and_then(|it| it.function.as_ref())
                        .is_some_and(|it| it.oid() == function.oid)
                };
                let operator = visible
                    .iter()
                    .filter(|it| calls_it(it.1))
                    .min_by_key(|it| it.0)
                    .map(|it| it.1.oid);
                Ok(operator.map(|operator| Chosen {
                    operator,
                    candidate,
                }))
            }
            Err(Mismatch::None) => Ok(None),
            Err(mismatch) => Err(self.no_operator(symbol, &given, mismatch)),
        }
    }

    pub fn apply_operator(
        &mut self,
        written: &str,
        Chosen {
            operator,
            candidate,
        }: Chosen,
        args: Vec<Expr>,
    ) -> Result<Expr> {
        self.pin(|pins| {
            let pinned = pins.functions.entry(written.to_owned()).or_default();
            if !pinned.contains(&operator) {
                pinned.push(operator);
            }
        });
        self.note_use(Use::Object(operator));
        if let Callee::User(function) = &candidate.callee {
            self.called.push(function.oid);
        }
        let returns_set = candidate.callee.returns_set();
        let spelling = Spelling {
            operator: Some(operator),
            ..Spelling::default()
        };
        let call = self.apply(candidate, args, false, spelling)?;
        if returns_set {
            self.plain_call(&Default::default(), call)
        } else {
            Ok(call)
        }
    }
}
