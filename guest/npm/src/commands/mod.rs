//! The commands, by name.

mod exec;
mod init;
mod install;
mod list;
mod pack;
mod run;
mod settings;
mod view;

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
    command(
        "install i add in ins inst insta instal isnt isnta isntal isntall",
        "[SPEC...] [-D|-O|-E|-g|--no-save] [--omit KIND]",
        install::install,
    ),
    command("ci clean-install ic install-clean isntall-clean", "[--omit KIND]", install::ci),
    command("uninstall remove rm r un unlink", "NAME...", install::uninstall),
    command("update up upgrade udpate", "[NAME...]", install::update),
    command("prune", "[--omit KIND]", install::prune),
    command("rebuild rb", "[NAME...]", install::rebuild),
    command("ls list la ll", "[NAME...] [--all|--depth N] [--json|--parseable]", list::list),
    command("outdated", "[NAME...] [--json]", list::outdated),
    command("view info show v", "[SPEC] [FIELD...] [--json]", view::view),
    command("pack", "[SPEC...] [--pack-destination FOLDER] [--dry-run] [--json]", pack::pack),
    command("init create innit", "[-y | STARTER[@VERSION] [-- ARG...]]", init::init),
    command("run run-script rum urn", "[SCRIPT] [--if-present] [-- ARG...]", run::run),
    command("start", "[-- ARG...]", run::shorthand),
    command("stop", "[-- ARG...]", run::shorthand),
    command("restart", "[-- ARG...]", run::shorthand),
    command("test t tst", "[-- ARG...]", run::shorthand),
    command("exec x", "[--package SPEC] [--yes] -- COMMAND [ARG...]", exec::exec),
    command("config c", "get KEY | set KEY=VALUE | delete KEY | list", settings::config),
    command("pkg", "get [KEY...] | set KEY=VALUE... | delete KEY...", settings::pkg),
    command("prefix", "[-g]", settings::prefix),
    command("root", "[-g]", settings::root),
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
