//! A TCP stream of the host as a guest's descriptor. The guest's own thread reads and writes it,
//! with no buffer or task in between; the reactor only says when it is ready.

use std::borrow::Cow;
use std::io;
use std::mem::MaybeUninit;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::task::{Context, Wake, Waker};
use std::time::Duration;

use nodecell_kernel::net::{Address, Socket};
use nodecell_kernel::{Description, Errno, Kind, Listener, Listeners, Readiness};
use parking_lot::Mutex;
use rustix::net::{AddressFamily, RecvFlags, SendFlags, Shutdown, SocketType, sockopt};
use tokio::io::Interest;
use tokio::net::TcpStream;

use super::errno_of;
use super::reactor;

const READ_LIMIT: usize = 64 * 1024;

pub(super) struct HostStream {
    stream: TcpStream,
    /// As the guest sees them. The host's own address is none of its business.
    local: SocketAddr,
    peer: SocketAddr,
    readers: Arc<Waiters>,
    writers: Arc<Waiters>,
}

#[derive(Default)]
struct Waiters(Mutex<Listeners>);

impl Wake for Waiters {
    fn wake(self: Arc<Self>) {
        self.0.lock().notify();
    }
}

impl HostStream {
    pub fn new(stream: TcpStream, local: SocketAddr, peer: SocketAddr) -> Self {
        let _ = stream.set_nodelay(true);
        Self { stream, local, peer, readers: Arc::default(), writers: Arc::default() }
    }

    pub fn connect(to: SocketAddr) -> io::Result<Self> {
        let _context = reactor()?.enter();
        let (family, mut local) = match to {
            SocketAddr::V4(_) => (AddressFamily::INET, SocketAddr::from((Ipv4Addr::LOCALHOST, 0))),
            SocketAddr::V6(_) => (AddressFamily::INET6, SocketAddr::from((Ipv6Addr::LOCALHOST, 0))),
        };
        let socket = rustix::net::socket(family, SocketType::STREAM, None)?;
        rustix::io::fcntl_setfd(&socket, rustix::io::FdFlags::CLOEXEC)?;
        rustix::io::ioctl_fionbio(&socket, true)?;
        match rustix::net::connect(&socket, &to) {
            Ok(()) | Err(rustix::io::Errno::INPROGRESS) => {}
            Err(error) => return Err(error.into()),
        }
        let stream = TcpStream::from_std(socket.into())?;
        local.set_port(stream.local_addr()?.port());
        Ok(Self::new(stream, local, to))
    }

    /// Moves up to `length` bytes with `call`, whether or not the reactor knows yet that it can.
    fn attempt(
        &self,
        interest: Interest,
        length: usize,
        mut call: impl FnMut() -> rustix::io::Result<usize>,
    ) -> Result<usize, Errno> {
        let mut outcome = None;
        // A short count also means that the socket is exhausted. Telling the reactor so saves the
        // guest a turn of its event loop that would only find `EAGAIN`.
        let _ = self.stream.try_io(interest, || match *outcome.insert(call()) {
            Ok(count) if 0 < count && count < length => Err(io::ErrorKind::WouldBlock.into()),
            moved => Ok(moved?),
        });
        outcome.unwrap_or_else(call).map_err(errno_of)
    }
}

impl Description for HostStream {
    fn kind(&self) -> Kind {
        Kind::Socket
    }

    fn read(&self, limit: usize) -> Result<Vec<u8>, Errno> {
        let limit = limit.min(READ_LIMIT);
        let (mut buffer, mut received) = ([MaybeUninit::<u8>::uninit(); READ_LIMIT], Vec::new());
        self.attempt(Interest::READABLE, limit, || {
            let ((bytes, _), count) = rustix::net::recv(&self.stream, &mut buffer[..limit], RecvFlags::empty())?;
            received = bytes.to_vec();
            Ok(count)
        })?;
        Ok(received)
    }

    fn write(&self, bytes: Cow<'_, [u8]>) -> Result<usize, Errno> {
        self.attempt(Interest::WRITABLE, bytes.len(), || rustix::net::send(&self.stream, &bytes, SendFlags::empty()))
    }

    fn poll(&self, wanted: Readiness, listener: &Arc<dyn Listener>) -> Readiness {
        let check = |direction: Readiness| {
            let reads = direction == Readiness::READABLE;
            let waiters = if reads { &self.readers } else { &self.writers };
            let waker = Waker::from(waiters.clone());
            let context = &mut Context::from_waker(&waker);
            // Locked before looking, so that a wake in between finds the listener.
            let mut listeners = waiters.0.lock();
            let ready =
                if reads { self.stream.poll_read_ready(context) } else { self.stream.poll_write_ready(context) };
            listeners.check(direction, ready.is_ready(), listener)
        };
        wanted.iter().map(check).collect()
    }

    fn shutdown(&self) -> Result<(), Errno> {
        rustix::net::shutdown(&self.stream, Shutdown::Write).map_err(errno_of)
    }

    fn socket(&self) -> Option<&dyn Socket> {
        Some(self)
    }
}

impl Socket for HostStream {
    fn local_address(&self) -> Result<Address, Errno> {
        Ok(Address::Inet(self.local))
    }

    fn peer_address(&self) -> Result<Address, Errno> {
        Ok(Address::Inet(self.peer))
    }

    fn connect_result(&self) -> Result<(), Errno> {
        // The peer's address is asked for first, so that a failure in between is not missed.
        let connected = self.stream.peer_addr().is_ok();
        match self.stream.take_error() {
            Ok(None) if connected => Ok(()),
            Ok(None) => Err(Errno::EAGAIN),
            Ok(Some(error)) | Err(error) => Err(errno_of(error)),
        }
    }

    fn reset_on_close(&self) -> Result<(), Errno> {
        sockopt::set_socket_linger(&self.stream, Some(Duration::ZERO)).map_err(errno_of)
    }
}
