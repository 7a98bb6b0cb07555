//! An open file or directory of the WASI host.

use nodecell_kernel::Errno;
use nodecell_kernel::vfs::{File, Metadata, Timestamp};
use wasip2::filesystem::types::Descriptor;

use super::convert::{self, errno, new_timestamp};

/// Hosts allocate all that is asked for, and limit what one call may pass.
const LONGEST_TRANSFER: usize = 16 << 20;

pub struct WasiFile {
    pub descriptor: Descriptor,
    pub device: u64,
}

impl File for WasiFile {
    fn stat(&self) -> Result<Metadata, Errno> {
        let (stat, identity) = (self.descriptor.stat(), self.descriptor.metadata_hash());
        Ok(convert::metadata(stat.map_err(errno)?, identity.map_err(errno)?, self.device))
    }

    fn read_at(&self, offset: u64, limit: usize) -> Result<Vec<u8>, Errno> {
        let mut bytes = Vec::new();
        // A host may return less than there is, where programs expect that only at the end.
        while bytes.len() < limit {
            let length = (limit - bytes.len()).min(LONGEST_TRANSFER);
            let (mut more, ended) = self.descriptor.read(length as u64, offset + bytes.len() as u64).map_err(errno)?;
            let ended = ended || more.is_empty();
            if bytes.is_empty() {
                bytes = more
            } else {
                bytes.append(&mut more)
            }
            if ended {
                break;
            }
        }
        Ok(bytes)
    }

    fn write_at(&self, offset: Option<u64>, mut bytes: &[u8]) -> Result<u64, Errno> {
        let mut end = offset.map_or_else(|| self.descriptor.stat().map(|stat| stat.size), Ok).map_err(errno)?;
        while !bytes.is_empty() {
            match self.descriptor.write(&bytes[..bytes.len().min(LONGEST_TRANSFER)], end).map_err(errno)? {
                0 => return Err(Errno::ENOSPC),
                count => (bytes, end) = (&bytes[count as usize..], end + count),
            }
        }
        Ok(end)
    }

    fn truncate(&self, length: u64) -> Result<(), Errno> {
        self.descriptor.set_size(length).map_err(errno)
    }

    fn sync(&self) -> Result<(), Errno> {
        self.descriptor.sync().map_err(errno)
    }

    fn set_mode(&self, mode: u32) -> Result<(), Errno> {
        convert::set_mode(self.stat()?.file_type, mode)
    }

    fn set_times(&self, accessed: Timestamp, modified: Timestamp) -> Result<(), Errno> {
        self.descriptor.set_times(new_timestamp(accessed)?, new_timestamp(modified)?).map_err(errno)
    }
}
