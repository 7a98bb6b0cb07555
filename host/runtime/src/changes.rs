//! Reviewing, keeping and branching what a sandbox has done to its files.

use crate::{Applied, Difference, Error, Sandbox};

impl Sandbox {
    /// How the copy-on-write mounts differ from their host folders, sorted by path.
    pub fn changes(&self) -> Result<Vec<Difference>, Error> {
        self.kernel.vfs().changes().map_err(|errno| Error::Changes { errno })
    }

    /// Writes [`changes`](Self::changes) to the host folders, each file in one step. It refuses a
    /// file that has changed on the host since the sandbox last read it, and whatever a read-write
    /// mount would refuse, and writes the rest. On an error, no file of that mount was written.
    pub fn apply(&self) -> Result<Applied, Error> {
        self.kernel.vfs().apply().map_err(|errno| Error::Changes { errno })
    }

    /// A second sandbox with the same settings and files, no processes, and budgets of its own. It
    /// copies no file. In it, read-write mounts are copy-on-write, so the host's later edits show
    /// through wherever it has not made its own.
    pub fn fork(&self) -> Result<Sandbox, Error> {
        self.settings.clone().build_on(Some(self.kernel.vfs()))
    }
}
