//! Datagrams to and from the outside.

use std::collections::HashSet;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use nodecell_kernel::Errno;
use nodecell_kernel::budget::Charge;
use nodecell_kernel::net::Mailbox;
use parking_lot::Mutex;

use super::errno_of;
use super::{Task, reactor};

const PEERS_OF_A_SOCKET: usize = 256;

/// For IPv4, then IPv6.
pub(super) type Outlets = [Option<Outlet>; 2];

/// The host's UDP socket behind a guest's. It takes replies only from where it has sent to.
pub(super) struct Outlet {
    socket: Arc<tokio::net::UdpSocket>,
    peers: Arc<Mutex<HashSet<SocketAddr>>>,
    _receiving: Task,
    _charge: Charge,
}

impl Outlet {
    pub fn open(like: SocketAddr, replies: &Arc<Mailbox>, charge: Charge) -> io::Result<Self> {
        let _context = reactor()?.enter();
        let any: IpAddr = if like.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
        let socket = std::net::UdpSocket::bind((any, 0))?;
        socket.set_nonblocking(true)?;
        let socket = Arc::new(tokio::net::UdpSocket::from_std(socket)?);
        let peers = Arc::<Mutex<HashSet<SocketAddr>>>::default();
        let (receiver, known, replies) = (socket.clone(), peers.clone(), Arc::downgrade(replies));
        let receiving = Task::spawn(async move {
            while receiver.readable().await.is_ok() {
                let mut buffer = vec![0; 1 << 16];
                if let (Ok((length, sender)), Some(replies)) = (receiver.try_recv_from(&mut buffer), replies.upgrade())
                    && known.lock().contains(&sender)
                {
                    replies.deliver(sender, &buffer[..length]);
                }
            }
        })?;
        Ok(Self { socket, peers, _receiving: receiving, _charge: charge })
    }

    pub fn send(&self, to: SocketAddr, bytes: &[u8]) -> Result<(), Errno> {
        let mut peers = self.peers.lock();
        if peers.len() >= PEERS_OF_A_SOCKET && !peers.contains(&to) {
            peers.clear();
        }
        peers.insert(to);
        match rustix::net::sendto(&*self.socket, bytes, rustix::net::SendFlags::empty(), &to) {
            Ok(_) | Err(rustix::io::Errno::AGAIN) => Ok(()),
            Err(error) => Err(errno_of(error)),
        }
    }
}
