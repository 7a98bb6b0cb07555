//! A process's table of descriptors.

use std::sync::Arc;

use crate::budget::{Budget, Charge};
use crate::description::Handle;
use crate::errno::Errno;
use crate::wake::{Listener, Readiness};

pub type Fd = u32;

pub(crate) struct Slot {
    pub handle: Handle,
    pub armed: Readiness,
    /// Made when the slot is first armed. Closing drops it, which is what disarms.
    pub alarm: Option<Arc<dyn Listener>>,
}

impl Slot {
    fn new(handle: Handle) -> Self {
        Self { handle, armed: Readiness::empty(), alarm: None }
    }
}

pub(crate) struct Descriptors {
    slots: Vec<Option<Slot>>,
    /// No slot below this one is free.
    search_from: usize,
    /// One for each open slot.
    charge: Charge,
}

impl Descriptors {
    pub fn new(handles: Vec<Option<Handle>>, budget: &Budget) -> Result<Self, Errno> {
        let charge = budget.charge(handles.iter().flatten().count() as u64)?;
        Ok(Self { slots: handles.into_iter().map(|handle| handle.map(Slot::new)).collect(), search_from: 0, charge })
    }

    pub fn slot(&mut self, fd: Fd) -> Result<&mut Slot, Errno> {
        self.slots.get_mut(fd as usize).and_then(Option::as_mut).ok_or(Errno::EBADF)
    }

    /// Gives each handle the lowest free number, or none of them any.
    pub fn insert<const N: usize>(&mut self, handles: [&Handle; N]) -> Result<[Fd; N], Errno> {
        self.charge.grow(N as u64)?;
        Ok(handles.map(|handle| {
            let taken = self.slots[self.search_from..].iter().take_while(|slot| slot.is_some()).count();
            let index = self.search_from + taken;
            if index == self.slots.len() {
                self.slots.push(None);
            }
            self.slots[index] = Some(Slot::new(handle.clone()));
            self.search_from = index + 1;
            index as Fd
        }))
    }

    pub fn remove(&mut self, fd: Fd) -> Result<Handle, Errno> {
        let slot = self.slots.get_mut(fd as usize).and_then(Option::take).ok_or(Errno::EBADF)?;
        self.search_from = self.search_from.min(fd as usize);
        self.charge.shrink(1);
        Ok(slot.handle)
    }
}
