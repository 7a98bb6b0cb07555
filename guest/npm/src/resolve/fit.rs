//! Whether a package can go into a given `node_modules` folder. Nothing here changes the tree.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::needs::{Item, Need};
use super::tree::{Id, Role, Tree};

/// A package with the peers that it brings, and theirs: a set that has to fit as a whole.
pub type Group = BTreeMap<String, Rc<Item>>;

#[derive(Clone, Copy, PartialEq)]
pub enum Fit {
    /// The folder has no package of that name, and nothing is hidden by adding one.
    Free,
    /// The one that is there will do.
    Keep,
    Replace,
}

pub struct Verdict {
    pub with_peers: Option<Fit>,
    /// The answer if its peers were of no concern.
    pub alone: Option<Fit>,
}

#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub item: &'a Rc<Item>,
    pub need: &'a Need,
    /// The node that has the need, unless that is a member of the group that is not placed yet.
    pub asker: Option<Id>,
    /// The node, and the name of its need, that the whole group is for.
    pub entrance: (Id, &'a str),
    pub group: &'a Group,
    /// The deepest folder that would serve.
    pub home: Id,
    /// The user named this package, so it wins over an older choice.
    pub is_explicit: bool,
}

impl Candidate<'_> {
    pub fn judge(&self, tree: &Tree, target: Id) -> Verdict {
        self.judge_once(tree, target, &mut vec![self.item.name.clone()])
    }

    /// `checked` names the members whose fit has been asked for already, which also ends cycles.
    fn judge_once(&self, tree: &Tree, target: Id, checked: &mut Vec<String>) -> Verdict {
        let present = tree.child(target, &self.need.name);
        let settled = |fit| Verdict { with_peers: fit, alone: fit };
        if self.item.package.is_missing() {
            return settled(Some(if present.is_some() { Fit::Replace } else { Fit::Free }));
        }
        if let Some(own) = tree[target].item.needs.get(&self.need.name) {
            let is_refused = present.is_none() && self.asker != Some(target) && !own.accepts(self.item);
            if is_refused || own.is_peer() && !tree.is_top(target) {
                return settled(None);
            }
        }
        let mut known = None;
        let mut peers_fit = || *known.get_or_insert_with(|| self.peers_fit(tree, target, checked));
        let Some(present) = present else {
            let alone = (!self.hides_what_others_need(tree, target)).then_some(Fit::Free);
            return Verdict { with_peers: alone.filter(|_| peers_fit()), alone };
        };

        let old = &tree[present].item;
        let old_suits = self.need.accepts(old);
        if self.item.package.is_same(&old.package) && (old_suits || !self.need.accepts(self.item)) {
            return settled(Some(if self.is_explicit { Fit::Replace } else { Fit::Keep }));
        }
        if tree[present].role != Role::Installed {
            return settled(old_suits.then_some(Fit::Keep));
        }
        // A newer version takes over wherever all agree; an older one only to keep a peer single.
        let is_newer = old.package.version.is_some() && self.item.package.version >= old.package.version;
        let keeps_old = old_suits && (!self.is_explicit || self.need.is_peer());
        let is_welcome = (is_newer || self.need.is_peer() && !keeps_old) && can_replace(tree, present, self.item, None);
        if is_welcome && peers_fit() {
            return settled(Some(Fit::Replace));
        }
        if keeps_old {
            return settled(Some(Fit::Keep));
        }
        let must_go_here = target == self.home
            && if self.need.is_peer() { self.can_displace(tree, present, target) } else { self.asker == Some(target) };
        Verdict {
            with_peers: (must_go_here && peers_fit()).then_some(Fit::Replace),
            alone: (must_go_here || is_welcome).then_some(Fit::Replace),
        }
    }

    fn peers_fit(&self, tree: &Tree, target: Id, checked: &mut Vec<String>) -> bool {
        self.item.needs.values().filter(|need| need.is_peer()).all(|need| {
            let Some(item) = self.group.get(&need.name).filter(|_| !checked.contains(&need.name)) else { return true };
            checked.push(need.name.clone());
            let home = tree.deepest_home(self.home, &need.name);
            let peer = Candidate { item, need, asker: None, home, is_explicit: false, ..*self };
            peer.judge_once(tree, tree.deepest_home(target, &need.name), checked).with_peers.is_some()
        })
    }

    fn hides_what_others_need(&self, tree: &Tree, target: Id) -> bool {
        let above = tree.find(target, &self.need.name).filter(|_| target != self.entrance.0);
        above.is_some_and(|above| {
            let mut below = tree.dependents_within(above, target);
            below.any(|(from, need)| tree.suits(from, need, above) && !need.accepts(self.item))
        })
    }

    /// Whether every web of peers that holds `present` can switch to this group or move deeper.
    fn can_displace(&self, tree: &Tree, present: Id, target: Id) -> bool {
        tree.peer_entrances(present).into_iter().all(|(from, first)| {
            let name = tree[first].item.name.as_str();
            if (from, name) == self.entrance || (Some(from), name) == (self.asker, &self.need.name) {
                return true;
            }
            let can_switch = match self.group.get(name) {
                Some(successor) => can_replace(tree, first, successor, Some(self.group)),
                None => {
                    let staying = tree.reach([first], |need| need.is_peer() && !self.group.contains_key(&need.name));
                    staying.into_iter().all(|id| {
                        let mut peers =
                            tree[id].item.needs.values().filter(|need| need.is_peer() && tree.is_content(id, need));
                        peers.all(|need| self.group.get(&need.name).is_none_or(|successor| need.accepts(successor)))
                    })
                }
            };
            let can_nest = |id: Id| !tree.is_within(target, tree.deepest_home(from, &tree[id].item.name));
            can_switch || tree.reach([first], Need::is_peer).into_iter().all(can_nest)
        })
    }
}

/// Whether all who use the node would accept `successor`, but for peers that `group` replaces too.
pub fn can_replace(tree: &Tree, id: Id, successor: &Item, group: Option<&Group>) -> bool {
    let old = &tree[id].item;
    if old.package.name != successor.package.name || !old.needs.is_empty() && old.scope != successor.scope {
        return false;
    }
    let leaves_too = |from: Id, need: &Need| {
        need.is_peer()
            && tree[from].parent == tree[id].parent
            && group.is_some_and(|group| group.contains_key(&tree[from].item.name))
    };
    // Those that are there only for the old package's sake have no say.
    let mut own = None;
    tree.dependents(id).all(|(from, need)| {
        need.accepts(successor)
            || leaves_too(from, need)
            || own.get_or_insert_with(|| tree.unneeded([id], Some(id))).contains(&from)
    })
}

/// Whether the node can go, because the next package of its name further up serves as well.
pub fn is_redundant(tree: &Tree, id: Id, is_explicit: bool) -> bool {
    let node = &tree[id];
    let Some(above) = node.parent.and_then(|parent| tree[parent].parent).filter(|_| node.role == Role::Installed)
    else {
        return false;
    };
    if tree.dependents(id).next().is_none() {
        return true;
    }
    let Some(other) = tree.find(above, &node.item.name).filter(|_| !tree.is_global) else { return false };
    let (ours, theirs) = (&node.item.package, &tree[other].item.package);
    theirs.is_same(ours)
        || (is_explicit || theirs.version >= ours.version) && can_replace(tree, id, &tree[other].item, None)
}
