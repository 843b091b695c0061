//! The mail port: the routes of Mailpit's API that test suites use, over a sandbox's outbox.

mod search;
mod shapes;

use actix_web::http::header::{CONTENT_SECURITY_POLICY, LOCATION};
use actix_web::web::{Payload, Query};
use actix_web::{HttpRequest, HttpResponse};
use emulator_platform::{Call, Channel, Delivered};
use serde::Deserialize;
use serde_json::json;

use search::Search;
use shapes::Mail;

const PLAIN_TEXT: &str = "text/plain; charset=utf-8";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Parameters {
    query: String,
    start: usize,
    limit: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Selection {
    #[serde(rename = "IDs", alias = "ids")]
    ids: Vec<String>,
}

/// Answers a request whose sender has been found to be on this machine.
pub async fn handle(call: Call, request: &HttpRequest, payload: Payload) -> HttpResponse {
    let Ok(Query(parameters)) = Query::<Parameters>::from_query(request.query_string()) else {
        return bad_request("start and limit must be whole numbers");
    };
    let outbox = &call.sandbox.outbox;
    let search = Search::parse(&parameters.query, &call.config.inbucket);
    let segments = call.segments();
    let segments: Vec<&str> = segments.iter().map(String::as_str).collect();
    let with_mail = |id: &str, respond: &dyn Fn(Mail) -> HttpResponse| {
        let is_wanted = |delivered: &Delivered| {
            if id == "latest" {
                search.matches(delivered)
            } else {
                delivered.id == id
            }
        };
        match outbox
            .list(|delivered| is_mail(delivered) && is_wanted(delivered))
            .first()
        {
            Some(delivered) => respond(Mail::new(delivered, &call.config.inbucket)),
            None => HttpResponse::NotFound()
                .content_type(PLAIN_TEXT)
                .body("message not found"),
        }
    };
    match (request.method().as_str(), &segments[..]) {
        ("GET", []) => HttpResponse::Found()
            .insert_header((LOCATION, format!("{}/_emulator/", call.api_url)))
            .finish(),
        ("GET", ["livez" | "readyz"]) => HttpResponse::Ok().finish(),
        (_, ["api", "v1", "search"]) if parameters.query.trim().is_empty() => {
            bad_request("Error: no search query")
        }
        ("GET", ["api", "v1", "search"]) => {
            list(&call, &parameters, |delivered| search.matches(delivered))
        }
        ("GET", ["api", "v1", "messages"]) => list(&call, &parameters, |_| true),
        ("GET", ["api", "v1", "message", id]) => with_mail(id, &|mail| {
            outbox.mark_read(mail.id());
            HttpResponse::Ok().json(mail.whole())
        }),
        ("GET", ["api", "v1", "message", id, "headers"]) => {
            with_mail(id, &|mail| HttpResponse::Ok().json(mail.headers()))
        }
        ("GET", ["api", "v1", "message", id, "raw"]) => with_mail(id, &|mail| {
            HttpResponse::Ok().content_type(PLAIN_TEXT).body(mail.raw())
        }),
        ("GET", ["view", name]) => match name.rsplit_once('.') {
            Some((id, "txt")) => with_mail(id, &|mail| {
                HttpResponse::Ok()
                    .content_type(PLAIN_TEXT)
                    .body(mail.text().to_owned())
            }),
            other => with_mail(other.map_or(name, |(id, _)| id), &|mail| view(mail.html())),
        },
        ("DELETE", ["api", "v1", "search"]) => delete(&call, |delivered| search.matches(delivered)),
        ("DELETE", ["api", "v1", "messages"]) => {
            let body = call.body(payload).await.unwrap_or_default();
            let Selection { ids } = serde_json::from_slice(&body).unwrap_or_default();
            delete(&call, |delivered| {
                ids.is_empty() || ids.contains(&delivered.id)
            })
        }
        _ => HttpResponse::NotFound()
            .content_type(PLAIN_TEXT)
            .body("404 page not found"),
    }
}

fn is_mail(delivered: &Delivered) -> bool {
    delivered.message.channel == Channel::Email
}

fn list(call: &Call, parameters: &Parameters, wanted: impl Fn(&Delivered) -> bool) -> HttpResponse {
    let all = call.sandbox.outbox.list(is_mail);
    let matching: Vec<&Delivered> = all.iter().filter(|delivered| wanted(delivered)).collect();
    let limit = parameters.limit.filter(|&limit| limit > 0).unwrap_or(50);
    let page = matching.iter().skip(parameters.start).take(limit);
    let messages: Vec<_> = page
        .map(|delivered| Mail::new(delivered, &call.config.inbucket).summary())
        .collect();
    HttpResponse::Ok().json(json!({
        "total": all.len(),
        "unread": all.iter().filter(|delivered| !delivered.read).count(),
        "count": messages.len(),
        "messages_count": matching.len(),
        "messages_unread": matching.iter().filter(|delivered| !delivered.read).count(),
        "start": parameters.start,
        "tags": [],
        "messages": messages,
    }))
}

fn delete(call: &Call, unwanted: impl Fn(&Delivered) -> bool) -> HttpResponse {
    call.sandbox
        .outbox
        .delete(|delivered| is_mail(delivered) && unwanted(delivered));
    HttpResponse::Ok().content_type(PLAIN_TEXT).body("ok")
}

/// A mail as a page, in which links work and nothing else runs or loads.
fn view(html: &str) -> HttpResponse {
    let policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'none'";
    HttpResponse::Ok()
        .content_type("text/html; charset=utf-8")
        .insert_header((CONTENT_SECURITY_POLICY, policy))
        .body(html.to_owned())
}

fn bad_request(message: &'static str) -> HttpResponse {
    HttpResponse::BadRequest()
        .content_type(PLAIN_TEXT)
        .body(message)
}
