//! Supabase Auth: users, sessions, second factors, passkeys, the OAuth server and the admin API.
//!
//! [`handle`] copies an HTTP request into a `Request` and moves to an engine thread, where `routes`
//! picks a flow. A flow such as `flows::signup` checks its input, hashes any password, and then
//! opens one transaction as `supabase_auth_admin`. In it, `model` changes rows as upstream does, so
//! that a project's triggers fire; `hooks` calls the project's functions; `tokens` starts a
//! session; and `message` queues mail, which reaches the inbox only if the transaction commits.

#[macro_use]
mod model;

mod address;
mod admin;
mod caller;
mod context;
mod control;
mod error;
mod external;
mod flows;
mod hooks;
mod message;
mod mfa;
mod oauth;
mod passkeys;
mod password;
mod random;
mod redirect;
pub mod rehearsal;
mod reply;
mod request;
mod routes;
mod seed;
mod tokens;
mod web3;
mod webauthn;

use actix_web::http::header::{ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue};
use actix_web::web::Payload;
use actix_web::{HttpRequest, HttpResponse};
use emulator_platform::{BodyError, Call, blocking};

pub use control::{SessionRequest, create_session};
pub use error::Error;
pub use mfa::totp::code as totp_code;
pub use seed::seed_users;

/// As in Supabase Auth.
const LARGEST_BODY: usize = 1 << 20;

/// Answers a request below `/auth/v1`.
pub async fn handle(call: Call, http: HttpRequest, payload: Payload) -> HttpResponse {
    let result = match call.body_up_to(LARGEST_BODY, payload).await {
        Ok(body) => {
            let request = request::Request::new(call.clone(), &http, body);
            blocking(move || routes::route(&request)).await
        }
        Err(BodyError::TooLarge(limit)) => Err(Error::request_entity_too_large(format!(
            "Request body too large (max {limit} bytes)"
        ))),
        Err(error) => Err(Error::bad_json(error.to_string())),
    };
    let mut response = result.map(reply::Reply::respond).unwrap_or_else(|error| {
        error.log(&call);
        let version = request::header(&http, "x-supabase-api-version");
        error.respond(version.is_some_and(|date| date.len() == 10 && date >= "2024-01-01"))
    });
    let exposed = HeaderValue::from_static("X-Total-Count, Link, X-Supabase-Api-Version");
    response
        .headers_mut()
        .insert(ACCESS_CONTROL_EXPOSE_HEADERS, exposed);
    response
}
