//! Walks a program's tree.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::rc::Rc;

use syntax::posix_regex::Flavor;
use syntax::text::encode;

use super::record::Record;
use super::storage::{Cell, Place};
use super::streams::Stream;
use super::tree::*;
use super::value::Value;
use crate::os::stack;
use crate::tools::regex::Regex;
use crate::tools::{Failure, Outcome, Tool};

pub enum Jump {
    Break,
    Continue,
    Next,
    Return(Value),
    Exit,
    Failed(Failure),
}

impl<T: Into<Failure>> From<T> for Jump {
    fn from(failure: T) -> Jump {
        Jump::Failed(failure.into())
    }
}

pub type Run<T> = Result<T, Jump>;

pub struct Interpreter<'a, 't> {
    pub tool: &'a mut Tool<'t>,
    pub program: &'a Program,
    /// The globals, then the parameters of each running function.
    pub cells: Vec<Cell>,
    pub frame: usize,
    depth: u32,
    pub record: Record,
    pub streams: BTreeMap<Rc<str>, Stream>,
    pub input: Option<Stream>,
    /// The index in `ARGV` of the file being read.
    pub argument: usize,
    pub has_read: bool,
    pub random: fastrand::Rng,
    pub seed: f64,
}

impl<'a, 't> Interpreter<'a, 't> {
    pub fn new(tool: &'a mut Tool<'t>, program: &'a Program, operands: &[&str]) -> Self {
        let mut cells = vec![Cell::Scalar(Value::Unset); program.globals.len()];
        for (index, text) in
            [(FS, " "), (OFS, " "), (ORS, "\n"), (RS, "\n"), (SUBSEP, "\x1c"), (CONVFMT, "%.6g"), (OFMT, "%.6g")]
        {
            cells[index] = Cell::Scalar(text.into());
        }
        for (index, count) in [(NR, 0), (FNR, 0), (ARGC, operands.len() + 1)] {
            cells[index] = Cell::Scalar(count.into());
        }
        let array = |pairs: Vec<(String, String)>| {
            Cell::Array(Rc::new(RefCell::new(
                pairs.into_iter().map(|(key, text)| (key.into(), Value::Input(text.into()))).collect(),
            )))
        };
        cells[ARGV] = array(
            ["awk"].iter().chain(operands).enumerate().map(|(at, text)| (at.to_string(), text.to_string())).collect(),
        );
        cells[ENVIRON] = array(tool.variables.environment());
        let (record, streams, random) = (Record::default(), BTreeMap::new(), fastrand::Rng::with_seed(0));
        Interpreter {
            tool,
            program,
            cells,
            frame: 0,
            depth: 0,
            record,
            streams,
            input: None,
            argument: 0,
            has_read: false,
            random,
            seed: 0.0,
        }
    }

    pub fn run(&mut self) -> Outcome {
        let settle = |outcome: Run<()>| if let Err(Jump::Failed(failure)) = outcome { Err(failure) } else { Ok(()) };
        let program = self.program;
        let outcome = settle(self.block(&program.begin).and_then(|()| self.apply_rules()))
            .and_then(|()| settle(self.block(&program.end)));
        let names: Vec<_> = self.streams.keys().cloned().collect();
        outcome.and(settle(names.iter().try_for_each(|name| self.close(name).map(drop))))
    }

    fn apply_rules(&mut self) -> Run<()> {
        let Program { rules, end, .. } = self.program;
        let mut in_range = vec![false; rules.len()];
        while !(rules.is_empty() && end.is_empty())
            && let Some(record) = self.read_main()?
        {
            self.store(Place::Field(0), Value::Text(record))?;
            let outcome = rules.iter().zip(&mut in_range).try_for_each(|(rule, in_range)| {
                if *in_range || rule.from.as_ref().map_or(Ok(true), |from| self.holds(from))? {
                    *in_range = !rule.to.as_ref().map_or(Ok(true), |to| self.holds(to))?;
                    self.execute(&rule.action)?;
                }
                Ok(())
            });
            if !matches!(outcome, Err(Jump::Next)) {
                outcome?;
            }
        }
        Ok(())
    }

    fn block(&mut self, statements: &[Statement]) -> Run<()> {
        statements.iter().try_for_each(|statement| self.execute(statement))
    }

    /// Returns false if the loop is to end.
    fn round(&mut self, body: &Statement) -> Run<bool> {
        match self.execute(body) {
            Ok(()) | Err(Jump::Continue) => Ok(true),
            Err(Jump::Break) => Ok(false),
            Err(other) => Err(other),
        }
    }

    fn execute(&mut self, statement: &Statement) -> Run<()> {
        match statement {
            Statement::Expr(expression) => _ = self.evaluate(expression)?,
            Statement::Print { formatted, values, to } => self.print(*formatted, values, to.as_ref())?,
            Statement::Block(statements) => self.block(statements)?,
            Statement::If(condition, branches) => {
                let chosen = usize::from(!self.holds(condition)?);
                self.execute(&branches[chosen])?;
            }
            Statement::Loop { tests_first, condition, step, body } => {
                let mut untested = !tests_first;
                while (std::mem::take(&mut untested) || self.holds(condition)?) && self.round(body)? {
                    step.as_ref().map(|step| self.evaluate(step)).transpose()?;
                }
            }
            Statement::Each { variable, array, body } => {
                // Any order is allowed; this one puts whole numbers in theirs.
                let mut keys: Vec<_> = self.array(*array)?.borrow().keys().cloned().collect();
                keys.sort_by_cached_key(|key| (key.parse::<i64>().ok(), key.clone()));
                for key in keys {
                    self.locate(variable).and_then(|place| self.store(place, Value::Input(key)))?;
                    if !self.round(body)? {
                        break;
                    }
                }
            }
            Statement::Delete(array, keys) if keys.is_empty() => self.array(*array)?.borrow_mut().clear(),
            Statement::Delete(array, keys) => {
                let key = self.key(keys)?;
                self.array(*array)?.borrow_mut().remove(&key);
            }
            Statement::Break => return Err(Jump::Break),
            Statement::Continue => return Err(Jump::Continue),
            Statement::Next { file } => {
                self.input.take_if(|_| *file);
                return Err(Jump::Next);
            }
            Statement::Exit(status) => {
                if let Some(status) = status {
                    self.tool.status = self.evaluate(status)?.number() as i64 as u8;
                }
                return Err(Jump::Exit);
            }
            Statement::Return(value) => {
                return Err(Jump::Return(value.as_ref().map_or(Ok(Value::Unset), |value| self.evaluate(value))?));
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn print(&mut self, formatted: bool, values: &[Expr], to: Option<&(Channel, Expr)>) -> Run<()> {
        let values = values.iter().map(|value| self.evaluate(value)).collect::<Run<Vec<_>>>()?;
        let mut bytes = if formatted { self.format(&values)? } else { Vec::with_capacity(128) };
        for (at, value) in values.iter().enumerate().filter(|_| !formatted) {
            bytes.extend_from_slice(&encode(&self.convert(value, OFMT)));
            bytes.extend_from_slice(&encode(&self.global_text(if at + 1 < values.len() { OFS } else { ORS })));
        }
        let to = to.map(|(channel, name)| self.evaluate_text(name).map(|name| (*channel, name))).transpose()?;
        self.write(to, &bytes)
    }

    fn holds(&mut self, condition: &Expr) -> Run<bool> {
        Ok(self.evaluate(condition)?.is_true())
    }

    pub fn evaluate_text(&mut self, expression: &Expr) -> Run<Rc<str>> {
        self.evaluate(expression).map(|value| self.text(&value))
    }

    pub fn regex(&mut self, expression: &Expr) -> Run<Rc<Regex>> {
        if let Expr::Regex(regex) = expression {
            Ok(regex.clone())
        } else {
            Ok(Regex::cached(&self.evaluate_text(expression)?, Flavor::Escaped, false)?)
        }
    }

    fn join(&mut self, parts: &[Expr], glue: &str) -> Run<Rc<str>> {
        Ok(parts.iter().map(|part| self.evaluate_text(part)).collect::<Run<Vec<_>>>()?.join(glue).into())
    }

    pub fn key(&mut self, keys: &[Expr]) -> Run<Rc<str>> {
        if let [only] = keys { self.evaluate_text(only) } else { self.join(keys, &self.global_text(SUBSEP)) }
    }

    pub fn evaluate(&mut self, expression: &Expr) -> Run<Value> {
        Ok(match expression {
            Expr::Constant(value) => value.clone(),
            Expr::Regex(regex) => regex.is_match(self.record.text.as_bytes())?.into(),
            Expr::Variable(_) | Expr::Field(_) | Expr::Element(..) => {
                self.locate(expression).and_then(|place| self.load(&place))?
            }
            Expr::List(_) => return Err("syntax error: a list in parentheses is not a value".into()),
            Expr::Assign(target, operator, source) => {
                let (mut value, place) = (self.evaluate(source)?, self.locate(target)?);
                if let Some(operator) = operator {
                    value = Value::Number(calculate(self.load(&place)?.number(), *operator, value.number())?);
                }
                self.store(place, value.clone()).map(|()| value)?
            }
            Expr::Step { place, by, yields_old } => {
                let place = self.locate(place)?;
                let old = self.load(&place)?.number();
                self.store(place, Value::Number(old + by))?;
                Value::Number(if *yields_old { old } else { old + by })
            }
            Expr::Choice(parts) => {
                let chosen = if self.holds(&parts[0])? { 1 } else { 2 };
                self.evaluate(&parts[chosen])?
            }
            Expr::Logical(decisive, sides) => {
                (if self.holds(&sides[0])? == *decisive { *decisive } else { self.holds(&sides[1])? }).into()
            }
            Expr::Not(operand) => (!self.holds(operand)?).into(),
            Expr::Arithmetic(operator, sides) => Value::Number(calculate(
                self.evaluate(&sides[0])?.number(),
                *operator,
                self.evaluate(&sides[1])?.number(),
            )?),
            Expr::Compare(holds, sides) => {
                let (left, right) = (self.evaluate(&sides[0])?, self.evaluate(&sides[1])?);
                let numeric = left
                    .as_numeric()
                    .and_then(|left| Some(left.partial_cmp(&right.as_numeric()?).unwrap_or(Ordering::Less)));
                holds(numeric.unwrap_or_else(|| self.text(&left).cmp(&self.text(&right)))).into()
            }
            Expr::Matches(sides) => {
                let text = self.evaluate_text(&sides[0])?;
                self.regex(&sides[1])?.is_match(text.as_bytes())?.into()
            }
            Expr::Join(parts) => Value::Text(self.join(parts, "")?),
            Expr::In(keys, array) => {
                let key = self.key(keys)?;
                self.array(*array)?.borrow().contains_key(&key).into()
            }
            Expr::Call(function, arguments) => self.call(&self.program.functions[*function], arguments)?,
            Expr::Builtin(name, arguments) => self.builtin(name, arguments)?,
            Expr::Getline { source, place } => self.getline(source.as_ref(), place.as_deref())?,
        })
    }

    fn getline(&mut self, source: Option<&(Channel, Box<Expr>)>, place: Option<&Expr>) -> Run<Value> {
        let record = match source {
            Some((channel, name)) => self.evaluate_text(name).and_then(|name| self.read_from(*channel, name))?,
            None => self.read_main()?.ok_or(0.0),
        };
        let text = match record {
            Ok(text) => text,
            Err(status) => return Ok(Value::Number(status)),
        };
        let place = place.map_or(Ok(Place::Field(0)), |place| self.locate(place))?;
        self.store(place, Value::Input(text)).map(|()| true.into())
    }

    fn call(&mut self, function: &Function, arguments: &[Expr]) -> Run<Value> {
        let definition = function.definition.as_ref().filter(|(parameters, _)| arguments.len() <= *parameters);
        let (parameters, body) =
            definition.ok_or_else(|| format!("too many arguments in call to {}", function.name))?;
        if stack::is_exhausted(self.depth * 2) {
            return Err("maximum recursion depth reached".into());
        }
        let mut cells = Vec::with_capacity(*parameters);
        for argument in arguments {
            let index = if let Expr::Variable(slot) = argument {
                Some(self.index(*slot)).filter(|index| *index != NF)
            } else {
                None
            };
            cells.push(match index.map(|index| (index, &self.cells[index])) {
                Some((index, Cell::Scalar(Value::Unset))) => Cell::Alias(index),
                Some((_, cell)) => cell.clone(),
                None => Cell::Scalar(self.evaluate(argument)?),
            });
        }
        cells.resize(*parameters, Cell::Scalar(Value::Unset));
        let outer = std::mem::replace(&mut self.frame, self.cells.len());
        self.cells.extend(cells);
        self.depth += 1;
        let outcome = self.execute(body);
        self.depth -= 1;
        self.cells.truncate(std::mem::replace(&mut self.frame, outer));
        match outcome {
            Err(Jump::Return(value)) => Ok(value),
            other => other.map(|()| Value::Unset),
        }
    }
}

fn calculate(left: f64, operator: u8, right: f64) -> Result<f64, &'static str> {
    Ok(match operator {
        b'+' => left + right,
        b'-' => left - right,
        b'*' => left * right,
        b'/' | b'%' if right == 0.0 => return Err("division by zero"),
        b'/' => left / right,
        b'%' => left % right,
        _ => left.powf(right),
    })
}
