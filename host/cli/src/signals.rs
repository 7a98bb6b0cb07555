//! Waits for a future and for the host's signals at once, with no runtime and no thread: handlers
//! and the waker all write one byte to a pipe that the main thread reads.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsRawFd;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};
use std::task::{Context, Poll, Wake, Waker};
use std::{mem, ptr};

use libc::c_int;

/// The byte that stands for a wake-up. No signal has that number.
const WAKE: u8 = 0;

/// The pipe's writing end, for the handler. It is never closed.
static PIPE: AtomicI32 = AtomicI32::new(-1);

pub struct Signals {
    reader: PipeReader,
    waker: Waker,
}

struct Bell(PipeWriter);

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        // A full pipe already wakes the reader.
        let _ = (&self.0).write(&[WAKE]);
    }
}

extern "C" fn handle(signal: c_int) {
    let byte = signal as u8;
    // SAFETY: `write` may be called in a signal handler, and `byte` outlives the call.
    unsafe { libc::write(PIPE.load(Relaxed), (&raw const byte).cast(), 1) };
}

impl Signals {
    /// Catches each of `signals` that the parent process has not asked to be ignored, as `nohup` does.
    pub fn catch(signals: impl IntoIterator<Item = c_int>) -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        rustix::io::ioctl_fionbio(&writer, true)?;
        PIPE.store(writer.as_raw_fd(), Relaxed);
        let waker = Waker::from(Arc::new(Bell(writer)));
        mem::forget((waker.clone(), reader.try_clone()?));
        for signal in signals {
            // SAFETY: zeroes are a valid `sigaction`, and `handle` does only what a handler may.
            unsafe {
                let (mut action, mut previous): (libc::sigaction, libc::sigaction) = mem::zeroed();
                action.sa_sigaction = handle as extern "C" fn(c_int) as libc::sighandler_t;
                action.sa_flags = libc::SA_RESTART;
                libc::sigaction(signal, &action, &mut previous);
                if previous.sa_sigaction == libc::SIG_IGN {
                    libc::sigaction(signal, &previous, ptr::null_mut());
                }
            }
        }
        Ok(Self { reader, waker })
    }

    /// Runs `future` to its end, and calls `on_signal` for each signal that is caught meanwhile.
    pub fn block_on<T>(&self, future: impl Future<Output = T>, mut on_signal: impl FnMut(c_int)) -> io::Result<T> {
        let mut future = pin!(future);
        loop {
            if let Poll::Ready(value) = future.as_mut().poll(&mut Context::from_waker(&self.waker)) {
                return Ok(value);
            }
            let mut byte = [WAKE];
            (&self.reader).read_exact(&mut byte)?;
            if byte != [WAKE] {
                on_signal(c_int::from(byte[0]));
            }
        }
    }
}
