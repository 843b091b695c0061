//! `config.toml` (or its JSON form) and `emulator.toml`, typed. Fields carry the names and defaults
//! of the Supabase CLI's keys. A key that nothing here reads gives a warning: see `unread`.

mod auth;
mod environment;
mod file;
mod secret;
mod section;
mod third_party;
mod unread;
mod webauthn;

use std::collections::BTreeMap;
use std::time::Duration;

pub use auth::*;
pub use environment::{Variables, parse_dotenv};
pub use section::parse_duration;
use section::{Document, Read, Section};
pub use third_party::ThirdParty;
pub use webauthn::RelyingParty;

use crate::{FileProblem, Folder};

const MIB: u64 = 1024 * 1024;

/// A project's settings.
#[derive(Clone, Debug)]
pub struct Config {
    /// The folder that these were read from, and that their paths are relative to.
    pub folder: Folder,
    /// `config.toml`, `config.json` or `config.jsonc`.
    pub file: &'static str,
    pub project_id: Option<String>,
    pub api: Api,
    pub db: Db,
    pub auth: Auth,
    pub storage: Storage,
    pub realtime_enabled: bool,
    /// A new database has pg_net.
    pub webhooks_enabled: bool,
    pub inbucket: Inbucket,
    pub edge_runtime: EdgeRuntime,
    /// `[functions.<name>]`.
    pub functions: BTreeMap<String, Function>,
    pub emulator: Emulator,
    /// The files, beside the two TOML ones, that were looked for: `.env` files above all.
    pub watched_files: Vec<String>,
    /// Keys that are unknown, have no effect, or could not be given their value.
    pub warnings: Vec<FileProblem>,
}

/// `[api]`.
#[derive(Clone, Debug)]
pub struct Api {
    pub enabled: bool,
    pub port: u16,
    /// The exposed schemas. The first is the default.
    pub schemas: Vec<String>,
    pub extra_search_path: Vec<String>,
    pub max_rows: u64,
    pub auto_expose_new_tables: bool,
}

/// `[db]`.
#[derive(Clone, Debug)]
pub struct Db {
    pub port: u16,
    pub major_version: u32,
    pub migrations_enabled: bool,
    pub schema_paths: Vec<String>,
    pub seed_enabled: bool,
    pub seed_paths: Vec<String>,
    /// Secrets to put in the vault, by name.
    pub vault: BTreeMap<String, String>,
}

/// `[storage]`.
#[derive(Clone, Debug)]
pub struct Storage {
    pub enabled: bool,
    pub file_size_limit: u64,
    pub image_transformation: bool,
    pub s3_protocol: bool,
    pub buckets: BTreeMap<String, Bucket>,
}

/// `[storage.buckets.<id>]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bucket {
    pub public: bool,
    pub file_size_limit: Option<u64>,
    pub allowed_mime_types: Vec<String>,
    pub objects_path: Option<String>,
}

/// `[local_smtp]`, which was `[inbucket]`: the mail port.
#[derive(Clone, Debug)]
pub struct Inbucket {
    pub enabled: bool,
    pub port: u16,
    pub admin_email: String,
    pub sender_name: String,
}

/// `[edge_runtime]`.
#[derive(Clone, Debug)]
pub struct EdgeRuntime {
    pub enabled: bool,
    pub secrets: BTreeMap<String, String>,
    pub flags: FunctionFlags,
}

/// What `functions serve` sets for every function. No file has these.
#[derive(Clone, Debug, Default, Hash, serde::Serialize, serde::Deserialize)]
pub struct FunctionFlags {
    /// Read in place of `functions/.env`.
    pub env_file: Option<String>,
    pub import_map: Option<String>,
    pub no_verify_jwt: bool,
}

/// `[functions.<name>]`.
#[derive(Clone, Debug)]
pub struct Function {
    pub enabled: bool,
    pub verify_jwt: bool,
    pub import_map: Option<String>,
    pub entrypoint: Option<String>,
    /// Variables that this function alone gets.
    pub env: Variables,
}

/// `emulator.toml`: settings that Supabase's file has no key for.
#[derive(Clone, Debug)]
pub struct Emulator {
    pub sso: bool,
    /// Turns MFA recovery codes on, which the Supabase CLI has no key for.
    pub recovery_codes: bool,
    /// Serves the built-in demo's app at `/`.
    pub demo_app: bool,
    /// A migration or seed that Supabase refuses is an error, and not a warning.
    pub strict: bool,
    pub bcrypt_cost: u32,
    /// The path of Deno, for edge functions.
    pub deno: Option<String>,
    /// A file with the public keys of the provider in `[auth.third_party]`.
    pub third_party_keys: Option<String>,
    /// The mutants that `emulator mutate` expects to survive.
    pub equivalent_mutants: Vec<String>,
    /// The ids of the findings of `emulator audit` that fail nothing.
    pub accepted_findings: Vec<String>,
    pub limits: Limits,
}

/// `[limits]` of `emulator.toml`.
#[derive(Clone, Debug)]
pub struct Limits {
    /// The largest request body, uploads aside.
    pub body_size: usize,
    /// The longest path and query.
    pub url_length: usize,
    /// The longest that SQL sent to the control API may run.
    pub statement_time: Duration,
    pub sandboxes: usize,
    /// How long a sandbox lives after its last use.
    pub sandbox_idle: Duration,
    /// Realtime sockets in one sandbox.
    pub sockets: usize,
    /// Realtime channels on one socket.
    pub channels: usize,
    pub functions: FunctionLimits,
}

/// The limits of an edge function's process, by default the Supabase CLI's. None is no limit.
#[derive(Clone, Copy, Debug, Hash)]
pub struct FunctionLimits {
    pub cpu_time: Option<Duration>,
    pub wall_time: Option<Duration>,
    /// The longest wait for an answer to begin.
    pub answer_time: Option<Duration>,
    pub memory: Option<u64>,
}

impl Config {
    /// Reads both files. A missing file or key takes the default.
    pub fn load(folder: Folder) -> Result<Self, FileProblem> {
        let mut watched_files = environment::files();
        let variables = environment::load(&folder, &watched_files)?;
        let mut warnings = Vec::new();
        let (file, table) = file::read(&folder, &mut warnings)?;
        let theirs = Document::new(file, table, &variables);
        let table = folder.read_toml("emulator.toml")?.unwrap_or_default();
        let ours = Document::new("emulator.toml", table, &variables);
        let emulator = Emulator::read(&ours.root())?;
        watched_files.extend(file::JSON_FILES.map(str::to_owned));
        watched_files.extend(emulator.third_party_keys.clone());
        let root = theirs.root();
        let edge_runtime = root.section("edge_runtime");
        Ok(Self {
            file,
            project_id: root.optional_text("project_id")?,
            api: Api::read(&root.section("api"))?,
            db: Db::read(&root.section("db"))?,
            auth: Auth::read(&root.section("auth"), &folder)?,
            storage: Storage::read(&root.section("storage"))?,
            realtime_enabled: root.section("realtime").flag("enabled", true)?,
            webhooks_enabled: (root.section("experimental").section("webhooks"))
                .flag("enabled", false)?,
            inbucket: Inbucket::read(&root)?,
            edge_runtime: EdgeRuntime {
                enabled: edge_runtime.flag("enabled", true)?,
                secrets: edge_runtime.section("secrets").texts()?,
                flags: FunctionFlags::default(),
            },
            functions: root.section("functions").each(Function::read)?,
            emulator,
            watched_files,
            warnings: [
                warnings,
                theirs.warnings(unread::OF_THE_CLI),
                ours.warnings(""),
            ]
            .concat(),
            folder,
        })
    }
}

impl Api {
    fn read(api: &Section) -> Read<Self> {
        Ok(Self {
            enabled: api.flag("enabled", true)?,
            port: api.number("port", 54321)?,
            schemas: api.list("schemas", &["public", "graphql_public"])?,
            extra_search_path: api.list("extra_search_path", &["public", "extensions"])?,
            max_rows: api.number("max_rows", 1000)?,
            auto_expose_new_tables: api.flag("auto_expose_new_tables", true)?,
        })
    }
}

impl Db {
    fn read(db: &Section) -> Read<Self> {
        let (migrations, seed) = (db.section("migrations"), db.section("seed"));
        Ok(Self {
            port: db.number("port", 54322)?,
            major_version: db.number("major_version", 17)?,
            migrations_enabled: migrations.flag("enabled", true)?,
            schema_paths: migrations.list("schema_paths", &[])?,
            seed_enabled: seed.flag("enabled", true)?,
            seed_paths: seed.list("sql_paths", &["./seed.sql"])?,
            vault: db.section("vault").texts()?,
        })
    }
}

impl Storage {
    fn read(storage: &Section) -> Read<Self> {
        Ok(Self {
            enabled: storage.flag("enabled", true)?,
            file_size_limit: storage.size("file_size_limit")?.unwrap_or(50 * MIB),
            image_transformation: storage
                .section("image_transformation")
                .flag("enabled", false)?,
            s3_protocol: storage.section("s3_protocol").flag("enabled", true)?,
            buckets: storage.section("buckets").each(|bucket| {
                Ok(Bucket {
                    public: bucket.flag("public", false)?,
                    file_size_limit: bucket.size("file_size_limit")?,
                    allowed_mime_types: bucket.list("allowed_mime_types", &[])?,
                    objects_path: bucket.optional_text("objects_path")?,
                })
            })?,
        })
    }
}

impl Inbucket {
    fn read(root: &Section) -> Read<Self> {
        let (old, new) = (root.section("inbucket"), root.section("local_smtp"));
        if old.is_present() {
            root.refused("inbucket", "is now named local_smtp");
        }
        Ok(Self {
            enabled: new.flag("enabled", old.flag("enabled", true)?)?,
            port: new.number("port", old.number("port", 54324)?)?,
            admin_email: new.text("admin_email", &old.text("admin_email", "admin@email.com")?)?,
            sender_name: new.text("sender_name", &old.text("sender_name", "Admin")?)?,
        })
    }
}

impl Function {
    fn read(function: &Section) -> Read<Self> {
        Ok(Self {
            enabled: function.flag("enabled", true)?,
            verify_jwt: function.flag("verify_jwt", true)?,
            import_map: function.optional_text("import_map")?,
            entrypoint: function.optional_text("entrypoint")?,
            env: function.section("env").texts()?,
        })
    }
}

impl Emulator {
    fn read(root: &Section) -> Read<Self> {
        let bcrypt_cost = root.number("bcrypt_cost", 4)?;
        if !(4..=16).contains(&bcrypt_cost) {
            return Err(root.problem("bcrypt_cost", "must be from 4 to 16"));
        }
        let limits = root.section("limits");
        Ok(Self {
            sso: root.flag("sso", false)?,
            recovery_codes: root.flag("recovery_codes", false)?,
            demo_app: root.flag("demo_app", false)?,
            strict: root.flag("strict", false)?,
            bcrypt_cost,
            deno: root.optional_text("deno")?,
            third_party_keys: root.optional_text("third_party_keys")?,
            equivalent_mutants: root.section("mutate").list("equivalent", &[])?,
            accepted_findings: root.section("audit").list("accept", &[])?,
            limits: Limits {
                body_size: limits.size("body_size")?.unwrap_or(64 * MIB) as usize,
                url_length: limits.number("url_length", 32 * 1024)?,
                statement_time: limits
                    .duration("statement_time")?
                    .unwrap_or(Duration::from_secs(30)),
                sandboxes: limits.number("sandboxes", 2000)?,
                sandbox_idle: limits
                    .duration("sandbox_idle")?
                    .unwrap_or(Duration::from_secs(1800)),
                sockets: limits.number("sockets", 1000)?,
                channels: limits.number("channels", 100)?,
                functions: FunctionLimits::read(&limits)?,
            },
        })
    }
}

impl FunctionLimits {
    fn read(limits: &Section) -> Read<Self> {
        let time = |key, seconds| {
            let time = limits.duration(key)?;
            Ok(Some(time.unwrap_or(Duration::from_secs(seconds))).filter(|it| !it.is_zero()))
        };
        let memory = limits.size("function_memory")?.unwrap_or(256 * MIB);
        if (1..16 * MIB).contains(&memory) {
            let complaint = "must be at least \"16MiB\", or 0 for no limit";
            return Err(limits.problem("function_memory", complaint));
        }
        Ok(Self {
            cpu_time: time("function_cpu_time", 2)?,
            wall_time: time("function_wall_time", 400)?,
            answer_time: time("function_answer_time", 150)?,
            memory: Some(memory).filter(|&it| it > 0),
        })
    }
}
