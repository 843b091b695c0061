//! Bit strings.

#[derive(Clone, Debug)]
pub struct Bits;
