//! Adds dependencies to `package.json`, and takes them out.

use serde_json::{Value, json};

use crate::config::Config;
use crate::json::{self, Object};
use crate::model::package::Package;
use crate::model::spec::{Spec, Wanted};
use crate::path;

const PRODUCTION: &str = "dependencies";
const DEVELOPMENT: &str = "devDependencies";
const OPTIONAL: &str = "optionalDependencies";
const PEER: &str = "peerDependencies";

/// In the order in which one counts if a name is in several.
const SECTIONS: [&str; 4] = [DEVELOPMENT, OPTIONAL, PRODUCTION, PEER];

fn section_of(manifest: &Object, name: &str) -> Option<&'static str> {
    SECTIONS.into_iter().find(|section| manifest.get(*section).is_some_and(|listed| listed.get(name).is_some()))
}

pub fn spec_of<'a>(manifest: &'a Object, name: &str) -> Option<&'a str> {
    manifest[section_of(manifest, name)?][name].as_str()
}

/// Lists `name` in the section that the settings choose, or else where it is already.
pub fn set(manifest: &mut Object, config: &Config, name: &str, spec: &str) {
    let switches =
        [("save-dev", DEVELOPMENT), ("save-optional", OPTIONAL), ("save-peer", PEER), ("save-prod", PRODUCTION)];
    let chosen = switches.into_iter().find(|(key, _)| config.is_on(key)).map(|(_, section)| section);
    let section = chosen.or(section_of(manifest, name)).unwrap_or(PRODUCTION);
    // A peer that is also needed for development is the one pair that goes together.
    let is_companion = |other: &str| [section, other] == [DEVELOPMENT, PEER] || [section, other] == [PEER, DEVELOPMENT];
    for other in SECTIONS.into_iter().filter(|other| *other != section && !is_companion(other)) {
        unlist(manifest, other, name);
    }
    let listed = manifest.entry(section).or_insert_with(|| json!({}));
    let mut entries = listed.as_object_mut().map(std::mem::take).unwrap_or_default();
    entries.insert(name.into(), spec.into());
    json::sort_keys(&mut entries, |a, b| json::collate(&a.0, &b.0));
    *listed = entries.into();
    if config.is_on("save-bundle") {
        let mut names: Vec<_> =
            json::strings(manifest.get("bundleDependencies")).filter(|other| *other != name).chain([name]).collect();
        names.sort_by(|a, b| json::collate(a, b));
        manifest.insert("bundleDependencies".into(), json!(names));
    }
}

pub fn remove(manifest: &mut Object, name: &str) {
    SECTIONS
        .into_iter()
        .chain(["peerDependenciesMeta", "bundleDependencies"])
        .for_each(|section| unlist(manifest, section, name));
}

fn unlist(manifest: &mut Object, section: &str, name: &str) {
    let was_last = match manifest.get_mut(section) {
        Some(Value::Object(listed)) => listed.shift_remove(name).is_some() && listed.is_empty(),
        Some(Value::Array(listed)) => listed.extract_if(.., |listed| listed == name).count() > 0 && listed.is_empty(),
        _ => false,
    };
    if was_last {
        manifest.shift_remove(section);
    }
}

/// How the manifest in `folder` writes a spec that the user typed as `text`.
pub fn written(spec: &Spec, text: &str, folder: &str) -> String {
    match spec {
        Spec::Archive(file) | Spec::Folder(file) => format!("file:{}", path::relative(folder, file)),
        Spec::Git(repository) => repository.saved(),
        _ if text.is_empty() => "*".into(),
        _ => text.into(),
    }
}

/// What is saved for a registry spec once `package` has met it: a range from that version on, unless
/// that would allow more than was asked for.
pub fn saved(config: &Config, spec: &Spec, package: &Package) -> Option<String> {
    let Spec::Registry { alias, wanted } = spec else { return None };
    let prefix = if config.is_on("save-exact") { "" } else { config.get("save-prefix").unwrap_or("^") };
    let range = format!("{prefix}{}", package.version.as_ref()?);
    if let Wanted::Range(asked) = wanted {
        Wanted::parse(&range).ok()?.range().filter(|range| asked.allows_all(range))?;
    }
    // A global package is held to no range, so that `npm update -g` takes the latest.
    let range = if config.is_on("global") { "*".into() } else { range };
    Some(alias.as_ref().map(|name| format!("npm:{name}@")).unwrap_or_default() + &range)
}
