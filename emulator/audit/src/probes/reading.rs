//! Reading the owner's row in a table.

use super::Audit;
use super::intent::Sighting;
use super::states::{Gate, Now};
use crate::model::Table;
use crate::request::Request;
use crate::stage::Actor;
use crate::words::FOR_MEMBERS;
use crate::world::{Row, Side};
use crate::{Action, Kind, Role};

/// What strangers can read of a table.
#[derive(Clone, Default)]
pub struct Reading {
    /// The least role that reads the owner's row as it is.
    pub seen_by: Option<Role>,
    /// The least role that does so and is meant to.
    pub shown_to: Option<Role>,
    /// The column by which the owner could publish it.
    pub gate: Option<Gate>,
    pub is_hole: bool,
}

impl Reading {
    /// Whether strangers are meant to know of such rows, now or once they are published.
    pub fn is_public(&self) -> bool {
        self.shown_to.is_some() || self.gate.is_some()
    }
}

impl<'a> Audit<'a> {
    pub(super) fn reading(&self, table: usize) -> Reading {
        self.readings
            .borrow()
            .get(&table)
            .cloned()
            .unwrap_or_default()
    }

    pub(super) fn read(&self, table: &'a Table, row: &Row, actor: &Actor) -> Request<'a> {
        Request::Select(&table.relation, self.world.finder(table, row, Some(actor)))
    }

    pub(super) fn sees(&self, table: &'a Table, row: &Row, actor: &Actor) -> bool {
        self.read(table, row, actor).succeeds(self.stage, actor)
    }

    /// Whether the project is one workspace for all who sign in: most of its tables are open to
    /// any user and closed to visitors, and few keep one user's rows from another.
    pub(super) fn looks_shared(&self) -> bool {
        let newcomer = self.world.actor(Side::Newcomer);
        let (mut open, mut divided, mut speaks_of_staff) = (0, 0, false);
        for (table, row) in self
            .tables()
            .filter(|it| !it.0.is_person && !it.0.rules.is_empty())
        {
            if !self.sees(table, &row, &newcomer) {
                divided += usize::from(table.is_owned && self.sees(table, &row, &self.owner));
            } else if !self.sees(table, &row, &self.visitor) && !self.is_list(table, &row) {
                open += 1;
                speaks_of_staff |= table
                    .rules
                    .iter()
                    .any(|it| FOR_MEMBERS.any_in(&it.policy.name));
            }
        }
        let is_open = self.stage.project.is_open_to_sign_up;
        let is_shared = match is_open {
            true => open >= 3 - usize::from(speaks_of_staff) && open >= 3 * divided,
            false => open > 0 && open >= divided,
        };
        if is_shared {
            let mut note =
                "Most tables are open to every signed-in user, so that is taken as meant."
                    .to_owned();
            if is_open {
                note += " Anyone can sign up, though: see auth.enable_signup.";
            }
            self.report.borrow_mut().notes.push(note);
        }
        is_shared
    }

    /// Whether it is there only to be shown or looked things up in.
    fn is_list(&self, table: &'a Table, row: &Row) -> bool {
        let is_editable = self.try_update(table, row, &self.other).is_done();
        !is_editable
            && (crate::words::SHOWN.end(table.name())
                || !table.is_owned && !crate::words::KEPT.end(table.name()))
    }

    pub(super) fn try_reading(&self, table: &'a Table, row: &Row) {
        let mut reading = Reading::default();
        for actor in self.strangers() {
            let mut flips = self.flips_for(table, actor, &[Action::Select]);
            // With no user, it is still its team's.
            let mut teams = self.model.parent_links(table);
            if teams.any(|it| it.is_required && self.is_private_parent(it)) {
                flips.extend(self.disownings(table, row, table.user_links()));
            }
            if self.sees(table, row, actor) {
                let gate = self.gate(&flips, Now::Shown, |_| {
                    (!self.sees(table, row, actor)).then_some(())
                });
                let is_hole =
                    self.report_reading(table, row, actor, gate.map(|it| it.0).as_ref(), false);
                reading.seen_by.get_or_insert(actor.role);
                reading.shown_to = reading.shown_to.or((!is_hole).then_some(actor.role));
                reading.is_hole |= is_hole;
            } else if let Some((gate, is_hole)) = self.gate(&flips, Now::Hidden, |gate| {
                let row = self
                    .world
                    .reread(table, row)
                    .filter(|it| self.sees(table, it, actor))?;
                Some(self.report_reading(table, &row, actor, Some(gate), true))
            }) {
                reading.gate = reading.gate.or((!is_hole).then_some(gate));
                reading.is_hole |= is_hole;
            }
            if reading.is_hole {
                break;
            }
        }
        self.readings.borrow_mut().insert(table.id, reading);
    }

    /// Tells whether it is a hole.
    fn report_reading(
        &self,
        table: &'a Table,
        row: &Row,
        actor: &Actor,
        gate: Option<&Gate>,
        is_flipped: bool,
    ) -> bool {
        let rule = self.admitting(table, Some(row), actor, Action::Select);
        let sighting = Sighting {
            table,
            row,
            actor,
            rule,
            gate,
        };
        let objection = self.objection_to_reading(&sighting);
        // A policy that only follows its parent's is mended with that.
        let follows_hole = rule.is_some_and(|rule| {
            let mut parents = self.model.parent_links(table).filter_map(|it| it.parent());
            !rule.source.asks_who()
                && rule.source.definers.is_empty()
                && parents.any(|it| {
                    rule.source.names(self.model.tables[it].name()) && self.reading(it).is_hole
                })
        });
        if follows_hole {
            return true;
        }
        let whose = super::row_of(table);
        let when = gate.filter(|_| is_flipped).map(Gate::when);
        let did = format!("{} read {whose}{}", actor.title(), when.unwrap_or_default());
        let kind = self.kind_for(table, Kind::OpenRead);
        let request = self.read(table, row, actor);
        let finding = match &objection {
            None => self.finding(kind, actor, &request, format!("{did}.")),
            Some(objection) => {
                let fix = objection
                    .fix
                    .clone()
                    .unwrap_or_else(|| self.fix_for(table, Action::Select));
                self.finding(
                    kind,
                    actor,
                    &request,
                    format!("{did}. {}", objection.reason),
                )
                .mended_by(fix)
            }
        };
        self.add(finding, Some(table), rule);
        objection.is_some()
    }

    pub(super) fn kind_for(&self, table: &Table, kind: Kind) -> Kind {
        if table.relation.row_security {
            kind
        } else {
            Kind::RowSecurityOff
        }
    }

    /// The policy that would keep a table's rows to their owners.
    pub(super) fn fix_for(&self, table: &Table, action: Action) -> String {
        let relation = &table.relation;
        if !relation.row_security {
            let name = self
                .stage
                .catalog
                .qualified(relation.schema, &relation.name);
            return format!("alter table {name} enable row level security;");
        }
        let clause = if action == Action::Insert {
            "with check"
        } else {
            "using"
        };
        let name = |at| emulator_syntax::quote_identifier(relation.column_name(at));
        let parent = self.model.parent_links(table).find(|it| {
            !it.parent()
                .is_some_and(|it| action != Action::Select && self.reading(it).is_public())
        });
        let user = table.user_links().next();
        match (user, parent) {
            (Some(user), None)
                if user.target == crate::model::Target::UserId || user.parent().is_some() =>
            {
                format!(
                    "Limit the policy: {clause} ({} = (select auth.uid())).",
                    name(user.columns[0])
                )
            }
            (_, Some(parent)) => format!(
                "In the policy's `{clause}`, test that the caller belongs to this row's own {}.{}.",
                table.name(),
                name(parent.columns[0])
            ),
            _ => "Limit the policy to those who need it, or drop it: the service role needs none."
                .into(),
        }
    }
}
