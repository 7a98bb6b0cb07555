//! Connected stream sockets: TCP on loopback, Unix sockets and socket pairs.

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{Address, Socket};
use crate::channel::{CAPACITY, Channel, UNBOUNDED};
use crate::description::{Description, Handle, Kind};
use crate::errno::Errno;
use crate::kernel::Kernel;
use crate::wake::{Listener, Readiness};

impl Kernel {
    /// Two connected two-way byte streams.
    pub fn socket_pair(&self) -> (Handle, Handle) {
        self.streams(unnamed(), unnamed(), CAPACITY)
    }

    /// A socket pair that is never full.
    pub fn message_pair(&self) -> (Handle, Handle) {
        self.streams(unnamed(), unnamed(), UNBOUNDED)
    }

    /// Takes each end's own address and its peer's, as that end shows them.
    pub(super) fn connected(&self, near: [Address; 2], far: [Address; 2]) -> (Handle, Handle) {
        self.streams(near, far, CAPACITY)
    }

    fn streams(&self, near: [Address; 2], far: [Address; 2], capacity: usize) -> (Handle, Handle) {
        let [there, back] = [(); 2].map(|()| Channel::new(&self.budgets().memory, capacity));
        let end = |incoming, outgoing, [local, peer]: [Address; 2]| {
            let (aborts, peer_has_refused) = Default::default();
            Arc::new(Stream { incoming, outgoing, local, peer, aborts, peer_has_refused })
        };
        (end(back.clone(), there.clone(), near), end(there, back, far))
    }
}

fn unnamed() -> [Address; 2] {
    [(); 2].map(|()| Address::Unix(String::new()))
}

pub(super) struct Stream {
    pub incoming: Arc<Channel>,
    pub outgoing: Arc<Channel>,
    local: Address,
    peer: Address,
    aborts: AtomicBool,
    /// It has been reset, or has sent to a closed peer, which amounts to the same.
    peer_has_refused: AtomicBool,
}

impl Stream {
    pub fn is_tcp(&self) -> bool {
        matches!(self.local, Address::Inet(_))
    }

    fn refused(&self) -> Errno {
        self.peer_has_refused.store(true, Relaxed);
        Errno::ECONNRESET
    }
}

impl Description for Stream {
    fn kind(&self) -> Kind {
        Kind::Socket
    }

    fn read(&self, limit: usize) -> Result<Vec<u8>, Errno> {
        let bytes = self.incoming.read(limit)?;
        if bytes.is_empty() && self.incoming.take_reset() { Err(self.refused()) } else { Ok(bytes) }
    }

    fn write(&self, bytes: Cow<'_, [u8]>) -> Result<usize, Errno> {
        let length = bytes.len();
        match self.outgoing.write(bytes) {
            Err(Errno::EPIPE) if self.incoming.take_reset() => Err(self.refused()),
            // TCP learns that its peer has closed only from the answer to what it sends next.
            Err(Errno::EPIPE) if self.is_tcp() && !self.peer_has_refused.swap(true, Relaxed) => Ok(length),
            written => written,
        }
    }

    fn poll(&self, wanted: Readiness, listener: &Arc<dyn Listener>) -> Readiness {
        self.incoming.poll_read(wanted, listener) | self.outgoing.poll_write(wanted, listener)
    }

    fn shutdown(&self) -> Result<(), Errno> {
        self.peer_has_refused.store(true, Relaxed);
        self.outgoing.close_writer();
        Ok(())
    }

    fn socket(&self) -> Option<&dyn Socket> {
        Some(self)
    }
}

impl Socket for Stream {
    fn local_address(&self) -> Result<Address, Errno> {
        Ok(self.local.clone())
    }

    fn peer_address(&self) -> Result<Address, Errno> {
        Ok(self.peer.clone())
    }

    fn reset_on_close(&self) -> Result<(), Errno> {
        self.aborts.store(self.is_tcp(), Relaxed);
        if self.is_tcp() { Ok(()) } else { Err(Errno::EINVAL) }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        let had_unread = self.incoming.close_reader();
        if self.is_tcp() && (had_unread || self.aborts.load(Relaxed)) {
            self.outgoing.reset();
        }
        self.outgoing.close_writer();
    }
}
