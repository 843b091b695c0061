//! Edge functions, run by real Deno.
//!
//! A call to `/functions/v1/hello` finds the function's files (`source`) and checks the caller's
//! token (`access`). `pool` gives the sandbox's `worker` for that function. On first use and after
//! an edit, `launcher` has the `imports` fetched and starts a `process` of `deno`, or takes a spare
//! one. `proxy` passes the request on and streams the answer back.
//!
//! Each sandbox has its own processes, because functions read `SUPABASE_URL` once, as they load.

mod access;
mod deno;
mod failure;
mod imports;
mod launcher;
mod pool;
mod process;
mod proxy;
mod source;
mod survey;
mod variables;
mod worker;

use actix_web::http::Method;
use actix_web::{HttpRequest, HttpResponse, web::Payload};
use emulator_platform::Call;

pub use deno::cache_folder;
use failure::Failure;
pub use imports::{Imports, Missing, Reach};
use source::Source;
pub use survey::{Unsurveyed, names, survey};

/// Answers a request below `/functions/v1`.
pub async fn handle(call: Call, request: HttpRequest, payload: Payload) -> HttpResponse {
    invoke(&call, &request, payload)
        .await
        .unwrap_or_else(|failure| failure.respond(&call))
}

async fn invoke(
    call: &Call,
    request: &HttpRequest,
    payload: Payload,
) -> Result<HttpResponse, Failure> {
    let name = call.segments().into_iter().next().unwrap_or_default();
    let source = Source::find(&call.config, &name).ok_or(Failure::NotFound(name))?;
    // A browser sends no token with a preflight, and the function answers those itself.
    if source.verify_jwt && request.method() != Method::OPTIONS {
        access::check(call, request).map_err(Failure::Unauthorized)?;
    }
    if source.has_old_import_map {
        call.note(format!(
            "The Supabase CLI refuses an import_map.json in a function's folder. Rename it to \
             deno.json, or name it in functions.{}.import_map.",
            source.name
        ));
    }
    if request.head().upgrade() {
        return Err(Failure::Upgrade);
    }
    let body = call.body(payload).await.map_err(Failure::Body)?;
    let (lease, port) = pool::lease(call, &source).await?;
    let answer = proxy::forward(call, request, body, lease, port);
    match call.config.emulator.limits.functions.answer_time {
        Some(limit) => (tokio::time::timeout(limit, answer).await).map_err(|_| Failure::Slow)?,
        None => answer.await,
    }
}
