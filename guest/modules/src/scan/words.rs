//! The identifiers and keywords of a source, without its comments, strings and regular expressions.

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || byte == b'\\' || !byte.is_ascii()
}

/// The rest of a source. Each method skips blanks and comments, and returns what follows its match.
#[derive(Clone, Copy)]
pub struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    fn trimmed(self) -> &'a str {
        let mut rest = self.0;
        loop {
            rest = rest.trim_start_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}');
            rest = match rest.as_bytes() {
                [b'/', b'/', ..] => rest.find(['\n', '\r']).map_or("", |end| &rest[end..]),
                [b'/', b'*', ..] => rest[2..].split_once("*/").map_or("", |(_, after)| after),
                _ => return rest,
            };
        }
    }

    /// Matches tokens, which `pattern` separates with spaces.
    pub fn eat(self, pattern: &str) -> Option<Self> {
        pattern.split(' ').try_fold(self, |cursor, token| {
            let rest = cursor.trimmed().strip_prefix(token)?;
            let splits_word =
                token.bytes().last().is_some_and(is_word_byte) && rest.bytes().next().is_some_and(is_word_byte);
            (!splits_word).then_some(Cursor(rest))
        })
    }

    pub fn skip(self, pattern: &str) -> Self {
        self.eat(pattern).unwrap_or(self)
    }

    pub fn word(self) -> Option<(&'a str, Self)> {
        let rest = self.trimmed();
        let (word, rest) = rest.split_at(rest.bytes().position(|byte| !is_word_byte(byte)).unwrap_or(rest.len()));
        word.bytes().next().filter(|first| !first.is_ascii_digit()).map(|_| (word, Cursor(rest)))
    }

    /// A string literal, with its quotes.
    pub fn string(self) -> Option<(&'a str, Self)> {
        let rest = self.trimmed();
        let quote = rest.bytes().next().filter(|first| matches!(first, b'"' | b'\''))?;
        let (literal, rest) = rest.split_at(literal_end(rest.as_bytes(), quote)?);
        Some((literal, Cursor(rest)))
    }
}

/// The length of the string or regular expression that starts `text`, if it ends on its line.
fn literal_end(text: &[u8], closer: u8) -> Option<usize> {
    let (mut at, mut in_class) = (1, false);
    loop {
        match *text.get(at)? {
            b'\\' => at += if text[at + 1..].starts_with(b"\r\n") { 2 } else { 1 },
            b'\n' => return None,
            b'[' if closer == b'/' => in_class = true,
            b']' => in_class = false,
            byte if byte == closer && !in_class => return Some(at + 1),
            _ => {}
        }
        at += 1;
    }
}

pub struct Word<'a> {
    pub text: &'a str,
    /// The word just before it, or `""` if something else is between them.
    pub previous: &'a str,
    /// Whether it follows a `.`.
    pub is_member: bool,
    /// How many brackets of any kind are open.
    pub depth: usize,
    pub after: Cursor<'a>,
}

#[derive(PartialEq)]
enum Opener {
    /// The `(` after `if` and its like, whose `)` a statement follows.
    Condition,
    /// The `${` of a template.
    Substitution,
    Other,
}

pub struct Words<'a> {
    rest: &'a str,
    open: Vec<Opener>,
    previous: &'a str,
    follows_dot: bool,
    /// Whether a `/` here would divide, rather than start a regular expression.
    follows_value: bool,
    /// How much is left once the line with an unclosed literal ends. Seeking its end again would be quadratic.
    unclosed_until: usize,
}

impl<'a> Words<'a> {
    pub fn new(source: &'a str) -> Self {
        let rest = if source.starts_with("#!") { source.find('\n').map_or("", |end| &source[end..]) } else { source };
        Words {
            rest,
            open: Vec::new(),
            previous: "",
            follows_dot: false,
            follows_value: false,
            unclosed_until: usize::MAX,
        }
    }

    /// The length of the literal that starts the rest, or 1 if the guess that one starts here was wrong.
    fn literal(&mut self, closer: u8) -> usize {
        if self.rest.len() > self.unclosed_until {
            return 1;
        }
        literal_end(self.rest.as_bytes(), closer).unwrap_or_else(|| {
            self.unclosed_until = self.rest.find('\n').map_or(0, |end| self.rest.len() - end);
            1
        })
    }

    /// The length of a template's text, from its `` ` `` or `}` through its `` ` `` or `${`.
    fn template_part(&mut self) -> (usize, bool) {
        let text = self.rest.as_bytes();
        let mut at = 1;
        while at < text.len() {
            match text[at] {
                b'\\' => at += 1,
                b'`' => return (at + 1, true),
                b'$' if text.get(at + 1) == Some(&b'{') => {
                    self.open.push(Opener::Substitution);
                    return (at + 2, false);
                }
                _ => {}
            }
            at += 1;
        }
        (text.len(), true)
    }

    /// Passes anything but a word. Returns its length, and whether it ends a value.
    fn punctuation(&mut self, first: u8) -> (usize, bool) {
        match first {
            b'"' | b'\'' => (self.literal(first), true),
            b'/' if !self.follows_value => (self.literal(first), true),
            b'`' => self.template_part(),
            b'(' | b'[' | b'{' => {
                let is_condition = first == b'(' && matches!(self.previous, "if" | "while" | "for" | "with");
                self.open.push(if is_condition { Opener::Condition } else { Opener::Other });
                (1, false)
            }
            b')' | b']' | b'}' => match self.open.pop() {
                Some(Opener::Substitution) => self.template_part(),
                opener => (1, first != b'}' && opener != Some(Opener::Condition)),
            },
            b'.' if self.rest.starts_with("...") => (3, false),
            b'+' | b'-' if self.rest.as_bytes().get(1) == Some(&first) => (2, self.follows_value),
            _ => (1, false),
        }
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = Word<'a>;

    fn next(&mut self) -> Option<Word<'a>> {
        loop {
            self.rest = Cursor(self.rest).trimmed();
            let first = self.rest.bytes().next()?;
            if !is_word_byte(first) {
                let (length, is_value) = self.punctuation(first);
                self.rest = &self.rest[length..];
                (self.previous, self.follows_dot, self.follows_value) = ("", first == b'.' && length == 1, is_value);
                continue;
            }
            let length = self.rest.bytes().position(|byte| !is_word_byte(byte)).unwrap_or(self.rest.len());
            let (text, rest) = self.rest.split_at(length);
            let (previous, is_member) = (self.previous, self.follows_dot);
            let is_operator = matches!(
                text,
                "return"
                    | "typeof"
                    | "case"
                    | "in"
                    | "of"
                    | "do"
                    | "else"
                    | "void"
                    | "throw"
                    | "new"
                    | "delete"
                    | "instanceof"
                    | "yield"
                    | "await"
            );
            (self.rest, self.previous, self.follows_dot) = (rest, if is_member { "" } else { text }, false);
            self.follows_value = is_member || !is_operator;
            return Some(Word { text, previous, is_member, depth: self.open.len(), after: Cursor(rest) });
        }
    }
}
