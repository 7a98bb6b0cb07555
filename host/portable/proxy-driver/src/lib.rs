//! Runs a packed app's guest for as long as a request takes.

use nodecell::portable::serving::{self, Setting, Turn};
use nodecell::process::lifecycle::{self, Launch, Step};
use wasip2::http::types::{IncomingRequest, ResponseOutparam};

wit_bindgen::generate!({
    path: ["../../../wit", "../wit"],
    world: "nodecell:portable/proxy-driver",
    with: { "wasi:http/types@0.2.12": wasip2::http::types },
    generate_all,
});
export!(Driver);
wasip2::http::proxy::export!(Driver);

struct Driver;

fn take_turns() {
    loop {
        let step = match serving::next() {
            Turn::StartFresh(Setting { args, env, native_stack }) => {
                fresh::start(&Launch { program: "node".into(), args, env, native_stack })
            }
            Turn::ResumeFresh(events) => fresh::resume(&events),
            Turn::ResumeLoaded(events) => lifecycle::resume(&events),
            Turn::Done => return,
        };
        match step {
            Step::Waiting(deadline) => serving::waiting(deadline),
            Step::Exited(status) => serving::exited(status),
        }
    }
}

impl exports::load::Guest for Driver {
    fn run() {
        take_turns();
    }
}

impl wasip2::exports::http::incoming_handler::Guest for Driver {
    fn handle(request: IncomingRequest, response: ResponseOutparam) {
        serving::begin(request, response, &wasi::cli::environment::get_environment());
        take_turns();
    }
}
