//! `test` and `[`.

use std::cmp::Ordering;

use syntax::MAX_NESTING;
use sys::vfs::{FileType, Metadata, Permissions};

use super::{Outcome, Tool};
use crate::os::Context;

type Verdict = Result<bool, String>;

/// `None` if there is no such operator.
pub fn unary(context: &Context, operator: &str, operand: &str) -> Option<bool> {
    let holds = |test: &dyn Fn(Metadata) -> bool| context.stat(operand).is_ok_and(test);
    let is = |wanted| holds(&|found| found.file_type == wanted);
    Some(match operator.as_bytes() {
        b"-n" => !operand.is_empty(),
        b"-z" => operand.is_empty(),
        b"-e" | b"-a" | b"-O" | b"-G" => holds(&|_| true),
        b"-f" => is(FileType::File),
        b"-d" => is(FileType::Directory),
        b"-b" => is(FileType::BlockDevice),
        b"-c" => is(FileType::CharacterDevice),
        b"-p" => is(FileType::Fifo),
        b"-S" => is(FileType::Socket),
        b"-h" | b"-L" => context.lstat(operand).is_ok_and(|found| found.file_type == FileType::Symlink),
        b"-s" => holds(&|found| found.size > 0),
        b"-u" => holds(&|found| found.mode & 0o4000 != 0),
        b"-g" => holds(&|found| found.mode & 0o2000 != 0),
        b"-k" => holds(&|found| found.mode & 0o1000 != 0),
        b"-r" => context.may(operand, Permissions::READ),
        b"-w" => context.may(operand, Permissions::WRITE),
        b"-x" => context.may(operand, Permissions::EXECUTE),
        b"-t" => operand.parse().is_ok_and(|fd| context.is_terminal(fd)),
        b"-v" => context.variables.get(operand).is_some(),
        _ => return None,
    })
}

pub fn integer_comparison(operator: &str) -> Option<fn(Ordering) -> bool> {
    Some(match operator.as_bytes() {
        b"-eq" => Ordering::is_eq,
        b"-ne" => Ordering::is_ne,
        b"-lt" => Ordering::is_lt,
        b"-le" => Ordering::is_le,
        b"-gt" => Ordering::is_gt,
        b"-ge" => Ordering::is_ge,
        _ => return None,
    })
}

/// `None` if there is no such operator.
pub fn binary(context: &Context, left: &str, operator: &str, right: &str) -> Option<Verdict> {
    if let Some(holds) = integer_comparison(operator) {
        let number =
            |text: &str| text.trim_ascii().parse::<i64>().map_err(|_| format!("{text}: integer expression expected"));
        return Some(number(left).and_then(|left| Ok(holds(left.cmp(&number(right)?)))));
    }
    let modified = |path| context.stat(path).ok().map(|found| found.modified);
    let identity = |path| context.stat(path).ok().map(|found| (found.device, found.inode));
    Some(Ok(match operator {
        "=" | "==" => left == right,
        "!=" => left != right,
        "<" => left < right,
        ">" => left > right,
        "-nt" => modified(left) > modified(right),
        "-ot" => modified(left) < modified(right),
        "-ef" => identity(left).is_some_and(|left| Some(left) == identity(right)),
        _ => return None,
    }))
}

struct Expression<'a> {
    context: &'a Context,
    rest: &'a [String],
    depth: u32,
}

impl Expression<'_> {
    fn eat(&mut self, word: &str) -> bool {
        self.rest.first().is_some_and(|first| first == word) && self.rest.split_off_first().is_some()
    }

    fn any(&mut self) -> Verdict {
        let mut holds = self.all()?;
        while self.eat("-o") {
            holds |= self.all()?;
        }
        Ok(holds)
    }

    fn all(&mut self) -> Verdict {
        let mut holds = self.primary()?;
        while self.eat("-a") {
            holds &= self.primary()?;
        }
        Ok(holds)
    }

    fn primary(&mut self) -> Verdict {
        if let [left, operator, right, rest @ ..] = self.rest
            && let Some(verdict) = binary(self.context, left, operator, right)
        {
            self.rest = rest;
            return verdict;
        }
        let word = self.rest.split_off_first().ok_or("argument expected")?;
        let Some(next) = self.rest.first() else { return Ok(!word.is_empty()) };
        if word == "!" || word == "(" {
            self.depth += 1;
            let verdict = match word.as_str() {
                _ if self.depth > MAX_NESTING => Err("nested too deeply".into()),
                "!" => self.primary().map(|holds| !holds),
                _ => self
                    .any()
                    .and_then(|holds| if self.eat(")") { Ok(holds) } else { Err("closing paren expected".into()) }),
            };
            self.depth -= 1;
            return verdict;
        }
        let holds = unary(self.context, word, next).inspect(|_| self.rest = &self.rest[1..]);
        Ok(holds.unwrap_or(!word.is_empty()))
    }
}

/// POSIX decides short expressions by their length, so that operands may look like operators.
fn evaluate(context: &Context, words: &[String]) -> Verdict {
    match words {
        [] => Ok(false),
        [left, operator, right] if operator == "-a" => Ok(!left.is_empty() && !right.is_empty()),
        [left, operator, right] if operator == "-o" => Ok(!left.is_empty() || !right.is_empty()),
        [not, rest @ ..] if not == "!" && rest.len() == 3 => evaluate(context, rest).map(|holds| !holds),
        [open, word, close] if open == "(" && close == ")" && word != "=" && word != "!=" => Ok(!word.is_empty()),
        _ => {
            let mut expression = Expression { context, rest: words, depth: 0 };
            let holds = expression.any()?;
            expression.rest.first().map_or(Ok(holds), |extra| Err(format!("{extra}: unexpected operator")))
        }
    }
}

pub fn test(tool: &mut Tool) -> Outcome {
    let words = match tool.args {
        [words @ .., last] if tool.name == "[" && last == "]" => words,
        _ if tool.name == "[" => return Err("missing ]".into()),
        words => words,
    };
    tool.status = u8::from(!evaluate(tool, words)?);
    Ok(())
}
