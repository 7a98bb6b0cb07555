//! Parameter expansion.

use std::rc::Rc;

use syntax::ast::{Fallback, Index, Occurrence, Operation, Parameter, Word};
use syntax::pattern::Pattern;
use syntax::text::{is_name, quote};
use sys::{clock, kernel, random};

use super::assign::split_element;
use super::fields::{Fields, Goal};
use super::{Flow, Shell, options};
use crate::os::variables::Value;
use crate::tools::system;

/// What a parameter stands for.
pub enum Found {
    Unset,
    One(Rc<String>),
    /// `$@` or an array, or `$*` and its like if joined.
    Many {
        values: Vec<String>,
        joined: bool,
    },
}

impl Found {
    fn one(text: impl ToString) -> Found {
        Found::One(Rc::new(text.to_string()))
    }

    fn map(self, change: impl Fn(&str) -> String) -> Found {
        match self {
            Found::Unset => Found::one(change("")),
            Found::One(text) => Found::One(change(&text).into()),
            Found::Many { values, joined } => {
                Found::Many { values: values.iter().map(|v| change(v)).collect(), joined }
            }
        }
    }
}

impl Shell {
    pub(super) fn parameter(&self, name: &str) -> Found {
        let state = &self.state;
        match name.as_bytes() {
            b"@" | b"*" => Found::Many { values: state.positional.iter().cloned().collect(), joined: name == "*" },
            b"#" => Found::one(state.positional.len()),
            b"?" => Found::one(state.status),
            b"$" => Found::one(state.pid),
            b"!" => state.jobs.latest.map_or(Found::Unset, Found::one),
            b"-" => Found::one(state.options.letters()),
            b"0" => Found::one(&state.name),
            [b'0'..=b'9', ..] => {
                let argument = name.parse::<usize>().ok().and_then(|at| state.positional.get(at.checked_sub(1)?));
                argument.map_or(Found::Unset, Found::one)
            }
            _ => match self.value(name) {
                Value::Text(text) => Found::One(text),
                other => other.as_str().map_or(Found::Unset, Found::one),
            },
        }
    }

    /// The variables whose value is worked out when it is asked for.
    pub(super) fn computed(&self, name: &str) -> Value {
        let state = &self.state;
        match name {
            "LINENO" => Value::text(state.line),
            "PPID" => Value::text(kernel::whoami().parent),
            "_" => Value::Text(state.last_argument.clone()),
            _ if !state.bash => Value::Unset,
            "BASH_COMMAND" => Value::text(&state.command),
            "BASH_LINENO" => Value::array(state.calls.iter().rev().map(|call| call.line)),
            "BASH" => Value::text("/bin/bash"),
            "BASHPID" => Value::text(kernel::whoami().pid),
            "BASH_SOURCE" => Value::array(state.calls.iter().rev().map(|call| &call.file)),
            "BASH_VERSINFO" => Value::array([5, 2, 0]),
            "BASH_VERSION" => Value::text("5.2.0(1)-nodecell"),
            "EPOCHREALTIME" => Value::text(format!("{:.6}", clock::since_epoch().as_secs_f64())),
            "EPOCHSECONDS" => Value::text(clock::since_epoch().as_secs()),
            "EUID" | "UID" => Value::text(system::USER_ID),
            "FUNCNAME" => Value::array(state.calls.iter().rev().filter_map(|call| Some(&call.function.as_ref()?.name))),
            "HOSTNAME" => Value::text(system::HOST),
            "OSTYPE" => Value::text("linux-gnu"),
            "PIPESTATUS" => Value::array(&state.pipe_statuses),
            "RANDOM" => Value::text(random::u64() % 32_768),
            "SECONDS" => Value::text(clock::monotonic().wrapping_sub(state.started) / 1_000_000_000),
            _ => Value::Unset,
        }
    }

    /// What `name` or `name[index]` stands for, given as text.
    fn named(&mut self, text: &str) -> Result<Found, String> {
        Ok(match split_element(text) {
            (name, None) => self.parameter(name),
            (name, Some(all @ ("@" | "*"))) => Found::Many { values: self.value(name).elements(), joined: all == "*" },
            (name, Some(index)) => self.element(name, index)?.map_or(Found::Unset, Found::one),
        })
    }

    pub(super) fn is_set(&mut self, text: &str) -> bool {
        match self.named(text) {
            Ok(Found::Many { values, .. }) => !values.is_empty(),
            found => matches!(found, Ok(Found::One(_))),
        }
    }

    pub(super) fn require(&mut self, found: Found, name: &str) -> Flow<Found> {
        if matches!(found, Found::Unset) && self.state.options.has(options::NOUNSET) {
            let problem = if self.state.bash { "unbound variable" } else { "parameter not set" };
            return Err(self.fatal(&format!("{name}: {problem}")));
        }
        Ok(found)
    }

    pub(super) fn emit_found(&self, found: &Found, quoted: bool, fields: &mut Fields) {
        match found {
            Found::Unset => fields.push("", quoted),
            Found::One(text) => self.emit(text, quoted, fields),
            Found::Many { values, joined } if fields.goal != Goal::Fields || quoted && *joined => {
                let glue = if *joined { self.separators().chars().take(1).collect() } else { String::from(" ") };
                fields.push(&values.join(&glue), quoted);
            }
            Found::Many { values, .. } => {
                for (at, value) in values.iter().enumerate() {
                    if at > 0 {
                        fields.end_field();
                    }
                    self.emit(value, quoted, fields);
                }
            }
        }
    }

    pub(super) async fn expand_parameter(
        &mut self,
        parameter: &Parameter,
        quoted: bool,
        fields: &mut Fields,
    ) -> Flow<()> {
        let Parameter { name, index, indirect, operation } = parameter;
        let mut target = name.clone();
        let found = match (index, operation) {
            (_, Operation::Invalid) => return Err(self.error("bad substitution")),
            (Some(Index::All { .. }), Operation::Length) => {
                self.emit(&self.value(name).count().to_string(), quoted, fields);
                return Ok(());
            }
            (Some(Index::All { joined }), _) => {
                Ok(Found::Many { values: self.listed(name, operation), joined: *joined })
            }
            (Some(Index::One(word)), _) => {
                let index = self.expand_text(word).await?;
                target = format!("{name}[{index}]");
                self.element(name, &index).map(|element| element.map_or(Found::Unset, Found::one))
            }
            (None, _) => Ok(self.parameter(name)),
        };
        let found = match found {
            Ok(Found::One(other)) if *indirect => {
                target = other.to_string();
                self.named(&other)
            }
            found => found,
        };
        let found = found.map_err(|message| self.error(&message))?;
        let found = match operation {
            Operation::Fallback { kind, if_empty, word } => {
                let missing = match &found {
                    Found::Unset => true,
                    Found::One(text) => *if_empty && text.is_empty(),
                    Found::Many { values, .. } => values.is_empty() || *if_empty && *values == [""],
                };
                match (kind, missing) {
                    (Fallback::Use, true) | (Fallback::Alternative, false) => {
                        fields.push("", quoted);
                        return self.expand(word, fields, true).await;
                    }
                    (Fallback::Alternative, true) if matches!(found, Found::Many { .. }) => found,
                    (Fallback::Alternative, true) => Found::Unset,
                    (_, true) => self.assign_or_fail(&target, *kind, *if_empty, word).await?,
                    (_, false) => found,
                }
            }
            _ => {
                let found = self.require(found, &target)?;
                self.transform(found, parameter).await?
            }
        };
        self.emit_found(&found, quoted, fields);
        Ok(())
    }

    fn listed(&self, name: &str, operation: &Operation) -> Vec<String> {
        match operation {
            Operation::Keys => self.value(name).keys(),
            Operation::Names => {
                let names = self.context.variables.sorted().into_iter().map(|(known, _)| known.to_owned());
                names.filter(|known| known.starts_with(name)).collect()
            }
            _ => self.value(name).elements(),
        }
    }

    async fn assign_or_fail(&mut self, target: &str, kind: Fallback, if_empty: bool, word: &Word) -> Flow<Found> {
        let text = self.expand_text(word).await?;
        if kind == Fallback::Fail {
            let usual = if if_empty { "parameter not set or null" } else { "parameter not set" };
            return Err(self.fatal(&format!("{target}: {}", if word.is_empty() { usual } else { &text })));
        }
        let assigned = match is_name(split_element(target).0) {
            true => self.set_named(target, text.clone()),
            false => Err(format!("{target}: cannot assign in this way")),
        };
        assigned.map(|()| Found::One(text.into())).map_err(|message| self.error(&message))
    }

    async fn transform(&mut self, found: Found, parameter: &Parameter) -> Flow<Found> {
        Ok(match &parameter.operation {
            Operation::Length => match found {
                Found::Many { values, .. } => Found::one(values.len()),
                found => found.map(|text| text.chars().count().to_string()),
            },
            Operation::Trim { suffix, longest, pattern } => {
                let pattern = self.expand_pattern(pattern).await?;
                let pattern = self.pattern(&pattern);
                found.map(|text| match suffix {
                    true => text[..text.len() - pattern.suffix(text, *longest).unwrap_or(0)].to_owned(),
                    false => text[pattern.prefix(text, *longest).unwrap_or(0)..].to_owned(),
                })
            }
            Operation::Replace { which, pattern, replacement } => {
                let (pattern, replacement) =
                    (self.expand_pattern(pattern).await?, self.expand_text(replacement).await?);
                let pattern = self.pattern(&pattern);
                found.map(|text| replace(text, &pattern, *which, &replacement))
            }
            Operation::Slice { offset, length } => {
                let offset = self.expand_arithmetic(offset).await?;
                let length = match length {
                    Some(length) => Some(self.expand_arithmetic(length).await?),
                    None => None,
                };
                match found {
                    Found::Many { mut values, joined } => {
                        values.splice(..0, parameter.index.is_none().then(|| self.state.name.to_string()));
                        Found::Many { values: values.drain(slice(values.len(), offset, length)).collect(), joined }
                    }
                    found => found.map(|text| {
                        let range = slice(text.chars().count(), offset, length);
                        text.chars().skip(range.start).take(range.len()).collect()
                    }),
                }
            }
            Operation::ChangeCase { upper, all } => found.map(|text| {
                let (head, tail) = text.split_at(if *all { text.len() } else { text.ceil_char_boundary(1) });
                (if *upper { head.to_uppercase() } else { head.to_lowercase() }) + tail
            }),
            Operation::Quote if !matches!(found, Found::Unset) => found.map(quote),
            _ => found,
        })
    }
}

/// A negative `offset` or `length` counts from the end.
fn slice(count: usize, offset: i64, length: Option<i64>) -> std::ops::Range<usize> {
    let count = count as i64;
    let start =
        Some(if offset < 0 { count + offset } else { offset }).filter(|at| (0..count).contains(at)).unwrap_or(count);
    let end = length.map_or(count, |length| if length < 0 { count + length } else { start.saturating_add(length) });
    start as usize..end.clamp(start, count) as usize
}

fn replace(text: &str, pattern: &Pattern, which: Occurrence, replacement: &str) -> String {
    let anchored = match which {
        Occurrence::Prefix => pattern.prefix(text, true).map(|length| [replacement, &text[length..]].concat()),
        Occurrence::Suffix => {
            pattern.suffix(text, true).map(|length| [&text[..text.len() - length], replacement].concat())
        }
        Occurrence::First | Occurrence::Every => {
            let (mut out, mut rest) = (String::new(), text);
            while let Some(c) = rest.chars().next() {
                let matched = pattern.prefix(rest, true).filter(|length| *length > 0);
                out.push_str(if matched.is_some() { replacement } else { &rest[..c.len_utf8()] });
                rest = &rest[matched.unwrap_or(c.len_utf8())..];
                if matched.is_some() && which == Occurrence::First {
                    break;
                }
            }
            return out + rest;
        }
    };
    anchored.unwrap_or_else(|| text.to_owned())
}
