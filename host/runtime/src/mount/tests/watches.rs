//! Watches hear the sandbox and the host.
#![cfg(target_os = "linux")]

use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use nodecell_kernel::vfs::ChangeKind::{self, Modified, Renamed};
use nodecell_kernel::vfs::Watch;

use super::*;

struct Ear(Watch, Receiver<()>);

impl Ear {
    fn new(project: &Project, path: &str, recursive: bool) -> Self {
        let (wake, woken) = channel();
        Self(project.vfs.watch(APP, path, recursive, Box::new(move || _ = wake.send(()))).unwrap(), woken)
    }

    /// The names of all that is heard until this is.
    fn until(&self, kind: ChangeKind, name: &str) -> Vec<String> {
        let mut heard = Vec::new();
        while !heard.contains(&(kind, name.to_owned())) {
            self.1.recv_timeout(Duration::from_secs(20)).unwrap_or_else(|_| panic!("no {kind:?} {name} in {heard:?}"));
            heard.extend(self.0.take_changes().into_iter().map(|change| (change.kind, change.name)));
        }
        heard.into_iter().map(|(_, name)| name).collect()
    }
}

#[test]
fn the_sandboxs_changes_are_heard() {
    for access in [Access::ReadWrite, Access::CopyOnWrite] {
        let project = Project::new(access, &[("src/deep/file", ""), ("src/main.js", "")]);
        let [shallow, deep, file] = [("src", false), ("/", true), ("src/main.js", false)]
            .map(|(path, recursive)| Ear::new(&project, path, recursive));
        project.write("src/deep/file", "x").unwrap();
        project.write("src/main.js", "x").unwrap();
        project.vfs.rename(APP, "src/main.js", "src/last.js").unwrap();
        assert!(shallow.until(Renamed, "last.js").iter().all(|name| name.ends_with(".js")));
        deep.until(Modified, "app/src/deep/file");
        file.until(Modified, "main.js");
    }
}

#[test]
fn the_hosts_changes_are_heard_in_directories_that_come_and_go() {
    for access in [Access::ReadOnly, Access::ReadWrite, Access::CopyOnWrite] {
        let project = Project::new(access, &[]);
        let ear = Ear::new(&project, ".", true);
        fs::create_dir_all(project.host("a/b")).unwrap();
        fs::write(project.host("a/b/new"), "").unwrap();
        ear.until(Renamed, "a/b/new");

        fs::rename(project.host("a"), project.host("../outside")).unwrap();
        ear.until(Renamed, "a");
        fs::write(project.host("../outside/b/private"), "").unwrap();
        fs::write(project.host("last"), "").unwrap();
        assert!(ear.until(Renamed, "last").iter().all(|name| !name.contains("private")));
    }
}
