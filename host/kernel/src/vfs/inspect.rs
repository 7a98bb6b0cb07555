//! The calls that read or change what is known about a file.

use super::resolve::{Last, Place};
use super::{
    Access, Caller, Capacity, ChangeKind, Entry, FileType, Follow, Metadata, Permissions, Timestamp, USER_ID, Vfs, path,
};
use crate::errno::Errno;

/// The mode bits that can be set: all but setuid and setgid.
pub(super) const SETTABLE_MODE: u32 = 0o1777;

/// There is one user, so the only `chown` that succeeds changes nothing.
pub(super) fn check_owner(uid: Option<u32>, gid: Option<u32>) -> Result<(), Errno> {
    if [uid, gid].into_iter().flatten().all(|id| id == USER_ID) { Ok(()) } else { Err(Errno::EPERM) }
}

impl Vfs {
    pub fn stat(&self, caller: Caller, path: &str, follow: Follow) -> Result<Metadata, Errno> {
        self.at(caller, path, follow.into(), |place| place.stat(follow.into()))
    }

    pub fn access(&self, caller: Caller, path: &str, wanted: Permissions) -> Result<(), Errno> {
        self.at(caller, path, Last::Follow, |place| {
            place.check_ending()?;
            place.files().access(place.inner(), wanted)
        })
    }

    pub fn read_link(&self, caller: Caller, path: &str) -> Result<String, Errno> {
        self.at(caller, path, Last::Keep, |place| {
            place.check_ending()?;
            place.files().read_link(place.inner())
        })
    }

    pub fn real_path(&self, caller: Caller, path: &str) -> Result<String, Errno> {
        self.at(caller, path, Last::Follow, |place| place.stat(Last::Follow).map(|_| absolute(place)))
    }

    /// Makes the checks of `chdir`, and returns the process's new working directory.
    pub fn enter_directory(&self, caller: Caller, path: &str) -> Result<String, Errno> {
        self.at(caller, path, Last::Follow, |place| {
            if place.stat(Last::Follow)?.file_type != FileType::Directory {
                return Err(Errno::ENOTDIR);
            }
            place.files().access(place.inner(), Permissions::EXECUTE)?;
            Ok(absolute(place))
        })
    }

    pub fn read_directory(&self, caller: Caller, path: &str) -> Result<Vec<Entry>, Errno> {
        self.at(caller, path, Last::Follow, |place| {
            let points = self.mounts.iter().map(|mount| path::split(&mount.point));
            let mut entries: Vec<_> = points
                .filter(|(parent, name)| *parent == place.path && !name.is_empty())
                .map(|(_, name)| Entry { name: name.into(), file_type: FileType::Directory })
                .collect();
            entries.extend(place.files().read_directory(place.inner())?);
            // The sort is stable, so a mount point stays and what it hides goes.
            entries.sort_by(|a, b| a.name.cmp(&b.name));
            entries.dedup_by(|a, b| a.name == b.name);
            Ok(entries)
        })
    }

    pub fn capacity(&self, caller: Caller, path: &str) -> Result<Capacity, Errno> {
        self.at(caller, path, Last::Follow, |place| {
            place.stat(Last::Follow)?;
            let super::Budgets { memory, disk, files } = &self.budgets;
            let (total_bytes, free_bytes) = match place.mount.host {
                Some((_, Access::ReadOnly)) => (disk.limit(), 0),
                Some((_, Access::ReadWrite)) => (disk.limit(), disk.available()),
                _ => (disk.limit().min(memory.limit()), disk.available().min(memory.available())),
            };
            Ok(Capacity { total_bytes, free_bytes, total_files: files.limit(), free_files: files.available() })
        })
    }

    pub fn set_mode(&self, caller: Caller, path: &str, follow: Follow, mode: u32) -> Result<(), Errno> {
        self.at(caller, path, follow.into(), |place| {
            if place.stat(follow.into())?.file_type == FileType::Symlink {
                return Err(Errno::ENOTSUP);
            }
            place.files().set_mode(place.inner(), mode & SETTABLE_MODE)?;
            self.report(place, ChangeKind::Modified);
            Ok(())
        })
    }

    pub fn set_owner(
        &self,
        caller: Caller,
        path: &str,
        follow: Follow,
        uid: Option<u32>,
        gid: Option<u32>,
    ) -> Result<(), Errno> {
        self.at(caller, path, follow.into(), |place| match (place.stat(follow.into())?, &place.mount.host) {
            (_, Some((_, Access::ReadOnly))) => Err(Errno::EROFS),
            _ => check_owner(uid, gid),
        })
    }

    pub fn set_times(
        &self,
        caller: Caller,
        path: &str,
        follow: Follow,
        accessed: Timestamp,
        modified: Timestamp,
    ) -> Result<(), Errno> {
        self.at(caller, path, follow.into(), |place| {
            place.stat(follow.into())?;
            place.files().set_times(place.inner(), accessed, modified)?;
            self.report(place, ChangeKind::Modified);
            Ok(())
        })
    }
}

fn absolute(place: &Place) -> String {
    ["/", &place.path].concat()
}
