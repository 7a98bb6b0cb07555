//! What the embedder hears of a sandbox's network.

use std::collections::BTreeSet;
use std::fmt;
use std::net::SocketAddr;

use parking_lot::Mutex;
use tokio::sync::mpsc::error::TrySendError;
use tokio::sync::mpsc::{self, Receiver, Sender};

use crate::{Error, Sandbox};

/// A subscriber that falls this far behind misses events.
const BACKLOG: usize = 4096;

/// Something that happened on a sandbox's network.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// A TCP port has started to listen.
    Listening(u16),
    /// It has stopped.
    Closed(u16),
    /// [`Builder::publish_all`](crate::Builder::publish_all) has opened `port` at `host`.
    Published { port: u16, host: SocketAddr },
    /// The policy kept a guest from reaching outside.
    Refused(Refusal),
}

/// What the policy refused.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// The name is not allowed, and was not looked up.
    Name(String),
    /// The name is allowed, but resolves only to addresses, such as this one, that are not public.
    Resolved { name: String, address: std::net::IpAddr },
    /// A connection or datagram. For a loopback address, nothing in the sandbox listened either.
    Address(SocketAddr),
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Name(name) => write!(f, "{name} is not allowed (--allow-net {name})"),
            Self::Resolved { name, address } => {
                write!(f, "{name} is at {address}, which is not public (--allow-net {address})")
            }
            Self::Address(address) => write!(f, "{address} is not allowed (--allow-net {address})"),
        }
    }
}

#[derive(Default)]
pub(crate) struct Bus(Mutex<State>);

#[derive(Default)]
struct State {
    listening: BTreeSet<u16>,
    /// With whether each wants only `Listening` and `Closed`.
    subscribers: Vec<(Sender<Event>, bool)>,
    closed: bool,
}

impl Bus {
    pub fn emit(&self, event: Event) {
        let mut state = self.0.lock();
        let is_port = match event {
            Event::Listening(port) => state.listening.insert(port),
            Event::Closed(port) => state.listening.remove(&port),
            _ => false,
        };
        state.subscribers.retain(|(subscriber, only_ports)| {
            (*only_ports && !is_port) || !matches!(subscriber.try_send(event.clone()), Err(TrySendError::Closed(_)))
        });
    }

    pub fn close(&self) {
        let mut state = self.0.lock();
        state.closed = true;
        state.subscribers.clear();
    }

    fn subscribe(&self, only_ports: bool) -> Events {
        let (sender, receiver) = mpsc::channel(BACKLOG);
        let mut state = self.0.lock();
        for &port in &state.listening {
            let _ = sender.try_send(Event::Listening(port));
        }
        state.subscribers.retain(|(subscriber, _)| !subscriber.is_closed());
        if !state.closed {
            state.subscribers.push((sender, only_ports));
        }
        Events(receiver)
    }
}

/// A subscription, made by [`Sandbox::events`].
pub struct Events(Receiver<Event>);

impl Events {
    /// The next event, or `None` once the sandbox has ended.
    pub async fn next(&mut self) -> Option<Event> {
        self.0.recv().await
    }

    /// The next event, if it has happened.
    pub fn try_next(&mut self) -> Option<Event> {
        self.0.try_recv().ok()
    }
}

/// A subscription to the ports alone, made by [`Sandbox::ports`].
pub struct Ports(Events);

impl Ports {
    /// The next [`Event::Listening`] or [`Event::Closed`], or `None` once the sandbox has ended.
    pub async fn next(&mut self) -> Option<Event> {
        self.0.next().await
    }

    /// The next port that listens. Fails if the sandbox ends first.
    pub async fn next_listening(&mut self) -> Result<u16, Error> {
        while let Some(event) = self.next().await {
            if let Event::Listening(port) = event {
                return Ok(port);
            }
        }
        Err(Error::Ended("the sandbox ended before a port listened".into()))
    }
}

impl Sandbox {
    /// Subscribes to the network's events. It starts with one for each port that listens already.
    pub fn events(&self) -> Events {
        self.machine.gateway.events.subscribe(false)
    }

    /// Like [`Sandbox::events`], for TCP ports that start or stop listening.
    pub fn ports(&self) -> Ports {
        Ports(self.machine.gateway.events.subscribe(true))
    }
}
