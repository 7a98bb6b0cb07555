//! A folder of the host, as the kernel's `HostFolder`.

use std::sync::Arc;

use cap_std::fs::{Dir, PermissionsExt};
use nodecell_kernel::errno::Errno;
use nodecell_kernel::vfs::{
    Entry, File, FileSystem, FileType, Handle, HostFolder, Metadata, OpenFlags, Permissions, Timestamp,
};
use rustix::fs::{Access, AtFlags, Mode, OFlags};

use super::beneath::{Root, open_in, stat_in, stat_open};
use super::convert::{self, errno};
use super::file::HostFile;

/// The host's umask applies on top of the sandbox's. A mode with one of these bits shows that the
/// sandbox cleared its own on purpose, so that mode is set again.
const USUAL_UMASK: u32 = 0o022;

pub struct Folder {
    root: Arc<Root>,
    location: String,
}

impl Folder {
    pub fn new(root: Root, location: String) -> Self {
        Self { root: Arc::new(root), location }
    }

    fn create(&self, path: &str, flags: OFlags, mode: u32) -> Result<Handle, Errno> {
        let file = HostFile(self.root.open(path, flags | OFlags::CREATE | OFlags::EXCL, convert::mode(mode))?.into());
        if mode & USUAL_UMASK != 0 {
            file.set_mode(mode)?;
        }
        let metadata = file.stat()?;
        Ok(Handle::new(file, metadata, true))
    }

    fn open_existing(&self, path: &str, flags: OFlags, how: OpenFlags) -> Result<Handle, Errno> {
        let check = |found: Metadata| match found.opens_as(how) {
            Ok(()) if found.file_type.is_special() => Err(Errno::EACCES),
            checked => checked.map(|()| found),
        };
        // Opening a FIFO or a device has effects of its own, so look first. The flags and the
        // second look are for a host process that swaps one in between.
        let (parent, name) = self.root.parent(path)?;
        check(stat_in(&parent, name)?)?;
        let file = open_in(&parent, name, flags | OFlags::NONBLOCK | OFlags::NOCTTY, Mode::empty())?.into();
        let metadata = check(stat_open(&file)?)?;
        Ok(Handle::new(HostFile(file), metadata, false))
    }
}

pub fn list(root: &Root, path: &str) -> Result<Vec<Entry>, Errno> {
    let directory = root.open(path, OFlags::RDONLY | OFlags::DIRECTORY, Mode::empty())?;
    let mut entries = Vec::new();
    let mut listing = rustix::fs::Dir::new(directory).map_err(errno)?;
    while let Some(entry) = listing.read() {
        let entry = entry.map_err(errno)?;
        let name = entry.file_name().to_string_lossy();
        let file_type = match entry.file_type() {
            _ if matches!(&*name, "." | "..") => continue,
            // Some file systems keep no type with the name.
            rustix::fs::FileType::Unknown => {
                match rustix::fs::statat(listing.fd().map_err(errno)?, entry.file_name(), AtFlags::SYMLINK_NOFOLLOW) {
                    Ok(found) => rustix::fs::FileType::from_raw_mode(found.st_mode),
                    Err(_) => continue,
                }
            }
            known => known,
        };
        entries.push(Entry { name: name.into_owned(), file_type: convert::file_type(file_type) });
    }
    Ok(entries)
}

fn refuse_symlink(parent: &Dir, name: &str) -> Result<(), Errno> {
    if stat_in(parent, name)?.file_type == FileType::Symlink { Err(Errno::ELOOP) } else { Ok(()) }
}

impl FileSystem for Folder {
    fn stat(&self, path: &str) -> Result<Metadata, Errno> {
        self.root.stat(path)
    }

    fn access(&self, path: &str, wanted: Permissions) -> Result<(), Errno> {
        if wanted.is_empty() {
            return self.stat(path)?.permits(wanted);
        }
        let (parent, name) = self.root.parent(path)?;
        refuse_symlink(&parent, name)?;
        let mut access = Access::empty();
        access.set(Access::READ_OK, wanted.contains(Permissions::READ));
        access.set(Access::WRITE_OK, wanted.contains(Permissions::WRITE));
        access.set(Access::EXEC_OK, wanted.contains(Permissions::EXECUTE));
        match rustix::fs::accessat(&*parent, name, access, AtFlags::SYMLINK_NOFOLLOW) {
            // Before Linux 5.8 the call takes no flags.
            Err(rustix::io::Errno::NOSYS) => stat_in(&parent, name)?.permits(wanted),
            answer => answer.map_err(errno),
        }
    }

    fn open(&self, path: &str, how: OpenFlags, mode: u32) -> Result<Handle, Errno> {
        let mut flags = match (how.contains(OpenFlags::READ), how.contains(OpenFlags::WRITE)) {
            (true, true) => OFlags::RDWR,
            (false, true) => OFlags::WRONLY,
            (_, false) => OFlags::RDONLY,
        };
        flags.set(OFlags::APPEND, how.contains(OpenFlags::APPEND));
        if !how.contains(OpenFlags::CREATE) {
            return self.open_existing(path, flags, how);
        }
        // Another process can remove the file between the two tries, though not for ever.
        for _ in 0..64 {
            match self.create(path, flags, mode) {
                Err(Errno::EEXIST) if !how.contains(OpenFlags::EXCLUSIVE) => {}
                created => return created,
            }
            match self.open_existing(path, flags, how) {
                Err(Errno::ENOENT) => {}
                opened => return opened,
            }
        }
        Err(Errno::EBUSY)
    }

    fn read_directory(&self, path: &str) -> Result<Vec<Entry>, Errno> {
        list(&self.root, path)
    }

    fn read_link(&self, path: &str) -> Result<String, Errno> {
        let (parent, name) = self.root.parent(path)?;
        Ok(rustix::fs::readlinkat(&*parent, name, Vec::new()).map_err(errno)?.to_string_lossy().into_owned())
    }

    fn set_mode(&self, path: &str, mode: u32) -> Result<(), Errno> {
        let (parent, name) = self.root.parent(path)?;
        refuse_symlink(&parent, name)?;
        // Linux's `fchmodat` always follows a link. cap-std's at least stays below `parent`.
        parent.set_permissions(name, cap_std::fs::Permissions::from_mode(mode)).map_err(errno)
    }

    fn set_times(&self, path: &str, accessed: Timestamp, modified: Timestamp) -> Result<(), Errno> {
        let (parent, name) = self.root.parent(path)?;
        rustix::fs::utimensat(&*parent, name, &convert::times(accessed, modified), AtFlags::SYMLINK_NOFOLLOW)
            .map_err(errno)
    }

    fn create_directory(&self, path: &str, mode: u32) -> Result<(), Errno> {
        let (parent, name) = self.root.parent(path)?;
        rustix::fs::mkdirat(&*parent, name, convert::mode(mode)).map_err(errno)?;
        if mode & USUAL_UMASK != 0 {
            // By handle, so that it is no other file that gets the mode. Unreadable, it keeps the umask's.
            if let Ok(made) = open_in(&parent, name, OFlags::RDONLY | OFlags::DIRECTORY, Mode::empty()) {
                HostFile(made.into()).set_mode(mode)?;
            }
        }
        Ok(())
    }

    fn remove_directory(&self, path: &str) -> Result<(), Errno> {
        let (parent, name) = self.root.parent(path)?;
        rustix::fs::unlinkat(&*parent, name, AtFlags::REMOVEDIR).map_err(errno)
    }

    fn unlink(&self, path: &str) -> Result<(), Errno> {
        let (parent, name) = self.root.parent(path)?;
        rustix::fs::unlinkat(&*parent, name, AtFlags::empty()).map_err(|error| match errno(error) {
            // POSIX's answer for a directory, which Linux does not give.
            Errno::EPERM if parent.is_dir(name) => Errno::EISDIR,
            other => other,
        })
    }

    fn rename(&self, old: &str, new: &str) -> Result<(), Errno> {
        let ((old_parent, old), (new_parent, new)) = (self.root.parent(old)?, self.root.parent(new)?);
        rustix::fs::renameat(&*old_parent, old, &*new_parent, new).map_err(errno)
    }

    fn link(&self, existing: &str, new: &str) -> Result<(), Errno> {
        let ((old_parent, old), (new_parent, new)) = (self.root.parent(existing)?, self.root.parent(new)?);
        rustix::fs::linkat(&*old_parent, old, &*new_parent, new, AtFlags::empty()).map_err(errno)
    }

    fn symlink(&self, contents: &str, path: &str) -> Result<(), Errno> {
        let (parent, name) = self.root.parent(path)?;
        rustix::fs::symlinkat(contents, &*parent, name).map_err(errno)
    }
}

impl HostFolder for Folder {
    fn location(&self) -> &str {
        &self.location
    }

    fn can_watch(&self) -> bool {
        cfg!(target_os = "linux")
    }

    #[cfg(target_os = "linux")]
    fn watch(
        &self,
        path: &str,
        recursive: bool,
        memory: &nodecell_kernel::budget::Budget,
        sink: nodecell_kernel::vfs::ChangeSink,
    ) -> Result<nodecell_kernel::vfs::Subscription, Errno> {
        super::inotify::subscribe(self.root.clone(), path, recursive, memory, sink)
    }
}
