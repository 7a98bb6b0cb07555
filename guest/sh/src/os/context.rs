//! What the kernel would keep for a forked process: descriptors, working directory, umask and
//! environment.

use std::rc::Rc;

use syntax::text::encode;
use sys::vfs::{self, Entry, FileType, Metadata, OpenFlags, Permissions, Target};
use sys::{Errno, pipes};

use super::variables::Variables;
use super::{File, paths};

pub struct Context {
    files: Vec<Option<Rc<File>>>,
    /// Absolute, with no symlink in it.
    pub cwd: Rc<str>,
    pub umask: u32,
    pub variables: Variables,
    /// For descriptor 1, at the next [`Context::flush`]. Printing never waits, so most utilities
    /// need not be `async`.
    pub out: Vec<u8>,
    /// What goes out before `out`, in order.
    queued: Vec<(Option<Rc<File>>, Vec<u8>)>,
}

impl Context {
    pub const MOST_DESCRIPTORS: u32 = 1024;

    pub fn inherited(environment: Vec<(String, String)>) -> Context {
        let mut variables = Variables::default();
        environment.into_iter().for_each(|(name, value)| variables.export(&name, value));
        let cwd = vfs::current_directory().unwrap_or_else(|_| "/".into()).into();
        let mut context =
            Context { files: Vec::new(), cwd, umask: vfs::umask(None), variables, out: Vec::new(), queued: Vec::new() };
        context.inherit_files(10);
        context
    }

    /// Takes over the open descriptors below `end`. The process must have opened none itself.
    pub fn inherit_files(&mut self, end: u32) {
        let new = self.files.len() as u32..end.min(Context::MOST_DESCRIPTORS);
        self.files.extend(new.map(|fd| pipes::kind(fd).ok().map(|_| File::new(fd))));
    }

    pub fn fork(&self) -> Context {
        let (files, cwd, variables) = (self.files.clone(), self.cwd.clone(), self.variables.clone());
        Context { files, cwd, umask: self.umask, variables, out: Vec::new(), queued: Vec::new() }
    }

    pub fn file(&self, fd: u32) -> Result<Rc<File>, Errno> {
        self.files.get(fd as usize).cloned().flatten().ok_or(Errno::Ebadf)
    }

    pub fn set_file(&mut self, fd: u32, file: Option<Rc<File>>) -> Option<Rc<File>> {
        self.files.resize(self.files.len().max(fd as usize + 1), None);
        std::mem::replace(&mut self.files[fd as usize], file)
    }

    pub fn close_all(&mut self) {
        self.files.clear();
    }

    /// The kernel's descriptor behind each of ours, up to the last that is open.
    pub fn descriptors(&self) -> Vec<Option<sys::Fd>> {
        let used = self.files.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        self.files[..used].iter().map(|file| file.as_ref().map(|file| file.fd())).collect()
    }

    pub fn is_terminal(&self, fd: u32) -> bool {
        self.file(fd).is_ok_and(|file| file.is_terminal())
    }

    pub fn print(&mut self, text: &str) {
        self.out.extend_from_slice(&encode(text));
    }

    pub fn println(&mut self, text: &str) {
        self.print(text);
        self.out.push(b'\n');
    }

    pub fn eprint(&mut self, text: &str) {
        if let Ok(errors) = self.file(2) {
            self.queue(errors, encode(text).into_owned());
        }
    }

    pub fn queue(&mut self, file: Rc<File>, bytes: Vec<u8>) {
        if !self.out.is_empty() {
            self.queued.push((self.file(1).ok(), std::mem::take(&mut self.out)));
        }
        self.queued.push((Some(file), bytes));
    }

    pub fn has_output(&self) -> bool {
        !self.out.is_empty() || !self.queued.is_empty()
    }

    /// Writes all that was printed. What cannot be written is dropped.
    pub async fn flush(&mut self) -> Result<(), Errno> {
        let mut outcome = Ok(());
        for (file, bytes) in std::mem::take(&mut self.queued) {
            outcome = outcome.and(async { file.ok_or(Errno::Ebadf)?.write(&bytes).await }.await);
        }
        if !self.out.is_empty() {
            let mut out = std::mem::take(&mut self.out);
            outcome = outcome.and(async { self.file(1)?.write(&out).await }.await);
            out.clear();
            self.out = out;
        }
        outcome
    }

    /// `path` as the kernel has to be given it.
    pub fn path(&self, path: &str) -> String {
        if path.is_empty() || path.starts_with('/') { path.to_owned() } else { paths::join(&self.cwd, path) }
    }

    /// The descriptor that `path` names. The kernel would look in the wrong table.
    fn named_descriptor(path: &str) -> Option<u32> {
        match path.strip_prefix("/dev/")? {
            "stdin" => Some(0),
            "stdout" => Some(1),
            "stderr" => Some(2),
            other => other.strip_prefix("fd/")?.parse().ok(),
        }
    }

    /// Makes our umask the kernel's, before something is created.
    pub fn apply_umask(&self) {
        vfs::umask(Some(self.umask));
    }

    pub fn open(&self, path: &str, how: OpenFlags) -> Result<Rc<File>, Errno> {
        if let Some(file) = Context::named_descriptor(path).and_then(|fd| self.file(fd).ok()) {
            return Ok(file);
        }
        if how.contains(OpenFlags::CREATE) {
            self.apply_umask();
        }
        vfs::open(&self.path(path), how, 0o666).map(File::new)
    }

    pub fn create(&self, path: &str, append: bool) -> Result<Rc<File>, Errno> {
        self.open(
            path,
            OpenFlags::WRITE | OpenFlags::CREATE | if append { OpenFlags::APPEND } else { OpenFlags::TRUNCATE },
        )
    }

    pub async fn read_file(&self, path: &str) -> Result<Vec<u8>, Errno> {
        self.open(path, OpenFlags::READ)?.read_to_end().await
    }

    pub fn create_directory(&self, path: &str, mode: u32) -> Result<(), Errno> {
        self.apply_umask();
        vfs::create_directory(&self.path(path), mode)
    }

    pub fn stat(&self, path: &str) -> Result<Metadata, Errno> {
        match Context::named_descriptor(path).and_then(|fd| self.file(fd).ok()) {
            Some(file) => vfs::stat(&Target::Descriptor(file.fd())),
            None => vfs::stat(&Target::Path(self.path(path))),
        }
    }

    pub fn lstat(&self, path: &str) -> Result<Metadata, Errno> {
        vfs::stat(&Target::Link(self.path(path)))
    }

    pub fn stat_following(&self, path: &str, follow: bool) -> Result<Metadata, Errno> {
        if follow { self.stat(path) } else { self.lstat(path) }
    }

    pub fn is_directory(&self, path: &str) -> bool {
        self.stat(path).is_ok_and(|found| found.file_type == FileType::Directory)
    }

    pub fn may(&self, path: &str, wanted: Permissions) -> bool {
        vfs::access(&self.path(path), wanted).is_ok()
    }

    pub fn list(&self, path: &str) -> Result<Vec<Entry>, Errno> {
        vfs::read_directory(&self.path(path))
    }

    pub fn read_link(&self, path: &str) -> Result<String, Errno> {
        vfs::read_link(&self.path(path))
    }

    pub fn real_path(&self, path: &str) -> Result<String, Errno> {
        vfs::real_path(&self.path(path))
    }

    pub fn change_directory(&mut self, path: &str) -> Result<(), Errno> {
        // The kernel's own directory is never relied on, but its checks are the right ones.
        vfs::change_directory(&self.path(path))?;
        self.cwd = vfs::current_directory()?.into();
        Ok(())
    }
}
