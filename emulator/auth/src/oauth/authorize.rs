//! `GET /oauth/authorize`: a client asks for access, and the browser goes to the consent page.

use std::time::Duration;

use url::{ParseError, Url};
use uuid::Uuid;

use super::metadata::LONGEST_URI;
use crate::error::{Error, Result};
use crate::model::{Authorization, AuthorizationStatus, OAuthClient, OptionalText};
use crate::random;
use crate::reply::Reply;
use crate::request::Request;

/// From the request until its code is used.
const LIFETIME: Duration = Duration::from_secs(600);

/// The characters that upstream's table has room for.
const ROOM: [(&str, usize); 5] = [
    ("redirect_uri", LONGEST_URI),
    ("resource", LONGEST_URI),
    ("scope", 4096),
    ("state", 4096),
    ("nonce", 255),
];

pub(crate) fn authorize(request: &Request) -> Result<Reply> {
    let client = trusted_client(request)?;
    let (redirect_uri, state) = (
        request.parameter("redirect_uri"),
        request.parameter("state"),
    );
    let refuse = |name: &str, description: &str| {
        request.call.note(description);
        let result = [("error", name), ("error_description", description)];
        Ok(Reply::found(super::return_url(
            redirect_uri,
            state,
            &result,
        )))
    };
    let scope = match request.parameter("scope") {
        "" => "email",
        scope => scope,
    };
    if let Some(fault) = fault(request, scope) {
        return refuse("invalid_request", &fault);
    }
    let overlong = |(name, room): &&(&str, usize)| request.parameter(name).chars().count() > *room;
    if let Some((name, room)) = ROOM.iter().find(overlong) {
        (request.call).note(format!("The {name} has more than {room} characters."));
        return refuse("server_error", "error creating authorization");
    }
    let method = request.parameter("code_challenge_method").to_lowercase();
    let authorization = Authorization {
        id: Uuid::new_v4(),
        authorization_id: random::text(random::BASE32_LOWER, 32),
        client_id: client.id,
        user_id: None,
        redirect_uri: redirect_uri.to_owned(),
        scope: scope.to_owned(),
        state: state.into(),
        resource: request.parameter("resource").into(),
        code_challenge: request.parameter("code_challenge").into(),
        code_challenge_method: method.as_str().into(),
        nonce: request.parameter("nonce").into(),
        status: AuthorizationStatus::Pending,
        authorization_code: OptionalText::default(),
        created_at: request.now(),
        expires_at: request.now() + LIFETIME,
        approved_at: None,
    };
    if let Err(error) = request.write(|tx| tx.insert(&authorization)) {
        error.log(&request.call);
        return refuse("server_error", "error creating authorization");
    }
    let settings = request.settings();
    let path = &settings.oauth_server.authorization_url_path;
    Ok(Reply::found(format!(
        "{}/{}?authorization_id={}",
        settings.site_url.trim_end_matches('/'),
        path.strip_prefix('/').unwrap_or(path),
        authorization.authorization_id
    )))
}

/// The client, if the redirect is one of its own. Until that is known, no refusal is sent there.
fn trusted_client(request: &Request) -> Result<OAuthClient> {
    let required = ["client_id", "redirect_uri"];
    if let Some(name) = required.iter().find(|it| request.parameter(it).is_empty()) {
        return Err(Error::invalid(format!("{name} is required")));
    }
    let unknown = |message| Error::oauth_client_not_found(message).with_status(400);
    let id = (request.parameter("client_id").parse())
        .map_err(|_| unknown("invalid client_id format"))?;
    let client = request.read(|tx| OAuthClient::by_id(tx, id))?;
    let client = client.ok_or_else(|| unknown("invalid client_id"))?;
    let asked = request.parameter("redirect_uri");
    if !client.redirect_uris.split(',').any(|uri| uri == asked) {
        let note = format!("the client has only {}", client.redirect_uris);
        return Err(Error::invalid("invalid redirect_uri").noting(note));
    }
    Ok(client)
}

fn fault(request: &Request, scope: &str) -> Option<String> {
    let challenge = request.parameter("code_challenge");
    let method = request.parameter("code_challenge_method").to_lowercase();
    let message = if !matches!(request.parameter("response_type"), "" | "code") {
        "only response_type=code is supported"
    } else if super::scopes(scope).next().is_none() {
        "scope parameter cannot be empty"
    } else if let Some(other) = super::scopes(scope).find(|it| !super::SCOPES.contains(it)) {
        return Some(format!("unsupported scope: {other}"));
    } else if let Some(message) = resource_fault(request.parameter("resource")) {
        message
    } else if challenge.is_empty() || method.is_empty() {
        "PKCE flow requires both code_challenge and code_challenge_method"
    } else if method != "s256" && method != "plain" {
        "code_challenge_method must be 'S256' or 'plain'"
    } else if !(43..=128).contains(&challenge.len()) {
        "code_challenge must be between 43 and 128 characters"
    } else {
        return None;
    };
    Some(message.to_owned())
}

fn resource_fault(resource: &str) -> Option<&'static str> {
    let has = |part: Option<&str>| part.is_some_and(|text| !text.is_empty());
    match Url::parse(resource) {
        _ if resource.is_empty() => None,
        Err(ParseError::RelativeUrlWithoutBase) => Some("resource must be an absolute URI"),
        Err(_) => Some("resource must be a valid URI"),
        Ok(url) if has(url.fragment()) => Some("resource must not include a fragment component"),
        Ok(url) if has(url.query()) => Some("resource must not include a query component"),
        Ok(_) => None,
    }
}
