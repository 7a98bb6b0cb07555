//! A directory of the WASI host, as the kernel's `HostFolder`.

use std::collections::HashSet;

use nodecell_kernel::Errno;
use nodecell_kernel::vfs::{
    Entry, File, FileSystem, FileType, Handle, HostFolder, Metadata, OpenFlags, Permissions, Timestamp,
};
use parking_lot::Mutex;
use wasip2::filesystem::types::{self as wasi, Descriptor, DescriptorFlags, DescriptorType, PathFlags};

use super::convert::{self, errno, new_timestamp};
use super::file::WasiFile;

const NO_FOLLOW: PathFlags = PathFlags::empty();

pub struct Folder {
    root: Descriptor,
    device: u64,
    /// Paths that were found to be directories and no symlinks. If someone else changes one, the
    /// host follows the link, and still keeps it inside the folder.
    directories: Mutex<HashSet<String>>,
}

impl Folder {
    pub fn new(root: Descriptor, device: u64) -> Self {
        Self { root, device, directories: Mutex::default() }
    }

    pub fn below(&self, name: &str) -> Result<Self, Errno> {
        let flags = self.root.get_flags().map_err(errno)?;
        Ok(Self::new(
            self.root.open_at(NO_FOLLOW, name, wasi::OpenFlags::DIRECTORY, flags).map_err(errno)?,
            self.device,
        ))
    }

    /// `path` as WASI takes it. WASI would follow a symlink before its end, so that is looked for here.
    fn checked<'a>(&self, path: &'a str) -> Result<&'a str, Errno> {
        let Some((parent, _)) = path.rsplit_once('/') else { return Ok(if path.is_empty() { "." } else { path }) };
        let mut known = self.directories.lock();
        if known.contains(parent) {
            return Ok(path);
        }
        for directory in path.match_indices('/').map(|(end, _)| &path[..end]) {
            if !known.contains(directory) {
                match self.root.stat_at(NO_FOLLOW, directory).map_err(errno)?.type_ {
                    DescriptorType::Directory => known.insert(directory.into()),
                    DescriptorType::SymbolicLink => return Err(Errno::ELOOP),
                    _ => return Err(Errno::ENOTDIR),
                };
            }
        }
        Ok(path)
    }

    fn type_of(&self, path: &str) -> Result<Metadata, Errno> {
        let found = self.root.stat_at(NO_FOLLOW, self.checked(path)?).map_err(errno)?;
        let file_type = convert::file_type(found.type_);
        Ok(Metadata { mode: convert::mode(file_type), ..Metadata::anonymous(file_type, 0) })
    }

    /// Forgets what is known at and below `path`.
    fn forget(&self, path: &str) {
        let mut known = self.directories.lock();
        if known.contains(path) {
            known.clear();
        }
    }
}

impl FileSystem for Folder {
    fn stat(&self, path: &str) -> Result<Metadata, Errno> {
        let path = self.checked(path)?;
        let stat = self.root.stat_at(NO_FOLLOW, path).map_err(errno)?;
        Ok(convert::metadata(stat, self.root.metadata_hash_at(NO_FOLLOW, path).map_err(errno)?, self.device))
    }

    fn access(&self, path: &str, wanted: Permissions) -> Result<(), Errno> {
        self.type_of(path)?.permits(wanted)
    }

    fn open(&self, path: &str, how: OpenFlags, _mode: u32) -> Result<Handle, Errno> {
        let created = match self.type_of(path) {
            Err(Errno::ENOENT) if how.contains(OpenFlags::CREATE) => true,
            Ok(found) if found.file_type.is_special() => return Err(Errno::EACCES),
            found => found?.opens_as(how).map(|()| false)?,
        };
        let mut creation = wasi::OpenFlags::empty();
        creation.set(wasi::OpenFlags::CREATE, created);
        creation.set(wasi::OpenFlags::EXCLUSIVE, how.contains(OpenFlags::EXCLUSIVE));
        let mut direction = DescriptorFlags::empty();
        direction.set(DescriptorFlags::READ, how.contains(OpenFlags::READ));
        direction.set(DescriptorFlags::WRITE, how.contains(OpenFlags::WRITE));
        let descriptor = self.root.open_at(NO_FOLLOW, self.checked(path)?, creation, direction).map_err(errno)?;
        let file = WasiFile { descriptor, device: self.device };
        let metadata = file.stat()?;
        Ok(Handle::new(file, metadata, created))
    }

    fn read_directory(&self, path: &str) -> Result<Vec<Entry>, Errno> {
        self.access(path, Permissions::empty())?;
        let directory =
            self.root.open_at(NO_FOLLOW, self.checked(path)?, wasi::OpenFlags::DIRECTORY, DescriptorFlags::READ);
        let directory = directory.map_err(errno)?;
        let listing = directory.read_directory().map_err(errno)?;
        let mut entries = Vec::new();
        while let Some(entry) = listing.read_directory_entry().map_err(errno)? {
            entries.push(Entry { name: entry.name, file_type: convert::file_type(entry.type_) });
        }
        Ok(entries)
    }

    fn read_link(&self, path: &str) -> Result<String, Errno> {
        // Hosts differ in what they say of a file that is no link.
        if self.type_of(path)?.file_type != FileType::Symlink {
            return Err(Errno::EINVAL);
        }
        self.root.readlink_at(path).map_err(errno)
    }

    fn set_mode(&self, path: &str, mode: u32) -> Result<(), Errno> {
        self.access(path, Permissions::empty())?;
        convert::set_mode(self.type_of(path)?.file_type, mode)
    }

    fn set_times(&self, path: &str, accessed: Timestamp, modified: Timestamp) -> Result<(), Errno> {
        self.root
            .set_times_at(NO_FOLLOW, self.checked(path)?, new_timestamp(accessed)?, new_timestamp(modified)?)
            .map_err(errno)
    }

    fn create_directory(&self, path: &str, _mode: u32) -> Result<(), Errno> {
        self.root.create_directory_at(self.checked(path)?).map_err(errno)
    }

    fn remove_directory(&self, path: &str) -> Result<(), Errno> {
        self.root.remove_directory_at(self.checked(path)?).map_err(errno)?;
        self.directories.lock().remove(path);
        Ok(())
    }

    fn unlink(&self, path: &str) -> Result<(), Errno> {
        self.root.unlink_file_at(self.checked(path)?).map_err(errno)
    }

    fn rename(&self, old: &str, new: &str) -> Result<(), Errno> {
        self.root.rename_at(self.checked(old)?, &self.root, self.checked(new)?).map_err(errno)?;
        self.forget(old);
        Ok(())
    }

    fn link(&self, existing: &str, new: &str) -> Result<(), Errno> {
        self.root.link_at(NO_FOLLOW, self.checked(existing)?, &self.root, self.checked(new)?).map_err(errno)
    }

    fn symlink(&self, contents: &str, path: &str) -> Result<(), Errno> {
        self.root.symlink_at(contents, self.checked(path)?).map_err(errno)
    }
}

impl HostFolder for Folder {
    /// WASI does not say, and shows no absolute link that it could be needed for.
    fn location(&self) -> &str {
        "/unknown"
    }
}
