//! The app's connections, as requests to the host. The host resolves names and speaks TLS, so the
//! app is given addresses that only stand for those.

use std::borrow::Cow;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;

use httparse::Status;
use nodecell_kernel::net::{Address, Socket};
use nodecell_kernel::{Description, Errno, Handle, Kind, Listener, Readiness};
use nodecell_services::{process, say};
use parking_lot::Mutex;
use wasip2::http::outgoing_handler;
use wasip2::http::types::{ErrorCode, FutureIncomingResponse, Method, OutgoingRequest, Scheme};

use crate::message::{self, Framing, MOST_HEADERS, Receiver};
use crate::streams::{BodyReader, BodyWriter, Broken};
use crate::{clock, tasks};

/// What `shims/internal/packed/instance.ts` puts after the name of a server that wants TLS.
const TLS_SUFFIX: &str = ".tls.invalid";

/// A name stands at its index in this block, which is reserved and leads nowhere.
const FIRST_ADDRESS: u32 = Ipv4Addr::new(240, 0, 0, 0).to_bits();
static NAMES: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// The connections that were made while packing, which are never served.
static HELD: Mutex<Vec<(String, Handle)>> = Mutex::new(Vec::new());

pub fn first_held() -> Option<String> {
    HELD.lock().first().map(|(peer, _)| peer.clone())
}

pub fn address_for(name: &str) -> IpAddr {
    let mut names = NAMES.lock();
    let index = names.iter().position(|known| known == name).unwrap_or(names.len());
    if index == names.len() {
        names.push(name.into());
    }
    Ipv4Addr::from_bits(FIRST_ADDRESS + index as u32).into()
}

pub fn connect(to: SocketAddr) -> Result<Handle, Errno> {
    let name = match to.ip() {
        IpAddr::V4(ip) => NAMES.lock().get(ip.to_bits().wrapping_sub(FIRST_ADDRESS) as usize).cloned(),
        IpAddr::V6(_) => None,
    };
    let (scheme, peer) = match name {
        None => (Scheme::Http, to.to_string()),
        Some(name) => match name.strip_suffix(TLS_SUFFIX) {
            Some(name) => (Scheme::Https, format!("{name}:{}", to.port())),
            None => (Scheme::Http, format!("{name}:{}", to.port())),
        },
    };
    let (theirs, ours) = process().kernel().socket_pair();
    if clock::is_virtual() {
        HELD.lock().push((peer, ours));
    } else {
        tasks::spawn(async move {
            let mut receiver = Receiver::new(ours.clone());
            while receiver.has_more().await && forward(&mut receiver, &ours, &scheme, &peer).await.is_ok() {}
        });
    }
    Ok(Arc::new(Connection { stream: theirs, to }))
}

async fn forward(receiver: &mut Receiver, socket: &Handle, scheme: &Scheme, peer: &str) -> Result<(), Broken> {
    let parse = |bytes: &[u8]| {
        let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
        let mut head = httparse::Request::new(&mut headers);
        let parsed = head.parse(bytes).inspect_err(|_| say(format_args!("a packed app can speak only HTTP to {peer}")));
        let Status::Complete(length) = parsed.map_err(|_| Broken)? else { return Ok(Status::Partial) };
        let request = OutgoingRequest::new(message::to_fields(head.headers));
        let usual_port = if matches!(scheme, Scheme::Https) { ":443" } else { ":80" };
        request
            .set_method(&Method::Other(head.method.ok_or(Broken)?.into()))
            .and(request.set_scheme(Some(scheme)))
            .and(request.set_authority(Some(peer.strip_suffix(usual_port).unwrap_or(peer))))
            .and(request.set_path_with_query(head.path))
            .map_err(|()| Broken)?;
        Ok(Status::Complete((length, (request, message::framing(head.headers), head.method == Some("HEAD")))))
    };
    let (request, framing, is_head) = receiver.parse(parse).await?;
    let body = BodyWriter::new(request.body())?;
    let response = outgoing_handler::handle(request, None).map_err(|code| explain(peer, code))?;
    let mut upload = Err(Broken);
    let sending = async { upload = receiver.pass_body(framing.unwrap_or(Framing::Length(0)), body).await };
    tasks::alongside(answer(response, socket, is_head, peer), sending).await?;
    // If the server answered before it had the whole body, the rest cannot be told from a request.
    upload
}

/// The app sees only that its connection closed.
fn explain(peer: &str, code: ErrorCode) -> Broken {
    say(format_args!("the request to {peer} failed: {code}"));
    Broken
}

async fn answer(response: FutureIncomingResponse, socket: &Handle, is_head: bool, peer: &str) -> Result<(), Broken> {
    tasks::ready(response.subscribe()).await;
    let response = response.get().and_then(Result::ok).ok_or(Broken)?.map_err(|code| explain(peer, code))?;
    let status = response.status();
    let first = (!is_head && !matches!(status, 204 | 304)).then(Vec::new);
    let body = BodyReader::new(response.consume())?;
    message::send(socket, &format!("HTTP/1.1 {status} \r\n"), response.headers(), first, body).await
}

/// One end of a socket pair, which shows the app the TCP connection that it asked for.
struct Connection {
    stream: Handle,
    to: SocketAddr,
}

impl Description for Connection {
    fn kind(&self) -> Kind {
        Kind::Socket
    }

    fn read(&self, limit: usize) -> Result<Vec<u8>, Errno> {
        self.stream.read(limit)
    }

    fn write(&self, bytes: Cow<'_, [u8]>) -> Result<usize, Errno> {
        self.stream.write(bytes)
    }

    fn poll(&self, wanted: Readiness, listener: &Arc<dyn Listener>) -> Readiness {
        self.stream.poll(wanted, listener)
    }

    fn shutdown(&self) -> Result<(), Errno> {
        self.stream.shutdown()
    }

    fn socket(&self) -> Option<&dyn Socket> {
        Some(self)
    }
}

impl Socket for Connection {
    fn local_address(&self) -> Result<Address, Errno> {
        Ok(Address::Inet((Ipv4Addr::LOCALHOST, 0).into()))
    }

    fn peer_address(&self) -> Result<Address, Errno> {
        Ok(Address::Inet(self.to))
    }
}
