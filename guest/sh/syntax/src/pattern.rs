//! Shell patterns: `*`, `?`, `[...]` and, as bash's `extglob`, `@(a|b)` and its relatives.

use crate::MAX_NESTING;

pub struct Pattern(Vec<Token>);

enum Token {
    Char(char),
    Any,
    Star,
    Set {
        negated: bool,
        members: Vec<Member>,
    },
    /// The character before the parenthesis, and the alternatives in it.
    Group(char, Vec<Pattern>),
}

enum Member {
    Range(char, char),
    Class(fn(char) -> bool),
}

/// The test behind `[:name:]`.
pub fn class(name: &str) -> Option<fn(char) -> bool> {
    Some(match name {
        "alnum" => char::is_alphanumeric,
        "alpha" => char::is_alphabetic,
        "blank" => |c| c == ' ' || c == '\t',
        "cntrl" => char::is_control,
        "digit" => |c| c.is_ascii_digit(),
        "graph" => |c| !c.is_control() && !c.is_whitespace(),
        "lower" => char::is_lowercase,
        "print" => |c| !c.is_control(),
        "punct" => |c| c.is_ascii_punctuation(),
        "space" => char::is_whitespace,
        "upper" => char::is_uppercase,
        "xdigit" => |c| c.is_ascii_hexdigit(),
        _ => return None,
    })
}

/// Appends `text` so that it stands for itself, in a pattern or an extended regular expression.
pub fn escape(text: &str, out: &mut String) {
    for c in text.chars() {
        if matches!(c, '\\' | '*' | '?' | '[' | ']' | '!' | '^' | '-' | '@' | '+' | '(' | ')' | '|' | '.' | '{' | '$') {
            out.push('\\');
        }
        out.push(c);
    }
}

fn next(rest: &mut &str) -> Option<char> {
    let mut chars = rest.chars();
    let c = chars.next();
    *rest = chars.as_str();
    c
}

/// The set that follows a `[`, and the text after it.
fn set(text: &str) -> Option<(Token, &str)> {
    let mut rest = text.strip_prefix(['!', '^']).unwrap_or(text);
    let negated = rest.len() < text.len();
    let mut members = Vec::new();
    let member = |rest: &mut &str| next(rest).and_then(|c| if c == '\\' { next(rest) } else { Some(c) });
    while members.is_empty() || !rest.starts_with(']') {
        if let Some((name, after)) = rest.strip_prefix("[:").and_then(|inside| inside.split_once(":]")) {
            members.push(Member::Class(class(name).unwrap_or(|_| false)));
            rest = after;
            continue;
        }
        let low = member(&mut rest)?;
        let high = match rest.strip_prefix('-') {
            Some(after) if !after.starts_with(']') => {
                rest = after;
                member(&mut rest)?
            }
            _ => low,
        };
        members.push(Member::Range(low, high));
    }
    Some((Token::Set { negated, members }, &rest[1..]))
}

/// The alternatives that follow a `(`, and the text after their `)`.
fn alternatives(text: &str, depth: u32) -> Option<(Vec<Pattern>, &str)> {
    let (mut found, mut start, mut open, mut escaped) = (Vec::new(), 0, 0, false);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'(' => open += 1,
            b')' if open > 0 => open -= 1,
            b')' | b'|' if open == 0 => {
                found.push(&text[start..at]);
                start = at + 1;
                if byte == b')' {
                    return Some((found.iter().map(|text| Pattern::parse(text, depth - 1)).collect(), &text[start..]));
                }
            }
            _ => {}
        }
    }
    None
}

impl Token {
    fn accepts(&self, c: char) -> bool {
        match self {
            Token::Char(expected) => c == *expected,
            Token::Set { negated, members } => {
                let holds = |member: &Member| match member {
                    Member::Range(low, high) => (*low..=*high).contains(&c),
                    Member::Class(test) => test(c),
                };
                members.iter().any(holds) != *negated
            }
            _ => true,
        }
    }

    /// Where this token can end in `text`, in order, if it starts at one of `starts`.
    fn advance(&self, text: &str, starts: &[usize]) -> Vec<usize> {
        let boundaries = |from: usize| (from..=text.len()).filter(|at| text.is_char_boundary(*at));
        let Token::Group(kind, choices) = self else {
            return match self {
                Token::Star => starts.first().map(|first| boundaries(*first).collect()).unwrap_or_default(),
                _ => {
                    let step =
                        |at: &usize| Some(at + text[*at..].chars().next().filter(|c| self.accepts(*c))?.len_utf8());
                    starts.iter().filter_map(step).collect()
                }
            };
        };
        let once = |starts: &[usize]| -> Vec<usize> { choices.iter().flat_map(|c| c.ends(text, starts)).collect() };
        let mut reached = vec![false; text.len() + 1];
        if *kind == '!' {
            for start in starts {
                let excluded = once(&[*start]);
                boundaries(*start).filter(|at| !excluded.contains(at)).for_each(|at| reached[at] = true);
            }
        } else {
            let mut fresh = once(starts);
            while !fresh.is_empty() {
                fresh.retain(|at| !std::mem::replace(&mut reached[*at], true));
                fresh.sort_unstable();
                fresh = if matches!(kind, '*' | '+') { once(&fresh) } else { Vec::new() };
            }
            if matches!(kind, '*' | '?') {
                starts.iter().for_each(|at| reached[*at] = true);
            }
        }
        (0..reached.len()).filter(|at| reached[*at]).collect()
    }
}

impl Pattern {
    pub fn new(text: &str) -> Pattern {
        Pattern::parse(text, 0)
    }

    pub fn extended(text: &str) -> Pattern {
        Pattern::parse(text, MAX_NESTING)
    }

    /// Groups may nest `depth` deep.
    fn parse(mut rest: &str, depth: u32) -> Pattern {
        let mut tokens = Vec::new();
        while let Some(c) = next(&mut rest) {
            let compound = match c {
                '?' | '*' | '+' | '@' | '!' if depth > 0 && rest.starts_with('(') => {
                    alternatives(&rest[1..], depth).map(|(choices, after)| (Token::Group(c, choices), after))
                }
                '[' => set(rest),
                _ => None,
            };
            tokens.push(match (compound, c) {
                (Some((token, after)), _) => {
                    rest = after;
                    token
                }
                (_, '*') => Token::Star,
                (_, '?') => Token::Any,
                (_, '\\') => Token::Char(next(&mut rest).unwrap_or('\\')),
                _ => Token::Char(c),
            });
        }
        Pattern(tokens)
    }

    /// The one text that the pattern matches, if it has no wildcard.
    pub fn literal(&self) -> Option<String> {
        self.0.iter().map(|token| if let Token::Char(c) = token { Some(*c) } else { None }).collect()
    }

    /// Whether the pattern asks for a leading dot, as it must to match a hidden file.
    pub fn starts_with_dot(&self) -> bool {
        match self.0.first() {
            Some(Token::Group(kind, choices)) => *kind != '!' && choices.iter().any(Pattern::starts_with_dot),
            first => matches!(first, Some(Token::Char('.'))),
        }
    }

    fn has_groups(&self) -> bool {
        self.0.iter().any(|token| matches!(token, Token::Group(..)))
    }

    fn ends(&self, text: &str, starts: &[usize]) -> Vec<usize> {
        self.0.iter().fold(starts.to_vec(), |starts, token| token.advance(text, &starts))
    }

    pub fn matches(&self, text: &str) -> bool {
        self.prefix(text, true) == Some(text.len())
    }

    /// The length of the shortest or longest start of `text` that matches.
    pub fn prefix(&self, text: &str, longest: bool) -> Option<usize> {
        if self.has_groups() {
            let ends = self.ends(text, &[0]);
            return if longest { ends.last() } else { ends.first() }.copied();
        }
        scan(self.0.iter(), text.chars(), longest)
    }

    /// The length of the shortest or longest end of `text` that matches.
    pub fn suffix(&self, text: &str, longest: bool) -> Option<usize> {
        if self.has_groups() {
            let mut starts = (0..=text.len()).filter(|at| text.get(*at..).is_some_and(|end| self.matches(end)));
            return if longest { starts.next() } else { starts.next_back() }.map(|at| text.len() - at);
        }
        scan(self.0.iter().rev(), text.chars().rev(), longest)
    }
}

/// Matches from one end, without groups. Only the latest star ever needs to take more text, so the
/// work is at most the product of the two lengths.
fn scan<'a>(
    mut tokens: impl Iterator<Item = &'a Token> + Clone,
    mut chars: impl Iterator<Item = char> + Clone,
    longest: bool,
) -> Option<usize> {
    let (mut length, mut best, mut retry) = (0, None, None);
    loop {
        match tokens.next() {
            Some(Token::Star) => {
                retry = Some((tokens.clone(), chars.clone(), length));
                continue;
            }
            Some(token) => {
                if let Some(c) = chars.next().filter(|c| token.accepts(*c)) {
                    length += c.len_utf8();
                    continue;
                }
            }
            None if longest => best = Some(length),
            None => return Some(length),
        }
        let Some((after_star, taken, taken_length)) = &mut retry else { return best };
        let Some(c) = taken.next() else { return best };
        *taken_length += c.len_utf8();
        (tokens, chars, length) = (after_star.clone(), taken.clone(), *taken_length);
    }
}
