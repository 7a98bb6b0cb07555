//! Git repositories. The sandbox has no git, so only those whose host serves archives can be installed.

use std::fmt;

use nodejs_semver::{Range, Version};

use super::spec::parse_version;
use crate::error::{Error, Result};

/// Each host's shorthand and domain.
const HOSTS: [(&str, &str); 3] = [("github", "github.com"), ("gitlab", "gitlab.com"), ("bitbucket", "bitbucket.org")];

#[derive(Clone, Debug, PartialEq)]
pub struct Repository {
    place: Place,
    /// What follows the `#`: a commit, branch, tag or `semver:RANGE`. Empty for the default branch.
    pub revision: String,
}

#[derive(Clone, Debug, PartialEq)]
enum Place {
    Hosted { shorthand: &'static str, domain: &'static str, project: String },
    Elsewhere(String),
}

impl Repository {
    pub fn parse(text: &str) -> Option<Self> {
        let (address, revision) = text.split_once('#').unwrap_or((text, ""));
        let is_git = ["git+", "git:", "git@", "ssh:"].iter().any(|start| address.starts_with(start));
        let place = Self::hosted(address).or_else(|| is_git.then(|| Place::Elsewhere(address.into())))?;
        Some(Self { place, revision: revision.into() })
    }

    fn hosted(address: &str) -> Option<Place> {
        let bare = address.split_once("://").map_or(address, |(_, rest)| rest);
        let bare = bare.split_once('@').filter(|_| address.contains(':')).map_or(bare, |(_, rest)| rest);
        let (host, project) = if address.contains(':') { bare.split_once([':', '/'])? } else { ("github", address) };
        let (shorthand, domain) = HOSTS.into_iter().find(|(short, long)| host == *short || host == *long)?;
        let project = project.trim_end_matches('/').trim_end_matches(".git");
        let is_plain = |part: &str| {
            !matches!(part, "" | "-") && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
        };
        let depth = project.split('/').count();
        let is_project = project.split('/').all(is_plain)
            && (depth == 2 || depth > 2 && shorthand == "gitlab")
            && ![".tgz", ".tar.gz"].iter().any(|ending| project.ends_with(ending));
        is_project.then(|| Place::Hosted { shorthand, domain, project: project.into() })
    }

    pub fn at(&self, revision: &str) -> Self {
        Self { place: self.place.clone(), revision: revision.into() }
    }

    pub fn is_at_commit(&self) -> bool {
        self.revision.len() >= 40 && self.revision.bytes().all(|byte| byte.is_ascii_hexdigit())
    }

    pub fn range(&self) -> Option<Range> {
        Range::parse(self.revision.strip_prefix("semver:")?).ok()
    }

    pub fn accepts(&self, found: &Self, version: Option<&Version>) -> bool {
        self.place == found.place
            && (!self.is_at_commit() || self.revision == found.revision)
            && self.range().is_none_or(|range| version.is_some_and(|version| range.satisfies(version)))
    }

    /// How `package.json` names it.
    pub fn saved(&self) -> String {
        match &self.place {
            Place::Hosted { shorthand, project, .. } => format!("{shorthand}:{project}{}", self.fragment()),
            Place::Elsewhere(_) => self.to_string(),
        }
    }

    pub fn archive_address(&self) -> Result<String> {
        let (shorthand, domain, project) = self.host()?;
        let revision = if self.revision.is_empty() { "HEAD" } else { &self.revision };
        Ok(match shorthand {
            "github" => format!("https://codeload.{domain}/{project}/tar.gz/{revision}"),
            "gitlab" => format!("https://{domain}/{project}/-/archive/{revision}/archive.tar.gz"),
            _ => format!("https://{domain}/{project}/get/{revision}.tar.gz"),
        })
    }

    /// Where git's own protocol lists the branches and tags.
    pub fn references_address(&self) -> Result<String> {
        let (_, domain, project) = self.host()?;
        Ok(format!("https://{domain}/{project}.git/info/refs?service=git-upload-pack"))
    }

    fn host(&self) -> Result<(&str, &str, &str)> {
        match &self.place {
            Place::Hosted { shorthand, domain, project } => Ok((shorthand, domain, project)),
            Place::Elsewhere(address) => {
                Err(Error::new("ENOGIT", format!("{address} needs git, which the sandbox lacks")).with_line(
                    "Repositories on GitHub, GitLab and Bitbucket work, and so does the address of a tarball.",
                ))
            }
        }
    }

    fn fragment(&self) -> String {
        if self.revision.is_empty() { String::new() } else { format!("#{}", self.revision) }
    }
}

/// How a lockfile names it.
impl fmt::Display for Repository {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.place {
            Place::Hosted { domain, project, .. } => write!(out, "git+ssh://git@{domain}/{project}.git")?,
            Place::Elsewhere(address) => out.write_str(address)?,
        }
        out.write_str(&self.fragment())
    }
}

/// The tag with the highest version in `range`, from the listing at `references_address`.
pub fn best_tag<'a>(listing: &'a str, range: &Range) -> Option<&'a str> {
    let tags = listing.lines().filter_map(|line| line.split_once(" refs/tags/")?.1.split(['\0', '^']).next());
    let versions = tags.filter_map(|tag| Some((parse_version(tag)?, tag)));
    versions.filter(|(version, _)| range.satisfies(version)).max().map(|(_, tag)| tag)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_names_one_repository() {
        for text in
            ["a/b", "github:a/b", "git@github.com:a/b.git", "git+https://github.com/a/b.git", "https://github.com/a/b"]
        {
            assert_eq!(Repository::parse(&format!("{text}#c")).unwrap().saved(), "github:a/b#c");
        }
        assert_eq!(Repository::parse("https://github.com/a/b/archive/v1.tar.gz"), None);
        assert_eq!(Repository::parse("git://localhost/a").unwrap().archive_address().unwrap_err().code, "ENOGIT");
    }

    #[test]
    fn a_range_picks_the_highest_tag() {
        let listing =
            "003fa refs/heads/main\n003fb refs/tags/v1.2.0\n003fc refs/tags/v1.10.0^{}\n003fd refs/tags/v2.0.0\n";
        assert_eq!(best_tag(listing, &Range::parse("^1").unwrap()), Some("v1.10.0"));
    }
}
