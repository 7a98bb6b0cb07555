//! Turns the expression of `find` into steps that set, test and jump on one flag.

use std::cmp::Ordering;

use syntax::MAX_NESTING;
use syntax::escapes::unescape;
use syntax::pattern::Pattern;
use syntax::posix_regex::{Flavor, translate};
use sys::vfs::Permissions;

use crate::tools::regex::Regex;
use crate::tools::tool::Explain;
use crate::tools::{Tool, date, modes};

const MINUTE: i64 = 60_000_000_000;

pub enum Step {
    /// Goes to the step with that index if the flag is as given.
    JumpIf(bool, usize),
    Not,
    Constant(bool),
    Name {
        pattern: Pattern,
        whole_path: bool,
        any_case: bool,
    },
    Regex(Box<Regex>),
    Type(String),
    Empty,
    Access(Permissions),
    /// `prefix` is that of `-perm -MODE` or `/MODE`, if any.
    Mode {
        prefix: Option<char>,
        bits: u32,
    },
    /// The size in whole `unit`s, rounded up, compares to `count` as `wanted`.
    Size {
        wanted: Ordering,
        count: i64,
        unit: u64,
    },
    /// The time that `which` names by its first letter lies in `range`.
    Time {
        which: u8,
        range: std::ops::Range<i64>,
    },
    Print(u8),
    Format(String),
    Delete,
    Prune,
    Quit,
    /// `batch` is present for `{} +`.
    Run {
        command: Vec<String>,
        in_directory: bool,
        batch: Option<(Vec<String>, usize)>,
    },
}

#[derive(Default)]
pub struct Program {
    pub steps: Vec<Step>,
    pub least_depth: usize,
    pub most_depth: Option<usize>,
    pub contents_first: bool,
}

struct Parser<'a> {
    tool: &'a Tool<'a>,
    rest: &'a [String],
    program: Program,
    /// Something has been asked for that takes the place of `-print`.
    acts: bool,
    regex_type: Option<Flavor>,
}

pub fn parse(tool: &Tool, words: &[String]) -> Result<Program, String> {
    let mut parser = Parser { tool, rest: words, program: Program::default(), acts: false, regex_type: None };
    if !words.is_empty() {
        parser.chain(true, 0)?;
    }
    if let Some(extra) = parser.rest.first() {
        return Err(format!("unexpected '{extra}'"));
    }
    if !parser.acts {
        parser.program.steps.extend([Step::JumpIf(false, usize::MAX), Step::Print(b'\n')]);
    }
    Ok(parser.program)
}

fn comparison(text: &str) -> Result<(Ordering, i64), String> {
    let wanted = if text.starts_with('+') {
        Ordering::Greater
    } else if text.starts_with('-') {
        Ordering::Less
    } else {
        Ordering::Equal
    };
    Ok((wanted, text.trim_start_matches(['+', '-']).parse().map_err(|_| format!("invalid argument `{text}'"))?))
}

impl<'a> Parser<'a> {
    fn eat(&mut self, words: &[&str]) -> bool {
        self.rest.first().is_some_and(|next| words.contains(&next.as_str())) && self.rest.split_off_first().is_some()
    }

    /// Operands joined by "or" if `any`, and otherwise by "and".
    fn chain(&mut self, any: bool, depth: u32) -> Result<(), String> {
        let mut jumps = Vec::new();
        loop {
            if any { self.chain(false, depth) } else { self.operand(depth) }?;
            let implied = !any && self.rest.first().is_some_and(|next| !matches!(next.as_str(), "-o" | "-or" | ")"));
            if !self.eat(if any { &["-o", "-or"] } else { &["-a", "-and"] }) && !implied {
                break;
            }
            jumps.push(self.program.steps.len());
            self.program.steps.push(Step::Not);
        }
        let end = self.program.steps.len();
        jumps.into_iter().for_each(|at| self.program.steps[at] = Step::JumpIf(any, end));
        Ok(())
    }

    fn operand(&mut self, depth: u32) -> Result<(), String> {
        let step = match self.rest.split_off_first().ok_or("expected an expression")?.as_str() {
            _ if depth > MAX_NESTING => return Err("the expression is nested too deeply".into()),
            "!" | "-not" => self.operand(depth + 1).map(|()| Step::Not)?,
            "(" => {
                self.chain(true, depth + 1)?;
                return if self.eat(&[")"]) { Ok(()) } else { Err("expected a closing ')'".into()) };
            }
            name => self.primary(name)?,
        };
        self.acts |= matches!(step, Step::Print(_) | Step::Format(_) | Step::Delete | Step::Run { .. });
        self.program.steps.push(step);
        Ok(())
    }

    fn primary(&mut self, name: &str) -> Result<Step, String> {
        self.program.contents_first |= matches!(name, "-depth" | "-delete");
        Ok(match name {
            "-true" | "-depth" | "-noleaf" => Step::Constant(true),
            "-false" => Step::Constant(false),
            "-empty" => Step::Empty,
            "-readable" => Step::Access(Permissions::READ),
            "-writable" => Step::Access(Permissions::WRITE),
            "-executable" => Step::Access(Permissions::EXECUTE),
            "-print" => Step::Print(b'\n'),
            "-print0" => Step::Print(0),
            "-delete" => Step::Delete,
            "-prune" => Step::Prune,
            "-quit" => Step::Quit,
            "-exec" | "-execdir" => {
                let ends = |at: &usize| self.rest[*at] == ";" || self.rest[*at] == "+" && self.rest[at - 1] == "{}";
                let end = (1..self.rest.len()).find(ends).ok_or(format!("missing argument to `{name}'"))?;
                let (command, batch) =
                    (self.rest[..end].to_vec(), (self.rest[end] == "+" && name == "-exec").then(Default::default));
                self.rest = &self.rest[end + 1..];
                Step::Run { command, in_directory: name == "-execdir", batch }
            }
            _ if !name.starts_with('-') => return Err(format!("paths must precede expression: `{name}'")),
            _ => {
                let value =
                    self.rest.split_off_first().ok_or(format!("unknown predicate, or missing argument to `{name}'"))?;
                self.primary_with(name, value)?
            }
        })
    }

    fn primary_with(&mut self, name: &str, value: &'a str) -> Result<Step, String> {
        let invalid = || format!("invalid argument `{value}' to `{name}'");
        let any_case = name.starts_with("-i");
        Ok(match name {
            "-name" | "-iname" | "-path" | "-ipath" | "-wholename" => {
                let pattern = Pattern::new(&if any_case { value.to_lowercase() } else { value.to_owned() });
                Step::Name { pattern, whole_path: !matches!(name, "-name" | "-iname"), any_case }
            }
            "-regex" | "-iregex" => {
                // Emacs's syntax, the default, is the basic one but for these two.
                let emacs = value.replace('+', r"\+").replace('?', r"\?").replace(r"\\+", "+").replace(r"\\?", "?");
                let source = translate(
                    if self.regex_type.is_some() { value } else { &emacs },
                    self.regex_type.unwrap_or(Flavor::Basic),
                )?;
                Step::Regex(Box::new(Regex::build(&format!("^(?:{source})$"), Flavor::Basic, any_case, false)?))
            }
            "-type" if value.split(',').all(|letter| letter.len() == 1 && "fdlcbps".contains(letter)) => {
                Step::Type(value.into())
            }
            "-type" => return Err(invalid()),
            "-perm" => {
                let prefix = value.chars().next().filter(|c| matches!(c, '-' | '/'));
                Step::Mode {
                    prefix,
                    bits: modes::apply(&value[usize::from(prefix.is_some())..], 0, false, 0).ok_or_else(invalid)?,
                }
            }
            "-size" => {
                let units = [("c", 1), ("k", 1 << 10), ("M", 1 << 20), ("G", 1 << 30), ("b", 512), ("", 512)];
                let (count, unit) = units
                    .into_iter()
                    .find_map(|(suffix, unit)| Some((value.strip_suffix(suffix)?, unit)))
                    .ok_or_else(invalid)?;
                comparison(count).map(|(wanted, count)| Step::Size { wanted, count, unit })?
            }
            "-mtime" | "-atime" | "-ctime" | "-mmin" | "-amin" | "-cmin" => {
                let ((wanted, count), days) = (comparison(value)?, name.ends_with("time"));
                let now = date::nanoseconds(&date::now(self.tool));
                let ago =
                    |count: i64| now.saturating_sub(count.saturating_mul(if days { 1440 * MINUTE } else { MINUTE }));
                // An age in days is rounded down, and one in minutes up.
                let oldest = count.saturating_add(days.into());
                let range = match wanted {
                    Ordering::Greater => i64::MIN..ago(oldest),
                    Ordering::Less => ago(count)..i64::MAX,
                    Ordering::Equal => ago(oldest)..ago(oldest - 1),
                };
                Step::Time { which: name.as_bytes()[1], range }
            }
            "-newer" => Step::Time {
                which: b'm',
                range: self.tool.stat(value).about(format_args!("‘{value}’"))?.modified + 1..i64::MAX,
            },
            "-newermt" => Step::Time {
                which: b'm',
                range: date::nanoseconds(&date::parse(value, &date::now(self.tool))?).saturating_add(1)..i64::MAX,
            },
            "-printf" => Step::Format(unescape(value)),
            _ => {
                match name {
                    "-mindepth" => self.program.least_depth = value.parse().map_err(|_| invalid())?,
                    "-maxdepth" => self.program.most_depth = Some(value.parse().map_err(|_| invalid())?),
                    "-regextype" if value.contains("extended") || value.ends_with("egrep") => {
                        self.regex_type = Some(Flavor::Extended)
                    }
                    "-regextype" => self.regex_type = (value != "emacs").then_some(Flavor::Basic),
                    _ => return Err(format!("unknown predicate `{name}'")),
                }
                Step::Constant(true)
            }
        })
    }
}
