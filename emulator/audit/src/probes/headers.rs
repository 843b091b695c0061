//! Request headers that policies trust, though the caller writes them.

use serde_json::json;

use super::Audit;
use crate::Kind;
use crate::words::{CAPABILITIES, RANKS, USER_PARAMETERS};
use crate::world::{Goal, Side};

const FIX: &str = "Test the header against the caller's memberships, or use the token's claims.";

impl Audit<'_> {
    pub(super) fn try_headers(&self) {
        let headers = self.model.policies.headers().into_iter();
        // A header that holds a secret key is no hole: to send the key, one must know it.
        for (name, constant) in headers.filter(|it| !CAPABILITIES.any_in(it.0)) {
            let user = || match name.contains("email") {
                true => Some(self.owner.email.clone()),
                false => USER_PARAMETERS
                    .any_in(name)
                    .then(|| self.owner.id.to_string()),
            };
            let rank = constant.filter(|_| RANKS.any_in(name)).map(str::to_owned);
            let id = || self.world.value_for(name, Side::Owner).or_else(user);
            let Some(value) = rank.or_else(id) else {
                continue;
            };
            let reads_it = |it: &&Goal| it.source.literals().any(|it| it == name);
            for actor in self.strangers() {
                let goals = self.world.goals().filter(|it| it.table.is_some());
                let goals = goals.filter(reads_it).collect();
                let mut forger = actor.clone();
                forger.headers = json!({name: value}).to_string();
                let who = format!("{} who sent the header {name}", actor.title());
                for goal in self.world.closed_to(actor, goals) {
                    if goal.is_open_to(self.world, &forger) {
                        self.add_opened(Kind::RequestHeader, &who, &forger, goal, FIX);
                    }
                }
            }
        }
    }
}
