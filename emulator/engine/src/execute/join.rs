//! Joins, which are all nested loops, and the hash tables that make an inner side quick.

use std::rc::Rc;

use emulator_types::{Result, Value};
use foldhash::HashMap;

use super::{Flow, Run, Sink, emit};
use crate::outcome::Row;
use crate::plan::{Expr, Hashed, Join, JoinKind};

/// Rows by the values of their keys.
pub(super) type HashTable = HashMap<Row, Vec<Row>>;

impl<'a> Run<'a> {
    pub(super) fn join(&mut self, join: &Join, sink: Sink<'_, 'a>) -> Result<Flow> {
        if let Some(cache) = join.forget {
            self.hashed[cache] = None;
        }
        match join.kind {
            JoinKind::Inner => self.plan(&join.left, &mut |run| run.plan(&join.right, sink)),
            JoinKind::Left => self.plan(&join.left, &mut |run| {
                let mut is_matched = false;
                let flow = run.plan(&join.right, &mut |run| {
                    is_matched = true;
                    sink(run)
                })?;
                if is_matched {
                    return Ok(flow);
                }
                run.load(&join.right_slots, []);
                sink(run)
            }),
            JoinKind::Full => self.full_join(join, sink),
        }
    }

    fn full_join(&mut self, join: &Join, sink: Sink<'_, 'a>) -> Result<Flow> {
        let (keys, probes): (Vec<_>, Vec<_>) =
            join.links.iter().map(|(key, probe)| (key, probe)).unzip();
        let (mut right, mut places) = (Vec::new(), HashMap::<Row, Vec<usize>>::default());
        self.each(&join.right, |run| {
            if let Some(key) = run.hash_key(keys.iter().copied())? {
                places.entry(key).or_default().push(right.len());
            }
            run.hold(&join.right_slots).map(|row| right.push(row))
        })?;
        let mut matched = vec![false; right.len()];
        emit!(self.plan(&join.left, &mut |run| {
            run.budget().check()?;
            let mut is_matched = false;
            let probe = run.hash_key(probes.iter().copied())?;
            for place in probe
                .and_then(|probe| places.get(&probe))
                .into_iter()
                .flatten()
            {
                run.load_copy(&join.right_slots, &right[*place]);
                if run.all_hold(&join.conditions)? {
                    (is_matched, matched[*place]) = (true, true);
                    emit!(sink(run));
                }
            }
            if is_matched {
                return Ok(Flow::Continue);
            }
            run.load(&join.right_slots, []);
            sink(run)
        }));
        self.load(&join.left_slots, []);
        let unmatched = right
            .into_iter()
            .zip(matched)
            .filter(|(_, matched)| !matched);
        self.replay(unmatched.map(|(row, _)| row), &join.right_slots, sink)
    }

    pub(super) fn probe(&mut self, hashed: &Hashed, sink: Sink<'_, 'a>) -> Result<Flow> {
        self.budget().check()?;
        let table = match self.hashed[hashed.cache].clone() {
            Some(table) => table,
            None => self.build(hashed)?,
        };
        if table.is_empty() {
            return Ok(Flow::Continue);
        }
        for row in table
            .get(&self.values(&hashed.probes)?)
            .into_iter()
            .flatten()
        {
            self.load_copy(&hashed.carried, row);
            emit!(sink(self));
        }
        Ok(Flow::Continue)
    }

    /// `None` if a value is null, since that equals nothing.
    fn hash_key<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Result<Option<Row>> {
        let key = exprs
            .into_iter()
            .map(|expr| self.value(expr))
            .collect::<Result<Row>>()?;
        Ok((!key.iter().any(Value::is_null)).then_some(key))
    }

    fn build(&mut self, hashed: &Hashed) -> Result<Rc<HashTable>> {
        let mut table = HashTable::default();
        self.each(&hashed.input, |run| {
            if let Some(key) = run.hash_key(&hashed.keys)? {
                table
                    .entry(key)
                    .or_default()
                    .push(run.hold(&hashed.carried)?);
            }
            Ok(())
        })?;
        Ok(self.hashed[hashed.cache].insert(Rc::new(table)).clone())
    }
}
