//! Who may use the control API, MCP, the console and the mail port.
//!
//! The default keys are public, so a key proves nothing. A request must come from this machine,
//! under a name that is always this machine's (against DNS rebinding), and not from another
//! origin's page.

use std::net::IpAddr;

use actix_web::http::header::{
    CACHE_CONTROL, HeaderValue, ORIGIN, X_CONTENT_TYPE_OPTIONS, X_FRAME_OPTIONS,
};
use actix_web::{HttpRequest, HttpResponse};

use super::header;

/// Passes a request, or says why not.
pub(super) fn check(request: &HttpRequest) -> Result<(), &'static str> {
    if !request
        .peer_addr()
        .is_some_and(|peer| peer.ip().to_canonical().is_loopback())
    {
        return Err("This route answers only the machine that the emulator runs on.");
    }
    let Some(host) = header(request, "host").filter(|host| is_loopback(host)) else {
        return Err("This route answers only at 127.0.0.1 or localhost.");
    };
    let is_own = |origin: &str| {
        origin
            .strip_prefix("http://")
            .is_some_and(|from| is_loopback(from) && split(from).1 == split(host).1)
    };
    if request
        .headers()
        .get(ORIGIN)
        .is_some_and(|origin| !origin.to_str().is_ok_and(is_own))
    {
        return Err("This route does not answer pages of another origin.");
    }
    Ok(())
}

/// Keeps an answer out of other sites' frames and scripts, and out of caches.
pub(super) fn shield(mut response: HttpResponse) -> HttpResponse {
    let headers = response.headers_mut();
    headers.insert(X_FRAME_OPTIONS, HeaderValue::from_static("SAMEORIGIN"));
    headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    if !headers.contains_key(CACHE_CONTROL) {
        headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    }
    response
}

/// Whether a host, with or without a port, can only be this machine.
pub(super) fn is_loopback(authority: &str) -> bool {
    let name = split(authority).0.trim_matches(['[', ']']);
    name.eq_ignore_ascii_case("localhost")
        || name
            .parse::<IpAddr>()
            .is_ok_and(|address| address.is_loopback())
}

/// The name and the port, which may be empty.
fn split(authority: &str) -> (&str, &str) {
    let parts = authority
        .rsplit_once(':')
        .filter(|(_, port)| port.bytes().all(|byte| byte.is_ascii_digit()));
    parts.unwrap_or((authority, ""))
}

#[cfg(test)]
mod tests {
    use actix_web::test::TestRequest;

    #[test]
    fn another_machine_is_refused_whatever_host_it_claims() {
        let from = |peer: &str| {
            let request = TestRequest::default().peer_addr(peer.parse().unwrap());
            super::check(
                &request
                    .insert_header(("host", "localhost:54321"))
                    .to_http_request(),
            )
        };
        assert!(from("192.0.2.1:4000").is_err());
        assert!(from("[::ffff:127.0.0.1]:4000").is_ok());
    }
}
