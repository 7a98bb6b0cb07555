//! `npm run`, and the commands that stand for one script.

use serde_json::Value;

use crate::error::{Error, Result};
use crate::script::{self, Script};
use crate::session::Session;
use crate::workspaces::Workspace;
use crate::{files, json, output};

pub fn run(session: &Session, words: &[String]) -> Result<()> {
    match words.split_first() {
        Some((event, arguments)) => run_everywhere(session, event, arguments),
        None => list(session),
    }
}

/// `npm start`, `stop`, `restart` and `test`.
pub fn shorthand(session: &Session, arguments: &[String]) -> Result<()> {
    run_everywhere(session, session.command, arguments)
}

fn run_everywhere(session: &Session, event: &str, arguments: &[String]) -> Result<()> {
    let mut outcome = Ok(());
    for package in session.selected()? {
        match run_in(session, &package, event, arguments) {
            Err(error) if package.folder != session.root => {
                let context = format!("Lifecycle script `{event}` failed in the workspace {}", package.name);
                session.log.error(&Error::new("", context).with_line(&error.message));
                outcome = Err(Error::silent(error.status));
            }
            result => outcome = result.and(outcome),
        }
    }
    outcome
}

fn run_in(session: &Session, package: &Workspace, event: &str, arguments: &[String]) -> Result<()> {
    let manifest = &package.manifest.fields;
    let built_in = || match event {
        "env" => Some("env"),
        "restart" => Some("npm stop --if-present && npm start"),
        "start" if files::is_file(&format!("{}/server.js", package.folder)) => Some("node server.js"),
        _ => None,
    };
    let Some(line) = script::find(manifest, event).or_else(built_in) else {
        let message = format!("Missing script: \"{event}\"\n\nTo see a list of scripts, run:\n  npm run");
        return if session.config.is_on("if-present") { Ok(()) } else { Err(Error::new("", message)) };
    };
    let hook = |name| script::find(manifest, name).filter(|_| !session.config.is_on("ignore-scripts"));
    let (before, after) = (format!("pre{event}"), format!("post{event}"));
    let steps =
        [(before.as_str(), hook(&before), &[][..]), (event, Some(line), arguments), (&after, hook(&after), &[])];
    for (event, line, arguments) in steps {
        if let Some(line) = line.filter(|line| !line.is_empty()) {
            let script = Script { arguments, ..Script::new(session, &package.folder, manifest, event, line) };
            script.announce();
            script.run()?;
        }
    }
    Ok(())
}

fn list(session: &Session) -> Result<()> {
    const LIFECYCLE: [&str; 10] =
        ["install", "pack", "prepare", "publish", "restart", "start", "stop", "test", "uninstall", "version"];
    let is_lifecycle = |name: &str| {
        let stem = name.strip_prefix("pre").or(name.strip_prefix("post")).unwrap_or(name);
        name == "prepublishOnly" || LIFECYCLE.contains(&name) || LIFECYCLE.contains(&stem)
    };
    for package in session.selected()? {
        let scripts = package.manifest.fields.get("scripts");
        if session.config.is_on("json") {
            output::print(&json::pretty(scripts.unwrap_or(&Value::Object(Default::default()))));
            continue;
        }
        let version = json::text(&package.manifest.fields, "version").map(|version| format!("@{version}"));
        let id = format!("{}{}", package.name, version.unwrap_or_default());
        let [lifecycle, others] = [true, false].map(|wanted| {
            let chosen = json::pairs(scripts).filter(|(name, _)| is_lifecycle(name) == wanted);
            chosen.map(|(name, line)| format!("  {name}\n    {line}\n")).collect::<String>()
        });
        session.log.say(&match (lifecycle.is_empty(), others.is_empty()) {
            (true, true) => String::new(),
            (true, false) => format!("Scripts available in {id} via `npm run`:\n{others}"),
            (false, true) => format!("Lifecycle scripts included in {id}:\n{lifecycle}"),
            (false, false) => {
                format!("Lifecycle scripts included in {id}:\n{lifecycle}available via `npm run`:\n{others}")
            }
        });
    }
    Ok(())
}
