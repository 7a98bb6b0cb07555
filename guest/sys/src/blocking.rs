//! Synchronous input and output, built on `poll`.

use crate::{Errno, Event, Fd, Readiness, pipes};

/// A pipe takes a bounded amount at a time, so offering it more only costs copies.
const CHUNK: usize = 256 * 1024;

/// Repeats `call` until it stops answering `eagain`, sleeping until `fd` is ready in between.
pub fn retry<T>(fd: Fd, readiness: Readiness, mut call: impl FnMut() -> Result<T, Errno>) -> Result<T, Errno> {
    loop {
        match call() {
            Err(Errno::Eagain) => pipes::poll(&[Event { fd, readiness }], None),
            done => return done,
        };
    }
}

/// Waits for up to `limit` bytes. None means the end of input.
pub fn read(fd: Fd, limit: u32) -> Result<Vec<u8>, Errno> {
    retry(fd, Readiness::READABLE, || pipes::read(fd, limit))
}

pub fn read_to_end(fd: Fd) -> Result<Vec<u8>, Errno> {
    let mut all = Vec::new();
    loop {
        let chunk = read(fd, CHUNK as u32)?;
        if chunk.is_empty() {
            return Ok(all);
        }
        all.extend_from_slice(&chunk);
    }
}

pub fn write_all(fd: Fd, mut bytes: &[u8]) -> Result<(), Errno> {
    while !bytes.is_empty() {
        let chunk = &bytes[..bytes.len().min(CHUNK)];
        let written = retry(fd, Readiness::WRITABLE, || pipes::write(fd, chunk))?;
        bytes = &bytes[written as usize..];
    }
    Ok(())
}
