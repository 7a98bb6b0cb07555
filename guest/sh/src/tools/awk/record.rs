//! The current record and its fields, each made from the other when it is asked for.

use std::ops::Range;
use std::rc::Rc;

use syntax::posix_regex::Flavor;

use super::value::Value;
use crate::tools::regex::Regex;

const MOST_FIELDS: usize = 1 << 24;

#[derive(Clone, Default)]
pub enum Separator {
    #[default]
    Blanks,
    Nothing,
    Char(char),
    Regex(Rc<Regex>),
}

impl Separator {
    pub fn new(text: &str) -> Result<Separator, String> {
        let mut chars = text.chars();
        Ok(match (chars.next(), chars.next()) {
            (None, _) => Separator::Nothing,
            (Some(' '), None) => Separator::Blanks,
            (Some(c), None) => Separator::Char(c),
            _ => Separator::Regex(Regex::cached(text, Flavor::Escaped, false)?),
        })
    }

    pub fn split(&self, text: &str, out: &mut Vec<Range<usize>>) -> Result<(), String> {
        let mut start = 0;
        let mut cut = |at: Range<usize>| {
            let field = std::mem::replace(&mut start, at.end)..at.start;
            out.extend(
                Some(field)
                    .filter(|field| !field.is_empty() || !matches!(self, Separator::Blanks | Separator::Nothing)),
            );
        };
        match self {
            _ if text.is_empty() => return Ok(()),
            Separator::Blanks => {
                memchr::memchr3_iter(b' ', b'\t', b'\n', text.as_bytes()).for_each(|at| cut(at..at + 1))
            }
            Separator::Nothing => text.char_indices().for_each(|(at, _)| cut(at..at)),
            Separator::Char(c) => text.match_indices(*c).for_each(|(at, found)| cut(at..at + found.len())),
            Separator::Regex(regex) => regex.each(text.as_bytes(), false, &mut |found| {
                found[0].iter().filter(|range| !range.is_empty()).cloned().for_each(&mut cut);
                true
            })?,
        }
        cut(text.len()..text.len());
        Ok(())
    }
}

#[derive(Default)]
pub struct Record {
    pub text: Rc<str>,
    /// Present until the text has been split by it.
    separator: Option<Separator>,
    spans: Vec<Range<usize>>,
}

impl Record {
    pub fn set(&mut self, text: Rc<str>, separator: Separator) {
        (self.text, self.separator) = (text, Some(separator));
    }

    pub fn count(&mut self) -> Result<usize, String> {
        if let Some(separator) = self.separator.take() {
            self.spans.clear();
            separator.split(&self.text, &mut self.spans)?;
        }
        Ok(self.spans.len())
    }

    /// Field `number`, from 1.
    pub fn field(&mut self, number: usize) -> Result<Value, String> {
        self.count()?;
        Ok(Value::Input(self.spans.get(number - 1).map_or("", |span| &self.text[span.clone()]).into()))
    }

    /// Joins `count` fields by `glue`, with one of them replaced if there is a `change`.
    pub fn rebuild(&mut self, count: usize, change: Option<(usize, &str)>, glue: &str) -> Result<(), String> {
        if count > MOST_FIELDS {
            return Err(format!("more than {MOST_FIELDS} fields"));
        }
        self.count()?;
        self.spans.resize(count, 0..0);
        let mut text = String::with_capacity(self.text.len());
        for (at, span) in self.spans.iter_mut().enumerate() {
            let field = change.filter(|(number, _)| *number == at + 1).map_or(&self.text[span.clone()], |(_, new)| new);
            text.extend([if at > 0 { glue } else { "" }, field]);
            *span = text.len() - field.len()..text.len();
        }
        self.text = text.into();
        Ok(())
    }
}
