//! The commands, by name.

mod exec;
mod run;

use crate::error::{Error, Result};
use crate::session::Session;

pub struct Command {
    /// Its name, then its aliases.
    names: &'static str,
    usage: &'static str,
    pub run: fn(&Session, &[String]) -> Result<()>,
}

const fn command(names: &'static str, usage: &'static str, run: fn(&Session, &[String]) -> Result<()>) -> Command {
    Command { names, usage, run }
}

const COMMANDS: &[Command] = &[
    command("run run-script rum urn", "[SCRIPT] [--if-present] [-- ARG...]", run::run),
    command("start", "[-- ARG...]", run::shorthand),
    command("stop", "[-- ARG...]", run::shorthand),
    command("restart", "[-- ARG...]", run::shorthand),
    command("test t tst", "[-- ARG...]", run::shorthand),
    command("exec x", "[--package SPEC] [--yes] -- COMMAND [ARG...]", exec::exec),
];

impl Command {
    pub fn find(name: &str) -> Result<&'static Self> {
        COMMANDS.iter().find(|command| command.names.split(' ').any(|alias| alias == name)).ok_or_else(|| {
            Error::usage(format!("The sandbox's npm has no command \"{name}\"."))
                .with_line(format!("`npm help` lists its commands, and `npm run {name}` runs a script of that name."))
        })
    }

    pub fn name(&self) -> &'static str {
        self.names.split(' ').next().unwrap_or_default()
    }

    pub fn usage(&self) -> String {
        format!("npm {} {}", self.name(), self.usage).trim_end().to_owned() + "\n"
    }
}

pub fn help() -> String {
    COMMANDS.iter().fold("Usage:\n".into(), |text, command| text + "  " + &command.usage())
}
