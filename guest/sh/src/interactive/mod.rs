//! The shell at a prompt.

mod completion;
mod editor;
mod keys;
mod screen;

use futures_lite::future::or;
use syntax::text::decode;
use sys::{kernel, pipes};

use crate::os::variables::Value;
use crate::os::{paths, signals};
use crate::shell::jobs::Progress;
use crate::shell::{Flow, PartialInput, Shell, Unwind, options};
use crate::tools::system;

const MOST_HISTORY: usize = 1000;

enum Entered {
    /// With its line break, unless the input ended in the middle of it.
    Line(String),
    Interrupted,
}

pub async fn run(shell: &mut Shell) -> Flow {
    prepare(shell).await?;
    let terminal = shell.context.file(0).ok().filter(|file| file.is_terminal());
    let mode = terminal.as_ref().and_then(|terminal| pipes::get_terminal_mode(terminal.fd()).ok());
    let mut input = PartialInput::default();
    loop {
        report_jobs(shell);
        let prompt = shell.expand_prompt(if input.text.is_empty() { "PS1" } else { "PS2" }).await;
        let entered = match &terminal {
            Some(terminal) if shell.context.is_terminal(2) => editor::read_line(shell, terminal, &prompt).await,
            _ => read_plain_line(shell, &prompt).await,
        };
        let Entered::Line(line) = entered else {
            (input, shell.state.status) = (PartialInput::default(), 128 | signals::INT);
            continue;
        };
        if let Some((script, first_line)) = input.add(&line, shell) {
            remember(shell, script.trim_end());
            match shell.run_script(script, first_line, false).await {
                Ok(_) => {}
                exit @ Err(Unwind::Exit(_)) => return exit,
                unwind => shell.state.status = shell.exit_status(unwind),
            }
            if let Some((terminal, mode)) = terminal.as_ref().zip(mode) {
                let _ = pipes::set_foreground(terminal.fd(), kernel::whoami().group);
                // A program that was killed had no chance to put the terminal back.
                if shell.state.status > 128 {
                    let _ = pipes::set_terminal_mode(terminal.fd(), mode);
                }
            }
            signals::collect();
            if signals::take(signals::INT) || shell.state.status == 128 | signals::INT && !line.trim().is_empty() {
                shell.context.eprint("\n");
            }
        }
        if !line.ends_with('\n') {
            return Ok(shell.state.status);
        }
    }
}

async fn prepare(shell: &mut Shell) -> Flow<()> {
    shell.state.options.set(options::INTERACTIVE, true);
    shell.state.options.set(options::EXPAND_ALIASES, true);
    [signals::INT, signals::QUIT, signals::TERM, signals::TSTP].into_iter().for_each(|signal| shell.respond_to(signal));
    if shell.context.variables.find("PS1").is_none() {
        shell.context.variables.entry("PS1").value =
            Value::text(if shell.context.is_terminal(0) { r"\w $ " } else { "$ " });
    }
    let variable = |name| shell.context.variables.get(name).map(String::from);
    let startup =
        if shell.state.bash { variable("HOME").map(|home| paths::join(&home, ".bashrc")) } else { variable("ENV") };
    if let Some(path) = startup
        && let Ok(bytes) = shell.context.read_file(&path).await
        && let Err(exit @ Unwind::Exit(_)) = shell.run_file(&path, &bytes).await
    {
        return Err(exit);
    }
    Ok(())
}

async fn read_plain_line(shell: &mut Shell, prompt: &str) -> Entered {
    shell.context.eprint(prompt);
    let _ = shell.context.flush().await;
    let mut line = Vec::new();
    let input = shell.context.file(0);
    let reading = async { _ = async { input?.read_until(b'\n', &mut line).await }.await };
    let interrupted = async {
        crate::os::executor::until(|| signals::take(signals::INT).then_some(())).await;
        true
    };
    let finished = async {
        reading.await;
        false
    };
    if or(interrupted, finished).await {
        Entered::Interrupted
    } else {
        Entered::Line(decode(&line).replace("\r\n", "\n"))
    }
}

fn remember(shell: &mut Shell, command: &str) {
    if !command.is_empty() && shell.history.last().is_none_or(|last| last != command) {
        shell.history.push(command.to_owned());
        shell.history.drain(..shell.history.len().saturating_sub(MOST_HISTORY));
    }
}

fn report_jobs(shell: &mut Shell) {
    let jobs = &mut shell.state.jobs;
    jobs.refresh();
    for job in jobs.all.iter().filter(|job| matches!(job.progress, Progress::Ended(_))) {
        shell.context.eprint(&(jobs.line(job, false) + "\n"));
    }
    jobs.forget_ended();
}

/// `prompt` with bash's escapes replaced, ready to be expanded.
pub fn prompt_escapes(prompt: &str, shell: &Shell) -> String {
    // A directory's name must not be expanded as if the user had written it.
    let inert = |text: &str| text.replace('\\', r"\\").replace('$', r"\$").replace('`', r"\`");
    let (mut out, mut rest) = (String::new(), prompt);
    while let Some((before, after)) = rest.split_once('\\') {
        out.push_str(before);
        let (escape, following) =
            after.split_at(if after.starts_with("033") { 3 } else { after.ceil_char_boundary(1) });
        rest = following;
        match escape {
            "w" => out += &inert(&shell.abbreviate(&shell.state.pwd)),
            "W" => out += &inert(paths::base(&shell.abbreviate(&shell.state.pwd))),
            "s" => out += &inert(paths::base(&shell.state.name)),
            "u" => out += system::USER,
            "h" | "H" => out += system::HOST,
            "n" => out.push('\n'),
            "e" | "033" => out.push('\x1b'),
            "[" | "]" => {}
            other => out.extend(["\\", other]),
        }
    }
    out + rest
}
