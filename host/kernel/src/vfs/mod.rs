//! A sandbox's file system: the calls of `wit/vfs.wit`, over a table of mounts.
//!
//! | Mounted | Layers, outermost first |
//! |---|---|
//! | `/` | an `Overlay` that starts as a shared [`Image`] |
//! | `/dev` | `Devices` |
//! | a read-only folder | `Guard`, [`HostFolder`] |
//! | a read-write folder | `Guard`, `Meter`, [`HostFolder`] |
//! | a copy-on-write folder | `Overlay`, `Guard`, [`HostFolder`] |
//!
//! The table never changes once the sandbox runs, so it has no lock. Each layer has its own, and
//! they are taken from the outside in.

mod changes;
mod devices;
mod filesystem;
mod host;
mod image;
mod inspect;
mod names;
mod open;
mod open_file;
mod overlay;
mod path;
mod resolve;
mod types;
mod watch;

use std::sync::Arc;

pub use self::changes::{Applied, Difference, DifferenceKind, NotApplied};
pub use self::filesystem::{ChangeSink, File, FileSystem, Handle, HostFolder, Platform, Subscription};
use self::host::{Guard, Meter};
pub use self::image::{Image, ImageBuilder};
pub use self::open::Opened;
pub use self::open_file::OpenFile;
use self::overlay::Overlay;
pub use self::types::*;
pub use self::watch::Watch;
use crate::budget::Budget;
use crate::errno::Errno;

/// Device numbers count up from here, clear of those that Linux gives its disks.
const FIRST_DEVICE: u64 = 0xce_1100;

/// What files may use. Those in memory count against all three.
#[derive(Clone, Debug)]
pub struct Budgets {
    pub memory: Budget,
    pub disk: Budget,
    pub files: Budget,
}

pub struct Vfs {
    /// Deepest first, so the first that holds a path is its mount. The root is last.
    mounts: Vec<Mount>,
    watches: Arc<watch::Registry>,
    budgets: Budgets,
    platform: Arc<dyn Platform>,
}

struct Mount {
    /// A normal path from the sandbox's root.
    point: String,
    files: Arc<dyn FileSystem>,
    /// The same as `files`, if that keeps changes in memory.
    overlay: Option<Overlay>,
    host: Option<(Arc<dyn HostFolder>, Access)>,
}

impl Mount {
    fn in_memory(point: &str, overlay: Overlay, folder: Option<Arc<dyn HostFolder>>) -> Self {
        let host = folder.map(|folder| (folder, Access::CopyOnWrite));
        Self { point: point.into(), files: Arc::new(overlay.clone()), overlay: Some(overlay), host }
    }
}

impl Vfs {
    /// Takes the same short time whatever `image` holds.
    pub fn new(image: &Image, budgets: Budgets, platform: Arc<dyn Platform>) -> Self {
        let root = Overlay::from_tree(image.tree(), FIRST_DEVICE, &budgets, platform.clone());
        let devices = Arc::new(devices::Devices::new(FIRST_DEVICE + 1, platform.clone()));
        let devices = Mount { point: devices::MOUNT_POINT.into(), files: devices, overlay: None, host: None };
        Self { mounts: vec![devices, Mount::in_memory("", root, None)], watches: Arc::default(), budgets, platform }
    }

    /// Shows `folder` at `path`, and makes the directories above that. `EBUSY`: it is a mount
    /// point already.
    pub fn mount(&mut self, path: &str, folder: Arc<dyn HostFolder>, access: Access) -> Result<(), Errno> {
        path::check(path)?;
        let asked = path::normalize("", path);
        self.create_directories(Caller::ROOT, &format!("/{}", path::parent(&asked)))?;
        let point = self.resolve(Caller::ROOT, &format!("/{asked}"), resolve::Last::Follow)?.path;
        if self.mounts.iter().any(|mount| mount.point == point) {
            return Err(Errno::EBUSY);
        }
        let mount = self.host_mount(&point, folder, access)?;
        let position = self.mounts.partition_point(|other| other.point.len() > point.len());
        self.mounts.insert(position, mount);
        Ok(())
    }

    fn host_mount(&self, point: &str, folder: Arc<dyn HostFolder>, access: Access) -> Result<Mount, Errno> {
        let guard = Arc::new(match access {
            Access::ReadWrite => Guard::writable(Meter::new(folder.clone(), &self.budgets), point),
            Access::ReadOnly | Access::CopyOnWrite => Guard::read_only(folder.clone(), point),
        });
        if access != Access::CopyOnWrite {
            return Ok(Mount { point: point.into(), files: guard, overlay: None, host: Some((folder, access)) });
        }
        let device = FIRST_DEVICE + self.mounts.len() as u64;
        let overlay = Overlay::over(guard, device, &self.budgets, self.platform.clone())?;
        Ok(Mount::in_memory(point, overlay, Some(folder)))
    }

    /// A second file system with the same files, after which neither sees what the other keeps in
    /// memory. No file is copied. Read-write mounts become copy-on-write in the new one.
    /// `ENOSPC`: the files in memory do not fit `budgets`.
    pub fn fork(&self, budgets: Budgets) -> Result<Self, Errno> {
        let mut fork = Self { mounts: Vec::new(), watches: Arc::default(), budgets, platform: self.platform.clone() };
        for Mount { point, files, overlay, host } in &self.mounts {
            let mount = match (overlay, host.clone()) {
                (Some(overlay), host) => {
                    Mount::in_memory(point, overlay.fork(&fork.budgets)?, host.map(|(folder, _)| folder))
                }
                (None, Some((folder, Access::ReadWrite))) => {
                    // Past the numbers of all this table's mounts, which the fork keeps.
                    let device = FIRST_DEVICE + (self.mounts.len() + fork.mounts.len()) as u64;
                    let lower = Arc::new(Guard::read_only(folder.clone(), point));
                    let overlay = Overlay::over(lower, device, &fork.budgets, fork.platform.clone())?;
                    Mount::in_memory(point, overlay, Some(folder))
                }
                (None, host) => Mount { point: point.clone(), files: files.clone(), overlay: None, host },
            };
            fork.mounts.push(mount);
        }
        Ok(fork)
    }
}
