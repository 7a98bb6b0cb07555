//! Charging a guest's memories and tables to its sandbox.

use nodecell_kernel::budget::Charge;
use wasmtime::{Engine, ResourceLimiter};

/// Enough for the longest command line, whatever the size of the guest.
const LEAST_ALLOWANCE: u64 = 16 << 20;

pub(crate) struct GuestMemory {
    /// Starts as the snapshot's size, paid at `spawn`, where a refusal can be an errno.
    charge: Charge,
    used: u64,
    refused: bool,
    /// How many bytes one call may pass to the host.
    allowance: u64,
    engine: &'static Engine,
}

impl GuestMemory {
    pub fn new(engine: &'static Engine, prepaid: Charge) -> Self {
        Self { charge: prepaid, used: 0, refused: false, allowance: 0, engine }
    }

    /// The store's host-call fuel. It follows the guest's size, which lets through whatever the guest
    /// really holds, but not a list that names the same bytes over and over.
    pub fn renew_allowance(&mut self) -> usize {
        self.allowance = LEAST_ALLOWANCE.max(self.charge.amount() + self.charge.amount() / 2);
        usize::try_from(self.allowance).unwrap_or(usize::MAX)
    }

    /// Whether the guest has asked for more than the budget had left.
    pub fn was_refused(&self) -> bool {
        self.refused
    }

    fn grow(&mut self, bytes: usize) -> bool {
        let used = self.used.saturating_add(bytes as u64);
        let granted = self.charge.resize(used.max(self.charge.amount())).is_ok();
        if granted {
            self.used = used;
            if used > self.allowance {
                // A limiter cannot reach its store. The epoch callback can, and renews the allowance.
                self.engine.increment_epoch();
            }
        } else {
            self.refused = true;
        }
        granted
    }
}

impl ResourceLimiter for GuestMemory {
    fn memory_growing(&mut self, current: usize, desired: usize, maximum: Option<usize>) -> wasmtime::Result<bool> {
        Ok(maximum.is_none_or(|maximum| desired <= maximum) && self.grow(desired - current))
    }

    fn table_growing(&mut self, current: usize, desired: usize, maximum: Option<usize>) -> wasmtime::Result<bool> {
        let bytes = (desired - current).saturating_mul(size_of::<usize>());
        Ok(maximum.is_none_or(|maximum| desired <= maximum) && self.grow(bytes))
    }
}
