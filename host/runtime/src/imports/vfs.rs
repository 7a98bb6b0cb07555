//! `wit/vfs.wit`.

use nodecell_kernel::{Errno, Fd};
use wasmtime::Result;

use super::wit::vfs::{Host, OpenFlags};
use super::{Reply, State, convert, methods, plain, wit};

impl Host for State {
    plain::vfs_calls!(methods);

    fn write_file(&mut self, path: String, how: OpenFlags, mode: u32, bytes: Vec<u8>) -> Reply<()> {
        self.write_slice_to_file(&path, how, mode, &bytes)
    }

    fn write_at(&mut self, fd: Fd, offset: u64, bytes: Vec<u8>) -> Reply<u32> {
        self.write_slice_at(fd, offset, &bytes)
    }

    fn umask(&mut self, mask: Option<u32>) -> Result<u32> {
        Ok(self.process()?.umask(mask))
    }
}
