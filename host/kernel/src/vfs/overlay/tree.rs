//! An overlay's files, as a value that is cheap to copy.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::Contents;
use crate::errno::Errno;
use crate::vfs::{FileType, Metadata, Permissions, Timestamp, path};

/// Never reused. It is also the inode of a node that has none from the host.
pub type NodeId = u64;

/// Clear of the inodes that hosts give, and still exact as a JavaScript number.
pub const ROOT: NodeId = 1 << 48;

#[derive(Clone)]
pub enum Body {
    File(Contents),
    Directory(BTreeMap<Box<str>, NodeId>),
    Symlink(String),
    /// A FIFO, socket or device of the host's.
    Special,
}

impl Body {
    pub fn directory() -> Self {
        Self::Directory(BTreeMap::new())
    }
}

#[derive(Clone)]
pub struct Node {
    /// `links` counts the entries that name this node.
    pub metadata: Metadata,
    pub body: Body,
    /// The path in the lower layer that supplies a file's contents, or a directory's other entries.
    pub lower: Option<String>,
    /// Its mode came from the host, whose user may write it although that mode says no.
    pub is_writable_anyway: bool,
}

impl Node {
    pub fn new(body: Body, mode: u32, now: Timestamp) -> Self {
        let file_type = match body {
            Body::Directory(_) => FileType::Directory,
            Body::Symlink(_) => FileType::Symlink,
            Body::File(_) | Body::Special => FileType::File,
        };
        let blank = Metadata::anonymous(file_type, 0);
        let metadata = Metadata { mode, links: 0, accessed: now, modified: now, changed: now, created: now, ..blank };
        Self { metadata, body, lower: None, is_writable_anyway: false }
    }

    pub fn is_directory(&self) -> bool {
        matches!(self.body, Body::Directory(_))
    }

    pub fn stat(&self) -> Metadata {
        let Metadata { size, links, .. } = self.metadata;
        let (size, links) = match &self.body {
            Body::File(contents) if self.lower.is_none() => (contents.length(), links),
            // A directory's own `.` is a link too.
            Body::Directory(_) => (4096, 2 * links),
            Body::Symlink(contents) => (contents.len() as u64, links),
            Body::File(_) | Body::Special => (size, links),
        };
        Metadata { size, links, ..self.metadata }
    }

    pub fn touch(&mut self, now: Timestamp) {
        (self.metadata.modified, self.metadata.changed) = (now, now);
    }
}

/// Says that a path of the lower layer was adopted. From then on it shows only through its node,
/// wherever that is moved, and not at all once that is gone.
#[derive(Clone, Copy)]
pub struct Origin {
    pub node: NodeId,
    /// The lower file, as the sandbox last saw it.
    pub seen: Metadata,
}

/// What a path names.
#[derive(Clone, PartialEq)]
pub enum Found {
    Upper(NodeId),
    /// Whatever the lower layer has at this path, which may be nothing.
    Lower(String),
}

/// A clone shares everything. The first change after it copies the table of nodes, and each change
/// the one node that it is to.
#[derive(Clone)]
pub struct Tree {
    nodes: Arc<HashMap<NodeId, Arc<Node>>>,
    origins: Arc<BTreeMap<String, Origin>>,
    last_id: NodeId,
}

impl Tree {
    pub fn new(mut root: Node) -> Self {
        root.metadata.links = 1;
        let mut tree = Self { nodes: Arc::default(), origins: Arc::default(), last_id: ROOT };
        tree.insert(ROOT, root);
        tree
    }

    pub fn new_id(&mut self) -> NodeId {
        self.last_id += 1;
        self.last_id
    }

    pub fn get(&self, id: NodeId) -> Option<&Node> {
        self.nodes.get(&id).map(|node| &**node)
    }

    /// For an id that an entry or an open file keeps alive.
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[&id]
    }

    pub fn node_mut(&mut self, id: NodeId) -> &mut Node {
        Arc::make_mut(Arc::make_mut(&mut self.nodes).get_mut(&id).expect("the node is alive"))
    }

    pub fn insert(&mut self, id: NodeId, mut node: Node) {
        if node.metadata.inode == 0 {
            node.metadata.inode = id;
        }
        Arc::make_mut(&mut self.nodes).insert(id, Arc::new(node));
    }

    pub fn remove(&mut self, id: NodeId) -> Option<Arc<Node>> {
        Arc::make_mut(&mut self.nodes).remove(&id)
    }

    pub fn origin(&self, lower: &str) -> Option<Origin> {
        self.origins.get(lower).copied()
    }

    pub fn origins_mut(&mut self) -> &mut BTreeMap<String, Origin> {
        Arc::make_mut(&mut self.origins)
    }

    pub fn child(&self, parent: NodeId, name: &str) -> Option<NodeId> {
        let Body::Directory(entries) = &self.node(parent).body else { return None };
        entries.get(name).copied()
    }

    pub fn attach(&mut self, parent: NodeId, name: &str, child: NodeId) {
        if let Body::Directory(entries) = &mut self.node_mut(parent).body {
            entries.insert(name.into(), child);
            self.node_mut(child).metadata.links += 1;
        }
    }

    pub fn detach(&mut self, parent: NodeId, name: &str) -> Option<NodeId> {
        let Body::Directory(entries) = &mut self.node_mut(parent).body else { return None };
        let child = entries.remove(name)?;
        self.node_mut(child).metadata.links -= 1;
        Some(child)
    }

    pub fn find(&self, path: &str) -> Result<Found, Errno> {
        let (mut id, mut rest) = (ROOT, path);
        while !rest.is_empty() {
            let (name, after) = rest.split_once('/').unwrap_or((rest, ""));
            let node = self.node(id);
            let entries = match &node.body {
                Body::Directory(entries) => entries,
                Body::Symlink(_) => return Err(Errno::ELOOP),
                Body::File(_) | Body::Special => return Err(Errno::ENOTDIR),
            };
            node.metadata.permits(Permissions::EXECUTE)?;
            match (entries.get(name), &node.lower) {
                (Some(child), _) => (id, rest) = (*child, after),
                (None, Some(lower)) if !self.origins.contains_key(&path::join(lower, name)) => {
                    return Ok(Found::Lower(path::join(lower, rest)));
                }
                (None, _) => return Err(Errno::ENOENT),
            }
        }
        Ok(Found::Upper(id))
    }
}
