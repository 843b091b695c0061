//! Which collation an expression has.

use std::cmp::Ordering;
use std::sync::Arc;

use emulator_types::{Collator, Type};

use super::Expr;
use crate::catalog::{FIRST_USER_OID, Oid};

/// The identifiers of `"default"` and `"C"`.
pub const DEFAULT_COLLATION: Oid = 100;
pub const C_COLLATION: Oid = 950;

/// Postgres's derivation of a collation, from the weakest to the strongest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Derived {
    /// The database's, or for a `name` that of bytes.
    #[default]
    Usual,
    /// That of a column or a domain.
    Implicit(Oid),
    /// A row, on some field of which is one that SQL made.
    Within,
    /// A subquery's column in which two met.
    Missing,
    /// Two different ones met.
    Conflict(Oid, Oid),
    /// From `COLLATE`.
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
        if !matches!(strongest, Self::Implicit(_)) {
            return strongest;
        }
        let mut implicit =
            all().filter_map(|it| it.collation.oid().or(it.bytewise.then_some(C_COLLATION)));
        let first = implicit.next().unwrap_or_default();
        implicit
            .find(|it| *it != first)
            .map_or(strongest, |other| Self::Conflict(first, other))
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
                .any(|it| it.collation.declared().is_some() || it.collation == Self::Within);
            return if has_any { Self::Within } else { Self::Usual };
        }
        match Self::among(operands) {
            Self::Within
                if matches!(ty, Type::RECORD | Type::RECORD_ARRAY) || ty.info().is_none() =>
            {
                Self::Within
            }
            Self::Within => Self::Usual,
            derived if Self::may_apply_to(ty) => derived,
            _ => Self::Usual,
        }
    }

    /// Whether values of a type may be text. Those of a type that SQL made may.
    pub fn may_apply_to(ty: Type) -> bool {
        let scalar = ty.element().unwrap_or(ty);
        ty.info().is_none()
            || matches!(
                scalar,
                Type::TEXT | Type::VARCHAR | Type::BPCHAR | Type::NAME | Type::CITEXT
            )
    }

    pub fn oid(self) -> Option<Oid> {
        match self {
            Self::Implicit(oid) | Self::Explicit(oid) => Some(oid),
            _ => None,
        }
    }

    /// The collation, if it is one that SQL made.
    pub fn declared(self) -> Option<Oid> {
        self.oid().filter(|oid| *oid >= FIRST_USER_OID)
    }

    /// Whether it orders by bytes, as `pg_c_utf8`, `C`, `POSIX` and `ucs_basic` do. `None` if it does not say.
    pub fn is_bytewise(self) -> Option<bool> {
        self.oid()
            .map(|oid| matches!(oid, 811 | C_COLLATION | 951 | 962))
    }

    /// Whether [`Expr::bytewise`] tells all about it.
    pub fn is_plain(self) -> bool {
        self == Self::Usual || self.oid().is_some_and(|oid| oid < FIRST_USER_OID)
    }

    /// That of a subquery's column that has this one.
    pub fn passed_on(self) -> Self {
        match self {
            Self::Explicit(DEFAULT_COLLATION) => Self::Usual,
            Self::Explicit(oid) => Self::Implicit(oid),
            Self::Conflict(..) => Self::Missing,
            other => other,
        }
    }
}

impl Expr {
    pub fn set_collation(&mut self, collation: Derived) {
        (self.collation, self.bytewise) =
            (collation, collation.is_bytewise().unwrap_or(self.bytewise));
    }
}
