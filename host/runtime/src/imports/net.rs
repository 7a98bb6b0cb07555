//! `wit/net.wit`.

use nodecell_kernel::Fd;
use wasmtime::Result;

use super::convert::{address, endpoint};
use super::wit::net::{Address, Datagram, Endpoint, Host};
use super::{Reply, State};

impl Host for State {
    fn listen(&mut self, at: Address, ipv6_only: bool) -> Reply<Fd> {
        self.serve(|process| process.listen(address(at)?, ipv6_only))
    }

    fn accept(&mut self, listener: Fd) -> Reply<Fd> {
        self.serve(|process| process.accept(listener))
    }

    fn connect(&mut self, to: Address, source: Option<Endpoint>) -> Reply<Fd> {
        self.serve(|process| process.connect(address(to)?, source.map(endpoint).transpose()?))
    }

    fn connect_result(&mut self, socket: Fd) -> Reply<()> {
        self.serve(|process| process.with_socket(socket, |socket| socket.connect_result()))
    }

    fn local_address(&mut self, socket: Fd) -> Reply<Address> {
        self.serve(|process| process.with_socket(socket, |socket| socket.local_address().map(Into::into)))
    }

    fn peer_address(&mut self, socket: Fd) -> Reply<Address> {
        self.serve(|process| process.with_socket(socket, |socket| socket.peer_address().map(Into::into)))
    }

    fn reset_on_close(&mut self, socket: Fd) -> Reply<()> {
        self.serve(|process| process.with_socket(socket, |socket| socket.reset_on_close()))
    }

    fn send_descriptor(&mut self, socket: Fd, passed: Fd) -> Reply<()> {
        self.serve(|process| process.send_descriptor(socket, passed))
    }

    fn receive_descriptor(&mut self, socket: Fd) -> Reply<Fd> {
        self.serve(|process| process.receive_descriptor(socket))
    }

    fn bind_datagrams(&mut self, at: Endpoint, ipv6_only: bool) -> Reply<Fd> {
        self.serve(|process| process.bind_datagrams(endpoint(at)?, ipv6_only))
    }

    fn connect_datagrams(&mut self, socket: Fd, peer: Option<Endpoint>) -> Reply<()> {
        self.serve(|process| process.connect_datagrams(socket, peer.map(endpoint).transpose()?))
    }

    fn send_datagram(&mut self, socket: Fd, to: Option<Endpoint>, bytes: Vec<u8>) -> Reply<()> {
        self.serve(|process| process.send_datagram(socket, to.map(endpoint).transpose()?, &bytes))
    }

    fn receive_datagram(&mut self, socket: Fd) -> Reply<Datagram> {
        self.serve(|process| process.receive_datagram(socket).map(Into::into))
    }

    fn lookup(&mut self, name: String) -> Reply<Fd> {
        self.serve(|process| process.lookup(&name))
    }

    fn lookup_result(&mut self, lookup: Fd) -> Reply<Vec<String>> {
        self.serve(|process| Ok(process.lookup_result(lookup)?.iter().map(ToString::to_string).collect()))
    }

    fn trusted_roots(&mut self) -> Result<Vec<Vec<u8>>> {
        Ok(crate::net::trusted_roots().to_vec())
    }
}
