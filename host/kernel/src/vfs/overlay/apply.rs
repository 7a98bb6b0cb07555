//! Makes the lower layer equal to the overlay, through a writable view of the same folder.

use std::collections::{HashMap, HashSet};

use super::compare::Located;
use super::tree::{Found, Origin};
use super::{Body, NodeId, Overlay, ROOT};
use crate::errno::Errno;
use crate::vfs::filesystem::{copy_contents, if_exists};
use crate::vfs::inspect::SETTABLE_MODE;
use crate::vfs::{Difference, DifferenceKind, FileSystem, FileType, Metadata, NotApplied, OpenFlags, path};

type Outcome = Result<(), NotApplied>;

impl Overlay {
    pub fn apply(&self, host: &dyn FileSystem, most_bytes: u64) -> Result<Vec<(Difference, Outcome)>, Errno> {
        let _changing = self.0.changing.lock();
        self.load_what_moved()?;
        // No file can be opened for writing meanwhile, so only these can change while they are copied.
        let open = self.0.state.read().open_nodes();
        let differences = self.compare(most_bytes)?;
        let outcomes = self.write_all(host, &differences);

        let done: Vec<_> = differences.into_iter().map(|(difference, _)| difference).zip(outcomes).collect();
        let written = done.iter().filter(|(done, outcome)| done.kind != DifferenceKind::Deleted && outcome.is_ok());
        self.rebase(&written.map(|(done, _)| done.path.as_str()).collect(), &open);
        Ok(done)
    }

    fn own_entries(&self, directory: NodeId) -> Vec<(Box<str>, NodeId)> {
        match &self.0.state.read().tree.node(directory).body {
            Body::Directory(entries) => entries.clone().into_iter().collect(),
            _ => Vec::new(),
        }
    }

    /// What has moved is read from its old path on the host, which is about to change.
    fn load_what_moved(&self) -> Result<(), Errno> {
        let mut pending = vec![(String::new(), ROOT)];
        while let Some((path, id)) = pending.pop() {
            if path.len() > path::LONGEST_PATH {
                return Err(Errno::ENAMETOOLONG);
            }
            let found = Found::Upper(id);
            let (is_directory, backed) = {
                let tree = &self.0.state.read().tree;
                (tree.node(id).is_directory(), tree.node(id).lower.is_some())
            };
            match backed && !self.is_in_place(&found, &path) {
                true if is_directory => {
                    for entry in self.entries(|_| Ok(found.clone()))? {
                        if let Found::Lower(lower) = self.child(&found, &entry.name) {
                            self.adopt(&lower)?;
                        }
                    }
                    self.0.state.write().tree.node_mut(id).lower = None;
                }
                true => self.load(id)?,
                false => {}
            }
            pending.extend(self.own_entries(id).into_iter().map(|(name, child)| (path::join(&path, &name), child)));
        }
        Ok(())
    }

    /// Deletes as late as it can, so that a failure or a crash loses no file that was being moved.
    fn write_all(&self, host: &dyn FileSystem, differences: &[Located]) -> Vec<Outcome> {
        let mut outcomes = vec![Ok(()); differences.len()];
        let all = differences.iter().enumerate();
        let writes = all.clone().filter_map(|(index, (difference, found))| Some((index, difference, found.as_ref()?)));
        let added = writes.clone().filter(|(_, write, _)| write.kind == DifferenceKind::Added);
        let added: HashSet<_> = added.map(|(_, write, _)| write.path.as_str()).collect();
        let (in_the_way, last): (Vec<_>, Vec<_>) = all
            .rev()
            .filter(|(_, (_, found))| found.is_none())
            .partition(|(_, (deletion, _))| path::ancestors(&deletion.path).any(|path| added.contains(path)));

        for (index, (deletion, _)) in in_the_way {
            outcomes[index] = self.delete(host, deletion);
        }
        let mut unwritten = HashMap::new();
        for (index, write, found) in writes.clone() {
            outcomes[index] = self.write(host, write, found);
            if let (Err(reason), Found::Upper(id)) = (outcomes[index], found) {
                unwritten.insert(*id, reason);
            }
        }
        for (index, (deletion, _)) in last {
            let moved_to = self.origin(&deletion.path).and_then(|origin| unwritten.get(&origin.node));
            outcomes[index] = moved_to.map_or_else(|| self.delete(host, deletion), |reason| Err(*reason));
        }
        // A directory's mode can forbid changing its entries, so it comes after them.
        for (index, write, found) in writes.rev().filter(|(_, write, _)| write.file_type == FileType::Directory) {
            let set_mode = || host.set_mode(&write.path, self.describe(|_| Ok(found.clone()))?.mode & SETTABLE_MODE);
            outcomes[index] = outcomes[index].and_then(|()| Ok(set_mode()?));
        }
        outcomes
    }

    fn origin(&self, path: &str) -> Option<Origin> {
        self.0.state.read().tree.origin(path)
    }

    fn check_unchanged(&self, host: &dyn FileSystem, path: &str) -> Outcome {
        let version = |file: Metadata| match file.file_type {
            FileType::Directory => None,
            _ => Some((file.inode, file.size, file.modified, file.mode)),
        };
        let now = if_exists(host.stat(path))?.map(version);
        if now == self.origin(path).map(|origin| version(origin.seen)) {
            Ok(())
        } else {
            Err(NotApplied::ChangedOnHost)
        }
    }

    fn delete(&self, host: &dyn FileSystem, deletion: &Difference) -> Outcome {
        self.check_unchanged(host, &deletion.path)?;
        match deletion.file_type {
            FileType::Directory => host.remove_directory(&deletion.path)?,
            _ => host.unlink(&deletion.path)?,
        }
        self.0.state.write().set_origin(&deletion.path, None);
        Ok(())
    }

    fn write(&self, host: &dyn FileSystem, write: &Difference, found: &Found) -> Outcome {
        let (path, ours) = (write.path.as_str(), self.describe(|_| Ok(found.clone()))?);
        match (write.file_type, write.kind) {
            (FileType::Directory, DifferenceKind::Added) => return Ok(host.create_directory(path, 0o700)?),
            (FileType::Directory, _) => return Ok(()),
            (special, _) if special.is_special() => return Err(Errno::EACCES.into()),
            _ => self.check_unchanged(host, path)?,
        }
        if self.is_in_place(found, path) {
            return Ok(host.set_mode(path, ours.mode & SETTABLE_MODE)?);
        }
        let mut random = [0; 8];
        self.0.platform.fill_random(&mut random);
        let temporary = path::join(path::parent(path), &format!(".nodecell-{:016x}", u64::from_ne_bytes(random)));
        let replace = || {
            if write.file_type == FileType::Symlink {
                host.symlink(&self.link_contents(found)?, &temporary)?;
            } else {
                let file =
                    host.open(&temporary, OpenFlags::WRITE | OpenFlags::CREATE | OpenFlags::EXCLUSIVE, 0o600)?.file;
                // First, so that a file which is too large is refused before it is written.
                file.truncate(ours.size)?;
                copy_contents(&*self.contents(found)?, &*file)?;
                file.set_mode(ours.mode & SETTABLE_MODE)?;
                file.set_times(ours.accessed, ours.modified)?;
                if write.kind == DifferenceKind::Modified {
                    // Otherwise a power cut could leave neither the old contents nor the new.
                    file.sync()?;
                }
            }
            self.check_unchanged(host, path)?;
            Ok(host.rename(&temporary, path)?)
        };
        replace().inspect_err(|_| _ = host.unlink(&temporary))
    }

    /// Lets the host's files show where they now equal the overlay's, so that later edits do too.
    fn rebase(&self, written: &HashSet<&str>, open: &HashSet<NodeId>) {
        let mut pending = vec![(String::new(), ROOT)];
        while let Some((directory, parent)) = pending.pop() {
            for (name, id) in self.own_entries(parent) {
                let path = path::join(&directory, &name);
                let Ok(seen) = self.lower().and_then(|lower| lower.stat(&path)) else { continue };
                let mut state = self.0.state.write();
                let node = state.tree.node(id);
                if node.is_directory() && seen.file_type == FileType::Directory {
                    state.tree.node_mut(id).lower = Some(path.clone());
                    state.set_origin(&path, Some(Origin { node: id, seen }));
                    pending.push((path, id));
                } else if !written.contains(path.as_str()) {
                    continue;
                } else if open.contains(&id) || state.is_open(id) || node.metadata.links > 1 {
                    state.set_origin(&path, Some(Origin { node: id, seen }));
                } else {
                    state.give_back(parent, &name, &path);
                }
            }
        }
    }
}
