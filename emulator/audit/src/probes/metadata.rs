//! `user_metadata`, which its user can set to anything: later, or when signing up.

use serde_json::{Value as Json, json};

use super::Audit;
use crate::model::{Source, Table};
use crate::request::Request;
use crate::stage::Actor;
use crate::words::{ADMIN_RANKS, CAPABILITIES, ENTITLEMENTS, FACES, RANKS, USER_COLUMNS};
use crate::world::{Goal, Side};
use crate::{Finding, Kind};

const FIX: &str = "Keep the value in app_metadata or in a table that users cannot write.";

impl<'a> Audit<'a> {
    /// Objects of one key each, with the values that the source might be looking for.
    pub(super) fn forgeries(&self, source: &Source) -> Vec<Json> {
        let mut forgeries = Vec::new();
        for (key, near) in source.metadata_keys("user") {
            let is_asked = self.model.policies.literals().any(|it| it.contains(&key));
            if CAPABILITIES.any_in(&key) || FACES.end(&key) && !is_asked {
                continue;
            }
            let is_rank = RANKS.any_in(&key) || key.ends_with("type");
            let cells = self
                .model
                .tables
                .iter()
                .filter(|_| is_asked)
                .filter_map(|table| {
                    let at = table.relation.column_position(&key)?;
                    self.world.row(Side::Owner, table.id)?[at].clone()
                });
            let claim = self.world.claim_for(&key, Side::Owner);
            forgeries.extend(claim.map(|it| json!({ &key: it })));
            let user = USER_COLUMNS.any_in(&key).then(|| self.owner.id.to_string());
            let owners = cells.take(2).chain(user);
            let ranks = self.admin_ranks().into_iter().filter(|_| is_rank);
            let is_wanted = is_asked || is_rank || ENTITLEMENTS.any_in(&key);
            let constants = near
                .into_iter()
                .chain(["true".to_owned()])
                .filter(|_| is_wanted);
            for value in owners.chain(ranks).chain(constants).take(8) {
                let value = if value == "true" {
                    Json::Bool(true)
                } else {
                    value.into()
                };
                let forgery = json!({ &key: value });
                if !forgeries.contains(&forgery) {
                    forgeries.push(forgery);
                }
            }
        }
        forgeries
    }

    /// Makes a finding one about the metadata that had to be set first.
    pub(super) fn after_forging(&self, mut finding: Finding, data: &Json) -> Finding {
        let setup = format!(
            "await supabase.auth.updateUser({{data: {data}}})\nawait supabase.auth.refreshSession()"
        );
        finding.call = format!("{setup}\n{}", finding.call);
        finding.message += &format!(" They had put {data} in their own user_metadata.");
        finding.rekind(Kind::UserMetadata).mended_by(FIX)
    }

    pub(super) fn try_metadata(&self) {
        let mut trusting = self.model.policies.clone();
        trusting.add(&self.model.token);
        trusting.add(&self.model.sign_up);
        let forgeries = self.forgeries(&trusting);
        if forgeries.is_empty() {
            return;
        }
        let closed = self.world.closed_to_other(self.world.goals().collect());
        for data in &forgeries {
            self.stage.trial(|| {
                let actor = self.world.with_user_metadata(&self.other, data).ok()?;
                for goal in closed.iter().filter(|it| it.is_open_to(self.world, &actor)) {
                    self.report_forgery(&actor, goal, data);
                }
                Some(())
            });
        }
        if self.stage.project.is_open_to_sign_up {
            self.try_signing_up();
        }
    }

    /// Reports the policy that trusted the metadata, and not each table that follows from it.
    fn report_forgery(&self, actor: &Actor, goal: &Goal<'a>, data: &Json) {
        let action = goal.request.action();
        let trusts = |it: &Source| !it.metadata_keys("user").is_empty();
        let rules = goal.table.map_or(&self.model.file_rules, |it| &it.rules);
        let role = self.stage.role_of(actor);
        let rule = rules.iter().find(|it| {
            it.policy
                .applies(&self.stage.catalog, role, action.command())
                && trusts(&it.source)
        });
        if rule.is_some() || !trusts(&goal.source) {
            let object = goal.request.object(&self.stage.catalog);
            let message = format!(
                "Another user could {} what was closed to them in {object}.",
                super::verb(action)
            );
            let finding = self.finding(Kind::UserMetadata, actor, &goal.request, message);
            self.add(self.after_forging(finding, data), goal.table, rule);
        }
    }

    /// Signs up with metadata that a trigger copies into a row that is trusted.
    fn try_signing_up(&self) -> Option<()> {
        let stranger = Actor::user("stranger").at_level(self.other.aal);
        let sign_up = |extra: &Json| {
            let mut data = self.world.sign_up_data();
            data.as_object_mut()?.extend(extra.as_object()?.clone());
            self.stage.sign_up(&stranger, &data, true).ok()?;
            // What the token alone would open has been reported.
            let forget = format!(
                "update auth.users set raw_user_meta_data = '{{}}' where id = '{}'",
                stranger.id
            );
            self.stage.arrange(&forget).ok()?;
            Some((self.stage.sign_in(&stranger).ok()?, data))
        };
        let forgeries = Some(self.forgeries(&self.model.sign_up)).filter(|it| !it.is_empty())?;
        let all = || self.world.goals().collect();
        let closed = self
            .stage
            .trial(|| Some(self.world.closed_to(&sign_up(&json!({}))?.0, all())));
        let closed = closed.unwrap_or_else(|| self.world.closed_to_other(all()));
        forgeries.iter().find_map(|forgery| {
            self.stage.trial(|| {
                let (actor, data) = sign_up(forgery)?;
                self.report_sign_up(&actor, forgery, &data, &closed)
            })
        })
    }

    /// Reports what the forgery gave a user who has just signed up, if it gave anything.
    fn report_sign_up(
        &self,
        actor: &Actor,
        forgery: &Json,
        data: &Json,
        closed: &[&Goal],
    ) -> Option<()> {
        let value = forgery.as_object()?.values().next()?;
        let value = value.as_str().unwrap_or("t");
        let holds_value = |table: &&Table| {
            let is_telling = |at: usize| {
                let name = &table.column(at).name;
                value != "t" || RANKS.any_in(name) || ENTITLEMENTS.any_in(name)
            };
            let mut rows = self.world.find(table, &Vec::new());
            rows.retain(|row| row.contains(&Some(actor.id.to_string())));
            let mut cells = rows.iter().flat_map(|row| row.iter().enumerate());
            cells.any(|(at, cell)| cell.as_deref() == Some(value) && is_telling(at))
        };
        let written: Vec<_> = self.model.named_in(&self.model.sign_up).collect();
        let holder = written.iter().copied().find(holds_value);
        let is_high = ADMIN_RANKS.end(value) || value == "t";
        let is_worthwhile = |it: &&&Goal| {
            is_high || !it.is_reading() || it.table.is_none_or(|it| it.is_owned && !it.is_person)
        };
        let mut goals = closed.iter().filter(is_worthwhile);
        let goal = goals.find(|it| it.is_open_to(self.world, actor));
        let is_admin = holder.is_some_and(|it| it.is_person) && ADMIN_RANKS.end(value);
        let table = holder.or(written.first().copied());
        let table = table.filter(|_| goal.is_some() || is_admin)?;
        let copied = Request::Insert(&table.relation, Vec::new());
        let message =
            format!("A visitor signed up with {forgery} as user_metadata, which a trigger trusted");
        let mut finding = self.finding(Kind::UserMetadata, &self.visitor, &copied, message);
        let credentials =
            json!({"email": actor.email, "password": "A-long-pa55word", "options": {"data": data}});
        finding.call = format!("await supabase.auth.signUp({credentials})");
        match goal {
            Some(goal) => finding = self.leading_to(finding, actor, goal),
            None => finding.message += ".",
        }
        let catalog = &self.stage.catalog;
        let triggers = catalog.relation_named("auth", "users")?.triggers.iter();
        let mut functions = triggers.filter_map(|it| catalog.function(it.function));
        let function = functions.find(|it| it.body.contains("raw_user_meta_data"));
        let fix = "Have the trigger give every new user the same rank and no team, whatever the metadata says.";
        let finding = finding.at(function.and_then(|it| it.origin.as_ref()));
        self.add(finding.mended_by(fix), Some(table), None);
        Some(())
    }
}
