//! What is in `node_modules` now.
//!
//! `node_modules/.package-lock.json` records the last install, as in npm. It is believed for each
//! folder that has not changed since; any other is read.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use sys::vfs::{self, FileType};

use crate::error::Result;
use crate::fetch::unpacked_package;
use crate::lockfile::{Entry, Lockfile};
use crate::model::package::{Origin, Package};
use crate::resolve::tree::{child_location, split_location};
use crate::{files, path};

pub const RECORD: &str = "node_modules/.package-lock.json";

/// Exists while an install changes the tree, and holds the packages that it has moved aside. If it is
/// found later, that install was cut short, and only what the record lists is whole.
pub const UNFINISHED: &str = "node_modules/.unfinished";

#[derive(Default)]
pub struct Installed {
    /// By location. `None` is a folder or file that is no usable package.
    pub found: BTreeMap<String, Option<Entry>>,
    /// The record was written here, and still tells the whole truth.
    pub is_as_recorded: bool,
    /// The record was written here, so stand-ins have been looked for.
    pub is_own: bool,
}

struct Scan<'a> {
    root: &'a str,
    record: BTreeMap<String, Entry>,
    recorded_at: i64,
    /// The recorded packages that have others nested in them.
    parents: HashSet<String>,
    was_cut_short: bool,
    installed: Installed,
}

impl Installed {
    /// Looks below the root and below each of `projects`, which are locations.
    pub fn scan<'a>(root: &str, projects: impl Iterator<Item = &'a str>) -> Result<Self> {
        let file = path::resolve(root, RECORD);
        let record =
            files::read_text(&file)?.and_then(|text| Lockfile::parse(&text, &file, root).ok()).unwrap_or_default();
        let was_cut_short = files::is_folder(&path::resolve(root, UNFINISHED));
        let mut scan = Scan {
            root,
            recorded_at: files::stat(&file).map_or(0, |found| found.modified),
            parents: record
                .entries
                .iter()
                .filter_map(|entry| Some(split_location(&entry.location)?.0.into()))
                .collect(),
            record: record.entries.into_iter().map(|entry| (entry.location.clone(), entry)).collect(),
            was_cut_short,
            installed: Self {
                found: BTreeMap::new(),
                is_as_recorded: record.is_own && !was_cut_short,
                is_own: record.is_own,
            },
        };
        projects.chain([""]).collect::<HashSet<_>>().into_iter().try_for_each(|project| scan.below(project, false))?;
        scan.installed.is_as_recorded &= scan.record.keys().all(|location| location.starts_with("../"));
        Ok(scan.installed)
    }

    pub fn get(&self, location: &str) -> Option<&Entry> {
        self.found.get(location)?.as_ref()
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.found.values().flatten()
    }
}

impl Scan<'_> {
    fn below(&mut self, parent: &str, in_bundle: bool) -> Result<()> {
        let folder = path::resolve(self.root, &child_location(parent, ""));
        for entry in files::list(&folder)?.into_iter().filter(|entry| !entry.name.starts_with('.')) {
            if !entry.name.starts_with('@') {
                self.look_at(child_location(parent, &entry.name), entry.file_type, in_bundle)?;
                continue;
            }
            for scoped in files::list(&format!("{folder}/{}", entry.name))?
                .into_iter()
                .filter(|entry| !entry.name.starts_with('.'))
            {
                self.look_at(
                    child_location(parent, &format!("{}/{}", entry.name, scoped.name)),
                    scoped.file_type,
                    in_bundle,
                )?;
            }
        }
        Ok(())
    }

    fn look_at(&mut self, location: String, file_type: FileType, in_bundle: bool) -> Result<()> {
        let folder = path::resolve(self.root, &location);
        let recorded = self.record.remove(&location);
        let is_bundled = recorded.as_ref().map_or(in_bundle, |entry| entry.is_bundled);
        let recorded = recorded.map(|entry| entry.package);
        let is_untouched = || files::stat(&folder).is_some_and(|found| found.modified <= self.recorded_at);
        let mut may_nest = self.parents.contains(&location);
        let package = match (file_type, &recorded) {
            (_, None) if self.was_cut_short && !in_bundle => None,
            (FileType::Symlink, _) => vfs::read_link(&folder).ok().map(|way| {
                let target = path::resolve(path::parent(&folder), &way);
                let link = || {
                    Rc::new(Package::new(
                        path::package_name(&folder),
                        Default::default(),
                        Origin::Folder(target.clone()),
                    ))
                };
                recorded.clone().filter(|package| package.folder() == Some(&target)).unwrap_or_else(link)
            }),
            (FileType::Directory, Some(package)) if package.folder().is_none() && is_untouched() => recorded.clone(),
            (FileType::Directory, _) => {
                may_nest = true;
                unpacked_package(&folder, Origin::Remote(None)).ok().flatten().map(|read| {
                    let is_read = |package: &Rc<Package>| package.folder().is_none() && package.id() == read.id();
                    recorded.clone().filter(is_read).unwrap_or_else(|| Rc::new(read))
                })
            }
            _ => None,
        };
        let is_as_recorded =
            package.as_ref().zip(recorded.as_ref()).is_some_and(|(found, recorded)| Rc::ptr_eq(found, recorded));
        self.installed.is_as_recorded &= is_as_recorded || in_bundle;
        if let Some(package) = package.as_ref().filter(|_| may_nest && file_type == FileType::Directory) {
            self.below(&location, is_bundled || package.bundled().next().is_some())?;
        }
        self.installed.found.insert(location.clone(), package.map(|package| Entry { location, package, is_bundled }));
        Ok(())
    }
}
