//! Descriptors on their way over a socket.
//!
//! A socket can be sent over itself, or over one that is in turn on its way. So the kernel owns what
//! is in flight, and a socket only a ticket: no cycle outlives the sandbox, and a long chain is
//! closed by a loop and not by recursion.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::{Mutex, MutexGuard};

use crate::budget::Charge;
use crate::description::Handle;

#[derive(Default)]
pub(crate) struct Parcels(Mutex<State>);

#[derive(Default)]
struct State {
    in_flight: HashMap<u64, (Handle, Charge)>,
    last_id: u64,
    /// Never received, and yet to be closed.
    lost: Vec<(Handle, Charge)>,
    /// Some call further up a stack is emptying `lost`.
    closing: bool,
}

impl Parcels {
    pub fn wrap(self: &Arc<Self>, handle: Handle, charge: Charge) -> Parcel {
        let mut state = self.0.lock();
        state.last_id += 1;
        let id = state.last_id;
        state.in_flight.insert(id, (handle, charge));
        Parcel { id, owner: Arc::downgrade(self) }
    }

    pub fn close_all(&self) {
        let in_flight = std::mem::take(&mut self.0.lock().in_flight);
        drop(in_flight);
    }
}

/// The ticket. Dropping it closes the descriptor, so do that with no lock held.
pub(crate) struct Parcel {
    id: u64,
    owner: Weak<Parcels>,
}

impl Parcel {
    pub fn open(self) -> Option<Handle> {
        self.owner.upgrade()?.0.lock().in_flight.remove(&self.id).map(|(handle, _)| handle)
    }
}

impl Drop for Parcel {
    fn drop(&mut self) {
        let Some(owner) = self.owner.upgrade() else { return };
        let mut state = owner.0.lock();
        let Some(contents) = state.in_flight.remove(&self.id) else { return };
        state.lost.push(contents);
        if !std::mem::replace(&mut state.closing, true) {
            while let Some(contents) = state.lost.pop() {
                MutexGuard::unlocked(&mut state, || drop(contents));
            }
            state.closing = false;
        }
    }
}
