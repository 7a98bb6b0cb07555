//! The kernel of a nodecell sandbox: processes, descriptors, files and a network, as `wit/` states
//! them.
//!
//! It makes no OS call and never blocks, so it also compiles to single-threaded wasm. A host brings
//! the executables through [`Host`], runs each [`Process`], and is told through a [`Driver`] when
//! one has something to do.

pub mod budget;
mod channel;
mod description;
mod descriptors;
pub mod errno;
mod exec;
pub mod image;
mod kernel;
pub mod net;
mod pipe;
mod process;
mod signal;
pub mod terminal;
#[cfg(test)]
mod tests;
pub mod vfs;
mod wake;

pub use description::{Description, Handle, Kind, downcast};
pub use descriptors::Fd;
pub use errno::Errno;
pub use kernel::{Budgets, Command, Executable, Grouping, Host, Kernel, Launch};
pub use process::{Driver, Ending, Event, Exit, ExitStatus, Identity, Pid, Process, Target};
pub use signal::{Disposition, Signal};
pub use wake::{Listener, Listeners, Readiness};
