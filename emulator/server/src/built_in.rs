//! The folders that `build.rs` puts in the binary.

use emulator_platform::Folder;

/// The demo's project folder.
pub fn demo() -> Folder {
    include!(concat!(env!("OUT_DIR"), "/demo.rs"))
}

/// The project folder that `init` writes.
pub fn starter() -> Folder {
    include!(concat!(env!("OUT_DIR"), "/starter.rs"))
}

/// The demo's app, if it was built.
pub fn app() -> Folder {
    include!(concat!(env!("OUT_DIR"), "/app.rs"))
}

/// The console, if it was built.
pub fn console() -> Folder {
    include!(concat!(env!("OUT_DIR"), "/console.rs"))
}
