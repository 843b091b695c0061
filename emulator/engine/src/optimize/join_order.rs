//! The order of joins with a large table, and the method of each, by cost.

use foldhash::HashMap;

use super::Planner;
use super::access::{equality_on, is_correlated};
use super::estimate::{conjuncts, cost};
use super::goal::Goal;
use super::pushdown::{split_at, split_independent};
use crate::plan::{Expr, JoinKind, Plan, Scan, Slot};

/// A join of more inputs is ordered by the rules for small tables, and not by cost.
const MOST_MEMBERS: usize = 32;
/// Roughly what each row of a join goes on to cost in the joins after it.
const LATER_COST: f64 = 3.0;

/// One of the inputs of a tree of inner joins.
pub(super) struct Member {
    pub plan: Plan,
    pub written: Vec<Slot>,
    pub free: Vec<Slot>,
}

/// How the inner side of a join finds its rows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Method {
    ByRule,
    /// It runs for each outer row.
    LookUp,
    Hash,
}

/// The estimated rows and cost of one input by itself, under only its own conditions.
#[derive(Clone, Copy)]
struct Alone {
    rows: f64,
    cost: f64,
}

/// How a plan is tied to the rows before it.
#[derive(Clone, Copy)]
struct Link {
    /// The selectivity: the fraction of all pairs of rows that match.
    share: f64,
    has_equality: bool,
    /// The cost of finding the matches of one outer row, if an index serves.
    lookup: Option<f64>,
    /// It reads the outer row itself, and so must be looked up.
    is_lateral: bool,
}

#[derive(Clone, Copy)]
struct Step {
    method: Method,
    cost: f64,
    rows: f64,
}

/// The scan that gives a plan's rows their order.
fn leading_scan<'p>(plan: &'p Plan, conditions: &mut Vec<&'p Expr>) -> Option<&'p Scan> {
    match plan {
        Plan::Scan(scan) => Some(scan),
        Plan::Filter {
            input,
            conditions: own,
        } => {
            conditions.extend(conjuncts(own));
            leading_scan(input, conditions)
        }
        Plan::Project { input, .. } => leading_scan(input, conditions),
        Plan::Join(join) if join.kind == JoinKind::Left => leading_scan(&join.left, conditions),
        _ => None,
    }
}

impl Planner<'_> {
    /// What one run costs of a plan that is yet to be planned, once conditions are pushed into it.
    /// With it, whether an outer row narrows all that it must read.
    pub(super) fn run_cost(&mut self, plan: &mut Plan, mut conditions: Vec<Expr>) -> (f64, bool) {
        match plan {
            Plan::Scan(scan) => {
                let mut choice = self.cheapest(scan, &conjuncts(&conditions));
                (choice.cost, is_correlated(&mut choice.access))
            }
            Plan::Filter {
                input,
                conditions: own,
            } => {
                conditions.extend(own.iter().cloned());
                self.run_cost(input, conditions)
            }
            Plan::Join(join) if join.kind == JoinKind::Left => {
                let (below, _) = split_independent(conditions, &join.right.written());
                let rows = self.rows(&join.left) * self.share(&below);
                let (left, is_narrowed) = self.run_cost(&mut join.left, below);
                (left + rows * cost::FETCH, is_narrowed)
            }
            Plan::Join(join) => {
                let sides = [&mut join.left, &mut join.right];
                let costs = sides.map(|side| self.run_cost(side, Vec::new()).0);
                ((costs[0] + costs[1]) * cost::BUILD, false)
            }
            _ => {
                let (below, _) = split_at(plan, conditions);
                let inputs = plan.inputs().into_iter();
                let costs = inputs.map(|input| self.run_cost(input, below.clone()));
                let all = costs.reduce(|a, b| (a.0 + b.0, a.1 && b.1));
                all.unwrap_or_else(|| (self.rows(plan), false))
            }
        }
    }

    fn alone(&mut self, plan: &mut Plan, local: &[Expr]) -> Alone {
        Alone {
            rows: (self.rows(plan) * self.share(local)).max(1.0),
            cost: self.run_cost(plan, local.to_vec()).0,
        }
    }

    fn link(&mut self, plan: &mut Plan, local: &[Expr], links: &[Expr], is_lateral: bool) -> Link {
        let written = plan.written();
        let (cost, is_narrowed) = self.run_cost(plan, [local, links].concat());
        let may_repeat = is_narrowed && !links.is_empty() && !plan.is_volatile();
        Link {
            share: self.share(links),
            has_equality: (links.iter()).any(|it| equality_on(it, &written, |_| true).is_some()),
            lookup: (is_lateral || may_repeat).then_some(cost),
            is_lateral,
        }
    }

    fn step(&self, outer_rows: f64, inner: Alone, link: Link) -> Step {
        let pairs = outer_rows * inner.rows;
        let rows = (pairs * link.share).max(1.0);
        let tried = if link.has_equality { rows } else { pairs };
        let factor = |is_avoided| if is_avoided { cost::AVOIDED } else { 1.0 };
        let building = inner.cost + inner.rows * cost::BUILD;
        let hash = (building + outer_rows * cost::PROBE + tried * cost::PAIR)
            * factor(self.avoided.hash_join);
        let lookup = (link.lookup).map(|it| outer_rows * it * factor(self.avoided.nested_loop));
        let (method, cost) = match lookup {
            Some(lookup) if lookup <= hash || link.is_lateral => (Method::LookUp, lookup),
            _ => (Method::Hash, hash),
        };
        Step { method, cost, rows }
    }

    /// `left` has been planned. Under a limit few of its rows may come, and a look-up that is
    /// repeated too often turns to a hash table by itself.
    pub(super) fn outer_join_method(
        &mut self,
        left: &mut Plan,
        right: &mut Plan,
        conditions: &[Expr],
        is_limited: bool,
    ) -> Method {
        let (local, links) = split_independent(conditions.to_vec(), &left.written());
        let (inner, link) = (
            self.alone(right, &local),
            self.link(right, &local, &links, false),
        );
        let outer_rows = if is_limited { 1.0 } else { self.rows(left) };
        self.step(outer_rows, inner, link).method
    }

    /// Puts the members in order, and gives the method of each. From each member in turn, it goes on
    /// with the one that seems cheapest next, and it keeps the best of those orders.
    pub(super) fn order_by_cost(
        &mut self,
        members: &mut Vec<Member>,
        conditions: &[Expr],
        goal: Option<&Goal>,
    ) -> Option<Vec<Method>> {
        let mut graph = Graph::new(self, members, conditions)?;
        let count = graph.members.len();
        let is_working =
            |at: &usize| matches!(graph.members[*at].plan, Plan::Cte { working: true, .. });
        let starts = match (0..count).find(is_working) {
            Some(working) => vec![working],
            None => (0..count).filter(|at| graph.needs[*at] == 0).collect(),
        };
        let orders = starts
            .into_iter()
            .filter_map(|it| graph.order_from(self, it, goal));
        let (_, order) = orders.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let mut unordered: Vec<_> = members.drain(..).map(Some).collect();
        members.extend(order.iter().filter_map(|(at, _)| unordered[*at].take()));
        Some(order.into_iter().map(|(_, method)| method).collect())
    }
}

/// Members and conditions. A set of members has a bit for each.
struct Graph<'a> {
    members: &'a mut [Member],
    /// Each with the members that it reads.
    conditions: Vec<(&'a Expr, u64)>,
    /// For each member, those that it reads itself.
    needs: Vec<u64>,
    alone: Vec<Alone>,
    /// The rows of the whole join.
    rows: f64,
    /// By a member, and those before it that a condition ties to it.
    links: HashMap<(usize, u64), Link>,
}

impl<'a> Graph<'a> {
    fn new(
        planner: &mut Planner,
        members: &'a mut [Member],
        conditions: &'a [Expr],
    ) -> Option<Self> {
        let set_of = |reads: &dyn Fn(&[Slot]) -> bool| {
            let bits = members
                .iter()
                .enumerate()
                .filter(|(_, it)| reads(&it.written));
            bits.fold(0, |set, (at, _)| set | 1 << at)
        };
        let needs = |it: &Member| set_of(&|slots| it.free.iter().any(|slot| slots.contains(slot)));
        if members.len() > MOST_MEMBERS {
            return None;
        }
        let mut graph = Self {
            conditions: (conditions.iter())
                .map(|it| (it, set_of(&|slots| it.reads_any(slots))))
                .collect(),
            needs: members.iter().map(needs).collect(),
            members,
            alone: Vec::new(),
            rows: 1.0,
            links: HashMap::default(),
        };
        for at in 0..graph.members.len() {
            let local = graph.conditions_where(|set| set == 1 << at);
            graph
                .alone
                .push(planner.alone(&mut graph.members[at].plan, &local));
        }
        let between = graph.conditions.iter().filter(|it| it.1.count_ones() > 1);
        let pairs: f64 = graph.alone.iter().map(|it| it.rows).product();
        graph.rows = (pairs * planner.share(between.map(|it| it.0))).max(1.0);
        Some(graph)
    }

    fn conditions_where(&self, test: impl Fn(u64) -> bool) -> Vec<Expr> {
        let chosen = self.conditions.iter().filter(|it| test(it.1));
        chosen.map(|it| it.0.clone()).collect()
    }

    fn link(&mut self, planner: &mut Planner, at: usize, placed: u64) -> Link {
        let own = 1 << at;
        let is_link = |set: u64| set & own != 0 && set != own && set & !(placed | own) == 0;
        let sets = self.conditions.iter().map(|it| it.1);
        let key = (at, sets.filter(|set| is_link(*set)).fold(0, |a, b| a | b));
        if let Some(link) = self.links.get(&key) {
            return *link;
        }
        let (local, links) = (
            self.conditions_where(|set| set == own),
            self.conditions_where(is_link),
        );
        let link = planner.link(
            &mut self.members[at].plan,
            &local,
            &links,
            self.needs[at] != 0,
        );
        *self.links.entry(key).or_insert(link)
    }

    /// The rows and cost of the first member under a LIMIT. If it can be read in the goal's order,
    /// only a part of it is read.
    fn start(&self, planner: &mut Planner, at: usize, goal: &Goal) -> Alone {
        let Alone { rows, cost } = self.alone[at];
        let part = planner.part_wanted(goal, self.rows);
        let local = self.conditions.iter().filter(|it| it.1 == 1 << at);
        let mut conditions: Vec<_> = local.map(|it| it.0).collect();
        let scan = leading_scan(&self.members[at].plan, &mut conditions);
        let cost = match scan {
            _ if goal.keys.is_empty() => Ok(cost * part),
            Some(scan) => (planner.best_walk(scan, &conditions, goal, self.rows))
                .map(|walk| walk.cost)
                .filter(|walk| *walk < cost + self.rows * cost::SORT)
                .ok_or(cost),
            None => Err(cost),
        };
        match cost {
            Ok(cost) => Alone {
                rows: (rows * part).max(1.0),
                cost,
            },
            Err(cost) => Alone {
                rows,
                cost: cost + self.rows * cost::SORT,
            },
        }
    }

    fn order_from(
        &mut self,
        planner: &mut Planner,
        first: usize,
        goal: Option<&Goal>,
    ) -> Option<(f64, Vec<(usize, Method)>)> {
        let start = goal.map_or(self.alone[first], |goal| self.start(planner, first, goal));
        let (Alone { mut rows, mut cost }, mut placed) = (start, 1 << first);
        let mut order = vec![(first, Method::LookUp)];
        while order.len() < self.members.len() {
            let mut best: Option<(usize, Step)> = None;
            for at in 0..self.members.len() {
                if placed & 1 << at != 0 || self.needs[at] & !placed != 0 {
                    continue;
                }
                let link = self.link(planner, at, placed);
                let step = planner.step(rows, self.alone[at], link);
                let weight = |it: &Step| it.cost + it.rows * LATER_COST;
                if best.is_none_or(|(_, best)| weight(&step) < weight(&best)) {
                    best = Some((at, step));
                }
            }
            let (at, step) = best?;
            (rows, cost, placed) = (step.rows, cost + step.cost, placed | 1 << at);
            order.push((at, step.method));
        }
        Some((cost, order))
    }
}
