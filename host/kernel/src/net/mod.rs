//! A sandbox's network: `wit/net.wit`. What lies outside it is the host's [`Gateway`].
//!
//! Lock order: a table of bindings, then the state of a socket.

mod bindings;
mod calls;
mod datagram;
mod listener;
mod lookup;
mod parcel;
mod stream;

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;

use parking_lot::Mutex;

use self::bindings::Bindings;
pub use self::datagram::{Datagram, Mailbox};
use self::listener::{Backlog, UnixName};
pub use self::lookup::Lookup;
pub(crate) use self::parcel::Parcel;
use self::parcel::Parcels;
use crate::description::Handle;
use crate::errno::Errno;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Address {
    Inet(SocketAddr),
    /// A path, an abstract name after a NUL, or empty.
    Unix(String),
}

/// What a description has if it is a socket.
pub trait Socket {
    fn local_address(&self) -> Result<Address, Errno>;

    fn peer_address(&self) -> Result<Address, Errno> {
        Err(Errno::ENOTCONN)
    }

    fn connect_result(&self) -> Result<(), Errno> {
        self.peer_address().map(drop)
    }

    fn reset_on_close(&self) -> Result<(), Errno> {
        Err(Errno::EINVAL)
    }
}

/// The only way out of a sandbox's network. It enforces the policy, and refuses with `EPERM`.
/// Addresses reach it in canonical form: never IPv4 inside IPv6, and never unspecified.
pub trait Gateway: Send + Sync {
    /// A stream that is connecting to `to`.
    fn connect(&self, to: SocketAddr) -> Result<Handle, Errno>;

    /// Sends a datagram for the socket that `replies` belongs to.
    fn send_datagram(&self, to: SocketAddr, bytes: &[u8], replies: &Arc<Mailbox>) -> Result<(), Errno>;

    /// Answers `lookup`, now or later.
    fn lookup(&self, name: &str, lookup: Arc<Lookup>);

    /// A TCP port has got its first listener, or lost its last. `chosen` tells whether the guest
    /// named the port. It must not call the kernel.
    fn port_changed(&self, port: u16, listening: bool, chosen: bool);
}

#[derive(Default)]
pub(crate) struct Network {
    tcp: Mutex<Bindings<Backlog>>,
    udp: Mutex<Bindings<Mailbox>>,
    unix: Mutex<HashMap<UnixName, Arc<Backlog>>>,
    pub parcels: Arc<Parcels>,
}
