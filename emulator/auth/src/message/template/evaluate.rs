//! Runs a parsed template. A field that is absent is empty, never an error.

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap};

use serde_json::Value as Json;

use super::parse::{BlockKind, Node, Term};
use super::{Output, escape};

struct Run<'a> {
    variables: HashMap<&'a str, Json>,
    output: Output,
    text: String,
}

pub(super) fn run(nodes: &[Node<'_>], data: &Json, output: Output) -> Result<String, String> {
    let mut run = Run {
        variables: HashMap::from([("$", data.clone())]),
        output,
        text: String::new(),
    };
    run.nodes(nodes, data)?;
    Ok(run.text)
}

impl<'a> Run<'a> {
    fn nodes(&mut self, nodes: &[Node<'a>], dot: &Json) -> Result<(), String> {
        nodes.iter().try_for_each(|node| self.node(node, dot))
    }

    fn node(&mut self, node: &Node<'a>, dot: &Json) -> Result<(), String> {
        match node {
            Node::Text(text) => self.text.push_str(text),
            Node::Print(term) => {
                let value = print(&self.term(term, dot)?);
                let value = match self.output {
                    Output::Text => value,
                    Output::Html => escape::after(&self.text, &value),
                };
                self.text.push_str(&value);
            }
            Node::Assign(name, term) => {
                self.variables.insert(name, self.term(term, dot)?);
            }
            Node::Block {
                kind,
                subject,
                body,
                otherwise,
            } => match (kind, &self.term(subject, dot)?) {
                (_, subject) if !is_true(subject) => self.nodes(otherwise, dot)?,
                (BlockKind::If, _) => self.nodes(body, dot)?,
                (BlockKind::With, subject) => self.nodes(body, subject)?,
                (BlockKind::Range, Json::Array(items)) => {
                    items.iter().try_for_each(|item| self.nodes(body, item))?;
                }
                (BlockKind::Range, Json::Object(items)) => {
                    let by_key = BTreeMap::from_iter(items);
                    by_key
                        .values()
                        .try_for_each(|item| self.nodes(body, item))?;
                }
                (BlockKind::Range, other) => return Err(format!("cannot range over {other}")),
            },
        }
        Ok(())
    }

    fn term(&self, term: &Term<'a>, dot: &Json) -> Result<Json, String> {
        match term {
            Term::Literal(value) => Ok(value.clone()),
            Term::Path(path) => {
                let mut names = path.split('.');
                let root = match names.next() {
                    None | Some("") => dot,
                    Some(name) => (self.variables.get(name))
                        .ok_or_else(|| format!("undefined variable {name}"))?,
                };
                let names = names.filter(|name| !name.is_empty());
                Ok(names.fold(root, |value, name| &value[name]).clone())
            }
            Term::Call(name, arguments) => {
                let arguments = arguments.iter().map(|argument| self.term(argument, dot));
                call(name, &arguments.collect::<Result<Vec<_>, _>>()?)
            }
        }
    }
}

fn call(name: &str, arguments: &[Json]) -> Result<Json, String> {
    let first_that_is = |wanted, last: &Json| {
        let found = arguments.iter().find(|value| is_true(value) == wanted);
        found.unwrap_or(last).clone()
    };
    let position = |value: &Json| value.as_u64().and_then(|n| usize::try_from(n).ok());
    Ok(match (name, arguments) {
        ("eq", [left, others @ ..]) => others.contains(left).into(),
        ("ne", [left, right]) => (left != right).into(),
        ("lt", [left, right]) => compare(left, right)?.is_lt().into(),
        ("le", [left, right]) => compare(left, right)?.is_le().into(),
        ("gt", [left, right]) => compare(left, right)?.is_gt().into(),
        ("ge", [left, right]) => compare(left, right)?.is_ge().into(),
        ("not", [value]) => (!is_true(value)).into(),
        ("and", [.., last]) => first_that_is(false, last),
        ("or", [.., last]) => first_that_is(true, last),
        ("len", [Json::Array(items)]) => items.len().into(),
        ("len", [Json::Object(items)]) => items.len().into(),
        ("len", [value]) => print(value).len().into(),
        ("index", [value, keys @ ..]) => {
            let step = |value: Json, key: &Json| match position(key) {
                Some(position) => value[position].clone(),
                None => value[print(key)].clone(),
            };
            keys.iter().fold(value.clone(), step)
        }
        ("slice", [Json::String(text), bounds @ ..]) => {
            let bound = |index: usize| bounds.get(index).and_then(position);
            let part = text.get(bound(0).unwrap_or(0)..bound(1).unwrap_or(text.len()));
            part.ok_or("slice is out of range")?.into()
        }
        ("urlquery", [value]) => String::from_iter(url::form_urlencoded::byte_serialize(
            print(value).as_bytes(),
        ))
        .into(),
        ("print", values) => values.iter().map(print).collect::<String>().into(),
        ("printf", [Json::String(format), values @ ..]) => printf(format, values)?.into(),
        _ => {
            return Err(format!(
                "function {name:?} is not supported with these arguments"
            ));
        }
    })
}

fn compare(left: &Json, right: &Json) -> Result<Ordering, String> {
    let order = match (left, right) {
        (Json::String(left), Json::String(right)) => Some(left.cmp(right)),
        (Json::Number(left), Json::Number(right)) => left.as_f64().partial_cmp(&right.as_f64()),
        _ => None,
    };
    order.ok_or_else(|| format!("cannot compare {left} with {right}"))
}

fn printf(format: &str, values: &[Json]) -> Result<String, String> {
    let (mut text, mut chars, mut values) = (String::new(), format.chars(), values.iter());
    while let Some(c) = chars.next() {
        match (c, if c == '%' { chars.next() } else { None }) {
            ('%', Some('s' | 'v' | 'd')) => text.extend(values.next().map(print)),
            ('%', Some('%')) => text.push('%'),
            ('%', _) => return Err("printf supports only %s, %v and %d".to_owned()),
            _ => text.push(c),
        }
    }
    Ok(text)
}

fn is_true(value: &Json) -> bool {
    match value {
        Json::Null => false,
        Json::Bool(value) => *value,
        Json::Number(number) => number.as_f64() != Some(0.0),
        Json::String(text) => !text.is_empty(),
        Json::Array(items) => !items.is_empty(),
        Json::Object(items) => !items.is_empty(),
    }
}

fn print(value: &Json) -> String {
    match value {
        Json::Null => String::new(),
        Json::String(text) => text.clone(),
        other => other.to_string(),
    }
}
