//! Signals, and what each process has asked to be done with them.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::description::{Description, Kind};
use crate::errno::Errno;
use crate::wake::{Listener, Listeners, Readiness};

/// A signal, numbered as on x86-64 Linux.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signal(u8);

const LAST: u8 = 64;

impl Signal {
    pub const HUP: Self = Self(1);
    pub const INT: Self = Self(2);
    pub const QUIT: Self = Self(3);
    pub const ABRT: Self = Self(6);
    pub const KILL: Self = Self(9);
    pub const SEGV: Self = Self(11);
    pub const PIPE: Self = Self(13);
    pub const TERM: Self = Self(15);
    pub const CHLD: Self = Self(17);
    pub const CONT: Self = Self(18);
    pub const STOP: Self = Self(19);
    pub const TSTP: Self = Self(20);
    pub const WINCH: Self = Self(28);

    pub fn new(number: u8) -> Result<Self, Errno> {
        if (1..=LAST).contains(&number) { Ok(Self(number)) } else { Err(Errno::EINVAL) }
    }

    pub fn number(self) -> u8 {
        self.0
    }

    /// The terminal's stop signals (20 to 22) do nothing, as for an orphaned group on Linux: no
    /// parent can learn that its child has stopped, so none would continue it.
    fn is_fatal_by_default(self) -> bool {
        !matches!(self.0, 17..=23 | 28)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Disposition {
    Default,
    Ignore,
    Catch,
}

/// A process that does not take its signals loses repeats beyond this many.
const QUEUE_LIMIT: usize = 1024;

/// One process's dispositions and caught signals. As a description, it is readable while any are queued.
pub(crate) struct Signals(Mutex<State>);

struct State {
    dispositions: [Disposition; LAST as usize + 1],
    caught: Vec<Signal>,
    readers: Listeners,
}

impl Signals {
    pub fn new() -> Self {
        let dispositions = [Disposition::Default; _];
        Self(Mutex::new(State { dispositions, caught: Vec::new(), readers: Listeners::default() }))
    }

    pub fn after_exec(&self) -> Self {
        let kept = |old| if old == Disposition::Ignore { old } else { Disposition::Default };
        let signals = Self::new();
        signals.0.lock().dispositions = self.0.lock().dispositions.map(kept);
        signals
    }

    pub fn set_disposition(&self, signal: Signal, disposition: Disposition) -> Result<(), Errno> {
        if matches!(signal, Signal::KILL | Signal::STOP) {
            return Err(Errno::EINVAL);
        }
        self.0.lock().dispositions[usize::from(signal.0)] = disposition;
        Ok(())
    }

    pub fn is_fatal(&self, signal: Signal) -> bool {
        self.0.lock().dispositions[usize::from(signal.0)] == Disposition::Default && signal.is_fatal_by_default()
    }

    /// Queues `signal` if it is being caught.
    pub fn offer(&self, signal: Signal) {
        let mut state = self.0.lock();
        let has_room = state.caught.len() < QUEUE_LIMIT || !state.caught.contains(&signal);
        if state.dispositions[usize::from(signal.0)] == Disposition::Catch && has_room {
            state.caught.push(signal);
            state.readers.notify();
        }
    }

    pub fn take(&self) -> Vec<Signal> {
        std::mem::take(&mut self.0.lock().caught)
    }
}

impl Description for Signals {
    fn kind(&self) -> Kind {
        Kind::Other
    }

    fn poll(&self, wanted: Readiness, listener: &Arc<dyn Listener>) -> Readiness {
        let mut state = self.0.lock();
        let ready = !state.caught.is_empty();
        state.readers.check(wanted & Readiness::READABLE, ready, listener)
    }
}
