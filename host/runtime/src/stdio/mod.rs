//! The host process's standard streams, lent to a sandbox.
//!
//! Guests read and write them directly. So input that no guest asks for stays unread, and the order
//! of writes to stdout and stderr is kept.

mod terminal;

use std::borrow::Cow;
use std::io::IsTerminal;
use std::os::fd::BorrowedFd;
use std::sync::Arc;
use std::thread;

use nodecell_kernel::terminal::Terminal;
use nodecell_kernel::{Description, Errno, Handle, Kind, Listener, Listeners, Readiness};
use parking_lot::Mutex;
use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::fs::FileType;
use rustix::io::retry_on_intr;

pub use self::terminal::HostTerminal;
use self::terminal::Lent;
use crate::error::from_io;

const READ_LIMIT: usize = 256 * 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Standard {
    Input,
    Output,
    Error,
}

pub(crate) fn inherit(standard: Standard) -> Handle {
    let fd = match standard {
        Standard::Input => rustix::stdio::stdin(),
        Standard::Output => rustix::stdio::stdout(),
        Standard::Error => rustix::stdio::stderr(),
    };
    let kind = match rustix::fs::fstat(fd).map(|stat| FileType::from_raw_mode(stat.st_mode)) {
        Ok(FileType::RegularFile) => Kind::File,
        Ok(FileType::CharacterDevice) if fd.is_terminal() => Kind::Terminal,
        Ok(FileType::CharacterDevice) => Kind::Device,
        _ => Kind::Pipe,
    };
    Arc::new(HostStream { standard, kind, fd, terminal: Lent(fd) })
}

struct HostStream {
    standard: Standard,
    kind: Kind,
    fd: BorrowedFd<'static>,
    terminal: Lent,
}

/// Those who wait for the host's stdin, and whether a thread is watching it for them.
static INPUT_WAITERS: Mutex<Option<Listeners>> = Mutex::new(None);

/// Whether `fd` is ready. An error counts, since the call that follows reports it.
fn is_ready(fd: BorrowedFd, flags: PollFlags, wait: bool) -> bool {
    let timeout = (!wait).then_some(Timespec { tv_sec: 0, tv_nsec: 0 });
    retry_on_intr(|| rustix::event::poll(&mut [PollFd::new(&fd, flags)], timeout.as_ref())) != Ok(0)
}

fn watch_input() {
    is_ready(rustix::stdio::stdin(), PollFlags::IN, true);
    let waiters = INPUT_WAITERS.lock().take();
    waiters.unwrap_or_default().notify();
}

impl Description for HostStream {
    fn kind(&self) -> Kind {
        self.kind
    }

    fn read(&self, limit: usize) -> Result<Vec<u8>, Errno> {
        // Two processes that both saw the same input must not leave one of them blocked.
        static READING: Mutex<()> = Mutex::new(());
        if self.standard != Standard::Input {
            return Err(Errno::EBADF);
        }
        let _turn = READING.lock();
        if !is_ready(self.fd, PollFlags::IN, false) {
            return Err(Errno::EAGAIN);
        }
        let mut bytes = vec![0; limit.min(READ_LIMIT)];
        let count = retry_on_intr(|| rustix::io::read(self.fd, &mut bytes[..])).map_err(from_io)?;
        bytes.truncate(count);
        Ok(bytes)
    }

    /// Waits for room, as Node's own writes to a pipe or terminal do. A kill does not wait for it.
    fn write(&self, bytes: Cow<'_, [u8]>) -> Result<usize, Errno> {
        if self.standard == Standard::Input && self.kind != Kind::Terminal {
            return Err(Errno::EBADF);
        }
        loop {
            match retry_on_intr(|| rustix::io::write(self.fd, &bytes)) {
                Err(rustix::io::Errno::AGAIN) => is_ready(self.fd, PollFlags::OUT, true),
                written => return written.map_err(from_io),
            };
        }
    }

    fn poll(&self, wanted: Readiness, listener: &Arc<dyn Listener>) -> Readiness {
        let reads = self.standard == Standard::Input && wanted.contains(Readiness::READABLE);
        if !reads || is_ready(self.fd, PollFlags::IN, false) {
            return wanted;
        }
        let mut waiters = INPUT_WAITERS.lock();
        if waiters.is_none() && thread::Builder::new().name("nodecell-stdin".into()).spawn(watch_input).is_err() {
            return wanted;
        }
        waiters.get_or_insert_default().add(listener);
        wanted - Readiness::READABLE
    }

    fn terminal(&self) -> Option<&dyn Terminal> {
        (self.kind == Kind::Terminal).then_some(&self.terminal as &dyn Terminal)
    }

    fn is_vital(&self) -> bool {
        self.standard == Standard::Output
    }
}
