//! Runs the futures that carry bytes between the app's sockets and the host's streams.

use std::cell::RefCell;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};
use std::task::{Context, Poll, Waker};

use nodecell_kernel::{Listener, Readiness};
use nodecell_services::reactor::Source;

type Task = Pin<Box<dyn Future<Output = ()>>>;

thread_local! {
    static TASKS: RefCell<Vec<Task>> = const { RefCell::new(Vec::new()) };
}

/// There are few tasks, so all are polled when any may go on.
static STIRRED: AtomicBool = AtomicBool::new(false);
static STIR: LazyLock<Arc<dyn Listener>> = LazyLock::new(|| Arc::new(Stir));

struct Stir;

impl Listener for Stir {
    fn notify(&self) {
        STIRRED.store(true, Relaxed);
    }
}

pub fn spawn(task: impl Future<Output = ()> + 'static) {
    TASKS.with_borrow_mut(|tasks| tasks.push(Box::pin(task)));
    Stir.notify();
}

/// Goes on until every task waits. Returns whether any had something to do.
pub fn run() -> bool {
    let stirred = STIRRED.load(Relaxed);
    while STIRRED.swap(false, Relaxed) {
        let mut tasks = TASKS.take();
        tasks.retain_mut(|task| task.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
        TASKS.with_borrow_mut(|spawned| spawned.append(&mut tasks));
    }
    stirred
}

/// Waits until `check`, which is like `Description::poll`, finds something ready.
pub async fn until(check: impl Fn(&Arc<dyn Listener>) -> Readiness) {
    poll_fn(|_| if check(&STIR).is_empty() { Poll::Pending } else { Poll::Ready(()) }).await;
}

pub async fn ready(pollable: wasip2::io::poll::Pollable) {
    let source = Source::new(pollable);
    until(|listener| source.check(Readiness::READABLE, listener)).await;
}

/// Runs `side` for as long as `main` takes.
pub async fn alongside<T>(main: impl Future<Output = T>, side: impl Future) -> T {
    let (mut main, mut side, mut ended) = (std::pin::pin!(main), std::pin::pin!(side), false);
    poll_fn(|context| {
        ended = ended || side.as_mut().poll(context).is_ready();
        main.as_mut().poll(context)
    })
    .await
}
