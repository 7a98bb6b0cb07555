//! One thread, started on first use, that acts when deadlines come.

use std::collections::BTreeMap;
use std::thread;

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::clock;

type Action = Box<dyn FnOnce() + Send>;

struct Timers {
    /// By deadline, then by serial number.
    pending: BTreeMap<(u64, u64), Action>,
    serial: u64,
    /// When the thread will next look at `pending` by itself.
    next_look: u64,
    started: bool,
}

static TIMERS: Mutex<Timers> =
    Mutex::new(Timers { pending: BTreeMap::new(), serial: 0, next_look: u64::MAX, started: false });
static CHANGED: Condvar = Condvar::new();

/// Dropping this cancels the action.
pub struct Timer((u64, u64));

impl Timer {
    /// Calls `action`, which must be quick, once the monotonic clock reaches `deadline`.
    pub fn at(deadline: u64, action: impl FnOnce() + Send + 'static) -> Self {
        let mut timers = TIMERS.lock();
        timers.serial += 1;
        let key = (deadline, timers.serial);
        timers.pending.insert(key, Box::new(action));
        if !timers.started {
            timers.started = thread::Builder::new().name("nodecell-timers".into()).spawn(run).is_ok();
        } else if deadline < timers.next_look {
            CHANGED.notify_one();
        }
        Self(key)
    }

    pub fn deadline(&self) -> u64 {
        self.0.0
    }

    /// Lets the action happen with nobody holding the timer.
    pub fn detach(self) {
        std::mem::forget(self);
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        let action = TIMERS.lock().pending.remove(&self.0);
        drop(action);
    }
}

fn run() {
    let mut timers = TIMERS.lock();
    loop {
        match timers.pending.first_entry() {
            Some(due) if due.key().0 <= clock::now() => {
                let action = due.remove();
                MutexGuard::unlocked(&mut timers, action);
            }
            next => {
                let deadline = next.map_or(u64::MAX, |next| next.key().0);
                timers.next_look = deadline;
                CHANGED.wait_for(&mut timers, clock::until(deadline));
            }
        }
    }
}
