//! How a process ended.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::description::{Description, Kind};
use crate::signal::Signal;
use crate::wake::{Listener, Listeners, Readiness};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExitStatus {
    Exited(u8),
    Signalled(Signal),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ending {
    pub status: ExitStatus,
    /// Why the host ended the process, if it did.
    pub cause: Option<String>,
}

impl From<ExitStatus> for Ending {
    fn from(status: ExitStatus) -> Self {
        Self { status, cause: None }
    }
}

/// Outlives its process. As a description, it is readable once that has ended.
#[derive(Default)]
pub struct Exit(Mutex<(Option<Ending>, Listeners)>);

impl Exit {
    pub fn ending(&self) -> Option<Ending> {
        self.0.lock().0.clone()
    }

    pub(super) fn has_happened(&self) -> bool {
        self.0.lock().0.is_some()
    }

    pub(super) fn set(&self, ending: Ending) {
        let (slot, waiters) = &mut *self.0.lock();
        *slot = Some(ending);
        waiters.notify();
    }
}

impl Description for Exit {
    fn kind(&self) -> Kind {
        Kind::Other
    }

    fn poll(&self, wanted: Readiness, listener: &Arc<dyn Listener>) -> Readiness {
        let (ending, waiters) = &mut *self.0.lock();
        waiters.check(wanted & Readiness::READABLE, ending.is_some(), listener)
    }
}
