//! The registry of built-in functions, operators and aggregates.
//!
//! Each family has a `register` function that declares its members by signature:
//!
//! ```text
//! r.scalar("ceil ceiling(numeric) -> numeric", |_, a| Ok(a[0].numeric()?.ceil().into()));
//! r.scalar("+(int4, int4) -> int4; +(int8, int8) -> int8", add);
//! r.scalar("make_interval(years int4 = 0, months int4 = 0) -> interval", make).stable();
//! r.scalar("concat(variadic any) -> text", concat).lax();
//! r.set("json_each(json) -> (key text, value json)", each);
//! ```
//!
//! Names before the parenthesis are aliases, and `;` separates overloads that share a body.

mod signature;

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use foldhash::{HashMap, HashMapExt};

use crate::{Env, Error, RecordShape, Result, Type, Value};

/// One overload of a function, or of an operator, which is named by its symbol.
#[derive(Clone, Debug)]
pub struct Builtin {
    pub name: &'static str,
    pub args: Vec<Type>,
    /// A name for each argument, `""` where it has none.
    pub arg_names: Vec<&'static str>,
    /// SQL literals for the last arguments. The caller fills them in.
    pub defaults: Vec<&'static str>,
    /// The last of `args` is an element type, and repeats once or more. The body gets the
    /// arguments one by one, so the caller spreads an array that is passed as `VARIADIC`.
    pub variadic: bool,
    pub returns: Type,
    /// OUT columns. With two or more, `returns` is `record` and each result is a [`Value::Record`].
    pub columns: Vec<(&'static str, Type)>,
    /// With a NULL argument the body is not called: the result is NULL or an empty set, and an
    /// aggregate skips the row.
    pub strict: bool,
    pub volatility: Volatility,
    /// The extension that must be created first.
    pub extension: Option<&'static str>,
    /// Declared only so that overloads resolve as in Postgres. The binder refuses a call.
    pub is_lacking: bool,
    pub body: Body,
}

impl Builtin {
    /// As in `function armor(bytea, text[], text[])`.
    pub fn describe(&self) -> String {
        let is_function = self.name.starts_with(|c: char| c.is_alphabetic());
        let args: Vec<_> = self.args.iter().map(Type::to_string).collect();
        format!(
            "{} {}({})",
            if is_function { "function" } else { "operator" },
            self.name,
            args.join(", ")
        )
    }
}

/// When a function may give another result for the same arguments.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub enum Volatility {
    Immutable,
    Stable,
    Volatile,
}

/// The rows of a set-returning function.
pub type Rows = Box<dyn Iterator<Item = Result<Value>> + Send>;
/// The body of a function that gives one value.
pub type ScalarFn = fn(&Call, &[Value]) -> Result<Value>;
/// The body of a set-returning function.
pub type SetFn = fn(&Call, &[Value]) -> Result<Rows>;
/// The body of a WITHIN GROUP aggregate. It gets the direct arguments (all of `args` but the
/// last), then the group's values, sorted and without NULLs.
pub type OrderedSetFn = fn(&Call, &[Value], &[Value]) -> Result<Value>;

/// The rows of a function that cannot fail once it has begun.
pub(crate) fn rows<I>(items: I) -> Rows
where
    I: IntoIterator<Item: Into<Value>, IntoIter: Send + 'static>,
{
    Box::new(items.into_iter().map(|item| Ok(item.into())))
}

/// What runs when a built-in is called.
#[derive(Clone, Copy, Debug)]
pub enum Body {
    Scalar(ScalarFn),
    Set(SetFn),
    /// `count(*)` is the overload of `count` without arguments.
    Aggregate(fn() -> Box<dyn Accumulator>),
    OrderedSet(OrderedSetFn),
}

/// The running state of an aggregate over one group.
pub trait Accumulator: Send {
    /// Takes in the arguments of one row.
    fn add(&mut self, call: &Call, args: &[Value]) -> Result<()>;
    /// Takes out a row that it has taken in, as a window's frame moves. After `false`, it is spent.
    fn remove(&mut self, _args: &[Value]) -> Result<bool> {
        Ok(false)
    }
    /// The result so far. A window may go on adding afterwards.
    fn finish(&self, call: &Call) -> Result<Value>;
}

/// What a body knows of the place where it is called.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub env: &'a dyn Env,
    /// The types of the arguments as passed, with polymorphic ones resolved.
    pub arg_types: &'a [Type],
    /// The resolved result type.
    pub returns: Type,
    /// The column definition list, for a function that returns `record` and has no OUT columns.
    pub shape: Option<&'a Arc<RecordShape>>,
}

/// The built-ins declared so far.
#[derive(Default)]
pub(crate) struct Registry {
    builtins: Vec<Builtin>,
    extension: Option<&'static str>,
}

/// The overloads of one declaration: strict and immutable, unless changed here.
pub(crate) struct Declared<'a>(&'a mut [Builtin]);

impl Registry {
    pub fn scalar(&mut self, signatures: &'static str, body: ScalarFn) -> Declared<'_> {
        self.declare(signatures, Body::Scalar(body))
    }

    pub fn set(&mut self, signatures: &'static str, body: SetFn) -> Declared<'_> {
        self.declare(signatures, Body::Set(body))
    }

    pub fn aggregate(
        &mut self,
        signatures: &'static str,
        start: fn() -> Box<dyn Accumulator>,
    ) -> Declared<'_> {
        self.declare(signatures, Body::Aggregate(start))
    }

    pub fn ordered_set(&mut self, signatures: &'static str, body: OrderedSetFn) -> Declared<'_> {
        self.declare(signatures, Body::OrderedSet(body))
    }

    /// Declares the overloads in lacking.txt.
    fn lacking(&mut self) {
        for line in include_str!("lacking.txt")
            .lines()
            .filter(|line| !line.starts_with('#'))
        {
            let (extension, signatures) = line.split_once(": ").unwrap_or_default();
            self.extension = Some(extension).filter(|name| *name != "pg_catalog");
            self.scalar(signatures, |_, _| Err(Error::unsupported("this function")))
                .change(|builtin| builtin.is_lacking = true);
        }
    }

    /// Makes all that `register` declares part of an extension.
    pub fn extension(&mut self, name: &'static str, register: fn(&mut Registry)) {
        self.extension = Some(name);
        register(self);
        self.extension = None;
    }

    fn declare(&mut self, signatures: &'static str, body: Body) -> Declared<'_> {
        let start = self.builtins.len();
        for text in signatures.split(';') {
            signature::parse(text, body, self.extension, &mut self.builtins);
        }
        Declared(&mut self.builtins[start..])
    }
}

impl Declared<'_> {
    /// Depends on settings, the catalog or the transaction's time.
    pub fn stable(self) -> Self {
        self.change(|builtin| builtin.volatility = Volatility::Stable)
    }

    /// May give another result on each call.
    pub fn volatile(self) -> Self {
        self.change(|builtin| builtin.volatility = Volatility::Volatile)
    }

    /// Not strict: the body is called with NULL arguments too.
    pub fn lax(self) -> Self {
        self.change(|builtin| builtin.strict = false)
    }

    fn change(self, change: fn(&mut Builtin)) -> Self {
        self.0.iter_mut().for_each(change);
        self
    }
}

struct Index {
    builtins: Vec<Builtin>,
    by_name: HashMap<&'static str, Range<usize>>,
}

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let mut registry = Registry::default();
    crate::register(&mut registry);
    registry.lacking();
    let mut builtins = registry.builtins;
    builtins.sort_by_cached_key(|builtin| builtin.name);
    let mut by_name = HashMap::with_capacity(builtins.len());
    for (at, builtin) in builtins.iter().enumerate() {
        by_name.entry(builtin.name).or_insert(at..at).end = at + 1;
    }
    Index { builtins, by_name }
});

/// The overloads of a function name or an operator symbol. Prefix operators have one argument.
pub fn lookup(name: &str) -> &'static [Builtin] {
    let overloads = INDEX.by_name.get(name);
    overloads.map_or(&[], |range| &INDEX.builtins[range.clone()])
}

/// Every built-in, sorted by name.
pub fn all() -> &'static [Builtin] {
    &INDEX.builtins
}
