//! Puts a chosen package as high in the tree as it can go, and clears away what that makes useless.

use std::rc::Rc;

use super::fit::{self, Candidate, Fit};
use super::needs::{Item, Need};
use super::tree::{Id, ROOT, Role};
use super::{Resolver, peers};
use crate::error::Result;
use crate::model::package::{Origin, Package};

impl Resolver<'_> {
    /// Places the candidate for `asker`, and then those of its peers that are not yet within reach.
    pub(super) fn place(&mut self, asker: Id, candidate: Candidate) -> Result<()> {
        let Candidate { item, need, .. } = candidate;
        let Some((target, fit)) = self.choose_folder(asker, candidate)? else { return Ok(()) };
        let placed = match (fit, self.tree.child(target, &need.name)) {
            (Fit::Keep, _) => None,
            _ if self.link_to_twin(target, item) => None,
            (_, Some(old)) => Some(self.replace(old, item)),
            (_, None) => Some(self.tree.add(target, item.clone(), Role::Installed)),
        };
        self.drop_redundant(target, &need.name, candidate.is_explicit);
        if need.is_peer() && !self.tree[asker].is_removed && !self.tree.is_content(asker, need) {
            self.overrule(asker, need);
        }
        let Some(placed) = placed.filter(|&placed| !self.tree[placed].is_removed) else { return Ok(()) };
        self.is_changed = true;
        self.source.expect_archive(&item.package);
        self.revisit(placed);
        let upset = self.tree.dependents(placed).filter(|(from, need)| !self.tree.suits(*from, need, placed));
        let upset: Vec<_> = upset.map(|(from, _)| from).filter(|&from| from != asker).collect();
        upset.into_iter().for_each(|from| self.revisit(from));

        for need in item.sorted_needs(Need::is_peer) {
            let peer = candidate.group.get(&need.name).filter(|peer| need.accepts(peer));
            if let Some(item) = peer.filter(|_| !self.tree[placed].is_removed && !self.tree.is_content(placed, &need)) {
                let home = self.tree.deepest_home(candidate.home, &need.name);
                self.place(placed, Candidate { item, need: &need, asker: Some(placed), home, ..candidate })?;
            }
        }
        Ok(())
    }

    /// The highest folder that the candidate fits in along with its peers, or failing that, alone.
    fn choose_folder(&mut self, asker: Id, candidate: Candidate) -> Result<Option<(Id, Fit)>> {
        let (tree, name) = (&self.tree, &candidate.need.name);
        let (mut best, mut best_alone) = (None, None);
        for target in tree.ancestors(candidate.home) {
            if !tree.is_top(target) && tree[target].item.needs.get(name).is_some_and(|own| own.is_peer()) {
                continue;
            }
            let verdict = candidate.judge(tree, target);
            best_alone = verdict.alone.map(|fit| (target, fit)).or(best_alone);
            let Some(fit) = verdict.with_peers else { break };
            best = Some((target, fit));
            if self.options.nests || candidate.item.package.is_missing() || tree.is_global && tree.is_top(target) {
                break;
            }
        }
        if best.is_none() && self.is_conflict_fatal(self.concerns_user(candidate)) {
            return Err(self.explain(asker, candidate));
        }
        if best.or(best_alone).is_none() {
            self.overrule(asker, candidate.need);
        }
        Ok(best.or(best_alone))
    }

    /// Whether the conflict is among packages that the user asked for, and so is the user's to fix.
    fn concerns_user(&self, candidate: Candidate) -> bool {
        let (from, name) = candidate.entrance;
        let is_peer = self.tree[from].item.needs.get(name).is_some_and(|need| need.is_peer());
        self.is_users(from) || is_peer && self.tree.peer_entrances(from).iter().any(|(from, _)| self.is_users(*from))
    }

    /// Names the need, of the candidate or of a member of its group, that the tree stands against.
    fn explain(&self, asker: Id, candidate: Candidate) -> crate::error::Error {
        let tree = &self.tree;
        let members = candidate
            .group
            .values()
            .flat_map(|member| member.needs.values().map(move |need| (&member.package, &**need)));
        let mut needs = members.filter(|(_, need)| need.is_peer()).chain([(&tree[asker].item.package, candidate.need)]);
        let clash = needs.find_map(|(package, need)| {
            let found = tree.find(candidate.home, &need.name).filter(|&found| !need.accepts(&tree[found].item))?;
            let reason = tree.dependents(found).find(|(from, need)| tree.suits(*from, need, found));
            let reason = reason.map(|(from, need)| (&*tree[from].item.package, &**need));
            Some(peers::conflict(package, need, &tree[found].item.package, reason))
        });
        clash.unwrap_or_else(|| {
            let own = tree[candidate.home].item.needs.get(&candidate.need.name);
            let reason = own.map(|own| (&*tree[candidate.home].item.package, &**own));
            peers::conflict(&tree[asker].item.package, candidate.need, &candidate.item.package, reason)
        })
    }

    /// Lets a peer need go unmet.
    fn overrule(&mut self, from: Id, need: &Need) {
        self.overruled.insert((from, need.name.clone()));
    }

    /// A warning for each peer need that was overruled and is still unmet.
    pub fn peer_warnings(&self) -> Vec<String> {
        let tree = &self.tree;
        let warnings = self.overruled.iter().filter(|(from, _)| !tree[*from].is_removed).filter_map(|(from, name)| {
            let need = tree[*from].item.needs.get(name)?;
            let found = tree.find(*from, name).filter(|&found| !tree.suits(*from, need, found))?;
            let clash = peers::describe(&tree[*from].item.package, need, &tree[found].item.package, None);
            Some(format!("ERESOLVE overriding peer dependency\n{clash}"))
        });
        warnings.collect()
    }

    /// Versions that need each other in a ring would nest without end, so the ring is closed by a link.
    fn link_to_twin(&mut self, target: Id, item: &Item) -> bool {
        let is_twin = |&id: &Id| {
            let node = &self.tree[id];
            node.role != Role::Project && node.item.name == item.name && node.item.package.is_same(&item.package)
        };
        let Some(twin) = self.tree.ancestors(target).find(is_twin) else { return false };
        let mut package = Package::clone(&item.package);
        package.origin = Origin::Folder(self.tree.folder(twin));
        package.integrity = None;
        self.tree.add(target, self.rules.item(&item.name, Rc::new(package), item.scope), Role::Installed);
        self.is_changed = true;
        true
    }

    fn replace(&mut self, id: Id, item: &Rc<Item>) -> Id {
        let tree = &self.tree;
        let mut leftovers: Vec<_> = tree.dependencies(id).map(|(_, dependency)| dependency).collect();
        // A neighbour that has the old version as a peer moves deeper, together with what brought it.
        let neighbours = tree.dependents(id).filter(|(from, need)| {
            need.is_peer()
                && !need.accepts(item)
                && tree[*from].parent == tree[id].parent
                && tree[*from].role == Role::Installed
        });
        let (mut evicted, mut overruled) = (Vec::new(), Vec::new());
        for (neighbour, need) in neighbours.filter(|(from, need)| !self.overruled.contains(&(*from, need.name.clone())))
        {
            for (from, first) in tree.peer_entrances(neighbour) {
                if self.is_users(from) {
                    overruled.push((neighbour, need.clone()));
                } else {
                    evicted.extend(tree.unneeded([first], Some(first)));
                }
            }
        }
        evicted.retain(|&other| other != id);
        let bereft: Vec<_> = evicted.iter().flat_map(|&other| tree.dependents(other)).map(|(from, _)| from).collect();
        let sealed = tree[id].children.values().copied().filter(|&child| tree[child].role != Role::Installed);
        evicted.extend(sealed);

        self.tree.set_item(id, item.clone());
        self.overruled.retain(|(from, _)| *from != id);
        leftovers.extend(self.tree.dependencies(id).map(|(_, dependency)| dependency));
        leftovers.retain(|&other| {
            !self.tree.dependents(other).any(|(from, need)| from == id && need.accepts(&self.tree[other].item))
        });
        let leftovers =
            self.tree.unneeded(leftovers, None).into_iter().filter(|&other| !self.tree.is_within(id, other));
        evicted.extend(leftovers);
        evicted.into_iter().for_each(|other| self.tree.remove(other));
        bereft.into_iter().for_each(|from| self.revisit(from));
        overruled.into_iter().for_each(|(neighbour, need)| self.overrule(neighbour, &need));
        id
    }

    /// Removes copies of `name` below `target`, and packages nested in them, that no longer earn their place.
    fn drop_redundant(&mut self, target: Id, name: &str, is_explicit: bool) {
        let copies = self.tree.named(name).filter(|&id| target == ROOT || self.tree.is_within(id, target));
        let suspects: Vec<_> =
            copies.flat_map(|id| [id].into_iter().chain(self.tree[id].children.values().copied())).collect();
        for id in suspects {
            let yields = is_explicit && self.tree[id].item.name == name && self.tree[id].parent != Some(target);
            if !self.tree[id].is_removed && fit::is_redundant(&self.tree, id, yields) {
                self.tree.unneeded([id], Some(id)).into_iter().for_each(|other| self.tree.remove(other));
                self.is_changed = true;
            }
        }
    }
}
