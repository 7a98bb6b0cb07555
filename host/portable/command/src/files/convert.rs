//! WASI's errors and metadata, in the kernel's terms.

use nodecell_kernel::Errno;
use nodecell_kernel::vfs::{FileType, Metadata, Timestamp};
use nodecell_services::timestamp;
use wasip2::clocks::wall_clock::Datetime;
use wasip2::filesystem::types::{DescriptorStat, DescriptorType, ErrorCode, MetadataHashValue, NewTimestamp};

const NANOSECONDS: i64 = 1_000_000_000;

pub fn errno(code: ErrorCode) -> Errno {
    match code {
        ErrorCode::Access => Errno::EACCES,
        ErrorCode::BadDescriptor => Errno::EBADF,
        ErrorCode::Busy | ErrorCode::TextFileBusy => Errno::EBUSY,
        ErrorCode::CrossDevice => Errno::EXDEV,
        ErrorCode::Exist => Errno::EEXIST,
        ErrorCode::FileTooLarge => Errno::EFBIG,
        ErrorCode::IllegalByteSequence => Errno::EILSEQ,
        ErrorCode::InsufficientMemory => Errno::ENOMEM,
        ErrorCode::InsufficientSpace | ErrorCode::Quota => Errno::ENOSPC,
        ErrorCode::Invalid => Errno::EINVAL,
        ErrorCode::IsDirectory => Errno::EISDIR,
        ErrorCode::Loop => Errno::ELOOP,
        ErrorCode::NameTooLong => Errno::ENAMETOOLONG,
        ErrorCode::NoEntry => Errno::ENOENT,
        ErrorCode::NotDirectory => Errno::ENOTDIR,
        ErrorCode::NotEmpty => Errno::ENOTEMPTY,
        ErrorCode::NotPermitted => Errno::EPERM,
        ErrorCode::Overflow => Errno::EOVERFLOW,
        ErrorCode::ReadOnly => Errno::EROFS,
        ErrorCode::TooManyLinks => Errno::EMLINK,
        ErrorCode::Unsupported => Errno::ENOTSUP,
        _ => Errno::EIO,
    }
}

pub fn file_type(kind: DescriptorType) -> FileType {
    match kind {
        DescriptorType::RegularFile => FileType::File,
        DescriptorType::Directory => FileType::Directory,
        DescriptorType::SymbolicLink => FileType::Symlink,
        DescriptorType::BlockDevice => FileType::BlockDevice,
        DescriptorType::CharacterDevice => FileType::CharacterDevice,
        DescriptorType::Socket => FileType::Socket,
        DescriptorType::Fifo | DescriptorType::Unknown => FileType::Fifo,
    }
}

/// `EINVAL` for a time before 1970, which WASI cannot state.
pub fn new_timestamp(time: Timestamp) -> Result<NewTimestamp, Errno> {
    let seconds = u64::try_from(time.div_euclid(NANOSECONDS)).map_err(|_| Errno::EINVAL)?;
    Ok(NewTimestamp::Timestamp(Datetime { seconds, nanoseconds: time.rem_euclid(NANOSECONDS) as u32 }))
}

/// WASI has no modes, so these are what every file shows.
pub fn mode(file_type: FileType) -> u32 {
    match file_type {
        FileType::Directory => 0o755,
        FileType::Symlink => 0o777,
        _ => 0o644,
    }
}

/// Succeeds only for the mode that the file has anyway.
pub fn set_mode(file_type: FileType, wanted: u32) -> Result<(), Errno> {
    if wanted == mode(file_type) { Ok(()) } else { Err(Errno::ENOSYS) }
}

pub fn metadata(stat: DescriptorStat, identity: MetadataHashValue, device: u64) -> Metadata {
    let time = |time: Option<Datetime>| time.map_or(0, timestamp);
    let file_type = file_type(stat.type_);
    Metadata {
        mode: mode(file_type),
        device,
        links: stat.link_count.try_into().unwrap_or(u32::MAX),
        size: stat.size,
        accessed: time(stat.data_access_timestamp),
        modified: time(stat.data_modification_timestamp),
        changed: time(stat.status_change_timestamp),
        created: time(stat.status_change_timestamp),
        // As many bits as a JavaScript number holds exactly.
        ..Metadata::anonymous(file_type, identity.lower & ((1 << 53) - 1))
    }
}
