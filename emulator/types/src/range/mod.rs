//! Ranges.

#[derive(Clone, Debug)]
pub struct Range;
#[derive(Clone, Debug)]
pub struct Multirange;
