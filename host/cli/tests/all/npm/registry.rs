//! A small registry on loopback, which can be told to fail.

use std::collections::{HashMap, VecDeque};
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use base64::prelude::*;
use serde_json::{Value, json};
use sha2::{Digest, Sha512};

/// What to do with a request instead of answering it.
pub enum Fault {
    Status(u16),
    Redirect(String),
    Body(Vec<u8>),
    /// Hangs up halfway through the body.
    Cut,
    /// Never answers.
    Stall,
}

#[derive(Default)]
pub struct State {
    files: HashMap<String, Vec<u8>>,
    faults: HashMap<String, VecDeque<Fault>>,
    stalled: Vec<TcpStream>,
    pub token: Option<&'static str>,
    pub max_age: u32,
    /// Each request's path, status and `Authorization` header.
    pub log: Vec<(String, u16, Option<String>)>,
}

pub struct Registry {
    pub address: String,
    state: Arc<Mutex<State>>,
}

impl Registry {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let registry = Self { address: listener.local_addr().unwrap().to_string(), state: Arc::default() };
        let state = registry.state.clone();
        thread::spawn(move || listener.incoming().flatten().for_each(|stream| _ = serve(stream, &state)));
        registry
    }

    pub fn state(&self) -> std::sync::MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    /// Publishes `name@version` as the latest, with more fields for its manifest and more files.
    pub fn publish(&self, id: &str, mut manifest: Value, files: &[(&str, &str)]) {
        let (name, version) = id.rsplit_once('@').unwrap();
        (manifest["name"], manifest["version"]) = (name.into(), version.into());
        let text = manifest.to_string();
        let entries = files.iter().copied().chain([("package.json", text.as_str())]);
        let tarball =
            entries.flat_map(|(name, text)| entry(&format!("package/{name}"), b'0', text.len(), text)).collect();
        self.publish_tarball(manifest, tarball);
    }

    pub fn publish_tarball(&self, mut manifest: Value, tarball: Vec<u8>) {
        let [name, version] = ["name", "version"].map(|key| manifest[key].as_str().unwrap().to_owned());
        let path = format!("/{name}/-/{}-{version}.tgz", name.rsplit('/').next().unwrap());
        let integrity = format!("sha512-{}", BASE64_STANDARD.encode(Sha512::digest(&tarball)));
        manifest["dist"] = json!({ "tarball": self.url(&path), "integrity": integrity });
        let files = &mut self.state().files;
        files.insert(path, tarball);
        let document = files.entry(format!("/{name}")).or_insert_with(|| json!({ "name": name }).to_string().into());
        let mut edited: Value = serde_json::from_slice(document).unwrap();
        (edited["dist-tags"]["latest"], edited["versions"][&version]) = (version.as_str().into(), manifest);
        *document = edited.to_string().into();
    }

    /// The next requests for `path` meet these, in turn.
    pub fn fail(&self, path: &str, faults: impl IntoIterator<Item = Fault>) {
        self.state().faults.insert(path.into(), faults.into_iter().collect());
    }

    /// The paths and statuses since the last call, sorted.
    pub fn requests(&self) -> Vec<String> {
        let mut requests: Vec<_> =
            self.state().log.drain(..).map(|(path, status, _)| format!("{path} {status}")).collect();
        requests.sort();
        requests
    }
}

/// One tar entry, which may lie about its size. A link's `text` is its target.
pub fn entry(name: &str, kind: u8, size: usize, text: &str) -> Vec<u8> {
    let (target, body) = if kind == b'0' { ("", text) } else { (text, "") };
    let mut bytes = vec![0; 512 + body.len().next_multiple_of(512)];
    let size = format!("{size:011o}");
    for (at, field) in
        [(0, name), (100, "0000644"), (124, &size), (148, "        "), (157, target), (257, "ustar\x0000")]
    {
        bytes[at..][..field.len()].copy_from_slice(field.as_bytes());
    }
    bytes[156] = kind;
    let checksum = format!("{:06o}\0", bytes.iter().map(|&byte| u32::from(byte)).sum::<u32>());
    bytes[148..155].copy_from_slice(checksum.as_bytes());
    bytes[512..][..body.len()].copy_from_slice(body.as_bytes());
    bytes
}

fn serve(mut stream: TcpStream, state: &Mutex<State>) -> Option<()> {
    let lines: Vec<_> =
        BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let path = lines.first()?.split(' ').nth(1)?.replace("%2f", "/");
    let header =
        |name: &str| lines.iter().find_map(|line| Some(line.strip_prefix(name)?.strip_prefix(": ")?.to_owned()));
    let state = &mut *state.lock().unwrap();
    let mut body = state.files.get(&path).cloned().unwrap_or_default();
    let etag = format!("\"{:.8x}\"", Sha512::digest(&body));
    let mut extra = format!("etag: {etag}\r\ncache-control: max-age={}\r\n", state.max_age);
    let fault = state.faults.get_mut(&path).and_then(VecDeque::pop_front);
    let status = match &fault {
        Some(Fault::Status(status)) => *status,
        Some(Fault::Redirect(next)) => {
            extra += &format!("location: {next}\r\n");
            302
        }
        Some(Fault::Body(other)) => {
            body.clone_from(other);
            200
        }
        _ if state.token.is_some_and(|token| header("authorization") != Some(format!("Bearer {token}"))) => 401,
        _ if body.is_empty() => 404,
        _ if header("if-none-match") == Some(etag) => 304,
        _ => 200,
    };
    state.log.push((path, status, header("authorization")));
    let length = if status == 200 { body.len() } else { 0 };
    let sent = match fault {
        Some(Fault::Stall) => {
            state.stalled.push(stream);
            return None;
        }
        Some(Fault::Cut) => length / 2,
        _ => length,
    };
    let head = format!("HTTP/1.1 {status} X\r\n{extra}content-length: {length}\r\nconnection: close\r\n\r\n");
    stream.write_all(&[head.as_bytes(), &body[..sent]].concat()).ok()
}
