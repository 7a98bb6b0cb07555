//! A recursive-descent parser. It yields one line's commands at a time, since running those can
//! define aliases for the next line, and an error further down must not stop them.

mod commands;
mod compound;
mod condition;
mod parameters;
mod redirects;
mod words;

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::MAX_NESTING;
use crate::ast::{List, Source, Word};
use redirects::PendingDocument;

pub type Aliases = BTreeMap<String, String>;

#[derive(Debug)]
pub struct SyntaxError {
    pub line: u32,
    pub message: String,
    /// Present if the text ended too soon: something that the rest of it must contain.
    pub awaiting: Option<String>,
}

type Parsed<T> = Result<T, SyntaxError>;

pub struct Parser {
    text: String,
    at: usize,
    /// A position at or before `at`, and its line.
    counted: (usize, u32),
    depth: u32,
    documents: Vec<PendingDocument>,
    /// The aliases being read, each with the position where its text ends.
    expanding: Vec<(String, usize)>,
    pub aliases: Option<Rc<Aliases>>,
    /// Only for the forms that a POSIX shell gives another meaning; the rest are always read.
    pub bash: bool,
    /// More text may follow, so the end of this text does not end a here-document or a word.
    pub partial: bool,
}

fn ends_word(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'<' | b'>' | b'(' | b')')
}

impl Parser {
    pub fn new(text: String, first_line: u32) -> Parser {
        Parser {
            text,
            at: 0,
            counted: (0, first_line),
            depth: 0,
            documents: Vec::new(),
            expanding: Vec::new(),
            aliases: None,
            bash: false,
            partial: false,
        }
    }

    /// The commands up to the next line break between commands, or `None` at the end.
    pub fn next_line(&mut self) -> Parsed<Option<List>> {
        self.skip_lines()?;
        if self.peek().is_none() {
            return Ok(None);
        }
        let mut list = Vec::new();
        loop {
            let (item, separated) = self.item()?;
            list.push(item);
            self.skip_blanks();
            match self.peek() {
                None if self.partial && self.text.ends_with("\\\n") => return Err(self.unexpected("")),
                None | Some(b'\n') => {
                    self.line_break()?;
                    return Ok(Some(list));
                }
                _ if separated => {}
                _ => return Err(self.unexpected("")),
            }
        }
    }

    /// Whether only blank lines and comments are left.
    pub fn is_finished(&mut self) -> bool {
        self.skip_lines().is_ok() && self.peek().is_none()
    }

    /// The whole text as the body of a here-document, which is how prompts are read too.
    pub fn template(mut self) -> Parsed<Word> {
        self.parts(words::Context::Document)
    }

    /// A parser for text that was cut out of this one's.
    fn inner(&self, text: String, first_line: u32) -> Parser {
        Parser { depth: self.depth, aliases: self.aliases.clone(), bash: self.bash, ..Parser::new(text, first_line) }
    }

    fn rest(&self) -> &str {
        &self.text[self.at..]
    }

    fn peek(&self) -> Option<u8> {
        self.peek_at(0)
    }

    fn peek_at(&self, offset: usize) -> Option<u8> {
        self.text.as_bytes().get(self.at + offset).copied()
    }

    fn next_char(&mut self) -> Option<char> {
        let c = self.rest().chars().next()?;
        self.at += c.len_utf8();
        Some(c)
    }

    fn take(&mut self, length: usize) -> String {
        self.at += length;
        self.text[self.at - length..self.at].to_owned()
    }

    fn eat(&mut self, expected: &str) -> bool {
        let found = self.rest().starts_with(expected);
        self.at += if found { expected.len() } else { 0 };
        found
    }

    /// The text up to the next blank or operator. A quoted word never equals a keyword this way.
    fn token(&self) -> &str {
        let rest = self.rest();
        let token = &rest[..rest.bytes().position(ends_word).unwrap_or(rest.len())];
        if rest[token.len()..].starts_with('\n') { token.strip_suffix('\\').unwrap_or(token) } else { token }
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.skip_blanks();
        self.token() == keyword && self.eat(keyword)
    }

    fn expect_keyword(&mut self, keyword: &str) -> Parsed<()> {
        if self.eat_keyword(keyword) { Ok(()) } else { Err(self.unexpected(keyword)) }
    }

    fn expect(&mut self, operator: &str) -> Parsed<()> {
        self.skip_blanks();
        if self.eat(operator) { Ok(()) } else { Err(self.unexpected(operator)) }
    }

    /// Skips blanks, continued lines and a comment.
    fn skip_blanks(&mut self) {
        loop {
            match self.peek() {
                Some(b' ' | b'\t') => self.at += 1,
                Some(b'\\') if self.peek_at(1) == Some(b'\n') => self.at += 2,
                Some(b'#') => self.at += self.rest().find('\n').unwrap_or(self.rest().len()),
                _ => return,
            }
        }
    }

    fn skip_lines(&mut self) -> Parsed<()> {
        self.skip_blanks();
        while self.peek() == Some(b'\n') {
            self.line_break()?;
            self.skip_blanks();
        }
        Ok(())
    }

    fn line_break(&mut self) -> Parsed<()> {
        self.eat("\n");
        self.read_documents()
    }

    fn line(&mut self) -> u32 {
        let (from, line) = self.counted;
        if from < self.at {
            let breaks = self.text.as_bytes()[from..self.at].iter().filter(|b| **b == b'\n').count();
            self.counted = (self.at, line + breaks as u32);
        }
        self.counted.1
    }

    /// The text from `start`, where `earlier` here-documents were waiting already.
    fn source(&self, start: usize, earlier: usize) -> Source {
        let documents = self.documents.iter().skip(earlier).map(|pending| pending.document.clone()).collect();
        Source { text: self.text[start..self.at].trim_end_matches([' ', '\t']).to_owned(), documents }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Parser) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= MAX_NESTING {
            return Err(self.error(format!("nested more than {MAX_NESTING} levels deep")));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn error(&mut self, message: impl Into<String>) -> SyntaxError {
        SyntaxError { line: self.line(), message: message.into(), awaiting: None }
    }

    fn unterminated(&mut self, message: &str, closer: &str) -> SyntaxError {
        SyntaxError { awaiting: Some(closer.to_owned()), ..self.error(message) }
    }

    fn unexpected(&mut self, expected: &str) -> SyntaxError {
        let operator = [";;", "&&", "||"].into_iter().find(|operator| self.rest().starts_with(operator));
        let found = match self.peek() {
            None => "end of file".to_owned(),
            Some(b'\n') => "newline".to_owned(),
            Some(byte) if ends_word(byte) => format!("\"{}\"", operator.unwrap_or(&self.rest()[..1])),
            Some(_) => format!("\"{}\"", self.token()),
        };
        let hint = if expected.is_empty() { String::new() } else { format!(" (expecting \"{expected}\")") };
        let awaiting = self.peek().is_none().then(|| expected.to_owned());
        SyntaxError { awaiting, ..self.error(format!("{found} unexpected{hint}")) }
    }

    /// Replaces the word here by the text of its alias, for as long as it is one. Returns where
    /// the next word starts to be a candidate too, which a trailing blank asks for.
    fn expand_aliases(&mut self) -> Option<usize> {
        let aliases = self.aliases.clone()?;
        let mut next_candidate = None;
        loop {
            let at = self.at;
            self.expanding.retain(|(_, end)| *end > at);
            let found = aliases.get_key_value(self.token());
            let Some((name, text)) = found.filter(|(name, _)| self.expanding.iter().all(|(open, _)| open != *name))
            else {
                return next_candidate;
            };
            self.text.replace_range(at..at + name.len(), text);
            for end in self.expanding.iter_mut().map(|(_, end)| end).chain(&mut next_candidate) {
                *end = (*end + text.len()).saturating_sub(name.len());
            }
            self.expanding.push((name.clone(), at + text.len()));
            next_candidate = next_candidate.or(text.ends_with(' ').then_some(at + text.len()));
            self.skip_blanks();
        }
    }
}
