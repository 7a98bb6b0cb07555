//! The interpreter.

mod assign;
mod commands;
mod compound;
mod condition;
mod expand;
mod fields;
mod glob;
pub mod jobs;
pub mod options;
mod parameter;
mod redirect;
mod script;
mod simple;
mod startup;
mod subshell;
pub mod traps;

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use syntax::Aliases;
use syntax::ast::Function;
use sys::{Pid, Signal};

use crate::os::Context;
use crate::os::variables::Variable;
pub use assign::{Binding, Bound};
pub use commands::minutes;
use options::Options;
pub use script::PartialInput;
pub use startup::main;

/// Why commands stop running in their order.
#[derive(Clone, Copy)]
pub enum Unwind {
    Break(u32),
    Continue(u32),
    Return(u8),
    Exit(u8),
    /// An error after which bash goes on with the next line, and a POSIX shell exits.
    Error,
    /// An error that only an interactive shell survives.
    Fatal,
    Killed(Signal),
}

pub type Flow<T = u8> = Result<T, Unwind>;

/// Variables as they were before a function or a command's prefix replaced them.
pub type Shadowed = Vec<(String, Option<Variable>)>;

/// What a function has made local, to be put back when it returns.
#[derive(Default)]
pub struct Frame {
    pub variables: Shadowed,
    pub options: Option<Options>,
}

/// What a subshell starts with a copy of, beside the [`Context`].
#[derive(Clone, Default)]
pub struct State {
    pub bash: bool,
    pub options: Options,
    /// `$0`
    pub name: Rc<str>,
    pub positional: Rc<VecDeque<String>>,
    pub functions: Rc<BTreeMap<String, Defined>>,
    pub aliases: Rc<Aliases>,
    /// The working directory by the way that led there, symlinks and all.
    pub pwd: Rc<str>,
    pub directory_stack: Rc<Vec<String>>,
    pub status: u8,
    pub pipe_statuses: Vec<u8>,
    pub pid: Pid,
    pub started: u64,
    pub jobs: jobs::Jobs,
    pub line: u32,
    /// `$BASH_COMMAND`
    command: Rc<str>,
    /// `$_`
    last_argument: Rc<String>,
    /// The functions and files being run, outermost first.
    pub calls: Rc<Vec<Call>>,
    pub loops: u32,
    /// How many commands are running inside one another.
    depth: u32,
    /// Whether a condition is being run, in which `set -e` has no effect.
    tested: bool,
    /// How far `getopts` has read into the argument that `OPTIND` is past.
    pub option_offset: usize,
}

#[derive(Clone)]
pub struct Defined {
    pub function: Rc<Function>,
    pub file: Rc<str>,
}

#[derive(Clone)]
pub struct Call {
    pub function: Option<Rc<Function>>,
    pub file: Rc<str>,
    /// Where it was called from.
    pub line: u32,
}

pub struct Shell {
    pub context: Context,
    pub state: State,
    pub traps: traps::Traps,
    /// One for each running function.
    pub locals: Vec<Frame>,
    /// The arrays among the operands of the `declare` or the like that is about to run.
    pub array_operands: Vec<Binding>,
    pub history: Vec<String>,
    /// This is not the process's own shell, so it has neither its signals nor its end.
    pub is_subshell: bool,
    substitution_status: Option<u8>,
    /// The descriptors of the process substitutions that running commands were given.
    substituted: Vec<u32>,
}

impl Shell {
    fn new(context: Context, state: State) -> Shell {
        Shell {
            context,
            state,
            traps: traps::Traps::default(),
            locals: Vec::new(),
            array_operands: Vec::new(),
            history: Vec::new(),
            is_subshell: false,
            substitution_status: None,
            substituted: Vec::new(),
        }
    }

    pub fn is_interactive(&self) -> bool {
        self.state.options.has(options::INTERACTIVE) && !self.is_subshell
    }

    /// The script that the running command was read from.
    fn file(&self) -> Rc<str> {
        self.state.calls.last().map_or(&self.state.name, |call| &call.file).clone()
    }

    pub fn complain(&mut self, message: &str) {
        let place = match () {
            () if self.state.options.has(options::INTERACTIVE) && self.state.calls.is_empty() => String::new(),
            () if self.state.bash => format!(" line {}:", self.state.line),
            () => format!(" {}:", self.state.line),
        };
        let cause = if message.contains('\r') { " (a line ends in CR LF, as on Windows)" } else { "" };
        self.context.eprint(&format!("{}:{place} {}{cause}\n", self.file(), message.replace('\r', r"\r")));
    }

    pub fn error(&mut self, message: &str) -> Unwind {
        self.complain(message);
        Unwind::Error
    }

    fn fatal(&mut self, message: &str) -> Unwind {
        self.complain(message);
        Unwind::Fatal
    }

    /// The status of a command that the shell itself could not carry out.
    pub fn failure_status(&self) -> u8 {
        if self.state.bash { 1 } else { 2 }
    }

    /// The status that `flow` ends a shell with.
    pub fn exit_status(&self, flow: Flow) -> u8 {
        match flow {
            Ok(status) | Err(Unwind::Exit(status) | Unwind::Return(status)) => status,
            Err(Unwind::Break(_) | Unwind::Continue(_)) => 0,
            Err(Unwind::Error | Unwind::Fatal) => self.failure_status(),
            Err(Unwind::Killed(signal)) => 128 | signal,
        }
    }
}
