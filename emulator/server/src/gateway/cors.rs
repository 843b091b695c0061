//! Cross-origin headers, as Supabase's gateway sets them: any page may call the services.

use actix_web::http::Method;
use actix_web::http::header::{
    ACCESS_CONTROL_ALLOW_HEADERS, ACCESS_CONTROL_ALLOW_METHODS, ACCESS_CONTROL_ALLOW_ORIGIN,
    ACCESS_CONTROL_REQUEST_HEADERS, ACCESS_CONTROL_REQUEST_METHOD, HeaderValue,
};
use actix_web::{HttpRequest, HttpResponse};

const METHODS: &str = "GET,HEAD,PUT,PATCH,POST,DELETE,OPTIONS,TRACE,CONNECT";

/// Whether a browser is asking if it may send a request.
pub(super) fn is_preflight(request: &HttpRequest) -> bool {
    request.method() == Method::OPTIONS
        && request
            .headers()
            .contains_key(ACCESS_CONTROL_REQUEST_METHOD)
}

/// Allows whatever was asked for.
pub(super) fn preflight(request: &HttpRequest) -> HttpResponse {
    let mut response = HttpResponse::Ok();
    response.insert_header((ACCESS_CONTROL_ALLOW_METHODS, METHODS));
    if let Some(headers) = request.headers().get(ACCESS_CONTROL_REQUEST_HEADERS) {
        response.insert_header((ACCESS_CONTROL_ALLOW_HEADERS, headers.clone()));
    }
    allow(response.finish())
}

/// Lets any page read an answer, unless it already says who may.
pub(super) fn allow(mut response: HttpResponse) -> HttpResponse {
    if !response.headers().contains_key(ACCESS_CONTROL_ALLOW_ORIGIN) {
        response
            .headers_mut()
            .insert(ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
    }
    response
}

/// A refusal that a page can read: its preflight passes, so that the request itself gets it.
pub(super) fn answer(request: &HttpRequest, refusal: HttpResponse) -> HttpResponse {
    if is_preflight(request) {
        preflight(request)
    } else {
        allow(refusal)
    }
}
