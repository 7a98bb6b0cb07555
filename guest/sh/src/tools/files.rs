//! Making and removing files: `mkdir`, `rmdir`, `rm`, `touch` and `mktemp`.

use sys::vfs::{self, FileType, OpenFlags, Target};
use sys::{Errno, random};

use super::tool::Explain;
use super::walk::Walk;
use super::{Outcome, Tool, date, modes};
use crate::os::{Context, File, paths};

/// Like `mkdir -p`. Returns the directories that it made.
pub fn create_all<'a>(context: &Context, path: &'a str) -> Result<Vec<&'a str>, (&'a str, Errno)> {
    let mut made = Vec::new();
    if context.is_directory(path) {
        return Ok(made);
    }
    let parents = path.trim_end_matches('/').match_indices('/').filter(|(at, _)| *at > 0).map(|(at, _)| &path[..at]);
    for step in parents.chain([path]) {
        match context.create_directory(step, 0o777) {
            Ok(()) => made.push(step),
            Err(_) if context.is_directory(step) => {}
            Err(Errno::Eexist) if step != path => return Err((step, Errno::Enotdir)),
            Err(errno) => return Err((step, errno)),
        }
    }
    Ok(made)
}

pub fn mkdir(tool: &mut Tool) -> Outcome {
    let arguments = tool.arguments("m|mode: p|parents v|verbose")?;
    let mode = arguments
        .value("m")
        .map(|text| modes::apply(text, 0o777, true, tool.umask).ok_or(format!("invalid mode '{text}'")));
    let mode = mode.transpose()?;
    for path in arguments.required()?.iter().copied() {
        let made = match arguments.has("p") {
            true => create_all(tool, path),
            false => tool.create_directory(path, 0o777).map(|()| vec![path]).map_err(|errno| (path, errno)),
        };
        let made = made.map_err(|(step, errno)| format!("cannot create directory ‘{step}’: {}", errno.strerror()));
        for step in tool.check(made).unwrap_or_default() {
            if let Some(mode) = mode.filter(|_| step == path) {
                tool.check(vfs::set_mode(&Target::Path(tool.path(path)), mode).about(path));
            }
            if arguments.has("v") {
                tool.println(&format!("mkdir: created directory '{step}'"));
            }
        }
    }
    Ok(())
}

pub fn rmdir(tool: &mut Tool) -> Outcome {
    let arguments = tool.arguments("ignore-fail-on-non-empty p|parents v|verbose")?;
    for mut path in arguments.required()?.iter().copied() {
        loop {
            if arguments.has("v") {
                tool.println(&format!("rmdir: removing directory, '{path}'"));
            }
            let removed = vfs::remove_directory(&tool.path(path));
            if removed != Err(Errno::Enotempty) || !arguments.has("ignore-fail-on-non-empty") {
                tool.check(removed.about(format_args!("failed to remove '{path}'")));
            }
            path = paths::parent(path);
            if removed.is_err() || !arguments.has("p") || matches!(path, "." | "/") {
                break;
            }
        }
    }
    Ok(())
}

#[derive(Default)]
pub struct Removal {
    pub recursive: bool,
    pub force: bool,
    pub empty_directories: bool,
    pub ask: bool,
    pub verbose: bool,
}

impl Removal {
    pub async fn remove(&self, tool: &mut Tool<'_>, root: &str) -> Outcome {
        let walk = match Walk::new(tool, root, false, false) {
            Err(Errno::Enoent | Errno::Enotdir) if self.force => return Ok(()),
            walk => walk.about(format_args!("cannot remove '{root}'")),
        };
        let Some(mut walk) = tool.check(walk) else { return Ok(()) };
        while let Some(visit) = walk.next() {
            let (path, kind) = (&visit.path, if visit.is_directory() { "directory " } else { "" });
            if visit.is_directory() && self.recursive && !visit.leaving {
                tool.check(walk.enter(tool, &visit).about(format_args!("cannot remove '{path}'")));
                continue;
            }
            if self.ask && !tool.confirm(&format!("remove {kind}'{path}'")).await? {
                continue;
            }
            let removed = match visit.is_directory() && (self.recursive || self.empty_directories) {
                true => vfs::remove_directory(&tool.path(path)),
                false => vfs::unlink(&tool.path(path)),
            };
            // What kept the directory from being emptied has been reported, or declined.
            if removed == Err(Errno::Enotempty) && visit.leaving && (self.ask || tool.status != 0) {
                continue;
            }
            if tool.check(removed.about(format_args!("cannot remove '{path}'"))).is_some() && self.verbose {
                tool.println(&format!("removed {kind}'{path}'"));
            }
            tool.pace().await?;
        }
        Ok(())
    }
}

pub async fn rm(tool: &mut Tool<'_>) -> Outcome {
    let arguments = tool.arguments("d|dir f|force i|interactive r|R|recursive v|verbose")?;
    let manner = arguments.last_of(&["f", "i"]);
    let removal = Removal {
        recursive: arguments.has("r"),
        force: manner == Some("f"),
        empty_directories: arguments.has("d"),
        ask: manner == Some("i"),
        verbose: arguments.has("v"),
    };
    for path in if removal.force { &arguments.operands } else { arguments.required()? } {
        let is_directory = || tool.lstat(path).is_ok_and(|found| found.file_type == FileType::Directory);
        if removal.recursive && matches!(paths::base(path), "." | "..") {
            tool.warn(format!("refusing to remove '.' or '..' directory: skipping '{path}'"));
        } else if removal.recursive && is_directory() && tool.real_path(path).as_deref() == Ok("/") {
            tool.warn("it is dangerous to operate recursively on '/'");
        } else {
            removal.remove(tool, path).await?;
        }
    }
    Ok(())
}

pub fn touch(tool: &mut Tool) -> Outcome {
    let arguments = tool.arguments("a c|no-create d|date: f h|no-dereference m r|reference: t:")?;
    let both = |time| (time, time);
    let (accessed, modified) = match (arguments.value("r"), arguments.value("d"), arguments.value("t")) {
        (Some(other), ..) => tool.stat(other).map(|found| (found.accessed, found.modified)).about(other)?,
        (_, Some(text), _) => both(date::nanoseconds(&date::parse(text, &date::now(tool))?)),
        (.., Some(stamp)) => both(date::nanoseconds(&date::parse_stamp(stamp, &date::now(tool))?)),
        _ => both(date::nanoseconds(&date::now(tool))),
    };
    let follow = !arguments.has("h");
    for path in arguments.required()? {
        let found = match tool.stat_following(path, follow) {
            Err(Errno::Enoent) if arguments.has("c") => continue,
            Err(Errno::Enoent) if follow => tool.create(path, true).and_then(|_| tool.stat(path)),
            found => found,
        };
        let target = if follow { Target::Path(tool.path(path)) } else { Target::Link(tool.path(path)) };
        let kept = |own, other| arguments.has(other) && !arguments.has(own);
        let touched = found.and_then(|old| {
            vfs::set_times(
                &target,
                if kept("a", "m") { old.accessed } else { accessed },
                if kept("m", "a") { old.modified } else { modified },
            )
        });
        tool.check(touched.about(format_args!("cannot touch '{path}'")));
    }
    Ok(())
}

/// Calls `create` with random stand-ins for the `length` letters between `prefix` and `suffix`,
/// until it gets a name that is free.
pub fn unique<T>(
    prefix: &str,
    length: usize,
    suffix: &str,
    create: impl Fn(&str) -> Result<T, Errno>,
) -> Result<(String, T), Errno> {
    const LETTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    let attempt = |_| {
        let mut bytes = vec![0; length];
        random::fill(&mut bytes);
        let letters: String =
            bytes.iter().map(|byte| char::from(LETTERS[usize::from(*byte) % LETTERS.len()])).collect();
        let path = [prefix, &letters, suffix].concat();
        create(&path).map(|created| (path, created))
    };
    (0..100).map(attempt).find(|outcome| !matches!(outcome, Err(Errno::Eexist))).unwrap_or(Err(Errno::Eexist))
}

pub fn create_private(context: &Context, path: &str) -> Result<std::rc::Rc<File>, Errno> {
    vfs::open(&context.path(path), OpenFlags::WRITE | OpenFlags::CREATE | OpenFlags::EXCLUSIVE, 0o600).map(File::new)
}

pub fn mktemp(tool: &mut Tool) -> Outcome {
    let arguments = tool.arguments("d|directory p: q|quiet suffix: t tmpdir? u|dry-run")?;
    arguments.at_most(1)?;
    let template = arguments.operands.first().copied();
    let given = arguments.value("p").or(arguments.value("tmpdir"));
    let usual = tool.variables.exported("TMPDIR").filter(|directory| !directory.is_empty()).unwrap_or("/tmp");
    let directory = match given {
        Some(directory) if !directory.is_empty() => directory,
        None if template.is_some() && !arguments.has("t") => "",
        _ => usual,
    };
    let template = paths::join(directory, template.unwrap_or("tmp.XXXXXXXXXX"));
    let (head, suffix) =
        template.split_at(template.rfind("XXX").ok_or(format!("too few X's in template '{template}'"))? + 3);
    let prefix = head.trim_end_matches('X');
    let create = |path: &str| match () {
        () if arguments.has("u") => tool.lstat(path).map_or(Ok(()), |_| Err(Errno::Eexist)),
        () if arguments.has("d") => tool.create_directory(path, 0o700),
        () => create_private(tool, path).map(drop),
    };
    let suffix = [suffix, arguments.value("suffix").unwrap_or_default()].concat();
    let kind = if arguments.has("d") { "directory" } else { "file" };
    let (path, ()) = unique(prefix, head.len() - prefix.len(), &suffix, create)
        .about(format_args!("failed to create {kind} via template '{template}'"))?;
    tool.println(&path);
    Ok(())
}
