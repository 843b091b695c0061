//! `/rest/v1`: tables, views and functions over HTTP, as PostgREST 16 serves them.
//!
//! For `GET /units?select=name,leases(rent)&floor=eq.2`:
//!
//! 1. `caller` checks the token and says which role the transaction runs as.
//! 2. `request` parses the URL, headers and body into a shape (`floor = $1`) and its values (`2`).
//! 3. `plan` looks the shape's names up in the `schema` cache, and finds the foreign key that joins
//!    `leases` to `units`. `query` turns that into syntax trees. Both run once for each shape.
//! 4. `transaction` runs the statements with the values as parameters. Grants and row security are
//!    the engine's work.
//! 5. `response` writes the rows and headers, or `error` the refusal.

mod caller;
mod error;
pub mod fuzzing;
mod openapi;
mod plan;
mod query;
mod request;
mod request_settings;
mod response;
mod schema;
mod transaction;
pub mod typescript;

use std::sync::Arc;

use actix_web::http::Method;
use actix_web::http::header::{ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue, VARY, WARNING};
use actix_web::web::Payload;
use actix_web::{HttpRequest, HttpResponse};
use emulator_platform::{Call, blocking};

use crate::caller::Caller;
use crate::error::Result;
use crate::request::{Request, Route};
use crate::schema::SchemaCache;
pub use crate::schema::Settings;
pub use crate::typescript::typescript;

/// The version of PostgREST that the Supabase CLI pins.
const VERSION: &str = "16.6";

const EXPOSED_HEADERS: HeaderValue = HeaderValue::from_static(
    "Content-Encoding, Content-Location, Content-Range, Content-Type, Date, Location, Server, \
     Transfer-Encoding, Range-Unit",
);

/// The plan for more rows than this is made on an engine thread, as it grows with them.
const MANY_ROWS: usize = 100;

/// Answers one request below `/rest/v1`.
pub async fn handle(call: Call, http: HttpRequest, payload: Payload) -> HttpResponse {
    respond(call, http, payload, None).await
}

/// Answers one request below `/graphql/v1`. Supabase's gateway makes it a call of
/// `graphql_public.graphql`, by its path and a `Content-Profile`.
pub async fn handle_graphql(mut call: Call, http: HttpRequest, payload: Payload) -> HttpResponse {
    call.path = format!("/rpc/graphql{}", call.path).into();
    respond(call, http, payload, Some("graphql_public")).await
}

/// `content_profile` stands for that header where the request has none.
async fn respond(
    call: Call,
    http: HttpRequest,
    payload: Payload,
    content_profile: Option<&str>,
) -> HttpResponse {
    let mut is_terse = false;
    let answered = async {
        let cache = SchemaCache::current(&call).await?;
        is_terse = cache.settings.terse_errors;
        answer(&call, &http, payload, cache, content_profile).await
    };
    let mut response = match answered.await {
        Ok(mut response) => {
            if !response.headers().contains_key(VARY) {
                let vary = HeaderValue::from_static("Accept, Prefer, Range");
                response.headers_mut().insert(VARY, vary);
            }
            response
        }
        Err(error) => error.response(is_terse),
    };
    response
        .headers_mut()
        .insert(ACCESS_CONTROL_EXPOSE_HEADERS, EXPOSED_HEADERS);
    response
}

async fn answer(
    call: &Call,
    http: &HttpRequest,
    payload: Payload,
    cache: Arc<SchemaCache>,
    content_profile: Option<&str>,
) -> Result<HttpResponse> {
    let caller = Caller::authenticate(call, &cache.settings)?;
    let route = Route::read(call, http, &cache.settings, content_profile)?;
    let mut identity = caller.identity(call, http, &route.schema, &cache.settings);
    let Some(target) = route.target.clone() else {
        return openapi::respond(call, http, cache, route, identity).await;
    };
    let body = if target.action.has_body() {
        call.body(payload).await?
    } else {
        Default::default()
    };
    let request = Request::read(http, route, target, body, &cache.settings).await?;
    if http.method() == Method::OPTIONS {
        return response::options(&cache, &request.shape);
    }
    let plan = if request.shape.rows > MANY_ROWS {
        let (cache, shape) = (cache.clone(), request.shape.clone());
        blocking(move || cache.plan(&shape)).await?
    } else {
        cache.plan(&request.shape)?
    };
    request.check_acceptable(&plan)?;
    if let Some(zone) = &request.preferences.timezone {
        identity = identity.with("timezone", zone.as_str());
    }
    if let Some(level) = &plan.isolation {
        identity = identity.with("default_transaction_isolation", level.as_str());
    }
    let deprecation = request::aliases::deprecation(&request.shape.selection, &cache.settings);
    let own = call.clone();
    let reply = call
        .paced_transaction(plan.pace.clone(), plan.access, identity, move |session| {
            let result = transaction::run(&own, session, &cache.settings, &plan, &request)?;
            Ok(response::Reply::new(&plan, &request, result))
        })
        .await
        .map_err(|error| caller.blame(error))?;
    let mut response = reply?.into_response()?;
    if let Some(message) = deprecation {
        if let Ok(value) = format!("299 PostgRESTv{VERSION} \"{message}\"").try_into() {
            response.headers_mut().append(WARNING, value);
        }
        call.note(message);
    }
    Ok(response)
}
