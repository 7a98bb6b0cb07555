//! Runs the install scripts of packages that have just been unpacked or linked.

use sys::vfs;

use crate::archive::{Archive, Unpacking};
use crate::error::{During, Error, Result};
use crate::json::{Document, Object};
use crate::model::package::INSTALL_SCRIPTS;
use crate::resolve::tree::{Id, Role, Tree};
use crate::script::{self, Script};
use crate::session::Session;
use crate::{files, packing, path};

const COMPILERS: [&str; 6] = ["node-gyp", "node-pre-gyp", "prebuild-install", "cmake-js", "cargo ", "make "];

/// Those of `added` that may have scripts, each after the packages that it depends on.
pub fn order(tree: &Tree, added: &[Id]) -> Vec<Id> {
    let mut has_scripts = vec![false; tree.capacity()];
    for &id in added {
        let package = &tree[id].item.package;
        has_scripts[id] = package.get("hasInstallScript").is_some() || package.folder().is_some();
    }
    let (mut seen, mut order) = (vec![false; tree.capacity()], Vec::new());
    let mut stack: Vec<_> = added.iter().rev().filter(|&&id| has_scripts[id]).map(|&id| (id, false)).collect();
    while let Some((id, is_ready)) = stack.pop() {
        if is_ready {
            order.extend(has_scripts[id].then_some(id));
        } else if !std::mem::replace(&mut seen[id], true) {
            stack.push((id, true));
            stack.extend(
                tree.dependencies(id).map(|(_, found)| found).chain(tree.link_target(id)).map(|next| (next, false)),
            );
        }
    }
    order
}

pub fn run(session: &Session, tree: &Tree, id: Id) -> Result<()> {
    let target = tree.link_target(id);
    if target.is_some_and(|target| tree[target].role != Role::Project || tree[target].location.is_empty()) {
        return Ok(());
    }
    let folder = tree.folder(target.unwrap_or(id));
    let Some(Document { fields: manifest, .. }) = Document::manifest(&folder)? else { return Ok(()) };
    let has_gyp_file =
        files::is_file(&format!("{folder}/binding.gyp")) && manifest.get("gypfile") != Some(&false.into());
    let needs_compiler = |error: Error| {
        error
            .with_line(format!(
                "{} needs a native compiler, and the sandbox can neither build nor run native code.",
                tree[id].item.package.id()
            ))
            .with_line(
                "Use a JavaScript or WebAssembly package instead, or skip install scripts with --ignore-scripts.",
            )
    };
    if has_gyp_file && ["preinstall", "install"].iter().all(|event| script::find(&manifest, event).is_none()) {
        return Err(needs_compiler(Error::new("1", format!("path {folder}\ncommand node-gyp rebuild"))));
    }
    for event in INSTALL_SCRIPTS.into_iter().chain(target.map(|_| "prepare")) {
        let Some(line) = script::find(&manifest, event) else { continue };
        let compiles = has_gyp_file || COMPILERS.iter().any(|compiler| line.contains(compiler));
        run_one(session, &folder, &manifest, event, line)
            .map_err(|error| if compiles { needs_compiler(error) } else { error })?;
    }
    Ok(())
}

fn run_one(session: &Session, folder: &str, manifest: &Object, event: &str, line: &str) -> Result<()> {
    let script = Script::new(session, folder, manifest, event, line);
    if !session.config.is_on("foreground-scripts") {
        return script.run_hidden();
    }
    script.announce();
    script.run().map_err(|error| script.explain(error, ""))
}

/// Installs a git repository's archive as npm would pack it: built by `prepare`, and cut to its `files`.
pub fn install_from_git(session: &Session, archive: Archive, folder: &str) -> Result<()> {
    let checkout = format!("/tmp/npm-git-{:016x}", sys::random::u64());
    let copy = || {
        Unpacking { archive, folder: checkout.clone(), reserved: Vec::new() }.run()?;
        let manifest = Document::required_manifest(&checkout)?.fields;
        let is_built = ["prepare", "prepack"].iter().any(|event| script::find(&manifest, event).is_some());
        if is_built && !session.config.is_on("ignore-scripts") {
            let line = "npm install --no-global --no-save --include=dev && npm run --if-present prepack";
            run_one(session, &checkout, &manifest, "prepare", line)?;
        }
        packing::files_of(&checkout, &manifest)?.iter().try_for_each(|file| {
            let target = format!("{folder}/{file}");
            files::create_folders(path::parent(&target))?;
            vfs::copy_file(&format!("{checkout}/{file}"), &target, false).during("copy", &target)
        })
    };
    copy().and(files::remove(&checkout))
}
