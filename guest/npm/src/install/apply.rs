//! Carries out a plan. If that fails, the tree is put back as it was; if the process is killed, the
//! next install finds out which packages are whole (see `installed`).

use std::collections::{BTreeMap, BTreeSet, HashMap};

use sys::vfs;

use super::crew::Crew;
use super::installed::{RECORD, UNFINISHED};
use super::plan::Plan;
use super::{bins, build};
use crate::archive::Unpacking;
use crate::error::{During, Error, Result};
use crate::fetch::{ArchiveKey, Fetcher, unpacked_package};
use crate::lockfile::Writer;
use crate::model::package::Origin;
use crate::resolve::tree::{Id, Role, Tree, child_location};
use crate::resolve::usage;
use crate::session::Session;
use crate::{files, json, path};

pub struct Change<'a> {
    session: &'a Session,
    tree: &'a Tree,
    plan: &'a Plan,
    /// Packages whose install scripts would only look for their native builds.
    scriptless: Vec<Id>,
    /// Optional packages that could not be installed.
    failed: BTreeSet<Id>,
    /// Where each removed package has gone for now, and where it was.
    set_aside: Vec<(String, String)>,
    /// The links that the top `.bin` folder had.
    old_commands: BTreeMap<String, String>,
}

impl<'a> Change<'a> {
    pub fn new(session: &'a Session, tree: &'a Tree, plan: &'a Plan, scriptless: Vec<Id>) -> Self {
        Self {
            session,
            tree,
            plan,
            scriptless,
            failed: BTreeSet::new(),
            set_aside: Vec::new(),
            old_commands: BTreeMap::new(),
        }
    }

    /// Returns the packages that were added.
    pub fn apply(mut self, fetcher: &mut Fetcher) -> Result<Vec<Id>> {
        let (record, unfinished) = (self.path(RECORD), self.path(UNFINISHED));
        let old_record = files::read(&record)?;
        self.old_commands = bins::links_in(&bins::top_folder(self.session))?;
        let was_cut_short = files::is_folder(&unfinished);
        let attic = format!("{unfinished}/{:08x}", sys::random::u64() as u32);
        files::create_folders(&attic)?;
        let outcome =
            self.write_record(&self.plan.keep).and_then(|()| self.clear(&attic)).and_then(|()| self.add(fetcher));
        fetcher.progress.clear();
        if let Err(error) = outcome {
            // If undoing fails too, the mark stays, and the next install repairs the tree.
            let restore_record =
                |()| old_record.map_or_else(|| files::remove(&record), |bytes| files::write_whole(&record, &bytes));
            if self.undo().and_then(restore_record).is_ok() && !was_cut_short && files::remove(&unfinished).is_ok() {
                let _ = vfs::remove_directory(path::parent(&unfinished));
            }
            return Err(error);
        }
        self.write_record(&self.present())?;
        files::remove(&unfinished)?;
        Ok(self.added().collect())
    }

    fn path(&self, location: &str) -> String {
        path::resolve(&self.tree.root, location)
    }

    fn added(&self) -> impl Iterator<Item = Id> {
        self.plan.add.iter().copied().filter(|&id| !self.has_failed(id))
    }

    fn has_failed(&self, id: Id) -> bool {
        self.tree.ancestors(id).any(|above| self.failed.contains(&above))
    }

    fn present(&self) -> Vec<Id> {
        self.plan.keep.iter().copied().filter(|&id| !self.has_failed(id)).chain(self.added()).collect()
    }

    fn write_record(&self, present: &[Id]) -> Result<()> {
        let targets = present.iter().filter_map(|&id| self.tree.link_target(id));
        let writer =
            Writer { tree: self.tree, omits_addresses: self.session.config.is_on("omit-lockfile-registry-resolved") };
        let record = writer.installed_lockfile(present.iter().copied().chain(targets));
        files::write_whole(&self.path(RECORD), json::pretty(&record).as_bytes())
    }

    fn clear(&mut self, attic: &str) -> Result<()> {
        for (count, location) in self.plan.remove.iter().enumerate() {
            let (folder, aside) = (self.path(location), format!("{attic}/{count}"));
            match vfs::rename(&folder, &aside) {
                Ok(()) => self.set_aside.push((aside, folder.clone())),
                // It is on another mount, or is a link that would point elsewhere from there.
                Err(_) => files::remove(&folder)?,
            }
            remove_empty_holders(&folder);
        }
        Ok(())
    }

    fn undo(&mut self) -> Result<()> {
        for folder in self.plan.add.iter().map(|&id| self.tree.folder(id)) {
            files::remove(&folder)?;
            remove_empty_holders(&folder);
        }
        for (aside, folder) in &self.set_aside {
            files::create_folders(path::parent(folder))?;
            vfs::rename(aside, folder).during("rename", folder)?;
        }
        bins::restore(&self.old_commands, &bins::top_folder(self.session))
    }

    fn add(&mut self, fetcher: &mut Fetcher) -> Result<()> {
        self.unpack(fetcher)?;
        for id in self.added() {
            if let Some(folder) = self.tree[id].item.package.folder() {
                let link = self.tree.folder(id);
                files::link(folder, &link).map_err(|error| match error.code.as_str() {
                    "EPERM" => {
                        error.with_line(format!("{folder} is outside the mounted folder. Mount one that holds both."))
                    }
                    _ => error,
                })?;
            }
        }
        bins::link(self.session, self.tree, &self.present())?;

        let unpacked: Vec<_> = self.added().filter(|&id| self.tree[id].item.package.folder().is_none()).collect();
        let mut builds = build::order(self.tree, &unpacked);
        builds.retain(|id| !self.session.config.is_on("ignore-scripts") && !self.scriptless.contains(id));
        fetcher.progress.begin("running scripts", builds.len());
        for &id in &builds {
            fetcher.progress.advance(&self.tree[id].item.name);
            if self.session.config.is_on("foreground-scripts") {
                fetcher.progress.clear();
            }
            if !self.has_failed(id)
                && let Err(error) = build::run(self.session, self.tree, id)
            {
                self.give_up(id, error)?;
            }
        }
        self.failed.iter().try_for_each(|&id| files::remove(&self.tree.folder(id)))?;
        if builds.is_empty() && self.failed.is_empty() {
            Ok(())
        } else {
            bins::link(self.session, self.tree, &self.present())
        }
    }

    /// Goes on without the package if it is optional, and if the fault is its own.
    fn give_up(&mut self, id: Id, error: Error) -> Result<()> {
        if matches!(&*error.code, "ENOSPC" | "ENOMEM") {
            Err(error)
        } else {
            usage::give_up(self.tree, id, error, &mut self.failed)
        }
    }

    /// Unpacks each tarball as soon as it has arrived.
    fn unpack(&mut self, fetcher: &mut Fetcher) -> Result<()> {
        let tree = self.tree;
        let packed = |id: &Id| tree[*id].role != Role::Bundled && tree[*id].item.package.folder().is_none();
        let mut awaited = HashMap::<ArchiveKey, Vec<Id>>::new();
        let mut unfinished = 0;
        for id in self.plan.add.iter().copied().filter(packed) {
            let key = fetcher.request_archive(&tree[id].item.package);
            awaited.entry(key.clone()).or_default().push(id);
            fetcher.arrivals.push(key);
            unfinished += 1;
        }
        fetcher.progress.begin("installing", unfinished);
        let mut crew = Crew::new(unfinished);
        while unfinished > 0 {
            let mut ended = Vec::new();
            for key in std::mem::take(&mut fetcher.arrivals) {
                let Some(archive) = fetcher.arrived(&key) else { continue };
                for id in awaited.remove(&key).unwrap_or_default() {
                    let (folder, nested) = (
                        tree.folder(id),
                        tree[id].children.iter().filter(|(_, child)| tree[**child].role != Role::Bundled),
                    );
                    match (archive.clone(), &tree[id].item.package.origin) {
                        (Err(error), _) => ended.push((id, Err(error))),
                        (Ok(archive), Origin::Git(_)) => {
                            ended.push((id, build::install_from_git(self.session, archive, &folder)))
                        }
                        (Ok(archive), _) => {
                            let reserved = nested.map(|(name, _)| child_location("", name)).collect();
                            crew.push(id, Unpacking { archive, folder, reserved });
                        }
                    }
                }
            }
            ended.extend(crew.step()?);
            if ended.is_empty() {
                fetcher.wait(&crew.busy())?;
            }
            for (id, outcome) in ended {
                let package = &tree[id].item.package;
                unfinished -= 1;
                fetcher.progress.advance(&package.name);
                if let Err(error) = outcome {
                    self.give_up(id, error.with_line(format!("while installing {}", package.id())))?;
                } else if package.is_new
                    && let Ok(Some(unpacked)) = unpacked_package(&tree.folder(id), Origin::Remote(None))
                {
                    package.learn_from(&unpacked);
                }
            }
        }
        Ok(())
    }
}

/// Takes away the scope's folder and the `node_modules` that a package was in, if it was the last.
fn remove_empty_holders(folder: &str) {
    let is_holder = |above: &&str| path::file_name(above).starts_with('@') || path::file_name(above) == "node_modules";
    let _ = path::ancestors(folder).skip(1).take_while(is_holder).try_for_each(vfs::remove_directory);
}
