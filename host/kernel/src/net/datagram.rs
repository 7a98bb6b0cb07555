//! UDP.

use std::any::Any;
use std::collections::VecDeque;
use std::net::SocketAddr;
use std::sync::{Arc, Weak};

use parking_lot::{Mutex, MutexGuard};

use super::bindings::{Binding, destination, loopback_like};
use super::{Address, Socket};
use crate::budget::Charge;
use crate::description::{Description, Kind};
use crate::errno::Errno;
use crate::kernel::Kernel;
use crate::wake::{Listener, Listeners, Readiness};

const PAYLOAD_LIMIT: usize = 65_507;
const QUEUE_BYTES: u64 = 1 << 20;
/// What a datagram costs beside its bytes.
const OVERHEAD: u64 = 128;

#[derive(Debug, PartialEq, Eq)]
pub struct Datagram {
    pub sender: SocketAddr,
    pub bytes: Vec<u8>,
}

/// The receiving side of a UDP socket.
pub struct Mailbox {
    binding: Binding,
    state: Mutex<State>,
    outlet: Mutex<Option<Box<dyn Any + Send>>>,
}

struct State {
    queue: VecDeque<Datagram>,
    charge: Charge,
    peer: Option<SocketAddr>,
    refused: bool,
    readers: Listeners,
}

impl Mailbox {
    /// Queues a datagram, if there is room and the socket takes any from `sender`.
    pub fn deliver(&self, sender: SocketAddr, bytes: &[u8]) {
        let mut state = self.state.lock();
        let wanted = state.peer.is_none_or(|peer| peer == sender) && state.charge.amount() < QUEUE_BYTES;
        if wanted && state.charge.grow(bytes.len() as u64 + OVERHEAD).is_ok() {
            state.queue.push_back(Datagram { sender: self.binding.show(sender), bytes: bytes.to_vec() });
            state.readers.notify();
        }
    }

    /// Where the gateway keeps what it needs for this socket, until the socket closes.
    pub fn outlet(&self) -> MutexGuard<'_, Option<Box<dyn Any + Send>>> {
        self.outlet.lock()
    }
}

pub(super) struct DatagramSocket {
    kernel: Weak<Kernel>,
    mailbox: Arc<Mailbox>,
}

impl DatagramSocket {
    pub fn bind(kernel: &Arc<Kernel>, wanted: Binding) -> Result<Self, Errno> {
        let mut udp = kernel.network.udp.lock();
        let binding = udp.reserve(wanted)?;
        let charge = kernel.budgets().memory.empty_charge();
        let state = State { queue: VecDeque::new(), charge, peer: None, refused: false, readers: Listeners::default() };
        let mailbox = Arc::new(Mailbox { binding, state: Mutex::new(state), outlet: Mutex::new(None) });
        udp.insert(binding, mailbox.clone());
        Ok(Self { kernel: Arc::downgrade(kernel), mailbox })
    }

    pub fn connect(&self, peer: Option<SocketAddr>) {
        self.mailbox.state.lock().peer = peer.map(destination);
    }

    pub fn send(&self, kernel: &Kernel, to: Option<SocketAddr>, bytes: &[u8]) -> Result<(), Errno> {
        let own = self.mailbox.binding.at;
        let peer = self.mailbox.state.lock().peer;
        if own.is_ipv4() && to.is_some_and(|to| to.is_ipv6()) {
            return Err(Errno::EAFNOSUPPORT);
        }
        let to = to.map(destination).or(peer).ok_or(Errno::EDESTADDRREQ)?;
        if bytes.len() > PAYLOAD_LIMIT {
            return Err(Errno::EMSGSIZE);
        }
        let receiver = kernel.network.udp.lock().find(to);
        if let Some((_, receiver)) = receiver {
            let ip =
                if own.ip().to_canonical().is_unspecified() { loopback_like(to.ip()) } else { own.ip().to_canonical() };
            receiver.deliver((ip, own.port()).into(), bytes);
            return Ok(());
        }
        match kernel.gateway().map_or(Err(Errno::EPERM), |gateway| gateway.send_datagram(to, bytes, &self.mailbox)) {
            Err(Errno::EPERM) if to.ip().is_loopback() => {
                // Only a connected socket hears of the "port unreachable" that Linux would answer.
                let mut state = self.mailbox.state.lock();
                state.refused |= peer == Some(to);
                state.readers.notify();
                Ok(())
            }
            sent => sent,
        }
    }

    pub fn receive(&self) -> Result<Datagram, Errno> {
        let mut state = self.mailbox.state.lock();
        if std::mem::take(&mut state.refused) {
            return Err(Errno::ECONNREFUSED);
        }
        let datagram = state.queue.pop_front().ok_or(Errno::EAGAIN)?;
        state.charge.shrink(datagram.bytes.len() as u64 + OVERHEAD);
        if state.queue.is_empty() {
            state.queue.shrink_to(4);
        }
        Ok(datagram)
    }
}

impl Description for DatagramSocket {
    fn kind(&self) -> Kind {
        Kind::Other
    }

    fn poll(&self, wanted: Readiness, listener: &Arc<dyn Listener>) -> Readiness {
        let mut state = self.mailbox.state.lock();
        let ready = state.refused || !state.queue.is_empty();
        state.readers.check(wanted & Readiness::READABLE, ready, listener) | (wanted & Readiness::WRITABLE)
    }

    fn socket(&self) -> Option<&dyn Socket> {
        Some(self)
    }
}

impl Socket for DatagramSocket {
    fn local_address(&self) -> Result<Address, Errno> {
        Ok(Address::Inet(self.mailbox.binding.at))
    }

    fn peer_address(&self) -> Result<Address, Errno> {
        let peer = self.mailbox.state.lock().peer.ok_or(Errno::ENOTCONN)?;
        Ok(Address::Inet(self.mailbox.binding.show(peer)))
    }
}

impl Drop for DatagramSocket {
    fn drop(&mut self) {
        if let Some(kernel) = self.kernel.upgrade() {
            kernel.network.udp.lock().remove(self.mailbox.binding.at.port(), &self.mailbox);
        }
    }
}
