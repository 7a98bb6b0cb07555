//! Variables, of which the exported ones are the environment. A copy shares all until it is changed.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use syntax::text::to_unicode;

#[derive(Clone, Default)]
pub enum Value {
    #[default]
    Unset,
    Text(Rc<String>),
    Array(Rc<BTreeMap<i64, String>>),
    Map(Rc<BTreeMap<String, String>>),
}

impl Value {
    pub fn text(text: impl ToString) -> Value {
        Value::Text(Rc::new(text.to_string()))
    }

    pub fn array(elements: impl IntoIterator<Item = impl ToString>) -> Value {
        Value::Array(Rc::new((0..).zip(elements.into_iter().map(|element| element.to_string())).collect()))
    }

    /// What `$name` gives, which for an array is its element 0.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Value::Unset => None,
            Value::Text(text) => Some(text),
            Value::Array(elements) => elements.get(&0).map(String::as_str),
            Value::Map(entries) => entries.get("0").map(String::as_str),
        }
    }

    pub fn count(&self) -> usize {
        match self {
            Value::Unset => 0,
            Value::Text(_) => 1,
            Value::Array(elements) => elements.len(),
            Value::Map(entries) => entries.len(),
        }
    }

    pub fn keys(&self) -> Vec<String> {
        match self {
            Value::Array(elements) => elements.keys().map(i64::to_string).collect(),
            Value::Map(entries) => entries.keys().cloned().collect(),
            scalar => vec!["0".into(); scalar.count()],
        }
    }

    pub fn elements(&self) -> Vec<String> {
        match self {
            Value::Array(elements) => elements.values().cloned().collect(),
            Value::Map(entries) => entries.values().cloned().collect(),
            scalar => scalar.as_str().map(String::from).into_iter().collect(),
        }
    }
}

#[derive(Clone, Default)]
pub struct Variable {
    pub value: Value,
    pub exported: bool,
    pub readonly: bool,
    pub integer: bool,
    pub lowercase: bool,
    pub uppercase: bool,
    /// The value is the name of the variable that is meant.
    pub reference: bool,
}

#[derive(Clone, Default)]
pub struct Variables(Rc<FxHashMap<Rc<str>, Variable>>);

impl Variables {
    pub fn find(&self, name: &str) -> Option<&Variable> {
        self.0.get(name)
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.find(name)?.value.as_str()
    }

    pub fn entry(&mut self, name: &str) -> &mut Variable {
        let name = self.0.get_key_value(name).map_or_else(|| name.into(), |(known, _)| known.clone());
        Rc::make_mut(&mut self.0).entry(name).or_default()
    }

    pub fn replace(&mut self, name: &str, variable: Option<Variable>) -> Option<Variable> {
        match variable {
            Some(variable) => Rc::make_mut(&mut self.0).insert(name.into(), variable),
            None => Rc::make_mut(&mut self.0).remove(name),
        }
    }

    pub fn export(&mut self, name: &str, value: String) {
        self.replace(name, Some(Variable { value: Value::Text(value.into()), exported: true, ..Variable::default() }));
    }

    pub fn sorted(&self) -> Vec<(&str, &Variable)> {
        let mut all: Vec<_> = self.0.iter().map(|(name, variable)| (&**name, variable)).collect();
        all.sort_unstable_by_key(|(name, _)| *name);
        all
    }

    /// The value of `name` as a child process would see it.
    pub fn exported(&self, name: &str) -> Option<&str> {
        match self.find(name)? {
            Variable { exported: true, value: Value::Text(text), .. } => Some(text),
            _ => None,
        }
    }

    pub fn only_exported(&self) -> Variables {
        let exported = self.0.iter().filter(|(_, variable)| variable.exported);
        Variables(Rc::new(exported.map(|(name, variable)| (name.clone(), variable.clone())).collect()))
    }

    pub fn environment(&self) -> Vec<(String, String)> {
        let pair = |(name, _): (&str, _)| Some((name.to_owned(), to_unicode(self.exported(name)?)));
        self.sorted().into_iter().filter_map(pair).collect()
    }
}
