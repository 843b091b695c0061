//! `POST /token?grant_type=web3`: a wallet signs a message, and its address is the account.

mod message;
mod signature;

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use url::Url;

use crate::context::{Context, Transaction};
use crate::error::{Error, Result};
use crate::flows::signup;
use crate::model::audit::{self, Action};
use crate::model::{Identity, Metadata, Method, User};
use crate::redirect::Authority;
use crate::request::Request;
use crate::tokens::Tokens;
use message::Message;
use signature::Signature;

const PROVIDER: &str = "web3";

/// How far `Issued At` may be from now, in either direction.
const VALIDITY: Duration = Duration::from_secs(600);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Chain {
    Solana,
    Ethereum,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Body {
    chain: String,
    message: String,
    signature: String,
}

pub(crate) fn grant(request: &Request) -> Result<Tokens> {
    let enabled = &request.settings().web3;
    let disabled = |message: &str| {
        Error::web3_provider_disabled(message).noting("enable the chain in auth.web3")
    };
    if !enabled.solana && !enabled.ethereum {
        return Err(disabled("Web3 provider is disabled"));
    }
    let body: Body = request.json()?;
    let (chain, is_enabled) = match body.chain.as_str() {
        "solana" => (Chain::Solana, enabled.solana),
        "ethereum" => (Chain::Ethereum, enabled.ethereum),
        _ => {
            return Err(Error::web3_unsupported_chain("Unsupported chain"));
        }
    };
    if !is_enabled {
        return Err(disabled(&format!("{chain:?} Web3 provider is disabled")));
    } else if body.message.len() < 64 {
        return Err(Error::invalid("message is too short"));
    } else if body.message.len() > 20 * 1024 {
        return Err(Error::invalid("message must not exceed 20KB"));
    }
    let signature = Signature::read(chain, &body.signature).map_err(Error::invalid)?;
    let message = Message::parse(chain, &body.message).map_err(Error::invalid)?;
    let fault = match signature.signs(&message) {
        true => site_fault(request, &message).or_else(|| time_fault(request, &message)),
        false => Some("Signature does not match address in message".to_owned()),
    };
    match fault {
        Some(fault) => Err(Error::oauth("invalid_grant", fault)),
        None => request.write(|tx| sign_in(tx, &body.chain, &message)),
    }
}

/// Why the message was not signed for this project's site, if it was not.
fn site_fault(context: &Context, message: &Message) -> Option<String> {
    let authority = Authority::of(message.uri);
    let is_local = authority.host() == "localhost";
    let is_secure = Url::parse(message.uri).is_ok_and(|url| url.scheme() == "https");
    let is_own_domain = || {
        authority.0 == message.domain
            && context.allows_redirect(&format!("https://{}/", message.domain))
    };
    let fault = if !is_local && !is_secure {
        "URI which does not use HTTPS"
    } else if !context.allows_redirect(message.uri) {
        "URI which is not allowed on this server, message was signed for another app"
    } else if !is_local && !is_own_domain() {
        "a Domain that does not match the one in URI which is not allowed on this server"
    } else {
        return None;
    };
    Some(format!(
        "Signed {:?} message is using {fault}",
        message.chain
    ))
}

fn time_fault(context: &Context, message: &Message) -> Option<String> {
    let (now, chain) = (context.now(), message.chain);
    // Upstream looks at an Ethereum message's expiry only if it has a `Not Before` too.
    let expires_at =
        (message.expires_at).filter(|_| chain == Chain::Solana || message.not_before.is_some());
    Some(if message.not_before.is_some_and(|start| now < start) {
        format!("Signed {chain:?} message becomes valid in the future")
    } else if expires_at.is_some_and(|end| now > end) {
        format!("Signed {chain:?} message is expired")
    } else if now > message.issued_at + VALIDITY {
        format!("{chain:?} message was issued too long ago")
    } else if now + VALIDITY < message.issued_at {
        format!("{chain:?} message was issued too far in the future")
    } else {
        return None;
    })
}

fn sign_in(tx: &mut Transaction, chain: &str, message: &Message) -> Result<Tokens> {
    let subject = format!("{PROVIDER}:{chain}:{}", message.address);
    let blank = (message.chain == Chain::Solana).then_some("");
    let data = Metadata::of(json!({
        "sub": subject,
        "email_verified": false,
        "phone_verified": false,
        "custom_claims": {
            "address": message.address,
            "chain": chain,
            "network": message.network,
            "domain": message.domain,
            "statement": message.statement.or(blank),
        },
    }));
    let user = find_or_create(tx, &subject, data)?;
    if user.is_banned(tx.now()) {
        return Err(Error::banned());
    }
    // Upstream logs the sign-in as it does any provider's, and then again with the wallet.
    audit::record(tx, &user, Action::Login, json!({ "provider": PROVIDER }))?;
    let traits = json!({
        "provider": PROVIDER,
        "chain": chain,
        "network": message.network,
        "address": message.address,
        "domain": message.domain,
        "uri": message.uri,
    });
    audit::record(tx, &user, Action::Login, traits)?;
    Tokens::start(tx, user, Method::Web3)
}

fn find_or_create(tx: &mut Transaction, subject: &str, data: Metadata) -> Result<User> {
    tx.claim(subject)?;
    let Some((mut user, _)) = Identity::renew(tx, PROVIDER, subject, &data)? else {
        signup::check_open(tx)?;
        let mut user = User::new(tx, &[PROVIDER], data.clone());
        user.register(tx)?;
        user.add_identity(tx, PROVIDER, data)?;
        return Ok(user);
    };
    user.merge_user_metadata(tx, &data)?;
    user.update_providers(tx)?;
    Ok(user)
}
