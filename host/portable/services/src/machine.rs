//! What it takes to make the kernel and its one process.

use std::collections::BTreeMap;
use std::sync::{Arc, Once};

use nodecell_kernel::budget::Budget;
use nodecell_kernel::vfs::{self, Timestamp, Vfs};
use nodecell_kernel::{Budgets, Command, Errno, Executable, Kernel, Launch, Process, image};
use parking_lot::Mutex;
use wasip2::clocks::wall_clock::{self, Datetime};
use wasip2::random::random;

/// The bytes of native stack that wasmtime allows by default. A component cannot find out.
pub const USUAL_STACK: u32 = 512 << 10;

static PROCESS: Mutex<Option<&'static Process>> = Mutex::new(None);

pub fn running() -> Option<&'static Process> {
    *PROCESS.lock()
}

/// The one process.
pub fn process() -> &'static Process {
    running().expect("the process is made before the guest starts")
}

/// Makes the one process, in place of any earlier one.
pub fn start(kernel: &Arc<Kernel>, command: Command) -> Result<(), Errno> {
    PROCESS.lock().take();
    let process = kernel.spawn(None, command)?;
    *PROCESS.lock() = Some(Box::leak(Box::new(process)));
    Ok(())
}

/// Serves `Host::load`.
pub fn load(program: &str) -> Result<Box<dyn Executable>, Errno> {
    static EXPLAINED: Once = Once::new();
    if running().is_none() {
        return Ok(Box::new(Wasi));
    }
    EXPLAINED.call_once(|| {
        crate::say(format_args!("a plain WASI host cannot start a process ({program}); the `nodecell` command can"));
    });
    Err(Errno::ENOSYS)
}

pub fn base_environment() -> BTreeMap<String, String> {
    image::ENVIRONMENT.into_iter().map(|(name, value)| (name.into(), value.into())).collect()
}

/// The host limits what matters. The memory is all that a component can address.
pub fn budgets() -> (vfs::Budgets, Budgets) {
    let unlimited = |refusal| Budget::new(i64::MAX as u64, refusal);
    let memory = Budget::new(u32::MAX.into(), Errno::ENOMEM);
    let storage =
        vfs::Budgets { memory: memory.clone(), disk: unlimited(Errno::ENOSPC), files: unlimited(Errno::ENOSPC) };
    (storage, Budgets { memory, processes: unlimited(Errno::EAGAIN), descriptors: unlimited(Errno::EMFILE) })
}

pub fn new_vfs<'a>(programs: impl IntoIterator<Item = &'a str>, storage: vfs::Budgets) -> Vfs {
    Vfs::new(&image::build(programs, 1), storage, Arc::new(Wasi))
}

pub fn timestamp(time: Datetime) -> Timestamp {
    i64::try_from(time.seconds)
        .unwrap_or(i64::MAX)
        .saturating_mul(1_000_000_000)
        .saturating_add(time.nanoseconds.into())
}

struct Wasi;

impl Executable for Wasi {
    /// The driver runs it.
    fn start(self: Box<Self>, _process: Arc<Process>, _launch: Launch) {}
}

impl vfs::Platform for Wasi {
    fn now(&self) -> Timestamp {
        timestamp(wall_clock::now())
    }

    fn fill_random(&self, buffer: &mut [u8]) {
        // The guest is given this component's imports, so the other function that it calls must be among them.
        std::hint::black_box(random::get_random_u64 as fn() -> u64);
        buffer.copy_from_slice(&random::get_random_bytes(buffer.len() as u64));
    }
}
