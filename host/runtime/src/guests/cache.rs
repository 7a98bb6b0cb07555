//! The user's cache folder, and the copies of the precompiled guests in it.
#![cfg_attr(feature = "guests-from-disk", allow(dead_code, reason = "only embedded guests are cached"))]

use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// The modification time that a finished file is given. Any write to the file changes that, so one
/// `stat` notices damage that hashing would take tens of milliseconds to find.
const SEAL: Duration = Duration::from_secs(1_000_000_000);

/// Where nodecell keeps machine code and packages: `$NODECELL_CACHE`, or else `nodecell` in
/// `$XDG_CACHE_HOME` or `~/.cache`. No sandbox should be able to write there.
pub fn cache_directory() -> Option<PathBuf> {
    let variable = |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let caches = || variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
    variable("NODECELL_CACHE").or_else(|| Some(caches()?.join("nodecell")))
}

/// The path of a file in `cache` that holds `code`. It is written if it is missing or damaged.
pub(super) fn store(cache: &Path, hash: &str, code: &[u8]) -> io::Result<PathBuf> {
    let folder = cache.join("guests-v1");
    let path = folder.join(format!("{hash}.cwasm"));
    let sealed = SystemTime::UNIX_EPOCH + SEAL;
    // Whoever else could write here could have this user run any machine code.
    let is_private =
        |found: &fs::Metadata| found.uid() == rustix::process::geteuid().as_raw() && found.mode() & 0o022 == 0;
    if fs::symlink_metadata(&folder).is_err() {
        DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
    }
    if !is_private(&fs::symlink_metadata(&folder)?) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let is_intact = |found: fs::Metadata| found.len() == code.len() as u64 && found.modified().ok() == Some(sealed);
    if !fs::symlink_metadata(&path).is_ok_and(is_intact) {
        let mut draft = tempfile::NamedTempFile::new_in(&folder)?;
        draft.write_all(code)?;
        draft.as_file().sync_data()?;
        draft.as_file().set_modified(sealed)?;
        draft.persist(&path)?;
    }
    Ok(path)
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn a_damaged_copy_is_replaced_and_an_intact_one_is_kept() {
        let cache = tempfile::tempdir().unwrap();
        let path = store(cache.path(), "abc", b"machine code").unwrap();
        let inode = fs::metadata(&path).unwrap().ino();
        store(cache.path(), "abc", b"machine code").unwrap();
        assert_eq!(fs::metadata(&path).unwrap().ino(), inode);
        for damage in ["machine", "machine cafe", ""] {
            fs::write(&path, damage).unwrap();
            assert_eq!(fs::read(store(cache.path(), "abc", b"machine code").unwrap()).unwrap(), b"machine code");
        }
    }

    #[test]
    fn a_folder_that_others_can_write_is_not_used() {
        let cache = tempfile::tempdir().unwrap();
        let path = store(cache.path(), "abc", b"machine code").unwrap();
        fs::set_permissions(path.parent().unwrap(), fs::Permissions::from_mode(0o777)).unwrap();
        assert!(store(cache.path(), "abc", b"machine code").is_err());
    }
}
