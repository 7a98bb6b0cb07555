//! `wit/vfs.wit`.

use nodecell_kernel::vfs::{Caller, Vfs};
use nodecell_kernel::{Errno, Fd};
use wasmtime::Result;

use super::convert::each;
use super::wit::vfs::{Capacity, Change, Entry, Host, Metadata, OpenFlags, Permissions, Target};
use super::{Reply, State};

impl State {
    fn serve_path<T>(&self, call: impl FnOnce(&Vfs, Caller) -> Result<T, Errno>) -> Reply<T> {
        self.serve(|process| process.with_files(call))
    }
}

impl Host for State {
    fn open(&mut self, path: String, how: OpenFlags, mode: u32) -> Reply<Fd> {
        self.serve(|process| process.open(&path, how.into(), mode))
    }

    fn read_file(&mut self, path: String) -> Reply<Vec<u8>> {
        self.serve_path(|vfs, caller| vfs.read_file(caller, &path))
    }

    fn write_file(&mut self, path: String, how: OpenFlags, mode: u32, bytes: Vec<u8>) -> Reply<()> {
        self.write_slice_to_file(&path, how, mode, &bytes)
    }

    fn read_at(&mut self, fd: Fd, offset: u64, limit: u32) -> Reply<Vec<u8>> {
        self.serve(|process| process.file(fd, Errno::ESPIPE)?.read_at(offset, limit))
    }

    fn write_at(&mut self, fd: Fd, offset: u64, bytes: Vec<u8>) -> Reply<u32> {
        self.write_slice_at(fd, offset, &bytes)
    }

    fn truncate(&mut self, fd: Fd, length: u64) -> Reply<()> {
        self.serve(|process| process.file(fd, Errno::EINVAL)?.truncate(length))
    }

    fn sync(&mut self, fd: Fd) -> Reply<()> {
        self.serve(|process| process.file(fd, Errno::EINVAL)?.sync())
    }

    fn stat(&mut self, target: Target) -> Reply<Metadata> {
        self.serve(|process| process.stat(&target.into()).map(Into::into))
    }

    fn access(&mut self, path: String, wanted: Permissions) -> Reply<()> {
        self.serve_path(|vfs, caller| vfs.access(caller, &path, wanted.into()))
    }

    fn set_mode(&mut self, target: Target, mode: u32) -> Reply<()> {
        self.serve(|process| process.set_mode(&target.into(), mode))
    }

    fn set_owner(&mut self, target: Target, uid: Option<u32>, gid: Option<u32>) -> Reply<()> {
        self.serve(|process| process.set_owner(&target.into(), uid, gid))
    }

    fn set_times(&mut self, target: Target, accessed: i64, modified: i64) -> Reply<()> {
        self.serve(|process| process.set_times(&target.into(), accessed, modified))
    }

    fn read_directory(&mut self, path: String) -> Reply<Vec<Entry>> {
        self.serve_path(|vfs, caller| vfs.read_directory(caller, &path).map(each))
    }

    fn create_directory(&mut self, path: String, mode: u32) -> Reply<()> {
        self.serve_path(|vfs, caller| vfs.create_directory(caller, &path, mode))
    }

    fn remove_directory(&mut self, path: String) -> Reply<()> {
        self.serve_path(|vfs, caller| vfs.remove_directory(caller, &path))
    }

    fn unlink(&mut self, path: String) -> Reply<()> {
        self.serve_path(|vfs, caller| vfs.unlink(caller, &path))
    }

    fn rename(&mut self, old: String, new: String) -> Reply<()> {
        self.serve_path(|vfs, caller| vfs.rename(caller, &old, &new))
    }

    fn link(&mut self, existing: String, new: String) -> Reply<()> {
        self.serve_path(|vfs, caller| vfs.link(caller, &existing, &new))
    }

    fn symlink(&mut self, contents: String, path: String) -> Reply<()> {
        self.serve_path(|vfs, caller| vfs.symlink(caller, &contents, &path))
    }

    fn read_link(&mut self, path: String) -> Reply<String> {
        self.serve_path(|vfs, caller| vfs.read_link(caller, &path))
    }

    fn real_path(&mut self, path: String) -> Reply<String> {
        self.serve_path(|vfs, caller| vfs.real_path(caller, &path))
    }

    fn copy_file(&mut self, from: String, to: String, exclusive: bool) -> Reply<()> {
        self.serve_path(|vfs, caller| vfs.copy_file(caller, &from, &to, exclusive))
    }

    fn current_directory(&mut self) -> Reply<String> {
        self.serve(|process| Ok(process.current_directory()))
    }

    fn change_directory(&mut self, path: String) -> Reply<()> {
        self.serve(|process| process.change_directory(&path))
    }

    fn umask(&mut self, mask: Option<u32>) -> Result<u32> {
        Ok(self.process()?.umask(mask))
    }

    fn get_capacity(&mut self, path: String) -> Reply<Capacity> {
        self.serve_path(|vfs, caller| vfs.capacity(caller, &path).map(Into::into))
    }

    fn watch(&mut self, path: String, recursive: bool) -> Reply<Fd> {
        self.serve(|process| process.watch(&path, recursive))
    }

    fn take_changes(&mut self, watch: Fd) -> Reply<Vec<Change>> {
        self.serve(|process| process.take_changes(watch).map(each))
    }
}
