//! Which sandbox a request is for, and the URL that leads back to it.

use std::sync::Arc;

use actix_web::HttpRequest;
use actix_web::http::header::{HOST, USER_AGENT};
use emulator_platform::Sandbox;
pub use emulator_platform::outbound::{SANDBOX_PATH, USER_AGENT_TAG};

use super::{Server, guard, header};

/// The sandbox's id, if the request names one, and the path within it. The URL wins over the tag.
pub(super) fn split(request: &HttpRequest) -> (Option<&str>, &str) {
    let path = request.uri().path();
    if let Some(rest) = path.strip_prefix(SANDBOX_PATH) {
        let (id, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        return (Some(id), path);
    }
    // By bytes, since a User-Agent that is not ASCII must not fall through to the main database.
    let user_agent = request
        .headers()
        .get(USER_AGENT)
        .map_or(&[][..], |value| value.as_bytes());
    let tagged = user_agent
        .rsplit(|&byte| byte == b' ')
        .find_map(|word| word.strip_prefix(USER_AGENT_TAG.as_bytes()));
    (
        tagged.map(|id| str::from_utf8(id).unwrap_or_default()),
        path,
    )
}

/// The URL for links. Another machine is given the address that it used.
pub(super) fn api_url(server: &Server, request: &HttpRequest, sandbox: &Sandbox) -> Arc<str> {
    let is_plain = |host: &&str| {
        host.bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b".-:[]".contains(&byte))
    };
    let host = (server.is_open.then(|| header(request, HOST)).flatten())
        .filter(|host| !guard::is_loopback(host))
        .filter(is_plain);
    let remote = host.map(|host| format!("http://{host}"));
    let origin = remote.as_deref().unwrap_or(&server.api_url);
    match &sandbox.id {
        Some(id) => [origin, SANDBOX_PATH, id].concat().into(),
        None => origin.into(),
    }
}
