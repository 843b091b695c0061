//! `pg_input_is_valid` and `pg_input_error_info`.

use emulator_types::{Error, Result, Type, Value, Volatility};

use super::Session;
use crate::bind::resolve_type;
use crate::plan::{FunctionOf, SessionBody};

const ARGUMENTS: &[Type] = &[Type::TEXT, Type::TEXT];

pub(super) const IS_VALID: FunctionOf<Session> = FunctionOf::new(
    "pg_input_is_valid",
    ARGUMENTS,
    Type::BOOL,
    |session, args| Ok(fault(session, args)?.is_none().into()),
);

pub(super) const ERROR_INFO: FunctionOf<Session> = FunctionOf {
    name: "pg_input_error_info",
    args: ARGUMENTS,
    returns: Type::RECORD,
    columns: &[
        ("message", Type::TEXT),
        ("detail", Type::TEXT),
        ("hint", Type::TEXT),
        ("sql_error_code", Type::TEXT),
    ],
    returns_set: true,
    strict: true,
    volatility: Volatility::Stable,
    body: SessionBody::Set(|session, args| {
        let fields = fault(session, args)?.map(|it| {
            [
                Some(it.message.clone()),
                it.detail.clone(),
                it.hint.clone(),
                Some(it.code.to_string()),
            ]
        });
        Ok(vec![fields.unwrap_or_default().map(Value::from).into()])
    }),
};

/// Why the first argument is no value of the type that the second names.
fn fault(session: &mut Session, args: &[Value]) -> Result<Option<Error>> {
    let name = emulator_syntax::parse_type_name(args[1].text()?)
        .map_err(|error| emulator_types::error!(SYNTAX_ERROR, "{}", error.message))?;
    let (ty, typmod) = resolve_type(session, &name)?;
    let read = crate::execute::assign(session, args[0].clone(), Type::UNKNOWN, ty, typmod);
    match read {
        // Postgres's parser raises its errors in a type's name, whoever asks.
        Err(error) if ty == Type::REGTYPE && !crate::ddl::object::resolve::is_missing(&error) => {
            Err(error)
        }
        Err(error) if error.is_unsupported() => Err(error),
        read => read.err().map(Error::unless_past_a_limit).transpose(),
    }
}
