//! Collects the pieces of an expanded word into fields.

use syntax::pattern::escape;

#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    /// Any number of fields, each of which may be a file name pattern.
    Fields,
    Text,
    Pattern,
}

#[derive(Default)]
pub struct Field {
    pub text: String,
    /// The text with its quoted parts escaped, once it has had an unquoted wildcard.
    pub pattern: Option<String>,
}

pub struct Fields {
    pub goal: Goal,
    pub finished: Vec<Field>,
    /// A field exists once it has text, or quotes.
    pub current: Option<Field>,
    /// The latest field was ended by white space, which a following separator belongs with.
    after_space: bool,
}

impl Fields {
    pub fn new(goal: Goal) -> Fields {
        Fields { goal, finished: Vec::new(), current: None, after_space: false }
    }

    pub fn push(&mut self, text: &str, quoted: bool) {
        if text.is_empty() && !quoted {
            return;
        }
        let field = self.current.get_or_insert_default();
        match self.goal {
            Goal::Pattern if quoted => return escape(text, &mut field.text),
            Goal::Fields if !quoted && (field.pattern.is_some() || may_be_pattern(text)) => {
                let pattern = field.pattern.get_or_insert_with(|| {
                    let mut escaped = String::new();
                    escape(&field.text, &mut escaped);
                    escaped
                });
                pattern.push_str(text);
            }
            _ => field.pattern.iter_mut().for_each(|pattern| escape(text, pattern)),
        }
        field.text.push_str(text);
    }

    /// Adds the result of an unquoted expansion, cut at the characters of `IFS`.
    pub fn split(&mut self, mut text: &str, separators: &str) {
        while let Some((at, separator)) = text.char_indices().find(|(_, c)| separators.contains(*c)) {
            self.push(&text[..at], false);
            text = &text[at + separator.len_utf8()..];
            let space = matches!(separator, ' ' | '\t' | '\n');
            if self.current.is_some() {
                self.end_field();
                self.after_space = space;
            } else if !space && !std::mem::take(&mut self.after_space) {
                self.finished.push(Field::default());
            }
        }
        self.push(text, false);
    }

    pub fn end_field(&mut self) {
        self.finished.extend(self.current.take());
        self.after_space = false;
    }
}

pub fn may_be_pattern(text: &str) -> bool {
    text != "[" && text.bytes().any(|byte| matches!(byte, b'*' | b'?' | b'[' | b'('))
}
