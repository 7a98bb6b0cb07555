//! The commands that change `node_modules`.

use serde_json::json;
use sys::clock;

use crate::error::{Error, Result};
use crate::install::{self, Request, Summary, Update, bins, build};
use crate::json::{self, Document};
use crate::resolve::tree::Role;
use crate::session::Session;
use crate::{output, script};

/// The project's own scripts that follow an install of everything.
const HOOKS: [&str; 7] = ["preinstall", "install", "postinstall", "prepublish", "preprepare", "prepare", "postprepare"];

pub fn install(session: &Session, words: &[String]) -> Result<()> {
    let add = if words.is_empty() && session.is_global() { vec![".".into()] } else { words.to_vec() };
    let runs_hooks = add.is_empty();
    carry_out(session, Request { add, ..Request::default() }, runs_hooks)
}

pub fn ci(session: &Session, _: &[String]) -> Result<()> {
    carry_out(session, Request { is_frozen: true, ..Request::default() }, true)
}

pub fn uninstall(session: &Session, words: &[String]) -> Result<()> {
    if words.is_empty() {
        return Err(Error::usage("Must provide a package name to remove"));
    }
    carry_out(session, Request { remove: words.to_vec(), ..Request::default() }, false)
}

pub fn update(session: &Session, words: &[String]) -> Result<()> {
    if let Some(word) = words.iter().find(|word| word.rfind('@').is_some_and(|at| at > 0)) {
        return Err(Error::new("EUPDATEARGS", format!("`npm update` takes only names. Use `npm install {word}`.")));
    }
    let update = if words.is_empty() { Update::All } else { Update::Named(words.to_vec()) };
    carry_out(session, Request { update, ..Request::default() }, false)
}

pub fn prune(session: &Session, _: &[String]) -> Result<()> {
    carry_out(session, Request::default(), false)
}

pub fn rebuild(session: &Session, names: &[String]) -> Result<()> {
    let tree = super::list::installed_tree(session)?;
    let present: Vec<_> = tree.ids().filter(|&id| tree[id].role != Role::Project).collect();
    bins::link(session, &tree, &present)?;
    let mut builds = build::order(&tree, &present);
    builds.retain(|&id| {
        !session.config.is_on("ignore-scripts") && (names.is_empty() || names.contains(&tree[id].item.name))
    });
    builds.into_iter().try_for_each(|id| build::run(session, &tree, id))?;
    session.log.say("rebuilt dependencies successfully\n");
    Ok(())
}

fn carry_out(session: &Session, request: Request, runs_hooks: bool) -> Result<()> {
    let started = clock::monotonic();
    let Summary { added, removed, changed } = install::install(session, &request)?;
    if runs_hooks
        && install::touches_tree(session)
        && !session.names_workspaces()
        && session.current_workspace.is_none()
    {
        script::run_hooks(session, &session.root, &Document::required_manifest(&session.root)?.fields, &HOOKS)?;
    }
    if session.config.is_on("json") {
        output::print(&json::pretty(&json!({ "added": added, "removed": removed, "changed": changed })));
        return Ok(());
    }
    let counts =
        [("added", added), ("removed", removed), ("changed", changed)].into_iter().filter(|(_, count)| *count > 0);
    let mut parts: Vec<_> = counts.map(|(verb, count)| format!("{verb} {}", output::packages(count))).collect();
    match parts.len() {
        0 => parts.push("up to date".into()),
        1 => {}
        count => parts[count - 1].insert_str(0, "and "),
    }
    let milliseconds = (clock::monotonic() - started) / 1_000_000;
    let time =
        if milliseconds < 1000 { format!("{milliseconds}ms") } else { format!("{}s", (milliseconds + 500) / 1000) };
    session.log.say(&format!("\n{} in {time}\n", parts.join(", ")));
    Ok(())
}
