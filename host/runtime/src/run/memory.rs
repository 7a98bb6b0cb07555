//! Charging a guest's memories and tables to its sandbox.

use nodecell_kernel::budget::Charge;
use wasmtime::ResourceLimiter;

pub(crate) struct GuestMemory {
    /// Starts as the snapshot's size, paid at `spawn`, where a refusal can be an errno.
    charge: Charge,
    used: u64,
    refused: bool,
}

impl GuestMemory {
    pub fn new(prepaid: Charge) -> Self {
        Self { charge: prepaid, used: 0, refused: false }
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
