//! What copy-on-write mounts have changed, and writing that back to the host.

use super::host::{Guard, Meter};
use super::{Budgets, FileType, Mount, Vfs, path};
use crate::budget::Budget;
use crate::errno::Errno;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DifferenceKind {
    Added,
    /// Contents, a link's target or the mode. Times alone are no difference.
    Modified,
    Deleted,
}

/// One way in which a copy-on-write mount differs from its folder. What was moved is deleted at one
/// path and added at another, and each file in a directory is listed by itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// The absolute path in the sandbox.
    pub path: String,
    pub kind: DifferenceKind,
    pub file_type: FileType,
}

/// Why a difference was not written to the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NotApplied {
    /// The host's file is no longer the one that the sandbox last read, or replaced.
    ChangedOnHost,
    /// A rule of host mounts forbids it (`EACCES`, `EPERM`), or the host failed.
    Failed(Errno),
}

impl From<Errno> for NotApplied {
    fn from(errno: Errno) -> Self {
        Self::Failed(errno)
    }
}

/// What became of each difference. Those that were refused stay in the sandbox.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use = "some changes may have been refused"]
pub struct Applied {
    pub written: Vec<Difference>,
    pub refused: Vec<(Difference, NotApplied)>,
}

impl Mount {
    fn with_absolute_path(&self, difference: Difference) -> Difference {
        Difference { path: format!("/{}", path::join(&self.point, &difference.path)), ..difference }
    }
}

impl Vfs {
    /// Sorted by path. `ENOMEM`: the list is larger than the memory budget.
    pub fn changes(&self) -> Result<Vec<Difference>, Errno> {
        let mut all = Vec::new();
        for mount in &self.mounts {
            if let (Some(overlay), Some(_)) = (&mount.overlay, &mount.host) {
                let differences = overlay.differences(self.budgets.memory.limit())?;
                all.extend(differences.into_iter().map(|difference| mount.with_absolute_path(difference)));
            }
        }
        all.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(all)
    }

    /// Writes [`changes`](Self::changes) to the host, each file in one step, under the rules of a
    /// read-write mount. `ENOSPC`: the files that were moved do not fit in memory.
    pub fn apply(&self) -> Result<Applied, Errno> {
        // The same files are being paid for in memory, so this gets limits of its own. It needs
        // some, since a hole in a file is free only there.
        let fresh = |budget: &Budget| Budget::new(budget.limit(), Errno::ENOSPC);
        let Budgets { memory, disk, files } = &self.budgets;
        let budgets = Budgets { memory: memory.clone(), disk: fresh(disk), files: fresh(files) };

        let mut applied = Applied::default();
        for mount in self.mounts.iter().rev() {
            let (Some(overlay), Some((folder, _))) = (&mount.overlay, &mount.host) else { continue };
            let host = Guard::writable(Meter::new(folder.clone(), &budgets), &mount.point);
            for (difference, outcome) in overlay.apply(&host, memory.limit())? {
                match outcome {
                    Ok(()) => applied.written.push(mount.with_absolute_path(difference)),
                    Err(reason) => applied.refused.push((mount.with_absolute_path(difference), reason)),
                }
            }
        }
        Ok(applied)
    }
}
