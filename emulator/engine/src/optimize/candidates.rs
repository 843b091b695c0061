//! The cheapest way to the rows of a large table: through one index, through several, or through none.

use emulator_types::{TermKind, like_prefix};

use super::Planner;
use super::estimate::{conjuncts, cost};
use super::restriction::{Restriction, Test, path_through, restriction};
use crate::plan::{
    Access, Bitmap, Comparison, Expr, IndexPath, NextKey, Op, RowReading, Scan, Selection,
    TermSearch,
};

/// An OR with more arms is not worth looking into.
const MOST_ARMS: usize = 64;

/// One way to a set of rows.
struct Candidate<'a> {
    selection: Selection,
    /// The conditions that it goes by.
    used: Vec<&'a Expr>,
    /// The fraction of the table's rows that it finds.
    share: f64,
    /// The cost of finding their row numbers.
    cost: f64,
}

/// How a scan is best made.
pub(super) struct Choice<'a> {
    pub access: Access,
    pub cost: f64,
    /// The conditions of the searches that [prove](TermSearch::proves).
    pub proven: Vec<&'a Expr>,
}

/// What it costs to read some of a table's rows, in the order of their numbers.
fn fetching(share: f64, rows: f64) -> f64 {
    rows * (share * cost::FETCH).min(1.0)
}

impl Planner<'_> {
    pub(super) fn cheapest<'a>(&mut self, scan: &Scan, conditions: &[&'a Expr]) -> Choice<'a> {
        let (rows, avoided) = (self.table_rows(&scan.table), self.avoided);
        let whole = rows * if avoided.seq_scan { cost::AVOIDED } else { 1.0 };
        let mut choice = Choice {
            access: Access::Whole,
            cost: whole,
            proven: Vec::new(),
        };
        let mut parts = self.combination(scan, conditions, true);
        let share: f64 = parts.iter().map(|it| it.share).product();
        let finding: f64 = parts.iter().map(|it| it.cost).sum();
        let together = parts.iter().filter(|it| self.is_clustered(scan, it));
        let span = together.fold(1.0, |span, it| it.share.min(span));
        let total = finding + fetching(share / span, rows * span);
        match &mut parts[..] {
            [] => return choice,
            [
                Candidate {
                    selection: Selection::Keys(path),
                    ..
                },
            ] if !avoided.index_scan && !matches!(path.next, NextKey::Like(_)) => {
                path.rows = match (avoided.index_only_scan, total < whole) {
                    (false, true) => RowReading::IfNeeded,
                    (true, true) => RowReading::Always,
                    (false, false) if finding < 0.7 * whole => RowReading::Pointless,
                    _ => return choice,
                };
                choice.access = Access::Index(Box::new(path.clone()));
            }
            _ if total >= whole || avoided.bitmap_scan => return choice,
            _ => {
                for part in &mut parts {
                    if let Selection::Terms(search) = &mut part.selection {
                        search.proves = search.kind.may_be_exact();
                        choice
                            .proven
                            .extend(part.used.iter().filter(|_| search.proves));
                    }
                }
                choice.access = Access::Bitmap(Box::new(Bitmap {
                    selection: all_of(parts),
                    is_proven: None,
                    walk: None,
                }));
            }
        }
        choice.cost = total.min(whole);
        choice
    }

    /// Whether a candidate's rows lie together in the table.
    fn is_clustered(&mut self, scan: &Scan, candidate: &Candidate) -> bool {
        let Selection::Keys(path) = &candidate.selection else {
            return false;
        };
        let is_one_range = path.prefix.is_empty() && matches!(path.next, NextKey::Between(_));
        let column = path.index.keys[0].source.column().filter(|_| is_one_range);
        let statistics = column.and_then(|at| self.facts.column(&scan.table, at));
        candidate.share > 0.0 && statistics.is_some_and(|it| it.is_clustered)
    }

    /// The best candidate, and then each other that spares more than it costs.
    fn combination<'a>(
        &mut self,
        scan: &Scan,
        conditions: &[&'a Expr],
        looks_into_or: bool,
    ) -> Vec<Candidate<'a>> {
        let rows = self.table_rows(&scan.table);
        let mut candidates = self.candidates(scan, conditions);
        if self.avoided.bitmap_scan {
            let is_plain = |path: &IndexPath| !matches!(path.next, NextKey::Like(_));
            candidates
                .retain(|it| matches!(&it.selection, Selection::Keys(path) if is_plain(path)));
        } else if looks_into_or {
            candidates.extend(
                conditions
                    .iter()
                    .filter_map(|it| self.either(scan, it, conditions)),
            );
        }
        let alone = |it: &Candidate| it.cost + it.share * rows * cost::FETCH;
        candidates.sort_by(|a, b| alone(a).total_cmp(&alone(b)));
        let (mut parts, mut share) = (Vec::<Candidate>::new(), 1.0);
        for candidate in candidates {
            let mut used = parts.iter().flat_map(|it| &it.used);
            let is_new = !used.any(|it| candidate.used.iter().any(|own| std::ptr::eq(*own, *it)));
            let spared = fetching(share, rows) - fetching(share * candidate.share, rows);
            // Guessed shares are rough, and a plain path can give an order or spare the table.
            let is_worth = is_new && 2.0 * candidate.cost < spared && !self.avoided.bitmap_scan;
            if parts.is_empty() || is_worth || stands_in_for(&candidate, &parts) {
                share *= candidate.share;
                parts.push(candidate);
            }
        }
        parts
    }

    /// The union of a candidate for each arm of an OR.
    fn either<'a>(
        &mut self,
        scan: &Scan,
        condition: &'a Expr,
        beside: &[&'a Expr],
    ) -> Option<Candidate<'a>> {
        fn arms(condition: &Expr) -> Vec<&Expr> {
            match condition.op {
                Op::Or => condition.args.iter().flat_map(arms).collect(),
                _ => vec![condition],
            }
        }
        let arms = (condition.op == Op::Or).then(|| arms(condition));
        let (mut selections, mut share, mut cost) = (Vec::new(), 0.0, 0.0);
        for arm in arms.filter(|arms| arms.len() <= MOST_ARMS)? {
            let own = conjuncts([arm]);
            let parts = self.combination(scan, &[&own, beside].concat(), false);
            let mut used = parts.iter().flat_map(|it| &it.used);
            if !used.any(|it| own.iter().any(|own| std::ptr::eq(*own, *it))) {
                return None;
            }
            share += parts.iter().map(|it| it.share).product::<f64>();
            cost += parts.iter().map(|it| it.cost).sum::<f64>();
            selections.push(all_of(parts));
        }
        Some(Candidate {
            selection: Selection::Any(selections),
            used: vec![condition],
            share: share.min(1.0),
            cost,
        })
    }

    /// For each B-tree that has all the rows, the path through it and its share of the table.
    pub(super) fn paths<'a>(
        &mut self,
        scan: &Scan,
        conditions: &[&'a Expr],
        restrictions: &[Restriction<'a>],
    ) -> Vec<(IndexPath, Vec<&'a Expr>, f64)> {
        let mut paths = Vec::new();
        for index in scan.table.indexes.iter().filter(|it| it.has_entries()) {
            let Some(proof) = self.proof(scan, index, conditions, restrictions) else {
                continue;
            };
            let (path, mut used) = path_through(scan, index, restrictions);
            for condition in proof {
                if !used.iter().any(|it| std::ptr::eq(*it, condition)) {
                    used.push(condition);
                }
            }
            let share = match path.is_one_row() {
                true => 1.0 / self.table_rows(&scan.table),
                false => self.share(used.iter().copied()),
            };
            paths.push((path, used, share));
        }
        paths
    }

    fn candidates<'a>(&mut self, scan: &Scan, conditions: &[&'a Expr]) -> Vec<Candidate<'a>> {
        let rows = self.table_rows(&scan.table);
        let restrictions = conditions.iter().filter_map(|it| restriction(scan, it));
        let (restrictions, mut candidates) = (Vec::from_iter(restrictions), Vec::new());
        for (path, used, share) in self.paths(scan, conditions, &restrictions) {
            let mut seeks = 1.0;
            match &path.next {
                _ if used.is_empty() => continue,
                NextKey::Like(pattern) if self.lacks_prefix(pattern) && used.len() == 1 => continue,
                NextKey::Among(_) if path.index.unique => seeks = share * rows,
                _ => {}
            }
            candidates.push(Candidate {
                selection: Selection::Keys(path),
                cost: seeks.max(1.0) * cost::SEEK + share * rows * cost::ENTRY,
                used,
                share,
            });
        }
        for index in &scan.table.indexes {
            let kinds = (0..index.keys.len()).filter_map(|at| Some((at, index.term_kind(at)?)));
            for (position, kind) in kinds {
                for it in restrictions
                    .iter()
                    .filter(|it| scan.is_key(index, position, it.subject))
                {
                    let operator = match it.test {
                        Test::Operator(name, is_swapped) if kind.serves(name, is_swapped) => name,
                        Test::Compare(Comparison::Equal)
                            if kind == TermKind::Whole
                                && matches!(it.condition.op, Op::Compare(_)) =>
                        {
                            "="
                        }
                        _ => continue,
                    };
                    let share = self.share([it.condition]);
                    candidates.push(Candidate {
                        selection: Selection::Terms(TermSearch {
                            index: index.clone(),
                            position,
                            kind,
                            operator,
                            value: it.value.clone().into_owned(),
                            proves: false,
                        }),
                        cost: 8.0 * cost::SEEK + share * rows * cost::POSTING,
                        used: vec![it.condition],
                        share,
                    });
                }
            }
        }
        candidates
    }

    fn lacks_prefix(&mut self, pattern: &Expr) -> bool {
        let pattern = self.constant(pattern);
        (pattern.as_ref().and_then(|it| it.as_text())).is_some_and(|it| like_prefix(it).is_empty())
    }
}

/// Whether a candidate is the fallback for a LIKE pattern that `parts` already search for. At run
/// time a pattern may have no prefix or no trigram, so it goes to both kinds of index.
fn stands_in_for(candidate: &Candidate, parts: &[Candidate]) -> bool {
    let is_for_pattern = |it: &Candidate| match &it.selection {
        Selection::Keys(path) => matches!(path.next, NextKey::Like(_)).then_some(true),
        Selection::Terms(search) => (search.operator == "~~").then_some(false),
        _ => None,
    };
    let others = || parts.iter().filter_map(is_for_pattern);
    is_for_pattern(candidate)
        .is_some_and(|own| others().count() == 1 && others().all(|it| it != own))
}

fn all_of(mut parts: Vec<Candidate>) -> Selection {
    match parts.len() {
        1 => parts.remove(0).selection,
        _ => Selection::All(parts.into_iter().map(|it| it.selection).collect()),
    }
}
