//! Ports of the host's loopback that lead to ports of a sandbox.

use std::collections::HashMap;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use nodecell_kernel::Kernel;
use parking_lot::Mutex;
use tokio::net::{TcpListener, TcpSocket};

use super::events::{Bus, Event};
use super::socket::HostStream;
use super::{Task, reactor};
use crate::run::clock;
use crate::run::timers::Timer;
use crate::{Error, Sandbox};

/// How many ports a guest can have opened on the host at a time.
const FOLLOWED_PORTS: usize = 64;
const HOST_BACKLOG: u32 = 8192;
/// Test suites listen on port 0 by the hundred, so such a port is announced only if it lasts.
const SHORT_LIFE: Duration = Duration::from_secs(1);

pub(crate) struct Publisher {
    pub kernel: OnceLock<Weak<Kernel>>,
    follows: bool,
    events: Arc<Bus>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Opened by the embedder, with the sandbox's port of each.
    fixed: Vec<(u16, Door)>,
    /// Open while the sandbox listens, with the announcement that is still to come.
    followed: HashMap<u16, (Door, Option<Timer>)>,
}

/// A host port, which is free as soon as this is dropped.
struct Door {
    address: SocketAddr,
    listener: Arc<TcpListener>,
    _accepting: Task,
}

impl Drop for Door {
    fn drop(&mut self) {
        // The task lets go of the socket only later, which a quick rebind would not wait for.
        let _ = rustix::net::shutdown(&*self.listener, rustix::net::Shutdown::Both);
    }
}

impl Publisher {
    pub(super) fn new(follows: bool, events: Arc<Bus>) -> Self {
        Self { kernel: OnceLock::new(), follows, events, state: Mutex::default() }
    }

    fn open(&self, host_port: u16, port: u16) -> io::Result<Door> {
        let _context = reactor()?.enter();
        let socket = TcpSocket::new_v4()?;
        socket.set_reuseaddr(true)?;
        socket.bind((Ipv4Addr::LOCALHOST, host_port).into())?;
        let listener = Arc::new(socket.listen(HOST_BACKLOG)?);
        let accepting = Task::spawn(accept(listener.clone(), self.kernel.get().cloned().unwrap_or_default(), port))?;
        Ok(Door { address: listener.local_addr()?, listener, _accepting: accepting })
    }

    pub(super) fn follow(&self, port: u16, listening: bool, chosen: bool) {
        let mut state = self.state.lock();
        state.followed.remove(&port);
        let has_door = state.fixed.iter().any(|(fixed, _)| *fixed == port);
        if !self.follows || !listening || has_door || state.followed.len() >= FOLLOWED_PORTS {
            return;
        }
        match self.open(port, port).or_else(|_| self.open(0, port)) {
            Ok(door) => {
                let (events, event) = (self.events.clone(), Event::Published { port, host: door.address });
                let announce = move || events.emit(event);
                let later = if chosen {
                    announce();
                    None
                } else {
                    Some(Timer::at(clock::after(SHORT_LIFE), announce))
                };
                state.followed.insert(port, (door, later));
            }
            Err(error) => tracing::warn!(port, %error, "cannot publish a port"),
        }
    }

    pub(super) fn close(&self) {
        *self.state.lock() = State::default();
    }
}

async fn accept(listener: Arc<TcpListener>, kernel: Weak<Kernel>, port: u16) {
    loop {
        let Ok((stream, from)) = listener.accept().await else {
            // Out of descriptors, most likely. The connection waits in the backlog.
            tokio::time::sleep(Duration::from_millis(50)).await;
            continue;
        };
        let Some(kernel) = kernel.upgrade() else { return };
        // With no listener in the sandbox, the connection is closed.
        let _ = kernel.admit(port, from.port(), |local, peer| Arc::new(HostStream::new(stream, local, peer)));
    }
}

impl Sandbox {
    /// Opens `host_port` on the host's 127.0.0.1, leading to the sandbox's `port`, until the sandbox
    /// ends. Host port 0 picks a free one. Returns the address.
    pub fn publish(&self, host_port: u16, port: u16) -> Result<SocketAddr, Error> {
        let publisher = &self.machine.gateway.publisher;
        let mut state = publisher.state.lock();
        if let Some(end) = self.machine.end.get() {
            return Err(Error::Ended(end.cause.clone()));
        }
        let door = publisher.open(host_port, port).map_err(|cause| Error::Publish { host_port, cause })?;
        let address = door.address;
        state.fixed.push((port, door));
        Ok(address)
    }
}
