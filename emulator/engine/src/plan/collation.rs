//! Which collation an expression has, where one that SQL made is involved.

use std::cmp::Ordering;
use std::sync::Arc;

use emulator_types::{Collator, Type};

use super::Expr;
use crate::catalog::{FIRST_USER_OID, Oid};

/// Postgres's derivation of a collation, from the weakest to the strongest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Derived {
    /// The database's, or byte order if [`Expr::bytewise`] says so.
    #[default]
    Usual,
    /// That of a column or a domain.
    Implicit(Oid),
    /// A row, with such a collation on some field.
    Within,
    /// Two different ones met.
    Conflict,
    /// From `COLLATE`. It may be one of Postgres's own, which then overrides the others.
    Explicit(Oid),
}

/// A collation at work. See [`super::Op::Collated`].
#[derive(Clone, Debug)]
pub struct Collating {
    pub oid: Oid,
    pub collator: Arc<Collator>,
    /// For GREATEST and LEAST.
    pub extreme: Option<Ordering>,
}

impl PartialEq for Collating {
    fn eq(&self, other: &Self) -> bool {
        (self.oid, self.extreme) == (other.oid, other.extreme)
    }
}

impl Derived {
    /// The one that an operation on these operands uses.
    pub fn among<'e>(operands: impl IntoIterator<Item = &'e Expr> + Clone) -> Self {
        let all = || operands.clone().into_iter();
        let strongest = all().map(|it| it.collation).max().unwrap_or_default();
        let differs = |it: &Expr| match it.collation {
            Self::Usual => it.bytewise,
            own => own != strongest,
        };
        match strongest {
            Self::Implicit(_) if all().any(differs) => Self::Conflict,
            _ => strongest,
        }
    }

    /// That of the result of an operation.
    #[inline]
    pub fn of_result(ty: Type, operands: &[Expr], is_row: bool) -> Self {
        if operands.iter().all(|it| it.collation == Self::Usual) {
            return Self::Usual;
        }
        if is_row {
            let has_any = operands
                .iter()
                .any(|it| it.collation.passed_on() != Self::Usual);
            return if has_any { Self::Within } else { Self::Usual };
        }
        let scalar = ty.element().unwrap_or(ty);
        let is_text = matches!(
            scalar,
            Type::TEXT | Type::VARCHAR | Type::BPCHAR | Type::NAME | Type::CITEXT
        );
        match Self::among(operands) {
            Self::Within if scalar == Type::RECORD || ty.info().is_none() => Self::Within,
            Self::Within => Self::Usual,
            derived if is_text || ty.info().is_none() => derived,
            _ => Self::Usual,
        }
    }

    /// The collation, if it is one that SQL made.
    pub fn declared(self) -> Option<Oid> {
        match self {
            Self::Implicit(oid) | Self::Explicit(oid) => (oid >= FIRST_USER_OID).then_some(oid),
            _ => None,
        }
    }

    /// That of a subquery's column that has this one.
    pub fn passed_on(self) -> Self {
        match self {
            Self::Explicit(_) => self.declared().map_or(Self::Usual, Self::Implicit),
            other => other,
        }
    }
}
