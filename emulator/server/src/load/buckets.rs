//! The buckets of `config.toml`.

use emulator_platform::config::Bucket;
use emulator_platform::{Config, Sandbox};

use super::{Record, as_postgres};
use crate::failure::Result;
use crate::project::digest;

/// Makes every bucket of `config.toml`, and uploads its files again.
pub fn seed_all_buckets(sandbox: &Sandbox, config: &Config) -> Result<()> {
    seed_buckets(sandbox, config, &Record::default())
}

/// Makes the buckets of `config.toml` that are new or changed since the record.
pub(super) fn seed_buckets(sandbox: &Sandbox, config: &Config, record: &Record) -> Result<()> {
    let digest_of = |bucket: &Bucket| {
        let settings = (
            bucket.public,
            bucket.file_size_limit,
            &bucket.allowed_mime_types,
            &bucket.objects_path,
        );
        digest(serde_json::json!(settings).to_string().as_bytes())
    };
    let mut changed = config.clone();
    changed
        .storage
        .buckets
        .retain(|id, bucket| record.buckets.get(id) != Some(&digest_of(bucket)));
    if changed.storage.buckets.is_empty() {
        return Ok(());
    }
    for (id, bucket) in &mut changed.storage.buckets {
        if record.buckets.contains_key(id) {
            // Its objects were uploaded once, and may have been replaced since.
            bucket.objects_path = None;
        }
    }
    let digests = config
        .storage
        .buckets
        .iter()
        .map(|(id, bucket)| (id.clone(), digest_of(bucket)));
    as_postgres(&sandbox.database, |session| {
        emulator_storage::seed_buckets(session, &sandbox.files, &changed)?;
        Ok(Record::change(session, |record| {
            record.buckets.extend(digests)
        })?)
    })
}
