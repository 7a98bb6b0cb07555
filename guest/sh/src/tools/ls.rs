//! `ls`

use std::cmp::Reverse;

use sys::pipes;
use sys::vfs::{FileType, Metadata};
use unicode_width::UnicodeWidthStr;

use super::arguments::Arguments;
use super::format::human_size;
use super::inspect::allocated;
use super::system::user_name;
use super::tool::Explain;
use super::{Outcome, Tool, date, modes, sort};
use crate::os::paths;

const SPEC: &str = "1 a|all A|almost-all C color? d|directory F|classify g G|no-group group-directories-first \
    h|human-readable H i|inode l L|dereference m n|numeric-uid-gid o p r|reverse R|recursive S t U v X";
const HALF_YEAR: i64 = 15_778_476 * 1_000_000_000;

struct Entry {
    name: String,
    path: String,
    file_type: FileType,
    /// Present where the options need it.
    details: Option<Metadata>,
}

struct Lister<'a> {
    arguments: &'a Arguments<'a>,
    /// The letter of the option that gives this layout.
    layout: &'static str,
    colored: bool,
    terminal_width: Option<usize>,
}

/// Lays out texts, each given with its width, down as many columns as fit.
pub fn columns(cells: &[(usize, String)], width: usize) -> String {
    let widths =
        |rows: usize| cells.chunks(rows).map(|column| column.iter().map(|(width, _)| width + 2).max().unwrap_or(0));
    let mut choices = (1..=cells.len().min(width / 3)).rev().map(|count| cells.len().div_ceil(count));
    let rows = choices.find(|rows| widths(*rows).sum::<usize>() < width + 2).unwrap_or(cells.len().max(1));
    let widths: Vec<_> = widths(rows).collect();
    let mut out = String::new();
    for row in 0..rows.min(cells.len()) {
        let mut padding = 0;
        for ((used, text), width) in cells[row..].iter().step_by(rows).zip(&widths) {
            out.extend([&" ".repeat(std::mem::replace(&mut padding, width - used)), text.as_str()]);
        }
        out.push('\n');
    }
    out
}

impl Lister<'_> {
    fn has(&self, key: &str) -> bool {
        self.arguments.has(key)
    }

    fn sort(&self, entries: &mut [Entry]) {
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        match self.arguments.last_of(&["S", "t", "v", "X"]) {
            Some("S") => entries.sort_by_key(|entry| Reverse(entry.details.map(|found| found.size))),
            Some("t") => entries.sort_by_key(|entry| Reverse(entry.details.map(|found| found.modified))),
            Some("v") => entries.sort_by_cached_key(|entry| sort::version(entry.name.as_bytes())),
            Some(_) => entries.sort_by_cached_key(|entry| entry.name.rfind('.').map(|at| entry.name[at..].to_owned())),
            None => {}
        }
        if self.has("r") {
            entries.reverse();
        }
        if self.has("group-directories-first") {
            entries.sort_by_key(|entry| entry.file_type != FileType::Directory);
        }
    }

    /// The name as it is shown, and its width.
    fn label(&self, entry: &Entry) -> (usize, String) {
        let executable = entry.details.is_some_and(|found| found.mode & 0o111 != 0);
        let (color, mark) = match entry.file_type {
            FileType::Directory => ("01;34", "/"),
            FileType::Symlink => ("01;36", if self.layout == "l" { "" } else { "@" }),
            FileType::File if executable => ("01;32", "*"),
            _ => ("", ""),
        };
        let mark = if self.has("F") || self.has("p") && mark == "/" { mark } else { "" };
        // A name must not be able to command the terminal.
        let name =
            if self.terminal_width.is_some() { entry.name.replace(char::is_control, "?") } else { entry.name.clone() };
        let inode =
            entry.details.filter(|_| self.has("i") && self.layout != "l").map(|found| format!("{} ", found.inode));
        let inode = inode.unwrap_or_default();
        let width = inode.len() + name.width() + mark.len();
        let name = if self.colored && !color.is_empty() { format!("\x1b[{color}m{name}\x1b[0m") } else { name };
        (width, inode + &name + mark)
    }

    fn size(&self, bytes: u64, unit: u64) -> String {
        if self.has("h") { human_size(bytes) } else { (bytes / unit).to_string() }
    }

    fn print(&self, tool: &mut Tool, entries: &[Entry]) {
        let labels = entries.iter().map(|entry| self.label(entry));
        match self.layout {
            "l" => self.print_long(tool, entries),
            "C" => tool.print(&columns(&labels.collect::<Vec<_>>(), self.terminal_width.unwrap_or(80))),
            "m" if !entries.is_empty() => tool.println(&labels.map(|(_, label)| label).collect::<Vec<_>>().join(", ")),
            _ => labels.for_each(|(_, label)| tool.println(&label)),
        }
    }

    fn print_long(&self, tool: &mut Tool, entries: &[Entry]) {
        let (now, zone) = (date::nanoseconds(&date::now(tool)), date::zone(tool));
        let owner = |id: u32, hidden: bool| {
            if hidden {
                String::new()
            } else if self.has("n") {
                id.to_string()
            } else {
                user_name(id)
            }
        };
        let cells = |found: &Metadata| {
            let recent = (0..HALF_YEAR).contains(&now.saturating_sub(found.modified));
            [
                if self.has("i") { found.inode.to_string() } else { String::new() },
                modes::listing(found),
                found.links.to_string(),
                owner(found.uid, self.has("g")),
                owner(found.gid, self.has("o") || self.has("G")),
                self.size(found.size, 1),
                date::show(found.modified, &zone, if recent { "%b %e %H:%M" } else { "%b %e  %Y" }),
            ]
        };
        let rows: Vec<_> = entries.iter().filter_map(|entry| Some((entry, cells(entry.details.as_ref()?)))).collect();
        let widths: [usize; 7] =
            std::array::from_fn(|at| rows.iter().map(|(_, cells)| cells[at].len()).max().unwrap_or(0));
        for (entry, cells) in rows {
            for (at, (cell, width)) in cells.iter().zip(widths).enumerate().filter(|(_, (_, width))| *width > 0) {
                tool.print(&if matches!(at, 3 | 4) { format!("{cell:width$} ") } else { format!("{cell:>width$} ") });
            }
            let target = (entry.file_type == FileType::Symlink).then(|| tool.read_link(&entry.path).ok()).flatten();
            tool.println(&(self.label(entry).1 + &target.map(|target| format!(" -> {target}")).unwrap_or_default()));
        }
    }

    fn read(&self, tool: &mut Tool, directory: &str) -> Option<Vec<Entry>> {
        let found = tool.check(tool.list(directory).about(format_args!("cannot open directory '{directory}'")))?;
        let hidden = self.arguments.last_of(&["a", "A"]);
        let dots =
            [".", ".."].map(|name| (name.to_owned(), FileType::Directory)).into_iter().filter(|_| hidden == Some("a"));
        let detailed =
            self.layout == "l" || self.colored || self.arguments.last_of(&["F", "i", "L", "S", "t"]).is_some();
        let entry = |(name, file_type): (String, FileType)| {
            let path = paths::join(directory, &name);
            let details = detailed
                .then(|| tool.stat_following(&path, self.has("L")).or_else(|_| tool.lstat(&path)).ok())
                .flatten();
            Entry { name, path, file_type: details.map_or(file_type, |found| found.file_type), details }
        };
        let names = found.into_iter().filter(|entry| hidden.is_some() || !entry.name.starts_with('.'));
        let mut entries: Vec<_> = dots.chain(names.map(|entry| (entry.name, entry.file_type))).map(entry).collect();
        self.sort(&mut entries);
        Some(entries)
    }
}

pub fn ls(tool: &mut Tool) -> Outcome {
    let arguments = tool.arguments(SPEC)?;
    let size = tool.file(1).and_then(|file| pipes::get_window_size(file.fd())).ok();
    let terminal_width = size.map(|size| if size.columns == 0 { 80 } else { size.columns.into() });
    let layout = match arguments.last_of(&["l", "g", "n", "o"]) {
        Some(_) => "l",
        None => arguments.last_of(&["1", "C", "m"]).unwrap_or(if size.is_some() { "C" } else { "1" }),
    };
    let colored = match arguments.value("color") {
        None | Some("auto") => size.is_some() && tool.variables.exported("NO_COLOR").is_none(),
        Some(when) => when != "never",
    };
    let lister = Lister { arguments: &arguments, layout, colored, terminal_width };
    let follow = arguments.last_of(&["H", "L"]).is_some();
    let follow_to_directory = layout != "l" && arguments.last_of(&["d", "F"]).is_none();
    let mut named = Vec::new();
    for name in if arguments.operands.is_empty() { &["."] } else { &arguments.operands[..] } {
        let found = tool.stat_following(name, follow || follow_to_directory && tool.is_directory(name));
        if let Some(found) = tool.check(found.about(format_args!("cannot access '{name}'"))) {
            named.push(Entry {
                name: name.to_string(),
                path: name.to_string(),
                file_type: found.file_type,
                details: Some(found),
            });
        }
    }
    lister.sort(&mut named);
    let (mut pending, files): (Vec<_>, Vec<_>) =
        named.into_iter().partition(|entry| entry.file_type == FileType::Directory && !arguments.has("d"));
    lister.print(tool, &files);
    let mut printed = !files.is_empty();
    pending.reverse();
    while let Some(directory) = pending.pop() {
        let Some(entries) = lister.read(tool, &directory.path) else { continue };
        if arguments.operands.len() > 1 || arguments.has("R") {
            tool.println(&format!(
                "{}{}:",
                if std::mem::replace(&mut printed, true) { "\n" } else { "" },
                directory.path
            ));
        }
        if layout == "l" {
            let total = entries.iter().filter_map(|entry| entry.details.as_ref()).map(allocated).sum();
            tool.println(&format!("total {}", lister.size(total, 1024)));
        }
        lister.print(tool, &entries);
        let below = |entry: &Entry| {
            arguments.has("R") && entry.file_type == FileType::Directory && !matches!(&*entry.name, "." | "..")
        };
        pending.extend(entries.into_iter().rev().filter(below));
    }
    Ok(())
}
