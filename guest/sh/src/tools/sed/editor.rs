//! Runs a `sed` script.

use std::mem::{swap, take};
use std::ops::Range;
use std::rc::Rc;

use syntax::text::{decode, encode};

use super::script::{Action, Address, Command, Expression, Piece, Substitution};
use crate::os::File;
use crate::tools::input::{Input, chomp};
use crate::tools::regex::Regex;
use crate::tools::tool::Explain;
use crate::tools::{Outcome, Tool};

/// How a run through the script ends.
#[derive(PartialEq)]
enum Ending {
    Print,
    Delete,
    /// Start again without reading a line.
    Restart,
}

pub struct Editor<'a> {
    commands: &'a [Command],
    quiet: bool,
    end: u8,
    pub quit: Option<u8>,
    unread: &'a [&'a str],
    input: Option<Input>,
    line_number: u64,
    pattern: Vec<u8>,
    hold: Vec<u8>,
    /// Whether the pattern space had its terminator, and whether the output still lacks one.
    terminated: bool,
    unterminated_output: bool,
    replaced: bool,
    last_regex: Expression,
    /// For each command whose range is open, the line that opened it.
    ranges: Vec<Option<u64>>,
    appended: Vec<u8>,
    files: Vec<(&'a str, Rc<File>)>,
}

impl<'a> Editor<'a> {
    pub fn new(tool: &Tool, commands: &'a [Command], quiet: bool, end: u8) -> Outcome<Editor<'a>> {
        let mut files = Vec::new();
        for command in commands {
            if let Action::With(b'w', name) | Action::Substitute(Substitution { write: Some(name), .. }) =
                &command.action
            {
                files.push((name.as_str(), tool.create(name, false).about(format_args!("couldn't open file {name}"))?));
            }
        }
        Ok(Editor {
            commands,
            quiet,
            end,
            quit: None,
            unread: &[],
            input: None,
            line_number: 0,
            pattern: Vec::new(),
            hold: Vec::new(),
            terminated: true,
            unterminated_output: false,
            replaced: false,
            last_regex: None,
            ranges: Vec::new(),
            appended: Vec::new(),
            files,
        })
    }

    /// Edits the files `names` as one stream.
    pub async fn run(&mut self, tool: &mut Tool<'_>, names: &'a [&'a str]) -> Outcome {
        (self.unread, self.input, self.line_number, self.unterminated_output) = (names, None, 0, false);
        self.ranges =
            self.commands.iter().map(|command| matches!(command.from, Some(Address::Line(0))).then_some(0)).collect();
        let mut ending = Ending::Print;
        while self.quit.is_none() && (ending == Ending::Restart || self.read(tool, false).await?) {
            ending = self.cycle(tool).await?;
            if ending == Ending::Print && !self.quiet {
                self.print(tool, self.pattern.len());
            }
            self.print_appended(tool);
        }
        Ok(())
    }

    async fn has_line(&mut self, tool: &mut Tool<'_>) -> Outcome<bool> {
        loop {
            if let Some(input) = &mut self.input
                && input.has_line(tool, self.end).await?
            {
                return Ok(true);
            }
            let Some(name) = self.unread.split_off_first() else { return Ok(false) };
            self.input = tool.check(tool.try_input(name).about(format_args!("can't read {name}")));
        }
    }

    async fn read(&mut self, tool: &mut Tool<'_>, append: bool) -> Outcome<bool> {
        let found = self.has_line(tool).await?;
        let Some(input) = self.input.as_mut().filter(|_| found) else { return Ok(false) };
        let line = input.line(tool, self.end).await?.unwrap_or_default();
        if append {
            self.pattern.push(self.end)
        } else {
            self.pattern.clear()
        }
        self.pattern.extend_from_slice(chomp(line, self.end));
        (self.terminated, self.line_number) = (line.last() == Some(&self.end), self.line_number + 1);
        self.replaced &= append;
        Ok(true)
    }

    fn start_output(&mut self, tool: &mut Tool) {
        if take(&mut self.unterminated_output) {
            tool.out.push(self.end);
        }
    }

    /// Prints the first `length` bytes of the pattern space.
    fn print(&mut self, tool: &mut Tool, length: usize) {
        self.start_output(tool);
        tool.put(&self.pattern[..length]);
        self.unterminated_output = !self.terminated && length == self.pattern.len();
        tool.out.extend((!self.unterminated_output).then_some(self.end));
    }

    fn print_text(&mut self, tool: &mut Tool, text: &str) {
        self.start_output(tool);
        tool.println(text);
    }

    fn print_appended(&mut self, tool: &mut Tool) {
        if !self.appended.is_empty() {
            self.start_output(tool);
            tool.out.append(&mut self.appended);
        }
    }

    fn write(&self, tool: &mut Tool, name: &str) {
        if let Some((_, file)) = self.files.iter().find(|(known, _)| *known == name) {
            tool.queue(file.clone(), [&self.pattern[..], &[self.end]].concat());
        }
    }

    fn regex(&mut self, expression: &Expression) -> Result<Rc<Regex>, &'static str> {
        self.last_regex = expression.clone().or(self.last_regex.take());
        self.last_regex.clone().ok_or("no previous regular expression")
    }

    fn matches(&mut self, address: &Address, is_last: bool) -> Outcome<bool> {
        let line = self.line_number;
        Ok(match address {
            Address::Line(wanted) | Address::Every(wanted, 0) => line == *wanted,
            Address::Every(first, step) => line >= *first && (line - first).is_multiple_of(*step),
            Address::Last => is_last,
            Address::Matching(expression) => self.regex(expression)?.is_match(&self.pattern)?,
            Address::Following(_) => false,
        })
    }

    fn selects(&mut self, at: usize, is_last: bool) -> Outcome<bool> {
        let Command { from, to, .. } = &self.commands[at];
        let Some(from) = from else { return Ok(true) };
        let Some(to) = to else { return self.matches(from, is_last) };
        let line = self.line_number;
        let last_line = |opened: u64| match to {
            Address::Line(last) => Some(*last),
            Address::Following(count) => Some(opened.saturating_add(*count)),
            _ => None,
        };
        let open = self.ranges[at].filter(|opened| last_line(*opened).is_none_or(|last| line <= last));
        if open.is_none() && !self.matches(from, is_last)? {
            return Ok(false);
        }
        let closes = match last_line(open.unwrap_or(line)) {
            Some(last) => line >= last,
            None => (open.is_some() || matches!(to, Address::Last)) && self.matches(to, is_last)?,
        };
        self.ranges[at] = (!closes).then_some(open.unwrap_or(line));
        Ok(true)
    }

    async fn cycle(&mut self, tool: &mut Tool<'_>) -> Outcome<Ending> {
        let mut next = 0;
        while let Some(command) = self.commands.get(next) {
            let at = next;
            next += 1;
            // Looking ahead waits for input, so only `$` does it.
            let asks = matches!(command.from, Some(Address::Last)) || matches!(command.to, Some(Address::Last));
            let is_last = asks && !self.has_line(tool).await?;
            if self.selects(at, is_last)? == command.negated {
                next = if let Action::Block(end) = command.action { end } else { next };
                continue;
            }
            match &command.action {
                Action::Block(_) => {}
                Action::Branch { if_replaced, target, .. } => {
                    if if_replaced.is_none_or(|wanted| take(&mut self.replaced) == wanted) {
                        next = *target;
                        tool.pace().await?;
                    }
                }
                Action::Substitute(substitution) => self.substitute(tool, substitution)?,
                Action::Transliterate(pairs) => {
                    let change = |c| pairs.iter().find(|(from, _)| *from == c).map_or(c, |(_, to)| *to);
                    self.pattern = encode(&decode(&self.pattern).chars().map(change).collect::<String>()).into_owned();
                }
                // An empty `a\` only completes an unterminated last line.
                Action::With(b'a', text) if text.is_empty() => self.terminated = true,
                Action::With(b'a', text) => self.appended.extend(encode(text).iter().chain(b"\n")),
                Action::With(b'r', name) => self.appended.extend(tool.read_file(name).await.unwrap_or_default()),
                Action::With(b'w', name) => self.write(tool, name),
                Action::With(b'i', text) => self.print_text(tool, text),
                Action::With(_, text) => {
                    if self.ranges[at].is_none() || command.negated {
                        self.print_text(tool, text);
                    }
                    return Ok(Ending::Delete);
                }
                Action::Quit { print, status } => {
                    self.quit = Some(*status);
                    return Ok(if *print { Ending::Print } else { Ending::Delete });
                }
                Action::Plain(letter @ (b'n' | b'N')) => {
                    if !self.has_line(tool).await? {
                        return Ok(Ending::Print);
                    } else if *letter == b'n' && !self.quiet {
                        self.print(tool, self.pattern.len());
                    }
                    self.print_appended(tool);
                    self.read(tool, *letter == b'N').await?;
                }
                Action::Plain(b'd') => return Ok(Ending::Delete),
                Action::Plain(b'D') => {
                    let Some(end) = memchr::memchr(self.end, &self.pattern) else { return Ok(Ending::Delete) };
                    self.pattern.drain(..=end);
                    return tool.pace().await.map(|()| Ending::Restart);
                }
                Action::Plain(letter) => self.perform(tool, *letter),
            }
        }
        Ok(Ending::Print)
    }

    fn perform(&mut self, tool: &mut Tool, letter: u8) {
        match letter {
            b'=' => self.print_text(tool, &self.line_number.to_string()),
            b'F' => self.print_text(tool, &self.input.as_ref().map(|input| input.name.clone()).unwrap_or_default()),
            b'g' => self.pattern.clone_from(&self.hold),
            b'G' => self.pattern.extend([self.end].iter().chain(&self.hold)),
            b'h' => self.hold.clone_from(&self.pattern),
            b'H' => self.hold.extend([self.end].iter().chain(&self.pattern)),
            b'l' => {
                let visible = |byte: &u8| match byte {
                    b'\\' => r"\\".into(),
                    7..=13 => format!("\\{}", char::from(b"abtnvfr"[usize::from(byte - 7)])),
                    b' '..=b'~' => char::from(*byte).into(),
                    _ => format!("\\{byte:03o}"),
                };
                self.print_text(tool, &(self.pattern.iter().map(visible).collect::<Vec<String>>().concat() + "$"));
            }
            b'p' => self.print(tool, self.pattern.len()),
            b'P' => self.print(tool, memchr::memchr(self.end, &self.pattern).unwrap_or(self.pattern.len())),
            b'x' => swap(&mut self.pattern, &mut self.hold),
            _ => self.pattern.clear(),
        }
    }

    fn substitute(&mut self, tool: &mut Tool, substitution: &Substitution) -> Outcome {
        let Substitution { regex, replacement, occurrence, global, print, write } = substitution;
        let with_groups = replacement.iter().any(|piece| matches!(piece, Piece::Group(1..)));
        let (mut result, mut done, mut count) = (Vec::new(), 0, 0);
        self.regex(regex)?.each(&self.pattern, with_groups, &mut |groups| {
            count += 1;
            if let Some(whole) = groups[0].as_ref().filter(|_| count >= *occurrence) {
                result.reserve(self.pattern.len() - done);
                result.extend_from_slice(&self.pattern[std::mem::replace(&mut done, whole.end)..whole.start]);
                replace(replacement, &self.pattern, groups, &mut result);
            }
            *global || count < *occurrence
        })?;
        if count >= *occurrence {
            result.extend_from_slice(&self.pattern[done..]);
            (self.pattern, self.replaced) = (result, true);
            if *print {
                self.print(tool, self.pattern.len());
            }
            write.iter().for_each(|name| self.write(tool, name));
        }
        Ok(())
    }
}

fn replace(pieces: &[Piece], text: &[u8], groups: &[Option<Range<usize>>], out: &mut Vec<u8>) {
    let (mut lasting, mut once) = (b'E', None);
    let convert = |text: &str, case: u8| match case {
        b'U' | b'u' => text.to_uppercase(),
        b'L' | b'l' => text.to_lowercase(),
        _ => text.to_owned(),
    };
    for piece in pieces {
        let bytes = match piece {
            Piece::Text(bytes) => &bytes[..],
            Piece::Group(number) => &text[groups.get(*number).cloned().flatten().unwrap_or_default()],
            Piece::Case(letter) => {
                if letter.is_ascii_lowercase() {
                    once = Some(*letter)
                } else {
                    lasting = *letter
                }
                continue;
            }
        };
        if bytes.is_empty() || lasting == b'E' && once.is_none() {
            out.extend_from_slice(bytes);
            continue;
        }
        let text = decode(bytes);
        let (first, rest) = text.split_at(text.ceil_char_boundary(1));
        out.extend_from_slice(&encode(&(convert(first, once.take().unwrap_or(lasting)) + &convert(rest, lasting))));
    }
}
