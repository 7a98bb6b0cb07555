//! The directories that the WASI host has opened, as mounts.

mod convert;
mod file;
mod folder;

use std::sync::Arc;

use nodecell_kernel::Errno;
use nodecell_kernel::vfs::{Access, Caller, FileSystem, FileType, Vfs};
use wasip2::filesystem::preopens;
use wasip2::filesystem::types::DescriptorFlags;

use self::folder::Folder;

const APP: &str = "/app";

/// What programs need to find as the kernel made it.
const SYSTEM_DIRECTORIES: [&str; 6] = ["app", "bin", "dev", "etc", "proc", "usr"];

/// Mounts `.` at `/app`, other relative names below that, and absolute ones where they say. The
/// root cannot be mounted over, so `/` is `/app` too, and its directories also show in the root.
///
/// Returns the working directory: `/app` if that is mounted, and otherwise the first mount.
pub fn mount_preopens(vfs: &mut Vfs) -> Result<Option<String>, (String, Errno)> {
    let mut mounts = Vec::new();
    for (device, (root, name)) in (1..).zip(preopens::get_directories()) {
        let writable = root.get_flags().is_ok_and(|flags| flags.contains(DescriptorFlags::MUTATE_DIRECTORY));
        let access = if writable { Access::ReadWrite } else { Access::ReadOnly };
        let (folder, mut below) = (Folder::new(root, device), Vec::new());
        let point = match name.as_str() {
            "/" => {
                let entries = folder.read_directory("").unwrap_or_default().into_iter();
                below.extend(entries.filter(|entry| entry.file_type == FileType::Directory).filter_map(|entry| {
                    let inner =
                        folder.below(&entry.name).ok().filter(|_| !SYSTEM_DIRECTORIES.contains(&&*entry.name))?;
                    Some((format!("/{}", entry.name), inner, access))
                }));
                APP.into()
            }
            "." | "./" => APP.into(),
            absolute if absolute.starts_with('/') => name.clone(),
            relative => format!("{APP}/{relative}"),
        };
        mounts.push((point, folder, access));
        mounts.append(&mut below);
    }
    let cwd = mounts.first().map(|(point, ..)| point.clone());
    // Outer mounts first, so that they do not hide inner ones.
    mounts.sort_by_key(|(point, ..)| point.len());
    for (point, folder, access) in mounts {
        vfs.mount(&point, Arc::new(folder), access).map_err(|errno| (point, errno))?;
    }
    Ok(vfs.enter_directory(Caller::ROOT, APP).ok().or(cwd))
}
