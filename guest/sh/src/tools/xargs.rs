//! `xargs`

use std::task::Poll;

use futures_lite::future::poll_fn;
use syntax::escapes::unescape;
use syntax::text::{decode, quote_if_needed};
use sys::Errno;
use sys::kernel::ExitStatus;
use sys::vfs::OpenFlags;

use super::input::chomp;
use super::launch::{MOST_ARGUMENT_BYTES, owned, run, split_quoted};
use super::tool::Explain;
use super::{Failure, Outcome, Tool};
use crate::os::Context;
use crate::os::executor::Task;

/// The commands of `xargs` that are running.
struct Pool {
    context: Context,
    running: Vec<Task<'static, (String, Result<ExitStatus, Errno>)>>,
    most: usize,
    verbose: bool,
    started: bool,
}

impl Pool {
    async fn start(&mut self, tool: &mut Tool<'_>, mut words: Vec<String>) -> Outcome {
        if self.verbose {
            tool.eprint(&(words.iter().map(|word| quote_if_needed(word)).collect::<Vec<_>>().join(" ") + "\n"));
            tool.flush().await?;
        }
        let mut context = self.context.fork();
        self.started = true;
        self.running.push(Box::pin(async move {
            let outcome = run(&mut context, &words, false).await;
            (words.swap_remove(0), outcome)
        }));
        self.settle(tool, self.most - 1).await
    }

    /// Starts what has not started, and waits until at most `left` are running.
    async fn settle(&mut self, tool: &mut Tool<'_>, left: usize) -> Outcome {
        let mut ended = Vec::new();
        poll_fn(|context| {
            self.running.retain_mut(|task| task.as_mut().poll(context).map(|end| ended.push(end)).is_pending());
            if self.running.len() <= left { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
        for (name, outcome) in ended {
            let (problem, status) = match outcome.map_err(|errno| tool.cannot_start(&name, errno))? {
                ExitStatus::Exited(255) => ("exited with status 255; aborting".into(), 124),
                ExitStatus::Signalled(signal) => (format!("terminated by signal {signal}"), 125),
                ExitStatus::Exited(code) => {
                    tool.status = if code == 0 { tool.status } else { 123 };
                    continue;
                }
            };
            tool.note(format!("{name}: {problem}"));
            return Err(Failure::Status(status));
        }
        Ok(())
    }
}

pub async fn xargs(tool: &mut Tool<'_>) -> Outcome {
    let arguments = tool.leading_arguments(
        "0|null a|arg-file: d|delimiter: i|replace? I: L|max-lines: n|max-args: P|max-procs: r|no-run-if-empty t|verbose",
    )?;
    let command = owned(if arguments.operands.is_empty() { &["echo"] } else { &arguments.operands });
    let marker =
        arguments.value("I").or(arguments.value("i")).map(|marker| if marker.is_empty() { "{}" } else { marker });
    let delimiter =
        arguments.value("d").and_then(|text| unescape(text).bytes().next()).or(arguments.has("0").then_some(0));
    let limit = |key| arguments.number::<usize>(key).map(|most| most.filter(|most| *most > 0).unwrap_or(usize::MAX));
    let (most_words, most_lines) = (limit("n")?, limit("L")?);
    let name = arguments.value("a").unwrap_or("-");
    let mut input = tool.try_input(name).about(name)?;
    let most = if arguments.has("P") { limit("P")?.min(256) } else { 1 };
    let mut pool =
        Pool { context: tool.child_context(), running: Vec::new(), most, verbose: arguments.has("t"), started: false };
    if name == "-" {
        pool.context.set_file(0, tool.open("/dev/null", OpenFlags::READ).ok());
    }
    let (mut batch, mut bytes, mut lines) = (Vec::new(), 0, 0);
    let end = delimiter.unwrap_or(b'\n');
    while let Some(line) = input.line(tool, end).await? {
        let line = decode(chomp(line, end)).into_owned();
        let words = match (delimiter, marker) {
            (Some(_), _) => vec![line],
            (None, Some(_)) => split_quoted(line.trim_start(), "")?,
            (None, None) => split_quoted(&line, " \t")?,
        };
        lines += usize::from(!words.is_empty());
        for word in words {
            if let Some(marker) = marker {
                pool.start(tool, command.iter().map(|part| part.replace(marker, &word)).collect()).await?;
                continue;
            }
            bytes += word.len() + 1;
            batch.push(word);
            if batch.len() == most_words || bytes >= MOST_ARGUMENT_BYTES {
                bytes = 0;
                pool.start(tool, [command.clone(), std::mem::take(&mut batch)].concat()).await?;
            }
        }
        if lines >= most_lines && !batch.is_empty() {
            (bytes, lines) = (0, 0);
            pool.start(tool, [command.clone(), std::mem::take(&mut batch)].concat()).await?;
        }
    }
    if !batch.is_empty() || !(pool.started || marker.is_some() || arguments.has("r")) {
        pool.start(tool, [command, batch].concat()).await?;
    }
    pool.settle(tool, 0).await
}
