//! A file on its way in. Dropping it at any point leaves no row and no bytes.

use std::io::Write;

use actix_web::web::Bytes;
use emulator_engine::Session;
use emulator_platform::{FileStore, FileWriter};
use futures_util::{Stream, StreamExt};
use jiff::Timestamp;
use md5::{Digest, Md5};
use serde_json::{Value as Json, json};

use super::Uploader;
use crate::bucket::Rules;
use crate::error::{Error, Result};
use crate::name::ObjectName;
use crate::object::{NewObject, remove};
use crate::request::Request;
use crate::{access, lock, rows};

/// What a client says about its file.
#[derive(Clone)]
pub(crate) struct Description {
    pub mime_type: String,
    pub cache_control: String,
    /// How the client has compressed it. It is stored and served as it came.
    pub content_encoding: Option<String>,
    pub user_metadata: Option<Json>,
    /// The size, where it is declared beforehand.
    pub size: Option<u64>,
}

impl Default for Description {
    fn default() -> Self {
        Self {
            mime_type: String::new(),
            cache_control: "no-cache".to_owned(),
            content_encoding: None,
            user_metadata: None,
            size: None,
        }
    }
}

impl Description {
    /// Takes a field of a form, or of a resumable upload's metadata.
    pub(super) fn set(&mut self, field: &str, value: &str) {
        match field {
            "cacheControl" if !value.is_empty() => self.cache_control = format!("max-age={value}"),
            "contentEncoding" if !value.is_empty() => self.content_encoding = Some(value.into()),
            "contentType" => self.mime_type = value.to_owned(),
            "metadata" | "userMetadata" => self.user_metadata = serde_json::from_str(value).ok(),
            _ => {}
        }
    }
}

pub(crate) struct Incoming {
    pub description: Description,
    object: NewObject,
    limit: u64,
    writer: FileWriter,
    checksum: Md5,
}

impl Incoming {
    pub(crate) fn new(
        files: &FileStore,
        object: NewObject,
        description: Description,
        limit: u64,
    ) -> Incoming {
        Incoming {
            description,
            object,
            limit,
            writer: files.writer(),
            checksum: Md5::new(),
        }
    }

    /// Checks the bucket's rules and the uploader's policies, before any content is read.
    pub(crate) async fn admit(
        request: &Request,
        uploader: &Uploader,
        name: ObjectName,
        description: Description,
    ) -> Result<Incoming> {
        let call = &request.call;
        let rules = Rules::read(request, name.bucket()).await?;
        let limit = if name.is_folder_placeholder() {
            0
        } else {
            rules.check_mime_type(&description.mime_type)?;
            rules.size_limit(request)
        };
        let length = description
            .size
            .or_else(|| request.header("content-length")?.parse().ok());
        let object = NewObject {
            name,
            owner: uploader.caller.owner.clone(),
            upsert: uploader.upsert,
            metadata: json!({ "mimetype": description.mime_type, "contentLength": length }),
            user_metadata: description.user_metadata.clone(),
        };
        let incoming = Incoming::new(&call.sandbox.files, object, description, limit);
        incoming.check_size(incoming.description.size.unwrap_or_default())?;
        incoming.check_policies(request, uploader).await?;
        Ok(incoming)
    }

    pub(super) async fn check_policies(
        &self,
        request: &Request,
        uploader: &Uploader,
    ) -> Result<()> {
        let trial = NewObject {
            owner: uploader.caller.owner.clone(),
            ..self.object.clone()
        };
        trial.try_as(request, &uploader.caller).await
    }

    pub(super) fn check_size(&self, size: u64) -> Result<()> {
        if size > self.limit {
            return Err(Error::too_large().noting(format!("the limit is {} bytes", self.limit)));
        }
        Ok(())
    }

    /// The bytes that have come so far.
    pub(crate) fn received(&self) -> u64 {
        self.writer.size()
    }

    pub(crate) fn append(&mut self, chunk: &[u8]) -> Result<()> {
        let size = self.received() + chunk.len() as u64;
        self.check_size(size)?;
        if self
            .description
            .size
            .is_some_and(|declared| size > declared)
        {
            return Err(Error::too_large().noting("it is longer than its declared length"));
        }
        self.writer.write_all(chunk)?;
        self.checksum.update(chunk);
        Ok(())
    }

    pub(crate) async fn append_all<E: ToString>(
        &mut self,
        mut stream: impl Stream<Item = std::result::Result<Bytes, E>> + Unpin,
    ) -> Result<()> {
        while let Some(chunk) = stream.next().await {
            self.append(&chunk.map_err(broken_off)?)?;
        }
        Ok(())
    }

    /// Writes the row with full rights, frees what it replaces, and gives it.
    pub(crate) async fn store(self, request: &Request) -> Result<Json> {
        if self
            .description
            .size
            .is_some_and(|declared| declared != self.received())
        {
            return Err(broken_off("it is shorter than its declared length"));
        }
        let now = request.call.sandbox.clock.now();
        let stored = request
            .call
            .write(access::service(request), move |session| {
                Ok::<_, Error>((
                    self.object.reserve(session, "5s")?,
                    self.write(session, now)?,
                ))
            });
        let (replaced, row) = stored.await?;
        remove::reclaim(request, replaced.as_slice()).await;
        Ok(row)
    }

    /// Writes the row, and only then keeps the file, so that a refusal leaves nothing behind.
    pub(crate) fn write(self, session: &mut Session, now: Timestamp) -> Result<Json> {
        let size = self.received();
        let mut object = NewObject {
            metadata: json!({
                "eTag": format!("\"{}\"", hex::encode(self.checksum.finalize())),
                "size": size,
                "mimetype": self.description.mime_type,
                "cacheControl": self.description.cache_control,
                "lastModified": rows::iso_time(now),
                "contentLength": size,
                "httpStatusCode": 200,
            }),
            user_metadata: self.description.user_metadata.or(Some(json!({}))),
            ..self.object
        };
        if let Some(encoding) = self.description.content_encoding {
            object.metadata["contentEncoding"] = encoding.into();
        }
        let id = self.writer.id();
        let row = object.write(session, id.to_string().into())?;
        lock::keep_content(session, id)?;
        self.writer.finish()?;
        Ok(row)
    }
}

pub(crate) fn broken_off(cause: impl ToString) -> Error {
    Error::new(
        400,
        "InvalidRequest",
        "Request stream closed before upload could complete",
    )
    .noting(cause)
}
