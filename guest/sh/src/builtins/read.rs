//! `read` and `mapfile`.

use std::rc::Rc;

use futures_lite::future::or;
use syntax::text::{decode, encode, is_name};
use sys::pipes::{self, TerminalMode};
use sys::{Event, Readiness};

use super::arguments;
use crate::os::File;
use crate::os::executor::sleep;
use crate::shell::{Flow, Shell};
use crate::tools::arguments::Arguments;

/// The status of a `read` that timed out: that of SIGALRM.
const TIMED_OUT: u8 = 142;

fn source(shell: &Shell, arguments: &Arguments) -> Result<(Rc<File>, u8), String> {
    let fd = arguments.number("u")?.unwrap_or(0);
    let file = shell.context.file(fd).map_err(|errno| format!("{fd}: {}", errno.strerror()))?;
    Ok((file, arguments.value("d").map_or(b'\n', |text| encode(text).first().copied().unwrap_or(0))))
}

/// Reads up to `delimiter` or `limit` characters. Returns false if the input ended first.
async fn read_line(file: &File, delimiter: u8, limit: Option<usize>, raw: bool, line: &mut Vec<u8>) -> bool {
    let (mut count, mut owed, mut escaped) = (0, 0u32, false);
    while limit != Some(count) || owed > 0 {
        let Some(&byte) = file.read(1).await.unwrap_or_default().first() else { return false };
        match byte {
            b'\n' if escaped => _ = line.pop(),
            _ if byte == delimiter && !escaped => break,
            0 => {}
            _ => line.push(byte),
        }
        escaped = !raw && byte == b'\\' && !escaped;
        count += usize::from(owed == 0 && !escaped);
        owed = owed.checked_sub(1).unwrap_or(byte.leading_ones().saturating_sub(1));
    }
    true
}

/// Cuts `line` into at most `most` fields, the last of which takes the rest.
fn split(line: &str, raw: bool, separators: &str, most: usize) -> Vec<String> {
    // Each character, and whether it separates.
    let mut marked = Vec::with_capacity(line.len());
    let mut chars = line.chars();
    while let Some(c) = chars.next() {
        marked.extend(if c == '\\' && !raw {
            chars.next().map(|c| (c, false))
        } else {
            Some((c, separators.contains(c)))
        });
    }
    let is_space = |(c, separates): &&(char, bool)| *separates && matches!(c, ' ' | '\t' | '\n');
    let spaces = |text: &[(char, bool)]| text.iter().take_while(is_space).count();
    let mut rest = &marked[..marked.len() - marked.iter().rev().take_while(is_space).count()];
    rest = &rest[spaces(rest)..];
    let mut fields = Vec::new();
    while !rest.is_empty() {
        let (mut field, mut after) =
            rest.split_at(rest.iter().position(|(_, separates)| *separates).unwrap_or(rest.len()));
        after = &after[spaces(after)..];
        if let [(_, true), following @ ..] = after {
            after = &following[spaces(following)..];
        }
        if fields.len() + 1 == most && !after.is_empty() {
            (field, after) = (rest, &[]);
        }
        fields.push(field.iter().map(|(c, _)| c).collect());
        rest = after;
    }
    fields
}

pub async fn read(shell: &mut Shell, args: &[String]) -> Flow {
    let arguments = arguments!(shell, args, "a: d: e n|N: p: r s t: u:");
    read_and_assign(shell, &arguments).await.or_else(|message| shell.builtin_error("read", &message, 2))
}

async fn read_and_assign(shell: &mut Shell, arguments: &Arguments<'_>) -> Result<u8, String> {
    let (file, delimiter) = source(shell, arguments)?;
    let (limit, seconds, raw) = (arguments.number("n")?, arguments.number::<f64>("t")?, arguments.has("r"));
    if let Some(name) = arguments.operands.iter().find(|name| !is_name(name.split('[').next().unwrap_or_default())) {
        return Err(format!("{name}: bad variable name"));
    }
    if seconds == Some(0.0) {
        return Ok(u8::from(
            pipes::poll(&[Event { fd: file.fd(), readiness: Readiness::READABLE }], Some(0)).is_empty(),
        ));
    }
    if let Some(prompt) = arguments.value("p").filter(|_| file.is_terminal()) {
        shell.context.eprint(prompt);
        let _ = shell.context.flush().await;
    }
    let mode = (arguments.has("s") || limit.is_some()).then(|| pipes::get_terminal_mode(file.fd()).ok()).flatten();
    if let Some(mut mode) = mode {
        mode.set(TerminalMode::ECHO, !arguments.has("s"));
        mode.set(TerminalMode::CANONICAL, limit.is_none());
        let _ = pipes::set_terminal_mode(file.fd(), mode);
    }
    let mut line = Vec::new();
    let reading = async { u8::from(!read_line(&file, delimiter, limit, raw, &mut line).await) };
    let interruption = Shell::interruption(shell.is_subshell);
    let timeout = async {
        match seconds {
            Some(seconds) => sleep(seconds).await,
            None => std::future::pending().await,
        }
        TIMED_OUT
    };
    let status = or(reading, or(async { 128 | interruption.await }, timeout)).await;
    if let Some(mode) = mode {
        let _ = pipes::set_terminal_mode(file.fd(), mode);
    }
    let line = decode(&line);
    if let Some(array) = arguments.value("a") {
        return shell.set_array(array, split(&line, raw, shell.separators(), usize::MAX)).map(|()| status);
    }
    let (names, separators) = match &arguments.operands[..] {
        [] => (&["REPLY"][..], ""),
        names => (names, shell.separators()),
    };
    let mut fields = split(&line, raw, separators, names.len()).into_iter();
    names.iter().try_for_each(|name| shell.set_named(name, fields.next().unwrap_or_default())).map(|()| status)
}

pub async fn mapfile(shell: &mut Shell, args: &[String]) -> Flow {
    let arguments = arguments!(shell, args, "d: n: s: t u:");
    let outcome = async {
        let (file, delimiter) = source(shell, &arguments)?;
        let bytes = file.read_to_end().await.map_err(|errno| errno.strerror())?;
        let lines = bytes.split_inclusive(|byte| *byte == delimiter).skip(arguments.number("s")?.unwrap_or(0));
        let lines = lines.take(arguments.number("n")?.filter(|most| *most > 0).unwrap_or(usize::MAX));
        let trim = arguments.has("t") || delimiter == 0;
        let lines = lines.map(|line| decode(line.strip_suffix(&[delimiter]).filter(|_| trim).unwrap_or(line)).into());
        shell.set_array(arguments.operands.first().unwrap_or(&"MAPFILE"), lines.collect())
    };
    outcome.await.map(|()| 0).or_else(|message| shell.builtin_error(&args[0], &message, 1))
}
