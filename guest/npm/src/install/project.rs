//! The project's own files: its manifests and its lockfile.

use std::rc::Rc;

use super::installed::Installed;
use super::{Request, Update, manifests, stand_ins};
use crate::error::{Error, Result};
use crate::fetch::{Fetcher, package_in};
use crate::json::{Document, Layout};
use crate::lockfile::{Entry, Lockfile, Writer};
use crate::model::package::{Origin, Package};
use crate::model::spec::{self, Spec, Wanted};
use crate::resolve::needs::{Kind, Need, Rules};
use crate::resolve::tree::{ROOT, Role, Tree};
use crate::resolve::{Options, Source};
use crate::session::Session;
use crate::workspaces::{self, Workspace};
use crate::{files, path};

/// A project's files, as read and then as edited.
pub struct Project<'a> {
    session: &'a Session,
    /// The root, then the workspaces.
    members: Vec<Workspace>,
    /// The folders of the members that the request is about.
    pub targets: Vec<String>,
    pub lockfile: Option<Lockfile>,
    lockfile_path: String,
    /// The folder and name of each dependency that the user has just asked for.
    explicit: Vec<(String, String)>,
}

impl<'a> Project<'a> {
    pub fn read(session: &'a Session, request: &Request) -> Result<Self> {
        let root = &session.root;
        let may_be_new = session.is_global() || !request.add.is_empty() || !matches!(session.command, "install" | "ci");
        let manifest =
            if may_be_new { Document::manifest(root)?.unwrap_or_default() } else { Document::required_manifest(root)? };
        let mut members = workspaces::find(root, &manifest.fields)?;
        members.insert(0, Workspace::new(root, manifest));
        let targets = match session.names_workspaces() {
            true => session.selected()?.into_iter().map(|workspace| workspace.folder).collect(),
            false => vec![session.package_folder().into()],
        };
        let [shrinkwrap, usual] = ["npm-shrinkwrap.json", "package-lock.json"].map(|name| path::resolve(root, name));
        let lockfile_path = if files::is_file(&shrinkwrap) { shrinkwrap } else { usual };
        let text =
            files::read_text(&lockfile_path)?.filter(|_| request.is_frozen || !session.config.is_off("package-lock"));
        let lockfile = match text.map(|text| Lockfile::parse(&text, &lockfile_path, root)).transpose() {
            Err(error) if error.code == "EJSONPARSE" && !request.is_frozen => {
                session.log.warn(&format!("{}\nIt is made anew.", error.message));
                None
            }
            lockfile => lockfile?,
        };
        if request.is_frozen && lockfile.is_none() {
            return Err(Error::usage(
                "`npm ci` can only install with an existing package-lock.json. `npm install` makes one.",
            ));
        }
        Ok(Self { session, members, targets, lockfile, lockfile_path, explicit: Vec::new() })
    }

    fn targets_mut(&mut self) -> impl Iterator<Item = &mut Workspace> {
        self.members.iter_mut().filter(|member| self.targets.contains(&member.folder))
    }

    /// Edits the manifests, in memory, as the request says.
    pub fn edit(&mut self, request: &Request, fetcher: &mut Fetcher) -> Result<()> {
        let session = self.session;
        for name in &request.remove {
            self.targets_mut()
                .for_each(|target| manifests::remove(&mut target.manifest.fields, spec::split_name(name).0));
        }
        for word in &request.add {
            let (name, text) = spec::split_argument(word);
            let spec = Spec::parse_unnamed(text, &session.cwd)?;
            if let Spec::Folder(folder) = &spec {
                Document::required_manifest(folder)?;
            }
            let mut need = Need::new("unnamed", text, Kind::Production, &session.cwd);
            need.name = name
                .map_or_else(|| fetcher.package(&need).map(|package| package.name.clone()), |name| Ok(name.into()))?;
            spec::check_name(&need.name)?;
            // A tag is fixed now, since any installed version would count as meeting it.
            let is_tag = matches!(spec, Spec::Registry { wanted: Wanted::Tag(_), .. });
            let tagged = is_tag.then(|| fetcher.package(&need)).transpose()?.map(|package| {
                if package.name == need.name { package.version_text().into() } else { format!("npm:{}", package.id()) }
            });
            for target in self.targets_mut() {
                let current =
                    manifests::spec_of(&target.manifest.fields, &need.name).filter(|_| text.is_empty()).map(Into::into);
                let text =
                    tagged.clone().or(current).unwrap_or_else(|| manifests::written(&spec, text, &target.folder));
                manifests::set(&mut target.manifest.fields, &session.config, &need.name, &text);
            }
            self.explicit.extend(self.targets.iter().map(|folder| (folder.clone(), need.name.clone())));
        }
        fetcher.folders.extend(self.members.iter().map(|member| (member.folder.clone(), package_of(member))));
        Ok(())
    }

    pub fn rules(&self) -> Result<Rules> {
        let workspaces = self.members[1..].iter().map(|member| (member.name.clone(), member.folder.clone())).collect();
        Rules::new(
            &self.session.root,
            &self.members[0].manifest.fields,
            workspaces,
            self.session.config.is_on("legacy-peer-deps"),
        )
    }

    pub fn options(&self, request: &Request) -> Options {
        let config = &self.session.config;
        Options {
            forces: config.is_on("force"),
            is_strict: config.is_on("strict-peer-deps"),
            nests: config.get("install-strategy") == Some("nested"),
            is_frozen: request.is_frozen,
            at_hand: Vec::new(),
            updates: if let Update::Named(names) = &request.update { names.clone() } else { Vec::new() },
            explicit: self.explicit.clone(),
        }
    }

    /// The locations of the folders, other than the root, that may have a `node_modules` of this project's.
    pub fn inner_folders(&self) -> Vec<String> {
        let linked =
            self.lockfile.iter().flat_map(|lockfile| &lockfile.entries).filter_map(|entry| entry.package.folder());
        let folders = self.members[1..].iter().map(|member| member.folder.as_str()).chain(linked);
        let locations = folders.map(|folder| path::relative(&self.session.root, folder));
        locations.filter(|location| !location.starts_with("..") && !location.contains("node_modules/")).collect()
    }

    /// The packages to start from: the lockfile's, or without one, those that are installed.
    pub fn starting_point(&self, request: &Request, installed: &Installed, fetcher: &mut Fetcher) -> Vec<Entry> {
        match &self.lockfile {
            _ if request.update == Update::All => Vec::new(),
            Some(lockfile) if lockfile.is_sparse => completed(&lockfile.entries, fetcher),
            Some(lockfile) => lockfile.entries.clone(),
            None => {
                let is_stand_in =
                    |entry: &Entry| stand_ins::stands_in(path::package_name(&entry.location), &entry.package);
                installed.entries().filter(|entry| !is_stand_in(entry)).cloned().collect()
            }
        }
    }

    /// Writes the versions that were found into the manifests, in memory, and into the tree.
    pub fn note_versions(&mut self, request: &Request, tree: &mut Tree, rules: &Rules) {
        let config = &self.session.config;
        let saves_updates = request.update != Update::Nothing && config.is_on("save");
        for member in &mut self.members {
            let Some(id) =
                tree.at(&path::relative(&tree.root, &member.folder)).filter(|&id| tree[id].role == Role::Project)
            else {
                continue;
            };
            let before = member.manifest.fields.clone();
            for (need, found) in tree.dependencies(id) {
                let is_updated = saves_updates
                    && request.update.covers(&need.name)
                    && !matches!(need.spec, Spec::Registry { wanted: Wanted::Exact(_), .. });
                let Some(text) = manifests::spec_of(&before, &need.name) else { continue };
                if (is_updated || self.explicit.contains(&(member.folder.clone(), need.name.clone())))
                    && let Some(saved) = manifests::saved(
                        config,
                        &Spec::parse(&need.name, text, &member.folder),
                        &tree[found].item.package,
                    )
                {
                    manifests::set(&mut member.manifest.fields, config, &need.name, &saved);
                }
            }
            if member.manifest.fields != before {
                tree.set_item(id, rules.project_item(package_of(member), tree[id].item.scope));
            }
        }
    }

    pub fn save_lockfile(&self, tree: &Tree) -> Result<()> {
        let layout = self.lockfile.as_ref().map_or(&self.members[0].manifest.layout, |old| &old.layout);
        let layout = if layout.indent.is_some() { layout } else { &Layout::default() };
        let omits_addresses = self.session.config.is_on("omit-lockfile-registry-resolved");
        let mut lockfile = Writer { tree, omits_addresses }.project_lockfile();
        // A nameless project is named after its folder, which is another one on the host.
        if let Some(name) =
            self.lockfile.as_ref().and_then(|old| old.name.as_deref()).filter(|_| tree[ROOT].item.package.is_nameless)
        {
            lockfile["name"] = name.into();
        }
        files::write_whole(&self.lockfile_path, layout.print(&lockfile).as_bytes())
    }

    pub fn save_manifests(&self) -> Result<()> {
        for member in &self.members {
            let on_disk = Document::manifest(&member.folder)?.unwrap_or_default();
            if member.manifest.fields != on_disk.fields {
                member.manifest.write(&path::resolve(&member.folder, "package.json"))?;
            }
        }
        Ok(())
    }
}

fn package_of(member: &Workspace) -> Rc<Package> {
    Rc::new(package_in(&member.folder, member.manifest.fields.clone(), Origin::Folder(member.folder.clone())))
}

/// The entries of a version 1 lockfile, with the manifests that it does not record.
fn completed(entries: &[Entry], fetcher: &mut Fetcher) -> Vec<Entry> {
    let need_of = |package: &Package| {
        let text = match &package.origin {
            Origin::Remote(Some(address)) if package.version.is_none() => address.clone(),
            Origin::Git(repository) => repository.to_string(),
            Origin::Archive(file) | Origin::Folder(file) => format!("file:{file}"),
            _ => package.version_text().into(),
        };
        Rc::new(Need::new(&package.name, &text, Kind::Production, "/"))
    };
    let entries: Vec<_> =
        entries.iter().filter(|entry| !entry.is_bundled).map(|entry| (entry, need_of(&entry.package))).collect();
    entries.iter().for_each(|(_, need)| fetcher.expect(need));
    let complete = |(entry, need): (&Entry, Rc<Need>)| {
        let Ok(found) = fetcher.package(&need) else { return entry.clone() };
        let mut package = Package::clone(&found);
        // What was locked stays locked.
        package.integrity = entry.package.integrity.clone().or(package.integrity);
        Entry { package: Rc::new(package), ..entry.clone() }
    };
    entries.into_iter().map(complete).collect()
}
