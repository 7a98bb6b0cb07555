//! The two ends of a pipe.

use std::borrow::Cow;
use std::sync::Arc;

use crate::channel::{CAPACITY, Channel};
use crate::description::{Description, Handle, Kind};
use crate::errno::Errno;
use crate::kernel::Kernel;
use crate::wake::{Listener, Readiness};

impl Kernel {
    /// A new pipe: its reading end, then its writing end.
    pub fn pipe(&self) -> (Handle, Handle) {
        let channel = Channel::new(&self.budgets().memory, CAPACITY);
        (Arc::new(ReadEnd(channel.clone())), Arc::new(WriteEnd(channel)))
    }
}

struct ReadEnd(Arc<Channel>);

impl Description for ReadEnd {
    fn kind(&self) -> Kind {
        Kind::Pipe
    }

    fn read(&self, limit: usize) -> Result<Vec<u8>, Errno> {
        self.0.read(limit)
    }

    fn poll(&self, wanted: Readiness, listener: &Arc<dyn Listener>) -> Readiness {
        // The wrong direction fails at once, which counts as ready.
        self.0.poll_read(wanted, listener) | (wanted & Readiness::WRITABLE)
    }
}

impl Drop for ReadEnd {
    fn drop(&mut self) {
        self.0.close_reader();
    }
}

struct WriteEnd(Arc<Channel>);

impl Description for WriteEnd {
    fn kind(&self) -> Kind {
        Kind::Pipe
    }

    fn write(&self, bytes: Cow<'_, [u8]>) -> Result<usize, Errno> {
        self.0.write(bytes)
    }

    fn poll(&self, wanted: Readiness, listener: &Arc<dyn Listener>) -> Readiness {
        self.0.poll_write(wanted, listener) | (wanted & Readiness::READABLE)
    }
}

impl Drop for WriteEnd {
    fn drop(&mut self) {
        self.0.close_writer();
    }
}
