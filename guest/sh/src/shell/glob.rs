//! File name expansion.

use syntax::pattern::Pattern;
use sys::vfs::FileType;

use super::{Shell, options};
use crate::os::paths::join;

impl Shell {
    /// The paths that `pattern` matches, in order, or `None` if it has no wildcard.
    pub(super) fn glob(&self, pattern: &str) -> Option<Vec<String>> {
        let components: Vec<_> = pattern.split('/').map(|text| (text, self.pattern(text))).collect();
        components.iter().find(|(_, pattern)| pattern.literal().is_none())?;
        // Between components, each is empty or ends in a slash.
        let mut paths = vec![String::new()];
        for (at, (text, pattern)) in components.iter().enumerate() {
            let last = at + 1 == components.len();
            if let Some(name) = pattern.literal() {
                paths.iter_mut().for_each(|path| path.extend([name.as_str(), if last { "" } else { "/" }]));
                paths.retain(|path| !last || self.context.lstat(path).is_ok());
            } else if *text == "**" && self.state.options.has(options::GLOBSTAR) {
                paths = self.descendants(paths, pattern, last);
            } else {
                let entries = paths.iter().flat_map(|directory| self.matching(directory, pattern));
                let passable =
                    entries.filter(|(_, kind)| last || matches!(kind, FileType::Directory | FileType::Symlink));
                paths = passable.map(|(path, _)| if last { path } else { path + "/" }).collect();
            }
        }
        paths.sort_unstable();
        Some(paths)
    }

    fn matching(&self, directory: &str, pattern: &Pattern) -> Vec<(String, FileType)> {
        let hidden_too = pattern.starts_with_dot() || self.state.options.has(options::DOTGLOB);
        let entries = self.context.list(if directory.is_empty() { "." } else { directory }).unwrap_or_default();
        let wanted =
            entries.iter().filter(|entry| (hidden_too || !entry.name.starts_with('.')) && pattern.matches(&entry.name));
        wanted.map(|entry| (join(directory, &entry.name), entry.file_type)).collect()
    }

    /// The directories and all below them, with the files too if `**` is the `last` component.
    fn descendants(&self, mut directories: Vec<String>, any: &Pattern, last: bool) -> Vec<String> {
        directories.retain(|directory| directory.is_empty() || self.context.is_directory(directory));
        let mut found: Vec<_> = directories.iter().filter(|path| !(last && path.is_empty())).cloned().collect();
        while let Some(directory) = directories.pop() {
            for (path, kind) in self.matching(&directory, any) {
                let inner = (kind == FileType::Directory).then(|| format!("{path}/"));
                found.extend(if last { Some(path) } else { inner.clone() });
                directories.extend(inner);
            }
        }
        found
    }
}
