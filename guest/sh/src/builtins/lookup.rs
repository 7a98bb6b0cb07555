//! Built-ins about what a command's name means.

use std::rc::Rc;

use syntax::text::quote;

use super::arguments;
use crate::shell::{Flow, Shell, Unwind};

const KEYWORDS: &str = "! [[ ]] { } case do done elif else esac fi for function if in then time until while";

struct Meaning {
    /// As `type -t` names it.
    kind: &'static str,
    /// What `command -v` prints.
    short: String,
    long: String,
}

fn meanings(shell: &Shell, name: &str) -> Vec<Meaning> {
    let (state, context) = (&shell.state, &shell.context);
    let mut all = Vec::new();
    let mut add = |kind, short: &str, long: &str| {
        all.push(Meaning { kind, short: short.into(), long: format!("{name} is {long}") })
    };
    if let Some(text) = state.aliases.get(name) {
        add("alias", &format!("alias {name}={}", quote(text)), &format!("an alias for {text}"));
    }
    if KEYWORDS.split(' ').any(|keyword| keyword == name) {
        add("keyword", name, "a shell keyword");
    }
    if let Some(defined) = state.functions.get(name) {
        let source = format!("a function\n{}", defined.function.source.text);
        add("function", name, if state.bash { &source } else { "a shell function" });
    }
    if super::find(name).is_some() {
        add(
            "builtin",
            name,
            if super::is_special(name) && !state.bash { "a special shell builtin" } else { "a shell builtin" },
        );
    }
    context.candidates(name).filter(|path| context.is_program(path)).for_each(|path| add("file", &path, &path));
    all
}

/// Prints what `show` makes of the meanings of each name.
fn explain(shell: &mut Shell, names: &[&str], quiet: bool, show: impl Fn(Vec<Meaning>) -> Vec<String>) -> u8 {
    let mut status = 0;
    for name in names {
        let lines = show(meanings(shell, name));
        lines.iter().for_each(|line| shell.context.println(line));
        if lines.is_empty() {
            status = if shell.state.bash { 1 } else { 127 };
            match shell.state.bash {
                _ if quiet => {}
                true => shell.complain(&format!("type: {name}: not found")),
                false => shell.context.println(&format!("{name}: not found")),
            }
        }
    }
    status
}

pub fn describe(shell: &mut Shell, args: &[String]) -> Flow {
    let arguments = arguments!(shell, args, "a p P t");
    let (paths, kinds) = (arguments.has("p") || arguments.has("P"), arguments.has("t"));
    Ok(explain(shell, &arguments.operands, paths || kinds, |all| {
        let wanted = all.into_iter().filter(|meaning| !paths || meaning.kind == "file");
        let shown = |meaning: Meaning| {
            if kinds {
                meaning.kind.into()
            } else if paths {
                meaning.short
            } else {
                meaning.long
            }
        };
        wanted.take(if arguments.has("a") { usize::MAX } else { 1 }).map(shown).collect()
    }))
}

pub async fn command(shell: &mut Shell, args: &[String]) -> Flow {
    let arguments = arguments!(shell, args, "p v V");
    let (short, words) = (arguments.has("v"), &args[args.len() - arguments.operands.len()..]);
    if short || arguments.has("V") {
        let first =
            |all: Vec<Meaning>| all.into_iter().take(1).map(|one| if short { one.short } else { one.long }).collect();
        return Ok(explain(shell, &arguments.operands, short, first));
    }
    if words.is_empty() {
        return Ok(0);
    }
    match shell.run_builtin_or_program(words, false).await {
        Err(Unwind::Error | Unwind::Fatal) => Ok(shell.failure_status()),
        flow => flow,
    }
}

pub async fn builtin(shell: &mut Shell, args: &[String]) -> Flow {
    match args.get(1).map(|name| super::find(name)) {
        Some(Some(builtin)) => builtin.run(shell, &args[1..]).await,
        Some(None) => shell.builtin_error("builtin", &format!("{}: not a shell builtin", args[1]), 1),
        None => Ok(0),
    }
}

/// No locations are remembered, so this only checks that the commands exist.
pub fn hash(shell: &mut Shell, args: &[String]) -> Flow {
    match arguments!(shell, args, "r").operands.into_iter().find(|name| meanings(shell, name).is_empty()) {
        Some(name) => shell.builtin_error("hash", &format!("{name}: not found"), 1),
        None => Ok(0),
    }
}

pub fn alias(shell: &mut Shell, args: &[String]) -> Flow {
    let arguments = arguments!(shell, args, "p");
    let known = shell.state.aliases.clone();
    let operands =
        if arguments.operands.is_empty() { known.keys().map(String::as_str).collect() } else { arguments.operands };
    let prefix = if shell.state.bash { "alias " } else { "" };
    let mut status = 0;
    for operand in operands {
        match (operand.split_once('=').filter(|(name, _)| !name.is_empty()), shell.state.aliases.get(operand)) {
            (Some((name, text)), _) => _ = Rc::make_mut(&mut shell.state.aliases).insert(name.into(), text.into()),
            (None, Some(text)) => shell.context.println(&format!("{prefix}{operand}={}", quote(text))),
            (None, None) => status = shell.builtin_error("alias", &format!("{operand}: not found"), 1)?,
        }
    }
    Ok(status)
}

pub fn unalias(shell: &mut Shell, args: &[String]) -> Flow {
    let arguments = arguments!(shell, args, "a");
    let aliases = Rc::make_mut(&mut shell.state.aliases);
    let unknown: Vec<_> = arguments.operands.iter().filter(|name| aliases.remove(**name).is_none()).collect();
    aliases.retain(|_, _| !arguments.has("a"));
    unknown.first().map_or(Ok(0), |name| shell.builtin_error("unalias", &format!("{name}: not found"), 1))
}
