//! Printing calls of functions, aggregates and window functions, and sort keys.

use emulator_syntax::ast::{FrameExclusion, FrameUnits};
use emulator_types::Type;

use super::expression::{Parent, extension_of, is_cast_call, is_symbol};
use super::{Printer, quoted};
use crate::bind::expression::window::{default_frame, function_name};
use crate::bind::scope::ItemColumn;
use crate::plan::{
    AggregateCall, Call, Callee, Direction, Expr, Frame, FrameBound, Op, Slot, Spelling, Window,
    WindowCall, WindowFunction,
};

pub(super) fn direction_text(direction: Direction) -> &'static str {
    match (direction.descending, direction.nulls_first) {
        (false, false) => "",
        (false, true) => " NULLS FIRST",
        (true, true) => " DESC",
        (true, false) => " DESC NULLS LAST",
    }
}

impl Printer<'_> {
    pub(super) fn call(&mut self, call: &Call, args: &[Expr]) -> Option<String> {
        let name = call.callee.name();
        match args {
            [left, right] if let Some(symbol) = self.declared_symbol(call) => {
                return self.infix(left, &symbol, right);
            }
            [only] if let Some(symbol) = self.declared_symbol(call) => {
                let operand = self.operand(only, Parent::Other)?;
                return Some(self.operation(format!("{symbol} {operand}")));
            }
            [left, right] if is_symbol(name) => {
                return self.infix(left, &self.symbol(name, extension_of(call)), right);
            }
            [only] if is_symbol(name) => {
                let operand = self.operand(only, Parent::Other)?;
                return Some(self.operation(format!("{name} {operand}")));
            }
            _ => {}
        }
        let Spelling {
            keywords,
            positional,
            named,
            ..
        } = &call.spelling;
        if *keywords && let Some(text) = self.keyword_call(name, args) {
            return Some(text);
        }

        let mut written = Vec::new();
        for arg in args.iter().take(*positional) {
            written.push(self.print(arg)?);
        }
        for (name, at) in named {
            written.push(format!(
                "{} => {}",
                quoted(name),
                self.print(args.get(*at)?)?
            ));
        }
        let is_variadic = matches!(&call.callee, Callee::User(function) if function.is_variadic());
        if (call.spread || is_variadic) && written.len() == args.len() {
            written.last_mut()?.insert_str(0, "VARIADIC ");
        }
        Some(format!(
            "{}({})",
            self.function_name(&call.callee)?,
            written.join(", ")
        ))
    }

    /// The operator that the call was written as, if SQL made that.
    pub(super) fn declared_symbol(&self, call: &Call) -> Option<String> {
        let catalog = self.binder.catalog;
        let operator = catalog.get::<crate::catalog::Auxiliary>(call.spelling.operator?)?;
        let name = catalog.auxiliary_name(&self.binder.session.search_path(), operator);
        Some(if name == operator.name {
            name
        } else {
            format!("OPERATOR({name})")
        })
    }

    fn function_name(&self, callee: &Callee) -> Option<String> {
        let (session, catalog) = (self.binder.session, self.binder.catalog);
        let schema = match callee {
            Callee::User(function) if !self.is_overloaded(callee) => {
                return session.reg_name(Type::REGPROC, function.oid);
            }
            Callee::User(function) => Some(function.schema),
            Callee::Builtin(builtin) => catalog.builtin_schema(builtin.extension),
            Callee::Session(_) => None,
        };
        let name = quoted(callee.name());
        Some(
            match schema.filter(|it| !session.search_path().schemas.contains(it)) {
                Some(hidden) => format!("{}.{name}", quoted(catalog.schema_name(hidden))),
                None => name,
            },
        )
    }

    /// `regproc` qualifies a name that several functions of one schema have, and a call does not.
    fn is_overloaded(&self, callee: &Callee) -> bool {
        matches!(callee, Callee::User(it) if self.binder.catalog.functions_in(it.schema, &it.name).count() > 1)
    }

    /// The calls that Postgres prints with keywords, if they were written so.
    fn keyword_call(&mut self, name: &str, args: &[Expr]) -> Option<String> {
        let side = match name {
            "ltrim" => "LEADING",
            "rtrim" => "TRAILING",
            "btrim" | "extract" | "substring" | "position" | "overlay" | "overlaps"
            | "timezone" => "BOTH",
            _ => return None,
        };
        let printed: Vec<String> = args
            .iter()
            .map(|arg| self.bare(arg))
            .collect::<Option<_>>()?;
        Some(match (name, &printed[..]) {
            ("btrim" | "ltrim" | "rtrim", [text]) => format!("TRIM({side} FROM {text})"),
            ("btrim" | "ltrim" | "rtrim", [text, set]) => format!("TRIM({side} {set} FROM {text})"),
            ("extract", [_, source]) => format!(
                "EXTRACT({} FROM {source})",
                args[0].as_constant()?.as_text()?
            ),
            ("substring", [text, from]) => format!("SUBSTRING({text} FROM {from})"),
            ("substring", [text, from, count]) if args[1].ty == Type::INT4 => {
                format!("SUBSTRING({text} FROM {from} FOR {count})")
            }
            ("substring", [text, pattern, escape]) => {
                format!("SUBSTRING({text} SIMILAR {pattern} ESCAPE {escape})")
            }
            ("position", [text, part]) => format!("POSITION(({part}) IN ({text}))"),
            ("overlay", [text, part, from]) => {
                format!("OVERLAY({text} PLACING {part} FROM {from})")
            }
            ("overlay", [text, part, from, count]) => {
                format!("OVERLAY({text} PLACING {part} FROM {from} FOR {count})")
            }
            ("overlaps", [a, b, c, d]) => format!("(({a}, {b}) OVERLAPS ({c}, {d}))"),
            ("timezone", [time]) => format!("({time} AT LOCAL)"),
            ("timezone", [zone, time]) => format!(
                "({} AT TIME ZONE {})",
                self.enclosed(time.clone(), &args[1], Parent::Other),
                self.enclosed(zone.clone(), &args[0], Parent::Other)
            ),
            _ => return None,
        })
    }

    /// The aggregate, window or set-returning call whose result the binder put in a slot.
    pub(super) fn gathered_call(&mut self, slot: Slot) -> Option<String> {
        for depth in 0..self.binder.scope.levels.len() {
            let level = &self.binder.scope.levels[depth];
            if let Some((_, call)) = level.aggregates.iter().find(|it| it.0 == slot) {
                return self.aggregate(&call.clone());
            }
            if let Some((_, args)) = level.groupings.iter().find(|it| it.0 == slot) {
                return Some(format!("GROUPING({})", self.list(&args.clone())?));
            }
            if let Some(call) = level
                .set_calls
                .iter()
                .flatten()
                .find(|it| it.slots[0] == slot)
            {
                return self.print(&call.expr.clone());
            }
            for window in &level.windows {
                if let Some((_, call)) = window.calls.iter().find(|it| it.0 == slot) {
                    return self.window_call(&window.clone(), &call.clone());
                }
            }
        }
        None
    }

    fn aggregate(&mut self, aggregate: &AggregateCall) -> Option<String> {
        let AggregateCall {
            hypothetical,
            call,
            args,
            direct,
            distinct,
            filter,
            order,
        } = aggregate;
        let mut text = match hypothetical {
            Some(function) => function_name(function)?.to_owned(),
            None => self.function_name(&call.callee)?,
        } + "(";
        if hypothetical.is_some()
            || matches!(call.callee, Callee::Builtin(it) if matches!(it.body, emulator_types::Body::OrderedSet(_)))
        {
            text += &format!(
                "{}) WITHIN GROUP (ORDER BY {}",
                self.list(&args[..*direct])?,
                self.sort_keys(order)?
            );
        } else {
            text += if *distinct { "DISTINCT " } else { "" };
            text += &if args.is_empty() {
                "*".to_owned()
            } else {
                self.list(args)?
            };
            if !order.is_empty() {
                text += &format!(" ORDER BY {}", self.sort_keys(order)?);
            }
        }
        Some(text + ")" + &self.filter(filter.as_ref())?)
    }

    fn filter(&mut self, condition: Option<&Expr>) -> Option<String> {
        match condition {
            Some(condition) => Some(format!(" FILTER (WHERE {})", self.bare(condition)?)),
            None => Some(String::new()),
        }
    }

    fn window_call(&mut self, window: &Window, call: &WindowCall) -> Option<String> {
        let (name, args) = match &call.function {
            WindowFunction::Aggregate(it) if call.args.is_empty() => {
                (self.function_name(&it.callee)?, "*".to_owned())
            }
            WindowFunction::Aggregate(it) => {
                (self.function_name(&it.callee)?, self.list(&call.args)?)
            }
            pure => (function_name(pure)?.to_owned(), self.list(&call.args)?),
        };
        let mut over = self.window(window, &call.frame)?;
        for (name, definition) in self.named_windows()? {
            if definition == over {
                over = name;
            }
        }
        Some(format!(
            "{name}({args}){} OVER {over}",
            self.filter(call.filter.as_ref())?
        ))
    }

    /// The name and the definition of each entry of the innermost query's WINDOW clause.
    pub(super) fn named_windows(&mut self) -> Option<Vec<(String, String)>> {
        let mut printed = Vec::new();
        for (name, written) in self.binder.level().named_windows.clone() {
            let (window, frame) = self.binder.window(&written).ok()?;
            printed.push((quoted(&name), self.window(&window, &frame)?));
        }
        Some(printed)
    }

    fn window(&mut self, window: &Window, frame: &Frame) -> Option<String> {
        let mut parts = Vec::new();
        if !window.partition.is_empty() {
            parts.push(format!(
                "PARTITION BY {}",
                self.each(&window.partition, Self::key)?
            ));
        }
        if !window.order.is_empty() {
            parts.push(format!("ORDER BY {}", self.sort_keys(&window.order)?));
        }
        if *frame != default_frame() {
            let units = match frame.units {
                FrameUnits::Range => "RANGE",
                FrameUnits::Rows => "ROWS",
                FrameUnits::Groups => "GROUPS",
            };
            let exclusion = match frame.exclusion {
                FrameExclusion::NoOthers => "",
                FrameExclusion::CurrentRow => " EXCLUDE CURRENT ROW",
                FrameExclusion::Group => " EXCLUDE GROUP",
                FrameExclusion::Ties => " EXCLUDE TIES",
            };
            let is_descending = window.order.first().is_some_and(|key| key.1.descending);
            let start = self.frame_bound(&frame.start, "PRECEDING", is_descending)?;
            let end = self.frame_bound(&frame.end, "FOLLOWING", is_descending)?;
            parts.push(format!("{units} BETWEEN {start} AND {end}{exclusion}"));
        }
        Some(format!("({})", parts.join(" ")))
    }

    fn frame_bound(
        &mut self,
        bound: &FrameBound,
        side: &str,
        is_descending: bool,
    ) -> Option<String> {
        let (offset, preceding) = match bound {
            FrameBound::Unbounded => return Some(format!("UNBOUNDED {side}")),
            FrameBound::CurrentRow => return Some("CURRENT ROW".to_owned()),
            FrameBound::Count { offset, preceding } => (offset, *preceding),
            FrameBound::Range { offset, adds, .. } => (offset, *adds == is_descending),
        };
        Some(
            self.bare(offset)?
                + if preceding {
                    " PRECEDING"
                } else {
                    " FOLLOWING"
                },
        )
    }

    fn sort_keys(&mut self, keys: &[(Expr, Direction)]) -> Option<String> {
        self.each(keys, |it, (key, direction)| {
            Some(it.key(key)? + direction_text(*direction))
        })
    }

    /// A key of a sort or a grouping. A call has parentheses, lest it be read as `CUBE(...)`.
    pub(super) fn key(&mut self, key: &Expr) -> Option<String> {
        let text = self.print(key)?;
        let is_call = match &key.op {
            Op::Slot(slot) if let Some(column) = self.columns.get(slot) => {
                let hides =
                    |it: &ItemColumn| quoted(&it.name) == column.name && it.expr.op != key.op;
                return Some(if self.outputs.iter().any(hides) {
                    column.text(true)
                } else {
                    text
                });
            }
            Op::Const(_) if text.contains("::") => return Some(text),
            Op::Const(_) => return Some(format!("{text}::{}", self.type_name(key.ty, key.typmod))),
            Op::Slot(_) => true,
            Op::Call(call) => !is_symbol(call.callee.name()) && call.spelling.operator.is_none(),
            _ => is_cast_call(key),
        };
        Some(if is_call || self.pretty {
            format!("({text})")
        } else {
            text
        })
    }
}
