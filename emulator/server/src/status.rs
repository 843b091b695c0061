//! A server's URLs and keys, in the forms that people and programs read.

use emulator_platform::Config;
use emulator_storage::{S3_ACCESS_KEY_ID, S3_REGION, S3_SECRET_ACCESS_KEY};
use serde::{Deserialize, Serialize};

use crate::project::Project;

/// The three ports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ports {
    pub api: u16,
    pub db: u16,
    pub mail: u16,
}

impl Ports {
    /// The ports that `config.toml` asks for.
    pub fn configured(config: &Config) -> Self {
        Self {
            api: config.api.port,
            db: config.db.port,
            mail: config.inbucket.port,
        }
    }

    /// The API's URL on this machine.
    pub fn api_url(self) -> String {
        format!("http://127.0.0.1:{}", self.api)
    }
}

/// The line that `serve --json` prints.
#[derive(Clone, Serialize, Deserialize)]
pub struct Status {
    pub api_url: String,
    pub db_url: String,
    pub mail_url: String,
    pub console_url: String,
    pub site_url: String,
    pub anon_key: String,
    pub service_role_key: String,
    pub publishable_key: String,
    pub secret_key: String,
    pub jwt_secret: String,
}

/// One line of `status -o env`.
#[derive(Clone)]
pub struct Variable {
    /// What `--override-name` calls it.
    pub key: &'static str,
    pub name: &'static str,
    pub value: String,
}

impl Status {
    /// The status of a project on these ports.
    pub fn new(project: &Project, ports: Ports) -> Self {
        let keys = &project.keys;
        Self {
            api_url: ports.api_url(),
            db_url: emulator_platform::db_url(ports.db, None),
            mail_url: format!("http://127.0.0.1:{}", ports.mail),
            console_url: format!("{}/_emulator/", ports.api_url()),
            site_url: project.config.auth.site_url.clone(),
            anon_key: keys.anon_key.clone(),
            service_role_key: keys.service_role_key.clone(),
            publishable_key: keys.publishable_key.clone(),
            secret_key: keys.secret_key.clone(),
            jwt_secret: keys.jwt_secret.clone(),
        }
    }

    /// Labels and values, for people.
    pub fn rows(&self) -> Vec<(&'static str, String)> {
        let app = (self.site_url == self.api_url).then_some(("App", &self.site_url));
        let rest = [
            ("API", &self.api_url),
            ("Console", &self.console_url),
            ("Postgres", &self.db_url),
            ("Mail", &self.mail_url),
            ("Publishable key", &self.publishable_key),
            ("Secret key", &self.secret_key),
            ("Anon key", &self.anon_key),
            ("Service role key", &self.service_role_key),
        ];
        app.into_iter()
            .chain(rest)
            .map(|(label, value)| (label, value.clone()))
            .collect()
    }

    /// What `status` adds to [`Self::rows`], for clients other than Supabase's.
    pub fn tool_rows(&self, config: &Config) -> Vec<(&'static str, String)> {
        let label = |name| match name {
            "MCP_URL" => Some("MCP"),
            "STORAGE_S3_URL" => Some("S3"),
            "S3_PROTOCOL_ACCESS_KEY_ID" => Some("S3 access key"),
            "S3_PROTOCOL_ACCESS_KEY_SECRET" => Some("S3 secret key"),
            "S3_PROTOCOL_REGION" => Some("S3 region"),
            _ => None,
        };
        let variables = self.variables(config).into_iter();
        variables
            .filter_map(|variable| Some((label(variable.name)?, variable.value)))
            .collect()
    }

    /// The variables of `supabase status -o env`, without those of disabled services.
    pub fn variables(&self, config: &Config) -> Vec<Variable> {
        let (api, auth, mail) = (
            config.api.enabled,
            config.auth.enabled,
            config.inbucket.enabled,
        );
        let s3 = config.storage.enabled && config.storage.s3_protocol;
        let below = |path: &str| format!("{}/{path}/v1", self.api_url);
        let all = [
            (auth, "auth.anon_key", "ANON_KEY", self.anon_key.clone()),
            (api, "api.url", "API_URL", self.api_url.clone()),
            (true, "db.url", "DB_URL", self.db_url.clone()),
            (
                config.edge_runtime.enabled,
                "api.functions_url",
                "FUNCTIONS_URL",
                below("functions"),
            ),
            (api, "api.graphql_url", "GRAPHQL_URL", below("graphql")),
            (mail, "inbucket.url", "INBUCKET_URL", self.mail_url.clone()),
            (
                auth,
                "auth.jwt_secret",
                "JWT_SECRET",
                self.jwt_secret.clone(),
            ),
            (mail, "mailpit.url", "MAILPIT_URL", self.mail_url.clone()),
            (
                api,
                "api.mcp_url",
                "MCP_URL",
                format!("{}/mcp", self.api_url),
            ),
            (
                auth,
                "auth.publishable_key",
                "PUBLISHABLE_KEY",
                self.publishable_key.clone(),
            ),
            (api, "api.rest_url", "REST_URL", below("rest")),
            (
                s3,
                "storage.s3_access_key_id",
                "S3_PROTOCOL_ACCESS_KEY_ID",
                S3_ACCESS_KEY_ID.into(),
            ),
            (
                s3,
                "storage.s3_secret_access_key",
                "S3_PROTOCOL_ACCESS_KEY_SECRET",
                S3_SECRET_ACCESS_KEY.into(),
            ),
            (
                s3,
                "storage.s3_region",
                "S3_PROTOCOL_REGION",
                S3_REGION.into(),
            ),
            (
                auth,
                "auth.secret_key",
                "SECRET_KEY",
                self.secret_key.clone(),
            ),
            (
                auth,
                "auth.service_role_key",
                "SERVICE_ROLE_KEY",
                self.service_role_key.clone(),
            ),
            (
                s3,
                "api.storage_s3_url",
                "STORAGE_S3_URL",
                below("storage") + "/s3",
            ),
            (true, "studio.url", "STUDIO_URL", self.console_url.clone()),
        ];
        all.into_iter()
            .filter(|(shown, ..)| *shown)
            .map(|(_, key, name, value)| Variable { key, name, value })
            .collect()
    }
}
