//! Which of a tree's packages an install puts on disk.

use super::{Project, stand_ins};
use crate::error::{Error, Result};
use crate::model::package::Package;
use crate::model::platform::{Platform, engine_objection};
use crate::resolve::tree::{Id, ROOT, Tree};
use crate::resolve::usage::{self, Usage};
use crate::session::Session;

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
pub fn wanted(session: &Session, tree: &Tree, has_stand_ins: bool) -> Result<Vec<bool>> {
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
pub fn urgent(project: &Project, tree: &Tree) -> Vec<bool> {
    let is_target = |id: &Id| {
        tree[*id].item.package.folder().is_some_and(|folder| project.targets.iter().any(|target| target == folder))
    };
    usage::reachable(tree, &tree.ids().filter(is_target).collect::<Vec<_>>(), |_, _| true)
}
