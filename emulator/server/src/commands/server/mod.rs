//! The commands that run a server, or ask after one.

pub mod background;
pub mod exec;
pub mod functions;
mod listen;
pub mod mutate;
mod processes;
pub mod serve;
pub mod show;
mod signals;
pub mod status;
#[cfg(windows)]
mod windows;
