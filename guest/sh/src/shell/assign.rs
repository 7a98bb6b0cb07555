//! Reading and setting variables and their elements. Errors are messages for the caller to report.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::rc::Rc;

use syntax::arithmetic::{self, Evaluated, Scope};
use syntax::ast::{Assigned, Assignment};
use syntax::text::quote_if_needed;
use sys::clock;

use super::{Flow, Shell, options};
use crate::os::variables::{Value, Variable};

/// How many namerefs are followed, so that a cycle ends.
const MOST_REFERENCES: usize = 8;

/// An assignment, expanded.
pub struct Binding {
    pub name: String,
    pub index: Option<String>,
    pub append: bool,
    pub value: Bound,
}

pub enum Bound {
    Scalar(String),
    Array(Vec<(Option<String>, String)>),
}

impl Binding {
    /// All up to the value.
    pub fn target(&self) -> String {
        let index = self.index.as_ref().map(|index| format!("[{index}]")).unwrap_or_default();
        format!("{}{index}{}=", self.name, if self.append { "+" } else { "" })
    }

    pub fn to_source(&self, quoted: bool) -> String {
        self.target()
            + &match &self.value {
                Bound::Scalar(text) if quoted => quote_if_needed(text).into_owned(),
                Bound::Scalar(text) => text.clone(),
                Bound::Array(all) => {
                    format!("({})", Vec::from_iter(all.iter().map(|(_, v)| quote_if_needed(v))).join(" "))
                }
            }
    }

    /// Reads `name=value` or `name[index]+=value`.
    pub fn parse(text: &str) -> Option<Binding> {
        let (target, value) = text.split_once('=')?;
        let (name, index) = split_element(target.strip_suffix('+').unwrap_or(target));
        let (index, value) = (index.map(String::from), Bound::Scalar(value.to_owned()));
        Some(Binding { name: name.to_owned(), index, append: target.ends_with('+'), value })
    }
}

pub fn split_element(text: &str) -> (&str, Option<&str>) {
    text.strip_suffix(']').and_then(|open| open.split_once('[')).map_or((text, None), |(name, at)| (name, Some(at)))
}

fn elements(value: &mut Value) -> &mut BTreeMap<i64, String> {
    if !matches!(value, Value::Array(_)) {
        *value = Value::array(value.elements());
    }
    let Value::Array(elements) = value else { unreachable!("just made an array") };
    Rc::make_mut(elements)
}

impl Shell {
    pub(super) async fn expand_assignment(&mut self, assignment: &Assignment) -> Flow<Binding> {
        let index = match &assignment.index {
            Some(word) => Some(self.expand_text(word).await?),
            None => None,
        };
        let value = match &assignment.value {
            Assigned::Scalar(word) => Bound::Scalar(self.expand_text(word).await?),
            Assigned::Array(words) => {
                let mut all = Vec::new();
                for (key, word) in words {
                    let mut fields = Vec::new();
                    match key {
                        Some(key) => all.push((Some(self.expand_text(key).await?), self.expand_text(word).await?)),
                        None => self.expand_fields(word, &mut fields).await?,
                    }
                    all.extend(fields.into_iter().map(|field| (None, field)));
                }
                Bound::Array(all)
            }
        };
        Ok(Binding { name: assignment.name.clone(), index, append: assignment.append, value })
    }

    /// The variable that `name` stands for, past any namerefs.
    fn resolve<'a>(&self, name: &'a str) -> (Cow<'a, str>, Option<&Variable>) {
        let (mut name, mut variable) = (Cow::Borrowed(name), self.context.variables.find(name));
        for _ in 0..MOST_REFERENCES {
            let Some(Variable { reference: true, value: Value::Text(other), .. }) = variable else { break };
            (name, variable) = (other.to_string().into(), self.context.variables.find(other));
        }
        (name, variable)
    }

    pub(super) fn value(&self, name: &str) -> Value {
        self.resolve(name).1.map_or_else(|| self.computed(name), |variable| variable.value.clone())
    }

    pub fn calculate(&mut self, expression: &str) -> Evaluated {
        arithmetic::evaluate(expression, self)
            .map_err(|problem| format!("arithmetic expression: {problem}: \"{}\"", expression.trim()))
    }

    fn position(&mut self, name: &str, index: &str) -> Evaluated {
        let position = self.calculate(index)?;
        if position >= 0 {
            return Ok(position);
        }
        Some(self.next_position(name) + position).filter(|at| *at >= 0).ok_or(format!("{name}: bad array subscript"))
    }

    fn next_position(&self, name: &str) -> i64 {
        match self.value(name) {
            Value::Array(elements) => elements.last_key_value().map_or(0, |(last, _)| last.saturating_add(1)),
            other => other.count() as i64,
        }
    }

    pub(super) fn element(&mut self, name: &str, index: &str) -> Evaluated<Option<String>> {
        if let Value::Map(entries) = self.value(name) {
            return Ok(entries.get(index).cloned());
        }
        let position = self.position(name, index)?;
        Ok(match self.value(name) {
            Value::Array(elements) => elements.get(&position).cloned(),
            scalar => scalar.as_str().filter(|_| position == 0).map(String::from),
        })
    }

    fn writable(&mut self, name: &str) -> Evaluated<&mut Variable> {
        let name = self.resolve(name).0;
        let variable = self.context.variables.entry(&name);
        if variable.readonly {
            return Err(format!("{name}: {}", if self.state.bash { "readonly variable" } else { "is read only" }));
        }
        variable.exported |= self.state.options.has(options::ALLEXPORT);
        Ok(variable)
    }

    pub fn set(&mut self, name: &str, value: String) -> Evaluated<()> {
        self.store(name, None, value, false)
    }

    /// Sets `name` or `name[index]`.
    pub fn set_named(&mut self, target: &str, value: String) -> Evaluated<()> {
        let (name, index) = split_element(target);
        self.store(name, index, value, false)
    }

    pub fn set_array(&mut self, name: &str, values: Vec<String>) -> Evaluated<()> {
        self.writable(name).map(|variable| variable.value = Value::array(values))
    }

    pub fn bind(&mut self, Binding { name, index, append, value }: Binding) -> Evaluated<()> {
        let all = match value {
            Bound::Scalar(text) => return self.store(&name, index.as_deref(), text, append),
            Bound::Array(all) => all,
        };
        let keyed = match &mut self.writable(&name)?.value {
            Value::Map(entries) => {
                if !append {
                    *entries = Rc::default();
                }
                true
            }
            value => {
                *value = if append { std::mem::take(value) } else { Value::Unset };
                elements(value);
                false
            }
        };
        let mut next = self.next_position(&name);
        let mut all = all.into_iter();
        while let Some((key, text)) = all.next() {
            let (key, text) = match key {
                Some(key) if keyed => (key, text),
                None if keyed => (text, all.next().unwrap_or_default().1),
                key => {
                    let position = key.map_or(Ok(next), |key| self.position(&name, &key))?;
                    next = position.saturating_add(1);
                    (position.to_string(), text)
                }
            };
            self.store(&name, Some(&key), text, false)?;
        }
        Ok(())
    }

    fn store(&mut self, name: &str, index: Option<&str>, mut text: String, mut append: bool) -> Evaluated<()> {
        let (integer, is_map, is_array) = match self.resolve(name).1 {
            Some(Variable { integer, lowercase, uppercase, value, .. }) => {
                if *lowercase || *uppercase {
                    text = if *lowercase { text.to_lowercase() } else { text.to_uppercase() };
                }
                (*integer, matches!(value, Value::Map(_)), matches!(value, Value::Array(_)))
            }
            None if name == "SECONDS" && self.state.bash => {
                let seconds = u64::from(text.parse::<u32>().unwrap_or(0));
                self.state.started = clock::monotonic().wrapping_sub(seconds * 1_000_000_000);
                return Ok(());
            }
            None if name == "RANDOM" && self.state.bash => return Ok(()),
            None => (false, false, false),
        };
        if integer {
            let old = if std::mem::take(&mut append) { self.element(name, index.unwrap_or("0"))? } else { None };
            text = self.calculate(&old.unwrap_or_default())?.wrapping_add(self.calculate(&text)?).to_string();
        }
        if name == "OPTIND" {
            self.state.option_offset = 0;
        }
        let position = match index {
            Some(index) if !is_map => Some(self.position(name, index)?),
            _ => is_array.then_some(0),
        };
        let slot = match (&mut self.writable(name)?.value, position) {
            (Value::Map(entries), _) => Rc::make_mut(entries).entry(index.unwrap_or("0").to_owned()).or_default(),
            (value, Some(position)) => elements(value).entry(position).or_default(),
            (Value::Text(old), None) if append => Rc::make_mut(old),
            (value, None) => {
                *value = Value::Text(text.into());
                return Ok(());
            }
        };
        if append {
            slot.push_str(&text)
        } else {
            *slot = text
        }
        Ok(())
    }

    /// Unsets `name` or `name[index]`.
    pub fn unset(&mut self, target: &str) -> Evaluated<()> {
        let (name, index) = split_element(target);
        self.writable(name)?;
        match index.filter(|index| !matches!(*index, "@" | "*")) {
            None => _ = self.context.variables.replace(&self.resolve(name).0, None),
            Some(key) => {
                let position = if self.is_associative(name) { 0 } else { self.position(name, key)? };
                match &mut self.writable(name)?.value {
                    Value::Map(entries) => Rc::make_mut(entries).remove(key),
                    value => elements(value).remove(&position),
                };
            }
        }
        Ok(())
    }
}

impl Scope for Shell {
    fn get(&mut self, name: &str, index: Option<&str>) -> Evaluated<Cow<'_, str>> {
        if let Some(index) = index {
            return Ok(self.element(name, index)?.unwrap_or_default().into());
        }
        let found = match self.resolve(name).1 {
            Some(variable) => variable.value.as_str().map(Cow::Borrowed),
            None => self.computed(name).as_str().map(|text| text.to_owned().into()),
        };
        match found {
            None if self.state.bash && self.state.options.has(options::NOUNSET) => {
                Err(format!("{name}: unbound variable"))
            }
            found => Ok(found.unwrap_or_default()),
        }
    }

    fn set(&mut self, name: &str, index: Option<&str>, value: i64) -> Evaluated<()> {
        self.store(name, index, value.to_string(), false)
    }

    fn is_associative(&self, name: &str) -> bool {
        matches!(self.value(name), Value::Map(_))
    }
}
