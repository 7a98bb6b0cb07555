//! The way out of a sandbox, where its policy is enforced.
//!
//! A guest looks a name up, and then connects to an address. So the gateway remembers which allowed
//! names led to which addresses, and the address that it checks is the one that it connects to.

use std::collections::VecDeque;
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::{fmt, io};

use nodecell_kernel::budget::Budget;
use nodecell_kernel::net::{Gateway, Lookup, Mailbox};
use nodecell_kernel::{Errno, Handle};
use parking_lot::Mutex;
use tokio::sync::Semaphore;

use super::errno_of;
use super::events::{Bus, Event, Refusal};
use super::outlet::{Outlet, Outlets};
use super::publish::Publisher;
use super::socket::HostStream;
use super::{Policy, reactor};

/// The oldest answers are forgotten beyond this many, and have to be looked up again.
const REMEMBERED_ANSWERS: usize = 4096;
const QUEUED_LOOKUPS: u64 = 4096;
const CONCURRENT_LOOKUPS: usize = 8;

type Resolve = dyn Fn(&str) -> io::Result<Vec<IpAddr>> + Send + Sync;

#[derive(Clone)]
pub(crate) struct Resolver(pub Arc<Resolve>);

impl Default for Resolver {
    fn default() -> Self {
        Self(Arc::new(|name| Ok((name, 0).to_socket_addrs()?.map(|address| address.ip()).collect())))
    }
}

impl fmt::Debug for Resolver {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Resolver")
    }
}

pub(crate) struct HostGateway {
    pub policy: Arc<Policy>,
    pub(super) events: Arc<Bus>,
    pub publisher: Publisher,
    resolver: Resolver,
    answers: Arc<Mutex<VecDeque<(IpAddr, String)>>>,
    queued_lookups: Budget,
    running_lookups: Arc<Semaphore>,
    descriptors: Budget,
}

impl HostGateway {
    pub fn new(policy: Policy, resolver: Resolver, publishes_all: bool, descriptors: Budget) -> Self {
        let events = Arc::<Bus>::default();
        Self {
            policy: Arc::new(policy),
            publisher: Publisher::new(publishes_all, events.clone()),
            events,
            resolver,
            answers: Arc::default(),
            queued_lookups: Budget::new(QUEUED_LOOKUPS, Errno::ENOBUFS),
            running_lookups: Arc::new(Semaphore::new(CONCURRENT_LOOKUPS)),
            descriptors,
        }
    }

    pub fn close(&self) {
        self.publisher.close();
        self.events.close();
    }

    fn check(&self, to: SocketAddr) -> Result<(), Errno> {
        let port = Some(to.port());
        let led_here = |(ip, name): &(IpAddr, String)| *ip == to.ip() && self.policy.allows_resolved(name, *ip, port);
        if self.policy.allows_address(to.ip(), port) || self.answers.lock().iter().any(led_here) {
            return Ok(());
        }
        refuse(&self.events, Refusal::Address(to));
        Err(Errno::EPERM)
    }

    fn start_lookup(&self, name: String, lookup: &Arc<Lookup>) -> Result<(), Errno> {
        if !self.policy.allows_name(&name, None) {
            refuse(&self.events, Refusal::Name(name));
            return Err(Errno::EPERM);
        }
        let place = self.queued_lookups.charge(1)?;
        let (policy, events, answers) = (self.policy.clone(), self.events.clone(), self.answers.clone());
        let (resolver, running, lookup) = (self.resolver.clone(), self.running_lookups.clone(), Arc::downgrade(lookup));
        let resolve = move || {
            let Some(lookup) = lookup.upgrade() else { return };
            let found = (resolver.0)(&name).unwrap_or_default();
            let mut allowed: Vec<_> = found.iter().map(IpAddr::to_canonical).collect();
            allowed.retain(|&ip| policy.allows_resolved(&name, ip, None));
            let mut answers = answers.lock();
            answers.retain(|(ip, known)| *known != name || !allowed.contains(ip));
            for &ip in &allowed {
                answers.push_front((ip, name.clone()));
            }
            answers.truncate(REMEMBERED_ANSWERS);
            lookup.answer(match found.first() {
                None => Err(Errno::ENOENT),
                Some(&address) if allowed.is_empty() => {
                    refuse(&events, Refusal::Resolved { name, address });
                    Err(Errno::EACCES)
                }
                Some(_) => Ok(allowed),
            });
        };
        reactor().map_err(errno_of)?.spawn(async move {
            let _held = (place, running.acquire().await);
            let _ = tokio::task::spawn_blocking(resolve).await;
        });
        Ok(())
    }
}

fn refuse(events: &Bus, refusal: Refusal) {
    tracing::warn!("refused: {refusal}");
    events.emit(Event::Refused(refusal));
}

impl Gateway for HostGateway {
    fn connect(&self, to: SocketAddr) -> Result<Handle, Errno> {
        self.check(to)?;
        Ok(Arc::new(HostStream::connect(to).map_err(errno_of)?))
    }

    fn send_datagram(&self, to: SocketAddr, bytes: &[u8], replies: &Arc<Mailbox>) -> Result<(), Errno> {
        self.check(to)?;
        let mut outlet = replies.outlet();
        let outlets = outlet.get_or_insert_with(|| Box::new(Outlets::default())).downcast_mut::<Outlets>();
        let outlet = match &mut outlets.ok_or(Errno::EIO)?[usize::from(to.is_ipv6())] {
            Some(outlet) => outlet,
            empty => {
                let charge = self.descriptors.charge(1)?;
                empty.insert(Outlet::open(to, replies, charge).map_err(errno_of)?)
            }
        };
        outlet.send(to, bytes)
    }

    fn lookup(&self, name: &str, lookup: Arc<Lookup>) {
        if let Err(errno) = self.start_lookup(name.to_owned(), &lookup) {
            lookup.answer(Err(errno));
        }
    }

    fn port_changed(&self, port: u16, listening: bool, chosen: bool) {
        self.events.emit(if listening { Event::Listening(port) } else { Event::Closed(port) });
        self.publisher.follow(port, listening, chosen);
    }
}
