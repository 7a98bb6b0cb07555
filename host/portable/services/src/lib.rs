//! Serves a guest's imports from plain WASI 0.2, with the kernel that the native host uses.
//!
//! There is one process and one thread. The WASI host is the sandbox: what it grants, the guest has.

mod boot;
mod files;
mod imports;
mod net;
mod reactor;
mod stdio;

use std::sync::{Arc, OnceLock};

use nodecell_kernel::{ExitStatus, Process};

mod generated {
    use crate::imports::Services;

    wit_bindgen::generate!({ path: ["../../../wit", "../wit"], world: "nodecell:portable/services", generate_all });
    export!(Services);
}

static PROCESS: OnceLock<Arc<Process>> = OnceLock::new();

/// The one process.
pub fn process() -> &'static Process {
    PROCESS.get().expect("the driver boots before it starts the guest")
}

fn exit(status: u8) -> ! {
    wasip2::cli::exit::exit_with_code(status);
    unreachable!("the host does not return from an exit")
}

/// Exits if a signal has ended the process.
fn obey_signals() {
    if process().has_ended() {
        exit(match process().exit().ending().map(|ending| ending.status) {
            Some(ExitStatus::Exited(status)) => status,
            Some(ExitStatus::Signalled(signal)) => 128 + signal.number(),
            None => 1,
        });
    }
}
