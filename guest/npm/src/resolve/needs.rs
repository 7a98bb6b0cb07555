//! What a package needs of the tree around it, once the project's `overrides` have had their say.

use std::collections::BTreeMap;
use std::rc::Rc;

use nodejs_semver::Range;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::json::{self, Object};
use crate::model::package::{Origin, Package};
use crate::model::spec::{self, Spec, Wanted};
use crate::path;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Production,
    Development,
    Optional,
    Peer,
    OptionalPeer,
}

/// The innermost override that a package lies under, as an index into `Rules`.
pub type Scope = usize;
pub const OUTERMOST: Scope = 0;

#[derive(Clone, Debug)]
pub struct Need {
    pub name: String,
    /// The spec as written, by the package or by an override.
    pub text: String,
    pub spec: Spec,
    pub kind: Kind,
    /// The scope of the package that meets it.
    pub scope: Scope,
    pub is_overridden: bool,
}

impl Need {
    pub fn new(name: &str, text: &str, kind: Kind, folder: &str) -> Self {
        let spec = Spec::parse(name, text, folder);
        Self { name: name.into(), text: text.into(), spec, kind, scope: OUTERMOST, is_overridden: false }
    }

    pub fn is_peer(&self) -> bool {
        matches!(self.kind, Kind::Peer | Kind::OptionalPeer)
    }

    pub fn is_optional(&self) -> bool {
        matches!(self.kind, Kind::Optional | Kind::OptionalPeer)
    }

    pub fn accepts(&self, item: &Item) -> bool {
        self.spec.accepts(&item.package)
    }
}

/// A package under the name that it is installed by, with its needs.
#[derive(Clone, Debug)]
pub struct Item {
    pub name: String,
    pub package: Rc<Package>,
    pub scope: Scope,
    pub needs: BTreeMap<String, Rc<Need>>,
}

impl Item {
    /// In the order in which they are dealt with.
    pub fn sorted_needs(&self, wanted: impl Fn(&Need) -> bool) -> Vec<Rc<Need>> {
        let mut needs: Vec<_> = self.needs.values().filter(|need| wanted(need)).cloned().collect();
        needs.sort_by(|a, b| json::collate(&a.name, &b.name));
        needs
    }
}

#[derive(Default)]
struct Override {
    name: String,
    /// The range in a key such as `name@1`.
    selector: Option<Range>,
    replacement: Option<String>,
    outer: Option<Scope>,
    inner: Vec<Scope>,
}

/// What the project says about every package's needs.
pub struct Rules {
    pub root: String,
    overrides: Vec<Override>,
    ignores_peers: bool,
    /// Each workspace's name and folder.
    pub workspaces: Vec<(String, String)>,
}

impl Rules {
    pub fn new(root: &str, manifest: &Object, workspaces: Vec<(String, String)>, ignores_peers: bool) -> Result<Self> {
        let mut rules = Self { root: root.into(), overrides: vec![Override::default()], ignores_peers, workspaces };
        if let Some(declared) = manifest.get("overrides") {
            rules.add_overrides(OUTERMOST, declared, manifest)?;
        }
        Ok(rules)
    }

    fn add_overrides(&mut self, outer: Scope, declared: &Value, manifest: &Object) -> Result<()> {
        for (key, value) in declared.as_object().into_iter().flatten().filter(|(key, _)| *key != ".") {
            let (name, selector) = spec::split_name(key);
            let replacement = match value.get(".").unwrap_or(value).as_str().unwrap_or(selector) {
                "" | "*" => None,
                text => Some(text.strip_prefix('$').map_or(Ok(text), |name| own_spec(manifest, name))?.to_owned()),
            };
            let selector = Range::parse(selector).ok().filter(|_| !matches!(selector, "" | "*"));
            let scope = self.overrides.len();
            self.overrides.push(Override {
                name: name.into(),
                selector,
                replacement,
                outer: Some(outer),
                inner: vec![],
            });
            self.overrides[outer].inner.push(scope);
            self.add_overrides(scope, value, manifest)?;
        }
        Ok(())
    }

    fn enclosing(&self, scope: Scope) -> impl Iterator<Item = Scope> {
        std::iter::successors(Some(scope), |&scope| self.overrides[scope].outer)
    }

    /// Whether `inner` adds overrides to those of `outer`.
    pub fn narrows(&self, inner: Scope, outer: Scope) -> bool {
        self.enclosing(inner).skip(1).any(|scope| scope == outer)
    }

    fn apply(&self, scope: Scope, need: &mut Need) {
        let is_selected = |selector: &Range| match &need.spec {
            Spec::Registry { wanted: Wanted::Tag(_), .. } => true,
            Spec::Registry { wanted, .. } => wanted.range().is_some_and(|range| range.allows_any(selector)),
            other => !matches!(other, Spec::Git(_)),
        };
        let mut visible =
            self.enclosing(scope).flat_map(|scope| self.overrides[scope].inner.iter().copied().chain([scope]));
        let found = visible.find(|&scope| {
            let candidate = &self.overrides[scope];
            candidate.name == need.name && candidate.selector.as_ref().is_none_or(is_selected)
        });
        if let Some(text) = found.and_then(|found| self.overrides[found].replacement.as_ref()) {
            let is_overridden = *text != need.text;
            *need = Need { is_overridden, ..Need::new(&need.name, text, need.kind, &self.root) };
        }
        need.scope = found.unwrap_or(scope);
    }

    /// A package inside a `node_modules` folder. A link needs nothing: the folder behind it does.
    pub fn item(&self, name: &str, package: Rc<Package>, scope: Scope) -> Rc<Item> {
        let needs = if package.folder().is_some() { BTreeMap::new() } else { self.needs(name, &package, Some(scope)) };
        Rc::new(Item { name: name.into(), package, scope, needs })
    }

    /// A package that its parent's tarball fixes, beyond the reach of overrides.
    pub fn sealed_item(&self, name: &str, package: Rc<Package>) -> Rc<Item> {
        Rc::new(Item { name: name.into(), needs: self.needs(name, &package, None), package, scope: OUTERMOST })
    }

    /// The root, a workspace, or another folder that is linked to.
    pub fn project_item(&self, package: Rc<Package>, scope: Scope) -> Rc<Item> {
        let mut needs = self.needs(&package.name, &package, Some(scope));
        for (name, folder) in self.workspaces.iter().filter(|_| package.folder() == Some(&self.root)) {
            let mut need = Need::new(name, &format!("file:{folder}"), Kind::Production, "/");
            let mut scoped = need.clone();
            self.apply(scope, &mut scoped);
            need.scope = scoped.scope;
            needs.insert(name.clone(), Rc::new(need));
        }
        Rc::new(Item { name: package.name.clone(), package, scope, needs })
    }

    fn needs(&self, name: &str, package: &Package, scope: Option<Scope>) -> BTreeMap<String, Rc<Need>> {
        let folder = match &package.origin {
            Origin::Folder(folder) => folder.clone(),
            Origin::Archive(file) => path::parent(file).into(),
            _ => format!("{}/node_modules/{name}", self.root),
        };
        // Where a name is in several sections, the later one counts.
        let sections = [
            ("peerDependencies", Kind::Peer),
            ("dependencies", Kind::Production),
            ("optionalDependencies", Kind::Optional),
            ("devDependencies", Kind::Development),
        ];
        let is_optional =
            |name: &str| package.get("peerDependenciesMeta").is_some_and(|meta| meta[name]["optional"] == true);
        let mut needs = BTreeMap::new();
        for (section, kind) in sections.into_iter().skip(self.ignores_peers.into()) {
            for (name, text) in json::pairs(package.get(section)) {
                let kind = if kind == Kind::Peer && is_optional(name) { Kind::OptionalPeer } else { kind };
                let mut need = Need::new(name, text, kind, &folder);
                scope.inspect(|&scope| self.apply(scope, &mut need));
                needs.insert(name.to_owned(), Rc::new(need));
            }
        }
        needs
    }
}

/// The spec that `$name` stands for: the project's own for that package.
fn own_spec<'a>(manifest: &'a Object, name: &str) -> Result<&'a str> {
    let sections = ["devDependencies", "optionalDependencies", "dependencies", "peerDependencies"];
    let found = sections.iter().find_map(|section| manifest.get(*section)?.get(name)?.as_str());
    found.ok_or_else(|| Error::new("EOVERRIDE", format!("Unable to resolve reference ${name}: it is no dependency")))
}
