//! The command line. The doc comments here are the text of `--help`.

use std::net::IpAddr;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use serde::{Deserialize, Serialize};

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
    command: Option<Command>,
    #[command(flatten)]
    place: Place,
}

impl Cli {
    /// What to do, and where.
    pub fn into_command(self) -> (Command, Place) {
        (
            self.command
                .unwrap_or_else(|| Command::Serve(Serve::default())),
            self.place,
        )
    }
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
}

#[derive(Subcommand)]
pub enum Command {
    /// Apply new migrations, then serve
    Serve(Serve),
    /// Load the project in memory and report what fails or is unsupported
    Check {
        /// Print the counts and problems as JSON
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
    Status {
        /// The format; env and json use the Supabase CLI's variable names
        #[arg(short, long, value_name = "FORMAT", default_value = "pretty")]
        output: StatusFormat,
    },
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
    /// Print the data as SQL that loads into Postgres after the same migrations
    Export {
        /// Also write the stored files, as DIR/<bucket>/<name>
        #[arg(long, value_name = "DIR")]
        files: Option<PathBuf>,
    },
    /// Generate code from the schema
    #[command(subcommand)]
    Gen(Gen),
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
    /// Once ready, print the URLs and keys as one line of JSON
    #[arg(long)]
    pub json: bool,
    /// Print no line for each request
    #[arg(short, long)]
    pub quiet: bool,
    /// Stop when standard input closes, so that a launcher leaves no server behind
    #[arg(long)]
    pub exit_with_stdin: bool,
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

#[derive(Subcommand)]
pub enum Gen {
    /// Print the TypeScript Database type that supabase-js takes
    Types {
        /// The schemas to include, with commas between [default: those that the API exposes]
        #[arg(short, long, value_delimiter = ',')]
        schema: Vec<String>,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum StatusFormat {
    Pretty,
    Env,
    Json,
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
