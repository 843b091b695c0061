//! Moving and copying. Contents are stored by hash, so neither touches a byte.

use actix_web::HttpResponse;
use emulator_engine::Session;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::{NewObject, remove};
use crate::access::{self, Caller};
use crate::error::{Error, Result};
use crate::name::ObjectName;
use crate::request::Request;
use crate::{lock, rows};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Transfer {
    bucket_id: String,
    source_key: String,
    source_version_id: Option<String>,
    destination_bucket: Option<String>,
    destination_key: String,
    copy_metadata: Option<bool>,
    #[serde(default)]
    metadata: Json,
}

impl Transfer {
    fn names(&self) -> Result<(ObjectName, ObjectName)> {
        let bucket = self
            .destination_bucket
            .as_deref()
            .filter(|bucket| !bucket.is_empty());
        let destination =
            ObjectName::new(bucket.unwrap_or(&self.bucket_id), &self.destination_key)?;
        let source =
            ObjectName::new(&self.bucket_id, &self.source_key).map_err(|_| Error::no_object())?;
        Ok((source.at(self.source_version_id.as_deref()), destination))
    }
}

pub(crate) async fn move_object(request: &Request) -> Result<HttpResponse> {
    let Caller {
        identity, owner, ..
    } = Caller::of(request, "storage.object.move")?;
    let (source, destination) = request.json::<Transfer>().await?.names()?;
    let values = [
        source.values(),
        destination.values(),
        rows::owner_values(owner.as_deref()),
    ]
    .concat();
    let rename = move |session: &mut Session| {
        lock::names(session, &[&source, &destination], "5s")?;
        let sql = "update storage.objects
                   set bucket_id = $3, name = $4,
                       owner = coalesce($5, owner), owner_id = coalesce($6, owner_id)
                   where bucket_id = $1 and name = $2 returning id, name, version";
        let moved = rows::first(session, sql, &values)?;
        moved
            .filter(|row| source.admits(row))
            .ok_or_else(Error::no_object)
    };
    let trial = rename.clone();
    request
        .call
        .write(identity, move |session| session.dry_run(trial))
        .await?;
    let moved = request.call.write(access::service(request), rename).await?;
    Ok(HttpResponse::Ok()
        .json(json!({ "message": "Successfully moved", "Id": moved["id"], "Key": moved["name"] })))
}

pub(crate) async fn copy(request: &Request) -> Result<HttpResponse> {
    let caller = Caller::of(request, "storage.object.copy")?;
    let transfer: Transfer = request.json().await?;
    let (source, name) = transfer.names()?;
    let (key, upsert, user_metadata) = (
        name.to_string(),
        request.wants_upsert(),
        request.user_metadata(),
    );
    let amend = move |_: &Json, copy: &mut NewObject| {
        copy.upsert = upsert;
        if !transfer.copy_metadata.unwrap_or(true) {
            for field in ["cacheControl", "mimetype", "contentEncoding"] {
                if transfer.metadata[field].is_string() {
                    copy.metadata[field] = transfer.metadata[field].clone();
                }
            }
            copy.user_metadata = user_metadata;
        }
        Ok(())
    };
    let mut row = copy_as(request, caller, source, name, amend).await?;
    row["Id"] = row["id"].clone();
    row["Key"] = key.into();
    Ok(HttpResponse::Ok().json(row))
}

/// Gives the copy's row. `amend` is shown the source's, and may change the copy before policies
/// judge it.
pub(crate) async fn copy_as(
    request: &Request,
    Caller {
        identity, owner, ..
    }: Caller,
    source: ObjectName,
    name: ObjectName,
    amend: impl FnOnce(&Json, &mut NewObject) -> Result<()> + Send + 'static,
) -> Result<Json> {
    let modified = rows::iso_time(request.call.sandbox.clock.now());
    let original = source.clone();
    let judged = request.call.write(identity, move |session| {
        let row = super::find(session, &original)?;
        let mut metadata = row["metadata"].as_object().cloned().unwrap_or_default();
        metadata.insert("lastModified".into(), modified.into());
        let mut copy = NewObject {
            name,
            owner,
            upsert: true,
            metadata: metadata.into(),
            user_metadata: Some(row["user_metadata"].clone()).filter(|kept| !kept.is_null()),
        };
        amend(&row, &mut copy)?;
        copy.try_write(session).map(|()| copy)
    });
    let mut copy = judged.await?;
    let written = request
        .call
        .write(access::service(request), move |session| {
            let replaced = copy.reserve(session, "3s")?;
            // The source may have been replaced since it was judged.
            let row = find_and_keep(session, &source)?;
            for field in ["eTag", "size", "contentLength"] {
                if let Some(value) = row["metadata"].get(field) {
                    copy.metadata[field] = value.clone();
                }
            }
            let written = copy.write(session, row["version"].as_str().into())?;
            Ok::<_, Error>((replaced, written))
        });
    let (replaced, row) = written.await?;
    remove::reclaim(request, replaced.as_slice()).await;
    Ok(row)
}

/// An object's row, whose file then stays to the end of the transaction.
fn find_and_keep(session: &mut Session, name: &ObjectName) -> Result<Json> {
    let mut kept = None;
    loop {
        let row = super::find(session, name)?;
        match super::file_of(&row) {
            // It may be freed before the lock is ours, so the row is read again.
            Some(id) if kept != Some(id) => {
                lock::keep_content(session, id)?;
                kept = Some(id);
            }
            _ => return Ok(row),
        }
    }
}
