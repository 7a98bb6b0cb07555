//! `${...}`

use super::words::Context;
use super::{Parsed, Parser};
use crate::ast::*;
use crate::text::name_length;

const SPECIAL: &[u8] = b"@*#?-$!";

impl Parser {
    pub(super) fn parameter_name(&mut self, braced: bool) -> Option<String> {
        let length = match self.peek()? {
            b'0'..=b'9' if braced => self.rest().bytes().take_while(u8::is_ascii_digit).count(),
            byte if byte.is_ascii_digit() || SPECIAL.contains(&byte) => 1,
            _ => name_length(self.rest()),
        };
        (length > 0).then(|| self.take(length))
    }

    /// Takes a `#` or `!` that stands before a name, and is not itself the name.
    fn eat_prefix(&mut self, prefix: &str) -> bool {
        let named = |byte: u8| {
            byte.is_ascii_alphanumeric() || byte == b'_' || SPECIAL.contains(&byte) && self.peek_at(2) == Some(b'}')
        };
        self.peek_at(1).is_some_and(named) && self.eat(prefix)
    }

    pub(super) fn braced_parameter(&mut self, quoted: bool) -> Parsed<Parameter> {
        self.at += 1;
        let counted = self.eat_prefix("#");
        let mut indirect = !counted && self.eat_prefix("!");
        let name = self.parameter_name(true).unwrap_or_default();
        let mut index = match () {
            () if self.eat("[@]") => Some(Index::All { joined: false }),
            () if self.eat("[*]") => Some(Index::All { joined: true }),
            () if self.peek() == Some(b'[') => Some(Index::One(self.subscript()?)),
            () => None,
        };
        let mut operation = if name.is_empty() {
            Operation::Invalid
        } else if counted {
            Operation::Length
        } else if indirect && matches!(index, Some(Index::All { .. })) {
            indirect = false;
            Operation::Keys
        } else if indirect && (self.rest().starts_with("@}") || self.rest().starts_with("*}")) {
            (indirect, index) = (false, Some(Index::All { joined: self.take(1) == "*" }));
            Operation::Names
        } else {
            self.operation(quoted)?
        };
        if !self.operand_until(quoted, b'}')?.is_empty() {
            operation = Operation::Invalid;
        }
        if !self.eat("}") {
            return Err(self.unterminated("missing '}'", "}"));
        }
        Ok(Parameter { name, index, indirect, operation })
    }

    fn operand_until(&mut self, quoted: bool, stop: u8) -> Parsed<Word> {
        self.parts(Context::Operand { quoted, stop })
    }

    fn operation(&mut self, quoted: bool) -> Parsed<Operation> {
        let if_empty = self.eat(":");
        let fallbacks =
            [("-", Fallback::Use), ("=", Fallback::Assign), ("?", Fallback::Fail), ("+", Fallback::Alternative)];
        if let Some((_, kind)) = fallbacks.into_iter().find(|(operator, _)| self.eat(operator)) {
            return Ok(Operation::Fallback { kind, if_empty, word: self.operand_until(quoted, b'}')? });
        }
        if if_empty {
            let offset = self.operand_until(true, b':')?;
            let length = self.eat(":").then(|| self.operand_until(true, b'}')).transpose()?;
            return Ok(Operation::Slice { offset, length });
        }
        // The quotes around an expansion do not reach into its pattern.
        let operators = ["##", "#", "%%", "%", "//", "/#", "/%", "/", "^^", "^", ",,", ",", "@Q", "@U", "@L"];
        let Some(operator) = operators.into_iter().find(|operator| self.eat(operator)) else {
            return Ok(Operation::Value);
        };
        let doubled = operator.len() == 2;
        Ok(match operator.as_bytes() {
            [first @ (b'#' | b'%'), ..] => {
                Operation::Trim { suffix: *first == b'%', longest: doubled, pattern: self.operand_until(false, b'}')? }
            }
            [b'/', rest @ ..] => {
                let which = match rest {
                    b"/" => Occurrence::Every,
                    b"#" => Occurrence::Prefix,
                    b"%" => Occurrence::Suffix,
                    _ => Occurrence::First,
                };
                let slash = which == Occurrence::Every && self.eat("/");
                let mut pattern = self.operand_until(false, b'/')?;
                pattern.splice(..0, slash.then(|| Part::text("/", true)));
                self.eat("/");
                Operation::Replace { which, pattern, replacement: self.operand_until(false, b'}')? }
            }
            b"@Q" => Operation::Quote,
            _ => Operation::ChangeCase { upper: operator.contains(['^', 'U']), all: doubled },
        })
    }
}
