//! `[[ ... ]]`

use super::words::Context;
use super::{Parsed, Parser};
use crate::ast::*;

const BINARY: [&str; 13] = ["==", "=", "!=", "=~", "-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-nt", "-ot", "-ef"];

fn is_unary(word: &str) -> bool {
    matches!(word.as_bytes(), [b'-', letter] if b"abcdefghknoprstuvwxzGLOS".contains(letter))
}

impl Parser {
    pub(super) fn double_brackets(&mut self) -> Parsed<CommandKind> {
        self.expect_keyword("[[")?;
        let condition = self.alternatives()?;
        self.expect_keyword("]]")?;
        Ok(CommandKind::Condition(condition))
    }

    fn alternatives(&mut self) -> Parsed<Condition> {
        self.separated("||", |parser| parser.separated("&&", Parser::primary).map(Condition::All)).map(Condition::Any)
    }

    fn separated(&mut self, operator: &str, rule: fn(&mut Parser) -> Parsed<Condition>) -> Parsed<Vec<Condition>> {
        let mut conditions = Vec::new();
        loop {
            conditions.push(rule(self)?);
            self.skip_lines()?;
            if !self.eat(operator) {
                return Ok(conditions);
            }
        }
    }

    fn primary(&mut self) -> Parsed<Condition> {
        self.skip_lines()?;
        if self.eat_keyword("!") {
            return Ok(Condition::Not(Box::new(self.nested(Parser::primary)?)));
        }
        if self.eat("(") {
            let inner = self.nested(Parser::alternatives)?;
            return self.expect(")").map(|()| inner);
        }
        let left = self.operand()?;
        self.skip_blanks();
        let length = if matches!(self.peek(), Some(b'<' | b'>')) { 1 } else { self.token().len() };
        if length == 1 && self.token().is_empty() || BINARY.contains(&self.token()) {
            let operator = self.take(length);
            self.skip_blanks();
            let right = if operator == "=~" { self.parts(Context::Regex)? } else { self.operand()? };
            return Ok(Condition::Binary(left, operator, right));
        }
        Ok(match literal(&left) {
            Some(operator) if is_unary(operator) => Condition::Unary(operator.to_owned(), self.operand()?),
            _ => Condition::Unary("-n".to_owned(), left),
        })
    }

    fn operand(&mut self) -> Parsed<Word> {
        if self.token() == "]]" { Err(self.unexpected("")) } else { self.required_word() }
    }
}
