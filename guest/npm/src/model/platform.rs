//! Whether a package's `os`, `cpu`, `libc` and `engines` fields admit the sandbox.

use nodejs_semver::{Range, Version};

use super::package::Package;
use crate::json;
use crate::session::{NODE_VERSION, NPM_VERSION};

#[derive(Clone)]
pub struct Platform {
    pub os: String,
    pub cpu: String,
    pub libc: String,
}

impl Default for Platform {
    /// What the sandbox's Node says that it runs on.
    fn default() -> Self {
        Self { os: "linux".into(), cpu: "x64".into(), libc: "glibc".into() }
    }
}

impl Platform {
    /// Why the package does not run here, if so.
    pub fn objection(&self, package: &Package) -> Option<String> {
        [("os", &self.os), ("cpu", &self.cpu), ("libc", &self.libc)].into_iter().find_map(|(key, ours)| {
            let listed: Vec<_> = json::strings(package.get(key)).collect();
            let is_excluded = listed.iter().any(|entry| entry.strip_prefix('!') == Some(ours));
            let is_included = listed.iter().all(|entry| entry.starts_with('!'))
                || listed.iter().any(|entry| entry == ours || *entry == "any");
            (is_excluded || !is_included).then(|| format!("it wants {key} {}, and this is {ours}", listed.join(" or ")))
        })
    }
}

pub fn engine_objection(package: &Package) -> Option<String> {
    let engines = package.get("engines")?;
    [("node", NODE_VERSION), ("npm", NPM_VERSION)].into_iter().find_map(|(engine, ours)| {
        let wanted = engines.get(engine)?.as_str().filter(|wanted| !wanted.is_empty())?;
        let version = Version::parse(ours).ok()?;
        let fits = Range::parse(wanted).is_ok_and(|range| range.satisfies(&version));
        (!fits).then(|| format!("it wants {engine} {wanted}, and this is {ours}"))
    })
}
