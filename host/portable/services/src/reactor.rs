//! Waiting: WASI's pollables as the kernel's listeners.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Weak};

use nodecell_kernel::{Listener, Listeners, Readiness};
use parking_lot::Mutex;
use wasip2::clocks::monotonic_clock;
use wasip2::io::poll::{self, Pollable};

const HOUR: u64 = 3_600_000_000_000;

/// A pollable, and who waits for it. WASI wants it dropped before what it was subscribed to.
pub struct Source(Arc<Waited>);

struct Waited {
    pollable: Pollable,
    listeners: Mutex<Listeners>,
}

/// The sources that have listeners, by address.
static WAITED: LazyLock<Mutex<HashMap<usize, Weak<Waited>>>> = LazyLock::new(Mutex::default);

impl Source {
    pub fn new(pollable: Pollable) -> Self {
        Self(Arc::new(Waited { pollable, listeners: Mutex::default() }))
    }

    pub fn block(&self) {
        self.0.pollable.block();
    }

    /// One direction of `Description::poll`.
    pub fn check(&self, wanted: Readiness, listener: &Arc<dyn Listener>) -> Readiness {
        if wanted.is_empty() || self.0.pollable.ready() {
            return wanted;
        }
        self.0.listeners.lock().add(listener);
        WAITED.lock().insert(Arc::as_ptr(&self.0).addr(), Arc::downgrade(&self.0));
        Readiness::empty()
    }
}

/// Waits for a source until the host's clock reads `deadline` at most, and tells the listeners of each that is ready.
pub fn notify_ready(deadline: Option<u64>) {
    WAITED.lock().retain(|_, waited| waited.strong_count() > 0);
    let sources: Vec<_> = WAITED.lock().values().filter_map(Weak::upgrade).collect();
    if sources.is_empty() && deadline == Some(0) {
        return;
    }
    // With nothing at all to wait for, a process sleeps until its host ends it.
    let deadline = deadline.or_else(|| sources.is_empty().then(|| monotonic_clock::now() + HOUR));
    let timer = deadline.map(monotonic_clock::subscribe_instant);
    let pollables: Vec<_> = sources.iter().map(|source| &source.pollable).chain(&timer).collect();
    for source in poll::poll(&pollables).into_iter().filter_map(|index| sources.get(index as usize)) {
        WAITED.lock().remove(&Arc::as_ptr(source).addr());
        source.listeners.lock().notify();
    }
}
