//! `sh`, `bash` and the utilities.
//!
//! There is no `fork`. Subshells, pipeline stages and most utilities are futures in this process,
//! each with a [`os::Context`] of its own; only what needs a pid becomes a process.

mod builtins;
mod interactive;
mod os;
mod shell;
mod tools;

use sys::Event;
use sys::lifecycle::{Guest, Launch, Source, Step};

struct Programs;

impl Guest for Programs {
    fn prepare(_: Vec<Source>) -> Result<Vec<String>, String> {
        sys::report_panics();
        Ok(["sh", "bash"].into_iter().chain(tools::names()).map(String::from).collect())
    }

    fn start(launch: Launch) -> Step {
        os::stack::set_budget(launch.native_stack);
        let context = os::Context::inherited(launch.env);
        os::executor::start(match tools::find(&launch.program) {
            Some(tool) => Box::pin(tool.main(context, launch.args)),
            None => Box::pin(shell::main(context, launch.program == "bash", launch.args)),
        })
    }

    fn resume(_: Vec<Event>) -> Step {
        os::executor::resume()
    }
}

sys::export!(Programs with_types_in sys::bindings);
