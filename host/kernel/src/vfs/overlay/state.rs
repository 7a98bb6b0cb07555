//! An overlay's tree, with what it costs and which of its files are open.

use std::collections::{HashMap, HashSet};

use super::tree::Origin;
use super::{Body, Contents, Node, NodeId, Tree};
use crate::budget::Charge;
use crate::errno::Errno;
use crate::vfs::{Budgets, Metadata, Timestamp};

// The memory that these take, besides their names and contents.
const NODE: u64 = 512;
const ENTRY: u64 = 96;
const ORIGIN: u64 = 192;

pub struct State {
    pub tree: Tree,
    /// How many handles each node has. One that has any outlives its last entry.
    open: HashMap<NodeId, u32>,
    /// For each lower file that is open, the id that its node will have if it is adopted.
    reserved: HashMap<String, NodeId>,
    /// Lower files as they were when last read, since an edit is usually based on a read.
    last_read: HashMap<String, Metadata>,
    memory: Charge,
    disk: Charge,
    files: Charge,
}

fn footprint(node: &Node) -> u64 {
    NODE + match &node.body {
        Body::File(contents) => contents.footprint(),
        Body::Symlink(contents) => contents.len() as u64,
        Body::Directory(_) | Body::Special => 0,
    }
}

/// The path is kept twice: as the key, and by the node.
fn origin_footprint(lower: &str) -> u64 {
    ORIGIN + 2 * lower.len() as u64
}

impl State {
    /// What `tree` holds at the start is free.
    pub fn new(tree: Tree, budgets: &Budgets) -> Self {
        Self {
            tree,
            open: HashMap::new(),
            reserved: HashMap::new(),
            last_read: HashMap::new(),
            memory: budgets.memory.empty_charge(),
            disk: budgets.disk.empty_charge(),
            files: budgets.files.empty_charge(),
        }
    }

    /// The copy pays for everything, since either side may come to be the only one that holds it.
    pub fn fork(&self, budgets: &Budgets) -> Result<Self, Errno> {
        let mut fork = Self::new(self.tree.clone(), budgets);
        fork.pay(self.disk.amount(), self.files.amount())?;
        self.open.keys().for_each(|id| fork.collect(*id));
        Ok(fork)
    }

    pub fn pay(&mut self, bytes: u64, files: u64) -> Result<(), Errno> {
        let mut charges = [(&mut self.disk, bytes), (&mut self.files, files), (&mut self.memory, bytes)];
        let Some(refused) = charges.iter_mut().position(|(charge, amount)| charge.grow(*amount).is_err()) else {
            return Ok(());
        };
        charges[..refused].iter_mut().for_each(|(charge, amount)| charge.shrink(*amount));
        Err(Errno::ENOSPC)
    }

    pub fn refund(&mut self, bytes: u64, files: u64) {
        self.memory.shrink(bytes);
        self.disk.shrink(bytes);
        self.files.shrink(files);
    }

    pub fn create(&mut self, parent: NodeId, name: &str, node: Node) -> Result<NodeId, Errno> {
        self.pay(footprint(&node) + ENTRY + name.len() as u64, 1)?;
        let id = self.tree.new_id();
        self.tree.node_mut(parent).touch(node.metadata.created);
        self.tree.insert(id, node);
        self.tree.attach(parent, name, id);
        Ok(id)
    }

    /// Gives the lower file at `lower` a node, in the place where it already shows.
    pub fn adopt(
        &mut self,
        parent: NodeId,
        name: &str,
        lower: &str,
        node: Node,
        seen: Metadata,
    ) -> Result<NodeId, Errno> {
        self.pay(footprint(&node) + ENTRY + name.len() as u64 + origin_footprint(lower), 1)?;
        let id = self.reserved.remove(lower).unwrap_or_else(|| self.tree.new_id());
        let seen = self.last_read.get(lower).copied().unwrap_or(seen);
        self.tree.insert(id, node);
        self.tree.attach(parent, name, id);
        self.tree.origins_mut().insert(lower.into(), Origin { node: id, seen });
        Ok(id)
    }

    pub fn link(&mut self, parent: NodeId, name: &str, child: NodeId, now: Timestamp) -> Result<(), Errno> {
        self.pay(ENTRY + name.len() as u64, 0)?;
        self.tree.attach(parent, name, child);
        self.tree.node_mut(parent).touch(now);
        self.tree.node_mut(child).metadata.changed = now;
        Ok(())
    }

    pub fn unlink(&mut self, parent: NodeId, name: &str, now: Timestamp) {
        if let Some(child) = self.tree.detach(parent, name) {
            self.refund(ENTRY + name.len() as u64, 0);
            self.tree.node_mut(parent).touch(now);
            self.tree.node_mut(child).metadata.changed = now;
            self.collect(child);
        }
    }

    /// Replaces what has the new name, if anything does.
    pub fn rename(&mut self, old: (NodeId, &str), new: (NodeId, &str), now: Timestamp) -> Result<(), Errno> {
        self.pay(new.1.len().saturating_sub(old.1.len()) as u64, 0)?;
        self.refund(old.1.len().saturating_sub(new.1.len()) as u64, 0);
        self.unlink(new.0, new.1, now);
        let child = self.tree.detach(old.0, old.1).ok_or(Errno::ENOENT)?;
        self.tree.attach(new.0, new.1, child);
        self.tree.node_mut(child).metadata.changed = now;
        self.tree.node_mut(old.0).touch(now);
        self.tree.node_mut(new.0).touch(now);
        Ok(())
    }

    fn contents(&mut self, id: NodeId, now: Timestamp) -> Result<&mut Contents, Errno> {
        let node = self.tree.node_mut(id);
        node.touch(now);
        node.lower = None;
        if let Body::File(contents) = &mut node.body { Ok(contents) } else { Err(Errno::EINVAL) }
    }

    /// Returns where the bytes end.
    pub fn write(&mut self, id: NodeId, offset: Option<u64>, bytes: &[u8], now: Timestamp) -> Result<u64, Errno> {
        let Body::File(contents) = &self.tree.node(id).body else { return Err(Errno::EINVAL) };
        let offset = offset.unwrap_or(contents.length());
        let end = offset + bytes.len() as u64;
        if end > i64::MAX as u64 {
            return Err(Errno::EFBIG);
        }
        self.pay(contents.growth(offset, bytes.len()), 0)?;
        self.contents(id, now)?.write(offset, bytes);
        Ok(end)
    }

    pub fn truncate(&mut self, id: NodeId, length: u64, now: Timestamp) -> Result<(), Errno> {
        let contents = self.contents(id, now)?;
        let before = contents.footprint();
        contents.truncate(length);
        let freed = before - contents.footprint();
        self.refund(freed, 0);
        Ok(())
    }

    /// Says what the lower layer now has at `lower`: the same as a node, or nothing.
    pub fn set_origin(&mut self, lower: &str, origin: Option<Origin>) {
        self.last_read.remove(lower);
        match origin {
            // Not charged: the embedder asked for it, and there is at most one for each node.
            Some(origin) => _ = self.tree.origins_mut().insert(lower.into(), origin),
            None if self.tree.origins_mut().remove(lower).is_some() => self.refund(origin_footprint(lower), 0),
            None => {}
        }
    }

    /// Lets the lower file at `lower` show again, in place of the entry that equals it.
    pub fn give_back(&mut self, parent: NodeId, name: &str, lower: &str) {
        if let Some(child) = self.tree.detach(parent, name) {
            self.refund(ENTRY + name.len() as u64, 0);
            self.set_origin(lower, None);
            self.collect(child);
        }
    }

    pub fn open_nodes(&self) -> HashSet<NodeId> {
        self.open.keys().copied().collect()
    }

    pub fn is_open(&self, id: NodeId) -> bool {
        self.open.contains_key(&id)
    }

    pub fn hold(&mut self, id: NodeId) {
        *self.open.entry(id).or_default() += 1;
    }

    /// Notes that a lower file was opened, and returns the id for its handle.
    pub fn hold_lower(&mut self, lower: &str, metadata: Metadata) -> NodeId {
        if let Some(seen) = self.last_read.get_mut(lower) {
            *seen = metadata;
        } else if self.memory.grow(origin_footprint(lower)).is_ok() {
            self.last_read.insert(lower.into(), metadata);
        }
        let id = match self.tree.origin(lower) {
            Some(origin) => origin.node,
            None => *self.reserved.entry(lower.into()).or_insert_with(|| self.tree.new_id()),
        };
        self.hold(id);
        id
    }

    pub fn release(&mut self, id: NodeId, lower: Option<&str>) {
        let Some(count) = self.open.get_mut(&id) else { return };
        *count -= 1;
        if *count == 0 {
            self.open.remove(&id);
            if let Some(lower) = lower.filter(|lower| self.reserved.get(*lower) == Some(&id)) {
                self.reserved.remove(lower);
            }
            self.collect(id);
        }
    }

    /// Frees the node if it has neither a name nor a handle.
    fn collect(&mut self, id: NodeId) {
        let unused = self.tree.get(id).is_some_and(|node| node.metadata.links == 0) && !self.open.contains_key(&id);
        if unused && let Some(node) = self.tree.remove(id) {
            self.refund(footprint(&node), 1);
        }
    }
}
