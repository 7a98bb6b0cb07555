//! Traps, and the end of a shell.

use std::collections::BTreeMap;

use sys::Signal;

use super::{Flow, Shell, Unwind, options};
use crate::os::signals::{self, Response};

pub const EXIT: Signal = 0;
// bash's own conditions, numbered past the real signals.
pub const RETURN: Signal = 62;
pub const ERR: Signal = 63;

#[derive(Clone)]
struct Trap {
    action: String,
    /// How many functions were running when it was set.
    level: usize,
}

#[derive(Default)]
pub struct Traps {
    own: BTreeMap<Signal, Trap>,
    /// The outer shell's, which a subshell lists until it sets one, so that `$(trap)` can save them.
    outer: BTreeMap<Signal, Trap>,
    /// While a trap runs, the status from before it.
    pub outer_status: Option<u8>,
}

impl Traps {
    pub fn get(&self, condition: Signal) -> Option<&String> {
        self.own.get(&condition).map(|trap| &trap.action)
    }

    pub fn is_empty(&self) -> bool {
        self.own.is_empty()
    }

    pub fn listed(&self) -> impl Iterator<Item = (Signal, &String)> {
        (if self.outer.is_empty() { &self.own } else { &self.outer }).iter().map(|(on, trap)| (*on, &trap.action))
    }

    pub fn ignored(&self) -> impl Iterator<Item = Signal> {
        self.own.iter().filter(|(on, trap)| trap.action.is_empty() && **on < RETURN).map(|(on, _)| *on)
    }

    pub fn inherited(&self, with_errors: bool) -> Traps {
        let mut own = self.own.clone();
        own.retain(|on, trap| trap.action.is_empty() || with_errors && *on == ERR);
        Traps { own, outer: self.own.clone(), outer_status: None }
    }
}

impl Shell {
    pub fn set_trap(&mut self, condition: Signal, action: Option<String>) {
        self.traps.outer.clear();
        match action {
            Some(action) => self.traps.own.insert(condition, Trap { action, level: self.locals.len() }),
            None => self.traps.own.remove(&condition),
        };
        match condition {
            ERR | RETURN => {}
            EXIT => [signals::HUP, signals::INT, signals::TERM].into_iter().for_each(|signal| self.respond_to(signal)),
            signal => self.respond_to(signal),
        }
    }

    /// Tells the kernel what this shell now does about `signal`.
    pub fn respond_to(&self, signal: Signal) {
        use signals::{HUP, INT, QUIT, TERM, TSTP};
        let response = match (self.traps.get(signal), signal) {
            _ if self.is_subshell => return,
            (Some(action), _) if action.is_empty() => Response::Ignore,
            (Some(_), _) => Response::Trap,
            (None, INT) if self.is_interactive() => Response::Trap,
            (None, QUIT | TERM | TSTP) if self.is_interactive() => Response::Ignore,
            (None, HUP | INT | TERM) if self.state.bash && self.traps.get(EXIT).is_some() => Response::CleanUp,
            (None, _) => Response::Default,
        };
        signals::respond(signal, response);
    }

    async fn run_trap(&mut self, action: String) -> Flow<()> {
        let (status, line) = (self.state.status, self.state.line);
        let outer = self.traps.outer_status.replace(status);
        let tested = std::mem::take(&mut self.state.tested);
        let flow = Box::pin(self.run_script(action, line, false)).await;
        (self.state.status, self.state.line, self.state.tested, self.traps.outer_status) =
            (status, line, tested, outer);
        flow.map(drop)
    }

    pub async fn handle_signals(&mut self) -> Flow<()> {
        if self.is_subshell {
            // A forked subshell would have been sent Ctrl+C too, with no trap to catch it.
            return if signals::is_interrupted() { Err(Unwind::Killed(signals::INT)) } else { Ok(()) };
        }
        while let Some(signal) = signals::pending() {
            signals::take(signal);
            let action = self.traps.get(signal).cloned().ok_or(Unwind::Killed(signal))?;
            self.run_trap(action).await?;
        }
        Ok(())
    }

    /// Waits for a signal that should cut `wait` or `read` short.
    pub async fn interruption(is_subshell: bool) -> Signal {
        crate::os::executor::until(|| match is_subshell {
            true => signals::is_interrupted().then_some(signals::INT),
            false => signals::pending(),
        })
        .await
    }

    /// Runs a trap that reaches into the functions called after it was set only if `inherited`.
    async fn run_scoped_trap(&mut self, condition: Signal, inherited: bool) -> Flow<()> {
        match self.traps.own.get(&condition).filter(|trap| inherited || self.locals.len() <= trap.level) {
            Some(trap) if self.traps.outer_status.is_none() => self.run_trap(trap.action.clone()).await,
            _ => Ok(()),
        }
    }

    pub(super) async fn handle_return(&mut self) -> Flow<()> {
        self.run_scoped_trap(RETURN, false).await?;
        // Later functions at this depth are not the one that set it.
        self.traps
            .own
            .entry(RETURN)
            .and_modify(|trap| trap.level = trap.level.min(self.locals.len().saturating_sub(1)));
        Ok(())
    }

    /// Carries out `set -e` and the `ERR` trap, for a command that has failed.
    pub(super) async fn handle_failure(&mut self) -> Flow<()> {
        if self.state.tested {
            return Ok(());
        }
        self.run_scoped_trap(ERR, self.state.options.has(options::ERRTRACE)).await?;
        if self.state.options.has(options::ERREXIT) { Err(Unwind::Exit(self.state.status)) } else { Ok(()) }
    }

    /// Ends the shell that `flow` came out of, and returns its status.
    pub(super) async fn finish(&mut self, flow: Flow) -> u8 {
        self.state.status = self.exit_status(flow);
        if let Some(Trap { action, .. }) = self.traps.own.remove(&EXIT)
            && let Err(unwind) = Box::pin(self.run_trap(action)).await
        {
            self.state.status = self.exit_status(Err(unwind));
        }
        let _ = self.context.flush().await;
        self.context.close_all();
        self.state.status
    }
}
