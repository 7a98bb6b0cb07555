//! Lists, pipelines, and what all commands have in common.
//!
//! A command is run as the `last` if the process has nothing to do after it.

use std::rc::Rc;

use syntax::ast::{Command, CommandKind, Connector, Item, List, Pipeline};
use sys::{Errno, clock, kernel};

use super::{Defined, Flow, Shell, Unwind, options};
use crate::os::executor::{Task, join_all, share};
use crate::os::{File, signals, stack};

/// Whether `set -e` looks at the status of `pipeline`, rather than only at the commands in it.
fn fails_by_itself(pipeline: &Pipeline) -> bool {
    use CommandKind::*;
    let passes_on = |kind: &CommandKind| !matches!(kind, Simple(_) | Subshell(_) | Arithmetic(_) | Condition(_));
    !pipeline.negated && !matches!(&pipeline.stages[..], [only] if passes_on(&only.kind))
}

/// Nanoseconds as `time` shows them.
pub fn minutes(nanoseconds: u64) -> String {
    const MINUTE: u64 = 60_000_000_000;
    format!("{}m{:.3}s", nanoseconds / MINUTE, (nanoseconds % MINUTE) as f64 / 1e9)
}

impl Shell {
    pub(super) async fn run_list(&mut self, list: &List, last: bool) -> Flow {
        let mut status = 0;
        for (at, item) in list.iter().enumerate() {
            status = match &item.background {
                Some(source) => Box::pin(self.start_job(source, item.first.stages[0].line)).await,
                None => self.run_item(item, last && at + 1 == list.len()).await?,
            };
            self.state.status = status;
        }
        Ok(status)
    }

    /// Runs `list` for its status, so that failure is no error.
    pub(super) async fn test_list(&mut self, list: &List) -> Flow {
        let outer = std::mem::replace(&mut self.state.tested, true);
        let flow = self.run_list(list, false).await;
        self.state.tested = outer;
        flow
    }

    async fn run_item(&mut self, item: &Item, last: bool) -> Flow {
        for at in 0..=item.rest.len() {
            let pipeline = match at.checked_sub(1).map(|before| &item.rest[before]) {
                Some((connector, _)) if (*connector == Connector::And) != (self.state.status == 0) => continue,
                Some((_, pipeline)) => pipeline,
                None => &item.first,
            };
            let tested = at < item.rest.len() || pipeline.negated;
            let outer = self.state.tested;
            self.state.tested |= tested;
            let flow = self.run_pipeline(pipeline, last && !tested).await;
            self.state.tested = outer;
            self.state.status = flow?;
            share().await;
            if signals::pending().is_some() {
                Box::pin(self.handle_signals()).await?;
            }
            if self.state.status != 0 && !tested && fails_by_itself(pipeline) {
                Box::pin(self.handle_failure()).await?;
            }
        }
        Ok(self.state.status)
    }

    async fn run_pipeline(&mut self, pipeline: &Pipeline, last: bool) -> Flow {
        let started = pipeline.timed.then(|| (clock::monotonic(), kernel::get_resources().cpu_time));
        let status = match &pipeline.stages[..] {
            [only] => {
                let status = self.run_command(only, last && !pipeline.timed).await?;
                self.state.pipe_statuses.clear();
                self.state.pipe_statuses.push(status);
                status
            }
            stages => Box::pin(self.run_stages(stages)).await?,
        };
        if let Some((wall, cpu)) = started {
            let (real, user) = (minutes(clock::monotonic() - wall), minutes(kernel::get_resources().cpu_time - cpu));
            self.context.eprint(&format!("\nreal\t{real}\nuser\t{user}\nsys\t{}\n", minutes(0)));
            Box::pin(self.flush()).await?;
        }
        Ok(if pipeline.negated { u8::from(status == 0) } else { status })
    }

    async fn run_stages(&mut self, stages: &[Command]) -> Flow {
        let mut tasks: Vec<Task<u8>> = Vec::new();
        let mut input = self.context.file(0).ok();
        for (at, stage) in stages.iter().enumerate() {
            let mut subshell = self.subshell();
            subshell.context.set_file(0, input.take());
            if at + 1 < stages.len() {
                let (reader, writer) = self.pipe()?;
                subshell.context.set_file(1, Some(writer));
                input = Some(reader);
            }
            tasks.push(Box::pin(async move {
                let flow = subshell.run_command(stage, false).await;
                subshell.finish(flow).await
            }));
        }
        self.state.pipe_statuses = join_all(tasks).await;
        let pipefail = self.state.options.has(options::PIPEFAIL);
        Ok(self.state.pipe_statuses.iter().copied().rfind(|status| !pipefail || *status != 0).unwrap_or(0))
    }

    pub(super) fn pipe(&mut self) -> Flow<(Rc<File>, Rc<File>)> {
        File::pipe().map_err(|errno| self.fatal(&format!("cannot create a pipe: {}", errno.strerror())))
    }

    pub(super) fn run_command<'a>(&'a mut self, command: &'a Command, last: bool) -> Task<'a, Flow> {
        Box::pin(async move {
            self.state.line = command.line;
            if stack::is_exhausted(self.state.depth) {
                return Err(self.fatal("maximum recursion depth reached"));
            }
            self.state.depth += 1;
            let substituted = self.substituted.len();
            let mut saved = Vec::new();
            let mut flow = match &command.kind {
                CommandKind::Simple(simple) => self.run_simple(simple, &command.redirects, &mut saved, last).await,
                CommandKind::Function(function) => {
                    let defined = Defined { function: function.clone(), file: self.file() };
                    Rc::make_mut(&mut self.state.functions).insert(function.name.clone(), defined);
                    Ok(0)
                }
                _ => Box::pin(self.run_compound(command, &mut saved, last)).await,
            };
            if self.context.has_output() {
                let flushed = Box::pin(self.flush()).await;
                flow = flow.and_then(|status| flushed.map(|failure| failure.unwrap_or(status)));
            }
            self.restore(saved);
            for fd in self.substituted.drain(substituted..) {
                self.context.set_file(fd, None);
            }
            self.state.depth -= 1;
            flow
        })
    }

    /// Writes what the shell has printed. Returns a status if that failed.
    pub async fn flush(&mut self) -> Flow<Option<u8>> {
        match self.context.flush().await {
            Ok(()) => Ok(None),
            Err(Errno::Epipe) if !self.is_interactive() && self.traps.get(signals::PIPE).is_none() => {
                Err(Unwind::Killed(signals::PIPE))
            }
            Err(errno) => {
                self.complain(&format!("write error: {}", errno.strerror()));
                let _ = self.context.flush().await;
                Ok(Some(1))
            }
        }
    }
}
