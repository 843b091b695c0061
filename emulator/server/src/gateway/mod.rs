//! The front door. Each request is given a sandbox ([`address`]), checked against who may connect
//! ([`guard`]), and sent to a Supabase service ([`services`]), the control API, MCP, the mail
//! routes or a page ([`pages`]).

mod address;
mod cors;
mod faults;
mod guard;
mod pages;
mod services;

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use actix_web::http::StatusCode;
use actix_web::http::header::{AsHeaderName, LOCATION};
use actix_web::web::{Data, Payload};
use actix_web::{HttpRequest, HttpResponse};
use emulator_platform::{Call, CallParts, Folder, Sandbox};
use futures_util::FutureExt;
use serde_json::json;

pub use address::{SANDBOX_PATH, USER_AGENT_TAG};

use crate::backend::Backend;
use crate::status::{Ports, Status};
use crate::{built_in, control, mail};
use services::Service;

/// A backend that is listening.
pub struct Server {
    pub backend: Arc<Backend>,
    pub ports: Ports,
    /// [`Ports::api_url`], which every request needs.
    pub api_url: String,
    /// The app to serve at `/`.
    pub site: Option<Folder>,
    /// Whether `--host` has opened the API's port to other machines.
    pub is_open: bool,
    /// What commands on the same data folder prove themselves with.
    pub command_token: String,
}

impl Server {
    /// The URLs and keys as they are now.
    pub fn status(&self) -> Status {
        Status::new(&self.backend.project(), self.ports)
    }

    fn call(&self, request: &HttpRequest, sandbox: Arc<Sandbox>, path: &str) -> Call {
        let project = self.backend.project();
        Call::from(CallParts {
            api_url: address::api_url(self, request, &sandbox),
            db_port: self.ports.db,
            authorization: services::authorization(request, &project.keys),
            path: if path.is_empty() { "/" } else { path }.into(),
            config: project.config.clone(),
            keys: project.keys.clone(),
            trace: Arc::default(),
            sandbox,
        })
    }
}

/// Answers any request, on the API's port or the mail port.
pub async fn handle(server: Data<Server>, request: HttpRequest, payload: Payload) -> HttpResponse {
    let answer = AssertUnwindSafe(route(&server, &request, payload))
        .catch_unwind()
        .await;
    answer.unwrap_or_else(|_| {
        let message = "The emulator failed while answering. Its terminal has the details.";
        cors::allow(refusal(StatusCode::INTERNAL_SERVER_ERROR, message))
    })
}

async fn route(server: &Server, request: &HttpRequest, payload: Payload) -> HttpResponse {
    let limit = server.backend.project().config.emulator.limits.url_length;
    if request.path().len() + request.query_string().len() > limit {
        let message = format!("The URL is longer than the limit of {limit} bytes.");
        return cors::answer(request, refusal(StatusCode::URI_TOO_LONG, message));
    }
    let (id, path) = address::split(request);
    let sandbox = match id {
        None => server.backend.main.clone(),
        Some(id) => match server.backend.sandboxes.get(id) {
            Some(sandbox) => sandbox,
            None => return cors::answer(request, no_sandbox(id)),
        },
    };
    let is_mail = request.app_config().local_addr().port() == server.ports.mail;
    let own = below(path, "/_emulator");
    // A site keeps its own page of that name.
    let is_mcp = matches!(path, "/mcp" | "/mcp/")
        && !(server.site.is_some() && pages::is_navigation(request));
    if (is_mail || is_mcp || own.is_some())
        && let Err(reason) = guard::check(request)
    {
        return refusal(StatusCode::FORBIDDEN, reason);
    }
    if is_mail {
        return mail::handle(server.call(request, sandbox, path), request, payload).await;
    }
    if is_mcp {
        let call = server.call(request, sandbox, path);
        return guard::shield(control::mcp::handle(server, call, request, payload).await);
    }
    if let Some(own) = own {
        return guard::shield(match below(own, "/v1") {
            Some(route) => {
                control::handle(
                    server,
                    server.call(request, sandbox, route),
                    request,
                    payload,
                )
                .await
            }
            None if own == "/status.json" => HttpResponse::Ok().json(server.status()),
            None => pages::serve(&built_in::console(), own, request),
        });
    }
    match (Service::find(path), &server.site) {
        (Some((service, rest)), _) => {
            services::forward(
                service,
                server.call(request, sandbox, rest),
                path,
                request,
                payload,
            )
            .await
        }
        (None, Some(site)) => pages::serve(site, path, request),
        (None, None) if path == "/" && pages::is_navigation(request) => HttpResponse::Found()
            .insert_header((LOCATION, "/_emulator/"))
            .finish(),
        (None, None) => cors::answer(
            request,
            refusal(StatusCode::NOT_FOUND, "no Route matched with those values"),
        ),
    }
}

/// What follows a prefix of whole segments.
fn below<'a>(path: &'a str, prefix: &str) -> Option<&'a str> {
    path.strip_prefix(prefix)
        .filter(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// A header's value, if it is ASCII.
pub fn header(request: &HttpRequest, name: impl AsHeaderName) -> Option<&str> {
    let value = request.headers().get(name)?.as_bytes();
    str::from_utf8(value).ok().filter(|text| text.is_ascii())
}

/// An error in the gateway's own form: `{"message": ...}`.
pub fn refusal(status: StatusCode, message: impl Into<String>) -> HttpResponse {
    HttpResponse::build(status).json(json!({"message": message.into()}))
}

/// The answer for a sandbox that is not there.
pub fn no_sandbox(id: &str) -> HttpResponse {
    refusal(
        StatusCode::NOT_FOUND,
        format!("There is no sandbox {id}. It may have been deleted or have expired."),
    )
}
