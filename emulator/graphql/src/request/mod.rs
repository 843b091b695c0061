//! A request as it was written: its operation, fragments and variables. It knows no schema.

mod fields;
mod fragments;
mod limits;
mod values;

use emulator_types::Jsonb;
use foldhash::{HashMap, HashSet};
use graphql_parser::query::{self as ast, Definition, OperationDefinition as Operation};

pub use self::fields::Selected;
use self::fragments::Fragments;
pub use self::limits::{Budget, MOST_LEVELS};
pub use self::values::{Given, Scalar, Unchecked};
use crate::failure::{Result, refuse, refused, too_large};

pub type Document<'q> = ast::Document<'q, &'q str>;
type SelectionSet<'q> = ast::SelectionSet<'q, &'q str>;
type Literal<'q> = ast::Value<'q, &'q str>;

/// `'q` is the life of the text, and `'d` that of the document parsed from it.
pub struct Request<'d, 'q> {
    pub is_mutation: bool,
    pub budget: Budget,
    root: &'d SelectionSet<'q>,
    fragments: Fragments<'d, 'q>,
    variables: Jsonb,
    defaults: HashMap<&'q str, &'d Literal<'q>>,
}

/// The parser refuses more than 50 levels of brackets.
pub fn parse(text: &str) -> Result<Document<'_>> {
    if text.len() > limits::LONGEST_DOCUMENT {
        let megabytes = limits::LONGEST_DOCUMENT >> 20;
        return Err(too_large(format_args!(
            "The document is larger than {megabytes} MB"
        )));
    }
    graphql_parser::parse_query(text).map_err(|error| refused(error.to_string()))
}

impl<'d, 'q> Request<'d, 'q> {
    pub fn new(document: &'d Document<'q>, variables: Jsonb, name: Option<&str>) -> Result<Self> {
        if !matches!(variables, Jsonb::Object(_)) {
            refuse!("variables must be an object");
        }
        let operation = find_operation(document, name)?;
        let fragments = Fragments::of(document)?;
        let (root, definitions) = match operation {
            Some(Operation::SelectionSet(root)) => (root, &[][..]),
            Some(Operation::Query(it)) => (&it.selection_set, &it.variable_definitions[..]),
            Some(Operation::Mutation(it)) => (&it.selection_set, &it.variable_definitions[..]),
            Some(Operation::Subscription(_)) => refuse!("Subscriptions are not supported"),
            None => refuse!("Operation not found"),
        };
        let defaults = (definitions.iter().rev())
            .filter_map(|it| Some((it.name, it.default_value.as_ref()?)))
            .collect();
        Ok(Self {
            is_mutation: matches!(operation, Some(Operation::Mutation(_))),
            budget: Budget::default(),
            root,
            fragments,
            variables,
            defaults,
        })
    }
}

fn find_operation<'d, 'q>(
    document: &'d Document<'q>,
    wanted: Option<&str>,
) -> Result<Option<&'d Operation<'q, &'q str>>> {
    let name = |operation: &Operation<'q, &'q str>| match operation {
        Operation::Query(it) => it.name,
        Operation::Mutation(it) => it.name,
        _ => None,
    };
    let operations = document.definitions.iter().filter_map(|it| match it {
        Definition::Operation(operation) => Some(operation),
        Definition::Fragment(_) => None,
    });
    let operations: Vec<_> = operations.collect();
    let names: HashSet<_> = operations.iter().map(|it| name(it)).collect();
    if operations.len() > 1 && names.contains(&None) {
        refuse!("Anonymous operations must be the only defined operation");
    }
    if names.len() < operations.len() {
        refuse!("Operation names must be unique");
    }
    Ok(match (&operations[..], wanted) {
        ([only], None) => Some(only),
        _ => operations.into_iter().find(|it| name(it) == wanted),
    })
}
