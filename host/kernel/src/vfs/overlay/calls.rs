//! An overlay as a file system. Checks come in Linux's order.

use super::file::OverlayFile;
use super::tree::Found;
use super::{Body, Contents, Node, NodeId, Overlay, Tree, host_may_write};
use crate::errno::Errno;
use crate::vfs::filesystem::if_exists;
use crate::vfs::{Entry, FileSystem, FileType, Handle, Metadata, OpenFlags, Permissions, Timestamp, path};

impl Overlay {
    /// The directory that holds `path`, if its entries may be changed.
    fn own_parent(&self, path: &str) -> Result<NodeId, Errno> {
        let parent = self.own(path::parent(path))?;
        let found = self.0.state.read().tree.node(parent).metadata;
        self.check_mode(path::parent(path), &found, Permissions::WRITE | Permissions::EXECUTE)?;
        Ok(parent)
    }

    /// For what was `found` at `path`.
    fn check_mode(&self, path: &str, found: &Metadata, wanted: Permissions) -> Result<(), Errno> {
        found.permits(wanted - Permissions::WRITE)?;
        found.permits(wanted).or_else(|refusal| {
            let is_writable_anyway = match self.find(path)? {
                Found::Upper(id) => self.0.state.read().tree.get(id).is_some_and(|node| node.is_writable_anyway),
                Found::Lower(lower) => host_may_write(self.lower()?, &lower),
            };
            if is_writable_anyway { Ok(()) } else { Err(refusal) }
        })
    }

    /// As `own_parent`, for a name that must be free.
    fn own_vacancy(&self, path: &str) -> Result<NodeId, Errno> {
        if if_exists(self.stat(path))?.is_some() { Err(Errno::EEXIST) } else { self.own_parent(path) }
    }

    fn create(&self, parent: NodeId, path: &str, body: Body, mode: u32) -> Result<NodeId, Errno> {
        let node = Node::new(body, mode, self.0.platform.now());
        self.0.state.write().create(parent, path::name(path), node)
    }

    fn remove(&self, path: &str, directory: bool) -> Result<(), Errno> {
        let _changing = self.0.changing.lock();
        let found = self.stat(path)?;
        let parent = self.own_parent(path)?;
        check_kind(&found, directory)?;
        self.check_empty(path, &found)?;
        self.own(path)?;
        self.0.state.write().unlink(parent, path::name(path), self.0.platform.now());
        Ok(())
    }

    fn check_empty(&self, path: &str, found: &Metadata) -> Result<(), Errno> {
        let occupied = found.file_type == FileType::Directory && !self.entries(|tree| tree.find(path))?.is_empty();
        if occupied { Err(Errno::ENOTEMPTY) } else { Ok(()) }
    }

    /// Lists a directory, whatever its mode.
    pub(super) fn entries(&self, find: impl FnOnce(&Tree) -> Result<Found, Errno>) -> Result<Vec<Entry>, Errno> {
        let state = self.0.state.read();
        let id = match find(&state.tree)? {
            Found::Upper(id) => id,
            Found::Lower(lower) => {
                drop(state);
                return self.lower()?.read_directory(&lower);
            }
        };
        let Some(lower) = state.tree.node(id).lower.clone() else { return own_entries(&state.tree, id) };
        drop(state);
        let mut below = match self.lower()?.read_directory(&lower) {
            // The host has removed or replaced it.
            Err(Errno::ENOENT | Errno::ENOTDIR | Errno::ELOOP) => Vec::new(),
            listed => listed?,
        };
        let tree = &self.0.state.read().tree;
        let mut entries = own_entries(tree, id)?;
        below.retain(|Entry { name, .. }| {
            tree.child(id, name).is_none() && tree.origin(&path::join(&lower, name)).is_none()
        });
        entries.append(&mut below);
        Ok(entries)
    }

    pub(super) fn describe(&self, find: impl FnOnce(&Tree) -> Result<Found, Errno>) -> Result<Metadata, Errno> {
        let state = self.0.state.read();
        let (own, lower) = match find(&state.tree)? {
            Found::Upper(id) => (Some(state.tree.node(id).stat()), state.tree.node(id).lower.clone()),
            Found::Lower(lower) => (None, Some(lower)),
        };
        drop(state);
        let below = lower.map_or(Err(Errno::ENOENT), |lower| self.lower()?.stat(&lower));
        Ok(match own {
            Some(own) => self.merge(own, below.ok()),
            None => self.as_ours(below?),
        })
    }

    fn change_metadata(&self, path: &str, change: impl FnOnce(&mut Metadata)) -> Result<(), Errno> {
        let _changing = self.0.changing.lock();
        self.change_node(self.own(path)?, change);
        Ok(())
    }

    pub(super) fn change_node(&self, id: NodeId, change: impl FnOnce(&mut Metadata)) {
        let mut state = self.0.state.write();
        let metadata = &mut state.tree.node_mut(id).metadata;
        let mode = metadata.mode;
        metadata.changed = self.0.platform.now();
        change(metadata);
        if metadata.mode != mode {
            state.tree.node_mut(id).is_writable_anyway = false;
        }
    }

    fn open_to_read(&self, path: &str) -> Result<Handle, Errno> {
        let mut state = self.0.state.write();
        let lower = match state.tree.find(path)? {
            Found::Lower(lower) => lower,
            Found::Upper(id) => {
                let node = state.tree.node(id);
                node.metadata.permits(needed_to_open(&node.metadata, OpenFlags::READ)?)?;
                let lower = node.lower.clone().filter(|_| !node.is_directory());
                state.hold(id);
                drop(state);
                let mut file = OverlayFile::new(self, id);
                if let Some(lower) = lower {
                    let handle = self.lower()?.open(&lower, OpenFlags::READ, 0)?;
                    file.read_through(lower, handle.file);
                }
                return file.into_handle(false);
            }
        };
        drop(state);
        let handle = self.lower()?.open(&lower, OpenFlags::READ, 0)?;
        let id = self.0.state.write().hold_lower(&lower, handle.metadata);
        let mut file = OverlayFile::new(self, id);
        file.read_through(lower, handle.file);
        Ok(Handle::new(file, self.as_ours(handle.metadata), false))
    }
}

fn own_entries(tree: &Tree, id: NodeId) -> Result<Vec<Entry>, Errno> {
    let Body::Directory(entries) = &tree.get(id).ok_or(Errno::ENOENT)?.body else { return Err(Errno::ENOTDIR) };
    let entry = |(name, child): (&str, _)| Entry { name: name.into(), file_type: tree.node(child).metadata.file_type };
    Ok(entries.iter().map(|(name, child)| entry((name, *child))).collect())
}

fn check_kind(found: &Metadata, directory: bool) -> Result<(), Errno> {
    match (found.file_type == FileType::Directory, directory) {
        (true, false) => Err(Errno::EISDIR),
        (false, true) => Err(Errno::ENOTDIR),
        _ => Ok(()),
    }
}

fn needed_to_open(found: &Metadata, how: OpenFlags) -> Result<Permissions, Errno> {
    found.opens_as(how)?;
    if found.file_type.is_special() {
        return Err(Errno::EACCES);
    }
    let mut wanted = Permissions::empty();
    wanted.set(Permissions::READ, how.contains(OpenFlags::READ));
    wanted.set(Permissions::WRITE, how.contains(OpenFlags::WRITE));
    Ok(wanted)
}

impl FileSystem for Overlay {
    fn stat(&self, path: &str) -> Result<Metadata, Errno> {
        self.describe(|tree| tree.find(path))
    }

    fn access(&self, path: &str, wanted: Permissions) -> Result<(), Errno> {
        self.check_mode(path, &self.stat(path)?, wanted)
    }

    fn open(&self, path: &str, how: OpenFlags, mode: u32) -> Result<Handle, Errno> {
        if !how.intersects(OpenFlags::WRITE | OpenFlags::CREATE) {
            return self.open_to_read(path);
        }
        let _changing = self.0.changing.lock();
        let (id, created) = match self.stat(path) {
            Err(Errno::ENOENT) if how.contains(OpenFlags::CREATE) => {
                (self.create(self.own_parent(path)?, path, Body::File(Contents::default()), mode)?, true)
            }
            found => {
                let found = found?;
                self.check_mode(path, &found, needed_to_open(&found, how)?)?;
                if !how.contains(OpenFlags::WRITE) {
                    return self.open_to_read(path);
                }
                let id = self.own(path)?;
                if how.contains(OpenFlags::TRUNCATE) {
                    self.0.state.write().truncate(id, 0, self.0.platform.now())?;
                }
                self.load(id)?;
                (id, false)
            }
        };
        self.0.state.write().hold(id);
        OverlayFile::new(self, id).into_handle(created)
    }

    fn read_directory(&self, path: &str) -> Result<Vec<Entry>, Errno> {
        {
            let tree = &self.0.state.read().tree;
            if let Found::Upper(id) = tree.find(path)? {
                let found = &tree.node(id).metadata;
                if found.file_type != FileType::Symlink {
                    check_kind(found, true)?;
                }
                found.permits(Permissions::READ)?;
            }
        }
        self.entries(|tree| tree.find(path))
    }

    fn read_link(&self, path: &str) -> Result<String, Errno> {
        let state = self.0.state.read();
        match state.tree.find(path)? {
            Found::Upper(id) => match &state.tree.node(id).body {
                Body::Symlink(contents) => Ok(contents.clone()),
                _ => Err(Errno::EINVAL),
            },
            Found::Lower(lower) => {
                drop(state);
                self.lower()?.read_link(&lower)
            }
        }
    }

    fn set_mode(&self, path: &str, mode: u32) -> Result<(), Errno> {
        self.stat(path)?.permits(Permissions::empty())?;
        self.change_metadata(path, |metadata| metadata.mode = mode)
    }

    fn set_times(&self, path: &str, accessed: Timestamp, modified: Timestamp) -> Result<(), Errno> {
        self.change_metadata(path, |metadata| (metadata.accessed, metadata.modified) = (accessed, modified))
    }

    fn create_directory(&self, path: &str, mode: u32) -> Result<(), Errno> {
        let _changing = self.0.changing.lock();
        self.create(self.own_vacancy(path)?, path, Body::directory(), mode).map(drop)
    }

    fn remove_directory(&self, path: &str) -> Result<(), Errno> {
        self.remove(path, true)
    }

    fn unlink(&self, path: &str) -> Result<(), Errno> {
        self.remove(path, false)
    }

    fn rename(&self, old: &str, new: &str) -> Result<(), Errno> {
        let _changing = self.0.changing.lock();
        let source = self.stat(old)?;
        let target = if_exists(self.stat(new))?;
        if self.find(new).is_ok_and(|found| Ok(found) == self.find(old)) {
            return Ok(());
        }
        if path::below(new, old).is_some() {
            return Err(Errno::EINVAL);
        }
        if path::below(old, new).is_some() {
            return Err(Errno::ENOTEMPTY);
        }
        let (old_parent, new_parent) = (self.own_parent(old)?, self.own_parent(new)?);
        let directory = source.file_type == FileType::Directory;
        if let Some(target) = &target {
            check_kind(target, directory)?;
        }
        if directory && old_parent != new_parent {
            // Its `..` entry changes.
            self.check_mode(old, &source, Permissions::WRITE)?;
        }
        if let Some(target) = &target {
            self.check_empty(new, target)?;
            self.own(new)?;
        }
        self.own(old)?;
        let now = self.0.platform.now();
        self.0.state.write().rename((old_parent, path::name(old)), (new_parent, path::name(new)), now)
    }

    fn link(&self, existing: &str, new: &str) -> Result<(), Errno> {
        let _changing = self.0.changing.lock();
        let found = self.stat(existing)?;
        let parent = self.own_vacancy(new)?;
        if found.file_type == FileType::Directory {
            return Err(Errno::EPERM);
        }
        let id = self.own(existing)?;
        let mut state = self.0.state.write();
        // The host may have put a directory there since, and a linked directory could hold itself.
        if state.tree.node(id).is_directory() {
            return Err(Errno::EPERM);
        }
        state.link(parent, path::name(new), id, self.0.platform.now())
    }

    fn symlink(&self, contents: &str, path: &str) -> Result<(), Errno> {
        let _changing = self.0.changing.lock();
        self.create(self.own_vacancy(path)?, path, Body::Symlink(contents.into()), 0o777).map(drop)
    }
}
