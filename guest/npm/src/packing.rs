//! Which files of a folder belong in its package, by `files`, `.npmignore` and `.gitignore`.

use std::collections::BTreeSet;

use sys::vfs::{self, FileType};

use crate::error::Result;
use crate::json::{self, Document, Object};
use crate::model::package::{Origin, Package};
use crate::{files, path};

/// Left out unless a rule takes them in.
const USUALLY_OUT: &str = ".npmignore .gitignore .svn .hg CVS /.lock-wscript /.wafpickle-* /build/config.gypi \
    npm-debug.log .*.swp .DS_Store ._* *.orig /archived-packages";

const ALWAYS_OUT: &str = ".git .npmrc /node_modules /package-lock.json /yarn.lock /pnpm-lock.yaml /bun.lockb";

/// One line of an ignore file.
#[derive(Clone)]
struct Rule {
    /// From the package's folder, in lower case.
    glob: String,
    takes_in: bool,
    is_for_folders: bool,
}

impl Rule {
    fn new(folder: &str, line: &str) -> Self {
        let pattern = line.trim_start_matches('!');
        let pattern = pattern.strip_prefix("./").map_or(pattern.into(), |rest| format!("/{rest}"));
        let body = pattern.trim_end_matches('/');
        let depth = if body.contains('/') { "" } else { "**/" };
        let glob = format!("{folder}/{depth}{}", body.trim_start_matches('/')).trim_start_matches('/').to_lowercase();
        Self { glob, takes_in: line.starts_with('!'), is_for_folders: pattern.ends_with('/') }
    }

    fn matches(&self, file: &str, is_folder: bool) -> bool {
        (is_folder || !self.is_for_folders) && fast_glob::glob_match(&self.glob, file.to_lowercase())
    }
}

fn rules(list: &str) -> Vec<Rule> {
    list.split_whitespace().map(|line| Rule::new("", line)).collect()
}

struct Walk<'a> {
    root: &'a str,
    /// The `files` field, where a plain entry takes in and a `!` leaves out.
    listed: Option<Vec<Rule>>,
    always_out: Vec<Rule>,
    found: BTreeSet<String>,
}

impl Walk<'_> {
    fn folder(&mut self, folder: &str, ignores: &[Rule]) -> Result<()> {
        let (full, mut ignores) = (path::resolve(self.root, folder), ignores.to_vec());
        if !folder.is_empty() || self.listed.is_none() {
            let text =
                files::read_text(&format!("{full}/.npmignore"))?.or(files::read_text(&format!("{full}/.gitignore"))?);
            let lines = text.as_deref().unwrap_or_default().lines().map(str::trim);
            ignores.extend(
                lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(|line| Rule::new(folder, line)),
            );
        }
        for entry in files::list(&full)? {
            let file = format!("{folder}/{}", entry.name).trim_start_matches('/').to_owned();
            let is_folder = entry.file_type == FileType::Directory;
            let is_ignored =
                ignores.iter().rfind(|rule| rule.matches(&file, is_folder)).is_some_and(|rule| !rule.takes_in);
            let is_named =
                || self.listed.iter().flatten().any(|rule| !rule.takes_in && rule.glob == file.to_lowercase());
            match entry.file_type {
                _ if self.always_out.iter().any(|rule| rule.matches(&file, is_folder)) || is_ignored && !is_named() => {
                }
                FileType::Directory => self.folder(&file, &ignores)?,
                FileType::File if self.is_listed(&file) => drop(self.found.insert(file)),
                _ => {}
            }
        }
        Ok(())
    }

    fn is_listed(&self, file: &str) -> bool {
        let folders = || file.match_indices('/').map(|(at, _)| &file[..at]);
        let covers = |rule: &&Rule| rule.matches(file, false) || folders().any(|folder| rule.matches(folder, true));
        self.listed.as_ref().is_none_or(|listed| listed.iter().rfind(covers).is_some_and(|rule| !rule.takes_in))
    }
}

/// Paths relative to `root`, with those of bundled packages.
pub fn files_of(root: &str, manifest: &Object) -> Result<BTreeSet<String>> {
    let package = Package::new("", manifest.clone(), Origin::Remote(None));
    let mut found = own_files(root, manifest)?;
    let mut pending: Vec<_> = package.bundled().map(|name| (root.to_owned(), name.to_owned())).collect();
    while let Some((from, name)) = pending.pop() {
        let above = path::ancestors(&from).take_while(|above| path::contains(root, above));
        let Some(folder) = above
            .map(|above| path::resolve(above, &format!("node_modules/{name}")))
            .find(|folder| files::is_folder(folder))
        else {
            continue;
        };
        let location = path::relative(root, &folder);
        let Some(bundled) =
            Document::manifest(&folder)?.filter(|_| !found.contains(&format!("{location}/package.json")))
        else {
            continue;
        };
        found.extend(own_files(&folder, &bundled.fields)?.iter().map(|file| format!("{location}/{file}")));
        let needs = ["dependencies", "optionalDependencies"]
            .into_iter()
            .flat_map(|section| json::pairs(bundled.fields.get(section)));
        pending.extend(needs.map(|(name, _)| (folder.clone(), name.to_owned())));
    }
    Ok(found)
}

fn own_files(root: &str, manifest: &Object) -> Result<BTreeSet<String>> {
    let listed = manifest.get("files").filter(|listed| listed.is_array()).map(|listed| {
        // An entry is a path from the top, but a `!` entry without a slash counts at any depth.
        let anchored = |line: &str| {
            if line.starts_with('!') { line.into() } else { format!("/{}", line.trim_start_matches("./")) }
        };
        json::strings(Some(listed)).map(|line| Rule::new("", &anchored(line))).collect()
    });
    let mut walk = Walk { root, listed, always_out: rules(ALWAYS_OUT), found: BTreeSet::new() };
    walk.folder("", &rules(USUALLY_OUT))?;

    let is_notice = |name: &String| {
        let name = name.to_lowercase();
        ["readme", "license", "licence", "copying"].contains(&name.split('.').next().unwrap_or_default())
            && !name.ends_with(['~', '$'])
    };
    let notices = files::list(root)?.into_iter().map(|entry| entry.name).filter(is_notice);
    let package = Package::new("bin", manifest.clone(), Origin::Remote(None));
    let entry_points = ["main", "browser"]
        .into_iter()
        .filter_map(|key| json::text(manifest, key))
        .chain(package.commands().map(|(_, file)| file));
    let is_plain_file = |file: &String| {
        vfs::stat(&vfs::Target::Link(format!("{root}/{file}"))).is_ok_and(|found| found.file_type == FileType::File)
    };
    let always_in = entry_points.chain(["package.json"]).map(path::confine).chain(notices).filter(is_plain_file);
    let always_in: Vec<_> = always_in.filter(|file| path::file_name(file) != ".npmrc").collect();
    walk.found.extend(always_in);
    Ok(walk.found)
}
