//! Redirections and here-documents.

use std::rc::Rc;

use super::{Parsed, Parser};
use crate::ast::*;
use crate::text::is_name;

pub(super) struct PendingDocument {
    pub document: Rc<Document>,
    delimiter: String,
    strip_tabs: bool,
    expands: bool,
}

/// Longer operators come before those that they start with.
const OPERATORS: [&str; 12] = ["<<<", "<<-", "<<", "<&", "<>", "<", ">>", ">&", ">|", ">", "&>>", "&>"];

impl Redirect {
    pub(super) fn errors_to_output() -> Redirect {
        Redirect { fd: 2, variable: None, action: Redirection::Duplicate(vec![Part::text("1", false)]) }
    }
}

impl Parser {
    /// Skips blanks, and reads a redirection if one follows.
    pub(super) fn redirect(&mut self, redirects: &mut Vec<Redirect>) -> Parsed<bool> {
        self.skip_blanks();
        let variable = self
            .rest()
            .strip_prefix('{')
            .and_then(|_| self.token()[1..].strip_suffix('}'))
            .filter(|name| is_name(name));
        let variable = variable.map(String::from);
        let prefix =
            variable.as_ref().map_or(self.rest().bytes().take_while(u8::is_ascii_digit).count(), |name| name.len() + 2);
        let (number, rest) = self.rest().split_at(prefix);
        if !rest.starts_with(['<', '>', '&']) || rest[1..].starts_with('(') || prefix > 0 && rest.starts_with('&') {
            return Ok(false);
        }
        let Some(operator) = OPERATORS.into_iter().find(|operator| rest.starts_with(operator)) else {
            return Ok(false);
        };
        let fd = if prefix > 0 { number.parse().unwrap_or(u32::MAX) } else { u32::from(!operator.starts_with('<')) };
        self.at += prefix + operator.len();
        self.skip_blanks();
        let start = self.at;
        let word = self.required_word()?;
        let action = match operator {
            "<<" | "<<-" => Redirection::Document(self.await_document(start, operator == "<<-")),
            "<<<" => Redirection::String(word),
            "<&" | ">&" => Redirection::Duplicate(word),
            "<" => Redirection::Open(OpenMode::Read, word),
            "<>" => Redirection::Open(OpenMode::ReadWrite, word),
            ">|" => Redirection::Open(OpenMode::Clobber, word),
            ">>" | "&>>" => Redirection::Open(OpenMode::Append, word),
            _ => Redirection::Open(OpenMode::Write, word),
        };
        redirects.push(Redirect { fd, variable, action });
        if operator.starts_with('&') {
            redirects.push(Redirect::errors_to_output());
        }
        Ok(true)
    }

    fn await_document(&mut self, start: usize, strip_tabs: bool) -> Rc<Document> {
        let written = &self.text[start..self.at];
        let delimiter = written.replace(['\'', '"', '\\'], "");
        let expands = delimiter.len() == written.len();
        let document = Rc::new(Document::default());
        self.documents.push(PendingDocument { document: document.clone(), delimiter, strip_tabs, expands });
        document
    }

    /// Reads the text of each here-document that the line before asked for.
    pub(super) fn read_documents(&mut self) -> Parsed<()> {
        for pending in std::mem::take(&mut self.documents) {
            let first_line = self.line();
            let text = self.document_text(&pending)?;
            let _ = pending.document.source.set(format!("{text}{}\n", pending.delimiter));
            let body = match pending.expands {
                true => self.inner(text, first_line).template()?,
                false => vec![Part::text(text, true)],
            };
            let _ = pending.document.body.set(body);
        }
        Ok(())
    }

    fn document_text(&mut self, pending: &PendingDocument) -> Parsed<String> {
        let mut text = String::new();
        let mut continued = false;
        while let Some(line) = self.text[self.at..].split_inclusive('\n').next() {
            self.at += line.len();
            let line = if pending.strip_tabs && !continued { line.trim_start_matches('\t') } else { line };
            let content = line.strip_suffix('\n').unwrap_or(line);
            if content == pending.delimiter && !continued {
                return Ok(text);
            }
            continued = pending.expands && content.bytes().rev().take_while(|b| *b == b'\\').count() % 2 == 1;
            text.push_str(line);
        }
        if self.partial { Err(self.unterminated("unterminated here-document", &pending.delimiter)) } else { Ok(text) }
    }
}
