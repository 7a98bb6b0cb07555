//! The `exports` and `imports` maps of a package.

use url::Url;

use super::failure::imported_from;
use super::package::Json;
use super::{Failure, Package, Resolver, Result};
use crate::paths;

const INVALID_TARGET: &str = "ERR_INVALID_PACKAGE_TARGET";

/// One request, and the key of the map that it matched.
struct Match<'a> {
    package: &'a Package,
    /// `exports` or `imports`.
    field: &'static str,
    request: &'a str,
    key: &'a str,
    /// What the key's `*` stands for.
    star: Option<&'a str>,
    importer: Option<&'a str>,
}

enum Outcome {
    Found(Url),
    /// The target is `null`.
    Excluded,
    /// No condition applies.
    Undecided,
}

/// The entry for `request`, and what its `*` stands for. Among patterns the longest prefix wins.
fn best_entry<'a>(map: &'a [(String, Json)], request: &'a str) -> Option<(&'a str, Option<&'a str>, &'a Json)> {
    if !request.contains('*')
        && !request.ends_with('/')
        && let Some((key, target)) = map.iter().rfind(|(key, _)| key == request)
    {
        return Some((key, None, target));
    }
    let matches = map.iter().rev().filter_map(|(key, target)| {
        let (prefix, suffix) = key.split_once('*').filter(|(_, suffix)| !suffix.contains('*'))?;
        let star = request.strip_prefix(prefix)?.strip_suffix(suffix).filter(|star| !star.is_empty())?;
        Some(((prefix.len(), key.len()), (key.as_str(), Some(star), target)))
    });
    matches.max_by_key(|(rank, _)| *rank).map(|(_, entry)| entry)
}

fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.split(['/', '\\'])
}

/// Whether the path could leave its package, or enter another.
fn has_forbidden_segment(path: &str) -> bool {
    segments(path)
        .map(paths::decode)
        .any(|name| name == "." || name == ".." || name.eq_ignore_ascii_case("node_modules"))
}

fn bad_config(package: &Package, importer: Option<&str>, reason: &str) -> Failure {
    let importer = importer.map(|path| format!(" while importing {}", paths::to_file_url(path))).unwrap_or_default();
    let message = format!("Invalid package config {}{importer}. {reason}", package.manifest());
    Failure::new("ERR_INVALID_PACKAGE_CONFIG", message)
}

pub(super) fn url_in(package: &Package, relative: &str) -> Option<Url> {
    Url::parse(&paths::to_file_url(&package.manifest())).ok()?.join(relative).ok()
}

impl Match<'_> {
    fn place(&self) -> String {
        format!("{}{}", self.package.manifest(), imported_from(self.importer))
    }

    fn bad_target(&self, target: &str) -> Failure {
        let (field, key, place) = (self.field, self.key, self.place());
        let shown = serde_json::Value::from(target);
        let subject = match key {
            "." => format!("main target {shown} defined"),
            _ => format!("target {shown} defined for '{key}'"),
        };
        let needs_dot = field == "exports" && !target.is_empty() && !target.starts_with("./");
        let advice = if needs_dot { "; targets must start with \"./\"" } else { "" };
        Failure::new(INVALID_TARGET, format!("Invalid \"{field}\" {subject} in the package config {place}{advice}"))
    }

    fn slash_warning(&self, expanded: &str, checked: &str) -> String {
        let is_double = checked.replace('\\', "/").contains("//");
        let fault = if is_double { "double slash" } else { "leading or trailing slash matching" };
        let matched = if self.request == self.key { String::new() } else { format!("matched to \"{}\" ", self.key) };
        format!(
            "Use of deprecated {fault} resolving \"{expanded}\" for module request \"{}\" {matched}in the \"{}\" \
             field module resolution of the package at {}.",
            self.request,
            self.field,
            self.place()
        )
    }
}

impl Resolver<'_> {
    /// `subpath` is `.` or starts with `./`.
    pub(super) fn exported(&self, package: &Package, subpath: &str, importer: Option<&str>) -> Result<Url> {
        let entry = match &package.exports {
            Some(Json::Object(map)) if map.iter().all(|(key, _)| key.starts_with('.')) => best_entry(map, subpath),
            Some(Json::Object(map)) if map.iter().any(|(key, _)| key.starts_with('.')) => {
                let reason = "\"exports\" cannot contain some keys starting with '.' and some not. The exports object \
                              must either be an object of package subpath keys or an object of main entry condition \
                              name keys only.";
                return Err(bad_config(package, importer, reason));
            }
            main => main.as_ref().filter(|_| subpath == ".").map(|main| (".", None, main)),
        };
        let place = || format!("{}{}", package.manifest(), imported_from(importer));
        if let Some((key, star, target)) = entry {
            if subpath.ends_with('/') {
                let message = format!(
                    "Use of deprecated trailing slash pattern mapping \"{subpath}\" in the \"exports\" field module \
                     resolution of the package at {}. Mapping specifiers ending in \"/\" is no longer supported.",
                    place()
                );
                (self.warn)("DEP0155", message);
            }
            let matched = Match { package, field: "exports", request: subpath, key, star, importer };
            if let Outcome::Found(url) = self.follow(&matched, target)? {
                return Ok(url);
            }
        }
        let message = match subpath {
            "." => format!("No \"exports\" main defined in {}", place()),
            _ => format!("Package subpath '{subpath}' is not defined by \"exports\" in {}", place()),
        };
        Err(Failure::new("ERR_PACKAGE_PATH_NOT_EXPORTED", message))
    }

    /// `name` starts with `#`.
    pub(super) fn imported(&self, name: &str, importer: &str) -> Result<Url> {
        if name == "#" || name.ends_with('/') {
            return Err(Failure::bad_specifier(name, "is not a valid internal imports specifier name", Some(importer)));
        }
        let scope = self.scope(importer)?;
        if let Some(package) = &scope
            && let Some(Json::Object(map)) = &package.imports
            && let Some((key, star, target)) = best_entry(map, name)
        {
            let matched = Match { package, field: "imports", request: name, key, star, importer: Some(importer) };
            if let Outcome::Found(url) = self.follow(&matched, target)? {
                return Ok(url);
            }
        }
        let package = scope.map(|package| format!(" in package {}", package.manifest())).unwrap_or_default();
        let message = format!("Package import specifier \"{name}\" is not defined{package} imported from {importer}");
        Err(Failure::new("ERR_PACKAGE_IMPORT_NOT_DEFINED", message))
    }

    fn follow(&self, matched: &Match<'_>, target: &Json) -> Result<Outcome> {
        match target {
            Json::Null => Ok(Outcome::Excluded),
            Json::Other(text) => Err(matched.bad_target(text)),
            Json::Text(path) => self.expand(matched, path).map(Outcome::Found),
            Json::List(choices) => {
                let mut last = Ok(if choices.is_empty() { Outcome::Excluded } else { Outcome::Undecided });
                for choice in choices {
                    match self.follow(matched, choice) {
                        Ok(Outcome::Undecided) => {}
                        Ok(Outcome::Excluded) => last = Ok(Outcome::Excluded),
                        Err(failure) if failure.code == INVALID_TARGET => last = Err(failure),
                        decided => return decided,
                    }
                }
                last
            }
            Json::Object(branches) => {
                if branches.iter().any(|(key, _)| key.parse::<u32>().is_ok_and(|index| index.to_string() == *key)) {
                    let reason = "\"exports\" cannot contain numeric property keys.";
                    return Err(bad_config(matched.package, matched.importer, reason));
                }
                let applying = branches.iter().filter(|(key, _)| key == "default" || self.conditions.contains(key));
                // As in a JavaScript object, a repeated key has its first place and its last value.
                let last_of = |key: &String| branches.iter().rfind(|(other, _)| other == key);
                let mut outcomes =
                    applying.filter_map(|(key, _)| last_of(key)).map(|(_, branch)| self.follow(matched, branch));
                outcomes.find(|outcome| !matches!(outcome, Ok(Outcome::Undecided))).unwrap_or(Ok(Outcome::Undecided))
            }
        }
    }

    fn expand(&self, matched: &Match<'_>, target: &str) -> Result<Url> {
        let expanded = matched.star.map_or_else(|| target.into(), |star| target.replace('*', star));
        let Some(inside) = target.strip_prefix("./") else {
            let is_bare = !target.starts_with("../") && !target.starts_with('/') && Url::parse(target).is_err();
            if matched.field == "imports" && is_bare {
                return self.bare(&expanded, &matched.package.manifest());
            }
            return Err(matched.bad_target(target));
        };
        if has_forbidden_segment(inside) {
            return Err(matched.bad_target(target));
        }
        let Match { key, field, request, importer, package, .. } = matched;
        if matched.star.is_some_and(has_forbidden_segment) {
            let reason = format!(
                "request is not a valid match in pattern \"{key}\" for the \"{field}\" resolution of {}",
                package.manifest()
            );
            return Err(Failure::bad_specifier(request, &reason, *importer));
        }
        for (part, checked) in [(Some(inside), expanded.as_str()), (matched.star, request)] {
            if part.is_some_and(|part| segments(part).any(str::is_empty)) {
                (self.warn)("DEP0166", matched.slash_warning(&expanded, checked));
            }
        }
        // The URL parser drops tabs and line breaks, which can hide a `..` from the checks above.
        url_in(package, &expanded)
            .filter(|url| paths::decode(url.path()).starts_with(&format!("{}/", package.folder)))
            .ok_or_else(|| matched.bad_target(target))
    }
}
