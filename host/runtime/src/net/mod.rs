//! Where a sandbox's network meets the host's. Every door is in this module: `gateway` leads out,
//! and `publish` and `client` lead in.

mod client;
mod events;
mod gateway;
mod outlet;
mod policy;
mod publish;
mod socket;

use std::io;
use std::sync::OnceLock;

use nodecell_kernel::Errno;
use tokio::runtime::{Builder, Runtime};

pub use self::events::{Event, Events, Ports, Refusal};
pub(crate) use self::gateway::{HostGateway, Resolver};
pub(crate) use self::policy::Policy;
pub use self::policy::{InvalidNetRule, NetRule};

/// The runtime that waits for host sockets. It starts on first use, so a sandbox that stays off the
/// host's network costs no thread.
pub(crate) fn reactor() -> io::Result<&'static Runtime> {
    static REACTOR: OnceLock<io::Result<Runtime>> = OnceLock::new();
    let start = || Builder::new_multi_thread().worker_threads(2).thread_name("nodecell-net").enable_all().build();
    REACTOR.get_or_init(start).as_ref().map_err(|error| io::Error::new(error.kind(), error.to_string()))
}

/// To a guest, `EPERM` means the sandbox's policy, so a refusal by the host's firewall reads otherwise.
fn errno_of(error: impl Into<io::Error>) -> Errno {
    match crate::error::from_io(error) {
        Errno::EPERM => Errno::EHOSTUNREACH,
        errno => errno,
    }
}

/// The host's root certificates, in DER.
pub(crate) fn trusted_roots() -> &'static [Vec<u8>] {
    static ROOTS: OnceLock<Vec<Vec<u8>>> = OnceLock::new();
    ROOTS.get_or_init(|| rustls_native_certs::load_native_certs().certs.iter().map(|root| root.to_vec()).collect())
}

/// A task on the reactor, which ends when this is dropped.
struct Task(tokio::task::JoinHandle<()>);

impl Task {
    fn spawn(work: impl Future<Output = ()> + Send + 'static) -> io::Result<Self> {
        Ok(Self(reactor()?.spawn(work)))
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.0.abort();
    }
}
