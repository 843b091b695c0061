//! Listing. Folders are not stored: they are the leading parts of the names that the caller sees.

use std::collections::BTreeMap;

use actix_web::HttpResponse;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::access::Caller;
use crate::error::{Error, Result};
use crate::request::Request;
use crate::{name, rows};

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Column {
    #[default]
    Name,
    CreatedAt,
    UpdatedAt,
    LastAccessedAt,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Order {
    #[default]
    #[serde(alias = "ASC")]
    Asc,
    #[serde(alias = "DESC")]
    Desc,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
struct Sort {
    column: Column,
    order: Order,
}

impl Sort {
    /// The time by which a row sorts. It is empty when sorting by name.
    fn time(self, row: &Json) -> String {
        match self.column {
            Column::Name => "",
            Column::CreatedAt => text(row, "created_at"),
            Column::UpdatedAt => text(row, "updated_at"),
            Column::LastAccessedAt => text(row, "last_accessed_at"),
        }
        .to_owned()
    }

    fn arrange<K>(self, entries: BTreeMap<K, Json>) -> Vec<(K, Json)> {
        match self.order {
            Order::Asc => entries.into_iter().collect(),
            Order::Desc => entries.into_iter().rev().collect(),
        }
    }
}

fn text<'a>(row: &'a Json, column: &str) -> &'a str {
    row[column].as_str().unwrap_or_default()
}

fn folder(name: &str) -> Json {
    json!({
        "name": name, "id": null, "updated_at": null, "created_at": null,
        "last_accessed_at": null, "metadata": null,
        "version": null, "archived_at": null, "is_delete_marker": null, "is_versioned": null,
    })
}

/// The part of `name` up to and including the first `/` at or after `start`.
fn folder_of(name: &str, start: usize) -> Option<&str> {
    name.get(..start + name.get(start..)?.find('/')? + 1)
}

/// Which names a listing takes, as a condition on the text in `$2`.
const BEGINNING: &str = "starts_with(name, $2)";
const BEGINNING_IN_ANY_CASE: &str = "starts_with(lower(name), $2)";
const EXACT: &str = "name = $2";

/// What a listing asks of old versions and of delete markers. No bucket keeps either.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct History {
    noncurrent_versions: Share,
    delete_markers: Share,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Share {
    #[default]
    Exclude,
    Include,
    Only,
}

/// The caller's rows that meet a condition.
async fn visible(
    request: &Request,
    caller: Caller,
    bucket: &str,
    condition: &str,
    prefix: &str,
    history: &History,
) -> Result<Vec<Json>> {
    name::check_bucket(bucket)?;
    if history.noncurrent_versions == Share::Only || history.delete_markers == Share::Only {
        return Ok(Vec::new());
    }
    let sql = format!(
        "select name, id, updated_at, created_at, last_accessed_at, metadata, version,
           archived_at, is_delete_marker, is_versioned
         from storage.objects where bucket_id = $1 and {condition}"
    );
    let values = [bucket.into(), prefix.into()];
    request
        .call
        .read(caller.identity, move |session| {
            rows::all(session, &sql, &values)
        })
        .await
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LevelBody {
    prefix: String,
    search: Option<String>,
    limit: Option<usize>,
    offset: Option<usize>,
    sort_by: Option<Sort>,
    #[serde(default)]
    exact_match: bool,
    #[serde(flatten)]
    history: History,
}

/// `list`: one level below a prefix, with names relative to it. Case is ignored.
pub(crate) async fn level(request: &Request, bucket: &str) -> Result<HttpResponse> {
    let caller = Caller::of(request, "storage.object.list")?;
    let LevelBody {
        mut prefix,
        search,
        limit,
        offset,
        sort_by,
        exact_match,
        history,
    } = request.json().await?;
    if limit == Some(0) {
        return Err(Error::malformed("body/limit must be >= 1"));
    }
    let search = search.unwrap_or_default().to_lowercase();
    if exact_match {
        let mut found = visible(request, caller, bucket, EXACT, &prefix, &history).await?;
        found.retain(|_| offset.unwrap_or(0) == 0 && prefix.to_lowercase().contains(&search));
        return Ok(HttpResponse::Ok().json(found));
    }
    if !prefix.is_empty() && !prefix.ends_with('/') {
        prefix.push('/');
    }
    let start = prefix.to_lowercase() + &search;
    let sort = sort_by.unwrap_or_default();
    let (mut leading, mut rest) = (BTreeMap::new(), BTreeMap::new());
    for mut row in visible(
        request,
        caller,
        bucket,
        BEGINNING_IN_ANY_CASE,
        &start,
        &history,
    )
    .await?
    {
        let name = text(&row, "name").to_owned();
        let relative = |path: &str| path.get(prefix.len()..).unwrap_or_default().to_owned();
        if let Some(path) = folder_of(&name, start.len()) {
            // Folders have no times, so in any order but by name they come first.
            let group = if sort.column == Column::Name {
                &mut rest
            } else {
                &mut leading
            };
            let key = (String::new(), path.to_lowercase(), String::new());
            group
                .entry(key)
                .or_insert_with(|| folder(&relative(&path[..path.len() - 1])));
        } else {
            row["name"] = relative(&name).into();
            rest.insert((sort.time(&row), name.to_lowercase(), name), row);
        }
    }
    let entries = sort
        .arrange(leading)
        .into_iter()
        .chain(sort.arrange(rest))
        .map(|(_, entry)| entry);
    let entries = entries
        .skip(offset.unwrap_or(0))
        .take(limit.unwrap_or(100).min(1500));
    Ok(HttpResponse::Ok().json(entries.collect::<Vec<_>>()))
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PageBody {
    prefix: String,
    limit: Option<usize>,
    cursor: Option<String>,
    with_delimiter: bool,
    #[serde(rename = "exactMatch")]
    exact_match: bool,
    #[serde(rename = "sortBy")]
    sort_by: Sort,
    #[serde(flatten)]
    history: History,
}

/// Where the last page ended.
#[derive(Serialize, Deserialize)]
struct Cursor {
    sort: Sort,
    /// The last entry's time and name.
    after: (String, String),
}

impl Cursor {
    fn decode(text: &str) -> Result<Cursor> {
        let cursor = STANDARD
            .decode(text)
            .ok()
            .and_then(|json| serde_json::from_slice(&json).ok());
        cursor.ok_or_else(|| {
            Error::new(
                400,
                "InvalidParameter",
                "Invalid Parameter continuation token",
            )
        })
    }
}

/// `list-v2`: whole names, a page at a time. Case matters, and folders appear only when asked for.
pub(crate) async fn page(request: &Request, bucket: &str) -> Result<HttpResponse> {
    let caller = Caller::of(request, "storage.object.list_v2")?;
    let body: PageBody = request.json().await?;
    let cursor = body
        .cursor
        .as_deref()
        .filter(|text| !text.is_empty())
        .map(Cursor::decode)
        .transpose()?;
    let sort = cursor.as_ref().map_or(body.sort_by, |cursor| cursor.sort);
    let condition = if body.exact_match { EXACT } else { BEGINNING };
    let rows = visible(
        request,
        caller,
        bucket,
        condition,
        &body.prefix,
        &body.history,
    )
    .await?;
    let mut entries = sort.arrange(body.entries(rows, sort));
    if let Some(Cursor { after, .. }) = &cursor {
        entries.retain(|(key, _)| {
            if sort.order == Order::Asc {
                key > after
            } else {
                key < after
            }
        });
    }
    let limit = body
        .limit
        .filter(|&limit| limit > 0)
        .unwrap_or(1000)
        .min(1000);
    let mut reply = json!({ "hasNext": entries.len() > limit });
    if entries.len() > limit {
        let after = entries[limit - 1].0.clone();
        reply["nextCursorKey"] = json!(after.1);
        reply["nextCursor"] = STANDARD
            .encode(json!(Cursor { sort, after }).to_string())
            .into();
    }
    let entries = entries.into_iter().take(limit).map(|(_, entry)| entry);
    let (folders, objects): (Vec<_>, Vec<_>) = entries.partition(|entry| entry["id"].is_null());
    reply["folders"] = folders.into();
    reply["objects"] = objects.into();
    Ok(HttpResponse::Ok().json(reply))
}

impl PageBody {
    /// Objects and folders, by time and name. A folder is as old as its oldest object.
    fn entries(&self, rows: Vec<Json>, sort: Sort) -> BTreeMap<(String, String), Json> {
        let (mut entries, mut folders) = (Vec::new(), BTreeMap::new());
        for row in rows {
            match folder_of(text(&row, "name"), self.prefix.len()).filter(|_| self.with_delimiter) {
                Some(path) => {
                    let created = text(&row, "created_at").to_owned();
                    let oldest = folders.entry(path.to_owned()).or_insert(created.clone());
                    *oldest = created.min(oldest.clone());
                }
                None => entries.push(row),
            }
        }
        entries.extend(folders.into_iter().map(|(path, oldest)| {
            let mut entry = folder(&path);
            if sort.column != Column::Name {
                entry["created_at"] = json!(oldest);
                entry["updated_at"] = json!(oldest);
            }
            entry
        }));
        let keyed = entries.into_iter().map(|mut entry| {
            let name = text(&entry, "name").to_owned();
            if self.with_delimiter && !self.exact_match {
                entry["key"] = name.trim_end_matches('/').rsplit('/').next().into();
            }
            ((sort.time(&entry), name), entry)
        });
        keyed.collect()
    }
}
