//! `COLLATE`, and the collations that columns and domains give to expressions.

use std::sync::Arc;

use emulator_syntax::ast::{self, QualifiedName};
use emulator_types::{Category, Error, Result, Type, bail, error};

use super::is_bytewise_collation;
use crate::bind::{Binder, Context, Purpose};
use crate::catalog::{
    AuxiliaryClass, Catalog, Collation, Column, Function, Oid, PG_CATALOG, Use, recorded,
};
use crate::plan::{C_COLLATION, DEFAULT_COLLATION, Derived, Expr, Op, Parameters, Slot};

/// The one that the catalog keeps for a column with this derivation.
pub fn column_collation(name: &str, expr: &Expr) -> Result<Option<Collation>> {
    if matches!(expr.collation, Derived::Conflict(..) | Derived::Missing) {
        let error = error!(
            INDETERMINATE_COLLATION,
            "no collation was derived for column \"{name}\" with collatable type {}", expr.ty
        );
        return Err(error.with_hint("Use the COLLATE clause to set the collation explicitly."));
    }
    let named = |oid| {
        recorded::row_of("pg_collation", oid).map_or(Collation::Declared(oid), |it| {
            Collation::BuiltIn(it.text("collname").into())
        })
    };
    Ok(expr.collation.passed_on().oid().map(named))
}

/// One of English that is not listed stands as the database's own.
fn oid_of(collation: &Collation) -> Oid {
    match collation {
        Collation::Declared(oid) => *oid,
        Collation::BuiltIn(name) if name == "C" => C_COLLATION,
        Collation::BuiltIn(name) => {
            match recorded::rows_of("pg_collation").find(|it| it.text("collname") == name) {
                Some(listed) => listed.oid("oid"),
                None if is_bytewise_collation(name) == Ok(true) => C_COLLATION,
                None => DEFAULT_COLLATION,
            }
        }
    }
}

/// What a `COLLATE` clause on a value of this type names. `None` for `"default"`.
pub(crate) fn find_collation(
    session: &dyn Context,
    name: Option<&QualifiedName>,
    ty: Type,
) -> Result<Option<Collation>> {
    let Some(name) = name else { return Ok(None) };
    let mut binder = Binder::new(session, Purpose::Define, Parameters::default());
    let found = binder.find_collation(name)?;
    if binder
        .catalog
        .category_of(binder.catalog.element_of(ty).unwrap_or(ty))
        != Category::String
    {
        bail!(
            DATATYPE_MISMATCH,
            "collations are not supported by type {}",
            binder.type_name(ty)
        );
    }
    let is_default = found == Collation::BuiltIn("default".into())
        && binder.catalog.type_collation(ty).is_none();
    Ok((!is_default).then_some(found))
}

/// The collation of each column of a query.
pub(crate) fn result_collations(
    session: &dyn Context,
    query: &ast::Query,
    parameters: Parameters,
) -> Result<Vec<Option<Collation>>> {
    let bound = Binder::new(session, Purpose::Describe, parameters).typed_query(query)?;
    bound
        .columns
        .iter()
        .map(|it| column_collation(&it.name, &it.expr))
        .collect()
}

/// A function whose text variables have the collation of a call's arguments. The copy has its own plans.
pub fn collated_function(function: &Arc<Function>, collation: Derived) -> Arc<Function> {
    match collation.passed_on() {
        // Postgres binds a SQL-standard body once and for all.
        _ if function.standard_body => function.clone(),
        Derived::Usual | Derived::Within => function.clone(),
        other => Arc::new(Function {
            collation: Some(other.oid()),
            ..Function::clone(function)
        }),
    }
}

impl Catalog {
    /// That of a domain, or of an array of one.
    pub(crate) fn type_collation(&self, ty: Type) -> Option<&Collation> {
        if ty.info().is_some() {
            return None;
        }
        match self.user_type(ty)?.domain() {
            Some(domain) => domain
                .collation
                .as_ref()
                .or_else(|| self.type_collation(domain.base)),
            None => self.type_collation(self.element_type(ty)?),
        }
    }

    /// Its own, or that of its type.
    pub(crate) fn column_collation<'a>(&'a self, column: &'a Column) -> Option<&'a Collation> {
        column
            .collation
            .as_ref()
            .or_else(|| self.type_collation(column.ty))
    }

    pub(crate) fn is_nondeterministic(&self, collation: Oid) -> bool {
        self.collation_rules(collation)
            .is_some_and(|it| !it.is_deterministic)
    }
}

impl Binder<'_> {
    fn find_collation(&mut self, name: &QualifiedName) -> Result<Collation> {
        let (key, bare) = (format!("collation:{name}"), &name.name);
        let is_listed = || recorded::rows_of("pg_collation").any(|it| it.text("collname") == bare);
        let declared = match self.pins() {
            Some(pins) => pins.literals.get(&key).copied(),
            None if self
                .catalog
                .auxiliaries(AuxiliaryClass::Collation, bare)
                .next()
                .is_none() =>
            {
                None
            }
            None => {
                let schemas = self.existing_schemas_for(name)?;
                let end = schemas
                    .iter()
                    .position(|it| *it == PG_CATALOG && is_listed())
                    .unwrap_or(schemas.len());
                self.catalog
                    .find_auxiliary(AuxiliaryClass::Collation, &schemas[..end], bare, &[])
                    .map(|it| it.oid)
            }
        };
        if let Some(oid) = declared {
            self.pin(|pins| {
                pins.literals.insert(key, oid);
            });
            self.note_use(Use::Object(oid));
            return Ok(Collation::Declared(oid));
        }
        // Postgres has one for each locale of ICU and of the system, and we only those of English.
        let is_english = bare.starts_with("en_") || bare.starts_with("en-");
        let may_exist =
            is_english || bare.ends_with("-x-icu") || bare.ends_with(".utf8") || is_listed();
        if self.pins().is_none() && !may_exist {
            bail!(
                UNDEFINED_OBJECT,
                "collation \"{name}\" for encoding \"UTF8\" does not exist"
            );
        }
        is_bytewise_collation(bare).map(|_| Collation::BuiltIn(bare.clone()))
    }

    /// `operand COLLATE name`
    pub fn under_collation(&mut self, mut operand: Expr, name: &QualifiedName) -> Result<Expr> {
        let oid = oid_of(&self.find_collation(name)?);
        let collation = Derived::Explicit(oid);
        if self.written.is_some() || !collation.is_plain() || !operand.collation.is_plain() {
            operand = operand.wrap(Op::Collate(oid));
        }
        self.give_collation(&mut operand, collation);
        Ok(operand)
    }

    fn give_collation(&self, expr: &mut Expr, collation: Derived) {
        self.has_collations.set(true);
        expr.set_collation(collation);
    }

    /// Gives an expression the collation of the column that it reads, or else that of its type.
    #[inline]
    pub fn inherit_collation(&self, expr: &mut Expr, column: Option<&Column>) {
        let collation = match column {
            Some(column) => self.catalog.column_collation(column),
            None if matches!(expr.collation, Derived::Explicit(_))
                || matches!(expr.op, Op::Slot(_) | Op::Field(_)) =>
            {
                None
            }
            None => self.catalog.type_collation(expr.ty),
        };
        if let Some(collation) = collation {
            self.give_collation(expr, Derived::Explicit(oid_of(collation)).passed_on());
        }
    }

    /// Gives a field of an anonymous record the collation of its domain.
    pub fn inherit_from_type(&self, field: &mut Expr) {
        if let Some(collation) = self.catalog.type_collation(field.ty) {
            self.give_collation(field, Derived::Explicit(oid_of(collation)).passed_on());
        }
    }

    /// Gives a variable the collation that its function was called with.
    pub fn inherit_from_call(&self, variable: &mut Expr) {
        if let Some(collation) = self.parameters.variables.and_then(|it| it.collation())
            && self
                .catalog
                .category_of(self.catalog.element_of(variable.ty).unwrap_or(variable.ty))
                == Category::String
        {
            self.give_collation(
                variable,
                collation.map_or(Derived::Missing, Derived::Implicit),
            );
        }
    }

    /// Notes the collation of what goes in a slot, which a sort or a grouping may then have as a key.
    pub fn note_collation(&mut self, slot: Slot, expr: &Expr) {
        if !expr.collation.is_plain() {
            self.collated.push((slot, expr.collation));
        }
    }

    /// Its bare name, for a message.
    pub fn collation_label(&self, oid: Option<Oid>) -> &str {
        let oid = oid.unwrap_or(DEFAULT_COLLATION);
        let listed = recorded::row_of("pg_collation", oid).map(|it| it.text("collname"));
        listed
            .or_else(|| Some(self.catalog.object(oid)?.name()))
            .unwrap_or_default()
    }

    pub fn collation_mismatch(&self, strength: &str, a: Oid, b: Oid) -> Error {
        let [a, b] = [a, b].map(|it| self.collation_label(Some(it)));
        error!(
            COLLATION_MISMATCH,
            "collation mismatch between {strength} collations \"{a}\" and \"{b}\""
        )
    }

    /// Fails if two operands have different `COLLATE` clauses.
    pub fn require_one_explicit(&self, operands: &[Expr]) -> Result<()> {
        let mut explicit = operands.iter().filter_map(|it| {
            it.collation
                .oid()
                .filter(|_| matches!(it.collation, Derived::Explicit(_)))
        });
        let first = explicit.next().unwrap_or_default();
        explicit.find(|it| *it != first).map_or(Ok(()), |other| {
            Err(self.collation_mismatch("explicit", first, other))
        })
    }
}
