//! The calls that make, move and remove names.

use super::filesystem::if_exists;
use super::inspect::SETTABLE_MODE;
use super::resolve::{Ending, Last, Place};
use super::{Caller, ChangeKind, FileType, Follow, Vfs, path};
use crate::errno::Errno;

impl Vfs {
    pub fn create_directory(&self, caller: Caller, path: &str, mode: u32) -> Result<(), Errno> {
        self.at(caller, path, Last::Name, |place| {
            if place.ending.is_dots() || place.inner().is_empty() {
                return Err(Errno::EEXIST);
            }
            place.files().create_directory(place.inner(), mode & SETTABLE_MODE & !caller.umask)?;
            self.report(place, ChangeKind::Renamed);
            Ok(())
        })
    }

    /// Like `mkdir -p`.
    pub fn create_directories(&self, caller: Caller, path: &str) -> Result<(), Errno> {
        if if_exists(self.stat(caller, path, Follow::Yes))?.is_some_and(|found| found.file_type == FileType::Directory)
        {
            return Ok(());
        }
        let above = path.match_indices('/').map(|(end, _)| &path[..=end]);
        for directory in above.chain([path]) {
            match self.create_directory(caller, directory, 0o777) {
                Ok(()) | Err(Errno::EEXIST) => {}
                Err(errno) => return Err(errno),
            }
        }
        self.enter_directory(caller, path).map(drop)
    }

    pub fn remove_directory(&self, caller: Caller, path: &str) -> Result<(), Errno> {
        self.at(caller, path, Last::Name, |place| {
            match place.ending {
                Ending::Dot => return Err(Errno::EINVAL),
                Ending::DotDot => return Err(Errno::ENOTEMPTY),
                _ if self.holds_mount(place) => return Err(Errno::EBUSY),
                _ => place.files().remove_directory(place.inner())?,
            }
            self.report(place, ChangeKind::Renamed);
            Ok(())
        })
    }

    pub fn unlink(&self, caller: Caller, path: &str) -> Result<(), Errno> {
        self.at(caller, path, Last::Name, |place| {
            if place.ending != Ending::Name || place.inner().is_empty() {
                return Err(if is_directory(place)? { Errno::EISDIR } else { Errno::ENOTDIR });
            }
            place.files().unlink(place.inner())?;
            self.report(place, ChangeKind::Renamed);
            Ok(())
        })
    }

    pub fn rename(&self, caller: Caller, old: &str, new: &str) -> Result<(), Errno> {
        let (old, new) = (self.resolve(caller, old, Last::Name)?, self.resolve(caller, new, Last::Name)?);
        if [&old, &new].into_iter().any(|place| place.ending.is_dots() || place.inner().is_empty()) {
            return Err(Errno::EBUSY);
        }
        if !std::ptr::eq(old.mount, new.mount) {
            return Err(Errno::EXDEV);
        }
        if (old.ending == Ending::Slash || new.ending == Ending::Slash) && !is_directory(&old)? {
            return Err(Errno::ENOTDIR);
        }
        if self.holds_mount(&old) || self.holds_mount(&new) {
            return Err(Errno::EBUSY);
        }
        old.files().rename(old.inner(), new.inner())?;
        self.report(&old, ChangeKind::Renamed);
        self.report(&new, ChangeKind::Renamed);
        Ok(())
    }

    pub fn link(&self, caller: Caller, existing: &str, new: &str) -> Result<(), Errno> {
        let existing = self.resolve(caller, existing, Last::Keep)?;
        existing.stat(Last::Keep)?;
        let new = self.vacant(caller, new)?;
        if !std::ptr::eq(existing.mount, new.mount) {
            return Err(Errno::EXDEV);
        }
        new.files().link(existing.inner(), new.inner())?;
        self.report(&new, ChangeKind::Renamed);
        Ok(())
    }

    pub fn symlink(&self, caller: Caller, contents: &str, path: &str) -> Result<(), Errno> {
        path::check(contents)?;
        let place = self.vacant(caller, path)?;
        place.files().symlink(contents, place.inner())?;
        self.report(&place, ChangeKind::Renamed);
        Ok(())
    }

    /// Resolves the name for a new link.
    fn vacant(&self, caller: Caller, path: &str) -> Result<Place<'_>, Errno> {
        let place = self.resolve(caller, path, Last::Name)?;
        match if_exists(place.stat(Last::Name))? {
            Some(_) => Err(Errno::EEXIST),
            None if place.ending != Ending::Name => Err(Errno::ENOENT),
            None => Ok(place),
        }
    }

    /// Mounts are found by path, so neither a mount point nor a directory above one may move.
    fn holds_mount(&self, place: &Place) -> bool {
        self.mounts.iter().any(|mount| path::below(&mount.point, &place.path).is_some())
    }
}

fn is_directory(place: &Place) -> Result<bool, Errno> {
    Ok(place.stat(Last::Name)?.file_type == FileType::Directory)
}
