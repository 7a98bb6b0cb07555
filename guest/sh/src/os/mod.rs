//! What stands between the kernel and the many would-be processes that share this one.

mod context;
pub mod executor;
mod file;
pub mod paths;
pub mod process;
pub mod signals;
pub mod stack;
pub mod variables;

pub use context::Context;
pub use file::{Blocking, File};
