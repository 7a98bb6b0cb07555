//! What rustls uses of web-time, served by the host.

use std::time::Duration;

pub struct SystemTime(Duration);

impl SystemTime {
    pub const UNIX_EPOCH: SystemTime = SystemTime(Duration::ZERO);

    pub fn now() -> SystemTime {
        SystemTime(sys::clock::since_epoch())
    }

    pub fn duration_since(&self, earlier: SystemTime) -> Option<Duration> {
        self.0.checked_sub(earlier.0)
    }
}
