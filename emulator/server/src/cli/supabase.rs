//! The Supabase CLI's local commands, with its flags. The doc comments are the text of `--help`.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};
use serde::{Deserialize, Serialize};

use super::Listen;

// Flags that every command of the Supabase CLI takes, and that mean little or nothing here.
#[derive(Args)]
pub struct Common {
    /// Agree to what the Supabase CLI would ask
    #[arg(long, global = true, hide = true)]
    pub yes: bool,
    #[arg(long, global = true, hide = true)]
    pub debug: bool,
    #[arg(long, global = true, hide = true)]
    experimental: bool,
    #[arg(long, global = true, hide = true)]
    network_id: Option<String>,
    #[arg(long, global = true, hide = true)]
    dns_resolver: Option<String>,
    #[arg(long, global = true, hide = true)]
    profile: Option<String>,
    #[arg(long, global = true, hide = true)]
    log_level: Option<String>,
    #[arg(long, global = true, hide = true, value_parser = ["auto", "no"])]
    agent: Option<String>,
    #[arg(long, global = true, hide = true, value_parser = ["text"])]
    output_format: Option<String>,
}

// Which database a command is for. Only the local one is ours.
#[derive(Args, Default)]
pub struct Target {
    /// Use the local database, which is the only one here
    #[arg(long, global = true)]
    pub local: bool,
    #[arg(long, global = true, hide = true)]
    pub linked: bool,
    #[arg(long, global = true, hide = true, alias = "project-id")]
    pub project_ref: Option<String>,
    #[arg(long, global = true, hide = true, num_args = 0..=1, require_equals = true, default_missing_value = "linked")]
    pub remote: Option<String>,
    #[arg(long, global = true, hide = true)]
    pub db_url: Option<String>,
    #[arg(short, long, global = true, hide = true)]
    password: Option<String>,
}

// A group of commands that work on a database.
#[derive(Args)]
pub struct Targeted<T: Subcommand> {
    #[command(subcommand)]
    pub command: T,
    #[command(flatten)]
    pub target: Target,
}

#[derive(Args, Default)]
pub struct Start {
    #[command(flatten)]
    pub listen: Listen,
    /// The format of the URLs and keys, as for `status`
    #[arg(short, long, value_name = "FORMAT")]
    pub output: Option<StatusFormat>,
    #[arg(short = 'x', long, hide = true)]
    exclude: Vec<String>,
    #[arg(long, hide = true)]
    ignore_health_check: bool,
}

#[derive(Args)]
pub struct Stop {
    /// Also delete the stored data
    #[arg(long)]
    pub no_backup: bool,
    #[arg(long, hide = true)]
    backup: bool,
    #[arg(long, hide = true)]
    pub all: bool,
    #[arg(long, hide = true)]
    pub project_id: Option<String>,
}

#[derive(Args, Default)]
pub struct Status {
    /// The format; all but pretty use the Supabase CLI's variable names [default: pretty]
    #[arg(short, long, value_name = "FORMAT")]
    pub output: Option<StatusFormat>,
    /// Give a variable another name, such as api.url=NEXT_PUBLIC_SUPABASE_URL
    #[arg(long, value_name = "KEY=NAME", value_delimiter = ',')]
    pub override_name: Vec<String>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum StatusFormat {
    Pretty,
    Env,
    Json,
    Toml,
    Yaml,
}

#[derive(Subcommand)]
pub enum Db {
    /// Drop the data and go back to the migrations and seeds
    Reset(Reset),
    /// Print the SQL from the migrations to schemas/, or else to the database
    Diff(Diff),
    /// Print the schema, the data or the roles as SQL
    Dump(Dump),
    /// Find faults in PL/pgSQL functions
    Lint(Lint),
    /// Give the findings of Supabase's security and performance advisors
    Advisors(Advisors),
    /// Run one statement
    Query(Query),
    /// The same as `migration up`
    Push(Push),
    /// The same as `start`
    Start(Start),
    /// The same as `test db`
    Test(TestDb),
}

#[derive(Args, Default, Serialize, Deserialize)]
pub struct Reset {
    /// Load no seeds
    #[arg(long, conflicts_with = "sql_paths")]
    pub no_seed: bool,
    /// Seed from these files or patterns, within the supabase/ folder
    #[arg(long, value_name = "PATTERN")]
    pub sql_paths: Vec<String>,
    /// Apply the migrations only up to this one
    #[arg(long, conflicts_with = "last")]
    pub version: Option<String>,
    /// Leave out the last N migrations
    #[arg(long, value_name = "N")]
    pub last: Option<usize>,
}

#[derive(Args, Serialize, Deserialize)]
pub struct Diff {
    /// Save it as a new migration with this name
    #[arg(short, long, value_name = "NAME", conflicts_with = "from")]
    pub file: Option<String>,
    /// Only these schemas, with commas between
    #[arg(short, long, value_delimiter = ',')]
    pub schema: Vec<String>,
    /// The schema to start from
    #[arg(long, requires = "to")]
    pub from: Option<Side>,
    /// The schema to arrive at
    #[arg(long, requires = "from")]
    pub to: Option<Side>,
    /// Write the SQL to this file
    #[arg(short, long, value_name = "FILE", conflicts_with = "file")]
    pub output: Option<PathBuf>,
    /// The Supabase CLI's choice of diff tool.
    #[arg(long, hide = true, aliases = ["use-pgadmin", "use-pg-delta", "use-pg-schema"])]
    use_migra: bool,
    #[arg(long, hide = true)]
    strict_coverage: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
pub enum Side {
    Local,
    Migrations,
}

#[derive(Args, Serialize, Deserialize)]
pub struct Dump {
    /// Print the rows instead
    #[arg(long, conflicts_with = "role_only")]
    pub data_only: bool,
    /// Print the roles instead
    #[arg(long)]
    pub role_only: bool,
    /// Only these schemas, with commas between
    #[arg(short, long, value_delimiter = ',')]
    pub schema: Vec<String>,
    /// Leave out the rows of these tables, each as schema.table
    #[arg(short = 'x', long, value_delimiter = ',', requires = "data_only")]
    pub exclude: Vec<String>,
    /// Write to this file
    #[arg(short, long)]
    pub file: Option<PathBuf>,
    #[arg(long, hide = true, requires = "data_only")]
    pub use_copy: bool,
    #[arg(long, hide = true)]
    keep_comments: bool,
}

#[derive(Args, Serialize, Deserialize)]
pub struct Lint {
    /// Only these schemas, with commas between
    #[arg(short, long, value_delimiter = ',')]
    pub schema: Vec<String>,
    /// The lowest level to print
    #[arg(long, default_value = "warning", value_parser = ["warning", "error"])]
    pub level: String,
    /// The lowest level that gives exit code 1
    #[arg(long, default_value = "none", value_parser = ["none", "warning", "error"])]
    pub fail_on: String,
    #[command(flatten)]
    output: AnyOutput,
}

#[derive(Args, Serialize, Deserialize)]
pub struct Advisors {
    /// The advisors to ask
    #[arg(long = "type", default_value = "all", value_parser = ["all", "security", "performance"])]
    pub kind: String,
    /// The lowest level to print
    #[arg(long, default_value = "warn", value_parser = ["info", "warn", "error"])]
    pub level: String,
    /// The lowest level that gives exit code 1
    #[arg(long, default_value = "none", value_parser = ["none", "info", "warn", "error"])]
    pub fail_on: String,
    #[command(flatten)]
    output: AnyOutput,
}

#[derive(Args)]
pub struct Query {
    /// The statement [default: standard input]
    #[arg(conflicts_with = "file")]
    pub sql: Option<String>,
    /// A file that holds the statement
    #[arg(short, long)]
    pub file: Option<PathBuf>,
    /// Run it in a read-only transaction
    #[arg(long)]
    pub read_only: bool,
    /// How to print rows
    #[arg(short, long, value_name = "FORMAT", default_value = "table")]
    pub output: QueryFormat,
}

#[derive(Clone, Copy, ValueEnum, Serialize, Deserialize)]
pub enum QueryFormat {
    Table,
    Json,
    Csv,
}

#[derive(Subcommand)]
pub enum Migration {
    /// Write an empty migration, or one that holds standard input
    New { name: String },
    #[command(flatten)]
    History(History),
}

// The commands that read or change which migrations a database has had.
#[derive(Subcommand, Serialize, Deserialize)]
pub enum History {
    /// List the migration files beside those that were applied
    List(AnyOutput),
    /// Apply the migrations that are new
    Up(Up),
    /// Drop the data and go back to before the last migrations
    Down {
        /// How many to undo
        #[arg(long, value_name = "N", default_value = "1")]
        last: usize,
    },
    /// Replace the migration files with one that makes the same schema
    Squash {
        /// Only up to this one
        #[arg(long)]
        version: Option<String>,
    },
    /// Mark migrations as applied or not, without running anything
    Repair {
        /// The versions [default: all, with --yes]
        versions: Vec<String>,
        #[arg(long, value_parser = ["applied", "reverted"])]
        status: String,
    },
}

#[derive(Args, Serialize, Deserialize)]
pub struct Up {
    /// Also apply those that are older than the last one applied
    #[arg(long)]
    pub include_all: bool,
    /// Only list them
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Args)]
pub struct Push {
    #[command(flatten)]
    pub up: Up,
    // The database took its roles and secrets when it was made.
    #[arg(long, hide = true)]
    include_roles: bool,
    #[arg(long, hide = true)]
    skip_vault: bool,
}

// The Supabase CLI takes `-o` everywhere, and most of its commands print the same whatever it says.
#[derive(Args, Default, Serialize, Deserialize)]
pub struct AnyOutput {
    #[arg(short, long, hide = true, value_parser = ["env", "pretty", "json", "toml", "yaml"])]
    output: Option<String>,
}

#[derive(Subcommand)]
pub enum Test {
    /// Run pgTAP tests, each file on its own copy of the database
    Db(TestDb),
    /// Write a pgTAP file to start from
    New {
        name: String,
        #[arg(short, long, hide = true, value_parser = ["pgtap"])]
        template: Option<String>,
    },
}

#[derive(Args)]
pub struct TestDb {
    /// Files and folders [default: supabase/tests]
    pub paths: Vec<PathBuf>,
    /// Print every assertion's line
    #[arg(long)]
    pub tap: bool,
    /// Also write a JUnit report
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Count the policies, functions and triggers that run, and write LCOV here
    #[arg(long, value_name = "FILE")]
    pub coverage: Option<PathBuf>,
}

#[derive(Subcommand)]
pub enum Seed {
    /// Make the buckets of config.toml, and upload their files
    Buckets,
}

#[derive(Subcommand)]
pub enum Gen {
    /// Print the TypeScript Database type that supabase-js takes
    Types {
        /// Only typescript
        language: Option<String>,
        #[arg(long, hide = true)]
        lang: Option<String>,
        /// The schemas to include, with commas between [default: those that the API exposes]
        #[arg(short, long, value_delimiter = ',')]
        schema: Vec<String>,
        #[arg(long, hide = true)]
        query_timeout: Option<String>,
    },
}

#[derive(Subcommand)]
pub enum Functions {
    /// Write an edge function to start from
    New {
        name: String,
        /// Who may call it: anyone, whoever has an API key, or a user who is signed in
        #[arg(long, default_value = "apikey", value_parser = ["none", "apikey", "user"])]
        auth: String,
    },
    /// Serve the edge functions with these settings until interrupted
    Serve(ServeFunctions),
    /// Store the imports of edge functions, so that they run offline
    Cache {
        /// Only these functions
        names: Vec<String>,
    },
}

#[derive(Args)]
pub struct ServeFunctions {
    #[arg(hide = true)]
    names: Vec<String>,
    /// Read secrets from this file, and not from functions/.env
    #[arg(long, value_name = "FILE")]
    pub env_file: Option<PathBuf>,
    /// Use this import map for every function
    #[arg(long, value_name = "FILE")]
    pub import_map: Option<PathBuf>,
    /// Let in callers that have no token
    #[arg(long)]
    pub no_verify_jwt: bool,
}
