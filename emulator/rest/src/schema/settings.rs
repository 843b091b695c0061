//! `[api]` in `config.toml`, overridden by `ALTER ROLE authenticator SET pgrst.*`.

use std::sync::Arc;

use emulator_engine::catalog::Catalog;
use emulator_platform::config::Api;
use emulator_syntax::ast::QualifiedName;
use emulator_syntax::quote_identifier;

/// The role that every request logs in as.
pub const LOGIN_ROLE: &str = "authenticator";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OpenApiMode {
    FollowPrivileges,
    IgnorePrivileges,
    Disabled,
}

pub struct Settings {
    /// The first is the default.
    pub schemas: Vec<String>,
    /// For each of `schemas`, the `search_path` of its requests.
    search_paths: Vec<Arc<str>>,
    pub max_rows: Option<i64>,
    /// Empty when a token is required.
    pub anonymous_role: String,
    pub aggregates: bool,
    /// Whether `explain()` is answered.
    pub allows_plans: bool,
    /// Whether transactions roll back unless told otherwise.
    pub rolls_back: bool,
    /// Whether `Prefer: tx=` is honoured.
    pub ending_is_choice: bool,
    /// A function that runs before each request.
    pub pre_request: Option<QualifiedName>,
    pub openapi: OpenApiMode,
    /// Whether a filter may name an embedded resource by its table while it has an alias.
    pub legacy_target_names: bool,
    pub terse_errors: bool,
}

impl Settings {
    pub fn read(catalog: &Catalog, api: &Api) -> Self {
        let stored = catalog
            .role_named(LOGIN_ROLE)
            .map_or(&[][..], |role| &role.settings);
        let get = |name: &str| {
            let found = catalog
                .database()
                .settings
                .iter()
                .chain(stored)
                .rfind(|(key, _)| key.strip_prefix("pgrst.") == Some(name));
            found.map(|(_, value)| value.trim())
        };
        let list = |name, default: &[String]| match get(name) {
            Some(list) => (list.split(',').map(|entry| entry.trim().to_owned()))
                .filter(|entry| !entry.is_empty())
                .collect(),
            None => default.to_vec(),
        };
        let flag = |name| get(name).map(|value| value.eq_ignore_ascii_case("true") || value == "1");
        let ending = get("db_tx_end").unwrap_or("commit");
        let pre_request = get("db_pre_request").filter(|name| !name.is_empty());
        let schemas: Vec<String> = list("db_schemas", &api.schemas);
        let extra = list("db_extra_search_path", &api.extra_search_path);
        let search_path = |schema: &String| {
            let names = [schema].into_iter().chain(&extra);
            let quoted: Vec<_> = names.map(|name| quote_identifier(name)).collect();
            quoted.join(", ").into()
        };
        Self {
            search_paths: schemas.iter().map(search_path).collect(),
            schemas,
            max_rows: get("db_max_rows")
                .map_or(api.max_rows.try_into().ok(), |rows| rows.parse().ok()),
            anonymous_role: get("db_anon_role").unwrap_or("anon").into(),
            aggregates: flag("db_aggregates_enabled").unwrap_or(false),
            allows_plans: flag("db_plan_enabled").unwrap_or(false),
            legacy_target_names: flag("url_use_legacy_target_names").unwrap_or(true),
            terse_errors: get("client_error_verbosity") == Some("minimal"),
            rolls_back: ending.starts_with("rollback"),
            ending_is_choice: ending.ends_with("allow-override"),
            pre_request: pre_request.map(|name| match name.split_once('.') {
                Some((schema, name)) => QualifiedName::new(schema, name),
                None => QualifiedName::bare(name),
            }),
            openapi: match get("openapi_mode") {
                Some("ignore-privileges") => OpenApiMode::IgnorePrivileges,
                Some("disabled") => OpenApiMode::Disabled,
                _ => OpenApiMode::FollowPrivileges,
            },
        }
    }

    /// Empty for a schema that is not exposed.
    pub fn search_path(&self, schema: &str) -> Arc<str> {
        let mut paths = self.schemas.iter().zip(&self.search_paths);
        let found = paths.find(|(exposed, _)| *exposed == schema);
        found.map(|(_, path)| path.clone()).unwrap_or_default()
    }

    pub fn exposes(&self, schema: &str) -> bool {
        self.schemas.iter().any(|exposed| exposed == schema)
    }
}
