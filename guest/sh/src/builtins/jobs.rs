//! Built-ins for background jobs.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::task::Poll;

use futures_lite::future::{or, poll_fn};
use sys::kernel::{self, ExitStatus};
use sys::pipes;

use super::arguments;
use crate::os::executor::Task;
use crate::os::process::code;
use crate::shell::jobs::{Job, Progress};
use crate::shell::{Flow, Shell, options};

async fn end_of(job: &Job) -> ExitStatus {
    match &job.progress {
        Progress::Running(child) => child.wait().await,
        Progress::Ended(status) => *status,
    }
}

pub fn jobs(shell: &mut Shell, args: &[String]) -> Flow {
    let arguments = arguments!(shell, args, "l p r");
    let jobs = &mut shell.state.jobs;
    jobs.refresh();
    for job in jobs.all.iter() {
        let named = arguments.operands.iter().any(|name| jobs.find(name).is_some_and(|found| found.pid == job.pid));
        let running = matches!(job.progress, Progress::Running(_));
        if (named || arguments.operands.is_empty()) && (running || !arguments.has("r")) {
            shell.context.println(&if arguments.has("p") {
                job.pid.to_string()
            } else {
                jobs.line(job, arguments.has("l"))
            });
        }
    }
    if shell.is_interactive() {
        shell.state.jobs.forget_ended();
    }
    Ok(0)
}

pub async fn wait(shell: &mut Shell, args: &[String]) -> Flow {
    let arguments = arguments!(shell, args, "n");
    shell.state.jobs.own();
    let mut jobs: Vec<_> = arguments.operands.iter().map(|name| shell.state.jobs.find(name).cloned()).collect();
    if jobs.is_empty() {
        jobs = shell.state.jobs.all.iter().cloned().map(Some).collect();
    }
    let interruption = Shell::interruption(shell.is_subshell);
    let mut ended = BTreeMap::new();
    let waiting = async {
        if arguments.has("n") {
            let mut ends: Vec<Task<_>> = Vec::new();
            jobs.iter().flatten().for_each(|job| ends.push(Box::pin(async move { (job.pid, end_of(job).await) })));
            if ends.is_empty() {
                return 127;
            }
            let first = |context: &mut std::task::Context| {
                ends.iter_mut().map(|end| end.as_mut().poll(context)).find(Poll::is_ready).unwrap_or(Poll::Pending)
            };
            let (pid, status) = poll_fn(first).await;
            ended.insert(pid, code(status));
            return code(status);
        }
        let mut status = 0;
        for (at, job) in jobs.iter().enumerate() {
            let earlier = || shell.state.jobs.awaited.get(&arguments.operands[at].parse().ok()?).copied();
            status = if let Some(job) = job { code(end_of(job).await) } else { earlier().unwrap_or(127) };
            ended.extend(job.as_ref().map(|job| (job.pid, status)));
        }
        if arguments.operands.is_empty() { 0 } else { status }
    };
    let status = or(async { 128 | interruption.await }, waiting).await;
    shell.state.jobs.own().retain(|job| !ended.contains_key(&job.pid));
    if !arguments.operands.is_empty() {
        Rc::make_mut(&mut shell.state.jobs.awaited).extend(ended);
    }
    Ok(status)
}

/// `fg`, `bg` and `disown`.
pub async fn manage(shell: &mut Shell, args: &[String]) -> Flow {
    let arguments = arguments!(shell, args, "a h");
    let name = arguments.operands.first().copied().unwrap_or("%+");
    let jobs = &shell.state.jobs;
    let Some(job) = jobs.find(name).or_else(|| jobs.find(&format!("%{name}"))).cloned() else {
        return shell.builtin_error(&args[0], &format!("{name}: no such job"), 1);
    };
    if args[0] == "bg" {
        return shell.builtin_error("bg", &format!("job {} already in background", job.number), 0);
    }
    shell.state.jobs.own().retain(|other| other.pid != job.pid && !arguments.has("a"));
    if args[0] == "disown" {
        return Ok(0);
    }
    shell.context.println(&job.text);
    shell.flush().await?;
    let terminal = shell.context.file(0).ok().filter(|_| shell.is_interactive());
    let hand_over = |group| terminal.iter().for_each(|terminal| _ = pipes::set_foreground(terminal.fd(), group));
    hand_over(job.pid);
    let status = end_of(&job).await;
    hand_over(kernel::whoami().group);
    shell.child_ended(status)
}

pub fn kill(shell: &mut Shell, args: &[String]) -> Flow {
    let mut args = args.to_vec();
    for at in 1..args.len() {
        if args[at].starts_with('%') {
            let Some(job) = shell.state.jobs.find(&args[at]) else {
                return shell.builtin_error("kill", &format!("{}: no such job", args[at]), 1);
            };
            // The space keeps a group from being read as a signal.
            args[at] = format!("{}{}", if shell.state.options.has(options::INTERACTIVE) { " -" } else { "" }, job.pid);
        }
    }
    super::utility(shell, &args, crate::tools::processes::kill)
}
