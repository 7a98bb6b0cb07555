//! `stat` and `du`.

use rustc_hash::FxHashSet;
use syntax::escapes::unescape;
use syntax::pattern::Pattern;
use sys::vfs::{FileType, Metadata};

use super::format::{fill, human_size};
use super::system::user_name;
use super::tool::Explain;
use super::walk::Walk;
use super::{Outcome, Tool, date, modes};
use crate::os::paths;

const BLOCK: u64 = 4096;
const REPORT: &str = "  File: %N\n  Size: %-10s\tBlocks: %-10b IO Block: %-6o %F\nDevice: %d\tInode: %-11i Links: %h\n\
    Access: (%#a/%A)  Uid: (%5u/%8U)   Gid: (%5g/%8G)\nAccess: %x\nModify: %y\nChange: %z\n Birth: %w\n";

/// The room that a file would take on a common disk.
pub fn allocated(found: &Metadata) -> u64 {
    match found.file_type {
        FileType::File => found.size.next_multiple_of(BLOCK),
        FileType::Directory => BLOCK,
        _ => 0,
    }
}

/// What the letter `field` of `stat`'s format stands for.
pub fn describe(tool: &Tool, name: &str, found: &Metadata, field: u8) -> Option<String> {
    let (kind, type_bits) = match found.file_type {
        FileType::File => (if found.size == 0 { "regular empty file" } else { "regular file" }, 0o10),
        FileType::Directory => ("directory", 0o4),
        FileType::Symlink => ("symbolic link", 0o12),
        FileType::CharacterDevice => ("character special file", 0o2),
        FileType::BlockDevice => ("block special file", 0o6),
        FileType::Fifo => ("fifo", 0o1),
        FileType::Socket => ("socket", 0o14),
    };
    let time = || {
        [found.created, found.accessed, found.modified, found.changed][usize::from(field.to_ascii_lowercase() - b'w')]
    };
    Some(match field {
        b'a' => format!("{:o}", found.mode),
        b'A' => modes::listing(found),
        b'b' => (allocated(found) / 512).to_string(),
        b'B' => "512".into(),
        b'd' => found.device.to_string(),
        b'f' => format!("{:x}", type_bits << 12 | found.mode),
        b'F' => kind.into(),
        b'g' => found.gid.to_string(),
        b'G' => user_name(found.gid),
        b'h' => found.links.to_string(),
        b'i' => found.inode.to_string(),
        b'n' => name.into(),
        b'N' if found.file_type == FileType::Symlink => format!("'{name}' -> '{}'", tool.read_link(name).ok()?),
        b'N' => format!("'{name}'"),
        b'o' => BLOCK.to_string(),
        b's' => found.size.to_string(),
        b'u' => found.uid.to_string(),
        b'U' => user_name(found.uid),
        b'w'..=b'z' => date::show(time(), &date::zone(tool), date::PRECISE),
        b'W'..=b'Z' => time().div_euclid(1_000_000_000).to_string(),
        _ => return None,
    })
}

pub fn stat(tool: &mut Tool) -> Outcome {
    let arguments = tool.arguments("c|format: L|dereference printf:")?;
    let template = arguments.value("printf").map(unescape).or(arguments.value("c").map(|format| format!("{format}\n")));
    for name in arguments.required()? {
        let found = tool.stat_following(name, arguments.has("L")).about(format_args!("cannot statx '{name}'"));
        let Some(found) = tool.check(found) else { continue };
        let mut out = Vec::new();
        fill(template.as_deref().unwrap_or(REPORT), &mut out, &mut |field, _| match field {
            b'a' if template.is_none() => Some(format!("{:04o}", found.mode)),
            b'N' if template.is_none() => Some(describe(tool, name, &found, field)?.replace('\'', "")),
            _ => describe(tool, name, &found, field).or(Some("?".into())),
        })?;
        tool.put(&out);
    }
    Ok(())
}

pub fn du(tool: &mut Tool) -> Outcome {
    let arguments = tool.arguments(
        "a|all apparent-size b|bytes c|total d|max-depth: exclude: h|human-readable k L|dereference m s|summarize x",
    )?;
    let deepest = if arguments.has("s") { 0 } else { arguments.number("d")?.unwrap_or(usize::MAX) };
    let excluded: Vec<_> = arguments.values("exclude").map(Pattern::new).collect();
    let apparent = arguments.has("b") || arguments.has("apparent-size");
    let report = |tool: &mut Tool, bytes: u64, name: &str| {
        let size = match arguments.last_of(&["b", "h", "k", "m"]) {
            Some("b") => bytes.to_string(),
            Some("h") => human_size(bytes),
            Some("m") => bytes.div_ceil(1 << 20).to_string(),
            _ => bytes.div_ceil(1 << 10).to_string(),
        };
        tool.println(&format!("{size}\t{name}"));
    };
    // The running total, and what it was when each open directory was entered.
    let (mut total, mut starts) = (0, Vec::new());
    let mut linked = FxHashSet::default();
    for root in if arguments.operands.is_empty() { &["."] } else { &arguments.operands[..] } {
        let walk = Walk::new(tool, root, false, arguments.has("L")).about(format_args!("cannot access '{root}'"));
        let Some(mut walk) = tool.check(walk) else { continue };
        while let Some(visit) = walk.next() {
            let path = &visit.path;
            if !visit.leaving {
                let Ok(found) = tool.stat_following(path, visit.file_type != FileType::Symlink) else { continue };
                let repeated = found.links > 1 && !visit.is_directory() && !linked.insert((found.device, found.inode));
                if repeated
                    || excluded.iter().any(|pattern| pattern.matches(paths::base(path)) || pattern.matches(path))
                {
                    continue;
                }
                starts.push(total);
                total += if apparent { found.size } else { allocated(&found) };
                if visit.is_directory() {
                    tool.check(walk.enter(tool, &visit).about(format_args!("cannot read directory '{path}'")));
                    continue;
                }
            }
            let size = total - starts.pop().unwrap_or(0);
            if visit.depth <= deepest && (visit.leaving || visit.depth == 0 || arguments.has("a")) {
                report(tool, size, path);
            }
        }
    }
    if arguments.has("c") {
        report(tool, total, "total");
    }
    Ok(())
}
