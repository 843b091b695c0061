//! Printing the query functions of SQL/JSON.

use emulator_syntax::ast::JsonFunction;
use emulator_syntax::quote_literal;

use super::{Printer, quoted};
use crate::plan::{Expr, JsonQuery};

impl Printer<'_> {
    pub(super) fn json_query(&mut self, query: &JsonQuery, expr: &Expr) -> Option<String> {
        let [document, path, on_empty, on_error, variables @ ..] = &expr.args[..] else {
            return None;
        };
        let mut text = format!(
            "{}({}, ",
            query.function.keyword().to_uppercase(),
            self.print(document)?
        );
        text += &match path.as_constant().and_then(|it| it.as_text()) {
            Some(path) => quote_literal(path),
            None => self.print(path)?,
        };
        if !variables.is_empty() {
            text += " PASSING ";
            text += &self.each(variables.iter().zip(&query.names), |it, (value, name)| {
                Some(format!("{} AS {}", it.print(value)?, quoted(name)))
            })?;
        }
        if query.function != JsonFunction::Exists {
            text += &format!(" RETURNING {}", self.type_name(expr.ty, expr.typmod));
        }
        if query.function == JsonFunction::Query {
            text += match query.wrap_from {
                None => " WITHOUT WRAPPER",
                Some(1) => " WITH UNCONDITIONAL WRAPPER",
                Some(_) => " WITH CONDITIONAL WRAPPER",
            };
            text += if query.unquote {
                " OMIT QUOTES"
            } else {
                " KEEP QUOTES"
            };
        }
        for (at, value) in [on_empty, on_error].into_iter().enumerate() {
            let occasion = JsonQuery::OCCASIONS[at];
            text += &match query.behaviors[at] {
                "DEFAULT" => format!(" DEFAULT {} {occasion}", self.bare(value)?),
                usual if usual == JsonQuery::usual_behavior(query.function) => String::new(),
                keywords => format!(" {keywords} {occasion}"),
            };
        }
        Some(text + ")")
    }
}
