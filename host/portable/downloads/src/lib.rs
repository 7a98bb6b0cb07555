//! The services of a WASI command, and `wit/registry.wit` on `wasi:http`.
//!
//! It has no cache and no credentials, and keeps archives in memory.

mod download;
mod integrity;
mod route;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

// For its exports.
use nodecell_command as _;
use nodecell_kernel::{Description, Errno, Fd, Kind, Listener, Readiness};
use nodecell_services::process;
use parking_lot::Mutex;

use self::download::Download;
use self::exports::nodecell::process::registry::{Content, Failure, Freshness, Guest, Patience, Provenance, Wanted};
use self::exports::nodecell::process::types::Errno as WitErrno;

wit_bindgen::generate!({ path: ["../../../wit", "../wit"], world: "nodecell:portable/downloads", generate_all });
export!(Registry);

const MOST_UNTAKEN: usize = 256;
const MOST_CONNECTIONS: usize = 16;

/// By hash.
static ARCHIVES: Mutex<BTreeMap<String, Vec<u8>>> = Mutex::new(BTreeMap::new());

type Reply<T> = Result<T, WitErrno>;

struct Request {
    ticket: u32,
    wanted: Wanted,
    /// The host works on those that have been started, while an earlier one is read.
    download: Option<Result<Download, Failure>>,
}

struct Queue {
    patience: Patience,
    requests: Mutex<VecDeque<Request>>,
}

impl Description for Queue {
    fn kind(&self) -> Kind {
        Kind::Other
    }

    /// Nothing else runs meanwhile, so `take` may as well do the waiting.
    fn poll(&self, wanted: Readiness, _listener: &Arc<dyn Listener>) -> Readiness {
        if self.requests.lock().is_empty() { Readiness::empty() } else { wanted & Readiness::READABLE }
    }
}

impl Failure {
    fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.into(), message: message.into() }
    }
}

fn queue(fd: Fd) -> Reply<Arc<Queue>> {
    process()
        .get_as(fd, Errno::EINVAL)
        .map_err(|errno| if errno == Errno::EBADF { WitErrno::Ebadf } else { WitErrno::Einval })
}

fn content(wanted: &Wanted, bytes: Vec<u8>) -> Result<Content, Failure> {
    let Wanted::Archive(archive) = wanted else { return Ok(Content::Document((bytes, Provenance::Server))) };
    let hash = integrity::check(archive, &bytes)?;
    ARCHIVES.lock().insert(hash.clone(), bytes);
    Ok(Content::Archive(hash))
}

struct Registry;

impl Guest for Registry {
    fn settings() -> Vec<(String, String)> {
        Vec::new()
    }

    fn open(patience: Patience) -> Reply<Fd> {
        process().install(Arc::new(Queue { patience, requests: Mutex::default() })).map_err(|_| WitErrno::Emfile)
    }

    fn request(fd: Fd, ticket: u32, wanted: Wanted, freshness: Freshness) -> Reply<()> {
        let queue = queue(fd)?;
        let mut requests = queue.requests.lock();
        if requests.len() >= MOST_UNTAKEN {
            return Err(WitErrno::Eagain);
        }
        let uncached = || Err(Failure::new("ENOTCACHED", "a plain WASI host keeps no cache of packages"));
        requests.push_back(Request { ticket, wanted, download: (freshness == Freshness::Offline).then(uncached) });
        Ok(())
    }

    fn take(fd: Fd) -> Reply<Vec<(u32, Result<Content, Failure>)>> {
        let queue = queue(fd)?;
        let mut requests = queue.requests.lock();
        for Request { wanted, download, .. } in requests.iter_mut().take(MOST_CONNECTIONS) {
            download.get_or_insert_with(|| Ok(Download::start(route::of(wanted)?, queue.patience)));
        }
        let answer = |Request { ticket, wanted, download }| {
            Some((ticket, download?.and_then(Download::finish).and_then(|bytes| content(&wanted, bytes))))
        };
        Ok(requests.pop_front().and_then(answer).into_iter().collect())
    }

    fn read_archive(hash: String, offset: u64, limit: u32) -> Reply<Vec<u8>> {
        let archives = ARCHIVES.lock();
        let archive = archives.get(&hash).ok_or(WitErrno::Enoent)?;
        let rest = &archive[offset.min(archive.len() as u64) as usize..];
        Ok(rest[..rest.len().min(limit as usize)].to_vec())
    }
}
