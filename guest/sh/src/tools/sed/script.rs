//! Reads a `sed` script.

use std::rc::Rc;

use syntax::escapes::{self, Dialect, unescape};
use syntax::posix_regex::{Flavor, translate};
use syntax::text::encode;

use crate::tools::regex::Regex;

/// `None` stands for the one that was used last.
pub type Expression = Option<Rc<Regex>>;

pub enum Address {
    Line(u64),
    Last,
    Matching(Expression),
    /// `first~step`
    Every(u64, u64),
    /// `addr,+count`
    Following(u64),
}

pub enum Piece {
    Text(Vec<u8>),
    Group(usize),
    /// The letter of `\U`, `\L`, `\u`, `\l` or `\E`.
    Case(u8),
}

pub struct Substitution {
    pub regex: Expression,
    pub replacement: Vec<Piece>,
    pub occurrence: usize,
    pub global: bool,
    pub print: bool,
    pub write: Option<String>,
}

pub enum Action {
    /// `{`, with the index of the command after its `}`.
    Block(usize),
    /// `b`, or `t` and `T` by whether something must have been replaced.
    Branch {
        if_replaced: Option<bool>,
        label: String,
        target: usize,
    },
    Substitute(Substitution),
    Transliterate(Vec<(char, char)>),
    /// A command that takes text or a file name, by its letter.
    With(u8, String),
    Quit {
        print: bool,
        status: u8,
    },
    /// Any other command, by its letter.
    Plain(u8),
}

pub struct Command {
    pub from: Option<Address>,
    pub to: Option<Address>,
    pub negated: bool,
    pub action: Action,
}

struct Reader<'a> {
    rest: &'a str,
    flavor: Flavor,
}

type Parsed<T> = Result<T, String>;

pub fn parse(script: &str, flavor: Flavor) -> Parsed<Vec<Command>> {
    let mut reader = Reader { rest: script, flavor };
    reader
        .commands()
        .map_err(|message| format!("-e expression #1, char {}: {message}", script.len() - reader.rest.len()))
}

impl<'a> Reader<'a> {
    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()));
        taken
    }

    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn blanks(&mut self) -> &mut Self {
        self.take_while(|c| c == ' ' || c == '\t');
        self
    }

    fn number(&mut self) -> Option<u64> {
        self.take_while(|c| c.is_ascii_digit()).parse().ok()
    }

    fn rest_of_line(&mut self) -> String {
        self.blanks().take_while(|c| c != '\n').to_owned()
    }

    fn commands(&mut self) -> Parsed<Vec<Command>> {
        let (mut commands, mut open, mut labels) = (Vec::<Command>::new(), Vec::<usize>::new(), Vec::new());
        loop {
            self.take_while(|c| c.is_whitespace() || c == ';');
            let here = commands.len();
            if self.rest.is_empty() {
                break;
            } else if self.eat("#") {
                self.rest_of_line();
            } else if self.eat(":") {
                labels.push((self.blanks().take_while(|c| !c.is_whitespace() && c != ';'), here));
            } else if self.eat("}") {
                commands[open.pop().ok_or("unexpected `}'")?].action = Action::Block(here);
            } else {
                let command = self.command()?;
                if let Action::Block(_) = command.action {
                    open.push(here);
                } else if !self.blanks().rest.chars().next().is_none_or(|c| ";\n}#".contains(c)) {
                    return Err("extra characters after command".into());
                }
                commands.push(command);
            }
        }
        labels.push(("", commands.len()));
        for command in &mut commands {
            if let Action::Branch { label, target, .. } = &mut command.action {
                *target = labels
                    .iter()
                    .find(|(name, _)| name == label)
                    .ok_or(format!("can't find label for jump to `{label}'"))?
                    .1;
            }
        }
        if open.is_empty() { Ok(commands) } else { Err("unmatched `{'".into()) }
    }

    fn command(&mut self) -> Parsed<Command> {
        let from = self.address()?;
        let to = if from.is_some() && self.blanks().eat(",") {
            Some(self.address()?.ok_or("unexpected `,'")?)
        } else {
            None
        };
        let negated = self.blanks().eat("!");
        let action = match self.blanks().next().ok_or("missing command")? {
            '{' => Action::Block(0),
            's' => Action::Substitute(self.substitution()?),
            'y' => {
                let delimiter = self.next().unwrap_or_default();
                let mut set =
                    || self.delimited(delimiter, false).map(|text| unescape(&text)).ok_or("unterminated `y' command");
                let (from, to) = (set()?, set()?);
                if from.chars().count() != to.chars().count() {
                    return Err("strings for `y' command are different lengths".into());
                }
                Action::Transliterate(from.chars().zip(to.chars()).collect())
            }
            letter @ ('b' | 't' | 'T') => {
                let label = self.blanks().take_while(|c| !c.is_whitespace() && c != ';' && c != '}').to_owned();
                Action::Branch { if_replaced: (letter != 'b').then_some(letter == 't'), label, target: 0 }
            }
            letter @ ('a' | 'i' | 'c') => Action::With(letter as u8, self.text()?),
            letter @ ('r' | 'w') => Action::With(letter as u8, self.rest_of_line()),
            letter @ ('q' | 'Q') => {
                Action::Quit { print: letter == 'q', status: self.blanks().number().unwrap_or(0) as u8 }
            }
            letter if "=dDFgGhHlnNpPxz".contains(letter) => Action::Plain(letter as u8),
            other => return Err(format!("unknown command: `{other}'")),
        };
        Ok(Command { from, to, negated, action })
    }

    fn address(&mut self) -> Parsed<Option<Address>> {
        Ok(Some(if let Some(line) = self.blanks().number() {
            if self.eat("~") { Address::Every(line, self.number().unwrap_or(0)) } else { Address::Line(line) }
        } else if self.eat("+") {
            Address::Following(self.number().ok_or("expected a number")?)
        } else if self.eat("$") {
            Address::Last
        } else if self.eat("\\") || self.rest.starts_with('/') {
            let delimiter = self.next().unwrap_or_default();
            let pattern = self.delimited(delimiter, true).ok_or("unterminated address regex")?;
            let flags = self.take_while(|c| c == 'I' || c == 'M');
            Address::Matching(self.expression(&pattern, flags)?)
        } else {
            return Ok(None);
        }))
    }

    fn expression(&self, pattern: &str, flags: &str) -> Parsed<Expression> {
        let any_case = flags.contains(['i', 'I']);
        Ok(match pattern {
            "" => None,
            _ if flags.contains(['m', 'M']) => {
                Some(Regex::build(&translate(pattern, self.flavor)?, self.flavor, any_case, true)?.into())
            }
            _ => Some(Regex::cached(pattern, self.flavor, any_case)?),
        })
    }

    /// The text up to `delimiter`, which a backslash or a regular expression's brackets can hide.
    fn delimited(&mut self, delimiter: char, is_regex: bool) -> Option<String> {
        let mut text = String::new();
        // While brackets are open, the least length of `text` at which a `]` closes them.
        let mut closes_from = None;
        loop {
            let c = self.next()?;
            match (c, closes_from) {
                ('[', Some(_)) if self.rest.starts_with(':') => {
                    text.extend(["[", self.take_while(|c| c != ']'), "]"]);
                    self.next();
                    continue;
                }
                (']', Some(least)) if text.len() >= least => closes_from = None,
                ('\\', Some(_)) if self.rest.starts_with(['n', 't', 'r', 'x', delimiter]) => {
                    let length = if self.rest.starts_with('x') { 3 } else { 1 };
                    let escape;
                    (escape, self.rest) = self.rest.split_at(self.rest.ceil_char_boundary(length));
                    text += &unescape(&format!("\\{escape}"));
                    continue;
                }
                (_, Some(_)) => {}
                _ if c == delimiter => return Some(text),
                ('\\', None) => {
                    let escaped = self.next()?;
                    text.extend((escaped != delimiter || escaped == '&').then_some('\\').into_iter().chain([escaped]));
                    continue;
                }
                ('[', None) if is_regex => closes_from = Some(text.len() + 2 + usize::from(self.rest.starts_with('^'))),
                _ => {}
            }
            text.push(c);
        }
    }

    fn substitution(&mut self) -> Parsed<Substitution> {
        let delimiter = self.next().unwrap_or_default();
        let mut part = |is_regex| self.delimited(delimiter, is_regex).ok_or("unterminated `s' command");
        let (pattern, replacement) = (part(true)?, replacement(&part(false)?));
        let flags = self.take_while(|c| c.is_ascii_digit() || "gpiImM".contains(c));
        let write = self.eat("w").then(|| self.rest_of_line());
        if self.rest.starts_with(|c: char| !" \t;\n}#".contains(c)) {
            return Err("unknown option to `s'".into());
        }
        let regex = self.expression(&pattern, flags)?;
        for piece in &replacement {
            if let (Piece::Group(number), Some(regex)) = (piece, &regex)
                && *number > regex.group_count()
            {
                return Err(format!("invalid reference \\{number} on `s' command's RHS"));
            }
        }
        let occurrence = flags.trim_matches(char::is_alphabetic).parse().unwrap_or(1);
        Ok(Substitution {
            regex,
            replacement,
            occurrence,
            global: flags.contains('g'),
            print: flags.contains('p'),
            write,
        })
    }

    /// What `a`, `i` and `c` add.
    fn text(&mut self) -> Parsed<String> {
        if self.blanks().rest.is_empty() {
            return Err("expected \\ after `a', `c' or `i'".into());
        }
        let _ = self.eat("\\") && self.eat("\n");
        let mut text = String::new();
        loop {
            text += self.take_while(|c| c != '\\' && c != '\n');
            match self.eat("\\").then(|| self.next()).flatten() {
                Some('n') => text.push('\n'),
                Some('t') => text.push('\t'),
                Some(other) => text.push(other),
                None => return Ok(text),
            }
        }
    }
}

fn replacement(text: &str) -> Vec<Piece> {
    let (mut pieces, mut literal) = (Vec::new(), Vec::new());
    let mut rest = &*encode(text);
    while let Some(&byte) = rest.split_off_first() {
        let special = match (byte, rest.first()) {
            (b'&', _) => Piece::Group(0),
            (b'\\', Some(digit @ b'0'..=b'9')) => Piece::Group(usize::from(digit - b'0')),
            (b'\\', Some(letter @ (b'U' | b'L' | b'u' | b'l' | b'E'))) => Piece::Case(*letter),
            (b'\\', Some(b'n' | b't' | b'r' | b'x')) => {
                rest = &rest[escapes::one(rest, Dialect::C, &mut literal)..];
                continue;
            }
            _ => {
                literal.extend(if byte == b'\\' { rest.split_off_first().copied() } else { Some(byte) });
                continue;
            }
        };
        rest = &rest[usize::from(byte == b'\\')..];
        pieces.extend([Piece::Text(std::mem::take(&mut literal)), special]);
    }
    pieces.push(Piece::Text(literal));
    pieces
}
