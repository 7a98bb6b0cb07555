//! Which host folders a run shares.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use nodecell::{Access, DifferenceKind, Sandbox};

use crate::failure::{say, with_hint};
use crate::options::Options;

pub const APP: &str = "/app";

pub struct Mount {
    pub host: PathBuf,
    pub guest: String,
    pub access: Access,
}

/// The mounts that `options` name, and the default one unless they replace or decline it.
pub fn plan(options: &Options) -> Result<Vec<Mount>> {
    let mut mounts = options.mount.iter().map(|text| parse(text)).collect::<Result<Vec<_>>>()?;
    if !options.no_mount && mounts.iter().all(|mount| mount.guest != APP) {
        mounts.push(Mount { host: project_folder()?, guest: APP.into(), access: Access::ReadWrite });
    }
    for mount in &mut mounts {
        if options.ephemeral && Path::new(&mount.guest).starts_with(APP) && mount.access == Access::ReadWrite {
            mount.access = Access::CopyOnWrite;
        }
    }
    Ok(mounts)
}

/// Reads from the right, since the host's path may hold colons.
fn parse(text: &str) -> Result<Mount> {
    let split = |text| str::rsplit_once(text, ':').filter(|(host, guest)| !host.is_empty() && guest.starts_with('/'));
    let (paths, access) = match text.rsplit_once(':') {
        Some((paths, "ro")) => (paths, Access::ReadOnly),
        Some((paths, "rw")) => (paths, Access::ReadWrite),
        Some((paths, "cow")) => (paths, Access::CopyOnWrite),
        Some((paths, word)) if !word.starts_with('/') && split(paths).is_some() => {
            let hint = "use `ro` (read-only), `rw` (read-write) or `cow` (changes stay in the sandbox)";
            return Err(with_hint(format_args!("unknown access `{word}` in `--mount {text}`"), hint));
        }
        _ => (text, Access::ReadWrite),
    };
    let (host, guest) = split(paths).ok_or_else(|| {
        let message = format!("`--mount {text}` needs a host folder and an absolute path in the sandbox");
        with_hint(message, "write it as in `--mount ./data:/data:ro`")
    })?;
    let guest: PathBuf = Path::new(guest).components().collect();
    Ok(Mount { host: host.into(), guest: guest.to_string_lossy().into_owned(), access })
}

/// The current folder, unless it holds more than a project.
pub fn project_folder() -> Result<PathBuf> {
    let folder = env::current_dir().context("cannot mount the current folder")?;
    let home = env::home_dir().map(|home| resolved(&home));
    let cache = nodecell::cache_directory().map(|cache| resolved(&cache));
    let reason = match (home, cache) {
        (Some(home), _) if home == folder => "it is your home folder",
        (Some(home), _) if home.starts_with(&folder) => "it holds your home folder",
        _ if folder.parent().is_none() => "it is the whole file system",
        (_, Some(cache)) if cache.starts_with(&folder) => "it holds nodecell's cache, which contains native code",
        (_, Some(cache)) if folder.starts_with(&cache) => "it is part of nodecell's cache, which contains native code",
        _ => return Ok(folder),
    };
    let folder = folder.display();
    let hint = format!("run this in a project folder, or share the folder on purpose with `--mount {folder}:{APP}:ro`");
    Err(with_hint(format_args!("will not mount {folder} by default: {reason}"), hint))
}

/// `path` without symlinks, as far as it exists.
fn resolved(path: &Path) -> PathBuf {
    let through = |ancestor: &Path| Some(ancestor.canonicalize().ok()?.join(path.strip_prefix(ancestor).ok()?));
    path.ancestors().find_map(through).unwrap_or_else(|| path.to_owned())
}

/// Says what a run has changed in its copy-on-write mounts, if anything.
pub fn count_discarded(sandbox: &Sandbox) {
    let changes = match sandbox.changes() {
        Ok(changes) if changes.is_empty() => return,
        Ok(changes) => changes,
        Err(error) => return say(format_args!("discarded all changes (--ephemeral), uncounted: {error}")),
    };
    let [added, modified, deleted] = [DifferenceKind::Added, DifferenceKind::Modified, DifferenceKind::Deleted]
        .map(|kind| changes.iter().filter(|change| change.kind == kind).count());
    let noun = if changes.len() == 1 { "change" } else { "changes" };
    say(format_args!(
        "discarded {} {noun} (--ephemeral): {added} added, {modified} modified, {deleted} deleted",
        changes.len()
    ));
}
