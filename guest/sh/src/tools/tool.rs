//! One run of a utility.

use std::fmt::Display;
use std::ops::{Deref, DerefMut};

use sys::Errno;

use super::arguments::Arguments;
use crate::os::executor::share;
use crate::os::{Context, File};

/// What ends a utility early.
pub enum Failure {
    Message(String),
    /// A message that is followed by a pointer to `--help`.
    Usage(String),
    Write(Errno),
    /// Nothing more needs saying.
    Status(u8),
}

pub type Outcome<T = ()> = Result<T, Failure>;

impl From<String> for Failure {
    fn from(message: String) -> Failure {
        Failure::Message(message)
    }
}

impl From<&str> for Failure {
    fn from(message: &str) -> Failure {
        Failure::Message(message.to_owned())
    }
}

pub trait Explain<T> {
    /// Puts `subject` before the errno's text.
    fn about(self, subject: impl Display) -> Result<T, String>;
}

impl<T> Explain<T> for Result<T, Errno> {
    fn about(self, subject: impl Display) -> Result<T, String> {
        self.map_err(|errno| format!("{subject}: {}", errno.strerror()))
    }
}

pub struct Tool<'a> {
    context: &'a mut Context,
    pub name: &'a str,
    /// Without the utility's name.
    pub args: &'a [String],
    pub status: u8,
    /// The status that an error leaves.
    pub trouble: u8,
    /// The process ends with this utility, so a program that it runs may take the process over.
    pub last: bool,
}

impl Deref for Tool<'_> {
    type Target = Context;

    fn deref(&self) -> &Context {
        self.context
    }
}

impl DerefMut for Tool<'_> {
    fn deref_mut(&mut self) -> &mut Context {
        self.context
    }
}

impl<'a> Tool<'a> {
    pub(super) fn new(context: &'a mut Context, name: &'a str, args: &'a [String], trouble: u8) -> Tool<'a> {
        Tool { context, name, args, status: 0, trouble, last: false }
    }

    /// Reads the arguments by `spec`, with options allowed among the operands.
    pub fn arguments(&mut self, spec: &'static str) -> Outcome<Arguments<'a>> {
        self.parse(self.args, spec, false)
    }

    /// Reads the options that come before the first operand.
    pub fn leading_arguments(&mut self, spec: &'static str) -> Outcome<Arguments<'a>> {
        self.parse(self.args, spec, true)
    }

    pub fn parse<'b>(&mut self, args: &'b [String], spec: &'static str, leading: bool) -> Outcome<Arguments<'b>> {
        Arguments::parse(args, spec, leading).map_err(|message| {
            if args.iter().any(|argument| argument == "--help") {
                self.context.print(&super::arguments::help(self.name, spec));
            } else if args.iter().any(|argument| argument == "--version") {
                self.context.println(&format!("{} (nodecell) {}", self.name, env!("CARGO_PKG_VERSION")));
            } else {
                return Failure::Usage(message);
            }
            Failure::Status(0)
        })
    }

    pub fn print(&mut self, text: &str) {
        self.context.print(text);
    }

    pub fn println(&mut self, text: &str) {
        self.context.println(text);
    }

    /// Says something on stderr that is not an error.
    pub fn note(&mut self, message: impl Display) {
        self.context.eprint(&format!("{}: {message}\n", self.name));
    }

    /// Reports an error that the utility carries on after.
    pub fn warn(&mut self, message: impl Display) {
        self.note(message);
        self.status = self.trouble;
    }

    /// The value, or `None` once the error is reported.
    pub fn check<T>(&mut self, result: Result<T, String>) -> Option<T> {
        result.map_err(|message| self.warn(message)).ok()
    }

    /// Reports what went wrong with one operand, so that the next can be tried.
    pub fn carry_on(&mut self, outcome: Outcome) -> Outcome {
        let Err(Failure::Message(message)) = outcome else { return outcome };
        self.warn(message);
        Ok(())
    }

    pub async fn flush(&mut self) -> Outcome {
        self.context.flush().await.map_err(Failure::Write)
    }

    /// Keeps a utility that prints without reading from piling up output, or holding up others.
    pub async fn pace(&mut self) -> Outcome {
        share().await;
        if self.out.len() >= File::CHUNK { self.flush().await } else { Ok(()) }
    }

    /// Writes `bytes` without copying them first.
    pub async fn write(&mut self, bytes: &[u8]) -> Outcome {
        self.flush().await?;
        self.file(1).map_err(Failure::Write)?.write(bytes).await.map_err(Failure::Write)
    }

    /// Asks on stderr, and reads the answer from stdin.
    pub async fn confirm(&mut self, question: &str) -> Outcome<bool> {
        self.context.eprint(&format!("{}: {question}? ", self.name));
        self.flush().await?;
        let mut answer = Vec::new();
        self.file(0).about("standard input")?.read_until(b'\n', &mut answer).await.about("standard input")?;
        Ok(matches!(answer.first(), Some(b'y' | b'Y')))
    }

    pub(super) fn conclude(&mut self, outcome: Outcome) {
        match outcome {
            Ok(()) => {}
            Err(Failure::Status(status)) => self.status = status,
            Err(Failure::Message(message)) => self.warn(message),
            Err(Failure::Usage(message)) => {
                self.warn(format!("{message}\nTry '{} --help' for more information.", self.name))
            }
            Err(Failure::Write(errno)) => self.warn(format!("write error: {}", errno.strerror())),
        }
    }
}
