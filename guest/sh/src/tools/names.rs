//! Utilities that work out paths.

use sys::Errno;

use super::tool::Explain;
use super::{Outcome, Tool};
use crate::os::{Context, paths};

const MOST_SYMLINKS: u32 = 40;

fn put(tool: &mut Tool, path: &str, terminator: u8) {
    tool.print(path);
    tool.out.push(terminator);
}

pub fn basename(tool: &mut Tool) -> Outcome {
    let arguments = tool.leading_arguments("a|multiple s|suffix: z|zero")?;
    let (names, suffix) = match arguments.required()? {
        names if arguments.has("a") || arguments.has("s") => (names, arguments.value("s")),
        names => arguments.at_most(2).map(|()| (&names[..1], names.get(1).copied()))?,
    };
    for name in names.iter().map(|name| paths::base(name)) {
        let stem = suffix.and_then(|suffix| name.strip_suffix(suffix)).filter(|stem| !stem.is_empty());
        put(tool, stem.unwrap_or(name), arguments.terminator());
    }
    Ok(())
}

pub fn dirname(tool: &mut Tool) -> Outcome {
    let arguments = tool.arguments("z|zero")?;
    arguments.required()?.iter().for_each(|name| put(tool, paths::parent(name), arguments.terminator()));
    Ok(())
}

pub fn pwd(tool: &mut Tool) -> Outcome {
    let logical = tool.arguments("L|logical P|physical")?.last_of(&["L", "P"]) == Some("L");
    let named =
        tool.variables.exported("PWD").filter(|pwd| logical && tool.real_path(pwd).as_deref() == Ok(&*tool.cwd));
    let path = named.unwrap_or(&tool.cwd).to_owned();
    tool.println(&path);
    Ok(())
}

/// The real path, where the last `missing` components need not exist.
pub fn canonical(context: &Context, path: &str, missing: usize) -> Result<String, Errno> {
    let (mut path, mut tail, mut links) = (context.path(path), Vec::new(), 0);
    loop {
        match context.real_path(&path) {
            Ok(real) => {
                return Ok(paths::normalize(&tail.iter().rfold(real, |path, name: &String| paths::join(&path, name))));
            }
            Err(Errno::Enoent) if tail.len() < missing && !path.is_empty() && links < MOST_SYMLINKS => {}
            Err(errno) => return Err(errno),
        }
        path = match context.read_link(&path) {
            Ok(target) => {
                links += 1;
                paths::join(if target.starts_with('/') { "" } else { paths::parent(&path) }, &target)
            }
            Err(_) => {
                tail.push(paths::base(&path).to_owned());
                paths::parent(&path).to_owned()
            }
        };
    }
}

fn may_be_missing(key: &str) -> usize {
    match key {
        "e" => 0,
        "m" => usize::MAX,
        _ => 1,
    }
}

pub fn realpath(tool: &mut Tool) -> Outcome {
    let arguments = tool.arguments(
        "e|canonicalize-existing m|canonicalize-missing P|physical relative-to: s|no-symlinks|strip z|zero",
    )?;
    let resolve = |tool: &Tool, path: &str| match arguments.has("s") {
        true => Ok(paths::normalize(&tool.path(path))),
        false => canonical(tool, path, may_be_missing(arguments.last_of(&["e", "m"]).unwrap_or("f"))).about(path),
    };
    let base = arguments.value("relative-to").map(|base| resolve(tool, base)).transpose()?;
    for name in arguments.required()? {
        if let Some(path) = tool.check(resolve(tool, name)) {
            put(tool, &base.as_ref().map_or(path.clone(), |base| paths::relative(base, &path)), arguments.terminator());
        }
    }
    Ok(())
}

pub fn readlink(tool: &mut Tool) -> Outcome {
    let arguments =
        tool.arguments("e|canonicalize-existing f|canonicalize m|canonicalize-missing n|no-newline q|s|quiet z|zero")?;
    for name in arguments.required()? {
        match arguments
            .last_of(&["e", "f", "m"])
            .map_or_else(|| tool.read_link(name), |key| canonical(tool, name, may_be_missing(key)))
        {
            Ok(path) if arguments.has("n") => tool.print(&path),
            Ok(path) => put(tool, &path, arguments.terminator()),
            Err(_) => tool.status = 1,
        }
    }
    Ok(())
}
