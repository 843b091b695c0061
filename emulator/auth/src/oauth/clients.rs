//! `/admin/oauth/clients`, and `POST /oauth/clients/register`, where a client registers itself.

use actix_web::http::StatusCode;
use serde_json::{Value as Json, json};
use uuid::Uuid;

use super::metadata::Metadata;
use crate::context::Transaction;
use crate::error::{Error, Result};
use crate::model::{ClientType, OAuthClient, OptionalText, RegistrationType};
use crate::random;
use crate::reply::Reply;
use crate::request::Request;

/// As long as 32 bytes in base64.
const SECRET_LENGTH: usize = 43;

pub(crate) fn register_itself(request: &Request) -> Result<Reply> {
    if !request.settings().oauth_server.allow_dynamic_registration {
        return Err(Error::oauth_dynamic_client_registration_disabled(
            "Dynamic client registration is not enabled",
        )
        .noting("set auth.oauth_server.allow_dynamic_registration"));
    }
    register(request, RegistrationType::Dynamic)
}

pub(crate) fn register(request: &Request, registration_type: RegistrationType) -> Result<Reply> {
    let mut metadata = Metadata::read(request)?;
    // Upstream wraps the refusal in another, which leaves its status in the message.
    let method = (metadata.check_new()).map_err(|fault| Error::invalid(format!("400: {fault}")))?;
    let secret = (method.client_type() == ClientType::Confidential).then(new_secret);
    let mut client = OAuthClient {
        id: Uuid::new_v4(),
        client_secret_hash: secret
            .as_deref()
            .map(super::hash_secret)
            .unwrap_or_default(),
        registration_type,
        client_type: method.client_type(),
        token_endpoint_auth_method: method,
        redirect_uris: String::new(),
        grant_types: String::new(),
        client_name: OptionalText::default(),
        client_uri: OptionalText::default(),
        logo_uri: OptionalText::default(),
        created_at: request.now(),
        updated_at: request.now(),
        deleted_at: None,
    };
    apply(metadata, &mut client);
    request.write(|tx| tx.insert(&client))?;
    Ok(Reply::json(&shown(&client, secret))?.with_status(StatusCode::CREATED))
}

pub(crate) fn list(request: &Request) -> Result<Reply> {
    let condition = "deleted_at is null order by created_at desc";
    let clients = request.read(|tx| tx.all::<OAuthClient>(condition, &[]))?;
    if clients.is_empty() {
        return Reply::done();
    }
    let clients: Vec<_> = clients.iter().map(|client| shown(client, None)).collect();
    Reply::json(&json!({ "clients": clients }))
}

pub(crate) fn get(request: &Request, id: &str) -> Result<Reply> {
    Reply::json(&shown(&request.read(|tx| load(tx, id))?, None))
}

pub(crate) fn update(request: &Request, id: &str) -> Result<Reply> {
    request.write(|tx| {
        let mut client = load(tx, id)?;
        let mut metadata = Metadata::read(request)?;
        let method = (metadata.check_change(client.client_type)).map_err(Error::invalid)?;
        apply(metadata, &mut client);
        update!(
            tx,
            client {
                token_endpoint_auth_method: method.unwrap_or(client.token_endpoint_auth_method),
                redirect_uris,
                grant_types,
                client_name,
                client_uri,
                logo_uri,
            }
        )?;
        Reply::json(&shown(&client, None))
    })
}

pub(crate) fn delete(request: &Request, id: &str) -> Result<Reply> {
    request.write(|tx| {
        let mut client = load(tx, id)?;
        update!(
            tx,
            client {
                deleted_at: Some(tx.now())
            }
        )?;
        Ok(Reply::no_content())
    })
}

pub(crate) fn regenerate_secret(request: &Request, id: &str) -> Result<Reply> {
    request.write(|tx| {
        let mut client = load(tx, id)?;
        if client.client_type == ClientType::Public {
            return Err(Error::invalid("Cannot regenerate secret for public client"));
        }
        let secret = new_secret();
        update!(
            tx,
            client {
                client_secret_hash: super::hash_secret(&secret)
            }
        )?;
        Reply::json(&shown(&client, Some(secret)))
    })
}

fn load(tx: &mut Transaction, id: &str) -> Result<OAuthClient> {
    tx.hold(
        "id = $1 and deleted_at is null",
        &[super::client_id(id)?.into()],
    )?
    .ok_or_else(|| Error::oauth_client_not_found("OAuth client not found"))
}

fn new_secret() -> String {
    random::text(random::BASE64_URL, SECRET_LENGTH)
}

fn apply(metadata: Metadata, client: &mut OAuthClient) {
    for (given, field) in [
        (metadata.redirect_uris, &mut client.redirect_uris),
        (metadata.grant_types, &mut client.grant_types),
    ] {
        if let Some(list) = given {
            *field = list.join(",");
        }
    }
    for (given, field) in [
        (metadata.client_name, &mut client.client_name),
        (metadata.client_uri, &mut client.client_uri),
        (metadata.logo_uri, &mut client.logo_uri),
    ] {
        if let Some(text) = given {
            *field = text.as_str().into();
        }
    }
}

/// A secret is shown only by the request that makes it.
fn shown(client: &OAuthClient, secret: Option<String>) -> Json {
    super::without_empty(json!({
        "client_id": client.id,
        "client_secret": secret,
        "client_type": client.client_type,
        "redirect_uris": client.redirect_uris.split(',').collect::<Vec<_>>(),
        "token_endpoint_auth_method": client.token_endpoint_auth_method,
        "grant_types": client.grant_types.split(',').collect::<Vec<_>>(),
        "response_types": ["code"],
        "client_name": client.client_name,
        "client_uri": client.client_uri,
        "logo_uri": client.logo_uri,
        "registration_type": client.registration_type,
        "created_at": client.created_at,
        "updated_at": client.updated_at,
    }))
}
