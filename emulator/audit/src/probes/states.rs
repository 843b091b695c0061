//! Whether a row's state, such as `published` or `status`, is what lets a stranger see it.

use emulator_types::{Category, Type};

use super::Audit;
use super::intent::is_kept;
use crate::Action;
use crate::model::{Link, Source, Table, TableId};
use crate::request::Values;
use crate::stage::{Actor, Text};
use crate::words::{
    CIRCLES, EVERYONE, LIFECYCLE, OFFERED, PRIVACY, PRIVACY_FLAGS, PUBLISHED, STOCK, UNPUBLISHED,
    Words,
};
use crate::world::{FUTURE, PAST, Row, Side};

/// Another state for one of the owner's rows.
pub struct Flip<'a> {
    table: &'a Table,
    row: Row,
    values: Values,
    /// Where the column has a state 'public', its other states.
    circles: Vec<String>,
}

/// The column that decides whether a row is shown.
#[derive(Clone)]
pub struct Gate {
    pub table: TableId,
    pub column: String,
    /// Its value when the row is shown, and when it is not.
    shown: Text,
    hidden: Text,
    /// The table holds private things, such as invoices, so "draft" means unfinished and not
    /// unpublished.
    is_of_kept: bool,
    /// The column has a state 'public', and the row's present state is a narrower audience, such as
    /// 'friends'.
    names_circle: bool,
}

fn is_among(value: &Text, words: Words) -> bool {
    value.as_ref().is_some_and(|it| words.contain(it))
}

impl Gate {
    fn says(&self, words: Words) -> bool {
        words.any_in(&self.column) || is_among(&self.shown, words) || is_among(&self.hidden, words)
    }

    /// The state in which the row is shown says that it is for a few.
    pub fn shows_private(&self) -> bool {
        let is_about_audience = PUBLISHED.any_in(&self.column) || PRIVACY.any_in(&self.column);
        let mut whom = self
            .column
            .split('_')
            .skip_while(|it| !["with", "to"].contains(it))
            .skip(1);
        let is_for_some = whom.next().is_some_and(|it| !EVERYONE.contain(it));
        let is_inverted = match self.shown.as_deref() {
            Some("t") => UNPUBLISHED.end(&self.column) && !self.column.contains("unlisted"),
            Some("f") => PRIVACY_FLAGS.contain(&self.column) && PUBLISHED.end(&self.column),
            _ => false,
        };
        is_inverted
            || is_among(&self.shown, CIRCLES)
                && (is_about_audience || is_among(&self.shown, UNPUBLISHED))
            || is_about_audience && is_for_some && self.shown.as_deref() == Some("t")
            || self.names_circle
    }

    /// It is there to say who may see the row.
    pub fn is_for_publishing(&self) -> bool {
        let is_unfinished = self.is_of_kept && self.hidden.as_deref() == Some("draft");
        let is_said = self.says(PUBLISHED) || STOCK.end(&self.column);
        (is_said || self.says(UNPUBLISHED) && !is_unfinished) && !self.shows_private()
    }

    /// It is a yes or no, and so was hardly put in a policy by accident.
    pub fn is_flag(&self) -> bool {
        matches!(self.shown.as_deref(), Some("t" | "f"))
    }

    /// It tells a private thing from a public one, and not a draft from a finished one.
    pub fn is_for_privacy(&self) -> bool {
        self.says(PRIVACY)
    }

    pub fn is_for_offering(&self) -> bool {
        self.says(OFFERED) && !self.shows_private()
    }

    /// It offers even a task or an appointment to whoever comes. In a team, 'open' is only "not done".
    pub fn is_for_taking(&self, is_in_team: bool) -> bool {
        self.says(Words("available")) || self.says(Words("open")) && !is_in_team
    }

    /// It says only whether the row still counts.
    pub fn is_for_lifecycle(&self) -> bool {
        !self.is_for_publishing() && LIFECYCLE.any_in(&self.column)
    }

    /// The state in which the row is shown, as the end of a sentence.
    pub fn when(&self) -> String {
        format!(" once {} was {}", self.column, spoken(&self.shown))
    }
}

/// How the rows are before they are flipped.
#[derive(Clone, Copy, PartialEq)]
pub enum Now {
    Shown,
    Hidden,
}

/// A value as a message has it.
pub fn spoken(value: &Text) -> String {
    match value.as_deref() {
        None => "null".into(),
        Some("t") => "true".into(),
        Some("f") => "false".into(),
        Some(text) => format!("'{text}'"),
    }
}

impl Flip<'_> {
    /// Its values, if they publish a row of this table.
    pub fn publishing(&self, table: &Table) -> Option<&[(usize, Text)]> {
        let gate = self.gate(Now::Hidden).filter(|it| it.table == table.id)?;
        gate.is_for_publishing().then_some(&self.values)
    }

    fn gate(&self, now: Now) -> Option<Gate> {
        let gates = self.values.iter().map(|(at, value)| {
            let (old, new) = (self.row[*at].clone(), value.clone());
            let (shown, hidden) = if now == Now::Shown {
                (old, new)
            } else {
                (new, old)
            };
            Gate {
                table: self.table.id,
                column: self.table.column(*at).name.clone(),
                names_circle: shown.as_ref().is_some_and(|it| self.circles.contains(it)),
                shown,
                hidden,
                is_of_kept: is_kept(self.table.name()),
            }
        });
        gates.max_by_key(Gate::is_for_publishing)
    }
}

impl<'a> Audit<'a> {
    /// The other states, of a table's row and of those above it, that its policies could tell apart.
    pub(super) fn flips_for(
        &self,
        table: &'a Table,
        actor: &Actor,
        actions: &[Action],
    ) -> Vec<Flip<'a>> {
        let mut source = Source::default();
        for rule in table.rules.iter().filter(|_| table.relation.row_security) {
            if actions
                .iter()
                .any(|it| rule.may_admit(self.stage, actor, *it))
            {
                source.add(&rule.source);
            }
        }
        for id in self.model.trusted_by(&source) {
            if self.model.descends(table.id, id) {
                source.add(&self.model.tables[id].policies);
            }
        }
        let named = self.model.named_in(&source);
        let above = named.filter(|it| it.id != table.id && self.model.descends(table.id, it.id));
        self.flips([table].into_iter().chain(above), &source)
    }

    /// The row with no owner or team, which many projects take to mean that it is everyone's.
    pub(super) fn disownings<'l>(
        &self,
        table: &'a Table,
        row: &Row,
        links: impl Iterator<Item = &'l Link>,
    ) -> Vec<Flip<'a>> {
        let read = links
            .filter(|link| !link.is_required && table.rules.iter().any(|it| it.reads(table, link)));
        let values: Values = read.map(|it| (it.columns[0], None)).collect();
        let flip = |values| Flip {
            table,
            row: row.clone(),
            values,
            circles: Vec::new(),
        };
        let singles = values.iter().map(|it| flip(vec![it.clone()]));
        singles
            .chain((values.len() > 1).then(|| flip(values.clone())))
            .collect()
    }

    /// The other states that the source could tell apart, in these tables' rows.
    pub(super) fn flips(
        &self,
        tables: impl Iterator<Item = &'a Table>,
        source: &Source,
    ) -> Vec<Flip<'a>> {
        let mut flips = Vec::new();
        for table in tables {
            let key = table.key().unwrap_or_default();
            let mut columns: Vec<_> = table.plain_columns().collect();
            columns.retain(|(at, it)| source.tests(&it.name) && !key.contains(at));
            let row = self
                .world
                .row(Side::Owner, table.id)
                .filter(|_| !columns.is_empty());
            let Some(row) = row.and_then(|it| self.world.reread(table, &it)) else {
                continue;
            };
            let mut all_at_once = Values::new();
            for (at, column) in columns {
                let ty = self.world.base_type(column.ty);
                let mut states = source.literals_after(&column.name);
                states.retain(|it| ty != Type::BOOL && self.stage.is_valid(it, ty, -1));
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
                let mut circles = self.world.states(table, column);
                let has_public = circles.iter().any(|it| it.eq_ignore_ascii_case("public"));
                circles.retain(|it| has_public && !PUBLISHED.any_in(it) && !EVERYONE.any_in(it));
                let flip = |value| Flip {
                    table,
                    row: row.clone(),
                    values: vec![(at, value)],
                    circles: circles.clone(),
                };
                let others: Vec<_> = others.into_iter().map(flip).collect();
                let opens = |it: &&Flip| {
                    it.gate(Now::Hidden).is_some_and(|gate| {
                        gate.is_for_publishing()
                            || gate.is_for_offering() && row[at].as_deref() != Some("t")
                    })
                };
                all_at_once.extend(others.iter().find(opens).map(|it| it.values[0].clone()));
                flips.extend(others);
            }
            if all_at_once.len() > 1 {
                flips.push(Flip {
                    table,
                    row,
                    values: all_at_once,
                    circles: Vec::new(),
                });
            }
        }
        flips
    }

    /// Finds a flip after which `look` gives something. Those that say the most come first.
    pub(super) fn gate<T>(
        &self,
        flips: &[Flip],
        now: Now,
        look: impl Fn(&Gate) -> Option<T>,
    ) -> Option<(Gate, T)> {
        let gates = flips.iter().filter_map(|it| Some((it.gate(now)?, it)));
        let mut gates: Vec<_> = gates.collect();
        gates.sort_by_key(|(it, _)| {
            (
                !it.shows_private(),
                !it.is_for_publishing(),
                it.is_for_lifecycle(),
            )
        });
        gates.into_iter().find_map(|(gate, flip)| {
            let seen = self.stage.trial(|| {
                self.world.alter(flip.table, &flip.row, &flip.values)?;
                look(&gate)
            });
            Some((gate, seen?))
        })
    }
}
