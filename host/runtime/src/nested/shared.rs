//! Segments that processes share: `wit/shared-memory.wit`.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Weak};

use nodecell_kernel::budget::Charge;
use nodecell_kernel::{Budgets, Description, Errno, Kind, Listener, Listeners, Readiness};
use parking_lot::Mutex;
use wasmtime::LinearMemory;

use super::segment::{self, Segment, Window};
use crate::error::from_io;
use crate::imports::wit::shared_memory::Operation;

pub(crate) struct Shared {
    /// The host's own view. Guests change it at any time, so it is only ever accessed atomically.
    view: Segment,
    file: Arc<File>,
    /// With the offset that each waits at, oldest first.
    waiters: Mutex<Vec<(u32, Weak<Waiter>)>>,
    _charge: Charge,
}

macro_rules! update_as {
    ($atomic:ty, $address:expr, $operation:expr, $operand:expr, $expected:expr) => {{
        // SAFETY: the caller has checked that the cell is aligned and within the view.
        let cell = unsafe { <$atomic>::from_ptr($address.cast()) };
        let former = match $operation {
            Operation::Add => cell.fetch_add($operand as _, SeqCst),
            Operation::Sub => cell.fetch_sub($operand as _, SeqCst),
            Operation::And => cell.fetch_and($operand as _, SeqCst),
            Operation::Or => cell.fetch_or($operand as _, SeqCst),
            Operation::Xor => cell.fetch_xor($operand as _, SeqCst),
            Operation::Exchange => cell.swap($operand as _, SeqCst),
            Operation::CompareExchange => {
                cell.compare_exchange($expected as _, $operand as _, SeqCst, SeqCst).unwrap_or_else(|found| found)
            }
        };
        former.into()
    }};
}

impl Shared {
    /// A segment that starts as `contents`.
    pub fn new(contents: &[u8], budgets: &Budgets) -> Result<Self, Errno> {
        Window::new(contents).ok_or(Errno::EINVAL)?;
        let charge = budgets.memory.charge(contents.len() as u64)?;
        let mut view = Segment::new(contents.len(), 0).map_err(from_io)?;
        view.grow_to(contents.len()).map_err(|_| Errno::ENOMEM)?;
        let (file, _) = segment::find(view.as_ptr().addr()).ok_or(Errno::EIO)?;
        file.write_all_at(contents, 0).map_err(from_io)?;
        Ok(Self { view, file, waiters: Mutex::default(), _charge: charge })
    }

    /// # Safety
    /// `window` is within the linear memory of the calling guest, and no reference to it is live.
    pub unsafe fn attach(segment: Option<&Self>, window: *const [u8]) -> Result<(), Errno> {
        let fits = |window: &Window| segment.is_none_or(|segment| segment.view.byte_size() == window.size());
        let window = Window::new(window).filter(fits).ok_or(Errno::EINVAL)?;
        // SAFETY: passed on from the caller.
        unsafe { window.show(segment.map(|segment| &*segment.file)) }.map_err(from_io)
    }

    #[allow(clippy::useless_conversion, reason = "only the widest cell needs none")]
    pub fn update(
        &self,
        offset: u32,
        width: u8,
        operation: Operation,
        operand: u64,
        expected: u64,
    ) -> Result<u64, Errno> {
        let offset = offset as usize;
        // The view is whole pages, so an aligned cell that starts in it ends in it.
        if !matches!(width, 1 | 2 | 4 | 8) || !offset.is_multiple_of(width.into()) || offset >= self.view.byte_size() {
            return Err(Errno::EINVAL);
        }
        let address = self.view.as_ptr().wrapping_add(offset);
        Ok(match width {
            1 => update_as!(AtomicU8, address, operation, operand, expected),
            2 => update_as!(AtomicU16, address, operation, operand, expected),
            4 => update_as!(AtomicU32, address, operation, operand, expected),
            _ => update_as!(AtomicU64, address, operation, operand, expected),
        })
    }

    pub fn wait(&self, offset: u32, width: u8, expected: u64) -> Result<Arc<Waiter>, Errno> {
        // Locked before looking, so that a change and its `notify` cannot both come in between.
        let mut waiters = self.waiters.lock();
        if self.update(offset, width, Operation::Or, 0, 0)? != expected {
            return Err(Errno::EAGAIN);
        }
        let waiter = Arc::<Waiter>::default();
        waiters.retain(|(_, other)| other.strong_count() > 0);
        waiters.push((offset, Arc::downgrade(&waiter)));
        Ok(waiter)
    }

    pub fn notify(&self, offset: u32, count: u32) -> u32 {
        let mut waiters = self.waiters.lock();
        let here = waiters.extract_if(.., |(at, _)| *at == offset).filter_map(|(_, waiter)| waiter.upgrade());
        let mut woken = 0;
        for waiter in here.take(count as usize) {
            let (is_woken, listeners) = &mut *waiter.0.lock();
            *is_woken = true;
            listeners.notify();
            woken += 1;
        }
        woken
    }
}

impl Description for Shared {
    fn kind(&self) -> Kind {
        Kind::Other
    }

    fn poll(&self, wanted: Readiness, _: &Arc<dyn Listener>) -> Readiness {
        wanted
    }
}

#[derive(Default)]
pub(crate) struct Waiter(Mutex<(bool, Listeners)>);

impl Description for Waiter {
    fn kind(&self) -> Kind {
        Kind::Other
    }

    fn poll(&self, wanted: Readiness, listener: &Arc<dyn Listener>) -> Readiness {
        let (is_woken, listeners) = &mut *self.0.lock();
        listeners.check(wanted & Readiness::READABLE, *is_woken, listener)
    }
}
