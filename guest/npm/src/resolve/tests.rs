//! Resolves against a registry in memory.

use std::rc::Rc;

use serde_json::{Value, json};

use super::needs::{Need, Rules};
use super::tree::{ROOT, Tree};
use super::{Options, Resolver, Source, usage};
use crate::error::{Error, Result};
use crate::lockfile::{Entry, Lockfile, Writer};
use crate::model::package::{Origin, Package};
use crate::model::packument::Packument;
use crate::model::spec::{Spec, split_name};

struct Memory<'a> {
    root: Value,
    /// From `name@version` to needs. A need's name may start with `^` for a peer or `?` for optional.
    registry: &'a Value,
}

fn manifest(needs: &Value) -> Value {
    let mut manifest = json!({});
    for (key, spec) in needs.as_object().unwrap() {
        let name = key.trim_start_matches(['^', '?']);
        let section = if key.starts_with('^') {
            "peerDependencies"
        } else if key.starts_with('?') {
            "optionalDependencies"
        } else {
            "dependencies"
        };
        manifest[section][name] = spec.clone();
        if key.starts_with("^?") {
            manifest["peerDependenciesMeta"][name]["optional"] = true.into();
        }
    }
    manifest
}

impl Source for Memory<'_> {
    fn package(&mut self, need: &Need) -> Result<Rc<Package>> {
        let Spec::Registry { alias, wanted } = &need.spec else { panic!("{need:?}") };
        let name = alias.as_ref().unwrap_or(&need.name);
        let listed = self.registry.as_object().unwrap().iter().filter(|(id, _)| split_name(id).0 == name);
        let versions: Value = listed.map(|(id, needs)| (split_name(id).1, manifest(needs))).collect();
        let packument = Packument::parse(name, json!({ "versions": versions }).to_string().into(), None)?;
        packument.pick(wanted, "latest").ok_or_else(|| Error::new("ETARGET", name))
    }

    fn folder(&mut self, folder: &str) -> Result<Rc<Package>> {
        Ok(Rc::new(Package::new("app", self.root.as_object().unwrap().clone(), Origin::Folder(folder.into()))))
    }

    fn nested(&mut self, _: &Rc<Package>) -> Result<Vec<Entry>> {
        unreachable!("no package here bundles others")
    }
}

pub fn resolve(root: Value, registry: &Value, lockfile: &str) -> Result<Tree> {
    let rules = Rules::new("/app", root.as_object().unwrap(), Vec::new(), false)?;
    let mut source = Memory { root, registry };
    let mut resolver = Resolver::new(&rules, &mut source, Options::default(), false)?;
    resolver.seed(&Lockfile::parse(lockfile, "", "/app").unwrap_or_default().entries)?;
    resolver.run()?;
    usage::prune(&mut resolver.tree, false);
    usage::unusable(&resolver.tree, |_| false, |_, _| None)?;
    Ok(resolver.tree)
}

fn lock(tree: &Tree) -> String {
    Writer { tree, omits_addresses: true }.project_lockfile().to_string()
}

fn shape(tree: &Tree) -> String {
    let places = tree.ids().skip(1).map(|id| {
        format!("{}@{}", tree[id].location.replace("node_modules/", ""), tree[id].item.package.version_text())
    });
    let mut places: Vec<_> = places.map(|place| place.replace(".0.0", "")).collect();
    places.sort();
    places.join(" ")
}

fn shape_of(needs: Value, registry: Value) -> String {
    resolve(manifest(&needs), &registry, "").map_or_else(|error| error.code, |tree| shape(&tree))
}

#[test]
fn the_first_version_is_hoisted_and_a_conflicting_one_nests() {
    let registry =
        json!({ "a@1.0.0": { "c": "1" }, "b@1.0.0": { "c": "2", "d": "npm:c@1" }, "c@1.0.0": {}, "c@2.0.0": {} });
    assert_eq!(shape_of(json!({ "b": "1", "a": "1" }), registry), "a@1 b/c@2 b@1 c@1 d@1");
}

#[test]
fn a_peer_nests_with_its_dependent() {
    let registry = json!({ "a@1.0.0": { "p": "1", "h": "1" }, "p@1.0.0": { "^h": "1" }, "h@1.0.0": {}, "h@2.0.0": {} });
    assert_eq!(shape_of(json!({ "a": "1", "h": "2" }), registry.clone()), "a/h@1 a/p@1 a@1 h@2");
    assert_eq!(shape_of(json!({ "p": "1" }), registry.clone()), "h@1 p@1");
    assert_eq!(shape_of(json!({ "p": "1", "h": "*" }), registry.clone()), "h@1 p@1");
    assert_eq!(shape_of(json!({ "p": "1", "h": "2" }), registry), "ERESOLVE");
}

#[test]
fn only_optional_packages_may_be_missing() {
    let registry = json!({ "a@1.0.0": { "gone": "1" }, "b@1.0.0": { "^?a": "1" } });
    assert_eq!(shape_of(json!({ "a": "1" }), registry.clone()), "ETARGET");
    assert_eq!(shape_of(json!({ "?a": "1" }), registry.clone()), "a/gone@ a@1");
    assert_eq!(shape_of(json!({ "b": "1" }), registry), "b@1");
}

#[test]
fn a_ring_of_versions_ends_in_a_link() {
    let registry =
        json!({ "a@1.0.0": { "b": "1" }, "b@1.0.0": { "a": "2" }, "a@2.0.0": { "b": "2" }, "b@2.0.0": { "a": "1" } });
    let tree = resolve(manifest(&json!({ "a": "1" })), &registry, "").unwrap();
    assert!(tree.ids().any(|id| tree.link_target(id).is_some()), "{}", shape(&tree));
}

#[test]
fn an_override_reaches_only_its_scope_and_survives_a_lockfile() {
    let registry = json!({ "a@1.0.0": { "m": "1" }, "m@1.0.0": { "c": "1" }, "b@1.0.0": { "c": "1" }, "c@1.0.0": {}, "c@2.0.0": {} });
    let root = json!({ "dependencies": { "a": "1", "b": "1" }, "overrides": { "a": { "c": "2" } } });
    let tree = resolve(root.clone(), &registry, "").unwrap();
    assert_eq!(shape(&tree), "a@1 b@1 c@1 m/c@2 m@1");
    assert_eq!(lock(&resolve(root, &json!({}), &lock(&tree)).unwrap()), lock(&tree));
    let clash = json!({ "dependencies": { "c": "1" }, "overrides": { "c": "2" } });
    assert_eq!(resolve(clash, &registry, "").err().unwrap().code, "EOVERRIDE");
}

#[test]
fn a_version_1_lockfile_keeps_its_choices() {
    let old = json!({ "dependencies": { "a": { "version": "1.0.0", "requires": { "c": "*" }, "dependencies": { "c": { "version": "npm:d@1.0.0" } } } } });
    let tree = resolve(manifest(&json!({ "a": "*" })), &json!({ "a@2.0.0": {} }), &old.to_string()).unwrap();
    assert_eq!(shape(&tree), "a/c@1 a@1");
}

#[test]
fn random_registries_give_sound_and_stable_trees() {
    let mut state = 7_u64;
    let mut below = |bound: u64| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) % bound
    };
    for round in 0..400 {
        let mut needs = |after: u64, most: u64| -> Value {
            let need = |_| {
                let name =
                    format!("{}p{}", ["", "", "", "", "?", "^"][below(6) as usize], after + 1 + below(8 - after));
                (name, ["1", "2", "3", "*", ">=2"][below(5) as usize])
            };
            (0..most).filter(|_| after < 8).map(need).collect()
        };
        let registry: Value = (3..27).map(|at| (format!("p{}@{}.0.0", at / 3, at % 3 + 1), needs(at / 3, 2))).collect();
        let root = manifest(&needs(0, 3));
        let tree = match resolve(root.clone(), &registry, "") {
            Ok(tree) => tree,
            Err(error) => {
                assert!(error.message.contains("unable to resolve"), "round {round}: {error:?}");
                continue;
            }
        };
        for id in tree.ids() {
            let mut ordinary = tree[id].item.needs.values().filter(|need| !need.is_peer() || id == ROOT);
            assert!(ordinary.all(|need| tree.provider(id, need).is_some()), "round {round}: {}", shape(&tree));
        }
        if tree.ids().all(|id| tree[id].item.needs.values().all(|need| tree.is_content(id, need))) {
            assert_eq!(lock(&resolve(root, &json!({}), &lock(&tree)).unwrap()), lock(&tree), "round {round}");
        }
    }
}
