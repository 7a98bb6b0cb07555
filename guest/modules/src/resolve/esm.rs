//! Resolution for `import`.

use url::{Position, Url};

use super::subpaths::url_in;
use super::{Entry, Failure, Package, Resolver, Result};
use crate::paths;

/// Splits `@scope/name/sub` into the package's name and `/sub`.
pub(super) fn split_package(specifier: &str) -> Option<(&str, &str)> {
    let scope = if specifier.starts_with('@') { specifier.find('/')? + 1 } else { 0 };
    let (name, rest) = specifier.split_at(specifier[scope..].find('/').map_or(specifier.len(), |slash| scope + slash));
    (!name.starts_with('.') && !name.contains(['%', '\\'])).then_some((name, rest))
}

/// The path of a `file:` URL.
pub(super) fn path_of(url: &Url, shown: &str, importer: Option<&str>) -> Result<String> {
    let escaped = url.path().as_bytes();
    if escaped.windows(3).any(|part| part.eq_ignore_ascii_case(b"%2f") || part.eq_ignore_ascii_case(b"%5c")) {
        return Err(Failure::bad_specifier(shown, "must not include encoded \"/\" or \"\\\" characters", importer));
    }
    if url.host().is_some() {
        let message = "File URL host must be \"localhost\" or empty on linux";
        return Err(Failure::new("ERR_INVALID_FILE_URL_HOST", message.into()));
    }
    Ok(paths::decode(url.path()))
}

impl Resolver<'_> {
    /// The URL of the module that `specifier` means in the module at the URL `parent`.
    pub fn import(&self, specifier: &str, parent: &str) -> Result<String> {
        let unsupported = || {
            let message = format!(
                "Failed to resolve module specifier \"{specifier}\" from \"{parent}\": Invalid relative URL or base \
                 scheme is not hierarchical."
            );
            Failure::new("ERR_UNSUPPORTED_RESOLVE_REQUEST", message)
        };
        let base = Url::parse(parent).ok();
        let parent_path = base.as_ref().filter(|base| base.scheme() == "file").map(|base| paths::decode(base.path()));
        let url = if specifier.starts_with('/') || paths::is_relative(specifier) {
            base.and_then(|base| base.join(specifier).ok()).ok_or_else(unsupported)?
        } else if let Ok(url) = Url::parse(specifier) {
            url
        } else {
            let importer = parent_path.as_deref().ok_or_else(unsupported)?;
            let found = match specifier.starts_with('#') {
                true => self.imported(specifier, importer),
                false => self.bare(specifier, importer),
            };
            found.map_err(|failure| failure.while_importing(specifier, importer))?
        };
        if url.scheme() != "file" {
            return Ok(url.into());
        }
        let importer = parent_path.as_deref().unwrap_or(parent);
        let path = path_of(&url, url.path(), Some(importer))?;
        let failure = match self.probe(&path) {
            Entry::File(file) => return Ok(paths::to_file_url(&file) + &url[Position::AfterPath..]),
            Entry::Missing if !path.ends_with('/') => Failure::not_found("module", &path, importer),
            _ => Failure::new(
                "ERR_UNSUPPORTED_DIR_IMPORT",
                format!("Directory import '{path}' is not supported resolving ES modules imported from {importer}"),
            ),
        };
        Err(failure.with("url", url))
    }

    /// The folder of the package that a bare `specifier` names, seen from the file `importer`.
    pub fn package_folder(&self, specifier: &str, importer: &str) -> Result<String> {
        let bad_name = || Failure::bad_specifier(specifier, "is not a valid package name", Some(importer));
        let (name, _) = split_package(specifier).ok_or_else(bad_name)?;
        if let Some(own) =
            self.scope(importer)?.filter(|own| own.exports.is_some() && own.name.as_deref() == Some(name))
        {
            return Ok(own.folder.clone());
        }
        paths::ancestors(importer)
            .map(|folder| format!("{folder}/node_modules/{name}"))
            .find(|folder| self.cache.packages.borrow().contains_key(folder) || self.is_folder(folder))
            .ok_or_else(|| Failure::not_found("package", name, importer))
    }

    pub(super) fn bare(&self, specifier: &str, importer: &str) -> Result<Url> {
        let parse = |url: &str| Url::parse(url).map_err(|_| Failure::not_found("package", specifier, importer));
        if (self.is_builtin)(specifier) {
            return parse(&format!("node:{specifier}"));
        }
        let folder = self.package_folder(specifier, importer)?;
        let rest = split_package(specifier).map_or("", |(_, rest)| rest);
        match self.package(&folder)? {
            Some(package) if package.exports.is_some() => self.exported(&package, &format!(".{rest}"), Some(importer)),
            _ if !rest.is_empty() => parse(&(paths::to_file_url(&folder) + rest)),
            Some(package) => self.guess_main(&package, importer),
            None => self.guess_main(&Package::parse(&folder, b"{}")?, importer),
        }
    }

    /// The entry of a package without `exports`, for which `import` still tries extensions.
    fn guess_main(&self, package: &Package, importer: &str) -> Result<Url> {
        const ENDINGS: [&str; 7] = ["", ".js", ".json", ".node", "/index.js", "/index.json", "/index.node"];
        let folder = &package.folder;
        let from_main = package.main.iter().flat_map(|main| {
            ENDINGS.map(|ending| (format!("{}{main}{ending}", if main.starts_with('/') { "" } else { "./" }), ending))
        });
        let indexes = ENDINGS[4..].iter().map(|&ending| (format!(".{ending}"), ending));
        for (guess, ending) in from_main.chain(indexes) {
            let Some(url) = url_in(package, &guess) else { continue };
            let path = paths::decode(url.path());
            if self.file_at(&path).is_none() {
                continue;
            }
            if ending.ends_with(".js") && package.module_type.as_deref() == Some("module") {
                let found = path.strip_prefix(folder).unwrap_or(&path).trim_start_matches('/');
                let message = match &package.main {
                    Some(main) => format!(
                        "Package {folder}/ has a \"main\" field set to \"{main}\", excluding the full filename and \
                         extension to the resolved file at \"{found}\", imported from {importer}.\n Automatic \
                         extension resolution of the \"main\" field is deprecated for ES modules."
                    ),
                    None => format!(
                        "No \"main\" or \"exports\" field defined in the package.json for {folder}/ resolving the \
                         main entry point \"{found}\", imported from {importer}.\nDefault \"index\" lookups for the \
                         main are deprecated for ES modules."
                    ),
                };
                (self.warn)("DEP0151", message);
            }
            return Ok(url);
        }
        let expected = paths::resolve(folder, package.main.as_deref().unwrap_or("index.js"));
        Err(Failure::not_found("package", &expected, importer))
    }
}
