//! One version of a package: the part of its manifest that a lockfile records, and where it comes from.

use std::cell::OnceCell;

use nodejs_semver::Version;
use serde_json::{Value, json};

use super::git::Repository;
use super::spec::parse_version;
use crate::error::Error;
use crate::json::{self, Object};
use crate::path;

const RECORDED: [&str; 19] = [
    "acceptDependencies",
    "bin",
    "bundleDependencies",
    "cpu",
    "dependencies",
    "deprecated",
    "devDependencies",
    "engines",
    "funding",
    "hasInstallScript",
    "hasShrinkwrap",
    "libc",
    "license",
    "optionalDependencies",
    "os",
    "peerDependencies",
    "peerDependenciesMeta",
    "version",
    "workspaces",
];

/// What abbreviated metadata may leave out, and the unpacked package then tells.
const LEARNED: [&str; 4] = ["bin", "hasInstallScript", "libc", "license"];

pub const INSTALL_SCRIPTS: [&str; 3] = ["preinstall", "install", "postinstall"];

#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    /// A download, from the registry by name and version if there is no address.
    Remote(Option<String>),
    Git(Repository),
    /// The absolute path of a tarball.
    Archive(String),
    /// A folder that is linked to.
    Folder(String),
    /// It could not be found, in this run if there is an error. Only an optional package may stay so.
    Missing(Option<Error>),
}

#[derive(Clone, Debug)]
pub struct Package {
    pub name: String,
    /// Its manifest has no name, so `name` is its folder's.
    pub is_nameless: bool,
    pub version: Option<Version>,
    pub origin: Origin,
    pub integrity: Option<String>,
    /// It was looked up in this run, so no lockfile has said yet what its tarball holds.
    pub is_new: bool,
    fields: Object,
    learned: OnceCell<Object>,
}

impl Package {
    /// From a `package.json`, a registry's copy of one, or a lockfile's entry. `name` is the fallback.
    pub fn new(name: &str, mut manifest: Object, origin: Origin) -> Self {
        let is_nameless = !manifest.contains_key("name");
        let name = json::text(&manifest, "name").unwrap_or(name).to_owned();
        let integrity = json::text(&manifest, "integrity").map(Into::into);
        normalize(&name, &mut manifest);
        let is_linked = matches!(origin, Origin::Folder(_));
        manifest.retain(|key, value| {
            RECORDED.contains(&key.as_str()) && has_content(value) && (is_linked || key != "devDependencies")
        });
        let version = json::text(&manifest, "version").and_then(parse_version);
        Self {
            name,
            is_nameless,
            version,
            origin,
            integrity,
            is_new: false,
            fields: manifest,
            learned: OnceCell::new(),
        }
    }

    pub fn missing(name: &str, error: Error) -> Self {
        Self::new(name, Object::new(), Origin::Missing(Some(error)))
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.fields.get(key).or_else(|| self.learned.get()?.get(key))
    }

    pub fn fields(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.fields.iter().chain(self.learned.get().into_iter().flatten())
    }

    pub fn learn_from(&self, unpacked: &Package) {
        let news = unpacked.fields().filter(|(key, _)| LEARNED.contains(&key.as_str()) && self.get(key).is_none());
        let _ = self.learned.set(news.map(|(key, value)| (key.clone(), value.clone())).collect());
    }

    pub fn version_text(&self) -> &str {
        json::text(&self.fields, "version").unwrap_or_default()
    }

    /// `name@version`.
    pub fn id(&self) -> String {
        format!("{}@{}", self.name, self.version_text())
    }

    pub fn folder(&self) -> Option<&str> {
        if let Origin::Folder(folder) = &self.origin { Some(folder) } else { None }
    }

    pub fn is_missing(&self) -> bool {
        matches!(self.origin, Origin::Missing(_))
    }

    /// Each command's name, and its file inside the package.
    pub fn commands(&self) -> impl Iterator<Item = (&str, &str)> {
        json::pairs(self.get("bin"))
    }

    pub fn bundled(&self) -> impl Iterator<Item = &str> {
        json::strings(self.get("bundleDependencies"))
    }

    /// Whether the two have the same contents, as far as both say.
    pub fn is_same(&self, other: &Self) -> bool {
        if let (Some(ours), Some(theirs)) = (&self.integrity, &other.integrity) {
            let algorithm = |hash: &str| hash.split('-').next().map(str::to_owned);
            if ours == theirs || algorithm(ours) == algorithm(theirs) {
                return ours.split(' ').next() == theirs.split(' ').next();
            }
        }
        match (&self.origin, &other.origin) {
            (Origin::Remote(_), Origin::Remote(_)) => self.name == other.name && self.version == other.version,
            (ours, theirs) => ours == theirs && !self.is_missing(),
        }
    }
}

fn has_content(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => false,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
        _ => true,
    }
}

/// Brings each field that has several spellings into the one that a lockfile uses.
fn normalize(name: &str, manifest: &mut Object) {
    let has_script = |scripts: &Value| INSTALL_SCRIPTS.iter().any(|event| scripts.get(event).is_some_and(has_content));
    if manifest.get("scripts").is_some_and(has_script) {
        manifest.insert("hasInstallScript".into(), true.into());
    }
    if let Some(flag) = manifest.remove("_hasShrinkwrap") {
        manifest.insert("hasShrinkwrap".into(), flag);
    }
    if let Some(bundled) = manifest.remove("bundleDependencies").or_else(|| manifest.remove("bundledDependencies")) {
        let names: Value = match &bundled {
            Value::Bool(true) => json::pairs(manifest.get("dependencies")).map(|(name, _)| name).collect(),
            Value::Object(_) => json::pairs(Some(&bundled)).map(|(name, _)| name).collect(),
            _ => json::strings(Some(&bundled)).collect(),
        };
        manifest.insert("bundleDependencies".into(), names);
    }
    let optional = manifest.get("optionalDependencies").cloned();
    if let (Some(optional), Some(Value::Object(required))) = (optional, manifest.get_mut("dependencies")) {
        required.retain(|name, _| optional.get(name).is_none());
    }
    if let Some(funding) = manifest.get_mut("funding").filter(|funding| funding.is_string()) {
        *funding = json!({ "url": funding });
    }
    if let Some(license) = manifest.get_mut("license").filter(|license| license.get("type").is_some()) {
        *license = license["type"].take();
    }
    if let Some(bin) = manifest.get_mut("bin") {
        let declared: Vec<_> = match &*bin {
            Value::String(file) => vec![(name, file.as_str())],
            Value::Array(_) => json::strings(Some(bin)).map(|file| (file, file)).collect(),
            _ => json::pairs(Some(bin)).collect(),
        };
        // Neither a command's name nor its file may lead out of its folder.
        let confined = declared.into_iter().filter_map(|(command, file)| {
            let command = path::file_name(&path::confine(&command.replace(':', "/"))).to_owned();
            let file = path::confine(file);
            (!command.is_empty() && !file.is_empty()).then_some((command, file))
        });
        *bin = confined.collect();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn package(manifest: Value) -> Package {
        Package::new("@s/a", serde_json::from_value(manifest).unwrap(), Origin::Remote(None))
    }

    #[test]
    fn commands_stay_inside_the_package() {
        assert_eq!(package(json!({ "bin": "./cli.js" })).commands().collect::<Vec<_>>(), [("a", "cli.js")]);
        let odd = package(json!({ "bin": { "../../x": "../../etc/y", "..": "z" } }));
        assert_eq!(odd.commands().collect::<Vec<_>>(), [("x", "etc/y")]);
    }

    #[test]
    fn fields_of_the_wrong_type_do_no_harm() {
        for value in [json!(null), json!(1), json!("x"), json!([1]), json!({ "a": {} }), json!(true)] {
            let manifest = RECORDED.iter().chain(&["name", "scripts"]).map(|key| (*key, value.clone())).collect();
            assert_eq!(package(manifest).version, None);
        }
    }
}
