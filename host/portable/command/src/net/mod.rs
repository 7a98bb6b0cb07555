//! The network beyond the process's own loopback: `wasi:sockets`, if the host grants it.

mod convert;
mod listener;
mod stream;

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use nodecell_kernel::net::{Gateway, Lookup, Mailbox};
use nodecell_kernel::{Errno, Handle};
use wasip2::sockets::instance_network::instance_network;
use wasip2::sockets::ip_name_lookup;
use wasip2::sockets::network::ErrorCode;

pub use self::listener::Listening;
use self::stream::Stream;

pub struct Sockets;

impl Gateway for Sockets {
    fn connect(&self, to: SocketAddr) -> Result<Handle, Errno> {
        Ok(Arc::new(Stream::connect(to)?))
    }

    fn send_datagram(&self, _to: SocketAddr, _bytes: &[u8], _replies: &Arc<Mailbox>) -> Result<(), Errno> {
        Err(Errno::ENOSYS)
    }

    fn lookup(&self, name: &str, lookup: Arc<Lookup>) {
        lookup.answer(match resolve(name) {
            Ok(addresses) if !addresses.is_empty() => Ok(addresses),
            // The second is how wasmtime says that lookups are not allowed.
            Err(ErrorCode::AccessDenied | ErrorCode::PermanentResolverFailure) => Err(Errno::EPERM),
            _ => Err(Errno::ENOENT),
        });
    }

    /// A listener that the host allows is the host's own: see [`Listening`].
    fn port_changed(&self, _port: u16, _listening: bool, _chosen: bool) {}
}

/// Blocks.
fn resolve(name: &str) -> Result<Vec<IpAddr>, ErrorCode> {
    let answers = ip_name_lookup::resolve_addresses(&instance_network(), name)?;
    let mut addresses = Vec::new();
    loop {
        match answers.resolve_next_address() {
            Ok(Some(address)) => addresses.push(convert::ip(address)),
            Ok(None) => return Ok(addresses),
            Err(ErrorCode::WouldBlock) => answers.subscribe().block(),
            Err(code) => return Err(code),
        }
    }
}
