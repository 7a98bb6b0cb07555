//! The guest's monotonic clock. While the app is packed it is virtual, so waiting takes no time. In
//! an instance it goes on from there, since timers in the snapshot hold its readings.

use nodecell_services::reactor;
use parking_lot::Mutex;
use wasip2::clocks::monotonic_clock;

/// What a reading adds to the virtual clock, so that a loop which waits for it ends.
const TICK: u64 = 1000;

struct Clock {
    frozen: u64,
    /// The host's clock when the instance woke.
    woke: Option<u64>,
}

static CLOCK: Mutex<Clock> = Mutex::new(Clock { frozen: 0, woke: None });

pub fn is_virtual() -> bool {
    CLOCK.lock().woke.is_none()
}

pub fn wake() {
    CLOCK.lock().woke = Some(monotonic_clock::now());
}

pub fn now() -> u64 {
    let Clock { frozen, woke } = &mut *CLOCK.lock();
    *frozen += if woke.is_none() { TICK } else { 0 };
    *frozen + woke.map_or(0, |woke| monotonic_clock::now() - woke)
}

/// Returns when one of the host's streams is ready, or at `deadline`.
pub fn sleep(deadline: Option<u64>) {
    let mut clock = CLOCK.lock();
    match (clock.woke, deadline) {
        (Some(_), Some(deadline)) if deadline <= clock.frozen => reactor::notify_ready(Some(0)),
        (Some(woke), _) => reactor::notify_ready(deadline.map(|deadline| woke.saturating_add(deadline - clock.frozen))),
        (None, Some(deadline)) => clock.frozen = clock.frozen.max(deadline),
        (None, None) => crate::app::fail(format_args!("the app blocks for ever while it loads")),
    }
}
