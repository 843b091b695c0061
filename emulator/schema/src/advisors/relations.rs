//! Advice on tables, views and indexes.

use std::collections::{BTreeMap, BTreeSet};

use emulator_engine::catalog::{Relation, RelationKind, Use};
use emulator_syntax::quote_identifier;
use emulator_types::Result;
use serde_json::{Value, json};

use super::Level::{Error, Info, Warn};
use super::{Advisor, Rule};

/// Types whose values are identifiers that an upgrade of Postgres does not keep.
const UNSTABLE_TYPES: &str =
    "regcollation regconfig regdictionary regnamespace regoper regoperator regproc regprocedure";

/// The names of columns that the advisor takes to hold secrets or personal data.
const SENSITIVE: &str = "2fa_code 2fa_secret access_token account_number activation_key api_key \
    apikey auth_code auth_key backup_code bank_account bearer_token bic card_number certificate \
    credit_card cvc cvn cvv device_uuid driver_license drivers_license facial_recognition gpg_key \
    health_insurance health_record iban imei insurance_number jwt license_key license_number \
    mac_address macaddr medical_insurance medical_record national_id oauth_token otp passphrase \
    passport_id passport_number passwd password patient_id pgp_key private_key pwd recovery_code \
    refresh_token routing_number secret secret_key session_id session_key session_secret \
    session_token social_security social_security_number ssh_key ssn swift_code tax_id token \
    treatment two_factor verification_code";

impl Advisor<'_> {
    pub(super) fn relation(&mut self, relation: &Relation) -> Result<()> {
        let name = self.named(relation);
        let is_plain_table =
            relation.kind == RelationKind::Table && relation.partition_key.is_none();
        if is_plain_table
            && self
                .catalog
                .partition_root(relation)
                .primary_key()
                .is_none()
        {
            let rule = Rule::performance(Info, "0004_no_primary_key", "No Primary Key");
            self.report(
                rule,
                relation,
                format!("Table {name} does not have a primary key"),
                &[],
                Value::Null,
            );
        }
        if is_plain_table && !relation.row_security && self.is_exposed(relation) {
            let rule = Rule::security(
                Error,
                "0013_rls_disabled_in_public",
                "RLS Disabled in Public",
            );
            self.unguarded(rule, relation);
            self.sensitive_columns(relation);
        }
        if relation.query.is_some() && self.is_exposed(relation) {
            self.exposed_view(relation);
        }
        for (_, column) in relation.live_columns() {
            let ty = emulator_types::format_type(column.ty, -1);
            if UNSTABLE_TYPES.split(' ').any(|it| it == ty) {
                let rule = Rule::security(Warn, "unsupported_reg_types", "Unsupported reg types");
                let column = &column.name;
                let detail = format!(
                    "Table {name} has a column `{column}` with unsupported reg* type `{ty}`."
                );
                self.report(
                    rule,
                    relation,
                    detail,
                    &[column],
                    json!({"column": column, "type": "table"}),
                );
            }
        }
        self.foreign_keys(relation);
        self.duplicate_indexes(relation)
    }

    pub(super) fn queue(&mut self, table: &Relation) {
        let is_queue =
            self.catalog.schema_name(table.schema) == "pgmq" && table.name.starts_with("q_");
        let is_open = table.has_rows() && !table.row_security && self.reader(table).is_some();
        if is_queue && is_open && self.exposed.iter().any(|it| it == "pgmq_public") {
            let rule = Rule::security(
                Error,
                "0019_insecure_queue_exposed_in_api",
                "Insecure Queue Exposed in API",
            );
            self.unguarded(rule, table);
        }
    }

    fn unguarded(&mut self, rule: Rule, table: &Relation) {
        let detail = format!(
            "Table {} is public, but RLS has not been enabled.",
            self.named(table)
        );
        self.report(rule, table, detail, &[], Value::Null);
    }

    fn sensitive_columns(&mut self, table: &Relation) {
        let pattern = |name: &str| name.to_lowercase().replace('-', "_");
        let names = table.live_columns().map(|(_, column)| column.name.as_str());
        let mut columns: Vec<_> = names
            .filter(|name| SENSITIVE.split(' ').any(|it| it == pattern(name)))
            .collect();
        if columns.is_empty() {
            return;
        }
        columns.sort_unstable();
        let patterns: BTreeSet<_> = columns.iter().map(|it| pattern(it)).collect();
        let rule = Rule::security(
            Error,
            "0023_sensitive_columns_exposed",
            "Sensitive Columns Exposed",
        );
        let detail = format!(
            "Table {} is exposed via API without RLS and contains potentially sensitive column(s): {}. This may lead to data exposure.",
            self.named(table),
            columns.join(", ")
        );
        let more = json!({"matched_patterns": patterns, "sensitive_columns": columns});
        self.report(rule, table, detail, &[], more);
    }

    fn exposed_view(&mut self, view: &Relation) {
        let name = self.named(view);
        if view.kind == RelationKind::MaterializedView {
            let rule = Rule::security(
                Warn,
                "0016_materialized_view_in_api",
                "Materialized View in API",
            );
            let detail =
                format!("Materialized view {name} is selectable by anon or authenticated roles");
            self.report(rule, view, detail, &[], Value::Null);
        } else if !view.security_invoker() {
            let rule = Rule::security(Error, "0010_security_definer_view", "Security Definer View");
            let detail = format!("View {name} is defined with the SECURITY DEFINER property");
            self.report(rule, view, detail, &[], Value::Null);
        }
        let Some(users) = self.catalog.relation_named("auth", "users") else {
            return;
        };
        let mut uses = view.query.iter().flat_map(|query| query.uses());
        let reads_users = uses
            .any(|it| matches!(it, Use::Relation(oid) | Use::Column(oid, _) if *oid == users.oid));
        if reads_users && !(view.security_invoker() && users.row_security) {
            let rule = Rule::security(Error, "0002_auth_users_exposed", "Exposed Auth Users");
            let detail = format!(
                "View/Materialized View \"{}\" in the public schema may expose `auth.users` data to anon or authenticated roles.",
                view.name
            );
            self.report(
                rule,
                view,
                detail,
                &[],
                json!({"type": "view", "exposed_to": [self.reader(view)]}),
            );
        }
    }

    fn foreign_keys(&mut self, table: &Relation) {
        let (catalog, name) = (self.catalog, self.named(table));
        for (constraint, key) in table.foreign_keys() {
            let (key_name, columns) = (&constraint.name, &constraint.columns);
            let is_covered = table.indexes.iter().any(|index| {
                let indexed = index.keys.iter().map(|it| it.source.column());
                let indexed = indexed.chain(index.include.iter().copied().map(Some));
                indexed
                    .take(columns.len())
                    .eq(columns.iter().copied().map(Some))
            });
            if !is_covered {
                let rule = Rule::performance(
                    Info,
                    "0001_unindexed_foreign_keys",
                    "Unindexed foreign keys",
                );
                let detail = format!(
                    "Table {name} has a foreign key `{key_name}` without a covering index. This can lead to suboptimal query performance."
                );
                let numbers: Vec<_> = columns.iter().map(|at| at + 1).collect();
                let more = json!({"fkey_name": key_name, "fkey_columns": numbers});
                self.report(rule, table, detail, &[key_name], more);
            }
            let referenced = catalog.relation(key.referenced_table);
            let in_auth = referenced.filter(|it| catalog.schema_name(it.schema) == "auth");
            if in_auth.is_some_and(|it| {
                it.primary_key().and_then(|it| it.index()) != Some(key.referenced_index)
            }) {
                let rule = Rule::security(
                    Error,
                    "0021_fkey_to_auth_unique",
                    "Foreign Key to Auth Unique Constraint",
                );
                let detail = format!(
                    "Table `{}`.`{}` has a foreign key `{key_name}` referencing an auth unique constraint",
                    catalog.schema_name(table.schema),
                    table.name
                );
                self.report(
                    rule,
                    table,
                    detail,
                    &[key_name],
                    json!({"foreign_key": key_name}),
                );
            }
        }
    }

    fn duplicate_indexes(&mut self, table: &Relation) -> Result<()> {
        let mut alike: BTreeMap<String, Vec<&String>> = BTreeMap::new();
        for index in &table.indexes {
            let printed = crate::printed(&mut self.session, "indexdef", index.oid)?;
            let nameless = printed.replacen(&*quote_identifier(&index.name), "", 1);
            alike.entry(nameless).or_default().push(&index.name);
        }
        for mut names in alike.into_values().filter(|names| names.len() > 1) {
            names.sort();
            let (name, list) = (self.named(table), self.array(names.clone()));
            let rule = Rule::performance(Warn, "0009_duplicate_index", "Duplicate Index");
            let detail =
                format!("Table {name} has identical indexes {list}. Drop all except one of them");
            self.report(rule, table, detail, &[&list], json!({"indexes": names}));
        }
        Ok(())
    }
}
