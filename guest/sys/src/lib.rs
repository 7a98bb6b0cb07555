//! What every guest shares: the `process` world's bindings and a thin layer over them.
//!
//! A guest implements [`lifecycle::Guest`], calls [`report_panics`] in `prepare`, and ends with
//! `sys::export!(Type with_types_in sys::bindings)`.

pub mod blocking;
pub mod clock;
mod errno;
pub mod random;

pub mod bindings {
    wit_bindgen::generate!({
        path: "../../wit",
        world: "process",
        generate_all,
        pub_export_macro: true,
    });
}

pub use bindings::export;
pub use bindings::exports::nodecell::process::lifecycle;
pub use bindings::nodecell::process::types::{Errno, Event, Fd, Pid, Readiness, Signal};
pub use bindings::nodecell::process::*;

pub const STDIN: Fd = 0;
pub const STDOUT: Fd = 1;
pub const STDERR: Fd = 2;

/// Makes a panic say what went wrong, since the trap that follows it cannot.
pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| {
        let _ = blocking::write_all(STDERR, format!("internal error: {panic}\n").as_bytes());
    }));
}
