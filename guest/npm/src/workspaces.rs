//! The folders that a project's `workspaces` patterns name.

use serde_json::Value;
use sys::vfs::FileType;

use crate::error::{Error, Result};
use crate::json::{self, Document, Object};
use crate::{files, path};

#[derive(Clone)]
pub struct Workspace {
    pub name: String,
    pub folder: String,
    pub manifest: Document,
}

impl Workspace {
    pub fn new(folder: &str, manifest: Document) -> Self {
        let name = json::text(&manifest.fields, "name").unwrap_or(path::package_name(folder)).to_owned();
        Self { name, folder: folder.into(), manifest }
    }
}

/// In the order of the patterns, which is the order that scripts run in.
pub fn find(root: &str, manifest: &Object) -> Result<Vec<Workspace>> {
    let declared = manifest.get("workspaces");
    let patterns = declared.and_then(|value| value.get("packages")).or(declared).filter(|value| Value::is_array(value));
    let mut folders = Vec::<String>::new();
    for pattern in json::strings(patterns) {
        let pattern = pattern.replace('\\', "/");
        let mut matches = Vec::new();
        let parts: Vec<_> = pattern.trim_start_matches('!').split('/').filter(|part| !part.is_empty()).collect();
        expand(root, &parts, &mut matches)?;
        matches.sort_by(|a, b| json::collate(a, b));
        matches.dedup();
        if pattern.starts_with('!') {
            folders.retain(|folder| !matches.contains(folder));
        } else {
            matches.retain(|folder| folder != root && !folders.contains(folder));
            folders.append(&mut matches);
        }
    }
    let mut found = Vec::<Workspace>::new();
    for folder in folders {
        let Some(manifest) = Document::manifest(&folder)? else { continue };
        let workspace = Workspace::new(&folder, manifest);
        if let Some(twin) = found.iter().find(|other| other.name == workspace.name) {
            let message = format!("the workspaces {} and {folder} are both named `{}`", twin.folder, twin.name);
            return Err(Error::new("EDUPLICATEWORKSPACE", message));
        }
        found.push(workspace);
    }
    Ok(found)
}

fn expand(folder: &str, pattern: &[&str], matches: &mut Vec<String>) -> Result<()> {
    let Some((&part, rest)) = pattern.split_first() else {
        matches.push(folder.into());
        return Ok(());
    };
    if !part.contains(['*', '?', '[', '{']) {
        return expand(&path::resolve(folder, part), rest, matches);
    }
    if part == "**" {
        expand(folder, rest, matches)?;
    }
    for entry in files::list(folder)? {
        let child = path::resolve(folder, &entry.name);
        match entry.file_type {
            _ if entry.name.starts_with('.') || entry.name == "node_modules" => {}
            FileType::Directory if part == "**" => expand(&child, pattern, matches)?,
            FileType::Directory | FileType::Symlink if fast_glob::glob_match(part, &entry.name) => {
                expand(&child, rest, matches)?
            }
            _ => {}
        }
    }
    Ok(())
}
