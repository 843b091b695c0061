//! `users.toml`: users that exist from the start.

use std::sync::Arc;

use emulator_engine::Session;
use emulator_platform::{Clock, Config, FileProblem, Keys};
use serde::Deserialize;
use uuid::Uuid;

use crate::admin::users::Attributes;
use crate::context::{Context, Transaction};
use crate::error::{Error, Result};
use crate::mfa::totp;
use crate::model::{Factor, FactorKind, FactorStatus, Metadata};

const FILE: &str = "users.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    user: Vec<SeedUser>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct SeedUser {
    id: Option<Uuid>,
    email: String,
    phone: String,
    password: Option<String>,
    confirmed: Option<bool>,
    user_metadata: Option<Metadata>,
    app_metadata: Option<Metadata>,
    totp_secret: Option<String>,
}

/// Creates the users of `users.toml`, if there is one, as the admin API would. A user with no `id`
/// gets one derived from their address, so that it is the same after every reset.
pub fn seed_users(
    session: &mut Session,
    config: &Arc<Config>,
    keys: &Arc<Keys>,
) -> std::result::Result<(), FileProblem> {
    let file: File = config.folder.read_toml(FILE)?.unwrap_or_default();
    let context = Context::new(config, keys, Clock::default(), "");
    let mut tx = Transaction::new(session, &context);
    for (user, number) in file.user.into_iter().zip(1..) {
        let address = if user.email.is_empty() {
            &user.phone
        } else {
            &user.email
        }
        .to_lowercase();
        create(&mut tx, user, &address).map_err(|error| {
            FileProblem::new(FILE, format!("user {number} ({address}): {error}."))
        })?;
    }
    Ok(())
}

fn create(tx: &mut Transaction, seed: SeedUser, address: &str) -> Result<()> {
    let confirmed = seed.confirmed.unwrap_or(true);
    let id = seed
        .id
        .unwrap_or_else(|| Uuid::new_v5(&Uuid::NAMESPACE_URL, address.as_bytes()));
    let attributes = Attributes {
        id: id.to_string(),
        email_confirm: confirmed && !seed.email.is_empty(),
        phone_confirm: confirmed && !seed.phone.is_empty(),
        email: seed.email,
        phone: seed.phone,
        password: seed.password,
        user_metadata: seed.user_metadata,
        app_metadata: seed.app_metadata,
        ..Attributes::default()
    };
    let user = attributes.prepare(tx)?.create(tx)?;
    let Some(secret) = seed.totp_secret else {
        return Ok(());
    };
    let secret = secret.replace(' ', "").to_uppercase();
    if totp::code(&secret, 0).is_none() {
        return Err(Error::invalid(
            "totp_secret must be base32: the letters A to Z and the digits 2 to 7",
        ));
    }
    tx.insert(&Factor {
        status: FactorStatus::Verified,
        secret,
        ..Factor::new(&user, FactorKind::Totp, "Authenticator", tx.now())
    })
}
