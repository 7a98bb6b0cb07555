//! Traps, and the end of a shell.

use std::collections::BTreeMap;

use sys::Signal;

use super::{Flow, Shell, Unwind, options};
use crate::os::signals::{self, Response};

pub const EXIT: Signal = 0;
/// bash's trap on failed commands, numbered past the real signals.
pub const ERR: Signal = 63;

#[derive(Default)]
pub struct Traps {
    actions: BTreeMap<Signal, String>,
    /// While a trap runs, the status from before it.
    pub outer_status: Option<u8>,
    /// How many functions were running when the `ERR` trap was set.
    error_level: usize,
}

impl Traps {
    pub fn get(&self, condition: Signal) -> Option<&String> {
        self.actions.get(&condition)
    }

    pub fn is_empty(&self) -> bool {
        self.actions.is_empty()
    }

    /// The command that sets each trap.
    pub fn commands(&self) -> impl Iterator<Item = (Signal, String)> {
        self.actions.iter().map(|(condition, action)| {
            let name = signals::NAMES.get(usize::from(*condition)).unwrap_or(&"ERR");
            (*condition, format!("trap -- {} {name}\n", syntax::text::quote(action)))
        })
    }

    pub fn inherited(&self, with_errors: bool) -> Traps {
        let kept = self.actions.iter().filter(|(on, action)| action.is_empty() || with_errors && **on == ERR);
        Traps { actions: kept.map(|(on, action)| (*on, action.clone())).collect(), ..Traps::default() }
    }
}

impl Shell {
    pub fn set_trap(&mut self, condition: Signal, action: Option<String>) {
        match action {
            Some(action) => self.traps.actions.insert(condition, action),
            None => self.traps.actions.remove(&condition),
        };
        match condition {
            ERR => self.traps.error_level = self.locals.len(),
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
        (self.state.status, self.state.line, self.state.tested, self.traps.outer_status) = (status, line, tested, outer);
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

    /// Carries out `set -e` and the `ERR` trap, for a command that has failed.
    pub(super) async fn handle_failure(&mut self) -> Flow<()> {
        if self.state.tested {
            return Ok(());
        }
        let reaches_here = self.locals.len() <= self.traps.error_level || self.state.options.has(options::ERRTRACE);
        if let Some(action) = self.traps.get(ERR).filter(|_| reaches_here && self.traps.outer_status.is_none()) {
            self.run_trap(action.clone()).await?;
        }
        if self.state.options.has(options::ERREXIT) { Err(Unwind::Exit(self.state.status)) } else { Ok(()) }
    }

    /// Ends the shell that `flow` came out of, and returns its status.
    pub(super) async fn finish(&mut self, flow: Flow) -> u8 {
        self.state.status = self.exit_status(flow);
        if let Some(action) = self.traps.actions.remove(&EXIT)
            && let Err(unwind) = Box::pin(self.run_trap(action)).await
        {
            self.state.status = self.exit_status(Err(unwind));
        }
        let _ = self.context.flush().await;
        self.context.close_all();
        self.state.status
    }
}
