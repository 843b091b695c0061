//! `/bucket`. Policies on `storage.buckets` decide each call.

use actix_web::HttpResponse;
use emulator_engine::{Identity, Session};
use emulator_types::{Array, Type, Value};
use serde::Deserialize;
use serde_json::{Map, Value as Json, json};

use crate::access::{self, Caller};
use crate::error::{Error, Result};
use crate::object::remove;
use crate::request::Request;
use crate::{name, rows};

const COLUMNS: &str = "id, name, coalesce(owner::text, '') as owner, public, file_size_limit, \
                       allowed_mime_types, created_at, updated_at";

/// Upstream keeps names with this ending for analytics buckets.
const RESERVED_SUFFIX: &str = "--table-s3";

/// What a bucket allows.
#[derive(Debug, Deserialize)]
pub(crate) struct Rules {
    pub public: Option<bool>,
    pub file_size_limit: Option<i64>,
    pub allowed_mime_types: Option<Vec<Option<String>>>,
}

impl Rules {
    /// The rules of a bucket that the session can see.
    pub(crate) fn of(session: &mut Session, id: &str) -> Result<Rules> {
        let sql =
            "select public, file_size_limit, allowed_mime_types from storage.buckets where id = $1";
        let row = rows::first(session, sql, &[id.into()])?.ok_or_else(Error::no_bucket)?;
        serde_json::from_value(row).map_err(Error::internal)
    }

    /// The rules of any bucket, whoever is asking.
    pub(crate) async fn read(request: &Request, id: &str) -> Result<Rules> {
        Self::read_as(request, access::service(request), id).await
    }

    pub(crate) async fn read_as(request: &Request, identity: Identity, id: &str) -> Result<Rules> {
        let id = id.to_owned();
        (request.call)
            .read(identity, move |session| Rules::of(session, &id))
            .await
    }

    /// The most bytes in an object, by the bucket's limit and the project's.
    pub(crate) fn size_limit(&self, request: &Request) -> u64 {
        let own = self
            .file_size_limit
            .map_or(u64::MAX, |limit| limit.max(0).unsigned_abs());
        own.min(request.call.config.storage.file_size_limit)
    }

    pub(crate) fn check_mime_type(&self, mime_type: &str) -> Result<()> {
        let mut allowed = self
            .allowed_mime_types
            .iter()
            .flatten()
            .flatten()
            .peekable();
        let matches = |pattern: &String| match pattern.strip_suffix('*') {
            Some(kind) if kind.ends_with('/') => mime_type.starts_with(kind),
            _ => pattern == mime_type,
        };
        if allowed.peek().is_none() || allowed.any(matches) {
            Ok(())
        } else {
            Err(Error::mime_type(mime_type))
        }
    }
}

#[derive(Deserialize)]
pub(crate) struct NewBucket {
    name: String,
    id: Option<String>,
    r#type: Option<String>,
    #[serde(flatten)]
    settings: Map<String, Json>,
}

impl NewBucket {
    pub(crate) fn named(name: &str, is_public: bool) -> Self {
        Self {
            name: name.to_owned(),
            id: None,
            r#type: None,
            settings: Map::from_iter([("public".to_owned(), is_public.into())]),
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listing {
    limit: Option<u32>,
    offset: Option<u32>,
    sort_column: Option<String>,
    sort_order: Option<String>,
    search: Option<String>,
}

pub(crate) async fn create(request: &Request) -> Result<HttpResponse> {
    let caller = Caller::of(request, "storage.bucket.create")?;
    let body: NewBucket = request.json().await?;
    let created = json!({ "name": body.name });
    insert(request, caller, body).await?;
    Ok(HttpResponse::Ok().json(created))
}

pub(crate) async fn insert(request: &Request, caller: Caller, body: NewBucket) -> Result<()> {
    name::check_bucket(&body.name)?;
    if body.name.trim() != body.name || body.name.ends_with(RESERVED_SUFFIX) {
        return Err(name::invalid_bucket());
    }
    if body.r#type.is_some_and(|kind| kind != "STANDARD") {
        return Err(Error::new(
            409,
            "FeatureNotEnabled",
            "The emulator supports only standard buckets",
        ));
    }
    let id = body
        .id
        .filter(|id| !id.is_empty())
        .unwrap_or(body.name.clone());
    let [public, size_limit, mime_types] =
        settings(request, &body.settings)?.map(|(_, value)| value);
    let [owner, owner_id] = rows::owner_values(caller.owner.as_deref());
    let values = [
        id.into(),
        (&body.name).into(),
        owner,
        owner_id,
        public.unwrap_or(false.into()),
        size_limit.unwrap_or_default(),
        mime_types.unwrap_or_default(),
    ];
    let sql = "insert into storage.buckets
                 (id, name, owner, owner_id, public, file_size_limit, allowed_mime_types)
               values ($1, $2, $3, $4, $5, $6, $7)";
    let created = request.call.write(caller.identity, move |session| {
        rows::all(session, sql, &values)
    });
    created
        .await
        .map_err(|error| error.duplicate_as("BucketAlreadyExists"))?;
    Ok(())
}

pub(crate) async fn get(request: &Request, id: &str) -> Result<HttpResponse> {
    let caller = Caller::of(request, "storage.bucket.get")?;
    let (sql, values) = (
        format!("select {COLUMNS} from storage.buckets where id = $1"),
        [id.into()],
    );
    let bucket = request.call.read(caller.identity, move |session| {
        rows::first(session, &sql, &values)
    });
    Ok(HttpResponse::Ok().json(bucket.await?.ok_or_else(Error::no_bucket)?))
}

pub(crate) async fn list(request: &Request) -> Result<HttpResponse> {
    let caller = Caller::of(request, "storage.bucket.list")?;
    let listing: Listing = request.query()?;
    let order = match (
        listing.sort_column.as_deref(),
        listing.sort_order.as_deref().unwrap_or("asc"),
    ) {
        (None, _) => String::new(),
        (
            Some(column @ ("id" | "name" | "created_at" | "updated_at")),
            order @ ("asc" | "desc"),
        ) => {
            format!("order by {column} {order}")
        }
        _ => {
            return Err(Error::malformed(
                "querystring/sortColumn and sortOrder must be allowed values",
            ));
        }
    };
    let sql = format!(
        "select {COLUMNS}, type from storage.buckets where name ilike $1 {order} limit $2 offset $3"
    );
    let pattern = format!("%{}%", listing.search.unwrap_or_default());
    let values = [
        pattern.into(),
        listing.limit.into(),
        listing.offset.unwrap_or(0).into(),
    ];
    let buckets = request.call.read(caller.identity, move |session| {
        rows::all(session, &sql, &values)
    });
    Ok(HttpResponse::Ok().json(buckets.await?))
}

pub(crate) async fn update(request: &Request, id: &str) -> Result<HttpResponse> {
    let caller = Caller::of(request, "storage.bucket.update")?;
    name::check_bucket(id)?;
    let (mut assignments, mut values) = (Vec::new(), vec![id.into()]);
    for (column, value) in settings(request, &request.json().await?)? {
        if let Some(value) = value {
            values.push(value);
            assignments.push(format!("{column} = ${}", values.len()));
        }
    }
    if assignments.is_empty() {
        return Err(Error::no_content());
    }
    let sql = format!(
        "update storage.buckets set {} where id = $1 returning id",
        assignments.join(", ")
    );
    let updated = request.call.write(caller.identity, move |session| {
        rows::first(session, &sql, &values)
    });
    updated.await?.ok_or_else(Error::no_bucket)?;
    Ok(message("Successfully updated"))
}

pub(crate) async fn delete(request: &Request, id: &str) -> Result<HttpResponse> {
    let caller = Caller::of(request, "storage.bucket.delete")?;
    delete_as(request, caller, id).await?;
    Ok(message("Successfully deleted"))
}

pub(crate) async fn delete_as(request: &Request, caller: Caller, id: &str) -> Result<()> {
    let values = [id.into()];
    let deleted = request.call.write(caller.identity, move |session| {
        // The lock waits for uploads that are under way, and keeps later ones out.
        let object = access::as_service(session, |session| {
            session.query(
                "select from storage.buckets where id = $1 for update",
                &values,
            )?;
            let sql = "select id from storage.objects where bucket_id = $1 limit 1";
            rows::first(session, sql, &values)
        })?;
        if object.is_some() {
            return Err(Error::new(
                409,
                "ResourceNotEmpty",
                "The bucket you tried to delete is not empty",
            ));
        }
        let sql = "delete from storage.buckets where id = $1 returning id";
        rows::first(session, sql, &values)
    });
    deleted.await?.map(drop).ok_or_else(Error::no_bucket)
}

/// Upstream empties the bucket with full rights once the caller can see it and one of its objects.
/// Here that is done before the answer, whatever the message says.
pub(crate) async fn empty(request: &Request, id: &str) -> Result<HttpResponse> {
    let caller = Caller::of(request, "storage.bucket.empty")?;
    if !caller.is_service {
        return Err(Error::wrong_role().noting("only the service role may empty a bucket"));
    }
    Rules::read_as(request, caller.identity.clone(), id).await?;
    remove::rows(request, caller.identity, "bucket_id = $1", vec![id.into()]).await?;
    Ok(message(
        "Empty bucket has been queued. Completion may take up to an hour.",
    ))
}

pub(crate) fn lifecycle(request: &Request) -> Result<HttpResponse> {
    Caller::of(request, "storage.bucket.get_lifecycle")?;
    Err(Error::not_enabled("object lifecycles"))
}

pub(crate) fn message(text: &str) -> HttpResponse {
    HttpResponse::Ok().json(json!({ "message": text }))
}

/// Each column that a body may set, with its value if the body has one.
fn settings(
    request: &Request,
    body: &Map<String, Json>,
) -> Result<[(&'static str, Option<Value>); 3]> {
    if body
        .get("versioning_status")
        .is_some_and(|it| it != "DISABLED")
    {
        return Err(Error::not_enabled("object versioning"));
    }
    let read = |column, convert: &dyn Fn(&Json) -> Result<Value>| {
        Ok::<_, Error>((column, body.get(column).map(convert).transpose()?))
    };
    let largest = request.call.config.storage.file_size_limit;
    Ok([
        read("public", &|value| match value {
            Json::Bool(_) | Json::Null => Ok((value == true).into()),
            _ => Err(Error::malformed("body/public must be boolean")),
        })?,
        read("file_size_limit", &|value| size_limit(value, largest))?,
        read("allowed_mime_types", &mime_types)?,
    ])
}

fn size_limit(value: &Json, largest: u64) -> Result<Value> {
    let bytes = match value {
        Json::Null => return Ok(Value::Null),
        Json::String(text) => parse_size(text),
        _ => value.as_u64(),
    };
    match bytes {
        Some(bytes) if bytes <= largest => Ok(i64::try_from(bytes).ok().into()),
        Some(_) => Err(Error::too_large().noting("it is more than storage.file_size_limit")),
        None => Err(Error::new(
            400,
            "InvalidRequest",
            "Invalid file size format, hint: use 20GB / 20MB / 30KB / 3B",
        )),
    }
}

/// Reads a size such as `1.5mb`, in powers of 1000.
fn parse_size(text: &str) -> Option<u64> {
    let unit = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let number: f64 = text[..text.len() - unit.len()].parse().ok()?;
    let scale = match unit.to_ascii_lowercase().as_str() {
        "" | "b" => 1.0,
        "kb" => 1e3,
        "mb" => 1e6,
        "gb" => 1e9,
        _ => return None,
    };
    Some((number * scale).round() as u64)
}

fn mime_types(value: &Json) -> Result<Value> {
    let list = Option::<Vec<String>>::deserialize(value)
        .map_err(|_| Error::malformed("body/allowed_mime_types must be an array of strings"))?;
    let Some(mut list) = list else {
        return Ok(Value::Null);
    };
    list.retain(|mime_type| !mime_type.is_empty());
    match list.iter().find(|mime_type| !is_mime_pattern(mime_type)) {
        Some(bad) => Err(Error::mime_type(bad)),
        None => Ok(Array::of(Type::TEXT, list).into()),
    }
}

fn is_mime_pattern(text: &str) -> bool {
    let is_token = |token: &str| {
        !token.is_empty()
            && token
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-+.".contains(c))
    };
    let (essence, parameter) = text.split_once(';').unwrap_or((text, "charset=none"));
    let is_exact = essence
        .split_once('/')
        .is_some_and(|(kind, subtype)| is_token(kind) && is_token(subtype))
        && parameter
            .trim_start()
            .strip_prefix("charset=")
            .is_some_and(is_token);
    text.len() <= 1000 && (is_exact || text.ends_with('*'))
}
