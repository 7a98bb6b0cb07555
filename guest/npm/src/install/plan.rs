//! What has to change to get from the installed packages to the wanted ones. It changes nothing.

use std::collections::HashSet;

use super::installed::Installed;
use crate::resolve::tree::{Id, Role, Tree, split_location};

#[derive(Debug, Default, PartialEq)]
pub struct Plan {
    /// Locations to clear. None lies inside another.
    pub remove: Vec<String>,
    /// A package comes before those nested in it. Bundled ones arrive with their parent.
    pub add: Vec<Id>,
    pub keep: Vec<Id>,
    /// How many packages go without one taking their place, and how many make way for another.
    pub removed: usize,
    pub changed: usize,
}

impl Plan {
    /// `wanted` and `urgent` are by id. A wanted package that is not urgent is only kept, not added.
    pub fn new(tree: &Tree, wanted: &[bool], urgent: &[bool], installed: &Installed) -> Self {
        let mut plan = Self::default();
        let mut stays = vec![false; tree.capacity()];
        let (mut adds, mut replaced) = (stays.clone(), HashSet::new());
        for id in tree.ids().filter(|&id| wanted[id] && !tree.is_outside(id)) {
            let node = &tree[id];
            let Some(parent) = node.parent.filter(|_| node.role != Role::Project) else {
                stays[id] = true;
                continue;
            };
            let present = installed.get(&node.location).map(|entry| &entry.package);
            let is_there =
                node.role == Role::Bundled || present.is_some_and(|present| node.item.package.is_same(present));
            if stays[parent] && is_there {
                stays[id] = true;
                plan.keep.push(id);
            } else if (stays[parent] || adds[parent]) && (urgent[id] || present.is_some()) {
                adds[id] = true;
                plan.add.push(id);
                plan.changed += usize::from(present.is_some());
                replaced.insert(&*node.location);
            }
        }
        for (location, entry) in
            installed.found.iter().filter(|(location, _)| !tree.at(location).is_some_and(|id| stays[id]))
        {
            let parent = split_location(location).map_or("", |(parent, _)| parent);
            let parent_stays = !installed.found.contains_key(parent) || tree.at(parent).is_some_and(|id| stays[id]);
            let is_replaced = replaced.contains(location.as_str());
            // A lockfile need not list what a tarball bundles.
            let is_part_of_parent =
                entry.as_ref().is_some_and(|entry| entry.is_bundled) && !parent.is_empty() && !is_replaced;
            if parent_stays && !is_part_of_parent {
                plan.remove.push(location.clone());
            }
            plan.removed += usize::from(entry.is_some() && !is_replaced && !is_part_of_parent);
        }
        plan
    }

    pub fn is_empty(&self) -> bool {
        self.remove.is_empty() && self.add.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::lockfile::{Lockfile, Writer};
    use crate::resolve::tests::resolve;

    fn plan(before: serde_json::Value, after: serde_json::Value) -> (Vec<String>, Vec<String>) {
        let registry =
            json!({ "a@1.0.0": { "c": "1" }, "a@2.0.0": { "c": "1" }, "b@1.0.0": {}, "c@1.0.0": {}, "c@2.0.0": {} });
        let [before, after] =
            [before, after].map(|needs| resolve(json!({ "dependencies": needs }), &registry, "").unwrap());
        let record = Writer { tree: &before, omits_addresses: true }.project_lockfile().to_string();
        let entries = Lockfile::parse(&record, "", "/app").unwrap().entries;
        let found = entries.into_iter().map(|entry| (entry.location.clone(), Some(entry))).collect();
        let all = vec![true; after.capacity()];
        let plan = Plan::new(&after, &all, &all, &Installed { found, ..Installed::default() });
        (plan.remove, plan.add.into_iter().map(|id| after[id].location.to_string()).collect())
    }

    #[test]
    fn what_is_in_place_stays() {
        let (remove, add) = plan(json!({ "a": "1", "b": "1" }), json!({ "a": "1" }));
        assert_eq!(remove, ["node_modules/b"]);
        assert!(add.is_empty());
    }

    #[test]
    fn a_replaced_package_takes_its_nested_ones_along() {
        let (remove, add) = plan(json!({ "a": "1", "c": "2" }), json!({ "a": "2", "c": "2" }));
        assert_eq!(remove, ["node_modules/a"]);
        assert_eq!(add, ["node_modules/a", "node_modules/a/node_modules/c"]);
    }
}
