//! The row of an unfinished upload.

use emulator_engine::Identity;
use serde_json::{Value as Json, json};

use crate::access::{self, Caller};
use crate::error::{Error, Result};
use crate::name::ObjectName;
use crate::object::{NewObject, remove};
use crate::request::Request;
use crate::rows;
use crate::s3::headers::ANY_TYPE;
use crate::upload::incoming::Description;

pub(super) struct Upload {
    pub id: String,
    pub name: ObjectName,
    pub row: Json,
}

impl Upload {
    pub(super) async fn find(request: &Request, name: ObjectName, id: &str) -> Result<Self> {
        let [bucket, key] = name.values();
        let values = [id.into(), bucket, key];
        let row = request.call.read(access::service(request), move |session| {
            let sql = "select in_progress_size, user_metadata, metadata
                       from storage.s3_multipart_uploads where id = $1 and bucket_id = $2 and key = $3";
            rows::first(session, sql, &values)?.ok_or_else(no_upload)
        });
        let (id, row) = (id.to_owned(), row.await?);
        Ok(Self { id, name, row })
    }

    /// Finds an upload, and checks that the caller may write its object.
    pub(super) async fn admit(
        request: &Request,
        caller: &Caller,
        name: ObjectName,
        id: &str,
    ) -> Result<Self> {
        let upload = Self::find(request, name, id).await?;
        upload.object(caller).try_as(request, caller).await?;
        Ok(upload)
    }

    /// The row that policies judge.
    pub(super) fn object(&self, caller: &Caller) -> NewObject {
        let mut metadata = self.row["metadata"]
            .as_object()
            .cloned()
            .unwrap_or_default();
        metadata.retain(|name, value| name != "cacheControl" && !value.is_null());
        NewObject {
            name: self.name.clone(),
            owner: caller.owner.clone(),
            upsert: true,
            metadata: metadata.into(),
            user_metadata: Some(self.row["user_metadata"].clone()),
        }
    }

    pub(super) fn description(&self) -> Description {
        let given = |name| self.row["metadata"][name].as_str();
        Description {
            mime_type: given("mimetype").unwrap_or(ANY_TYPE).into(),
            cache_control: given("cacheControl").unwrap_or("no-cache").into(),
            content_encoding: given("contentEncoding").map(Into::into),
            user_metadata: Some(self.row["user_metadata"].clone()),
            size: None,
        }
    }

    pub(super) fn address(&self) -> Json {
        json!({ "Bucket": self.name.bucket(), "Key": self.name.key(), "UploadId": self.id })
    }

    /// The parts after a number, in order.
    pub(super) async fn parts(
        &self,
        request: &Request,
        identity: Identity,
        after: u32,
    ) -> Result<Vec<Json>> {
        let values = [(&self.id).into(), after.into()];
        let parts = request.call.read(identity, move |session| {
            let sql = "select part_number, size, etag, version, created_at
                       from storage.s3_multipart_uploads_parts
                       where upload_id = $1 and part_number > $2 order by part_number";
            rows::all(session, sql, &values)
        });
        parts.await
    }

    /// The stored parts that a client has listed. Listing none means all.
    pub(super) fn choose<'a>(
        &self,
        stored: &'a [Json],
        listed: &[(u32, String)],
    ) -> Result<Vec<&'a Json>> {
        if listed.is_empty() {
            return Ok(stored.iter().collect());
        }
        if !listed.is_sorted_by(|one, next| one.0 < next.0) {
            let message = "The list of parts was not in ascending order. Parts must be ordered by part number.";
            return Err(Error::new(400, "InvalidPartOrder", message));
        }
        let find = |(number, tag): &(u32, String)| {
            let wanted = Some(u64::from(*number));
            let at = stored.binary_search_by_key(&wanted, |part| part["part_number"].as_u64());
            let part = &stored[at.map_err(|_| self.missing(number))?];
            if part["etag"] != tag.trim_matches('"') {
                let message = format!("Invalid ETag for part {number}");
                return Err(Error::new(400, "InvalidChecksum", message));
            }
            Ok(part)
        };
        listed.iter().map(find).collect()
    }

    pub(super) fn missing(&self, number: &impl std::fmt::Display) -> Error {
        let message = format!("Part {number} is missing for upload id {}", self.id);
        Error::new(400, "MissingPart", message)
    }

    /// Deletes the upload and its parts.
    pub(super) async fn forget(&self, request: &Request) -> Result<()> {
        let values = [(&self.id).into()];
        let parts = request
            .call
            .write(access::service(request), move |session| {
                // The lock waits for parts that are being committed.
                let sql = "select from storage.s3_multipart_uploads where id = $1 for update";
                session.query(sql, &values)?;
                let sql =
                    "select version from storage.s3_multipart_uploads_parts where upload_id = $1";
                let parts = rows::all(session, sql, &values)?;
                session.query(
                    "delete from storage.s3_multipart_uploads where id = $1",
                    &values,
                )?;
                Ok::<_, Error>(parts)
            });
        remove::reclaim(request, &parts.await?).await;
        Ok(())
    }
}

pub(super) fn no_upload() -> Error {
    Error::new(404, "NoSuchUpload", "Upload not found")
}
