//! An open file or directory of the host.

use std::io::{Seek, Write};
use std::os::unix::fs::FileExt;

use nodecell_kernel::errno::Errno;
use nodecell_kernel::vfs::{File, Metadata, Timestamp};

use super::beneath::stat_open;
use super::convert::{self, errno};

pub struct HostFile(pub std::fs::File);

impl File for HostFile {
    fn stat(&self) -> Result<Metadata, Errno> {
        stat_open(&self.0)
    }

    fn read_at(&self, offset: u64, limit: usize) -> Result<Vec<u8>, Errno> {
        let mut bytes = Vec::with_capacity(limit);
        if limit > 0 {
            let read = || rustix::io::pread(&self.0, rustix::buffer::spare_capacity(&mut bytes), offset);
            rustix::io::retry_on_intr(read).map_err(errno)?;
            bytes.truncate(limit);
        }
        Ok(bytes)
    }

    fn write_at(&self, offset: Option<u64>, bytes: &[u8]) -> Result<u64, Errno> {
        let mut file = &self.0;
        match offset {
            Some(offset) => file.write_all_at(bytes, offset).map(|()| offset + bytes.len() as u64),
            // It was opened with `O_APPEND`.
            None => file.write_all(bytes).and_then(|()| file.stream_position()),
        }
        .map_err(errno)
    }

    fn truncate(&self, length: u64) -> Result<(), Errno> {
        self.0.set_len(length).map_err(errno)
    }

    fn sync(&self) -> Result<(), Errno> {
        self.0.sync_all().map_err(errno)
    }

    fn set_mode(&self, mode: u32) -> Result<(), Errno> {
        rustix::fs::fchmod(&self.0, convert::mode(mode)).map_err(errno)
    }

    fn set_times(&self, accessed: Timestamp, modified: Timestamp) -> Result<(), Errno> {
        rustix::fs::futimens(&self.0, &convert::times(accessed, modified)).map_err(errno)
    }
}
