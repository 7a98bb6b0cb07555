//! Ports, publishing and the egress policy. Every server here is the test's own, on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream, UdpSocket};
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::thread;

use nodecell::{Event, Refusal, Sandbox, Signal, http};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::support::{PATIENCE, Project, node, node_output, sandbox};

const ECHO_SERVER: &str = "net.createServer({ allowHalfOpen: true }, (peer) => peer.pipe(peer)).listen(3000)";

/// The port of a server that greets whoever connects.
fn greeter() -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || listener.incoming().flatten().for_each(|mut peer| drop(peer.write_all(b"hello"))));
    port
}

/// Prints the greeting or the failure.
fn visit(host: &str, port: u16) -> String {
    format!(
        "net.connect({port}, '{host}').on('data', (data) => console.log(`${{data}}`)).on('error', (e) => console.log('failed', e.message))"
    )
}

/// Every name resolves to the host's loopback. Also returns the names that were asked for.
fn allowing(rules: &[String]) -> (Sandbox, Arc<Mutex<Vec<String>>>) {
    let asked = Arc::<Mutex<Vec<String>>>::default();
    let log = asked.clone();
    let builder = Sandbox::builder().timeout(PATIENCE).resolver(move |name| {
        log.lock().unwrap().push(name.into());
        Ok(vec![Ipv4Addr::LOCALHOST.into()])
    });
    (rules.iter().fold(builder, |builder, rule| builder.allow_net(rule.parse().unwrap())).build().unwrap(), asked)
}

#[tokio::test]
async fn sandboxes_have_their_own_ports_and_a_kill_frees_them() {
    let sandboxes = [sandbox(), sandbox()];
    let servers = sandboxes.each_ref().map(|sandbox| node(sandbox, ECHO_SERVER));
    for (sandbox, server) in sandboxes.iter().zip(&servers) {
        assert_eq!(sandbox.ports().next_listening().await.unwrap(), 3000);
        let (mut stream, mut echo) = (sandbox.connect(3000).unwrap(), String::new());
        stream.write_all(b"ping").await.and(stream.shutdown().await).unwrap();
        stream.read_to_string(&mut echo).await.unwrap();
        assert_eq!(echo, "ping");
        server.kill(Signal::Kill);
        assert!(sandbox.connect(3000).is_err());
    }
}

#[tokio::test]
async fn a_quick_rebind_gives_every_event() {
    let sandbox = sandbox();
    let mut ports = sandbox.ports();
    node_output(
        &sandbox,
        "const s = net.createServer().listen(80, () => s.close(() => s.listen(80, () => s.close())))",
    )
    .await;
    drop(sandbox);
    for expected in [Event::Listening(80), Event::Closed(80), Event::Listening(80), Event::Closed(80)] {
        assert_eq!(ports.next().await, Some(expected));
    }
    assert!(ports.next_listening().await.is_err());
}

#[tokio::test]
async fn fetch_reaches_a_server_without_a_host_port() {
    let sandbox = sandbox();
    let script = "net.createServer((peer) => peer.once('data', (head) => {
        peer.end(`HTTP/1.1 201 Created\\r\\nSeen: ${String(head).trim().split('\\r\\n')}\\r\\n\\r\\n`);
    })).listen(8080, '::1')";
    let _server = node(&sandbox, script);
    let port = sandbox.ports().next_listening().await.unwrap();
    let response = sandbox.fetch(port, http::Request::get("/a?b").body(String::new()).unwrap()).await.unwrap();
    assert_eq!(response.status(), 201);
    assert_eq!(response.headers()["seen"], "GET /a?b HTTP/1.1,host: localhost:8080");
}

#[test]
fn a_published_port_carries_a_stream_both_ways() {
    let project = Project::new();
    let script = format!(
        "{ECHO_SERVER}.on('listening', () => console.error()).on('connection', function () {{ this.close() }})"
    );
    let mut command = project.command(&["--publish", "0:3000", "--timeout", "60s", "node", "-e", &script]);
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    let lines: Vec<_> = BufReader::new(child.stderr.as_mut().unwrap()).lines().take(2).map(Result::unwrap).collect();
    let mut stream =
        TcpStream::connect(lines[0].strip_prefix("nodecell: port 3000 is open at http://").unwrap()).unwrap();
    let (mut writer, sent) =
        (stream.try_clone().unwrap(), (0..8_000_000u32).map(|n| (n % 251) as u8).collect::<Vec<_>>());
    let mut echo = Vec::new();
    thread::scope(|scope| {
        scope.spawn(|| writer.write_all(&sent).and_then(|()| writer.shutdown(std::net::Shutdown::Write)).unwrap());
        stream.read_to_end(&mut echo).unwrap();
    });
    assert!(echo == sent && child.wait().unwrap().success());
}

#[tokio::test]
async fn the_hosts_loopback_is_closed_but_for_the_allowed_port() {
    let (allowed, other) = (greeter(), greeter());
    let (sandbox, _) = allowing(&[format!("localhost:{allowed}")]);
    let mut events = sandbox.events();
    assert_eq!(node_output(&sandbox, &visit("localhost", allowed)).await, "hello\n");
    for alias in ["127.0.0.1", "0.0.0.0", "::ffff:127.0.0.1"] {
        assert!(node_output(&sandbox, &visit(alias, other)).await.contains("ECONNREFUSED"));
        assert_eq!(events.try_next(), Some(Event::Refused(Refusal::Address((Ipv4Addr::LOCALHOST, other).into()))));
    }
}

#[test]
fn the_command_explains_a_refusal_on_loopback() {
    let port = greeter();
    let (status, _, stderr) = Project::new().run(&["node", "-e", &format!("net.connect({port}, '127.0.0.1')")]);
    assert_eq!(status, 1);
    assert!(stderr.ends_with(&format!("hint: to reach the host's, add `--allow-net localhost:{port}`\n")), "{stderr}");
}

#[tokio::test]
async fn a_name_that_is_not_allowed_is_never_looked_up() {
    let (sandbox, asked) = allowing(&["good.test".into()]);
    let mut events = sandbox.events();
    let message = node_output(&sandbox, &visit("bad.test", greeter())).await;
    assert!(message.contains("--allow-net bad.test"), "{message}");
    assert_eq!(
        (events.try_next(), asked.lock().unwrap().len()),
        (Some(Event::Refused(Refusal::Name("bad.test".into()))), 0)
    );
}

#[tokio::test]
async fn a_name_with_a_private_address_needs_that_address_allowed_too() {
    let port = greeter();
    let (sandbox, _) = allowing(&["*.good.test".into()]);
    let mut events = sandbox.events();
    assert!(node_output(&sandbox, &visit("db.good.test", port)).await.starts_with("failed"));
    let refusal = Refusal::Resolved { name: "db.good.test".into(), address: Ipv4Addr::LOCALHOST.into() };
    assert_eq!(events.try_next(), Some(Event::Refused(refusal)));

    let (sandbox, asked) = allowing(&["*.good.test".into(), format!("127.0.0.1:{port}")]);
    assert_eq!(node_output(&sandbox, &visit("DB.good.test", port)).await, "hello\n");
    assert_eq!(*asked.lock().unwrap(), ["db.good.test"]);
}

#[tokio::test]
async fn datagrams_reach_an_allowed_port_and_only_its_replies_come_back() {
    let server = UdpSocket::bind("127.0.0.1:0").unwrap();
    let port = server.local_addr().unwrap().port();
    thread::spawn(move || {
        let (_, client) = server.recv_from(&mut [0; 9]).unwrap();
        UdpSocket::bind("127.0.0.1:0").unwrap().send_to(b"stranger", client).unwrap();
        server.send_to(b"pong", client).unwrap();
    });
    let (sandbox, _) = allowing(&[format!("127.0.0.1:{port}")]);
    let script = format!(
        "const socket = dgram.createSocket('udp4', (reply) => {{ console.log(`${{reply}}`); socket.close(); }});
        socket.send('ping', {port}, '127.0.0.1');"
    );
    assert_eq!(node_output(&sandbox, &script).await, "pong\n");
}
