//! Runs the program's future on `lifecycle.start` and `resume`.
//!
//! There are no wakers. Only a pipeline's worth of futures is ever waiting, so each round polls
//! them all; one that still cannot go on says again what it waits for.

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

use sys::lifecycle::Step;
use sys::{Errno, Event, Fd, Readiness, clock, pipes};

use super::signals;

pub type Task<'a, T> = Pin<Box<dyn Future<Output = T> + 'a>>;

/// Steps that a busy future takes before the others, and signals, get a turn.
const STEPS_PER_TURN: u32 = 256;

thread_local! {
    static PROGRAM: RefCell<Option<Task<'static, u8>>> = const { RefCell::new(None) };
    static HELPERS: RefCell<Vec<Task<'static, ()>>> = const { RefCell::new(Vec::new()) };
    static LIVE_HELPERS: Cell<usize> = const { Cell::new(0) };
    static INTERESTS: RefCell<Vec<Event>> = const { RefCell::new(Vec::new()) };
    static DEADLINE: Cell<Option<u64>> = const { Cell::new(None) };
    static STEPS: Cell<u32> = const { Cell::new(0) };
}

pub fn start(program: Task<'static, u8>) -> Step {
    PROGRAM.set(Some(program));
    resume()
}

pub fn resume() -> Step {
    let mut program = PROGRAM.take().expect("a program is waiting");
    loop {
        if let Poll::Ready(status) = round(program.as_mut()) {
            return Step::Exited(status);
        }
        // Asking is cheaper than returning to the host, and one stage has often unblocked another.
        if DEADLINE.get() != Some(0) && INTERESTS.with_borrow(|all| pipes::poll(all, Some(0)).is_empty()) {
            INTERESTS.with_borrow(|all| all.iter().for_each(|interest| _ = pipes::arm(*interest)));
            PROGRAM.set(Some(program));
            return Step::Waiting(DEADLINE.get());
        }
    }
}

/// Waits for `future` on this stack, for a utility that has its process to itself.
pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    let mut future = pin!(future);
    loop {
        if let Poll::Ready(value) = round(future.as_mut()) {
            return value;
        }
        INTERESTS.with_borrow(|all| pipes::poll(all, DEADLINE.get()));
    }
}

fn round<T>(future: Pin<&mut (impl Future<Output = T> + ?Sized)>) -> Poll<T> {
    let mut context = Context::from_waker(Waker::noop());
    INTERESTS.with_borrow_mut(Vec::clear);
    DEADLINE.set(None);
    signals::collect();
    let mut helpers = HELPERS.take();
    helpers.retain_mut(|helper| helper.as_mut().poll(&mut context).is_pending());
    HELPERS.with_borrow_mut(|all| all.append(&mut helpers));
    let polled = future.poll(&mut context);
    if let Some(fd) = signals::descriptor() {
        want(fd, Readiness::READABLE);
    }
    polled
}

fn want(fd: Fd, readiness: Readiness) {
    INTERESTS.with_borrow_mut(|all| all.push(Event { fd, readiness }));
}

fn wake_at(time: u64) {
    DEADLINE.set(Some(DEADLINE.get().map_or(time, |earlier| earlier.min(time))));
}

/// Runs `helper` beside the program, for no longer than the program runs.
pub fn detach(helper: impl Future<Output = ()> + 'static) {
    LIVE_HELPERS.set(LIVE_HELPERS.get() + 1);
    HELPERS.with_borrow_mut(|all| {
        all.push(Box::pin(async {
            helper.await;
            LIVE_HELPERS.set(LIVE_HELPERS.get() - 1);
            wake_at(0);
        }));
    });
    wake_at(0);
}

pub fn has_helpers() -> bool {
    LIVE_HELPERS.get() > 0
}

/// Waits for something that another future of this process, or a signal, brings about.
pub async fn until<T>(mut found: impl FnMut() -> Option<T>) -> T {
    poll_fn(|_| found().map_or(Poll::Pending, Poll::Ready)).await
}

/// Now and then lets the others run.
pub fn share() -> impl Future<Output = ()> {
    STEPS.set(STEPS.get().wrapping_add(1));
    give_way_if(STEPS.get().is_multiple_of(STEPS_PER_TURN))
}

pub fn give_way_if(mut due: bool) -> impl Future<Output = ()> {
    poll_fn(move |_| {
        if !std::mem::take(&mut due) {
            return Poll::Ready(());
        }
        wake_at(0);
        Poll::Pending
    })
}

/// Repeats `call` until it stops answering `eagain`.
pub async fn retry<T>(fd: Fd, readiness: Readiness, mut call: impl FnMut() -> Result<T, Errno>) -> Result<T, Errno> {
    share().await;
    poll_fn(|_| match call() {
        Err(Errno::Eagain) => {
            want(fd, readiness);
            Poll::Pending
        }
        done => Poll::Ready(done),
    })
    .await
}

pub async fn sleep(seconds: f64) {
    let end = clock::monotonic().saturating_add((seconds * 1e9) as u64);
    until(|| {
        let over = clock::monotonic() >= end;
        if !over {
            wake_at(end);
        }
        over.then_some(())
    })
    .await;
}

/// Runs `tasks` side by side. Each is dropped as it ends, which closes its ends of pipes.
pub async fn join_all(tasks: Vec<Task<'_, u8>>) -> Vec<u8> {
    let mut statuses = vec![0; tasks.len()];
    let mut running: Vec<_> = tasks.into_iter().enumerate().collect();
    poll_fn(|context| {
        running.retain_mut(|(at, task)| task.as_mut().poll(context).map(|status| statuses[*at] = status).is_pending());
        if running.is_empty() { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
    statuses
}
