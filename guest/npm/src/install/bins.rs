//! The links in `.bin` folders, through which scripts find packages' commands.

use std::collections::BTreeMap;

use sys::vfs::{self, FileType, OpenFlags, Target};
use sys::{Errno, pipes};

use crate::error::{During, Error, Result};
use crate::resolve::tree::{Id, ROOT, Tree};
use crate::session::Session;
use crate::{files, json, path};

/// Makes every `.bin` folder hold the commands of the `present` packages beside it, and no others.
pub fn link(session: &Session, tree: &Tree, present: &[Id]) -> Result<()> {
    if session.config.is_off("bin-links") {
        return Ok(());
    }
    let mut folders = BTreeMap::<Id, BTreeMap<&str, String>>::from([(ROOT, BTreeMap::new())]);
    let mut owners: Vec<_> = present.iter().copied().filter(|&id| tree[id].item.package.get("bin").is_some()).collect();
    // Where two packages claim one command, the first keeps it.
    owners.sort_by(|&a, &b| json::collate(&tree[a].location, &tree[b].location));
    for id in owners {
        let commands = folders.entry(tree[id].parent.unwrap_or(ROOT)).or_default();
        for (name, file) in tree[id].item.package.commands() {
            commands.entry(name).or_insert_with(|| format!("{}/{file}", tree.folder(id)));
        }
    }
    for (parent, commands) in folders {
        let modules = path::resolve(&tree.folder(parent), "node_modules");
        let folder = if parent == ROOT { top_folder(session) } else { format!("{modules}/.bin") };
        let mut linked = links_in(&folder)?;
        linked.retain(|_, target| path::contains(&modules, target));
        for stale in linked.keys().filter(|name| !commands.contains_key(name.as_str())) {
            files::remove(&format!("{folder}/{stale}"))?;
        }
        let is_foreign = |name: &&&str| !linked.contains_key(**name) && files::is_file(&format!("{folder}/{name}"));
        if let Some(name) = commands.keys().filter(|_| tree.is_global && parent == ROOT).find(is_foreign) {
            return Err(Error::new(
                "EEXIST",
                format!("File exists: {folder}/{name}\nIt is no global package's, so it stays."),
            ));
        }
        for (name, target) in commands {
            // As in npm, a command whose file a later build makes is left out until then.
            if make_runnable(&target)? && linked.get(name) != Some(&target) {
                files::link(&target, &format!("{folder}/{name}"))?;
            }
        }
    }
    Ok(())
}

/// Links afresh if the top folder lacks a command: a workspace may have built its own since.
pub fn complete(session: &Session, tree: &Tree, present: &[Id]) -> Result<()> {
    let linked = files::list(&top_folder(session))?;
    let mut commands =
        present.iter().filter(|&&id| tree[id].parent == Some(ROOT)).flat_map(|&id| tree[id].item.package.commands());
    let is_complete = commands.all(|(name, _)| linked.binary_search_by(|entry| entry.name.as_str().cmp(name)).is_ok());
    if is_complete { Ok(()) } else { link(session, tree, present) }
}

pub fn top_folder(session: &Session) -> String {
    if session.is_global() {
        path::resolve(&session.global_prefix, "bin")
    } else {
        path::resolve(&session.root, "node_modules/.bin")
    }
}

/// The name and target of each link in a folder.
pub fn links_in(folder: &str) -> Result<BTreeMap<String, String>> {
    let links =
        files::list(folder)?.into_iter().filter(|entry| entry.file_type == FileType::Symlink).filter_map(|entry| {
            let way = vfs::read_link(&format!("{folder}/{}", entry.name)).ok()?;
            Some((entry.name, path::resolve(folder, &way)))
        });
    Ok(links.collect())
}

/// Makes the folder's links what `links_in` once found.
pub fn restore(links: &BTreeMap<String, String>, folder: &str) -> Result<()> {
    let now = links_in(folder)?;
    now.keys()
        .filter(|name| !links.contains_key(*name))
        .try_for_each(|name| files::remove(&format!("{folder}/{name}")))?;
    let _ = vfs::remove_directory(folder);
    let mut lost = links.iter().filter(|(name, target)| now.get(*name) != Some(target));
    lost.try_for_each(|(name, target)| files::link(target, &format!("{folder}/{name}")))
}

/// Sets the execute bits, and takes a CR off the `#!` line. Says whether there is such a file.
pub fn make_runnable(file: &str) -> Result<bool> {
    let Some(found) = files::stat(file).filter(|found| found.file_type == FileType::File) else { return Ok(false) };
    if found.mode & 0o111 != 0o111 {
        match vfs::set_mode(&Target::Path(file.into()), found.mode | 0o111) {
            // A plain WASI host has no modes.
            Err(Errno::Erofs | Errno::Enosys) => return Ok(true),
            changed => changed.during("chmod", file)?,
        }
    }
    let fd = vfs::open(file, OpenFlags::READ, 0).during("open", file)?;
    let head = vfs::read_at(fd, 0, 256).and_then(|head| pipes::close(fd).map(|()| head)).during("read", file)?;
    let line_end = head.iter().position(|&byte| byte == b'\n').filter(|_| head.starts_with(b"#!"));
    if let Some(end) = line_end.filter(|end| head[end - 1] == b'\r') {
        let mut bytes = vfs::read_file(file).during("read", file)?;
        bytes.remove(end - 1);
        files::write_whole(file, &bytes)?;
    }
    Ok(true)
}
