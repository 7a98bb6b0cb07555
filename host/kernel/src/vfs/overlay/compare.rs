//! How an overlay differs from its lower layer. Modes hide nothing from it.

use std::collections::BTreeMap;

use super::file::OverlayFile;
use super::tree::Found;
use super::{Body, Overlay, ROOT};
use crate::errno::Errno;
use crate::vfs::filesystem::BLOCK;
use crate::vfs::{Difference, DifferenceKind, File, FileType, OpenFlags, path};

/// A difference, with a path inside the overlay, and what the overlay has there unless it is a deletion.
pub type Located = (Difference, Option<Found>);

/// A path, and what each side has at it.
struct Pair {
    path: String,
    ours: Option<(Found, FileType)>,
    theirs: Option<FileType>,
}

impl Overlay {
    pub fn differences(&self, most_bytes: u64) -> Result<Vec<Difference>, Errno> {
        let _changing = self.0.changing.lock();
        Ok(self.compare(most_bytes)?.into_iter().map(|(difference, _)| difference).collect())
    }

    /// A directory comes before its entries, and a deletion before what replaces it. Only the
    /// directories that the sandbox has touched are read. The caller holds `changing`.
    pub(super) fn compare(&self, most_bytes: u64) -> Result<Vec<Located>, Errno> {
        let (mut differences, mut bytes) = (Vec::new(), 0);
        let root = Some((Found::Upper(ROOT), FileType::Directory));
        let mut pending = vec![Pair { path: String::new(), ours: root, theirs: Some(FileType::Directory) }];
        while let Some(pair) = pending.pop() {
            let mut note = |kind, file_type, found: Option<&Found>| {
                differences.push((Difference { path: pair.path.clone(), kind, file_type }, found.cloned()));
            };
            match (&pair.ours, pair.theirs) {
                (Some((found, ours)), Some(theirs))
                    if (*ours == FileType::Directory) == (theirs == FileType::Directory) =>
                {
                    if *ours != theirs || self.differs(found, &pair.path)? {
                        note(DifferenceKind::Modified, *ours, Some(found));
                    }
                }
                (ours, theirs) => {
                    theirs.into_iter().for_each(|theirs| note(DifferenceKind::Deleted, theirs, None));
                    ours.iter().for_each(|(found, ours)| note(DifferenceKind::Added, *ours, Some(found)));
                }
            }
            for (name, (ours, theirs)) in self.entries_of_both(&pair)?.into_iter().rev() {
                let path = path::join(&pair.path, &name);
                if matches!(&ours, Some((Found::Lower(lower), _)) if *lower == path) {
                    continue;
                }
                bytes += (size_of::<Located>() + path.len()) as u64;
                if bytes > most_bytes {
                    return Err(Errno::ENOMEM);
                }
                pending.push(Pair { path, ours, theirs });
            }
        }
        Ok(differences)
    }

    #[allow(clippy::type_complexity, reason = "the two halves of a `Pair`, by name")]
    fn entries_of_both(
        &self,
        pair: &Pair,
    ) -> Result<BTreeMap<String, (Option<(Found, FileType)>, Option<FileType>)>, Errno> {
        let mut both = BTreeMap::new();
        if let Some((directory, FileType::Directory)) = &pair.ours {
            for entry in self.entries(|_| Ok(directory.clone()))? {
                let found = self.child(directory, &entry.name);
                both.insert(entry.name, (Some((found, entry.file_type)), None));
            }
        }
        if pair.theirs == Some(FileType::Directory) {
            for entry in self.lower()?.read_directory(&pair.path)? {
                both.entry(entry.name).or_default().1 = Some(entry.file_type);
            }
        }
        Ok(both)
    }

    /// For a name that `directory` lists.
    pub(super) fn child(&self, directory: &Found, name: &str) -> Found {
        let tree = &self.0.state.read().tree;
        match directory {
            Found::Lower(lower) => Found::Lower(path::join(lower, name)),
            Found::Upper(id) => tree.child(*id, name).map_or_else(
                || Found::Lower(path::join(tree.node(*id).lower.as_deref().unwrap_or_default(), name)),
                Found::Upper,
            ),
        }
    }

    /// Whether `found` is an adopted file or directory that still shows what the host has at `path`.
    pub(super) fn is_in_place(&self, found: &Found, path: &str) -> bool {
        matches!(found, Found::Upper(id) if self.0.state.read().tree.node(*id).lower.as_deref() == Some(path))
    }

    /// Both sides have the same type of file at `path`.
    fn differs(&self, found: &Found, path: &str) -> Result<bool, Errno> {
        let (ours, lower) = (self.describe(|_| Ok(found.clone()))?, self.lower()?);
        let theirs = lower.stat(path)?;
        if self.is_in_place(found, path) {
            let seen = self.0.state.read().tree.origin(path).map(|origin| origin.seen.mode);
            return Ok(ours.mode != theirs.mode && Some(ours.mode) != seen);
        }
        Ok(match ours.file_type {
            FileType::Symlink => self.link_contents(found)? != lower.read_link(path)?,
            _ if ours.mode != theirs.mode => true,
            FileType::File if ours.size != theirs.size => true,
            FileType::File => !same_contents(&*self.contents(found)?, &*lower.open(path, OpenFlags::READ, 0)?.file)?,
            _ => false,
        })
    }

    pub(super) fn link_contents(&self, found: &Found) -> Result<String, Errno> {
        match found {
            Found::Lower(lower) => self.lower()?.read_link(lower),
            Found::Upper(id) => match &self.0.state.read().tree.node(*id).body {
                Body::Symlink(contents) => Ok(contents.clone()),
                _ => Err(Errno::EINVAL),
            },
        }
    }

    pub(super) fn contents(&self, found: &Found) -> Result<Box<dyn File>, Errno> {
        let lower = match found {
            Found::Lower(lower) => lower.clone(),
            Found::Upper(id) => {
                let mut state = self.0.state.write();
                let Some(lower) = state.tree.node(*id).lower.clone() else {
                    state.hold(*id);
                    return Ok(Box::new(OverlayFile::new(self, *id)));
                };
                lower
            }
        };
        Ok(self.lower()?.open(&lower, OpenFlags::READ, 0)?.file)
    }
}

fn same_contents(ours: &dyn File, theirs: &dyn File) -> Result<bool, Errno> {
    let mut offset = 0;
    loop {
        let block = theirs.read_at(offset, BLOCK)?;
        if block != ours.read_at(offset, block.len().max(1))? {
            return Ok(false);
        }
        if block.is_empty() {
            return Ok(true);
        }
        offset += block.len() as u64;
    }
}
