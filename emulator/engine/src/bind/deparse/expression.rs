//! Printing expressions, and where they need parentheses.

use std::cmp::Ordering;

use emulator_syntax::ast::JsonKind;
use emulator_syntax::quote_literal;
use emulator_types::{Type, Value, format_type, parse, print};

use super::query::Columns;
use super::{ColumnName, Printer, quoted};
use crate::plan::{Conversion, Expr, Op, Subquery, SubqueryKind, Subscript};

/// What an expression is an operand of.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Parent<'p> {
    Left(&'p str),
    Right(&'p str),
    And,
    Or,
    Not,
    Other,
}

/// The symbol, if it is an infix operator.
fn infix_symbol(expr: &Expr) -> Option<&str> {
    match &expr.op {
        Op::Compare(comparison) => Some(comparison.symbol()),
        // Only the symbols of arithmetic are told apart.
        Op::Call(call) if call.spelling.operator.is_some() => Some(""),
        Op::Call(call) => Some(call.callee.name()).filter(|name| is_symbol(name)),
        _ => None,
    }
}

pub(super) fn extension_of(call: &crate::plan::Call) -> Option<&'static str> {
    match &call.callee {
        crate::plan::Callee::Builtin(builtin) => builtin.extension,
        _ => None,
    }
}

pub(super) fn is_symbol(name: &str) -> bool {
    !name.starts_with(|first: char| first.is_alphabetic() || first == '_')
}

/// Whether Postgres makes the cast with a function, and so treats it as a call.
pub(super) fn is_cast_call(expr: &Expr) -> bool {
    let Op::Cast(cast) = &expr.op else {
        return false;
    };
    !matches!(
        cast.conversion,
        Conversion::Same | Conversion::Text(..) | Conversion::Domain(_) | Conversion::Elements(..)
    )
}

/// Whether it can stand without parentheses in pretty text. Postgres knows only the precedence of
/// arithmetic and of logic.
fn is_simple(expr: &Expr, parent: Parent) -> bool {
    let rank = |symbol| match symbol {
        "+" | "-" => Some(1),
        "*" | "/" | "%" => Some(2),
        _ => None,
    };
    let under_logic = matches!(parent, Parent::And | Parent::Or | Parent::Not);
    if let Some(symbol) = infix_symbol(expr) {
        let own = rank(symbol).filter(|_| expr.args.len() == 2);
        return match (parent, own) {
            (Parent::Left(outer), Some(own)) => rank(outer).is_some_and(|outer| own >= outer),
            (Parent::Right(outer), Some(own)) => rank(outer).is_some_and(|outer| own > outer),
            _ => under_logic,
        };
    }
    match &expr.op {
        Op::Cast(_) => is_cast_call(expr) || is_simple(&expr.args[0], Parent::Other),
        Op::Not if is_not_all(expr) => false,
        Op::And | Op::Not => matches!(parent, Parent::And | Parent::Or),
        Op::Or => parent == Parent::Or,
        Op::Member { .. } | Op::Quantified { .. } => {
            under_logic && list_query(&expr.args[1]).is_some()
        }
        Op::Subquery(_)
        | Op::IsNull { .. }
        | Op::IsBool { .. }
        | Op::IsDistinct
        | Op::IsJson { .. } => under_logic,
        _ => true,
    }
}

/// The subquery of `IN`, `ANY` or `ALL`.
fn list_query(expr: &Expr) -> Option<&Subquery> {
    match &expr.op {
        Op::Subquery(subquery) if expr.ty == Type::ANYARRAY => Some(subquery),
        _ => None,
    }
}

/// In a comparison of rows, the test of a pair of fields that has the operator as it was written.
fn field_test(test: &Expr) -> &Expr {
    match (&test.op, &test.args[..]) {
        (Op::And | Op::Or, [inner, ..]) | (Op::Case, [_, inner, _]) => field_test(inner),
        _ => test,
    }
}

/// Whether a negation was written as `NOT IN (a, b)` or `<> ALL`, after its left operand.
fn is_not_all(not: &Expr) -> bool {
    let inner = &not.args[0];
    matches!(inner.op, Op::Member { .. })
        && not.position > inner.position
        && list_query(&inner.args[1]).is_none()
}

/// One side of a comparison, without its implicit cast where Postgres has a cross-type operator and
/// so would print none.
fn compared(side: &Expr) -> &Expr {
    const FAMILIES: [&[Type]; 3] = [
        &[Type::DATE, Type::TIMESTAMP, Type::TIMESTAMPTZ],
        &[Type::FLOAT4, Type::FLOAT8],
        &[Type::NAME, Type::TEXT],
    ];
    let is_within =
        |family: &&[Type]| family.contains(&side.ty) && family.contains(&side.args[0].ty);
    match &side.op {
        Op::Cast(cast) if !cast.explicit && FAMILIES.iter().any(is_within) => &side.args[0],
        _ => side,
    }
}

impl Printer<'_> {
    /// Without the implicit casts around it.
    pub(super) fn bare(&mut self, expr: &Expr) -> Option<String> {
        match &expr.op {
            // An interval's literal is read with its fields and precision.
            Op::Cast(_) if expr.ty == Type::INTERVAL && expr.args[0].as_constant().is_some() => {
                self.print(expr)
            }
            Op::Cast(cast) if !cast.explicit && expr.args[0].ty != Type::UNKNOWN => {
                self.bare(&expr.args[0])
            }
            _ => self.print(expr),
        }
    }

    pub(super) fn list(&mut self, exprs: &[Expr]) -> Option<String> {
        self.each(exprs, Self::print)
    }

    pub(super) fn operand(&mut self, expr: &Expr, parent: Parent) -> Option<String> {
        let text = match parent {
            Parent::And | Parent::Or | Parent::Not => self.bare(expr)?,
            _ => self.print(expr)?,
        };
        Some(self.enclosed(text, expr, parent))
    }

    pub(super) fn enclosed(&self, text: String, expr: &Expr, parent: Parent) -> String {
        if self.pretty && !is_simple(expr, parent) {
            format!("({text})")
        } else {
            text
        }
    }

    /// An operation, which has parentheses of its own unless the text is pretty.
    pub(super) fn operation(&self, text: String) -> String {
        if self.pretty {
            text
        } else {
            format!("({text})")
        }
    }

    /// An extension's operator names its schema, unless that is on the search path.
    pub(super) fn symbol(&self, symbol: &str, extension: Option<&str>) -> String {
        let (catalog, path) = (self.binder.catalog, self.binder.session.search_path());
        match catalog
            .builtin_schema(extension)
            .filter(|it| !path.schemas.contains(it))
        {
            Some(hidden) => format!(
                "OPERATOR({}.{symbol})",
                super::quoted(catalog.schema_name(hidden))
            ),
            None => symbol.to_owned(),
        }
    }

    /// The symbol of a comparison or another infix operator.
    fn symbol_of(&self, expr: &Expr) -> Option<String> {
        let extension = match &expr.op {
            Op::Call(call) if let Some(symbol) = self.declared_symbol(call) => return Some(symbol),
            Op::Call(call) => extension_of(call),
            _ => self.extension_comparing(expr.args.first()?),
        };
        Some(self.symbol(infix_symbol(expr)?, extension))
    }

    /// Arrays compare by Postgres's own operators, whatever they hold.
    fn extension_comparing(&self, operand: &Expr) -> Option<&'static str> {
        let ty = self.binder.catalog.base_of(operand.ty);
        ty.extension().filter(|_| ty.element().is_none())
    }

    pub(super) fn infix(&mut self, left: &Expr, symbol: &str, right: &Expr) -> Option<String> {
        let left = self.operand(left, Parent::Left(symbol))?;
        let right = self.operand(right, Parent::Right(symbol))?;
        Some(self.operation(format!("{left} {symbol} {right}")))
    }

    fn postfix(&mut self, operand: &Expr, negated: bool, test: &str) -> Option<String> {
        let (operand, not) = (
            self.operand(operand, Parent::Other)?,
            if negated { "NOT " } else { "" },
        );
        Some(self.operation(format!("{operand} IS {not}{test}")))
    }

    pub(super) fn type_name(&self, ty: Type, typmod: i32) -> String {
        match ty {
            Type::BPCHAR if typmod < 0 => "bpchar".to_owned(),
            Type::BIT if typmod < 0 => "\"bit\"".to_owned(),
            _ if ty.extension().is_some() => {
                (self.binder.catalog).type_name(&self.binder.session.search_path(), ty, typmod)
            }
            _ if ty.info().is_some() => format_type(ty, typmod),
            _ => self.binder.type_name(ty),
        }
    }

    pub(super) fn print(&mut self, expr: &Expr) -> Option<String> {
        let args = &expr.args[..];
        Some(match &expr.op {
            Op::Const(constant) => self.constant(&constant.0, expr.ty, expr.typmod),
            Op::Slot(slot) => match self.columns.get(slot) {
                Some(column) => column.text(self.qualifies),
                None => self.gathered_call(*slot)?,
            },
            Op::Keyword(keyword) if expr.typmod >= 0 => {
                format!("{}({})", keyword.to_uppercase(), expr.typmod)
            }
            Op::Keyword(keyword) => keyword.to_uppercase(),
            Op::Collate(oid) => {
                let name = self.binder.session.reg_name(Type::REGCOLLATION, *oid)?;
                let operand = self.operand(&args[0], Parent::Other)?;
                self.operation(format!("{operand} COLLATE {name}"))
            }
            Op::Call(call) => self.call(call, args)?,
            Op::Cast(cast) => self.cast(&cast.conversion, expr)?,
            Op::Compare(_) => self.infix(
                compared(&args[0]),
                &self.symbol_of(expr)?,
                compared(&args[1]),
            )?,
            Op::IsDistinct => {
                self.infix(compared(&args[0]), "IS DISTINCT FROM", compared(&args[1]))?
            }
            Op::And => self.junction(args, " AND ", Parent::And)?,
            Op::Or => self.junction(args, " OR ", Parent::Or)?,
            Op::Not if is_not_all(expr) => {
                let symbol = self.symbol("<>", self.extension_comparing(&args[0].args[0]));
                self.quantified(&args[0].args, &symbol, true)?
            }
            Op::Not => {
                let operand = self.operand(&args[0], Parent::Not)?;
                self.operation(format!("NOT {operand}"))
            }
            Op::IsNull { negated } => self.postfix(&args[0], *negated, "NULL")?,
            Op::IsBool { value, negated } => {
                let word = value.map_or("UNKNOWN", |value| if value { "TRUE" } else { "FALSE" });
                self.postfix(&args[0], *negated, word)?
            }
            Op::IsJson { kind, unique_keys } => {
                let kind = match kind {
                    JsonKind::Value => "",
                    JsonKind::Scalar => " SCALAR",
                    JsonKind::Array => " ARRAY",
                    JsonKind::Object => " OBJECT",
                };
                let keys = if *unique_keys {
                    " WITH UNIQUE KEYS"
                } else {
                    ""
                };
                self.postfix(&args[0], false, &format!("JSON{kind}{keys}"))?
            }
            Op::Case => match self.whole_row(expr) {
                Some(row) => row,
                None => self.case(None, args)?,
            },
            Op::With => self.case(Some(&args[0]), &args[1].args)?,
            Op::Row(_) => {
                let fields = self.each(args, |it, arg| Some(it.print(arg)? + &it.row_cast(arg)))?;
                match expr.ty {
                    Type::RECORD => format!("ROW({fields})"),
                    ty => format!("ROW({fields})::{}", self.type_name(ty, -1)),
                }
            }
            Op::Field(at) => {
                let name = quoted(self.binder.shape(&args[0])?.names.get(*at)?);
                match (&args[0].op, self.print(&args[0])?) {
                    (Op::Subscript(_) | Op::Field(_), row) => format!("{row}.{name}"),
                    (_, row) => format!("({row}).{name}"),
                }
            }
            Op::Subquery(subquery) => match (subquery.kind, self.subquery(subquery)?) {
                (SubqueryKind::Exists, query) => format!("(EXISTS ({query}))"),
                (SubqueryKind::Scalar, query) => format!("({query})"),
                (_, query) => format!("ARRAY({query})"),
            },
            Op::Member { .. } => {
                let symbol = self.symbol("=", self.extension_comparing(&args[0]));
                self.quantified(args, &symbol, false)?
            }
            Op::Quantified { all } => {
                self.quantified(args, &self.symbol_of(field_test(&args[2]))?, *all)?
            }
            Op::JsonQuery(query) => self.json_query(query, expr)?,
            Op::Parameter(index) => self.parameter(*index)?,
            Op::Coalesce => format!("COALESCE({})", self.list(args)?),
            Op::NullIf => format!(
                "NULLIF({})",
                self.each([&args[0], args[1].args.get(1)?], Self::print)?
            ),
            Op::Extreme(Ordering::Greater) => format!("GREATEST({})", self.list(args)?),
            Op::Extreme(_) => format!("LEAST({})", self.list(args)?),
            Op::Array { .. } if args.is_empty() => {
                format!("ARRAY[]::{}", self.type_name(expr.ty, -1))
            }
            Op::Array { .. } => format!("ARRAY[{}]", self.list(args)?),
            Op::Subscript(kinds) => self.subscript(kinds, args)?,
            _ => return None,
        })
    }

    fn junction(&mut self, args: &[Expr], word: &str, parent: Parent) -> Option<String> {
        let operands = args.iter().map(|arg| self.operand(arg, parent));
        let text = operands.collect::<Option<Vec<_>>>()?.join(word);
        Some(self.operation(text))
    }

    /// What follows a whole row in a list, where `t.*` alone would stand for its columns.
    pub(super) fn row_cast(&self, expr: &Expr) -> String {
        let cast = self
            .whole_row(expr)
            .map(|_| format!("::{}", self.type_name(expr.ty, -1)));
        cast.unwrap_or_default()
    }

    /// `t.*`, which is bound as a row of an item's columns under a test that the item has a row.
    pub(super) fn whole_row(&self, expr: &Expr) -> Option<String> {
        let (
            Op::Case,
            [
                present,
                Expr {
                    op: Op::Row(_),
                    args,
                    ..
                },
                _,
            ],
        ) = (&expr.op, &expr.args[..])
        else {
            return None;
        };
        let item = self
            .columns
            .get(&args.first()?.as_slot()?)?
            .qualifier
            .as_ref()?;
        // A CASE that the user wrote has a source position. The one made for `t.*` has none.
        (present.position == 0).then(|| format!("{item}.*"))
    }

    fn quantified(&mut self, args: &[Expr], symbol: &str, all: bool) -> Option<String> {
        let word = if all { "ALL" } else { "ANY" };
        let Some(subquery) = list_query(&args[1]) else {
            let left = self.operand(&args[0], Parent::Other)?;
            let mut array = self.operand(&args[1], Parent::Other)?;
            // Without the cast, it would be read as a list of rows.
            if matches!(&args[1].op, Op::Subquery(it) if it.kind == SubqueryKind::Scalar) {
                array += &format!("::{}", self.type_name(args[1].ty, args[1].typmod));
            }
            return Some(self.operation(format!("{left} {symbol} {word} ({array})")));
        };
        let left = match args[0].op {
            Op::Row(_) => format!("({})", self.list(&args[0].args)?),
            _ => self.print(&args[0])?,
        };
        let query = self.subquery(subquery)?;
        Some(match (symbol, all) {
            ("=", false) => format!("({left} IN ({query}))"),
            _ => format!("({left} {symbol} {word} ({query}))"),
        })
    }

    fn subquery(&mut self, subquery: &Subquery) -> Option<String> {
        let written = self
            .binder
            .written
            .as_ref()?
            .subqueries
            .get(&subquery.id)?
            .clone();
        self.query(&written, Columns::UNNAMED)
    }

    fn subscript(&mut self, kinds: &[Subscript], args: &[Expr]) -> Option<String> {
        let mut text = match (&args[0].op, self.print(&args[0])?) {
            (Op::Slot(slot), text) if self.columns.contains_key(slot) => text,
            (Op::Field(_), text) => text,
            (_, text) => format!("({text})"),
        };
        let mut bounds = args[1..].iter();
        let mut next = |is_written: bool| match is_written {
            true => self.bare(bounds.next()?),
            false => Some(String::new()),
        };
        for kind in kinds {
            text += &match *kind {
                Subscript::Index => format!("[{}]", next(true)?),
                Subscript::Slice { lower, upper } => format!("[{}:{}]", next(lower)?, next(upper)?),
            };
        }
        Some(text)
    }

    fn constant(&self, value: &Value, ty: Type, typmod: i32) -> String {
        let text = print(value, self.binder.session);
        let is_plain_number = text.starts_with(|first: char| first.is_ascii_digit());
        let name = || self.type_name(ty, typmod);
        match (value, ty) {
            (Value::Null, Type::UNKNOWN) => "NULL".to_owned(),
            (Value::Null, _) => format!("NULL::{}", name()),
            (Value::Bool(value), _) => value.to_string(),
            (_, Type::INT4) if is_plain_number => text,
            (_, Type::NUMERIC) if is_plain_number && text.contains('.') => match typmod {
                ..0 => text,
                _ => format!("{text}::{}", name()),
            },
            (_, Type::UNKNOWN) => quote_literal(&text),
            _ => format!("'{}'::{}", text.replace('\'', "''"), name()),
        }
    }

    fn cast(&mut self, conversion: &Conversion, expr: &Expr) -> Option<String> {
        let operand = &expr.args[0];
        match operand.as_constant() {
            Some(literal) if operand.ty == Type::UNKNOWN => {
                let value = parse(literal.as_text()?, expr.ty, self.binder.session).ok()?;
                Some(self.constant(&value, expr.ty, -1))
            }
            Some(value) if matches!(conversion, Conversion::Fit { .. }) => {
                Some(self.constant(value, expr.ty, expr.typmod))
            }
            _ => {
                let text = self.bare(operand)?;
                let text = self.operation(self.enclosed(text, operand, Parent::Other));
                Some(format!("{text}::{}", self.type_name(expr.ty, expr.typmod)))
            }
        }
    }

    /// With an operand, each condition compares that with a value.
    fn case(&mut self, operand: Option<&Expr>, args: &[Expr]) -> Option<String> {
        const STEP: usize = 4;
        let mut text = Self::line(self.indent) + "CASE";
        self.indent += STEP;
        if let Some(operand) = operand {
            text += &format!(" {}", self.print(operand)?);
        }
        for part in args.chunks(2) {
            text += &Self::line(self.indent);
            text += &match part {
                [when, then] => {
                    let when = if operand.is_some() {
                        when.args.get(1)?
                    } else {
                        when
                    };
                    format!("WHEN {} THEN {}", self.bare(when)?, self.print(then)?)
                }
                _ => format!("ELSE {}", self.list(part)?),
            };
        }
        self.indent -= STEP;
        Some(text + &Self::line(self.indent) + "END")
    }
}

impl ColumnName {
    pub(super) fn text(&self, is_qualified: bool) -> String {
        match &self.qualifier {
            Some(qualifier) if is_qualified => format!("{qualifier}.{}", self.name),
            _ => self.name.clone(),
        }
    }
}
