//! Clocks, in nanoseconds.

use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

fn read(clock: ClockId) -> u64 {
    let time = clock_gettime(clock);
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

/// The monotonic clock that deadlines are readings of.
pub fn now() -> u64 {
    read(ClockId::Monotonic)
}

pub fn after(delay: Duration) -> u64 {
    now().saturating_add(u64::try_from(delay.as_nanos()).unwrap_or(u64::MAX))
}

pub fn until(deadline: u64) -> Duration {
    Duration::from_nanos(deadline.saturating_sub(now()))
}

/// How long the calling thread has run.
pub fn thread_cpu() -> u64 {
    read(ClockId::ThreadCPUTime)
}
