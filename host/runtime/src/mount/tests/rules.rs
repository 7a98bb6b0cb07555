//! Nothing leads out of a mount, and what is protected inside it stays so.

use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use nodecell_kernel::vfs::{FileType, Follow, Permissions};

use super::*;

const EVERY_ACCESS: [Access; 3] = [Access::ReadOnly, Access::ReadWrite, Access::CopyOnWrite];

/// The answers to every way of changing the file at `path`, which must exist beside a file `plain`.
fn every_change(project: &Project, path: &str) -> Vec<Result<(), Errno>> {
    let (vfs, reader) = (&project.vfs, project.open(path, OpenFlags::READ).unwrap());
    vec![
        project.write(path, "changed"),
        project.open(path, OpenFlags::WRITE | OpenFlags::APPEND).map(drop),
        project.open(path, OpenFlags::READ | OpenFlags::TRUNCATE).map(drop),
        vfs.copy_file(APP, "plain", path, false),
        vfs.access(APP, path, Permissions::WRITE),
        vfs.set_mode(APP, path, Follow::Yes, 0o777),
        vfs.set_times(APP, path, Follow::Yes, 0, 0),
        reader.set_mode(0o777),
        reader.set_times(0, 0),
        vfs.link(APP, path, "linked"),
        vfs.rename(APP, path, "renamed"),
        vfs.rename(APP, "plain", path),
        vfs.unlink(APP, path),
    ]
}

#[test]
fn paths_and_the_hosts_links_stay_in_the_sandbox() {
    for access in EVERY_ACCESS {
        let project = Project::new(access, &[("src/main.js", "main")]);
        project.link_on_host("../secret", "relative");
        project.link_on_host(project.around.path().join("secret"), "absolute");
        project.link_on_host("..", "up");
        project.link_on_host("loop", "loop");
        project.link_on_host(project.host("src"), "inside");
        for path in ["../secret", "src/../../secret", "relative", "absolute", "up/secret", "up/../../secret"] {
            assert_eq!(project.read(path), Err(Errno::ENOENT), "{path}");
            assert_eq!(project.vfs.stat(APP, path, Follow::Yes), Err(Errno::ENOENT), "{path}");
        }
        assert_eq!(project.read("loop"), Err(Errno::ELOOP));
        assert_eq!(project.read("inside/main.js").as_deref(), Ok("main"));
        assert_eq!(project.vfs.read_link(APP, "inside").as_deref(), Ok("src"));
        project.write("relative", "in memory").unwrap();
        assert_eq!(project.read("/secret").as_deref(), Ok("in memory"));
        assert_eq!(project.on_host("../secret").as_deref(), Some("secret"));
    }
}

#[test]
fn a_directory_that_is_swapped_for_a_link_leads_nowhere() {
    let project = Project::new(Access::ReadWrite, &[("swapped/secret", "inside")]);
    project.link_on_host(project.around.path(), "link");
    let done = AtomicBool::new(false);
    let answers: Vec<_> = std::thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Relaxed) {
                for (old, new) in [("swapped", "spare"), ("link", "swapped"), ("spare", "link")] {
                    fs::rename(project.host(old), project.host(new)).unwrap();
                }
            }
        });
        let attempt = |_| (project.read("swapped/secret"), project.write("swapped/planted", "")).0;
        let answers = (0..3000).map(attempt).collect();
        done.store(true, Relaxed);
        answers
    });
    assert!(answers.iter().flatten().all(|contents| contents == "inside"));
    assert_eq!(project.on_host("../planted"), None);
}

#[test]
fn no_link_is_stored_that_points_outside() {
    let project = Project::new(Access::ReadWrite, &[("a/b/file", "file")]);
    let vfs = &project.vfs;
    project.link_on_host("/etc", "theirs");
    for contents in ["..", "../secret", "/tmp", "/", "a/../../x", "/app/..", "../../../app/a", "theirs/passwd"] {
        assert_eq!(vfs.symlink(APP, contents, "link"), Err(Errno::EPERM), "{contents}");
    }
    for (contents, stored) in
        [("/app/a/b/file", "b/file"), ("/app", ".."), ("../../app/a", "."), ("b/../x", "x"), ("./b/", "./b/")]
    {
        vfs.symlink(APP, contents, "a/link").unwrap();
        assert_eq!(fs::read_link(project.host("a/link")).unwrap().to_str(), Some(stored));
        vfs.unlink(APP, "a/link").unwrap();
    }

    vfs.symlink(APP, "../..", "a/b/top").unwrap();
    assert_eq!(vfs.symlink(APP, "../x", "a/b/top/link"), Err(Errno::EPERM));
    assert_eq!(vfs.rename(APP, "a/b/top", "a/top"), Err(Errno::EPERM));
    assert_eq!(vfs.link(APP, "a/b/top", "top"), Err(Errno::EPERM));
    assert_eq!(vfs.rename(APP, "a/b", "b"), Err(Errno::EPERM));
    assert_eq!(vfs.rename(APP, "theirs", "build.log"), Err(Errno::EPERM));
    assert_eq!(vfs.rename(APP, "a/b", "a/c"), Ok(()));
}

#[test]
fn a_file_with_a_name_outside_is_not_changed_there() {
    let project = Project::new(Access::ReadWrite, &[]);
    let secret = project.around.path().join("secret");
    let before = fs::metadata(&secret).unwrap();
    for name in ["written", "moded", "linked", "read"] {
        fs::hard_link(&secret, project.host(name)).unwrap();
    }
    project.open("written", OpenFlags::WRITE | OpenFlags::APPEND).unwrap().write(b"!").unwrap();
    project.vfs.set_mode(APP, "moded", Follow::Yes, 0o777).unwrap();
    project.vfs.link(APP, "linked", "again").unwrap();
    project.write("again", "both").unwrap();
    assert_eq!(project.open("read", OpenFlags::READ).unwrap().set_mode(0o777), Err(Errno::EACCES));

    assert_eq!([project.read("written"), project.read("linked")], [Ok("secret!".into()), Ok("both".into())]);
    assert_eq!(fs::read_to_string(&secret).unwrap(), "secret");
    assert_eq!(fs::metadata(&secret).unwrap().mode(), before.mode());
}

#[test]
fn read_only_is_read_only_for_every_call() {
    let project = Project::new(Access::ReadOnly, &[("plain", ""), ("src/file", "file")]);
    let vfs = &project.vfs;
    let mut answers = every_change(&project, "src/file");
    answers.extend([
        project.write("new", ""),
        vfs.create_directory(APP, "new", 0o777),
        vfs.remove_directory(APP, "src"),
        vfs.symlink(APP, "plain", "new"),
        vfs.set_owner(APP, "plain", Follow::Yes, None, None),
    ]);
    assert_eq!(answers, vec![Err(Errno::EROFS); answers.len()]);
    assert_eq!(vfs.create_directory(APP, "src", 0o777), Err(Errno::EEXIST));
    assert_eq!(project.on_host("src/file").as_deref(), Some("file"));
}

#[test]
fn git_is_read_only() {
    let project = Project::new(Access::ReadWrite, &[("plain", ""), (".git/hooks/pre-commit", "hook"), ("sub/x", "")]);
    let vfs = &project.vfs;
    project.link_on_host(".git/hooks", "hooks");
    vfs.symlink(APP, "/app/.git/hooks", "/tmp/hooks").unwrap();
    let mut answers = every_change(&project, ".git/hooks/pre-commit");
    answers.extend(
        every_change(&project, "/tmp/hooks/pre-commit").into_iter().filter(|answer| *answer != Err(Errno::EXDEV)),
    );
    answers.extend(every_change(&project, "hooks/pre-commit"));
    answers.extend([
        vfs.rename(APP, ".git", "moved"),
        vfs.symlink(APP, "hooks", "link"),
        project.write(".git/new", ""),
    ]);
    for name in ["sub/.git", "sub/.GIT", "sub/.Git. ", "sub/.g\u{200c}it", "sub/GIT~1"] {
        answers.extend([
            project.write(name, "gitdir: elsewhere"),
            vfs.create_directory(APP, name, 0o777),
            vfs.rename(APP, "plain", name),
            vfs.link(APP, "plain", name),
            vfs.symlink(APP, "x", name),
            vfs.symlink(APP, name, "link"),
        ]);
    }
    assert_eq!(answers, vec![Err(Errno::EACCES); answers.len()]);
    assert_eq!(project.read("hooks/pre-commit").as_deref(), Ok("hook"));
    assert_eq!([project.write(".gitignore", ""), project.write("repo.git", "")], [Ok(()); 2]);
}

#[test]
fn so_is_the_directory_that_git_stands_for() {
    for pointer in [None, Some("gitdir: ./store/bare\r\n"), Some("gitdir: store/bare/worktrees/main")] {
        let project = Project::new(Access::ReadWrite, &[("store/bare/config", "url = https://token@git.example/\n")]);
        match pointer {
            Some(text) => fs::write(project.host(".git"), text).unwrap(),
            None => project.link_on_host("store/bare", ".git"),
        }
        let answers = [project.write("store/bare/hook", ""), project.vfs.rename(APP, "store", "moved")];
        assert_eq!(answers, [Err(Errno::EACCES); 2]);
        assert_eq!(project.read("store/bare/config").as_deref(), Ok("url = https://git.example/\n"));
        assert_eq!(project.write("store/other", ""), Ok(()));
    }
}

#[test]
fn credentials_are_not_shown() {
    let npmrc = "fund=false\n//registry.example/:_authToken=hunter2\n";
    let config = "[remote \"origin\"]\n\turl = https://ada:hunter2@git.example/a\n";
    let files = [("plain", ""), ("web/.npmrc", npmrc), (".git/modules/a/config", config), (".npmrc", "fund=false\n")];
    for access in EVERY_ACCESS {
        let project = Project::new(access, &files);
        project.link_on_host("web/.npmrc", "link");
        project.vfs.copy_file(APP, "web/.npmrc", "/tmp/copy", false).unwrap();
        for path in ["web/.npmrc", "link", "/tmp/copy"] {
            assert_eq!(project.read(path).as_deref(), Ok("fund=false\n"));
            assert_eq!(project.vfs.stat(APP, path, Follow::Yes).unwrap().size, 11);
        }
        assert!(project.read(".git/modules/a/config").unwrap().ends_with("url = https://git.example/a\n"));
        assert!(project.write("web/.npmrc", "").is_err());

        let early = project.open(".npmrc", OpenFlags::READ).unwrap();
        fs::write(project.host(".npmrc"), npmrc).unwrap();
        assert_eq!(early.read(100).unwrap(), b"fund=false\n");
    }

    let project = Project::new(Access::ReadWrite, &files);
    let answers = every_change(&project, "web/.npmrc");
    assert_eq!(answers, vec![Err(Errno::EACCES); answers.len()]);
    assert_eq!(project.write(".npmrc", "save=true\n"), Ok(()));

    let project = Project::new(Access::CopyOnWrite, &files);
    project.vfs.rename(APP, "web/.npmrc", "renamed").unwrap();
    assert_eq!(project.read("renamed").as_deref(), Ok("fund=false\n"));
}

#[test]
#[cfg(target_os = "linux")]
fn special_files_are_listed_and_not_opened() {
    for access in EVERY_ACCESS {
        let project = Project::new(access, &[]);
        rustix::fs::mkfifoat(rustix::fs::CWD, project.host("fifo"), rustix::fs::Mode::RWXU).unwrap();
        let _listener = std::os::unix::net::UnixListener::bind(project.host("socket")).unwrap();
        let types: Vec<_> = project.vfs.read_directory(APP, ".").unwrap().iter().map(|entry| entry.file_type).collect();
        assert_eq!(types, [FileType::Fifo, FileType::Socket]);
        for name in ["fifo", "socket"] {
            assert_eq!(project.read(name), Err(Errno::EACCES));
            assert!(matches!(project.write(name, "x"), Err(Errno::EACCES | Errno::EROFS)));
        }
    }
}

#[test]
fn nothing_becomes_or_stays_setuid() {
    let project = Project::new(Access::ReadWrite, &[("tool", "old"), ("copied", "")]);
    for name in ["tool", "copied"] {
        fs::set_permissions(project.host(name), fs::Permissions::from_mode(0o6755)).unwrap();
    }
    project.write("tool", "new").unwrap();
    project.vfs.copy_file(APP, "copied", "copy", false).unwrap();
    project.vfs.write_file(APP, "made", REPLACE, 0o6755, b"").unwrap();
    project.write("changed", "").unwrap();
    project.vfs.set_mode(APP, "changed", Follow::Yes, 0o6755).unwrap();
    for name in ["tool", "copy", "made", "changed"] {
        assert_eq!(fs::metadata(project.host(name)).unwrap().mode() & 0o7700, 0o700, "{name}");
    }
}

#[test]
fn mount_points_stay_where_they_are() {
    let (outer, mut inner) = (Project::new(Access::ReadWrite, &[("a/file", "")]), Project::new(Access::ReadOnly, &[]));
    inner.vfs.mount("/srv/www/site", crate::mount::open(&outer.folder).unwrap(), Access::ReadWrite).unwrap();
    let vfs = &inner.vfs;
    assert_eq!(vfs.read_directory(APP, "/srv/www").unwrap()[0].name, "site");
    assert_eq!(vfs.rename(APP, "/srv", "/moved"), Err(Errno::EBUSY));
    assert_eq!(vfs.remove_directory(APP, "/srv/www/site"), Err(Errno::EBUSY));
    assert_eq!(vfs.rename(APP, "/srv/www/site/a/file", "/tmp/file"), Err(Errno::EXDEV));
    assert_eq!(vfs.link(APP, "/srv/www/site/a/file", "/tmp/file"), Err(Errno::EXDEV));
    assert_eq!(vfs.real_path(APP, "/srv/www/site/a/../..").as_deref(), Ok("/srv/www"));
}

#[test]
fn modes_hold_in_memory() {
    let project = Project::new(Access::CopyOnWrite, &[("folder/file", "file")]);
    let set_mode = |path, mode| project.vfs.set_mode(APP, path, Follow::Yes, mode).unwrap();
    set_mode("folder/file", 0o400);
    assert_eq!(project.write("folder/file", ""), Err(Errno::EACCES));
    assert_eq!(project.vfs.read_executable(APP, "folder/file"), Err(Errno::EACCES));
    set_mode("folder", 0o500);
    assert_eq!([project.write("folder/new", ""), project.vfs.unlink(APP, "folder/file")], [Err(Errno::EACCES); 2]);
    set_mode("folder", 0o100);
    assert_eq!(project.vfs.read_directory(APP, "folder"), Err(Errno::EACCES));
    assert_eq!(project.read("folder/file").as_deref(), Ok("file"));
    set_mode("folder", 0o600);
    assert_eq!(project.read("folder/file"), Err(Errno::EACCES));
}

#[test]
fn copy_on_write_allows_what_the_host_would() {
    let project = Project::new(Access::CopyOnWrite, &[("folder/file", "")]);
    let set_mode = |path, mode| fs::set_permissions(project.host(path), fs::Permissions::from_mode(mode)).unwrap();
    set_mode("folder/file", 0o444);
    set_mode("folder", 0o555);
    let expected = if rustix::process::geteuid().is_root() { Ok(()) } else { Err(Errno::EACCES) };
    let answers = ["folder/file", "folder/file", "folder/new"].map(|path| project.write(path, "x"));
    set_mode("folder", 0o755);
    assert_eq!(answers, [expected; 3]);
}

#[test]
fn malformed_paths_are_refused() {
    for access in EVERY_ACCESS {
        let project = Project::new(access, &[("Zoë's notes.txt", "notes")]);
        assert_eq!(project.read("Zoë's notes.txt").as_deref(), Ok("notes"));
        assert_eq!(project.read(""), Err(Errno::ENOENT));
        assert_eq!(project.read("a\0b"), Err(Errno::EINVAL));
        assert_eq!(project.read(&"n".repeat(256)), Err(Errno::ENAMETOOLONG));
        assert_eq!(project.read(&"a/".repeat(2048)), Err(Errno::ENAMETOOLONG));
    }
}

#[test]
fn devices_behave() {
    let project = Project::new(Access::ReadOnly, &[]);
    let read = |path| project.open(path, OpenFlags::READ).unwrap().read(16).unwrap();
    assert_eq!((read("/dev/null"), read("/dev/zero")), (vec![], vec![0; 16]));
    assert_ne!(read("/dev/urandom"), read("/dev/urandom"));
    assert_eq!([project.write("/dev/null", "x"), project.write("/dev/full", "x")], [Ok(()), Err(Errno::ENOSPC)]);
    assert_eq!(project.read("/dev/stdin"), Err(Errno::EAGAIN));
    assert!(matches!(project.vfs.open(APP, "/dev/fd/7", OpenFlags::READ, 0), Ok(Opened::Descriptor(7))));
    assert_eq!(project.read("/dev/zero"), Err(Errno::ENOMEM));
}
