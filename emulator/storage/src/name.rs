//! The names of buckets and objects.

use emulator_types::Value;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value as Json;

use crate::error::{Error, Result};

const PLACEHOLDER: &str = ".emptyFolderPlaceholder";

fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_!.*'() &$=@;:+,?-".contains(c)
}

/// Escapes all but the unreserved characters of RFC 3986.
pub(crate) fn url_encode(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'-')
        .remove(b'_')
        .remove(b'.')
        .remove(b'~');
    utf8_percent_encode(text, RESERVED).to_string()
}

pub(crate) fn check_bucket(name: &str) -> Result<()> {
    if (1..=100).contains(&name.len()) && name.chars().all(is_name_character) {
        Ok(())
    } else {
        Err(invalid_bucket())
    }
}

pub(crate) fn invalid_bucket() -> Error {
    Error::new(400, "InvalidBucketName", "Bucket name invalid").named("Invalid Input")
}

/// A bucket and a key within it, both of which Supabase would accept. It prints as `bucket/key`.
#[derive(Clone, Debug)]
pub(crate) struct ObjectName {
    bucket: String,
    key: String,
    /// The version that the caller asks for. Only an object's newest is kept.
    version: Option<String>,
}

impl ObjectName {
    pub(crate) fn new(bucket: &str, key: &str) -> Result<Self> {
        check_bucket(bucket)?;
        if key.is_empty() || !key.chars().all(|c| c == '/' || is_name_character(c)) {
            return Err(Error::new(400, "InvalidKey", format!("Invalid key: {key}")));
        }
        Ok(Self {
            bucket: bucket.to_owned(),
            key: key.to_owned(),
            version: None,
        })
    }

    /// The same name, for one version or else for any.
    pub(crate) fn at(self, version: Option<&str>) -> Self {
        let version = version.filter(|it| !it.is_empty()).map(str::to_owned);
        Self { version, ..self }
    }

    /// Whether the row with this name is of the version that was asked for.
    pub(crate) fn admits(&self, row: &Json) -> bool {
        self.version.as_ref().is_none_or(|it| row["version"] == *it)
    }

    pub(crate) fn bucket(&self) -> &str {
        &self.bucket
    }

    pub(crate) fn key(&self) -> &str {
        &self.key
    }

    /// The values for `bucket_id = $1 and name = $2`.
    pub(crate) fn values(&self) -> [Value; 2] {
        [self.bucket().into(), self.key().into()]
    }

    /// Whether this is the empty file with which Supabase's dashboard keeps a folder in being.
    pub(crate) fn is_folder_placeholder(&self) -> bool {
        self.key.ends_with(PLACEHOLDER)
    }

    /// That file, for a key that ends in `/`.
    pub(crate) fn folder_placeholder(mut self) -> Self {
        self.key += PLACEHOLDER;
        self
    }
}

impl std::fmt::Display for ObjectName {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.bucket, self.key)
    }
}
