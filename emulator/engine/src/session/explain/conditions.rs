//! A plan's expressions as text. A plan has lost the syntax, so the rarer forms print as `(...)`.

use emulator_syntax::{quote_identifier, quote_literal};
use emulator_types::{Env, Value, print};
use foldhash::HashMap;

use crate::catalog::Index;
use crate::plan::{Expr, IndexPath, NextKey, Op, Scan, Slot};

/// Knows what the slots hold, as far as the plan has been walked.
pub(super) struct Printer<'a> {
    env: &'a dyn Env,
    names: HashMap<Slot, String>,
}

impl<'a> Printer<'a> {
    pub fn new(env: &'a dyn Env) -> Self {
        let names = HashMap::default();
        Self { env, names }
    }

    pub fn name(&mut self, slot: Slot, text: String) {
        self.names.insert(slot, text);
    }

    pub fn slot(&self, slot: Slot) -> String {
        self.names.get(&slot).map_or("?column?", |it| it).to_owned()
    }

    /// Conditions that must all hold.
    pub fn all(texts: Vec<String>) -> String {
        match &texts[..] {
            [only] => only.clone(),
            _ => format!("({})", texts.join(" AND ")),
        }
    }

    pub fn expr(&self, expr: &Expr) -> String {
        let args: Vec<_> = expr.args.iter().map(|arg| self.expr(arg)).collect();
        match (&expr.op, &args[..]) {
            (Op::Const(constant), _) => match &constant.0 {
                Value::Null => "NULL".into(),
                Value::Int(number) => number.to_string(),
                Value::Bool(value) => value.to_string(),
                value => quote_literal(&print(value, self.env)),
            },
            (Op::Parameter(at), _) => format!("${}", at + 1),
            (Op::Slot(slot), _) => self.slot(*slot),
            (Op::Cast(_) | Op::Once(_) | Op::Keyword(_) | Op::Collated(_), [value]) => {
                value.clone()
            }
            (Op::Compare(how), [left, right]) => format!("({left} {} {right})", how.symbol()),
            (Op::And, _) => Self::all(args),
            (Op::Or, _) => format!("({})", args.join(" OR ")),
            (Op::Not, [value]) => format!("(NOT {value})"),
            (Op::IsNull { negated: false }, [value]) => format!("({value} IS NULL)"),
            (Op::IsNull { negated: true }, [value]) => format!("({value} IS NOT NULL)"),
            (Op::Member { .. }, [value, array]) => format!("({value} = ANY ({array}))"),
            (Op::Coalesce, _) => format!("COALESCE({})", args.join(", ")),
            (Op::Array { .. }, _) => format!("ARRAY[{}]", args.join(", ")),
            (Op::Subquery(subquery), _) => format!("(SubPlan {})", subquery.id + 1),
            (Op::Call(call), _) => match (call.callee.name(), &args[..]) {
                (name, [left, right]) if !name.contains(char::is_alphabetic) => {
                    format!("({left} {name} {right})")
                }
                (name, _) => format!("{name}({})", args.join(", ")),
            },
            _ => "(...)".into(),
        }
    }

    /// What an index holds at a position.
    pub fn key(&self, scan: &Scan, index: &Index, at: usize) -> String {
        match index.keys[at].source.column() {
            Some(column) => quote_identifier(scan.table.column_name(column)).into_owned(),
            None => (scan.computed_keys.iter())
                .find(|key| (key.index, key.position) == (index.oid, at))
                .map_or_else(|| "(...)".into(), |key| self.expr(&key.expr)),
        }
    }

    /// What a scan asks of its index.
    pub fn index_conditions(&self, scan: &Scan, path: &IndexPath) -> Vec<String> {
        let key = |at: usize| self.key(scan, &path.index, at);
        let equality = |(at, value): (usize, &Expr)| match value.as_constant() {
            Some(Value::Null) => format!("({} IS NULL)", key(at)),
            _ => format!("({} = {})", key(at), self.expr(value)),
        };
        let mut texts: Vec<_> = path.prefix.iter().enumerate().map(equality).collect();
        let next = path.prefix.len();
        match &path.next {
            NextKey::Any => {}
            NextKey::Among(it) => texts.push(format!("({} = ANY ({}))", key(next), self.expr(it))),
            NextKey::Like(it) => texts.push(format!("({} ~~ {})", key(next), self.expr(it))),
            NextKey::Between([None, None]) => texts.push(format!("({} IS NOT NULL)", key(next))),
            NextKey::Between(bounds) => {
                let row = |parts: Vec<String>| match &parts[..] {
                    [only] => only.clone(),
                    _ => format!("ROW({})", parts.join(", ")),
                };
                for (symbol, bound) in [">", "<"].iter().zip(bounds) {
                    let Some(bound) = bound else { continue };
                    let keys = row((next..next + bound.values.len()).map(key).collect());
                    let values = row(bound.values.iter().map(|it| self.expr(it)).collect());
                    let or_equal = if bound.strict { "" } else { "=" };
                    texts.push(format!("({keys} {symbol}{or_equal} {values})"));
                }
            }
        }
        texts
    }
}
