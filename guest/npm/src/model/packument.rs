//! A registry's document on all versions of one package. These run to megabytes, so one pass finds
//! where each version's text lies, and only the versions that are considered get parsed.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops;
use std::rc::Rc;

use base64::prelude::*;
use nodejs_semver::Version;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::package::{Origin, Package};
use super::platform::engine_objection;
use super::spec::{Wanted, parse_version};
use crate::error::{Error, Result};
use crate::json::{self, Object};

pub struct Packument {
    name: String,
    pub text: String,
    tags: Object,
    /// Highest first.
    releases: Vec<Release>,
}

struct Release {
    version: Version,
    span: ops::Range<usize>,
    package: OnceCell<Option<Rc<Package>>>,
}

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

#[derive(Deserialize)]
struct Outline<'a> {
    #[serde(rename = "dist-tags")]
    tags: Option<Object>,
    #[serde(borrow)]
    versions: Option<BTreeMap<Key<'a>, &'a RawValue>>,
    #[serde(borrow)]
    time: Option<&'a RawValue>,
}

impl Packument {
    /// Versions published after `before`, an ISO 8601 time, are left out.
    pub fn parse(name: &str, bytes: Vec<u8>, before: Option<&str>) -> Result<Self> {
        let broken = |cause: &dyn std::fmt::Display| {
            Error::new(
                "FETCH_ERROR",
                format!("invalid json response body: the registry's metadata for {name}: {cause}"),
            )
        };
        let text = String::from_utf8(bytes).map_err(|cause| broken(&cause))?;
        let outline: Outline =
            serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|cause| broken(&cause))?;
        let times: Option<Object> = before.and(outline.time).and_then(|times| serde_json::from_str(times.get()).ok());
        let versions = outline.versions.unwrap_or_default().into_iter();
        let mut releases: Vec<_> = versions
            .filter(|(key, _)| times.as_ref().and_then(|times| json::text(times, &key.0)) <= before)
            .filter_map(|(key, manifest)| {
                let start = manifest.get().as_ptr().addr() - text.as_ptr().addr();
                let span = start..start + manifest.get().len();
                Some(Release { version: parse_version(&key.0)?, span, package: OnceCell::new() })
            })
            .collect();
        releases.sort_by(|a, b| b.version.cmp(&a.version));
        Ok(Self { name: name.into(), tags: outline.tags.unwrap_or_default(), releases, text })
    }

    /// The version to install: the one with `default_tag` if it will do, and otherwise the highest,
    /// with those passed over that are deprecated or want another Node.
    pub fn pick(&self, wanted: &Wanted, default_tag: &str) -> Option<Rc<Package>> {
        let range = match wanted {
            Wanted::Exact(version) => return self.exactly(version),
            Wanted::Tag(tag) => {
                // The tagged version itself may have been left out as too recent.
                let tagged = self.tagged(tag)?;
                let earlier = |release: &&Release| release.version <= tagged && !release.version.is_prerelease();
                return self.exactly(&tagged).or_else(|| self.package(self.releases.iter().find(earlier)?));
            }
            Wanted::Any | Wanted::Range(_) => wanted.range()?,
        };
        let default = self.tagged(default_tag).filter(|version| *wanted == Wanted::Any || range.satisfies(version));
        let default = default.and_then(|version| self.exactly(&version));
        let flaws = |package: &Package| (engine_objection(package).is_some(), package.get("deprecated").is_some());
        if let Some(default) = default.clone().filter(|package| flaws(package) == (false, false)) {
            return Some(default);
        }
        let mut best: Option<Rc<Package>> = None;
        let matching = self.releases.iter().filter(|release| range.satisfies(&release.version));
        for package in matching.filter_map(|release| self.package(release)) {
            if flaws(&package) == (false, false) {
                return Some(package);
            }
            if best.as_ref().is_none_or(|best| flaws(&package) < flaws(best)) {
                best = Some(package);
            }
        }
        best.or(default)
    }

    pub fn is_empty(&self) -> bool {
        self.releases.is_empty()
    }

    fn tagged(&self, tag: &str) -> Option<Version> {
        parse_version(json::text(&self.tags, tag)?)
    }

    fn exactly(&self, version: &Version) -> Option<Rc<Package>> {
        self.package(&self.releases[self.releases.binary_search_by(|release| version.cmp(&release.version)).ok()?])
    }

    fn package(&self, release: &Release) -> Option<Rc<Package>> {
        let parse = || {
            let mut manifest: Object = serde_json::from_str(&self.text[release.span.clone()]).ok()?;
            let dist = manifest.remove("dist").unwrap_or_default();
            let field = |key: &str| dist.get(key)?.as_str();
            // Whatever the manifest claims, this is the package and version that it is listed as.
            manifest.remove("name");
            manifest.insert("version".into(), release.version.to_string().into());
            let mut package = Package::new(&self.name, manifest, Origin::Remote(field("tarball").map(Into::into)));
            package.integrity = field("integrity").map(Into::into).or_else(|| sha1_integrity(field("shasum")?));
            package.is_new = true;
            Some(Rc::new(package))
        };
        release.package.get_or_init(parse).clone()
    }
}

fn sha1_integrity(hex: &str) -> Option<String> {
    let bytes = (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(hex.get(at..at + 2)?, 16).ok());
    Some(format!("sha1-{}", BASE64_STANDARD.encode(bytes.collect::<Option<Vec<_>>>()?)))
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = r#"{
        "dist-tags": { "latest": "1.1.0", "next": "3.0.0-rc.1" },
        "time": { "1.0.0": "2020-01-01T00:00:00Z", "1.1.0": "2021-01-01T00:00:00Z" },
        "versions": {
            "1.0.0": { "dist": { "shasum": "00ff" } }, "1.1.0": {}, "1.2.0": {}, "junk": {}, "1.3.0": 7,
            "2.0.0": {}, "2.1.0": { "deprecated": "no" }, "2.2.0": { "engines": { "node": ">=99" } },
            "3.0.0-rc.1": {}
        }
    }"#;

    fn pick(wanted: &str, before: Option<&str>) -> Option<Rc<Package>> {
        Packument::parse("a", TEXT.into(), before).unwrap().pick(&Wanted::parse(wanted).unwrap(), "latest")
    }

    #[test]
    fn the_latest_tag_wins_then_the_highest_sound_version() {
        let cases = [("*", "1.1.0"), ("^1", "1.1.0"), ("^1.2", "1.2.0"), ("2", "2.0.0"), ("^2.1", "2.1.0")];
        for (wanted, expected) in cases.into_iter().chain([("2.2.0", "2.2.0"), ("next", "3.0.0-rc.1")]) {
            assert_eq!(pick(wanted, None).unwrap().version_text(), expected, "{wanted}");
        }
        assert!(pick(">=3", None).is_none() && pick("beta", None).is_none());
    }

    #[test]
    fn a_date_hides_later_versions() {
        let old = pick("latest", Some("2020-06-01")).unwrap();
        assert_eq!((old.version_text(), old.integrity.as_deref()), ("1.0.0", Some("sha1-AP8=")));
    }

    #[test]
    fn a_cut_document_is_an_error() {
        for length in 0..TEXT.len() {
            assert!(Packument::parse("a", TEXT[..length].into(), None).is_err());
        }
    }
}
