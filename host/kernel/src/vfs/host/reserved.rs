//! Names that mean something to the host user's own tools.

/// Whether any file system would take `name` for `reserved`, which is lower-case ASCII.
/// Besides ignoring case, HFS+ skips invisible characters, and NTFS trailing dots and spaces.
fn spells(name: &str, reserved: &str) -> bool {
    let invisible = |letter: &char| matches!(letter, '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}');
    let letters = name.trim_end_matches([' ', '.']).chars().filter(|letter| !invisible(letter));
    letters.map(|letter| letter.to_ascii_lowercase()).eq(reserved.chars())
}

/// Whether `path` is or is inside a `.git`. Git runs what it finds there, outside the sandbox.
pub fn is_git(path: &str) -> bool {
    // The second is its short name on FAT and NTFS.
    path.split('/').any(|name| spells(name, ".git") || name.eq_ignore_ascii_case("git~1"))
}

/// Whether `path` is `directory` or inside it, in any letter case.
pub fn is_below(path: &str, directory: &str) -> bool {
    let mut names = path.split('/');
    directory.split('/').all(|expected| names.next().is_some_and(|name| name.eq_ignore_ascii_case(expected)))
}

pub fn is_npmrc(name: &str) -> bool {
    spells(name, ".npmrc")
}

/// At any depth in a repository, since submodules and worktrees have their own.
pub fn is_git_config(name: &str) -> bool {
    spells(name, "config") || spells(name, "config.worktree")
}
