//! Advice on row security.

use emulator_engine::catalog::{PUBLIC, Policy, PolicyCommand, Relation, RelationKind, Role};
use emulator_types::Result;
use serde_json::{Value, json};

use super::Level::{Error, Info, Warn};
use super::{Advisor, Rule};

/// Calls whose value is the same for every row, but that Postgres repeats unless they are selected.
const REPEATED: [&str; 5] = [
    "auth.uid()",
    "auth.jwt()",
    "auth.role()",
    "auth.email()",
    "current_setting(",
];

impl Advisor<'_> {
    pub(super) fn policies(&mut self, table: &Relation) -> Result<()> {
        let name = self.named(table);
        let is_plain_table = table.kind == RelationKind::Table && table.partition_key.is_none();
        match (table.row_security, table.policies.is_empty()) {
            (true, true) if is_plain_table => {
                let rule =
                    Rule::security(Info, "0008_rls_enabled_no_policy", "RLS Enabled No Policy");
                let detail = format!("Table {name} has RLS enabled, but no policies exist");
                self.report(rule, table, detail, &[], Value::Null);
            }
            (false, false) if is_plain_table => {
                let rule = Rule::security(
                    Error,
                    "0007_policy_exists_rls_disabled",
                    "Policy Exists RLS Disabled",
                );
                let names = self.array(table.policies.iter().map(|it| &it.name).collect());
                let detail = format!(
                    "Table {name} has RLS policies but RLS is not enabled on the table. Policies include {names}."
                );
                self.report(rule, table, detail, &[], Value::Null);
            }
            _ => {}
        }
        for policy in &table.policies {
            let [using, check] = [&policy.using, &policy.with_check].map(|clause| {
                clause
                    .as_ref()
                    .map(|it| self.session.deparse(it))
                    .transpose()
            });
            let clauses = [using?, check?];
            self.calls(table, policy, &clauses);
            if is_plain_table && table.row_security && !policy.restrictive {
                self.always_true(table, policy, &clauses);
            }
        }
        if is_plain_table {
            self.overlaps(table);
        }
        Ok(())
    }

    fn calls(&mut self, table: &Relation, policy: &Policy, clauses: &[Option<String>; 2]) {
        let any = |holds: &dyn Fn(&str) -> bool| clauses.iter().flatten().any(|it| holds(it));
        let start = format!(
            "Table {} has a row level security policy `{}` that",
            self.named(table),
            policy.name
        );
        let repeats = |clause: &str| {
            let is_selected = |call| clause.to_lowercase().contains(&format!("select {call}"));
            REPEATED
                .iter()
                .any(|call| clause.contains(call) && !is_selected(call))
        };
        if table.row_security && any(&repeats) {
            let rule = Rule::performance(
                Warn,
                "0003_auth_rls_initplan",
                "Auth RLS Initialization Plan",
            );
            let detail = format!(
                "{start} re-evaluates current_setting() or auth.<function>() for each row. Write `(select auth.<function>())` to evaluate it once."
            );
            self.report(rule, table, detail, &[&policy.name], Value::Null);
        }
        let trusts_user = |clause: &str| {
            let mut after_token = ["auth.jwt()", "request.jwt.claims"]
                .iter()
                .filter_map(|it| clause.split_once(it));
            after_token.any(|(_, after)| after.contains("user_metadata"))
        };
        if any(&trusts_user) {
            let rule = Rule::security(
                Error,
                "0015_rls_references_user_metadata",
                "RLS references user metadata",
            );
            let detail =
                format!("{start} references Supabase Auth `user_metadata`, which users can edit.");
            self.report(rule, table, detail, &[&policy.name], Value::Null);
        }
    }

    /// Anyone may read by intent, so `SELECT` is passed over.
    fn always_true(
        &mut self,
        table: &Relation,
        policy: &Policy,
        [using, check]: &[Option<String>; 2],
    ) {
        use PolicyCommand::{All, Delete, Insert, Update};
        let is_true = |clause: &String| matches!(clause.as_str(), "true" | "(1 = 1)");
        let is_open =
            matches!(policy.command, Update | Delete | All) && using.as_ref().is_none_or(is_true);
        let takes_all = match (check, policy.command) {
            (Some(check), _) => is_true(check),
            (None, Update | All) => using.as_ref().is_some_and(is_true),
            (None, command) => command == Insert,
        };
        let which = match (is_open, takes_all) {
            (true, true) => "both USING and WITH CHECK are",
            (true, false) => "USING clause is",
            (false, true) => "WITH CHECK clause is",
            (false, false) => return,
        };
        let catalog = self.catalog;
        let roles = policy.roles.iter().map(|it| {
            if *it == PUBLIC {
                "-"
            } else {
                catalog.role_name(*it)
            }
        });
        let roles: Vec<_> = roles.collect();
        if !roles
            .iter()
            .any(|it| ["-", "anon", "authenticated"].contains(it))
        {
            return;
        }
        let (name, command) = (&policy.name, policy.command.keyword());
        let detail = format!(
            "Table {} has an RLS policy `{name}` for `{command}` that allows unrestricted access ({which} always true). This effectively bypasses row-level security for {}.",
            self.named(table),
            roles.join(", ")
        );
        let more = json!({
            "policy_name": name, "command": command, "roles": roles, "qual": using, "with_check": check,
            "permissive_using": is_open, "permissive_with_check": takes_all,
        });
        let rule = Rule::security(Warn, "0024_permissive_rls_policy", "RLS Policy Always True");
        self.report(rule, table, detail, &[name], more);
    }

    fn overlaps(&mut self, table: &Relation) {
        use PolicyCommand::{All, Delete, Insert, Select, Update};
        let rule = Rule::performance(
            Warn,
            "0006_multiple_permissive_policies",
            "Multiple Permissive Policies",
        );
        for role in self.catalog.all::<Role>() {
            let is_service = role.name.starts_with("supabase") && role.name.ends_with("admin");
            if is_service || role.bypass_row_security || role.name.starts_with("pg") {
                continue;
            }
            for command in [Select, Insert, Update, Delete] {
                let applying = table.policies.iter().filter(|it| {
                    let is_for_role = it.roles.contains(&role.oid) || it.roles == [PUBLIC];
                    is_for_role && !it.restrictive && [command, All].contains(&it.command)
                });
                let names: Vec<_> = applying.map(|it| &it.name).collect();
                if names.len() > 1 {
                    let (role, action) = (&role.name, command.keyword());
                    let detail = format!(
                        "Table {} has multiple permissive policies for role `{role}` for action `{action}`. Policies include `{}`",
                        self.named(table),
                        self.array(names)
                    );
                    self.report(rule, table, detail, &[role, action], Value::Null);
                }
            }
        }
    }
}
