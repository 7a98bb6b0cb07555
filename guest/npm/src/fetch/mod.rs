//! Gets packages from wherever they are. Resolving asks for one at a time, in a fixed order, so this
//! runs ahead of it: each answer at once asks for the dependencies of the version that it picks.

mod direct;
mod metadata;
mod queue;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use sys::registry::{self, Content, Freshness, Wanted};
use sys::{Fd, pipes};

pub use self::direct::{integrity_of, package_in, unpacked_package};
use self::metadata::Lookup;
use self::queue::Queue;
use crate::archive::Archive;
use crate::error::{Error, Result};
use crate::lockfile::Entry;
use crate::model::package::{Origin, Package};
use crate::model::platform::Platform;
use crate::model::spec::Spec;
use crate::progress::Progress;
use crate::resolve::Source;
use crate::resolve::needs::{Kind, Need, Rules, Scope};
use crate::script::readable;
use crate::session::Session;

/// Stands for one tarball, however many places it is installed in.
pub type ArchiveKey = Rc<str>;

enum Purpose {
    Metadata(metadata::Key),
    Archive(ArchiveKey, Rc<Package>),
    Page,
}

pub struct Fetcher<'a> {
    session: &'a Session,
    pub progress: Progress,
    /// With these, the dependencies of each picked version are asked for ahead of need.
    pub rules: Option<Rc<Rules>>,
    /// By name, packages that the tree has already, so that their metadata is not asked for ahead.
    pub known: HashMap<String, Vec<Rc<Package>>>,
    /// Whether every package that gets a place will be unpacked, and so is worth fetching at once.
    pub unpacks_all: bool,
    /// The packages of linked folders. An edited manifest that is not saved yet is put here.
    pub folders: HashMap<String, Rc<Package>>,
    /// The archives that have arrived or failed, for whoever waits for them to take.
    pub arrivals: Vec<ArchiveKey>,
    queue: Queue<Purpose>,
    freshness: Freshness,
    before: Option<String>,
    lookups: HashMap<metadata::Key, Lookup>,
    expected: HashSet<(String, String, Scope)>,
    archives: HashMap<ArchiveKey, Option<Result<Archive>>>,
    /// What specs that name no registry package have led to.
    direct: HashMap<String, Result<Rc<Package>>>,
    page: Option<Result<Vec<u8>>>,
}

impl<'a> Fetcher<'a> {
    pub fn new(session: &'a Session) -> Self {
        let modes = [
            ("offline", Freshness::Offline),
            ("prefer-offline", Freshness::PreferOffline),
            ("prefer-online", Freshness::PreferOnline),
        ];
        Self {
            session,
            progress: Progress::new(session),
            rules: None,
            known: HashMap::new(),
            unpacks_all: false,
            folders: HashMap::new(),
            arrivals: Vec::new(),
            queue: Queue::new(&session.config),
            freshness: modes
                .into_iter()
                .find(|(key, _)| session.config.is_on(key))
                .map_or(Freshness::Standard, |(_, mode)| mode),
            before: metadata::cutoff(&session.config),
            lookups: HashMap::new(),
            expected: HashSet::new(),
            archives: HashMap::new(),
            direct: HashMap::new(),
            page: None,
        }
    }

    fn registry_of(&self, name: &str) -> Option<String> {
        let config = &self.session.config;
        let scoped = name.split_once('/').and_then(|(scope, _)| config.get(&format!("{scope}:registry")));
        scoped.or(config.get("registry")).map(Into::into)
    }

    /// Waits until an answer has come or one of `others` is readable, and deals with the answers.
    pub fn wait(&mut self, others: &[Fd]) -> Result<()> {
        let events: Vec<_> = others.iter().copied().chain(self.queue.submit()?).map(readable).collect();
        assert!(!events.is_empty(), "waiting for an answer that was never asked for");
        pipes::poll(&events, self.progress.draw());
        for (purpose, answer) in self.queue.take()? {
            match (purpose, answer) {
                (Purpose::Archive(key, package), answer) => self.receive_archive(key, package, answer),
                (Purpose::Metadata(key), answer) => self.receive_metadata(key, answer.and_then(document)),
                (Purpose::Page, answer) => self.page = Some(answer.and_then(document).map(|(bytes, _)| bytes)),
            }
            // Parsing takes a while, which the host can spend on the next requests.
            self.queue.submit()?;
        }
        Ok(())
    }

    /// Asks for the metadata of `need`, and of all that it leads to.
    fn run_ahead(&mut self, mut pending: Vec<Rc<Need>>) {
        while let Some(need) = pending.pop() {
            let package = match self.try_pick(&need) {
                Err(key) => {
                    self.lookups.entry(key).or_default().waiting.push(need);
                    continue;
                }
                Ok(package) => package,
            };
            let (Ok(package), Some(rules)) = (package, &self.rules) else { continue };
            let item = rules.item(&need.name, package, need.scope);
            let is_known = |need: &Need| {
                self.known.get(&need.name).is_some_and(|all| all.iter().any(|known| need.spec.accepts(known)))
            };
            let next = item.needs.values().filter(|next| {
                let is_elsewhere = item.package.bundled().any(|name| name == next.name) || is_known(next);
                next.kind != Kind::OptionalPeer
                    && !is_elsewhere
                    && !rules.workspaces.iter().any(|(name, _)| *name == next.name)
            });
            pending.extend(next.filter(|next| is_first_mention(&mut self.expected, next)).cloned());
        }
    }

    /// Starts to get the package's tarball, unless that has begun.
    pub fn request_archive(&mut self, package: &Rc<Package>) -> ArchiveKey {
        let key = archive_key(package);
        if !self.archives.contains_key(&key) {
            self.archives.insert(key.clone(), None);
            self.start_archive(key.clone(), package.clone());
        }
        key
    }

    fn start_archive(&mut self, key: ArchiveKey, package: Rc<Package>) {
        // A git host's archive is not the tarball that npm packs and hashes; its commit pins it instead.
        let (address, integrity) = match &package.origin {
            Origin::Remote(address) => (Ok(address.clone()), package.integrity.clone()),
            Origin::Git(repository) => (repository.archive_address().map(Some), None),
            Origin::Archive(file) => return self.settle(key, direct::checked_file(file, package.integrity.as_deref())),
            Origin::Folder(_) | Origin::Missing(_) => unreachable!("{} has no tarball", package.name),
        };
        let address = match address {
            Ok(address) => address,
            Err(error) => return self.settle(key, Err(error)),
        };
        let is_fixed =
            matches!(&package.origin, Origin::Git(repository) if repository.is_at_commit()) || address.is_none();
        let freshness =
            if is_fixed && self.freshness == Freshness::Standard { Freshness::PreferOffline } else { self.freshness };
        let (name, version) = (package.name.clone(), package.version_text().into());
        let wanted = registry::Archive { registry: self.registry_of(&name), name, version, address, integrity };
        self.queue.push(Purpose::Archive(key, package), Wanted::Archive(wanted), freshness);
    }

    fn receive_archive(&mut self, key: ArchiveKey, package: Rc<Package>, answer: Result<Content>) {
        match answer {
            Ok(Content::Archive(hash)) => self.settle(key, Ok(Archive::Cached(hash))),
            Ok(Content::Document(_)) => self.settle(key, Err(mixed_up())),
            Err(error) if error.code == "E404" && package.origin == Origin::Remote(None) => {
                self.look_up_address(key, package)
            }
            Err(error) => self.settle(key, Err(error)),
        }
    }

    fn settle(&mut self, key: ArchiveKey, archive: Result<Archive>) {
        self.archives.insert(key.clone(), Some(archive));
        self.arrivals.push(key);
    }

    /// `None` while it is under way.
    pub fn arrived(&self, key: &ArchiveKey) -> Option<Result<Archive>> {
        self.archives.get(key)?.clone()
    }

    pub fn archive(&mut self, package: &Rc<Package>) -> Result<Archive> {
        let key = self.request_archive(package);
        loop {
            match self.arrived(&key) {
                Some(archive) => return archive,
                None => self.wait(&[])?,
            }
        }
    }

    fn page(&mut self, address: String) -> Result<Vec<u8>> {
        self.queue.push(Purpose::Page, Wanted::Page(address), self.freshness);
        loop {
            match self.page.take() {
                Some(page) => return page,
                None => self.wait(&[])?,
            }
        }
    }
}

fn archive_key(package: &Package) -> ArchiveKey {
    match (&package.origin, &package.integrity) {
        (Origin::Remote(_), Some(integrity)) => format!("{} {integrity}", package.name).into(),
        (origin, _) => format!("{} {origin:?}", package.id()).into(),
    }
}

fn is_first_mention(expected: &mut HashSet<(String, String, Scope)>, need: &Need) -> bool {
    matches!(need.spec, Spec::Registry { .. }) && expected.insert((need.name.clone(), need.text.clone(), need.scope))
}

fn document(content: Content) -> Result<(Vec<u8>, registry::Provenance)> {
    if let Content::Document(document) = content { Ok(document) } else { Err(mixed_up()) }
}

fn mixed_up() -> Error {
    Error::new("EPROTO", "the host answered a request with the wrong kind of content")
}

impl Source for Fetcher<'_> {
    fn package(&mut self, need: &Need) -> Result<Rc<Package>> {
        if !matches!(need.spec, Spec::Registry { .. }) {
            return self.direct_package(need);
        }
        loop {
            match self.try_pick(need) {
                Ok(package) => return package,
                Err(_) => self.wait(&[])?,
            }
        }
    }

    fn folder(&mut self, folder: &str) -> Result<Rc<Package>> {
        if !self.folders.contains_key(folder) {
            let package = unpacked_package(folder, Origin::Folder(folder.into()))?;
            let empty =
                || Package::new(crate::path::package_name(folder), Default::default(), Origin::Folder(folder.into()));
            self.folders.insert(folder.into(), Rc::new(package.unwrap_or_else(empty)));
        }
        Ok(self.folders[folder].clone())
    }

    fn nested(&mut self, package: &Rc<Package>) -> Result<Vec<Entry>> {
        let is_usable = Platform::default().objection(package).is_none();
        // A tarball that cannot be had is reported when it is to be unpacked, where it may prove optional.
        let archive = if is_usable { self.archive(package).ok() } else { None };
        archive.map_or(Ok(Vec::new()), |archive| direct::nested_packages(&archive, package, &self.session.root))
    }

    fn expect(&mut self, need: &Rc<Need>) {
        if is_first_mention(&mut self.expected, need) {
            self.run_ahead(vec![need.clone()]);
        }
    }

    fn expect_archive(&mut self, package: &Rc<Package>) {
        self.progress.advance(&package.name);
        // A package for one platform is mostly for another, or gives way to a stand-in.
        let is_portable =
            package.get("os").or(package.get("cpu")).is_none() && !crate::install::stand_ins::replaces(package);
        if self.unpacks_all && is_portable && matches!(package.origin, Origin::Remote(_)) {
            self.request_archive(package);
        }
    }
}
