//! Full-text search.

#[derive(Clone, Debug)]
pub struct TsVector;
#[derive(Clone, Debug)]
pub struct TsQuery;
