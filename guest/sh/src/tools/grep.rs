//! `grep`, `egrep` and `fgrep`.

use std::collections::VecDeque;
use std::io::Write;
use std::ops::Range;
use std::rc::Rc;

use syntax::pattern::Pattern;
use syntax::posix_regex::{Flavor, translate};
use syntax::text::decode;
use sys::vfs::FileType;

use super::arguments::Arguments;
use super::input::{chomp, lines};
use super::regex::Regex;
use super::tool::Explain;
use super::walk::Walk;
use super::{Failure, Outcome, Tool};
use crate::os::paths;

const SPEC: &str = "a|text A|after-context: b|byte-offset B|before-context: binary-files: c|count C|context: # color|colour? \
    e|regexp: E|extended-regexp exclude: exclude-dir: f|file: F|fixed-strings G|basic-regexp h|no-filename H|with-filename \
    i|y|ignore-case I include: l|files-with-matches L|files-without-match line-buffered m|max-count: n|line-number \
    o|only-matching P|perl-regexp q|quiet|silent r|recursive R|dereference-recursive s|no-messages U|binary \
    v|invert-match w|word-regexp x|line-regexp z|null-data Z|null";

struct Search<'a> {
    arguments: &'a Arguments<'a>,
    /// None if there is no pattern, which matches nothing.
    regex: Option<Rc<Regex>>,
    before: usize,
    after: usize,
    most: u64,
    colored: bool,
    with_names: bool,
    numbered: bool,
    with_offsets: bool,
    only_matching: bool,
    end: u8,
    selected: bool,
    /// A group of lines has been printed, which the next one is set apart from.
    printed: bool,
}

/// A line, by its number and the offset of its first byte.
type Place = (u64, usize);

async fn compile(tool: &mut Tool<'_>, arguments: &mut Arguments<'_>) -> Outcome<Option<Rc<Regex>>> {
    if !arguments.has("e") && !arguments.has("f") {
        arguments.required().map_err(|_| Failure::Usage("missing pattern".into()))?;
        arguments.options.push(("e", arguments.operands.remove(0)));
    }
    let mut patterns: Vec<String> = arguments.values("e").flat_map(|text| text.split('\n')).map(String::from).collect();
    for name in arguments.values("f") {
        patterns.extend(decode(&tool.read_all(name).await?).split_terminator('\n').map(String::from));
    }
    let flavor = match arguments.last_of(&["E", "F", "G", "P"]).unwrap_or(tool.name) {
        "E" | "egrep" => Flavor::Extended,
        "F" | "fgrep" => Flavor::Fixed,
        "P" => Flavor::Perl,
        _ => Flavor::Basic,
    };
    let (opening, closing) = match () {
        () if arguments.has("x") => ("^(?:", ")$"),
        () if arguments.has("w") => (r"\b{start-half}(?:", r")\b{end-half}"),
        () => ("", ""),
    };
    match &patterns[..] {
        [] => Ok(None),
        [only] if opening.is_empty() => Ok(Some(Regex::cached(only, flavor, arguments.has("i"))?)),
        all => {
            let sources = all.iter().map(|pattern| translate(pattern, flavor)).collect::<Result<Vec<_>, _>>()?;
            Ok(Some(
                Regex::build(&[opening, &sources.join("|"), closing].concat(), flavor, arguments.has("i"), false)?
                    .into(),
            ))
        }
    }
}

impl Search<'_> {
    fn paint(&self, tool: &mut Tool, color: &str, text: &[u8]) {
        if !self.colored {
            return tool.put(text);
        }
        tool.print(&format!("\x1b[{color}m\x1b[K"));
        tool.put(text);
        tool.print("\x1b[m\x1b[K");
    }

    fn put_name(&self, tool: &mut Tool, name: &str, mark: &[u8]) {
        self.paint(tool, "35", name.as_bytes());
        match mark {
            _ if self.arguments.has("Z") => tool.out.push(0),
            b"\n" => tool.put(mark),
            _ => self.paint(tool, "36", mark),
        }
    }

    fn put_place(&self, tool: &mut Tool, name: &str, (number, offset): Place, mark: &[u8]) {
        if self.with_names {
            self.put_name(tool, name, mark);
        }
        for value in [self.numbered.then_some(number), self.with_offsets.then_some(offset as u64)].into_iter().flatten()
        {
            self.paint(tool, "32", value.to_string().as_bytes());
            self.paint(tool, "36", mark);
        }
    }

    fn put_line(&self, tool: &mut Tool, name: &str, place: Place, line: &[u8], mark: &[u8]) -> Outcome {
        let mut matches: Vec<Range<usize>> = Vec::new();
        if let Some(regex) = self.regex.as_ref().filter(|_| mark == b":" && (self.colored || self.only_matching)) {
            regex.each(line, false, &mut |found| {
                matches.extend(found[0].clone().filter(|range| !range.is_empty()));
                true
            })?;
        }
        if self.only_matching {
            for range in matches {
                self.put_place(tool, name, (place.0, place.1 + range.start), mark);
                self.paint(tool, "01;31", &line[range]);
                tool.out.push(self.end);
            }
            return Ok(());
        }
        self.put_place(tool, name, place, mark);
        let mut done = 0;
        for range in matches {
            tool.put(&line[std::mem::replace(&mut done, range.end)..range.start]);
            self.paint(tool, "01;31", &line[range]);
        }
        tool.put_line(&line[done..], self.end);
        Ok(())
    }

    fn complain(&self, tool: &mut Tool, message: String) {
        if self.arguments.has("s") { tool.status = 2 } else { tool.warn(message) }
    }

    async fn file(&mut self, tool: &mut Tool<'_>, path: &str) -> Outcome {
        let mut input = match tool.try_input(path).about(path) {
            Ok(input) => input,
            Err(message) => {
                self.complain(tool, message);
                return Ok(());
            }
        };
        input.quiet = self.arguments.has("s");
        let name = if path == "-" { "(standard input)" } else { path };
        let summary = ["q", "l", "L", "c"].into_iter().find(|key| self.arguments.has(key));
        let (inverted, binaries) = (self.arguments.has("v"), self.arguments.value("binary-files"));
        let as_text = self.arguments.has("a") || binaries == Some("text") || self.end == 0;
        let (mut count, mut next, mut binary) = (0, (1u64, 0usize), false);
        let (mut held, mut owed, mut last_printed) = (VecDeque::<(Place, Vec<u8>)>::new(), 0, None);
        'reading: while let Some(block) = input.block(tool, self.end).await? {
            binary |= !as_text && memchr::memchr(0, &block).is_some();
            if binary && (self.arguments.has("I") || binaries == Some("without-match")) {
                break;
            }
            for whole in lines(&block, self.end) {
                let (line, place) = (chomp(whole, self.end), next);
                next = (place.0 + 1, place.1.wrapping_add(whole.len()));
                let matches = self.regex.as_ref().map_or(Ok(false), |regex| regex.is_match(line))?;
                if matches != inverted && count < self.most {
                    (count, self.selected) = (count + 1, true);
                    match summary {
                        Some("q") => return Err(Failure::Status(0)),
                        Some("c") => continue,
                        Some(_) => break 'reading,
                        None if binary => {
                            tool.note(format!("{name}: binary file matches"));
                            return Ok(());
                        }
                        None => {}
                    }
                    let adjacent = last_printed.replace(place.0) == Some(place.0 - held.len() as u64 - 1);
                    if std::mem::replace(&mut self.printed, true) && !adjacent && self.before + self.after > 0 {
                        self.paint(tool, "36", b"--");
                        tool.put(b"\n");
                    }
                    held.drain(..).try_for_each(|(place, line)| self.put_line(tool, name, place, &line, b"-"))?;
                    self.put_line(tool, name, place, line, b":")?;
                    owed = self.after;
                } else if owed > 0 {
                    (owed, last_printed) = (owed - 1, Some(place.0));
                    self.put_line(tool, name, place, line, b"-")?;
                } else if self.before > 0 {
                    held.push_back((place, line.to_vec()));
                    held.drain(..held.len().saturating_sub(self.before));
                }
                if count >= self.most && owed == 0 {
                    break 'reading;
                }
            }
        }
        match summary {
            Some("c") => {
                self.with_names.then(|| self.put_name(tool, name, b":"));
                let _ = writeln!(tool.out, "{count}");
            }
            Some(key @ ("l" | "L")) if (count > 0) == (key == "l") => self.put_name(tool, name, b"\n"),
            _ => {}
        }
        Ok(())
    }
}

pub async fn grep(tool: &mut Tool<'_>) -> Outcome {
    let mut arguments = tool.arguments(SPEC)?;
    let regex = compile(tool, &mut arguments).await?;
    let around = arguments.number("C")?.or(arguments.number("#")?).unwrap_or(0u16);
    let recursive = arguments.has("r") || arguments.has("R");
    let mut search = Search {
        arguments: &arguments,
        regex,
        before: arguments.number("B")?.unwrap_or(around.into()),
        after: arguments.number("A")?.unwrap_or(around.into()),
        most: arguments.number("m")?.unwrap_or(u64::MAX),
        colored: arguments
            .value("color")
            .is_some_and(|when| when == "always" || when != "never" && tool.is_terminal(1)),
        with_names: false,
        numbered: arguments.has("n"),
        with_offsets: arguments.has("b"),
        only_matching: arguments.has("o"),
        end: arguments.terminator(),
        selected: false,
        printed: false,
    };
    let [included, excluded, skipped] = ["include", "exclude", "exclude-dir"]
        .map(|key| arguments.values(key).map(|text| Pattern::new(text.trim_end_matches('/'))).collect::<Vec<_>>());
    let fits = |patterns: &[Pattern], path: &str| {
        patterns.iter().any(|pattern| pattern.matches(paths::base(path)) || pattern.matches(path))
    };
    let wanted = |path: &str| (included.is_empty() || fits(&included, path)) && !fits(&excluded, path);
    let implied = recursive && arguments.operands.is_empty();
    for root in if implied { &["."] } else { arguments.inputs() } {
        let walk = (recursive && tool.is_directory(root))
            .then(|| Walk::new(tool, root, true, arguments.has("R")).ok())
            .flatten();
        search.with_names =
            arguments.last_of(&["h", "H"]).map_or(walk.is_some() || arguments.operands.len() > 1, |key| key == "H");
        let Some(mut walk) = walk else {
            if *root == "-" || wanted(root) {
                search.file(tool, root).await?;
            }
            continue;
        };
        while let Some(visit) = walk.next() {
            let path = visit.path.strip_prefix("./").filter(|path| implied && *path != "-").unwrap_or(&visit.path);
            if visit.file_type == FileType::File && wanted(path) {
                search.file(tool, path).await?;
            } else if visit.is_directory() && !visit.leaving && (path == "." || !fits(&skipped, path)) {
                walk.enter(tool, &visit).about(path).unwrap_or_else(|message| search.complain(tool, message));
            }
        }
    }
    tool.status = tool.status.max(u8::from(!search.selected));
    Ok(())
}
