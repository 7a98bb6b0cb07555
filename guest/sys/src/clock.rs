//! The two clocks, since `std::time` has neither on this target.

use std::time::Duration;

use crate::bindings::wasi::clocks::{monotonic_clock, wall_clock};

/// Nanoseconds on the clock that deadlines refer to.
pub fn monotonic() -> u64 {
    monotonic_clock::now()
}

pub fn since_epoch() -> Duration {
    let now = wall_clock::now();
    Duration::new(now.seconds, now.nanoseconds)
}
