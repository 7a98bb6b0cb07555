//! `kill`, `ps` and `sleep`.

use syntax::posix_regex::Flavor;
use sys::kernel::{self, ProcessInfo};

use super::regex::Regex;
use super::system::USER;
use super::tool::Explain;
use super::{Failure, Outcome, Tool};
use crate::os::{executor, paths, signals};
use crate::shell::jobs::SUBSHELL_OPTION;

/// The seconds in `1.5`, `2m` and so on.
pub fn duration(text: &str) -> Outcome<f64> {
    let units = [("s", 1.0), ("m", 60.0), ("h", 3600.0), ("d", 86_400.0), ("", 1.0)];
    let seconds =
        units.into_iter().find_map(|(unit, factor)| Some(text.strip_suffix(unit)?.parse::<f64>().ok()? * factor));
    seconds.filter(|seconds| *seconds >= 0.0).ok_or_else(|| Failure::Usage(format!("invalid time interval '{text}'")))
}

pub async fn sleep(tool: &mut Tool<'_>) -> Outcome {
    let seconds = tool.arguments("")?.required()?.iter().map(|text| duration(text)).sum::<Outcome<f64>>()?;
    executor::sleep(seconds).await;
    Ok(())
}

pub fn signal(name: &str) -> Result<sys::Signal, String> {
    signals::parse(name).ok_or(format!("{name}: invalid signal specification"))
}

pub fn kill(tool: &mut Tool) -> Outcome {
    let words: Vec<_> = tool.args.iter().map(String::as_str).collect();
    let (name, targets) = match words[..] {
        ["-l" | "-L"] => {
            signals::NAMES[1..].iter().for_each(|name| tool.println(name));
            return Ok(());
        }
        ["-l" | "-L", asked] => {
            let name = asked.parse::<usize>().ok().and_then(|number| signals::NAMES.get(number % 128));
            let answer = name.map_or_else(|| signal(asked).map(|n| n.to_string()), |name| Ok(name.to_string()))?;
            tool.println(&answer);
            return Ok(());
        }
        ["-s" | "-n", name, ..] => (name, &words[2..]),
        [option, ..] if option.starts_with('-') && option != "--" => (&option[1..], &words[1..]),
        _ => ("TERM", &words[..]),
    };
    let (signal, targets) = (signal(name)?, targets.strip_prefix(&["--"]).unwrap_or(targets));
    if targets.is_empty() {
        tool.trouble = 2;
        return Err("usage: kill [-s signal | -signal] pid | job ...".into());
    }
    for target in targets {
        let pid = target.trim().parse().map_err(|_| format!("{target}: arguments must be process or job IDs"));
        tool.check(pid.and_then(|pid| kernel::kill(pid, signal).about(format_args!("({pid})"))));
    }
    signals::collect();
    Ok(())
}

/// The sandbox's processes, with a background job shown as the command that it runs.
fn running() -> Vec<ProcessInfo> {
    let mut all = kernel::processes();
    for process in &mut all {
        if let [_, option, command] = &process.args[..]
            && option.starts_with(SUBSHELL_OPTION)
        {
            process.args = command.split(' ').map(String::from).collect();
        }
    }
    all
}

fn program_name(process: &ProcessInfo) -> String {
    process.args.first().map_or("", |name| paths::base(name)).into()
}

/// `pgrep` and `pkill`.
pub fn pgrep(tool: &mut Tool) -> Outcome {
    let given = tool.args.first().and_then(|first| signals::parse(first.strip_prefix('-')?));
    let arguments = tool.parse(
        &tool.args[usize::from(given.is_some())..],
        "a|list-full f|full i|ignore-case l|list-name P|parent: signal: x|exact",
        false,
    )?;
    let signal = arguments.value("signal").map_or(Ok(given.unwrap_or(signals::TERM)), signal)?;
    let parent = arguments.number("P")?;
    let pattern = if parent.is_some() { arguments.operands.first().unwrap_or(&"") } else { &arguments.required()?[0] };
    let pattern = if arguments.has("x") { format!("^({pattern})$") } else { pattern.to_string() };
    let (regex, own) = (Regex::cached(&pattern, Flavor::Extended, arguments.has("i"))?, kernel::whoami().pid);
    tool.status = 1;
    for process in running() {
        let (pid, name, command) = (process.identity.pid, program_name(&process), process.args.join(" "));
        let matches = regex.is_match(if arguments.has("f") { &command } else { &name }.as_bytes())?;
        if !matches || pid == own || parent.is_some_and(|parent: u32| parent != process.identity.parent) {
            continue;
        }
        tool.status = 0;
        match arguments.last_of(&["a", "l"]) {
            // It may have ended since it was listed.
            _ if tool.name == "pkill" => _ = kernel::kill(pid as i32, signal),
            Some(key) => tool.println(&format!("{pid} {}", if key == "a" { command } else { name })),
            None => tool.println(&pid.to_string()),
        }
    }
    Ok(())
}

type Fill = fn(&ProcessInfo) -> String;

/// A column's heading and how to fill it.
fn column(name: &str) -> Option<(&'static str, Fill)> {
    Some(match name {
        "pid" => ("PID", |process| process.identity.pid.to_string()),
        "ppid" => ("PPID", |process| process.identity.parent.to_string()),
        "pgid" | "pgrp" => ("PGID", |process| process.identity.group.to_string()),
        "user" => ("USER", |_| USER.into()),
        "comm" => ("COMMAND", program_name),
        "args" | "command" => ("COMMAND", |process| process.args.join(" ")),
        "cmd" => ("CMD", |process| process.args.join(" ")),
        _ => return None,
    })
}

pub fn ps(tool: &mut Tool) -> Outcome {
    let arguments = tool.arguments("a e|A f no-headers|h o|format: p|pid: ppid: u w x")?;
    let full =
        arguments.has("f") || arguments.has("u") || arguments.operands.iter().any(|letters| letters.contains('u'));
    let format = Some(arguments.values("o").collect::<Vec<_>>().join(",")).filter(|format| !format.is_empty());
    let mut columns = Vec::new();
    for item in format.as_deref().unwrap_or(if full { "user,pid,ppid,cmd" } else { "pid,cmd" }).split([',', ' ']) {
        let (name, heading) = item.split_once('=').map_or((item, None), |(name, heading)| (name, Some(heading)));
        let (usual, fill) = column(name).ok_or(format!("unknown user-defined format specifier \"{name}\""))?;
        columns.push((heading.unwrap_or(usual), name.starts_with('p'), fill));
    }
    let listed = |key| arguments.values(key).flat_map(|list| list.split([',', ' '])).map(str::parse::<u32>);
    let pids: Vec<_> = listed("p").chain(arguments.operands.iter().map(|word| word.parse())).flatten().collect();
    let parents: Vec<_> = listed("ppid").flatten().collect();
    let mut processes = running();
    if !pids.is_empty() || !parents.is_empty() {
        processes.retain(|process| pids.contains(&process.identity.pid) || parents.contains(&process.identity.parent));
    }
    let headed = !arguments.has("no-headers") && columns.iter().any(|(heading, ..)| !heading.is_empty());
    for process in headed.then_some(None).into_iter().chain(processes.iter().map(Some)) {
        let cell = |(heading, numeric, fill): &(&str, bool, Fill)| {
            let text = process.map_or(heading.to_string(), fill);
            if *numeric { format!("{text:>7}") } else { format!("{text:8}") }
        };
        tool.println(columns.iter().map(cell).collect::<Vec<_>>().join(" ").trim_end());
    }
    Err(Failure::Status(u8::from(processes.is_empty())))
}
