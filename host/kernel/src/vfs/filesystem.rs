//! What can be mounted, and what a host has to supply.

use super::{ChangeKind, Entry, Metadata, OpenFlags, Permissions, Timestamp};
use crate::budget::Budget;
use crate::errno::Errno;

/// What the file system needs of its host, besides folders.
pub trait Platform: Send + Sync {
    fn now(&self) -> Timestamp;
    fn fill_random(&self, buffer: &mut [u8]);
}

/// A tree of files. Each call is its POSIX namesake, with these differences:
///
/// - A path is relative to the tree's root, which is `""`. No component is empty, `.` or `..`.
/// - No symlink is ever followed. One before the last component is `ELOOP`, and so is a last one
///   in the calls that say so. The kernel then resolves the link and calls again, so a path
///   without links, which most are, costs one call.
/// - Modes arrive with the umask applied and without setuid or setgid bits.
pub trait FileSystem: Send + Sync {
    fn stat(&self, path: &str) -> Result<Metadata, Errno>;

    /// `ELOOP` for a symlink.
    fn access(&self, path: &str, wanted: Permissions) -> Result<(), Errno>;

    /// `ELOOP` for a symlink. `WRITE` is set whenever `APPEND` or `TRUNCATE` is.
    fn open(&self, path: &str, how: OpenFlags, mode: u32) -> Result<Handle, Errno>;

    /// In any order. `ELOOP` for a symlink.
    fn read_directory(&self, path: &str) -> Result<Vec<Entry>, Errno>;

    fn read_link(&self, path: &str) -> Result<String, Errno>;

    /// `ELOOP` for a symlink.
    fn set_mode(&self, path: &str, mode: u32) -> Result<(), Errno>;

    fn set_times(&self, path: &str, accessed: Timestamp, modified: Timestamp) -> Result<(), Errno>;
    fn create_directory(&self, path: &str, mode: u32) -> Result<(), Errno>;
    fn remove_directory(&self, path: &str) -> Result<(), Errno>;
    fn unlink(&self, path: &str) -> Result<(), Errno>;
    fn rename(&self, old: &str, new: &str) -> Result<(), Errno>;
    fn link(&self, existing: &str, new: &str) -> Result<(), Errno>;
    fn symlink(&self, contents: &str, path: &str) -> Result<(), Errno>;
}

/// An open file or directory. It has no position, and the kernel checks its direction.
pub trait File: Send + Sync {
    fn stat(&self) -> Result<Metadata, Errno>;
    fn read_at(&self, offset: u64, limit: usize) -> Result<Vec<u8>, Errno>;

    /// Writes all of `bytes`, at the end if there is no `offset`, and returns where they end.
    fn write_at(&self, offset: Option<u64>, bytes: &[u8]) -> Result<u64, Errno>;

    fn truncate(&self, length: u64) -> Result<(), Errno>;
    fn sync(&self) -> Result<(), Errno>;
    fn set_mode(&self, mode: u32) -> Result<(), Errno>;
    fn set_times(&self, accessed: Timestamp, modified: Timestamp) -> Result<(), Errno>;
}

/// What [`FileSystem::open`] returns.
pub struct Handle {
    pub file: Box<dyn File>,
    /// As it was when opened.
    pub metadata: Metadata,
    /// Whether this call made the file.
    pub created: bool,
    /// The answer to a change of mode or times through this handle, if that is forbidden.
    pub(super) refusal: Option<Errno>,
}

impl Handle {
    pub fn new(file: impl File + 'static, metadata: Metadata, created: bool) -> Self {
        Self { file: Box::new(file), metadata, created, refusal: None }
    }
}

/// Takes a change, and its path relative to what is watched (`""` for that itself).
pub type ChangeSink = Box<dyn Fn(ChangeKind, &str) + Send + Sync>;

/// Changes are reported until this is dropped.
pub type Subscription = Box<dyn Send + Sync>;

/// A folder of the host. The kernel adds the mount rules and the budgets, and truncates through
/// the handle, so `open` never sees `TRUNCATE`. The folder's part is to follow no symlink, and to
/// open nothing but regular files and directories (`EACCES`).
pub trait HostFolder: FileSystem {
    /// The host's own absolute path for the folder, without symlinks. The guest never sees it.
    fn location(&self) -> &str;

    /// Whether [`watch`](Self::watch) works. If not, watches see the sandbox's own changes only.
    fn can_watch(&self) -> bool {
        false
    }

    /// Reports changes to `path` and its entries, whoever makes them. What that takes of the host
    /// is charged to `memory`.
    fn watch(&self, _path: &str, _recursive: bool, _memory: &Budget, _sink: ChangeSink) -> Result<Subscription, Errno> {
        Err(Errno::ENOSYS)
    }
}

/// How much of a file is in memory at a time while it is copied or compared.
pub(super) const BLOCK: usize = 256 * 1024;

/// Hands `take` each block of `file`, with its offset.
pub(super) fn for_each_block(
    file: &dyn File,
    mut take: impl FnMut(u64, &[u8]) -> Result<(), Errno>,
) -> Result<(), Errno> {
    let mut offset = 0;
    loop {
        let block = file.read_at(offset, BLOCK)?;
        if block.is_empty() {
            return Ok(());
        }
        take(offset, &block)?;
        offset += block.len() as u64;
    }
}

pub(super) fn copy_contents(from: &dyn File, to: &dyn File) -> Result<(), Errno> {
    for_each_block(from, |offset, block| to.write_at(Some(offset), block).map(drop))
}

/// Turns "no such file" into `None`.
pub(super) fn if_exists<T>(result: Result<T, Errno>) -> Result<Option<T>, Errno> {
    match result {
        Err(Errno::ENOENT) => Ok(None),
        other => other.map(Some),
    }
}
