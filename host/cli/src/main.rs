//! The `nodecell` command.

mod export;
mod failure;
mod mounts;
mod network;
mod options;
mod pack;
mod run;
mod signals;
mod units;

use std::process::ExitCode;

use crate::options::Options;

fn main() -> ExitCode {
    let outcome = match std::env::args_os().nth(1) {
        Some(word) if word == "export" => export::run(),
        Some(word) if word == "pack" => pack::run(),
        _ => Options::from_command_line().and_then(run::run),
    };
    ExitCode::from(outcome.unwrap_or_else(|error| failure::report(&error)))
}
