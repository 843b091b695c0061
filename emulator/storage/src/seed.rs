//! The buckets and files that `config.toml` declares.

use emulator_engine::Session;
use emulator_platform::config::Bucket;
use emulator_platform::{Config, FileProblem, FileStore};
use emulator_types::{Array, Type};
use jiff::Timestamp;
use serde_json::Value as Json;

use crate::bucket::Rules;
use crate::error::Error;
use crate::name::{self, ObjectName};
use crate::object::NewObject;
use crate::upload::incoming::{Description, Incoming};

/// Creates or updates each of `[storage.buckets]`, and uploads the files below its `objects_path`.
/// The session must be able to write both tables in spite of row security.
pub fn seed_buckets(
    session: &mut Session,
    files: &FileStore,
    config: &Config,
) -> Result<(), FileProblem> {
    for (id, bucket) in &config.storage.buckets {
        let limit = bucket
            .file_size_limit
            .unwrap_or(config.storage.file_size_limit);
        let rules = put_bucket(session, id, bucket, limit).map_err(|error| {
            FileProblem::new(config.file, format!("storage.buckets.{id}: {error}."))
        })?;
        let Some(folder) = &bucket.objects_path else {
            continue;
        };
        let folder = folder.trim_start_matches("./").trim_end_matches('/');
        for key in config.folder.list_inside(folder)? {
            let path = format!("{folder}/{key}");
            let content = config.folder.read(&path)?.unwrap_or_default();
            let stored = ObjectName::new(id, &key).and_then(|name| {
                let description = describe(&key);
                rules.check_mime_type(&description.mime_type)?;
                let object = NewObject {
                    name,
                    owner: None,
                    upsert: true,
                    metadata: Json::Null,
                    user_metadata: None,
                };
                let mut incoming = Incoming::new(files, object, description, limit);
                incoming.append(&content)?;
                incoming.write(session, Timestamp::now())
            });
            // File managers and git leave hidden files about, which a strict bucket would refuse.
            let is_hidden = key
                .rsplit('/')
                .next()
                .is_some_and(|file| file.starts_with('.'));
            if let (Err(error), false) = (stored, is_hidden) {
                return Err(FileProblem::new(
                    &path,
                    format!("cannot go in the bucket {id}: {error}."),
                ));
            }
        }
    }
    Ok(())
}

fn describe(key: &str) -> Description {
    Description {
        mime_type: mime_guess::from_path(key)
            .first_or_octet_stream()
            .to_string(),
        cache_control: "max-age=3600".to_owned(),
        ..Description::default()
    }
}

fn put_bucket(
    session: &mut Session,
    id: &str,
    bucket: &Bucket,
    limit: u64,
) -> Result<Rules, Error> {
    name::check_bucket(id)?;
    let types = Some(&bucket.allowed_mime_types).filter(|types| !types.is_empty());
    session.query(
        "insert into storage.buckets (id, name, public, file_size_limit, allowed_mime_types)
         values ($1, $1, $2, $3, $4)
         on conflict (id) do update set public = $2, file_size_limit = $3, allowed_mime_types = $4",
        &[
            id.into(),
            bucket.public.into(),
            i64::try_from(limit).ok().into(),
            types.map(|types| Array::of(Type::TEXT, types)).into(),
        ],
    )?;
    Rules::of(session, id)
}
