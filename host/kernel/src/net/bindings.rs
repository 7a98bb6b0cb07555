//! Which socket has which address and port.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::errno::Errno;

/// Linux's default range.
const EPHEMERAL_PORTS: RangeInclusive<u16> = 32_768..=60_999;

#[derive(Clone, Copy)]
pub(super) struct Binding {
    pub at: SocketAddr,
    pub ipv6_only: bool,
}

impl Binding {
    /// Whether what is sent to `ip` arrives here.
    fn covers(&self, ip: IpAddr) -> bool {
        match self.at.ip().to_canonical() {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => ip.is_ipv4(),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => ip.is_ipv6() || !self.ipv6_only,
            own => own == ip,
        }
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.covers(other.at.ip().to_canonical()) || other.covers(self.at.ip().to_canonical())
    }

    /// `address` as this socket shows it.
    pub fn show(&self, address: SocketAddr) -> SocketAddr {
        match address.ip() {
            IpAddr::V4(ip) if self.at.is_ipv6() => (ip.to_ipv6_mapped(), address.port()).into(),
            _ => address,
        }
    }
}

pub(super) fn is_local(ip: IpAddr) -> bool {
    ip.to_canonical().is_loopback() || ip.to_canonical().is_unspecified()
}

pub(super) fn loopback_like(ip: IpAddr) -> IpAddr {
    if ip.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() }
}

/// Where what is sent to `address` goes. As on Linux, the unspecified address means loopback.
pub(super) fn destination(address: SocketAddr) -> SocketAddr {
    let ip = address.ip().to_canonical();
    SocketAddr::new(if ip.is_unspecified() { loopback_like(ip) } else { ip }, address.port())
}

pub(super) struct Bindings<T> {
    ports: BTreeMap<u16, Vec<(Binding, Arc<T>)>>,
    last_ephemeral: u16,
}

impl<T> Default for Bindings<T> {
    fn default() -> Self {
        Self { ports: BTreeMap::new(), last_ephemeral: *EPHEMERAL_PORTS.end() }
    }
}

impl<T> Bindings<T> {
    /// The ports take turns, so one that was just given up is not reused at once.
    pub fn free_port(&mut self) -> Result<u16, Errno> {
        let (first, last) = EPHEMERAL_PORTS.into_inner();
        let mut turns = (self.last_ephemeral + 1..=last).chain(first..=self.last_ephemeral);
        self.last_ephemeral = turns.find(|port| !self.ports.contains_key(port)).ok_or(Errno::EADDRINUSE)?;
        Ok(self.last_ephemeral)
    }

    /// Checks that `wanted` can be bound, and gives it a port if it has none.
    pub fn reserve(&mut self, mut wanted: Binding) -> Result<Binding, Errno> {
        if !is_local(wanted.at.ip()) {
            return Err(Errno::EADDRNOTAVAIL);
        }
        if wanted.at.port() == 0 {
            wanted.at.set_port(self.free_port()?);
        }
        if self.on(wanted.at.port()).iter().any(|(other, _)| other.overlaps(&wanted)) {
            return Err(Errno::EADDRINUSE);
        }
        Ok(wanted)
    }

    pub fn insert(&mut self, binding: Binding, socket: Arc<T>) {
        self.ports.entry(binding.at.port()).or_default().push((binding, socket));
    }

    pub fn remove(&mut self, port: u16, socket: &Arc<T>) {
        let sharing = self.ports.entry(port).or_default();
        sharing.retain(|(_, other)| !Arc::ptr_eq(other, socket));
        if sharing.is_empty() {
            self.ports.remove(&port);
        }
    }

    pub fn on(&self, port: u16) -> &[(Binding, Arc<T>)] {
        self.ports.get(&port).map_or(&[], Vec::as_slice)
    }

    /// The socket that receives at `to`, which is a [`destination`].
    pub fn find(&self, to: SocketAddr) -> Option<(Binding, Arc<T>)> {
        self.on(to.port()).iter().find(|(binding, _)| to.ip().is_loopback() && binding.covers(to.ip())).cloned()
    }
}
