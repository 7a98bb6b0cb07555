//! Built-ins for the shell's switches and positional parameters.

use std::rc::Rc;

use syntax::text::{is_name, quote};

use super::arguments;
use crate::shell::options::{SET, SHOPT};
use crate::shell::{Flow, Shell, minutes};
use crate::tools::modes;

fn on_or_off(name: &str, on: bool) -> String {
    format!("{name:<15}\t{}", if on { "on" } else { "off" })
}

pub fn set(shell: &mut Shell, args: &[String]) -> Flow {
    if args.len() == 1 {
        for (name, variable) in shell.context.variables.clone().sorted() {
            if let Some(text) = variable.value.as_str().filter(|_| is_name(name)) {
                shell.context.println(&format!("{name}={}", quote(text)));
            }
        }
    }
    let parsed = match shell.state.options.parse(&args[1..], "") {
        Ok(parsed) => parsed,
        Err(message) => return shell.builtin_error("set", &message, 2),
    };
    for (name, _, switch) in SET {
        let on = shell.state.options.has(switch);
        match parsed.listing {
            Some(true) => shell.context.println(&on_or_off(name, on)),
            Some(false) => shell.context.println(&format!("set {}o {name}", if on { '-' } else { '+' })),
            None => {}
        }
    }
    if parsed.separated || !parsed.operands.is_empty() {
        shell.set_positional(parsed.operands);
    }
    Ok(0)
}

pub fn shopt(shell: &mut Shell, args: &[String]) -> Flow {
    let arguments = arguments!(shell, args, "o p q s u");
    let known = if arguments.has("o") { SET.map(|(name, _, switch)| (name, switch)).to_vec() } else { SHOPT.to_vec() };
    let mut all_on = true;
    for (name, switch) in
        known.iter().filter(|(name, _)| arguments.operands.is_empty() || arguments.operands.contains(name))
    {
        let on = shell.state.options.has(*switch);
        match arguments.last_of(&["s", "u"]).filter(|_| !arguments.operands.is_empty()) {
            Some(change) => shell.state.options.set(*switch, change == "s"),
            None if arguments.has("q") => {}
            None if arguments.has("p") => {
                shell.context.println(&format!("shopt -{} {name}", if on { 's' } else { 'u' }))
            }
            None => shell.context.println(&on_or_off(name, on)),
        }
        all_on &= on || arguments.has("s") || arguments.has("u") || arguments.operands.is_empty();
    }
    match arguments.operands.iter().find(|name| known.iter().all(|(known, _)| known != *name)) {
        Some(name) => shell.builtin_error("shopt", &format!("{name}: invalid shell option name"), 1),
        None => Ok(u8::from(!all_on)),
    }
}

pub fn shift(shell: &mut Shell, args: &[String]) -> Flow {
    match args.get(1).map_or(Ok(1), |count| count.parse()) {
        Ok(count) if count <= shell.state.positional.len() => {
            _ = Rc::make_mut(&mut shell.state.positional).drain(..count)
        }
        Ok(_) if shell.state.bash => return Ok(1),
        Ok(_) => return shell.builtin_error("shift", "can't shift that many", 1),
        Err(_) => return shell.builtin_error("shift", &format!("Illegal number: {}", args[1]), 1),
    }
    Ok(0)
}

pub fn umask(shell: &mut Shell, args: &[String]) -> Flow {
    let arguments = arguments!(shell, args, "S");
    let mask = shell.context.umask;
    match arguments.operands.first() {
        None if arguments.has("S") => {
            let allowed = modes::permissions(!mask & 0o777);
            shell
                .context
                .println(&format!("u={},g={},o={}", &allowed[..3], &allowed[3..6], &allowed[6..]).replace('-', ""));
        }
        None => shell.context.println(&format!("{mask:04o}")),
        Some(text) => {
            match u32::from_str_radix(text, 8).ok().or_else(|| Some(!modes::apply(text, !mask & 0o777, true, 0)?)) {
                Some(mask) => shell.context.umask = mask & 0o777,
                None => return shell.builtin_error("umask", &format!("Illegal mode: {text}"), shell.failure_status()),
            }
        }
    }
    Ok(0)
}

pub fn history(shell: &mut Shell, args: &[String]) -> Flow {
    let arguments = arguments!(shell, args, "c");
    if arguments.has("c") {
        shell.history.clear();
    }
    let most = arguments.operands.first().and_then(|count| count.parse().ok()).unwrap_or(usize::MAX);
    for (at, line) in shell.history.iter().enumerate().skip(shell.history.len().saturating_sub(most)) {
        shell.context.println(&format!("{:5}  {line}", at + 1));
    }
    Ok(0)
}

pub fn getopts(shell: &mut Shell, args: &[String]) -> Flow {
    let [_, spec, name, given @ ..] = args else {
        return shell.builtin_error("getopts", "Usage: getopts optstring var [arg...]", 2);
    };
    let words: Vec<String> =
        if given.is_empty() { shell.state.positional.iter().cloned().collect() } else { given.to_vec() };
    let index = shell.context.variables.get("OPTIND").and_then(|text| text.parse::<usize>().ok()).unwrap_or(1);
    let (mut next, mut offset) = (index.saturating_sub(1), shell.state.option_offset);
    if offset == 0 {
        let word = words.get(next).filter(|word| word.len() > 1 && word.starts_with('-'));
        next += usize::from(word.is_some());
        offset = usize::from(word.is_some_and(|word| word != "--"));
    }
    let word = words.get(next.wrapping_sub(1)).filter(|_| offset > 0);
    let mut rest = word.and_then(|word| word.get(offset..)).unwrap_or_default().chars();
    let letter = rest.next();
    let silent = spec.starts_with(':');
    let (found, value) = match letter.map(|letter| (letter, spec.split_once(letter).filter(|_| letter != ':'))) {
        None => ('?', None),
        Some((letter, Some((_, after)))) if !after.starts_with(':') => (letter, (!shell.state.bash).then(String::new)),
        Some((letter, Some(_))) if !rest.as_str().is_empty() => (letter, Some(rest.by_ref().collect())),
        Some((letter, Some(_))) if next < words.len() => {
            next += 1;
            (letter, Some(words[next - 1].clone()))
        }
        Some((letter, known)) if silent => (if known.is_some() { ':' } else { '?' }, Some(letter.into())),
        Some((letter, known)) => {
            let problem = if known.is_some() { "option requires an argument" } else { "illegal option" };
            shell.context.eprint(&format!("{}: {problem} -- {letter}\n", shell.state.name));
            ('?', None)
        }
    };
    let assigned = match value {
        Some(value) => shell.set("OPTARG", value),
        None => shell.unset("OPTARG"),
    };
    let assigned = assigned.and(shell.set(name, found.into())).and(shell.set("OPTIND", (next + 1).to_string()));
    shell.state.option_offset =
        word.filter(|_| !rest.as_str().is_empty()).map_or(0, |word| word.len() - rest.as_str().len());
    assigned.map(|()| u8::from(letter.is_none())).or_else(|message| shell.builtin_error("getopts", &message, 2))
}

/// Only the shell's own running time is known.
pub fn times(shell: &mut Shell, _: &[String]) -> Flow {
    let (own, none) = (minutes(sys::kernel::get_resources().cpu_time), minutes(0));
    shell.context.println(&format!("{own} {none}\n{none} {none}"));
    Ok(0)
}

/// Limits belong to the sandbox, and a process has none of its own. So a script that raises the
/// usual limit on descriptors has what it asks for, and one that lowers a limit is refused.
pub fn ulimit(shell: &mut Shell, args: &[String]) -> Flow {
    const USUAL_DESCRIPTORS: u32 = 1024;
    let arguments = arguments!(shell, args, "c d f H m n s S t u v");
    let resource = arguments.options.iter().map(|(key, _)| *key).rfind(|key| !matches!(*key, "H" | "S"));
    let current = if resource == Some("c") { "0" } else { "unlimited" };
    match arguments.operands.first() {
        None => shell.context.println(current),
        Some(wanted) if *wanted == current => {}
        Some(wanted) if resource == Some("n") && wanted.parse().is_ok_and(|count: u32| count >= USUAL_DESCRIPTORS) => {}
        Some(_) => return shell.builtin_error("ulimit", "cannot modify limit: Operation not permitted", 1),
    }
    Ok(0)
}
