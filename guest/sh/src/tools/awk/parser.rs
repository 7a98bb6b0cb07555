//! Builds a program's tree from its tokens.

use std::cmp::Ordering;

use syntax::MAX_NESTING;
use syntax::posix_regex::Flavor;

use super::lexer::{Token, tokens};
use super::tree::*;
use crate::tools::regex::Regex;

type Parsed<T> = Result<T, String>;

// How tightly operators bind.
const ASSIGNMENT: u8 = 0;
const COMPARISON: u8 = 6;
const JOIN: u8 = 7;
const UNARY: u8 = 10;

struct Parser<'a> {
    tokens: Vec<(Token<'a>, u32)>,
    at: usize,
    program: Program,
    parameters: Vec<&'a str>,
    depth: u32,
    /// Among the values of `print`, where `>` redirects.
    printing: bool,
}

pub fn parse(source: &str) -> Parsed<Program> {
    let program = Program { globals: SPECIALS.map(String::from).into(), ..Program::default() };
    let mut parser =
        Parser { tokens: tokens(source)?, at: 0, program, parameters: Vec::new(), depth: 0, printing: false };
    while *parser.skip_separators().peek() != Token::End {
        parser.item().map_err(|message| format!("line {}: {message}", parser.tokens[parser.at].1))?;
    }
    match parser.program.functions.iter().find(|function| function.definition.is_none()) {
        Some(function) => Err(format!("function {} never defined", function.name)),
        None => Ok(parser.program),
    }
}

impl<'a> Parser<'a> {
    fn peek(&self) -> &Token<'a> {
        self.peek_at(0)
    }

    fn peek_at(&self, offset: usize) -> &Token<'a> {
        &self.tokens[(self.at + offset).min(self.tokens.len() - 1)].0
    }

    fn next(&mut self) -> Token<'a> {
        let token = self.peek().clone();
        self.at += usize::from(token != Token::End);
        token
    }

    fn eat(&mut self, text: &'static str) -> bool {
        *self.peek() == Token::Fixed(text) && self.next() != Token::End
    }

    fn expect(&mut self, text: &'static str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(format!("syntax error: expected {text}")) }
    }

    fn skip_separators(&mut self) -> &mut Self {
        while self.eat("\n") || self.eat(";") {}
        self
    }

    fn at_statement_end(&self) -> bool {
        matches!(self.peek(), Token::End | Token::Fixed("\n" | ";" | "}"))
    }

    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = self.depth;
        let parsed = self.deepen().and_then(|()| rule(self));
        self.depth = outer;
        parsed
    }

    fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > 3 * MAX_NESTING { Err("nested too deeply".into()) } else { Ok(()) }
    }

    fn slot(&mut self, name: &str) -> Slot {
        let globals = &mut self.program.globals;
        self.parameters.iter().position(|known| *known == name).map(Slot::Local).unwrap_or_else(|| {
            Slot::Global(globals.iter().position(|known| known == name).unwrap_or_else(|| {
                globals.push(name.to_owned());
                globals.len() - 1
            }))
        })
    }

    fn array(&mut self) -> Parsed<Slot> {
        if let Token::Name(name) = self.next() {
            Ok(self.slot(name))
        } else {
            Err("syntax error: expected an array".into())
        }
    }

    fn function(&mut self, name: &str) -> usize {
        let functions = &mut self.program.functions;
        functions.iter().position(|known| known.name == name).unwrap_or_else(|| {
            functions.push(Function { name: name.to_owned(), definition: None });
            functions.len() - 1
        })
    }

    fn item(&mut self) -> Parsed<()> {
        if self.eat("BEGIN") {
            self.statement().map(|action| self.program.begin.push(action))
        } else if self.eat("END") {
            self.statement().map(|action| self.program.end.push(action))
        } else if self.eat("function") {
            let (Token::Name(name) | Token::Call(name)) = self.next() else {
                return Err("syntax error: expected a name".into());
            };
            self.expect("(")?;
            while let Token::Name(parameter) = *self.peek() {
                self.parameters.push(parameter);
                self.next();
                self.eat(",");
            }
            self.expect(")")?;
            let (index, body) = (self.function(name), self.statement()?);
            self.program.functions[index].definition = Some((std::mem::take(&mut self.parameters).len(), body));
            Ok(())
        } else {
            let from = (*self.peek() != Token::Fixed("{")).then(|| self.expression()).transpose()?;
            let to = self.eat(",").then(|| self.expression()).transpose()?;
            let print = Statement::Print { formatted: false, values: vec![Expr::whole_record()], to: None };
            let action = if *self.peek() == Token::Fixed("{") { self.statement()? } else { print };
            self.program.rules.push(Rule { from, to, action });
            Ok(())
        }
    }

    fn condition(&mut self) -> Parsed<Expr> {
        self.expect("(")?;
        self.expression_before(")")?.ok_or("syntax error: expected a condition".into())
    }

    fn expression_before(&mut self, closer: &'static str) -> Parsed<Option<Expr>> {
        let expression = (*self.peek() != Token::Fixed(closer)).then(|| self.expression()).transpose()?;
        self.expect(closer).map(|()| expression)
    }

    fn statement(&mut self) -> Parsed<Statement> {
        while self.eat("\n") {}
        self.nested(|parser| {
            let start = parser.at;
            Ok(match parser.next() {
                Token::Fixed(";") => Statement::Block(Vec::new()),
                Token::Fixed("{") => {
                    let mut statements = Vec::new();
                    while !parser.skip_separators().eat("}") {
                        statements.push(parser.statement()?);
                    }
                    Statement::Block(statements)
                }
                Token::Fixed("if") => {
                    let (condition, then) = (parser.condition()?, parser.statement()?);
                    let otherwise = parser.skip_separators().eat("else").then(|| parser.statement()).transpose()?;
                    Statement::If(condition, Box::new([then, otherwise.unwrap_or(Statement::Block(Vec::new()))]))
                }
                Token::Fixed("while") => Statement::Loop {
                    tests_first: true,
                    condition: parser.condition()?,
                    step: None,
                    body: parser.statement()?.into(),
                },
                Token::Fixed("do") => {
                    let body = parser.statement()?.into();
                    parser.skip_separators().expect("while")?;
                    Statement::Loop { tests_first: false, condition: parser.condition()?, step: None, body }
                }
                Token::Fixed("for") => parser.for_loop()?,
                first => {
                    let statement = parser.simple_statement(first, start)?;
                    if parser.at_statement_end() { statement } else { return Err("syntax error".into()) }
                }
            })
        })
    }

    fn for_loop(&mut self) -> Parsed<Statement> {
        self.expect("(")?;
        if *self.peek_at(1) == Token::Fixed("in") && *self.peek_at(3) == Token::Fixed(")") {
            let (variable, _, array, _) = (Expr::Variable(self.array()?), self.next(), self.array()?, self.next());
            return Ok(Statement::Each { variable, array, body: self.statement()?.into() });
        }
        let (start, condition, step) =
            (self.expression_before(";")?, self.expression_before(";")?, self.expression_before(")")?);
        let condition = condition.unwrap_or(Expr::number(1.0));
        let repeat = Statement::Loop { tests_first: true, condition, step, body: self.statement()?.into() };
        Ok(Statement::Block(start.map(Statement::Expr).into_iter().chain([repeat]).collect()))
    }

    fn simple_statement(&mut self, first: Token, start: usize) -> Parsed<Statement> {
        let mut value = || (!self.at_statement_end()).then(|| self.expression()).transpose();
        Ok(match first {
            Token::Fixed("break") => Statement::Break,
            Token::Fixed("continue") => Statement::Continue,
            Token::Fixed(word @ ("next" | "nextfile")) => Statement::Next { file: word == "nextfile" },
            Token::Fixed("exit") => Statement::Exit(value()?),
            Token::Fixed("return") => Statement::Return(value()?),
            Token::Fixed("delete") => {
                Statement::Delete(self.array()?, if self.eat("[") { self.list("]")? } else { Vec::new() })
            }
            Token::Fixed(word @ ("print" | "printf")) => {
                let mut values = Vec::new();
                self.printing = true;
                while !self.at_statement_end() && !matches!(self.peek(), Token::Fixed(">" | ">>" | "|")) {
                    match self.expression()? {
                        Expr::List(all) => values.extend(all),
                        one => values.push(one),
                    }
                    self.eat(",");
                }
                self.printing = false;
                values.extend(values.is_empty().then(Expr::whole_record));
                let channels = [(">", Channel::Write), (">>", Channel::Append), ("|", Channel::ToCommand)];
                let channel = channels.into_iter().find(|(symbol, _)| self.eat(symbol));
                let to = channel.map(|(_, channel)| self.binary(JOIN).map(|name| (channel, name))).transpose()?;
                Statement::Print { formatted: word == "printf", values, to }
            }
            _ => {
                self.at = start;
                Statement::Expr(self.expression()?)
            }
        })
    }

    fn list(&mut self, closer: &'static str) -> Parsed<Vec<Expr>> {
        let outer = std::mem::take(&mut self.printing);
        let mut all = Vec::new();
        while *self.peek() != Token::Fixed(closer) && (all.is_empty() || self.eat(",")) {
            all.push(self.expression()?);
        }
        self.printing = outer;
        self.expect(closer).map(|()| all)
    }

    fn expression(&mut self) -> Parsed<Expr> {
        self.binary(ASSIGNMENT)
    }

    /// How tightly the operator that comes next binds, if one does.
    fn power(&self) -> Option<u8> {
        Some(match self.peek() {
            Token::Fixed("?") => 1,
            Token::Fixed("||") => 2,
            Token::Fixed("&&") => 3,
            Token::Fixed("in") => 4,
            Token::Fixed("~" | "!~") => 5,
            Token::Fixed(">") if self.printing => return None,
            Token::Fixed("<" | "<=" | "==" | "!=" | ">" | ">=") => COMPARISON,
            Token::Fixed("|") if *self.peek_at(1) == Token::Fixed("getline") => COMPARISON,
            Token::Fixed("$" | "(" | "!" | "++" | "--") => JOIN,
            Token::Fixed("+" | "-") => 8,
            Token::Fixed("*" | "/" | "%") => 9,
            Token::Fixed("^") => 11,
            Token::Fixed(_) | Token::End => return None,
            _ => JOIN,
        })
    }

    fn binary(&mut self, weakest: u8) -> Parsed<Expr> {
        self.nested(|parser| {
            let mut left = parser.unary()?;
            while let Some(power) = parser.power().filter(|power| *power >= weakest) {
                left = match (left, power) {
                    (Expr::Join(mut all), JOIN) => {
                        all.push(parser.binary(JOIN + 1)?);
                        Expr::Join(all)
                    }
                    (left, JOIN) => Expr::Join(vec![left, parser.binary(JOIN + 1)?]),
                    (left, _) => parser.deepen().and_then(|()| parser.operation(left, power))?,
                };
            }
            Ok(left)
        })
    }

    fn operation(&mut self, left: Expr, power: u8) -> Parsed<Expr> {
        let Token::Fixed(symbol) = self.next() else { unreachable!("only fixed tokens are operators") };
        match (symbol, left) {
            ("?", left) => {
                let yes = self.expression_before(":")?.ok_or("syntax error")?;
                Ok(Expr::Choice(Box::new([left, yes, self.expression()?])))
            }
            ("in", Expr::List(keys)) => Ok(Expr::In(keys, self.array()?)),
            ("in", key) => Ok(Expr::In(vec![key], self.array()?)),
            ("|", command) => {
                self.next();
                Ok(Expr::Getline { source: Some((Channel::FromCommand, command.into())), place: self.getline_place()? })
            }
            (_, left) => {
                let sides = Box::new([left, self.binary(if symbol == "^" { UNARY } else { power + 1 })?]);
                Ok(match symbol {
                    "||" | "&&" => Expr::Logical(symbol == "||", sides),
                    "~" => Expr::Matches(sides),
                    "!~" => Expr::Not(Expr::Matches(sides).into()),
                    "<" => Expr::Compare(Ordering::is_lt, sides),
                    "<=" => Expr::Compare(Ordering::is_le, sides),
                    "==" => Expr::Compare(Ordering::is_eq, sides),
                    "!=" => Expr::Compare(Ordering::is_ne, sides),
                    ">" => Expr::Compare(Ordering::is_gt, sides),
                    ">=" => Expr::Compare(Ordering::is_ge, sides),
                    _ => Expr::Arithmetic(symbol.as_bytes()[0], sides),
                })
            }
        }
    }

    fn getline_place(&mut self) -> Parsed<Option<Box<Expr>>> {
        matches!(self.peek(), Token::Name(_) | Token::Fixed("$")).then(|| self.primary().map(Box::new)).transpose()
    }

    fn unary(&mut self) -> Parsed<Expr> {
        let operand = self.primary()?;
        let symbol = if let Token::Fixed(symbol) = *self.peek()
            && operand.is_place()
        {
            symbol
        } else {
            ""
        };
        Ok(match symbol.as_bytes() {
            b"++" | b"--" if self.eat(symbol) => {
                Expr::Step { place: operand.into(), by: step(symbol), yields_old: true }
            }
            b"=" if self.eat(symbol) => Expr::Assign(operand.into(), None, self.expression()?.into()),
            [operator @ (b'+' | b'-' | b'*' | b'/' | b'%' | b'^'), b'='] if self.eat(symbol) => {
                Expr::Assign(operand.into(), Some(*operator), self.expression()?.into())
            }
            _ => operand,
        })
    }

    fn primary(&mut self) -> Parsed<Expr> {
        Ok(match self.next() {
            Token::Number(number) => Expr::number(number),
            Token::Text(text) => Expr::Constant(text.as_str().into()),
            Token::Regex(source) => Expr::Regex(Regex::cached(source, Flavor::Escaped, false)?),
            Token::Name(name) if self.eat("[") => Expr::Element(self.slot(name), self.list("]")?),
            Token::Name(name) => Expr::Variable(self.slot(name)),
            Token::Call(name) if self.eat("(") => Expr::Call(self.function(name), self.list(")")?),
            Token::Builtin(name) => Expr::Builtin(name, if self.eat("(") { self.list(")")? } else { Vec::new() }),
            Token::Fixed("$") => Expr::Field(self.nested(Self::primary)?.into()),
            Token::Fixed("!") => Expr::Not(self.binary(UNARY)?.into()),
            Token::Fixed(sign @ ("-" | "+")) => {
                Expr::Arithmetic(sign.as_bytes()[0], Box::new([Expr::number(0.0), self.binary(UNARY)?]))
            }
            Token::Fixed(symbol @ ("++" | "--")) => {
                Expr::Step { place: self.nested(Self::primary)?.into(), by: step(symbol), yields_old: false }
            }
            Token::Fixed("(") => match <[Expr; 1]>::try_from(self.list(")")?) {
                Ok([only]) => only,
                Err(all) => Expr::List(all),
            },
            Token::Fixed("getline") => {
                let place = self.getline_place()?;
                let source = self.eat("<").then(|| self.nested(Self::primary)).transpose()?;
                Expr::Getline { source: source.map(|name| (Channel::Read, name.into())), place }
            }
            _ => return Err("syntax error".into()),
        })
    }
}

fn step(symbol: &str) -> f64 {
    if symbol == "++" { 1.0 } else { -1.0 }
}
