//! Network addresses.

#[derive(Clone, Copy, Debug)]
pub struct Inet;
