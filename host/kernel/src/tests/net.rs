use std::net::SocketAddr;

use super::*;
use crate::net::{Address, Datagram};

fn at(ip: &str, port: u16) -> SocketAddr {
    SocketAddr::new(ip.parse().unwrap(), port)
}

pub fn inet(ip: &str, port: u16) -> Address {
    Address::Inet(at(ip, port))
}

/// A client, and the server's end of its connection.
fn connection(process: &Process) -> (Fd, Fd) {
    let listener = process.listen(inet("::", 80), false).unwrap();
    let ends = (process.connect(inet("127.0.0.1", 80), None).unwrap(), process.accept(listener).unwrap());
    process.close(listener).unwrap();
    process.set_disposition(13, Disposition::Ignore).unwrap();
    ends
}

#[test]
fn addresses_conflict_as_on_linux() {
    for (first, ipv6_only, second, conflict) in [
        ("127.0.0.1", false, "127.0.0.1", true),
        ("127.0.0.1", false, "0.0.0.0", true),
        ("127.0.0.1", false, "::", true),
        ("::", false, "0.0.0.0", true),
        ("::", true, "0.0.0.0", false),
        ("::", true, "::1", true),
        ("127.0.0.1", false, "127.0.0.2", false),
        ("0.0.0.0", false, "::1", false),
    ] {
        let world = World::new();
        let process = world.start("node");
        process.listen(inet(first, 3000), ipv6_only).unwrap();
        assert_eq!(
            process.listen(inet(second, 3000), false).err(),
            conflict.then_some(Errno::EADDRINUSE),
            "{first} {second}"
        );
        assert_eq!(process.listen(inet("192.0.2.1", 0), false), Err(Errno::EADDRNOTAVAIL));
    }
}

#[test]
fn a_port_is_free_as_soon_as_its_owner_is_killed() {
    let world = World::new();
    let (server, client) = (world.start("node"), world.start("node"));
    server.listen(inet("127.0.0.1", 3000), false).unwrap();
    let unaccepted = client.connect(inet("0.0.0.0", 3000), None).unwrap();
    server.signal(Signal::KILL);
    assert_eq!(receive(&client, unaccepted), Err(Errno::ECONNRESET));
    assert_eq!(client.connect(inet("127.0.0.1", 3000), None), Err(Errno::ECONNREFUSED));
    client.listen(inet("127.0.0.1", 3000), false).unwrap();
}

#[test]
fn streams_half_close_and_show_their_addresses() {
    let world = World::new();
    let process = world.start("node");
    let (client, server) = connection(&process);
    assert_eq!(process.with_socket(client, |socket| socket.peer_address()), Ok(inet("127.0.0.1", 80)));
    assert_eq!(process.with_socket(server, |socket| socket.peer_address()), Ok(inet("::ffff:127.0.0.1", 32_768)));
    process.get(client).unwrap().shutdown().unwrap();
    assert_eq!((receive(&process, server), send(&process, client, "x")), (Ok("".into()), Err(Errno::EPIPE)));
    send(&process, server, "reply").unwrap();
    assert_eq!(receive(&process, client).unwrap(), "reply");
}

#[test]
fn closing_resets_only_if_input_is_unread() {
    let world = World::new();
    let process = world.start("node");
    let (client, server) = connection(&process);
    process.close(server).unwrap();
    assert_eq!(receive(&process, client).unwrap(), "");
    assert_eq!([send(&process, client, "x"), send(&process, client, "x")], [Ok(1), Err(Errno::EPIPE)]);

    let (client, server) = connection(&process);
    send(&process, client, "unread").unwrap();
    send(&process, server, "last").unwrap();
    process.close(server).unwrap();
    assert_eq!([receive(&process, client), receive(&process, client)], [Ok("last".into()), Err(Errno::ECONNRESET)]);
}

#[test]
fn a_unix_socket_is_a_file() {
    let world = World::new();
    let process = world.start("node");
    let unix = |path: &str| Address::Unix(path.into());
    let listener = process.listen(unix("/tmp/a"), false).unwrap();
    assert_eq!(process.listen(unix("/tmp/a"), false), Err(Errno::EADDRINUSE));
    world.kernel.vfs().rename(Caller::ROOT, "/tmp/a", "/tmp/b").unwrap();
    let file_type = process.stat(&Target::Path("/tmp/b".into(), vfs::Follow::Yes)).unwrap().file_type;
    assert_eq!((file_type, process.connect(unix("/tmp/a"), None)), (vfs::FileType::Socket, Err(Errno::ENOENT)));
    process.connect(unix("/tmp/b"), None).unwrap();
    process.close(listener).unwrap();
    assert_eq!(process.connect(unix("/tmp/b"), None), Err(Errno::ECONNREFUSED));
}

#[test]
fn descriptors_pass_in_order_and_close_if_nobody_takes_them() {
    let world = World::new();
    let process = world.start("node");
    let (near, far) = process.socket_pair().unwrap();
    let pipes = [(); 2].map(|()| process.pipe().unwrap());
    for (_, writer) in pipes {
        process.send_descriptor(near, writer).and_then(|()| process.close(writer)).unwrap();
    }
    send(&process, process.receive_descriptor(far).unwrap(), "first").unwrap();
    assert_eq!(pipes.map(|(reader, _)| receive(&process, reader)), [Ok("first".into()), Err(Errno::EAGAIN)]);
    process.close(far).unwrap();
    assert_eq!(receive(&process, pipes[1].0).unwrap(), "");
}

#[test]
fn a_long_chain_of_sockets_in_flight_closes_without_recursion() {
    let world = World::new();
    let process = world.start("node");
    let mut held = process.open_signals().unwrap();
    for _ in 0..50_000 {
        let (near, far) = process.socket_pair().unwrap();
        process.send_descriptor(near, held).and(process.close(near)).and(process.close(held)).unwrap();
        held = far;
    }
    process.close(held).unwrap();
    assert_eq!(world.in_use()[2], 0);
}

#[test]
fn datagrams_keep_their_bounds_and_sender() {
    let world = World::new();
    let process = world.start("node");
    let [server, client] = [53, 54].map(|port| process.bind_datagrams(at("0.0.0.0", port), false).unwrap());
    for bytes in [&b"one"[..], b""] {
        process.send_datagram(client, Some(at("127.0.0.1", 53)), bytes).unwrap();
        assert_eq!(process.receive_datagram(server), Ok(Datagram { sender: at("127.0.0.1", 54), bytes: bytes.into() }));
    }
    assert_eq!(process.send_datagram(client, None, b"x"), Err(Errno::EDESTADDRREQ));
    process.connect_datagrams(client, Some(at("127.0.0.1", 9))).unwrap();
    assert_eq!(process.send_datagram(client, None, &[0; 65_508]), Err(Errno::EMSGSIZE));
    process.send_datagram(client, None, b"x").unwrap();
    assert_eq!(
        [(); 2].map(|()| process.receive_datagram(client).err()),
        [Errno::ECONNREFUSED, Errno::EAGAIN].map(Some)
    );
}

#[test]
fn without_a_gateway_only_local_names_resolve() {
    let world = World::new();
    let process = world.start("node");
    let resolve = |name| process.lookup_result(process.lookup(name).unwrap()).map(|found| found[0].to_string());
    assert_eq!([resolve("LocalHost."), resolve("::1")], [Ok("127.0.0.1".into()), Ok("::1".into())]);
    assert_eq!(
        [resolve("example.test"), resolve("a b"), resolve("")],
        [Errno::EPERM, Errno::ENOENT, Errno::ENOENT].map(Err)
    );
}
