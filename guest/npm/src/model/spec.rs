//! What a dependency asks for: the text after its name in `package.json` or on the command line.

use nodejs_semver::{Range, Version};

use super::git::Repository;
use super::package::{Origin, Package};
use crate::error::{Error, Result};
use crate::path;

#[derive(Clone, Debug, PartialEq)]
pub enum Spec {
    /// `alias` is the package's own name, where it is installed under another.
    Registry {
        alias: Option<String>,
        wanted: Wanted,
    },
    Url(String),
    Git(Repository),
    /// The absolute path of a tarball.
    Archive(String),
    Folder(String),
    /// An error only once something has to be installed for it.
    Invalid(Error),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Wanted {
    /// Unlike the range `*`, this is content with a prerelease.
    Any,
    Exact(Version),
    Range(Range),
    Tag(String),
}

impl Wanted {
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        if text.is_empty() || text == "*" {
            return Ok(Self::Any);
        }
        if let Some(version) = parse_version(text) {
            return Ok(Self::Exact(version));
        }
        match Range::parse(text) {
            Ok(range) => Ok(Self::Range(range)),
            Err(_) if is_url_safe(text) => Ok(Self::Tag(text.into())),
            Err(_) => Err(Error::new("EINVALIDTAGNAME", format!("\"{text}\" is not a version, a range or a tag"))),
        }
    }

    /// The versions asked for, if the text alone says which.
    pub fn range(&self) -> Option<Range> {
        match self {
            Self::Any => Some(Range::any()),
            Self::Exact(version) => Range::parse(version.to_string()).ok(),
            Self::Range(range) => Some(range.clone()),
            Self::Tag(_) => None,
        }
    }
}

pub fn parse_version(text: &str) -> Option<Version> {
    let text = text.trim().trim_start_matches(['=', 'v', ' ']);
    // The parser stops at a space, where a range goes on.
    if text.contains([' ', '|']) { None } else { Version::parse(text).ok() }
}

impl Spec {
    /// `folder` is what a relative path starts from.
    pub fn parse(name: &str, text: &str, folder: &str) -> Self {
        check_name(name).and_then(|()| Self::parse_unnamed(text, folder)).unwrap_or_else(Self::Invalid)
    }

    pub fn parse_unnamed(text: &str, folder: &str) -> Result<Self> {
        let local = |file: &str| {
            let file = path::resolve(folder, &file.replace('\\', "/"));
            Ok(if is_archive_name(&file) { Self::Archive(file) } else { Self::Folder(file) })
        };
        if let Some(file) = text.strip_prefix("file:") {
            return local(file);
        }
        if text.starts_with(['.', '/']) {
            return local(text);
        }
        if let Some(aliased) = text.strip_prefix("npm:") {
            let (name, wanted) = split_name(aliased);
            check_name(name)?;
            return Ok(Self::Registry { alias: Some(name.into()), wanted: Wanted::parse(wanted)? });
        }
        if let Some(repository) = Repository::parse(text) {
            return Ok(Self::Git(repository));
        }
        match text.split_once(':') {
            Some(("http" | "https", _)) => Ok(Self::Url(text.into())),
            Some((scheme, _)) => {
                Err(Error::new("EUNSUPPORTEDPROTOCOL", format!("Unsupported URL Type \"{scheme}:\": {text}")))
            }
            None if text.contains('/') || is_archive_name(text) => local(text),
            None => Ok(Self::Registry { alias: None, wanted: Wanted::parse(text)? }),
        }
    }

    pub fn accepts(&self, package: &Package) -> bool {
        match (self, &package.origin) {
            (_, Origin::Missing(_)) => false,
            (Self::Registry { alias: Some(name), .. }, _) if *name != package.name => false,
            (Self::Registry { wanted, .. }, origin) => match wanted {
                Wanted::Any => true,
                Wanted::Exact(version) => package.version.as_ref() == Some(version),
                Wanted::Range(range) => package.version.as_ref().is_some_and(|version| range.satisfies(version)),
                Wanted::Tag(_) => matches!(origin, Origin::Remote(_)),
            },
            (Self::Url(wanted), Origin::Remote(address)) => address.as_ref() == Some(wanted),
            (Self::Git(wanted), Origin::Git(found)) => wanted.accepts(found, package.version.as_ref()),
            (Self::Archive(wanted), Origin::Archive(found)) | (Self::Folder(wanted), Origin::Folder(found)) => {
                wanted == found
            }
            _ => false,
        }
    }
}

/// Splits `name@rest` at the `@` that does not begin a scope.
pub fn split_name(text: &str) -> (&str, &str) {
    match text.match_indices('@').find(|(at, _)| *at > 0) {
        Some((at, _)) => (&text[..at], &text[at + 1..]),
        None => (text, ""),
    }
}

/// Splits a command-line word into the package name that it starts with, if any, and the spec.
pub fn split_argument(word: &str) -> (Option<&str>, &str) {
    let (name, rest) = split_name(word);
    let is_scp_address = name == "git" && rest.contains(':') && !rest.starts_with("npm:");
    let is_location = name.starts_with('.') || name.contains([':', '/']) || is_archive_name(name) || is_scp_address;
    if is_location && !name.starts_with('@') { (None, word) } else { (Some(name), rest) }
}

/// A name that passes is also safe as a folder below `node_modules`.
pub fn check_name(name: &str) -> Result<()> {
    let is_part = |part: &str| !part.is_empty() && !part.starts_with('.') && is_url_safe(part);
    let is_valid = match name.strip_prefix('@') {
        Some(scoped) => scoped.split_once('/').is_some_and(|(scope, name)| is_part(scope) && is_part(name)),
        None => is_part(name) && !name.starts_with('_') && name != "node_modules",
    };
    if is_valid { Ok(()) } else { Err(Error::new("EINVALIDPACKAGENAME", format!("Invalid package name \"{name}\""))) }
}

fn is_url_safe(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.!~*'()".contains(&byte))
}

fn is_archive_name(name: &str) -> bool {
    [".tgz", ".tar.gz", ".tar"].iter().any(|ending| name.to_ascii_lowercase().ends_with(ending))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kind(text: &str) -> String {
        match Spec::parse("a", text, "/app") {
            Spec::Registry { alias, wanted } => {
                let wanted = format!("{wanted:?}");
                format!("{}{}", alias.unwrap_or_default(), wanted.split('(').next().unwrap())
            }
            Spec::Git(repository) => repository.to_string(),
            Spec::Invalid(error) => error.code,
            other => format!("{other:?}"),
        }
    }

    #[test]
    fn each_form_is_told_apart() {
        for (text, expected) in [
            ("", "Any"),
            ("=v1.2.3", "Exact"),
            ("1.2.3-beta.1+build", "Exact"),
            ("1.2", "Range"),
            ("1.2.x", "Range"),
            ("1.2.3 - 2", "Range"),
            ("1.2.3||2.0.0", "Range"),
            ("next", "Tag"),
            ("npm:@s/b@^1", "@s/bRange"),
            ("npm:b", "bAny"),
            ("file:../b", "Folder(\"/b\")"),
            ("vendor/x/b.tgz", "Archive(\"/app/vendor/x/b.tgz\")"),
            ("ada/b#v1", "git+ssh://git@github.com/ada/b.git#v1"),
            ("http://localhost/b.tgz", "Url(\"http://localhost/b.tgz\")"),
            ("workspace:*", "EUNSUPPORTEDPROTOCOL"),
            ("no such", "EINVALIDTAGNAME"),
        ] {
            assert_eq!(kind(text), expected, "{text}");
        }
    }

    #[test]
    fn an_argument_may_start_with_a_name() {
        assert_eq!(split_argument("@s/a@npm:@t/b@1"), (Some("@s/a"), "npm:@t/b@1"));
        assert_eq!(split_argument("a"), (Some("a"), ""));
        for word in ["./a", "a.tgz", "ada/b", "git@github.com:ada/b", "http://u@localhost/a"] {
            assert_eq!(split_argument(word), (None, word));
        }
    }

    #[test]
    fn no_valid_name_leaves_node_modules() {
        for name in ["", "..", ".bin", "a/b", "@a/..", "@../a", "@a/b/c", "a\\b", "node_modules"] {
            assert!(check_name(name).is_err(), "{name}");
        }
    }
}
