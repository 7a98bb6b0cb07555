//! What the engine's C code asks of its surroundings.

use std::cell::Cell;

/// What a process that V8 aborts exits with.
const ABORTED: u8 = 134;

thread_local! {
    static TIME_ZONE: Cell<fn(i64) -> i32> = const { Cell::new(|_| 0) };
}

/// Tells `Date` how many seconds local time is ahead of UTC, at a time in seconds since the epoch.
pub fn set_time_zone(utc_offset_at: fn(i64) -> i32) {
    TIME_ZONE.set(utc_offset_at);
}

#[unsafe(no_mangle)]
extern "C" fn js_host_utc_offset_seconds(epoch_seconds: i64) -> i32 {
    TIME_ZONE.get()(epoch_seconds)
}

#[unsafe(no_mangle)]
extern "C" fn __rquickjs_host_now_us() -> f64 {
    sys::clock::since_epoch().as_micros() as f64
}

#[unsafe(no_mangle)]
extern "C" fn js_host_sleep(milliseconds: f64) {
    let deadline =
        milliseconds.is_finite().then(|| sys::clock::monotonic().saturating_add((milliseconds * 1e6) as u64));
    sys::pipes::poll(&[], deadline);
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn js_host_out_of_memory() -> ! {
    let message = b"FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory\n";
    let _ = sys::blocking::write_all(sys::STDERR, message);
    sys::kernel::exit(ABORTED);
    unreachable!("`exit` does not return")
}
