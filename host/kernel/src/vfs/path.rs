//! Normal paths: relative to some root, which is `""`, with no empty, `.` or `..` component.

use crate::errno::Errno;

pub const LONGEST_PATH: usize = 4095;
pub const LONGEST_NAME: usize = 255;

/// The checks that Linux makes of a path before it looks at any file.
pub fn check(path: &str) -> Result<(), Errno> {
    match path.len() {
        0 => Err(Errno::ENOENT),
        length if length > LONGEST_PATH => Err(Errno::ENAMETOOLONG),
        _ if path.contains('\0') => Err(Errno::EINVAL),
        _ => Ok(()),
    }
}

/// The components of any path, without those that lead nowhere.
pub fn components(path: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    path.split('/').filter(|name| !matches!(*name, "" | "."))
}

pub fn depth(path: &str) -> usize {
    components(path).count()
}

/// The directory and the last name.
pub fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

pub fn parent(path: &str) -> &str {
    split(path).0
}

pub fn name(path: &str) -> &str {
    split(path).1
}

/// `path` itself, then each directory above it, ending with the root.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| (!path.is_empty()).then(|| parent(path)))
}

pub fn push(path: &mut String, rest: &str) {
    if !path.is_empty() && !rest.is_empty() {
        path.push('/');
    }
    path.push_str(rest);
}

pub fn pop(path: &mut String) {
    path.truncate(parent(path).len());
}

pub fn join(directory: &str, rest: &str) -> String {
    let mut path = String::with_capacity(directory.len() + 1 + rest.len());
    path.push_str(directory);
    push(&mut path, rest);
    path
}

/// What is left of `path` below `directory`, if it is that or inside it.
pub fn below<'a>(path: &'a str, directory: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(directory)?;
    if rest.is_empty() || directory.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// Where `path` leads from `directory` if no component is a symlink.
pub fn normalize(directory: &str, path: &str) -> String {
    let mut normal = String::from(if path.starts_with('/') { "" } else { directory });
    for name in components(path) {
        if name == ".." { pop(&mut normal) } else { push(&mut normal, name) }
    }
    normal
}

/// The shortest relative path from `directory` to `target`.
pub fn relative(directory: &str, target: &str) -> String {
    let shared = components(directory).zip(components(target)).take_while(|(a, b)| a == b).count();
    let up = std::iter::repeat_n("..", depth(directory) - shared);
    let steps: Vec<_> = up.chain(components(target).skip(shared)).collect();
    if steps.is_empty() { ".".into() } else { steps.join("/") }
}
