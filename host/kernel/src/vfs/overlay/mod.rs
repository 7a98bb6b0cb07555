//! Files in memory, alone or over a lower layer that is never written.
//!
//! A lower file shows through until a call has to change it. It is then *adopted*: it gets a node,
//! as do the directories above it, and the node remembers its lower path. So moving a lower
//! directory copies nothing, and a file's contents are copied only when it is opened for writing.
//!
//! Lock order: `changing`, then `state`. `state` is never held across a call to the lower layer,
//! and calls that only read do not take `changing`.

mod apply;
mod calls;
mod compare;
mod contents;
mod file;
mod state;
mod tree;

use std::sync::Arc;

use parking_lot::{Mutex, RwLock};

pub use self::contents::Contents;
use self::state::State;
pub use self::tree::{Body, Node, NodeId, ROOT, Tree};
use self::tree::{Found, Origin};
use super::filesystem::for_each_block;
use super::{Budgets, FileSystem, FileType, Metadata, OpenFlags, Permissions, Platform, path};
use crate::errno::Errno;

#[derive(Clone)]
pub struct Overlay(Arc<Layers>);

struct Layers {
    /// Held by whoever changes names or adopts, so that what it has checked stays true.
    changing: Mutex<()>,
    state: RwLock<State>,
    lower: Option<Arc<dyn FileSystem>>,
    device: u64,
    platform: Arc<dyn Platform>,
}

impl Overlay {
    fn new(state: State, lower: Option<Arc<dyn FileSystem>>, device: u64, platform: Arc<dyn Platform>) -> Self {
        Self(Arc::new(Layers { changing: Mutex::new(()), state: RwLock::new(state), lower, device, platform }))
    }

    pub fn from_tree(tree: Tree, device: u64, budgets: &Budgets, platform: Arc<dyn Platform>) -> Self {
        Self::new(State::new(tree, budgets), None, device, platform)
    }

    pub fn over(
        lower: Arc<dyn FileSystem>,
        device: u64,
        budgets: &Budgets,
        platform: Arc<dyn Platform>,
    ) -> Result<Self, Errno> {
        let (root, seen) = node_for(&*lower, "")?;
        let mut tree = Tree::new(root);
        tree.origins_mut().insert(String::new(), Origin { node: ROOT, seen });
        Ok(Self::new(State::new(tree, budgets), Some(lower), device, platform))
    }

    pub fn fork(&self, budgets: &Budgets) -> Result<Self, Errno> {
        let _changing = self.0.changing.lock();
        let state = self.0.state.read().fork(budgets)?;
        Ok(Self::new(state, self.0.lower.clone(), self.0.device, self.0.platform.clone()))
    }

    fn lower(&self) -> Result<&dyn FileSystem, Errno> {
        self.0.lower.as_deref().ok_or(Errno::ENOENT)
    }

    fn find(&self, path: &str) -> Result<Found, Errno> {
        self.0.state.read().tree.find(path)
    }

    /// The node for `path`, adopted if need be. The caller holds `changing`.
    fn own(&self, path: &str) -> Result<NodeId, Errno> {
        match self.find(path)? {
            Found::Upper(id) => Ok(id),
            Found::Lower(lower) => self.adopt(&lower),
        }
    }

    /// The caller holds `changing`.
    fn adopt(&self, lower: &str) -> Result<NodeId, Errno> {
        let mut missing = Vec::new();
        let mut parent = ROOT;
        for ancestor in path::ancestors(lower) {
            let tree = &self.0.state.read().tree;
            if let Some(origin) = tree.origin(ancestor) {
                let shows_lower = |node: &Node| node.metadata.links > 0 && node.lower.as_deref() == Some(ancestor);
                parent = tree.get(origin.node).is_some_and(shows_lower).then_some(origin.node).ok_or(Errno::ENOENT)?;
                break;
            }
            missing.push(ancestor);
        }
        // All are read before any is adopted, so that a path that is not there adopts nothing.
        let read = |lower| Ok((lower, node_for(self.lower()?, lower)?));
        let nodes: Vec<_> = missing.into_iter().map(read).collect::<Result<_, Errno>>()?;
        let mut state = self.0.state.write();
        for (lower, (node, seen)) in nodes.into_iter().rev() {
            let name = path::name(lower);
            // The host has changed the folder since the path was looked up.
            if !state.tree.node(parent).is_directory() || state.tree.child(parent, name).is_some() {
                return Err(Errno::ENOENT);
            }
            parent = state.adopt(parent, name, lower, node, seen)?;
        }
        Ok(parent)
    }

    /// Copies an adopted file's contents into memory. The caller holds `changing`.
    fn load(&self, id: NodeId) -> Result<(), Errno> {
        let Some(lower) = self.0.state.read().tree.node(id).lower.clone() else { return Ok(()) };
        let source = self.lower()?.open(&lower, OpenFlags::READ, 0)?;
        let mut contents = Contents::default();
        let copied = for_each_block(&*source.file, |offset, block| {
            self.0.state.write().pay(contents.growth(offset, block.len()), 0)?;
            contents.write(offset, block);
            Ok(())
        });
        let mut state = self.0.state.write();
        if let Err(errno) = copied {
            state.refund(contents.footprint(), 0);
            return Err(errno);
        }
        let node = state.tree.node_mut(id);
        (node.body, node.lower) = (Body::File(contents), None);
        state.tree.origins_mut().insert(lower, Origin { node: id, seen: source.metadata });
        Ok(())
    }

    /// Adds to a node's metadata what the host has since done to the lower file behind it.
    fn merge(&self, mut metadata: Metadata, lower: Option<Metadata>) -> Metadata {
        if let Some(lower) = lower.filter(|lower| lower.file_type == metadata.file_type) {
            metadata.size = lower.size;
            if lower.changed > metadata.changed {
                (metadata.modified, metadata.changed) = (lower.modified, lower.changed);
            }
        }
        self.as_ours(metadata)
    }

    fn as_ours(&self, metadata: Metadata) -> Metadata {
        Metadata { device: self.0.device, ..metadata }
    }
}

/// A node that stands for the lower file at `path`, and that file's metadata.
fn node_for(lower: &dyn FileSystem, path: &str) -> Result<(Node, Metadata), Errno> {
    let seen = lower.stat(path)?;
    let (body, supplies) = match seen.file_type {
        FileType::File => (Body::File(Contents::default()), true),
        FileType::Directory => (Body::directory(), true),
        FileType::Symlink => (Body::Symlink(lower.read_link(path)?), false),
        _ => (Body::Special, false),
    };
    // The file's other lower names stay behind, so from now on it is a different file.
    let inode = if seen.links > 1 && seen.file_type != FileType::Directory { 0 } else { seen.inode };
    let metadata = Metadata { links: 0, inode, ..seen };
    let is_writable_anyway = seen.permits(Permissions::WRITE) == Err(Errno::EACCES) && host_may_write(lower, path);
    Ok((Node { metadata, body, lower: supplies.then(|| path.into()), is_writable_anyway }, seen))
}

/// What works on a read-write mount must work here too, and root, for one, writes whatever the mode.
fn host_may_write(lower: &dyn FileSystem, path: &str) -> bool {
    // The lower layer gives this last, when nothing else is in the way.
    lower.access(path, Permissions::WRITE) == Err(Errno::EROFS)
}
