//! Which of a project's files a packed app holds.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

pub struct Embedded {
    /// Relative to the project.
    pub path: String,
    pub size: u64,
    /// It stays a link, in the app's own tree, so it brings in nothing from outside the project.
    pub is_link: bool,
}

/// What packages ship for editors and people.
const NOT_FOR_RUNNING: [&str; 5] = [".d.ts", ".d.mts", ".d.cts", ".map", ".md"];

fn holds_secrets(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.starts_with(".env") || name.ends_with(".env") || matches!(name.as_str(), ".git" | ".npmrc" | ".dev.vars")
}

/// The folders of the packages that the lockfile says only development needs.
fn development_packages(project: &Path) -> HashSet<String> {
    let text = fs::read_to_string(project.join("package-lock.json")).unwrap_or_default();
    let lockfile: serde_json::Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
    let packages = lockfile["packages"].as_object().into_iter().flatten();
    packages.filter(|(_, package)| package["dev"] == true).map(|(folder, _)| folder.clone()).collect()
}

/// Sorted by path.
pub fn list(project: &Path, left_out: &[PathBuf]) -> io::Result<Vec<Embedded>> {
    let development = development_packages(project);
    let (mut files, mut folders) = (Vec::new(), vec![String::new()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(project.join(&folder))? {
            let entry = entry?;
            let Ok(name) = entry.file_name().into_string() else { continue };
            let (path, found) = (format!("{folder}{name}"), entry.metadata()?);
            let is_unused = development.contains(&path)
                || found.is_file()
                    && folder.contains("node_modules/")
                    && NOT_FOR_RUNNING.iter().any(|end| name.ends_with(end));
            if holds_secrets(&name) || is_unused || left_out.contains(&entry.path()) {
                continue;
            }
            if found.is_dir() {
                folders.push(path + "/");
            } else if found.is_file() || found.is_symlink() {
                files.push(Embedded { path, size: found.len(), is_link: found.is_symlink() });
            }
        }
    }
    files.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(files)
}
