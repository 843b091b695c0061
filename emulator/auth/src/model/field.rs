//! How Rust values are read from and written to columns.

use std::net::IpAddr;
use std::ops::{Add, Deref, DerefMut};
use std::time::Duration;

use emulator_types::Value;
use jiff::Timestamp;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value as Json};
use uuid::Uuid;

/// The type of a record's field.
pub(crate) trait Field: Sized {
    /// `None` if this type cannot hold the value, as a `String` cannot hold NULL.
    fn read(value: &Value) -> Option<Self>;
    fn write(&self) -> Value;
}

macro_rules! plain_fields {
    ($($ty:ty => $accessor:ident),*) => {$(
        impl Field for $ty {
            fn read(value: &Value) -> Option<Self> {
                value.$accessor().map(Into::into)
            }

            fn write(&self) -> Value {
                self.to_owned().into()
            }
        }
    )*};
}

plain_fields!(bool => as_bool, i64 => as_int, Uuid => as_uuid, String => as_text, Vec<u8> => as_bytes);

impl Field for IpAddr {
    fn read(value: &Value) -> Option<Self> {
        value.as_inet()?.to_string().parse().ok()
    }

    fn write(&self) -> Value {
        self.to_string().into()
    }
}

impl<T: Field> Field for Option<T> {
    fn read(value: &Value) -> Option<Self> {
        if value.is_null() {
            Some(None)
        } else {
            T::read(value).map(Some)
        }
    }

    fn write(&self) -> Value {
        self.as_ref().map_or(Value::Null, T::write)
    }
}

/// Text that is NULL in the database when it is empty, such as a user's phone number.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct OptionalText(String);

impl OptionalText {
    pub(crate) fn is_absent(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn is_present(&self) -> bool {
        !self.0.is_empty()
    }
}

impl From<&str> for OptionalText {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl Deref for OptionalText {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Field for OptionalText {
    fn read(value: &Value) -> Option<Self> {
        Option::read(value).map(|text| Self(text.unwrap_or_default()))
    }

    fn write(&self) -> Value {
        self.is_present().then_some(&self.0).into()
    }
}

/// A JSON object. NULL reads as an empty one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Metadata(pub Map<String, Json>);

impl Metadata {
    /// The members of `object`.
    pub(crate) fn of(object: Json) -> Self {
        match object {
            Json::Object(members) => Self(members),
            _ => Self::default(),
        }
    }

    /// Merges one level deep. A null deletes its key.
    pub(crate) fn merge(&mut self, updates: &Metadata) {
        for (key, value) in updates.iter() {
            if value.is_null() {
                self.shift_remove(key);
            } else {
                self.insert(key.clone(), value.clone());
            }
        }
    }
}

impl Deref for Metadata {
    type Target = Map<String, Json>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Metadata {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl Field for Json {
    fn read(value: &Value) -> Option<Self> {
        match value {
            Value::Jsonb(document) => Some(document.to_serde()),
            Value::Json(text) => serde_json::from_str(text).ok(),
            _ => Some(Json::Null),
        }
    }

    /// As text, which the engine reads into a `json` or a `jsonb` column alike.
    fn write(&self) -> Value {
        self.to_string().into()
    }
}

impl Field for Metadata {
    fn read(value: &Value) -> Option<Self> {
        let json = Json::read(value)?;
        (json.is_object() || json.is_null()).then(|| Self::of(json))
    }

    fn write(&self) -> Value {
        serde_json::to_string(&self.0).ok().into()
    }
}

/// Microseconds since the Unix epoch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Time(pub i64);

impl Time {
    pub(crate) fn unix_seconds(self) -> i64 {
        self.0.div_euclid(1_000_000)
    }
}

impl Add<Duration> for Time {
    type Output = Time;

    fn add(self, span: Duration) -> Time {
        Time(
            self.0
                .saturating_add(i64::try_from(span.as_micros()).unwrap_or(i64::MAX)),
        )
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let limit = if self.0 < 0 {
            Timestamp::MIN
        } else {
            Timestamp::MAX
        };
        serializer.collect_str(&Timestamp::from_microsecond(self.0).unwrap_or(limit))
    }
}

impl Field for Time {
    fn read(value: &Value) -> Option<Self> {
        value.as_timestamp().map(Time)
    }

    fn write(&self) -> Value {
        Value::TimestampTz(self.0)
    }
}

impl From<Time> for Value {
    fn from(time: Time) -> Value {
        time.write()
    }
}
