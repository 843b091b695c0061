//! What only the service key may do. `routes` has checked the key.

pub(crate) mod delete;
pub(crate) mod factors;
pub(crate) mod generate_link;
pub(crate) mod invite;
pub(crate) mod lists;
pub(crate) mod passkeys;
pub(crate) mod sso;
pub(crate) mod users;

use crate::context::Transaction;
use crate::error::{During, Error, Result};
use crate::model::User;
use crate::request::path_id;

/// The user that a route's path names.
fn load_user(tx: &mut Transaction, id: &str) -> Result<User> {
    let user = User::by_id(tx, path_id("user_id", id)?).during("Database error loading user")?;
    user.ok_or_else(|| Error::user_not_found("User not found"))
}
