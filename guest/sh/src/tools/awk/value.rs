//! Values, which are numbers, strings, or input that may be either.

use std::rc::Rc;

use crate::tools::format::leading_number;

#[derive(Clone, Default)]
pub enum Value {
    #[default]
    Unset,
    Number(f64),
    Text(Rc<str>),
    /// Counts as a number if it looks like one.
    Input(Rc<str>),
}

impl Value {
    pub fn number(&self) -> f64 {
        match self {
            Value::Unset => 0.0,
            Value::Number(number) => *number,
            Value::Text(text) | Value::Input(text) => leading_number(text.as_bytes(), true).0,
        }
    }

    /// The number that it is compared as, if any.
    pub fn as_numeric(&self) -> Option<f64> {
        match self {
            Value::Text(_) => None,
            Value::Input(text) => {
                let (number, length) = leading_number(text.as_bytes(), true);
                (length > 0 && text[length..].trim_ascii().is_empty()).then_some(number)
            }
            other => Some(other.number()),
        }
    }

    pub fn is_true(&self) -> bool {
        match (self.as_numeric(), self) {
            (None, Value::Text(text) | Value::Input(text)) => !text.is_empty(),
            (number, _) => number != Some(0.0),
        }
    }
}

impl From<bool> for Value {
    fn from(holds: bool) -> Value {
        Value::Number(holds.into())
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Value {
        Value::Number(count as f64)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Value {
        Value::Text(text.into())
    }
}
