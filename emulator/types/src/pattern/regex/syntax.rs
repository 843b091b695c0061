//! Reads Postgres's "advanced" regular expressions into a tree.

use std::rc::Rc;

use super::set::{Class, Set, class_named, is_space};
use super::{Flags, invalid, too_complex};
use crate::{Error, Result};

/// The largest count in `{m,n}`.
const MAX_REPEAT: u32 = 255;
const MAX_NESTING: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Preference {
    Longest,
    Shortest,
}

/// A condition on a place between two characters.
#[derive(Clone, Copy)]
pub(super) enum Anchor {
    TextStart,
    TextEnd,
    LineStart,
    LineEnd,
    WordStart,
    WordEnd,
    WordEdge,
    NoWordEdge,
}

#[derive(Clone, Copy)]
pub(super) struct Count {
    pub least: u32,
    pub most: Option<u32>,
    /// `{m}` has none.
    pub preference: Option<Preference>,
}

#[derive(Clone)]
pub(super) enum Node {
    Set(Rc<Set>),
    Anchor(Anchor),
    Look {
        ahead: bool,
        negated: bool,
        inner: Rc<Node>,
    },
    Group(usize, Rc<Node>),
    /// The number of a group, and what that group holds.
    BackReference(usize, Rc<Node>),
    Repeat(Rc<Node>, Count),
    Sequence(Rc<[Node]>),
    Choice(Rc<[Node]>),
}

pub(super) struct Tree {
    pub root: Node,
    pub groups: usize,
    /// How many groups, quantifiers and back references there are, each of which may make a part.
    pub joints: usize,
    pub ignores_case: bool,
}

/// What a backslash and the characters after it stand for.
enum Escape {
    Character(u32),
    /// A class, and whether its complement is meant.
    Class(Class, bool),
    Anchor(Anchor),
    BackReference(usize),
}

struct Parser<'a> {
    rest: &'a str,
    flags: Flags,
    /// What each group holds, once it has ended.
    groups: Vec<Option<Rc<Node>>>,
    depth: usize,
    joints: usize,
    in_look_around: bool,
}

fn bad_escape() -> Error {
    invalid("invalid escape \\ sequence")
}

fn bad_operand() -> Error {
    invalid("quantifier operand invalid")
}

fn unbalanced(signs: &str) -> Error {
    invalid(&format!("{signs} not balanced"))
}

pub(super) fn parse(pattern: &str, flags: Flags) -> Result<Tree> {
    let mut parser = Parser {
        rest: pattern,
        flags,
        groups: Vec::new(),
        depth: 0,
        joints: 0,
        in_look_around: false,
    };
    parser.options()?;
    let root = if parser.flags.literal {
        let each = parser.rest.chars().map(|c| parser.character(c.into()));
        Node::Sequence(each.collect())
    } else {
        let root = parser.choice()?;
        if !parser.rest.is_empty() {
            return Err(unbalanced("parentheses ()"));
        }
        root
    };
    Ok(Tree {
        root,
        groups: parser.groups.len(),
        joints: parser.joints,
        ignores_case: parser.flags.ignores_case,
    })
}

impl Parser<'_> {
    fn next(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let rest = self.rest.strip_prefix(prefix);
        rest.map(|rest| self.rest = rest).is_some()
    }

    fn skip_past(&mut self, end: char) {
        self.rest = self.rest.split_once(end).map_or("", |(_, rest)| rest);
    }

    /// Skips the white space and `#` comments of the expanded syntax.
    fn skip_layout(&mut self) {
        while self.flags.expanded {
            self.rest = self.rest.trim_start_matches(is_space);
            if !self.eat("#") {
                return;
            }
            self.skip_past('\n');
        }
    }

    fn skip_comments(&mut self) {
        self.skip_layout();
        while self.eat("(?#") {
            self.skip_past(')');
            self.skip_layout();
        }
    }

    fn digits(&mut self, radix: u32, most: usize) -> Option<u32> {
        let digits = self.rest.chars().take(most);
        let (digits, rest) = (self.rest).split_at(digits.take_while(|c| c.is_digit(radix)).count());
        self.rest = rest;
        u32::from_str_radix(digits, radix).ok()
    }

    /// Reads `***=` or `(?i)` at the start.
    fn options(&mut self) -> Result<()> {
        self.flags.literal = self.flags.literal || self.eat("***=");
        if self.flags.literal {
            return Ok(());
        }
        self.eat("***:");
        let options = self.rest.strip_prefix("(?");
        if let Some(options) = options.filter(|options| options.starts_with(char::is_alphabetic)) {
            let bad = || invalid("invalid embedded option");
            let (letters, rest) = options.split_once(')').ok_or_else(bad)?;
            self.flags = match self.flags.with(letters) {
                Ok(flags) if !letters.contains('g') => flags,
                Err(error) if error.is_unsupported() => return Err(error),
                _ => return Err(bad()),
            };
            self.rest = rest;
        }
        Ok(())
    }

    fn choice(&mut self) -> Result<Node> {
        let mut branches = vec![self.sequence()?];
        while self.eat("|") {
            branches.push(self.sequence()?);
        }
        Ok(match branches.len() {
            1 => branches.remove(0),
            _ => Node::Choice(branches.into()),
        })
    }

    fn sequence(&mut self) -> Result<Node> {
        let mut terms = Vec::new();
        loop {
            self.skip_comments();
            if self.rest.is_empty() || self.rest.starts_with(['|', ')']) {
                return Ok(Node::Sequence(terms.into()));
            }
            let atom = self.atom()?;
            self.skip_comments();
            let term = match atom {
                Node::Anchor(_) | Node::Look { .. } => atom,
                _ => match self.quantifier()? {
                    Some(count) => Node::Repeat(atom.into(), count),
                    None => atom,
                },
            };
            self.joints += usize::from(!matches!(term, Node::Set(_) | Node::Anchor(_)));
            terms.push(term);
        }
    }

    /// Reads a brace that starts a bound. Any other is a plain character.
    fn opens_bound(&mut self) -> bool {
        let start = self.rest;
        if self.eat("{") {
            self.skip_layout();
            if self.rest.starts_with(|c: char| c.is_ascii_digit()) {
                return true;
            }
        }
        self.rest = start;
        false
    }

    fn quantifier(&mut self) -> Result<Option<Count>> {
        let (least, most, exact) = if self.eat("*") {
            (0, None, false)
        } else if self.eat("+") {
            (1, None, false)
        } else if self.eat("?") {
            (0, Some(1), false)
        } else if self.opens_bound() {
            self.bound()?
        } else {
            return Ok(None);
        };
        let preference = match self.eat("?") {
            true => Preference::Shortest,
            false => Preference::Longest,
        };
        Ok(Some(Count {
            least,
            most,
            preference: (!exact).then_some(preference),
        }))
    }

    /// Reads the rest of `{m,n}`, and gives it with whether it was written `{m}`.
    fn bound(&mut self) -> Result<(u32, Option<u32>, bool)> {
        let number = |parser: &mut Self| {
            parser.skip_layout();
            let number = parser.digits(10, 9);
            parser.skip_layout();
            number
        };
        let least = number(self).unwrap_or(0);
        let exact = !self.eat(",");
        let most = if exact { Some(least) } else { number(self) };
        if self.rest.is_empty() {
            return Err(unbalanced("braces {}"));
        }
        if !self.eat("}") || !(least..=MAX_REPEAT).contains(&most.unwrap_or(least)) {
            return Err(invalid("invalid repetition count(s)"));
        }
        Ok((least, most, exact))
    }

    fn character(&self, code: u32) -> Node {
        let mut set = Set::default();
        set.add(code, self.flags.ignores_case);
        Node::Set(set.into())
    }

    /// All that is not in `set`, but perhaps for a newline.
    fn complement(&self, mut set: Set) -> Node {
        if self.flags.stops_at_newline {
            set.add('\n'.into(), false);
        }
        set.negate();
        Node::Set(set.into())
    }

    fn atom(&mut self) -> Result<Node> {
        if self.opens_bound() {
            return Err(bad_operand());
        }
        let by_line = self.flags.anchors_at_newline;
        Ok(match self.next().unwrap_or_default() {
            '*' | '+' | '?' => return Err(bad_operand()),
            '^' if by_line => Node::Anchor(Anchor::LineStart),
            '^' => Node::Anchor(Anchor::TextStart),
            '$' if by_line => Node::Anchor(Anchor::LineEnd),
            '$' => Node::Anchor(Anchor::TextEnd),
            '[' if self.eat("[:<:]]") => Node::Anchor(Anchor::WordStart),
            '[' if self.eat("[:>:]]") => Node::Anchor(Anchor::WordEnd),
            '[' => self.brackets()?,
            '.' => self.complement(Set::default()),
            '(' => self.group()?,
            '\\' => match self.escape()? {
                Escape::Character(code) => self.character(code),
                Escape::Anchor(anchor) => Node::Anchor(anchor),
                Escape::Class(class, complement) => {
                    let mut set = Set::default();
                    set.add_class(class, complement);
                    Node::Set(set.into())
                }
                Escape::BackReference(number) => match self.groups.get(number - 1) {
                    Some(Some(inner)) if !self.in_look_around => {
                        Node::BackReference(number, inner.clone())
                    }
                    _ => return Err(invalid("invalid backreference number")),
                },
            },
            plain => self.character(plain.into()),
        })
    }

    /// Reads what is inside parentheses, and the one that closes them.
    fn enclosed(&mut self) -> Result<Node> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(too_complex());
        }
        let inner = self.choice()?;
        self.depth -= 1;
        match self.eat(")") {
            true => Ok(inner),
            false => Err(unbalanced("parentheses ()")),
        }
    }

    fn group(&mut self) -> Result<Node> {
        let looks = ["?=", "?!", "?<=", "?<!"];
        if let Some(look) = looks.into_iter().find(|look| self.eat(look)) {
            let outer = std::mem::replace(&mut self.in_look_around, true);
            let inner = self.enclosed()?.into();
            self.in_look_around = outer;
            return Ok(Node::Look {
                ahead: !look.contains('<'),
                negated: look.ends_with('!'),
                inner,
            });
        }
        if self.eat("?:") || self.in_look_around {
            return self.enclosed();
        }
        self.groups.push(None);
        let number = self.groups.len();
        let inner = Rc::new(self.enclosed()?);
        self.groups[number - 1] = Some(inner.clone());
        Ok(Node::Group(number, inner))
    }

    fn class(&self, name: &str, complement: bool) -> Result<Escape> {
        class_named(name, self.flags.ignores_case)
            .map(|class| Escape::Class(class, complement))
            .ok_or_else(|| invalid("invalid character class"))
    }

    fn escape(&mut self) -> Result<Escape> {
        let start = self.rest;
        let letter = self.next().ok_or_else(bad_escape)?;
        let code = match letter {
            'd' | 'D' => return self.class("digit", letter == 'D'),
            's' | 'S' => return self.class("space", letter == 'S'),
            'w' | 'W' => return self.class("word", letter == 'W'),
            'A' => return Ok(Escape::Anchor(Anchor::TextStart)),
            'Z' => return Ok(Escape::Anchor(Anchor::TextEnd)),
            'm' => return Ok(Escape::Anchor(Anchor::WordStart)),
            'M' => return Ok(Escape::Anchor(Anchor::WordEnd)),
            'y' => return Ok(Escape::Anchor(Anchor::WordEdge)),
            'Y' => return Ok(Escape::Anchor(Anchor::NoWordEdge)),
            'a' => Some(0x07),
            'b' => Some(0x08),
            'B' => Some('\\'.into()),
            'e' => Some(0x1B),
            'f' => Some(0x0C),
            'n' => Some(0x0A),
            'r' => Some(0x0D),
            't' => Some(0x09),
            'v' => Some(0x0B),
            'c' => self.next().map(|c| u32::from(c) & 0x1F),
            'u' => (self.digits(16, 4)).filter(|_| start.len() - self.rest.len() == 5),
            'U' => (self.digits(16, 8)).filter(|_| start.len() - self.rest.len() == 9),
            'x' => self.digits(16, usize::MAX),
            '0'..='9' => {
                self.rest = start;
                let number = self.digits(10, usize::MAX).unwrap_or(u32::MAX) as usize;
                if letter != '0' && (number < 10 || number <= self.groups.len()) {
                    return Ok(Escape::BackReference(number));
                }
                self.rest = start;
                self.digits(8, if letter > '3' { 2 } else { 3 })
            }
            _ => (!letter.is_ascii_alphabetic()).then_some(letter.into()),
        };
        let code = code.filter(|code| *code < i32::MAX as u32);
        code.map(Escape::Character).ok_or_else(bad_escape)
    }

    fn bracket_member(&mut self) -> Result<Escape> {
        let named = [("[:", ":]"), ("[.", ".]"), ("[=", "=]")];
        if let Some((_, close)) = named.into_iter().find(|(open, _)| self.eat(open)) {
            let parts = self.rest.split_once(close);
            let (name, rest) = parts.ok_or_else(|| unbalanced("brackets []"))?;
            self.rest = rest;
            return match name.parse::<char>() {
                _ if close == ":]" => self.class(name, false),
                Ok(c) => Ok(Escape::Character(c.into())),
                Err(_) if name.is_empty() => Err(invalid("invalid collating element")),
                Err(_) => Err(Error::unsupported("a collating element with a name")),
            };
        }
        match self.next().ok_or_else(|| unbalanced("brackets []"))? {
            '\\' => self.escape(),
            c => Ok(Escape::Character(c.into())),
        }
    }

    fn brackets(&mut self) -> Result<Node> {
        let bad_range = || invalid("invalid character range");
        let (negated, ignores_case) = (self.eat("^"), self.flags.ignores_case);
        let is_range = |rest: &str| rest.starts_with('-') && !rest.starts_with("-]");
        let mut set = Set::default();
        loop {
            match self.bracket_member()? {
                Escape::Character(first) if is_range(self.rest) => {
                    self.next();
                    match self.bracket_member()? {
                        Escape::Character(last) if first <= last => {
                            set.add_range(first, last, ignores_case)
                        }
                        _ => return Err(bad_range()),
                    }
                }
                Escape::Character(code) => set.add(code, ignores_case),
                Escape::Class(class, complement) => set.add_class(class, complement),
                _ => return Err(bad_escape()),
            }
            if is_range(self.rest) {
                return Err(bad_range());
            }
            if self.eat("]") {
                break;
            }
        }
        Ok(match negated {
            true => self.complement(set),
            false => Node::Set(set.into()),
        })
    }
}
