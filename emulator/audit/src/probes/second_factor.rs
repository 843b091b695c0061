//! What the owner's password alone opens, where policies ask for a second factor.

use std::collections::BTreeSet;

use super::Audit;

use crate::{Action, Finding, Kind};

const WHO: &str = "The owner, before passing their second factor,";

impl Audit<'_> {
    pub(super) fn try_without_second_factor(&self) -> Option<()> {
        let weak = self.owner.clone().at_level("aal1");
        let weak = (self.owner.aal == "aal2")
            .then(|| self.stage.sign_in(&weak))?
            .ok()?;
        let mut guarded = BTreeSet::new();
        for (table, row) in self.tables() {
            if self.sees(table, &row, &self.owner) && !self.sees(table, &row, &weak) {
                guarded.insert(table.id);
            }
            let asking = table
                .rules
                .iter()
                .filter(|it| it.source.asks_for_second_factor());
            let asking: Vec<_> = asking.filter(|it| !it.policy.restrictive).collect();
            for action in Action::ON_ROWS {
                // A permissive policy only adds, so another one lets the weaker session through.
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
                    && let super::attempts::Outcome::Done(request) =
                        self.attempt(table, &row, &weak, action)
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
        Some(())
    }

    /// Makes a finding about a stranger one about the owner's weaker session.
    pub(super) fn before_second_factor(&self, mut finding: Finding) -> Finding {
        finding.message = finding
            .message
            .replacen(self.owner.title(), WHO, 1)
            .replace("the owner's", "their");
        let fix =
            "Have it test auth.jwt() ->> 'aal' as the table's policy does, or run as its caller.";
        finding.rekind(Kind::SecondFactor).mended_by(fix)
    }
}
