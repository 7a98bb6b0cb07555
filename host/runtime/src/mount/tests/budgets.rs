//! What is stored is paid for, until it is really gone.

use super::*;

const WRITABLE: [Access; 2] = [Access::ReadWrite, Access::CopyOnWrite];

#[test]
fn bytes_are_limited_and_refunded() {
    let most = "x".repeat(700_000);
    for access in WRITABLE {
        let project = Project::within(budgets(1 << 20, 100), access, &[("old", "old")]);
        project.write("first", &most).unwrap();
        assert_eq!(project.write("second", &most), Err(Errno::ENOSPC));
        assert_eq!(project.vfs.copy_file(APP, "first", "second", false), Err(Errno::ENOSPC));
        project.write("first", &most).unwrap();
        project.vfs.rename(APP, "old", "first").unwrap();
        project.write("second", &most).unwrap();

        let reader = project.open("second", OpenFlags::READ).unwrap();
        project.vfs.unlink(APP, "second").unwrap();
        assert_eq!(project.write("third", &most), Err(Errno::ENOSPC), "it is still open");
        drop(reader);
        project.write("third", &most).unwrap();
        assert!(project.budgets.disk.peak() <= 1 << 20);
    }
}

#[test]
fn names_are_limited_and_refunded() {
    for access in WRITABLE {
        let project = Project::within(budgets(1 << 20, 3), access, &[]);
        project.write("file", "").unwrap();
        project.vfs.create_directory(APP, "folder", 0o777).unwrap();
        project.vfs.symlink(APP, "file", "link").unwrap();
        assert_eq!(project.write("more", ""), Err(Errno::ENOSPC));
        assert_eq!(project.vfs.create_directory(APP, "folder", 0o777), Err(Errno::EEXIST));
        project.write("file", "again").unwrap();
        project.vfs.remove_directory(APP, "folder").unwrap();
        project.write("more", "").unwrap();
    }
}

#[test]
fn a_huge_length_takes_nothing_of_the_host() {
    let project = Project::within(budgets(1 << 20, 100), Access::ReadWrite, &[]);
    let on_disk = project.open("file", REPLACE).unwrap();
    assert_eq!([on_disk.truncate(1 << 40), on_disk.write_at(1 << 40, b"x").map(drop)], [Err(Errno::ENOSPC); 2]);

    let in_memory = project.open("/tmp/file", REPLACE | OpenFlags::READ).unwrap();
    in_memory.write_at(1 << 40, b"x").unwrap();
    assert_eq!(in_memory.read_at((1 << 40) - 1, u32::MAX).unwrap(), b"\0x");
    assert!(in_memory.read_at(0, u32::MAX).unwrap().len() <= 64 << 20);
    assert_eq!(in_memory.write_at(u64::MAX, b"x"), Err(Errno::EINVAL));
    assert_eq!(project.read("/tmp/file"), Err(Errno::EFBIG));
    in_memory.truncate(1 << 30).unwrap();
    assert_eq!(project.read("/tmp/file"), Err(Errno::ENOMEM));
}

#[test]
fn a_folder_that_is_removed_under_the_sandbox_is_empty() {
    for access in WRITABLE {
        let project = Project::new(access, &[("src/file", "file")]);
        let file = project.open("src/file", OpenFlags::READ).unwrap();
        fs::remove_dir_all(&project.folder).unwrap();
        assert_eq!(project.read("src/file"), Err(Errno::ENOENT));
        assert_eq!(project.write("src/new", ""), Err(Errno::ENOENT));
        assert_eq!(file.read(10).unwrap(), b"file");
        assert_eq!(project.write("/tmp/new", ""), Ok(()));
    }
}
