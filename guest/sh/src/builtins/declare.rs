//! `declare`, the built-ins that are forms of it, and `unset`.

use std::rc::Rc;

use syntax::text::{is_name, quote, quote_if_needed};

use super::arguments;
use crate::os::variables::{Value, Variable};
use crate::shell::{Binding, Flow, Shell};

/// Attributes by letter, each to be given or taken away.
type Switches = Vec<(char, bool)>;

fn attribute(variable: &mut Variable, letter: char) -> Option<&mut bool> {
    Some(match letter {
        'i' => &mut variable.integer,
        'l' => &mut variable.lowercase,
        'n' => &mut variable.reference,
        'r' => &mut variable.readonly,
        'u' => &mut variable.uppercase,
        'x' => &mut variable.exported,
        _ => return None,
    })
}

fn letters(variable: &Variable) -> String {
    let kind = match variable.value {
        Value::Array(_) => Some('a'),
        Value::Map(_) => Some('A'),
        _ => None,
    };
    let mut copy = variable.clone();
    kind.into_iter()
        .chain("ilnrux".chars().filter(|letter| attribute(&mut copy, *letter).is_some_and(|on| *on)))
        .collect()
}

fn double_quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace('$', r"\$").replace('`', r"\`"))
}

/// The command that makes `variable` again.
pub fn declaration(name: &str, variable: &Variable) -> String {
    let value = match &variable.value {
        Value::Unset => String::new(),
        Value::Text(text) => format!("={}", double_quote(text)),
        many => {
            let pairs = many.keys().into_iter().zip(many.elements());
            let pairs: Vec<_> =
                pairs.map(|(key, text)| format!("[{}]={}", quote_if_needed(&key), double_quote(&text))).collect();
            format!("=({}{})", pairs.join(" "), if matches!(many, Value::Map(_)) { " " } else { "" })
        }
    };
    let letters = letters(variable);
    format!("declare -{} {name}{value}\n", if letters.is_empty() { "-" } else { &letters })
}

pub fn declare(shell: &mut Shell, args: &[String]) -> Flow {
    let command = args[0].as_str();
    let mut arrays = std::mem::take(&mut shell.array_operands);
    let count = args[1..].iter().take_while(|argument| argument.starts_with(['-', '+'])).count();
    let (given, operands) = args[1..].split_at(count);
    let mut switches: Switches =
        given.iter().flat_map(|text| text.chars().skip(1).map(|letter| (letter, text.starts_with('-')))).collect();
    if let Some((letter, _)) = switches.iter().find(|(letter, _)| !"aAfFgilnprux-".contains(*letter)) {
        return shell.builtin_error(command, &format!("Illegal option -{letter}"), 2);
    }
    let given = |switches: &Switches, letter| switches.iter().any(|(known, _)| *known == letter);
    match command {
        "export" => {
            let on = !given(&switches, 'n');
            switches.retain(|(letter, _)| *letter != 'n');
            switches.push(('x', on));
        }
        "readonly" => switches.push(('r', true)),
        "local" => {
            let Some(frame) = shell.locals.last_mut() else {
                return shell.builtin_error(command, "not in a function", 1);
            };
            if args[1..].iter().any(|argument| argument == "-") {
                frame.options.get_or_insert(shell.state.options);
            }
            if operands.is_empty() {
                let names: Vec<_> =
                    frame.variables.iter().map(|(name, _)| name.clone()).filter(|_| args.len() == 1).collect();
                return if names.is_empty() { Ok(0) } else { list(shell, command, &names, &switches) };
            }
        }
        _ => {}
    }
    if given(&switches, 'f') || given(&switches, 'F') {
        return Ok(functions(shell, operands, given(&switches, 'F'), given(&switches, 'x')));
    }
    if operands.is_empty() || given(&switches, 'p') {
        return list(shell, command, operands, &switches);
    }
    let local = !matches!(command, "export" | "readonly") && !given(&switches, 'g');
    let mut status = 0;
    for operand in operands {
        let array = arrays.iter().position(|array| array.name == *operand).map(|at| arrays.remove(at));
        let binding = array.or_else(|| Binding::parse(operand));
        let name = binding.as_ref().map_or(operand, |binding| &binding.name).clone();
        if let Err(message) = declare_one(shell, &name, binding, &switches, local) {
            status = shell.builtin_error(command, &message, 1)?;
        }
    }
    Ok(status)
}

fn declare_one(
    shell: &mut Shell,
    name: &str,
    binding: Option<Binding>,
    switches: &Switches,
    local: bool,
) -> Result<(), String> {
    if !is_name(name) {
        return Err(format!("{name}: bad variable name"));
    }
    let variable = shell.context.variables.entry(name);
    let existed = !matches!(variable.value, Value::Unset) || variable.exported;
    if let Some(frame) =
        shell.locals.last_mut().filter(|frame| local && frame.variables.iter().all(|(known, _)| known != name))
    {
        if variable.readonly {
            return Err(format!("{name}: is read only"));
        }
        frame.variables.push((name.to_owned(), existed.then(|| variable.clone())));
        let value = if shell.state.bash { Value::Unset } else { variable.value.clone() };
        *variable = Variable { value, exported: variable.exported, ..Variable::default() };
    }
    // These two would stand in the way of the assignment, so they come after it.
    let is_late = |letter| matches!(letter, 'r' | 'n');
    for (letter, on) in switches.iter().filter(|(letter, _)| !is_late(*letter)) {
        match (letter, &variable.value) {
            ('a', Value::Unset | Value::Text(_)) => variable.value = Value::array(variable.value.elements()),
            ('A', Value::Unset | Value::Text(_)) => variable.value = Value::Map(Rc::default()),
            _ => attribute(variable, *letter).into_iter().for_each(|attribute| *attribute = *on),
        }
    }
    variable.reference &= switches.iter().all(|(letter, _)| *letter != 'n');
    binding.map(|binding| shell.bind(binding)).transpose()?;
    for (letter, _) in switches.iter().filter(|(letter, on)| is_late(*letter) && *on) {
        attribute(shell.context.variables.entry(name), *letter).into_iter().for_each(|attribute| *attribute = true);
    }
    Ok(())
}

fn list(shell: &mut Shell, command: &str, names: &[String], switches: &Switches) -> Flow {
    let variables = shell.context.variables.clone();
    let named = names.iter().filter_map(|name| Some((name.as_str(), variables.find(name)?)));
    for (name, variable) in if names.is_empty() { variables.sorted() } else { named.collect() } {
        let has = |(letter, _): &(char, bool)| matches!(letter, 'p' | '-') || letters(variable).contains(*letter);
        if !is_name(name) || !switches.iter().all(has) {
            continue;
        }
        let value = variable.value.as_str().map(|text| format!("={}", quote(text))).unwrap_or_default();
        match shell.state.bash || command == "declare" {
            true => shell.context.print(&declaration(name, variable)),
            false => shell.context.println(&format!("{command} {name}{value}")),
        }
    }
    match names.iter().find(|name| variables.find(name).is_none()) {
        Some(name) => shell.builtin_error(command, &format!("{name}: not found"), 1),
        None => Ok(0),
    }
}

fn functions(shell: &mut Shell, names: &[String], names_only: bool, export: bool) -> u8 {
    for (name, defined) in shell.state.functions.iter().filter(|(name, _)| names.is_empty() || names.contains(name)) {
        let source = defined.function.source.script();
        match (names.is_empty(), names_only) {
            (false, _) if export => shell.context.variables.export(&Shell::function_variable(name), source),
            (true, true) => shell.context.println(&format!("declare -f {name}")),
            (false, true) => shell.context.println(name),
            (_, false) => shell.context.print(&source),
        }
    }
    u8::from(names.iter().any(|name| !shell.state.functions.contains_key(name)))
}

pub fn unset(shell: &mut Shell, args: &[String]) -> Flow {
    let arguments = arguments!(shell, args, "f n v");
    let mut status = 0;
    for name in &arguments.operands {
        let by_default = shell.state.bash && !arguments.has("v") && shell.context.variables.find(name).is_none();
        if arguments.has("f") || by_default && shell.state.functions.contains_key(*name) {
            Rc::make_mut(&mut shell.state.functions).remove(*name);
            shell.context.variables.replace(&Shell::function_variable(name), None);
            continue;
        }
        if arguments.has("n") {
            shell.context.variables.entry(name).reference = false;
        }
        if let Err(message) = shell.unset(name) {
            status = shell.builtin_error("unset", &message, 1)?;
        }
    }
    Ok(status)
}
