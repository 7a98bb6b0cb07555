//! Runs a guest from `wasi:cli/run` to its end.

use nodecell::portable::control;
use nodecell::process::lifecycle::{self, Launch, Step};

wit_bindgen::generate!({ path: ["../../../wit", "../wit"], world: "nodecell:portable/command-driver", generate_all });

/// `nodecell export` finds this by its first word, and writes the names of the programs over it.
static PROGRAMS: [u8; 4096] = {
    let (mut blank, mark) = ([b' '; 4096], b"@nodecell-programs@");
    blank.split_at_mut(mark.len()).0.copy_from_slice(mark);
    blank
};

struct Driver;

impl wasip2::exports::cli::run::Guest for Driver {
    fn run() -> Result<(), ()> {
        let programs = str::from_utf8(std::hint::black_box(&PROGRAMS)).map_err(drop)?;
        let programs: Vec<_> = programs.split_ascii_whitespace().map(String::from).collect();
        let control::Setting { args, env, native_stack } = control::boot(&programs);
        let mut step = lifecycle::start(&Launch { program: programs[0].clone(), args, env, native_stack });
        loop {
            match step {
                Step::Waiting(deadline) => step = lifecycle::resume(&control::wait(deadline)),
                Step::Exited(0) => return Ok(()),
                Step::Exited(status) => control::exit(status),
            }
        }
    }
}

wasip2::cli::command::export!(Driver);
