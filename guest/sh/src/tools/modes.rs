//! File modes, and `chmod`.

use sys::vfs::{self, FileType, Metadata, Target};

use super::tool::Explain;
use super::walk::Walk;
use super::{Failure, Outcome, Tool};

/// As in `rwxr-xr-x`.
pub fn permissions(mode: u32) -> String {
    let letter = |bit: usize| match (mode >> (8 - bit) & 1 != 0, bit % 3 == 2 && mode >> (11 - bit / 3) & 1 != 0) {
        (true, true) => b"sst"[bit / 3],
        (false, true) => b"SST"[bit / 3],
        (true, false) => b"rwx"[bit % 3],
        (false, false) => b'-',
    };
    (0..9).map(|bit| char::from(letter(bit))).collect()
}

/// The letter that `find -type` knows it by.
pub fn type_letter(file_type: FileType) -> &'static str {
    match file_type {
        FileType::File => "f",
        FileType::Directory => "d",
        FileType::Symlink => "l",
        FileType::CharacterDevice => "c",
        FileType::BlockDevice => "b",
        FileType::Fifo => "p",
        FileType::Socket => "s",
    }
}

/// As in `drwxr-xr-x`.
pub fn listing(found: &Metadata) -> String {
    type_letter(found.file_type).replace('f', "-") + &permissions(found.mode)
}

/// What `755` or `u+x,go=r` makes of `mode`.
pub fn apply(text: &str, mut mode: u32, is_directory: bool, umask: u32) -> Option<u32> {
    if text.starts_with(|c: char| c.is_ascii_digit()) {
        return u32::from_str_radix(text, 8).ok().filter(|mode| *mode <= 0o7777);
    }
    for clause in text.split(',') {
        let (who, mut actions) = clause.split_at(clause.find(['+', '-', '='])?);
        let class = |c| Some([0o4700, 0o2070, 0o1007, 0o7777]["ugoa".find(c)?]);
        let named = who.chars().try_fold(0, |all, c| Some(all | class(c)?))?;
        let (affected, granted) = if who.is_empty() { (0o7777, 0o7777 & !umask) } else { (named, named) };
        while let Some((operator, rest)) = actions.split_at_checked(1) {
            let letters;
            (letters, actions) = rest.split_at(rest.find(['+', '-', '=']).unwrap_or(rest.len()));
            let bit = |c| match c {
                'X' => Some(if is_directory || mode & 0o111 != 0 { 0o111 } else { 0 }),
                'u' | 'g' | 'o' => Some((mode >> (3 * "ogu".find(c)?) & 7) * 0o111),
                _ => Some([0o444, 0o222, 0o111, 0o6000, 0o1000]["rwxst".find(c)?]),
            };
            let bits = letters.chars().try_fold(0, |all, c| Some(all | bit(c)?))? & granted;
            mode = match operator {
                "+" => mode | bits,
                "-" => mode & !bits,
                _ => mode & !affected | bits,
            };
        }
    }
    Some(mode)
}

pub fn chmod(tool: &mut Tool) -> Outcome {
    // A mode such as `-x` looks like an option.
    let is_mode = |word: &String| word.starts_with('-') && word != "--" && apply(word, 0, false, 0).is_some();
    let (dashed, rest): (Vec<_>, Vec<_>) = tool.args.iter().cloned().partition(is_mode);
    let mut arguments = tool.parse(&rest, "f|silent|quiet R|recursive", false)?;
    arguments.operands.splice(..0, dashed.iter().map(String::as_str));
    let (text, roots) = (arguments.required()?[0], &arguments.operands[1..]);
    apply(text, 0, false, 0).ok_or(Failure::Usage(format!("invalid mode: '{text}'")))?;
    if roots.is_empty() {
        return Err(Failure::Usage(format!("missing operand after '{text}'")));
    }
    for root in roots {
        let walk = Walk::new(tool, root, true, false).about(format_args!("cannot access '{root}'"));
        let Some(mut walk) = tool.check(walk) else { continue };
        while let Some(visit) = walk.next() {
            if visit.leaving || visit.file_type == FileType::Symlink {
                continue;
            }
            let mode =
                |found: Metadata| apply(text, found.mode, visit.is_directory(), tool.umask).unwrap_or(found.mode);
            let changed = tool
                .stat(&visit.path)
                .and_then(|found| vfs::set_mode(&Target::Path(tool.path(&visit.path)), mode(found)));
            tool.check(changed.about(format_args!("changing permissions of '{}'", visit.path)));
            if visit.is_directory() && arguments.has("R") {
                tool.check(walk.enter(tool, &visit).about(format_args!("cannot read directory '{}'", visit.path)));
            }
        }
    }
    Ok(())
}
