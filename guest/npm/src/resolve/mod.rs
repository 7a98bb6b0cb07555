//! Grows a tree until every need in it is met, in the shape that npm would give it.
//!
//! Packages are visited nearest the root first, then by name. For each unmet need, `peers` chooses
//! a package and the peers that it brings, `fit` judges each folder from the dependent upwards, and
//! `place` takes the highest. All input comes through [`Source`].

mod fit;
pub mod needs;
mod peers;
mod place;
#[cfg(test)]
pub mod tests;
pub mod tree;
pub mod usage;

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::rc::Rc;

use self::fit::{Candidate, Group};
use self::needs::{Kind, Need, OUTERMOST, Rules};
use self::peers::Chain;
use self::tree::{Id, ROOT, Role, Tree};
use crate::error::{Error, Result};
use crate::lockfile::Entry;
use crate::model::package::{Origin, Package};
use crate::model::spec;
use crate::{json, path};

/// Needs that chase each other for ever are cut off here, far above what real trees take.
const MOST_VISITS_PER_PACKAGE: u32 = 100;
const MOST_PACKAGES: usize = 200_000;

pub trait Source {
    /// The package that best meets `need`. It may wait.
    fn package(&mut self, need: &Need) -> Result<Rc<Package>>;

    /// The package in a folder, which is an empty one if the folder has no manifest.
    fn folder(&mut self, folder: &str) -> Result<Rc<Package>>;

    /// The packages that a tarball bundles or pins, with locations relative to its own.
    fn nested(&mut self, package: &Rc<Package>) -> Result<Vec<Entry>>;

    /// Says that `package` is about to be asked for this.
    fn expect(&mut self, _: &Rc<Need>) {}

    /// Says that the package has a place in the tree.
    fn expect_archive(&mut self, _: &Rc<Package>) {}
}

#[derive(Default)]
pub struct Options {
    /// Every peer conflict is a warning.
    pub forces: bool,
    /// Every peer conflict is an error.
    pub is_strict: bool,
    /// Nothing is hoisted.
    pub nests: bool,
    /// An optional package that the lockfile lacks is not looked for.
    pub is_frozen: bool,
    /// Packages that are taken, where they will do, without asking the source.
    pub at_hand: Vec<Rc<Package>>,
    /// Names to look up again even where they are met.
    pub updates: Vec<String>,
    /// The folder and name of each dependency that the user has just asked for.
    pub explicit: Vec<(String, String)>,
}

/// A node that waits for its visit.
#[derive(PartialEq, Eq)]
struct Turn {
    /// Folders behind links wait until the rest has settled.
    rank: (bool, usize),
    location: Rc<str>,
    id: Id,
}

impl Ord for Turn {
    fn cmp(&self, other: &Self) -> Ordering {
        self.rank
            .cmp(&other.rank)
            .then_with(|| json::collate(&self.location, &other.location))
            .then(self.id.cmp(&other.id))
    }
}

impl PartialOrd for Turn {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

pub struct Resolver<'a> {
    pub tree: Tree,
    pub source: &'a mut dyn Source,
    pub options: Options,
    /// Whether a package has been placed or removed.
    pub is_changed: bool,
    pub rules: &'a Rules,
    queue: BTreeSet<Turn>,
    /// By id, how often the node has been put in the queue.
    visits: Vec<u32>,
    /// Peer needs that stay unmet.
    overruled: BTreeSet<(Id, String)>,
}

impl<'a> Resolver<'a> {
    pub fn new(rules: &'a Rules, source: &'a mut dyn Source, options: Options, is_global: bool) -> Result<Self> {
        let root = rules.project_item(source.folder(&rules.root)?, OUTERMOST);
        if let Some(need) = root.needs.values().find(|need| need.is_overridden) {
            let message = format!("Override for {}@{} conflicts with direct dependency", need.name, need.text);
            return Err(Error::new("EOVERRIDE", message));
        }
        let tree = Tree::new(&rules.root, root, is_global);
        let (queue, visits, overruled) = Default::default();
        Ok(Self { tree, source, options, is_changed: false, rules, queue, visits, overruled })
    }

    /// Starts from the packages of an earlier install, which stay where they still meet their needs.
    pub fn seed(&mut self, entries: &[Entry]) -> Result<()> {
        for folder in entries.iter().filter_map(|entry| entry.package.folder()) {
            if !folder[path::parent(&self.tree.root).len().min(folder.len())..].contains("/node_modules/") {
                self.project(folder)?;
            }
        }
        self.graft(ROOT, entries)?;
        self.tree.ids().collect::<Vec<_>>().into_iter().for_each(|id| self.pass_on_scopes(id));
        Ok(())
    }

    /// Adds the entries, which are sorted by location, below `base`.
    fn graft(&mut self, base: Id, entries: &[Entry]) -> Result<()> {
        for entry in entries {
            let location = if base == ROOT {
                entry.location.clone()
            } else {
                format!("{}/{}", self.tree[base].location, entry.location)
            };
            let Some((parent, name)) = tree::split_location(&location) else { continue };
            let Some(parent) = self.tree.at(parent).filter(|_| spec::check_name(name).is_ok()) else { continue };
            let above = &self.tree[parent];
            let is_pinned = above.role == Role::Pinned
                || above.role != Role::Project && above.item.package.get("hasShrinkwrap").is_some();
            // What a project lists as bundled is bundled only when it is packed.
            let in_tarball = above.role == Role::Bundled
                || above.role != Role::Project && above.item.package.bundled().next().is_some();
            let role = match () {
                () if entry.is_bundled && in_tarball => Role::Bundled,
                () if is_pinned => Role::Pinned,
                () => Role::Installed,
            };
            let package = match entry.package.folder() {
                Some(folder)
                    if self
                        .tree
                        .at(&path::relative(&self.tree.root, folder))
                        .is_some_and(|id| self.tree[id].role == Role::Project) =>
                {
                    self.source.folder(folder)?
                }
                _ => entry.package.clone(),
            };
            let item = if role == Role::Installed {
                self.rules.item(name, package, OUTERMOST)
            } else {
                self.rules.sealed_item(name, package)
            };
            self.tree.add(parent, item, role);
        }
        Ok(())
    }

    /// The node of a folder that a link leads to.
    fn project(&mut self, folder: &str) -> Result<Id> {
        if let Some(known) = self.tree.at(&path::relative(&self.tree.root, folder)) {
            return Ok(known);
        }
        let item = self.rules.project_item(self.source.folder(folder)?, OUTERMOST);
        Ok(self.tree.add_project(folder, item))
    }

    /// Brings the node's dependencies under the overrides that its needs of them have entered.
    fn pass_on_scopes(&mut self, id: Id) {
        let mut pending = vec![id];
        while let Some(from) = pending.pop() {
            for need in self.tree[from].item.clone().needs.values().filter(|need| need.scope != OUTERMOST) {
                let Some(found) = self.tree.provider(from, need) else { continue };
                let found = self.tree.link_target(found).unwrap_or(found);
                let node = &self.tree[found];
                let item = match node.role {
                    _ if found == ROOT || !self.rules.narrows(need.scope, node.item.scope) => continue,
                    Role::Project => self.rules.project_item(node.item.package.clone(), need.scope),
                    Role::Installed => self.rules.item(&need.name, node.item.package.clone(), need.scope),
                    Role::Bundled | Role::Pinned => continue,
                };
                self.tree.set_item(found, item);
                pending.push(found);
                if self.has_had_turn(found) {
                    self.revisit(found);
                }
            }
        }
    }

    fn has_had_turn(&self, id: Id) -> bool {
        self.visits.get(id).is_some_and(|&visits| visits > 0)
    }

    pub fn revisit(&mut self, id: Id) {
        let node = &self.tree[id];
        let turn =
            Turn { rank: (id != ROOT && node.role == Role::Project, node.depth), location: node.location.clone(), id };
        self.visits.resize(self.tree.capacity(), 0);
        if self.queue.insert(turn) {
            self.visits[id] += 1;
            for need in self.unmet(id) {
                if self.at_hand(&need).is_none() {
                    self.source.expect(&need);
                }
            }
        }
    }

    pub fn run(&mut self) -> Result<()> {
        if !self.has_had_turn(ROOT) {
            self.revisit(ROOT);
        }
        while let Some(Turn { id, .. }) = self.queue.pop_first() {
            if self.visits[id] > MOST_VISITS_PER_PACKAGE || self.tree.capacity() > MOST_PACKAGES {
                let message = format!("the dependencies of {} do not settle", self.tree[id].item.package.id());
                return Err(Error::new("ERESOLVE", message).with_line("Try --legacy-peer-deps."));
            }
            if !self.tree[id].is_removed && !self.tree.is_outside(id) {
                self.visit(id)?;
            }
        }
        Ok(())
    }

    fn visit(&mut self, id: Id) -> Result<()> {
        let item = self.tree[id].item.clone();
        let holds_packages = item.package.bundled().next().is_some() || item.package.get("hasShrinkwrap").is_some();
        if holds_packages
            && item.package.is_new
            && self.tree[id].children.values().all(|&child| self.tree[child].role == Role::Installed)
        {
            let nested = self.source.nested(&item.package)?;
            self.graft(id, &nested)?;
        }

        // All choices are made before any is placed. The node's own peers have to agree, so they share a group.
        let (mut choices, mut shared) = (Vec::new(), Group::new());
        for need in self.unmet(id) {
            let mut own = Group::new();
            let group = if need.is_peer() { &mut shared } else { &mut own };
            let known = group.get(&need.name).filter(|member| need.accepts(member)).cloned();
            let choice = known.unwrap_or_else(|| self.choose(&need));
            self.gather(group, &choice, Chain { start: id, is_required: need.kind != Kind::OptionalPeer, length: 0 })?;
            choices.push((group[&need.name].clone(), need, own));
        }
        for (item, need, own) in &choices {
            if !self.tree[id].is_removed && self.is_unmet(id, need) {
                let group = if need.is_peer() { &shared } else { own };
                let (home, is_explicit) = (self.tree.deepest_home(id, &need.name), self.is_explicit(id, need));
                self.place(
                    id,
                    Candidate { item, need, asker: Some(id), entrance: (id, &need.name), group, home, is_explicit },
                )?;
            }
        }
        if self.tree[id].is_removed {
            return Ok(());
        }

        self.pass_on_scopes(id);
        let mut next: Vec<_> = self.tree.dependencies(id).map(|(_, dependency)| dependency).collect();
        if let Some(folder) = item.package.folder() {
            next.push(self.project(folder)?);
            self.tree
                .dependents(id)
                .map(|(from, _)| from)
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|from| self.pass_on_scopes(from));
        }
        next.retain(|&next| !self.has_had_turn(next));
        next.into_iter().for_each(|next| self.revisit(next));
        Ok(())
    }

    fn unmet(&self, id: Id) -> Vec<Rc<Need>> {
        if self.tree.is_outside(id) {
            Vec::new()
        } else {
            self.tree[id].item.sorted_needs(|need| self.is_unmet(id, need))
        }
    }

    fn is_unmet(&self, id: Id, need: &Need) -> bool {
        let node = &self.tree[id];
        let is_bundled = node.role != Role::Project && node.item.package.bundled().any(|name| name == need.name);
        if is_bundled || need.is_peer() && self.overruled.contains(&(id, need.name.clone())) {
            return false;
        }
        let Some(found) = self.tree.find(id, &need.name) else {
            let is_excused = need.kind == Kind::OptionalPeer
                || need.is_optional()
                    && (self.options.is_frozen || node.role != Role::Installed && node.role != Role::Project);
            return !is_excused || self.is_explicit(id, need);
        };
        let package = &self.tree[found].item.package;
        match (&package.origin, self.tree[found].role) {
            (Origin::Missing(None), _) => !self.options.is_frozen,
            (Origin::Missing(_), _) | (_, Role::Pinned) => false,
            _ if !self.tree.suits(id, need, found) => {
                node.role != Role::Bundled || self.tree[found].role != Role::Bundled
            }
            (Origin::Folder(_), _) | (_, Role::Bundled) => false,
            _ => {
                self.is_explicit(id, need) && self.visits[id] == 1
                    || !package.is_new && self.options.updates.contains(&need.name)
            }
        }
    }

    fn is_explicit(&self, id: Id, need: &Need) -> bool {
        let folder = self.tree[id].item.package.folder();
        folder.is_some()
            && self.options.explicit.iter().any(|(at, name)| Some(at.as_str()) == folder && *name == need.name)
    }

    /// Whether the node is the root or a workspace, whose dependencies the user chooses.
    fn is_users(&self, id: Id) -> bool {
        let folder = self.tree[id].item.package.folder().filter(|_| self.tree[id].role == Role::Project);
        id == ROOT || self.rules.workspaces.iter().any(|(_, workspace)| Some(workspace.as_str()) == folder)
    }

    fn is_conflict_fatal(&self, concerns_user: bool) -> bool {
        !self.options.forces && (concerns_user || self.options.is_strict)
    }
}
