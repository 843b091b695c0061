//! SQL/JSON paths.

pub(crate) fn normalize(_: &str) -> crate::Result<String> {
    Err(crate::Error::unsupported("jsonpath"))
}
