//! Sockets and name lookup. An address crosses as a host and a port, with no port for a Unix path.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use rquickjs::convert::List;
use rquickjs::prelude::Func;
use rquickjs::{Object, Result};
use sys::Fd;
use sys::net::{self, Address, Endpoint};

use crate::convert::{Data, OrErrno, OwnedBytes, Text, status};

fn endpoint(ip: Option<String>, port: Option<u16>) -> Option<Endpoint> {
    ip.map(|ip| Endpoint { ip, port: port.unwrap_or(0) })
}

fn address(host: Text<'_>, port: Option<u16>) -> Address {
    let host = host.to_str().into_owned();
    match port {
        Some(port) => Address::Inet(Endpoint { ip: host, port }),
        None => Address::Unix(host),
    }
}

fn address_to_js(address: Address) -> List<(String, Option<u16>)> {
    List(match address {
        Address::Inet(Endpoint { ip, port }) => (ip, Some(port)),
        Address::Unix(path) => (path, None),
    })
}

fn connect(host: Text<'_>, port: Option<u16>, source_ip: Option<String>, source_port: Option<u16>) -> OrErrno<Fd> {
    OrErrno(net::connect(&address(host, port), endpoint(source_ip, source_port).as_ref()))
}

fn connect_datagrams(fd: Fd, ip: Option<String>, port: Option<u16>) -> i32 {
    status(net::connect_datagrams(fd, endpoint(ip, port).as_ref()))
}

fn send_datagram(fd: Fd, ip: Option<String>, port: Option<u16>, data: Data<'_>) -> i32 {
    status(net::send_datagram(fd, endpoint(ip, port).as_ref(), &data.to_bytes()))
}

fn receive_datagram(fd: Fd) -> OrErrno<List<(OwnedBytes, String, u16)>> {
    OrErrno(net::receive_datagram(fd).map(|got| List((OwnedBytes(got.bytes), got.sender.ip, got.sender.port))))
}

fn parse_ip(text: &str) -> Option<IpAddr> {
    let Some((ip, zone)) = text.split_once('%') else { return text.parse().ok() };
    let is_zone = !zone.is_empty() && zone.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-.:".contains(&byte));
    ip.parse::<Ipv6Addr>().ok().filter(|_| is_zone).map(IpAddr::V6)
}

/// The family, the usual spelling, and 32 hex digits that sort as addresses do (IPv4 mapped into IPv6).
fn describe_ip(text: Text<'_>) -> Option<List<(u8, String, String)>> {
    let ip = parse_ip(&text.to_str())?;
    let (family, wide) = match ip {
        IpAddr::V4(ip) => (4, Ipv4Addr::to_ipv6_mapped(&ip)),
        IpAddr::V6(ip) => (6, ip),
    };
    Some(List((family, ip.to_string(), format!("{:032x}", wide.to_bits()))))
}

pub fn register(binding: &Object<'_>) -> Result<()> {
    binding.set("describeIp", Func::from(describe_ip))?;
    binding.set(
        "listen",
        Func::from(|host: Text, port: Option<u16>, ipv6_only: bool| {
            OrErrno(net::listen(&address(host, port), ipv6_only))
        }),
    )?;
    binding.set("accept", Func::from(|fd: Fd| OrErrno(net::accept(fd))))?;
    binding.set("connect", Func::from(connect))?;
    binding.set("connectResult", Func::from(|fd: Fd| status(net::connect_result(fd))))?;
    binding.set("localAddress", Func::from(|fd: Fd| OrErrno(net::local_address(fd).map(address_to_js))))?;
    binding.set("peerAddress", Func::from(|fd: Fd| OrErrno(net::peer_address(fd).map(address_to_js))))?;
    binding.set("resetOnClose", Func::from(|fd: Fd| status(net::reset_on_close(fd))))?;
    binding.set("sendDescriptor", Func::from(|fd: Fd, passed: Fd| status(net::send_descriptor(fd, passed))))?;
    binding.set("receiveDescriptor", Func::from(|fd: Fd| OrErrno(net::receive_descriptor(fd))))?;
    binding.set(
        "bindDatagrams",
        Func::from(|ip: String, port: u16, ipv6_only: bool| {
            OrErrno(net::bind_datagrams(&Endpoint { ip, port }, ipv6_only))
        }),
    )?;
    binding.set("connectDatagrams", Func::from(connect_datagrams))?;
    binding.set("sendDatagram", Func::from(send_datagram))?;
    binding.set("receiveDatagram", Func::from(receive_datagram))?;
    binding.set("lookup", Func::from(|name: Text| OrErrno(net::lookup(&name.to_str()))))?;
    binding.set("lookupResult", Func::from(|fd: Fd| OrErrno(net::lookup_result(fd))))
}
