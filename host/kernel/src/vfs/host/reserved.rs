//! Names that mean something to the host user's own tools.

use crate::vfs::path;

/// Whether any file system would take `name` for `reserved`, which is a dot and lower-case ASCII.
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

/// Whether the file at `path` is one that holds credentials beside settings. `in_git` says that the
/// path starts inside a `.git`.
pub fn may_hold_credentials(path: &str, in_git: bool) -> bool {
    let name = path::name(path);
    // Submodules and worktrees have their own, further down.
    spells(name, ".npmrc") || (spells(name, "config") || spells(name, "config.worktree")) && (in_git || is_git(path))
}
