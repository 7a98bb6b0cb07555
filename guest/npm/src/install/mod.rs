//! Brings `node_modules`, the lockfile and `package.json` into agreement.
//!
//! It resolves the tree that npm would, swaps native packages for stand-ins in a copy, plans the
//! difference from what is installed, and applies that. The project's own files are written last.

mod apply;
pub mod bins;
pub mod build;
mod choose;
pub mod crew;
pub mod installed;
mod manifests;
mod plan;
pub mod stand_ins;

use std::collections::BTreeSet;
use std::rc::Rc;

use self::apply::Change;
pub use self::choose::Project;
use self::installed::Installed;
use self::plan::Plan;
use crate::error::{Error, Result};
use crate::fetch::Fetcher;
use crate::json::Layout;
use crate::lockfile::Writer;
use crate::model::package::Package;
use crate::model::platform::{Platform, engine_objection};
use crate::resolve::Resolver;
use crate::resolve::tree::{Id, ROOT, Role, Tree};
use crate::resolve::usage::{self, Usage};
use crate::session::Session;
use crate::{files, path};

#[derive(Default)]
pub struct Request {
    pub add: Vec<String>,
    pub remove: Vec<String>,
    pub update: Update,
    /// Install exactly the lockfile, from scratch, and write no file of the project's.
    pub is_frozen: bool,
}

#[derive(Default, PartialEq)]
pub enum Update {
    #[default]
    Nothing,
    Named(Vec<String>),
    All,
}

impl Update {
    fn covers(&self, name: &str) -> bool {
        *self == Self::All || matches!(self, Self::Named(names) if names.iter().any(|named| named == name))
    }
}

/// Counts of packages.
#[derive(Default)]
pub struct Summary {
    pub added: usize,
    pub removed: usize,
    pub changed: usize,
}

pub fn install(session: &Session, request: &Request) -> Result<Summary> {
    let config = &session.config;
    let is_dry = config.is_on("dry-run");
    let touches_tree = !is_dry && !config.is_on("package-lock-only");
    let mut project = Project::read(session, request)?;
    let mut fetcher = Fetcher::new(session);
    project.edit(request, &mut fetcher)?;
    let rules = Rc::new(project.rules()?);
    let mut installed = Installed::scan(&session.root, project.inner_folders().iter().map(String::as_str))?;
    if request.is_frozen {
        installed.found.values_mut().for_each(|entry| *entry = None);
    }
    let start = project.starting_point(request, &installed, &mut fetcher);
    for entry in &start {
        fetcher.known.entry(path::package_name(&entry.location).into()).or_default().push(entry.package.clone());
    }
    fetcher.rules = Some(rules.clone());
    fetcher.unpacks_all =
        touches_tree && omitted(session) == Usage::default() && project.targets == [session.root.as_str()];

    let mut resolver = Resolver::new(&rules, &mut fetcher, project.options(request), session.is_global())?;
    resolver.seed(&start)?;
    resolver.run()?;
    project.note_versions(request, &mut resolver.tree, &rules);
    let lockfile = project.lockfile.as_ref();
    let mut is_changed =
        resolver.is_changed || !lockfile.is_some_and(|lockfile| lockfile.describes_projects_of(&resolver.tree));
    is_changed |= usage::prune(&mut resolver.tree, !is_changed);
    let mut wanted = wanted_packages(session, &resolver.tree, false)?;
    if request.is_frozen {
        check_in_sync(&resolver.tree, &start)?;
    }

    let locked = (touches_tree && stand_ins::is_needed(&resolver.tree)).then(|| resolver.tree.clone());
    let (mut swaps, mut warnings) = (Vec::new(), resolver.peer_warnings());
    if locked.is_some() {
        swaps = stand_ins::apply(&mut resolver, &wanted, &installed, &mut warnings)?;
        wanted = wanted_packages(session, &resolver.tree, true)?;
    }
    let tree = resolver.tree;
    fetcher.progress.clear();
    warnings.iter().for_each(|warning| session.log.warn(warning));

    let plan = Plan::new(&tree, &wanted, &urgent_packages(&project, &tree), &installed);
    warn_about(session, &tree, &plan.add);
    let change = Change::new(session, &tree, &plan, swaps.iter().map(|swap| swap.id).collect());
    let added = match () {
        () if is_dry => plan.add.clone(),
        () if !touches_tree || plan.is_empty() && (installed.is_as_recorded || installed.found.is_empty()) => {
            Vec::new()
        }
        () => change.apply(&mut fetcher)?,
    };
    if touches_tree && plan.is_empty() {
        bins::complete(session, &tree, &plan.keep)?;
    }
    if !added.is_empty() && touches_tree {
        stand_ins::mend_loaders(&tree, &swaps)?;
    }
    stand_ins::describe(&tree, &swaps, &added).inspect(|line| session.log.notice(line));

    if !is_dry && !request.is_frozen && !config.is_off("save") {
        files::create_folders(&session.root)?;
        project.save_manifests()?;
        if is_changed && !config.is_off("package-lock") {
            save_lockfile(session, &project, locked.as_ref().unwrap_or(&tree))?;
        }
    }
    let (removed, changed) = if touches_tree || is_dry { (plan.removed, plan.changed) } else { (0, 0) };
    Ok(Summary { added: added.len().saturating_sub(changed), removed, changed })
}

/// The kinds of package that the settings leave out.
pub fn omitted(session: &Session) -> Usage {
    let config = &session.config;
    let lists = |key: &str, kind: &str| config.list(key).flat_map(|list| list.split(',')).any(|listed| listed == kind);
    let is_production = config.switch("production").unwrap_or_else(|| {
        let by_environment = config.get("omit").is_none()
            && session.environment.get("NODE_ENV").is_some_and(|mode| mode == "production");
        by_environment || matches!(config.get("only"), Some("prod" | "production"))
    });
    let omits = |kind: &str, is_implied: bool| (is_implied || lists("omit", kind)) && !lists("include", kind);
    let (dev, optional, peer) =
        (omits("dev", is_production), omits("optional", config.is_off("optional")), omits("peer", false));
    Usage { dev, optional, peer, ..Usage::default() }
}

/// By id, whether the package is to be on disk.
fn wanted_packages(session: &Session, tree: &Tree, has_stand_ins: bool) -> Result<Vec<bool>> {
    let (config, usages, omitted) = (&session.config, usage::usages(tree), omitted(session));
    let mut platform = Platform::default();
    for (key, field) in [("os", &mut platform.os), ("cpu", &mut platform.cpu), ("libc", &mut platform.libc)] {
        config.get(key).inspect(|value| *field = value.to_string());
    }
    let objection = |id: Id, package: &Package| {
        if has_stand_ins && stand_ins::is_wasm_build(package) && package.name.contains("-wasm32") {
            return None;
        }
        let refusal = |code, what, why| Error::new(code, format!("Unsupported {what} for {}: {why}", package.id()));
        let is_forced = config.is_on("force") && !usages[id].optional;
        let engine = || engine_objection(package).filter(|_| usages[id].optional || config.is_on("engine-strict"));
        let platform = platform.objection(package).map(|why| refusal("EBADPLATFORM", "platform", why));
        platform.or_else(|| Some(refusal("EBADENGINE", "engine", engine()?))).filter(|_| !is_forced)
    };
    let is_omitted = |id: Id| usages[id].is_omitted(omitted);
    let unusable = usage::unusable(tree, is_omitted, objection)?;
    Ok(usage::reachable(tree, &[ROOT], |_, id| !is_omitted(id) && !unusable.contains(&id)))
}

/// By id, whether the package serves the workspaces that the command is about.
fn urgent_packages(project: &Project, tree: &Tree) -> Vec<bool> {
    let is_target = |id: &Id| {
        tree[*id].item.package.folder().is_some_and(|folder| project.targets.iter().any(|target| target == folder))
    };
    usage::reachable(tree, &tree.ids().filter(is_target).collect::<Vec<_>>(), |_, _| true)
}

fn check_in_sync(tree: &Tree, locked: &[crate::lockfile::Entry]) -> Result<()> {
    let strays = tree.ids().filter(|&id| !matches!(tree[id].role, Role::Project | Role::Bundled)).filter_map(|id| {
        let package = &tree[id].item.package;
        match locked
            .binary_search_by(|entry| entry.location.as_str().cmp(&tree[id].location))
            .map(|at| &locked[at].package)
        {
            Err(_) => Some(format!("Missing: {} from lock file", package.id())),
            Ok(old) if old.is_same(package) || old.is_missing() => None,
            Ok(old) => Some(format!("Invalid: lock file's {} does not satisfy {}", old.id(), package.id())),
        }
    });
    let advice = "`npm ci` can only install packages when your package.json and package-lock.json are in sync. Run `npm install` first.";
    let strays: Vec<_> = strays.collect();
    if strays.is_empty() { Ok(()) } else { Err(Error::usage(advice).with_line(strays.join("\n"))) }
}

/// Warns of what the user should know about the packages that are about to be added.
fn warn_about(session: &Session, tree: &Tree, added: &[Id]) {
    let mut warnings = BTreeSet::new();
    for package in added.iter().map(|&id| &tree[id].item.package) {
        let deprecation = package.get("deprecated").and_then(|reason| reason.as_str());
        warnings.extend(deprecation.map(|reason| format!("deprecated {}: {reason}", package.id())));
        warnings.extend(
            engine_objection(package).map(|why| format!("EBADENGINE Unsupported engine for {}: {why}", package.id())),
        );
    }
    warnings.iter().for_each(|warning| session.log.warn(warning));
}

fn save_lockfile(session: &Session, project: &Project, tree: &Tree) -> Result<()> {
    let layout = project.lockfile.as_ref().map_or(&project.members[0].manifest.layout, |lockfile| &lockfile.layout);
    let layout = if layout.indent.is_some() { layout } else { &Layout::default() };
    let writer = Writer { tree, omits_addresses: session.config.is_on("omit-lockfile-registry-resolved") };
    files::write_whole(&project.lockfile_path, layout.print(&writer.project_lockfile()).as_bytes())
}
