//! Utilities about the environment, and those that run other programs.

use futures_lite::future::or;
use syntax::text::encode;
use sys::kernel::{self, ExitStatus, Grouping};
use sys::{Errno, Pid, Signal};

use super::processes::{duration, signal};
use super::tool::Explain;
use super::{Failure, Outcome, Tool};
use crate::os::process::{code, start_failure};
use crate::os::variables::Variables;
use crate::os::{Context, executor, signals};

/// The bytes of arguments that one command is given, as in GNU's `xargs`.
pub const MOST_ARGUMENT_BYTES: usize = 128 * 1024;

pub fn owned(words: &[&str]) -> Vec<String> {
    words.iter().map(|word| word.to_string()).collect()
}

pub async fn run(context: &mut Context, args: &[String], last: bool) -> Result<ExitStatus, Errno> {
    let path = context.find_program(&args[0])?;
    context.run(&path, args, last).await
}

impl Tool<'_> {
    /// What a utility inherits, as a process of its own would: the exported variables alone.
    pub fn child_context(&self) -> Context {
        let mut context = self.fork();
        context.variables = self.variables.only_exported();
        context
    }

    pub fn cannot_start(&mut self, name: &str, errno: Errno) -> Failure {
        let (reason, status) = start_failure(errno);
        self.note(format!("'{name}': {reason}"));
        Failure::Status(status)
    }
}

pub fn printenv(tool: &mut Tool) -> Outcome {
    let arguments = tool.arguments("z|0|null")?;
    let variables = tool.variables.clone();
    let lines: Vec<_> = match &arguments.operands[..] {
        [] => variables.environment().iter().map(|(name, value)| Some(format!("{name}={value}"))).collect(),
        names => names.iter().map(|name| variables.exported(name).map(String::from)).collect(),
    };
    lines.iter().flatten().for_each(|line| tool.put_line(&encode(line), arguments.terminator()));
    Err(Failure::Status(u8::from(lines.contains(&None))))
}

/// The words of `text`, with quotes and backslashes as `xargs` and `env -S` read them.
pub fn split_quoted(text: &str, separators: &str) -> Result<Vec<String>, String> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        match (c, quote) {
            ('\'' | '"', None) => (quote, _) = (Some(c), word.get_or_insert_default()),
            (_, Some(open)) if c == open => quote = None,
            (_, None) if separators.contains(c) => words.extend(word.take()),
            ('\\', None) => word.get_or_insert_default().extend(chars.next()),
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word);
    quote.map_or(Ok(words), |open| Err(format!("unmatched {} quote", if open == '"' { "double" } else { "single" })))
}

pub async fn env(tool: &mut Tool<'_>) -> Outcome {
    let arguments = tool.leading_arguments("C|chdir: i|ignore-environment S|split-string: u|unset: z|0|null")?;
    let mut words = split_quoted(arguments.value("S").unwrap_or_default(), " \t\n")?;
    words.extend(owned(&arguments.operands));
    let mut context = tool.child_context();
    let dash = words.first().is_some_and(|word| word == "-");
    if arguments.has("i") || dash {
        context.variables = Variables::default();
    }
    arguments.values("u").for_each(|name| _ = context.variables.replace(name, None));
    let mut words = &words[usize::from(dash)..];
    while let Some((name, value)) = words.first().and_then(|word| word.split_once('=')) {
        context.variables.export(name, value.to_owned());
        words = &words[1..];
    }
    if let Some(directory) = arguments.value("C") {
        context.change_directory(directory).about(format_args!("cannot change directory to '{directory}'"))?;
    }
    if words.is_empty() {
        let all = context.variables.environment();
        all.iter()
            .for_each(|(name, value)| tool.put_line(format!("{name}={value}").as_bytes(), arguments.terminator()));
        return Ok(());
    }
    tool.status = code(run(&mut context, words, tool.last).await.map_err(|errno| tool.cannot_start(&words[0], errno))?);
    Ok(())
}

pub fn which(tool: &mut Tool) -> Outcome {
    let arguments = tool.arguments("a|all s")?;
    tool.status = u8::from(arguments.operands.is_empty());
    for name in &arguments.operands {
        let found = tool.candidates(name).filter(|path| tool.is_program(path));
        let found: Vec<_> = found.take(if arguments.has("a") { usize::MAX } else { 1 }).collect();
        tool.status |= u8::from(found.is_empty());
        found.iter().filter(|_| !arguments.has("s")).for_each(|path| tool.println(path));
    }
    Ok(())
}

pub fn nohup(tool: &mut Tool) -> Outcome {
    let words = owned(tool.leading_arguments("")?.required()?);
    if tool.is_terminal(1) {
        let log = tool.create("nohup.out", true).about("failed to open 'nohup.out'")?;
        tool.note("appending output to 'nohup.out'");
        tool.set_file(1, Some(log));
    }
    if tool.is_terminal(2) {
        let output = tool.file(1).ok();
        tool.set_file(2, output);
    }
    signals::respond(signals::HUP, signals::Response::Ignore);
    tool.status =
        code(executor::block_on(run(tool, &words, true)).map_err(|errno| tool.cannot_start(&words[0], errno))?);
    Ok(())
}

/// The command stays in our group, where Ctrl+C reaches it, so its descendants have to be looked up.
fn signal_tree(root: Pid, signal: Signal) {
    let mut tree = vec![root];
    for process in kernel::processes() {
        tree.extend(tree.contains(&process.identity.parent).then_some(process.identity.pid));
    }
    tree.into_iter().for_each(|pid| _ = kernel::kill(pid as i32, signal));
}

pub async fn timeout(tool: &mut Tool<'_>) -> Outcome {
    let arguments = tool.leading_arguments("foreground k|kill-after: preserve-status s|signal:")?;
    let (seconds, words) = (duration(arguments.required()?[0])?, owned(&arguments.operands[1..]));
    let (first, grace) =
        (signal(arguments.value("s").unwrap_or("TERM"))?, arguments.value("k").map(duration).transpose()?);
    let name = words.first().ok_or(Failure::Usage("missing operand".into()))?;
    let child = tool.find_program(name).and_then(|path| tool.spawn(&path, &words, Grouping::Inherit));
    let child = child.map_err(|errno| tool.cannot_start(name, errno))?;
    let passed_on = if tool.last { &[signals::HUP, signals::TERM][..] } else { &[] };
    passed_on.iter().for_each(|signal| signals::respond(*signal, signals::Response::Trap));
    let mut expired = false;
    let alarms = async {
        for (seconds, signal) in [(Some(seconds), first), (grace, signals::KILL)] {
            executor::sleep(seconds.filter(|seconds| *seconds > 0.0).unwrap_or(f64::INFINITY)).await;
            expired = true;
            signal_tree(child.pid, signal);
        }
        std::future::pending().await
    };
    let forwarding = executor::until(|| {
        passed_on.iter().filter(|signal| signals::take(**signal)).for_each(|signal| signal_tree(child.pid, *signal));
        None
    });
    let status = code(or(child.wait(), or(alarms, forwarding)).await);
    tool.status =
        if expired && !arguments.has("preserve-status") && status != 128 | signals::KILL { 124 } else { status };
    Ok(())
}
