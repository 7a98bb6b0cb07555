//! Built-ins that change which command runs next.

use std::rc::Rc;

use syntax::text::{is_digits, quote};
use sys::Signal;
use sys::vfs::FileType;

use crate::os::signals;
use crate::shell::{Flow, Shell, Unwind, options, traps};

const OWN_CONDITIONS: [(Signal, &str); 3] = [(traps::EXIT, "EXIT"), (traps::ERR, "ERR"), (traps::RETURN, "RETURN")];

fn operands(args: &[String]) -> &[String] {
    &args[if args.get(1).is_some_and(|first| first == "--") { 2 } else { 1 }..]
}

pub fn leave_loop(shell: &mut Shell, args: &[String]) -> Flow {
    let Some(levels) = args.get(1).map_or(Some(1), |text| text.parse::<u32>().ok().filter(|levels| *levels > 0)) else {
        return shell.builtin_error(&args[0], &format!("Illegal number: {}", args[1]), 1);
    };
    match levels.min(shell.state.loops) {
        0 => Ok(0),
        levels if args[0] == "break" => Err(Unwind::Break(levels)),
        levels => Err(Unwind::Continue(levels)),
    }
}

pub fn leave(shell: &mut Shell, args: &[String]) -> Flow {
    let exits = args[0] == "exit";
    let status = match operands(args).first().map(|text| (text, text.trim().parse::<i64>())) {
        None => shell.traps.outer_status.filter(|_| exits).unwrap_or(shell.state.status),
        Some((_, Ok(status))) if status >= 0 || shell.state.bash => status as u8,
        Some((text, _)) => shell.builtin_error(&args[0], &format!("Illegal number: {text}"), 2)?,
    };
    Err(if exits { Unwind::Exit(status) } else { Unwind::Return(status) })
}

pub async fn eval(shell: &mut Shell, args: &[String]) -> Flow {
    shell.run_script(operands(args).join(" "), shell.state.line, false).await
}

pub async fn source(shell: &mut Shell, args: &[String]) -> Flow {
    let Some((name, rest)) = operands(args).split_first() else {
        return shell.builtin_error(&args[0], "filename argument required", 2);
    };
    let is_file = |path: &String| shell.context.stat(path).is_ok_and(|found| found.file_type == FileType::File);
    let path = shell.context.candidates(name).find(is_file).unwrap_or_else(|| name.clone());
    let bytes = match shell.context.read_file(&path).await {
        Ok(bytes) => bytes,
        Err(errno) => return shell.builtin_error(&args[0], &format!("cannot open {name}: {}", errno.strerror()), 1),
    };
    let outer = (shell.state.bash && !rest.is_empty()).then(|| Rc::clone(&shell.state.positional));
    if outer.is_some() {
        shell.set_positional(rest);
    }
    let flow = shell.run_file(&path, &bytes).await;
    if let Some(outer) = outer {
        shell.state.positional = outer;
    }
    flow
}

pub async fn exec(shell: &mut Shell, args: &[String]) -> Flow {
    let command = operands(args);
    if command.is_empty() {
        return Ok(0);
    }
    // The program gets neither the traps, nor the signals that only a prompt ignores.
    shell.state.options.set(options::INTERACTIVE, false);
    shell.set_trap(traps::EXIT, None);
    for signal in 1..signals::NAMES.len() as Signal {
        shell.set_trap(signal, shell.traps.get(signal).filter(|action| action.is_empty()).cloned());
    }
    Err(Unwind::Exit(shell.run_program(command, !shell.is_subshell).await?))
}

pub fn calculate(shell: &mut Shell, args: &[String]) -> Flow {
    match args[1..].iter().try_fold(0, |_, expression| shell.calculate(expression)) {
        Ok(value) => Ok(u8::from(value == 0)),
        Err(message) => shell.builtin_error("let", &message, 1),
    }
}

fn condition(name: &str) -> Option<Signal> {
    signals::parse(name)
        .or(OWN_CONDITIONS.into_iter().find(|(_, known)| name.eq_ignore_ascii_case(known)).map(|(on, _)| on))
}

pub fn trap(shell: &mut Shell, args: &[String]) -> Flow {
    let operands = operands(args);
    let (action, names) = match operands {
        [] => return list_traps(shell, &[]),
        [first, names @ ..] if first == "-p" => return list_traps(shell, names),
        [first, names @ ..] if first == "-" => (None, names),
        [first, names @ ..] if names.is_empty() || is_digits(first) => (None, operands),
        [action, names @ ..] => (Some(action), names),
    };
    let mut status = 0;
    for name in names {
        match condition(name) {
            Some(condition) => shell.set_trap(condition, action.cloned()),
            None => {
                shell.complain(&format!("trap: {name}: bad trap"));
                status = 1;
            }
        }
    }
    Ok(status)
}

fn list_traps(shell: &mut Shell, names: &[String]) -> Flow {
    for (on, action) in shell.traps.listed() {
        if names.is_empty() || names.iter().any(|name| condition(name) == Some(on)) {
            let own = OWN_CONDITIONS.into_iter().find(|(known, _)| *known == on).map(|(_, name)| name);
            let prefix = if shell.state.bash && own.is_none() { "SIG" } else { "" };
            let name = own.unwrap_or_else(|| signals::NAMES[usize::from(on)]);
            shell.context.println(&format!("trap -- {} {prefix}{name}", quote(action)));
        }
    }
    Ok(0)
}
