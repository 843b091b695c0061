//! Calls of functions, as root fields and as computed fields.

use emulator_syntax::ast::{Argument, Expr, ExprKind, FunctionCall, Query};
use emulator_syntax::build as sql;

use super::page::Origin;
use super::{Builder, arguments, json, value_query};
use crate::failure::{Result, absent_value};
use crate::request::Selected;
use crate::schema::{Field, Routine, Target};

impl<'s, 'd, 'q> Builder<'s, 'd, 'q> {
    /// A root field that calls a function.
    pub(super) fn call(
        &mut self,
        routine: &Routine,
        field: &'s Field,
        selected: &Selected<'d, 'q>,
    ) -> Result<Query> {
        arguments::refuse_unknown(field, selected)?;
        let mut args = Vec::new();
        for input in &field.args {
            let given = self.argument(field, selected, &input.name)?;
            match &input.target {
                _ if given.is_absent() => {}
                // A table's filter may leave a variable out, but a function's may not.
                _ if given.holds_absent() => return Err(absent_value()),
                Target::Parameter(name, cast) => {
                    let (name, value) = (Some(name.clone()), self.parameter(&given, cast)?);
                    args.push(Argument { name, value });
                }
                _ => {}
            }
        }
        let call = ExprKind::Call(Box::new(FunctionCall {
            name: routine.name.clone(),
            args,
            ..FunctionCall::default()
        }));
        let ty = self.schema.named(&field.ty);
        if let Some(table) = ty.connection_of.as_ref().filter(|_| routine.is_volatile) {
            // pg_graphql counts the rows even if that is not asked for, by calling it once more.
            let page = self.page(table, Origin::Call(call.into()), field, selected)?;
            let mut items = vec![sql::item(self.connection(&page, ty, selected)?)];
            let fields = self.request.fields(selected, &ty.name)?;
            if fields.iter().all(|it| it.name != "totalCount") {
                items.push(sql::item(self.over_all(&page, sql::count_rows())?));
            }
            return Ok(sql::select(items, Vec::new(), None));
        }
        let result = self.result_of(routine, call.into(), field, selected)?;
        Ok(value_query(sql::builtin("to_jsonb", [result])))
    }

    /// The value of a field that calls a function.
    pub(super) fn result_of(
        &mut self,
        routine: &Routine,
        call: Expr,
        field: &'s Field,
        selected: &Selected<'d, 'q>,
    ) -> Result<Expr> {
        match field.ty.is_list() || self.schema.named(&field.ty).fields.is_empty() {
            true => Ok(json::for_output(call, routine.returns)),
            false => self.related(field, selected, Origin::Call(call)),
        }
    }
}
