//! Receiving one part.

use std::io::Write;

use emulator_engine::Session;
use emulator_platform::FileWriter;
use emulator_types::Value;
use md5::{Digest, Md5};
use serde_json::Value as Json;

use super::upload::{Upload, no_upload};
use crate::access::{self, Caller};
use crate::bucket::Rules;
use crate::error::{Error, Result};
use crate::object::remove;
use crate::request::Request;
use crate::{lock, rows};

/// A part on its way in. Dropping it leaves nothing.
pub(super) struct Part {
    upload: Upload,
    /// The most bytes that the upload may take, parts that were sent twice included.
    limit: u64,
    writer: FileWriter,
    checksum: Md5,
}

impl Part {
    pub(super) async fn new(request: &Request, upload: Upload, size: u64) -> Result<Self> {
        let rules = Rules::read(request, upload.name.bucket()).await?;
        let taken = upload.row["in_progress_size"].as_u64().unwrap_or_default();
        let part = Self {
            upload,
            limit: rules.size_limit(request),
            writer: request.call.sandbox.files.writer(),
            checksum: Md5::new(),
        };
        part.check_total(taken.saturating_add(size))?;
        Ok(part)
    }

    fn check_total(&self, total: u64) -> Result<()> {
        match total > self.limit {
            true => Err(Error::too_large().noting(format!("the limit is {} bytes", self.limit))),
            false => Ok(()),
        }
    }

    pub(super) fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.checksum.update(bytes);
        Ok(self.writer.write_all(bytes)?)
    }

    /// Takes the place of any part of that number, and gives its tag.
    pub(super) async fn store(
        self,
        request: &Request,
        caller: &Caller,
        number: u32,
    ) -> Result<String> {
        let owner = caller.owner.clone();
        let stored = request
            .call
            .write(access::service(request), move |session| {
                self.write(session, owner.as_deref(), number)
            });
        let (tag, replaced) = stored.await?;
        remove::reclaim(request, &replaced).await;
        Ok(tag)
    }

    fn write(
        self,
        session: &mut Session,
        owner: Option<&str>,
        number: u32,
    ) -> Result<(String, Vec<Json>)> {
        let (id, file) = (Value::from(&self.upload.id), self.writer.id());
        let size = Value::from(i64::try_from(self.writer.size()).map_err(Error::internal)?);
        let sql = "update storage.s3_multipart_uploads set in_progress_size = in_progress_size + $2
                   where id = $1 returning in_progress_size";
        let upload =
            rows::first(session, sql, &[id.clone(), size.clone()])?.ok_or_else(no_upload)?;
        self.check_total(upload["in_progress_size"].as_u64().unwrap_or_default())?;

        let sql = "delete from storage.s3_multipart_uploads_parts
                   where upload_id = $1 and part_number = $2 returning version";
        let replaced = rows::all(session, sql, &[id.clone(), number.into()])?;
        let sql = "insert into storage.s3_multipart_uploads_parts
                     (upload_id, part_number, size, bucket_id, key, etag, owner_id, version)
                   values ($1, $2, $3, $4, $5, $6, $7, $8)";
        let ([bucket, key], tag) = (
            self.upload.name.values(),
            hex::encode(self.checksum.finalize()),
        );
        let version = file.to_string().into();
        let values = [
            id,
            number.into(),
            size,
            bucket,
            key,
            (&tag).into(),
            owner.into(),
            version,
        ];
        session.query(sql, &values)?;
        lock::keep_content(session, file)?;
        self.writer.finish()?;
        Ok((tag, replaced))
    }
}
