//! Resolution for `require`.

use url::Url;

use super::esm::{path_of, split_package};
use super::{Entry, Failure, Package, Resolver, Result};
use crate::paths;

fn not_found(name: &str) -> Failure {
    Failure::new("MODULE_NOT_FOUND", format!("Cannot find module '{name}'"))
}

impl Resolver<'_> {
    /// Looks for `request` in each of the absolute `folders`.
    pub fn require(&self, request: &str, folders: &[String], extensions: &[String]) -> Result<Option<String>> {
        let means_folder = matches!(request.rsplit('/').next(), Some("" | "." | ".."));
        let is_bare = !request.starts_with('/') && !paths::is_relative(request);
        for folder in folders {
            if is_bare && !self.is_folder(folder) {
                continue;
            }
            if let Some((name, rest)) = split_package(request).filter(|_| is_bare)
                && let Some(package) = self.package(&paths::resolve(folder, name))?
                && package.exports.is_some()
            {
                let url = self.exported(&package, &format!(".{rest}"), None)?;
                return self.mapped_file(&url, &package, None).map(Some);
            }
            let path = paths::resolve(folder, request);
            let entry = self.probe(&path);
            let is_folder = matches!(entry, Entry::Folder);
            let mut found = match entry {
                _ if means_folder => None,
                Entry::File(file) => Some(file),
                _ => self.with_extension(&path, extensions),
            };
            if found.is_none() && is_folder {
                found = self.main_of(&path, request, extensions)?;
            }
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// What the package around the file `parent` says of `request`: a `#name`, or the package's own name.
    /// A built-in comes back with `node:`.
    pub fn require_in_scope(&self, request: &str, parent: &str) -> Result<Option<String>> {
        let Some(package) = self.scope(parent)? else { return Ok(None) };
        let own_subpath = package.name.as_deref().and_then(|name| request.strip_prefix(name));
        let url = match own_subpath.filter(|rest| rest.is_empty() || rest.starts_with('/')) {
            _ if request.starts_with('#') && package.imports.is_some() => self.imported(request, parent),
            Some(rest) if package.exports.is_some() => self.exported(&package, &format!(".{rest}"), Some(parent)),
            _ => return Ok(None),
        };
        let url =
            url.map_err(|failure| if failure.code == "ERR_MODULE_NOT_FOUND" { not_found(request) } else { failure })?;
        if url.scheme() == "node" {
            return Ok(Some(url.into()));
        }
        self.mapped_file(&url, &package, Some(parent)).map(Some)
    }

    /// A file that `exports` or `imports` names must exist as it is.
    fn mapped_file(&self, url: &Url, package: &Package, parent: Option<&str>) -> Result<String> {
        let path = path_of(url, url.as_str(), parent)?;
        self.file_at(&path).ok_or_else(|| not_found(&path).with("path", package.manifest()))
    }

    fn with_extension(&self, path: &str, extensions: &[String]) -> Option<String> {
        extensions.iter().find_map(|extension| self.file_at(&format!("{path}{extension}")))
    }

    fn main_of(&self, folder: &str, request: &str, extensions: &[String]) -> Result<Option<String>> {
        let index_of = |folder| self.with_extension(&paths::resolve(folder, "index"), extensions);
        let package = self.package(folder)?;
        let Some((package, main)) = package.as_ref().and_then(|package| Some((package, package.main.as_ref()?))) else {
            return Ok(index_of(folder));
        };
        let path = paths::resolve(folder, main);
        let found = self.file_at(&path).or_else(|| self.with_extension(&path, extensions)).or_else(|| index_of(&path));
        if found.is_some() {
            return Ok(found);
        }
        let manifest = package.manifest();
        let Some(index) = index_of(folder) else {
            let mut failure = not_found(&path).with("path", manifest).with("requestPath", request);
            failure.message += ". Please verify that the package.json has a valid \"main\" entry";
            return Err(failure);
        };
        let advice = "Please either fix that or report it to the module author";
        (self.warn)("DEP0128", format!("Invalid 'main' field in '{manifest}' of '{main}'. {advice}"));
        Ok(Some(index))
    }
}
