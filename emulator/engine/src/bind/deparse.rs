//! A bound expression as text, the way `pg_get_expr` prints it.

use std::cmp::Ordering;

use emulator_syntax::{quote_identifier, quote_literal};
use emulator_types::{Env, Type, Value, format_type, parse, print};

use super::type_name;
use crate::Session;
use crate::plan::{
    Call, Callee, Conversion, Expr, Op, Plan, Spelling, Subquery, SubqueryKind, Subscript,
};

/// `names` has the name of each slot. `None` if the expression has a form that is not printed.
pub(super) fn deparse(session: &Session, expr: &Expr, names: &[String]) -> Option<String> {
    Printer { session, names }.without_implicit_casts(expr)
}

struct Printer<'a> {
    session: &'a Session,
    names: &'a [String],
}

impl Printer<'_> {
    fn without_implicit_casts(&self, expr: &Expr) -> Option<String> {
        match &expr.op {
            Op::Cast(cast) if !cast.explicit && expr.args[0].ty != Type::UNKNOWN => {
                self.without_implicit_casts(&expr.args[0])
            }
            _ => self.print(expr),
        }
    }

    fn list(&self, exprs: &[Expr], separator: &str) -> Option<String> {
        Some(
            exprs
                .iter()
                .map(|expr| self.print(expr))
                .collect::<Option<Vec<_>>>()?
                .join(separator),
        )
    }

    fn type_name(&self, ty: Type, typmod: i32) -> String {
        match ty {
            Type::BPCHAR if typmod < 0 => "bpchar".to_owned(),
            _ if ty.info().is_some() => format_type(ty, typmod),
            _ => type_name(self.session, ty),
        }
    }

    fn print(&self, expr: &Expr) -> Option<String> {
        let arg = |at: usize| self.print(expr.args.get(at)?);
        let not = |negated: &bool| if *negated { "NOT " } else { "" };
        Some(match &expr.op {
            Op::Const(constant) => self.constant(&constant.0, expr.ty, expr.typmod),
            Op::Slot(slot) if expr.bytewise && expr.ty != Type::NAME => {
                format!("({} COLLATE \"C\")", self.names.get(*slot)?)
            }
            Op::Slot(slot) => self.names.get(*slot)?.clone(),
            Op::Keyword(keyword) => keyword.to_uppercase(),
            Op::Call(call) => self.call(call, &expr.args)?,
            Op::Cast(cast) => self.cast(&cast.conversion, expr)?,
            Op::Compare(comparison) => format!("({} {} {})", arg(0)?, comparison.symbol(), arg(1)?),
            Op::IsDistinct => format!("({})", self.list(&expr.args, " IS DISTINCT FROM ")?),
            Op::And => format!("({})", self.list(&expr.args, " AND ")?),
            Op::Or => format!("({})", self.list(&expr.args, " OR ")?),
            Op::Not => match &expr.args[0] {
                Expr {
                    op: Op::Member { .. },
                    args,
                    ..
                } => format!("({}))", self.list(args, " <> ALL (")?),
                _ => format!("(NOT {})", arg(0)?),
            },
            Op::IsNull { negated } => format!("({} IS {}NULL)", arg(0)?, not(negated)),
            Op::IsBool { value, negated } => {
                let word = value.map_or("UNKNOWN", |value| if value { "TRUE" } else { "FALSE" });
                format!("({} IS {}{word})", arg(0)?, not(negated))
            }
            Op::Case => self.case(None, &expr.args)?,
            Op::With => self.case(Some(arg(0)?), &expr.args[1].args)?,
            Op::Row(_) if expr.ty == Type::RECORD => {
                format!("ROW({})", self.list(&expr.args, ", ")?)
            }
            Op::Subquery(subquery) => self.subquery(subquery)?,
            Op::Quantified { all } => {
                let symbol = match &expr.args[2].op {
                    Op::Compare(comparison) => comparison.symbol(),
                    Op::Call(call) => call.callee.name(),
                    _ => return None,
                };
                format!(
                    "({} {symbol} {} ({}))",
                    arg(0)?,
                    if *all { "ALL" } else { "ANY" },
                    arg(1)?
                )
            }
            Op::Coalesce => format!("COALESCE({})", self.list(&expr.args, ", ")?),
            Op::NullIf => format!(
                "NULLIF({}, {})",
                arg(0)?,
                self.print(expr.args[1].args.get(1)?)?
            ),
            Op::Extreme(Ordering::Greater) => format!("GREATEST({})", self.list(&expr.args, ", ")?),
            Op::Extreme(_) => format!("LEAST({})", self.list(&expr.args, ", ")?),
            Op::Member { .. } => format!("({}))", self.list(&expr.args, " = ANY (")?),
            Op::Array { .. } if expr.args.is_empty() => {
                format!("ARRAY[]::{}", self.type_name(expr.ty, -1))
            }
            Op::Array { .. } => format!("ARRAY[{}]", self.list(&expr.args, ", ")?),
            Op::Subscript(kinds) if kinds.iter().all(|kind| *kind == Subscript::Index) => {
                let base = if expr.args[0].as_slot().is_some() {
                    arg(0)?
                } else {
                    format!("({})", arg(0)?)
                };
                format!("{base}[{}]", self.list(&expr.args[1..], "][")?)
            }
            _ => return None,
        })
    }

    fn constant(&self, value: &Value, ty: Type, typmod: i32) -> String {
        let text = print(value, self.session);
        let is_plain_number = text.starts_with(|first: char| first.is_ascii_digit());
        match (value, ty) {
            (Value::Null, Type::UNKNOWN) => "NULL".to_owned(),
            (Value::Null, _) => format!("NULL::{}", self.type_name(ty, typmod)),
            (Value::Bool(value), _) => value.to_string(),
            (_, Type::INT4) if is_plain_number => text,
            (_, Type::NUMERIC) if is_plain_number && text.contains('.') && typmod < 0 => text,
            (_, Type::UNKNOWN) => quote_literal(&text),
            _ => format!(
                "'{}'::{}",
                text.replace('\'', "''"),
                self.type_name(ty, typmod)
            ),
        }
    }

    fn cast(&self, conversion: &Conversion, expr: &Expr) -> Option<String> {
        let operand = &expr.args[0];
        let ty = self.type_name(expr.ty, expr.typmod);
        match operand.as_constant() {
            Some(literal) if operand.ty == Type::UNKNOWN => {
                let value = parse(literal.as_text()?, expr.ty, self.session).ok()?;
                Some(self.constant(&value, expr.ty, -1))
            }
            Some(value) if matches!(conversion, Conversion::Fit { .. }) => {
                Some(self.constant(value, expr.ty, expr.typmod))
            }
            _ => Some(format!("({})::{ty}", self.print(operand)?)),
        }
    }

    fn call(&self, call: &Call, args: &[Expr]) -> Option<String> {
        let name = call.callee.name();
        if !name.starts_with(|first: char| first.is_alphabetic() || first == '_') {
            return Some(match args {
                [only] => format!("({name} {})", self.print(only)?),
                _ => format!("({})", self.list(args, &format!(" {name} "))?),
            });
        }
        let Spelling {
            keywords,
            positional,
            named,
        } = &call.spelling;
        if let Some(text) = self.keyword_call(name, args).filter(|_| *keywords) {
            return Some(text);
        }
        let positional = args.get(..*positional)?.iter().map(|arg| self.print(arg));
        let named = named.iter().map(|(name, at)| {
            Some(format!(
                "{} => {}",
                quote_identifier(name),
                self.print(args.get(*at)?)?
            ))
        });
        let written = positional
            .chain(named)
            .collect::<Option<Vec<_>>>()?
            .join(", ");
        let is_variadic =
            call.spread || matches!(&call.callee, Callee::User(function) if function.is_variadic());
        let catalog = self.session.catalog();
        let (name, schema) = match &call.callee {
            Callee::User(function) => (self.session.reg_name(Type::REGPROC, function.oid)?, None),
            Callee::Builtin(builtin) => (
                quote_identifier(name).into_owned(),
                catalog.builtin_schema(builtin.extension),
            ),
            Callee::Session(_) => (name.to_owned(), None),
        };
        let hidden = schema.filter(|schema| !self.session.search_path().schemas.contains(schema));
        let prefix = hidden.map_or(String::new(), |schema| {
            format!("{}.", catalog.schema_name(schema))
        });
        (!is_variadic).then(|| format!("{prefix}{name}({written})"))
    }

    /// Only a subquery with no clause but a select list, as in `(select auth.uid())`.
    fn subquery(&self, subquery: &Subquery) -> Option<String> {
        let Plan::Project { input, outputs } = &subquery.plan else {
            return None;
        };
        let is_bare = matches!(**input, Plan::Unit)
            && subquery.kind == SubqueryKind::Scalar
            && subquery.free.is_empty();
        let value = self.print(&outputs.first().filter(|_| is_bare)?.1)?;
        Some(match subquery.name.as_str() {
            "?column?" => format!("( SELECT {value})"),
            name => format!("( SELECT {value} AS {})", quote_identifier(name)),
        })
    }

    /// The calls that Postgres prints with keywords, if they were written so.
    fn keyword_call(&self, name: &str, args: &[Expr]) -> Option<String> {
        let printed: Vec<String> = args
            .iter()
            .map(|arg| self.without_implicit_casts(arg))
            .collect::<Option<_>>()?;
        let side = match name {
            "ltrim" => "LEADING",
            "rtrim" => "TRAILING",
            _ => "BOTH",
        };
        Some(match (name, &printed[..]) {
            ("btrim" | "ltrim" | "rtrim", [text]) => format!("TRIM({side} FROM {text})"),
            ("btrim" | "ltrim" | "rtrim", [text, set]) => format!("TRIM({side} {set} FROM {text})"),
            ("extract", [_, source]) => format!(
                "EXTRACT({} FROM {source})",
                args[0].as_constant()?.as_text()?
            ),
            ("substring", [text, from]) => format!("SUBSTRING({text} FROM {from})"),
            ("substring", [text, from, count]) => {
                format!("SUBSTRING({text} FROM {from} FOR {count})")
            }
            ("position", [text, part]) => format!("POSITION(({part}) IN ({text}))"),
            ("timezone", [zone, time]) => format!("({time} AT TIME ZONE {zone})"),
            _ => return None,
        })
    }

    /// With an operand, each condition compares that with a value.
    fn case(&self, operand: Option<String>, args: &[Expr]) -> Option<String> {
        let mut text = operand
            .as_ref()
            .map_or("\nCASE".to_owned(), |operand| format!("\nCASE {operand}"));
        let condition = |when: &Expr| {
            self.print(if operand.is_some() {
                when.args.get(1)?
            } else {
                when
            })
        };
        for part in args.chunks(2) {
            text += &match part {
                [when, then] => {
                    format!("\n    WHEN {} THEN {}", condition(when)?, self.print(then)?)
                }
                _ => format!("\n    ELSE {}", self.list(part, "")?),
            };
        }
        Some(text + "\nEND")
    }
}
