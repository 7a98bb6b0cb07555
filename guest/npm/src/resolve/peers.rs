//! Chooses a package together with its peers, before any of them is given a place.

use std::rc::Rc;

use super::Resolver;
use super::fit::Group;
use super::needs::{Item, Kind, Need};
use super::tree::{Id, ROOT};
use crate::error::{Error, Result};
use crate::model::package::Package;
use crate::model::spec::Spec;

/// Real chains of peers are a few packages long.
const LONGEST_CHAIN: usize = 200;

/// The way from the node whose need is being met to a member of the group.
#[derive(Clone, Copy)]
pub struct Chain {
    pub start: Id,
    /// No need along it is an optional peer.
    pub is_required: bool,
    pub length: usize,
}

impl Resolver<'_> {
    /// The package that would meet `need`. If there is none, a placeholder that carries the error.
    pub(super) fn choose(&mut self, need: &Need) -> Rc<Item> {
        let package = self.look_up(need).unwrap_or_else(|error| Rc::new(Package::missing(&need.name, error)));
        self.rules.item(&need.name, package, need.scope)
    }

    pub fn look_up(&mut self, need: &Need) -> Result<Rc<Package>> {
        self.at_hand(need).map_or_else(|| self.source.package(need), Ok)
    }

    /// A workspace, or one of `Options::at_hand`, that meets a need of the registry.
    pub fn at_hand(&self, need: &Need) -> Option<Rc<Package>> {
        let Spec::Registry { alias, .. } = &need.spec else { return None };
        let is_workspace = self.rules.workspaces.iter().any(|(name, _)| *name == need.name);
        let workspace =
            self.tree.child(ROOT, &need.name).filter(|_| is_workspace).map(|id| &self.tree[id].item.package);
        let name = alias.as_ref().unwrap_or(&need.name);
        let mut candidates = workspace.into_iter().chain(&self.options.at_hand);
        candidates.find(|package| package.name == *name && need.spec.accepts(package)).cloned()
    }

    /// Adds `item` to the group, and then a choice for each of its peers.
    pub(super) fn gather(&mut self, group: &mut Group, item: &Rc<Item>, chain: Chain) -> Result<()> {
        if chain.length > LONGEST_CHAIN {
            let message = format!("the peers of {} lead more than {LONGEST_CHAIN} packages deep", item.package.id());
            return Err(Error::new("ERESOLVE", message));
        }
        group.insert(item.name.clone(), item.clone());
        if self.tree.is_global && chain.start == ROOT {
            return Ok(());
        }
        let start = self.tree[chain.start].item.clone();
        for need in item.sorted_needs(Need::is_peer) {
            let own = start.needs.get(&need.name);
            let is_optional = need.kind == Kind::OptionalPeer;
            let member = group.get(&need.name).cloned();
            // An optional peer that nothing else mentions cannot clash, so it is not even looked up.
            let is_idle = is_optional && own.is_none() && self.tree.named(&need.name).next().is_none();
            if member.as_ref().map_or(is_idle, |member| need.accepts(member)) {
                continue;
            }
            let next = Chain { is_required: chain.is_required && !is_optional, length: chain.length + 1, ..chain };
            // The version that the starting package asks for itself comes first.
            let first = member.clone().unwrap_or_else(|| self.choose(own.unwrap_or(&need)));
            if need.accepts(&first) || first.package.is_missing() {
                self.gather(group, &first, next)?;
                continue;
            }
            let second = self.choose(&need);
            let others =
                group.values().filter_map(|member| member.needs.get(&need.name)).filter(|other| other.is_peer());
            if others.filter(|other| other.accepts(&first)).chain(own).all(|other| other.accepts(&second)) {
                self.gather(group, &second, next)?;
            } else if next.is_required && self.is_conflict_fatal(self.is_users(chain.start)) {
                return Err(conflict(&item.package, &need, &first.package, own.map(|own| (&*start.package, &**own))));
            } else if member.is_none() {
                self.gather(group, &first, next)?;
            }
        }
        Ok(())
    }
}

/// `asker` wants `need`, but `found` is in the way, perhaps because of another package's need.
pub fn describe(asker: &Package, need: &Need, found: &Package, reason: Option<(&Package, &Need)>) -> String {
    let wish = |package: &Package, need: &Need| {
        let kind = if need.is_peer() { "peer " } else { "" };
        format!("{kind}{}@\"{}\" from {}", need.name, need.text, package.id().trim_end_matches('@'))
    };
    let reason = reason.map(|(package, need)| format!("\n  {}", wish(package, need))).unwrap_or_default();
    format!("Found: {}{reason}\nCould not resolve dependency:\n  {}", found.id(), wish(asker, need))
}

pub fn conflict(asker: &Package, need: &Need, found: &Package, reason: Option<(&Package, &Need)>) -> Error {
    Error::new("ERESOLVE", "ERESOLVE unable to resolve dependency tree")
        .with_line(describe(asker, need, found, reason))
        .with_line("Change one of the two, or accept a tree that may not work with --legacy-peer-deps or --force.")
}
