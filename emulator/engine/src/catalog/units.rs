//! The units in which settings are written, such as `min` and `kB`.

/// Units, largest first, each with its size in milliseconds or kilobytes.
pub type Units = &'static [(&'static str, f64)];

pub const TIME: Units = &[
    ("d", 86_400e3),
    ("h", 3_600e3),
    ("min", 60e3),
    ("s", 1e3),
    ("ms", 1.0),
    ("us", 1e-3),
];
pub const MEMORY: Units = &[
    ("TB", 1_073_741_824.0),
    ("GB", 1_048_576.0),
    ("MB", 1024.0),
    ("kB", 1.0),
    ("B", 1.0 / 1024.0),
];
