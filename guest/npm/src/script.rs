//! Runs a package's scripts in a shell, with the variables and `PATH` that npm gives them.

use serde_json::Value;
use sys::kernel::{self, Command, Disposition, ExitStatus, Grouping};
use sys::vfs::{self, OpenFlags};
use sys::{Errno, Event, Fd, Readiness, STDERR, STDIN, STDOUT, Signal, pipes};

use crate::config::Environment;
use crate::error::{During, Error, Result};
use crate::json::{self, Object};
use crate::session::{NPM_VERSION, PROGRAMS, Session};
use crate::{output, path};

const SIGINT: Signal = 2;
const SIGTERM: Signal = 15;

/// How much of a hidden script's output is kept, from its end, to explain a failure.
const KEPT_OUTPUT: usize = 64 * 1024;

pub struct Script<'a> {
    pub session: &'a Session,
    pub folder: &'a str,
    pub manifest: &'a Object,
    /// The script's name.
    pub event: &'a str,
    pub line: &'a str,
    pub arguments: &'a [String],
    /// Folders to search before the `node_modules/.bin` ones.
    pub programs: &'a [String],
}

pub fn find<'a>(manifest: &'a Object, event: &str) -> Option<&'a str> {
    manifest.get("scripts")?.get(event)?.as_str()
}

/// Runs those of `events` that the package has a script for, unless scripts are switched off.
pub fn run_hooks(session: &Session, folder: &str, manifest: &Object, events: &[&str]) -> Result<()> {
    for event in events.iter().filter(|_| !session.config.is_on("ignore-scripts")) {
        if let Some(line) = find(manifest, event) {
            let script = Script::new(session, folder, manifest, event, line);
            script.announce();
            script.run().map_err(|error| script.explain(error, ""))?;
        }
    }
    Ok(())
}

impl<'a> Script<'a> {
    pub fn new(session: &'a Session, folder: &'a str, manifest: &'a Object, event: &'a str, line: &'a str) -> Self {
        Self { session, folder, manifest, event, line, arguments: &[], programs: &[] }
    }

    pub fn announce(&self) {
        let id = match (json::text(self.manifest, "name"), json::text(self.manifest, "version")) {
            (Some(name), Some(version)) => format!("{name}@{version} "),
            _ => String::new(),
        };
        let line = self.line.trim().replace('\n', "\n> ");
        let arguments: String = self.arguments.iter().map(|argument| format!(" {argument}")).collect();
        self.session.log.say(&format!("\n> {id}{}\n> {line}{arguments}\n\n", self.event));
    }

    /// Runs the script on this process's own input and output, and passes signals on to it.
    pub fn run(&self) -> Result<()> {
        let handle = |disposition| [SIGINT, SIGTERM].map(|signal| kernel::set_disposition(signal, disposition));
        let signals = kernel::open_signals().during("open", "signals")?;
        let _ = handle(Disposition::Catch);
        let status = self.spawn([STDIN, STDOUT, STDERR]).and_then(|child| wait(child, Some(signals)));
        let _ = (handle(Disposition::Default), pipes::close(signals));
        let status = status?;
        if let ExitStatus::Signalled(signal) = status {
            // Ending the same way tells a shell that the user interrupted.
            let _ = kernel::kill(kernel::whoami().pid as i32, signal);
        }
        outcome(status)
    }

    /// Runs the script with no input, and shows its output only if it fails.
    pub fn run_hidden(&self) -> Result<()> {
        let null = vfs::open("/dev/null", OpenFlags::READ, 0).during("open", "/dev/null")?;
        let (reader, writer) = pipes::pipe().during("pipe", self.folder)?;
        let child = self.spawn([null, writer, writer]);
        let _ = (pipes::close(null), pipes::close(writer));
        let mut said = Vec::new();
        let status = child.and_then(|child| {
            // A process that the script leaves behind may hold the pipe, so the end of input is not awaited.
            loop {
                let ready = pipes::poll(&[readable(reader), readable(child.exit)], None);
                match pipes::read(reader, KEPT_OUTPUT as u32) {
                    Ok(bytes) if !bytes.is_empty() => said.extend(bytes),
                    Err(Errno::Eagain) if ready.iter().all(|event| event.fd == reader) => {}
                    _ => break wait(child, None),
                }
                said.drain(..said.len().saturating_sub(KEPT_OUTPUT));
            }
        });
        let _ = pipes::close(reader);
        outcome(status?).map_err(|error| self.explain(error, &String::from_utf8_lossy(&said)))
    }

    /// Turns the bare status of a failed script into a message.
    pub fn explain(&self, error: Error, said: &str) -> Error {
        if !error.message.is_empty() {
            return error;
        }
        let message = format!("path {}\ncommand failed\ncommand sh -c {}\n{said}", self.folder, self.line);
        Error { code: error.status.to_string(), message: message.trim_end().into(), status: error.status }
    }

    fn spawn(&self, descriptors: [Fd; 3]) -> Result<kernel::Child> {
        let shell = self.session.config.get("script-shell").unwrap_or("/bin/sh");
        let arguments: String = self.arguments.iter().map(|argument| format!(" {}", quote(argument))).collect();
        let command = Command {
            file: shell.into(),
            args: vec![path::file_name(shell).into(), "-c".into(), format!("{}{arguments}", self.line)],
            env: self.environment().into_iter().collect(),
            cwd: Some(self.folder.into()),
            descriptors: descriptors.map(|fd| pipes::kind(fd).is_ok().then_some(fd)).into(),
            grouping: Grouping::Inherit,
        };
        kernel::spawn(&command).during("spawn", shell)
    }

    fn environment(&self) -> Environment {
        let session = self.session;
        let mut environment = session.environment.clone();
        environment.extend(session.config.variables());
        for key in ["name", "version", "config", "engines", "bin"] {
            if let Some(value) = self.manifest.get(key) {
                flatten(format!("npm_package_{key}"), value, &mut environment);
            }
        }
        let bins = path::ancestors(self.folder).map(|folder| path::resolve(folder, "node_modules/.bin"));
        let search = self.programs.iter().cloned().chain(bins).chain(environment.get("PATH").cloned());
        let search = search.collect::<Vec<_>>().join(":");
        let node = format!("{PROGRAMS}/node");
        let variables = [
            ("INIT_CWD", session.cwd.clone()),
            ("NODE", node.clone()),
            ("PATH", search),
            ("npm_command", session.command.into()),
            ("npm_config_cache", format!("{}/.npm", session.home())),
            ("npm_config_global_prefix", session.global_prefix.clone()),
            ("npm_config_local_prefix", session.root.clone()),
            ("npm_config_npm_version", NPM_VERSION.into()),
            ("npm_config_prefix", session.global_prefix.clone()),
            ("npm_config_user_agent", session.user_agent()),
            ("npm_config_userconfig", session.user_npmrc()),
            ("npm_execpath", format!("{PROGRAMS}/npm")),
            ("npm_lifecycle_event", self.event.into()),
            ("npm_lifecycle_script", self.line.into()),
            ("npm_node_execpath", node),
            ("npm_package_json", path::resolve(self.folder, "package.json")),
        ];
        environment.extend(variables.map(|(name, value)| (name.to_owned(), value)));
        environment.extend(session.config.get("node-options").map(|options| ("NODE_OPTIONS".into(), options.into())));
        environment
    }
}

fn flatten(name: String, value: &Value, environment: &mut Environment) {
    let text = match value {
        Value::Object(fields) => {
            return fields.iter().for_each(|(key, field)| flatten(format!("{name}_{key}"), field, environment));
        }
        Value::Array(items) => {
            return items.iter().enumerate().for_each(|(at, item)| flatten(format!("{name}_{at}"), item, environment));
        }
        Value::Null | Value::Bool(false) => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    environment.insert(name, text);
}

/// `word` as a shell reads it back unchanged.
pub fn quote(word: &str) -> String {
    let is_plain =
        !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./:@,+".contains(&byte));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

pub fn readable(fd: Fd) -> Event {
    Event { fd, readiness: Readiness::READABLE }
}

fn wait(child: kernel::Child, signals: Option<Fd>) -> Result<ExitStatus> {
    let events: Vec<_> = signals.into_iter().chain([child.exit]).map(readable).collect();
    loop {
        pipes::poll(&events, None);
        for signal in kernel::take_signals() {
            // A terminal has already sent its Ctrl+C to the whole group.
            if signal != SIGINT || !output::is_terminal(STDIN) {
                let _ = kernel::kill(child.pid as i32, signal);
            }
        }
        match kernel::wait(child.exit) {
            Err(Errno::Eagain) => {}
            ended => return pipes::close(child.exit).and(ended).during("wait", "sh"),
        }
    }
}

fn outcome(status: ExitStatus) -> Result<()> {
    match status {
        ExitStatus::Exited(0) => Ok(()),
        ExitStatus::Exited(status) => Err(Error::silent(status)),
        ExitStatus::Signalled(signal) => Err(Error::silent(128 + signal)),
    }
}
