//! Order, equality and hashing of values.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use crate::Value;

/// The order of ORDER BY, with NULL last and text in ICU's en-US order.
pub fn compare(a: &Value, b: &Value) -> Ordering {
    todo!()
}

/// As [`compare`], with text in byte order: for `COLLATE "C"` and the type `name`.
pub fn compare_bytewise(a: &Value, b: &Value) -> Ordering {
    todo!()
}

impl PartialEq for Value {
    fn eq(&self, other: &Value) -> bool {
        todo!()
    }
}
impl Eq for Value {}
impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Value) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
impl Ord for Value {
    fn cmp(&self, other: &Value) -> Ordering {
        compare(self, other)
    }
}
impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        todo!()
    }
}
