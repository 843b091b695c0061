//! Multipart uploads: one file, and fields such as `cacheControl` and `metadata` that describe it.

use actix_multipart::{Field, Multipart};
use actix_web::http::header::CONTENT_TYPE;
use futures_util::StreamExt;

use super::Uploader;
use super::incoming::{Description, Incoming};
use crate::error::{Error, Result};
use crate::name::ObjectName;
use crate::request::{Request, read_small};

/// Fields that come after the file still count, but policies have by then seen the row without.
pub(super) async fn receive(
    request: &Request,
    uploader: &Uploader,
    name: ObjectName,
) -> Result<Incoming> {
    let mut form = Multipart::new(request.http.headers(), request.body.clone());
    let mut description = Description::default();
    let file = read_fields(&mut form, &mut description)
        .await?
        .ok_or_else(Error::no_content)?;
    if description.mime_type.is_empty() {
        description.mime_type = part_type(&file).unwrap_or("text/plain".to_owned());
    }
    let mut incoming = Incoming::admit(request, uploader, name, description).await?;
    incoming.append_all(file).await?;
    let mime_type = incoming.description.mime_type.clone();
    if read_fields(&mut form, &mut incoming.description)
        .await?
        .is_some()
    {
        return Err(Error::malformed("The form must hold one file"));
    }
    // The bucket has accepted this type, and no other.
    incoming.description.mime_type = mime_type;
    Ok(incoming)
}

/// Reads fields up to the next file, which it gives.
async fn read_fields(form: &mut Multipart, description: &mut Description) -> Result<Option<Field>> {
    while let Some(part) = form.next().await {
        let part = part.map_err(|cause| Error::no_content().noting(cause))?;
        let has_file_name = part
            .content_disposition()
            .is_some_and(|header| header.get_filename().is_some());
        if has_file_name || part_type(&part).as_deref() == Some("application/octet-stream") {
            return Ok(Some(part));
        }
        let name = part.name().unwrap_or_default().to_owned();
        description.set(&name, &String::from_utf8_lossy(&read_small(part).await?));
    }
    Ok(None)
}

/// A part's type, without parameters such as `charset`.
fn part_type(part: &Field) -> Option<String> {
    let header = part.headers().get(CONTENT_TYPE)?.to_str().ok()?;
    Some(header.split(';').next()?.trim().to_ascii_lowercase())
}
