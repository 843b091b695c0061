//! Template text to a tree.

use std::iter::Peekable;
use std::vec::IntoIter;

use serde_json::Value as Json;

const MAX_DEPTH: usize = 64;

pub(super) enum Node<'a> {
    Text(&'a str),
    Print(Term<'a>),
    Assign(&'a str, Term<'a>),
    Block {
        kind: BlockKind,
        subject: Term<'a>,
        body: Vec<Node<'a>>,
        otherwise: Vec<Node<'a>>,
    },
}

#[derive(Clone, Copy)]
pub(super) enum BlockKind {
    If,
    With,
    Range,
}

pub(super) enum Term<'a> {
    Literal(Json),
    /// `.`, `.A.b`, `$` or `$name.b`.
    Path(&'a str),
    Call(&'a str, Vec<Term<'a>>),
}

enum Piece<'a> {
    Text(&'a str),
    Action(Vec<&'a str>),
}

type Pieces<'a> = Peekable<IntoIter<Piece<'a>>>;

pub(super) fn parse(template: &str) -> Result<Vec<Node<'_>>, String> {
    let mut pieces = split(template)?.into_iter().peekable();
    let nodes = nodes(&mut pieces, 0)?;
    match pieces.next() {
        None => Ok(nodes),
        Some(_) => Err("unexpected {{end}} or {{else}}".to_owned()),
    }
}

/// Splits a template into its text and the words of its actions.
fn split(mut rest: &str) -> Result<Vec<Piece<'_>>, String> {
    let mut pieces = Vec::new();
    while let Some((text, action)) = rest.split_once("{{") {
        let trimmed = action.strip_prefix('-');
        let trimmed = trimmed.filter(|action| action.starts_with(char::is_whitespace));
        pieces.push(Piece::Text(trimmed.map_or(text, |_| text.trim_end())));
        rest = trimmed.unwrap_or(action);
        let (mut words, mut commented) = (Vec::new(), false);
        rest = loop {
            rest = rest.trim_start();
            if let Some(after) = rest.strip_prefix("}}") {
                break after;
            } else if let Some(after) = rest.strip_prefix("-}}") {
                break after.trim_start();
            } else if let Some(comment) = rest.strip_prefix("/*") {
                rest = comment.split_once("*/").ok_or("unclosed comment")?.1;
                commented = true;
            } else {
                let (word, after) = rest.split_at(word_length(rest).ok_or("unclosed action")?);
                words.push(word);
                rest = after;
            }
        };
        if !(commented && words.is_empty()) {
            pieces.push(Piece::Action(words));
        }
    }
    pieces.push(Piece::Text(rest));
    Ok(pieces)
}

fn word_length(text: &str) -> Option<usize> {
    match text.chars().next()? {
        '(' | ')' | '|' | '=' | '}' => Some(1),
        ':' => Some(if text.starts_with(":=") { 2 } else { 1 }),
        '`' => Some(text[1..].find('`')? + 2),
        '"' => {
            let mut escaped = false;
            let end = text[1..].find(|c| {
                let closes = c == '"' && !escaped;
                escaped = c == '\\' && !escaped;
                closes
            })?;
            Some(end + 2)
        }
        _ => text.find(|c: char| c.is_whitespace() || "()|=:}".contains(c)),
    }
}

/// Parses up to the next `end` or `else`, which it leaves.
fn nodes<'a>(pieces: &mut Pieces<'a>, depth: usize) -> Result<Vec<Node<'a>>, String> {
    let closes = |piece: &Piece| match piece {
        Piece::Action(words) => matches!(words[..], ["end" | "else", ..]),
        Piece::Text(_) => false,
    };
    let mut nodes = Vec::new();
    while let Some(piece) = pieces.next_if(|piece| !closes(piece)) {
        nodes.push(match piece {
            Piece::Text(text) => Node::Text(text),
            Piece::Action(words) => action(&words, pieces, depth)?,
        });
    }
    Ok(nodes)
}

fn action<'a>(
    words: &[&'a str],
    pieces: &mut Pieces<'a>,
    depth: usize,
) -> Result<Node<'a>, String> {
    if depth > MAX_DEPTH || words.len() > MAX_DEPTH * 4 {
        return Err("nested too deeply".to_owned());
    }
    let kind = match words {
        ["if", ..] => BlockKind::If,
        ["with", ..] => BlockKind::With,
        ["range", ..] => BlockKind::Range,
        [name, ":=" | "=", value @ ..] => return Ok(Node::Assign(name, expression(value)?)),
        _ => return Ok(Node::Print(expression(words)?)),
    };
    let subject = expression(&words[1..])?;
    let body = nodes(pieces, depth + 1)?;
    let otherwise = match closer(pieces)?[..] {
        ["end"] => Vec::new(),
        ["else"] => {
            let otherwise = nodes(pieces, depth + 1)?;
            if closer(pieces)? != ["end"] {
                return Err("expected {{end}}".to_owned());
            }
            otherwise
        }
        ["else", ref chained @ ..] if matches!(chained, ["if" | "with", ..]) => {
            vec![action(chained, pieces, depth + 1)?]
        }
        _ => return Err("expected {{end}}".to_owned()),
    };
    Ok(Node::Block {
        kind,
        subject,
        body,
        otherwise,
    })
}

fn closer<'a>(pieces: &mut Pieces<'a>) -> Result<Vec<&'a str>, String> {
    match pieces.next() {
        Some(Piece::Action(words)) => Ok(words),
        _ => Err("missing {{end}}".to_owned()),
    }
}

fn expression<'a>(mut words: &[&'a str]) -> Result<Term<'a>, String> {
    let term = pipeline(&mut words)?;
    match words.first() {
        None => Ok(term),
        Some(word) => Err(format!("unexpected {word}")),
    }
}

/// Commands joined by `|`, each of which becomes the last argument of the next.
fn pipeline<'a>(words: &mut &[&'a str]) -> Result<Term<'a>, String> {
    let mut term = command(words)?;
    while let ["|", rest @ ..] = words {
        *words = rest;
        let Term::Call(name, mut arguments) = command(words)? else {
            return Err("expected a function after |".to_owned());
        };
        arguments.push(term);
        term = Term::Call(name, arguments);
    }
    Ok(term)
}

fn command<'a>(words: &mut &[&'a str]) -> Result<Term<'a>, String> {
    let mut term = operand(words)?;
    if let Term::Call(_, arguments) = &mut term {
        while !matches!(words, [] | ["|" | ")", ..]) {
            arguments.push(operand(words)?);
        }
    }
    Ok(term)
}

fn operand<'a>(words: &mut &[&'a str]) -> Result<Term<'a>, String> {
    let word = *words.split_off_first().ok_or("missing value")?;
    if word == "(" {
        let term = pipeline(words)?;
        match words.split_off_first() {
            Some(&")") => Ok(term),
            _ => Err("unclosed parenthesis".to_owned()),
        }
    } else if word.starts_with(['.', '$']) {
        Ok(Term::Path(word))
    } else if word.starts_with('`') {
        Ok(Term::Literal(word.trim_matches('`').into()))
    } else if word == "nil" {
        Ok(Term::Literal(Json::Null))
    } else {
        Ok(serde_json::from_str(word).map_or(Term::Call(word, Vec::new()), Term::Literal))
    }
}
