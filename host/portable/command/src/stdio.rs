//! The host's standard streams, as descriptors.

use std::borrow::Cow;
use std::sync::Arc;

use nodecell_kernel::terminal::{Terminal, TerminalMode, WindowSize};
use nodecell_kernel::{Description, Errno, Handle, Kind, Listener, Pid, Readiness};
use wasip2::cli::{environment, stderr, stdin, stdout, terminal_stderr, terminal_stdin, terminal_stdout};
use wasip2::io::streams::{InputStream, OutputStream, StreamError};

use nodecell_services::reactor::Source;

const LONGEST_READ: usize = 1 << 20;

pub fn descriptors() -> [Handle; 3] {
    let stream = stdin::get_stdin();
    let input = Stream::Input { ready: Source::new(stream.subscribe()), stream };
    let streams = [
        (input, terminal_stdin::get_terminal_stdin().is_some()),
        (Stream::Output(stdout::get_stdout()), terminal_stdout::get_terminal_stdout().is_some()),
        (Stream::Output(stderr::get_stderr()), terminal_stderr::get_terminal_stderr().is_some()),
    ];
    streams.map(|(stream, is_terminal)| Arc::new(Standard { stream, is_terminal }) as Handle)
}

/// Like `Description::read`, with `failure` for any error of the host's.
pub fn read(stream: &InputStream, limit: usize, failure: Errno) -> Result<Vec<u8>, Errno> {
    match stream.read(limit.min(LONGEST_READ) as u64) {
        Ok(bytes) if bytes.is_empty() => Err(Errno::EAGAIN),
        Ok(bytes) => Ok(bytes),
        Err(StreamError::Closed) => Ok(Vec::new()),
        Err(StreamError::LastOperationFailed(_)) => Err(failure),
    }
}

/// Blocks, so that nothing is lost when the process exits.
fn write_all(stream: &OutputStream, mut bytes: &[u8]) -> Result<(), StreamError> {
    while !bytes.is_empty() {
        let (now, later) = bytes.split_at(stream.check_write()?.min(bytes.len() as u64) as usize);
        stream.write(now)?;
        stream.blocking_flush()?;
        bytes = later;
    }
    Ok(())
}

enum Stream {
    Input { ready: Source, stream: InputStream },
    Output(OutputStream),
}

struct Standard {
    stream: Stream,
    is_terminal: bool,
}

impl Description for Standard {
    fn kind(&self) -> Kind {
        if self.is_terminal { Kind::Terminal } else { Kind::Pipe }
    }

    fn read(&self, limit: usize) -> Result<Vec<u8>, Errno> {
        let Stream::Input { stream, .. } = &self.stream else { return Err(Errno::EBADF) };
        read(stream, limit, Errno::EIO)
    }

    fn write(&self, bytes: Cow<'_, [u8]>) -> Result<usize, Errno> {
        let Stream::Output(stream) = &self.stream else { return Err(Errno::EBADF) };
        match write_all(stream, &bytes) {
            Ok(()) => Ok(bytes.len()),
            Err(StreamError::Closed) => Err(Errno::EPIPE),
            Err(StreamError::LastOperationFailed(_)) => Err(Errno::EIO),
        }
    }

    fn poll(&self, wanted: Readiness, listener: &Arc<dyn Listener>) -> Readiness {
        match &self.stream {
            Stream::Input { ready, .. } => {
                ready.check(wanted & Readiness::READABLE, listener) | wanted & Readiness::WRITABLE
            }
            Stream::Output(_) => wanted,
        }
    }

    fn terminal(&self) -> Option<&dyn Terminal> {
        self.is_terminal.then_some(self)
    }

    fn is_vital(&self) -> bool {
        true
    }
}

/// WASI says that a stream is a terminal, and nothing more about it.
impl Terminal for Standard {
    fn window_size(&self) -> Result<WindowSize, Errno> {
        let env = environment::get_environment();
        let number = |wanted| env.iter().find(|(name, _)| name == wanted).and_then(|(_, value)| value.parse().ok());
        Ok(WindowSize { columns: number("COLUMNS").unwrap_or(80), rows: number("LINES").unwrap_or(24) })
    }

    fn set_window_size(&self, _size: WindowSize) -> Result<(), Errno> {
        Err(Errno::ENOSYS)
    }

    fn mode(&self) -> Result<TerminalMode, Errno> {
        Ok(TerminalMode::all())
    }

    fn set_mode(&self, mode: TerminalMode) -> Result<(), Errno> {
        if mode.is_all() { Ok(()) } else { Err(Errno::ENOSYS) }
    }

    fn foreground(&self) -> Option<Pid> {
        nodecell_services::running().map(|process| process.pid())
    }

    /// There is one group.
    fn set_foreground(&self, _group: Pid) {}
}
