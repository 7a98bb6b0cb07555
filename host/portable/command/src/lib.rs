//! The services of a WASI command: its preopened directories, its sockets and its standard streams.

mod boot;
mod files;
mod net;
mod stdio;

use nodecell_services::{Surroundings, process, wait};

use self::exports::nodecell::portable::control::{Event, Guest, Setting};
use self::exports::nodecell::process::types::Readiness;

wit_bindgen::generate!({ path: ["../../../wit", "../wit"], world: "nodecell:portable/command", generate_all });
export!(Control);

struct Control;

impl Guest for Control {
    fn boot(programs: Vec<String>) -> Setting {
        boot::boot(&programs)
    }

    fn wait(deadline: Option<u64>) -> Vec<Event> {
        let events = wait(deadline, || process().take_events()).into_iter();
        events
            .map(|event| Event { fd: event.fd, readiness: Readiness::from_bits_retain(event.readiness.bits()) })
            .collect()
    }

    fn exit(status: u8) {
        boot::Wasi.exit(status)
    }
}
