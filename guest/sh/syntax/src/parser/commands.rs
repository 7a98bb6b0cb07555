//! Lists, pipelines, simple commands and function definitions.

use std::rc::Rc;

use super::words::Context;
use super::{Parsed, Parser};
use crate::ast::*;
use crate::text::name_length;

const CLOSERS: [&str; 8] = ["then", "else", "elif", "fi", "do", "done", "esac", "}"];
const DECLARERS: [&str; 5] = ["export", "readonly", "local", "declare", "typeset"];

impl Parser {
    /// Commands up to a closing keyword or operator, which is left unread.
    pub(super) fn list(&mut self) -> Parsed<List> {
        let mut list = Vec::new();
        loop {
            self.skip_lines()?;
            if matches!(self.peek(), None | Some(b')' | b';')) || CLOSERS.contains(&self.token()) {
                return Ok(list);
            }
            let (item, separated) = self.item()?;
            list.push(item);
            if !separated && self.peek() != Some(b'\n') {
                return Ok(list);
            }
        }
    }

    /// An and-or list, and whether a `;` or `&` ended it.
    pub(super) fn item(&mut self) -> Parsed<(Item, bool)> {
        let (start, documents) = (self.at, self.documents.len());
        let mut item = Item { first: self.pipeline()?, rest: Vec::new(), background: None };
        loop {
            let connector = match () {
                () if self.eat("&&") => Connector::And,
                () if self.eat("||") => Connector::Or,
                () => break,
            };
            self.skip_lines()?;
            item.rest.push((connector, self.pipeline()?));
        }
        match (self.peek(), self.peek_at(1)) {
            (Some(b'&'), _) => item.background = Some(self.source(start, documents)),
            (Some(b';'), next) if !matches!(next, Some(b';' | b'&')) => {}
            _ => return Ok((item, false)),
        }
        self.at += 1;
        Ok((item, true))
    }

    fn pipeline(&mut self) -> Parsed<Pipeline> {
        let timed = self.eat_keyword("time");
        if timed {
            self.eat_keyword("-p");
        }
        let mut negated = false;
        while self.eat_keyword("!") {
            negated = !negated;
        }
        let mut stages = Vec::new();
        loop {
            let mut command = self.nested(Parser::command)?;
            let piped = self.peek_at(1) != Some(b'|') && self.eat("|");
            if piped && self.eat("&") {
                command.redirects.push(Redirect::errors_to_output());
            }
            stages.push(command);
            if !piped {
                return Ok(Pipeline { negated, timed, stages });
            }
            self.skip_lines()?;
        }
    }

    fn command(&mut self) -> Parsed<Command> {
        self.skip_blanks();
        let (line, before) = (self.line(), self.text.len());
        let next_alias = self.expand_aliases();
        let mut redirects = Vec::new();
        let kind = if let Some(kind) = self.compound()? {
            while self.redirect(&mut redirects)? {}
            kind
        } else if CLOSERS.contains(&self.token()) {
            return Err(self.unexpected(""));
        } else if let Some(function) = self.function()? {
            CommandKind::Function(Rc::new(function))
        } else {
            let start = self.at;
            let mut simple = self.simple(&mut redirects, next_alias)?;
            simple.text = self.text[start..self.at].trim_end().into();
            let empty = simple.arguments.is_empty() && simple.assignments.is_empty() && redirects.is_empty();
            // An alias may stand for nothing.
            if empty && self.text.len() == before {
                return Err(self.unexpected(""));
            }
            CommandKind::Simple(simple)
        };
        Ok(Command { kind, redirects, line })
    }

    fn function(&mut self) -> Parsed<Option<Function>> {
        let (start, documents) = (self.at, self.documents.len());
        let keyword = self.eat_keyword("function");
        self.skip_blanks();
        let length = self.token().len();
        let plain = length > 0 && !self.token().contains(['=', '$', '\'', '"', '\\', '`']);
        let parentheses = self.rest()[length..].trim_start_matches([' ', '\t']).strip_prefix('(');
        let parentheses = parentheses.is_some_and(|rest| rest.trim_start_matches([' ', '\t']).starts_with(')'));
        if !plain || !(keyword || parentheses) {
            self.at = start;
            return Ok(None);
        }
        let name = self.take(length);
        if parentheses {
            self.expect("(")?;
            self.expect(")")?;
        }
        self.skip_lines()?;
        let body = self.nested(Parser::command)?;
        Ok(Some(Function { name, body, source: self.source(start, documents) }))
    }

    fn simple(&mut self, redirects: &mut Vec<Redirect>, mut next_alias: Option<usize>) -> Parsed<Simple> {
        let mut simple = Simple::default();
        let mut declares = false;
        loop {
            if self.redirect(redirects)? {
                continue;
            }
            let first = simple.arguments.is_empty();
            if (first || declares)
                && let Some(assignment) = self.assignment()?
            {
                match first {
                    true => simple.assignments.push(assignment),
                    false => simple.arguments.push(Argument::Assignment(assignment)),
                }
                continue;
            }
            if next_alias.is_some_and(|at| self.at >= at) || first && !simple.assignments.is_empty() {
                next_alias = self.expand_aliases();
            }
            let Some(word) = self.word()? else { return Ok(simple) };
            declares |= first && literal(&word).is_some_and(|name| DECLARERS.contains(&name));
            simple.arguments.push(Argument::Word(word));
        }
    }

    /// The length of the `[...]` at `offset`, if `=` or `+=` follows it.
    fn assigned_subscript(&self, offset: usize) -> Option<usize> {
        let rest = self.rest()[offset..].strip_prefix('[')?;
        let mut depth = 1;
        let end = rest.bytes().take_while(|b| *b != b'\n').position(|byte| {
            depth += i32::from(byte == b'[') - i32::from(byte == b']');
            depth == 0
        })?;
        (rest[end..].starts_with("]=") || rest[end..].starts_with("]+=")).then_some(end + 2)
    }

    fn assignment(&mut self) -> Parsed<Option<Assignment>> {
        let length = name_length(self.rest());
        let subscript = self.assigned_subscript(length);
        let operator = &self.rest()[length + subscript.unwrap_or(0)..];
        if length == 0 || !(operator.starts_with('=') || operator.starts_with("+=")) {
            return Ok(None);
        }
        let name = self.take(length);
        let index = subscript.map(|_| self.subscript()).transpose()?;
        let append = self.eat("+");
        self.expect("=")?;
        let value = match self.eat("(") {
            true => Assigned::Array(self.elements()?),
            false => Assigned::Scalar(self.parts(Context::Assignment)?),
        };
        Ok(Some(Assignment { name, index, append, value }))
    }

    fn elements(&mut self) -> Parsed<Vec<(Option<Word>, Word)>> {
        let mut elements = Vec::new();
        loop {
            self.skip_lines()?;
            if self.assigned_subscript(0).is_some() {
                let key = self.subscript()?;
                self.expect("=")?;
                elements.push((Some(key), self.parts(Context::Assignment)?));
            } else if let Some(word) = self.word()? {
                elements.push((None, word));
            } else {
                self.expect(")")?;
                return Ok(elements);
            }
        }
    }
}
