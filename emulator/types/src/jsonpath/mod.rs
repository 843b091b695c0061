//! SQL/JSON paths, such as `$.items[*] ? (@.price > 10)`. A `jsonpath` value is held as its
//! normal text, which `parse` reads into a `tree` and `evaluate` runs.

mod evaluate;
mod item;
mod methods;
mod moment;
mod offset;
mod parse;
mod predicate;
mod tree;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use self::evaluate::{Found, Item, Scope, is_about_data};
pub use self::item::{PathQuery, from_path_item};
use self::moment::{Clock, Moment};
use self::tree::{Expression, Path};
use crate::registry::{Registry, rows};
use crate::{Call, Jsonb, Result, Value, bail, error};

/// The text of a path as Postgres prints it.
pub(crate) fn normalize(text: &str) -> Result<String> {
    Ok(parse::parse(text)?.to_string())
}

/// Remembers the last short path, since a query runs it for each row.
fn parsed(text: &str) -> Result<Rc<Path>> {
    const LONGEST_KEPT: usize = 1000;
    thread_local! {
        static LAST: RefCell<Option<(String, Rc<Path>)>> = const { RefCell::new(None) };
    }
    let known = LAST.with_borrow(|last| Some(last.as_ref().filter(|it| it.0 == text)?.1.clone()));
    if let Some(path) = known {
        return Ok(path);
    }
    let path = Rc::new(parse::parse(text)?);
    if text.len() <= LONGEST_KEPT {
        crate::memory::require_whole()?;
        LAST.set(Some((text.to_owned(), path.clone())));
    }
    Ok(path)
}

pub(crate) fn register(r: &mut Registry) {
    // Only the `_tz` functions may use the session's time zone.
    macro_rules! declare {
        ($kind:ident $name:literal $returns:literal $body:expr) => {
            declare!($kind $name "" $returns $body, false);
            declare!($kind $name "_tz" $returns $body, true).stable();
        };
        ($kind:ident $name:literal $suffix:literal $returns:literal $body:expr, $uses_zone:literal) => {
            r.$kind(
                concat!($name, $suffix, "(target jsonb, path jsonpath, vars jsonb = '{}', silent bool = false) -> ", $returns),
                |c, a| $body(Request::new(c, a, $uses_zone)),
            )
        };
    }
    declare!(set "jsonb_path_query" "jsonb" |it: Request| it.items().map(rows));
    declare!(scalar "jsonb_path_query_array" "jsonb" |it: Request| {
        wrapped(it.items()?).map(Value::from)
    });
    declare!(scalar "jsonb_path_query_first" "jsonb" |it: Request| {
        it.items().map(|items| items.into_iter().next().into())
    });
    declare!(scalar "jsonb_path_exists" "bool" Request::exists);
    declare!(scalar "jsonb_path_match" "bool" Request::matches);
    r.scalar("@?(jsonb, jsonpath) -> bool", |c, a| {
        Request::new(c, a, false).exists()
    });
    r.scalar("@@(jsonb, jsonpath) -> bool", |c, a| {
        Request::new(c, a, false).matches()
    });
}

/// The items as an array. A path may find one of them any number of times.
fn wrapped(items: Vec<Jsonb>) -> Result<Jsonb> {
    let array = Jsonb::Array(items.into());
    crate::check_parts(&[array.clone().into()]).map(|()| array)
}

/// A call whose arguments are a document, a path, and perhaps variables.
struct Request<'a> {
    args: &'a [Value],
    clock: Clock<'a>,
    moments: &'a [(&'a str, Moment)],
    /// An error in the data ends the search, and is not raised.
    is_silent: bool,
    /// Such an error is raised, but only to an `ON ERROR` clause.
    has_fallback: bool,
}

impl<'a> Request<'a> {
    fn new(call: &'a Call, args: &'a [Value], uses_zone: bool) -> Self {
        Request {
            args,
            moments: &[],
            clock: Clock {
                env: call.env,
                uses_zone,
            },
            // The operators, which have no such argument, are silent.
            is_silent: args.get(3).is_none_or(Value::is_true),
            has_fallback: false,
        }
    }

    /// `None` if an error was kept silent.
    fn run<T>(&self, work: impl FnOnce(&Scope, &Expression) -> Result<T>) -> Result<Option<T>> {
        let (root, path) = (self.args[0].jsonb()?, parsed(self.args[1].text()?)?);
        let variables = self.args.get(2).and_then(Value::as_jsonb);
        if variables.is_some_and(|variables| !matches!(variables, Jsonb::Object(_))) {
            let detail =
                "Jsonpath parameters should be encoded as key-value pairs of \"vars\" object.";
            return Err(error!(
                INVALID_PARAMETER_VALUE,
                "\"vars\" argument is not an object"
            )
            .with_detail(detail));
        }
        let scope = Scope {
            clock: self.clock,
            root,
            current: &Item::Json(root.clone()),
            variables,
            moments: self.moments,
            last: 0,
            lax: !path.strict,
            forgiving: !path.strict,
            is_silent: self.is_silent || self.has_fallback,
            base: (root, 0),
            documents: &Cell::new(1 + i64::from(variables.is_some())),
        };
        match work(&scope, &path.expression) {
            Err(error) if self.is_silent && is_about_data(&error) => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    fn found(&self) -> Result<Vec<Item>> {
        let mut found = Found::default();
        self.run(|scope, path| scope.evaluate(path, &mut found))?;
        Ok(found.items)
    }

    fn items(&self) -> Result<Vec<Jsonb>> {
        Ok(self.found()?.into_iter().map(Item::into_json).collect())
    }

    fn exists(self) -> Result<Value> {
        self.run(|scope, path| scope.exists(path)).map(Value::from)
    }

    fn matches(self) -> Result<Value> {
        match self.items()?[..] {
            [Jsonb::Bool(result)] => Ok(result.into()),
            [Jsonb::Null] => Ok(Value::Null),
            _ if self.is_silent => Ok(Value::Null),
            _ => bail!(
                SINGLETON_SQL_JSON_ITEM_REQUIRED,
                "single boolean result is expected"
            ),
        }
    }
}
