//! Finds the holes in a project's access rules by trying them, on a copy of its database.
//!
//! For a table `notes (id, user_id, body)` whose policy for reading is `using (true)`:
//!
//! 1. `model` reads the catalog. `user_id` leads to a user, so each note belongs to someone.
//! 2. `world` signs up an owner and another user, and gives each a note with a body of its own.
//! 3. `probes` send a `request` for the owner's note, as a visitor and as the other user. The
//!    `stage` runs it as the API would, and undoes it.
//! 4. It came back, so `probes::intent` weighs whether it was meant to. Nothing about the table or
//!    its policy says so, and the `report` gets a hole, with the call that repeats it.
//!
//! # Words
//!
//! | Word | Means |
//! |---|---|
//! | Hole | Access that looks unintended. It fails the audit |
//! | Owner | The made-up user whose rows and files are under attack |
//! | Stranger, visitor | Anyone who is not the owner, and someone who has not signed in |
//! | Side | One made-up user, with the rows that belong to them |
//! | Actor | Whoever sends a request: a role, and perhaps a token and headers |
//! | Link | A foreign key, or a column that acts as one |
//! | Tenant | A team, firm or other group that users belong to |
//! | Goal | Something that a stranger might want to do. It is open if they can, and else closed |
//! | Flip, gate | A change of a row's state, such as `published`, and the column that decides who sees it |
//! | Forgery | `user_metadata` that a user sets in order to gain rights |
//! | Arrange | To set rows up, with no policy, trigger or foreign key in the way |
//! | Trial | A savepoint that is always rolled back |
//! | Grid | The report's table of what each role could do |

mod model;
mod probes;
mod report;
mod request;
mod stage;
mod words;
mod world;

use std::sync::Arc;

use emulator_engine::{Database, Session};
use emulator_types::Result;
use serde_json::{Map, Value as Json};
use uuid::Uuid;

pub use report::{Access, Action, Finding, GridRow, Kind, Report, Role, Severity, Untried};

/// What the audit needs to know beside the database.
pub struct Project<'a> {
    /// Each exposed schema with the search path of its requests. The first is the default.
    pub schemas: Vec<(String, Arc<str>)>,
    /// The function that runs before each request, as SQL names it.
    pub pre_request: Option<String>,
    /// Whether a stranger can get an account.
    pub is_open_to_sign_up: bool,
    /// The bare name of the function that adds claims to tokens.
    pub token_hook: Option<String>,
    /// The ids of the findings that fail nothing.
    pub accepted: &'a [String],
    pub accounts: &'a dyn Accounts,
}

/// Auth, working inside the audit's transaction.
pub trait Accounts {
    /// Creates a confirmed user with this `user_metadata`.
    fn sign_up(&self, session: &mut Session, id: Uuid, email: &str, data: Json) -> Result<()>;
    /// The claims of a new token at an assurance level.
    fn sign_in(&self, session: &mut Session, id: Uuid, aal: &str) -> Result<Map<String, Json>>;
}

/// Audits a throwaway database, and leaves in it the users and rows that the findings speak of.
pub fn audit(database: &Database, project: &Project) -> Result<Report> {
    let stage = stage::Stage::new(database, project)?;
    let model = model::Model::read(&stage)?;
    let world = world::World::build(&stage, &model)?;
    let mut report = probes::run(&world);
    report.finish(project.accepted);
    Ok(report)
}
