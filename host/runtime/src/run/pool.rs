//! The threads that guests run on.
//!
//! A guest may compute or block for as long as it likes, so no task waits for another to give up a
//! thread: the pool grows. It starts one thread at a time, each starting the next if tasks are still
//! queued, so a burst of short tasks is served by few.

use std::collections::VecDeque;
use std::sync::Arc;
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};

use super::{Task, stack};

const IDLE_LIFETIME: Duration = Duration::from_secs(5);

struct Pool {
    queue: VecDeque<Arc<Task>>,
    /// The last to have worked is called first, so that the others can expire.
    idle: Vec<Thread>,
    /// A thread has been woken or started, and has yet to look at the queue.
    summoned: bool,
}

static POOL: Mutex<Pool> = Mutex::new(Pool { queue: VecDeque::new(), idle: Vec::new(), summoned: false });

pub(super) fn submit(task: Arc<Task>) {
    let mut pool = POOL.lock();
    pool.queue.push_back(task);
    summon(pool);
}

fn summon(mut pool: MutexGuard<Pool>) {
    if pool.summoned || pool.queue.is_empty() {
        return;
    }
    pool.summoned = true;
    let idle = pool.idle.pop();
    drop(pool);
    if let Some(thread) = idle {
        thread.unpark();
    } else if let Err(error) = thread::Builder::new().name("nodecell-guest".into()).stack_size(stack::BYTES).spawn(work)
    {
        // The task stays queued for the next thread that is free.
        tracing::error!(%error, "cannot start a thread");
        POOL.lock().summoned = false;
    }
}

fn work() {
    stack::claim();
    let me = thread::current();
    let mut pool = POOL.lock();
    loop {
        pool.summoned = false;
        while let Some(task) = pool.queue.pop_front() {
            summon(pool);
            task.run();
            pool = POOL.lock();
        }
        pool.idle.push(me.clone());
        let since = Instant::now();
        while let Some(place) = pool.idle.iter().rposition(|thread| thread.id() == me.id()) {
            let Some(left) = IDLE_LIFETIME.checked_sub(since.elapsed()) else {
                pool.idle.remove(place);
                return;
            };
            MutexGuard::unlocked(&mut pool, || {
                stack::trim();
                thread::park_timeout(left);
            });
        }
    }
}
