//! The `nodecell` command.

mod failure;
mod mounts;
mod network;
mod options;
mod run;
mod signals;
mod units;

use std::process::ExitCode;

use crate::options::Options;

fn main() -> ExitCode {
    ExitCode::from(Options::from_command_line().and_then(run::run).unwrap_or_else(|error| failure::report(&error)))
}
