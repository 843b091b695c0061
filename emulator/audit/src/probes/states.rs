//! Whether a row's state, such as `published` or `status`, is what lets a stranger see it.

use emulator_types::{Category, Type};

use super::Audit;
use crate::model::{Source, Table};
use crate::request::Values;
use crate::stage::Text;
use crate::words::{LIFECYCLE, OFFERED, PUBLISHED, UNPUBLISHED};
use crate::world::{FUTURE, PAST, Row, Side};

/// Another state for one of the owner's rows.
pub struct Flip<'a> {
    table: &'a Table,
    row: Row,
    values: Values,
}

/// The column that decides whether a row is shown.
#[derive(Clone)]
pub struct Gate {
    pub column: String,
    /// Its value before and after the flip.
    values: [Text; 2],
}

impl Gate {
    fn says(&self, words: crate::words::Words) -> bool {
        words.any_in(&self.column) || self.values.iter().flatten().any(|it| words.contain(it))
    }

    /// It is there to say who may see the row.
    pub fn is_for_publishing(&self) -> bool {
        self.says(PUBLISHED) || self.says(UNPUBLISHED)
    }

    /// It tells a private thing from a public one, and not a draft from a finished one.
    pub fn is_for_privacy(&self) -> bool {
        self.says(crate::words::PRIVACY)
    }

    pub fn is_for_offering(&self) -> bool {
        self.says(OFFERED)
    }

    /// It says only whether the row still counts.
    pub fn is_for_lifecycle(&self) -> bool {
        !self.is_for_publishing() && LIFECYCLE.any_in(&self.column)
    }
}

impl<'a> Audit<'a> {
    /// The other states that the source could tell apart, in these tables' rows.
    pub(super) fn flips(
        &self,
        tables: impl Iterator<Item = &'a Table>,
        source: &Source,
    ) -> Vec<Flip<'a>> {
        let mut flips = Vec::new();
        for table in tables {
            let Some(row) = self.world.row(Side::Owner, table.id) else {
                continue;
            };
            let key = table.key().unwrap_or_default();
            let mut all_at_once = Values::new();
            let columns = table.plain_columns();
            for (at, column) in
                columns.filter(|(at, it)| source.names(&it.name) && !key.contains(at))
            {
                let ty = self.world.base_type(column.ty);
                let mut states = source.literals_after(&column.name);
                states.retain(|_| ty != Type::BOOL);
                states.extend(self.world.states(table, column));
                if ty
                    .info()
                    .is_some_and(|it| it.category == Category::DateTime)
                {
                    states.extend([PAST.to_owned(), FUTURE.to_owned()]);
                } else if states.is_empty() || crate::world::is_text(ty) {
                    states.extend(
                        self.world
                            .examples(&column.name, column.ty, &Source::default())
                            .into_iter()
                            .take(1),
                    );
                }
                let mut others: Vec<Text> = Vec::new();
                for state in states
                    .into_iter()
                    .map(Some)
                    .chain((!column.not_null).then_some(None))
                {
                    if state != row[at] && !others.contains(&state) && others.len() < 6 {
                        others.push(state);
                    }
                }
                let gate = |value: &Text| Gate {
                    column: column.name.clone(),
                    values: [row[at].clone(), value.clone()],
                };
                let opens = |it: &&Text| {
                    gate(it).is_for_publishing()
                        || gate(it).is_for_offering() && row[at].as_deref() != Some("t")
                };
                all_at_once.extend(others.iter().find(opens).map(|it| (at, it.clone())));
                flips.extend(others.into_iter().map(|it| Flip {
                    table,
                    row: row.clone(),
                    values: vec![(at, it)],
                }));
            }
            if all_at_once.len() > 1 {
                flips.push(Flip {
                    table,
                    row,
                    values: all_at_once,
                });
            }
        }
        flips
    }

    /// Finds a flip after which `look` gives something. One that is about publishing comes first.
    pub(super) fn gate<T>(
        &self,
        flips: &[Flip],
        look: impl Fn(&Gate) -> Option<T>,
    ) -> Option<(Gate, T)> {
        let gate_of = |flip: &Flip| {
            let gates = flip.values.iter().map(|(at, value)| Gate {
                column: flip.table.column(*at).name.clone(),
                values: [flip.row[*at].clone(), value.clone()],
            });
            gates.max_by_key(Gate::is_for_publishing)
        };
        let mut gates: Vec<_> = flips
            .iter()
            .filter_map(|it| Some((gate_of(it)?, it)))
            .collect();
        gates.sort_by_key(|(gate, _)| (!gate.is_for_publishing(), gate.is_for_lifecycle()));
        gates.into_iter().find_map(|(gate, flip)| {
            let seen = self.stage.trial(|| {
                self.world.alter(flip.table, &flip.row, &flip.values)?;
                look(&gate)
            });
            Some((gate, seen?))
        })
    }
}
