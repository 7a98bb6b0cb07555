//! Walks a tree of files, by name, without recursion.

use sys::Errno;
use sys::vfs::FileType;

use crate::os::{Context, paths};

#[derive(Clone)]
pub struct Visit {
    pub path: String,
    pub depth: usize,
    pub file_type: FileType,
    /// The second visit to a directory, after all that is in it.
    pub leaving: bool,
}

pub struct Walk {
    pending: Vec<Visit>,
    /// Set if symlinks are followed: the directories that lead here, to notice a loop by.
    ancestors: Option<Vec<(u64, u64)>>,
}

impl Visit {
    pub fn is_directory(&self) -> bool {
        self.file_type == FileType::Directory
    }
}

impl Walk {
    /// Symlinks are followed at the start if `follow_root`, and everywhere if `follow_all`.
    pub fn new(context: &Context, root: &str, follow_root: bool, follow_all: bool) -> Result<Walk, Errno> {
        let found = context.stat_following(root, follow_root || follow_all).or_else(|_| context.lstat(root))?;
        let pending = vec![Visit { path: root.to_owned(), depth: 0, file_type: found.file_type, leaving: false }];
        Ok(Walk { pending, ancestors: follow_all.then(Vec::new) })
    }

    pub fn next(&mut self) -> Option<Visit> {
        self.pending.pop()
    }

    /// Makes the entries of the directory `visit` come next, and then the directory once more.
    pub fn enter(&mut self, context: &Context, visit: &Visit) -> Result<(), Errno> {
        self.pending.push(Visit { leaving: true, ..visit.clone() });
        if let Some(ancestors) = &mut self.ancestors {
            let found = context.stat(&visit.path)?;
            ancestors.truncate(visit.depth);
            if ancestors.contains(&(found.device, found.inode)) {
                return Err(Errno::Eloop);
            }
            ancestors.push((found.device, found.inode));
        }
        for entry in context.list(&visit.path)?.into_iter().rev() {
            let path = paths::join(&visit.path, &entry.name);
            let file_type = match entry.file_type {
                FileType::Symlink if self.ancestors.is_some() => {
                    context.stat(&path).map_or(entry.file_type, |to| to.file_type)
                }
                other => other,
            };
            self.pending.push(Visit { path, depth: visit.depth + 1, file_type, leaving: false });
        }
        Ok(())
    }
}
