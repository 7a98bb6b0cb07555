//! Redirections.

use std::rc::Rc;

use syntax::ast::{OpenMode, Redirect, Redirection, Word, literal};
use syntax::text::encode;
use sys::Errno;
use sys::vfs::{FileType, OpenFlags};

use super::{Flow, Shell, options};
use crate::os::{Context, File};

/// The descriptors that a command's redirections replaced.
pub type Saved = Vec<(u32, Option<Rc<File>>)>;

impl Shell {
    /// Returns false, having said why, if one of `redirects` failed.
    pub(super) async fn redirect(&mut self, redirects: &[Redirect], saved: &mut Saved) -> Flow<bool> {
        for Redirect { fd, variable, action } in redirects {
            let fd = &variable.as_ref().map_or(*fd, |name| self.descriptor_in(name, action));
            // A descriptor that a variable holds outlives the command.
            let mut kept = Saved::new();
            let saved = if variable.is_some() { &mut kept } else { &mut *saved };
            let mut errors_too = false;
            let opened = match action {
                _ if *fd >= Context::MOST_DESCRIPTORS => Err(format!("{fd}: {}", Errno::Ebadf.strerror())),
                Redirection::Open(mode, word) => self.target(word).await?.and_then(|path| self.open(&path, *mode)),
                Redirection::Duplicate(word) => {
                    let target = self.expand_text(word).await?;
                    match target.parse() {
                        Ok(other) => self.context.file(other).map_err(|errno| format!("{other}: {}", errno.strerror())),
                        Err(_) if target == "-" => {
                            saved.push((*fd, self.context.set_file(*fd, None)));
                            continue;
                        }
                        Err(_) if *fd == 1 => {
                            errors_too = true;
                            self.open(&target, OpenMode::Write)
                        }
                        Err(_) => Err(format!("{target}: ambiguous redirect")),
                    }
                }
                Redirection::Document(document) => {
                    piped(&self.expand_text(document.body.get().map_or(&[], Vec::as_slice)).await?)
                }
                Redirection::String(word) => piped(&(self.expand_text(word).await? + "\n")),
            };
            let file = match opened {
                Ok(file) => file,
                Err(message) => {
                    self.complain(&message);
                    return Ok(false);
                }
            };
            for fd in [*fd].into_iter().chain(errors_too.then_some(2)) {
                saved.push((fd, self.context.set_file(fd, Some(file.clone()))));
            }
        }
        Ok(true)
    }

    /// The descriptor that `{name}>` means: the one in `name` if it is being closed, and otherwise a free one.
    fn descriptor_in(&mut self, name: &str, action: &Redirection) -> u32 {
        let fd = match action {
            Redirection::Duplicate(word) if literal(word) == Some("-") => {
                self.context.variables.get(name).and_then(|fd| fd.parse().ok())
            }
            _ => (10..).find(|fd| self.context.file(*fd).is_err()).filter(|fd| self.set(name, fd.to_string()).is_ok()),
        };
        fd.unwrap_or(Context::MOST_DESCRIPTORS)
    }

    pub(super) fn restore(&mut self, saved: Saved) {
        for (fd, file) in saved.into_iter().rev() {
            self.context.set_file(fd, file);
        }
    }

    async fn target(&mut self, word: &Word) -> Flow<Result<String, String>> {
        if !self.state.bash {
            return self.expand_text(word).await.map(Ok);
        }
        let mut fields = Vec::new();
        self.expand_fields(word, &mut fields).await?;
        Ok(fields.pop().filter(|_| fields.is_empty()).ok_or_else(|| "ambiguous redirect".to_owned()))
    }

    fn open(&self, path: &str, mode: OpenMode) -> Result<Rc<File>, String> {
        let protected = || {
            self.state.options.has(options::NOCLOBBER)
                && self.context.stat(path).is_ok_and(|found| found.file_type == FileType::File)
        };
        let opened = match mode {
            OpenMode::Read => self.context.open(path, OpenFlags::READ),
            OpenMode::ReadWrite => self.context.open(path, OpenFlags::READ | OpenFlags::WRITE | OpenFlags::CREATE),
            OpenMode::Write if protected() => Err(Errno::Eexist),
            _ => self.context.create(path, mode == OpenMode::Append),
        };
        opened.map_err(|errno| match mode {
            _ if self.state.bash => format!("{path}: {}", errno.strerror()),
            OpenMode::Read => format!("cannot open {path}: {}", errno.strerror()),
            _ => format!("cannot create {path}: {}", errno.strerror()),
        })
    }
}

fn piped(text: &str) -> Result<Rc<File>, String> {
    File::holding(encode(text).into_owned()).map_err(|errno| format!("here-document: {}", errno.strerror()))
}
