//! Built-in functions that need the session: settings, sequences, the catalog.

use emulator_types::{Result, Type, Value, Volatility};

use crate::execute::Signature;
use crate::plan::{Call, Callee, Expr, Op};
use crate::{Row, Session};

/// One overload of a function in `pg_catalog`. Each module exports a slice of them.
#[derive(Debug)]
pub struct SessionFunction {
    pub name: &'static str,
    pub args: &'static [Type],
    pub returns: Type,
    /// The names and types of a record result.
    pub columns: &'static [(&'static str, Type)],
    /// Whether a null argument gives null without a call.
    pub strict: bool,
    pub volatility: Volatility,
    pub body: SessionBody,
}

/// The code of a [`SessionFunction`].
#[derive(Clone, Copy, Debug)]
pub enum SessionBody {
    Scalar(fn(&mut Session, &[Value]) -> Result<Value>),
    /// Each row has one value, or one for each of `columns`.
    Set(fn(&mut Session, &[Value]) -> Result<Vec<Row>>),
}

impl SessionFunction {
    /// A strict, stable function of one value.
    pub const fn new(
        name: &'static str,
        args: &'static [Type],
        returns: Type,
        body: fn(&mut Session, &[Value]) -> Result<Value>,
    ) -> Self {
        Self {
            name,
            args,
            returns,
            columns: &[],
            strict: true,
            volatility: Volatility::Stable,
            body: SessionBody::Scalar(body),
        }
    }

    /// Marks it as having effects, or as giving another answer on each call.
    pub const fn volatile(mut self) -> Self {
        self.volatility = Volatility::Volatile;
        self
    }

    /// Has it called even when an argument is null.
    pub const fn called_on_null(mut self) -> Self {
        self.strict = false;
        self
    }

    /// A call that the binder makes itself, of a function that SQL cannot name.
    pub(super) fn applied_to(&'static self, args: Vec<Expr>) -> Expr {
        let call = Call {
            callee: Callee::Session(self),
            signature: Signature {
                args: self.args.to_vec(),
                returns: self.returns,
                shape: None,
            },
            spread: false,
            spelling: Default::default(),
        };
        Expr::new(Op::Call(Box::new(call)), args, self.returns)
    }
}

/// Every overload of that name.
pub fn lookup(name: &str) -> impl Iterator<Item = &'static SessionFunction> {
    [crate::session::FUNCTIONS, crate::system::FUNCTIONS]
        .into_iter()
        .flatten()
        .filter(move |function| function.name == name)
}
