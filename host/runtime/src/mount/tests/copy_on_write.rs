//! Listing changes, applying them, and forking.

use nodecell_kernel::vfs::DifferenceKind::{self, Added, Deleted, Modified};
use nodecell_kernel::vfs::{Follow, NotApplied};

use super::*;

fn assert_changes(vfs: &Vfs, expected: &[(&str, DifferenceKind)]) {
    let changes = vfs.changes().unwrap();
    assert_eq!(changes.iter().map(|change| (&change.path["/app/".len()..], change.kind)).collect::<Vec<_>>(), expected);
}

fn assert_refuses(vfs: &Vfs, expected: &[(&str, NotApplied)]) {
    let refused = vfs.apply().unwrap().refused;
    assert_eq!(refused.iter().map(|(change, why)| (&change.path["/app/".len()..], *why)).collect::<Vec<_>>(), expected);
}

#[test]
fn changes_are_listed_and_applied() {
    let files = [("edited", "old"), ("gone", ""), ("same", "same"), ("src/a", "a"), ("untouched/b", "")];
    let project = Project::new(Access::CopyOnWrite, &files);
    let vfs = &project.vfs;
    project.write("edited", "new").unwrap();
    project.write("same", "same").unwrap();
    project.write("/tmp/elsewhere", "").unwrap();
    vfs.unlink(APP, "gone").unwrap();
    vfs.rename(APP, "src", "lib").unwrap();
    vfs.symlink(APP, "/app/lib/a", "link").unwrap();
    assert_changes(
        vfs,
        &[
            ("edited", Modified),
            ("gone", Deleted),
            ("lib", Added),
            ("lib/a", Added),
            ("link", Added),
            ("src", Deleted),
            ("src/a", Deleted),
        ],
    );
    assert_eq!(project.on_host("edited").as_deref(), Some("old"));

    assert_eq!(vfs.apply().unwrap().written.len(), 7);
    assert_changes(vfs, &[]);
    assert_eq!(
        ["edited", "link", "gone"].map(|path| project.on_host(path)),
        [Some("new".into()), Some("a".into()), None]
    );
    fs::write(project.host("edited"), "newer").unwrap();
    assert_eq!(project.read("edited").as_deref(), Ok("newer"));
}

#[test]
fn a_mode_hides_no_change() {
    let project = Project::new(Access::CopyOnWrite, &[]);
    project.vfs.create_directory(APP, "closed", 0o777).unwrap();
    project.write("closed/file", "").unwrap();
    project.vfs.set_mode(APP, "closed", Follow::Yes, 0).unwrap();
    assert_changes(&project.vfs, &[("closed", Added), ("closed/file", Added)]);
}

#[test]
fn what_changed_on_the_host_is_kept() {
    let files = ["deleted", "edited", "read-first", "removed", "safe"].map(|name| (name, "old"));
    let project = Project::new(Access::CopyOnWrite, &files);
    project.read("read-first").unwrap();
    fs::write(project.host("read-first"), "the host's").unwrap();
    for name in ["added", "edited", "read-first", "removed", "safe"] {
        project.write(name, "the sandbox's").unwrap();
    }
    project.vfs.unlink(APP, "deleted").unwrap();
    for name in ["added", "deleted", "edited"] {
        fs::write(project.host(name), "the host's").unwrap();
    }
    fs::remove_file(project.host("removed")).unwrap();

    let conflicts = ["added", "deleted", "edited", "read-first", "removed"];
    assert_refuses(&project.vfs, &conflicts.map(|name| (name, NotApplied::ChangedOnHost)));
    assert!(conflicts[..4].iter().all(|name| project.on_host(name).as_deref() == Some("the host's")));
    assert_eq!(project.on_host("safe").as_deref(), Some("the sandbox's"));
    assert_eq!(project.read("edited").as_deref(), Ok("the sandbox's"));
    assert_eq!(fs::read_dir(&project.folder).unwrap().count(), 5, "no temporary file is left");
}

#[test]
fn applying_follows_the_rules_of_host_mounts() {
    let project =
        Project::new(Access::CopyOnWrite, &[(".git/HEAD", "head"), (".npmrc", "_auth=x\n"), ("moved", "kept")]);
    project.write(".git/HEAD", "changed").unwrap();
    project.vfs.rename(APP, "moved", ".git/moved").unwrap();
    project.vfs.unlink(APP, ".npmrc").unwrap();
    project.vfs.symlink(APP, "../secret", "out").unwrap();
    let (denied, outside) = (NotApplied::Failed(Errno::EACCES), NotApplied::Failed(Errno::EPERM));
    assert_refuses(
        &project.vfs,
        &[(".git/HEAD", denied), (".git/moved", denied), (".npmrc", denied), ("moved", denied), ("out", outside)],
    );
    assert_eq!(
        [".git/HEAD", ".npmrc", "moved"].map(|path| project.on_host(path).unwrap()),
        ["head", "_auth=x\n", "kept"]
    );
}

#[test]
fn a_file_that_does_not_fit_leaves_the_old_one_whole() {
    let project = Project::within(budgets(1 << 20, 100), Access::CopyOnWrite, &[("file", "old")]);
    project.open("file", OpenFlags::WRITE).unwrap().truncate(1 << 40).unwrap();
    assert_refuses(&project.vfs, &[("file", NotApplied::Failed(Errno::ENOSPC))]);
    assert_eq!(project.on_host("file").as_deref(), Some("old"));
    assert_eq!(fs::read_dir(&project.folder).unwrap().count(), 1);
}

#[test]
fn a_fork_starts_alike_and_goes_its_own_way() {
    let project = Project::new(Access::ReadWrite, &[("file", "old"), ("later", "old")]);
    let log = project.open("/tmp/log", REPLACE).unwrap();
    log.write(b"before").unwrap();
    let fork = project.vfs.fork(budgets(1 << 20, 100)).unwrap();
    log.write(b" after").unwrap();
    fork.write_file(APP, "file", REPLACE, 0o666, b"the fork's").unwrap();
    fs::write(project.host("later"), "the host's").unwrap();

    assert_eq!(
        ["/tmp/log", "file", "later"].map(|path| read(&fork, path).unwrap()),
        ["before", "the fork's", "the host's"]
    );
    assert_eq!(["/tmp/log", "file"].map(|path| project.read(path).unwrap()), ["before after", "old"]);
    assert_changes(&fork, &[("file", Modified)]);
    assert_refuses(&fork, &[]);
    assert_eq!(project.read("file").as_deref(), Ok("the fork's"));
    assert_eq!(project.vfs.fork(budgets(1, 100)).err(), Some(Errno::ENOSPC));
}
