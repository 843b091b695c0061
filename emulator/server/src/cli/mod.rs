//! The command line. The doc comments here are the text of `--help`.

mod parse;
pub mod supabase;

use std::ffi::OsString;
use std::net::IpAddr;
use std::path::{Path, PathBuf};

use clap::{Args, Parser, Subcommand, ValueEnum};
use emulator_platform::config::FunctionFlags;
use serde::{Deserialize, Serialize};

pub use parse::{OVERRIDE, hosted, is_supabase, needs_real_cli, parse};
use supabase::{Common, Db, Functions, Gen, Migration, Seed, Start, Status, Stop, Targeted, Test};

/// Supabase's auth, REST, storage and realtime from one offline binary, on SQLite.
///
/// With no command it serves the nearest supabase/ folder, or else a built-in demo.
/// It is not affiliated with Supabase.
#[derive(Parser)]
#[command(
    name = "emulator",
    version,
    after_help = "Exit codes: 0 on success, 1 on a failure, 2 on a wrong command line."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    pub place: Place,
}

#[derive(Args)]
#[command(next_help_heading = "Project")]
pub struct Place {
    /// A supabase/ folder or its parent [default: the nearest one, else the demo]
    #[arg(long, global = true, value_name = "DIR")]
    pub project: Option<PathBuf>,
    /// Where data is stored [default: a folder in .emulator/]
    #[arg(long, global = true, value_name = "DIR")]
    pub data: Option<PathBuf>,
    /// The folder that holds supabase/, as the Supabase CLI takes it
    #[arg(long, global = true, value_name = "DIR", conflicts_with = "project")]
    pub workdir: Option<PathBuf>,
}

impl Place {
    /// The folder that a flag names.
    pub fn named(&self) -> Option<&Path> {
        self.project.as_deref().or(self.workdir.as_deref())
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Apply new migrations, then serve
    Serve(Serve),
    /// Run a command against a throwaway server, with `supabase` meaning the emulator
    Exec(Exec),
    /// Weaken each policy in turn, run a command, and list the changes that it does not notice
    Mutate(Mutate),
    /// Serve in the background
    Start(Start),
    /// Stop the server that `start` or `serve` is running
    Stop(Stop),
    /// Load the project in memory and report what fails or is unsupported
    Check {
        /// Print the counts and problems as JSON
        #[arg(long)]
        json: bool,
        /// Report a migration or seed that Supabase refuses as an error
        #[arg(long)]
        strict: bool,
    },
    /// Try the access rules as a visitor and as another user, and report the holes
    Audit {
        /// Print the findings as JSON
        #[arg(long)]
        json: bool,
    },
    /// Write a small supabase/ folder to start from
    Init {
        /// Write the demo's folder instead
        #[arg(long)]
        demo: bool,
    },
    /// Show the URLs and keys
    Status(Status),
    /// Run SQL from -c, -f or standard input
    Sql(Sql),
    /// Drop the stored data and go back to the migrations and seeds
    Reset {
        /// Skip and list statements that fail
        #[arg(long)]
        keep_going: bool,
    },
    /// Save the whole state to a file
    #[command(subcommand)]
    Snapshot(Snapshot),
    /// Write one executable that holds the project, its data and its site
    Bundle {
        /// The executable to write
        file: PathBuf,
        /// A built single-page app for it to serve at /
        #[arg(long, value_name = "DIR")]
        site: Option<PathBuf>,
    },
    /// Print the data as SQL that loads into Postgres after the same migrations
    Export {
        /// Also write the stored files, as DIR/<bucket>/<name>
        #[arg(long, value_name = "DIR")]
        files: Option<PathBuf>,
    },
    /// Generate code from the schema
    Gen(Targeted<Gen>),
    /// Reset, compare, dump, examine or query the database
    Db(Targeted<Db>),
    /// Write, list, apply, undo or squash migrations
    #[command(alias = "migrations")]
    Migration(Targeted<Migration>),
    /// Run or write pgTAP tests
    Test(Targeted<Test>),
    /// Load what config.toml lists
    Seed(Targeted<Seed>),
    /// Write or serve edge functions
    #[command(subcommand)]
    Functions(Functions),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args, Default)]
pub struct Serve {
    /// Store nothing: start from the migrations and seeds each time
    #[arg(long, conflicts_with = "data")]
    pub memory: bool,
    /// Start from a state that `snapshot save` wrote; in memory unless --data is given
    #[arg(long, value_name = "FILE.sqlite")]
    pub fixture: Option<PathBuf>,
    /// Serve a built single-page app at /
    #[arg(long, value_name = "DIR")]
    pub site: Option<PathBuf>,
    /// Open the app and the Supabase routes on this address, such as 0.0.0.0 [default: 127.0.0.1]
    #[arg(long, value_name = "ADDRESS", value_parser = parse_host)]
    pub host: Option<IpAddr>,
    #[command(flatten)]
    pub listen: Listen,
    /// Once ready, print the URLs and keys as one line of JSON
    #[arg(long)]
    pub json: bool,
    /// Count the policies, functions and triggers that run, and write LCOV here at the end
    #[arg(long, value_name = "FILE")]
    pub coverage: Option<PathBuf>,
    /// Once ready, open the app in the browser, or the console if no app is served
    #[arg(long)]
    pub open: bool,
    /// Print no line for each request
    #[arg(short, long)]
    pub quiet: bool,
    /// Stop when standard input closes, so that a launcher leaves no server behind
    #[arg(long)]
    pub exit_with_stdin: bool,
    /// Leave a migration that appears while serving to `migration up`, as Supabase does.
    #[arg(long, hide = true)]
    pub as_supabase: bool,
    #[arg(skip)]
    pub functions: FunctionFlags,
}

// What every command that runs a server takes.
#[derive(Args, Default)]
pub struct Listen {
    /// The API's port; 0 picks free ports for all three [default: config.toml's, else 54321]
    #[arg(long)]
    pub port: Option<u16>,
    /// The Postgres port [default: config.toml's, else 54322]
    #[arg(long, value_name = "PORT")]
    pub db_port: Option<u16>,
    /// The Mailpit API's port [default: config.toml's, else 54324]
    #[arg(long, value_name = "PORT")]
    pub mail_port: Option<u16>,
    /// Skip and list statements that fail
    #[arg(long)]
    pub keep_going: bool,
    /// Stop at a migration or seed that Supabase refuses
    #[arg(long)]
    pub strict: bool,
}

#[derive(Args)]
pub struct Exec {
    #[command(flatten)]
    pub listen: Listen,
    /// Start from a state that `snapshot save` wrote
    #[arg(long, value_name = "FILE.sqlite")]
    pub fixture: Option<PathBuf>,
    /// Count the policies, functions and triggers that run, and write LCOV here at the end
    #[arg(long, value_name = "FILE")]
    pub coverage: Option<PathBuf>,
    /// The command and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    pub command: Vec<OsString>,
}

#[derive(Args)]
pub struct Mutate {
    #[command(flatten)]
    pub listen: Listen,
    /// Start from a state that `snapshot save` wrote
    #[arg(long, value_name = "FILE.sqlite")]
    pub fixture: Option<PathBuf>,
    /// Only this table's mutants; may be repeated
    #[arg(long, value_name = "NAME")]
    pub table: Vec<String>,
    /// Run every test for every mutant, whatever coverage says
    #[arg(long)]
    pub all: bool,
    /// Print the mutants as JSON
    #[arg(long)]
    pub json: bool,
    /// The command that runs the tests, and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    pub command: Vec<OsString>,
}

#[derive(Args)]
pub struct Sql {
    /// The statements to run
    #[arg(
        short,
        long,
        value_name = "SQL",
        conflicts_with = "file",
        allow_hyphen_values = true
    )]
    pub command: Option<String>,
    /// A file of statements
    #[arg(short, long)]
    pub file: Option<PathBuf>,
    /// Run as this user under row security; a user id, anon or service_role also works
    #[arg(long = "as", value_name = "EMAIL")]
    pub actor: Option<String>,
    /// How to print rows
    #[arg(short, long, value_name = "FORMAT", default_value = "table")]
    pub output: RowFormat,
}

#[derive(Subcommand)]
pub enum Snapshot {
    /// Write rows, users, files, inbox and clock to one SQLite file, for `serve --fixture`
    Save {
        #[arg(value_name = "FILE.sqlite")]
        file: PathBuf,
    },
}

#[derive(Clone, Copy, ValueEnum, Serialize, Deserialize)]
pub enum RowFormat {
    Table,
    Json,
}

fn parse_host(host: &str) -> Result<IpAddr, &'static str> {
    let host = if host == "localhost" {
        "127.0.0.1"
    } else {
        host
    };
    host.parse()
        .map_err(|_| "give an IP address, such as 0.0.0.0")
}
