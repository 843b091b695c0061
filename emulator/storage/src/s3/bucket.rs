//! Operations on a bucket. Policies on `storage.buckets` decide each.

use actix_web::HttpResponse;
use serde_json::json;

use super::request::Signed;
use super::{S3_REGION, xml};
use crate::bucket::{self, NewBucket, Rules};
use crate::error::{Error, Result};
use crate::name::url_encode;
use crate::rows;

pub(super) async fn create(s3: &Signed<'_>, id: &str) -> Result<HttpResponse> {
    let caller = s3.caller("storage.s3.bucket.create")?;
    s3.require_signed("x-amz-acl")?;
    let is_public = s3.request.header("x-amz-acl") == Some("public-read");
    let created = bucket::insert(s3.request, caller, NewBucket::named(id, is_public)).await;
    created.map_err(|error| error.recoded("BucketAlreadyExists", "BucketAlreadyOwnedByYou"))?;
    Ok(HttpResponse::Ok()
        .insert_header(("location", format!("/{}", url_encode(id))))
        .finish())
}

pub(super) async fn delete(s3: &Signed<'_>, id: &str) -> Result<HttpResponse> {
    let caller = s3.caller("storage.s3.bucket.delete")?;
    let deleted = bucket::delete_as(s3.request, caller, id).await;
    deleted.map_err(|error| error.recoded("ResourceNotEmpty", "BucketNotEmpty"))?;
    Ok(HttpResponse::NoContent().finish())
}

pub(super) async fn head(s3: &Signed<'_>, id: &str) -> Result<HttpResponse> {
    let caller = s3.caller("storage.s3.bucket.head")?;
    Rules::read_as(s3.request, caller.identity, id).await?;
    Ok(HttpResponse::Ok()
        .insert_header(("x-amz-bucket-region", S3_REGION))
        .finish())
}

pub(super) async fn location(s3: &Signed<'_>, id: &str) -> Result<HttpResponse> {
    let caller = s3.caller("storage.s3.bucket.get_location")?;
    Rules::read_as(s3.request, caller.identity, id).await?;
    Ok(xml::ok("LocationConstraint", &S3_REGION.into()))
}

pub(super) async fn versioning(s3: &Signed<'_>, id: &str) -> Result<HttpResponse> {
    let caller = s3.caller("storage.s3.bucket.get_versioning")?;
    let values = [id.into()];
    let bucket = s3.request.call.read(caller.identity, move |session| {
        let sql = "select nullif(initcap(versioning_status), 'Disabled') as status
                   from storage.buckets where id = $1";
        rows::first(session, sql, &values)?.ok_or_else(Error::no_bucket)
    });
    let configuration = json!({ "Status": bucket.await?["status"] });
    Ok(xml::ok("VersioningConfiguration", &configuration))
}
