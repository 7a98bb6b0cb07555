//! The file operations that take more than one call.

use sys::vfs::{self, FileType, OpenFlags, Target};
use sys::{Errno, random};

use crate::error::{During, Result};
use crate::path;

pub const REPLACE: OpenFlags = OpenFlags::WRITE.union(OpenFlags::CREATE).union(OpenFlags::TRUNCATE);

fn unless_absent<T>(result: Result<T, Errno>) -> Result<Option<T>, Errno> {
    match result {
        Err(Errno::Enoent | Errno::Enotdir) => Ok(None),
        other => other.map(Some),
    }
}

pub fn read(path: &str) -> Result<Option<Vec<u8>>> {
    unless_absent(vfs::read_file(path)).during("open", path)
}

pub fn read_text(path: &str) -> Result<Option<String>> {
    Ok(read(path)?.map(|bytes| String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned()))
}

/// A folder's entries, or none if there is no such folder.
pub fn list(path: &str) -> Result<Vec<vfs::Entry>> {
    Ok(unless_absent(vfs::read_directory(path)).during("scandir", path)?.unwrap_or_default())
}

pub fn stat(path: &str) -> Option<vfs::Metadata> {
    vfs::stat(&Target::Path(path.into())).ok()
}

pub fn is_file(path: &str) -> bool {
    stat(path).is_some_and(|found| found.file_type == FileType::File)
}

pub fn is_folder(path: &str) -> bool {
    stat(path).is_some_and(|found| found.file_type == FileType::Directory)
}

pub fn create_folders(folder: &str) -> Result<()> {
    let mut made = vfs::create_directory(folder, 0o777);
    if made == Err(Errno::Enoent) && folder.len() > 1 {
        create_folders(path::parent(folder))?;
        made = vfs::create_directory(folder, 0o777);
    }
    if made == Err(Errno::Eexist) { Ok(()) } else { made.during("mkdir", folder) }
}

/// Replaces a file in one step, so that a kill leaves the old contents or the new.
pub fn write_whole(path: &str, bytes: &[u8]) -> Result<()> {
    let path = vfs::real_path(path).unwrap_or_else(|_| path.into());
    let mode = stat(&path).map_or(0o666, |old| old.mode);
    let draft = format!("{path}.{:08x}", random::u64() as u32);
    let written = vfs::write_file(&draft, REPLACE, mode, bytes).and_then(|()| vfs::rename(&draft, &path));
    if written.is_err() {
        let _ = vfs::unlink(&draft);
    }
    written.during("write", &path)
}

/// Like `rm -rf`. It follows no link.
pub fn remove(path: &str) -> Result<()> {
    match unless_absent(vfs::unlink(path)) {
        Err(Errno::Eisdir) => remove_folder(path),
        other => other.map(drop).during("unlink", path),
    }
}

fn remove_folder(folder: &str) -> Result<()> {
    for entry in list(folder)? {
        let path = format!("{folder}/{}", entry.name);
        if entry.file_type == FileType::Directory { remove_folder(&path)? } else { remove(&path)? }
    }
    vfs::remove_directory(folder).during("rmdir", folder)
}

/// Makes `link` a relative symlink to `target`, in place of whatever file or link was there.
pub fn link(target: &str, link: &str) -> Result<()> {
    let way = path::relative(path::parent(link), target);
    let way = if way.is_empty() { "." } else { &way };
    match vfs::symlink(way, link) {
        Err(Errno::Eexist) => vfs::unlink(link).during("unlink", link)?,
        Err(Errno::Enoent) => create_folders(path::parent(link))?,
        other => return other.during("symlink", link),
    }
    vfs::symlink(way, link).during("symlink", link)
}
