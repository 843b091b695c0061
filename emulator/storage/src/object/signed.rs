//! Signed URLs. Policies judge the caller when one is made, and nobody when it is used.

use std::sync::Arc;

use actix_web::HttpResponse;
use emulator_platform::{Call, Claims};
use emulator_types::{Array, Type};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::image::Transform;
use super::{MOST_PATHS, NewObject};
use crate::access::{self, Caller};
use crate::error::{Error, Result};
use crate::name::{self, ObjectName};
use crate::request::Request;
use crate::rows;

const UPLOAD_LIFETIME_SECONDS: i64 = 2 * 3600;

/// What a token is good for.
#[derive(Clone, Copy)]
pub(crate) enum Scope {
    Download,
    Upload,
}

impl Scope {
    fn label(self) -> &'static str {
        match self {
            Self::Download => "download",
            Self::Upload => "upload",
        }
    }

    fn sign(self, call: &Call, url: &str, lifetime: i64, mut claims: Json) -> Result<String> {
        let now = call.sandbox.clock.unix_seconds();
        claims["url"] = url.into();
        claims["scope"] = self.label().into();
        claims["iat"] = now.into();
        claims["exp"] = now.saturating_add(lifetime).into();
        Ok(call.keys.sign_with_secret(&claims)?)
    }

    /// The claims of a token that was signed for this object and this purpose.
    pub(crate) fn verify(self, call: &Call, token: &str, name: &ObjectName) -> Result<Arc<Claims>> {
        let claims =
            access::verify(call, token).map_err(|fault| Error::new(400, "InvalidJWT", fault))?;
        // A token that a project signed by hand, in the older form, has no scope.
        let implied = if claims.map.contains_key("upsert") {
            Self::Upload
        } else {
            Self::Download
        };
        if claims.text("scope").unwrap_or(implied.label()) != self.label() {
            Err(Error::new(
                400,
                "InvalidSignature",
                format!("Token is not scoped for {}", self.label()),
            ))
        } else if claims.text("url") != Some(&name.to_string()) {
            Err(Error::new(400, "InvalidSignature", "Invalid signature"))
        } else {
            Ok(claims)
        }
    }

    /// As [`Scope::verify`], for the token in the query string.
    pub(crate) fn verify_query(self, request: &Request, name: &ObjectName) -> Result<Arc<Claims>> {
        #[derive(Deserialize)]
        struct Query {
            token: Option<String>,
        }
        let token = request.query::<Query>()?.token;
        let token = token
            .ok_or_else(|| Error::malformed("querystring must have required property 'token'"))?;
        self.verify(&request.call, &token, name)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Signing {
    expires_in: Json,
    #[serde(default)]
    paths: Vec<String>,
    transform: Option<Transform>,
    version_id: Option<String>,
}

impl Signing {
    fn lifetime(&self) -> Result<i64> {
        let seconds = self
            .expires_in
            .as_i64()
            .or_else(|| self.expires_in.as_str()?.parse().ok());
        seconds
            .filter(|&seconds| seconds >= 1)
            .ok_or_else(|| Error::malformed("body/expiresIn must be >= 1"))
    }
}

pub(crate) async fn download_url(request: &Request, name: ObjectName) -> Result<HttpResponse> {
    let caller = Caller::of(request, "storage.object.sign")?;
    let signing: Signing = request.json().await?;
    let (lifetime, url) = (signing.lifetime()?, name.to_string());
    let name = name.at(signing.version_id.as_deref());
    request
        .call
        .read(caller.identity, move |session| super::find(session, &name))
        .await?;
    let can_transform = request.call.config.storage.image_transformation;
    let (route, mut claims) = match signing
        .transform
        .filter(|transform| can_transform && !transform.is_empty())
    {
        Some(transform) => ("render/image", json!({ "transformations": transform })),
        None => ("object", json!({})),
    };
    if let Some(version) = signing.version_id {
        claims["versionId"] = version.into();
    }
    let token = Scope::Download.sign(&request.call, &url, lifetime, claims)?;
    Ok(HttpResponse::Ok()
        .json(json!({ "signedURL": format!("/{route}/sign/{url}?token={token}") })))
}

pub(crate) async fn download_urls(request: &Request, bucket: &str) -> Result<HttpResponse> {
    let caller = Caller::of(request, "storage.object.sign_many")?;
    name::check_bucket(bucket)?;
    let signing: Signing = request.json().await?;
    let lifetime = signing.lifetime()?;
    if signing.paths.is_empty() {
        return Err(Error::malformed(
            "body/paths must NOT have fewer than 1 items",
        ));
    }
    if signing.paths.len() > MOST_PATHS {
        let message = format!("body/paths must NOT have more than {MOST_PATHS} items");
        return Err(Error::malformed(message));
    }
    let sql = "select name from storage.objects where bucket_id = $1 and name = any ($2)";
    let values = [bucket.into(), Array::of(Type::TEXT, &signing.paths).into()];
    let visible = request
        .call
        .read(caller.identity, move |session| {
            rows::all(session, sql, &values)
        })
        .await?;
    let entry = |path: &String| {
        if !visible.iter().any(|row| row["name"] == *path) {
            let error = "Either the object does not exist or you do not have access to it";
            return Ok(json!({ "error": error, "path": path, "signedURL": null }));
        }
        let url = format!("{bucket}/{path}");
        let token = Scope::Download.sign(&request.call, &url, lifetime, json!({}))?;
        Ok(
            json!({ "error": null, "path": path, "signedURL": format!("/object/sign/{url}?token={token}") }),
        )
    };
    Ok(HttpResponse::Ok().json(
        signing
            .paths
            .iter()
            .map(entry)
            .collect::<Result<Vec<_>>>()?,
    ))
}

pub(crate) async fn upload_url(request: &Request, name: ObjectName) -> Result<HttpResponse> {
    let Caller {
        identity, owner, ..
    } = Caller::of(request, "storage.object.sign_upload_url")?;
    let (url, upsert) = (name.to_string(), request.wants_upsert());
    let claims = json!({ "owner": owner, "upsert": upsert });
    let trial = NewObject {
        name,
        owner,
        upsert,
        metadata: json!({}),
        user_metadata: request.user_metadata(),
    };
    request
        .call
        .write(identity, move |session| trial.try_write(session))
        .await?;
    let token = Scope::Upload.sign(&request.call, &url, UPLOAD_LIFETIME_SECONDS, claims)?;
    // `?` is allowed in a key, and the client parses this as a URL.
    let url = format!(
        "/object/upload/sign/{}?token={token}",
        url.replace('?', "%3F")
    );
    Ok(HttpResponse::Ok().json(json!({ "url": url, "token": token })))
}
