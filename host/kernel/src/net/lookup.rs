//! Resolving host names.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::sync::Arc;

use parking_lot::Mutex;

use crate::description::{Description, Kind};
use crate::errno::Errno;
use crate::kernel::Kernel;
use crate::wake::{Listener, Listeners, Readiness};

const NAME_LIMIT: usize = 253;

type Answer = Result<Vec<IpAddr>, Errno>;

/// One question. As a description, it is readable once it is answered.
#[derive(Default)]
pub struct Lookup(Mutex<(Option<Answer>, Listeners)>);

impl Lookup {
    pub(super) fn start(kernel: &Kernel, name: &str) -> Arc<Self> {
        let lookup = Arc::<Self>::default();
        let name = name.strip_suffix('.').unwrap_or(name).to_ascii_lowercase();
        let is_label =
            |label: &str| !label.is_empty() && label.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b));
        if let Ok(ip) = name.parse() {
            lookup.answer(Ok(vec![ip]));
        } else if name.len() > NAME_LIMIT || !name.split('.').all(is_label) {
            lookup.answer(Err(Errno::ENOENT));
        } else if matches!(name.as_str(), "localhost" | "nodecell" | "ip6-localhost") || name.ends_with(".localhost") {
            lookup.answer(Ok(vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()]));
        } else if let Some(gateway) = kernel.gateway() {
            gateway.lookup(&name, lookup.clone());
        } else {
            lookup.answer(Err(Errno::EPERM));
        }
        lookup
    }

    /// See `net.lookup-result` in the WIT for the errors.
    pub fn answer(&self, answer: Answer) {
        let (slot, waiters) = &mut *self.0.lock();
        *slot = Some(answer);
        waiters.notify();
    }

    pub(super) fn result(&self) -> Answer {
        self.0.lock().0.clone().unwrap_or(Err(Errno::EAGAIN))
    }
}

impl Description for Lookup {
    fn kind(&self) -> Kind {
        Kind::Other
    }

    fn poll(&self, wanted: Readiness, listener: &Arc<dyn Listener>) -> Readiness {
        let (answer, waiters) = &mut *self.0.lock();
        waiters.check(wanted & Readiness::READABLE, answer.is_some(), listener)
    }
}
