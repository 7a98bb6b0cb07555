//! The kernel under a host whose programs do nothing: each test makes a process's calls itself.

mod exec;
mod net;
mod pipes;
mod processes;
mod terminals;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use parking_lot::Mutex;
use proptest::test_runner::{Config, RngSeed};

use crate::budget::Budget;
use crate::vfs::{self, Caller, OpenFlags, Vfs};
use crate::*;

#[derive(Default)]
struct Launches(Mutex<Vec<Launch>>);

struct Recorder(Arc<Launches>);

impl Host for Recorder {
    fn load(&self, _: &str, _: &Budget) -> Result<Box<dyn Executable>, Errno> {
        Ok(Box::new(Recorder(self.0.clone())))
    }
}

impl Executable for Recorder {
    fn start(self: Box<Self>, _: Arc<Process>, launch: Launch) {
        self.0.0.lock().push(launch);
    }
}

impl vfs::Platform for Launches {
    fn now(&self) -> vfs::Timestamp {
        0
    }

    fn fill_random(&self, _: &mut [u8]) {}
}

#[derive(Default)]
struct Wakes(AtomicUsize);

impl Driver for Wakes {
    fn wake(self: Arc<Self>) {
        self.0.fetch_add(1, SeqCst);
    }

    fn interrupt(self: Arc<Self>) {}
}

impl Wakes {
    fn of(process: &Process) -> Arc<Self> {
        let wakes = Arc::<Self>::default();
        process.attach(Arc::<Self>::downgrade(&wakes));
        wakes
    }

    fn take(&self) -> usize {
        self.0.swap(0, SeqCst)
    }
}

struct World {
    kernel: Arc<Kernel>,
    launches: Arc<Launches>,
}

impl World {
    fn new() -> Self {
        Self::with(64 << 20, 100, 100_000)
    }

    fn with(memory: u64, processes: u64, descriptors: u64) -> Self {
        let launches = Arc::<Launches>::default();
        let memory = Budget::new(memory, Errno::ENOMEM);
        let plenty = || Budget::new(1 << 30, Errno::ENOSPC);
        let storage = vfs::Budgets { memory: memory.clone(), disk: plenty(), files: plenty() };
        let vfs = Vfs::new(&image::build(["node", "sh", "env", "cat", "npm"], 2), storage, launches.clone());
        let (processes, descriptors) = (Budget::new(processes, Errno::EAGAIN), Budget::new(descriptors, Errno::EMFILE));
        let kernel = Kernel::new(Arc::new(Recorder(launches.clone())), vfs, Budgets { memory, processes, descriptors });
        Self { kernel, launches }
    }

    fn start(&self, file: &str) -> Arc<Process> {
        self.kernel.spawn(None, command(file)).unwrap()
    }

    /// The child, and its parent's descriptor for its exit.
    fn child(&self, parent: &Process, command: Command) -> (Arc<Process>, Fd) {
        let (pid, exit) = parent.spawn(command).unwrap();
        (self.kernel.process(pid).unwrap(), exit)
    }

    fn write(&self, path: &str, mode: u32, contents: &[u8]) {
        let how = OpenFlags::WRITE | OpenFlags::CREATE | OpenFlags::TRUNCATE;
        self.kernel.vfs().write_file(Caller::ROOT, path, how, mode, contents).unwrap();
    }

    /// Bytes, processes and descriptors.
    fn in_use(&self) -> [u64; 3] {
        let Budgets { memory, processes, descriptors } = self.kernel.budgets();
        [memory, processes, descriptors].map(Budget::current)
    }
}

impl Drop for World {
    fn drop(&mut self) {
        self.kernel.shut_down("the test is over");
    }
}

fn command(file: &str) -> Command {
    let args = vec![file.to_owned()];
    Command { file: file.into(), args, env: vec![], cwd: None, descriptors: vec![], grouping: Grouping::Inherit }
}

fn readable(fd: Fd) -> Event {
    Event { fd, readiness: Readiness::READABLE }
}

fn writable(fd: Fd) -> Event {
    Event { fd, readiness: Readiness::WRITABLE }
}

fn send(process: &Process, fd: Fd, bytes: impl AsRef<[u8]>) -> Result<u32, Errno> {
    process.write(fd, bytes.as_ref().into())
}

fn receive(process: &Process, fd: Fd) -> Result<String, Errno> {
    process.read(fd, u32::MAX).map(|bytes| String::from_utf8(bytes).unwrap())
}

fn status(process: &Process) -> Option<ExitStatus> {
    process.exit().ending().map(|ending| ending.status)
}

fn seeded() -> Config {
    Config { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
