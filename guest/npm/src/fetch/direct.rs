//! Packages that no registry describes, whose manifests have to be read from their own files.

use std::rc::Rc;

use base64::prelude::*;
use sha2::{Digest, Sha512};
use sys::vfs::{self, FileType};

use super::Fetcher;
use crate::archive::Archive;
use crate::error::{During, Error, Result};
use crate::json::{Document, Object};
use crate::lockfile::{Entry, Lockfile};
use crate::model::git::{self, Repository};
use crate::model::package::{Origin, Package};
use crate::model::spec::{self, Spec};
use crate::resolve::Source;
use crate::resolve::needs::Need;
use crate::resolve::tree::split_location;
use crate::{files, path};

impl Fetcher<'_> {
    pub(super) fn direct_package(&mut self, need: &Need) -> Result<Rc<Package>> {
        let key = format!("{:?}", need.spec);
        if let Some(known) = self.direct.get(&key) {
            return known.clone();
        }
        let found = match &need.spec {
            Spec::Folder(folder) => self.folder(folder),
            Spec::Archive(file) => self.read_tarball(&need.name, Origin::Archive(file.clone())),
            Spec::Url(address) => self.read_tarball(&need.name, Origin::Remote(Some(address.clone()))),
            Spec::Git(repository) => {
                self.at_tag(repository).and_then(|tagged| self.read_tarball(&need.name, Origin::Git(tagged)))
            }
            Spec::Invalid(error) => Err(error.clone()),
            Spec::Registry { .. } => unreachable!("{} is for the registry", need.text),
        };
        self.direct.insert(key, found.clone());
        found
    }

    fn at_tag(&mut self, repository: &Repository) -> Result<Repository> {
        let Some(range) = repository.range() else { return Ok(repository.clone()) };
        let listing = self.page(repository.references_address()?)?;
        let tag = git::best_tag(str::from_utf8(&listing).unwrap_or_default(), &range);
        Ok(
            repository.at(
                tag.ok_or_else(|| Error::new("ETARGET", format!("No matching tag found for {}.", repository.saved())))?
            ),
        )
    }

    fn read_tarball(&mut self, name: &str, origin: Origin) -> Result<Rc<Package>> {
        let archive = self.archive(&Rc::new(Package::new(name, Object::new(), origin.clone())))?;
        let (mut manifest, mut listing) = (None, Vec::new());
        let commit = archive.read(|file, _, contents| {
            if file == "package.json" {
                manifest = Some(Document::parse(
                    &archive.text(contents)?,
                    &format!("the package.json in {}", archive.label()),
                )?);
            }
            listing.push(file.to_owned());
            Ok(())
        })?;
        let lacking = || Error::new("ENOPACKAGEJSON", format!("{} has no package.json", archive.label()));
        let mut manifest = manifest.ok_or_else(lacking)?.fields;
        add_implied(&mut manifest, listing.iter().any(|file| file == "binding.gyp"), |folder| {
            listing.iter().filter(|file| path::contains(folder, file)).cloned().collect()
        });
        let mut package = Package::new(name, manifest, origin);
        package.is_new = true;
        package.integrity = match (&mut package.origin, &archive) {
            (Origin::Git(repository), _) => {
                *repository = repository.at(commit.as_deref().unwrap_or(&repository.revision));
                None
            }
            (_, Archive::Cached(hash)) => Some(hash.clone()),
            (_, Archive::File(file)) => Some(integrity_of(&vfs::read_file(file).during("open", file)?)),
        };
        let package = Rc::new(package);
        self.archives.insert(super::archive_key(&package), Some(Ok(archive)));
        Ok(package)
    }
}

pub fn integrity_of(bytes: &[u8]) -> String {
    format!("sha512-{}", BASE64_STANDARD.encode(Sha512::digest(bytes)))
}

/// A tarball among the project's files, if it is still the one that the lockfile knows.
pub fn checked_file(file: &str, integrity: Option<&str>) -> Result<Archive> {
    if let Some(wanted) = integrity {
        let bytes = vfs::read_file(file).during("open", file)?;
        let sha1 = || format!("sha1-{}", BASE64_STANDARD.encode(sha1::Sha1::digest(&bytes)));
        let found = if wanted.contains("sha512-") { integrity_of(&bytes) } else { sha1() };
        if !wanted.split_whitespace().any(|hash| hash == found) {
            let message = format!("{file} fails its integrity check: wanted {wanted} but got {found}");
            return Err(Error::new("EINTEGRITY", message)
                .with_line(format!("If it was meant to change, run `npm install {file}`.")));
        }
    }
    Ok(Archive::File(file.into()))
}

/// Spells out what a package's files imply: the commands in `directories.bin`, and a native build.
fn add_implied(manifest: &mut Object, has_gyp_file: bool, files_below: impl FnOnce(&str) -> Vec<String>) {
    let folder = manifest.get("directories").and_then(|folders| folders["bin"].as_str()).map(path::confine);
    if let Some(folder) = folder.filter(|_| !manifest.contains_key("bin")) {
        let commands = files_below(&folder).into_iter().filter(|file| !path::file_name(file).starts_with('.'));
        manifest.insert("bin".into(), commands.collect());
    }
    if has_gyp_file && manifest.get("gypfile") != Some(&false.into()) {
        manifest.insert("hasInstallScript".into(), true.into());
    }
}

/// The package that lies in `folder`, if it has a manifest.
pub fn unpacked_package(folder: &str, origin: Origin) -> Result<Option<Package>> {
    let Some(manifest) = Document::manifest(folder)? else { return Ok(None) };
    Ok(Some(package_in(folder, manifest.fields, origin)))
}

pub fn package_in(folder: &str, mut manifest: Object, origin: Origin) -> Package {
    add_implied(&mut manifest, files::is_file(&format!("{folder}/binding.gyp")), |below| {
        let (mut pending, mut found) = (vec![below.to_owned()], Vec::new());
        while let Some(below) = pending.pop() {
            for entry in files::list(&format!("{folder}/{below}")).unwrap_or_default() {
                let list = if entry.file_type == FileType::Directory { &mut pending } else { &mut found };
                list.push(format!("{below}/{}", entry.name));
            }
        }
        found
    });
    Package::new(path::package_name(folder), manifest, origin)
}

/// What the tarball's shrinkwrap pins, and over that, what it bundles.
pub fn nested_packages(archive: &Archive, package: &Package, root: &str) -> Result<Vec<Entry>> {
    let is_package_folder = |location: &str| {
        let mut steps = std::iter::successors(split_location(location), |(parent, _)| split_location(parent));
        location.starts_with("node_modules/") && steps.all(|(_, name)| spec::check_name(name).is_ok())
    };
    let mut entries = Vec::new();
    archive.read(|file, _, contents| {
        if file == "npm-shrinkwrap.json" {
            let pinned =
                Lockfile::parse(&archive.text(contents)?, &format!("the shrinkwrap of {}", package.id()), root)?;
            entries.extend(
                pinned.entries.into_iter().filter(|entry| entry.package.folder().is_none() && !entry.is_bundled),
            );
        } else if let Some(location) = file.strip_suffix("/package.json").filter(|location| is_package_folder(location))
        {
            let manifest = Document::parse(&archive.text(contents)?, file).unwrap_or_default().fields;
            let package = Rc::new(Package::new(path::package_name(location), manifest, Origin::Remote(None)));
            entries.push(Entry { location: location.into(), package, is_bundled: true });
        }
        Ok(())
    })?;
    entries.sort_by(|a, b| a.location.cmp(&b.location).then(a.is_bundled.cmp(&b.is_bundled)));
    Ok(entries)
}
