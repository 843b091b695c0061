//! Typed expressions.

use std::cmp::Ordering;
use std::sync::Arc;

use emulator_syntax::ast::JsonKind;
use emulator_types::{BareEnv, Body, Builtin, CastFn, RecordShape, Type, Value, Volatility, print};

use super::{Plan, SessionFunction, Slot};
use crate::catalog::{Function, Oid};

/// An operation, its operands and the type of its result.
#[derive(Clone, Debug)]
pub struct Expr {
    pub op: Op,
    pub args: Vec<Expr>,
    pub ty: Type,
    pub typmod: i32,
    /// The fields of an anonymous record, where they are known.
    pub shape: Option<Arc<RecordShape>>,
    /// Whether its text sorts by bytes, as under `COLLATE "C"`.
    pub bytewise: bool,
    pub collation: super::Derived,
    pub position: u32,
}

/// What an [`Expr`] does. Each variant names its operands.
#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    Const(Constant),
    Parameter(usize),
    Slot(Slot),
    /// A value that an enclosing `With` or `Quantified` holds; 0 is the innermost.
    Operand(usize),
    /// `[value, body]`
    With,
    /// `[value]`, evaluated on first use and kept for the rest of the statement.
    Once(usize),
    Call(Box<Call>),
    /// `[value]`
    Cast(Box<Cast>),
    /// `[value]`, which was written as this keyword.
    Keyword(&'static str),
    /// `[value]`, under `COLLATE`. Only for the printer, or where one that SQL made is involved.
    Collate(Oid),
    /// `[value]`, as a key that compares as the collation says. Or the extreme one of `[values...]`.
    Collated(Box<super::Collating>),
    /// `[left, right]`, of one type.
    Compare(Comparison),
    IsDistinct,
    And,
    Or,
    Not,
    /// `[value]`. A record is null when all its fields are, and not null when none is.
    IsNull {
        negated: bool,
    },
    /// `[value]`. `None` is UNKNOWN.
    IsBool {
        value: Option<bool>,
        negated: bool,
    },
    IsJson {
        kind: JsonKind,
        unique_keys: bool,
    },
    JsonQuery(Box<super::JsonQuery>),
    /// `[condition, result, ..., otherwise]`
    Case,
    Coalesce,
    /// `[value, test]`. The test sees the value as operand 0.
    NullIf,
    /// GREATEST or LEAST.
    Extreme(Ordering),
    /// `[left, array]`: whether `left` equals an element. With `rows`, field by field.
    Member {
        rows: bool,
    },
    /// `[left, array, test]`. The test sees `left` as operand 1 and an element as operand 0.
    Quantified {
        all: bool,
    },
    /// With `nested`, the operands are arrays.
    Array {
        element: Type,
        nested: bool,
    },
    Row(Arc<RecordShape>),
    /// `[record]`
    Field(usize),
    /// `[container, subscripts...]`
    Subscript(Box<[Subscript]>),
    /// `[record, value]`
    SetField(Arc<RecordShape>, usize),
    /// `[container, value, subscripts...]`, with an array's element type.
    SetSubscript(Type, Box<[Subscript]>),
    Subquery(Box<Subquery>),
    /// The next value of an identity column's sequence.
    NextValue(Oid),
    /// `CURRENT_USER`, or `SESSION_USER`.
    Role {
        session: bool,
    },
}

/// A value that is equal to another only if it also prints the same.
#[derive(Clone, Debug)]
pub struct Constant(pub Value);

impl PartialEq for Constant {
    fn eq(&self, other: &Self) -> bool {
        std::mem::discriminant(&self.0) == std::mem::discriminant(&other.0)
            && print(&self.0, &BareEnv) == print(&other.0, &BareEnv)
    }
}

/// Which operands one pair of brackets has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subscript {
    Index,
    Slice { lower: bool, upper: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Comparison {
    const SYMBOLS: [(Self, &'static str); 6] = [
        (Self::Equal, "="),
        (Self::NotEqual, "<>"),
        (Self::Less, "<"),
        (Self::LessOrEqual, "<="),
        (Self::Greater, ">"),
        (Self::GreaterOrEqual, ">="),
    ];

    pub fn from_symbol(symbol: &str) -> Option<Self> {
        let found = Self::SYMBOLS.iter().find(|(_, known)| *known == symbol);
        found.map(|(comparison, _)| *comparison)
    }

    pub fn symbol(self) -> &'static str {
        Self::SYMBOLS[self as usize].1
    }

    /// The same test with its operands swapped.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::Greater => Self::Less,
            Self::GreaterOrEqual => Self::LessOrEqual,
            same => same,
        }
    }

    pub fn holds(self, ordering: Ordering) -> bool {
        match self {
            Self::Equal => ordering.is_eq(),
            Self::NotEqual => ordering.is_ne(),
            Self::Less => ordering.is_lt(),
            Self::LessOrEqual => ordering.is_le(),
            Self::Greater => ordering.is_gt(),
            Self::GreaterOrEqual => ordering.is_ge(),
        }
    }
}

/// A function or operator, with the types of one call.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub callee: Callee,
    pub signature: Signature,
    /// The last operand is an array of further arguments.
    pub spread: bool,
    pub spelling: Spelling,
    /// For an aggregate that SQL made.
    pub folding: Option<Arc<super::Folding>>,
}

/// How a call was written, for printing it again. It does not make two calls differ.
#[derive(Clone, Debug, Default)]
pub struct Spelling {
    /// As in `EXTRACT(year FROM x)`.
    pub keywords: bool,
    /// How many leading operands were written, and the name and place of each further one.
    pub positional: usize,
    pub named: Vec<(String, usize)>,
    /// The operator, made by SQL, that stands for the function.
    pub operator: Option<Oid>,
}

impl PartialEq for Spelling {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Clone, Debug)]
pub enum Callee {
    Builtin(&'static Builtin),
    Session(&'static SessionFunction),
    User(Arc<Function>),
}

impl PartialEq for Callee {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Builtin(a), Self::Builtin(b)) => std::ptr::eq(*a, *b),
            (Self::Session(a), Self::Session(b)) => std::ptr::addr_eq(*a, *b),
            (Self::User(a), Self::User(b)) => a.oid == b.oid,
            _ => false,
        }
    }
}

impl Callee {
    pub fn name(&self) -> &str {
        match self {
            Self::Builtin(builtin) => builtin.name,
            Self::Session(function) => function.name,
            Self::User(function) => &function.name,
        }
    }

    pub fn volatility(&self) -> Volatility {
        match self {
            Self::Builtin(builtin) => builtin.volatility,
            Self::Session(function) => function.volatility,
            Self::User(function) => function.volatility,
        }
    }

    pub fn returns_set(&self) -> bool {
        match self {
            Self::Builtin(builtin) => matches!(builtin.body, Body::Set(_)),
            Self::Session(function) => function.returns_set,
            Self::User(function) => function.returns_set,
        }
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self, Self::Builtin(builtin)
            if matches!(builtin.body, Body::Aggregate(_) | Body::OrderedSet(_)))
            || matches!(self, Self::User(function) if function.aggregate.is_some())
    }
}

#[derive(Clone, Debug)]
pub struct Cast {
    pub conversion: Conversion,
    pub explicit: bool,
}

/// The types of the two expressions decide the conversion, and [`Expr`] compares those.
impl PartialEq for Cast {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// How a value of one type becomes a value of another.
#[derive(Clone, Debug)]
pub enum Conversion {
    Same,
    Builtin(CastFn, Type, i32),
    /// Calls a function with the value, and with these arguments after it.
    Function(Box<super::Step>, Vec<Value>),
    /// Prints the value, and reads the text as this type.
    Text(Type, i32),
    /// Converts each element, to this element type.
    Elements(Type, Box<Conversion>),
    /// Converts each field of a record.
    Fields(Arc<RecordShape>),
    /// Applies a length, precision or scale.
    Fit {
        ty: Type,
        typmod: i32,
        explicit: bool,
    },
    /// Checks a domain's constraints.
    Domain(Type),
    Then(Box<[Conversion; 2]>),
}

impl Conversion {
    /// That of the functions that it calls.
    pub fn volatility(&self) -> Volatility {
        match self {
            Self::Function(step, _) => step.function.volatility,
            Self::Elements(_, each) => each.volatility(),
            Self::Then(steps) => steps[0].volatility().max(steps[1].volatility()),
            _ => Volatility::Immutable,
        }
    }

    pub fn then(self, next: Self) -> Self {
        match (self, next) {
            (Self::Same, only) | (only, Self::Same) => only,
            (first, next) => Self::Then(Box::new([first, next])),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Subquery {
    pub kind: SubqueryKind,
    pub plan: Plan,
    /// Evaluated for each row.
    pub output: Expr,
    /// The name of a scalar one's column.
    pub name: String,
    /// The outer slots that it reads.
    pub free: Vec<Slot>,
    pub volatile: bool,
    /// Tells it from other subqueries, but not from its copies.
    pub id: usize,
}

impl PartialEq for Subquery {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SubqueryKind {
    Exists,
    Scalar,
    /// A flat array of every row's output.
    List,
    /// As `List`, but outputs that are arrays add a dimension.
    Stack(Type),
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        (self.ty, self.typmod, self.bytewise) == (other.ty, other.typmod, other.bytewise)
            && self.op == other.op
            && self.args == other.args
    }
}

impl Expr {
    pub fn new(op: Op, args: Vec<Expr>, ty: Type) -> Self {
        let is_text = matches!(ty, Type::TEXT | Type::VARCHAR | Type::BPCHAR);
        let collation = super::Derived::of_result(ty, &args, matches!(op, Op::Row(_)));
        Self {
            bytewise: collation.is_bytewise().unwrap_or_else(|| {
                matches!(
                    ty,
                    Type::NAME | Type::CHAR | Type::NAME_ARRAY | Type::CHAR_ARRAY
                ) || (is_text && args.iter().any(|arg| arg.bytewise && arg.ty != Type::CHAR))
            }),
            collation,
            position: args.first().map_or(0, |arg| arg.position),
            op,
            args,
            ty,
            typmod: -1,
            shape: None,
        }
    }

    pub fn constant(value: impl Into<Value>, ty: Type) -> Self {
        Self::new(Op::Const(Constant(value.into())), Vec::new(), ty)
    }

    pub fn null(ty: Type) -> Self {
        Self::constant(Value::Null, ty)
    }

    pub fn slot(slot: Slot, ty: Type) -> Self {
        Self::new(Op::Slot(slot), Vec::new(), ty)
    }

    pub fn predicate(op: Op, args: Vec<Expr>) -> Self {
        Self::new(op, args, Type::BOOL)
    }

    /// AND or OR of any number of conditions.
    pub fn junction(op: Op, mut conditions: Vec<Expr>) -> Self {
        match conditions.len() {
            0 => Self::constant(op == Op::And, Type::BOOL),
            1 => conditions.remove(0),
            _ => Self::predicate(op, conditions),
        }
    }

    pub fn negated(self, negated: bool) -> Self {
        if negated {
            Self::predicate(Op::Not, vec![self])
        } else {
            self
        }
    }

    pub fn with_typmod(mut self, typmod: i32) -> Self {
        self.typmod = typmod;
        self
    }

    /// Another operation whose result is typed as this one's is.
    pub fn like(&self, op: Op, args: Vec<Expr>) -> Self {
        Self {
            op,
            args,
            shape: self.shape.clone(),
            ..*self
        }
    }

    /// An operation on this expression whose result is typed as its own is.
    pub fn wrap(self, op: Op) -> Self {
        let mut outer = self.like(op, Vec::new());
        outer.args.push(self);
        outer
    }

    pub fn as_slot(&self) -> Option<Slot> {
        match self.op {
            Op::Slot(slot) => Some(slot),
            _ => None,
        }
    }

    pub fn as_constant(&self) -> Option<&Value> {
        match &self.op {
            Op::Const(constant) => Some(&constant.0),
            _ => None,
        }
    }

    /// Adds the conditions that it is the AND of.
    pub fn conjuncts(self, out: &mut Vec<Expr>) {
        match self.op {
            Op::And => self.args.into_iter().for_each(|arg| arg.conjuncts(out)),
            _ => out.push(self),
        }
    }
}

/// The types of one call, with polymorphic ones resolved.
#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    /// Of the input arguments.
    pub args: Vec<Type>,
    /// Of the result, or of each member of a set.
    pub returns: Type,
    /// The fields of a row result, when the caller knows them.
    pub shape: Option<Arc<RecordShape>>,
}
