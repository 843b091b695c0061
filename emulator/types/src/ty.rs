//! Types, named by their OID as in Postgres.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The OID of a type. A type modifier travels beside it as an `i32`, -1 for none.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Type(pub u32);

/// A row of the table of built-in types.
#[derive(Debug)]
pub struct TypeInfo {
    pub ty: Type,
    /// The name in `pg_type`: `int4`, `_text`.
    pub name: &'static str,
    /// The name in messages: `integer`, `text[]`.
    pub sql_name: &'static str,
    pub category: Category,
    /// `pg_type.typlen`.
    pub length: i16,
}

/// The group in which overload resolution puts a type. `as u8` gives `pg_type.typcategory`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Category {
    Array = b'A',
    Boolean = b'B',
    Composite = b'C',
    DateTime = b'D',
    Enum = b'E',
    Geometric = b'G',
    Network = b'I',
    Numeric = b'N',
    Pseudo = b'P',
    Range = b'R',
    String = b'S',
    Timespan = b'T',
    User = b'U',
    BitString = b'V',
    Unknown = b'X',
    Internal = b'Z',
}

/// Each range type with its subtype and its multirange type.
pub(crate) const RANGES: [(Type, Type, Type); 6] = [
    (Type::INT4RANGE, Type::INT4, Type::INT4MULTIRANGE),
    (Type::INT8RANGE, Type::INT8, Type::INT8MULTIRANGE),
    (Type::NUMRANGE, Type::NUMERIC, Type::NUMMULTIRANGE),
    (Type::DATERANGE, Type::DATE, Type::DATEMULTIRANGE),
    (Type::TSRANGE, Type::TIMESTAMP, Type::TSMULTIRANGE),
    (Type::TSTZRANGE, Type::TIMESTAMPTZ, Type::TSTZMULTIRANGE),
];

impl Type {
    /// Whether overload resolution prefers this type within its category.
    pub fn is_preferred(self) -> bool {
        use Type as T;
        matches!(
            self,
            T::BOOL
                | T::TEXT
                | T::OID
                | T::FLOAT8
                | T::INET
                | T::TIMESTAMPTZ
                | T::INTERVAL
                | T::VARBIT
        )
    }

    /// Whether this is `anyelement`, `anycompatible` or one of their kin. `"any"` is not.
    pub fn is_polymorphic(self) -> bool {
        self != Type::ANY && self.info().is_some_and(|info| info.name.starts_with("any"))
    }

    /// Whether this is an OID that prints as a name, such as `regclass`.
    pub fn is_reg(self) -> bool {
        self.info().is_some_and(|info| info.name.starts_with("reg"))
    }

    /// Whether Postgres can group and sort by this built-in type.
    pub fn has_equality(self) -> bool {
        use Type as T;
        let scalar = self.element().unwrap_or(self);
        !crate::shapes::TYPES.contains(&scalar)
            && !matches!(
                scalar,
                T::JSON | T::JSONPATH | T::XML | T::POINT | T::VOID | T::LQUERY | T::LTXTQUERY
            )
    }

    /// The type of the bounds of a range type.
    pub fn range_subtype(self) -> Option<Type> {
        RANGES.iter().find(|row| row.0 == self).map(|row| row.1)
    }

    /// The multirange type of a range type.
    pub fn multirange(self) -> Option<Type> {
        RANGES.iter().find(|row| row.0 == self).map(|row| row.2)
    }

    /// The range type of a multirange type.
    pub fn multirange_member(self) -> Option<Type> {
        RANGES.iter().find(|row| row.2 == self).map(|row| row.0)
    }

    /// The extension that must be created before this built-in type can be named.
    pub fn extension(self) -> Option<&'static str> {
        match self.element().unwrap_or(self) {
            Type::CITEXT => Some("citext"),
            Type::VECTOR | Type::HALFVEC | Type::SPARSEVEC => Some("vector"),
            Type::GEOMETRY | Type::GEOGRAPHY | Type::BOX2D => Some("postgis"),
            Type::HSTORE => Some("hstore"),
            Type::LTREE | Type::LQUERY | Type::LTXTQUERY => Some("ltree"),
            Type::CUBE => Some("cube"),
            _ => None,
        }
    }
}

/// Shows the SQL name of a built-in type, and the OID of any other.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.info() {
            Some(info) => f.write_str(info.sql_name),
            None => write!(f, "{}", self.0),
        }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
