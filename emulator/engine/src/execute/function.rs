//! Calling functions.

use emulator_types::{Body, Builtin, Error, Record, Result, Rows, Type, Value, Volatility};

use super::runtime::{in_function, statement_snapshot};
use super::{Run, Runtime, sql_function};
use crate::catalog::{Function, Language};
use crate::outcome::Row;
use crate::plan::{Call, Callee, Expr, Op, SessionResult, Signature};
use crate::transaction::Snapshot;
use crate::watch::Event;

/// What a function gave: one value, or a set. A row result is a `Value::Record`.
#[derive(Debug)]
pub enum Returned {
    Value(Value),
    Set(Vec<Value>),
}

impl Signature {
    /// What a built-in's body is told.
    pub(super) fn context<'c>(&'c self, session: &'c dyn Runtime) -> emulator_types::Call<'c> {
        emulator_types::Call {
            env: session,
            arg_types: &self.args,
            returns: self.returns,
            shape: self.shape.as_ref(),
        }
    }
}

/// Calls a function of any language with all its input arguments. It takes care of STRICT,
/// SECURITY DEFINER, SET clauses, call depth and the snapshot, so a language's own `call` need not.
pub fn call_function(
    session: &mut dyn Runtime,
    function: &Function,
    args: Vec<Value>,
    signature: &Signature,
) -> Result<Returned> {
    let snapshot = statement_snapshot(session);
    call_as_of(session, function, args, signature, snapshot)
}

/// A function that is not volatile reads what its caller reads, at `snapshot`.
pub(super) fn call_as_of(
    session: &mut dyn Runtime,
    function: &Function,
    args: Row,
    signature: &Signature,
    snapshot: Snapshot,
) -> Result<Returned> {
    if function.strict && args.iter().any(Value::is_null) {
        return Ok(if function.returns_set {
            Returned::Set(Vec::new())
        } else {
            Returned::Value(Value::Null)
        });
    }
    if function.is_built_in() {
        return super::folding::call_built_in(session, function, args, signature)
            .map(Returned::Value);
    }
    super::count(session, Event::Called(function));
    let pinned = (function.volatility != Volatility::Volatile).then_some(snapshot);
    let outer = std::mem::replace(&mut session.state_mut().pinned_snapshot, pinned);
    let owner = function.security_definer.then_some(function.owner);
    let result = in_function(
        session,
        owner,
        &function.settings,
        |session| match &function.language {
            Language::Sql => sql_function::call(session, function, &args, signature),
            Language::Plpgsql => session.call_plpgsql(function, args, signature),
            Language::Native if function.body == "http_exchange" => {
                session.state().require_not_aside()?;
                let request = args.first().and_then(Value::as_text).unwrap_or_default();
                let response = session.transaction().exchange_http(request)?;
                Ok(Returned::Value(response.into()))
            }
            Language::Native if function.body.starts_with("dblink") && function.returns_set => {
                let rows = session.call_native(function, &args)?;
                super::convert::read_rows(session, &rows, signature).map(Returned::Set)
            }
            Language::Native => session.call_native(function, &args).map(Returned::Value),
            Language::Other(language) => Err(Error::unsupported(format!("language {language}"))),
        },
    );
    session.state_mut().pinned_snapshot = outer;
    result
}

impl Run<'_> {
    /// A call that gives one value.
    pub(super) fn call(&mut self, call: &Call, args: &[Expr]) -> Result<Value> {
        if let Callee::Builtin(Builtin {
            body: Body::Scalar(body),
            strict,
            ..
        }) = call.callee
            && !call.spread
            && !populates(call)
        {
            let apply = |run: &Self, values: &[Value]| {
                if *strict && values.iter().any(Value::is_null) {
                    return Ok(Value::Null);
                }
                // A built-in that reached the memory limit may have cut its result short, so the
                // limit is checked before that result is used.
                let value = body(&call.signature.context(run.session), values)?;
                emulator_types::memory::require(0).map(|()| value)
            };
            return match args {
                [a] => self.value(a).and_then(|a| apply(self, &[a])),
                [a, b] => {
                    let values = [self.value(a)?, self.value(b)?];
                    apply(self, &values)
                }
                _ => self.values(args).and_then(|values| apply(self, &values)),
            };
        }
        let values = self.values(args)?;
        if let Callee::User(function) = &call.callee
            && !function.returns_set
        {
            let snapshot = self.snapshot;
            return Ok(
                match call_as_of(self.session, function, values, &call.signature, snapshot)? {
                    Returned::Value(value) => value,
                    Returned::Set(_) => Value::Null,
                },
            );
        }
        Ok(self
            .invoke(call, values)?
            .next()
            .transpose()?
            .unwrap_or_default())
    }

    /// The results of an expression in FROM, or of a set-returning call.
    pub(super) fn set(&mut self, expr: &Expr) -> Result<Rows> {
        match &expr.op {
            Op::Call(call) if call.callee.returns_set() => {
                let values = self.values(&expr.args)?;
                self.invoke(call, values)
            }
            _ => Ok(rows([self.value(expr)?])),
        }
    }

    /// Gives no row, and not a null, where a strict function is not called.
    fn invoke(&mut self, call: &Call, args: Row) -> Result<Rows> {
        match &call.callee {
            Callee::Builtin(builtin) if populates(call) => self.populate(builtin, call, args),
            Callee::Builtin(builtin) => self.invoke_builtin(builtin, call, args),
            Callee::Session(function) if function.strict && args.iter().any(Value::is_null) => {
                Ok(rows([]))
            }
            Callee::Session(function) => {
                match self.session.call_session_function(function, &args)? {
                    SessionResult::Value(value) => Ok(rows([value])),
                    SessionResult::Rows(given) => {
                        let shape = call.signature.shape.clone();
                        Ok(rows(given.into_iter().map(move |mut row| match &shape {
                            Some(shape) => Record::new(shape.clone(), row).into(),
                            None => row.pop().unwrap_or_default(),
                        })))
                    }
                }
            }
            Callee::User(function) => Ok(
                match call_as_of(self.session, function, args, &call.signature, self.snapshot)? {
                    Returned::Value(value) => rows([value]),
                    Returned::Set(values) => rows(values),
                },
            ),
        }
    }

    fn populate(&mut self, builtin: &Builtin, call: &Call, args: Row) -> Result<Rows> {
        let made = self
            .invoke_builtin(builtin, call, args)?
            .collect::<Result<Vec<_>>>()?;
        let is_trial = call.signature.returns == Type::BOOL;
        let ty = if is_trial {
            call.signature.args[0]
        } else {
            call.signature.returns
        };
        let checked = made.iter().try_for_each(|row| match ty {
            Type::RECORD => super::convert::check_parts(self.session, row),
            _ => super::convert::check_whole(self.session, ty, row),
        });
        Ok(match (checked, &made[..]) {
            (_, [Value::Null | Value::Bool(_)]) if is_trial => rows(made),
            (Ok(()), _) if is_trial => rows([true.into()]),
            (Err(error), _) if is_trial => {
                error.unless_past_a_limit().map(|_| rows([false.into()]))?
            }
            (checked, _) => checked.map(|()| rows(made))?,
        })
    }

    fn invoke_builtin(&mut self, builtin: &Builtin, call: &Call, mut args: Row) -> Result<Rows> {
        let mut signature = std::borrow::Cow::Borrowed(&call.signature);
        if call.spread {
            let array = match args.pop() {
                Some(Value::Array(array)) => array,
                // Only `format` takes a null array for an empty one.
                _ if builtin.name == "format" => {
                    emulator_types::Array::new(Type::TEXT, Vec::new()).into()
                }
                _ => return Ok(rows([])),
            };
            let types = &mut signature.to_mut().args;
            types.pop();
            types.extend(array.values.iter().map(|_| array.element));
            args.extend(array.values.iter().cloned());
        }
        let context = signature.context(self.session);
        match builtin.body {
            _ if builtin.strict && args.iter().any(Value::is_null) => Ok(rows([])),
            Body::Scalar(body) => Ok(rows([body(&context, &args)?])),
            Body::Set(body) => body(&context, &args),
            _ => Err(Error::internal(format!(
                "aggregate {} was called as a function",
                builtin.name
            ))),
        }
    }
}

/// Whether a built-in makes rows out of JSON or an hstore. It cannot check their domains itself.
fn populates(call: &Call) -> bool {
    let name = || call.callee.name();
    match call.signature.shape {
        Some(_) => name().contains("_record") || name() == "#=",
        None => name() == "jsonb_populate_record_valid",
    }
}

pub(super) fn rows(values: impl IntoIterator<Item = Value, IntoIter: Send + 'static>) -> Rows {
    Box::new(values.into_iter().map(Ok))
}
