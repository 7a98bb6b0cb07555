//! Groups, branches and loops.

use super::words::Context;
use super::{Parsed, Parser};
use crate::ast::*;
use crate::text::is_name;

type Rule = fn(&mut Parser) -> Parsed<CommandKind>;

impl Parser {
    pub(super) fn compound(&mut self) -> Parsed<Option<CommandKind>> {
        if self.starts_arithmetic() {
            return Ok(Some(CommandKind::Arithmetic(self.arithmetic()?)));
        }
        let (rule, closer): (Rule, &str) = match self.token() {
            "" if self.peek() == Some(b'(') => (Parser::subshell, ")"),
            "{" => (|parser| Ok(CommandKind::Group(parser.block("{", "}")?)), "}"),
            "if" => (Parser::branches, "fi"),
            "while" | "until" => (Parser::while_loop, "done"),
            "for" => (Parser::for_loop, ""),
            "case" => (Parser::case, "esac"),
            "[[" => (Parser::double_brackets, "]]"),
            _ => return Ok(None),
        };
        rule(self).map(Some).map_err(|mut error| {
            error.awaiting = error.awaiting.map(|_| closer.to_owned());
            error
        })
    }

    /// A list that is not empty.
    fn body(&mut self) -> Parsed<List> {
        let list = self.list()?;
        if list.is_empty() { Err(self.unexpected("")) } else { Ok(list) }
    }

    fn block(&mut self, opener: &str, closer: &str) -> Parsed<List> {
        self.expect_keyword(opener)?;
        let list = self.body()?;
        self.expect_keyword(closer)?;
        Ok(list)
    }

    fn subshell(&mut self) -> Parsed<CommandKind> {
        self.expect("(")?;
        let list = self.body()?;
        self.expect(")")?;
        Ok(CommandKind::Subshell(list))
    }

    fn branches(&mut self) -> Parsed<CommandKind> {
        let mut branches = Vec::new();
        while self.eat_keyword(if branches.is_empty() { "if" } else { "elif" }) {
            let condition = self.body()?;
            self.expect_keyword("then")?;
            branches.push((condition, self.body()?));
        }
        let otherwise = if self.eat_keyword("else") { self.body()? } else { Vec::new() };
        self.expect_keyword("fi")?;
        Ok(CommandKind::If { branches, otherwise })
    }

    fn while_loop(&mut self) -> Parsed<CommandKind> {
        let until = !self.eat_keyword("while") && self.eat_keyword("until");
        Ok(CommandKind::While { until, condition: self.body()?, body: self.block("do", "done")? })
    }

    fn for_loop(&mut self) -> Parsed<CommandKind> {
        self.expect_keyword("for")?;
        self.skip_blanks();
        if self.eat("((") {
            let mut clause = |end| {
                let word = self.parts(Context::Arithmetic(b';'))?;
                self.expect(end).map(|()| word)
            };
            let (start, condition, step) = (clause(";")?, clause(";")?, clause("))")?);
            return Ok(CommandKind::CountedFor { start, condition, step, body: self.loop_body()? });
        }
        if !is_name(self.token()) {
            return Err(self.error("bad for loop variable"));
        }
        let name = self.take(self.token().len());
        self.skip_lines()?;
        let mut words = self.eat_keyword("in").then(Vec::new);
        if let Some(words) = &mut words {
            while let Some(word) = self.word()? {
                words.push(word);
            }
        }
        Ok(CommandKind::For { name, words, body: self.loop_body()? })
    }

    fn loop_body(&mut self) -> Parsed<List> {
        self.skip_blanks();
        self.eat(";");
        self.skip_lines()?;
        if self.token() == "{" { self.block("{", "}") } else { self.block("do", "done") }
    }

    fn case(&mut self) -> Parsed<CommandKind> {
        self.expect_keyword("case")?;
        let subject = self.required_word()?;
        self.skip_lines()?;
        self.expect_keyword("in")?;
        let mut arms = Vec::new();
        loop {
            self.skip_lines()?;
            if self.eat_keyword("esac") {
                return Ok(CommandKind::Case { subject, arms });
            }
            self.eat("(");
            let mut patterns = vec![self.required_word()?];
            while self.eat_operator("|") {
                patterns.push(self.required_word()?);
            }
            self.expect(")")?;
            let body = self.list()?;
            let then = match () {
                () if self.eat(";;&") => AfterArm::KeepMatching,
                () if self.eat(";&") => AfterArm::FallThrough,
                () if self.eat(";;") || self.token() == "esac" => AfterArm::Stop,
                () => return Err(self.unexpected(";;")),
            };
            arms.push(CaseArm { patterns, body, then });
        }
    }

    pub(super) fn eat_operator(&mut self, operator: &str) -> bool {
        self.skip_blanks();
        self.eat(operator)
    }
}
