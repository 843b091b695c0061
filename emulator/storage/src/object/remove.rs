//! Deleting objects, and the bytes that nothing refers to any more.

use actix_web::HttpResponse;
use emulator_engine::Identity;
use emulator_platform::FileId;
use emulator_types::{Array, Type, Value};
use serde::Deserialize;
use serde_json::Value as Json;

use super::MOST_PATHS;
use crate::access::{self, Caller};
use crate::error::{Error, Result};
use crate::name::{self, ObjectName};
use crate::request::Request;
use crate::{bucket, lock, rows};

#[derive(Deserialize)]
struct Names {
    prefixes: Vec<Entry>,
}

/// A key, or one version of it.
#[derive(Deserialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Entry {
    Key(String),
    Version { path: String, version_id: String },
}

pub(crate) async fn one(request: &Request, name: ObjectName) -> Result<HttpResponse> {
    let caller = Caller::of(request, "storage.object.delete")?;
    one_as(request, caller, name).await?;
    Ok(bucket::message("Successfully deleted"))
}

pub(crate) async fn one_as(request: &Request, caller: Caller, name: ObjectName) -> Result<()> {
    let deleted = request.call.write(caller.identity, move |session| {
        access::as_service(session, |session| super::hold(session, &name))?
            .ok_or_else(Error::no_object)?;
        let sql =
            "delete from storage.objects where bucket_id = $1 and name = $2 returning version";
        rows::first(session, sql, &name.values())?.ok_or_else(|| Error::denied("Access denied"))
    });
    reclaim(request, &[deleted.await?]).await;
    Ok(())
}

/// Answers with the rows that went. Those that policies protect are left out, with no error.
pub(crate) async fn many(request: &Request, bucket: &str) -> Result<HttpResponse> {
    let caller = Caller::of(request, "storage.object.delete_many")?;
    name::check_bucket(bucket)?;
    let Names { prefixes } = request.json().await?;
    if prefixes.is_empty() {
        return Err(Error::malformed(
            "body/prefixes must NOT have fewer than 1 items",
        ));
    }
    let (mut keys, mut paths, mut versions) = (Vec::new(), Vec::new(), Vec::new());
    for entry in prefixes {
        match entry {
            Entry::Key(key) => keys.push(key),
            Entry::Version { path, version_id } => {
                paths.push(path);
                versions.push(version_id);
            }
        }
    }
    let mut gone = Vec::new();
    if !paths.is_empty() {
        let condition = "bucket_id = $1 and name = any ($2)
                         and (name, version) in (select * from unnest($2, $3))";
        let [paths, versions] = [paths, versions].map(|it| Array::of(Type::TEXT, it).into());
        let values = vec![bucket.into(), paths, versions];
        gone = rows(request, caller.identity.clone(), condition, values).await?;
    }
    gone.extend(many_as(request, caller, bucket, keys).await?);
    Ok(HttpResponse::Ok().json(gone))
}

/// Gives the rows that went.
pub(crate) async fn many_as(
    request: &Request,
    caller: Caller,
    bucket: &str,
    keys: Vec<String>,
) -> Result<Vec<Json>> {
    if keys.len() > MOST_PATHS {
        request.call.note(format!(
            "Hosted Supabase removes at most {MOST_PATHS} objects in a request. A local one has no limit."
        ));
    }
    let values = vec![bucket.into(), Array::of(Type::TEXT, keys).into()];
    rows(
        request,
        caller.identity,
        "bucket_id = $1 and name = any ($2)",
        values,
    )
    .await
}

/// Deletes the objects that `condition` selects, and gives their rows.
pub(crate) async fn rows(
    request: &Request,
    identity: Identity,
    condition: &str,
    values: Vec<Value>,
) -> Result<Vec<Json>> {
    let sql = format!(
        "delete from storage.objects where {condition}
         returning name, bucket_id, coalesce(owner::text, '') as owner, owner_id, version, id,
           updated_at, created_at, last_accessed_at, metadata, user_metadata"
    );
    let deleted = request
        .call
        .write(identity, move |session| rows::all(session, &sql, &values))
        .await?;
    reclaim(request, &deleted).await;
    Ok(deleted)
}

/// Frees the files of rows that have gone, unless another row has the same content or is about to.
/// The request has already taken effect, so a failure here is only logged.
pub(crate) async fn reclaim(request: &Request, gone: &[Json]) {
    let ids: Vec<FileId> = gone.iter().filter_map(super::file_of).collect();
    if ids.is_empty() {
        return;
    }
    let files = request.call.sandbox.files.clone();
    let reclaimed = request
        .call
        .write(access::service(request), move |session| {
            for id in ids {
                // Rolling back releases each file's lock before the next is taken.
                session.dry_run(|session| {
                    lock::seize_content(session, id)?;
                    files.release_unless(id, || {
                        let sql = "select id from storage.objects where version = $1
                                   union all
                                   select id from storage.s3_multipart_uploads_parts where version = $1
                                   limit 1";
                        rows::first(session, sql, &[id.to_string().into()]).map(|row| row.is_some())
                    })
                })?;
            }
            Ok::<_, Error>(())
        });
    if let Err(error) = reclaimed.await {
        request
            .call
            .note(format!("The old bytes were not freed: {error}"));
    }
}
