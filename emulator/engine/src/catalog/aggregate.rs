//! Aggregates made by SQL, and the functions that they and operators call.

use std::sync::Arc;

use emulator_types::{Error, Result, Type};
use serde::{Deserialize, Serialize};

use super::{Catalog, FIRST_USER_OID, Function, Oid, PG_CATALOG};

/// A function that another object calls.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Support {
    Declared(Oid),
    /// Its body is the name or the symbol of the built-in that does its work.
    BuiltIn(Arc<Function>),
}

/// What a function of the kind `Aggregate` does.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Aggregate {
    pub plain: AggregateMode,
    /// For a window whose frame loses rows. It has an `inverse`.
    pub moving: Option<AggregateMode>,
    /// These two only help Postgres's planner.
    pub combine: Option<Support>,
    pub sort_operator: Oid,
}

/// One way to compute an aggregate.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AggregateMode {
    pub state: Type,
    pub initial: Option<String>,
    pub transition: Support,
    pub inverse: Option<Support>,
    pub finish: Option<Support>,
    /// `finish` takes a null for each of the aggregate's arguments too.
    pub has_extra: bool,
    /// As `pg_aggregate.aggfinalmodify`: `r`ead only, `s`hareable or read and `w`rite.
    pub modify: char,
    pub space: i32,
}

impl Support {
    pub fn oid(&self) -> Oid {
        match self {
            Self::Declared(oid) => *oid,
            Self::BuiltIn(function) => function.oid,
        }
    }

    /// The function as it is now.
    pub fn get<'a>(&'a self, catalog: &'a Catalog) -> Result<&'a Arc<Function>> {
        match self {
            Self::Declared(oid) => catalog
                .function(*oid)
                .ok_or_else(|| Error::internal(format!("function {oid} is gone"))),
            Self::BuiltIn(function) => Ok(function),
        }
    }

    /// The object that it cannot outlive: the function, or the extension that brings it.
    pub fn need(&self) -> Option<Oid> {
        match self {
            Self::Declared(oid) => Some(*oid),
            Self::BuiltIn(function) => function.extension,
        }
    }
}

impl Aggregate {
    pub fn modes(&self) -> impl Iterator<Item = &AggregateMode> {
        [&self.plain].into_iter().chain(&self.moving)
    }

    /// The functions, extensions and operators that it cannot outlive.
    pub fn needs(&self) -> impl Iterator<Item = Oid> {
        let functions = self.modes().flat_map(|it| {
            [&it.transition]
                .into_iter()
                .chain(&it.inverse)
                .chain(&it.finish)
        });
        let operator = Some(self.sort_operator).filter(|it| *it >= FIRST_USER_OID);
        functions
            .chain(&self.combine)
            .filter_map(Support::need)
            .chain(operator)
    }
}

impl Function {
    /// Set in the identifier of an extension's built-in. No object that SQL makes gets this far.
    pub(crate) const OF_EXTENSION: Oid = 1 << 30;

    /// Whether it only describes a built-in, and so is in no catalog.
    pub fn is_built_in(&self) -> bool {
        (self.schema == PG_CATALOG && self.oid < FIRST_USER_OID)
            || self.oid & Self::OF_EXTENSION != 0
    }
}
