//! `diff`

use std::borrow::Cow;
use std::ops::Range;

use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices, group_diff_ops};
use syntax::pattern::Pattern;
use sys::Errno;

use super::arguments::Arguments;
use super::input::{chomp, lines};
use super::tool::Explain;
use super::{Outcome, Tool, date};
use crate::os::paths;

const SPEC: &str = "a|text b|ignore-space-change B|ignore-blank-lines color? i|ignore-case label|L: N|new-file q|brief \
    r|recursive s|report-identical-files strip-trailing-cr u|unified U: w|ignore-all-space x|exclude:";

pub async fn diff(tool: &mut Tool<'_>) -> Outcome {
    // `-u` takes its number only in the long form, so that `-ur` is two options.
    let spell = |word: &String| word.strip_prefix("--unified=").map_or(word.clone(), |count| format!("-U{count}"));
    let words: Vec<String> = tool.args.iter().map(spell).collect();
    let arguments = tool.parse(&words, SPEC, false)?;
    let [mut old, mut new] = arguments.pair()?.map(String::from);
    match (tool.is_directory(&old), tool.is_directory(&new)) {
        (true, false) => old = paths::join(&old, paths::base(&new)),
        (false, true) => new = paths::join(&new, paths::base(&old)),
        _ => {}
    }
    let excluded: Vec<_> = arguments.values("x").map(Pattern::new).collect();
    let options =
        words.iter().filter(|word| !arguments.operands.iter().any(|operand| std::ptr::eq(*operand, word.as_str())));
    let command = options.fold("diff".to_owned(), |command, word| command + " " + &syntax::text::quote_if_needed(word));
    let mut pending = vec![([old, new], true)];
    while let Some((names, is_root)) = pending.pop() {
        let exists = names.each_ref().map(|name| is_root || tool.lstat(name).is_ok());
        let directories = names.each_ref().map(|name| tool.is_directory(name));
        let is_tree = (0..2).all(|side| directories[side] || !exists[side]);
        let [old, new] = &names;
        if exists != [true, true] && !arguments.has("N") {
            let only = &names[usize::from(exists[1])];
            differ(tool, format!("Only in {}: {}", paths::parent(only), paths::base(only)));
        } else if is_tree && (is_root || arguments.has("r")) {
            let mut entries = Vec::new();
            for side in (0..2).filter(|side| exists[*side]) {
                entries.extend(
                    tool.check(tool.list(&names[side]).about(&names[side]))
                        .into_iter()
                        .flatten()
                        .map(|entry| entry.name),
                );
            }
            entries.retain(|name| !excluded.iter().any(|pattern| pattern.matches(name)));
            entries.sort_unstable_by(|a, b| b.cmp(a));
            entries.dedup();
            pending.extend(entries.iter().map(|name| (names.each_ref().map(|side| paths::join(side, name)), false)));
        } else if is_tree {
            tool.println(&format!("Common subdirectories: {old} and {new}"));
        } else if directories != [false, false] {
            let [first, second] =
                directories.map(|is_directory| if is_directory { "directory" } else { "regular file" });
            differ(tool, format!("File {old} is a {first} while file {new} is a {second}"));
        } else {
            let outcome = compare(tool, &arguments, &names, (!is_root).then_some(&command)).await;
            tool.carry_on(outcome)?;
            tool.pace().await?;
        }
    }
    Ok(())
}

fn differ(tool: &mut Tool, message: String) {
    tool.println(&message);
    tool.status = tool.status.max(1);
}

/// What of each line counts.
fn essence<'a>(lines: &[&'a [u8]], arguments: &Arguments) -> Vec<Cow<'a, [u8]>> {
    let [some_space, any_space, any_case, no_return] =
        ["b", "w", "i", "strip-trailing-cr"].map(|key| arguments.has(key));
    let reduce = |whole: &&'a [u8]| {
        let mut line = Cow::Borrowed(*whole);
        if some_space || any_space {
            line = whole
                .trim_ascii_end()
                .iter()
                .map(|byte| if byte.is_ascii_whitespace() { b' ' } else { *byte })
                .collect();
            line.to_mut().dedup_by(|a, b| a == b && *a == b' ');
            line.to_mut().retain(|byte| *byte != b' ' || !any_space);
        } else if let Some(text) = whole.strip_suffix(b"\r\n").filter(|_| no_return) {
            line = [text, b"\n"].concat().into();
        }
        if any_case {
            line.to_mut().make_ascii_lowercase();
        }
        line
    };
    lines.iter().map(reduce).collect()
}

async fn compare(
    tool: &mut Tool<'_>,
    arguments: &Arguments<'_>,
    names: &[String; 2],
    command: Option<&String>,
) -> Outcome {
    let mut contents = Vec::new();
    for name in names {
        let absent = arguments.has("N") && name != "-" && tool.stat(name).err() == Some(Errno::Enoent);
        contents.push(if absent { Vec::new() } else { tool.read_all(name).await? });
    }
    let [old_name, new_name] = names;
    let same = contents[0] == contents[1];
    if !same && !arguments.has("a") && contents.iter().any(|bytes| bytes.contains(&0)) {
        differ(
            tool,
            format!("{} {old_name} and {new_name} differ", if arguments.has("q") { "Files" } else { "Binary files" }),
        );
        return Ok(());
    }
    let [old, new] = [0, 1].map(|side| lines(if same { &[] } else { &contents[side] }, b'\n').collect::<Vec<_>>());
    let context = arguments.number::<u32>("U")?.or(arguments.has("u").then_some(3));
    let operations = capture_diff_slices(Algorithm::Myers, &essence(&old, arguments), &essence(&new, arguments));
    let mut hunks = group_diff_ops(operations, context.map_or(0, |count| count.min(1 << 30) as usize));
    hunks.retain(|hunk| {
        let changes = hunk.iter().filter(|operation| operation.tag() != DiffTag::Equal);
        changes
            .flat_map(|change| old[change.old_range()].iter().chain(&new[change.new_range()]))
            .any(|line| *line != b"\n" || !arguments.has("B"))
    });
    if hunks.is_empty() {
        if arguments.has("s") {
            tool.println(&format!("Files {old_name} and {new_name} are identical"));
        }
        return Ok(());
    } else if arguments.has("q") {
        differ(tool, format!("Files {old_name} and {new_name} differ"));
        return Ok(());
    }
    tool.status = tool.status.max(1);
    command.iter().for_each(|command| tool.println(&format!("{command} {old_name} {new_name}")));
    if context.is_some() {
        let mut labels = arguments.values("label");
        for (mark, name) in ["---", "+++"].into_iter().zip(names) {
            let modified =
                date::show(tool.stat(name).map_or(0, |found| found.modified), &date::zone(tool), date::PRECISE);
            tool.println(&format!("{mark} {}", labels.next().unwrap_or(&format!("{name}\t{modified}"))));
        }
    }
    hunks.iter().for_each(|hunk| print_hunk(tool, hunk, &old, &new, context.is_some()));
    Ok(())
}

fn print_hunk(tool: &mut Tool, hunk: &[DiffOp], old: &[&[u8]], new: &[&[u8]], unified: bool) {
    let span = |side: fn(&DiffOp) -> Range<usize>| {
        let start = hunk.iter().map(side).find(|range| !range.is_empty()).unwrap_or(side(&hunk[0])).start;
        start..start + hunk.iter().map(|operation| side(operation).len()).sum::<usize>()
    };
    let (from, to) = (span(DiffOp::old_range), span(DiffOp::new_range));
    let numbers = |range: &Range<usize>| match (range.len(), unified) {
        (1, _) | (0, false) => range.end.to_string(),
        (0, true) => format!("{},0", range.start),
        (length, true) => format!("{},{length}", range.start + 1),
        (_, false) => format!("{},{}", range.start + 1, range.end),
    };
    let put = |tool: &mut Tool, mark: &str, lines: &[&[u8]]| {
        for line in lines {
            tool.print(mark);
            tool.put_line(chomp(line, b'\n'), b'\n');
            tool.print(if line.ends_with(b"\n") { "" } else { "\\ No newline at end of file\n" });
        }
    };
    if !unified {
        let letter = if from.is_empty() {
            'a'
        } else if to.is_empty() {
            'd'
        } else {
            'c'
        };
        tool.println(&format!("{}{letter}{}", numbers(&from), numbers(&to)));
        put(tool, "< ", &old[from]);
        tool.print(if letter == 'c' { "---\n" } else { "" });
        return put(tool, "> ", &new[to]);
    }
    tool.println(&format!("@@ -{} +{} @@", numbers(&from), numbers(&to)));
    for operation in hunk {
        let equal = operation.tag() == DiffTag::Equal;
        put(tool, if equal { " " } else { "-" }, &old[operation.old_range()]);
        put(tool, "+", if equal { &[] } else { &new[operation.new_range()] });
    }
}
