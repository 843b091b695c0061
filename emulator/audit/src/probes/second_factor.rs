//! What the owner's password alone opens, where policies ask for a second factor.

use std::collections::BTreeSet;

use super::Audit;
use super::attempts::Outcome;
use super::leaks::{Outlet, Outsider};
use crate::model::Table;
use crate::request::{Request, Values};
use crate::stage::Actor;
use crate::words::{LOGS, SENT_IN};
use crate::world::Row;
use crate::{Action, Finding, Kind};

const WHO: &str = "The owner, before passing their second factor,";

impl<'a> Audit<'a> {
    pub(super) fn try_without_second_factor(&self) -> Option<()> {
        let weak = self.owner.clone().at_level("aal1");
        let weak = (self.owner.aal == "aal2")
            .then(|| self.stage.sign_in(&weak))?
            .ok()?;
        let mut guarded = BTreeSet::new();
        for (table, row) in self.tables() {
            if self.sees(table, &row, &self.owner) && !self.sees(table, &row, &weak) {
                guarded.insert(table.id);
                self.try_adding_unread(table, &row, &weak);
            }
            let asking = table
                .rules
                .iter()
                .filter(|it| it.source.asks_for_second_factor());
            let asking: Vec<_> = asking.filter(|it| !it.policy.restrictive).collect();
            for action in Action::ON_ROWS {
                // Permissive policies are ORed, so one that asks for a second factor does nothing
                // beside one that does not.
                let idle = asking
                    .iter()
                    .filter(|it| it.may_admit(self.stage, &weak, action))
                    .find(|rule| {
                        rule.using.is_empty()
                            || self.admits(table, &row, &self.owner, rule)
                                && !self.admits(table, &row, &weak, rule)
                    });
                let is_public =
                    action == Action::Select && self.reading(table.id).shown_to.is_some();
                if let Some(idle) = idle.filter(|_| !is_public)
                    && let Outcome::Done(request, _) = self.attempt(table, &row, &weak, action)
                    && table
                        .rules
                        .iter()
                        .filter(|it| it.may_admit(self.stage, &weak, action))
                        .count()
                        > 1
                {
                    let message = format!("{WHO} could {} their row.", super::verb(action));
                    let finding = self.finding(Kind::SecondFactor, &weak, &request, message);
                    let fix =
                        "Create the policy `as restrictive`: permissive policies are joined by OR.";
                    self.add(finding.mended_by(fix), Some(table), Some(idle));
                }
            }
        }
        let outsider = self.half_signed_in(&weak, guarded);
        self.try_views(&outsider);
        self.try_functions(&outsider);
        for (table, _) in self
            .tables()
            .filter(|it| outsider.guarded.iter().any(|all| all.contains(&it.0.id)))
        {
            self.try_copies(table, &outsider);
        }
        Some(())
    }

    /// Adds to a table that the weaker session may not even read.
    fn try_adding_unread(&self, table: &'a Table, row: &Row, weak: &Actor) {
        let is_drop_box = LOGS.end(table.name()) || SENT_IN.end(table.name());
        let asks = table
            .rules
            .iter()
            .any(|it| it.source.asks_for_second_factor());
        if asks
            && !is_drop_box
            && !self.has_hole(&table.object, |it| it.action == Action::Insert)
            && let Outcome::Done(request, given) = self.attempt(table, row, weak, Action::Insert)
        {
            let message = format!("{WHO} added a row, though reading one needs the factor.");
            let mut finding = self.finding(Kind::SecondFactor, weak, &request, message);
            finding.call.insert_str(0, &given);
            let fix = "Ask for aal2 in a policy that is `as restrictive for all`.";
            let rule = self.admitting(table, None, weak, Action::Insert);
            self.add(finding.mended_by(fix), Some(table), rule);
        }
    }

    /// Looks for a guarded row's values in the tables that its triggers write, such as a history.
    fn try_copies(&self, table: &'a Table, outsider: &Outsider<'a>) {
        let source = self
            .model
            .library
            .source(&emulator_syntax::quote_identifier(table.name()));
        let outlet = Outlet {
            name: table.name(),
            source: &source,
            is_definer: true,
            given: String::new(),
            is_lookup: false,
            is_list: true,
            is_helper: false,
        };
        for copy in self
            .model
            .named_in(&table.triggers)
            .filter(|it| it.is_exposed)
        {
            let request = Request::Select(&copy.relation, Values::new());
            let answer = request
                .send(self.stage, &outsider.actor)
                .unwrap_or_default();
            let leaked = self.leaked(outsider, &outlet, &answer);
            let is_public = self.reading(copy.id).seen_by.is_some();
            if let Some(trace) = self
                .worst(outsider, &outlet, &leaked, || false)
                .filter(|_| !is_public)
            {
                let message = format!(
                    "{} read the owner's {} in it.",
                    self.owner.title(),
                    trace.name()
                );
                let finding = self.finding(Kind::SecondFactor, &outsider.actor, &request, message);
                let finding = finding.at(copy.relation.origin.as_ref()).mended_by("");
                self.add_for(outsider, finding);
            }
        }
    }

    /// Makes a finding about a stranger one about the owner's weaker session.
    pub(super) fn before_second_factor(&self, mut finding: Finding) -> Finding {
        finding.message = finding
            .message
            .replacen(self.owner.title(), WHO, 1)
            .replace("the owner's", "their");
        let fix = "Have it test auth.jwt() ->> 'aal' as the table's policy does, or use the caller's rights.";
        finding.rekind(Kind::SecondFactor).mended_by(fix)
    }
}
