//! Built-in functions that need more than their arguments: settings, sequences, the catalog.

use std::any::Any;

use emulator_types::{Result, Type, Value, Volatility};

use super::{Call, Callee, Expr, Op, Signature};
use crate::outcome::Row;

/// One overload of a function in `pg_catalog`.
///
/// Its body is a [`SessionBody`] over the view of the session that its module has. A plan does not
/// know which, and hands the function back to the session to be called.
#[derive(Debug)]
pub(crate) struct SessionFunction<B: ?Sized = dyn Any + Send + Sync> {
    pub name: &'static str,
    pub args: &'static [Type],
    pub returns: Type,
    /// The names and types of a record result.
    pub columns: &'static [(&'static str, Type)],
    pub returns_set: bool,
    /// Whether a null argument gives null without a call.
    pub strict: bool,
    pub volatility: Volatility,
    pub body: B,
}

/// The code of a [`SessionFunction`].
pub(crate) enum SessionBody<S: ?Sized> {
    Scalar(fn(&mut S, &[Value]) -> Result<Value>),
    /// Each row has one value, or one for each of `columns`.
    Set(fn(&mut S, &[Value]) -> Result<Vec<Row>>),
}

impl<S: ?Sized> SessionBody<S> {
    pub fn call(&self, session: &mut S, args: &[Value]) -> Result<SessionResult> {
        match self {
            Self::Scalar(body) => body(session, args).map(SessionResult::Value),
            Self::Set(body) => body(session, args).map(SessionResult::Rows),
        }
    }
}

/// What a [`SessionBody`] gave.
pub(crate) enum SessionResult {
    Value(Value),
    Rows(Vec<Row>),
}

/// A [`SessionFunction`] as a module declares it.
pub(crate) type FunctionOf<S> = SessionFunction<SessionBody<S>>;

impl<S: ?Sized> FunctionOf<S> {
    /// A strict, stable function of one value.
    pub const fn new(
        name: &'static str,
        args: &'static [Type],
        returns: Type,
        body: fn(&mut S, &[Value]) -> Result<Value>,
    ) -> Self {
        Self {
            name,
            args,
            returns,
            columns: &[],
            returns_set: false,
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
}

impl SessionFunction {
    /// A call that the binder makes itself, of a function that SQL cannot name.
    pub fn applied_to(&'static self, args: Vec<Expr>) -> Expr {
        let call = Call {
            folding: None,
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
