//! Shares a match out among the groups of its pattern, and checks back references.
//!
//! Postgres first settles how far the whole match goes. Then each part, from left to right, takes
//! the most or the least text that still lets the parts after it match the remainder.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::ops::Range;

use super::Groups;
use super::automaton::{Automaton, Subject};
use super::set::cases;
use super::syntax::{Count, Node, Preference};
use crate::Result;

/// What decides whether a part of a pattern has to be looked into.
#[derive(Clone, Copy, Default)]
pub(super) struct Traits {
    /// That of its first quantifier that has one.
    pub preference: Option<Preference>,
    is_mixed: bool,
    has_groups: bool,
    pub has_back_references: bool,
}

impl Traits {
    fn preferring(preference: Option<Preference>) -> Traits {
        Traits {
            preference,
            ..Traits::default()
        }
    }

    fn of(node: &Node) -> Traits {
        let all = |first, nodes: &[Node]| nodes.iter().map(Traits::of).fold(first, Traits::then);
        match node {
            Node::Set(_) | Node::Anchor(_) | Node::Look { .. } => Traits::default(),
            Node::Group(_, inner) => Traits {
                has_groups: true,
                ..Traits::of(inner)
            },
            Node::BackReference(..) => Traits {
                has_back_references: true,
                ..Traits::default()
            },
            Node::Repeat(_, Count { most: Some(0), .. }) => Traits::default(),
            Node::Repeat(inner, count) => {
                Traits::preferring(count.preference).then(Traits::of(inner))
            }
            Node::Sequence(terms) => all(Traits::default(), terms),
            Node::Choice(branches) => all(Traits::preferring(Some(Preference::Longest)), branches),
        }
    }

    fn then(self, next: Traits) -> Traits {
        let clash = (self.preference.zip(next.preference)).is_some_and(|(a, b)| a != b);
        Traits {
            preference: self.preference.or(next.preference),
            is_mixed: self.is_mixed || next.is_mixed || clash,
            has_groups: self.has_groups || next.has_groups,
            has_back_references: self.has_back_references || next.has_back_references,
        }
    }

    fn is_opaque(self) -> bool {
        !self.has_groups && !self.has_back_references
    }
}

/// A pattern, or a part of one, whose automaton is built when it is first needed.
struct Lazy(Node, OnceCell<Automaton>);

impl Lazy {
    fn new(node: Node) -> Lazy {
        Lazy(node, OnceCell::new())
    }

    fn get(&self, backward: bool) -> Result<&Automaton> {
        if let Some(automaton) = self.1.get() {
            return Ok(automaton);
        }
        let built = Automaton::new(&self.0, backward)?;
        Ok(self.1.get_or_init(|| built))
    }
}

pub(super) struct Part {
    pattern: Lazy,
    pub traits: Traits,
    inside: Inside,
}

enum Inside {
    Nothing,
    Group(usize, Box<Part>),
    BackReference(usize, Count),
    /// Each part, with all that comes after it.
    Sequence(Vec<(Part, Lazy)>),
    Choice(Vec<Part>),
    Repeat(Box<Part>, Count),
}

const ONCE: Count = Count {
    least: 1,
    most: Some(1),
    preference: None,
};

impl Part {
    pub fn new(node: &Node) -> Part {
        let traits = Traits::of(node);
        let inside = match node {
            _ if traits.is_opaque() => Inside::Nothing,
            Node::Group(number, inner) => Inside::Group(*number, Part::new(inner).into()),
            Node::BackReference(number, _) => Inside::BackReference(*number, ONCE),
            Node::Sequence(terms) => sequence(segments(terms)),
            Node::Choice(branches) => Inside::Choice(branches.iter().map(Part::new).collect()),
            Node::Repeat(inner, count) => match **inner {
                Node::BackReference(number, _) => Inside::BackReference(number, *count),
                _ if count.least == 1 && count.most == Some(1) => sequence(vec![Part::new(inner)]),
                _ if count.least == 0 || traits.has_back_references => {
                    Inside::Repeat(Part::new(inner).into(), *count)
                }
                // Only the last repetition shows, so those before it go as one.
                _ => {
                    let earlier = Count {
                        least: count.least - 1,
                        most: count.most.map(|most| most - 1),
                        ..*count
                    };
                    let earlier = Part::opaque(Node::Repeat(inner.clone(), earlier), traits);
                    sequence(vec![earlier, Part::new(inner)])
                }
            },
            Node::Set(_) | Node::Anchor(_) | Node::Look { .. } => Inside::Nothing,
        };
        Part {
            pattern: Lazy::new(node.clone()),
            traits,
            inside,
        }
    }

    fn opaque(node: Node, traits: Traits) -> Part {
        Part {
            pattern: Lazy::new(node),
            traits: Traits::preferring(traits.preference),
            inside: Inside::Nothing,
        }
    }

    pub fn automaton(&self) -> Result<&Automaton> {
        self.pattern.get(false)
    }

    /// Where it can end if it begins `within`, with the preferred end last.
    pub fn ends(&self, subject: Subject, within: Range<usize>) -> Result<Vec<usize>> {
        let mut ends = self.automaton()?.ends(subject, within.start, within.end)?;
        if self.traits.preference == Some(Preference::Shortest) {
            ends.reverse();
        }
        Ok(ends)
    }
}

/// Neighbours without groups make one part for as long as their preferences agree.
fn segments(terms: &[Node]) -> Vec<Part> {
    let (mut parts, mut start, mut run) = (Vec::new(), 0, Traits::default());
    let plain = |terms: &[Node], run| {
        (!terms.is_empty()).then(|| Part::opaque(Node::Sequence(terms.into()), run))
    };
    for (at, term) in terms.iter().enumerate() {
        let joined = run.then(Traits::of(term));
        if joined.is_opaque() && !joined.is_mixed {
            run = joined;
        } else {
            parts.extend(plain(&terms[start..at], run));
            parts.push(Part::new(term));
            (start, run) = (at + 1, Traits::default());
        }
    }
    parts.extend(plain(&terms[start..], run));
    parts
}

fn sequence(parts: Vec<Part>) -> Inside {
    let nodes: Vec<Node> = parts.iter().map(|part| part.pattern.0.clone()).collect();
    let rests = (1..=nodes.len()).map(|next| Lazy::new(Node::Sequence(nodes[next..].into())));
    Inside::Sequence(parts.into_iter().zip(rests).collect())
}

pub(super) struct Sharing<'a> {
    pub subject: Subject<'a>,
    pub ignores_case: bool,
    pub groups: Groups,
}

impl Sharing<'_> {
    /// Sets the groups in a part whose automaton accepts `span`, unless a back reference differs.
    pub fn share(&mut self, part: &Part, span: Range<usize>) -> Result<bool> {
        Ok(match &part.inside {
            Inside::Nothing => true,
            Inside::Group(number, inner) => {
                let fits = self.share(inner, span.clone())?;
                self.groups[*number] = fits.then_some(span);
                fits
            }
            Inside::BackReference(number, count) => self.repeats_group(*number, *count, span),
            Inside::Sequence(parts) => self.share_in_turn(parts, span)?,
            Inside::Choice(branches) => {
                for branch in branches {
                    if branch.ends(self.subject, span.clone())?.contains(&span.end)
                        && self.share(branch, span.clone())?
                    {
                        return Ok(true);
                    }
                }
                false
            }
            Inside::Repeat(inner, count) => self.share_repeatedly(inner, *count, span)?,
        })
    }

    fn repeats_group(&self, number: usize, count: Count, span: Range<usize>) -> bool {
        let Some(group) = self.groups[number].clone() else {
            return false;
        };
        let folded = |span: Range<usize>| -> Vec<char> {
            let fold = |c| if self.ignores_case { cases(c)[0] } else { c };
            self.subject.text[span].chars().map(fold).collect()
        };
        let (wanted, found) = (folded(group), folded(span));
        if wanted.is_empty() {
            return found.is_empty();
        }
        let times = (found.len() / wanted.len()) as u32;
        (count.least..=count.most.unwrap_or(u32::MAX)).contains(&times)
            && found.chunks(wanted.len()).all(|chunk| chunk == wanted)
    }

    fn share_in_turn(&mut self, parts: &[(Part, Lazy)], span: Range<usize>) -> Result<bool> {
        let (part, rest, later) = match parts {
            [] => return Ok(true),
            [(last, _)] => return self.share(last, span),
            [(part, rest), later @ ..] => (part, rest, later),
        };
        let starts = rest.get(true)?.ends(self.subject, span.end, span.start)?;
        let before = self.groups.clone();
        for middle in part.ends(self.subject, span.clone())?.into_iter().rev() {
            if starts.binary_search_by(|start| middle.cmp(start)).is_err() {
                continue;
            }
            if self.share(part, span.start..middle)?
                && self.share_in_turn(later, middle..span.end)?
            {
                return Ok(true);
            }
            self.subject.env.check_interrupt()?;
            self.groups.clone_from(&before);
        }
        Ok(false)
    }

    /// Cuts `span` into repetitions, each as `inner` prefers. The groups are those of the last.
    fn share_repeatedly(&mut self, inner: &Part, count: Count, span: Range<usize>) -> Result<bool> {
        let may_skip = count.least == 0 && span.is_empty();
        if may_skip && inner.traits.preference == Some(Preference::Shortest) {
            return Ok(true);
        }
        let (least, before) = (count.least.max(1) as usize, self.groups.clone());
        // The start of each repetition so far, and the ends that it has still to try.
        let mut path = vec![(span.start, inner.ends(self.subject, span.clone())?)];
        let mut visited = HashSet::new();
        while let Some((start, ends)) = path.last_mut() {
            let (start, Some(end)) = (*start, ends.pop()) else {
                path.pop();
                continue;
            };
            let done = path.len();
            let is_last = end == span.end && done >= least;
            // An empty repetition only makes up the count, where too little text is left.
            let remaining = self.subject.text[end..span.end].chars();
            let is_needless =
                end == start && (done >= least || remaining.take(least).count() > least - done);
            let state = (end, count.most.map_or(done.min(least), |_| done));
            if !is_last && (is_needless || count.most == Some(done as u32)) {
                continue;
            }
            if is_last || inner.traits.has_back_references {
                self.groups.clone_from(&before);
                if !self.share(inner, start..end)? {
                    continue;
                }
            }
            if is_last {
                return Ok(true);
            }
            if visited.insert(state) {
                path.push((end, inner.ends(self.subject, end..span.end)?));
            }
        }
        self.groups = before;
        Ok(may_skip)
    }
}
