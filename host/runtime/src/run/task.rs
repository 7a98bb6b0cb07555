//! Drives one process through `wit/lifecycle.wit`.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::time::Duration;

use nodecell_engine_config::GUEST_STACK_BYTES;
use nodecell_kernel::budget::Charge;
use nodecell_kernel::{Driver, Ending, Event, ExitStatus, Launch, Process, Signal};
use parking_lot::{Condvar, Mutex};
use wasmtime::{Store, Trap, UpdateDeadline, ensure, format_err};

use super::machine::Program;
use super::timers::Timer;
use super::{GuestMemory, Machine, clock, pool};
use crate::guests::Loaded;
use crate::imports::State;
use crate::imports::lifecycle::{self, Step};

const STDERR: u32 = 2;

/// What Node exits with when it runs out of memory.
const ABORTED: u8 = 128 + 6;

thread_local! {
    /// The task that this thread is running.
    static CURRENT: Cell<*const Task> = const { Cell::new(ptr::null()) };
}

pub(crate) struct Task {
    pub machine: Arc<Machine>,
    process: Arc<Process>,
    schedule: Mutex<Schedule>,
    unparked: Condvar,
    /// `None` while a thread has it, and once the process has ended.
    body: Mutex<Option<Body>>,
    /// Nanoseconds that the process has run, up to when its thread's CPU clock read `cpu_mark`.
    cpu_time: AtomicU64,
    cpu_mark: AtomicU64,
}

struct Schedule {
    phase: Phase,
    /// Something has happened that the task has not looked at.
    woken: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    /// Between calls into the guest, with no thread.
    Asleep,
    /// Queued for a thread, or on one.
    Running,
    /// On a thread, blocked inside an import.
    Parked,
    Done,
}

enum Body {
    New { guest: &'static Loaded, memory: Charge, launch: Launch },
    Waiting(Instance),
}

/// Its store owns the task, which so lives until the process ends.
struct Instance {
    store: Store<State>,
    exports: lifecycle::Guest,
    deadline: Option<u64>,
    timer: Option<Timer>,
}

impl Task {
    pub(super) fn start(Program { machine, guest, memory }: Program, process: Arc<Process>, launch: Launch) {
        let task = Arc::new(Self {
            machine,
            process,
            schedule: Mutex::new(Schedule { phase: Phase::Running, woken: false }),
            unparked: Condvar::new(),
            body: Mutex::new(Some(Body::New { guest, memory, launch })),
            cpu_time: AtomicU64::new(0),
            cpu_mark: AtomicU64::new(0),
        });
        task.process.attach(Arc::<Self>::downgrade(&task));
        pool::submit(task);
    }

    /// Runs the process on the calling thread until it waits for events or ends.
    pub(super) fn run(self: Arc<Self>) {
        self.cpu_mark.store(clock::thread_cpu(), Relaxed);
        CURRENT.set(Arc::as_ptr(&self));
        // A bug in the host that one guest trips must not take the thread, or leave a parent waiting.
        if catch_unwind(AssertUnwindSafe(|| self.drive())).is_err() {
            self.fail(&format_err!("the host panicked"), false);
        }
        CURRENT.set(ptr::null());
    }

    fn drive(self: &Arc<Self>) {
        loop {
            self.schedule.lock().woken = false;
            let body = self.body.lock().take();
            let Some(instance) = body.and_then(|body| self.advance(body)) else {
                self.schedule.lock().phase = Phase::Done;
                return;
            };
            *self.body.lock() = Some(Body::Waiting(instance));
            self.cpu_time();
            let mut schedule = self.schedule.lock();
            if !schedule.woken && !self.process.has_ended() {
                schedule.phase = Phase::Asleep;
                return;
            }
        }
    }

    /// Calls the guest for as long as it has something to do. Returns it unless it has ended.
    fn advance(self: &Arc<Self>, body: Body) -> Option<Instance> {
        let (mut instance, mut launch) = match body {
            _ if self.process.has_ended() => return None,
            Body::Waiting(instance) => (instance, None),
            Body::New { guest, memory, launch } => (self.instantiate(guest, memory)?, Some(launch)),
        };
        loop {
            match self.call(&mut instance, launch.take()) {
                Ok(Some(Step::Waiting(deadline))) => instance.deadline = deadline,
                Ok(Some(Step::Exited(status))) => break self.exit(status, &instance.store.data().memory),
                Ok(None) => return Some(instance),
                Err(error) => break self.fail(&error, instance.store.data().memory.was_refused()),
            }
        }
        self.cpu_time();
        let status = self.process.exit().ending().map(|ending| ending.status);
        tracing::debug!(pid = self.process.pid(), program = self.process.program(), ?status, "process ended");
        None
    }

    fn instantiate(self: &Arc<Self>, guest: &Loaded, memory: Charge) -> Option<Instance> {
        let state = State { task: self.clone(), memory: GuestMemory::new(memory) };
        let mut store = Store::new(&self.machine.guests.engine, state);
        store.limiter(|state| &mut state.memory);
        // The most that the host copies out of the guest for one call.
        let half_of_memory = self.process.kernel().budgets().memory.limit() / 2;
        store.set_hostcall_fuel(half_of_memory.clamp(16 << 20, 2 << 30) as usize);
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(|store| {
            let task = &store.data().task;
            task.cpu_time();
            task.obey_signals().map(|()| UpdateDeadline::Continue(1))
        });
        match guest.pre.instantiate(&mut store) {
            Ok(bindings) => {
                let exports = bindings.nodecell_process_lifecycle().clone();
                Some(Instance { store, exports, deadline: None, timer: None })
            }
            Err(error) => {
                self.fail(&error, store.data().memory.was_refused());
                None
            }
        }
    }

    /// Starts or resumes the guest, or returns `None` if it has nothing to do yet.
    fn call(self: &Arc<Self>, instance: &mut Instance, launch: Option<Launch>) -> wasmtime::Result<Option<Step>> {
        let Instance { store, exports, deadline, timer } = instance;
        store.set_epoch_deadline(1);
        self.obey_signals()?;
        if let Some(Launch { program, args, env }) = launch {
            let launch = lifecycle::Launch { program, args, env, native_stack: GUEST_STACK_BYTES as u32 };
            return exports.call_start(store, &launch).map(Some);
        }
        let events: Vec<_> = self.process.take_events().into_iter().map(Into::into).collect();
        if !events.is_empty() || deadline.is_some_and(|deadline| deadline <= clock::now()) {
            return exports.call_resume(store, &events).map(Some);
        }
        if timer.as_ref().map(Timer::deadline) != *deadline {
            let task = self.clone();
            *timer = deadline.map(|deadline| Timer::at(deadline, move || task.wake()));
        }
        Ok(None)
    }

    /// The process, or the trap that unwinds its guest if it has ended.
    pub fn live_process(&self) -> wasmtime::Result<&Process> {
        ensure!(!self.process.has_ended(), "the process has ended");
        Ok(&self.process)
    }

    /// Waits while the process is stopped, and traps if it has ended.
    pub fn obey_signals(&self) -> wasmtime::Result<()> {
        while self.live_process()?.is_stopped() {
            self.park(None);
        }
        Ok(())
    }

    /// Serves `pipes.poll`.
    pub fn poll(&self, interests: &[Event], deadline: Option<u64>) -> wasmtime::Result<Vec<Event>> {
        loop {
            self.obey_signals()?;
            let ready = self.process.poll(interests);
            if !ready.is_empty() || deadline.is_some_and(|deadline| deadline <= clock::now()) {
                // Ending closes every descriptor, and those count as ready.
                return self.live_process().map(|_| ready);
            }
            self.park(deadline);
        }
    }

    fn park(&self, deadline: Option<u64>) {
        let mut schedule = self.schedule.lock();
        if !schedule.woken {
            schedule.phase = Phase::Parked;
            self.unparked.wait_for(&mut schedule, clock::until(deadline.unwrap_or(u64::MAX)));
            schedule.phase = Phase::Running;
        }
        schedule.woken = false;
    }

    /// Brings the account of CPU time up to date, on the task's own thread, and returns the process's.
    pub fn cpu_time(&self) -> u64 {
        let now = clock::thread_cpu();
        let spent = now.saturating_sub(self.cpu_mark.swap(now, Relaxed));
        self.machine.spend_cpu(self.process.kernel(), spent);
        self.cpu_time.fetch_add(spent, Relaxed) + spent
    }

    pub fn exit(&self, status: u8, memory: &GuestMemory) {
        let cause = (status == ABORTED && memory.was_refused()).then(|| self.out_of_memory());
        self.end(ExitStatus::Exited(status), cause);
    }

    fn fail(&self, error: &wasmtime::Error, was_refused_memory: bool) {
        if self.process.has_ended() {
            return;
        }
        let overflowed = error.downcast_ref::<Trap>() == Some(&Trap::StackOverflow);
        let cause = if was_refused_memory && !overflowed {
            self.out_of_memory()
        } else if self.machine.guests.backtraces {
            format!("{} crashed: {error:?}", self.process.program())
        } else {
            format!("{} crashed: {}", self.process.program(), error.root_cause())
        };
        self.end(ExitStatus::Signalled(if overflowed { Signal::SEGV } else { Signal::ABRT }), Some(cause));
    }

    fn out_of_memory(&self) -> String {
        let limit = self.process.kernel().budgets().memory.limit() >> 20;
        format!("{} reached the sandbox's memory limit of {limit} MiB (--memory)", self.process.program())
    }

    fn end(&self, status: ExitStatus, cause: Option<String>) {
        if let Some(cause) = &cause {
            tracing::warn!(pid = self.process.pid(), "{cause}");
            let _ = self
                .process
                .get(STDERR)
                .and_then(|stderr| stderr.write(format!("nodecell: {cause}\n").into_bytes().into()));
        }
        self.process.end(Ending { status, cause });
    }

    /// Advances the epoch until the guest has stopped running. Once is not enough: a guest that is
    /// just choosing its next epoch deadline would count from the new value.
    fn insist(task: &Weak<Self>, pause: Duration) {
        let Some(running) = task.upgrade().filter(|task| task.schedule.lock().phase == Phase::Running) else { return };
        if running.process.has_ended() || running.process.is_stopped() {
            running.machine.guests.engine.increment_epoch();
            let task = task.clone();
            Timer::at(clock::after(pause), move || Self::insist(&task, pause * 2)).detach();
        }
    }
}

impl Driver for Task {
    fn wake(self: Arc<Self>) {
        let mut schedule = self.schedule.lock();
        schedule.woken = true;
        match schedule.phase {
            Phase::Asleep => {
                schedule.phase = Phase::Running;
                drop(schedule);
                pool::submit(self);
            }
            Phase::Parked => _ = self.unparked.notify_one(),
            Phase::Running | Phase::Done => {}
        }
    }

    fn interrupt(self: Arc<Self>) {
        // A process that did this to itself finds out when its call returns.
        if CURRENT.get() != Arc::as_ptr(&self) {
            Self::insist(&Arc::downgrade(&self), Duration::from_millis(2));
        }
        self.wake();
    }
}
