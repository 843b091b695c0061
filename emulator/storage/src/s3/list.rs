//! Listing the buckets, objects and unfinished uploads that the caller may see.

use actix_web::HttpResponse;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value as Json, json};

use super::request::Signed;
use super::{invalid_parameter, invalid_request, xml};
use crate::access::Caller;
use crate::bucket::Rules;
use crate::error::Result;
use crate::name::url_encode;
use crate::rows;

const LARGEST_PAGE: u32 = 1000;
const MOST_BUCKETS: u32 = 10_000;

/// Begins the text in a continuation token of objects.
const AFTER: &str = "l:";

pub(super) async fn buckets(s3: &Signed<'_>) -> Result<HttpResponse> {
    let caller = s3.caller("storage.s3.bucket.list")?;
    let limit = s3.number("max-buckets", 1..=MOST_BUCKETS)?;
    let limit = limit.unwrap_or(MOST_BUCKETS) as usize;
    let prefix = s3.parameter("prefix");
    let after = s3.parameter("continuation-token").map(decode_token);
    let values = [
        prefix.unwrap_or_default().into(),
        after.transpose()?.unwrap_or_default().into(),
    ];
    let found = s3.request.call.read(caller.identity, move |session| {
        let sql = r#"select name as "Name", created_at as "CreationDate" from storage.buckets
                     where starts_with(name, $1) and name > $2 order by name"#;
        rows::all(session, sql, &values)
    });
    let mut found = found.await?;
    let token = (found.len() > limit).then(|| STANDARD.encode(text(&found[limit - 1]["Name"])));
    found.truncate(limit);
    let result = json!({
        "Buckets": { "Bucket": found },
        "ContinuationToken": token,
        "Prefix": prefix,
    });
    Ok(xml::ok("ListAllMyBucketsResult", &result))
}

/// `ListObjects`, and `ListObjectsV2`.
pub(super) async fn objects(s3: &Signed<'_>, bucket: &str) -> Result<HttpResponse> {
    let caller = s3.caller("storage.s3.object.list")?;
    let is_v2 = s3.parameter("list-type") == Some("2");
    let limit = s3.number("max-keys", 0..=u32::MAX)?;
    let listing = Listing::new(s3, limit)?;
    let start = s3.parameter(if is_v2 { "start-after" } else { "marker" });
    let token = s3.parameter("continuation-token");
    let after = match token.filter(|token| is_v2 && !token.is_empty()) {
        Some(token) => (decode_token(token)?.strip_prefix(AFTER).map(str::to_owned))
            .ok_or_else(|| invalid_parameter("continuation token"))?,
        None => start.unwrap_or_default().to_owned(),
    };
    let sql = r#"select name as key, updated_at, metadata ->> 'eTag' as tag, metadata -> 'size' as size
                 from storage.objects
                 where bucket_id = $1 and starts_with(name, $2) and name collate "C" >= $3
                 order by name collate "C" limit $4"#;
    // The first row may be the marker's, and one more tells whether the page is the last.
    let most = listing.delimiter.is_none().then_some(listing.limit + 2);
    let rows = listing.rows(s3, caller, sql, bucket, &after, most).await?;
    let page = listing.page(&rows, |key, _| key > after.as_str());
    let contents = page.entries.iter().map(|row| {
        json!({
            "Key": listing.shown(text(&row["key"])),
            "LastModified": row["updated_at"],
            "ETag": row["tag"],
            "Size": row["size"].as_u64().unwrap_or_default(),
            "StorageClass": "STANDARD",
        })
    });
    let mut result = listing.result(&page);
    result["Name"] = bucket.into();
    result["MaxKeys"] = listing.limit.into();
    result["Contents"] = contents.collect();
    let (start, last) = (start.map(|it| listing.shown(it)), page.last.map(|it| it.0));
    if is_v2 {
        let next = last.map(|key| STANDARD.encode(format!("{AFTER}{key}")));
        result["KeyCount"] = (page.entries.len() + page.folders.len()).into();
        result["StartAfter"] = start.into();
        result["ContinuationToken"] = token.into();
        result["NextContinuationToken"] = next.into();
    } else {
        // Without a delimiter, a client goes on from the last key.
        let next = last.filter(|_| listing.delimiter.is_some());
        result["Marker"] = start.into();
        result["NextMarker"] = next.map(|key| listing.shown(key)).into();
    }
    Ok(xml::ok("ListBucketResult", &result))
}

/// Policies on `storage.s3_multipart_uploads` decide, so by default a user sees none.
pub(super) async fn uploads(s3: &Signed<'_>, bucket: &str) -> Result<HttpResponse> {
    let caller = s3.caller("storage.s3.upload.list_multipart")?;
    let listing = Listing::new(s3, s3.number("max-uploads", 1..=LARGEST_PAGE)?)?;
    let (key_marker, id_marker) = (s3.parameter("key-marker"), s3.parameter("upload-id-marker"));
    let after = key_marker.unwrap_or_default();
    let sql = r#"select key, id, created_at from storage.s3_multipart_uploads
                 where bucket_id = $1 and starts_with(key, $2) and key collate "C" >= $3
                 order by key collate "C", id collate "C" limit $4"#;
    let rows = listing.rows(s3, caller, sql, bucket, after, None).await?;
    let page = listing.page(&rows, |key, row| {
        let is_later =
            |(row, marker): (&Json, &str)| !marker.is_empty() && text(&row["id"]) > marker;
        key > after || key == after && row.zip(id_marker).is_some_and(is_later)
    });
    let uploads = page.entries.iter().map(|row| {
        json!({
            "Key": listing.shown(text(&row["key"])),
            "Initiated": row["created_at"],
            "UploadId": row["id"],
            "StorageClass": "STANDARD",
        })
    });
    let mut result = listing.result(&page);
    result["Bucket"] = bucket.into();
    result["MaxUploads"] = listing.limit.into();
    result["Upload"] = uploads.collect();
    result["KeyMarker"] = key_marker.map(|key| listing.shown(key)).into();
    result["UploadIdMarker"] = id_marker.into();
    if let Some((key, row)) = page.last {
        result["NextKeyMarker"] = listing.shown(key).into();
        result["NextUploadIdMarker"] = row["id"].clone();
    }
    Ok(xml::ok("ListMultipartUploadsResult", &result))
}

/// What the listings of a bucket have in common.
struct Listing<'a> {
    prefix: &'a str,
    delimiter: Option<&'a str>,
    encoding: Option<&'a str>,
    limit: usize,
}

#[derive(Default)]
struct Page<'a> {
    entries: Vec<&'a Json>,
    folders: Vec<&'a str>,
    /// The last key or folder and its first row, if more follow.
    last: Option<(&'a str, &'a Json)>,
}

impl<'a> Listing<'a> {
    fn new(s3: &'a Signed<'_>, limit: Option<u32>) -> Result<Self> {
        let encoding = s3.parameter("encoding-type");
        if encoding.is_some_and(|encoding| encoding != "url") {
            return Err(invalid_request(
                "Querystring, encoding-type must be equal to one of the allowed values",
            ));
        }
        Ok(Self {
            prefix: s3.parameter("prefix").unwrap_or_default(),
            delimiter: s3.parameter("delimiter").filter(|it| !it.is_empty()),
            encoding,
            limit: limit.map_or(LARGEST_PAGE, |limit| limit.min(LARGEST_PAGE)) as usize,
        })
    }

    /// `sql` takes the bucket, the prefix, the lowest key and a limit, and sorts by `key`.
    async fn rows(
        &self,
        s3: &Signed<'_>,
        caller: Caller,
        sql: &'static str,
        bucket: &str,
        lowest: &str,
        most: Option<usize>,
    ) -> Result<Vec<Json>> {
        Rules::read(s3.request, bucket).await?;
        let values = [
            bucket.into(),
            self.prefix.into(),
            lowest.into(),
            most.into(),
        ];
        (s3.request.call)
            .read(caller.identity, move |session| {
                rows::all(session, sql, &values)
            })
            .await
    }

    /// Rolls keys up into folders. `is_new` is shown a key and its row, or a folder alone.
    fn page<'r>(&self, rows: &'r [Json], is_new: impl Fn(&str, Option<&Json>) -> bool) -> Page<'r> {
        let (mut page, mut latest) = (Page::default(), None);
        for row in rows {
            let key = text(&row["key"]);
            let folder = self.delimiter.and_then(|delimiter| {
                let at = key.strip_prefix(self.prefix)?.find(delimiter)?;
                key.get(..self.prefix.len() + at + delimiter.len())
            });
            let is_listed = match folder {
                Some(folder) => is_new(folder, None) && page.folders.last() != Some(&folder),
                None => is_new(key, Some(row)),
            };
            if !is_listed {
                continue;
            }
            if page.entries.len() + page.folders.len() == self.limit {
                page.last = latest;
                break;
            }
            match folder {
                Some(folder) => page.folders.push(folder),
                None => page.entries.push(row),
            }
            latest = Some((folder.unwrap_or(key), row));
        }
        page
    }

    fn shown(&self, name: &str) -> String {
        self.encoding
            .map_or_else(|| name.to_owned(), |_| url_encode(name))
    }

    fn result(&self, page: &Page) -> Json {
        let folders = page.folders.iter();
        json!({
            "Prefix": self.shown(self.prefix),
            "Delimiter": self.delimiter.map(|it| self.shown(it)),
            "EncodingType": self.encoding,
            "IsTruncated": page.last.is_some(),
            "CommonPrefixes": folders.map(|it| json!({ "Prefix": self.shown(it) })).collect::<Json>(),
        })
    }
}

fn text(value: &Json) -> &str {
    value.as_str().unwrap_or_default()
}

fn decode_token(token: &str) -> Result<String> {
    let bytes = STANDARD.decode(token).ok();
    let text = bytes.and_then(|bytes| String::from_utf8(bytes).ok());
    text.ok_or_else(|| invalid_parameter("continuation token"))
}
