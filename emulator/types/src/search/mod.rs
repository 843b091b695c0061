//! Full-text search.

use crate::{Error, Result};

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct TsVector(String);
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct TsQuery(String);
impl TsVector {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        Ok(Self(text.into()))
    }
}
impl TsQuery {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        Ok(Self(text.into()))
    }
}
impl std::fmt::Display for TsVector {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}
impl std::fmt::Display for TsQuery {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}
pub(crate) fn configuration_oid(_: &str) -> Result<u32> {
    Err(Error::unsupported("regconfig"))
}
pub(crate) fn configuration_name(_: u32) -> Option<&'static str> {
    None
}
