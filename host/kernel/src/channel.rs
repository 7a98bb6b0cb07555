//! A bounded one-way queue of bytes, which pipes and stream sockets are made of.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::budget::{Budget, Charge};
use crate::errno::Errno;
use crate::net::Parcel;
use crate::wake::{Listener, Listeners, Readiness};

pub(crate) const CAPACITY: usize = 256 * 1024;

/// For a channel that only the memory budget bounds.
pub(crate) const UNBOUNDED: usize = usize::MAX;

/// POSIX's `PIPE_BUF`: a write up to this size is never split.
const ATOMIC_WRITE: usize = 4096;

pub(crate) struct Channel(Mutex<State>);

struct State {
    bytes: VecDeque<u8>,
    capacity: usize,
    /// The allocation behind `bytes`. An empty channel has none.
    charge: Charge,
    writer_open: bool,
    reader_open: bool,
    /// The writer aborted, and the reader has yet to learn of it.
    reset: bool,
    parcels: VecDeque<Parcel>,
    readers: Listeners,
    writers: Listeners,
}

impl Channel {
    pub fn new(memory: &Budget, capacity: usize) -> Arc<Self> {
        Arc::new(Self(Mutex::new(State {
            bytes: VecDeque::new(),
            capacity,
            charge: memory.empty_charge(),
            writer_open: true,
            reader_open: true,
            reset: false,
            parcels: VecDeque::new(),
            readers: Listeners::default(),
            writers: Listeners::default(),
        })))
    }

    pub fn read(&self, limit: usize) -> Result<Vec<u8>, Errno> {
        let mut state = self.0.lock();
        if state.bytes.is_empty() {
            return if state.writer_open { Err(Errno::EAGAIN) } else { Ok(Vec::new()) };
        }
        let bytes = if limit >= state.bytes.len() { state.take_all() } else { take_front(&mut state.bytes, limit) };
        if state.has_room() {
            state.writers.notify();
        }
        Ok(bytes)
    }

    pub fn write(&self, bytes: Cow<'_, [u8]>) -> Result<usize, Errno> {
        let mut state = self.0.lock();
        if !state.reader_open || !state.writer_open {
            return Err(Errno::EPIPE);
        }
        let room = state.capacity - state.bytes.len();
        if room < bytes.len().min(ATOMIC_WRITE) {
            return Err(Errno::EAGAIN);
        }
        let count = bytes.len().min(room);
        match bytes {
            _ if count == 0 => return Ok(0),
            Cow::Owned(whole) if state.bytes.is_empty() && whole.len() == count => {
                state.charge.resize(whole.capacity() as u64)?;
                state.bytes = whole.into();
            }
            _ => state.append(&bytes[..count])?,
        }
        state.readers.notify();
        Ok(count)
    }

    pub fn poll_read(&self, wanted: Readiness, listener: &Arc<dyn Listener>) -> Readiness {
        let mut state = self.0.lock();
        let ready = !state.bytes.is_empty() || !state.writer_open;
        state.readers.check(wanted & Readiness::READABLE, ready, listener)
    }

    pub fn poll_write(&self, wanted: Readiness, listener: &Arc<dyn Listener>) -> Readiness {
        let mut state = self.0.lock();
        let ready = state.has_room() || !state.reader_open || !state.writer_open;
        state.writers.check(wanted & Readiness::WRITABLE, ready, listener)
    }

    pub fn close_writer(&self) {
        let mut state = self.0.lock();
        state.writer_open = false;
        state.readers.notify();
        state.writers.notify();
    }

    /// Returns whether anything was left unread.
    pub fn close_reader(&self) -> bool {
        let mut state = self.0.lock();
        state.reader_open = false;
        state.writers.notify();
        let (unread, parcels) = (state.take_all(), std::mem::take(&mut state.parcels));
        drop(state);
        drop(parcels);
        !unread.is_empty()
    }

    /// Turns the coming `close_writer` into an abort, unless the writer has already ended in order.
    pub fn reset(&self) {
        let mut state = self.0.lock();
        state.reset = state.writer_open;
    }

    pub fn take_reset(&self) -> bool {
        std::mem::take(&mut self.0.lock().reset)
    }

    pub fn send_parcel(&self, parcel: Parcel) -> Result<(), Errno> {
        let mut state = self.0.lock();
        if !state.reader_open || !state.writer_open {
            drop(state);
            return Err(Errno::EPIPE);
        }
        state.parcels.push_back(parcel);
        Ok(())
    }

    pub fn receive_parcel(&self) -> Option<Parcel> {
        self.0.lock().parcels.pop_front()
    }
}

impl State {
    fn has_room(&self) -> bool {
        self.capacity - self.bytes.len() >= ATOMIC_WRITE
    }

    fn take_all(&mut self) -> Vec<u8> {
        self.charge.shrink(u64::MAX);
        std::mem::take(&mut self.bytes).into()
    }

    fn append(&mut self, bytes: &[u8]) -> Result<(), Errno> {
        let needed = self.bytes.len() + bytes.len();
        if needed > self.bytes.capacity() {
            let capacity = needed.max(self.bytes.capacity().saturating_mul(2)).min(self.capacity);
            self.charge.resize(capacity as u64)?;
            self.bytes.reserve_exact(capacity - self.bytes.len());
        }
        self.bytes.extend(bytes);
        Ok(())
    }
}

/// Removes up to `limit` bytes from the front of `queue`.
pub(crate) fn take_front(queue: &mut VecDeque<u8>, limit: usize) -> Vec<u8> {
    let count = limit.min(queue.len());
    let (first, second) = queue.as_slices();
    let from_first = count.min(first.len());
    let bytes = [&first[..from_first], &second[..count - from_first]].concat();
    queue.drain(..count);
    bytes
}
