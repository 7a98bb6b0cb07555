//! The host's errors and metadata, in the kernel's terms.

use std::io;

use cap_std::fs::MetadataExt;
use nodecell_kernel::errno::Errno;
use nodecell_kernel::vfs::{FileType, Metadata, Timestamp};
use rustix::fs::{FileType as HostType, Mode, RawMode, Timespec, Timestamps};
use rustix::io::Errno as Host;

const NANOSECONDS: i64 = 1_000_000_000;

pub fn errno(error: impl Into<io::Error>) -> Errno {
    match Host::from_io_error(&error.into()).unwrap_or(Host::IO) {
        Host::PERM => Errno::EPERM,
        Host::NOENT | Host::STALE => Errno::ENOENT,
        Host::NXIO => Errno::ENXIO,
        Host::BADF => Errno::EBADF,
        Host::NOMEM => Errno::ENOMEM,
        Host::ACCESS => Errno::EACCES,
        Host::BUSY | Host::TXTBSY | Host::AGAIN => Errno::EBUSY,
        Host::EXIST => Errno::EEXIST,
        Host::XDEV => Errno::EXDEV,
        Host::NOTDIR => Errno::ENOTDIR,
        Host::ISDIR => Errno::EISDIR,
        Host::INVAL => Errno::EINVAL,
        Host::NFILE => Errno::ENFILE,
        Host::MFILE => Errno::EMFILE,
        Host::FBIG => Errno::EFBIG,
        Host::NOSPC | Host::DQUOT => Errno::ENOSPC,
        Host::ROFS => Errno::EROFS,
        Host::MLINK => Errno::EMLINK,
        Host::NAMETOOLONG => Errno::ENAMETOOLONG,
        Host::NOTEMPTY => Errno::ENOTEMPTY,
        Host::LOOP => Errno::ELOOP,
        Host::OVERFLOW => Errno::EOVERFLOW,
        Host::ILSEQ => Errno::EILSEQ,
        Host::NOTSUP => Errno::ENOTSUP,
        _ => Errno::EIO,
    }
}

pub fn file_type(host: HostType) -> FileType {
    match host {
        HostType::RegularFile => FileType::File,
        HostType::Directory => FileType::Directory,
        HostType::Symlink => FileType::Symlink,
        HostType::Fifo => FileType::Fifo,
        HostType::Socket => FileType::Socket,
        HostType::BlockDevice => FileType::BlockDevice,
        HostType::CharacterDevice | HostType::Unknown => FileType::CharacterDevice,
    }
}

/// The host's owner is not shown.
pub fn metadata(host: cap_std::fs::Metadata) -> Metadata {
    let time = |seconds: i64, nanoseconds| seconds.saturating_mul(NANOSECONDS).saturating_add(nanoseconds);
    let changed = time(host.ctime(), host.ctime_nsec());
    let birth = host.created().ok().and_then(|time| time.into_std().duration_since(std::time::UNIX_EPOCH).ok());
    Metadata {
        mode: host.mode() & 0o7777,
        device: host.dev(),
        links: host.nlink().try_into().unwrap_or(u32::MAX),
        size: host.len(),
        accessed: time(host.atime(), host.atime_nsec()),
        modified: time(host.mtime(), host.mtime_nsec()),
        changed,
        created: birth.map_or(changed, |birth| birth.as_nanos() as Timestamp),
        ..Metadata::anonymous(file_type(HostType::from_raw_mode(host.mode() as RawMode)), host.ino())
    }
}

pub fn mode(mode: u32) -> Mode {
    Mode::from_raw_mode(mode as RawMode)
}

pub fn times(accessed: Timestamp, modified: Timestamp) -> Timestamps {
    let time =
        |time: Timestamp| Timespec { tv_sec: time.div_euclid(NANOSECONDS), tv_nsec: time.rem_euclid(NANOSECONDS) };
    Timestamps { last_access: time(accessed), last_modification: time(modified) }
}
