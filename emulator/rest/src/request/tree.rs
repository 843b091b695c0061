//! The parsed query string. Values are held apart, behind [`Slot`]s.

/// The position of a value among a statement's parameters, from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot(pub usize);

/// The embedded resources that lead to where a parameter applies; empty for the top level.
pub type Path = Vec<String>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Selection {
    pub items: Vec<Item>,
    pub conditions: Vec<(Path, Condition)>,
    pub orders: Vec<(Path, Vec<OrderTerm>)>,
    pub windows: Vec<(Path, Window)>,
    pub on_conflict: Option<Vec<String>>,
}

/// An entry of `select`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    Star,
    Column(Column),
    Embed(Embed),
}

/// `alias:field::cast.sum()::cast`
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Column {
    pub alias: Option<String>,
    /// `None` for `count()`.
    pub field: Option<Field>,
    pub cast: Option<String>,
    pub aggregate: Option<Aggregate>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Aggregate {
    pub function: &'static str,
    pub cast: Option<String>,
}

/// `alias:name!hint!inner(items)` or `...name(items)`
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Embed {
    pub alias: Option<String>,
    pub name: String,
    pub hint: Option<String>,
    pub inner: bool,
    pub spread: bool,
    pub items: Vec<Item>,
}

impl Embed {
    /// Its key in the response.
    pub fn label(&self) -> &str {
        self.alias.as_deref().unwrap_or(&self.name)
    }
}

/// A column, and a path into it: `data->tags->>0`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Field {
    pub name: String,
    pub steps: Vec<JsonStep>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct JsonStep {
    /// `->` or `->>`
    pub operator: &'static str,
    pub key: String,
    pub is_index: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    Filter {
        field: Field,
        negated: bool,
        test: Test,
    },
    Group {
        negated: bool,
        any: bool,
        members: Vec<Condition>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    /// A SQL operator. With a quantifier, the value is an array.
    Compare {
        operator: &'static str,
        quantifier: Option<Quantifier>,
        value: Slot,
    },
    Is(Truth),
    IsDistinct(Slot),
    /// `function` makes a text-search query of the value.
    Search {
        function: &'static str,
        language: Option<String>,
        value: Slot,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantifier {
    Any,
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Truth {
    Null,
    NotNull,
    True,
    False,
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OrderTerm {
    /// The embedded resource in `order=resource(field)`.
    pub resource: Option<String>,
    pub field: Field,
    pub descending: bool,
    pub nulls_first: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Window {
    pub limit: Option<Slot>,
    pub offset: Option<Slot>,
}
