//! `COLLATE`, and the collations that columns and domains give to expressions.

use emulator_syntax::ast::{self, QualifiedName};
use emulator_types::{Category, Result, Type, bail};

use super::is_bytewise_collation;
use crate::bind::{Binder, Context, Purpose};
use crate::catalog::{AuxiliaryClass, Catalog, Collation, Column, Oid, PG_CATALOG, Use, recorded};
use crate::plan::{Derived, Expr, Op, Parameters, Slot};

const DEFAULT: Oid = 100;
const C: Oid = 950;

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

/// For each column of a query, its collation if SQL made that. Empty if it has made none.
pub(crate) fn result_collations(
    session: &dyn Context,
    query: &ast::Query,
    parameters: Parameters,
) -> Result<Vec<Option<Oid>>> {
    if !session.catalog().has_auxiliaries(AuxiliaryClass::Collation) {
        return Ok(Vec::new());
    }
    let bound = Binder::new(session, Purpose::Describe, parameters).typed_query(query)?;
    let collation = |it: &crate::bind::scope::ItemColumn| match it.expr.collation {
        Derived::Conflict => bail!(
            INDETERMINATE_COLLATION,
            "no collation was derived for column \"{}\" with collatable type {}",
            it.name,
            it.expr.ty
        ),
        other => Ok(other.declared()),
    };
    bound.columns.iter().map(collation).collect()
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
    pub fn under_collation(&mut self, operand: Expr, name: &QualifiedName) -> Result<Expr> {
        let (oid, bytewise) = match self.find_collation(name)? {
            Collation::Declared(oid) => (oid, false),
            Collation::BuiltIn(name) if is_bytewise_collation(&name)? => (C, true),
            Collation::BuiltIn(_) => (DEFAULT, false),
        };
        let collation = Derived::Explicit(oid);
        let is_marked =
            collation.declared().is_some() || operand.collation.passed_on() != Derived::Usual;
        Ok(Expr {
            bytewise,
            collation,
            ..if is_marked {
                operand.wrap(Op::Collate(oid))
            } else {
                operand
            }
        })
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
        match collation {
            Some(Collation::Declared(oid)) => expr.collation = Derived::Implicit(*oid),
            Some(Collation::BuiltIn(name)) => {
                expr.bytewise |= is_bytewise_collation(name) == Ok(true)
            }
            None => {}
        }
    }

    /// Notes the collation of what goes in a slot, which a sort or a grouping may then have as a key.
    pub fn note_collation(&mut self, slot: Slot, expr: &Expr) {
        if expr.collation.passed_on() != Derived::Usual {
            self.collated.push((slot, expr.collation));
        }
    }
}
