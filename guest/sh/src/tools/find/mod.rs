//! `find`

mod parse;

use sys::kernel::ExitStatus;
use sys::vfs::{self, FileType, Metadata};

use super::format::fill;
use super::launch::{MOST_ARGUMENT_BYTES, run};
use super::tool::Explain;
use super::walk::{Visit, Walk};
use super::{Outcome, Tool, date, inspect, modes};
use crate::os::paths;
use parse::Step;

#[derive(PartialEq)]
enum Next {
    Enter,
    Prune,
    Quit,
}

pub async fn find(tool: &mut Tool<'_>) -> Outcome {
    let (options, words) =
        tool.args.split_at(tool.args.iter().take_while(|word| matches!(word.as_str(), "-H" | "-L" | "-P")).count());
    let (roots, expression) =
        words.split_at(words.iter().take_while(|word| !word.starts_with('-') && *word != "(" && *word != "!").count());
    let mut program = parse::parse(tool, expression)?;
    let following = options.last().map_or("-P", String::as_str);
    'roots: for root in roots.iter().map(String::as_str).chain(roots.is_empty().then_some(".")) {
        let walk = Walk::new(tool, root, following == "-H", following == "-L").about(format_args!("‘{root}’"));
        let Some(mut walk) = tool.check(walk) else { continue };
        while let Some(visit) = walk.next() {
            let opens =
                visit.is_directory() && !visit.leaving && program.most_depth.is_none_or(|most| visit.depth < most);
            let due = if program.contents_first { !opens } else { !visit.leaving };
            let next = match due && visit.depth >= program.least_depth {
                true => evaluate(tool, &mut program.steps, root, &visit).await?,
                false => Next::Enter,
            };
            if next == Next::Quit {
                break 'roots;
            } else if opens && next == Next::Enter {
                tool.check(walk.enter(tool, &visit).about(format_args!("‘{}’", visit.path)));
            }
            tool.pace().await?;
        }
    }
    for step in &mut program.steps {
        if let Step::Run { command, batch: Some((batch, _)), .. } = step {
            run_batch(tool, command, batch).await?;
        }
    }
    Ok(())
}

async fn succeeds(tool: &mut Tool<'_>, words: &[String], directory: Option<&str>) -> Outcome<bool> {
    tool.flush().await?;
    let mut context = tool.child_context();
    let outcome = async {
        directory.map(|directory| context.change_directory(directory)).transpose()?;
        run(&mut context, words, false).await
    };
    let outcome = outcome.await.about(format_args!("‘{}’", words[0]));
    Ok(matches!(outcome.inspect_err(|message| tool.note(message)), Ok(ExitStatus::Exited(0))))
}

async fn run_batch(tool: &mut Tool<'_>, command: &[String], batch: &mut Vec<String>) -> Outcome {
    if !batch.is_empty()
        && !succeeds(tool, &[&command[..command.len() - 1], &std::mem::take(batch)].concat(), None).await?
    {
        tool.status = 1;
    }
    Ok(())
}

async fn evaluate(tool: &mut Tool<'_>, steps: &mut [Step], root: &str, visit: &Visit) -> Outcome<Next> {
    let path = visit.path.as_str();
    let details = |tool: &Tool| tool.stat_following(path, visit.file_type != FileType::Symlink);
    let (mut at, mut flag, mut next) = (0, true, Next::Enter);
    while let Some(step) = steps.get_mut(at) {
        at += 1;
        flag = match step {
            Step::JumpIf(wanted, target) => {
                at = if flag == *wanted { *target } else { at };
                flag
            }
            Step::Not => !flag,
            Step::Constant(value) => *value,
            Step::Name { pattern, whole_path, any_case } => {
                let name = if *whole_path { path } else { paths::base(path) };
                if *any_case { pattern.matches(&name.to_lowercase()) } else { pattern.matches(name) }
            }
            Step::Regex(regex) => regex.is_match(path.as_bytes())?,
            Step::Type(letters) => letters.contains(modes::type_letter(visit.file_type)),
            Step::Empty if visit.is_directory() => tool.list(path).is_ok_and(|entries| entries.is_empty()),
            Step::Empty => visit.file_type == FileType::File && details(tool).is_ok_and(|found| found.size == 0),
            Step::Access(wanted) => tool.may(path, *wanted),
            Step::Mode { prefix, bits } => details(tool).is_ok_and(|Metadata { mode, .. }| match prefix {
                Some('-') => mode & *bits == *bits,
                Some(_) => mode & *bits != 0 || *bits == 0,
                None => mode == *bits,
            }),
            Step::Size { wanted, count, unit } => {
                details(tool).is_ok_and(|found| (found.size.div_ceil(*unit) as i64).cmp(count) == *wanted)
            }
            Step::Time { which, range } => details(tool).is_ok_and(|found| range.contains(&time(&found, *which))),
            Step::Print(terminator) => {
                tool.put_line(path.as_bytes(), *terminator);
                true
            }
            Step::Format(template) => {
                let (found, mut out) = (details(tool).about(path)?, Vec::new());
                fill(template, &mut out, &mut |letter, rest| field(tool, root, visit, &found, letter, rest))?;
                tool.put(&out);
                true
            }
            Step::Delete if path == "." => true,
            Step::Delete => {
                let remove = if visit.is_directory() { vfs::remove_directory } else { vfs::unlink };
                tool.check(remove(&tool.path(path)).about(format_args!("cannot delete ‘{path}’"))).is_some()
            }
            Step::Prune => {
                next = Next::Prune;
                true
            }
            Step::Quit => return Ok(Next::Quit),
            Step::Run { command, batch: Some((batch, bytes)), .. } => {
                batch.push(path.to_owned());
                *bytes += path.len() + 1;
                if *bytes >= MOST_ARGUMENT_BYTES {
                    *bytes = 0;
                    run_batch(tool, command, batch).await?;
                }
                true
            }
            Step::Run { command, in_directory, batch: None } => {
                let name = if *in_directory { paths::join(".", paths::base(path)) } else { path.to_owned() };
                let words: Vec<_> = command.iter().map(|word| word.replace("{}", &name)).collect();
                succeeds(tool, &words, in_directory.then(|| paths::parent(path))).await?
            }
        };
    }
    Ok(next)
}

fn time(found: &Metadata, which: u8) -> i64 {
    match which.to_ascii_lowercase() {
        b'a' => found.accessed,
        b'c' => found.changed,
        _ => found.modified,
    }
}

/// A conversion of `-printf`.
fn field(tool: &Tool, root: &str, visit: &Visit, found: &Metadata, letter: u8, rest: &mut &[u8]) -> Option<String> {
    let path = visit.path.as_str();
    Some(match letter {
        b'p' => path.into(),
        b'P' => path[root.len()..].trim_start_matches('/').into(),
        b'f' => paths::base(path).into(),
        b'h' => paths::parent(path).into(),
        b'H' => root.into(),
        b'd' => visit.depth.to_string(),
        b'y' => modes::type_letter(visit.file_type).into(),
        b'l' => tool.read_link(path).unwrap_or_default(),
        b'A' | b'C' | b'T' => {
            let template = match rest.split_off_first()? {
                b'@' => "%s.%9f0".into(),
                b'+' => "%F+%T.%9f0".into(),
                other => format!("%{}", char::from(*other)),
            };
            date::show(time(found, letter), &date::zone(tool), &template)
        }
        _ => {
            inspect::describe(tool, path, found, b"aAsUGugih"[b"mMsugUGin".iter().position(|known| *known == letter)?])?
        }
    })
}
