//! `package-lock.json`: reads versions 1 to 3, and writes 3.

use std::rc::Rc;

use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::json::{self, Document, Layout, Object};
use crate::model::git::Repository;
use crate::model::package::{Origin, Package};
use crate::model::spec::{self, Spec};
use crate::path;
use crate::resolve::tree::{self, Id, ROOT, Role, Tree};
use crate::resolve::usage::{self, Usage};

const VERSION: u64 = 3;

/// Marks the copy in `node_modules` as written here, with stand-ins in place. Its value is a format version.
const OWN_MARK: &str = "nodecell";

/// A package or a link in a `node_modules` folder.
#[derive(Clone)]
pub struct Entry {
    pub location: String,
    pub package: Rc<Package>,
    pub is_bundled: bool,
}

#[derive(Default)]
pub struct Lockfile {
    /// Sorted by location.
    pub entries: Vec<Entry>,
    /// The entries of the root and of linked folders, by location.
    projects: Object,
    pub name: Option<String>,
    pub layout: Layout,
    /// Version 1 records too little of each package, which has to be looked up again.
    pub is_sparse: bool,
    had_conflict: bool,
    pub is_own: bool,
}

impl Lockfile {
    /// `file` is for messages, and `root` is what locations start from.
    pub fn parse(text: &str, file: &str, root: &str) -> Result<Self> {
        let (mut document, had_conflict) = match Document::parse(text, file) {
            Err(_) if text.contains("\n<<<<<<<") => (merge_sides(text, file)?, true),
            parsed => (parsed?, false),
        };
        let version = document.fields.get("lockfileVersion").and_then(Value::as_u64).unwrap_or(1);
        if version > VERSION {
            return Err(Error::new(
                "ELOCKVERSION",
                format!("{file} has version {version}, and this npm reads 1 to {VERSION}"),
            ));
        }
        let is_own = document.fields.get(OWN_MARK) == Some(&json!(1));
        let mut lockfile = Self {
            name: json::text(&document.fields, "name").map(Into::into),
            layout: document.layout,
            had_conflict,
            is_own,
            ..Self::default()
        };
        match document.fields.remove("packages") {
            Some(Value::Object(packages)) => lockfile.read_packages(packages, root),
            _ => {
                lockfile.is_sparse = true;
                lockfile.read_nested("", document.fields.get("dependencies"), root);
            }
        }
        lockfile.entries.sort_by(|a, b| a.location.cmp(&b.location));
        Ok(lockfile)
    }

    fn read_packages(&mut self, packages: Object, root: &str) {
        for (location, record) in packages {
            let (Some((_, name)), true) = (tree::split_location(&location), record.is_object()) else {
                self.projects.insert(location, record);
                continue;
            };
            let Value::Object(record) = record else { continue };
            let is_bundled = record.get("inBundle") == Some(&json!(true));
            let origin = match json::text(&record, "resolved") {
                Some(target) if record.get("link") == Some(&json!(true)) => Origin::Folder(path::resolve(root, target)),
                None if !is_bundled && !record.contains_key("version") => Origin::Missing(None),
                address => origin(address, root),
            };
            self.entries.push(Entry { package: Rc::new(Package::new(name, record, origin)), location, is_bundled });
        }
        // A link that closes a ring of packages stands for the package that it leads to.
        for at in 0..self.entries.len() {
            let Some(folder) = self.entries[at].package.folder().filter(|folder| folder.contains("/node_modules/"))
            else {
                continue;
            };
            let location = path::relative(root, folder);
            if let Some(twin) = self.entries.iter().find(|entry| entry.location == location) {
                let mut package = Package::clone(&twin.package);
                (package.origin, package.integrity) = (Origin::Folder(folder.into()), None);
                self.entries[at].package = Rc::new(package);
            }
        }
    }

    /// Version 1, where `version` also stands for an alias, a path or an address.
    fn read_nested(&mut self, parent: &str, dependencies: Option<&Value>, root: &str) {
        for (name, record) in dependencies.and_then(Value::as_object).into_iter().flatten() {
            let version = record["version"].as_str().unwrap_or_default();
            let (own_name, version) = version.strip_prefix("npm:").map_or((name.as_str(), version), spec::split_name);
            let address = if version.contains(':') { Some(version) } else { record["resolved"].as_str() };
            let origin = origin(address, root);
            let location = tree::child_location(parent, name);
            let below =
                if let Origin::Folder(folder) = &origin { path::relative(root, folder) } else { location.clone() };
            self.read_nested(&below, record.get("dependencies"), root);
            let fields = [
                ("version", version.into()),
                ("integrity", record["integrity"].clone()),
                ("dependencies", record["requires"].clone()),
            ];
            let package =
                Package::new(own_name, fields.into_iter().map(|(key, value)| (key.into(), value)).collect(), origin);
            self.entries.push(Entry { location, package: Rc::new(package), is_bundled: record["bundled"] == true });
        }
    }

    /// Whether this is a sound lockfile that has the root and the linked folders as they are.
    pub fn describes_projects_of(&self, tree: &Tree) -> bool {
        !self.is_sparse
            && !self.had_conflict
            && tree.ids().filter(|&id| tree[id].role == Role::Project).all(|id| {
                let mut recorded =
                    self.projects.get(&*tree[id].location).and_then(Value::as_object).cloned().unwrap_or_default();
                recorded.retain(|key, _| !["dev", "devOptional", "optional", "peer"].contains(&key.as_str()));
                recorded == record(tree, id, Usage::default(), false)
            })
    }
}

fn origin(address: Option<&str>, root: &str) -> Origin {
    match address {
        Some(local) if local.starts_with("file:") => match Spec::parse_unnamed(local, root) {
            Ok(Spec::Archive(file)) => Origin::Archive(file),
            _ => Origin::Folder(path::resolve(root, &local["file:".len()..])),
        },
        Some(address) if !address.starts_with("http") => {
            Repository::parse(address).map_or(Origin::Remote(None), Origin::Git)
        }
        address => Origin::Remote(address.map(Into::into)),
    }
}

/// The packages of both sides of an unresolved merge. Resolving then sorts out which are needed.
fn merge_sides(text: &str, file: &str) -> Result<Document> {
    let side = |wanted: u8| {
        let mut section = b'>';
        let kept = text.split_inclusive('\n').filter(|line| {
            let marker = ["<<<<<<<", "|||||||", "=======", ">>>>>>>"].iter().find(|marker| line.starts_with(**marker));
            section = marker.map_or(section, |marker| marker.as_bytes()[0]);
            marker.is_none() && (section == b'>' || section == wanted)
        });
        Document::parse(&kept.collect::<String>(), file)
    };
    let (mut ours, mut theirs) = (side(b'<')?, side(b'=')?);
    if let (Some(Value::Object(ours)), Some(Value::Object(theirs))) =
        (ours.fields.get_mut("packages"), theirs.fields.remove("packages"))
    {
        ours.extend(theirs);
    }
    Ok(ours)
}

pub struct Writer<'a> {
    pub tree: &'a Tree,
    /// Leaves out the addresses of packages that come from a registry.
    pub omits_addresses: bool,
}

impl Writer<'_> {
    pub fn project_lockfile(&self) -> Value {
        self.write(self.tree.ids(), None)
    }

    /// The copy in `node_modules`, which lists what is really there.
    pub fn installed_lockfile(&self, installed: impl Iterator<Item = Id>) -> Value {
        self.write(installed.filter(|&id| id != ROOT), Some(OWN_MARK))
    }

    fn write(&self, ids: impl Iterator<Item = Id>, mark: Option<&str>) -> Value {
        let (tree, usages) = (self.tree, usage::usages(self.tree));
        let root = &tree[ROOT].item.package;
        let bundles: Vec<_> = root.bundled().filter_map(|name| tree.child(ROOT, name)).collect();
        let packed = usage::reachable(tree, &bundles, |_, _| true);
        let records = ids.filter_map(|id| {
            let mut record = record(tree, id, usages[id], self.omits_addresses);
            if tree[id].role == Role::Bundled || packed[id] && tree[id].item.package.folder().is_none() {
                record.insert("inBundle".into(), true.into());
            }
            (id != ROOT || !record.is_empty()).then(|| (tree[id].location.to_string(), Value::Object(record)))
        });
        let mut lockfile = json!({ "name": root.name, "lockfileVersion": VERSION, "requires": true });
        lockfile["packages"] = Value::Object(records.collect());
        root.get("version").inspect(|&version| lockfile["version"] = version.clone());
        mark.inspect(|&mark| lockfile[mark] = 1.into());
        arrange(&mut lockfile);
        lockfile
    }
}

fn record(tree: &Tree, id: Id, usage: Usage, omits_addresses: bool) -> Object {
    let (node, package) = (&tree[id], &tree[id].item.package);
    let mut record = Object::new();
    let mut put = |key: &str, value: Value| record.insert(key.into(), value);
    if let Some(folder) = package.folder().filter(|_| node.role != Role::Project) {
        put("resolved", path::relative(&tree.root, folder).into());
        put("link", true.into());
        return record;
    }
    let is_named_by_folder = package.name == path::package_name(&tree.folder(id));
    if !is_named_by_folder || id == ROOT && !package.is_nameless {
        put("name", package.name.as_str().into());
    }
    let is_from_registry = || tree.dependents(id).all(|(_, need)| matches!(need.spec, Spec::Registry { .. }));
    let address = match &package.origin {
        Origin::Remote(address) => address.clone().filter(|_| !omits_addresses || !is_from_registry()),
        Origin::Git(repository) => Some(repository.to_string()),
        Origin::Archive(file) => Some(format!("file:{}", path::relative(&tree.root, file))),
        Origin::Folder(_) | Origin::Missing(_) => None,
    };
    address.map(|address| put("resolved", address.into()));
    package.integrity.as_deref().map(|integrity| put("integrity", integrity.into()));
    let dev_optional = usage.dev_or_optional && !usage.dev && !usage.optional;
    let flags = [("dev", usage.dev), ("devOptional", dev_optional), ("optional", usage.optional), ("peer", usage.peer)];
    let flags = if usage.optional_peer { &[("extraneous", true)][..] } else { &flags };
    record.extend(flags.iter().copied().filter(|(_, is_set)| *is_set).map(|(key, _)| (key.into(), true.into())));
    record.extend(package.fields().map(|(key, value)| (key.clone(), value.clone())));
    record
}

/// Orders keys as npm does, at every depth: plain values before objects, a few known keys first.
fn arrange(value: &mut Value) {
    const FIRST: [&str; 8] =
        ["name", "version", "lockfileVersion", "resolved", "integrity", "requires", "packages", "dependencies"];
    let rank = |(key, value): &(String, Value)| {
        (value.is_object(), FIRST.iter().position(|first| first == key).unwrap_or(FIRST.len()))
    };
    match value {
        Value::Object(fields) => {
            json::sort_keys(fields, |a, b| rank(a).cmp(&rank(b)).then_with(|| json::collate(&a.0, &b.0)));
            fields.values_mut().for_each(arrange);
        }
        Value::Array(items) => items.iter_mut().for_each(arrange),
        _ => {}
    }
}
