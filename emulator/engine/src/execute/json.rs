//! `JSON_EXISTS`, `JSON_VALUE` and `JSON_QUERY`, with their `ON EMPTY` and `ON ERROR`.

use emulator_syntax::ast::JsonFunction;
use emulator_types::{PathQuery, Result, Type, Value, bail, error, from_path_item};

use super::Run;
use super::convert::check_whole;
use crate::plan::{Expr, JsonQuery};

const ON_EMPTY: usize = 0;
const ON_ERROR: usize = 1;

impl Run<'_> {
    pub(super) fn json_query(&mut self, query: &JsonQuery, expr: &Expr) -> Result<Value> {
        let has_fallback = query.behaviors[ON_ERROR] != "ERROR";
        let operands = [self.value(&expr.args[0])?, self.value(&expr.args[1])?];
        let found = if operands.iter().any(Value::is_null) {
            Ok(Some(Value::Null))
        } else {
            let variables = query
                .names
                .iter()
                .map(String::as_str)
                .zip(self.values(&expr.args[4..])?);
            let env = &*self.session;
            let path = PathQuery::new(
                operands,
                variables,
                has_fallback,
                query.column.as_deref(),
                env,
            )?;
            match query.function {
                JsonFunction::Exists => path.exists(env).map(Some),
                JsonFunction::Value => path.scalar(expr.ty, env),
                JsonFunction::Query => path.document(query.wrap_from, env),
            }
        };
        let occasion = match found {
            Ok(Some(item)) => match self.returned(query, item, expr) {
                Err(error) if has_fallback => error.unless_past_a_limit().map(|_| ON_ERROR)?,
                result => return result,
            },
            Ok(None) if query.behaviors[ON_EMPTY] == "ERROR" => {
                let column = query
                    .column
                    .iter()
                    .map(|name| format!(" of column \"{name}\""));
                bail!(
                    NO_SQL_JSON_ITEM,
                    "no SQL/JSON item found for specified path{}",
                    column.collect::<String>()
                )
            }
            Ok(None) => ON_EMPTY,
            Err(error) if has_fallback && error.is_data_exception() => ON_ERROR,
            Err(error) => return Err(error),
        };
        let behavior = &expr.args[2 + occasion];
        let value = self.value(behavior)?;
        if behavior.ty == expr.ty {
            return Ok(value);
        }
        self.returned(query, value, expr).or_else(|error| {
            let (cause, keywords) = (error.unless_past_a_limit()?, query.behaviors[occasion]);
            let occasion = JsonQuery::OCCASIONS[occasion];
            Err(error!(
                DATATYPE_MISMATCH,
                "could not coerce {occasion} expression ({keywords}) to the RETURNING type"
            )
            .with_detail(&cause.message))
        })
    }

    /// Text, `jsonb` or a boolean as a value of the expression's type.
    fn returned(&mut self, query: &JsonQuery, item: Value, expr: &Expr) -> Result<Value> {
        let item = match item {
            Value::Bool(truth) if self.session.catalog().base_of(expr.ty) == Type::INT4 => {
                i64::from(truth).into()
            }
            Value::Bool(truth) => truth.to_string().into(),
            item => item,
        };
        let value = from_path_item(&item, (expr.ty, expr.typmod), query.unquote, &*self.session)?;
        check_whole(self.session, expr.ty, &value).map(|()| value)
    }
}
