//! Native code cannot run in the sandbox, so its makers' WebAssembly builds are installed in its
//! place, at the same version. This changes only the tree on disk, never the project's lockfile.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::installed::Installed;
use crate::error::Result;
use crate::json;
use crate::model::package::{Origin, Package};
use crate::resolve::Resolver;
use crate::resolve::needs::{Item, Kind, Need};
use crate::resolve::tree::{Id, Role, Tree};

#[derive(Clone, Copy, PartialEq)]
enum How {
    /// The stand-in is unpacked under the native package's name.
    Instead,
    /// The package loads the stand-in by itself when it finds no native build.
    Beside,
}

const TABLE: [(&str, &str, How); 5] = [
    ("esbuild", "esbuild-wasm", How::Instead),
    ("rollup", "@rollup/wasm-node", How::Instead),
    ("lightningcss", "lightningcss-wasm", How::Instead),
    ("@parcel/watcher", "@parcel/watcher-wasm", How::Instead),
    ("@swc/core", "@swc/wasm", How::Beside),
];

/// How napi-rs names the build for this platform, and the one for WebAssembly.
const NAPI_NATIVE: &str = "-linux-x64-gnu";
const NAPI_WASM: &str = "-wasm32-wasi";

pub fn may_replace(name: &str) -> bool {
    TABLE.iter().any(|(native, _, how)| *native == name && *how == How::Instead)
}

pub fn replaces(package: &Package) -> bool {
    may_replace(&package.name) && has_native_builds(package)
}

/// Whether `package`, installed as `name`, was put there in place of another.
pub fn stands_in(name: &str, package: &Package) -> bool {
    TABLE.iter().any(|(native, wasm, how)| *native == name && *wasm == package.name && *how == How::Instead)
}

pub fn is_wasm_build(package: &Package) -> bool {
    json::strings(package.get("cpu")).any(|cpu| cpu == "wasm32")
}

fn optional_names(package: &Package) -> impl Iterator<Item = &str> {
    json::pairs(package.get("optionalDependencies")).map(|(name, _)| name)
}

/// Old versions of some of these are plain JavaScript.
fn has_native_builds(package: &Package) -> bool {
    optional_names(package).any(|name| name.contains("linux"))
}

/// The name of the package's stand-in, how it is installed, and whether it is sure to exist.
fn stand_in_for(package: &Package) -> Option<(String, How, bool)> {
    let listed =
        TABLE.iter().find(|(native, ..)| *native == package.name).map(|(_, wasm, how)| (wasm.to_string(), *how, true));
    let declared = || optional_names(package).find(|name| name.ends_with(NAPI_WASM) || name.ends_with("-wasm32"));
    // Only within a scope is a name that the package does not mention sure to be its makers'.
    let implied =
        || optional_names(package).find_map(|name| name.strip_suffix(NAPI_NATIVE).filter(|stem| stem.starts_with('@')));
    listed
        .or_else(|| Some((declared()?.into(), How::Beside, true)))
        .or_else(|| Some((format!("{}{NAPI_WASM}", implied()?), How::Beside, false)))
}

/// A native package that has been given a stand-in.
pub struct Swap {
    pub id: Id,
    pub native: String,
    pub stand_in: String,
}

pub fn is_needed(tree: &Tree) -> bool {
    tree.ids().any(|id| has_native_builds(&tree[id].item.package))
}

/// Swaps those of the `wanted` packages, by id, that have a stand-in.
pub fn apply(resolver: &mut Resolver, wanted: &[bool], installed: &Installed) -> Result<Vec<Swap>> {
    resolver.options.nests = true;
    resolver.options.is_frozen = false;
    resolver.options.updates.clear();
    resolver.options.at_hand =
        installed.entries().filter(|entry| !entry.is_bundled).map(|entry| entry.package.clone()).collect();
    let mut candidates = Vec::new();
    for id in
        resolver.tree.ids().filter(|&id| wanted[id] && matches!(resolver.tree[id].role, Role::Installed | Role::Pinned))
    {
        let item = &resolver.tree[id].item;
        let is_native = matches!(item.package.origin, Origin::Remote(_)) && has_native_builds(&item.package);
        let Some((name, how, is_sure)) = is_native.then(|| stand_in_for(&item.package)).flatten() else { continue };
        let sibling = item
            .needs
            .get(&name)
            .or_else(|| item.needs.get(&name.replace(NAPI_WASM, NAPI_NATIVE)).filter(|_| !is_sure));
        let need = Need::new(
            &name,
            sibling.map_or(item.package.version_text(), |sibling| &sibling.text),
            Kind::Production,
            "/",
        );
        let was_settled = installed.is_own
            && installed.get(&resolver.tree[id].location).is_some_and(|entry| entry.package.is_same(&item.package));
        if is_sure || !was_settled || resolver.at_hand(&need).is_some() {
            candidates.push((id, Rc::new(need), how, is_sure));
        }
    }
    for (id, need, ..) in &candidates {
        if resolver.tree.provider(*id, need).is_none() && resolver.at_hand(need).is_none() {
            resolver.source.expect(need);
        }
    }

    let mut swaps = Vec::new();
    for (id, need, how, is_sure) in candidates {
        let native = resolver.tree[id].item.clone();
        let locked = resolver.tree.provider(id, &need).map(|found| resolver.tree[found].item.package.clone());
        let stand_in = match locked.map_or_else(|| resolver.look_up(&need), Ok) {
            Ok(stand_in) => stand_in,
            Err(error) if !is_sure || matches!(&*error.code, "E404" | "ETARGET" | "ENOTCACHED") => {
                let cause = error.message.lines().next().unwrap_or_default();
                resolver.warnings.extend(
                    is_sure.then(|| format!("{} has no stand-in, and will not run here: {cause}", native.package.id())),
                );
                continue;
            }
            Err(error) => return Err(error),
        };
        swaps.push(Swap { id, native: native.package.name.clone(), stand_in: stand_in.name.clone() });
        let item = match how {
            How::Instead => resolver.rules.item(&native.name, stand_in, native.scope),
            How::Beside => {
                let tree = &resolver.tree;
                let is_for_a_platform =
                    |name: &str| tree.find(id, name).is_none_or(|found| tree[found].item.package.get("os").is_some());
                let mut item = Item::clone(&native);
                item.needs.retain(|name, need| need.kind != Kind::Optional || !is_for_a_platform(name));
                item.needs.insert(need.name.clone(), need);
                Rc::new(item)
            }
        };
        resolver.tree.set_item(id, item);
        resolver.revisit(id);
    }
    resolver.run()?;
    Ok(swaps)
}

/// The line that tells the user, if any of the swapped packages has just been installed.
pub fn describe(tree: &Tree, swaps: &[Swap], added: &[Id]) -> Option<String> {
    let is_news = |swap: &&Swap| added.iter().any(|&id| id == swap.id || tree[id].item.package.name == swap.stand_in);
    let pairs: BTreeSet<_> =
        swaps.iter().filter(is_news).map(|swap| format!("{} for {}", swap.stand_in, swap.native)).collect();
    (!pairs.is_empty()).then(|| format!("using WebAssembly builds: {}", Vec::from_iter(pairs).join(", ")))
}
