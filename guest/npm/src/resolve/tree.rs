//! The `node_modules` tree. It stores no edges: a need leads to whatever Node would find by that name.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Index;
use std::rc::Rc;

use super::needs::{Item, Need};
use crate::path;

pub type Id = usize;
pub const ROOT: Id = 0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// The root, or a folder that a link leads to.
    Project,
    Installed,
    /// It comes inside the tarball of a package above it.
    Bundled,
    /// The `npm-shrinkwrap.json` of a package above it fixes its version.
    Pinned,
}

#[derive(Clone)]
pub struct Node {
    pub item: Rc<Item>,
    pub role: Role,
    /// Its folder, relative to the root, which is its key in the lockfile.
    pub location: Rc<str>,
    /// Where a search for a name goes on. For a project, the project whose folder holds it, if any.
    pub parent: Option<Id>,
    pub children: BTreeMap<String, Id>,
    pub depth: usize,
    pub is_removed: bool,
}

#[derive(Clone)]
pub struct Tree {
    pub root: String,
    /// Each top-level package keeps its dependencies to itself.
    pub is_global: bool,
    /// A link leads into a package's folder, so `children` do not reach all that lies below that one.
    has_project_in_package: bool,
    nodes: Vec<Node>,
    by_location: HashMap<Rc<str>, Id>,
    /// By name, every node that has at some time had a need of that name.
    askers: HashMap<String, Vec<Id>>,
    /// By name, every node that has been installed under it.
    bearers: HashMap<String, Vec<Id>>,
}

impl Index<Id> for Tree {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id]
    }
}

/// The location of the package `name` in the `node_modules` of `parent`.
pub fn child_location(parent: &str, name: &str) -> String {
    format!("{parent}{}node_modules/{name}", if parent.is_empty() { "" } else { "/" })
}

/// Undoes `child_location`.
pub fn split_location(location: &str) -> Option<(&str, &str)> {
    location.rsplit_once("/node_modules/").or_else(|| Some(("", location.strip_prefix("node_modules/")?)))
}

impl Tree {
    pub fn new(root: &str, item: Rc<Item>, is_global: bool) -> Self {
        let (by_location, askers, bearers) = Default::default();
        let mut tree = Self {
            root: root.into(),
            is_global,
            has_project_in_package: false,
            nodes: Vec::new(),
            by_location,
            askers,
            bearers,
        };
        tree.insert("", None, 0, item, Role::Project);
        tree
    }

    fn insert(&mut self, location: &str, parent: Option<Id>, depth: usize, item: Rc<Item>, role: Role) -> Id {
        let (id, location) = (self.nodes.len(), Rc::<str>::from(location));
        self.by_location.insert(location.clone(), id);
        item.needs.keys().for_each(|name| self.askers.entry(name.clone()).or_default().push(id));
        self.nodes.push(Node { item, role, location, parent, children: BTreeMap::new(), depth, is_removed: false });
        id
    }

    pub fn add(&mut self, parent: Id, item: Rc<Item>, role: Role) -> Id {
        let name = item.name.clone();
        self.child(parent, &name).inspect(|&old| self.remove(old));
        let id = self.insert(
            &child_location(&self[parent].location, &name),
            Some(parent),
            self[parent].depth + 1,
            item,
            role,
        );
        self.bearers.entry(name.clone()).or_default().push(id);
        self.nodes[parent].children.insert(name, id);
        id
    }

    pub fn add_project(&mut self, folder: &str, item: Rc<Item>) -> Id {
        let location = path::relative(&self.root, folder);
        let mut above = path::ancestors(folder).skip(1).take_while(|above| path::contains(&self.root, above));
        let parent = above.find_map(|above| self.at(&path::relative(&self.root, above)));
        self.has_project_in_package |= parent.is_some_and(|parent| self[parent].role != Role::Project);
        let id = self.insert(&location, parent, 0, item, Role::Project);
        for other in &mut self.nodes[..id] {
            if other.role == Role::Project && other.parent == parent && path::contains(&location, &other.location) {
                other.parent = Some(id);
            }
        }
        id
    }

    /// Puts another package in the node's place. What is nested in it stays.
    pub fn set_item(&mut self, id: Id, item: Rc<Item>) {
        for name in item.needs.keys() {
            let askers = self.askers.entry(name.clone()).or_default();
            if !askers.contains(&id) {
                askers.push(id);
            }
        }
        self.nodes[id].item = item;
    }

    /// Takes out the node and all that is nested in it.
    pub fn remove(&mut self, id: Id) {
        if std::mem::replace(&mut self.nodes[id].is_removed, true) {
            return;
        }
        self.by_location.remove(&self.nodes[id].location);
        if let Some(parent) = self[id].parent.filter(|_| self[id].role != Role::Project) {
            let item = self[id].item.clone();
            self.nodes[parent].children.remove(&item.name);
        }
        std::mem::take(&mut self.nodes[id].children).into_values().for_each(|child| self.remove(child));
    }

    /// One more than the highest id.
    pub fn capacity(&self) -> usize {
        self.nodes.len()
    }

    /// A package comes before those nested in it.
    pub fn ids(&self) -> impl Iterator<Item = Id> {
        (0..self.nodes.len()).filter(|&id| !self[id].is_removed)
    }

    pub fn at(&self, location: &str) -> Option<Id> {
        self.by_location.get(location).copied()
    }

    pub fn folder(&self, id: Id) -> String {
        path::resolve(&self.root, &self[id].location)
    }

    pub fn child(&self, parent: Id, name: &str) -> Option<Id> {
        self[parent].children.get(name).copied()
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = Id> {
        self.bearers.get(name).into_iter().flatten().copied().filter(|&id| !self[id].is_removed)
    }

    /// The node, then each one above it.
    pub fn ancestors(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(id), |&id| self[id].parent)
    }

    pub fn is_within(&self, id: Id, ancestor: Id) -> bool {
        self.ancestors(id).any(|above| above == ancestor)
    }

    /// Whether its peers may go into its own `node_modules`, since nothing above it provides them.
    pub fn is_top(&self, id: Id) -> bool {
        self[id].role == Role::Project || self.is_global && self[id].parent == Some(ROOT)
    }

    /// A folder outside the root looks after its own dependencies.
    pub fn is_outside(&self, id: Id) -> bool {
        !self.is_within(id, ROOT)
    }

    /// Where the node leads, if it is a link.
    pub fn link_target(&self, id: Id) -> Option<Id> {
        let folder = self[id].item.package.folder().filter(|_| self[id].role != Role::Project)?;
        self.at(&path::relative(&self.root, folder))
    }

    /// What `require(name)` finds from the node.
    pub fn find(&self, from: Id, name: &str) -> Option<Id> {
        self.ancestors(from).find_map(|above| self.child(above, name))
    }

    /// The node that meets the need, if the one that is found does.
    pub fn provider(&self, from: Id, need: &Need) -> Option<Id> {
        self.find(from, &need.name).filter(|&found| self.suits(from, need, found))
    }

    pub fn suits(&self, from: Id, need: &Need, found: Id) -> bool {
        let is_private_peer = need.is_peer() && self[found].parent == Some(from) && !self.is_top(from);
        !is_private_peer && need.accepts(&self[found].item)
    }

    /// Whether nothing has to change for the need: it is met, or optional with nothing in the way.
    pub fn is_content(&self, from: Id, need: &Need) -> bool {
        self.find(from, &need.name).map_or(need.is_optional(), |found| self.suits(from, need, found))
    }

    /// The node's needs that lead somewhere, met or not.
    pub fn dependencies(&self, id: Id) -> impl Iterator<Item = (&Rc<Need>, Id)> {
        self[id].item.needs.values().filter_map(move |need| Some((need, self.find(id, &need.name)?)))
    }

    /// The needs that lead to the node, met or not, each with the node that has it.
    pub fn dependents(&self, id: Id) -> impl Iterator<Item = (Id, &Rc<Need>)> {
        self.dependents_within(id, self[id].parent.unwrap_or(id))
    }

    /// Those of `dependents` that are `folder` or lie below it.
    pub fn dependents_within(&self, id: Id, folder: Id) -> impl Iterator<Item = (Id, &Rc<Need>)> {
        let name = &self[id].item.name;
        let askers = self.askers.get(name).map_or(&[][..], Vec::as_slice);
        // Thousands may ask for a popular name, where a package's own folder holds a handful.
        let is_walked = self[folder].role != Role::Project && !self.has_project_in_package;
        let (mut nested, mut next) = (Vec::from_iter(is_walked.then_some(folder)), 0);
        while let Some(&inner) = nested.get(next) {
            nested.extend(self[inner].children.values());
            next += 1;
        }
        let listed = askers[..if is_walked { 0 } else { askers.len() }].iter().copied();
        nested.into_iter().chain(listed.filter(move |&from| self.is_within(from, folder))).filter_map(move |from| {
            let need = self[from].item.needs.get(name)?;
            (!self[from].is_removed && self.find(from, name) == Some(id)).then_some((from, need))
        })
    }

    /// The deepest place at or above `start` where `name` may go: a peer cannot sit inside its dependent.
    pub fn deepest_home(&self, start: Id, name: &str) -> Id {
        let wants_as_peer = |id: Id| self[id].item.needs.get(name).is_some_and(|need| need.is_peer());
        let is_last = |id: Id| self[id].parent.is_none() || self.is_global && self.is_top(id);
        self.ancestors(start).find(|&id| is_last(id) || !wants_as_peer(id)).unwrap_or(ROOT)
    }

    /// `seeds` and whatever they reach through met needs that `follow` agrees to.
    pub fn reach(&self, seeds: impl IntoIterator<Item = Id>, follow: impl Fn(&Need) -> bool) -> BTreeSet<Id> {
        let mut pending: Vec<_> = seeds.into_iter().collect();
        let mut reached = BTreeSet::new();
        while let Some(id) = pending.pop() {
            if reached.insert(id) {
                let needs = self[id].item.needs.values().filter(|need| follow(need));
                pending.extend(needs.filter_map(|need| self.provider(id, need)));
            }
        }
        reached
    }

    /// Those of `seeds` and their dependencies that nothing else needs. `doomed` counts as unneeded.
    pub fn unneeded(&self, seeds: impl IntoIterator<Item = Id>, doomed: Option<Id>) -> BTreeSet<Id> {
        let mut unneeded = self.reach(seeds, |_| true);
        let is_held =
            |id: Id| self.dependents(id).any(|(from, need)| !unneeded.contains(&from) && self.suits(from, need, id));
        let mut held: Vec<_> = unneeded.iter().copied().filter(|&id| is_held(id)).collect();
        while let Some(id) = held.pop() {
            if Some(id) != doomed && unneeded.remove(&id) {
                held.extend(self[id].item.needs.values().filter_map(|need| self.provider(id, need)));
            }
        }
        unneeded
    }

    /// The ways into the web of peers that the node is part of: each is a node with an ordinary need
    /// (or a top with any), and the package that meets it, from which peer needs lead on to `id`.
    pub fn peer_entrances(&self, id: Id) -> Vec<(Id, Id)> {
        let (mut entrances, mut seen, mut pending) = (Vec::new(), BTreeSet::from([id]), vec![id]);
        while let Some(member) = pending.pop() {
            for (from, need) in self.dependents(member).filter(|(from, need)| self.suits(*from, need, member)) {
                if !need.is_peer() || self.is_top(from) {
                    entrances.push((from, member));
                } else if seen.insert(from) {
                    pending.push(from);
                }
            }
        }
        entrances
    }
}
