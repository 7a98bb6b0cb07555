//! Words: quotes, escapes and the expansions that they hold.

use std::rc::Rc;

use super::{Parsed, Parser, ends_word};
use crate::ast::*;
use crate::escapes::unescape;

/// Where a word stands, which decides what ends it and what is special in it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Context {
    Command,
    Assignment,
    /// To the right of `=~`.
    Regex,
    DoubleQuotes,
    Document,
    /// Inside `${...}`, up to the closing brace or to `stop`.
    Operand {
        quoted: bool,
        stop: u8,
    },
    /// Up to a closing parenthesis, or to this byte.
    Arithmetic(u8),
    Subscript,
}

impl Context {
    fn is_quoted(self) -> bool {
        use Context::*;
        matches!(self, DoubleQuotes | Document | Arithmetic(_) | Operand { quoted: true, .. })
    }

    fn is_ended_by(self, byte: u8) -> bool {
        match self {
            Context::Command | Context::Assignment => ends_word(byte),
            Context::Regex => ends_word(byte) && !matches!(byte, b'(' | b'|' | b'<' | b'>'),
            Context::DoubleQuotes => byte == b'"',
            Context::Document => false,
            Context::Operand { stop, .. } => byte == b'}' || byte == stop,
            Context::Arithmetic(stop) => byte == b')' || byte == stop,
            Context::Subscript => byte == b']',
        }
    }

    /// The pair between which nothing ends the word.
    fn brackets(self) -> Option<(u8, u8)> {
        match self {
            Context::Command | Context::Regex | Context::Arithmetic(_) => Some((b'(', b')')),
            Context::Subscript => Some((b'[', b']')),
            _ => None,
        }
    }
}

pub(super) fn push_text(word: &mut Word, text: &str, quoted: bool) {
    match word.last_mut() {
        Some(Part { kind: PartKind::Text(last), quoted: same }) if *same == quoted => last.push_str(text),
        _ => word.push(Part::text(text, quoted)),
    }
}

fn ends_with_unquoted(word: &Word, endings: &[char]) -> bool {
    word.last().and_then(Part::unquoted_text).is_some_and(|text| text.ends_with(endings))
}

impl Parser {
    pub(super) fn word(&mut self) -> Parsed<Option<Word>> {
        self.skip_blanks();
        Ok(Some(self.parts(Context::Command)?).filter(|word| !word.is_empty()))
    }

    pub(super) fn required_word(&mut self) -> Parsed<Word> {
        self.word()?.ok_or_else(|| self.unexpected(""))
    }

    pub(super) fn subscript(&mut self) -> Parsed<Word> {
        self.expect("[")?;
        let word = self.parts(Context::Subscript)?;
        self.expect("]").map(|()| word)
    }

    pub(super) fn parts(&mut self, context: Context) -> Parsed<Word> {
        let quoted = context.is_quoted();
        let mut word = Word::new();
        let mut open = 0u32;
        while let Some(byte) = self.peek() {
            let in_command = matches!(context, Context::Command | Context::Assignment);
            if in_command && matches!(byte, b'<' | b'>') && self.peek_at(1) == Some(b'(') {
                self.at += 1;
                let kind = PartKind::Process { reads: byte == b'>', list: self.parenthesized_list()? };
                word.push(Part { kind, quoted: true });
                continue;
            }
            let opens_pattern =
                byte == b'(' && context == Context::Command && ends_with_unquoted(&word, &['?', '*', '+', '@', '!']);
            if open == 0 && context.is_ended_by(byte) && !opens_pattern {
                break;
            }
            let starts_path = word.is_empty() || context == Context::Assignment && ends_with_unquoted(&word, &[':']);
            match byte {
                b'\\' => self.backslash(context, &mut word),
                b'\'' if !quoted => {
                    let text = self.single_quotes(false)?;
                    push_text(&mut word, &text, true);
                }
                b'"' if context != Context::Document => self.double_quotes(&mut word)?,
                b'$' => self.dollar(quoted, &mut word)?,
                b'`' => word.push(Part { kind: PartKind::Command(self.backquotes(context)?), quoted }),
                b'~' if !quoted && starts_path && self.tilde(context, &mut word) => {}
                _ => {
                    match context.brackets() {
                        Some((opener, _)) if byte == opener => open += 1,
                        Some((_, closer)) if byte == closer => open -= 1,
                        _ => {}
                    }
                    let plain = |b: &u8| b.is_ascii_alphanumeric() || !b.is_ascii() || matches!(b, b'-' | b'_' | b'.');
                    let length = 1 + self.rest().bytes().skip(1).take_while(plain).count();
                    push_text(&mut word, &self.rest()[..length], quoted);
                    self.at += length;
                }
            }
        }
        Ok(word)
    }

    fn backslash(&mut self, context: Context, word: &mut Word) {
        self.at += 1;
        let escapes = match self.peek() {
            Some(b'\n') => return self.at += 1,
            Some(b'$' | b'`' | b'\\') => true,
            Some(b'"') => context != Context::Document,
            Some(b'}') if matches!(context, Context::Operand { .. }) => true,
            Some(_) => !context.is_quoted(),
            None => false,
        };
        let c = if escapes { self.next_char() } else { None };
        push_text(word, c.unwrap_or('\\').encode_utf8(&mut [0; 4]), true);
    }

    fn single_quotes(&mut self, escapes: bool) -> Parsed<String> {
        let mut escaped = false;
        let closing = self.rest().bytes().skip(1).position(|byte| {
            let closes = byte == b'\'' && !escaped;
            escaped = escapes && byte == b'\\' && !escaped;
            closes
        });
        let length = closing.ok_or_else(|| self.unterminated("unterminated quoted string", "'"))?;
        self.at += 1;
        let text = self.take(length);
        self.at += 1;
        Ok(if escapes { unescape(&text) } else { text })
    }

    fn double_quotes(&mut self, word: &mut Word) -> Parsed<()> {
        let line = self.line();
        self.at += 1;
        let inner = self.parts(Context::DoubleQuotes)?;
        if !self.eat("\"") {
            return Err(super::SyntaxError { line, ..self.unterminated("unterminated quoted string", "\"") });
        }
        if inner.is_empty() {
            push_text(word, "", true);
        }
        word.extend(inner);
        Ok(())
    }

    fn tilde(&mut self, context: Context, word: &mut Word) -> bool {
        let length =
            self.rest().bytes().skip(1).take_while(|b| b.is_ascii_alphanumeric() || b"+-_".contains(b)).count();
        let ends = |byte| byte == b'/' || byte == b':' && context == Context::Assignment || context.is_ended_by(byte);
        let is_prefix = context != Context::Regex && self.peek_at(1 + length).is_none_or(ends);
        if is_prefix {
            self.at += 1;
            word.push(Part { kind: PartKind::Tilde(self.take(length)), quoted: true });
        }
        is_prefix
    }

    fn dollar(&mut self, quoted: bool, word: &mut Word) -> Parsed<()> {
        self.at += 1;
        let kind = match self.peek() {
            Some(b'(') if self.starts_arithmetic() => PartKind::Arithmetic(self.arithmetic()?),
            Some(b'(') => PartKind::Command(self.parenthesized_list()?),
            Some(b'{') => PartKind::Parameter(Rc::new(self.nested(|parser| parser.braced_parameter(quoted))?)),
            Some(b'\'') if !quoted => return self.single_quotes(true).map(|text| push_text(word, &text, true)),
            Some(b'"') if !quoted && self.bash => return Ok(()),
            _ => match self.parameter_name(false) {
                Some(name) => {
                    let parameter = Parameter { name, index: None, indirect: false, operation: Operation::Value };
                    PartKind::Parameter(Rc::new(parameter))
                }
                None => {
                    push_text(word, "$", quoted);
                    return Ok(());
                }
            },
        };
        word.push(Part { kind, quoted });
        Ok(())
    }

    /// Whether the `((` here is closed by `))`, rather than opening one subshell inside another.
    pub(super) fn starts_arithmetic(&self) -> bool {
        let Some(rest) = self.rest().strip_prefix("((") else { return false };
        let mut depth = 1;
        let closing = rest.bytes().position(|byte| {
            depth += i32::from(byte == b'(') - i32::from(byte == b')');
            depth == 0
        });
        closing.is_none_or(|at| rest[at..].starts_with("))"))
    }

    pub(super) fn arithmetic(&mut self) -> Parsed<Word> {
        self.at += 2;
        let word = self.nested(|parser| parser.parts(Context::Arithmetic(b')')))?;
        self.expect("))").map(|()| word)
    }

    fn parenthesized_list(&mut self) -> Parsed<Rc<List>> {
        self.at += 1;
        // A line break in here does not start the text of the outer command's here-documents.
        let outer = std::mem::take(&mut self.documents);
        let list = self.list()?;
        self.documents.splice(..0, outer);
        self.expect(")").map(|()| Rc::new(list))
    }

    fn backquotes(&mut self, context: Context) -> Parsed<Rc<List>> {
        let line = self.line();
        self.at += 1;
        let mut text = String::new();
        loop {
            let escapable = |byte| matches!(byte, b'$' | b'`' | b'\\') || byte == b'"' && context.is_quoted();
            match self.next_char() {
                None => return Err(self.unterminated("unterminated backquote substitution", "`")),
                Some('`') => break,
                Some('\\') if self.peek().is_some_and(escapable) => text.extend(self.next_char()),
                Some(c) => text.push(c),
            }
        }
        let mut inner = self.inner(text, line);
        let mut list = Vec::new();
        while let Some(items) = inner.next_line().map_err(|error| super::SyntaxError { awaiting: None, ..error })? {
            list.extend(items);
        }
        Ok(Rc::new(list))
    }
}
