//! A browser's upload: a form with a signed policy, whose last field is the file.

use actix_multipart::{Field, Multipart};
use actix_web::HttpResponse;
use futures_util::StreamExt;
use serde_json::json;

use super::headers::{self, Fields, field};
use super::signature::{self, Signature};
use super::{invalid_request, object, policy, too_small};
use crate::bucket::Rules;
use crate::error::{Error, Result};
use crate::name::ObjectName;
use crate::object::NewObject;
use crate::request::{Request, read_small};
use crate::upload::incoming::Incoming;

/// Upstream's limit.
const MOST_FIELDS: usize = 20;

/// As upstream, this holds the file to the bucket's size limit but not to its types.
pub(super) async fn upload(request: &Request, bucket: &str) -> Result<HttpResponse> {
    let call = &request.call;
    let mut form = Multipart::new(request.http.headers(), request.body.clone());
    let (mut fields, file, file_name) = read_fields(&mut form).await?;
    fields.insert("bucket".into(), bucket.into());
    let signature = Signature::read(request, |name| field(&fields, &name.to_lowercase()))?;
    let encoded = field(&fields, "policy").ok_or_else(signature::malformed)?;
    signature.check(encoded, &signature.value)?;
    let sizes = policy::check(encoded, &fields, call.sandbox.clock.now())?;
    let caller = signature.caller(request, "storage.s3.upload")?;

    let limit = Rules::read(request, bucket).await?.size_limit(request);
    let key = field(&fields, "key").unwrap_or_default();
    let description = headers::describe(&fields);
    let object = NewObject {
        name: ObjectName::new(
            bucket,
            &key.replacen("${filename}", &file_name, MOST_FIELDS),
        )?,
        owner: caller.owner.clone(),
        upsert: true,
        metadata: json!({ "mimetype": field(&fields, "content-type") }),
        user_metadata: description.user_metadata.clone(),
    };
    object.clone().try_as(request, &caller).await?;
    let limit = limit.min(*sizes.end());
    let mut incoming = Incoming::new(&call.sandbox.files, object, description, limit);
    incoming.append_all(file).await?;
    if incoming.received() < *sizes.start() {
        return Err(too_small());
    }
    Ok(object::stored(&incoming.store(request).await?))
}

/// The fields before the file, the file, and its name.
async fn read_fields(form: &mut Multipart) -> Result<(Fields, Field, String)> {
    let mut fields = Fields::new();
    while let Some(part) = form.next().await {
        let part = part.map_err(|cause| Error::no_content().noting(cause))?;
        let name = part.name().unwrap_or_default().to_lowercase();
        let file_name = part.content_disposition().and_then(|it| it.get_filename());
        if let Some(file_name) = file_name.map(str::to_owned) {
            return Ok((fields, part, file_name));
        }
        if fields.len() == MOST_FIELDS {
            return Err(invalid_request("reach fields limit"));
        }
        let value = String::from_utf8_lossy(&read_small(part).await?).into_owned();
        if fields.insert(name, value.into()).is_some() {
            return Err(signature::invalid(
                "Duplicate form field in POST policy request",
            ));
        }
    }
    Err(signature::malformed().noting("the form has no file"))
}
