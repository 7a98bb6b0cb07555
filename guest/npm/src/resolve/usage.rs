//! Why each package is in a finished tree, and so whether it is installed.

use std::collections::BTreeSet;

use super::needs::{Kind, Need};
use super::tree::{Id, ROOT, Role, Tree};
use crate::error::{Error, Result};
use crate::model::package::{Origin, Package};

/// Each says that every way from the root to the package passes a need of that kind.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Usage {
    pub dev: bool,
    pub optional: bool,
    pub dev_or_optional: bool,
    pub peer: bool,
    pub optional_peer: bool,
}

impl Usage {
    /// Whether the package is left out when the kinds in `omitted` are.
    pub fn is_omitted(self, omitted: Usage) -> bool {
        self.dev && omitted.dev
            || self.optional && omitted.optional
            || self.peer && omitted.peer
            || self.dev_or_optional && omitted.dev && omitted.optional
    }
}

/// By id, whether a way leads from `seeds` to the node, through links and the needs that `follow` takes.
pub fn reachable(tree: &Tree, seeds: &[Id], follow: impl Fn(&Need, Id) -> bool) -> Vec<bool> {
    let (mut reached, mut pending) = (vec![false; tree.capacity()], seeds.to_vec());
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut reached[id], true) {
            pending.extend(tree.link_target(id));
            pending.extend(tree.dependencies(id).filter(|(need, found)| follow(need, *found)).map(|(_, found)| found));
            let is_stowaway = |child: Id| tree[child].role == Role::Bundled && tree.dependents(child).next().is_none();
            pending.extend(tree[id].children.values().filter(|&&child| is_stowaway(child)));
        }
    }
    reached
}

/// By id.
pub fn usages(tree: &Tree) -> Vec<Usage> {
    let without = |kind: fn(&Need) -> bool| reachable(tree, &[ROOT], |need, _| !kind(need));
    let dev = without(|need| need.kind == Kind::Development);
    let optional = without(Need::is_optional);
    let either = without(|need| need.kind == Kind::Development || need.is_optional());
    let peer = without(Need::is_peer);
    let optional_peer = without(|need| need.kind == Kind::OptionalPeer);
    let usage = |id: Id| Usage {
        dev: !dev[id],
        optional: !optional[id],
        dev_or_optional: !either[id],
        peer: !peer[id],
        optional_peer: !optional_peer[id],
    };
    (0..tree.capacity()).map(usage).collect()
}

/// Removes what nothing needs, and says whether there was any. Unless `keeps_optional_peers`, being
/// one is enough to stay only where an unsuitable version would be found instead.
pub fn prune(tree: &mut Tree, keeps_optional_peers: bool) -> bool {
    let hides_misfit = |need: &Need, id: Id| {
        let above = tree[id].parent.and_then(|parent| tree.find(tree[parent].parent?, &need.name));
        above.is_some_and(|other| !need.accepts(&tree[other].item))
    };
    let needed = reachable(tree, &[ROOT], |need, id| {
        keeps_optional_peers
            || need.kind != Kind::OptionalPeer
            || hides_misfit(need, id)
            || tree[id].role == Role::Bundled
    });
    let unneeded: Vec<_> = tree.ids().filter(|&id| !needed[id]).collect();
    unneeded.iter().for_each(|&id| tree.remove(id));
    !unneeded.is_empty()
}

/// The packages that cannot be used, along with all that cannot do without one. It is an error if
/// the root is among them.
pub fn unusable(
    tree: &Tree,
    is_omitted: impl Fn(Id) -> bool,
    objection: impl Fn(Id, &Package) -> Option<Error>,
) -> Result<BTreeSet<Id>> {
    let mut unusable = BTreeSet::new();
    for id in tree.ids().filter(|&id| tree[id].role != Role::Bundled) {
        let package = &tree[id].item.package;
        let error = match &package.origin {
            Origin::Missing(Some(error)) => error.clone(),
            Origin::Missing(None) => Error::usage(format!("the lockfile has no version for {}", tree[id].location)),
            _ if is_omitted(id) => continue,
            _ => match objection(id, package) {
                Some(error) => error,
                None => continue,
            },
        };
        give_up(tree, id, error, &mut unusable)?;
    }
    Ok(unusable)
}

/// Adds the package to `unusable`, with all that require it. Fails with `error` if a project does.
pub fn give_up(tree: &Tree, id: Id, error: Error, unusable: &mut BTreeSet<Id>) -> Result<()> {
    let mut pending = vec![id];
    while let Some(next) = pending.pop() {
        if tree[next].role == Role::Project {
            let asker = tree.dependents(id).map(|(from, _)| &tree[from]).find(|from| from.role != Role::Project);
            let is_lookup = tree[id].item.package.is_missing();
            return Err(match asker.filter(|_| is_lookup) {
                Some(asker) => error.with_line(format!("It is a dependency of {}.", asker.item.package.id())),
                None => error,
            });
        }
        if unusable.insert(next) {
            pending.extend(tree.dependents(next).filter(|(_, need)| !need.is_optional()).map(|(from, _)| from));
        }
    }
    Ok(())
}
