//! What a descriptor names: POSIX's "open file description".

use std::any::Any;
use std::borrow::Cow;
use std::sync::Arc;

use crate::errno::Errno;
use crate::net::Socket;
use crate::terminal::Terminal;
use crate::vfs::{FileType, OpenFile};
use crate::wake::{Listener, Readiness};

/// Descriptors share a description, which closes when the last handle is dropped.
pub type Handle = Arc<dyn Description>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    File,
    Directory,
    Device,
    Pipe,
    Socket,
    Terminal,
    Other,
}

/// Anything that a process can hold open. A host adds its own kinds by implementing this.
pub trait Description: Any + Send + Sync {
    fn kind(&self) -> Kind;

    /// Up to `limit` bytes, where none is the end of input. `limit` is above 0, and the guest chose it.
    fn read(&self, _limit: usize) -> Result<Vec<u8>, Errno> {
        Err(Errno::EBADF)
    }

    /// Takes as many of `bytes` as fit. Owned bytes may be kept without a copy.
    fn write(&self, _bytes: Cow<'_, [u8]>) -> Result<usize, Errno> {
        Err(Errno::EBADF)
    }

    /// Returns the part of `wanted` that is ready, and notifies `listener` when the rest may be.
    fn poll(&self, wanted: Readiness, listener: &Arc<dyn Listener>) -> Readiness;

    fn shutdown(&self) -> Result<(), Errno> {
        Err(Errno::ENOTSOCK)
    }

    fn terminal(&self) -> Option<&dyn Terminal> {
        None
    }

    fn socket(&self) -> Option<&dyn Socket> {
        None
    }

    /// Whether `EPIPE` ends the writer even if it ignores SIGPIPE.
    fn is_vital(&self) -> bool {
        false
    }
}

/// The description behind `handle`, if it is a `T`.
pub fn downcast<T: Description>(handle: Handle) -> Option<Arc<T>> {
    (handle as Arc<dyn Any + Send + Sync>).downcast().ok()
}

impl Description for OpenFile {
    fn kind(&self) -> Kind {
        match self.file_type() {
            FileType::File => Kind::File,
            FileType::Directory => Kind::Directory,
            _ => Kind::Device,
        }
    }

    fn read(&self, limit: usize) -> Result<Vec<u8>, Errno> {
        OpenFile::read(self, u32::try_from(limit).unwrap_or(u32::MAX))
    }

    fn write(&self, bytes: Cow<'_, [u8]>) -> Result<usize, Errno> {
        OpenFile::write(self, &bytes).map(|count| count as usize)
    }

    fn poll(&self, wanted: Readiness, _: &Arc<dyn Listener>) -> Readiness {
        wanted
    }
}
