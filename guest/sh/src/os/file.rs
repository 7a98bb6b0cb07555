//! An open descriptor, closed when the last table that holds it lets go.

use std::io;
use std::rc::Rc;

use sys::pipes::{self, DescriptorKind};
use sys::{Errno, Fd, Readiness, blocking};

use super::executor::{detach, give_way_if, retry};

pub struct File(Fd);

impl File {
    /// How much is moved by one call.
    pub const CHUNK: usize = 64 * 1024;

    pub fn new(fd: Fd) -> Rc<File> {
        Rc::new(File(fd))
    }

    /// The reading end, then the writing end.
    pub fn pipe() -> Result<(Rc<File>, Rc<File>), Errno> {
        pipes::pipe().map(|(reader, writer)| (File::new(reader), File::new(writer)))
    }

    /// A pipe that yields `bytes`.
    pub fn holding(bytes: Vec<u8>) -> Result<Rc<File>, Errno> {
        let (reader, writer) = File::pipe()?;
        let written = pipes::write(writer.0, &bytes[..bytes.len().min(File::CHUNK)]).unwrap_or(0) as usize;
        if written < bytes.len() {
            detach(async move { _ = writer.write(&bytes[written..]).await });
        }
        Ok(reader)
    }

    pub fn fd(&self) -> Fd {
        self.0
    }

    pub fn is_terminal(&self) -> bool {
        pipes::kind(self.0) == Ok(DescriptorKind::Terminal)
    }

    /// Waits for up to `limit` bytes. None means the end of input.
    pub async fn read(&self, limit: usize) -> Result<Vec<u8>, Errno> {
        retry(self.0, Readiness::READABLE, || pipes::read(self.0, limit as u32)).await
    }

    pub async fn read_to_end(&self) -> Result<Vec<u8>, Errno> {
        let mut all = Vec::new();
        loop {
            let chunk = self.read(File::CHUNK).await?;
            if chunk.is_empty() {
                return Ok(all);
            }
            all.extend_from_slice(&chunk);
        }
    }

    /// Appends up to and including `delimiter`, taking no byte that the next reader should get.
    /// Returns false if the input ended first.
    pub async fn read_until(&self, delimiter: u8, line: &mut Vec<u8>) -> Result<bool, Errno> {
        while let Some(&byte) = self.read(1).await?.first() {
            line.push(byte);
            if byte == delimiter {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub async fn write(&self, mut bytes: &[u8]) -> Result<(), Errno> {
        while !bytes.is_empty() {
            let chunk = &bytes[..bytes.len().min(File::CHUNK)];
            bytes = &bytes[retry(self.0, Readiness::WRITABLE, || pipes::write(self.0, chunk)).await? as usize..];
            // A later stage takes the chunk while it is still in the cache, and the pipe stays small.
            give_way_if(chunk.len() == File::CHUNK).await;
        }
        Ok(())
    }
}

impl Drop for File {
    fn drop(&mut self) {
        let _ = pipes::close(self.0);
    }
}

/// `std::io` over a file. It blocks, so it is for utilities that have a process to themselves.
pub struct Blocking(pub Rc<File>);

fn io_error(errno: Errno) -> io::Error {
    io::Error::other(errno.strerror())
}

impl io::Read for Blocking {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = blocking::read(self.0.0, buffer.len() as u32).map_err(io_error)?;
        buffer[..bytes.len()].copy_from_slice(&bytes);
        Ok(bytes.len())
    }
}

impl io::Write for Blocking {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        blocking::write_all(self.0.0, bytes).map(|()| bytes.len()).map_err(io_error)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
