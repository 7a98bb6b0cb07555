//! Tab completion of commands, variables and paths.

use crate::builtins;
use crate::os::paths;
use crate::shell::Shell;

/// The word that `line` ends in.
#[derive(Default)]
struct LastWord {
    /// Without its quotes and backslashes.
    text: String,
    open_quote: Option<char>,
    /// The command that it is an argument of.
    command: Option<String>,
}

fn last_word(line: &str) -> LastWord {
    let mut word = LastWord::default();
    let mut chars = line.chars();
    while let Some(c) = chars.next() {
        match (c, word.open_quote) {
            (_, Some(quote)) if c == quote => word.open_quote = None,
            ('\\', None | Some('"')) => word.text.extend(chars.next()),
            ('\'' | '"', None) => word.open_quote = Some(c),
            (';' | '|' | '&' | '(' | '`', None) => word = LastWord::default(),
            (' ' | '<' | '>' | '=', None) => {
                let ended = std::mem::take(&mut word.text);
                let leads_to_command =
                    c == ' ' && ["", "!", "{", "if", "then", "else", "do", "while", "time"].contains(&&*ended);
                word.command = word.command.or((!leads_to_command).then_some(ended));
            }
            _ => word.text.push(c),
        }
    }
    word
}

/// What can be added to `line` for certain, and all that its last word could become.
pub fn complete(shell: &Shell, line: &str) -> (String, Vec<String>) {
    let word = last_word(line);
    let context = &shell.context;
    let (directory, start) = word.text.split_at(word.text.rfind('/').map_or(0, |at| at + 1));
    let fitting = |directory: &str| {
        let entries = context.list(if directory.is_empty() { "." } else { directory }).unwrap_or_default();
        let names = entries.into_iter().map(|entry| entry.name);
        names.filter(|name| name.starts_with(start) && name.starts_with('.') == start.starts_with('.'))
    };
    let mut choices: Vec<String> = if start.starts_with('$') {
        context.variables.sorted().into_iter().map(|(name, _)| format!("${name}")).collect()
    } else if word.command.is_none() && directory.is_empty() {
        let programs = context.candidates("").flat_map(|directory| fitting(&directory).collect::<Vec<_>>());
        let defined = shell.state.functions.keys().chain(shell.state.aliases.keys()).cloned();
        programs.chain(defined).chain(builtins::NAMES.iter().map(|name| name.to_string())).collect()
    } else {
        let home = directory.strip_prefix("~/").zip(context.variables.get("HOME"));
        let directory = home.map_or(directory.to_owned(), |(rest, home)| paths::join(home, rest));
        let marked =
            |name: String| if context.is_directory(&paths::join(&directory, &name)) { name + "/" } else { name };
        fitting(&directory)
            .map(marked)
            .filter(|name| name.ends_with('/') || word.command.as_deref() != Some("cd"))
            .collect()
    };
    choices.retain(|choice| choice.starts_with(start));
    choices.sort_unstable();
    choices.dedup();
    let mut addition = String::new();
    if let Some((first, last)) = choices.first().zip(choices.last()) {
        for (c, _) in first[start.len()..].chars().zip(last[start.len()..].chars()).take_while(|(a, b)| a == b) {
            match word.open_quote {
                Some('\'') if c == '\'' => addition.push_str(r"'\'"),
                Some('"') if "\"\\$`".contains(c) => addition.push('\\'),
                None if " \t\"'\\$`&|;<>()*?[]{}#!".contains(c) => addition.push('\\'),
                _ => {}
            }
            addition.push(c);
        }
        if first == last && !first.ends_with('/') {
            addition.extend(word.open_quote.into_iter().chain([' ']));
        }
    }
    (addition, choices)
}
