//! What the processes of one sandbox share on the host's side. To the kernel it is the `Host`.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use nodecell_kernel::budget::{Budget, Charge};
use nodecell_kernel::net::Gateway;
use nodecell_kernel::{Errno, Executable, Host, Kernel, Launch, Process};
use parking_lot::Mutex;

use super::Task;
use crate::guests::{Guests, Loaded};
use crate::net::HostGateway;
use crate::registry::Registry;

pub(crate) struct Machine {
    pub guests: &'static Guests,
    pub gateway: HostGateway,
    pub registry: Arc<Registry>,
    pub cpu_limit: Option<Duration>,
    cpu_nanoseconds: AtomicU64,
    /// Set when the sandbox ends.
    pub end: OnceLock<End>,
    /// The kernel passes on only `EIO`, so the reason waits here for the embedder.
    pub load_failure: Mutex<Option<String>>,
}

/// Why a sandbox ended.
pub(crate) struct End {
    pub cause: String,
    pub timed_out: bool,
}

impl Machine {
    pub fn new(
        guests: &'static Guests,
        gateway: HostGateway,
        registry: Arc<Registry>,
        cpu_limit: Option<Duration>,
    ) -> Self {
        Self {
            guests,
            gateway,
            registry,
            cpu_limit,
            cpu_nanoseconds: AtomicU64::new(0),
            end: OnceLock::new(),
            load_failure: Mutex::new(None),
        }
    }

    pub fn host(self: &Arc<Self>) -> Arc<dyn Host> {
        Arc::new(Loader(self.clone()))
    }

    pub fn cpu_time(&self) -> Duration {
        Duration::from_nanos(self.cpu_nanoseconds.load(Relaxed))
    }

    pub fn spend_cpu(&self, kernel: &Kernel, nanoseconds: u64) {
        self.cpu_nanoseconds.fetch_add(nanoseconds, Relaxed);
        if let Some(limit) = self.cpu_limit.filter(|&limit| self.cpu_time() > limit) {
            let cause = format!("the sandbox used up its {limit:?} of CPU time (--cpu-time)");
            self.shut_down(kernel, End { cause, timed_out: true });
        }
    }

    pub fn shut_down(&self, kernel: &Kernel, end: End) {
        let end = self.end.get_or_init(|| {
            tracing::debug!(cause = end.cause, "sandbox ended");
            end
        });
        kernel.shut_down(&end.cause);
        self.gateway.close();
    }

    pub fn note_failed_spawn(&self, errno: Errno) {
        if matches!(errno, Errno::EAGAIN | Errno::ENOMEM | Errno::EMFILE) {
            tracing::warn!(%errno, "refused to start a process: a budget is spent");
        }
    }
}

struct Loader(Arc<Machine>);

impl Host for Loader {
    fn gateway(&self) -> Option<&dyn Gateway> {
        Some(&self.0.gateway)
    }

    fn load(&self, program: &str, memory: &Budget) -> Result<Box<dyn Executable>, Errno> {
        let guest = self.0.guests.load(program).ok_or(Errno::ENOEXEC)?.map_err(|error| {
            let message = format!("cannot load the built-in `{program}`: {error:#}");
            tracing::error!("{message}");
            *self.0.load_failure.lock() = Some(message);
            Errno::EIO
        })?;
        Ok(Box::new(Program { machine: self.0.clone(), guest, memory: memory.charge(guest.initial_memory)? }))
    }
}

/// A guest whose initial memory has been paid for.
pub(super) struct Program {
    pub machine: Arc<Machine>,
    pub guest: &'static Loaded,
    pub memory: Charge,
}

impl Executable for Program {
    fn start(self: Box<Self>, process: Arc<Process>, launch: Launch) {
        tracing::debug!(pid = process.pid(), program = launch.program, "process started");
        Task::start(*self, process, launch);
    }
}
