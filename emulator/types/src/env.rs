//! What values need from the session around them.

use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use crate::{EnumLabel, RecordShape, Result, Style, Type, bail};

/// The session's settings, clock and catalog. Times are microseconds since 1970, in UTC.
pub trait Env {
    /// The `TimeZone` setting.
    fn time_zone(&self) -> &str;
    fn transaction_time(&self) -> i64;
    fn statement_time(&self) -> i64;
    fn clock_time(&self) -> i64;
    /// Describes a type that is not built in.
    fn user_type(&self, ty: Type) -> Option<UserType>;
    /// The name that `oid` prints as in the `reg*` type `ty`. `None` prints the number.
    fn reg_name(&self, ty: Type, oid: u32) -> Option<String>;
    /// The OID that `name` stands for in the `reg*` type `ty`. Not asked for digits or `regconfig`.
    fn reg_oid(&self, ty: Type, name: &str) -> Result<u32>;
    /// Fails once the statement is cancelled or out of time. Long loops call it.
    fn check_interrupt(&self) -> Result<()>;
    /// The settings that change how values are read and printed.
    fn style(&self) -> Style {
        Style::USUAL
    }
    /// Fails for a label that the running transaction added to an older type.
    fn require_committed(&self, _label: &EnumLabel) -> Result<()> {
        Ok(())
    }
    /// The generator that `setseed` sets. With none, nothing repeats.
    fn random_state(&self) -> Option<&crate::RandomState> {
        None
    }
    /// The text search configuration or dictionary of this name, unless it is one of Postgres's own.
    fn search_object(&self, _ty: Type, _name: &str) -> Option<Result<u32>> {
        None
    }

    /// The dictionaries of a text search configuration that SQL made.
    fn search_mapping(&self, _oid: u32) -> Result<Option<Arc<crate::Mapping>>> {
        Ok(None)
    }

    /// A text search dictionary that SQL made.
    fn search_dictionary(&self, _oid: u32) -> Option<Result<crate::Dictionary>> {
        None
    }

    /// A setting that few functions read, if it has been set.
    fn setting_text(&self, _name: &str) -> Option<String> {
        None
    }
}

/// A type from the catalog.
#[derive(Clone, Debug)]
pub enum UserType {
    /// The labels, in their order.
    Enum(Arc<[Arc<EnumLabel>]>),
    Composite(Arc<RecordShape>),
    Domain {
        base: Type,
        typmod: i32,
    },
    Array {
        element: Type,
    },
}

/// An [`Env`] outside any session: UTC, the system's clock, and built-in types alone.
#[derive(Clone, Copy, Debug)]
pub struct BareEnv;

impl Env for BareEnv {
    fn time_zone(&self) -> &str {
        "UTC"
    }

    fn transaction_time(&self) -> i64 {
        self.clock_time()
    }

    fn statement_time(&self) -> i64 {
        self.clock_time()
    }

    fn clock_time(&self) -> i64 {
        let elapsed = SystemTime::now().duration_since(UNIX_EPOCH);
        elapsed.map_or(0, |elapsed| elapsed.as_micros() as i64)
    }

    fn user_type(&self, _: Type) -> Option<UserType> {
        None
    }

    fn reg_name(&self, _: Type, _: u32) -> Option<String> {
        None
    }

    fn reg_oid(&self, ty: Type, name: &str) -> Result<u32> {
        bail!(UNDEFINED_OBJECT, "{ty} \"{name}\" does not exist")
    }

    fn check_interrupt(&self) -> Result<()> {
        Ok(())
    }
}

impl dyn Env + '_ {
    /// The name of any type, for a message.
    pub(crate) fn type_name(&self, ty: Type) -> String {
        let user = ty
            .info()
            .is_none()
            .then(|| self.reg_name(Type::REGTYPE, ty.0));
        user.flatten().unwrap_or_else(|| ty.to_string())
    }

    /// The type under any domains.
    pub(crate) fn base_type(&self, ty: Type) -> Type {
        match ty.info().is_none().then(|| self.user_type(ty)).flatten() {
            Some(UserType::Domain { base, .. }) => self.base_type(base),
            _ => ty,
        }
    }

    /// The element type of any array type.
    pub(crate) fn element_type(&self, ty: Type) -> Option<Type> {
        ty.element().or_else(|| match self.user_type(ty)? {
            UserType::Array { element } => Some(element),
            UserType::Domain { base, .. } => self.element_type(base),
            _ => None,
        })
    }
}
