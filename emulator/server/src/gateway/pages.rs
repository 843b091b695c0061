//! A built single-page app: the demo's, the console, or the folder of `--site`.

use std::borrow::Cow;

use actix_web::http::header::{ACCEPT, CACHE_CONTROL};
use actix_web::http::{Method, StatusCode};
use actix_web::{HttpRequest, HttpResponse};
use bytes::Bytes;
use emulator_platform::Folder;

use super::{header, refusal};

const NOT_BUILT: &str = include_str!("not_built.html");

/// The file at a path, or the app's page for a path that is one of its routes.
pub(super) fn serve(folder: &Folder, path: &str, request: &HttpRequest) -> HttpResponse {
    if !matches!(*request.method(), Method::GET | Method::HEAD) {
        return refusal(StatusCode::NOT_FOUND, "no Route matched with those values");
    }
    let decoded = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
    let name = decoded.trim_matches('/');
    // No way out of the folder, and no hidden file such as `.env`.
    let is_hidden = |part: &str| part.starts_with('.') && part != ".well-known";
    if name.contains(['\\', '\0']) || name.split('/').any(is_hidden) {
        return refusal(StatusCode::NOT_FOUND, "There is no such file.");
    }

    let has_extension = (name.rsplit('/').next()).is_some_and(|last| last.contains('.'));
    // An OAuth client tries several `.well-known` paths, and goes on only after a 404.
    let is_route = is_navigation(request) || !(has_extension || name.starts_with(".well-known/"));
    let mut candidates = Vec::new();
    if !name.is_empty() && !name.contains(':') {
        candidates.extend([name.to_owned(), format!("{name}/index.html")]);
    }
    candidates.extend(is_route.then(|| "index.html".to_owned()));
    let found = candidates
        .into_iter()
        .find_map(|name| Some((folder.read_inside(&name).ok()??, name)));
    let Some((contents, name)) = found else {
        return match is_route {
            true => HttpResponse::Ok()
                .content_type(content_type("index.html"))
                .body(NOT_BUILT),
            false => refusal(StatusCode::NOT_FOUND, "There is no such file."),
        };
    };
    // Built-in assets carry a hash in their names. A folder on disk may change under any name.
    let is_fixed = matches!(contents, Cow::Borrowed(_)) && name.starts_with("assets/");
    let body = match contents {
        Cow::Borrowed(bytes) => Bytes::from_static(bytes),
        Cow::Owned(bytes) => bytes.into(),
    };
    let caching = if is_fixed {
        "public, max-age=31536000, immutable"
    } else {
        "no-cache"
    };
    HttpResponse::Ok()
        .content_type(content_type(&name))
        .insert_header((CACHE_CONTROL, caching))
        .body(body)
}

/// Whether a browser is asking for a page to show.
pub(super) fn is_navigation(request: &HttpRequest) -> bool {
    header(request, ACCEPT.as_str()).is_some_and(|accepted| accepted.contains("text/html"))
}

fn content_type(name: &str) -> String {
    let guess = mime_guess::from_path(name).first_or_octet_stream();
    let charset = if guess.type_() == "text" {
        "; charset=utf-8"
    } else {
        ""
    };
    format!("{guess}{charset}")
}
