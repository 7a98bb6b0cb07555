//! `/dev`: a fixed set of devices, and the names that stand for a process's own descriptors.

use std::sync::Arc;

use super::{
    Entry, File, FileSystem, FileType, Handle, Metadata, OpenFlags, Opened, Permissions, Platform, Timestamp, path,
};
use crate::errno::Errno;

pub const MOUNT_POINT: &str = "dev";

/// A name's position here, plus one, is its inode. The first is `/dev` itself.
const NAMES: [&str; 11] = ["", "fd", "full", "null", "random", "stderr", "stdin", "stdout", "tty", "urandom", "zero"];

/// What a normal path from the sandbox's root stands for, if only the caller's process can open it.
pub fn alias(path: &str) -> Option<Opened> {
    match path::below(path, MOUNT_POINT)? {
        "stdin" => Some(Opened::Descriptor(0)),
        "stdout" => Some(Opened::Descriptor(1)),
        "stderr" => Some(Opened::Descriptor(2)),
        "tty" => Some(Opened::Terminal),
        other => descriptor(other).map(Opened::Descriptor),
    }
}

fn descriptor(path: &str) -> Option<u32> {
    path.strip_prefix("fd/")?.parse().ok()
}

pub struct Devices {
    device: u64,
    platform: Arc<dyn Platform>,
}

impl Devices {
    pub fn new(device: u64, platform: Arc<dyn Platform>) -> Self {
        Self { device, platform }
    }

    /// The answer to a call that would make `path`.
    fn refuse_new(&self, path: &str) -> Errno {
        match (self.stat(path), self.stat(path::parent(path))) {
            (Ok(_), _) => Errno::EEXIST,
            (Err(Errno::ENOENT), Ok(_)) => Errno::EACCES,
            (Err(errno), _) => errno,
        }
    }

    fn refuse_change(&self, path: &str) -> Result<(), Errno> {
        self.stat(path).and(Err(Errno::EACCES))
    }
}

impl FileSystem for Devices {
    fn stat(&self, path: &str) -> Result<Metadata, Errno> {
        let index = match (NAMES.iter().position(|name| *name == path), descriptor(path)) {
            (Some(index), _) => index as u64,
            (_, Some(fd)) => NAMES.len() as u64 + u64::from(fd),
            _ if NAMES[2..].iter().any(|name| path::below(path, name).is_some()) => return Err(Errno::ENOTDIR),
            _ => return Err(Errno::ENOENT),
        };
        let (file_type, mode) =
            if index < 2 { (FileType::Directory, 0o555) } else { (FileType::CharacterDevice, 0o666) };
        Ok(Metadata { mode, device: self.device, ..Metadata::anonymous(file_type, index + 1) })
    }

    fn access(&self, path: &str, wanted: Permissions) -> Result<(), Errno> {
        self.stat(path)?.permits(wanted)
    }

    fn open(&self, path: &str, how: OpenFlags, _mode: u32) -> Result<Handle, Errno> {
        let metadata = match self.stat(path) {
            Err(Errno::ENOENT) if how.contains(OpenFlags::CREATE) => return Err(self.refuse_new(path)),
            found => found?,
        };
        metadata.opens_as(how)?;
        let name = NAMES.into_iter().find(|name| *name == path).ok_or(Errno::ENXIO)?;
        Ok(Handle::new(Device { name, metadata, platform: self.platform.clone() }, metadata, false))
    }

    fn read_directory(&self, path: &str) -> Result<Vec<Entry>, Errno> {
        let names = match path {
            "" => &NAMES[1..],
            "fd" => &["0", "1", "2"],
            _ => return self.stat(path).and(Err(Errno::ENOTDIR)),
        };
        let entry =
            |name: &str| Ok(Entry { name: name.into(), file_type: self.stat(&path::join(path, name))?.file_type });
        names.iter().copied().map(entry).collect()
    }

    fn read_link(&self, path: &str) -> Result<String, Errno> {
        self.stat(path).and(Err(Errno::EINVAL))
    }

    fn set_mode(&self, _path: &str, _mode: u32) -> Result<(), Errno> {
        Err(Errno::EPERM)
    }

    fn set_times(&self, _path: &str, _accessed: Timestamp, _modified: Timestamp) -> Result<(), Errno> {
        Err(Errno::EPERM)
    }

    fn create_directory(&self, path: &str, _mode: u32) -> Result<(), Errno> {
        Err(self.refuse_new(path))
    }

    fn remove_directory(&self, path: &str) -> Result<(), Errno> {
        self.refuse_change(path)
    }

    fn unlink(&self, path: &str) -> Result<(), Errno> {
        self.refuse_change(path)
    }

    fn rename(&self, old: &str, _new: &str) -> Result<(), Errno> {
        self.refuse_change(old)
    }

    fn link(&self, _existing: &str, new: &str) -> Result<(), Errno> {
        Err(self.refuse_new(new))
    }

    fn symlink(&self, _contents: &str, path: &str) -> Result<(), Errno> {
        Err(self.refuse_new(path))
    }
}

struct Device {
    name: &'static str,
    metadata: Metadata,
    platform: Arc<dyn Platform>,
}

impl File for Device {
    fn stat(&self) -> Result<Metadata, Errno> {
        Ok(self.metadata)
    }

    fn read_at(&self, _offset: u64, limit: usize) -> Result<Vec<u8>, Errno> {
        let mut bytes = vec![0; if self.name == "null" { 0 } else { limit }];
        if matches!(self.name, "random" | "urandom") {
            self.platform.fill_random(&mut bytes);
        }
        Ok(bytes)
    }

    fn write_at(&self, _offset: Option<u64>, _bytes: &[u8]) -> Result<u64, Errno> {
        if self.name == "full" { Err(Errno::ENOSPC) } else { Ok(0) }
    }

    fn truncate(&self, _length: u64) -> Result<(), Errno> {
        Err(Errno::EINVAL)
    }

    fn sync(&self) -> Result<(), Errno> {
        Err(Errno::EINVAL)
    }

    fn set_mode(&self, _mode: u32) -> Result<(), Errno> {
        Err(Errno::EPERM)
    }

    fn set_times(&self, _accessed: Timestamp, _modified: Timestamp) -> Result<(), Errno> {
        Err(Errno::EPERM)
    }
}
