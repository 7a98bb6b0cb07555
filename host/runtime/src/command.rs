//! Starting a command in a sandbox.

use std::collections::BTreeMap;

use nodecell_kernel::terminal::WindowSize;
use nodecell_kernel::vfs::Caller;
use nodecell_kernel::{Errno, Grouping, Handle};

use crate::stdio::{self, Standard};
use crate::{Child, Error, Output, Sandbox, Stream};

/// What one of a command's standard streams is connected to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stdio {
    /// A [`Stream`] of the [`Child`].
    Piped,
    /// `/dev/null`.
    Null,
    /// The host process's own. If that is a terminal, see [`HostTerminal`](crate::HostTerminal).
    Inherit,
}

/// One end each of stdin, stdout and stderr.
type Ends = [Option<Handle>; 3];

/// A command to run, made by [`Sandbox::command`].
#[derive(Clone)]
pub struct Command<'sandbox> {
    sandbox: &'sandbox Sandbox,
    /// The program, then its arguments.
    args: Vec<String>,
    env: BTreeMap<String, String>,
    cwd: String,
    stdio: [Stdio; 3],
    terminal: Option<WindowSize>,
}

impl<'sandbox> Command<'sandbox> {
    pub(crate) fn new(sandbox: &'sandbox Sandbox, program: String) -> Self {
        let env = sandbox.env.clone();
        Self { sandbox, args: vec![program], env, cwd: "/".into(), stdio: [Stdio::Piped; 3], terminal: None }
    }

    pub fn arg(&mut self, arg: impl Into<String>) -> &mut Self {
        self.args([arg])
    }

    pub fn args(&mut self, args: impl IntoIterator<Item = impl Into<String>>) -> &mut Self {
        self.args.extend(args.into_iter().map(Into::into));
        self
    }

    /// Sets a variable, on top of the sandbox's.
    pub fn env(&mut self, name: impl Into<String>, value: impl Into<String>) -> &mut Self {
        self.env.insert(name.into(), value.into());
        self
    }

    /// The working directory, `/` by default.
    pub fn cwd(&mut self, path: impl Into<String>) -> &mut Self {
        self.cwd = path.into();
        self
    }

    /// Piped by default.
    pub fn stdin(&mut self, stdio: Stdio) -> &mut Self {
        self.stdio[0] = stdio;
        self
    }

    /// Piped by default.
    pub fn stdout(&mut self, stdio: Stdio) -> &mut Self {
        self.stdio[1] = stdio;
        self
    }

    /// Piped by default.
    pub fn stderr(&mut self, stdio: Stdio) -> &mut Self {
        self.stdio[2] = stdio;
        self
    }

    /// Runs the command on a new pseudo-terminal. The child's `stdin` is then the keyboard, its
    /// `stdout` is the screen, and it has no `stderr`.
    pub fn terminal(&mut self, size: WindowSize) -> &mut Self {
        self.env.entry("TERM".into()).or_insert_with(|| "xterm-256color".into());
        self.terminal = Some(size);
        self
    }

    /// Starts the command, as the leader of a new process group.
    pub fn spawn(&self) -> Result<Child, Error> {
        let Sandbox { kernel, machine, .. } = self.sandbox;
        let cwd = kernel.vfs().enter_directory(Caller::ROOT, &self.cwd);
        let cwd = cwd.map_err(|errno| Error::File { path: self.cwd.clone(), errno })?;
        let started = self.connect().and_then(|(theirs, ours)| {
            let terminal = ours.iter().chain(&theirs).flatten().find(|handle| handle.terminal().is_some()).cloned();
            let mut env = self.env.clone();
            env.insert("PWD".into(), cwd.clone());
            let command = nodecell_kernel::Command {
                file: self.args[0].clone(),
                args: self.args.clone(),
                env: env.into_iter().collect(),
                cwd: Some(cwd),
                descriptors: theirs.into(),
                grouping: Grouping::Lead,
            };
            let [stdin, stdout, stderr] = ours;
            let streams = [stdin.map(Stream::input), stdout.map(Stream::new), stderr.map(Stream::new)];
            Ok(Child::new(kernel.spawn(None, command)?, machine.clone(), streams, terminal))
        });
        started.map_err(|errno| {
            tracing::debug!(command = self.args[0], %errno, "cannot start a command");
            match (machine.end.get(), machine.load_failure.lock().take()) {
                (Some(end), _) => Error::Ended(end.cause.clone()),
                (_, Some(failure)) if errno == Errno::EIO => Error::Host(failure),
                _ => Error::Spawn { command: self.args[0].clone(), errno },
            }
        })
    }

    /// Runs the command with no input, and collects what it prints. See [`Child::wait_with_output`].
    pub async fn output(&self) -> Result<Output, Error> {
        self.spawn()?.wait_with_output().await
    }

    /// The three standard descriptors as the command has them, then the ends that the embedder keeps.
    fn connect(&self) -> Result<(Ends, Ends), Errno> {
        let kernel = &self.sandbox.kernel;
        if let Some(size) = self.terminal {
            let (ours, theirs) = kernel.open_terminal(size)?;
            return Ok(([(); 3].map(|()| Some(theirs.clone())), [Some(ours.clone()), Some(ours), None]));
        }
        let mut ends = <(Ends, Ends)>::default();
        for (index, standard) in [Standard::Input, Standard::Output, Standard::Error].into_iter().enumerate() {
            (ends.0[index], ends.1[index]) = match self.stdio[index] {
                Stdio::Null => (Some(kernel.null_device()?), None),
                Stdio::Inherit => (Some(stdio::inherit(standard)), None),
                Stdio::Piped => {
                    let (reader, writer) = kernel.pipe();
                    if standard == Standard::Input {
                        (Some(reader), Some(writer))
                    } else {
                        (Some(writer), Some(reader))
                    }
                }
            };
        }
        Ok(ends)
    }
}
