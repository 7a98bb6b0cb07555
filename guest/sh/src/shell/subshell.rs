//! Subshells that run in this process: `(...)`, `$(...)`, `<(...)` and `>(...)`.

use std::cell::Cell;

use futures_lite::future::zip;
use syntax::ast::{Command, CommandKind, List, OpenMode, Redirect, Redirection, Word};
use syntax::text::decode;

use super::{Flow, Frame, Shell, options};
use crate::os::Context;
use crate::os::executor::{detach, until};

/// The descriptor that bash, too, gives the first process substitution.
const FIRST_SUBSTITUTED: u32 = 63;

thread_local! {
    /// How many `>(...)` are running.
    static READERS: Cell<usize> = const { Cell::new(0) };
}

/// The file in `$(< file)`.
fn only_input(list: &List) -> Option<&Word> {
    let [item] = &list[..] else { return None };
    let [Command { kind: CommandKind::Simple(simple), redirects, .. }] = &item.first.stages[..] else { return None };
    let [Redirect { fd: 0, action: Redirection::Open(OpenMode::Read, file), .. }] = &redirects[..] else { return None };
    (item.rest.is_empty() && simple.arguments.is_empty() && simple.assignments.is_empty()).then_some(file)
}

impl Shell {
    pub(super) fn subshell(&self) -> Box<Shell> {
        let mut subshell = Box::new(Shell::new(self.context.fork(), self.state.clone()));
        subshell.is_subshell = true;
        subshell.state.jobs.inherited = true;
        subshell.locals.extend(self.locals.last().map(|_| Frame::default()));
        subshell.traps = self.traps.inherited(self.state.options.has(options::ERRTRACE));
        subshell
    }

    pub(super) async fn run_to_end(mut self: Box<Shell>, list: &List) -> u8 {
        let flow = self.run_list(list, false).await;
        self.finish(flow).await
    }

    pub(super) async fn substitute_command(&mut self, list: &List) -> Flow<String> {
        let (status, output) = match only_input(list) {
            Some(file) => {
                let path = Box::pin(self.expand_text(file)).await?;
                let read = self.context.read_file(&path).await;
                let read = read.inspect_err(|errno| self.complain(&format!("{path}: {}", errno.strerror())));
                (u8::from(read.is_err()), read)
            }
            None => {
                let (reader, writer) = self.pipe()?;
                let mut subshell = self.subshell();
                subshell.context.set_file(1, Some(writer));
                subshell.state.tested &= self.state.bash;
                if self.state.bash && !self.state.options.has(options::INHERIT_ERREXIT) {
                    subshell.state.options.set(options::ERREXIT, false);
                }
                zip(subshell.run_to_end(list), reader.read_to_end()).await
            }
        };
        self.substitution_status = Some(status);
        let mut output = output.unwrap_or_default();
        output.retain(|byte| *byte != 0);
        Ok(decode(&output).trim_end_matches('\n').to_owned())
    }

    pub(super) fn substitute_process(&mut self, list: std::rc::Rc<List>, reads: bool) -> Flow<String> {
        let mut free = (10..=FIRST_SUBSTITUTED).rev().chain(FIRST_SUBSTITUTED..Context::MOST_DESCRIPTORS);
        let fd = free.find(|fd| self.context.file(*fd).is_err()).ok_or_else(|| self.error("too many open files"))?;
        let (reader, writer) = self.pipe()?;
        let (theirs, ours) = if reads { (reader, writer) } else { (writer, reader) };
        let mut subshell = self.subshell();
        subshell.context.set_file(u32::from(!reads), Some(theirs));
        READERS.set(READERS.get() + usize::from(reads));
        detach(async move {
            subshell.run_to_end(&list).await;
            READERS.set(READERS.get() - usize::from(reads));
        });
        self.context.set_file(fd, Some(ours));
        self.substituted.push(fd);
        Ok(format!("/dev/fd/{fd}"))
    }

    /// Lets each `>(...)` deal with what was written to it, since it cannot outlive the process.
    pub(super) async fn await_readers() {
        until(|| (READERS.get() == 0).then_some(())).await;
    }
}
