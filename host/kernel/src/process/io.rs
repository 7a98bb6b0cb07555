//! A process's calls on descriptors of any kind: `wit/pipes.wit`.

use std::borrow::Cow;
use std::sync::Arc;

use super::{ExitStatus, Process};
use crate::description::{Description, Handle, downcast};
use crate::descriptors::{Descriptors, Fd};
use crate::errno::Errno;
use crate::signal::Signal;
use crate::terminal::{Terminal, WindowSize};

impl Process {
    pub(super) fn with_descriptors<T>(
        &self,
        act: impl FnOnce(&mut Descriptors) -> Result<T, Errno>,
    ) -> Result<T, Errno> {
        act(&mut self.holdings.lock().as_mut().ok_or(Errno::EBADF)?.descriptors)
    }

    pub fn get(&self, fd: Fd) -> Result<Handle, Errno> {
        self.with_descriptors(|descriptors| Ok(descriptors.slot(fd)?.handle.clone()))
    }

    /// The description behind `fd` if it is a `T`, and otherwise the error `other_kind`.
    pub fn get_as<T: Description>(&self, fd: Fd, other_kind: Errno) -> Result<Arc<T>, Errno> {
        downcast(self.get(fd)?).ok_or(other_kind)
    }

    /// Gives the process a descriptor for `handle`.
    pub fn install(&self, handle: Handle) -> Result<Fd, Errno> {
        self.with_descriptors(|descriptors| descriptors.insert([&handle])).map(|[fd]| fd)
    }

    /// For a call that should leave no trace if its result cannot be given a descriptor.
    pub(crate) fn check_descriptor_left(&self) -> Result<(), Errno> {
        if self.kernel.budgets().descriptors.available() > 0 { Ok(()) } else { Err(Errno::EMFILE) }
    }

    fn install_both(&self, (first, second): (Handle, Handle)) -> Result<(Fd, Fd), Errno> {
        self.with_descriptors(|descriptors| descriptors.insert([&first, &second])).map(Into::into)
    }

    pub fn close(&self, fd: Fd) -> Result<(), Errno> {
        self.with_descriptors(|descriptors| descriptors.remove(fd)).map(drop)
    }

    pub fn duplicate(&self, fd: Fd) -> Result<Fd, Errno> {
        self.install(self.get(fd)?)
    }

    pub fn read(&self, fd: Fd, limit: u32) -> Result<Vec<u8>, Errno> {
        let handle = self.get(fd)?;
        if limit == 0 { Ok(Vec::new()) } else { handle.read(limit as usize) }
    }

    pub fn write(&self, fd: Fd, bytes: Cow<'_, [u8]>) -> Result<u32, Errno> {
        let handle = self.get(fd)?;
        match handle.write(bytes) {
            Err(Errno::EPIPE) => {
                if handle.is_vital() {
                    self.end(ExitStatus::Signalled(Signal::PIPE).into());
                }
                self.signal(Signal::PIPE);
                Err(Errno::EPIPE)
            }
            // A guest's list is shorter than 4 GiB.
            written => written.map(|count| count as u32),
        }
    }

    pub fn pipe(&self) -> Result<(Fd, Fd), Errno> {
        self.install_both(self.kernel.pipe())
    }

    pub fn socket_pair(&self) -> Result<(Fd, Fd), Errno> {
        self.install_both(self.kernel.socket_pair())
    }

    pub fn message_pair(&self) -> Result<(Fd, Fd), Errno> {
        self.install_both(self.kernel.message_pair())
    }

    pub fn open_terminal(&self, size: WindowSize) -> Result<(Fd, Fd), Errno> {
        self.install_both(self.kernel.open_terminal(size)?)
    }

    /// Calls `act` on the terminal behind `fd`.
    pub fn with_terminal<T>(&self, fd: Fd, act: impl FnOnce(&dyn Terminal) -> Result<T, Errno>) -> Result<T, Errno> {
        act(self.get(fd)?.terminal().ok_or(Errno::ENOTTY)?)
    }
}
