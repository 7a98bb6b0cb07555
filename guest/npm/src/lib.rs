//! The sandbox's `npm` and `npx`.

mod archive;
mod commands;
mod config;
mod error;
mod fetch;
mod files;
mod install;
mod json;
mod lockfile;
mod model;
mod output;
mod packing;
mod path;
mod progress;
mod resolve;
mod script;
mod session;
mod workspaces;

use sys::Event;
use sys::lifecycle::{Guest, Launch, Source, Step};

use crate::commands::Command;
use crate::config::{Arguments, Config};
use crate::error::{Error, Result};
use crate::install::crew;
use crate::output::Log;
use crate::session::{NPM_VERSION, Session};

struct Npm;

impl Guest for Npm {
    fn prepare(_: Vec<Source>) -> Result<Vec<String>, String> {
        sys::report_panics();
        Ok(vec!["npm".into(), "npx".into()])
    }

    fn start(launch: Launch) -> Step {
        let mut log = Log::Notices;
        let failure = run(launch, &mut log).err();
        Step::Exited(failure.inspect(|error| log.error(error)).map_or(0, |error| error.status))
    }

    fn resume(_: Vec<Event>) -> Step {
        unreachable!("`start` waits in `poll`, and returns only at the end")
    }
}

fn run(launch: Launch, log: &mut Log) -> Result<()> {
    if launch.args == [crew::HELPER] {
        return crew::serve();
    }
    let npx = launch.program == "npx";
    let Arguments { settings, mut words } = Arguments::parse(launch.args.get(1..).unwrap_or_default(), npx)?;
    let mut config = Config::default();
    config.add_beneath(settings);
    if config.is_on("version") {
        output::print(&format!("{NPM_VERSION}\n"));
        return Ok(());
    }
    if npx {
        words.insert(0, "exec".into());
    }
    let Some((name, words)) = words.split_first().filter(|(name, _)| *name != "help") else {
        output::print(&commands::help());
        return if words.is_empty() && !config.is_on("help") { Err(Error::silent(1)) } else { Ok(()) };
    };
    let command = Command::find(name)?;
    if config.is_on("help") {
        output::print(&command.usage());
        return Ok(());
    }
    let session = Session::new(command.name(), config, launch.env.into_iter().collect())?;
    *log = session.log;
    (command.run)(&session, words)
}

sys::export!(Npm with_types_in sys::bindings);
